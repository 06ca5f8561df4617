"""The hash that chains each entry, with its rows, to the one before."""

import hashlib
import json
from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Mapping, Sequence
from json.encoder import encode_basestring_ascii
from typing import Any

import numpy as np
import sqlalchemy as sa

from evidence.records.base import Columns, rows_of
from evidence.store import bulk
from evidence.store.schema import CONTENTS, TABLES
from evidence.store.snapshot import Snapshot

_ENTRIES_PER_READ = 500
_sorted_json = json.JSONEncoder(sort_keys=True).encode
_TEXTS = {(t, c.name) for t in TABLES for c in TABLES[t].c if isinstance(c.type, sa.Text)}


def entry_hash(previous: str, entry: Mapping[str, Any], rows: Mapping[str, Columns]) -> str:
    """SHA-256 of an entry and of its rows by table, each table in key order.

    Every ledger depends on this encoding, so it never changes; docs/ledger.md spells it out. It
    passes over empty columns, which lets a later revision add one.
    """
    return _hashes([(previous, entry)], rows)[0]


def _hashes(
    links: Sequence[tuple[str, Mapping[str, Any]]], rows: Mapping[str, Columns]
) -> list[str]:
    """`entry_hash` for many entries, whose rows are in order of entry. Each column is read once."""
    headings = (
        [previous, {name: v for name, v in entry.items() if v is not None and name != "hash"}]
        for previous, entry in links
    )
    digests = [hashlib.sha256(_sorted_json(heading).encode()) for heading in headings]
    for table, columns in sorted(rows.items()):
        spans = [
            (digest.update, *_span(columns, entry["id"]))
            for digest, (_, entry) in zip(digests, links, strict=True)
        ]
        lone = [(update, start) for update, start, stop in spans if stop - start == 1]
        several = [(update, start, stop) for update, start, stop in spans if stop - start > 1]
        for name, values in sorted(columns.items()):
            if values.count(None) == len(values):
                continue
            label = f"{table}.{name}:".encode()
            numbers = b"" if (table, name) in _TEXTS else _number_bytes(values)
            for update, start, stop in several:
                if (part := values[start:stop]).count(None) < len(part):
                    update(b"%b%d:" % (label, len(part)))
                    update(numbers[8 * start : 8 * stop] or json.dumps(part).encode())
            # The same for one row, as most entries have, in a third of the time.
            label += b"1:"
            for update, at in lone:
                if (value := values[at]) is None:
                    continue
                if numbers:
                    update(label + numbers[8 * at : 8 * at + 8])
                else:
                    update(b"%b[%b]" % (label, encode_basestring_ascii(value).encode()))
    return [digest.hexdigest() for digest in digests]


def _span(columns: Columns, entry: int) -> tuple[int, int]:
    return bisect_left(columns["entry"], entry), bisect_right(columns["entry"], entry)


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
    entries = list(rows_of(snapshot.entries()))
    links = list(zip(["", *(entry["hash"] for entry in entries)], entries, strict=False))
    expected = 1
    for start in range(0, len(links), _ENTRIES_PER_READ):
        some = links[start : start + _ENTRIES_PER_READ]
        for (_, entry), digest in zip(some, _found(snapshot, some), strict=True):
            if (number := entry["id"]) != expected:
                more = f", with those up to {number - 1}" * (number - 1 > expected)
                yield expected, f"It was deleted outside evidence{more}."
            elif digest != entry["hash"]:
                yield number, "It, or a row that it wrote, was changed outside evidence."
            expected = number + 1


def _found(snapshot: Snapshot, links: Sequence[tuple[str, Mapping[str, Any]]]) -> list[str]:
    """The hashes of these entries as they are now; blank for one that can have none."""
    first, last = links[0][1]["id"], links[-1][1]["id"]
    written = {table: _rows_between(snapshot, table, first, last) for table in CONTENTS}
    try:
        return _hashes(links, written)
    except (TypeError, ValueError):  # SQLite lets an outsider put text or bytes in any column
        if not (half := len(links) // 2):
            return [""]
    return _found(snapshot, links[:half]) + _found(snapshot, links[half:])


def _rows_between(snapshot: Snapshot, table: str, first: int, last: int) -> Columns:
    source = TABLES[table]
    query = sa.select(source).where(source.c.entry.between(first, last))
    return bulk.fetch(snapshot.connection, query.order_by(source.c.entry, *source.primary_key))
