"""Turning a matched batch into the rows of one entry."""

import dataclasses
from array import array
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from evidence.changes import restated
from evidence.changes.match import RESULT_COLUMNS, Match, Status, merged_moderators
from evidence.records.fields import STUDY_FIELDS
from evidence.records.numbers import Numbers
from evidence.records.results import Condition
from evidence.store.change import Change


def append(change: Change, found: Match, *, update: bool = False) -> dict[int, int]:
    """Add the new rows and, with `update`, amend the changed ones. Gives each one's result id."""
    added = append_many(change, found, update=update, effects={})
    amended = found.rows(Status.CHANGED) if update else []
    ids = dict(zip(found.rows(Status.NEW), added, strict=True))
    return ids | {row: found.held[row]["id"] for row in amended}


def append_many(
    change: Change, found: Match, *, update: bool, effects: Mapping[int, Mapping[str, Any]]
) -> range:
    """`append`, giving only the new ids. `effects` has, by row, what is said of a new effect."""
    described, size = found.batch.described, found.batch.size
    new = range(size) if found.statuses.count(Status.NEW) == size else found.rows(Status.NEW)
    changed = found.rows(Status.CHANGED) if update else []
    moved = [row for row in changed if "sample" in found.differences[row]]
    samples = described["study"]
    if any(described["sample"]):
        samples = [a or b for a, b in zip(described["sample"], samples, strict=True)]
    about = {found.keys["effects"][row]: each for row, each in effects.items()}
    held = found.ids["studies"]
    touched = {key for key in held if key in found.studies}
    touched &= {found.keys["studies"][row] for row in (*new, *changed)} if touched else set()
    change.revise("studies", {held[key]: found.studies[key] for key in touched})

    columns: dict[str, Any] = {c: described[name] for name, c in RESULT_COLUMNS.items()}
    columns |= {"outcome": described["outcome"], **found.batch.stored}
    if len(new) < size:
        columns = {name: [values[row] for row in new] for name, values in columns.items()}
    columns["effect_id"] = _name(change, found, "effects", described["effect"], new, about)
    columns["study_id"] = _name(change, found, "studies", described["study"], new, found.studies)
    sample_ids = _name(change, found, "samples", samples, [*new, *moved] if moved else new, {})
    columns["sample_id"] = sample_ids[: len(new)] if moved else sample_ids
    columns["id"] = added = change.new_ids("results", len(new))
    change.append("results", columns)

    moves = dict(zip(moved, sample_ids[len(new) :], strict=True))
    amendments = {row: _amendment(found, row, moves) for row in changed}
    change.revise("results", {found.held[row]["id"]: a for row, a in amendments.items() if a})
    if conditions := found.batch.conditions:
        ids = dict(zip(new, added, strict=True))
        ids |= {row: found.held[row]["id"] for row in changed if "input" in amendments[row]}
        append_conditions(change, {ids[row]: conditions[row] for row in conditions if row in ids})
    restated.record(change, found, new, changed)
    return added


def append_conditions(change: Change, by_result: Mapping[int, Sequence[Condition]]) -> None:
    rows = [
        {"result_id": result, "position": position, **dataclasses.asdict(condition)}
        for result, conditions in by_result.items()
        for position, condition in enumerate(conditions, 1)
    ]
    if rows:
        change.append("conditions", {name: [row[name] for row in rows] for name in rows[0]})


def _name(
    change: Change,
    found: Match,
    table: str,
    names: list[str],
    rows: Sequence[int],
    about: Mapping[str, Mapping[str, Any]],
) -> Numbers:
    """Each row's effect, study or sample by id, adding those that the rows are first to name."""
    known, keys = dict(found.ids[table]), found.keys[table]
    first = change.new_ids(table, 0).start
    if (
        not known and rows == range(len(keys)) and len(keys) == len(set(keys))
    ):  # Each row has a name of its own.
        add_names(change, table, names, keys, about)
        return Numbers(np.arange(first, first + len(rows), dtype=float), whole=True)
    fresh: dict[str, list[str]] = {"name": [], "name_key": []}
    ids = array("d")
    for row in rows:
        if (identity := known.get(key := keys[row])) is None:
            identity = known[key] = first + len(fresh["name"])
            fresh["name"].append(names[row])
            fresh["name_key"].append(key)
        ids.append(identity)
    del known  # In a long import, memory is at its peak here.
    add_names(change, table, fresh["name"], fresh["name_key"], about)
    return Numbers(np.asarray(ids), whole=True)


def add_names(
    change: Change,
    table: str,
    names: list[str],
    keys: list[str],
    about: Mapping[str, Mapping[str, Any]],
) -> None:
    """Add effects, studies or samples. `about` has their other columns, by name key."""
    columns: dict[str, Any] = {"id": change.new_ids(table, len(keys)), "name": names}
    each = [about.get(key, {}) for key in keys] if about else []
    columns |= {name: [one.get(name) for one in each] for name in set().union(*each)}
    change.append(table, columns | {"name_key": names if keys == names else keys})


def _amendment(found: Match, row: int, sample_ids: Mapping[int, int]) -> dict[str, Any]:
    """The columns that a changed row replaces. What the row leaves blank is kept."""
    differences, stored = found.differences[row], found.batch.stored
    if differences.keys() <= set(STUDY_FIELDS):
        return {}
    columns = {c: differences[name][1] for name, c in RESULT_COLUMNS.items() if name in differences}
    if "outcome" in differences:
        columns["outcome"] = differences["outcome"][1]
    if "sample" in differences:
        columns["sample_id"] = sample_ids[row]
    if stored["input"][row] != found.held[row]["input"] or "details" in differences:
        columns |= {"details": None, **{name: values[row] for name, values in stored.items()}}
    if "moderators" in stored:
        held = found.held[row]["moderators"]
        columns["moderators"] = merged_moderators(held, stored["moderators"][row])
    return columns
