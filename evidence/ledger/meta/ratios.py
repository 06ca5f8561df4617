"""The pooled likelihood ratios and Bayes factors of `meta`."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from evidence.ledger.meta.model import Estimates
from evidence.ledger.synthesis.holdings import nulled
from evidence.ledger.synthesis.samples import Samples
from evidence.records.base import Record
from evidence.stats import likelihood
from evidence.stats.bayes_parts import BayesParts, bayes_parts
from evidence.stats.mean_priors import MEAN_SCALE
from evidence.stats.pooled_likelihood import Support

_SCALES = (0.25, 0.5, MEAN_SCALE, 1.0, math.sqrt(2))


@dataclass(frozen=True, repr=False)
class PooledRatio(Record):
    """One mean effect against none, corrected once, with its 1/8 support interval."""

    log_lr: float | None
    log_lr_uncorrected: float
    estimate: float
    support: tuple[float, float]


@dataclass(frozen=True, repr=False)
class BayesFactors(Record):
    """The parts at the default prior scale, and both kinds again at each scale."""

    two_sided: BayesParts
    positive: BayesParts
    by_scale: tuple[BayesParts, ...]


def corrected(log_lr: float, correction: str, k1: int, k2: int, n: float) -> float | None:
    """None where the correction is undefined."""
    term = likelihood.correction(correction, *np.array([[k1], [k2], [n]], dtype=float))
    found: float | None = nulled(log_lr + term)[0]
    return found


def pooled_ratio(support: Support, correction: str, participants: int | None) -> PooledRatio:
    """The variances are taken as known, so the mean is the one parameter to pay for."""
    log_lr = corrected(support.log_lr, correction, 0, 1, participants or math.nan)
    return PooledRatio(log_lr, support.log_lr, support.estimate, support.interval)


def bayes_factors(samples: Samples, further_scales: Sequence[float]) -> BayesFactors | None:
    """None where nothing says how large a d is on the samples' scale."""
    estimates, unit = Estimates.per_sample(samples), samples.unit.item()
    if math.isnan(unit) or not len(estimates):
        return None
    parts = bayes_parts(estimates.y, estimates.v, unit, sorted({*_SCALES, *further_scales}))
    two_sided, positive = (each for each in parts if each.scale == MEAN_SCALE)
    return BayesFactors(two_sided, positive, tuple(parts))
