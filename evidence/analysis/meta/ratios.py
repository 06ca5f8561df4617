"""The pooled likelihood ratios and Bayes factors of `meta`."""

import math
from collections.abc import Sequence

import numpy as np

from evidence.analysis.holdings import nulled
from evidence.analysis.meta.inputs import Estimates
from evidence.analysis.samples import Samples
from evidence.records.meta import PooledBayesFactors, PooledRatio
from evidence.stats import likelihood
from evidence.stats.bayes_parts import bayes_parts
from evidence.stats.mean_priors import MEAN_SCALE
from evidence.stats.pooled_likelihood import Support

_SCALES = (0.25, 0.5, MEAN_SCALE, 1.0, math.sqrt(2))


def corrected(log_lr: float, correction: str, k1: int, k2: int, n: float) -> float | None:
    """A log ratio corrected for `k2` parameters against `k1`, or None if that is undefined."""
    term = likelihood.correction(correction, *np.array([[k1], [k2], [n]], dtype=float))
    found: float | None = nulled(log_lr + term)[0]
    return found


def pooled_ratio(support: Support, correction: str, participants: int | None) -> PooledRatio:
    """The ratio corrected for one parameter, the mean, as the variances are taken as known."""
    log_lr = corrected(support.log_lr, correction, 0, 1, participants or math.nan)
    return PooledRatio(log_lr, support.log_lr, support.estimate, support.interval)


def bayes_factors(samples: Samples, further_scales: Sequence[float]) -> PooledBayesFactors | None:
    """The Bayes factors at each prior scale; None if the samples' scale has no unit."""
    estimates, unit = Estimates.per_sample(samples), samples.unit.item()
    if math.isnan(unit) or not len(estimates):
        return None
    parts = bayes_parts(estimates.y, estimates.v, unit, sorted({*_SCALES, *further_scales}))
    two_sided, positive = (each for each in parts if each.scale == MEAN_SCALE)
    return PooledBayesFactors(two_sided, positive, tuple(parts))
