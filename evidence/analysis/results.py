"""Stored rows as `Result` records."""

import dataclasses
from collections import defaultdict
from collections.abc import Sequence

from evidence.forms.calc import record_fields
from evidence.records.base import Row, from_json, rows_of
from evidence.records.results import Condition, Result
from evidence.store.lookup import is_retracted
from evidence.store.snapshot import Snapshot

_CONDITION = [field.name for field in dataclasses.fields(Condition)]


def results_of(snapshot: Snapshot, rows: Sequence[Row]) -> list[Result]:
    """Records for whole rows of `Snapshot.results`."""
    cells: dict[tuple[int, int], list[Condition]] = defaultdict(list)
    tabled = [row["id"] for row in rows if row["details"]]
    for cell in rows_of(snapshot.versions("conditions", result_id=tabled)):
        cells[cell["result_id"], cell["entry"]].append(Condition(*(cell[n] for n in _CONDITION)))
    return [
        Result(**record_fields(Result, row | _described(row), cells[row["id"], row["entry"]]))
        for row in rows
    ]


def _described(row: Row) -> Row:
    return {
        "primary": row["is_primary"],
        "moderators": from_json(row["moderators"]),
        "retracted": is_retracted(row),
    }
