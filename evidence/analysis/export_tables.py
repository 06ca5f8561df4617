"""The tables that `export` writes, each with notes on what it leaves out."""

from collections.abc import Mapping, Sequence
from dataclasses import astuple
from itertools import chain
from typing import Any, NamedTuple

import numpy as np
import orjson

from evidence.analysis.contents import results_of
from evidence.analysis.deviations import for_export
from evidence.analysis.drawer import registrations_of
from evidence.analysis.exposure import registered_in_advance
from evidence.analysis.holdings import Holdings, Objects, load, nulled
from evidence.analysis.meta.inputs import Estimates
from evidence.analysis.registered import frozen_of
from evidence.analysis.report import report_on
from evidence.analysis.samples import Samples, count_samples
from evidence.files.results import companions
from evidence.files.results.names import COMPUTED, EFFECT_DETAILS, FIELD_NAMES, moderator_header
from evidence.records.base import Columns, from_json, rows_of
from evidence.records.fields import RETRACTED, STUDY_FIELDS
from evidence.records.filters import Scope, column_of
from evidence.records.report import Step
from evidence.records.values import name_key
from evidence.stats.arrays import Bools, Floats
from evidence.store.snapshot import Snapshot

_DESCRIBING = ("sample", "outcome", "lab", "citation", "preregistered", "published", "notes")
_DESCRIBED = ("date", "role", "lab", "citation", "preregistered", "published", "unselected")
_FOR_METAFOR = ("sample", "moderators", *_DESCRIBED)
_EFFECT_COLUMNS = {header: header.removeprefix("effect_") for header in EFFECT_DETAILS}
_DERIVED = (
    *("form", "n", "metric", "estimate", "variance", "d", "g", "sse1", "sse2", "k1", "k2"),
    *("log_lr_none", "log_lr_aic", "log_lr_aicc", "log_lr_bic", "log_bf", "source", "source_row"),
)


class Built(NamedTuple):
    """`companions` are further tables, for the formats that can hold several."""

    columns: Columns
    notes: Sequence[str] = ()
    companions: Mapping[str, Columns] = {}


def results(snapshot: Snapshot, effect: str | None, scope: Scope) -> Built:
    """Each result as entered, in order of entry, followed by what was derived from it."""
    wanted = (*_DESCRIBING, *_DERIVED, "input", "moderators", "details")
    holdings = load(snapshot, effect, scope, wanted)
    kept = ~holdings.retracted & holdings.passes(*scope.filters)
    retracted = _as_entered(
        snapshot, holdings, holdings.retracted & holdings.passes(*scope.filters)
    )
    retracted["result_state"] = [RETRACTED] * len(retracted["effect"])
    others = {companions.RETRACTED: retracted}
    if not scope.filters:
        idle = np.setdiff1d(np.arange(len(holdings.effects["id"])), holdings.effect[kept]).tolist()
        others[companions.REGISTRATIONS] = _registrations(snapshot, holdings.effects["id"])
        others[companions.EFFECTS] = {
            header: [holdings.effects[name][at] for at in idle]
            for header, name in {"effect": "name", **_EFFECT_COLUMNS}.items()
        }
    filled = {name: table for name, table in others.items() if table["effect"]}
    return Built(_as_entered(snapshot, holdings, kept), companions=filled)


def _registrations(snapshot: Snapshot, effect_ids: list[int]) -> Columns:
    plans = [p for p in registrations_of(snapshot, effect_id=effect_ids) if p.status != RETRACTED]
    keys = [name_key(plan.study) for plan in plans]
    studies = {s["name_key"]: s for s in rows_of(snapshot.current("studies", name_key=keys))}
    effects = snapshot.current("effects", ["name", "id"], id=effect_ids)
    ids = dict(zip(*effects.values(), strict=True))
    announced = registered_in_advance(snapshot, effect_ids)
    pairs = [(ids[p.effect], studies[key]["id"]) for p, key in zip(plans, keys, strict=True)]
    frozen = {each.row["id"]: each for each in frozen_of(snapshot, effect_ids)}
    own = [frozen.get(plan.id) for plan in plans]
    protocols = {
        "protocol": [each and each.row["protocol"] for each in own],
        "deviations": [each and for_export(snapshot, each) for each in own],
    }
    return {
        **{n: [getattr(p, n) for p in plans] for n in ("effect", "study", "planned_n", "notes")},
        "abandoned": [plan.status == "abandoned" for plan in plans],
        "in_advance": [pair in announced for pair in pairs],
        **{name: [studies[key][name] for key in keys] for name in STUDY_FIELDS},
        **{name: column for name, column in protocols.items() if _any(column)},
    }


def _as_entered(snapshot: Snapshot, holdings: Holdings, chosen: Bools) -> Columns:
    rows = np.flatnonzero(chosen)
    rows = rows[np.argsort(holdings.numbers("id")[rows])]

    def column(name: str) -> list[Any]:
        return list(holdings[name][rows]) if len(rows) else []

    fields = {name: column(name) for name in ("study", "date", "role", *_DESCRIBING)}
    fields |= {"effect": _of_effect(holdings, "name", rows), "primary": column("is_primary")}
    fields["unselected"] = column("stated_unselected")
    own = zip(fields["sample"], fields["study"], strict=True)
    fields["sample"] = [None if sample == study else sample for sample, study in own]
    fields |= _spread(column("input"))
    columns = {name: fields[name] for name in FIELD_NAMES if name in fields}
    columns |= {moderator_header(n): v for n, v in _spread(column("moderators")).items()}
    columns |= {header: _of_effect(holdings, n, rows) for header, n in _EFFECT_COLUMNS.items()}
    columns["table_summary"] = _table_summaries(snapshot, column("id"), column("details"))
    columns = {name: v for name, v in columns.items() if name in ("effect", "study") or _any(v)}
    return columns | {COMPUTED + name: column(name) for name in ("id", *_DERIVED)}


