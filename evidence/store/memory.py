"""A ledger that is in no file, and lasts as long as the object that holds it."""

import sqlite3
import uuid
import weakref
from functools import partial
from pathlib import Path

import sqlalchemy as sa

from evidence.errors import LedgerError
from evidence.store.backend import LOCK_WAIT_SECONDS, Backend, Purpose

IN_MEMORY = ":memory:"


class SqliteMemory(Backend):
    name = IN_MEMORY
    _driver_error = sqlite3.Error

    def __init__(self) -> None:
        if sqlite3.sqlite_version_info < (3, 36):
            raise LedgerError("A ledger in memory needs SQLite 3.36 or later. Name a file.")
        self.path = Path("memory").absolute()
        # Connections of one name share the database, which is freed when the last one closes.
        connect = partial(
            sqlite3.connect,
            f"file:/{uuid.uuid4().hex}?vfs=memdb",
            uri=True,
            timeout=LOCK_WAIT_SECONDS,
            isolation_level=None,
        )
        weakref.finalize(self, connect(check_same_thread=False).close)
        self._engine = sa.create_engine(
            "sqlite://", creator=connect, poolclass=sa.NullPool, isolation_level="AUTOCOMMIT"
        )

    def fingerprint(self, connection: sa.Connection) -> bytes:
        """Always the same, since nothing else can reach this ledger to damage it."""
        return IN_MEMORY.encode()

    def _connect(self, purpose: Purpose) -> sa.Connection:
        return self._engine.connect()

    def _begin(self, connection: sa.Connection, purpose: Purpose) -> None:
        connection.exec_driver_sql(f"PRAGMA foreign_keys = {'ON' if purpose == 'write' else 'OFF'}")
        connection.exec_driver_sql("PRAGMA temp_store = MEMORY")
        connection.exec_driver_sql("BEGIN" if purpose == "read" else "BEGIN IMMEDIATE")

    def _explain(self, error: BaseException) -> str:
        if getattr(error, "sqlite_errorcode", None) == sqlite3.SQLITE_FULL:
            return "A ledger in memory holds at most 1 GB, so nothing was changed. Name a file."
        return f"Cannot use the ledger in memory: {error}."
