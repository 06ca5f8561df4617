"""`report`: the cumulative evidence for one effect, or for every effect."""

from collections import Counter
from collections.abc import Sequence

import numpy as np

from evidence.analysis import arms, deviations, other_readings, priors, project, sentences
from evidence.analysis.caveats import conversions, count_rivals, other_corrections, scale_remarks
from evidence.analysis.drawer import registrations_of
from evidence.analysis.holdings import (
    DEFAULT_SCOPE,
    FEW_EFFECTS,
    load,
    nulled,
    provenance_of,
    read_effects,
    with_none,
)
from evidence.analysis.samples import Samples, count_samples
from evidence.errors import InputError
from evidence.records.base import Rows
from evidence.records.filters import AsOf, Scope
from evidence.records.metrics import lacks_null
from evidence.records.report import (
    AdjustedEvidence,
    LabReport,
    Provenance,
    Report,
    SmallestSize,
    Step,
)
from evidence.stats.accounts import STRONGEST
from evidence.stats.adjusted import Adjusted
from evidence.stats.arrays import Floats
from evidence.stats.evidence import Evidence
from evidence.stats.reading import ESTIMATE_ONLY, Factors
from evidence.store.access import Store
from evidence.store.snapshot import Snapshot

# Where a report holds the numbers that `stats` names otherwise. The rest are in `adjusted`.
_PLACES = {"log_bf_pooled": "log_bf", "log_lr": "log_lr"}


def report(
    store: Store, effect: str | None, steps: bool, scope: Scope, raw: bool = False
) -> Report | LabReport:
    if raw and effect is None:
        raise InputError("Effects have no units in common. With `raw`, name one.")
    with store.reading(scope.as_of) as snapshot:
        if effect is None:
            return report_on(snapshot, None, scope, steps=steps)
        samples = count_samples(load(snapshot, str(effect), scope, project.COLUMNS))
        [found] = reports_of(snapshot, samples, steps=True)
        found = project.extended(found, snapshot, samples, raw=raw)
    return project.with_verdict(found, store, scope)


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
    return LabReport(
        reports_of(snapshot, count_samples(holdings), steps=steps), holdings.provenance
    )


def reports_of(snapshot: Snapshot, samples: Samples, *, steps: bool) -> tuple[Report, ...]:
    """A report for each effect that was loaded."""
    holdings, effects = samples.holdings, samples.holdings.effects
    size = len(effects["id"])
    sample_counts = samples.count(np.ones(len(samples), bool))
    ends = np.cumsum(sample_counts)
    final, each = samples.evidence(running=steps)
    all_steps = _steps(samples, each) if each else None
    adjusted = adjusted_records(final.factors, samples.unit)
    common = (samples.total(samples.y / samples.v) / samples.total(1 / samples.v)).tolist()
    unselected = other_readings.unselected_alone(samples)
    preregistered = other_readings.preregistered_alone(samples)
    if_marked = other_readings.readings_if_marked(snapshot, samples, final)
    settling = other_readings.settling_studies(samples, final)
    pooled, smallest = samples.records(final.pooled), _smallest_sizes(samples)
    left_out, converted = samples.left_out(), conversions(samples)
    sharing = arms.remarks(holdings, samples.counting)
    stand_ins = other_corrections(snapshot, samples)
    rivals = count_rivals(snapshot, samples).tolist()
    unpooled = samples.count(np.isnan(samples.y) & ~np.isnan(samples.log_lr)).tolist()
    drawer = registrations_of(snapshot, effect_id=effects["id"])
    registered = Counter((study.effect, study.status) for study in drawer)
    departures = deviations.deviations_of(snapshot, samples)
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
        remarks += sharing.get(at, ())
        decided_by = _PLACES.get(final.decided_by[at]) or f"adjusted.{final.decided_by[at]}"
        if estimate and (model := adjusted[at]):
            finding = sentences.Finding(
                reading, decided_by, count, log_bf, estimate, model, unselected.get(at), common[at]
            )
            sentence = sentences.pooled_sentence(finding, settling.get(at))
            remarks.insert(0, sentences.interval_remark(finding))
        elif estimate and reading == ESTIMATE_ONLY:
            sentence = sentences.estimate_sentence(estimate, count)
            decided_by = "pooled.estimate"
        else:
            multiplied = int(final.multiplied[at])
            sentence = sentences.product_sentence(reading, log_lr, multiplied, rivals[at])
            if estimate and log_lr is not None:
                sentence += f" {sentences.unweighed_sentence(reading, estimate, count)}"
        if estimate:
            remarks += scale_remarks(estimate.metric, effects["unit"][at], reading)
        remarks.insert(0, sentences.preregistered_remark(reading, preregistered.get(at)))
        departed = tuple(departures.get(effects["id"][at], ()))
        remarks.insert(0, deviations.remark(departed))
        reports.append(
            Report(
                effect=effects["name"][at],
                description=effects["description"][at],
                positive=effects["positive"][at],
                reading=reading,
                decided_by=decided_by,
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
                adjusted=adjusted[at],
                unselected=unselected.get(at),
                preregistered=preregistered.get(at),
                reading_if_unselected=if_marked.get(at),
                settling_study=settling.get(at),
                smallest=smallest[at],
                planned=registered[effects["name"][at], "planned"],
                abandoned=registered[effects["name"][at], "abandoned"],
                retracted=retracted[at],
                deviations=departed,
                steps=None if all_steps is None else all_steps[end - count : end],
                left_out=tuple(left_out.get(at, ())),
                provenance=holdings.provenance,
            )
        )
    return tuple(reports)


