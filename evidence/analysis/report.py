"""`report`: the cumulative evidence for one effect, or for every effect."""

from collections import Counter
from collections.abc import Sequence

import numpy as np

from evidence.analysis import cumulative, priors, sentences
from evidence.analysis.caveats import NEEDS_UNIT, conversions, count_rivals, other_corrections
from evidence.analysis.drawer import registrations_of
from evidence.analysis.holdings import Holdings, nulled, provenance_of, read_effects, read_holdings
from evidence.analysis.samples import Samples, count_samples
from evidence.records.base import Rows
from evidence.records.fields import DEFAULT_CORRECTION, RETRACTED
from evidence.records.filters import Filter, Scope
from evidence.records.report import (
    LabReport,
    PooledEstimate,
    Report,
    SmallestSize,
    Step,
)
from evidence.stats.pooling import Pooled
from evidence.store.access import Store
from evidence.store.snapshot import Snapshot


def report(store: Store, effect: str | None, steps: bool, scope: Scope) -> Report | LabReport:
    """One effect, sample by sample; or every effect, with its steps only if `steps` is set."""
    correction, filters = scope.correction, scope.filters
    with store.reading(scope.as_of) as snapshot:
        name = None if effect is None else str(effect)
        reports = report_on(snapshot, name, correction, filters, steps=steps or bool(name))
        if effect is not None:
            return reports[0]
        return LabReport(tuple(reports), provenance_of(snapshot, correction, filters))


def brief_report(snapshot: Snapshot, effect: str) -> Report:
    """One effect under the default settings, without its steps: what a change did to it."""
    return report_on(snapshot, effect, DEFAULT_CORRECTION, (), steps=False)[0]


def report_on(
    snapshot: Snapshot,
    effect: str | Sequence[str] | None,
    correction: str,
    filters: Sequence[Filter],
    *,
    steps: bool,
) -> list[Report]:
    effects = read_effects(snapshot, effect)
    has_smallest = any(effects["smallest"]) or any(effects["smallest_d"])
    columns = priors.PRIOR_COLUMNS if has_smallest else ()
    holdings = read_holdings(snapshot, effects, correction, filters, columns)
    samples = count_samples(holdings)
    size = len(effects["id"])
    sample_counts = samples.count(np.ones(len(samples), bool))
    ends = np.cumsum(sample_counts)
    if steps:
        each = cumulative.running(samples)
        final = each.take(np.where(sample_counts > 0, ends - 1, -1))
        all_steps = _steps(samples, each)
    else:
        final = cumulative.overall(samples)

    provenance = provenance_of(snapshot, correction, filters)
    pooled = pooled_estimates(final.pooled, samples.scaled.metric.tolist())
    smallest = _smallest_sizes(samples) if has_smallest else [None] * size
    left_out, converted = samples.left_out(), conversions(samples)
    stand_ins = other_corrections(snapshot, samples)
    rivals = count_rivals(snapshot, samples).tolist()
    unpooled = samples.count(np.isnan(samples.y) & ~np.isnan(samples.log_lr)).tolist()
    registered = _file_drawer(snapshot, holdings)
    results = np.bincount(holdings.effect[samples.members], minlength=size).tolist()
    retracted = np.bincount(
        holdings.effect[holdings.excluded == RETRACTED], minlength=size
    ).tolist()
    participants, log_lrs, log_bfs = map(
        nulled, (samples.total(samples.participants), final.log_lr, final.log_bf)
    )
    reports = []
    for at, (count, end) in enumerate(zip(sample_counts.tolist(), ends.tolist(), strict=True)):
        reading, log_lr, log_bf, estimate = final.reading[at], log_lrs[at], log_bfs[at], pooled[at]
        remarks = [
            sentences.product_remark(reading, log_lr, log_bf, unpooled[at], rivals[at]),
            sentences.rivals_remark(rivals[at]),
            *converted.get(at, ()),
        ]
        if estimate and log_bf is not None:
            sentence = sentences.pooled_sentence(reading, log_bf, estimate, count)
        else:
            multiplied = int(final.multiplied[at])
            sentence = sentences.product_sentence(reading, log_lr, multiplied, rivals[at])
            remarks.append(NEEDS_UNIT if estimate else None)
        reports.append(
            Report(
                effect=effects["name"][at],
                description=effects["description"][at],
                positive=effects["positive"][at],
                reading=reading,
                sentence=sentence,
                remarks=tuple(filter(None, remarks)),
                samples=count,
                results=results[at],
                participants=participants[at] and int(participants[at]),
                correction=correction,
                correction_notes=tuple(stand_ins.get(at, ())),
                log_lr=log_lr,
                rivals=rivals[at],
                log_bf=log_bf,
                pooled=estimate,
                smallest=smallest[at],
                planned=registered[effects["name"][at], "planned"],
                abandoned=registered[effects["name"][at], "abandoned"],
                retracted=retracted[at],
                steps=all_steps[end - count : end] if steps else None,
                left_out=tuple(left_out.get(at, ())),
                provenance=provenance,
            )
        )
    return reports


