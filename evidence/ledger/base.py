"""What every part of `Ledger` stands on: where the ledger is, who writes, and at which entry."""

import getpass
import os
import re
from collections.abc import Iterable, Iterator
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass
from datetime import UTC, date, datetime, time, timedelta

from evidence import __version__
from evidence.errors import InputError, NotFoundError
from evidence.records import values
from evidence.records.base import Record
from evidence.records.fields import checked
from evidence.store.change import Change
from evidence.store.database import Database
from evidence.store.snapshot import Snapshot

# An entry's number, or a day or moment in ISO form.
AsOf = int | str | date | None


@dataclass(frozen=True, repr=False)
class Provenance(Record):
    """What makes a figure again: the same version and settings, with `as_of` set to `entry`."""

    entry: int
    hash: str | None
    version: str
    correction: str
    where: tuple[str, ...]

    @classmethod
    def of(cls, snapshot: Snapshot, correction: str, filters: Iterable[object]) -> "Provenance":
        where = tuple(map(str, filters))
        hashes = snapshot.entries([snapshot.entry])["hash"]
        return cls(snapshot.entry, hashes[0] if hashes else None, __version__, correction, where)


class LedgerBase:
    def __init__(self, db: str | os.PathLike[str] | None = None, *, author: str | None = None):
        """Name a ledger; nothing is opened or created until a method needs it.

        `db` defaults to EVIDENCE_DB, then to evidence.db. `author` goes into every entry, and
        defaults to EVIDENCE_USER, then to the login name.
        """
        if db is not None and not str(db).strip():
            # Most likely an unset shell variable, which must not lead to another ledger.
            raise InputError("`db` is blank. Name a ledger, or leave it out for the default one.")
        self._database = Database(db or os.environ.get("EVIDENCE_DB") or "evidence.db")
        self._author = author or os.environ.get("EVIDENCE_USER")

    @property
    def location(self) -> str:
        return self._database.name

    def __repr__(self) -> str:
        return f"Ledger({self.location!r})"

    def refuse_if_damaged(self) -> None:
        """Raise a LedgerError if the ledger is damaged or was changed by another program.

        After an unexpected exception, this tells a spoilt value from a bug. It reads every row.
        """
        self._database.refuse_if_damaged()

    @contextmanager
    def _reading(self, as_of: AsOf = None) -> Iterator[Snapshot]:
        with self._database.reading() as snapshot:
            yield snapshot if as_of is None else snapshot.at(entry_at(snapshot, as_of))

    def _writing(self, action: str, reason: str | None = None) -> AbstractContextManager[Change]:
        reason = checked("reason", values.text, reason) if reason else None
        return self._database.writing(
            action=action, author=self._signature(), reason=reason or None, version=__version__
        )

    def _signature(self) -> str:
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
