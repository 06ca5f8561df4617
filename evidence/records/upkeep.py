"""What `check`, `backup`, `copy` and `merge` return."""

from typing import Any, Self

from evidence.errors import RefusedError
from evidence.records.base import Record
from evidence.records.notation import some


class Finding(Record):
    """One problem, with its place. `level` is "error" or "warning"."""

    level: str
    place: str
    message: str


class Checked(Record):
    """What `check` found. `ok` means no errors; there may be warnings."""

    rows_field = "problems"

    ledger: str
    ok: bool
    entries: int
    results: int
    hash: str | None
    problems: tuple[Finding, ...]


class Copied(Record):
    """Where the copy is, with the number and hash of its last entry."""

    ledger: str
    copy: str
    entry: int
    hash: str | None


class Conflict(Record):
    """A field that the two ledgers set differently, neither knowing of the other. `id` is ours."""

    kind: str
    id: int
    subject: str
    field: str
    ours: Any
    theirs: Any


class Merged(Record):
    """What a merge brought in or, where `merged` is false, would have.

    `changed` counts things that were here already. `clashes` are faults that the two ledgers
    would have together, which `keep` cannot settle.
    """

    rows_field = "conflicts"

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
