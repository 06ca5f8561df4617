"""Reading the ledger as it stood at one entry. Rows come back as columns: a list for each name."""

import math
from collections.abc import Collection, Iterable
from dataclasses import dataclass, replace
from functools import cache
from typing import Any, Self

import sqlalchemy as sa

from evidence.records.base import Columns
from evidence.records.fields import UNDONE
from evidence.store import bulk, schema
from evidence.store.schema import TABLES

_MOST_RANGES = 200
_STUDY_COLUMNS = {
    "study": schema.studies.c.name,
    "study_state": schema.studies.c.state,
    **{
        name: schema.studies.c[name]
        for name in ("date", "lab", "citation", "preregistered", "published", "unselected")
    },
}

# One number for each group's n, mean and SD, so that identical groups are cheap to find.
_FINGERPRINTS = {
    f"fingerprint{group}": schema.results.c[f"mean{group}"]
    + sa.func.coalesce(schema.results.c[f"sd{group}"], 0) * math.pi
    + schema.results.c[f"n{group}"] * sa.literal(math.e, sa.Double)
    for group in "12"
}


@dataclass(frozen=True)
class Snapshot:
    connection: sa.Connection
    entry: int
    last_entry: int
    seen: int | None = None  # an earlier entry, at which the names to be looked up were read

    @classmethod
    def latest(cls, connection: sa.Connection) -> Self:
        last = connection.scalar(sa.select(sa.func.max(schema.entries.c.id))) or 0
        return cls(connection, last, last)

    def at(self, entry: int) -> Self:
        return replace(self, entry=entry, seen=None)

    def last_entry_before(self, instant: str) -> int:
        """The last entry up to which all were made before this UTC time; 0 if there is none."""
        entries = schema.entries.c
        first_after = sa.select(sa.func.min(entries.id)).where(entries.at >= instant)
        return (self.connection.scalar(first_after) or self.last_entry + 1) - 1

    def entries(self, ids: Collection[int] | None = None, **having: Collection[str]) -> Columns:
        query = sa.select(schema.entries).where(schema.entries.c.id + 0 <= self.entry)
        return self._fetch(query.order_by("id"), schema.entries, {"id": ids, **having})

    def current(
        self, table: str, columns: Iterable[str] | None = None, **having: Collection[Any] | None
    ) -> Columns:
        """The current version of each thing, retracted ones too, in no promised order.

        A keyword keeps only the rows in which that column has one of the given values.
        """
        source = TABLES[table]
        chosen = source.c if columns is None else [source.c[name] for name in columns]
        return self._fetch(sa.select(*chosen).where(self._is_current(source)), source, having)

    def results(
        self, columns: Iterable[str] | None = None, **having: Collection[Any] | None
    ) -> Columns:
        """Like `current`, with each result's `effect`, `sample`, `study` and study columns."""
        results = schema.results
        known: dict[str, sa.Column[Any]] = {
            **dict(results.c.items()),
            **_STUDY_COLUMNS,
            "effect": schema.effects.c.name,
            "sample": schema.samples.c.name,
        }
        offered = known | _FINGERPRINTS
        chosen = {name: offered[name] for name in (known if columns is None else columns)}
        joined: sa.FromClause = results
        for table, reference in (
            (schema.studies, results.c.study_id),
            (schema.effects, results.c.effect_id),
            (schema.samples, results.c.sample_id),
        ):
            if any(table.c.contains_column(column) for column in chosen.values()):
                # An outer join keeps SQLite reading the results first, and in storage order.
                on = sa.and_(table.c.id == reference, self._is_current(table))
                joined = joined.outerjoin(table, on)
        query = sa.select(*(column.label(name) for name, column in chosen.items()))
        query = query.select_from(joined).where(self._is_current(results))
        return self._fetch(query, results, having)

    def versions(
        self, table: str, columns: Iterable[str] | None = None, **having: Collection[Any] | None
    ) -> Columns:
        """Every row written up to this entry, replaced and undone ones too, in key order."""
        source = TABLES[table]
        chosen = source.c if columns is None else [source.c[name] for name in columns]
        query = sa.select(*chosen).where(source.c.entry + 0 <= self.entry)
        return self._fetch(query.order_by(*source.primary_key), source, having)

    def studies_under(self, keys: Collection[str]) -> Columns:
        """The id, name and key of each version of a study whose key is "KEY: ..." for one of these.

        There may be other studies among them.
        """
        held = schema.studies.c
        query = sa.select(held.id, held.name, held.name_key).where(held.entry + 0 <= self.entry)
        chosen: sa.ColumnElement[bool] = held.name_key.contains(": ")
        # A range is read by index, but only SQLite is sure to sort by code point.
        if self.connection.dialect.name == "sqlite" and len(keys) <= _MOST_RANGES:
            ranges = (held.name_key.between(f"{key}: ", f"{key}:!") for key in keys)
            chosen = sa.or_(sa.false(), *ranges)
        return bulk.fetch(self.connection, query.where(chosen).order_by(held.id + 0, held.entry))

    def names_around(self, table: str, key: str, reach: int = 500) -> list[str]:
        """The names that sort nearest to this key: where a misspelt one is likely to be."""
        source = TABLES[table]
        keys = source.c.name_key
        query = sa.select(source.c.name).where(self._is_current(source)).limit(reach)
        sides = (
            query.where(keys < key).order_by(keys.desc()),
            query.where(keys >= key).order_by(keys),
        )
        return [name for side in sides for name in self.connection.scalars(side)]

    def _is_current(self, table: sa.Table) -> sa.ColumnElement[bool]:
        if self.entry == self.last_entry:
            return _is_latest(table)
        later = _alias(table)
        # "+ 0" keeps the planner off the index on entry, which would match nearly every row.
        written = table.c.entry + 0 <= self.entry
        replaced = _is_replaced(table).where(later.c.entry <= self.entry)
        return sa.and_(table.c.state != UNDONE, written, ~replaced)

    def _fetch(
        self, query: sa.Select[Any], table: sa.Table, having: dict[str, Collection[Any] | None]
    ) -> Columns:
        for name, allowed in having.items():
            if allowed is not None:
                if not allowed:
                    return bulk.empty(query)
                query = query.where(bulk.among(self.connection, table.c[name], allowed))
        return bulk.fetch(self.connection, query)


# Building these takes longer than a small query does.
@cache
def _alias(table: sa.Table) -> sa.FromClause:
    return table.alias()


@cache
def _is_replaced(table: sa.Table) -> sa.Exists:
    later = _alias(table)
    return sa.exists().where(later.c.id == table.c.id, later.c.entry > table.c.entry)


@cache
def _is_latest(table: sa.Table) -> sa.ColumnElement[bool]:
    return sa.and_(table.c.state != UNDONE, ~_is_replaced(table))
