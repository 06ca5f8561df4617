"""`check`, `backup`, `copy` and `merge`: looking after a ledger as a whole."""

from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import datetime
from pathlib import Path
from typing import Any, ClassVar, Self

from evidence.errors import LedgerError, RefusedError
from evidence.ledger.base import AsOf, LedgerBase
from evidence.records import values
from evidence.records.base import Record
from evidence.records.fields import checked
from evidence.records.notation import some
from evidence.store.database import Database, Location


@dataclass(frozen=True, repr=False)
class Finding(Record):
    """One problem, with its place. `level` is "error" or "warning"."""

    level: str
    place: str
    message: str


@dataclass(frozen=True, repr=False)
class Checked(Record):
    """What `check` found. `ok` means no errors; there may be warnings."""

    rows_field: ClassVar[str] = "problems"

    ledger: str
    ok: bool
    entries: int
    results: int
    hash: str | None
    problems: tuple[Finding, ...]


@dataclass(frozen=True, repr=False)
class Copied(Record):
    """Where the copy is, with the number and hash of its last entry."""

    ledger: str
    copy: str
    entry: int
    hash: str | None


@dataclass(frozen=True, repr=False)
class Conflict(Record):
    """A field that the two ledgers set differently, neither knowing of the other. `id` is ours."""

    kind: str
    id: int
    subject: str
    field: str
    ours: Any
    theirs: Any


@dataclass(frozen=True, repr=False)
class Merged(Record):
    """What a merge brought in or, where `merged` is false, would have.

    `changed` counts things that were here already. `clashes` are faults that the two ledgers
    would have together, which `keep` cannot settle.
    """

    rows_field: ClassVar[str] = "conflicts"

    source: str
    merged: bool
    entries: int
    effects: int
    studies: int
    results: int
    changed: int
    keep: str | None
    conflicts: tuple[Conflict, ...]
    clashes: tuple[str, ...]
    entry: int

    @property
    def blocked(self) -> bool:
        return bool(self.clashes or (self.conflicts and not self.keep))


class MergeRefusedError(RefusedError[Merged]):
    """Nothing was merged. `report` lists the conflicts."""

    @classmethod
    def of(cls, report: Merged) -> Self:
        faults = [f"{each.field} of {each.subject}" for each in report.conflicts]
        differ = [f"The ledgers disagree on {some(faults)}."] * bool(faults)
        message = (
            f"Nothing was merged. {' '.join([*differ, *report.clashes[:5]])} Amend one of the two"
            + (", or say with `keep` whose values stand." if faults else ".")
        )
        return cls(message, report)


class Maintaining(LedgerBase):
    def check(self, *, hash: str | None = None, as_of: AsOf = None) -> Checked:
        """List every problem of the ledger. Nothing is written, not even an upgrade.

        `hash` is one that a report gave; it is an error if no entry has it.
        """
        from evidence.ledger.upkeep import checking

        return checking.check(self._database, hash, as_of)

    def backup(self, to: Location | None = None) -> Copied:
        """Copy the ledger to a new SQLite file, safely while others write.

        With no file, or with a folder, the copy is named after the ledger and the time.
        """
        path = self._database.backend.path
        if to is None or _is_folder(Database(to).name):
            folder = path.parent if to is None else Path(to).expanduser()
            stem = f"{path.stem}-{datetime.now():%Y%m%d-%H%M%S}"
            names = (f"{stem}{f'-{count}' * (count > 1)}.db" for count in range(1, 1000))
            to = next(folder / name for name in names if not (folder / name).exists())
        return self.copy(to)

    def copy(self, to: Location) -> Copied:
        """Copy the ledger with its history to a new SQLite file or an empty PostgreSQL database."""
        target = Database(to)
        return Copied(self.location, target.name, *self._database.copy_to(target))

    def merge(
        self,
        other: Location,
        *,
        keep: str | None = None,
        reason: str | None = None,
        dry_run: bool = False,
    ) -> Merged:
        """Add the entries of another ledger that this one lacks, all or none. It is only read.

        Conflicts raise `MergeRefusedError`, unless `keep` settles them as "ours" or "theirs".
        """
        from evidence.ledger.upkeep.merging import merge, sides

        if keep is not None:
            keep = checked("keep", values.choice(("ours", "theirs"), {}), keep)
        reason = checked("reason", values.text, reason or "")
        source = Database(other)
        if not source.exists():
            raise LedgerError(f"There is no ledger at {source.name} to merge.")
        with self._reading() as snapshot:
            known = set(snapshot.entries()["uid"])
        # Read first, so that two ledgers can merge each other at once without a deadlock.
        with source.reading(upgrade=False) as snapshot:
            theirs = sides.read_other(snapshot, source.name, known)
        with suppress(MergeRefusedError), self._database.locked() as snapshot:
            report = merge.merge(snapshot, theirs, source.name, self._signature(), keep, reason)
            if dry_run or report.blocked:
                report = replace(report, entry=snapshot.entry)
                raise MergeRefusedError.of(report)  # which rolls it back
        if report.blocked and not dry_run:
            raise MergeRefusedError.of(report)
        return replace(report, merged=not dry_run)


def _is_folder(name: str) -> bool:
    return name.endswith(("/", "\\")) or Path(name).expanduser().is_dir()
