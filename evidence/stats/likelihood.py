"""Likelihood ratios of model 2 over model 1, and their corrections, as natural logs.

Equation numbers are those of Glover & Dixon (2004), Psychonomic Bulletin & Review, 11, 791-806.
`n` counts independent observations, and `k` a model's parameters, the variance included.
"""

import numpy as np
from scipy.special import rel_entr

from evidence.stats.arrays import Floats


def from_sse(sse1: Floats, sse2: Floats, n: Floats) -> Floats:
    """Equation 3."""
    return n / 2 * np.log(sse1 / sse2)


def from_f(f: Floats, df1: Floats | float, df2: Floats, n: Floats) -> Floats:
    """Equation 11, for any numerator df."""
    return n / 2 * np.log1p(f * df1 / df2)


def to_f(log_lr: Floats, df1: Floats | float, df2: Floats, n: Floats) -> Floats:
    """The inverse of `from_f`."""
    return np.expm1(2 * log_lr / n) * df2 / df1


def from_normal(difference: Floats, variance: Floats) -> Floats:
    """z²/2, for a normal estimate of known variance."""
    return difference**2 / (2 * variance)


def from_counts(events1: Floats, n1: Floats, events2: Floats, n2: Floats) -> Floats:
    """Two binomial rates against one."""
    rate = (events1 + events2) / (n1 + n2)
    observed = np.array([events1, n1 - events1, events2, n2 - events2])
    expected = np.array([n1 * rate, n1 * (1 - rate), n2 * rate, n2 * (1 - rate)])
    total: Floats = rel_entr(observed, expected).sum(axis=0)
    return total


def aic(k1: Floats, k2: Floats) -> Floats:
    """Equation 5."""
    return k1 - k2


def aicc(k1: Floats, k2: Floats, n: Floats) -> Floats:
    """Equation 6. Undefined where n ≤ k + 1; where n is unknown, AIC stands in."""
    usable = np.where(n > np.maximum(k1, k2) + 1, n, np.nan)
    exact = k1 * usable / (usable - k1 - 1) - k2 * usable / (usable - k2 - 1)
    return np.where(np.isnan(n), aic(k1, k2), exact)


def bic(k1: Floats, k2: Floats, n: Floats) -> Floats:
    """Equation 8."""
    return (k1 - k2) * np.log(n) / 2


def mdl(k1: Floats, k2: Floats, n: Floats, complexity: Floats) -> Floats:
    """Equation 9."""
    return (k1 - k2) * np.log(n / (2 * np.pi)) / 2 + np.log(complexity)


def correction(name: str, k1: Floats, k2: Floats, n: Floats) -> Floats:
    """The term that the named correction adds to ln λ."""
    return aic(k1, k2) if name == "aic" else {"aicc": aicc, "bic": bic}[name](k1, k2, n)