def pooled_estimates(pooled: Pooled, metrics: Sequence[str]) -> list[PooledEstimate | None]:
    """A record for each place in the arrays, or None where nothing was pooled."""
    parts = (
        pooled.estimate,
        pooled.se,
        pooled.ci_low,
        pooled.ci_high,
        pooled.tau2,
        pooled.i2,
        pooled.q,
    )
    rows = zip(metrics, pooled.k.tolist(), *map(nulled, parts), strict=True)
    return [
        PooledEstimate(metric, k, estimate, se, (low, high), tau2, i2, q) if k else None
        for metric, k, estimate, se, low, high, tau2, i2, q in rows
    ]


def _steps(samples: Samples, each: cumulative.Cumulative) -> Rows[Step]:
    holdings = samples.holdings
    arrays = {
        **{name: holdings[name][samples.lead] for name in ("study", "date", "role")},
        "result": holdings["id"][samples.lead],
        "results": samples.groups.sizes,
        "log_lr": samples.log_lr,
        "estimate": samples.y,
        "se": np.sqrt(samples.v),
        "cumulative_log_lr": each.log_lr,
        "cumulative_log_bf": each.log_bf,
        "cumulative_estimate": each.pooled.estimate,
        "cumulative_se": each.pooled.se,
        "cumulative_tau2": each.pooled.tau2,
        "reading": each.reading,
    }
    n = [count or None for count in np.nan_to_num(samples.participants).astype(np.int64).tolist()]
    return Rows(Step, {"n": n, **{name: nulled(values) for name, values in arrays.items()}})


def _smallest_sizes(samples: Samples) -> list[SmallestSize | None]:
    effects = samples.holdings.effects
    found: list[SmallestSize | None] = [None] * len(effects["id"])
    for name in ("smallest", "smallest_d"):
        if any(effects[name]):
            standardised, sizes = name == "smallest_d", np.array(effects[name], dtype=np.float64)
            scaled = samples if standardised else count_samples(samples.holdings, priors.raw_scale)
            prior = (priors.d_on_scale if standardised else priors.raw_on_scale)(sizes, scaled)
            log_lr = scaled.mean(priors.fit_prior(scaled, prior).log_lr_prior_vs_null)
            counts, totals = scaled.count(~np.isnan(log_lr)).tolist(), nulled(scaled.total(log_lr))
            for at in np.flatnonzero(~np.isnan(sizes)).tolist():
                found[at] = SmallestSize(effects[name][at], standardised, counts[at], totals[at])
    return found


def _file_drawer(snapshot: Snapshot, holdings: Holdings) -> Counter[tuple[str, str]]:
    """Registered studies, counted by effect and status."""
    registered = registrations_of(snapshot, effect_id=holdings.effects["id"])
    return Counter((each.effect, each.status) for each in registered)
