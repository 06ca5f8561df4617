"""The pooled estimate of `meta`, and how much true effects vary around it."""

import math
from dataclasses import replace

import numpy as np
from scipy.special import chdtrc

from evidence.analysis.meta.model import Estimates, fit, terms
from evidence.analysis.meta.options import Options
from evidence.analysis.report import pooled_estimates
from evidence.records.meta import BackTransformed, Heterogeneity, Interval, Term
from evidence.records.report import PooledEstimate
from evidence.stats.groups import Groups
from evidence.stats.heterogeneity import prediction_interval, tau2_interval, typical_variance
from evidence.stats.pooling import pool

_BACK = {
    "z": ("r", math.tanh),
    "log-odds": ("odds ratio", math.exp),
    "log-ratio": ("ratio", math.exp),
}


def pooled_mean(estimates: Estimates, metric: str, options: Options) -> tuple[PooledEstimate, Term]:
    """The object that `report` gives, with the interval that was asked for, and its test."""
    k = len(estimates)
    (pooled,) = pooled_estimates(
        pool(estimates.y, estimates.v, Groups.single(k), options.method), [metric]
    )
    assert pooled
    if options.interval == "wald":
        p = math.erfc(abs(pooled.estimate) / (pooled.se * math.sqrt(2)))
        return pooled, Term("mean", pooled.estimate, pooled.se, pooled.ci, None, p)
    (mean,) = terms(["mean"], fit(estimates, np.ones((k, 1)), options)[1].combine(np.eye(1)))
    return replace(pooled, samples=len(estimates.clusters), se=mean.se, ci=mean.ci), mean


def heterogeneity(estimates: Estimates, q: float, method: str) -> Heterogeneity | None:
    """None unless there are several estimates, all independent."""
    df = len(estimates) - 1
    if not df or len(estimates.clusters) < len(estimates):
        return None
    p = float(chdtrc(df, q))
    if method == "common":
        return Heterogeneity(df, p, None, None)
    tau2_ci, typical = tau2_interval(estimates.y, estimates.v), typical_variance(estimates.v)
    low, high = (100 * tau2 / (tau2 + typical) for tau2 in tau2_ci)
    return Heterogeneity(df, p, tau2_ci, (low, high))


def prediction(pooled: PooledEstimate, df: float | None, method: str) -> Interval | None:
    if method == "common" or pooled.samples < 2:
        return None
    return prediction_interval(pooled.estimate, pooled.se, pooled.tau2 or 0, df or math.inf)


def back_transformed(pooled: PooledEstimate, predicted: Interval | None) -> BackTransformed | None:
    if pooled.metric not in _BACK:
        return None
    name, back = _BACK[pooled.metric]
    try:
        ci = back(pooled.ci[0]), back(pooled.ci[1])
        predicted = predicted and (back(predicted[0]), back(predicted[1]))
    except OverflowError:
        return None
    return BackTransformed(name, back(pooled.estimate), ci, predicted)
