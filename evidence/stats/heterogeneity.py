"""How much true effects vary: the interval of τ², and the range of a new study's true effect."""

import numpy as np
from scipy.special import chdtrc, chdtri

from evidence.stats.arrays import Floats
from evidence.stats.moments import Moments
from evidence.stats.pooling import wald_interval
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


def q_p_value(q: float, df: int) -> float:
    """Of Cochran's test that all samples share one true effect."""
    return float(chdtrc(df, q))


def prediction_interval(
    estimate: float, se: float, tau2: float, df: float | None = None
) -> tuple[float, float]:
    """Where 95% of true effects lie, on the same reference distribution as the mean's interval."""
    low, high = wald_interval(estimate, np.sqrt(tau2 + se**2), df)
    return float(low), float(high)
