"""Moving many values at once, each database in its own quickest way."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import closing
from itertools import chain, islice
from typing import Any

import orjson
import sqlalchemy as sa

from evidence.records.base import Columns

_ROWS_PER_FETCH = 2_000
_ROWS_PER_INSERT = 100


def among(
    connection: sa.Connection, column: sa.Column[Any], allowed: Collection[Any]
) -> sa.ColumnElement[bool]:
    """`column IN allowed`, with the list as one parameter, so that it may have any length."""
    values = sorted(set(allowed))
    if len(values) == 1:
        return column.in_(values)
    if connection.dialect.name == "postgresql":
        return column == sa.any_(sa.literal(values, sa.ARRAY(column.type)))
    listed = sa.func.json_each(orjson.dumps(values).decode()).table_valued("value")
    return column.in_(sa.select(listed.c.value))


def empty(query: sa.Select[Any]) -> Columns:
    return {str(column.key): [] for column in query.selected_columns}


def fetch(connection: sa.Connection, query: sa.Select[Any]) -> Columns:
    """The rows as columns. They come straight from the driver, which spares an object for each."""
    columns = empty(query)
    with connection.execute(query) as result:
        while rows := result.cursor.fetchmany(_ROWS_PER_FETCH):
            for column, values in zip(columns.values(), zip(*rows, strict=True), strict=True):
                column += _shared(values) if type(values[0]) is str else values
    for name, selected in query.selected_columns.items():
        if isinstance(selected.type, sa.Boolean):  # SQLite has only 0 and 1
            columns[name] = [None if value is None else bool(value) for value in columns[name]]
    return columns


def _shared(texts: Sequence[Any]) -> Iterator[Any]:
    """The same, with one object for each word. The driver makes a new one for every row."""
    return map({}.setdefault, texts, texts)


def pieces(connection: sa.Connection, query: sa.Select[Any], size: int) -> Iterator[Columns]:
    """Like `fetch`, with only so many rows in memory at a time."""
    with connection.execute(query.execution_options(yield_per=size)) as result:
        for rows in result.partitions():
            yield dict(zip(result.keys(), map(list, zip(*rows, strict=True)), strict=True))


def insert(
    connection: sa.Connection, table: str, names: Collection[str], rows: Iterable[Sequence[Any]]
) -> None:
    """Insert tuples through the driver, which spares Core a dict and a pass over every row."""
    quote = connection.dialect.identifier_preparer.quote
    target = f"{quote(table)} ({', '.join(map(quote, names))})"
    cursor: Any
    with closing(connection.connection.cursor()) as cursor:
        if connection.dialect.name == "sqlite":
            # A statement costs more than a row does, so each takes many.
            marks, remaining = f"({','.join('?' * len(names))})", iter(rows)
            while some := list(islice(remaining, _ROWS_PER_INSERT)):
                statement = f"INSERT INTO {target} VALUES {','.join([marks] * len(some))}"
                cursor.execute(statement, list(chain.from_iterable(some)))
            return
        with cursor.copy(f"COPY {target} FROM STDIN") as copy:
            for row in rows:
                copy.write_row(row)
