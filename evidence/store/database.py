"""Opening a ledger, and the transactions in which it is read and written."""

import os
import re
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

import sqlalchemy as sa

from evidence.errors import SIGNS_OF_DAMAGE, EvidenceError, LedgerError
from evidence.store import integrity, journal, migrate, older, verify
from evidence.store.backend import DAMAGED, Backend, Purpose
from evidence.store.change import Change
from evidence.store.snapshot import Snapshot
from evidence.store.sqlite import SqliteFile

Location = str | os.PathLike[str]


class Database:
    def __init__(self, place: Location | Backend, *, read_only: bool = False) -> None:
        self._read_only = read_only
        self.backend = place if isinstance(place, Backend) else _backend_for(os.fspath(place))
        self.name = self.backend.name
        # Writes any entry that belongs to an upgrade, in the same transaction.
        self.after_upgrade: Callable[[Snapshot], None] = lambda snapshot: None

    def exists(self) -> bool:
        """Whether there is a ledger here. Something that is not a ledger raises."""
        if not self.backend.is_there():
            return False
        with journal.transaction(self.backend, "read") as connection:
            return migrate.stored_revision(connection, self.name) is not None

    def create(self) -> bool:
        """Make the ledger if it is not there, and say whether this call made it."""
        if self.exists():
            return False
        self._refuse_if_read_only()
        self.backend.make_room()
        with journal.transaction(self.backend, "migrate") as connection:
            # Another process may have made it while this one waited for the lock.
            if created := migrate.stored_revision(connection, self.name) is None:
                migrate.upgrade(connection)
        return created

    @contextmanager
    def unverified(self) -> Iterator[Snapshot]:
        """The ledger as it stands, unchanged for as long as the block runs, whatever its format."""
        with self._opened("read") as (connection, revision):
            if migrate.is_older(revision):
                older.read_as_current(connection)
            with self._blaming_damage(Snapshot.latest(connection)) as snapshot:
                yield snapshot

    @contextmanager
    def locked(self) -> Iterator[Snapshot]:
        """The ledger with other writers held off. The block's entries are kept all or none."""
        with self._opened("write") as (connection, revision):
            if not migrate.is_older(revision):
                with self._blaming_damage(Snapshot.latest(connection)) as snapshot:
                    verified = verify.if_small(self.backend, snapshot)
                    if not verified and integrity.probe(connection):
                        raise LedgerError(DAMAGED.format(name=self.name))
                    yield snapshot
                if verified:
                    verify.vouch_for(self.backend, snapshot)
                return
        self._upgrade()
        with self.locked() as snapshot:
            yield snapshot

    @contextmanager
    def rehearsing(self) -> Iterator[Snapshot]:
        """Like `locked`, for a block that will raise so that nothing is kept.

        A ledger that a write would first upgrade or recover is left alone, and a copy is used.
        """
        from tempfile import TemporaryDirectory

        if self._is_ready():
            with self.locked() as snapshot:
                yield snapshot
            return
        with TemporaryDirectory() as folder:
            self.copy_to(copy := Database(Path(folder, "copy")))
            with copy.backend.transaction("migrate") as connection:
                migrate.upgrade(connection)
                self.after_upgrade(Snapshot.latest(connection))
                yield Snapshot.latest(connection)

    def has_journal_left(self) -> bool:
        return isinstance(self.backend, SqliteFile) and self.backend.has_journal_left()

    @contextmanager
    def writing(self, **heading: str | None) -> Iterator[Change]:
        """One entry. It is written whole when the block ends, unless it is empty or raises."""
        with self.locked() as snapshot:
            change = Change(snapshot, **heading)
            yield change
            if change and not change.written:
                change.write()

    def refuse_if_damaged(self) -> None:
        if self.exists():
            with self.unverified() as snapshot:
                verify.whole(self.name, snapshot)

    def copy_to(
        self, target: "Database", spares: Iterable[str] = ()
    ) -> tuple[str, int, str | None]:
        """Verify the ledger and copy it. Gives the copy's name, last entry and hash.

        `spares` are names for the copy to fall back on, in order.
        """
        from evidence.store import copying

        with self.unverified() as snapshot:
            verify.whole(self.name, snapshot)
            name = copying.copy(self.backend, snapshot.connection, target.backend, spares)
            return name, *_last_entry(snapshot.connection)

    @contextmanager
    def _opened(self, purpose: Purpose) -> Iterator[tuple[sa.Connection, str]]:
        if purpose != "read":
            self._refuse_if_read_only()
        if self.backend.is_there():
            with journal.transaction(self.backend, purpose) as connection:
                if revision := migrate.stored_revision(connection, self.name):
                    yield connection, revision
                    return
        raise LedgerError(
            f"There is no ledger at {self.name}. Start one with evidence log, import or init, "
            "or name another with `db`."
        )

    def _refuse_if_read_only(self) -> None:
        if self._read_only:
            raise LedgerError(f"{self.name} was opened only for reading, so nothing was changed.")

    @contextmanager
    def _blaming_damage(self, snapshot: Snapshot) -> Iterator[Snapshot]:
        try:
            yield snapshot
        except EvidenceError:
            raise
        except SIGNS_OF_DAMAGE:
            verify.whole(self.name, snapshot)
            raise

    def make_ready(self) -> None:
        """Do now what the next write would do first: settle a journal, and upgrade the format."""
        if not self._is_ready():
            self._upgrade()

    def _is_ready(self) -> bool:
        with self._opened("read") as (_, revision):
            return not (migrate.is_older(revision) or self.has_journal_left())

    def _upgrade(self) -> None:
        import logging

        with self._opened("migrate") as (connection, revision):
            # Another process may have done it while this one waited for the lock.
            if not migrate.is_older(revision):
                return
            # The name says what is in it, so one left by an interrupted upgrade serves again.
            digest = _last_entry(connection)[1] or "empty"
            backup = Database(f"{self.backend.path}.{revision}-{digest[:8]}.backup")
            if made := not backup.exists():
                try:
                    self.copy_to(backup)
                except LedgerError as error:
                    raise LedgerError(
                        f"Nothing was changed. {self.name} is of an older format, and must be "
                        f"backed up and upgraded before a write. {error}"
                    ) from None
            try:
                migrate.upgrade(connection)
                self.after_upgrade(before := Snapshot.latest(connection))
                entry = _last_entry(connection)[0]
            except Exception:
                if made:
                    backup.backend.path.unlink()
                raise
        logging.getLogger("evidence").warning(
            "Upgraded %s from format %s. It is kept as it was in %s.%s",
            *(self.name, revision, backup.name),
            f" Entry {entry} works out again the results whose formulas have been corrected."
            * (entry > before.entry),
        )


def _last_entry(connection: sa.Connection) -> tuple[int, str | None]:
    """In plain SQL, which holds for every revision."""
    query = "SELECT id, hash FROM entries ORDER BY id DESC LIMIT 1"
    number, digest = connection.exec_driver_sql(query).first() or (0, None)
    return number, digest


def _backend_for(location: str) -> Backend:
    if re.match(r"\s*postgres(ql)?(\+\w+)?:", location, re.IGNORECASE):
        from evidence.store.postgres import PostgresServer

        return PostgresServer(location.strip())
    name = location.removeprefix("sqlite:///")
    # Such text may hold a password, so it is neither quoted nor made into a file's name.
    if re.search(r"://|^\w\w+:/|(^|[\s;])(password|dbname)\s*=|^[^/\\]+:[^/\\]+@", name):
        raise LedgerError(
            "A ledger is an SQLite file, named by its path, or a PostgreSQL database, named as "
            "postgresql://USER@HOST/DATABASE. That address is neither."
        )
    if name in ("", ":memory:") or "\0" in name:
        raise LedgerError("A ledger is kept in a file: give its path.")
    return SqliteFile(name)
