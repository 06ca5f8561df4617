"""The hash that chains each entry, with its rows, to the one before."""

import hashlib
import json
from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from json.encoder import encode_basestring_ascii
from typing import IO, Any

import numpy as np
import sqlalchemy as sa

from evidence.errors import LedgerError
from evidence.records.base import Columns, rows_of
from evidence.store import bulk
from evidence.store.schema import CONTENTS, TABLES, entries
from evidence.store.snapshot import Snapshot

Link = tuple[str, Mapping[str, Any]]  # the hash before an entry, and the entry

_ENTRIES_PER_READ = 500
_ROWS_PER_READ = 5_000
_sorted_json = json.JSONEncoder(sort_keys=True).encode
_TEXTS = {(t, c.name) for t in TABLES for c in TABLES[t].c if isinstance(c.type, sa.Text)}


def entry_hash(previous: str, entry: Mapping[str, Any], rows: Mapping[str, Columns]) -> str:
    """SHA-256 of an entry and of its rows by table, each table in key order.

    Every ledger depends on this encoding, so it never changes; docs/ledger.md spells it out. It
    passes over empty columns, which lets a later revision add one.
    """
    return _hashes([(previous, entry)], rows)[0]


def _hashes(links: Sequence[Link], rows: Mapping[str, Columns]) -> list[str]:
    """`entry_hash` for many entries, whose rows are in order of entry. Each column is read once."""
    digests = [hashlib.sha256(_heading(*link)) for link in links]
    for table, columns in sorted(rows.items()):
        spans = [
            (digest.update, *_span(columns, entry["id"]))
            for digest, (_, entry) in zip(digests, links, strict=True)
        ]
        lone = [(update, start) for update, start, stop in spans if stop - start == 1]
        several = [(update, start, stop) for update, start, stop in spans if stop - start > 1]
        for name, values in sorted(columns.items()):
            if not is_filled(values):
                continue
            label = f"{table}.{name}:".encode()
            numbers = b"" if (table, name) in _TEXTS else _number_bytes(values)
            for update, start, stop in several:
                part = values if stop - start == len(values) else values[start:stop]
                if is_filled(part):
                    update(b"%b%d:" % (label, len(part)))
                    for piece in [numbers[8 * start : 8 * stop]] if numbers else _text_bytes(part):
                        update(piece)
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


def is_filled(values: list[Any]) -> bool:
    return bool(values) and (values[0] is not None or values.count(None) < len(values))


def _text_bytes(values: list[Any]) -> Iterator[bytes]:
    """The JSON of a list, in pieces."""
    for start in range(0, len(values), _ROWS_PER_READ):
        inside = json.dumps(values[start : start + _ROWS_PER_READ])[1:-1]
        yield f"{', ' if start else '['}{inside}".encode()
    yield b"]"


def _heading(previous: str, entry: Mapping[str, Any]) -> bytes:
    filled = {name: value for name, value in entry.items() if value is not None and name != "hash"}
    return _sorted_json([previous, filled]).encode()


def _span(columns: Columns, entry: int) -> tuple[int, int]:
    return bisect_left(columns["entry"], entry), bisect_right(columns["entry"], entry)


def _number_bytes(values: list[Any]) -> bytes:
    is_list = type(values) is list  # for which `fromiter` is the quicker
    numbers = np.fromiter(values, np.float64, len(values)) if is_list else np.array(values, float)
    blank = ~np.isfinite(numbers)
    # SQLite would store NaN as empty and PostgreSQL would not, so neither is ever given one.
    if blank.any() and np.count_nonzero(blank) != values.count(None):
        raise ValueError("a stored number must be finite")
    # That leaves infinity to stand for empty. SQLite keeps -0.0 as 0.0.
    return np.where(blank, np.inf, numbers + 0.0).astype("<f8").tobytes()


def breaks(snapshot: Snapshot) -> Iterator[tuple[int, str]]:
    """Each entry at which the chain does not hold, with what is wrong there."""
    query = sa.select(entries).where(entries.c.id + 0 <= snapshot.entry).order_by("id")
    previous, expected = "", 1
    for some in bulk.pieces(snapshot.connection, query, _ENTRIES_PER_READ):
        links = list(zip([previous, *some["hash"]], rows_of(some), strict=False))
        for (_, entry), digest in zip(links, _found(snapshot.connection, links), strict=True):
            if (number := entry["id"]) != expected:
                more = f", with those up to {number - 1}" * (number - 1 > expected)
                yield expected, f"It was deleted outside evidence{more}."
            elif digest != entry["hash"]:
                yield number, "It, or a row that it wrote, was changed outside evidence."
            previous, expected = entry["hash"], number + 1


def _found(connection: sa.Connection, links: Sequence[Link]) -> list[str]:
    """The hashes of these entries as they are now; blank for one that can have none."""
    first, last = links[0][1]["id"], links[-1][1]["id"]
    queries = {table: _rows_between(TABLES[table], first, last) for table in CONTENTS}
    with suppress(TypeError, ValueError):  # SQLite lets an outsider put text or bytes in any column
        if not any(_has_many(connection, query) for query in queries.values()):
            return _hashes(links, {t: bulk.fetch(connection, q) for t, q in queries.items()})
        if len(links) == 1:
            digest = hashlib.sha256(_heading(*links[0]))
            for table, query in sorted(queries.items()):
                for part in _spooled(table, bulk.pieces(connection, query, _ROWS_PER_READ)):
                    digest.update(part)
            return [digest.hexdigest()]
    if not (half := len(links) // 2):
        return [""]
    return _found(connection, links[:half]) + _found(connection, links[half:])


def _spooled(table: str, pieces: Iterable[Columns]) -> Iterator[bytes]:
    """The bytes that `_hashes` takes from one entry's rows, for more rows than memory should hold.

    Rows are read in pieces but hashed by column, so the pieces wait in a temporary file.
    """
    places: dict[str, list[tuple[int, int]]] = defaultdict(list)
    filled, count = set(), 0
    with _temporary_file() as spool:
        for piece in pieces:
            for name, values in piece.items():
                if values.count(None) < len(values):
                    filled.add(name)
                if (table, name) in _TEXTS:
                    part = b", " * bool(count) + json.dumps(values)[1:-1].encode()
                else:
                    part = _number_bytes(values)
                places[name].append((spool.tell(), spool.write(part)))
            count += len(piece["entry"])
        for name in sorted(filled):
            is_text = (table, name) in _TEXTS
            yield f"{table}.{name}:{count}:{'[' * is_text}".encode()
            for start, size in places[name]:
                spool.seek(start)
                yield spool.read(size)
            yield b"]" * is_text


@contextmanager
def _temporary_file() -> Iterator[IO[bytes]]:
    from tempfile import TemporaryFile

    try:
        with TemporaryFile() as file:
            yield file
    except OSError as error:
        raise LedgerError(
            f"Verifying a large entry needs a temporary file: {error.strerror}. Make room in the "
            "temporary folder, or name another in TMPDIR."
        ) from None


def _rows_between(table: sa.Table, first: int, last: int) -> sa.Select[Any]:
    query = sa.select(table).where(table.c.entry.between(first, last))
    return query.order_by(table.c.entry, *table.primary_key)


def _has_many(connection: sa.Connection, query: sa.Select[Any]) -> bool:
    beyond = query.with_only_columns(query.selected_columns.entry).order_by(None)
    return connection.scalar(beyond.offset(_ROWS_PER_READ).limit(1)) is not None
