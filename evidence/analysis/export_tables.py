"""The tables that `export` writes, each with notes on what it leaves out."""

from collections.abc import Mapping, Sequence
from dataclasses import astuple
from itertools import chain
from typing import Any, NamedTuple

import numpy as np
import orjson

from evidence.analysis.contents import results_of
from evidence.analysis.drawer import registrations_of
from evidence.analysis.holdings import Holdings, load, nulled
from evidence.analysis.report import report_on
from evidence.analysis.samples import count_samples
from evidence.files.results import companions
from evidence.files.results.names import COMPUTED, EFFECT_DETAILS, FIELD_NAMES, moderator_header
from evidence.records.base import Columns, from_json, rows_of
from evidence.records.fields import RETRACTED, STUDY_FIELDS
from evidence.records.filters import Scope
from evidence.records.report import Step
from evidence.records.values import name_key
from evidence.stats.arrays import Bools
from evidence.store.snapshot import Snapshot

_DESCRIBING = ("sample", "outcome", "lab", "citation", "preregistered", "published", "notes")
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
    kept = holdings.included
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
    return {
        **{n: [getattr(p, n) for p in plans] for n in ("effect", "study", "planned_n", "notes")},
        "abandoned": [plan.status == "abandoned" for plan in plans],
        **{name: [studies[key][name] for key in keys] for name in STUDY_FIELDS},
    }


def _as_entered(snapshot: Snapshot, holdings: Holdings, chosen: Bools) -> Columns:
    rows = np.flatnonzero(chosen)
    rows = rows[np.argsort(holdings.numbers("id")[rows])]

    def column(name: str) -> list[Any]:
        return list(holdings[name][rows]) if len(rows) else []

    fields = {name: column(name) for name in ("study", "date", "role", *_DESCRIBING)}
    fields |= {"effect": _of_effect(holdings, "name", rows), "primary": column("is_primary")}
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
    wanted = ("sample", "lab", "preregistered", "published", "moderators")
    holdings = load(snapshot, effect, scope, wanted)
    samples = count_samples(holdings)
    pooled = ~np.isnan(samples.y)
    lead = samples.lead[pooled]
    columns = {
        "effect": _of_effect(holdings, "name", lead),
        **{name: list(holdings[name][lead]) for name in ("study", "sample")},
        "yi": samples.y[pooled].tolist(),
        "vi": samples.v[pooled].tolist(),
        "sei": np.sqrt(samples.v[pooled]).tolist(),
        "ni": [n and int(n) for n in nulled(samples.participants[pooled])],
        "metric": list(samples.scaled.metric[samples.effect[pooled]]),
    }
    described = {name: list(holdings[name]) for name in ("date", "role", *wanted[1:-1])}
    for name, values in _spread(list(holdings["moderators"])).items():
        described[f"moderator_{name}" if name in columns else name] = values
    for name, values in described.items():
        # A sample has a value only where all its results agree.
        each = np.fromiter(values, object, len(values))[samples.members]
        last = each[samples.groups.last]
        agree = samples.groups.sum(each != np.repeat(last, samples.groups.sizes)) == 0
        if _any(shared := np.where(agree, last, None)[pooled].tolist()):  # type: ignore[call-overload]
            columns[name] = shared
    notes = [
        f'Left out: "{each.study}" (result {each.result}): {each.reason}.'
        for each in chain.from_iterable(samples.left_out().values())
        if each.from_ != "product"
    ]
    if len(set(columns["effect"])) > 1:
        notes.append("The file holds several effects. Analyse each apart, or export one by name.")
    return Built(columns, notes)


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
    tabled = [identity for identity, each in zip(ids, details, strict=True) if each]
    summaries = {
        result.id: orjson.dumps([result.details, list(map(astuple, result.conditions))]).decode()
        for result in results_of(snapshot, list(rows_of(snapshot.results(id=tabled))))
    }
    return list(map(summaries.get, ids))
