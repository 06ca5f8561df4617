"""`list` and `show`: what the ledger holds."""

import dataclasses
from collections import defaultdict
from collections.abc import Sequence
from operator import itemgetter

from evidence.analysis import outdated
from evidence.analysis.drawer import registrations_of
from evidence.analysis.holdings import load
from evidence.forms.calc import record_fields
from evidence.forms.interpretation import Questions, interpreted
from evidence.records.base import Row, Rows, from_json, rows_of
from evidence.records.contents import Listed, Listing, Study
from evidence.records.fields import RETRACTED, STUDY_FIELDS, refuse_unknown
from evidence.records.filters import AsOf, Scope
from evidence.records.results import Condition, Result
from evidence.store import lookup
from evidence.store.access import Store
from evidence.store.lookup import is_retracted
from evidence.store.snapshot import Snapshot

_CONDITION = [field.name for field in dataclasses.fields(Condition)]


def listing(store: Store, effect: str | None, scope: Scope) -> Listing:
    plain = ("id", "effect", "study", "sample", "outcome", "date", "lab", "role", "form")
    with store.reading(scope.as_of) as snapshot:
        holdings = load(snapshot, effect, scope, plain)
    sources = {name: name for name in (*plain, "metric", "estimate")}
    sources |= {"n": "participants", "log_lr": f"log_lr_{scope.correction}"}
    columns = {name: holdings[source] for name, source in sources.items()}
    columns["retracted"] = holdings.retracted.astype(object)
    kept = holdings.passes(*scope.filters)
    rows = Rows(Listed, {name: column[kept].tolist() for name, column in columns.items()})
    wrong = sorted(holdings.outdated.intersection(columns["id"][kept]))
    remarks = [outdated.remark(wrong, as_stored=holdings.as_stored)] if wrong else []
    return Listing(scope.correction, rows, tuple(remarks))


def show(store: Store, what: int | str, as_of: AsOf, asked: dict[str, object]) -> Result | Study:
    asked = {"explain": True} | asked
    questions = Questions.taken_from(asked)
    refuse_unknown(asked)
    with store.reading(as_of) as snapshot:
        table, row = lookup.find_either(snapshot, what)
        if table == "studies":
            return _study(snapshot, row, questions, as_of)
        [result] = _shown(snapshot, [row], as_of)
    return interpreted(result, questions)


def _shown(snapshot: Snapshot, rows: Sequence[Row], as_of: AsOf) -> list[Result]:
    """With the numbers that a report of the same entry uses."""
    columns = {name: [row[name] for row in rows] for name in outdated.COLUMNS}
    shown = {row["id"]: row for row in rows}
    for identity, (_, stored) in outdated.corrections(snapshot, columns).items():
        row = shown[identity] = shown[identity] | (stored if as_of is None else {})
        remark = outdated.remark([identity], as_stored=as_of is not None)
        row["assumptions"] = f"{row['assumptions'] or ''}\n{remark}".strip()
    return results_of(snapshot, list(shown.values()))


def _study(snapshot: Snapshot, study: Row, questions: Questions, as_of: AsOf) -> Study:
    rows = sorted(rows_of(snapshot.results(study_id=[study["id"]])), key=itemgetter("id"))
    return Study(
        study=study["name"],
        **{name: study[name] for name in STUDY_FIELDS},
        retracted=study["state"] == RETRACTED,
        registrations=registrations_of(snapshot, study_id=[study["id"]]),
        results=tuple(interpreted(result, questions) for result in _shown(snapshot, rows, as_of)),
    )


def results_of(snapshot: Snapshot, rows: Sequence[Row]) -> list[Result]:
    """Records for whole rows of `Snapshot.results`."""
    cells: dict[tuple[int, int], list[Condition]] = defaultdict(list)
    tabled = [row["id"] for row in rows if row["details"]]
    for cell in rows_of(snapshot.versions("conditions", result_id=tabled)):
        cells[cell["result_id"], cell["entry"]].append(Condition(*(cell[n] for n in _CONDITION)))
    return [
        Result(**record_fields(Result, row | _described(row), cells[row["id"], row["entry"]]))
        for row in rows
    ]


def _described(row: Row) -> Row:
    return {
        "primary": row["is_primary"],
        "moderators": from_json(row["moderators"]),
        "retracted": is_retracted(row),
    }
