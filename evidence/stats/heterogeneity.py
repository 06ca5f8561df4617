"""How much true effects vary: the interval of τ², and the range of a new study's true effect."""

import numpy as np
from scipy.special import chdtri

from evidence.stats.arrays import Floats
from evidence.stats.moments import Moments
from evidence.stats.regression import critical_value
from evidence.stats.tabulated import lowest_points
from evidence.stats.tau2 import tau2_at


def tau2_interval(y: Floats, v: Floats) -> tuple[float, float]:
    """The 95% Q-profile interval of Viechtbauer (2007), Stat. Med. 26, 37-52, for k ≥ 2."""
    quantiles = chdtri(len(y) - 1, np.array([0.025, 0.975]))
    # Q is less than the unweighted sum of squares over τ².
    moments = Moments(y, v, len(y) * y.var() / quantiles[1])
    low, high = tau2_at(lowest_points(quantiles[:, None] - moments.q)) * moments.unit**2
    return float(low), float(high)


def typical_variance(v: Floats) -> float:
    """The variance that I² sets τ² against: (k - 1)/(Σw - Σw²/Σw), summed over pairs."""
    w = 1 / v
    return float((len(v) - 1) * w.sum() / (2 * w[1:] @ np.cumsum(w)[:-1]))


def prediction_interval(estimate: float, se: float, tau2: float, df: float) -> tuple[float, float]:
    """Where 95% of true effects lie, on the same reference distribution as the mean's interval."""
    half = float(critical_value(df) * np.sqrt(tau2 + se**2))
    return estimate - half, estimate + half
