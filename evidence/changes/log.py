"""`init` and `log`: one result at a time."""

from collections.abc import Mapping
from dataclasses import replace

from evidence.analysis import arms, outdated
from evidence.analysis.contents import results_of
from evidence.analysis.holdings import DEFAULT_SCOPE, load
from evidence.analysis.report import brief_report, reports_of
from evidence.analysis.samples import count_samples
from evidence.changes import copies, follow_plan, joining, upgrade
from evidence.changes.append import append
from evidence.changes.match import Match, Status, match
from evidence.changes.revision import new_effect_remarks
from evidence.changes.sites import log_sites, refuse_whole_project
from evidence.errors import InputError, refuse_problems
from evidence.forms.batch import prepare_one
from evidence.forms.interpretation import Questions, interpreted
from evidence.forms.sites import WHOLE, Split
from evidence.records.contents import Created, Logged
from evidence.records.notation import listed
from evidence.records.sites import Sites
from evidence.store import lookup
from evidence.store.access import RECOMPUTE, Store
from evidence.store.snapshot import Snapshot


def init(store: Store) -> Created:
    if store.database.create():
        return Created(store.location, True)
    with store.database.unverified() as snapshot:
        stale = outdated.corrections(snapshot, snapshot.current("results", outdated.COLUMNS))
    store.database.make_ready()
    if stale:  # An upgrade has done this already, but a merge or an import may bring more.
        with store.writing(RECOMPUTE) as change:
            upgrade.correct(change)
    return Created(store.location, False, tuple(sorted(stale)))


def log(
    store: Store,
    effect: str,
    study: str | None,
    moderators: Mapping[str, object] | None,
    fields: dict[str, object],
    join: bool = False,
    distinct: bool = False,
    reason: str | None = None,
    split: Split = WHOLE,
) -> Logged | Sites:
    plan = follow_plan.for_log(store, effect, study, fields, split, reason)
    given = store, effect, study, moderators, plan.fields
    logged: Logged | Sites
    with plan.naming_the_plan():
        if plan.split.applies(fields.get("data")):
            logged = log_sites(*given, plan.split, plan.reason, join, distinct, plan.vouched)
        else:
            logged = _log_one(*given, plan.reason, join, distinct)
    return replace(
        logged, remarks=logged.remarks + plan.remarks(store, logged.before, logged.after)
    )


def _log_one(
    store: Store,
    effect: str,
    study: str | None,
    moderators: Mapping[str, object] | None,
    fields: dict[str, object],
    reason: str | None,
    join: bool,
    distinct: bool,
) -> Logged:
    questions = Questions.taken_from(fields)
    batch = prepare_one({"effect": effect, "study": study, **fields}, moderators, named=True)
    created = store.database.create()
    with store.writing("log", reason) as change:
        if fields.get("data") is not None:
            refuse_whole_project(
                change.before, *(batch.described[n][0] for n in ("effect", "study"))
            )
        found = match(change.before, batch)
        _refuse_faults(found)
        remarks = new_effect_remarks(change.before, batch.described["effect"][0])
        if found.statuses[0] is Status.NEW:
            names = batch.described["effect"][0], batch.described["study"][0]
            remarks += joining.announce(change.before, *names, store.signature(), agreed=join)
            remarks += _copying(change.before, found, store.signature(), agreed=distinct)
        added = append(change, found)
    entry = change.entry if added else change.before.entry
    with store.reading(entry) as snapshot:
        row = lookup.find_result(snapshot, added[0] if added else found.held[0]["id"])
        [result] = results_of(snapshot, [row])
        before = None
        if added and found.ids["effects"]:
            before = brief_report(snapshot.at(entry - 1), result.effect)
        samples = count_samples(load(snapshot, result.effect, DEFAULT_SCOPE))
        [after] = reports_of(snapshot, samples, steps=False)
    if sharing := arms.remarks(samples.holdings, samples.counting, about=result.id):
        remarks += sharing[0]
    elif before and after.results > before.results and after.samples == before.samples:
        remarks.append("Its sample had a result for this effect already, and counts once.")
    return Logged(
        **vars(interpreted(result, questions)),
        added=bool(added),
        created_ledger=store.location if created else None,
        remarks=tuple(remarks),
        before=before,
        after=after,
    )


def _copying(snapshot: Snapshot, found: Match, author: str, *, agreed: bool) -> list[str]:
    """Say that the numbers are held under another name. If someone else's or a file's, ask."""
    for copy in copies.find(snapshot, found, author) if not agreed else ():
        if copy.foreign:
            raise InputError(
                f"{copy.message} If this is the same result, it would count twice. If other "
                "participants happened to give the same numbers, say so with `distinct`."
            )
        return [f"{copy.message} If it is the same result, retract one, or it counts twice."]
    return []


def _refuse_faults(found: Match) -> None:
    refuse_problems(found.problems)
    if found.statuses[0] is Status.CHANGED:
        names = listed([f"`{name}`" for name in found.differences[0]])
        result = found.held[0]["id"]
        raise InputError(
            f"This study already has result {result} for this effect, which differs in {names}.",
            "For another result from the same participants give `outcome`; for other "
            "participants, `sample`. To correct that result, amend it.",
            terminal=f"To do so, use evidence amend {result}.",
            result=result,
        )
