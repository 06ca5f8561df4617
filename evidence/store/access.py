"""A ledger as the commands use it: where it is, who writes, and at which entry it is read."""

import getpass
import os
import re
import uuid
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from copy import copy
from dataclasses import replace
from datetime import UTC, date, datetime, time, timedelta

from evidence.errors import InputError, NotFoundError, StaleError
from evidence.records import values
from evidence.records.fields import checked
from evidence.records.filters import AsOf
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
    """The entry that a number names, or the last one made by the end of a day or a moment.

    A day, and a moment without an offset, are in local time.
    """
    if isinstance(as_of, datetime):
        as_of = as_of.isoformat(timespec="microseconds")
    written = str(as_of).strip().removeprefix("#")
    if re.fullmatch(r"\d{1,18}", written):
        if int(written) > snapshot.last_entry:
            raise NotFoundError(
                f"There is no entry {written}: the last is {snapshot.last_entry}. "
                "Write a date in full, as 2026-12-31."
            )
        return int(written)
    try:
        if len(written) <= len("2026-12-31"):
            end = datetime.combine(date.fromisoformat(written) + timedelta(days=1), time())
        else:
            end = datetime.fromisoformat(written) + _last_digit(written)
        instant = end.astimezone(UTC).replace(tzinfo=None).isoformat(timespec="microseconds")
    except (ValueError, OverflowError):
        raise InputError(
            f'"{written[:60]}" is not an entry number, a day (2026-12-31) or a moment '
            "(2026-12-31T14:30)."
        ) from None
    return snapshot.last_entry_before(f"{instant}Z")


def _last_digit(moment: str) -> timedelta:
    """How long a moment lasts: 14:30 takes in 14:30:59, as a day takes in its evening."""
    clock = re.split("[-+Z]", moment[len("2026-12-31T") :])[0].strip().replace(":", "")
    seconds = {len("14"): 3600, len("1430"): 60, len("143059"): 1}
    return timedelta(seconds=seconds.get(len(clock), 1e-6))
