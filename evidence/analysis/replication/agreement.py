"""How each effect's replications agree with its originals, by every measure, for all at once."""

from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from evidence.analysis.holdings import Holdings, Reason, nulled
from evidence.analysis.samples import Samples, count_samples
from evidence.analysis.scales import standardise
from evidence.records.base import rows_of
from evidence.records.filters import Filter
from evidence.records.replication import Measures
from evidence.stats import failure, replication
from evidence.stats.arrays import Bools, Floats, Ints
from evidence.stats.common_effect import TTests, common_log_bf, replication_log_bf
from evidence.stats.effect_sizes import Estimate
from evidence.stats.groups import Groups

# What the holdings need for `agreement`.
T_COLUMNS = ("t", "df", "n_effective")
Arrays = dict[str, NDArray[Any]]


@dataclass(frozen=True)
class _Side:
    """The pooled originals, or replications, of each effect. `t / root` is the effect size.

    A lone t test keeps its own t and df; anything else is a z, with infinite df.
    """

    samples: Ints
    estimate: Estimate
    tau2: Floats
    t: Floats
    df: Floats
    root: Floats


def split_samples(
    holdings: Holdings, source: Bools, filters: tuple[Filter, ...]
) -> tuple[Samples, Bools]:
    """The samples, and which of them hold a `source` result. Those are never filtered out."""
    sample = holdings.sample
    shared = np.isin(sample, sample[source]) & ~source
    holdings = holdings.filtered(filters, sparing=source)
    reason = Reason("shared-sample", "shares its sample with the prior")
    samples = count_samples(holdings.without(shared, reason), partial(standardise, anchors=source))
    return samples, samples.any(source)


def agreement(samples: Samples, originals: Bools, replications: Bools) -> Arrays:
    """The fields of `Agreement`, for each effect that has poolable samples of both kinds."""
    originals, replications = (side & ~np.isnan(samples.y) for side in (originals, replications))
    paired = (samples.count(originals) > 0) & (samples.count(replications) > 0)
    tests = _t_tests(samples)
    first, again = (
        _side(samples, tests, side & paired[samples.effect]) for side in (originals, replications)
    )
    original, found = first.estimate, again.estimate
    both_errors = failure.disagreement(*original, *found)
    log_bf = replication.normal_log_bf(original, found)
    direction, _, outcome = replication.judge(original.value, found.value, both_errors, log_bf)
    detectable = replication.detectable_noncentrality(first.df) / first.root
    detectable = np.copysign(detectable, original.value)
    _, low, high = replication.prediction_interval(original, found.variance)
    return {
        "effect": np.array(samples.holdings.effects["name"], object)[paired],
        "outcome": outcome,
        "metric": samples.scaled.metric[paired],
        "originals": first.samples,
        "original": original.value,
        "original_se": np.sqrt(original.variance),
        "replications": again.samples,
        "replication": found.value,
        "replication_se": np.sqrt(found.variance),
        "shrinkage": 1 - found.value / np.where(original.value == 0, np.nan, original.value),
        "direction": direction,
        "log_lr_both_errors": both_errors,
        "log_bf_replication": log_bf,
        "detectable_size": detectable,
        "small_telescopes_p": replication.small_telescopes_p(
            again.t, again.df, detectable * again.root
        ),
        "prediction_low": low,
        "prediction_high": high,
        "within_prediction": (low <= found.value) & (found.value <= high),
        "p_orig": replication.p_orig(original, found, again.tau2),
        "sceptical_p": replication.sceptical_p(original, found),
        "sceptical_p_nominal": replication.sceptical_p(original, found, golden=False),
    }


def measures_of(samples: Samples, originals: Bools, replications: Bools) -> Measures | None:
    """`agreement` for one effect, with its exact Bayes factors; None unless it has both kinds."""
    arrays = agreement(samples, originals, replications)
    if not len(arrays["effect"]):
        return None
    tests = _t_tests(samples)
    both = (originals | replications) & ~np.isnan(samples.y)
    if not np.isnan(tests[:, both]).any():
        first, everything = (
            TTests(t, df, m, Groups.single(len(t)))
            for t, df, m in (tests[:, both & originals], tests[:, both])
        )
        arrays["log_bf_replication_from_t"] = replication_log_bf(first, everything)
        arrays["log_bf_common"] = common_log_bf(everything)
        oriented = replace(everything, t=everything.t * np.copysign(1, arrays["original"]))
        arrays["log_bf_common_one_sided"] = common_log_bf(oriented, positive=True)
    return Measures(**next(rows_of({name: nulled(column) for name, column in arrays.items()})))


def _t_tests(samples: Samples) -> Floats:
    """The t, df and effective n of each sample that is one t test on the pooled scale; else NaN."""
    tests = np.array([samples.holdings.numbers(name)[samples.lead] for name in T_COLUMNS])
    single = samples.groups.sizes == samples.holdings.arms[samples.lead]
    plain = single & ~samples.scaled.converted[samples.lead].astype(bool)
    return np.where(plain & ~np.isnan(tests).any(axis=0), tests, np.nan)


def _side(samples: Samples, tests: Floats, chosen: Bools) -> _Side:
    groups = Groups.of(samples.effect[chosen])
    fit = samples.pool(chosen)
    t, df, m = tests[:, chosen][:, groups.first]
    lone = (groups.sizes == 1) & ~np.isnan(t)
    return _Side(
        samples=groups.sizes,
        estimate=Estimate(fit.estimate, fit.se**2),
        tau2=np.nan_to_num(fit.tau2),
        t=np.where(lone, t, fit.estimate / fit.se),
        df=np.where(lone, df, np.inf),
        root=np.where(lone, np.sqrt(m), 1 / fit.se),
    )
