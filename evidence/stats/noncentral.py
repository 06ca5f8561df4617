"""The distributions of t, F and r when there is an effect, far into their tails."""

import math
from functools import cache

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import chdtrc, chdtri, hyp2f1, ncfdtr, nctdtr, ndtr

from evidence.stats.arrays import Floats
from evidence.stats.bayes import NORMAL_DF, broadcast

# Trapezoid nodes in standard deviations from the peak, spaced out to reach the long left tail.
_EVEN = np.arange(-13, 7, 0.4)
_NODES = 4 * np.sinh(_EVEN / 4)[:, None]
_WEIGHTS = np.cosh(_EVEN / 4)[:, None]
_BLOCK_ROWS = 400
# Beyond this noncentrality SciPy's series are slow, and then fail.
_LARGEST_SERIES = 2000.0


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
    return np.asarray(log_height + np.log(_area(peak**2, m) / _area(m, m)) - ncp**2 / 2)


def correlation_log_density_ratio(r: Floats, n: Floats, rho: ArrayLike) -> Floats:
    """ln of the density of r at the correlation `rho` over that at zero (Hotelling 1953)."""
    rho = np.asarray(rho, dtype=float)
    series = hyp2f1(0.5, 0.5, n - 0.5, (1 + rho * r) / 2) / hyp2f1(0.5, 0.5, n - 0.5, 0.5)
    power = (n - 1) / 2 * np.log1p(-(rho**2)) - (n - 1.5) * np.log1p(-rho * r)
    return np.asarray(power + np.log(series))


def t_cdf(t: ArrayLike, df: ArrayLike, ncp: ArrayLike) -> Floats:
    """P(T ≤ t), for any df up to infinity and any noncentrality."""
    t, df, ncp = broadcast(t, np.minimum(df, NORMAL_DF), ncp)
    p = np.array(nctdtr(df, np.where(np.abs(ncp) < _LARGEST_SERIES, ncp, np.nan), t), dtype=float)
    # SciPy gives up only where the answer is all but 0 or 1, or t is huge.
    failed = np.isnan(p) & (df > 0)
    if failed.any():
        p[failed] = _extreme_t_cdf(t[failed], df[failed], ncp[failed])
    return p


def f_cdf(f: ArrayLike, df1: ArrayLike, df2: ArrayLike, ncp: ArrayLike) -> Floats:
    """P(F ≤ f). With a huge noncentrality the root of the numerator is normal, as that of t is."""
    f, df1, df2, ncp = broadcast(f, df1, df2, ncp)
    p = np.array(ncfdtr(df1, df2, np.where(ncp < _LARGEST_SERIES**2, ncp, np.nan), f), dtype=float)
    failed = np.isnan(p)
    if failed.any():
        p[failed] = t_cdf(np.sqrt(f * df1)[failed], df2[failed], np.sqrt(ncp + df1 - 1)[failed])
    return p


def correlation_t_cdf(t: ArrayLike, n: ArrayLike, rho: ArrayLike) -> Floats:
    """P(T ≤ t) for the t of a bivariate normal correlation.

    Given the predictor, t is noncentral by ρ/√(1 - ρ²) times a χ(n - 1) variable.
    """
    t, n, rho = (value[..., None] for value in broadcast(t, n, rho))
    z, weights = _normal_quadrature()
    ncp = rho / np.sqrt(1 - rho**2) * np.sqrt(chdtri(n - 1, ndtr(z)))
    return t_cdf(t, n - 2, ncp) @ weights


def _extreme_t_cdf(t: Floats, df: Floats, ncp: Floats) -> Floats:
    """T is (Z + ncp)/S: average over Z where S varies more, and otherwise take S as normal."""
    p: Floats = ndtr((t - ncp) / np.sqrt(1 + t**2 / (2 * df)))
    wide = t**2 > df
    t, df, ncp = t[wide, None], df[wide, None], ncp[wide, None]
    z, weights = _normal_quadrature()
    s_beyond = chdtrc(df, df * np.maximum((z + ncp) / t, 0) ** 2)
    p[wide] = np.where(t > 0, s_beyond, 1 - s_beyond) @ weights
    return p


@cache
def _normal_quadrature() -> tuple[Floats, Floats]:
    z, weights = np.polynomial.hermite_e.hermegauss(20)
    return z, weights / weights.sum()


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
