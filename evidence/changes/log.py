"""`init` and `log`: one result at a time."""

from collections.abc import Mapping

from evidence.analysis.contents import results_of
from evidence.analysis.report import brief_report
from evidence.changes.append import append
from evidence.changes.match import Match, Status, match
from evidence.changes.revision import new_effect_remarks
from evidence.errors import InputError, refuse_problems
from evidence.forms.batch import prepare_one
from evidence.forms.interpretation import Questions, interpreted
from evidence.records.contents import Created, Logged
from evidence.records.notation import listed
from evidence.store import lookup
from evidence.store.access import Store


def init(store: Store) -> Created:
    if not (created := store.database.create()):
        store.database.make_ready()
    return Created(store.location, created)


def log(
    store: Store,
    effect: str,
    study: str | None,
    moderators: Mapping[str, object] | None,
    fields: dict[str, object],
) -> Logged:
    questions = Questions.taken_from(fields)
    batch = prepare_one({"effect": effect, "study": study, **fields}, moderators, named=True)
    created = store.database.create()
    with store.writing("log") as change:
        found = match(change.before, batch)
        _refuse_faults(found)
        remarks = new_effect_remarks(change.before, batch.described["effect"][0])
        added = append(change, found)
    entry = change.entry if added else change.before.entry
    with store.reading(entry) as snapshot:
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
        created_ledger=store.location if created else None,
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
