"""What `history` and the corrections return."""

from dataclasses import field
from typing import TYPE_CHECKING, Any

from evidence.records.base import Record, Rows
from evidence.records.report import Report

if TYPE_CHECKING:
    import pandas as pd


class Difference(Record):
    """One change to an effect, study, registration or result, which is its `kind`.

    `event` is added, amended, recomputed, retracted, restored, removed, abandoned, reopened or
    (by a merge that settles a conflict) confirmed.
    An amendment names its `field`; an addition has all its fields in `after`.
    """

    kind: str
    id: int
    subject: str
    event: str
    field: str | None
    before: Any
    after: Any


class Entry(Record):
    """One change to the ledger. `at` is when this ledger got it, in UTC.

    An entry that came by a merge was first made at `made_at`. `version` is that of the program
    that made it.
    """

    entry: int
    at: str
    author: str
    action: str
    version: str
    reason: str | None
    undoes: int | None
    made_at: str | None
    merged_from: str | None
    merged_by: str | None
    hash: str = field(repr=False)
    changes: Rows[Difference]


class History(Record):
    """The entries that bear on `subject`, or all of them, oldest first.

    `earlier` counts those that a limit left out. `entry` is set if one entry was asked for.
    """

    omitted_if_none = ("entry",)

    subject: str | None
    entries: tuple[Entry, ...]
    earlier: int
    entry: int | None = None

    def to_frame(self) -> "pd.DataFrame":
        """A row for each change, with its entry's number, time, author, action and reason."""
        import pandas as pd

        heading = ["entry", "at", "author", "action", "reason"]
        rows = [
            (*(getattr(entry, name) for name in heading), *vars(change).values())
            for entry in self.entries
            for change in entry.changes
        ]
        return pd.DataFrame(rows, columns=[*heading, *Difference.__annotations__])


class Moved(Record):
    """An effect's report before and after a change; None where there was no such effect."""

    effect: str
    before: Report | None
    after: Report | None


class Revised(Record):
    """The entry that was added, or None if nothing had to change.

    `effects` is empty when the change bears on more than ten of them.
    """

    entry: Entry | None
    remarks: tuple[str, ...]
    effects: tuple[Moved, ...]
