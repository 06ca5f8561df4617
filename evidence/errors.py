"""Every error that the product raises on purpose.

A message names the cause and the remedy. It writes a field or option in backticks (`sd_diff`),
which the command line shows as `--sd-diff`, and puts the user's own text in double quotes.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from difflib import get_close_matches
from enum import Enum, auto
from typing import Any, Generic, TypeVar

_Report = TypeVar("_Report")

# What a spoilt stored value can raise in any code that meets it, from reading to rendering.
SIGNS_OF_DAMAGE = (ValueError, TypeError, LookupError, AttributeError, ArithmeticError)


class EvidenceError(Exception):
    """The base of all errors that a user can mend.

    A document gives the `cause` alone. A page adds the `remedy`, and links to the `result` that is
    in the way. `terminal` is a further sentence that names a command.
    """

    def __init__(
        self, cause: str, remedy: str = "", *, terminal: str = "", result: int | None = None
    ) -> None:
        super().__init__(" ".join(filter(None, (cause, remedy, terminal))))
        self.cause, self.remedy, self.result = cause, remedy, result


class InputError(EvidenceError, ValueError):
    """A value, file or option that cannot be used as given."""


class RefusedError(InputError, Generic[_Report]):
    """Many changes, of which none was made. `report` is what a dry run gives."""

    def __init__(self, message: str, report: _Report) -> None:
        super().__init__(message)
        self.report = report

    def __reduce__(self) -> tuple[Any, ...]:
        # Or a pool of processes would hang when a worker raised it.
        return type(self), (str(self), self.report)


class StaleError(InputError):
    """A change that would undo, or be misled by, another that its author has not seen."""


class NotFoundError(EvidenceError, LookupError):
    """An effect, study, result or entry that the ledger does not hold."""


class RenamedError(NotFoundError):
    """A name that an effect or study has at another entry. Here it is called `name`."""

    noun: str
    asked: str
    name: str


class LedgerError(EvidenceError):
    """A ledger that cannot be opened, read or written."""


class Fault(Enum):
    """The kind of a problem, for code to act on. The message is only for people."""

    UNREADABLE = auto()  # one value, whatever else its row holds
    MISSING = auto()  # the name of an effect or study
    UNUSABLE = auto()  # a row's numbers, taken together
    MISFIT = auto()  # a field that could stand alone, but does not fit the rest of its form
    CONFLICT = auto()  # with the ledger, or with another row


@dataclass(frozen=True)
class Problem:
    """One fault in one row of input. `row` counts from 0 within the rows that were handed in."""

    row: int
    field: str
    message: str
    code: Fault


def refuse_problems(problems: Sequence[Problem]) -> None:
    """Raise one error that lists them all, if there are any."""
    if problems:
        raise InputError("\n".join(problem.message for problem in problems))


def nearest(name: str, known: Iterable[str]) -> str:
    """A sentence that suggests the closest known name, or nothing when none is close."""
    spellings = {candidate.casefold(): candidate for candidate in known}
    close = get_close_matches(name.casefold(), spellings, n=1)
    return f' Did you mean "{spellings[close[0]]}"?' if close else ""
