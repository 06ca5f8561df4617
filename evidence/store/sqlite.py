"""A ledger in one SQLite file, with the rollback journal so that the file alone is the ledger."""

import sqlite3
import time
from contextlib import closing
from pathlib import Path
from typing import cast

import sqlalchemy as sa

from evidence.errors import LedgerError
from evidence.store.backend import LOCK_WAIT_SECONDS, Backend, Purpose

# SQLite cannot be interrupted while it waits for a lock, so it waits in turns this long.
_TURN_SECONDS = 0.25
# Up to this size the whole file is checked before each write, in hundredths of a second.
_ALWAYS_CHECKED_BYTES = 4 << 20

_NOT_A_LEDGER = "{name} is not an evidence ledger, or its start is damaged. It was left as it is."
_DAMAGED = (
    "{name} is damaged, and was left as it is. Keep the file, and go back to your latest backup."
)
_MESSAGES = {
    sqlite3.SQLITE_NOTADB: _NOT_A_LEDGER,
    sqlite3.SQLITE_CORRUPT: _DAMAGED,
    sqlite3.SQLITE_READONLY: (
        "{name} or its folder is read-only, so nothing was changed. Get permission to write to "
        "both, or work on a copy made by evidence backup."
    ),
    sqlite3.SQLITE_FULL: "The disk that holds {name} is full, so nothing was changed. Make room.",
    sqlite3.SQLITE_IOERR: (
        "The disk failed to read or write {name}, so nothing was changed. It may be full, over "
        "its quota or disconnected."
    ),
    sqlite3.SQLITE_CANTOPEN: "Cannot open {name}. Check its own and its folder's permissions.",
    sqlite3.SQLITE_BUSY: (
        "Another program has kept {name} locked for too long, so nothing was changed. Close it "
        "and try again."
    ),
}
_INTERRUPTED = (
    "A write to {name} was cut short. Someone who may write to it must open it once, which undoes "
    "that write. Do not delete the -journal file beside it."
)


class SqliteFile(Backend):
    _driver_error = sqlite3.Error

    def __init__(self, name: str) -> None:
        self.name = name
        self.path = Path(name).expanduser().absolute()
        self._engine = sa.create_engine(
            "sqlite://", creator=self._open, poolclass=sa.NullPool, isolation_level="AUTOCOMMIT"
        )

    def is_there(self) -> bool:
        try:
            size = self.path.stat().st_size
        except (FileNotFoundError, NotADirectoryError):
            return False
        except OSError as error:
            raise LedgerError(f"Cannot open {self.name}: {error.strerror}.") from None
        if not self.path.is_file():
            raise LedgerError(f"{self.name} is not a file. Name the ledger's file with `db`.")
        if size == 1:  # SQLite would take it for an empty file, and write over it
            raise LedgerError(_NOT_A_LEDGER.format(name=self.name))
        return True

    def make_room(self) -> None:
        try:
            # Not Path.touch: closing any other handle on the file would drop SQLite's locks.
            sqlite3.connect(self.path).close()
        except sqlite3.Error:
            raise LedgerError(
                f"Cannot create {self.name}: its folder is missing or not writable."
            ) from None

    def refuse_damage(self, connection: sa.Connection) -> None:
        # Not quick_check: through a damaged index, a write would miss what is there, and repeat it.
        if _driver(connection).execute("PRAGMA integrity_check(1)").fetchall() != [("ok",)]:
            raise LedgerError(_DAMAGED.format(name=self.name))

    def copy_pages(self, connection: sa.Connection, target: "SqliteFile") -> None:
        """Copy the file as this reading connection sees it."""
        try:
            with closing(sqlite3.connect(target.path)) as copy:
                _driver(connection).backup(copy)
        except sqlite3.Error as error:
            raise LedgerError(target._explain(error)) from None

    def _connect(self) -> sa.Connection:
        return self._engine.connect()

    def _open(self) -> sqlite3.Connection:
        # mode=rw never creates the file, and opens a write-protected one for reading.
        uri = f"{self.path.as_uri()}?mode=rw"
        return sqlite3.connect(uri, uri=True, timeout=_TURN_SECONDS, isolation_level=None)

    def _begin(self, connection: sa.Connection, purpose: Purpose) -> None:
        driver = _driver(connection)
        # With foreign keys on, a revision that rebuilds a table would take its children with it.
        driver.execute(f"PRAGMA foreign_keys = {'ON' if purpose == 'write' else 'OFF'}")
        # The triggers give each insert a journal of its own, which is slow once it is on disk.
        driver.execute(f"PRAGMA temp_store = {'MEMORY' if purpose == 'write' else 'DEFAULT'}")
        deadline = time.monotonic() + LOCK_WAIT_SECONDS
        while not self._locked(driver, purpose, last_try=time.monotonic() > deadline):
            pass
        driver.execute(f"PRAGMA busy_timeout = {LOCK_WAIT_SECONDS * 1000}")
        driver.execute("PRAGMA cell_size_check = ON")
        # A change that fits in the cache (64 MB) keeps readers waiting only while it commits.
        driver.execute("PRAGMA cache_size = -65536")
        if purpose == "read":
            return
        size = self.path.stat().st_size
        # SQLite notices missing pages by itself, but would fill a part of one with zeros.
        if size % driver.execute("PRAGMA page_size").fetchone()[0]:
            raise LedgerError(_DAMAGED.format(name=self.name))
        if purpose == "migrate" or size <= _ALWAYS_CHECKED_BYTES:
            self.refuse_damage(connection)

    def _locked(self, driver: sqlite3.Connection, purpose: Purpose, *, last_try: bool) -> bool:
        try:
            driver.execute("BEGIN" if purpose == "read" else "BEGIN IMMEDIATE")
            driver.execute("SELECT count(*) FROM sqlite_master").fetchall()
        except UnicodeDecodeError:  # SQLite quoted the damaged schema in its complaint
            raise LedgerError(_DAMAGED.format(name=self.name)) from None
        except sqlite3.OperationalError as error:
            if last_try or _code(error) != sqlite3.SQLITE_BUSY:
                raise
            driver.rollback()
            return False
        return True

    def _explain(self, error: BaseException) -> str:
        if getattr(error, "sqlite_errorname", None) == "SQLITE_READONLY_ROLLBACK":
            return _INTERRUPTED.format(name=self.name)
        if message := _MESSAGES.get(_code(error)):
            return message.format(name=self.name)
        return f"Cannot use {self.name} as a ledger: {error}."


def _driver(connection: sa.Connection) -> sqlite3.Connection:
    return cast(sqlite3.Connection, connection.connection.driver_connection)


def _code(error: BaseException) -> int:
    """SQLite's primary result code."""
    return getattr(error, "sqlite_errorcode", 0) & 0xFF
