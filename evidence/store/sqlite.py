"""A ledger in one SQLite file, with the rollback journal so that the file alone is the ledger."""

import hashlib
import os
import random
import sqlite3
import threading
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager
from functools import partial
from pathlib import Path, PurePath
from typing import cast
from urllib.parse import quote

import sqlalchemy as sa

from evidence.errors import LedgerError
from evidence.records.paths import path_of
from evidence.store import integrity
from evidence.store.backend import DAMAGED, LOCK_WAIT_SECONDS, Backend, Purpose

# Closing any other handle on a file drops this process's locks on it, so no thread takes a lock
# while another has the file open to copy it.
OPENING = threading.RLock()
_LONGEST_PAUSE_SECONDS = 0.05
_HEADER_BYTES = 100

_NOT_A_LEDGER = "{name} is not an evidence ledger, or its start is damaged. It was left as it is."
_MESSAGES = {
    sqlite3.SQLITE_NOTADB: _NOT_A_LEDGER,
    sqlite3.SQLITE_CORRUPT: DAMAGED,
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


class JournalLeftError(LedgerError):
    """SQLite would play a journal back into the file before reading it."""


class SqliteFile(Backend):
    _driver_error = sqlite3.Error

    def __init__(self, path: str | Path, name: str | None = None) -> None:
        self.name = name or str(path)
        self.path = path_of(path).absolute()
        self._engines = {
            mode: sa.create_engine(
                "sqlite://",
                creator=partial(connect, self.path, mode),
                poolclass=sa.NullPool,
                isolation_level="AUTOCOMMIT",
            )
            for mode in ("ro", "rw")
        }

    @property
    def journal(self) -> Path:
        return Path(f"{os.path.realpath(self.path)}-journal")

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

    def fingerprint(self, connection: sa.Connection) -> bytes | None:
        driver = _driver(connection)
        if not hasattr(driver, "serialize"):  # before SQLite 3.36
            return None
        # The header counts commits, so it would differ before and after one.
        return hashlib.sha256(memoryview(driver.serialize())[_HEADER_BYTES:]).digest()

    def copy_pages(self, connection: sa.Connection, target: "SqliteFile") -> None:
        """Copy the file as this reading connection sees it."""
        with target._directly("rwc") as copy:
            _driver(connection).backup(copy)
            copy.execute("PRAGMA journal_mode = DELETE")  # if another program had chosen WAL

    def has_journal_left(self) -> bool:
        with OPENING, closing(connect(self.path, "ro")) as reader:
            try:
                reader.execute("PRAGMA schema_version")
            except sqlite3.Error as error:
                return _is_journal_left(error)
        return False

    def play_journal_back(self) -> None:
        with self._directly("rw") as writer:
            writer.execute(f"PRAGMA busy_timeout = {LOCK_WAIT_SECONDS * 1000}")
            writer.execute("PRAGMA schema_version")

    @contextmanager
    def _directly(self, mode: str) -> Iterator[sqlite3.Connection]:
        try:
            with closing(connect(self.path, mode)) as driver:
                yield driver
        except sqlite3.Error as error:
            raise LedgerError(self._explain(error)) from None

    def _connect(self, purpose: Purpose) -> sa.Connection:
        return self._engines["ro" if purpose == "read" else "rw"].connect()

    def _begin(self, connection: sa.Connection, purpose: Purpose) -> None:
        driver = _driver(connection)
        # With foreign keys on, a revision that rebuilds a table would take its children with it.
        driver.execute(f"PRAGMA foreign_keys = {'ON' if purpose == 'write' else 'OFF'}")
        # The triggers give each insert a journal of its own, which is slow once it is on disk.
        driver.execute(f"PRAGMA temp_store = {'MEMORY' if purpose == 'write' else 'DEFAULT'}")
        # SQLite cannot be interrupted while it waits for a lock, so the waiting is done here.
        start = time.monotonic()
        while not self._locked(driver, purpose, time.monotonic() - start >= LOCK_WAIT_SECONDS):
            time.sleep(random.uniform(0, min(time.monotonic() - start, _LONGEST_PAUSE_SECONDS)))
        driver.execute(f"PRAGMA busy_timeout = {LOCK_WAIT_SECONDS * 1000}")
        driver.execute("PRAGMA cell_size_check = ON")
        # A change that fits in the cache (64 MB) keeps readers waiting only while it commits.
        # Reading gains nothing from a large one, since the system has the file cached.
        driver.execute(f"PRAGMA cache_size = {-4096 if purpose == 'read' else -65536}")
        if purpose == "read":
            return
        # SQLite notices missing pages by itself, but would fill a part of one with zeros.
        is_cut = self.path.stat().st_size % driver.execute("PRAGMA page_size").fetchone()[0]
        if is_cut or (purpose == "migrate" and integrity.damage(connection)):
            raise LedgerError(DAMAGED.format(name=self.name))

    def _locked(self, driver: sqlite3.Connection, purpose: Purpose, last_try: bool) -> bool:
        try:
            with OPENING:
                if purpose == "read":
                    driver.execute("BEGIN")
                else:
                    # A writer would play a journal back unasked. A reader cannot, and for as long
                    # as it reads, no other writer can reach the file and leave one.
                    with closing(connect(self.path, "ro")) as reader:
                        reader.execute("BEGIN")
                        reader.execute("PRAGMA schema_version")
                        driver.execute("BEGIN IMMEDIATE")
                driver.execute("SELECT count(*) FROM sqlite_master").fetchall()
        except UnicodeDecodeError:  # SQLite quoted the damaged schema in its complaint
            raise LedgerError(DAMAGED.format(name=self.name)) from None
        except sqlite3.OperationalError as error:
            if _is_journal_left(error):
                raise JournalLeftError(f"{self.name} has a -journal file beside it.") from None
            if last_try or _code(error) != sqlite3.SQLITE_BUSY:
                raise
            driver.rollback()
            return False
        return True

    def _explain(self, error: BaseException) -> str:
        if str(error).startswith("Could not decode"):  # stored text that is no longer UTF-8
            return DAMAGED.format(name=self.name)
        if message := _MESSAGES.get(_code(error)):
            return message.format(name=self.name)
        return f"Cannot use {self.name} as a ledger: {error}."


def uri(path: PurePath) -> str:
    """SQLite refuses a host in a URI, so a Windows share's server goes in the path."""
    slashed = path.as_posix()
    return f"file://{'/' * (not slashed.startswith('/'))}{quote(os.fsencode(slashed), '/:')}"


def connect(path: Path, mode: str) -> sqlite3.Connection:
    """Mode ro can change nothing. Mode rw never creates, and opens a protected file as ro."""
    driver = sqlite3.connect(f"{uri(path)}?mode={mode}", uri=True, timeout=0, isolation_level=None)
    driver.execute("PRAGMA fullfsync = ON")  # or macOS leaves a commit in the drive's cache
    return driver


def _is_journal_left(error: sqlite3.Error) -> bool:
    return getattr(error, "sqlite_errorname", None) == "SQLITE_READONLY_ROLLBACK"


def _driver(connection: sa.Connection) -> sqlite3.Connection:
    return cast(sqlite3.Connection, connection.connection.driver_connection)


def _code(error: BaseException) -> int:
    """SQLite's primary result code."""
    return getattr(error, "sqlite_errorcode", 0) & 0xFF
