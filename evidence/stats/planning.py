"""What a study of a given size is likely to show (Royall 2000; Schönbrodt & Wagenmakers 2018).

Each measure of evidence is a function of t. So it reaches a ratio when t passes a critical value,
and the probability of that is exact: nothing here is simulated.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy.special import stdtrit

from evidence.stats import failure, likelihood
from evidence.stats.arrays import Floats
from evidence.stats.bayes import correlation_log_bf, jzs_log_bf
from evidence.stats.effect_sizes import Estimate, fisher_z, hedges_g, r_from_t
from evidence.stats.noncentral import correlation_t_cdf, t_cdf
from evidence.stats.roots import crossing

MEASURES = ("lr", "bf", "fixed")
SMALLEST_N = 5
LARGEST_N = 10_000_000
_LARGEST_ASINH_T = 12


@dataclass(frozen=True, eq=False)
class Studies:
    """Planned studies of one design, one for each `n`.

    `n` counts people in each group of a between design, and otherwise people. A size is d for
    "between", r for "correlation", and d_z for the rest. With unequal groups, `n` is the smaller
    and the other is `allocation` times as large.
    """

    design: str
    n: Floats
    allocation: float = 1

    @property
    def other_group(self) -> Floats:
        return np.ceil(np.round(self.n * self.allocation, 6))

    @property
    def participants(self) -> Floats:
        return self.n + self.other_group if self.design == "between" else self.n

    @property
    def n_effective(self) -> Floats:
        return self.n * self.other_group / self.participants if self.design == "between" else self.n

    @property
    def df(self) -> Floats:
        return self.participants - (2 if self.design in ("between", "correlation") else 1)

    def cdf(self, t: Floats, size: float) -> Floats:
        if self.design == "correlation":
            return correlation_t_cdf(t, self.n, size)
        return t_cdf(t, self.df, size * np.sqrt(self.n_effective))

    def estimate(self, t: Floats) -> Estimate:
        """What the result would bring to a pool."""
        if self.design == "correlation":
            return fisher_z(t, self.df)
        return hedges_g(t / np.sqrt(self.n_effective), self.df, self.n_effective, self.participants)

    def variance(self, size: Floats) -> Floats:
        """That of the study's estimate, were this its size on the pooling scale."""
        if self.design == "correlation":
            return 1 / (self.n - 3)
        return 1 / self.n_effective + size**2 / (2 * self.participants)

    def correction(self, name: str) -> Floats:
        k2 = self.participants - self.df + 1
        return likelihood.correction(name, k2 - 1, k2, self.participants)

    def log_lr(self, t: Floats, correction: str) -> Floats:
        return likelihood.from_f(t**2, 1, self.df, self.participants) + self.correction(correction)

    def log_bf(self, t: Floats) -> Floats:
        if self.design == "correlation":
            return correlation_log_bf(r_from_t(t, self.df), self.n)
        return jzs_log_bf(t, self.df, self.n_effective)

    def misfit(self, t: Floats, size: float) -> Floats:
        """ln L(best size) - ln L(this size), as `replicate` would compute it."""
        if self.design == "correlation":
            z, variance = self.estimate(t)
            return likelihood.from_normal(z - math.atanh(size), variance)
        ncp = size * np.sqrt(self.n_effective)
        return failure.standardised_misfit(t, self.df, self.participants, ncp)


class Chances(NamedTuple):
    """The probabilities of reaching the ratio for the truth, for neither side, and against it."""

    strong: Floats
    weak: Floats
    misleading: Floats


def chances(
    studies: Studies, size: float, log_ratio: float, measure: str, correction: str = "aicc"
) -> tuple[Chances, Chances]:
    """The chances if the effect has this size, and if there is none.

    The measure is the corrected likelihood ratio ("lr"), the default Bayes factor ("bf"), or the
    ratio of this size to zero ("fixed"). Evidence for an effect of the wrong sign is misleading.
    """
    size = abs(size)

    def evidence(t: Floats) -> Floats:
        if measure == "fixed":
            return studies.misfit(t, 0) - studies.misfit(t, size)
        return studies.log_bf(t) if measure == "bf" else studies.log_lr(t, correction)

    signed = measure == "fixed"
    levels = np.array([[-log_ratio], [log_ratio]])
    lowest = np.full((2, len(studies.n)), -_LARGEST_ASINH_T * signed)
    critical = np.sinh(crossing(lambda u: evidence(np.sinh(u)) - levels, lowest, _LARGEST_ASINH_T))

    def split(truth: float) -> tuple[Floats, Floats, Floats]:
        """The chances of reaching the ratio for the effect, for none, and for its opposite."""
        below_none, below_effect = studies.cdf(critical, truth)
        mirrored_none, opposite = 0 * critical if signed else studies.cdf(-critical, truth)
        return 1 - below_effect, below_none - mirrored_none, opposite

    effect, none, opposite = split(size)
    if_effect = _with_weak(effect, none + opposite)
    effect, none, opposite = split(0)
    return if_effect, _with_weak(none, effect + opposite)


def failure_chance(
    studies: Studies, size: float, variance: float, log_ratio: float, correction: str = "aicc"
) -> Floats:
    """If there is no effect, the probability of reaching the ratio for failure to replicate.

    With a `variance` the size is an original's estimate on the pooling scale (Fisher's z for a
    correlation), and the ratio allows for its error. With 0 it is exact.
    """
    size = abs(size)
    on_scale = math.atanh(size) if studies.design == "correlation" and not variance else size

    def shortfall(t: Floats) -> Floats:
        estimate = studies.estimate(t)
        if variance:
            evidence = failure.disagreement(np.array(size), np.array(variance), *estimate)
        else:
            evidence = studies.misfit(t, size) + studies.correction(correction)
        return np.where(estimate.value < on_scale, log_ratio - evidence, 1)

    reach = stdtrit(studies.df, 1 - 1e-6)
    return np.round(studies.cdf(crossing(shortfall, -reach, reach), 0), 5)


def smallest_n(chance: Callable[[Floats], Floats], probability: float) -> int | None:
    """The n from which on the chance reaches the probability, if it does by `LARGEST_N`.

    The first such n would not do: in a tiny study AICc favours no effect whatever the truth.
    """
    low, high = SMALLEST_N, LARGEST_N
    while True:
        n = np.unique(np.round(np.geomspace(low, high, 16)))
        (short,) = np.nonzero(chance(n) < probability)
        if not len(short):
            return low
        if n[short[-1]] == high:
            return None
        low, high = int(n[short[-1]]), int(n[short[-1] + 1])
        if high - low == 1:
            return high


def _with_weak(strong: Floats, misleading: Floats) -> Chances:
    shares = (strong, 1 - strong - misleading, misleading)
    return Chances(*(share.clip(0, 1).round(9) for share in shares))
