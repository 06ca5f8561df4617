"""A ledger with a `-journal` file beside it that no running writer owns.

After a kill the file is half written, and the journal must be played back. In a synced folder the
file may be finished, and playing the journal back would erase an entry. SQLite cannot tell these
apart, so both are tried on copies. Only a writer touches the real files, once it has saved them.
"""

import hashlib
import os
import shutil
import sqlite3
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from tempfile import gettempdir

import sqlalchemy as sa

from evidence.errors import SIGNS_OF_DAMAGE, LedgerError
from evidence.store import drafts, migrate, older, verify
from evidence.store.backend import Backend, Purpose
from evidence.store.snapshot import Snapshot
from evidence.store.sqlite import OPENING, JournalLeftError, SqliteFile


@contextmanager
def transaction(backend: Backend, purpose: Purpose) -> Iterator[sa.Connection]:
    """The backend's transaction on the ledger's last whole state."""
    with ExitStack() as stack:
        while True:
            try:
                connection = stack.enter_context(backend.transaction(purpose))
                break
            except JournalLeftError:
                assert isinstance(backend, SqliteFile)
            with _explaining(backend):
                if purpose != "read":
                    _settle(backend)
                    continue
                folder = stack.enter_context(drafts.folder_in(Path(gettempdir())))
                if _copy_both(backend, folder):
                    backend = _last_whole_state(backend, folder)
        yield connection


def _settle(file: SqliteFile) -> None:
    """Save both files in a folder beside them, then play the journal back or drop it."""
    import logging

    with drafts.folder_in(file.journal.parent) as folder:
        if not (seen := _copy_both(file, folder)):
            return
        is_finished = _last_whole_state(file, folder).path.parent == folder / "found"
        # The name says what is in it, so writers who come together save it once.
        kept = Path(f"{file.path}.{_flushed_digest(folder / 'found')[:8]}.interrupted")
        if _identity(file.journal) != seen:
            return
        try:
            (folder / "found").rename(kept)
        except OSError:
            if not kept.is_dir():
                raise
    if _identity(file.journal) != seen:
        return
    if is_finished:
        file.journal.unlink(missing_ok=True)
    else:
        file.play_journal_back()
    logging.getLogger("evidence").warning(
        "%s had a -journal file beside it, from a write that %s. Both files are kept as they were "
        "in %s, which you may delete once evidence history shows what you expect.",
        file.name,
        "had finished, and stands" if is_finished else "was cut short, and is now undone",
        kept.name,
    )


def _copy_both(file: SqliteFile, folder: Path) -> tuple[int, ...] | None:
    """The identity of the journal that was copied, or None if another writer has dealt with it."""
    (found := folder / "found").mkdir()
    with OPENING:
        if not ((seen := _identity(file.journal)) and file.has_journal_left()):
            return None
        try:
            # Under a name that SQLite does not know, so that opening the saved file leaves it be.
            shutil.copy(file.journal, found / f"{file.path.name}.journal")
        except FileNotFoundError:
            return None
        shutil.copy(file.path, found / file.path.name)
    return seen if _identity(file.journal) == seen else None


def _last_whole_state(file: SqliteFile, folder: Path) -> SqliteFile:
    """The copy as it was found if that is whole and the journal would cost it anything."""
    found = SqliteFile(folder / "found" / file.path.name, file.name)
    undone = SqliteFile(folder / "undone", file.name)
    shutil.copyfile(found.path, undone.path)
    shutil.copyfile(f"{found.path}.journal", undone.journal)
    entries = _entries_if_whole(found)
    try:
        undone.play_journal_back()
    except LedgerError:
        if entries < 0:
            raise
    return found if entries >= 0 and entries > _entries_if_whole(undone) else undone


def _entries_if_whole(file: SqliteFile) -> int:
    """The number of entries, or -1 for a file that is torn."""
    try:
        with file.transaction("read") as connection:
            if migrate.stored_revision(connection, file.name) is None:
                return 0
            older.read_as_current(connection)
            verify.whole(file.name, snapshot := Snapshot.latest(connection))
            return snapshot.entry
    except (LedgerError, *SIGNS_OF_DAMAGE):
        return -1


def _identity(path: Path) -> tuple[int, ...] | None:
    try:
        status = path.stat()
    except FileNotFoundError:
        return None
    return status.st_ino, status.st_size, status.st_mtime_ns


def _flushed_digest(folder: Path) -> str:
    """A hash of the folder's files, which are on the disk by the time it is known."""
    digest = hashlib.sha256()
    for path in sorted(folder.iterdir()):
        with path.open("r+b") as file:
            hashlib.file_digest(file, lambda: digest)
            os.fsync(file.fileno())
    return digest.hexdigest()


@contextmanager
def _explaining(file: SqliteFile) -> Iterator[None]:
    try:
        yield
    except (OSError, sqlite3.Error) as error:
        raise LedgerError(
            f"{file.name} has a -journal file beside it, and the two must be copied before it is "
            f"used: {getattr(error, 'strerror', error)}. Both were left as they are. Make room or "
            "get permission, and do not delete the journal."
        ) from None
