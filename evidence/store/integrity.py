"""The database's own view of whether a ledger is sound. Each function gives sentences."""

import sqlalchemy as sa

from evidence.store.schema import CONTENTS, TABLES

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
    found = connection.exec_driver_sql("PRAGMA integrity_check").scalars()
    return [f"The file is damaged: {' '.join(fault.split())}." for fault in found if fault != "ok"]


def dangling(connection: sa.Connection) -> list[str]:
    """SQLite enforces foreign keys only for programs that ask it to."""
    if connection.dialect.name != "sqlite":
        return []
    tables = set(connection.exec_driver_sql("PRAGMA foreign_key_check").scalars())
    return [f"The table {table} has rows that belong to no entry." for table in sorted(tables)]


def unguarded(connection: sa.Connection) -> list[str]:
    """The triggers by which the database refuses to change history, where they are missing."""
    dialect = connection.dialect.name
    expected = {f"no_{verb}_{table}" for verb in ("update", "delete") for table in TABLES}
    expected |= {f"no_insert_{table}" for table in (TABLES if dialect == "sqlite" else CONTENTS)}
    missing = sorted(expected - set(connection.exec_driver_sql(_TRIGGERS[dialect]).scalars()))
    return [f"Triggers that protect the history are gone: {', '.join(missing)}."] * bool(missing)
