"""Reading a ledger of an older format where it lies, as if it had been migrated.

A revision adds only tables and columns that are empty for old entries. So each query is given
stand-ins for the tables that lack something, and the ledger is neither changed nor copied.
"""

import sqlite3

import sqlalchemy as sa

from evidence.store.schema import TABLES


def read_as_current(connection: sa.Connection) -> None:
    """For as long as this connection is open."""
    held = set(sa.inspect(connection).get_table_names())
    stand_ins = [
        _stand_in(connection, table, exists=name in held) for name, table in TABLES.items()
    ]
    if not any(stand_ins):
        return
    opening = f"WITH {', '.join(filter(None, stand_ins))} "

    @sa.event.listens_for(connection, "before_cursor_execute", retval=True, named=True)
    def _(statement: str, parameters: object, **_: object) -> tuple[str, object]:
        return opening * statement.startswith("SELECT") + statement, parameters


def _stand_in(connection: sa.Connection, table: sa.Table, *, exists: bool) -> str | None:
    dialect = connection.dialect
    is_file = dialect.name == "sqlite"
    quote = dialect.identifier_preparer.quote
    source = "main." * is_file + quote(table.name)
    held = list(
        connection.exec_driver_sql(f"SELECT * FROM {source} LIMIT 0").keys() if exists else ()
    )
    blanks = ", ".join(
        f"CAST(NULL AS {column.type.compile(dialect)}) AS {quote(column.name)}"
        for column in table.c
        if column.name not in held
    )
    if not blanks:
        return None
    rows = f"SELECT *, {blanks} FROM {source}" if exists else f"SELECT {blanks} WHERE 1 = 0"
    # Without the hint, the whole table is copied for each query. Older SQLite never does that.
    hint = "" if is_file and sqlite3.sqlite_version_info < (3, 35) else "NOT MATERIALIZED"
    return f"{quote(table.name)} AS {hint} ({rows})"
