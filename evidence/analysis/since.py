"""`report --since`: which results came in, and which readings changed."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from datetime import date, timedelta
from typing import Any

from evidence.analysis.drawer import day_of, registrations_of
from evidence.analysis.holdings import load, provenance_of
from evidence.analysis.registered import settings_of
from evidence.analysis.report import reports_of
from evidence.analysis.samples import count_samples
from evidence.errors import InputError
from evidence.records.base import Row, rows_of
from evidence.records.filters import Scope
from evidence.records.report import Report
from evidence.records.since import Changes, EffectChange, RegistrationChange, ResultChange
from evidence.store import lookup
from evidence.store.access import Store, entry_at
from evidence.store.snapshot import Snapshot


@dataclass(frozen=True)
class _State:
    """Reports by effect id, and by result id the results that the filters let through."""

    reports: dict[int, Report]
    results: dict[int, Row]


def since(store: Store, since: int | str | date, effect: str | None, scope: Scope) -> Changes:
    written = since.isoformat() if isinstance(since, date) else str(since).strip()
    with store.reading(scope.as_of) as snapshot:
        start = entry_at(snapshot, _day_before(written))
        if start > snapshot.entry:
            raise InputError("`since` must not be later than `as_of`.")
        chosen = None if effect is None else lookup.find(snapshot, "effects", effect)
        ids = None if chosen is None else [chosen["id"]]
        now = _state(snapshot, ids, scope)
        lenient = tuple(replace(condition, strict=False) for condition in scope.filters)
        then = _state(snapshot.at(start), ids, replace(scope, filters=lenient))
        provenance = provenance_of(snapshot, scope)
        planned = tuple(_registration_changes(snapshot, start, ids, day_of(snapshot, scope.as_of)))
    results = list(_result_changes(then, now))
    effects = _effect_changes(then, now)
    return Changes(
        effect=chosen["name"] if chosen else None,
        since=written,
        since_entry=start,
        effects=tuple(sorted(effects, key=lambda change: not change.reading_changed)),
        unchanged=len(now.reports) - len(effects),
        results=tuple(results),
        registrations=planned,
        provenance=provenance,
    )


def _registration_changes(
    snapshot: Snapshot, start: int, ids: list[int] | None, today: str
) -> Iterator[RegistrationChange]:
    """A study that is overdue is listed for as long as it is, whenever it fell due."""
    then, now = (
        {row["id"]: row for row in rows_of(each.current("registrations", effect_id=ids))}
        for each in (snapshot.at(start), snapshot)
    )
    versions = snapshot.versions("registrations", ["id", "abandoned"], id=now.keys() - then.keys())
    # A site that was skipped is abandoned from the start, and was never announced.
    announced = {i for i, abandoned in zip(*versions.values(), strict=True) if not abandoned}
    for each in registrations_of(snapshot, today=today, effect_id=ids):
        old, new = then.get(each.id), now[each.id]
        happened = {
            "registered": each.id in announced,
            "plan changed": old and settings_of(old) != settings_of(new),
            "reopened": old and old["abandoned"] and not new["abandoned"],
            "abandoned": new["abandoned"] and not (old and old["abandoned"]),
            "overdue": each.overdue,
        }
        for change in filter(happened.get, happened):
            reason = None
            if change not in ("registered", "overdue"):
                [reason] = snapshot.entries([new["entry"]])["reason"]
            facts = each.planned_n, each.achieved_n, each.due
            yield RegistrationChange(change, each.effect, each.study, *facts, reason)


def _day_before(written: str) -> str:
    """An `as_of` day runs to its end, but "since Monday" takes in Monday."""
    try:
        is_day = not re.fullmatch(r"\d+", written)
        return str(date.fromisoformat(written) - timedelta(days=1)) if is_day else written
    except (ValueError, OverflowError):
        return written


def _state(snapshot: Snapshot, ids: list[int] | None, scope: Scope) -> _State:
    # By id, because the effect may have had another name.
    names = None if ids is None else snapshot.current("effects", ["name"], id=ids)["name"]
    holdings = load(snapshot, names, scope, ["entry", "effect"])
    reports = reports_of(snapshot, count_samples(holdings), steps=False)
    kept = ("id", "entry", "effect_id", "effect", "study", "date", "participants")
    columns: dict[str, Any] = {name: holdings[name] for name in kept}
    columns["log_lr"] = holdings[f"log_lr_{scope.correction}"]
    columns["counts"] = ~holdings.retracted
    rows = zip(rows_of(columns), holdings.passes(*scope.filters), strict=True)
    results = {row["id"]: row for row, passes in rows if passes}
    return _State(dict(zip(holdings.effects["id"], reports, strict=True)), results)


def _result_changes(then: _State, now: _State) -> Iterator[ResultChange]:
    gone = [row for id_, row in then.results.items() if id_ not in now.results and row["counts"]]
    changes = [(_kind(then.results.get(id_), row), row) for id_, row in now.results.items()]
    for kind, row in [*changes, *(("removed", row) for row in gone)]:
        if kind:
            facts = ("id", "effect", "study", "date", "participants", "log_lr")
            yield ResultChange(kind, *(row[name] for name in facts))


def _kind(before: Row | None, now: Row) -> str | None:
    if before is None:
        return "added" if now["counts"] else "retracted"
    if before["counts"] != now["counts"]:
        return "restored" if now["counts"] else "retracted"
    amended = any(before[name] != now[name] for name in ("entry", "study", "date"))
    return "amended" if amended and now["counts"] else None


def _effect_changes(then: _State, now: _State) -> list[EffectChange]:
    changes = []
    for id_, report in now.reports.items():
        before = then.reports.get(id_)
        if before and _numbers(before) == _numbers(report):
            continue
        changes.append(
            EffectChange(
                effect=report.effect,
                reading_changed=before is not None and before.reading != report.reading,
                reading_before=before.reading if before else None,
                reading=report.reading,
                sentence=report.sentence,
                samples_before=before.samples if before else 0,
                samples=report.samples,
                log_lr_before=before.log_lr if before else None,
                log_lr=report.log_lr,
                rivals_before=before.rivals if before else 0,
                rivals=report.rivals,
                log_bf_before=before.log_bf if before else None,
                log_bf=report.log_bf,
                log_bf_adjusted_before=before.log_bf_adjusted if before else None,
                log_bf_adjusted=report.log_bf_adjusted,
                pooled_before=before.pooled if before else None,
                pooled=report.pooled,
            )
        )
    return changes


def _numbers(report: Report) -> tuple[object, ...]:
    """To nine digits, since the last ones depend on the order of a sum."""
    numbers = (report.log_lr, report.log_bf, report.pooled.estimate if report.pooled else None)
    # The adjusted figures follow from these and from which samples are exposed.
    exposed = report.adjusted and report.adjusted.exposed
    return report.reading, report.samples, exposed, *(x and f"{x:.9g}" for x in numbers)
