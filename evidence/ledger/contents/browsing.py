"""`list` and `show`: what the ledger holds."""

from dataclasses import dataclass
from operator import itemgetter
from typing import ClassVar

from evidence.errors import NotFoundError
from evidence.ledger import lookup
from evidence.ledger.base import AsOf, LedgerBase
from evidence.ledger.contents.interpreting import Questions, interpreted
from evidence.ledger.contents.results import results_of
from evidence.ledger.history.registering import Registration, registrations_of
from evidence.ledger.synthesis.holdings import read_effects, read_holdings
from evidence.ledger.synthesis.selection import Where, parse_filters
from evidence.records.base import Record, Rows
from evidence.records.fields import DEFAULT_CORRECTION, parse_correction, refuse_unknown
from evidence.records.results import Result
from evidence.store.schema import RETRACTED
from evidence.store.snapshot import Snapshot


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


class Browsing(LedgerBase):
    def list(
        self,
        effect: str | None = None,
        *,
        correction: str = DEFAULT_CORRECTION,
        where: Where = None,
        as_of: AsOf = None,
    ) -> Listing:
        """The results of one effect or of all, retracted ones too, in the order of the steps."""
        correction, filters = parse_correction(correction), parse_filters(where)
        plain = (
            "id",
            "effect",
            "study",
            "sample",
            "outcome",
            "date",
            "lab",
            "role",
            "form",
            "metric",
        )
        with self._reading(as_of) as snapshot:
            effects = read_effects(snapshot, effect)
            holdings = read_holdings(snapshot, effects, correction, filters, plain)
        sources = {name: name for name in (*plain, "estimate")}
        sources |= {"n": "participants", "log_lr": f"log_lr_{correction}"}
        columns = {name: holdings[source] for name, source in sources.items()}
        columns["retracted"] = holdings.excluded == RETRACTED
        kept = holdings.passes(*filters)
        return Listing(correction, Rows(Listed, {n: c[kept].tolist() for n, c in columns.items()}))

    def show(self, what: int | str, *, as_of: AsOf = None, **asked: object) -> Result | Study:
        """A result by its number, or a study by its name. Text that names no study is a number.

        It takes `scale`, `prior_probability`, `prior_odds` and `curve`, as `calc` does.
        """
        asked = {"explain": True} | asked
        questions = Questions.taken_from(asked)
        refuse_unknown(asked)
        with self._reading(as_of) as snapshot:
            if isinstance(what, str):
                try:
                    return _study(snapshot, lookup.find(snapshot, "studies", what), questions)
                except NotFoundError:
                    if not what.removeprefix("#").isdecimal():
                        raise
            number = int(str(what).removeprefix("#")[:20])
            [result] = results_of(snapshot, [lookup.find_result(snapshot, number)])
        return interpreted(result, questions)


def _study(snapshot: Snapshot, study: lookup.Row, questions: Questions) -> Study:
    rows = sorted(lookup.rows_of(snapshot.results(study_id=[study["id"]])), key=itemgetter("id"))
    return Study(
        study=study["name"],
        **{name: study[name] for name in ("date", "lab", "citation", "preregistered", "published")},
        retracted=study["state"] == RETRACTED,
        registrations=registrations_of(snapshot, study_id=[study["id"]]),
        results=tuple(interpreted(result, questions) for result in results_of(snapshot, rows)),
    )
