"""The fit of one design to the estimates, with a random effect at each level that they have."""

import numpy as np

from evidence.analysis.meta.inputs import Estimates
from evidence.analysis.meta.options import Options
from evidence.errors import InputError
from evidence.records.meta import LevelVariance, Term
from evidence.stats.arrays import Floats
from evidence.stats.coefficients import Coefficients
from evidence.stats.groups import Groups
from evidence.stats.multilevel import Multilevel, MultilevelFit
from evidence.stats.nested import sharing_controls
from evidence.stats.robust import ClusterRobust

LEVELS = ("result", "sample", "cluster")
LARGEST_SAMPLE = 1000  # a sample's sampling errors take a square matrix


def model_of(estimates: Estimates, x: Floats, options: Options) -> Multilevel:
    """Estimates in samples, and samples in clusters if there are any."""
    samples = estimates.samples
    if options.interval != "wald" and len(estimates.clusters) < 2:
        option = options.interval.replace("-", "_")
        raise InputError(
            f"`{option}` needs at least 2 {options.top_level}s, and there is 1. Leave it out."
        )
    if options.method in ("dl", "pm") and not estimates.independent:
        raise InputError(
            f'`method` "{options.method}" estimates one variance, and this model has one at each '
            "level. Use reml or ml."
        )
    if (largest := samples.sizes.max()) > LARGEST_SAMPLE:
        raise InputError(
            f"One sample has {largest:,} results, and `robust` takes at most {LARGEST_SAMPLE:,} "
            "from each. Leave it out to count each sample once."
        )
    clusters = [Groups.of(estimates.cluster[samples.first])] if options.cluster else []
    arms = estimates.control, estimates.arm, estimates.loading
    correlation = sharing_controls(options.rho, *arms)
    return Multilevel(estimates.y, estimates.v, x, [samples, *clusters], correlation)


def inference(fit: MultilevelFit, options: Options) -> Coefficients | ClusterRobust:
    """The source of the intervals that were asked for."""
    if options.robust:
        return ClusterRobust(fit)
    if options.interval == "wald":
        return fit.coefficients
    if scaled := fit.knapp_hartung():
        return scaled
    raise InputError(
        "The model fits every estimate exactly, so there is no scatter to base a Knapp-Hartung "
        "interval on. Leave out `knapp_hartung`."
    )


def terms(names: list[str], found: Coefficients) -> tuple[Term, ...]:
    rows = np.column_stack([found.estimate, found.se, *found.ci, found.df, found.p]).tolist()
    return tuple(
        Term(name, estimate, se, (low, high), df if np.isfinite(df) else None, p)
        for name, (estimate, se, low, high, df, p) in zip(names, rows, strict=True)
    )


def level_variances(fit: MultilevelFit, *, intervals: bool) -> tuple[LevelVariance, ...]:
    """From the top level down. None for independent samples, which have only their τ²."""
    units = [len(fit.model.y), *map(len, fit.model.covariance.levels)]
    shown = list(reversed(range(units[0] == units[1], len(units))))
    if units[0] == units[-1] or not fit.varying.any():
        return ()
    return tuple(
        LevelVariance(
            LEVELS[at],
            units[at],
            float(fit.variances[at]) if fit.varying[at] else None,
            fit.interval(at) if fit.varying[at] and intervals else None,
            float(fit.i2 * fit.variances[at] / (fit.tau2 or 1)) if fit.varying[at] else None,
        )
        for at in shown
    )
