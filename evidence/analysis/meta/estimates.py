"""The pooled estimate of `meta`, and how much true effects vary around it."""

import math
from dataclasses import replace

import numpy as np

from evidence.analysis.meta.model import Estimates, fit, terms
from evidence.analysis.meta.options import Options
from evidence.analysis.samples import Samples
from evidence.records.meta import BackTransformed, Heterogeneity, Interval, Term
from evidence.records.metrics import METRICS
from evidence.records.report import PooledEstimate
from evidence.stats.groups import Groups
from evidence.stats.heterogeneity import (
    prediction_interval,
    q_p_value,
    tau2_interval,
    typical_variance,
)
from evidence.stats.pooling import pool


def pooled_mean(
    samples: Samples, estimates: Estimates, options: Options
) -> tuple[PooledEstimate, Term]:
    """The pooled estimate with the chosen kind of interval, and its test against zero."""
    k = len(estimates)
    (pooled,) = samples.records(pool(estimates.y, estimates.v, Groups.single(k), options.method))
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
    p = q_p_value(q, df)
    if method == "common":
        return Heterogeneity(df, p, None, None)
    tau2_ci, typical = tau2_interval(estimates.y, estimates.v), typical_variance(estimates.v)
    low, high = (100 * tau2 / (tau2 + typical) for tau2 in tau2_ci)
    return Heterogeneity(df, p, tau2_ci, (low, high))


def prediction(pooled: PooledEstimate, df: float | None, method: str) -> Interval | None:
    if method == "common" or pooled.samples < 2:
        return None
    return prediction_interval(pooled.estimate, pooled.se, pooled.tau2 or 0, df)


def back_transformed(pooled: PooledEstimate, predicted: Interval | None) -> BackTransformed | None:
    """None on a scale that is read as it is, or where a ratio overflows."""
    metric = METRICS[pooled.metric]
    estimate, low, high, *ends = map(metric.back, (pooled.estimate, *pooled.ci, *(predicted or ())))
    if not metric.transformed or math.inf in (high, *ends):
        return None
    return BackTransformed(metric.shown, estimate, (low, high), predicted and (ends[0], ends[1]))
