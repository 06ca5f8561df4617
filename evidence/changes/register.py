"""`register` and `abandon`: studies that have no result yet, or never will."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Self

from evidence.changes.match import says_nothing_new, study_conflict
from evidence.changes.revision import conclude, named, new_effect_remarks, refuse_retracted, revise
from evidence.errors import InputError, NotFoundError
from evidence.records import values
from evidence.records.base import Row, rows_of
from evidence.records.fields import FIELDS, Group, checked, refuse_unknown
from evidence.records.history import Revised
from evidence.store import lookup
from evidence.store.access import Store, required
from evidence.store.change import Change


def register(
    store: Store,
    effect: str,
    study: str,
    planned_n: int | str | None,
    notes: str | None,
    reason: str | None,
    facts: dict[str, object],
) -> Revised:
    plan = Plan.of(effect, study, planned_n, notes, facts)
    remarks = [f"Created the ledger {store.location}."] * store.database.create()
    with store.writing("register", reason) as change:
        _append_registration(change, plan)
        return conclude(change, remarks + new_effect_remarks(change.before, plan.effect))


def abandon(store: Store, effect: str, study: str, reason: str) -> Revised:
    with store.writing("abandon", required(reason)) as change:
        claim = lookup.find(change.before, "effects", effect)
        planned = lookup.find(change.before, "studies", study)
        _refuse_completed(change, claim, planned, "so it cannot be abandoned. It can be retracted")
        if not (held := _registration(change, claim, planned)):
            raise NotFoundError(
                f'"{planned["name"]}" is not registered for "{claim["name"]}". Register it first.'
            )
        revise(change, "registrations", held, {"abandoned": True})
        return conclude(change, [])


@dataclass(frozen=True)
class Plan:
    effect: str
    study: str
    columns: Row  # of the registration
    facts: Row  # of the study

    @classmethod
    def of(
        cls, effect: str, study: str, size: object, notes: str | None, facts: Mapping[str, object]
    ) -> Self:
        refuse_unknown(facts, Group.STUDY)
        columns: Row = {"abandoned": False}
        if size is not None:
            columns["planned_n"] = None if size == "" else checked("planned_n", values.size, size)
        if notes is not None:
            columns["notes"] = FIELDS["notes"].parse(notes)
        parsed = {name: FIELDS[name].parse(value) for name, value in facts.items()}
        return cls(
            lookup.naming("effect", effect)["name"],
            lookup.naming("study", study or "")["name"],
            columns,
            {name: value for name, value in parsed.items() if value is not None},
        )


def _append_registration(change: Change, plan: Plan) -> None:
    effect = named(change, "effects", plan.effect)
    study = named(change, "studies", plan.study, **plan.facts)
    refuse_retracted(study)
    _refuse_completed(change, effect, study, "so it is too late to register it")
    fresh = {f: v for f, v in plan.facts.items() if not says_nothing_new(f, study[f], v)}
    for name, value in fresh.items():
        if not (study[name] is None or says_nothing_new(name, value, study[name])):
            raise InputError(study_conflict(study["name"], name, study[name], value))
    revise(change, "studies", study, fresh)
    if held := _registration(change, effect, study):
        revise(change, "registrations", held, plan.columns)
    else:
        ids = {"effect_id": effect["id"], "study_id": study["id"]}
        row = {"id": change.new_ids("registrations", 1)[0], **ids, **plan.columns}
        change.append_rows("registrations", [row])


def _registration(change: Change, effect: Row, study: Row) -> Row | None:
    rows = rows_of(change.before.current("registrations", study_id=[study["id"]]))
    return next((row for row in rows if row["effect_id"] == effect["id"]), None)


def _refuse_completed(change: Change, effect: Row, study: Row, consequence: str) -> None:
    results = change.before.current("results", ["effect_id"], study_id=[study["id"]])
    if effect["id"] in results["effect_id"]:
        raise InputError(
            f'"{study["name"]}" has a result for "{effect["name"]}" already, {consequence}.'
        )
