"""`report`: the cumulative evidence for one effect, or for every effect."""

from collections import Counter
from collections.abc import Sequence

import numpy as np

from evidence.analysis import priors, sentences
from evidence.analysis.caveats import NEEDS_UNIT, conversions, count_rivals, other_corrections
from evidence.analysis.drawer import registrations_of
from evidence.analysis.holdings import (
    DEFAULT_SCOPE,
    FEW_EFFECTS,
    Holdings,
    load,
    nulled,
    provenance_of,
    read_effects,
)
from evidence.analysis.samples import Samples, count_samples
from evidence.errors import InputError
from evidence.records.base import Rows
from evidence.records.filters import AsOf, Scope
from evidence.records.report import LabReport, Provenance, Report, SmallestSize, Step
from evidence.stats.evidence import Evidence
from evidence.store.access import Store
from evidence.store.snapshot import Snapshot


def report(store: Store, effect: str | None, steps: bool, scope: Scope) -> Report | LabReport:
    with store.reading(scope.as_of) as snapshot:
        if effect is None:
            return report_on(snapshot, None, scope, steps=steps)
        return report_on(snapshot, str(effect), scope, steps=True).effects[0]


def brief_report(snapshot: Snapshot, effect: str) -> Report:
    """One effect under the default settings and without its steps, to show after a change."""
    return report_on(snapshot, effect).effects[0]


def report_on(
    snapshot: Snapshot,
    effect: str | Sequence[str] | None,
    scope: Scope = DEFAULT_SCOPE,
    *,
    steps: bool = False,
) -> LabReport:
    holdings = load(snapshot, effect, scope)
    return LabReport(reports_of(snapshot, holdings, steps=steps), holdings.provenance)


def reports_of(snapshot: Snapshot, holdings: Holdings, *, steps: bool) -> tuple[Report, ...]:
    """A report for each effect that was loaded."""
    samples, effects = count_samples(holdings), holdings.effects
    size = len(effects["id"])
    sample_counts = samples.count(np.ones(len(samples), bool))
    ends = np.cumsum(sample_counts)
    final, each = samples.evidence(running=steps)
    all_steps = _steps(samples, each) if steps else None
    pooled, smallest = samples.records(final.pooled), _smallest_sizes(samples)
    left_out, converted = samples.left_out(), conversions(samples)
    stand_ins = other_corrections(snapshot, samples)
    rivals = count_rivals(snapshot, samples).tolist()
    unpooled = samples.count(np.isnan(samples.y) & ~np.isnan(samples.log_lr)).tolist()
    drawer = registrations_of(snapshot, effect_id=effects["id"])
    registered = Counter((study.effect, study.status) for study in drawer)
    results = np.bincount(holdings.effect[samples.members], minlength=size).tolist()
    retracted = np.bincount(holdings.effect[holdings.retracted], minlength=size).tolist()
    participants, log_lrs, log_bfs = map(
        nulled, (samples.total(samples.participants), final.log_lr, final.log_bf)
    )
    reports = []
    for at, (count, end) in enumerate(zip(sample_counts.tolist(), ends.tolist(), strict=True)):
        reading, log_lr, log_bf, estimate = final.reading[at], log_lrs[at], log_bfs[at], pooled[at]
        opposed = sentences.product_remark(reading, log_lr, log_bf, unpooled[at], rivals[at])
        remarks = [opposed, sentences.rivals_remark(rivals[at]), *converted.get(at, ())]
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
                product_remark=opposed,
                samples=count,
                results=results[at],
                participants=participants[at] and int(participants[at]),
                correction=holdings.correction,
                correction_notes=tuple(stand_ins.get(at, ())),
                log_lr=log_lr,
                rivals=rivals[at],
                log_bf=log_bf,
                pooled=estimate,
                smallest=smallest[at],
                planned=registered[effects["name"][at], "planned"],
                abandoned=registered[effects["name"][at], "abandoned"],
                retracted=retracted[at],
                steps=None if all_steps is None else all_steps[end - count : end],
                left_out=tuple(left_out.get(at, ())),
                provenance=holdings.provenance,
            )
        )
    return tuple(reports)


def _steps(samples: Samples, each: Evidence) -> Rows[Step]:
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
            standardised = name == "smallest_d"
            scaled, prior = priors.at_size(samples, effects[name], standardised=standardised)
            log_lr = scaled.mean(priors.fit_prior(scaled, prior).log_lr_prior_vs_null)
            counts, totals = scaled.count(~np.isnan(log_lr)).tolist(), nulled(scaled.total(log_lr))
            for at, stated in enumerate(effects[name]):
                if stated is not None:
                    found[at] = SmallestSize(stated, standardised, counts[at], totals[at])
    return found


def provenance(store: Store, as_of: AsOf) -> Provenance:
    with store.reading(as_of) as snapshot:
        return provenance_of(snapshot, DEFAULT_SCOPE)


def claims(store: Store, as_of: AsOf) -> dict[str, str | None]:
    with store.reading(as_of) as snapshot:
        effects = read_effects(snapshot, None)
    return dict(zip(effects["name"], effects["description"], strict=True))


def reports(store: Store, effects: Sequence[str], as_of: AsOf) -> LabReport:
    if len(effects) > FEW_EFFECTS:
        raise InputError(f"Name at most {FEW_EFFECTS} effects, or use report for all.")
    with store.reading(as_of) as snapshot:
        return report_on(snapshot, effects)
