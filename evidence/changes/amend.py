"""`amend`: correct a result or a study, keeping the earlier version."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Self

from evidence.analysis.contents import results_of
from evidence.changes import follow_plan, joining
from evidence.changes.append import append_conditions
from evidence.changes.effect import DETAILS
from evidence.changes.match import RESULT_COLUMNS, merged_moderators
from evidence.changes.recompute import amended, stale
from evidence.changes.revision import (
    conclude,
    named,
    new_effect_remarks,
    refuse_retracted,
    revise,
    unused,
)
from evidence.errors import InputError
from evidence.forms.batch import Batch, parse_moderators, prepare_one
from evidence.records.base import Row, from_json, rows_of, to_json
from evidence.records.fields import FIELDS, STUDY_FIELDS, UNDONE, Group, refuse_unknown
from evidence.records.history import Revised
from evidence.records.notation import listed, some
from evidence.records.values import name, name_key
from evidence.store import lookup
from evidence.store.access import Store, required
from evidence.store.change import Change

_PLAIN_COLUMNS = {**RESULT_COLUMNS, "outcome": "outcome"}
# These say how to read a table's two fits, so changing them leaves the table itself standing.
_READINGS = {"direction", "reverse", "complexity"}


def amend(
    store: Store,
    what: int | str | None,
    reason: str,
    moderators: Mapping[str, object] | None,
    rename: str | None,
    recompute: bool,
    fields: dict[str, object],
    join: bool = False,
) -> Revised:
    moving = lookup.is_number(what) or fields.get("study") is None
    study = None if moving else str(fields.pop("study"))
    if study and what is not None and not fields and not (moderators or rename or recompute):
        raise InputError("Say what to change. To give a study another name, use `rename`.")
    fields = follow_plan.for_amendment(store, what, study, fields)
    asked = Amendment.of(fields, moderators or {}, rename, recompute=recompute)
    with store.writing("amend", required(reason)) as change:
        table, held = lookup.find_target(change.before, what, study)
        remarks = []
        if table == "results" and (wanted := asked.fields.get("study")):
            effect = asked.fields.get("effect") or held["effect"]
            if name_key(wanted) != name_key(held["study"]):
                remarks = joining.announce(
                    change.before, effect, wanted, store.signature(), agreed=join
                )
        apply = _amend_study if table == "studies" else _amend_result
        return conclude(change, remarks + apply(change, held, asked))


@dataclass(frozen=True)
class Amendment:
    """What was asked for, parsed. In `fields` and `moderators`, None clears a value."""

    fields: Row
    moderators: Row
    table: Batch | None  # numbers that come from a table, worked out before the ledger is locked
    rename: str | None
    recompute: bool

    @classmethod
    def of(
        cls,
        fields: Mapping[str, object],
        moderators: Mapping[str, object],
        rename: str | None,
        *,
        recompute: bool,
    ) -> Self:
        refuse_unknown(fields, *Group)
        parsed = {f: FIELDS[f].parse(value) for f, value in fields.items() if value is not None}
        table = None
        if any(value is not None for value in _of_groups(parsed, Group.TABLE).values()):
            numbers = _of_groups(parsed, Group.SUMMARY, Group.TABLE)
            table = prepare_one(numbers, named=False)
        parsed = _of_groups(parsed, *set(Group) - {Group.TABLE})
        given = {key: value for key, value in moderators.items() if value is not None}
        filled = parse_moderators(given)
        if not (parsed or given or table or recompute or rename is not None):
            raise InputError("Say what to change, such as `sd1`, `date` or `rename`.")
        return cls(parsed, dict.fromkeys(map(name, given)) | filled, table, rename, recompute)


def _of_groups(fields: Row, *groups: Group) -> Row:
    return {field: value for field, value in fields.items() if FIELDS[field].group in groups}


def _amend_study(change: Change, study: Row, asked: Amendment) -> list[str]:
    if "study" in asked.fields:
        raise InputError("To give a study another name, use `rename`.")
    if (
        asked.fields.keys() - set(STUDY_FIELDS)
        or asked.moderators
        or asked.table
        or asked.recompute
    ):
        numbers = sorted(change.before.current("results", ["id"], study_id=[study["id"]])["id"])
        if len(numbers) == 1 and asked.rename is None:
            return _amend_result(change, lookup.find_result(change.before, numbers[0]), asked)
        hint = f": this study has {some([f'#{n}' for n in numbers])}" * bool(numbers)
        raise InputError(
            f"A study has only a name, {listed([f'`{field}`' for field in STUDY_FIELDS])}. "
            f"For anything else, amend a result by its number{hint}."
        )
    naming = {} if asked.rename is None else _renamed(change, study, "rename", asked.rename)
    revise(change, "studies", study, asked.fields | naming)
    return []


def _renamed(change: Change, study: Row, option: str, new: str) -> Row:
    """The study's new name columns. Its own sample has its name, and so is renamed with it."""
    before, naming = change.before, lookup.naming(option, new)
    lookup.refuse_taken(before, "studies", study | naming)
    samples = lookup.ids_by_key(before, "samples", [study["name_key"], naming["name_key"]])
    own, other = samples.get(study["name_key"]), samples.get(naming["name_key"])
    if own and other and own != other:
        if not unused(before, "samples", [other], ()):
            raise InputError(
                f'There is a sample named "{naming["name"]}", and this study\'s own participants '
                "would be taken for those. Choose another name or, if they are the same people, "
                "first amend its results with that `sample`."
            )
        change.revise("samples", {other: {"state": UNDONE}})
    if own and naming["name"] != study["name"]:
        change.revise("samples", {own: naming})
    return naming


