"""Turning a matched batch into the rows of one entry."""

import dataclasses
from collections.abc import Mapping, Sequence
from typing import Any

from evidence.changes import restated
from evidence.changes.match import RESULT_COLUMNS, Match, Status, merged_moderators
from evidence.records.fields import STUDY_FIELDS
from evidence.records.results import Condition
from evidence.store.change import Change
from evidence.store.schema import REFERENCES


def append(
    change: Change,
    found: Match,
    *,
    update: bool = False,
    effects: Mapping[int, Mapping[str, Any]] | None = None,
) -> dict[int, int]:
    """Add the new rows and, with `update`, amend the changed ones. Gives each one's result id.

    `effects` has, by row, the description and so on of an effect that is new to the ledger.
    """
    new = found.rows(Status.NEW)
    changed = found.rows(Status.CHANGED) if update else []
    described = found.batch.described
    moved = [row for row in changed if "sample" in found.differences[row]]
    sample_names = [a or b for a, b in zip(described["sample"], described["study"], strict=True)]
    about = {found.keys["effects"][row]: each for row, each in (effects or {}).items()}
    ids = found.ids_after = {table: dict(known) for table, known in found.ids.items()}
    touched = found.studies.keys() & ids["studies"].keys()
    touched &= {found.keys["studies"][row] for row in new + changed} if touched else set()
    change.revise("studies", {ids["studies"][key]: found.studies[key] for key in touched})
    _name(change, found, "effects", described["effect"], new, about)
    _name(change, found, "studies", described["study"], new, found.studies)
    _name(change, found, "samples", sample_names, new + moved, {})

    result_ids = dict(zip(new, change.new_ids("results", len(new)), strict=True))
    columns = {column: described[name] for name, column in RESULT_COLUMNS.items()}
    columns |= {"outcome": described["outcome"], **found.batch.stored}
    if len(new) < found.batch.size:
        columns = {name: [values[row] for row in new] for name, values in columns.items()}
    for column, table in REFERENCES.items():
        known, keys = ids[table], found.keys[table]
        columns[column] = [known[keys[row]] for row in new]
    change.append("results", {"id": list(result_ids.values()), **columns})

    amendments = {row: _amendment(found, row, ids["samples"]) for row in changed}
    change.revise("results", {found.held[row]["id"]: a for row, a in amendments.items() if a})
    result_ids |= {row: found.held[row]["id"] for row in changed}
    renumbered = {row for row in result_ids if row not in amendments or "input" in amendments[row]}
    conditions = found.batch.conditions
    append_conditions(
        change, {result_ids[row]: conditions[row] for row in renumbered & conditions.keys()}
    )
    restated.record(change, found, new, changed)
    return result_ids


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
    rows: list[int],
    about: Mapping[str, Mapping[str, Any]],
) -> None:
    """Add the effects, studies or samples that these rows are the first to name."""
    known, keys = found.ids_after[table], found.keys[table]
    fresh: dict[str, str] = {}
    for row in rows:
        if keys[row] not in known:
            fresh.setdefault(keys[row], names[row])
    known |= add_names(change, table, fresh, about)


def add_names(
    change: Change, table: str, fresh: Mapping[str, str], about: Mapping[str, Mapping[str, Any]]
) -> dict[str, int]:
    """Add effects, studies or samples, and give their ids. All three mappings are by name key."""
    ids = list(change.new_ids(table, len(fresh)))
    columns: dict[str, list[Any]] = {"id": ids, "name": [*fresh.values()], "name_key": [*fresh]}
    each = [about.get(key, {}) for key in fresh] if about else []
    columns |= {name: [one.get(name) for one in each] for name in set().union(*each)}
    change.append(table, columns)
    return dict(zip(fresh, ids, strict=True))


def _amendment(found: Match, row: int, sample_ids: Mapping[str, int]) -> dict[str, Any]:
    """The columns that a changed row replaces. What the row leaves blank is kept."""
    differences, stored = found.differences[row], found.batch.stored
    if differences.keys() <= set(STUDY_FIELDS):
        return {}
    columns = {c: differences[name][1] for name, c in RESULT_COLUMNS.items() if name in differences}
    if "outcome" in differences:
        columns["outcome"] = differences["outcome"][1]
    if "sample" in differences:
        columns["sample_id"] = sample_ids[found.keys["samples"][row]]
    if stored["input"][row] != found.held[row]["input"] or "details" in differences:
        columns |= {"details": None, **{name: values[row] for name, values in stored.items()}}
    if "moderators" in stored:
        held = found.held[row]["moderators"]
        columns["moderators"] = merged_moderators(held, stored["moderators"][row])
    return columns
