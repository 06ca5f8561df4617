"""`init`, `calc` and `log`: one result at a time."""

from collections.abc import Mapping
from dataclasses import dataclass

from evidence.errors import InputError, refuse_problems
from evidence.ledger import lookup
from evidence.ledger.base import LedgerBase
from evidence.ledger.contents.interpreting import Questions, interpreted
from evidence.ledger.contents.results import calculation_of, results_of
from evidence.ledger.synthesis.reporting import Report, brief_report
from evidence.ledger.writing.appending import append
from evidence.ledger.writing.batch import prepare_one
from evidence.ledger.writing.matching import Match, Status, match
from evidence.records.base import Record
from evidence.records.notation import listed
from evidence.records.results import Calculation, Result
from evidence.store.snapshot import Snapshot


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


class Recording(LedgerBase):
    def init(self) -> Created:
        """Create an empty ledger, unless there is one."""
        return Created(self.location, self._database.create())

    @staticmethod
    def calc(**fields: object) -> Calculation:
        """The ratios, effect sizes and Bayes factors of one result, with no ledger.

        Besides the fields it takes `scale`, `prior_probability`, `prior_odds`, `curve` and
        `explain`, as `log` and `show` do.
        """
        questions = Questions.taken_from(fields)
        batch = prepare_one(fields, named=False)
        row = next(lookup.rows_of(batch.stored))
        return interpreted(calculation_of(row, batch.conditions[0]), questions)

    def log(
        self,
        effect: str,
        study: str | None = None,
        *,
        moderators: Mapping[str, object] | None = None,
        **fields: object,
    ) -> Logged:
        """Record one result. Logging it again adds nothing."""
        questions = Questions.taken_from(fields)
        batch = prepare_one({"effect": effect, "study": study, **fields}, moderators, named=True)
        created = self._database.create()
        with self._writing("log") as change:
            found = match(change.before, batch)
            _refuse_faults(found)
            remarks = _remarks(change.before, found)
            added = append(change, found)
        entry = change.entry if added else change.before.entry
        with self._reading(entry) as snapshot:
            row = lookup.find_result(snapshot, added[0] if added else found.held[0]["id"])
            [result] = results_of(snapshot, [row])
            before = None
            if added and found.ids["effects"]:
                before = brief_report(snapshot.at(entry - 1), result.effect)
            after = brief_report(snapshot, result.effect)
        if before and after.results > before.results and after.samples == before.samples:
            remarks.append("Its sample had a result for this effect already, and counts once.")
        return Logged(
            **vars(interpreted(result, questions)),
            added=bool(added),
            created_ledger=self.location if created else None,
            remarks=tuple(remarks),
            before=before,
            after=after,
        )


def _refuse_faults(found: Match) -> None:
    refuse_problems(found.problems)
    if found.statuses[0] is Status.CHANGED:
        names = listed([f"`{name}`" for name in found.differences[0]])
        result = found.held[0]["id"]
        raise InputError(
            f"This study already has result {result} for this effect, which differs in {names}. "
            f"To correct it, use evidence amend {result}. For another result from the same "
            "participants give `outcome`; for other participants, `sample`."
        )


def _remarks(before: Snapshot, found: Match) -> list[str]:
    if found.ids["effects"]:
        return []
    name = found.batch.described["effect"][0]
    return [f'"{name}" is a new effect.{lookup.suggestion(before, "effects", name)}']
