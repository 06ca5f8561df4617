"""Copies of a whole ledger. They keep its revision, so they can be made before a migration."""

import shutil
import sqlite3
from collections.abc import Iterable

import sqlalchemy as sa

from evidence.errors import LedgerError
from evidence.store import bulk, drafts, migrate
from evidence.store.backend import Backend
from evidence.store.sqlite import SqliteFile

_ROWS_PER_FETCH = 5_000
_TAKEN = "{} exists already, and is not written over. Name a new file."


def copy(
    source: Backend, connection: sa.Connection, target: Backend, spares: Iterable[str] = ()
) -> str:
    """Copy what the source's reading connection sees. The copy appears whole or not at all.

    It gives the copy's name: the target's or, if that is taken, the first free one of `spares`.
    """
    if not isinstance(target, SqliteFile):
        _copy_rows(source, connection, target)
        return target.name
    files = (file for each in ([target], map(SqliteFile, spares)) for file in each)
    if not spares:
        _refuse_taken(target)
    try:
        with drafts.folder_in(target.path.parent) as folder:
            draft = SqliteFile(folder / "copy", target.name)
            if isinstance(source, SqliteFile):
                source.copy_pages(connection, draft)
                # As private as the original, but the copy of a read-only ledger is for writing.
                shutil.copymode(source.path, draft.path)
                draft.path.chmod(draft.path.stat().st_mode | 0o600)
            else:
                draft.make_room()
                _copy_rows(source, connection, draft)
            for file in filter(_reserved, files):
                draft.path.replace(file.path)
                return file.name
    except (OSError, sqlite3.Error) as error:
        cause = getattr(error, "strerror", error)
        raise LedgerError(f"Cannot write {target.name}: {cause}.") from None
    raise LedgerError(_TAKEN.format(target.name))


def _reserved(file: SqliteFile) -> bool:
    """Take the name if it is free. Of several who try at once, one succeeds."""
    if file.journal.exists():
        return False
    try:
        file.path.touch(exist_ok=False)
    except FileExistsError:
        return False
    return True


def _refuse_taken(target: SqliteFile) -> None:
    if target.is_there():
        raise LedgerError(_TAKEN.format(target.name))
    if target.journal.exists():
        # SQLite would play it back into the copy.
        raise LedgerError(
            f"{target.name}-journal is left from an earlier ledger of that name. Move it to where "
            "that ledger went, or choose another name."
        )


def _copy_rows(source: Backend, connection: sa.Connection, target: Backend) -> None:
    revision = migrate.stored_revision(connection, source.name)
    assert revision is not None
    with target.transaction("migrate") as into:
        if migrate.stored_revision(into, target.name) is not None:
            raise LedgerError(
                f"{target.name} holds a ledger already. Name an empty database, or add to that "
                "ledger with evidence merge."
            )
        migrate.upgrade(into, revision)
        made = sa.MetaData()
        made.reflect(into, only=lambda name, _: name != "alembic_version")
        # Entries come last, because each closes its rows.
        for table in reversed(made.sorted_tables):
            query = sa.select(table).order_by(*table.primary_key)
            rows = connection.execute(query.execution_options(yield_per=_ROWS_PER_FETCH))
            bulk.insert(into, table.name, table.c.keys(), rows)
