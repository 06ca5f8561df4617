"""Whether an effect's reading survives when some of its results are set aside."""

import numpy as np

from evidence.analysis.holdings import Reason, nulled
from evidence.analysis.samples import Samples, count_samples
from evidence.records.meta import Variant
from evidence.records.notation import listed
from evidence.records.report import CLAIMS, PooledEstimate
from evidence.stats.adjusted import Adjusted
from evidence.stats.arrays import Bools
from evidence.stats.evidence import Evidence


def variants(
    samples: Samples, final: Evidence[Adjusted], most_influential: int | None
) -> tuple[Variant, ...]:
    """All the results first, then each variant. `most_influential` is a row of the holdings."""
    holdings, whole = samples.holdings, _variant("all results", None, samples, final, None)
    counting = holdings.included

    def without(name: str, dropped: Bools, study: str | None = None) -> Variant:
        if not (dropped & counting).any():
            return Variant(**{**vars(whole), "name": name})
        rest = count_samples(holdings.without(dropped, Reason("set-aside", name)))
        if not len(rest):
            return Variant(name, study, 0, None, None, None, None, None, None)
        return _variant(name, study, rest, rest.evidence()[0], whole.reading)

    ids = holdings.numbers("sample_id")
    originals = ids[(holdings["role"] == "original") & counting]
    found = [
        whole,
        without("without the originals", np.isin(ids, originals)),
        without("with only preregistered studies", holdings.numbers("preregistered") != 1),
    ]
    if most_influential is not None:
        study = holdings["study"][most_influential]
        found.append(
            without("without the most influential sample", ids == ids[most_influential], study)
        )
    return tuple(found)


def _variant(
    name: str, study: str | None, samples: Samples, final: Evidence[Adjusted], reading: str | None
) -> Variant:
    (pooled,) = samples.records(final.pooled)
    log_lr, log_bf, adjusted = nulled(np.hstack([final.log_lr, final.log_bf, final.factors.log_bf]))
    survives = None if reading is None else final.reading[0] == reading
    return Variant(
        name, study, len(samples), pooled, log_lr, log_bf, adjusted, final.reading[0], survives
    )


def survival(found: tuple[Variant, ...], clustered: PooledEstimate | None) -> str:
    """Which variants keep the reading and which change it; and whether clusters put it in doubt."""
    holds = [variant.name for variant in found if variant.survives]
    changes = [
        f'"{variant.reading}" {variant.name}' for variant in found if variant.survives is False
    ]
    reasons = ["rests on the multiplied ratio"] * (found[0].log_bf is None)
    reasons += ["ignores the clusters"] * bool(clustered)
    basis = f", which {listed(reasons)}," if reasons else ""
    sentence = f'The reading{basis} is "{found[0].reading}"'
    sentence += f", and stays so {listed(holds)}." if holds else "."
    sentence += f" It becomes {listed(changes)}." if changes else ""
    if clustered and clustered.covers_zero and found[0].reading in CLAIMS:
        sentence += " Do not rely on it: with the clusters, the interval includes no effect."
    return sentence
