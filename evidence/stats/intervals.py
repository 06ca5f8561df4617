"""Confidence intervals for one result's effect sizes.

Where the test statistic has a noncentral distribution, the interval holds the noncentralities
that the statistic would not reject (Steiger 2004, Psychological Methods, 9, 164-182).
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from evidence.stats.arrays import Floats
from evidence.stats.bayes import NORMAL_DF, broadcast
from evidence.stats.effect_sizes import fisher_z, r_from_t
from evidence.stats.noncentral import f_cdf, t_cdf
from evidence.stats.pooling import wald_interval
from evidence.stats.roots import crossing

# How many approximate standard errors either side of an estimate hold any interval's ends.
_REACH = 12


class Interval(NamedTuple):
    estimate: Floats
    low: Floats
    high: Floats

    def times(self, factor: ArrayLike) -> "Interval":
        return Interval(*(np.multiply(value, factor) for value in self))


def wald(
    estimate: ArrayLike, se: ArrayLike, df: ArrayLike = np.inf, level: float = 0.95
) -> Interval:
    """The estimate ± a t quantile times its SE; normal by default."""
    estimate, se, df = broadcast(estimate, se, np.minimum(df, NORMAL_DF))
    return Interval(estimate, *wald_interval(estimate, se, df, level))


def noncentrality(t: ArrayLike, df: ArrayLike, level: float = 0.95) -> Interval:
    t, df = broadcast(t, df)
    reach = _REACH * np.sqrt(1 + t**2 / (2 * df))
    below = _tail_areas(level, t.ndim)
    low, high = crossing(lambda ncp: below - t_cdf(t, df, ncp), t - reach, t + reach)
    return Interval(t, low, high)


def cohens_d(t: ArrayLike, df: ArrayLike, n_effective: ArrayLike, level: float = 0.95) -> Interval:
    """d for two groups and d_z for pairs or one sample. Times Hedges' correction, it is g."""
    return noncentrality(t, df, level).times(1 / np.sqrt(n_effective))


def glass_d(
    difference: ArrayLike,
    sd1: ArrayLike,
    n1: ArrayLike,
    sd2: ArrayLike,
    n2: ArrayLike,
    level: float = 0.95,
) -> Interval:
    """The difference over the SD of group 2, the control, without assuming equal variances.

    Algina, Keselman & Penfield (2006), J. Mod. Appl. Stat. Methods, 5, 2-13.
    """
    difference, sd1, n1, sd2, n2 = broadcast(difference, sd1, n1, sd2, n2)
    se = np.sqrt(sd1**2 / n1 + sd2**2 / n2)
    return noncentrality(difference / se, n2 - 1, level).times(se / sd2)


def correlation(t: ArrayLike, df: ArrayLike, level: float = 0.95) -> Interval:
    """Pearson's or a partial r, by Fisher's z. With one predictor it is also the standardised β."""
    z, variance = fisher_z(*broadcast(t, df))
    return Interval(*map(np.tanh, (z, *wald_interval(z, np.sqrt(variance), level=level))))


def point_biserial(t: ArrayLike, df: ArrayLike, level: float = 0.95) -> Interval:
    """The r of a score with a fixed predictor, such as group: ρ² = ncp²/(ncp² + N), N = df + 2."""
    t, df = broadcast(t, df)
    _, low, high = noncentrality(t, df, level)
    return Interval(r_from_t(t, df), r_from_t(low, df + 2), r_from_t(high, df + 2))


def partial_eta_squared(
    f: ArrayLike, df1: ArrayLike, df2: ArrayLike, level: float = 0.95
) -> Interval:
    """The ends are ncp/(ncp + N) with N = df1 + df2 + 1 (Steiger 2004), and stop at zero."""
    f, df1, df2 = broadcast(f, df1, df2)
    explained = f * df1
    reach = np.sqrt(explained) + _REACH * np.sqrt(1 + explained / (2 * df2))
    below = _tail_areas(level, f.ndim)
    ncp = crossing(lambda root: below - f_cdf(f, df1, df2, root**2), 0, reach) ** 2
    low, high = ncp / (ncp + df1 + df2 + 1)
    return Interval(explained / (explained + df2), low, high)


def _tail_areas(level: float, ndim: int) -> Floats:
    """The area below the statistic at an interval's two ends, along a new first axis."""
    return np.reshape([(1 + level) / 2, (1 - level) / 2], (2,) + (1,) * ndim)
