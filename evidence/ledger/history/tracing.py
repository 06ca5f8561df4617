"""`history`: what changed, from what to what, and who changed it when and why."""

from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

from evidence.errors import InputError
from evidence.ledger import lookup
from evidence.ledger.base import AsOf, LedgerBase
from evidence.records import values
from evidence.records.base import Record, Rows
from evidence.records.fields import checked

if TYPE_CHECKING:
    import pandas as pd


@dataclass(frozen=True, repr=False)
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


@dataclass(frozen=True, repr=False)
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


@dataclass(frozen=True, repr=False)
class History(Record):
    """The entries that bear on `subject`, or all of them, oldest first.

    `earlier` counts those that a limit left out.
    """

    subject: str | None
    entries: tuple[Entry, ...]
    earlier: int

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


class Tracing(LedgerBase):
    def history(
        self,
        effect: str | None = None,
        *,
        study: str | None = None,
        result: int | str | None = None,
        entry: int | str | None = None,
        limit: int | str | None = None,
        as_of: AsOf = None,
    ) -> History:
        """The history of the whole ledger, or of one effect, study, result or entry.

        A name that no effect has may be a study's.
        `limit` keeps only so many of the latest entries.
        """
        from evidence.ledger.history import differences

        if sum(each is not None for each in (effect, study, result, entry)) > 1:
            raise InputError("Give only one of an effect, `study`, `result` and `entry`.")
        most = None if limit is None else checked("limit", values.size, limit)
        with self._reading(as_of) as snapshot:
            if entry is not None:
                number = lookup.find_entry(snapshot, entry)["id"]
                return History(f"entry {number}", differences.latest(snapshot.at(number), 1), 0)
            if result is not None:
                return differences.of_result(snapshot, lookup.whole_number("result", result), most)
            if effect is not None:
                return differences.of_either(snapshot, effect, most)
            if study is not None:
                return differences.of_named(snapshot, "studies", study, most)
            entries = differences.latest(snapshot, most)
            return History(None, entries, snapshot.entry - len(entries))

    def extent(self, entry: int) -> dict[str, int]:
        """How many effects, studies, registrations and results an entry wrote, where any."""
        from evidence.ledger.history.differences import written

        with self._reading() as snapshot:
            return {table: len(ids) for table, ids in written(snapshot, entry).items() if ids}

    def excerpt(self, entry: int, part: slice) -> Entry:
        """An entry with its changes to only a part of the things that `extent` counts."""
        from evidence.ledger.history.differences import excerpt

        with self._reading() as snapshot:
            return excerpt(snapshot, entry, part)
