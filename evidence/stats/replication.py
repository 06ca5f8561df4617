"""Measures of how well a replication agrees with its original, each with its own question.

`original` and `replication` are normal estimates on one scale; either may be a pooled one.
"""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy.special import ndtr, stdtrit

from evidence.stats.arrays import Floats
from evidence.stats.bayes import NORMAL_DF
from evidence.stats.effect_sizes import Estimate
from evidence.stats.intervals import Interval, wald
from evidence.stats.likelihood import from_normal
from evidence.stats.noncentral import t_cdf
from evidence.stats.reading import CLEAR
from evidence.stats.roots import crossing

GOLDEN_RATIO = (1 + math.sqrt(5)) / 2


def normal_log_bf(original: Estimate, replication: Estimate) -> Floats:
    """The original's posterior against no effect, judged by the replication (Pawel & Held 2022)."""
    both = original.variance + replication.variance
    return (
        from_normal(replication.value, replication.variance)
        - from_normal(replication.value - original.value, both)
        - np.log(both / replication.variance) / 2
    )


def detectable_noncentrality(df: ArrayLike) -> Floats:
    """The noncentrality at which a two-sided t test at .05 has a power of 1/3 (Simonsohn 2015)."""
    distinct, place = np.unique(np.minimum(df, NORMAL_DF), return_inverse=True)
    critical = stdtrit(distinct, 0.975)

    def excess_power(ncp: Floats) -> Floats:
        return 1 - t_cdf(critical, distinct, ncp) + t_cdf(-critical, distinct, ncp) - 1 / 3

    return crossing(excess_power, 0, 2 * critical)[place]


def small_telescopes_p(t: Floats, df: Floats, detectable_ncp: Floats) -> Floats:
    """One-sided p that the replication's effect is smaller than the original could have detected.

    `detectable_ncp` is that size as the replication's noncentrality, with the original's sign.
    """
    return t_cdf(t * np.sign(detectable_ncp), df, np.abs(detectable_ncp))


def prediction_interval(original: Estimate, replication_variance: Floats) -> Interval:
    """Where a faithful replication's estimate falls 95% of the time (Patil, Peng & Leek 2016)."""
    return wald(original.value, np.sqrt(original.variance + replication_variance))


def p_orig(original: Estimate, replications: Estimate, tau2: Floats) -> Floats:
    """Whether the original could be one more of the replications (Mathur & VanderWeele 2020)."""
    spread = np.sqrt(tau2 + original.variance + replications.variance)
    return np.asarray(2 * ndtr(-np.abs(original.value - replications.value) / spread))


def sceptical_p(original: Estimate, replication: Estimate, *, golden: bool = True) -> Floats:
    """The one-sided sceptical p (Held 2020), by default recalibrated (Held et al. 2022).

    Its z solves (z_o²/z² - 1)(z_r²/z² - 1) = c, the ratio of the variances. This form of the root
    holds at c = 1 too.
    """
    zo2, zr2 = (study.value**2 / study.variance for study in (original, replication))
    c = original.variance / replication.variance
    denominator = zo2 + zr2 + np.sqrt((zo2 - zr2) ** 2 + 4 * c * zo2 * zr2)
    z2 = 2 * zo2 * zr2 / np.where(denominator == 0, 1, denominator)
    z = np.sqrt(z2 * (GOLDEN_RATIO if golden else 1))
    return np.asarray(ndtr(-z * np.sign(original.value * replication.value)))


def log_e_value(positive: Floats, negative: Floats) -> Floats:
    """The two-sided e-value from the log likelihood ratios of +δ and of -δ to no effect.

    Under no effect it has mean 1, so it ever reaches k with probability at most 1/k, however
    often one looks (Grünwald, de Heide & Koolen 2024).
    """
    return np.asarray(np.logaddexp(positive, negative) - math.log(2))


OUTCOMES = ("replicated", "larger", "inconclusive", "not found", "failed")


class Judgement(NamedTuple):
    direction: NDArray[np.str_]  # of the estimate from the prior
    verdict: NDArray[np.str_]  # whether their sizes differ
    outcome: NDArray[np.str_]  # the verdict or, where no difference is clear, what was found


def judge(prior: ArrayLike, y: ArrayLike, log_lr: ArrayLike, log_bf: ArrayLike) -> Judgement:
    """An estimate against a prior size, from the evidence that they differ and for the prior.

    `log_bf` sets the prior against no effect: a weak study that differs from neither is no success.
    """
    opposite, differs = np.multiply(y, prior) < 0, np.greater_equal(log_lr, CLEAR)
    larger = ~opposite & (np.abs(y) > np.abs(prior))
    absent, found = np.less_equal(log_bf, -CLEAR), np.greater_equal(log_bf, CLEAR) & ~opposite
    cases = [differs & larger, differs, absent, found]
    return Judgement(
        np.select([opposite, larger], ["opposite", "larger"], "smaller"),
        np.select(cases[:2], ["larger", "failure"], "no clear difference"),
        np.select(cases, ["larger", "failed", "not found", "replicated"], "inconclusive"),
    )
