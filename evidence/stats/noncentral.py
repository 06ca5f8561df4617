"""The noncentral t density relative to the central one, far into the tails."""

import math

import numpy as np
from numpy.typing import ArrayLike

from evidence.stats.arrays import Floats
from evidence.stats.bayes import NORMAL_DF, broadcast

# Trapezoid nodes in standard deviations from the peak, spaced out to reach the long left tail.
_EVEN = np.arange(-13, 7, 0.4)
_NODES = 4 * np.sinh(_EVEN / 4)[:, None]
_WEIGHTS = np.cosh(_EVEN / 4)[:, None]
_BLOCK_ROWS = 400


def log_density_ratio(t: ArrayLike, df: ArrayLike, ncp: ArrayLike) -> Floats:
    """ln of the t density with noncentrality `ncp` over the central t density.

    With c = ncp·t/√(df + t²), the ratio is exp(-ncp²/2) times the mean of exp(c·x) over a chi
    distribution with df + 1 degrees of freedom. `scipy.stats.nct` gives NaN where the densities
    are small, and those are the results that carry most evidence.
    """
    t, df, ncp = broadcast(t, np.minimum(df, NORMAL_DF), ncp)
    m = np.where(df > 0, df + 1, np.nan)
    c = ncp * t / np.sqrt(m - 1 + t**2)
    # Over ln x the integrand is x^m·exp(c·x - x²/2), and c moves its peak from √m by this much.
    shift = np.arcsinh(c / (2 * np.sqrt(m)))
    peak = np.sqrt(m) * np.exp(shift)
    log_height = m * shift + c * peak / 2
    return log_height + np.log(_area(peak**2, m) / _area(m, m)) - ncp**2 / 2


def _area(peak_squared: Floats, m: Floats) -> Floats:
    """The area under the integrand once its height is 1, up to a constant factor."""
    shape = np.shape(m)
    peak_squared, m = np.ravel(peak_squared), np.ravel(m)
    sd = 1 / np.sqrt(peak_squared + m)
    area = np.empty(math.prod(shape))
    for first in range(0, len(area), _BLOCK_ROWS):
        rows = slice(first, first + _BLOCK_ROWS)
        log_x = _NODES * sd[rows]
        growth = np.expm1(log_x)
        logs = m[rows] * (log_x - growth) - peak_squared[rows] * growth**2 / 2
        area[rows] = sd[rows] * (_WEIGHTS * np.exp(logs)).sum(axis=0)
    return area.reshape(shape)
