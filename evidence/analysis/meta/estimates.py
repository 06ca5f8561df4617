"""The pooled estimate of `meta`, and how much true effects vary around it."""

import math
from dataclasses import replace

import numpy as np

from evidence.analysis.holdings import nulled
from evidence.analysis.meta.inputs import Estimates, cells_in, label
from evidence.analysis.meta.model import inference, model_of, terms
from evidence.analysis.meta.options import Options
from evidence.analysis.samples import Samples
from evidence.errors import InputError
from evidence.records.base import Rows
from evidence.records.meta import (
    AtRho,
    BackTransformed,
    Datum,
    Heterogeneity,
    Interval,
    SampleWeight,
    Term,
)
from evidence.records.metrics import METRICS
from evidence.records.report import PooledEstimate
from evidence.stats.groups import Groups
from evidence.stats.heterogeneity import (
    prediction_interval,
    q_p_value,
    tau2_interval,
    typical_variance,
)
from evidence.stats.multilevel import MultilevelFit
from evidence.stats.pooling import pool
from evidence.stats.robust import ClusterRobust

_OTHER_RHOS = (0.0, 0.9)


def fit_mean(estimates: Estimates, options: Options) -> tuple[MultilevelFit, Term]:
    """The model with no moderators, and its mean with the chosen kind of interval."""
    fit = model_of(estimates, np.ones((len(estimates), 1)), options).fit(options.method)
    source = inference(fit, options)
    if isinstance(source, ClusterRobust) and not source.has_scatter(np.eye(1)):
        raise InputError(
            f"The {options.top_level}s agree exactly, so there is no scatter to base a robust "
            "error on. Leave out `robust`."
        )
    return fit, terms(["mean"], source.combine(np.eye(1)))[0]


def pooled_mean(
    samples: Samples, estimates: Estimates, fit: MultilevelFit, mean: Term, options: Options
) -> PooledEstimate:
    """The same record as in `report`, and under the default options the same to the last digit."""
    if options.interval == "wald" and estimates.independent:
        whole = Groups.single(len(estimates))
        (pooled,) = samples.records(pool(estimates.y, estimates.v, whole, options.method))
        assert pooled
        return pooled
    metric, k = samples.scaled.metric[0], len(estimates.samples)
    return PooledEstimate(metric, k, mean.estimate, mean.se, mean.ci, fit.tau2, fit.i2, fit.model.q)


def sample_weights(
    samples: Samples, estimates: Estimates, fit: MultilevelFit, options: Options
) -> Rows[SampleWeight]:
    holdings, groups = samples.holdings, estimates.samples
    rows, at = estimates.row[groups.last], estimates.sample[groups.last]
    means, variances, shares = fit.first_groups()
    clusters: list[str | None] = [None] * len(rows)
    if options.cluster:
        clusters = list(map(label, cells_in(holdings, options.cluster)[rows]))
    pooled = samples.groups.sum(~np.isnan(samples.scaled.y[samples.members]))
    arrays = {
        **{name: holdings[name][rows] for name in ("study", "role")},
        "results": groups.sizes if options.robust else pooled[at],
        "estimate": means,
        "se": np.sqrt(variances),
        "weight": 100 * shares,
    }
    sizes = [n and int(n) for n in nulled(samples.participants[at])]
    columns = {name: array.tolist() for name, array in arrays.items()}
    return Rows(SampleWeight, columns | {"cluster": clusters, "n": sizes})


def data(samples: Samples, estimates: Estimates) -> Rows[Datum]:
    arrays = {
        "study": samples.holdings["study"][estimates.row],
        "estimate": estimates.y,
        "variance": estimates.v,
        "sample": estimates.samples.index + 1,
        "cluster": estimates.clusters.index + 1,
        **{name: getattr(estimates, name) for name in ("control", "arm", "loading")},
    }
    return Rows(Datum, {name: array.tolist() for name, array in arrays.items()})


def other_rhos(estimates: Estimates, options: Options) -> tuple[AtRho, ...]:
    """The mean again at each end of the plausible correlations."""
    return tuple(
        AtRho(**vars(fit_mean(estimates, replace(options, rho=rho))[1]), rho=rho)
        for rho in _OTHER_RHOS
        if rho != options.rho
    )


def heterogeneity(estimates: Estimates, q: float, method: str) -> Heterogeneity | None:
    """None for one estimate. With several levels, each has its own interval in place of these."""
    if not (df := len(estimates) - 1):
        return None
    p = q_p_value(q, df)
    if method == "common" or not estimates.independent:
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
