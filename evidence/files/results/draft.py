"""The draft that holds a table's rows, and the questions about them, until they are checked."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from evidence.errors import InputError
from evidence.files.reported_tests import Statistic
from evidence.files.results.names import words
from evidence.files.results.recipe import Recipe
from evidence.records.base import Columns, Row
from evidence.records.notation import listed
from evidence.records.transfers import Question, row_numbers


@dataclass
class Draft:
    """One table's rows by column. Everything is keyed by position; `rows` has the file's numbers.

    A role is a field, or a column such as `t` or `d` from which a field is made. A cell that
    cannot be read is a fault, which matters only if its row comes to need it.
    """

    file: str
    sheet: str | None
    rows: Sequence[int]
    recipe: Recipe
    one_of_several: bool = False  # the import reads other sheets too
    header: list[str] = field(default_factory=list)
    how_read: list[str] = field(default_factory=list)
    sources: dict[str, str] = field(default_factory=dict)  # each role's column
    sides: dict[str, tuple[str, ...]] = field(default_factory=dict)  # a pair's two headers
    moved: dict[tuple[str, int], str] = field(default_factory=dict)  # where a cell came from
    values: Columns = field(default_factory=dict)
    moderators: Columns = field(default_factory=dict)
    faults: defaultdict[str, dict[int, str]] = field(default_factory=lambda: defaultdict(dict))
    broken: dict[int, str] = field(default_factory=dict)  # rows that are unusable as a whole
    skipped: dict[int, str] = field(default_factory=dict)  # rows that are not results
    notes: list[tuple[int | None, str]] = field(default_factory=list)
    refusal: str | None = None  # why the table as a whole cannot be imported yet
    questions: dict[str, Question] = field(default_factory=dict)  # those still open, by name
    answered: dict[str, Question] = field(default_factory=dict)  # with the answer as `best`
    only_if_used: dict[str, str] = field(default_factory=dict)  # the role that a question is about
    # What a ledger may hold a row as already: numbers that are now put aside, and a plainer name.
    earlier: defaultdict[int, Row] = field(default_factory=lambda: defaultdict(dict))
    year_letters: dict[int, str] = field(default_factory=dict)  # the "a" of 2010a
    former_names: dict[int, str] = field(default_factory=dict)
    visible_sheets: list[str] = field(default_factory=list)  # of the whole file, read or not
    by_estimate: set[int] = field(default_factory=set)  # rows whose own estimate is to be used
    waiting: set[int] = field(default_factory=set)  # rows whose only problem is an open question
    opposed: set[int] = field(default_factory=set)  # rows reversed to follow the file's estimates
    treatment: str | None = None  # the name, given as an option, that settled group 1
    has_results: bool = True  # whether any column with the numbers of a result was recognised
    prefer: str | None = None  # "numbers" or "estimate", for rows whose forms disagree
    signed_by_user: bool = False  # the user said which group is the first
    tests: dict[int, Statistic] = field(default_factory=dict)  # those found in a text, with their p
    exact: bool = False  # each row holds one form and nothing else, as in an export
    companions: dict[str, Any] = field(default_factory=dict)  # an export's other tables

    @property
    def size(self) -> int:
        return len(self.rows)

    def ask(
        self,
        code: str,
        text: str,
        choices: Mapping[str, str],
        best: str | None,
        *,
        column: str | None = None,
        about: str | None = None,
        rows: Collection[int] = (),
        role: str | None = None,
    ) -> str | None:
        """The recipe's answer to a question or else, leaving it open, the best reading.

        Reading goes on either way, so that one round finds every question. `about` names the
        question, if not its `column`. With `skip_invalid`, its `rows` are invalid instead.
        One about a `role` lapses if no row comes to use that.
        """
        plain = "-".join([code, *words(column or "" if about is None else about)])
        name = "-".join([*words(self.sheet or ""), plain]) if self.one_of_several else plain
        said = f'Sheet "{self.sheet}": {text}' if self.one_of_several else text
        question = Question(name, code, self.sheet, column, said, choices, best)
        if answer := self.recipe.answer.get(name) or self.recipe.answer.get(plain):
            if answer not in choices:
                known = listed([f'"{choice}"' for choice in choices], "or")
                raise InputError(f'The `answer` to "{name}" is {known}, not "{answer}".')
            self.answered[name] = replace(question, best=answer)
            return answer
        if rows and self.recipe.skip_invalid:
            self.broken |= dict.fromkeys(rows, text)
            return None
        self.questions[name] = question
        self.only_if_used |= {name: role} if role else {}
        return best

    def counting(self, places: Iterable[int]) -> list[int]:
        """Those of these positions that hold a result."""
        return [at for at in places if at not in self.skipped]

    def place(self, places: Iterable[int]) -> str:
        """Such as "rows 2-4, 7"."""
        return row_numbers({self.rows[at] for at in places}, most=8)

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

    def put_aside(self, at: int, *roles: str) -> None:
        """Clear numbers that are sound, but are not the ones to use."""
        self.earlier[at] |= {r: value for r in roles if (value := self.get(r, at)) is not None}
        self.clear(at, *roles)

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
        header = self.sources.get(role)
        return self.sides[header][at % 2] or None if header in self.sides else header

    def fault(self, at: int, role: str, message: str) -> None:
        self.column(role)[at] = None
        self.faults[role][at] = message
