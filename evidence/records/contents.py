"""What `init`, `log`, `list`, `show`, `effect` and `drawer` return."""

from dataclasses import dataclass
from typing import ClassVar

from evidence.records.base import Record, Rows
from evidence.records.report import Report
from evidence.records.results import Result


@dataclass(frozen=True, repr=False)
class Registration(Record):
    """A study announced for an effect: planned, completed, abandoned or retracted.

    `registered` is when, in UTC, and `reason` is why it was abandoned.
    """

    effect: str
    study: str
    status: str
    planned_n: int | None
    notes: str | None
    registered: str
    reason: str | None


@dataclass(frozen=True, repr=False)
class Drawer(Record):
    rows_field: ClassVar[str] = "studies"

    studies: tuple[Registration, ...]


@dataclass(frozen=True, repr=False)
class Listed(Record):
    """One result in brief. `estimate` is on the result's own `metric`."""

    id: int
    effect: str
    study: str
    sample: str
    outcome: str | None
    date: str | None
    lab: str | None
    role: str | None
    form: str
    n: int | None
    metric: str | None
    estimate: float | None
    log_lr: float | None
    retracted: bool


@dataclass(frozen=True, repr=False)
class Listing(Record):
    rows_field: ClassVar[str] = "results"

    correction: str
    results: Rows[Listed]


@dataclass(frozen=True, repr=False)
class Study(Record):
    """A study with all its results."""

    rows_field: ClassVar[str] = "results"

    study: str
    date: str | None
    lab: str | None
    citation: str | None
    preregistered: bool | None
    published: bool | None
    retracted: bool
    registrations: tuple[Registration, ...]
    results: tuple[Result, ...]


@dataclass(frozen=True, repr=False)
class Effect(Record):
    """A claim under test. `positive` says what a positive difference means.

    The smallest size of interest is `smallest` in raw units or `smallest_d` standardised. `unit`
    is the size of one d in raw units, which raw estimates need for a pooled Bayes factor.
    """

    effect: str
    description: str | None
    positive: str | None
    smallest: float | None
    smallest_d: float | None
    unit: float | None


@dataclass(frozen=True, repr=False)
class Created(Record):
    """Where the ledger is, and whether this call made it."""

    ledger: str
    created: bool


@dataclass(frozen=True, repr=False, kw_only=True)
class Logged(Result):
    """A logged result, with its effect's report before and after. `added` is false for a repeat."""

    added: bool
    created_ledger: str | None
    remarks: tuple[str, ...]
    before: Report | None
    after: Report
