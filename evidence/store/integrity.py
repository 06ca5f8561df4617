"""The database's own view of whether a ledger is sound. Its faults are given as sentences."""

import random

import sqlalchemy as sa

from evidence.store.schema import CONTENTS, TABLES

_PLACES = 32
# Up to this size a file is checked whole before each write, in hundredths of a second.
_ALWAYS_CHECKED_BYTES = 4 << 20
_TRIGGERS = {
    "sqlite": "SELECT name FROM sqlite_master WHERE type = 'trigger'",
    "postgresql": (
        "SELECT tgname FROM pg_trigger WHERE tgenabled <> 'D' AND pg_table_is_visible(tgrelid)"
    ),
}


def damage(connection: sa.Connection) -> list[str]:
    """A server looks after its own pages, so only a file is checked."""
    if connection.dialect.name != "sqlite":
        return []
    # Not quick_check: through a damaged index, a write would miss what is there, and repeat it.
    found = connection.exec_driver_sql("PRAGMA integrity_check").scalars()
    return [f"The file is damaged: {' '.join(fault.split())}." for fault in found if fault != "ok"]


def probe(connection: sa.Connection) -> list[str]:
    """Like `damage`, in a time that does not grow with the ledger.

    Of a large file it visits both ends of every table and index, and places between that differ
    from one call to the next, so that damage there raises.
    """
    if connection.dialect.name != "sqlite":
        return []
    size = "SELECT page_count * page_size FROM pragma_page_count, pragma_page_size"
    if connection.exec_driver_sql(size).scalar_one() <= _ALWAYS_CHECKED_BYTES:
        return damage(connection)
    places = str([(place + random.random()) / _PLACES for place in range(_PLACES)])
    for name, table in TABLES.items():
        keys = [table.primary_key.columns[0], *(index.columns[0] for index in table.indexes)]
        visits = []
        for key in [key.name for key in keys] + ["rowid"] * (name == "results"):
            highest = f"(SELECT max({key}) FROM {name})"
            near = f"(SELECT {key} FROM {name} WHERE {key} >= value * {highest} ORDER BY 1 LIMIT 1)"
            visits += [f"(SELECT min({key}) FROM {name})", highest, f"count({near})"]
        connection.exec_driver_sql(f"SELECT {', '.join(visits)} FROM json_each(?)", (places,)).all()
    return []


def dangling(connection: sa.Connection) -> list[str]:
    """SQLite enforces foreign keys only for programs that ask it to."""
    if connection.dialect.name != "sqlite":
        return []
    tables = set(connection.exec_driver_sql("PRAGMA foreign_key_check").scalars())
    return [f"The table {table} has rows that belong to no entry." for table in sorted(tables)]


def unguarded(connection: sa.Connection) -> list[str]:
    """The triggers by which the database refuses to change history, where they are missing."""
    dialect = connection.dialect.name
    held = TABLES.keys() & sa.inspect(connection).get_table_names()  # an older format has fewer
    expected = {f"no_{verb}_{table}" for verb in ("update", "delete") for table in held}
    expected |= {f"no_insert_{t}" for t in held if dialect == "sqlite" or t in CONTENTS}
    missing = sorted(expected - set(connection.exec_driver_sql(_TRIGGERS[dialect]).scalars()))
    return [f"Triggers that protect the history are gone: {', '.join(missing)}."] * bool(missing)
