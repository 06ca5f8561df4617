"""Default Bayes factors for one t statistic or one correlation.

Both priors make the noncentrality of t normal with a variance G that has a prior of its own. Given
G the Bayes factor is in closed form, which leaves one smooth integral over ln G. The trapezoid rule
converges geometrically on such an integrand, so a few dozen nodes give seven digits.
"""

import math
from collections.abc import Callable
from typing import Literal, get_args

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import betaln, stdtr

from evidence.errors import InputError
from evidence.stats.arrays import Floats, Ints

Alternative = Literal["two-sided", "positive", "negative"]

DEFAULT_SCALE = 1 / math.sqrt(2)
# Here t is normal to the last digit, so an infinite df can take the same formulas.
NORMAL_DF = 1e15

_STEP = 0.45
_BLOCK_CELLS = 16_384
_LARGEST_T = 1e100
_SCALES = (1e-30, 1e30)
WIDTHS = (1e-4, 1e4)

# Takes row numbers and a column of ln G for each of those rows.
_Integrand = Callable[[Ints, Floats], Floats]


def jzs_log_bf(
    t: ArrayLike,
    df: ArrayLike,
    n_effective: ArrayLike,
    scale: ArrayLike = DEFAULT_SCALE,
    alternative: str = "two-sided",
) -> Floats:
    """ln BF10 for a Cauchy(0, scale) prior on δ (Rouder et al. 2009, equation 1).

    `n_effective` is n1·n2/(n1 + n2) for two groups, and n for one sample or for pairs. A one-sided
    alternative keeps one half of the prior. The answer is NaN where the input is not known.
    """
    _require_between("scale", scale, _SCALES)
    t, df, n_effective, scale = broadcast(t, np.minimum(df, NORMAL_DF), n_effective, scale)
    known = (np.abs(t) < _LARGEST_T) & (df > 0) & (n_effective > 0) & np.isfinite(n_effective)
    t, df = t[known], df[known]
    log_spread = np.log(n_effective[known] * scale[known] ** 2)

    def log_prior(rows: Ints, log_g: Floats) -> Floats:
        """G is inverse-gamma(1/2, n·scale²/2)."""
        log_chi2 = log_spread[rows] - log_g
        return (log_chi2 - np.exp(log_chi2) - math.log(2 * math.pi)) / 2

    ones = np.ones_like(t)
    start = log_spread - 3.7
    stop = np.maximum(log_spread, np.log1p(t**2)) + 9
    log_bf = np.full(known.shape, np.nan)
    log_bf[known] = _mixture_log_bf(t, df, log_prior, start, stop, _STEP * ones, ones, alternative)
    return log_bf


def correlation_log_bf(
    r: ArrayLike, n: ArrayLike, width: ArrayLike = 1.0, alternative: str = "two-sided"
) -> Floats:
    """ln BF10 for a beta(1/width, 1/width) prior on ρ, stretched over (-1, 1).

    This is Jeffreys's test, exact as in Ly, Verhagen & Wagenmakers (2016). Under that prior
    ρ/√(1 - ρ²) is z/χ(2/width), and the noncentrality of t is that times χ(n - 1), so G is
    beta-prime. The answer is NaN unless n > 2 and |r| < 1.
    """
    _require_between("width", width, WIDTHS)
    r, n, width = broadcast(r, n, width)
    known = (np.abs(r) < 1) & (n > 2) & np.isfinite(n)
    r, n = r[known], n[known]
    a, b = (n - 1) / 2, 1 / width[known]
    log_beta = betaln(a, b)

    def log_prior(rows: Ints, log_g: Floats) -> Floats:
        g = np.exp(log_g)
        return -a[rows] * np.log1p(1 / g) - b[rows] * np.log1p(g) - log_beta[rows]

    unexplained = (1 - r) * (1 + r)
    t = r * np.sqrt((n - 2) / unexplained)
    decay = b + 0.5
    peak_width = 1 / np.sqrt(np.minimum(a, decay))
    start = np.log(a / decay) - 20 * peak_width
    stop = np.log(a / decay / unexplained) + 20 * peak_width
    step = _STEP * np.minimum(peak_width, 1)
    log_bf = np.full(known.shape, np.nan)
    log_bf[known] = _mixture_log_bf(t, n - 2, log_prior, start, stop, step, decay, alternative)
    return log_bf


