"""Testing each result against an effect size that was fixed in advance."""

from dataclasses import dataclass

import numpy as np

from evidence.analysis.holdings import Holdings
from evidence.analysis.samples import Samples
from evidence.analysis.scales import RAW_COLUMNS, Scaled, keep_raw, standardise
from evidence.stats import effect_sizes, failure, likelihood
from evidence.stats.arrays import Bools, Floats
from evidence.stats.groups import Groups
from evidence.stats.pooling import Pooled, pool

# What the holdings need for `fit_prior`.
PRIOR_COLUMNS = ("t", "df", "n_effective", "sd_error", "k2", *RAW_COLUMNS)
# The raw size of a correlation is r, and that of counts is the log odds ratio.
_OWN_RAW_SCALE = ("z", "log-odds", "log-ratio")


@dataclass(frozen=True)
class PriorFit:
    """Per result, with NaN where the prior cannot be put on the result's scale."""

    log_lr_failure: Floats  # the best-fitting size over the prior one, corrected
    log_lr_prior_vs_null: Floats


def raw_scale(holdings: Holdings, counted: Bools) -> Scaled:
    """The scale of a raw size: differences where an effect has any, and otherwise its own."""
    own, raw = standardise(holdings, counted), keep_raw(holdings, counted)
    keeps_own = np.isin(own.metric.astype(str), _OWN_RAW_SCALE)
    rows = keeps_own[holdings.effect]
    per_result = ("y", "v", "converted", "unpooled")
    return Scaled(
        np.where(keeps_own, own.metric, raw.metric),
        *(np.where(rows, getattr(own, name), getattr(raw, name)) for name in per_result),
    )


def raw_on_scale(size: Floats, samples: Samples) -> Floats:
    """Each effect's raw size on the scale of `raw_scale`. NaN for an r that cannot be one."""
    r = np.where(np.abs(size) < 1, size, np.nan)
    return np.where(samples.scaled.metric == "z", np.arctanh(r), size)


def d_on_scale(d: Floats, samples: Samples) -> Floats:
    """Each effect's standardised size on its pooled scale. NaN where the unit is unknown."""
    return np.where(samples.scaled.metric == "z", effect_sizes.fisher_z_from_d(d), d * samples.unit)


def pool_of(samples: Samples, chosen: Bools | bool = True) -> Pooled:
    """The pooled estimate of the chosen samples, for each effect where any has a size."""
    rows = chosen & ~np.isnan(samples.y)
    return pool(samples.y[rows], samples.v[rows], Groups.of(samples.effect[rows]))


def fit_prior(samples: Samples, prior: Floats) -> PriorFit:
    """`prior` has each effect's size on the scale of `samples`, along its last axis.

    A difference of means has its exact likelihood, with the variance fitted under each model.
    Anything else, and anything that was converted, is taken as a normal estimate.
    """
    holdings, scaled = samples.holdings, samples.scaled
    t, df, n, m, sd, k2 = map(holdings.numbers, ("t", "df", "n", "n_effective", "sd_error", "k2"))
    size = np.where(np.isnan(scaled.y), np.nan, prior[..., holdings.effect])
    is_raw = scaled.metric[holdings.effect] == "raw"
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
