"""The pooled estimate of a normal random-effects model, y ~ N(μ, v + τ²)."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy.special import ndtri, stdtrit

from evidence.stats.arrays import Floats, Ints
from evidence.stats.groups import Groups
from evidence.stats.sweep import Block, sweep
from evidence.stats.tau2 import Tables, check_method, i_squared, nodes_to_reach, tau2_at, tau2_nodes

Z_95 = float(ndtri(0.975))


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


def wald_interval(estimate: Any, se: Any, df: Any = None, level: float = 0.95) -> tuple[Any, Any]:
    """Numbers or arrays: the estimate ± its SE times a normal quantile, or a t quantile on `df`."""
    tail = (1 + level) / 2
    margin = (ndtri(tail) if df is None else stdtrit(df, tail)) * se
    return estimate - margin, estimate + margin


def weights(v: Floats, tau2: float) -> Floats:
    """Each estimate's share in the pooled one; an infinite variance has none."""
    inverse = 1 / (v + tau2)
    return np.asarray(inverse / (inverse.sum() or 1))


def pool(y: Floats, v: Floats, groups: Groups, method: str = "reml") -> Pooled:
    """Each group's pooled estimate, from finite estimates `y` and their positive variances `v`."""
    return _pool(y, v, groups, method, running=False)


def pool_running(y: Floats, v: Floats, groups: Groups, method: str = "reml") -> Pooled:
    """For each row, the fit of its group's rows up to and including it."""
    return _pool(y, v, groups, method, running=True)


def search_limit(spread: Floats) -> Floats:
    """No estimate of 1 + τ² exceeds this, when the estimates span `spread` smallest SEs.

    Q = Σwᵢwⱼ(yᵢ - yⱼ)²/Σw and the trace is 2Σwᵢwⱼ/Σw, both over pairs, so Q ≤ trace·spread²/2.
    """
    return spread**2 / 2


def solve(tables: Tables, mean: Floats, method: str) -> Floats:
    """The mean, its variance, τ², I² and Q, one to a line, for the models of these tables."""
    best = tables.estimate(method)
    tau2, (q, trace) = tau2_at(best), tables.at_zero()
    i2 = i_squared(method, tau2, tables.df, q, trace)
    return np.array([best.read(mean), 1 / best.read(tables.weight), tau2, i2, q])


def in_units(k: Ints, solution: Floats, unit2: Floats) -> Pooled:
    """A solution on the data's own scale, where the smallest variance is `unit2`."""
    mean, variance, tau2, i2, q = solution
    estimate, se = mean * np.sqrt(unit2), np.sqrt(variance * unit2)
    return Pooled(k, estimate, se, *wald_interval(estimate, se), tau2 * unit2, i2, q)


def _pool(y: Floats, v: Floats, groups: Groups, method: str, *, running: bool) -> Pooled:
    check_method(method)
    unit2 = groups.min(v)[groups.index]
    y, v = y / np.sqrt(unit2), v / unit2
    nodes = nodes_to_reach(search_limit(groups.max(y) - groups.min(y)))

    def grid(members: Ints, count: int) -> Floats:
        return np.broadcast_to(tau2_nodes(count), (len(members), count))

    solution = np.empty((5, len(y)))

    def visit(rows: Ints, block: Block) -> None:
        tables = _tables(block, groups.position[rows].astype(float))
        if len(rows):
            solution[:, rows] = solve(tables, block.table(block.mean), method)

    sweep(y, v, groups, nodes, grid, visit, running=running)
    wanted = slice(None) if running else groups.last
    return in_units(groups.position[wanted] + 1, solution[:, wanted], unit2[wanted])


def _tables(block: Block, df: Floats) -> Tables:
    """Q adds e²/F for each study, where e is its surprise and F the variance of e.

    The trace is the slope in τ² of Σln F, and Σw²r² is minus the slope of Q.
    """
    w2 = block.w**2
    share = block.running("w2", w2) * block.variance
    mean_slope = share * block.mean - block.running("w2y", w2 * block.y) * block.variance
    f_slope = 1 + share[:-1] * block.variance[:-1]
    scaled = block.precision * block.surprise
    weight = block.table(block.weight)
    return Tables(
        df=df,
        q=block.total("q", scaled * block.surprise),
        q_fall=block.total("q_fall", scaled * (f_slope * scaled + 2 * mean_slope[:-1])),
        weight=weight,
        trace=block.total("trace", f_slope * block.precision),
        log_variances=-block.total("log_w", np.log(block.w)),
        log_information=np.log(weight),
    )
