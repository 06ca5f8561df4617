"""The hash that chains each entry, with its rows, to the one before."""

import hashlib
import json
from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np
import sqlalchemy as sa

from evidence.records.base import Columns
from evidence.store import bulk
from evidence.store.schema import CONTENTS, TABLES
from evidence.store.snapshot import Snapshot

_ENTRIES_PER_READ = 200
_TEXTS = {(t, c.name) for t in TABLES for c in TABLES[t].c if isinstance(c.type, sa.Text)}


def entry_hash(previous: str, entry: Mapping[str, Any], rows: Mapping[str, Columns]) -> str:
    """SHA-256 of an entry and of its rows by table, each table in key order.

    Every ledger depends on this encoding, so it never changes; docs/ledger.md spells it out. It
    passes over empty columns, which lets a later revision add one.
    """
    heading = {name: value for name, value in entry.items() if value is not None and name != "hash"}
    digest = hashlib.sha256(json.dumps([previous, heading], sort_keys=True).encode())
    for table in sorted(rows):
        for name, values in sorted(rows[table].items()):
            if values.count(None) < len(values):
                digest.update(f"{table}.{name}:{len(values)}:".encode())
                is_text = (table, name) in _TEXTS
                digest.update(json.dumps(values).encode() if is_text else _number_bytes(values))
    return digest.hexdigest()


def _number_bytes(values: list[Any]) -> bytes:
    numbers = np.array(values, dtype=np.float64)
    blank = ~np.isfinite(numbers)
    # SQLite would store NaN as empty and PostgreSQL would not, so neither is ever given one.
    if np.count_nonzero(blank) != values.count(None):
        raise ValueError("a stored number must be finite")
    # That leaves infinity to stand for empty. SQLite keeps -0.0 as 0.0.
    return np.where(blank, np.inf, numbers + 0.0).astype("<f8").tobytes()


def breaks(snapshot: Snapshot) -> Iterator[tuple[int, str]]:
    """Each entry at which the chain does not hold, with what is wrong there."""
    entries = snapshot.entries()
    previous, expected = "", 1
    for start in range(0, len(entries["id"]), _ENTRIES_PER_READ):
        ids = entries["id"][start : start + _ENTRIES_PER_READ]
        written = {table: _rows_between(snapshot, table, ids[0], ids[-1]) for table in CONTENTS}
        for at, number in enumerate(ids, start):
            entry = {name: values[at] for name, values in entries.items()}
            if number != expected:
                more = f", with those up to {number - 1}" * (number - 1 > expected)
                yield expected, f"It was deleted outside evidence{more}."
            elif not _holds(previous, entry, written):
                yield number, "It, or a row that it wrote, was changed outside evidence."
            previous, expected = entry["hash"], number + 1


def _rows_between(snapshot: Snapshot, table: str, first: int, last: int) -> Columns:
    source = TABLES[table]
    query = sa.select(source).where(source.c.entry.between(first, last))
    return bulk.fetch(snapshot.connection, query.order_by(source.c.entry, *source.primary_key))


def _holds(previous: str, entry: Mapping[str, Any], written: Mapping[str, Columns]) -> bool:
    rows = {}
    try:
        for table, columns in written.items():
            start, stop = (
                cut(columns["entry"], entry["id"]) for cut in (bisect_left, bisect_right)
            )
            if start < stop:
                rows[table] = {name: values[start:stop] for name, values in columns.items()}
        return bool(entry_hash(previous, entry, rows) == entry["hash"])
    except (TypeError, ValueError):  # SQLite lets an outsider put text or bytes in any column
        return False
