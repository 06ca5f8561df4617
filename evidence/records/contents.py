"""What `init`, `log`, `list`, `show`, `effect` and `drawer` return."""

from evidence.records.base import Record, Rows
from evidence.records.history import Revised
from evidence.records.protocol import Protocol
from evidence.records.report import Report
from evidence.records.results import Result


class Registration(Record):
    """A study announced for an effect: planned, completed, abandoned or retracted.

    A project with only some of its sites in is running or, once abandoned, stopped.
    `registered` is when, in UTC, and `reason` is why it was abandoned.
    """

    effect: str
    study: str
    status: str
    planned_n: int | None
    notes: str | None
    registered: str
    reason: str | None
    achieved_n: int | None = None
    planned_sites: int | None = None
    achieved_sites: int | None = None
    due: str | None = None
    overdue: bool = False
    id: int | None = None


class Registered(Revised):
    """What `register` changed, and the plan as it now stands."""

    protocol: Protocol


class Drawer(Record):
    rows_field = "studies"

    studies: tuple[Registration, ...]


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


class Listing(Record):
    rows_field = "results"

    correction: str
    results: Rows[Listed]
    remarks: tuple[str, ...] = ()


class Study(Record):
    """A study with all its results."""

    rows_field = "results"

    study: str
    date: str | None
    lab: str | None
    citation: str | None
    preregistered: bool | None
    published: bool | None
    unselected: bool | None
    retracted: bool
    registrations: tuple[Registration, ...]
    results: tuple[Result, ...]


class Effect(Record):
    """A claim under test. `positive` says what a positive difference means.

    The smallest size of interest is `smallest` in raw units or `smallest_d` standardised. `unit`
    is the size of one d in raw units, which raw estimates need for a pooled Bayes factor.
    `unselected` says that all its studies but the originals are logged, whatever they show.
    `counts_as` is what its counts are pooled as, if not odds ratios.
    """

    effect: str
    description: str | None
    positive: str | None
    smallest: float | None
    smallest_d: float | None
    unit: float | None
    unselected: bool | None
    counts_as: str | None


class Created(Record):
    """Where the ledger is, and whether this call made it.

    `recomputed` has the results that it worked out again, because a formula has been corrected.
    """

    ledger: str
    created: bool
    recomputed: tuple[int, ...] = ()


class Logged(Result, kw_only=True):
    """A logged result, with its effect's report before and after. `added` is false for a repeat."""

    added: bool
    created_ledger: str | None
    remarks: tuple[str, ...]
    before: Report | None
    after: Report
