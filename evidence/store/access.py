"""A ledger as the commands use it: where it is, who writes, and at which entry it is read."""

import getpass
import os
import uuid
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from copy import copy
from dataclasses import replace
from datetime import date

from evidence.errors import InputError, NotFoundError, StaleError
from evidence.records import values
from evidence.records.fields import checked
from evidence.records.filters import AsOf
from evidence.records.moments import entry_or_end
from evidence.store import overtaken, verify
from evidence.store.change import Change
from evidence.store.database import Database
from evidence.store.memory import IN_MEMORY, SqliteMemory
from evidence.store.snapshot import Snapshot
from evidence.version import __version__

RECOMPUTE = "recompute"


class Store:
    def __init__(
        self, db: str | os.PathLike[str] | None, author: str | None, read_only: bool = False
    ):
        if db is not None and not str(db).strip():
            # Most likely an unset shell variable, which must not lead to another ledger.
            raise InputError("`db` is blank. Name a ledger, or leave it out for the default one.")
        place = db or os.environ.get("EVIDENCE_DB") or "evidence.db"
        self.database = Database(SqliteMemory() if db == IN_MEMORY else place, read_only=read_only)
        self._author = author or os.environ.get("EVIDENCE_USER")
        self._seen: AsOf = None
        self._uid: str | None = None

    def on_upgrade(self, correct: Callable[[Change], object]) -> None:
        """Have `correct` fill an entry of its own whenever the ledger's format is upgraded."""

        def write(snapshot: Snapshot) -> None:
            change = Change(
                snapshot, action=RECOMPUTE, author=self.signature(), version=__version__
            )
            correct(change)
            if change:
                change.write()

        self.database.after_upgrade = write

    def having_seen(self, entry: AsOf, key: str | None) -> "Store":
        """For a change that was prepared at this entry. With a key, it can be made only once."""
        store = copy(self)
        store._seen, store._uid = entry, key and uuid.uuid5(uuid.NAMESPACE_OID, key).hex
        return store

    @property
    def location(self) -> str:
        return self.database.name

    @contextmanager
    def reading(self, as_of: AsOf = None) -> Iterator[Snapshot]:
        with self.database.unverified() as latest:
            snapshot = latest if as_of is None else latest.at(entry_at(latest, as_of))
            verify.if_small(self.database.backend, snapshot)
            yield snapshot

    @contextmanager
    def writing(self, action: str, reason: str | None = None) -> Iterator[Change]:
        reason = checked("reason", values.text, reason) if reason else None
        with self.database.writing(
            action=action, author=self.signature(), reason=reason or None, version=__version__
        ) as change:
            now = change.before
            if self._uid:
                change.heading["uid"] = self._uid
                for entry in now.entries(uid=[self._uid])["id"]:
                    raise StaleError(f"This was saved already, as entry {entry}.")
            if self._seen is None or (seen := entry_at(now, self._seen)) == now.entry:
                yield change
                return
            change.before = replace(now, seen=seen)
            yield change
            if change:
                after = Snapshot.latest(now.connection) if change.written else change.write()
                overtaken.refuse_clashes(after.at(seen), change.before, after)

    def signature(self) -> str:
        return checked("author", values.name, self._author or "") or _login_name()


def required(reason: str | None) -> str:
    if reason is None or not str(reason).strip():
        raise InputError("Give a `reason`: the history keeps it for whoever asks later.")
    return reason


def _login_name() -> str:
    try:
        return getpass.getuser()
    except (KeyError, OSError):  # a container's user may have no name
        return "unknown"


def entry_at(snapshot: Snapshot, as_of: int | str | date) -> int:
    """The entry that a number names, or the last one made by the end of a day or a moment."""
    named = entry_or_end(as_of)
    if not isinstance(named, int):
        instant = named.replace(tzinfo=None).isoformat(timespec="microseconds")
        return snapshot.last_entry_before(f"{instant}Z")
    if named > snapshot.last_entry:
        raise NotFoundError(
            f"There is no entry {named}: the last is {snapshot.last_entry}. "
            "Write a date in full, as 2026-12-31."
        )
    return named
