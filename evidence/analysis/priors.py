"""Testing each result against an effect size that was fixed in advance."""

from dataclasses import dataclass

import numpy as np

from evidence.analysis.holdings import Holdings
from evidence.analysis.samples import Samples, count_samples
from evidence.analysis.scales import Scaled, keep_raw, standardise
from evidence.records.metrics import METRICS, RAW
from evidence.stats import failure, likelihood
from evidence.stats.arrays import Bools, Floats


@dataclass(frozen=True)
class PriorFit:
    """Per result, with NaN where the prior cannot be put on the result's scale."""

    log_lr_failure: Floats  # the best-fitting size over the prior one, corrected
    log_lr_prior_vs_null: Floats


def raw_scale(holdings: Holdings, counted: Bools) -> Scaled:
    """The scale for a size given in raw units: differences, except for correlations and ratios."""
    own, raw = standardise(holdings, counted), keep_raw(holdings, counted)
    keeps_own = np.array([bool(key) and METRICS[key].transformed for key in own.metric], bool)
    rows = keeps_own[holdings.effect]
    per_result = ("y", "v", "converted", "unpooled")
    return Scaled(
        np.where(keeps_own, own.metric, raw.metric),
        *(np.where(rows, getattr(own, name), getattr(raw, name)) for name in per_result),
    )


def at_size(samples: Samples, sizes: object, *, standardised: bool) -> tuple[Samples, Floats]:
    """Put the samples, and one stated d or raw size per effect, on a common scale.

    The size is NaN for a d where the unit is unknown, and for an r that cannot be one.
    """
    if not standardised:
        samples = count_samples(samples.holdings, raw_scale)
    metrics = (METRICS.get(key, RAW) for key in samples.scaled.metric)
    each = zip(metrics, np.array(sizes, np.float64).tolist(), samples.unit.tolist(), strict=True)
    on_scale = [
        m.from_d(size, unit) if standardised else m.from_raw(size) for m, size, unit in each
    ]
    return samples, np.array(on_scale)


def fit_prior(samples: Samples, prior: Floats) -> PriorFit:
    """Each result's ratios for a prior size. The holdings need `PRIOR_COLUMNS`.

    `prior` has each effect's size on the scale of `samples`, along its last axis.
    A difference of means has its exact likelihood, with the variance fitted under each model.
    Anything else, and anything that was converted, is taken as a normal estimate.
    """
    holdings, scaled = samples.holdings, samples.scaled
    t, df, n, m, sd, k2 = map(holdings.numbers, ("t", "df", "n", "n_effective", "sd_error", "k2"))
    size = np.where(np.isnan(scaled.y), np.nan, prior[..., holdings.effect])
    is_raw = scaled.metric[holdings.effect] == RAW.key
    exact = ~np.isnan(t + m) & ~scaled.converted.astype(bool) & ~(is_raw & np.isnan(sd))

    def misfit(fixed: Floats) -> Floats:
        of_means = np.where(
            is_raw,
            failure.raw_misfit(t, df, n, fixed * np.sqrt(m) / sd),
            failure.standardised_misfit(t, df, n, fixed * np.sqrt(m)),
        )
        return np.where(exact, of_means, likelihood.from_normal(scaled.y - fixed, scaled.v))

    at_prior = misfit(size)
    correction = likelihood.correction(holdings.correction, k2 - 1, k2, n)
    return PriorFit(at_prior + correction, misfit(0 * size) - at_prior)