def broadcast(*values: ArrayLike) -> tuple[Floats, ...]:
    """The values as float arrays of one shape."""
    return tuple(np.broadcast_arrays(*(np.asarray(value, dtype=float) for value in values)))


def _require_between(name: str, value: ArrayLike, limits: tuple[float, float]) -> None:
    low, high = limits
    if not np.all(np.greater_equal(value, low) & np.less_equal(value, high)):
        raise InputError(f"The prior's `{name}` must be between {low:g} and {high:g}.")


def _mixture_log_bf(
    t: Floats,
    df: Floats,
    log_prior: _Integrand,
    start: Floats,
    stop: Floats,
    step: Floats,
    decay: Floats,
    alternative: str,
) -> Floats:
    """ln BF10 where the noncentrality is normal(0, G) and ln G has the density `log_prior`."""
    if alternative not in get_args(Alternative):
        raise InputError(
            f'`alternative` must be two-sided, positive or negative, not "{alternative}".'
        )
    t2 = t**2

    def either_sign(rows: Ints, log_g: Floats) -> Floats:
        inflation = 1 + np.exp(log_g)
        log_kernel = -(df[rows] + 1) / 2 * np.log1p(t2[rows] / df[rows] / inflation)
        return np.asarray(log_prior(rows, log_g) - np.log(inflation) / 2 + log_kernel)

    def against_the_data(rows: Ints, log_g: Floats) -> Floats:
        # Given G, the posterior probability of the other sign is the tail of t(df + 1) beyond q.
        g = np.exp(log_g)
        q2 = (df[rows] + 1) * t2[rows] * (g / (1 + g)) / (df[rows] + t2[rows] / (1 + g))
        return log_prior(rows, log_g) - np.log1p(g) / 2 + _log_scaled_tails(q2, df[rows] + 1)

    two_sided = _log_integral(either_sign, start, stop, step, decay)
    two_sided += (df + 1) / 2 * np.log1p(t2 / df)
    if alternative == "two-sided":
        return two_sided
    # The two one-sided factors average to the two-sided. Only the larger can be had by subtraction.
    smaller = _log_integral(against_the_data, start, stop, step, decay)
    larger: Floats = two_sided + np.log(2 - np.exp(smaller - two_sided))
    return np.where((t > 0) == (alternative == "positive"), larger, smaller)


def _log_scaled_tails(q2: Floats, df: Floats) -> Floats:
    """ln of P(|T| > q)·(1 + q²/df)^(df/2), whose two factors underflow and overflow on their own.

    Far out it is the hypergeometric series of the incomplete beta function (DLMF 8.17.9).
    """
    q2, df = broadcast(q2, df)
    result = np.empty(q2.shape)
    near = q2 < 100
    x, m = q2[near], df[near]
    result[near] = np.log(2 * stdtr(m, -np.sqrt(x))) + m / 2 * np.log1p(x / m)
    x, m = q2[~near], df[~near]
    series = np.ones_like(x)
    for k in range(10, 0, -1):
        series = 1 - series * (2 * k - 1) * m / ((m + 2 * k) * x)
    result[~near] = np.log(series * np.sqrt(1 + m / x) * 2 / m) - betaln(m / 2, 0.5)
    return result


def _log_integral(
    log_integrand: _Integrand, start: Floats, stop: Floats, step: Floats, decay: Floats
) -> Floats:
    """The trapezoid rule for each row, in blocks of rows that need the same number of nodes.

    Past `stop` the integrand falls as exp(-decay·x), so the remaining nodes are a geometric series.
    """
    nodes = 4 * np.ceil(((stop - start) / step + 1) / 4).astype(np.int64)
    remainder = np.exp(-decay * step) / -np.expm1(-decay * step)
    result = np.empty(len(nodes))
    for count in np.flatnonzero(np.bincount(nodes)):
        alike = np.flatnonzero(nodes == count)
        for rows in np.array_split(alike, math.ceil(len(alike) * count / _BLOCK_CELLS)):
            logs = log_integrand(rows, start[rows] + step[rows] * np.arange(count)[:, None])
            peak = logs.max(axis=0)
            # The floor keeps exp off its slow path for underflow.
            terms = np.exp(np.maximum(logs - peak, -100))
            total = terms.sum(axis=0) + terms[-1] * remainder[rows]
            result[rows] = peak + np.log(total * step[rows])
    return result