def _amend_result(change: Change, held: Row, asked: Amendment) -> list[str]:
    if asked.rename is not None:
        raise InputError("`rename` is for a study. To move a result to another study, use `study`.")
    fields = asked.fields
    remarks: list[str] = []
    columns = {column: fields[f] for f, column in _PLAIN_COLUMNS.items() if f in fields}
    columns |= _placed(change, held, fields, remarks)
    if asked.moderators:
        columns["moderators"] = merged_moderators(held["moderators"], to_json(asked.moderators))
    if batch := _numbers(change, held, asked):
        columns |= next(rows_of(batch.stored))
        append_conditions(change, {held["id"]: batch.conditions.get(0, ())})
        if held["details"] and not columns["details"]:
            remarks.append("The numbers no longer come from its table, which stays in the history.")
    revise(change, "results", held, columns)
    if lookup.is_retracted(held):
        remarks.append(f"Result {held['id']} is retracted, and counts only if it is restored.")
    return remarks


def _numbers(change: Change, held: Row, asked: Amendment) -> Batch | None:
    """The result's input with all that follows from it, or None if that stays as it is."""
    given = _of_groups(asked.fields, Group.SUMMARY)
    if asked.table:
        stored = {c: values for c, values in asked.table.stored.items() if c != "moderators"}
        same = all(stored[column] == [held[column]] for column in ("input", "details"))
        return None if same else replace(asked.table, stored=stored)
    if not (given or asked.recompute):
        return None
    old = from_json(held["input"])
    batch = amended(old, held["form"], given)
    new = from_json(batch.stored["input"][0])
    changed = {field for field in old | new if old.get(field) != new.get(field)}
    if not (changed or stale({c: [held[c]] for c in batch.stored}, batch)):
        return None
    if changed <= _READINGS:
        conditions = results_of(change.before, [held])[0].conditions if held["details"] else ()
        return replace(batch, conditions={0: conditions}).with_stored(details=[held["details"]])
    return batch.with_stored(details=[None])


def _placed(change: Change, held: Row, fields: Row, remarks: list[str]) -> Row:
    """The result's effect, study and sample ids. An effect or study left empty is removed."""
    for field in ("effect", "study"):
        if field in fields and fields[field] is None:
            raise InputError(f"`{field}` cannot be cleared: every result needs one.")
    effect = named(change, "effects", fields.get("effect") or held["effect"])
    remarks += new_effect_remarks(change.before, effect["name"])
    if effect["id"] == held["effect_id"] and "effect" in fields:  # perhaps with other capitals
        revise(change, "effects", effect, lookup.naming("effect", fields["effect"]))
    study = _study(change, held, fields, remarks)
    ids = {"effect_id": effect["id"], "study_id": study["id"]}
    ids["sample_id"] = _sample(change, held, fields, study)
    for table, column in (("effects", "effect_id"), ("studies", "study_id")):
        if ids[column] != held[column] and _is_last(change, table, held, column):
            [left] = rows_of(change.before.current(table, id=[held[column]]))
            if table == "studies" or not any(map(left.get, DETAILS)):
                change.revise(table, {left["id"]: {"state": UNDONE}})
    return ids


def _sample(change: Change, held: Row, fields: Row, study: Row) -> int:
    """The sample's id. A result with no named sample takes that of the study it moves to."""
    was_own = name_key(held["sample"]) == name_key(held["study"])
    sample = fields.get("sample", None if was_own else held["sample"]) or study["name"]
    if study["id"] == held["study_id"] and name_key(sample) == study["name_key"]:
        # The study may be getting a new name, and this sample with it.
        for own in lookup.ids_by_key(change.before, "samples", [name_key(held["study"])]).values():
            return own
    found = named(change, "samples", sample)
    if found["id"] == held["sample_id"] and fields.get("sample"):  # perhaps with other capitals
        revise(change, "samples", found, lookup.naming("sample", sample))
    return int(found["id"])


def _is_last(change: Change, table: str, held: Row, column: str) -> bool:
    return bool(unused(change.before, table, [held[column]], [held["id"]]))


def _study(change: Change, held: Row, fields: Row, remarks: list[str]) -> Row:
    """The study that the result will belong to, with any change to its facts."""
    facts = _of_groups(fields, Group.STUDY)
    wanted = fields.get("study") or held["study"]
    [study] = rows_of(change.before.current("studies", id=[held["study_id"]]))
    taken = lookup.ids_by_key(change.before, "studies", [name_key(wanted)]).values()
    if set(taken) - {study["id"]}:
        [study] = rows_of(change.before.current("studies", id=taken))
        refuse_retracted(study)
        remarks.append(f'It now has the date and lab of "{study["name"]}".')
    elif not (taken or _is_last(change, "studies", held, "study_id")):
        remarks.append(f'"{wanted}" is a new study; "{held["study"]}" keeps its other results.')
        return named(change, "studies", wanted, **{f: study[f] for f in STUDY_FIELDS} | facts)
    elif wanted != study["name"]:
        # Only its capitals differ, or its only result takes it along.
        facts |= _renamed(change, study, "study", wanted)
    revise(change, "studies", study, facts)
    return study | facts
