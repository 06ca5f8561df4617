"""The pooled estimate of a normal random-effects model, y ~ N(μ, v + τ²).

The estimators of τ² are those reviewed by Viechtbauer (2005), J. Educ. Behav. Stat. 30, 261-293,
and Paule & Mandel (1982), J. Res. Natl. Bur. Stand. 87, 377-385. Nothing here iterates from a
starting value: each estimating equation is tabulated over every τ² that could solve it.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from scipy.special import ndtri

from evidence.errors import InputError, nearest
from evidence.stats.arrays import Floats, Ints
from evidence.stats.groups import Groups
from evidence.stats.sweep import Block, sweep
from evidence.stats.tabulated import MARGIN, lowest_points

METHODS = ("reml", "ml", "dl", "pm", "common")
Z_95 = float(ndtri(0.975))
_STEP = 0.2

# The tables of an objective's slope in τ² and, if it can have several minima, of the objective.
Objective = Callable[[Block], tuple[Floats, Floats | None]]


@dataclass(frozen=True, eq=False)
class Pooled:
    """Pooled estimates of `k` samples each, with 95% Wald intervals. `i2` is a percentage."""

    k: Ints
    estimate: Floats
    se: Floats
    ci_low: Floats
    ci_high: Floats
    tau2: Floats
    i2: Floats
    q: Floats


def pool(y: Floats, v: Floats, groups: Groups, method: str = "reml") -> Pooled:
    """Each group's pooled estimate, from finite estimates `y` and their positive variances `v`."""
    check_method(method)
    return _pool(y, v, groups, method, running=False)


def pool_running(y: Floats, v: Floats, groups: Groups) -> Pooled:
    """For each row, the REML fit of its group's rows up to and including it."""
    return _pool(y, v, groups, "reml", running=True)


def check_method(method: str) -> None:
    if method not in METHODS:
        raise InputError(
            f'`method` cannot be "{method}": use one of {", ".join(METHODS)}.'
            + nearest(method, METHODS)
        )


def tau2_at(distance: Floats) -> Floats:
    """τ², in units of the smallest variance, at a number of cells along the grid.

    The grid is even in ln(1 + τ²). There every sum of weights is analytic within π of the real
    axis, whatever the data, which is what makes interpolation accurate.
    """
    return np.expm1(_STEP * distance)


def nodes_to_reach(limit: Floats) -> Ints:
    """How many nodes a table needs to cover 1 + τ² up to the limit."""
    cells = np.log(np.maximum(limit, 1)) / _STEP + 1.01
    return cells.astype(np.int64) + 2 * MARGIN + 1


def tau2_nodes(count: int) -> Floats:
    return tau2_at(np.arange(count, dtype=float) - MARGIN)


def _pool(y: Floats, v: Floats, groups: Groups, method: str, *, running: bool) -> Pooled:
    rows = np.arange(len(y)) if running else groups.last
    k = groups.position[rows] + 1
    unit2 = groups.min(v)[groups.index]
    y, v, unit2 = y / np.sqrt(unit2), v / unit2, unit2[rows]

    estimate, variance, q, trace = _given_tau2(y, v, groups, np.zeros(len(groups)), running)
    excess, tau2 = np.maximum(q - (k - 1), 0), np.zeros(len(k))
    if method == "dl":
        np.divide(excess, trace, out=tau2, where=k > 1)
        estimate, variance, _, _ = _given_tau2(y, v, groups, tau2, running)
    elif method != "common":
        objective = {"reml": _reml, "ml": _ml, "pm": _paule_mandel}[method]
        tau2, estimate, variance = _minimise(y, v, groups, objective, running)

    # Higgins & Thompson (2002): τ² against the typical variance, (k - 1)/trace.
    between = excess if method == "common" else tau2 * trace
    i2 = 100 * between / (between + np.maximum(k - 1, 1))
    estimate, se = estimate * np.sqrt(unit2), np.sqrt(variance * unit2)
    return Pooled(k, estimate, se, estimate - Z_95 * se, estimate + Z_95 * se, tau2 * unit2, i2, q)


def _given_tau2(y: Floats, v: Floats, groups: Groups, tau2: Floats, running: bool) -> Floats:
    """The mean, its variance, Q and Σw - Σw²/Σw, at one τ² for each group."""
    found = np.empty((4, len(y)))
    one = np.ones(len(groups), dtype=np.int64)
    for rows, block in sweep(y, v, groups, one, lambda m, _: tau2[m, None], running=running):
        variance = block.table(block.variance)
        trace = 2 * block.total("pairs", block.w * block.weight[:-1]) * variance
        found[:, rows] = np.hstack([block.table(block.mean), variance, block.q(), trace]).T
    return found if running else found[:, groups.last]


def _minimise(y: Floats, v: Floats, groups: Groups, objective: Objective, running: bool) -> Floats:
    """τ², the mean and its variance, where the smallest variance of each group is 1."""
    # Q is at most range²/2 times the trace, so no equation has a root beyond 1 + τ² = range²/2.
    nodes = nodes_to_reach((groups.max(y) - groups.min(y)) ** 2 / 2)
    found = np.empty((3, len(y)))

    def grid(members: Ints, count: int) -> Floats:
        return np.broadcast_to(tau2_nodes(count), (len(members), count))

    for rows, block in sweep(y, v, groups, nodes, grid, running=running):
        slope, height = objective(block)
        if len(rows):
            best = lowest_points(slope * (1 + tau2_nodes(slope.shape[1])), height)
            mean, variance = (best.read(block.table(x)) for x in (block.mean, block.variance))
            found[:, rows] = tau2_at(best.distance), mean, variance
    return found if running else found[:, groups.last]


def _reml_slope(block: Block) -> tuple[Floats, Floats]:
    """The slope in τ² of the restricted deviance, and Σw²/Σw.

    The deviance is Σ(ln F + e²/F), where e is a study's surprise and F is the variance of e.
    """
    w2 = block.w**2
    share = block.running("w2", w2) * block.variance
    mean_slope = share * block.mean - block.running("w2y", w2 * block.y) * block.variance
    f_slope = 1 + share[:-1] * block.variance[:-1]
    scaled = block.precision * block.surprise
    terms = f_slope * (block.precision - scaled**2) - 2 * scaled * mean_slope[:-1]
    return block.total("slope", terms), block.table(share)


def _reml(block: Block) -> tuple[Floats, Floats]:
    return _reml_slope(block)[0], block.deviance() + np.log(block.table(block.weight))


def _ml(block: Block) -> tuple[Floats, Floats]:
    slope, share = _reml_slope(block)
    return slope + share, block.deviance()


def _paule_mandel(block: Block) -> tuple[Floats, None]:
    return block.total("k", np.ones_like(block.w)) - 1 - block.q(), None