def steps(snapshot: Snapshot, effect: str | None, scope: Scope) -> Built:
    """The steps of `report`, one row for each sample."""
    reports = report_on(snapshot, effect, scope, steps=True).effects
    columns: Columns = {
        name: [] for name in ("effect", "step", *Step.__dataclass_fields__, "metric")
    }
    columns.pop("rows_field", None)
    for report in reports:
        assert report.steps is not None
        size = len(report.steps)
        columns["effect"] += [report.effect] * size
        columns["step"] += range(1, size + 1)
        columns["metric"] += [report.pooled and report.pooled.metric] * size
        for name, values in report.steps.columns().items():
            columns[name] += values
    return Built(columns | {"correction": [scope.correction] * len(columns["step"])})


def metafor(snapshot: Snapshot, effect: str | None, scope: Scope) -> Built:
    """One row for each sample, so that rma(yi, vi) pools exactly what `report` does."""
    samples = count_samples(load(snapshot, effect, scope, _FOR_METAFOR))
    once = Estimates.per_sample(samples)
    columns = _sizes(samples, once, samples.participants[once.sample])
    for name, each in _moderators(samples.holdings, _DESCRIBED, columns).items():
        # A sample has a value only where all its results agree.
        members, groups = each[samples.members], samples.groups
        agree = groups.sum(members != members[groups.last][groups.index]) == 0
        if _any(shared := np.where(agree, each[samples.lead], None)[once.sample].tolist()):  # type: ignore[call-overload]
            columns[name] = shared
    return Built(columns, _unpooled(samples, columns))


def metafor_results(snapshot: Snapshot, effect: str | None, scope: Scope) -> Built:
    """One row for each result, primary or not, so that rma.mv fits what `meta --robust` does."""
    holdings = load(snapshot, effect, scope, (*_FOR_METAFOR, "outcome"))
    samples = count_samples(holdings)
    every = Estimates.per_result(samples)
    columns = _sizes(samples, every, holdings.unmerged.numbers("participants")[every.row])
    columns |= {"sample_id": list(holdings["sample_id"][every.row])}
    columns |= {"result_id": list(holdings["id"][every.row])}
    notes = _unpooled(samples, columns)
    if every.has_arms:
        columns["control_id"] = list(holdings["id"][every.control])
        columns |= {"arm_id": every.arm.tolist(), "control_loading": every.loading.tolist()}
        notes.append("Some arms share a control: docs/reports.md shows how to give R their V.")
    for name, each in _moderators(holdings, ("outcome", "primary", *_DESCRIBED), columns).items():
        if _any(values := each[every.row].tolist()):
            columns[name] = values
    return Built(columns, notes)


def _sizes(samples: Samples, estimates: Estimates, participants: Floats) -> Columns:
    holdings, rows = samples.holdings, estimates.row
    return {
        "effect": _of_effect(holdings, "name", rows),
        **{name: list(holdings[name][rows]) for name in ("study", "sample")},
        "yi": estimates.y.tolist(),
        "vi": estimates.v.tolist(),
        "sei": np.sqrt(estimates.v).tolist(),
        "ni": [n and int(n) for n in nulled(participants)],
        "metric": list(samples.scaled.metric[holdings.effect[rows]]),
    }


def _moderators(holdings: Holdings, stored: Sequence[str], taken: Columns) -> dict[str, Objects]:
    """These stored columns and all the user's own, with a value for each result."""
    columns = {name: holdings[column_of(name)] for name in stored}
    for name, values in _spread(list(holdings["moderators"])).items():
        header = f"moderator_{name}" if name in taken else name
        columns[header] = np.fromiter(values, object, len(values))
    return columns


def _unpooled(samples: Samples, columns: Columns) -> list[str]:
    exported = set(columns.get("result_id", ()))
    notes = [
        f'Left out: "{each.study}" (result {each.result}): {each.reason}.'
        for each in chain.from_iterable(samples.left_out().values())
        if each.from_ != "product" and each.result not in exported
    ]
    if len(set(columns["effect"])) > 1:
        notes.append("The file holds several effects. Analyse each apart, or export one by name.")
    return notes


BUILDERS = {"results": results, "steps": steps, "metafor": metafor}


def _any(values: list[Any]) -> bool:
    return values.count(None) < len(values)


def _of_effect(holdings: Holdings, name: str, rows: Any) -> list[Any]:
    return [holdings.effects[name][at] for at in holdings.effect[rows].tolist()]


def _spread(texts: list[str | None]) -> Columns:
    """A column of JSON objects as a column for each of their keys."""
    rows = list(map(from_json, texts))
    return {name: [row.get(name) for row in rows] for name in dict.fromkeys(chain(*rows))}


def _table_summaries(snapshot: Snapshot, ids: list[int], details: list[Any]) -> list[str | None]:
    """What a result from an ANOVA table or raw data keeps besides its two fits."""
    # The holdings' own details, which go with their input where a formula has been corrected.
    tabled = {identity: each for identity, each in zip(ids, details, strict=True) if each}
    summaries = {
        result.id: orjson.dumps(
            [from_json(tabled[result.id]), list(map(astuple, result.conditions))]
        ).decode()
        for result in results_of(snapshot, list(rows_of(snapshot.results(id=tabled))))
    }
    return list(map(summaries.get, ids))
