"""What an export carries besides fields: effects' descriptions, tables' summaries, retractions."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import orjson

from evidence.changes.effect import parse_changes
from evidence.changes.match import Match, Status
from evidence.errors import Fault, InputError, Problem
from evidence.files.results.names import EFFECT_DETAILS
from evidence.forms.batch import Batch
from evidence.records import values
from evidence.records.base import Columns, rows_of, to_json
from evidence.records.fields import ACTIVE, RETRACTED, checked
from evidence.records.results import Condition
from evidence.store.change import Change

_STATE = values.choice((ACTIVE, RETRACTED), {})


def attach(batch: Batch, columns: Columns) -> tuple[Batch, dict[int, dict[str, Any]]]:
    """The batch with its tables' summaries, and by row what is said of the row's effect."""
    effects, conditions, problems = {}, {}, list(batch.problems)
    stored: list[str | None] = [None] * batch.size
    states = [ACTIVE] * batch.size
    for row, cells in enumerate(zip(*columns.values(), strict=True)):
        given = {name: cell for name, cell in zip(columns, cells, strict=True) if cell is not None}
        try:
            if about := effect_details(given):
                effects[row] = about
            if "result_state" in given:
                states[row] = checked("result_state", _STATE, given["result_state"])
            if "table_summary" in given:
                stored[row], conditions[row] = _summary(given["table_summary"])
        except InputError as error:
            problems.append(Problem(row, "", str(error), Fault.UNREADABLE))
    batch = replace(batch, problems=problems, conditions=conditions)
    if RETRACTED in states:
        batch = batch.with_stored(state=states)
    return (batch.with_stored(details=stored) if conditions else batch), effects


def follow_measures(change: Change, found: Match, effects: Mapping[int, Mapping[str, Any]]) -> None:
    """An effect that the ledger holds takes the file's measure, if it has no counts yet."""
    known, keys = found.ids["effects"], found.keys["effects"]
    stated = {
        known[keys[row]]: {"counts_as": about["counts_as"]}
        for row, about in effects.items()
        if "counts_as" in about and keys[row] in known and found.statuses[row] is Status.NEW
    }
    counted = change.before.current("results", ["effect_id"], effect_id=stated, form=["counts"])
    held = rows_of(change.before.current("effects", id=stated.keys() - counted["effect_id"]))
    change.revise("effects", {e["id"]: stated[e["id"]] for e in held if e["counts_as"] is None})


def effect_details(row: Mapping[str, Any]) -> dict[str, Any]:
    return parse_changes({n.removeprefix("effect_"): row[n] for n in EFFECT_DETAILS if n in row})


def _summary(text: str) -> tuple[str | None, list[Condition]]:
    def optional(read: Any, value: object) -> Any:
        return None if value is None else read(value)

    try:
        details, cells = orjson.loads(text)
        " ".join(details.get("assumptions", ()))  # fails unless they are sentences
        return to_json(details), [
            Condition(
                values.name(name),
                optional(values.count, n),
                values.number(mean),
                *(optional(values.number, each) for each in (sd, fit1, fit2)),
            )
            for name, n, mean, sd, fit1, fit2 in cells
        ]
    except (ValueError, TypeError, AttributeError):
        raise InputError('"table_summary" is not as it was exported. Empty that cell.') from None
