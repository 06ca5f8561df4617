"""Leave-one-out fits, and the diagnostics of Viechtbauer & Cheung (2010), Res. Synth. Methods 1,
112-125."""

from dataclasses import dataclass

import numpy as np
from scipy.special import chdtri

from evidence.stats.arrays import Bools, Floats
from evidence.stats.groups import Groups
from evidence.stats.moments import Moments
from evidence.stats.pooling import Pooled, in_units, pool, search_limit, solve

_BLOCK_ROWS = 1000


@dataclass(frozen=True, eq=False)
class Influence:
    """For each study, the fit without it and how much that differs from the full fit."""

    without: Pooled
    weight: Floats
    residual: Floats
    dffits: Floats
    cooks_distance: Floats
    covariance_ratio: Floats
    influential: Bools


def leave_one_out(y: Floats, v: Floats, method: str = "reml") -> Pooled:
    """The pooled estimate without each of two or more studies, in linear time."""
    k, unit2 = len(y), v.min()
    moments = Moments(y, v, search_limit(np.ptp(y, keepdims=True)).item())
    solution = np.empty((5, k))
    for start in range(0, k, _BLOCK_ROWS):
        rows = slice(start, start + _BLOCK_ROWS)
        tables, mean, dominant = moments.without(rows)
        solution[:, rows] = solve(tables, mean + moments.origin / moments.unit, method)
        for row in start + np.flatnonzero(dominant):
            rest = np.arange(k) != row
            fit = pool(y[rest] / moments.unit, v[rest] / unit2, Groups.single(k - 1), method)
            solution[:, row] = np.ravel([fit.estimate, fit.se**2, fit.tau2, fit.i2, fit.q])
    return in_units(np.full(k, k - 1), solution, unit2)


def influence(y: Floats, v: Floats, method: str = "reml") -> Influence:
    """`residual` is externally studentised, and `weight` is a share: the hat value."""
    k = len(y)
    full, without = pool(y, v, Groups.single(k), method), leave_one_out(y, v, method)
    weight = full.se**2 / (v + full.tau2)
    change = full.estimate - without.estimate
    dffits = change / np.sqrt(weight * (v + without.tau2))
    dfbetas = change * np.sqrt(1 / without.se**2 + 1 / (v + without.tau2))
    cooks_distance = (change / full.se) ** 2
    return Influence(
        without=without,
        weight=weight,
        residual=(y - without.estimate) / np.sqrt(v + without.tau2 + without.se**2),
        dffits=dffits,
        cooks_distance=cooks_distance,
        covariance_ratio=(without.se / full.se) ** 2,
        # The cut-offs with which metafor marks a study.
        influential=(np.abs(dffits) > 3 / np.sqrt(k - 1))
        | (cooks_distance > chdtri(1, 0.5))
        | (weight > 3 / k)
        | (np.abs(dfbetas) > 1),
    )