def adjusted_records(model: Adjusted, unit: Floats) -> list[AdjustedEvidence | None]:
    """A record for each effect, or None where it has no Bayes factor."""
    factors = (model.log_bf, model.log_bf_face, model.log_bf_bias, model.log_bf_varies)
    sizes = (model.estimate, model.ci_low, model.ci_high)
    columns = map(nulled, (*factors, *sizes, model.exposed, model.weights[:, STRONGEST], unit))
    return [
        None
        if log_bf is None
        else AdjustedEvidence(log_bf, face, bias, varies, estimate, (low, high), *rest)
        for log_bf, face, bias, varies, estimate, low, high, *rest in zip(*columns, strict=True)
    ]


def _steps(samples: Samples, each: Evidence[Factors]) -> Rows[Step]:
    holdings = samples.holdings
    arrays = {
        **{name: holdings[name][samples.lead] for name in ("study", "date", "role")},
        "unselected": ~samples.exposed,
        "result": holdings["id"][samples.lead],
        "results": samples.groups.sizes,
        "log_lr": samples.log_lr,
        "estimate": samples.y,
        "se": np.sqrt(samples.v),
        "cumulative_log_lr": each.log_lr,
        "cumulative_log_bf": each.log_bf,
        "cumulative_log_bf_adjusted": each.factors.log_bf,
        "cumulative_estimate": each.pooled.estimate,
        "cumulative_se": each.pooled.se,
        "cumulative_tau2": each.pooled.tau2,
        "reading": each.reading,
    }
    n = [count or None for count in np.nan_to_num(samples.participants).astype(np.int64).tolist()]
    return Rows(Step, {"n": n, **{name: with_none(values) for name, values in arrays.items()}})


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
                if stated is not None and not lacks_null(samples.scaled.metric[at]):
                    found[at] = SmallestSize(stated, standardised, counts[at], totals[at])
    return found


def provenance(store: Store, as_of: AsOf) -> Provenance:
    with store.reading(as_of) as snapshot:
        return provenance_of(snapshot, DEFAULT_SCOPE)


def claims(store: Store, as_of: AsOf) -> dict[str, str | None]:
    with store.reading(as_of) as snapshot:
        effects = read_effects(snapshot, None)
    return dict(zip(effects["name"], effects["description"], strict=True))


def reports(store: Store, effects: Sequence[str], scope: Scope) -> LabReport:
    if len(effects) > FEW_EFFECTS:
        raise InputError(f"Name at most {FEW_EFFECTS} effects, or use report for all.")
    with store.reading(scope.as_of) as snapshot:
        return report_on(snapshot, effects, scope)
