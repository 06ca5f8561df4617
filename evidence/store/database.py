"""Opening a ledger, and the transactions in which it is read and written."""

import os
import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import sqlalchemy as sa

from evidence.errors import LedgerError
from evidence.store import migrate
from evidence.store.change import Change
from evidence.store.snapshot import Snapshot

# Writers queue for as long as the largest import could hold the lock.
LOCK_WAIT_SECONDS = 600


class Database:
    def __init__(self, location: str | os.PathLike[str]) -> None:
        self.name = os.fspath(location)
        self._path = Path(self.name.removeprefix("sqlite:///")).expanduser().absolute()
        self._engine = sa.create_engine(
            "sqlite://", creator=self._connect, poolclass=sa.NullPool, isolation_level="AUTOCOMMIT"
        )

    def exists(self) -> bool:
        """Whether there is a ledger here. Something that is not a ledger raises."""
        if not self._path.exists():
            return False
        with self._transaction("BEGIN") as connection:
            return migrate.stored_revision(connection, self.name) is not None

    def create(self) -> bool:
        """Make the ledger if it is not there, and say whether this call made it."""
        if self.exists():
            return False
        try:
            # Not Path.touch: closing any other handle on the file would drop SQLite's locks.
            sqlite3.connect(self._path).close()
        except sqlite3.Error:
            raise LedgerError(
                f"Cannot create {self.name}: its folder is missing or not writable."
            ) from None
        with self._transaction("BEGIN IMMEDIATE") as connection:
            # Another process may have made it while this one waited for the lock.
            if created := migrate.stored_revision(connection, self.name) is None:
                migrate.upgrade(connection)
        return created

    @contextmanager
    def reading(self) -> Iterator[Snapshot]:
        """The ledger as it stands, unchanged for as long as the block runs."""
        with self._ledger("BEGIN") as connection:
            yield Snapshot.latest(connection)

    @contextmanager
    def writing(self, action: str, author: str, reason: str | None = None) -> Iterator[Change]:
        """One entry. It is written whole when the block ends, unless it is empty or raises."""
        with self._ledger("BEGIN IMMEDIATE", "PRAGMA foreign_keys = ON") as connection:
            change = Change(Snapshot.latest(connection))
            yield change
            change.write(action, author, reason)

    @contextmanager
    def _ledger(self, begin: str, *before: str) -> Iterator[sa.Connection]:
        missing = LedgerError(
            f"There is no ledger at {self.name}. Start one with evidence log, import or init, "
            "or name another with `db`."
        )
        if not self._path.exists():
            raise missing
        with self._transaction(begin, *before) as connection:
            if migrate.stored_revision(connection, self.name) is None:
                raise missing
            yield connection

    @contextmanager
    def _transaction(self, begin: str, *before: str) -> Iterator[sa.Connection]:
        try:
            # Closing the connection rolls back whatever was not committed.
            with self._engine.connect() as connection:
                for statement in (*before, begin):
                    connection.exec_driver_sql(statement)
                yield connection
                connection.exec_driver_sql("COMMIT")
        except sa.exc.DBAPIError as error:
            raise LedgerError(f"Cannot use {self.name} as a ledger: {error.orig}.") from error

    def _connect(self) -> sqlite3.Connection:
        # mode=rw never creates the file, and opens a write-protected one for reading.
        uri = f"{self._path.as_uri()}?mode=rw"
        return sqlite3.connect(uri, uri=True, timeout=LOCK_WAIT_SECONDS, isolation_level=None)
