"""Which samples drive the pooled estimate, and whether small ones differ from large ones."""

from dataclasses import fields

import numpy as np

from evidence.analysis.holdings import Holdings
from evidence.analysis.meta.inputs import Estimates
from evidence.analysis.meta.model import terms
from evidence.records.base import Rows
from evidence.records.meta import Egger, SampleInfluence, SmallStudies, TrimAndFill
from evidence.records.notation import counted
from evidence.stats import small_studies
from evidence.stats.arrays import Floats
from evidence.stats.influence import influence
from evidence.stats.small_studies import ENOUGH_STUDIES

# Egger's test has little power, so its authors set the level at 10%.
_LEVEL = 0.1
_SIZES_DIFFER = 1.25


def sample_influence(
    holdings: Holdings, estimates: Estimates, method: str
) -> Rows[SampleInfluence]:
    """A row for each sample in step order, or none when there is only one sample."""
    names = [field.name for field in fields(SampleInfluence)]
    if len(estimates) < 2:
        return Rows(SampleInfluence, {name: [] for name in names})
    found = influence(estimates.y, estimates.v, method)
    arrays = {
        **vars(found),
        **{f"{name}_without": column for name, column in vars(found.without).items()},
        "study": holdings["study"][estimates.row],
        "result": holdings["id"][estimates.row],
        "estimate": estimates.y,
        "se": np.sqrt(estimates.v),
        "weight": 100 * found.weight,
    }
    return Rows(SampleInfluence, {name: arrays[name].tolist() for name in names})


def small_study_effects(
    estimates: Estimates, n: Floats, method: str, pooled: float
) -> SmallStudies:
    """`n` has each sample's participants, or NaN."""
    y, v, k = estimates.y, estimates.v, len(estimates)
    too_few = (
        f"With {counted(k, 'sample')} there are too few to tell whether small studies differ: "
        f"that takes about {ENOUGH_STUDIES}."
    )
    if k < 3:
        return SmallStudies(too_few)
    if v.max() < 1.001 * v.min():
        return SmallStudies(
            "All samples are equally precise, so small and large cannot be compared."
        )
    # A d's variance grows with the d, so among samples of one size the tests find only that.
    if n.max() < _SIZES_DIFFER * n.min():
        return SmallStudies("All samples are of much the same size, so none is a small study.")
    by_se, by_variance = (small_studies.precision_effect(y, v, power) for power in (1, 2))
    if by_se is None or by_variance is None:
        return SmallStudies("The estimates lie exactly on a line, which leaves nothing to test.")

    pet, slope = terms(["PET", "slope"], by_se)
    peese, _ = terms(["PEESE", "slope"], by_variance)
    egger = Egger(slope.estimate / slope.se, k - 2, slope.p)
    filled = small_studies.trim_and_fill(y, v, method)
    fit = filled.pooled
    ci = fit.ci_low.item(), fit.ci_high.item()
    return SmallStudies(
        conclusion=too_few if k < ENOUGH_STUDIES and egger.p >= _LEVEL else _conclusion(egger, k),
        enough_samples=k >= ENOUGH_STUDIES,
        egger=egger,
        pet=pet,
        peese=peese,
        pet_peese=peese if small_studies.prefers_peese(by_se, pooled) else pet,
        trim_and_fill=TrimAndFill(
            len(filled.y), filled.side, fit.estimate.item(), fit.se.item(), ci
        ),
    )


def _conclusion(egger: Egger, samples: int) -> str:
    if egger.p >= _LEVEL:
        return "There is no clear sign that small studies differ, which does not rule out bias."
    lead = "Smaller" if egger.p < 0.05 else "There is a hint that smaller"
    return (
        f"{lead} studies report {'higher' if egger.t > 0 else 'lower'} estimates. Selective "
        "reporting can cause that, and so can real differences between small and large studies."
    ) + f" With only {samples} samples, one can decide the test." * (samples < ENOUGH_STUDIES)
