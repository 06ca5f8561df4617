"""Appending one entry, with the rows that belong to it."""

import uuid
from collections import defaultdict
from collections.abc import Mapping, Sequence
from datetime import UTC, datetime
from itertools import pairwise, starmap
from operator import le
from typing import Any

import sqlalchemy as sa

from evidence.records.base import Columns
from evidence.records.fields import ACTIVE
from evidence.store import bulk, chain, schema
from evidence.store.schema import TABLES
from evidence.store.snapshot import Snapshot


class Change:
    """Rows gathered for the next entry. `before` reads the ledger without them.

    `heading` holds the entry's own columns, such as its author.
    """

    def __init__(self, before: Snapshot, **heading: str | None) -> None:
        self.before = before
        self.heading = heading
        self.entry = before.entry + 1
        self.written = False
        self._pending: dict[str, list[Columns]] = defaultdict(list)
        self._last_ids: dict[str, int] = {}
        self._constants: dict[int, tuple[list[str], list[int]]] = {}  # shared by tables of a size

    def __bool__(self) -> bool:
        """Whether it has any rows."""
        return bool(self._pending)

    def new_ids(self, table: str, count: int) -> range:
        if table not in self._last_ids:
            highest = sa.select(sa.func.max(TABLES[table].c.id))
            self._last_ids[table] = self.before.connection.scalar(highest) or 0
        self._last_ids[table] += count
        return range(self._last_ids[table] - count + 1, self._last_ids[table] + 1)

    def append(self, table: str, columns: Mapping[str, list[Any]]) -> None:
        """Add whole rows. A column that is left out is empty, and `state` is active."""
        if size := _size(columns):
            if size not in self._constants:
                self._constants[size] = [ACTIVE] * size, [self.entry] * size
            states, entries = self._constants[size]
            state = {"state": states} if "state" in TABLES[table].c else {}
            self._pending[table].append({**state, **columns, "entry": entries})

    def named(self, table: str) -> dict[str, int]:
        """The ids of the effects, studies or samples that have been gathered, by name key."""
        parts = self._pending.get(table, ())
        return {key: at for p in parts for key, at in zip(p["name_key"], p["id"], strict=True)}

    def append_rows(self, table: str, rows: Sequence[Mapping[str, Any]]) -> None:
        if rows:
            self.append(table, {name: [row[name] for row in rows] for name in rows[0]})

    def revise(self, table: str, changes: Mapping[int, Mapping[str, Any]]) -> None:
        """Add a version of each of these ids that differs from the current one as given.

        A result keeps its conditions unless its `input` is among the changes.
        """
        rows = self.before.current(table, id=changes)
        for at, identity in enumerate(rows["id"]):
            for name, value in changes[identity].items():
                rows[name][at] = value
        if table == "results":
            versions = zip(rows["id"], rows["entry"], strict=True)
            self.carry_conditions({i: e for i, e in versions if "input" not in changes[i]})
        self.append(table, rows)

    def write(self) -> Snapshot:
        """Write the entry, and read the ledger with it. Until the commit, an error undoes it."""
        connection = self.before.connection
        entry = {"id": self.entry, "uid": uuid.uuid4().hex, "at": now(), **self.heading}
        rows = {name: _joined(name, parts) for name, parts in self._pending.items()}
        self.written = True
        previous = self.before.entries([self.before.entry])["hash"]
        digest = chain.entry_hash(previous[0] if previous else "", entry, rows)
        for name, columns in rows.items():
            bulk.insert(connection, name, columns.keys(), zip(*columns.values(), strict=True))
        connection.execute(schema.entries.insert(), {**entry, "hash": digest})
        after = Snapshot(connection, self.entry, self.entry)
        self.before = after.at(self.before.entry)  # which is no longer the latest
        return after

    def carry_conditions(self, versions: Mapping[int, int]) -> None:
        """Give each of these results the conditions that it had in the given entry."""
        rows = self.before.versions("conditions", result_id=versions)
        pairs = zip(rows["result_id"], rows["entry"], strict=True)
        kept = [at for at, (identity, entry) in enumerate(pairs) if versions[identity] == entry]
        self.append("conditions", {name: [rows[name][at] for at in kept] for name in rows})


def now() -> str:
    return datetime.now(UTC).strftime("%Y-%m-%dT%H:%M:%S.%fZ")


def _size(columns: Mapping[str, list[Any]]) -> int:
    return len(next(iter(columns.values()), ()))


def _joined(table: str, parts: list[Columns]) -> Columns:
    """The parts as one set of columns in key order, without the columns that are empty."""
    joined: Columns = {}
    for name in TABLES[table].c.keys():  # noqa: SIM118 (iterating gives columns, not names)
        given = [part.get(name) for part in parts]
        if any(chain.is_filled(values) for values in given if values):
            pieces = [v or [None] * _size(part) for v, part in zip(given, parts, strict=True)]
            values = pieces[0] if len(pieces) == 1 else [v for piece in pieces for v in piece]
            joined[name] = values
    key_columns = [joined[key.name] for key in TABLES[table].primary_key]
    if all(starmap(le, pairwise(zip(*key_columns, strict=True)))):
        return joined
    keys = list(zip(*key_columns, strict=True))
    order = sorted(range(len(keys)), key=keys.__getitem__)
    return {name: [values[at] for at in order] for name, values in joined.items()}
