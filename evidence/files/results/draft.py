"""The options of an import, and the draft that holds a table's rows until they are checked."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Self, TypeVar

from evidence.files.reported_tests import Statistic
from evidence.records.base import Columns
from evidence.records.fields import checked
from evidence.records.values import several, size

T = TypeVar("T")
PREFERENCES = ("numbers", "estimate")


@dataclass(frozen=True, kw_only=True)
class Options:
    """How to read a file. A key of `map` or `set` may start with a sheet's name and a colon."""

    map: Mapping[str, str] = field(default_factory=dict)
    set: Mapping[str, object] = field(default_factory=dict)
    sheets: Sequence[str] = ()
    treatments: Sequence[str] = ()
    originals: Sequence[str] = ()
    skip_rows: Sequence[int] = ()
    decimal: str | None = None
    dates: str | None = None
    samples: str | None = None
    prefer: str | None = None
    encoding: str | None = None
    delimiter: str | None = None

    @classmethod
    def of(
        cls,
        effect: str | None,
        map: Mapping[str, str] | None,
        set: Mapping[str, object] | None,
        sheet: object,
        treatment: object,
        original: object,
        skip_row: object,
        *choices: Any,
    ) -> Self:
        named = ("decimal", "dates", "samples", "prefer", "encoding", "delimiter")
        return cls(
            map=map or {},
            set={**(set or {}), **({"effect": effect} if effect else {})},
            sheets=[str(name) for name in several(sheet)],
            treatments=[str(name) for name in several(treatment)],
            originals=[str(name) for name in several(original)],
            skip_rows=[checked("skip_row", size, row) for row in several(skip_row)],
            **{name: choice or None for name, choice in zip(named, choices, strict=True)},
        )


def for_sheet(settings: Mapping[str, T], sheet: str | None) -> dict[str, T]:
    """The settings for all sheets, overridden by those for this one."""
    split = [(*key.rpartition(":")[::2], value) for key, value in settings.items()]
    own = (sheet or "").strip().casefold()
    return {
        name.strip().lower().replace("-", "_"): value
        for wanted in ("", own)
        for scope, name, value in split
        if scope.strip().casefold() == wanted
    }


@dataclass
class Draft:
    """One table's rows by column. Everything is keyed by position; `rows` has the file's numbers.

    A role is a field, or a column such as `t` or `d` from which a field is made. A cell that
    cannot be read is a fault, which matters only if its row comes to need it.
    """

    file: str
    sheet: str | None
    rows: list[int]
    header: list[str] = field(default_factory=list)
    how_read: list[str] = field(default_factory=list)
    sources: dict[str, str] = field(default_factory=dict)  # each role's column
    moved: dict[tuple[str, int], str] = field(default_factory=dict)  # where a cell came from
    values: Columns = field(default_factory=dict)
    moderators: Columns = field(default_factory=dict)
    faults: defaultdict[str, dict[int, str]] = field(default_factory=lambda: defaultdict(dict))
    broken: dict[int, str] = field(default_factory=dict)  # rows that are unusable as a whole
    skipped: dict[int, str] = field(default_factory=dict)  # rows that are not results
    notes: list[tuple[int | None, str]] = field(default_factory=list)
    refusal: str | None = None  # why the table as a whole cannot be imported yet
    suggestion: Options | None = None  # what would lift the refusal, for the user to confirm
    treatment: str | None = None  # the name that settled which group is the first
    has_results: bool = True  # whether any column with the numbers of a result was recognised
    prefer: str | None = None  # one of `PREFERENCES`, for rows whose forms disagree
    means_reversed: bool = False  # the file's estimates are of group 2 minus group 1
    signed_by_user: bool = False  # the user said which group is the first
    tests: dict[int, Statistic] = field(default_factory=dict)  # those found in a text, with their p
    exact: bool = False  # each row holds one form and nothing else, as in an export
    companions: dict[str, Any] = field(default_factory=dict)  # an export's other tables
    to_confirm: str | None = None  # what the user has to look at first

    @property
    def size(self) -> int:
        return len(self.rows)

    def column(self, role: str) -> list[Any]:
        """A role's values, for changing in place."""
        if role not in self.values:
            self.values[role] = [None] * self.size
        return self.values[role]

    def get(self, role: str, at: int) -> Any:
        return self.values[role][at] if role in self.values else None

    def has(self, at: int, *roles: str) -> bool:
        """Whether a row has something, readable or not, in each of these roles."""
        return all(self.get(r, at) is not None or at in self.faults.get(r, ()) for r in roles)

    def filled(self, role: str) -> Iterable[int]:
        """The positions that have something in a role."""
        if role not in self.values:
            return ()
        faults = self.faults.get(role, ())
        return [at for at, each in enumerate(self.values[role]) if each is not None or at in faults]

    def clear(self, at: int, *roles: str) -> None:
        for role in roles:
            if role in self.values:
                self.values[role][at] = None
                self.faults.get(role, {}).pop(at, None)

    def move(self, at: int, source: str, target: str) -> None:
        """Give a role another's cell, with its fault."""
        self.clear(at, target)
        self.column(target)[at] = self.get(source, at)
        if at in self.faults.get(source, ()):
            self.faults[target][at] = self.faults[source][at]
        self.moved[target, at] = source
        self.clear(at, source)

    def header_of(self, role: str, at: int) -> str | None:
        """The file's column behind a cell."""
        while (role, at) in self.moved:
            role = self.moved[role, at]
        return self.sources.get(role)

    def fault(self, at: int, role: str, message: str) -> None:
        self.column(role)[at] = None
        self.faults[role][at] = message
