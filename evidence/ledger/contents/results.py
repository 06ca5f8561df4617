"""Stored rows as `Calculation` and `Result` records."""

import dataclasses
from collections import defaultdict
from collections.abc import Sequence
from typing import Any

from evidence.ledger.lookup import Row, from_json, is_retracted, rows_of
from evidence.records.results import Calculation, Condition, LogRatios, Result
from evidence.store.snapshot import Snapshot

_RATIOS = [field.name for field in dataclasses.fields(LogRatios)]
_CONDITION = [field.name for field in dataclasses.fields(Condition)]


def calculation_of(row: Row, conditions: Sequence[Condition]) -> Calculation:
    return Calculation(**_fields(Calculation, row, conditions))


def results_of(snapshot: Snapshot, rows: Sequence[Row]) -> list[Result]:
    """Records for whole rows of `Snapshot.results`."""
    cells: dict[tuple[int, int], list[Condition]] = defaultdict(list)
    tabled = [row["id"] for row in rows if row["details"]]
    for cell in rows_of(snapshot.versions("conditions", result_id=tabled)):
        cells[cell["result_id"], cell["entry"]].append(Condition(*(cell[n] for n in _CONDITION)))
    return [
        Result(**_fields(Result, row | _described(row), cells[row["id"], row["entry"]]))
        for row in rows
    ]


def _described(row: Row) -> Row:
    return {
        "primary": row["is_primary"],
        "moderators": from_json(row["moderators"]),
        "retracted": is_retracted(row),
    }


def _fields(kind: type[Calculation], row: Row, conditions: Sequence[Condition]) -> dict[str, Any]:
    details = from_json(row["details"])
    n = row["n"]
    row = row | {
        "n": int(n) if n is not None and n.is_integer() else n,
        "log_lr": LogRatios(*(row[f"log_lr_{name}"] for name in _RATIOS)),
        "conditions": tuple(conditions) or _plain_conditions(row),
        "assumptions": (*details.get("assumptions", ()), *(row["assumptions"] or "").splitlines()),
        "input": from_json(row["input"]),
        "details": details,
    }
    return {each.name: row[each.name] for each in dataclasses.fields(kind) if each.name in row}


def _plain_conditions(row: Row) -> tuple[Condition, ...]:
    """The one or two conditions of a summary form. Model 2 fits each mean exactly."""
    n1, mean1, sd1, n2, mean2, sd2 = (row[c] for c in ("n1", "mean1", "sd1", "n2", "mean2", "sd2"))
    if mean1 is None:
        return ()
    if mean2 is None:
        return (Condition("1", n1, mean1, sd1, from_json(row["input"]).get("null", 0.0), mean1),)
    shared = (n1 * mean1 + n2 * mean2) / (n1 + n2)
    return Condition("1", n1, mean1, sd1, shared, mean1), Condition(
        "2", n2, mean2, sd2, shared, mean2
    )
