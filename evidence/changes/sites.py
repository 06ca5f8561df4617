"""`log` for a study that ran at several sites: a study for each, all in one entry."""

import math
import re
from collections.abc import Mapping
from itertools import pairwise

from evidence.analysis.drawer import registrations_of
from evidence.analysis.report import brief_report
from evidence.changes import copies
from evidence.changes.append import append
from evidence.changes.match import Match, Status, match
from evidence.changes.revision import named, new_effect_remarks, revise
from evidence.errors import InputError
from evidence.forms.batch import Batch, joined
from evidence.forms.interpretation import Questions
from evidence.forms.sites import Analysed, Split, analyse_sites, site_record
from evidence.records.base import Row, from_json, rows_of
from evidence.records.fields import ANALYSIS, FIELDS, LOG_SITES
from evidence.records.notation import counted, listed, some
from evidence.records.protocol import differing
from evidence.records.sites import Sites, study_name
from evidence.records.values import name_key
from evidence.store import lookup
from evidence.store.access import Store
from evidence.store.change import Change
from evidence.store.snapshot import Snapshot

_STATUSES = {Status.NEW: "added", Status.CHANGED: "amended"}
_COUNTS = ("participants_had", "exclusions")
_HELD = ["id", "state", "study_state", "study", "study_id", "outcome", "details", "input"]


def log_sites(
    store: Store,
    effect: str,
    project: str | None,
    moderators: Mapping[str, object] | None,
    fields: dict[str, object],
    split: Split,
    reason: str | None = None,
    join: bool = False,
    distinct: bool = False,
    vouched: bool = False,
) -> Sites:
    questions = Questions.taken_from(fields)
    effect = lookup.naming("effect", effect)["name"]
    project = (
        lookup.naming("study", str(project))["name"] if FIELDS["study"].parse(project) else None
    )
    reason = reason if reason and reason.strip() else None
    wheres, abandoned = _precedents(store, effect)
    vouched = vouched or fields.get("where") in wheres
    given = {"effect": effect, "study": project, **fields}
    analysed, named_by = analyse_sites(
        given, split, moderators, vouched=vouched, abandoned=abandoned
    )
    kept = [each for each in analysed if not each.skipped]
    if split.skip and not reason:
        raise InputError("Give a `reason` for `skip_site`. The report will state it.")
    if not distinct:
        _refuse_twins(kept)
    remarks = [f"Created the ledger {store.location}."] * store.database.create()
    with store.writing(LOG_SITES, reason) as change:
        before = change.before
        held = _held(before, effect)
        remarks += new_effect_remarks(before, effect)
        names = {study_name(project, each.site): each for each in analysed}
        if not join:
            _refuse_other_studies(before, effect, names, held)
        if not distinct:
            _refuse_renamed(project, kept, held)
        fates: dict[str, tuple[str, int]] = {}
        if kept:
            found = _matched(before, [each.batch for each in kept if each.batch], held)
            _refuse_unexplained(found, kept, reason)
            for copy in copies.find(before, found, store.signature()) if not distinct else ():
                raise InputError(f'The site "{kept[copy.row].site}": {copy.message} {_IF_OTHERS}')
            ids = append(change, found, update=True)
            for row, each in enumerate(kept):
                status = _STATUSES.get(found.statuses[row], "unchanged")
                fates[each.site] = status, ids.get(row) or found.held[row]["id"]
            remarks += _other_analyses(project, found.batch, held)
            [effect_id] = {*found.ids["effects"].values(), *change.named("effects").values()}
        else:
            effect_id = named(change, "effects", effect)["id"]
        for study, each in names.items():
            if each.skipped:
                _record_skipped(change, effect_id, study, each, held)
        remarks += _on_abandoned(names, abandoned)
        entry = change.entry if change else None
    with store.reading(entry or before.entry) as snapshot:
        known = lookup.ids_by_key(snapshot.at(before.entry), "effects", [name_key(effect)])
        earlier = brief_report(snapshot.at(before.entry), effect) if entry and known else None
        after = brief_report(snapshot, effect)
    sites = [site_record(each, project, questions, fates.get(each.site)) for each in analysed]
    return Sites(tuple(sites), named_by, tuple(remarks), after.effect, entry, earlier, after)


_IF_OTHERS = (
    "A site that appears twice would count twice. If other participants happened to give the same "
    "numbers, say so with `distinct`."
)


def refuse_whole_project(snapshot: Snapshot, effect: str, study: str) -> None:
    """One more file under a project's name is a site, and would count twice as a study."""
    for row in _held(snapshot, effect).values():
        if name_key(row["details"].get("project") or "") == name_key(study):
            raise InputError(
                f'"{study}" is logged site by site, as "{row["study"]}". Say which site this data '
                "is from with `site`, or which column names it with `by`."
            )


def _held(snapshot: Snapshot, effect: str) -> dict[int, Row]:
    """The effect's results by number, with their details read."""
    ids = lookup.ids_by_key(snapshot, "effects", [name_key(effect)]).values()
    rows = rows_of(snapshot.results(_HELD, effect_id=ids))
    return {row["id"]: row | {"details": from_json(row["details"])} for row in rows}


def _precedents(store: Store, effect: str) -> tuple[list[str], set[str]]:
    """Each `where` that the effect's data has been through, and its abandoned studies' keys."""
    if not store.database.exists():
        return [], set()
    with store.reading() as snapshot:
        entered = [row["details"].get("entered", {}) for row in _held(snapshot, effect).values()]
        ids = lookup.ids_by_key(snapshot, "effects", [name_key(effect)]).values()
        plans = registrations_of(snapshot, effect_id=ids)
    abandoned = {name_key(plan.study) for plan in plans if plan.status == "abandoned"}
    return [each["where"] for each in entered if "where" in each], abandoned


def _on_abandoned(names: Mapping[str, Analysed], abandoned: set[str]) -> list[str]:
    earlier = [each for study, each in names.items() if name_key(study) in abandoned]
    if not earlier:
        return []
    which = some([f'"{each.site}"' for each in earlier])
    if earlier[0].skipped:
        return [f"Left out as decided earlier: {which}. To bring a site back, log its data alone."]
    return [f"{which} had been left out, and now counts."]


def _numbers(batch: Batch) -> Row:
    return from_json(batch.stored["input"][0])


def _alike(one: Row, other: Row) -> bool:
    """The same rows in another order, or in a longer file, may differ in the last digits."""
    return one.keys() == other.keys() and all(
        math.isclose(value, other[name], rel_tol=1e-10, abs_tol=1e-300)
        if isinstance(value, float)
        else value == other[name]
        for name, value in one.items()
    )


def _refuse_twins(sites: list[Analysed]) -> None:
    numbers = [(_numbers(each.batch), each.site) for each in sites if each.batch]
    numbers.sort(key=lambda pair: (pair[0]["n"], pair[0]["sse2"], pair[0]["sse1"]))
    for (one, first), (other, second) in pairwise(numbers):
        if _alike(one, other):
            raise InputError(
                f'The sites "{first}" and "{second}" give the same numbers. {_IF_OTHERS}'
            )


def _refuse_other_studies(
    snapshot: Snapshot, effect: str, names: Mapping[str, Analysed], held: Mapping[int, Row]
) -> None:
    """A name is a site's own if it is free, registered for this effect, or has its raw data."""
    keys = {name_key(name): name for name in names}
    ids = lookup.ids_by_key(snapshot, "effects", [name_key(effect)]).values()
    own = {row["study_id"] for row in held.values() if row["details"].get("table") == "data"}
    own.update(snapshot.current("registrations", ["study_id"], effect_id=ids)["study_id"])
    studies = lookup.ids_by_key(snapshot, "studies", keys)
    samples = lookup.ids_by_key(snapshot, "samples", keys.keys() - studies.keys())
    used = snapshot.results(["sample"], sample_id=samples.values())["sample"]
    taken = {key for key, study in studies.items() if study not in own} | set(map(name_key, used))
    if taken:
        raise InputError(
            "The ledger already has a study or sample named "
            + some([f'"{name}"' for key, name in keys.items() if key in taken])
            + ". If this is another project, give it a name of its own with `study`, which goes "
            "before each site's. If these are the same participants, say so with `join`."
        )


def _words(name: str) -> list[str]:
    return re.findall(r"[^\W\d_]+|\d+", name_key(name))


def _refuse_renamed(project: str | None, sites: list[Analysed], held: Mapping[int, Row]) -> None:
    """A corrected file is often saved under a longer name, and would be taken for a new site."""
    known = {
        name_key(row["study"]): row
        for row in held.values()
        if "site" in row["details"] and not lookup.is_retracted(row)
    }
    sent = {name_key(study_name(project, each.site)): each.site for each in sites}
    absent = [(_words(row["details"]["site"]), row) for k, row in known.items() if k not in sent]
    for site in (site for key, site in sent.items() if key not in known):
        words = set(_words(site))
        for theirs, row in absent:
            its_project = row["details"].get("project")
            if name_key(its_project or "") == name_key(project or ""):
                clash = theirs and (words >= set(theirs) or words <= set(theirs))
                remedy = f'give its file alone with `site` "{row["details"]["site"]}"'
            else:  # The project's name may have been forgotten.
                clash = words == set(theirs) and not (project and its_project)
                remedy = f'give `study` "{its_project}"' if its_project else "leave out `study`"
            if clash:
                raise InputError(
                    f'The site "{site}" would be new, but the ledger has "{row["study"]}". To '
                    f"correct that one, {remedy}. If these are other participants, say so with "
                    "`distinct`."
                )


def _matched(snapshot: Snapshot, batches: list[Batch], held: Mapping[int, Row]) -> Match:
    """A site has changed if its numbers or its counts have, and not if only the file has."""
    batch = joined(batches)
    inputs: dict[str, list[str]] = {}
    for result in held.values():
        inputs.setdefault(name_key(result["study"]), []).append(result["input"])
    settled = [
        next((x for x in inputs.get(name_key(s), ()) if _alike(from_json(x), from_json(new))), new)
        for s, new in zip(batch.described["study"], batch.stored["input"], strict=True)
    ]
    found = match(snapshot, batch.with_stored(input=settled))
    for row, result in found.held.items():
        old, new = held[result["id"]]["details"], from_json(batch.stored["details"][row])
        recounted = any(old.get(name) != new[name] for name in _COUNTS)
        if lookup.is_retracted(held[result["id"]]):
            if settled[row] != result["input"]:
                found.refuse(
                    row, "study", f"Its result {result['id']} is retracted. Restore it first."
                )
        elif recounted and found.statuses[row] in (Status.PRESENT, Status.CHANGED):
            found.statuses[row] = Status.CHANGED
            found.differences.setdefault(row, {})["details"] = old, new
    return found


def _refuse_unexplained(found: Match, sites: list[Analysed], reason: str | None) -> None:
    if found.problems:
        lines = [f'The site "{sites[each.row].site}": {each.message}' for each in found.problems]
        raise InputError("\n".join(lines[:10]))
    if not reason and (changed := found.rows(Status.CHANGED)):
        which = some([f'"{sites[row].site}" (result {found.held[row]["id"]})' for row in changed])
        raise InputError(
            f"This differs from what the ledger holds for {which}. If it is a correction, give a "
            "`reason`, and the history keeps both versions. If it is another project at the same "
            "sites, give it a name of its own with `study`; if another measure, give `outcome`."
        )


def _other_analyses(project: str | None, batch: Batch, held: Mapping[int, Row]) -> list[str]:
    """A remark if the project's other sites were analysed in another way."""
    sent = set(map(name_key, batch.described["study"]))
    ours = from_json(batch.stored["details"][0])["entered"]
    for row in held.values():
        details = row["details"]
        is_sibling = "site" in details and details.get("project") == project
        is_sibling &= row["outcome"] == batch.described["outcome"][0]
        is_sibling &= name_key(row["study"]) not in sent and not lookup.is_retracted(row)
        if is_sibling and (changed := differing(details["entered"], ours, ANALYSIS)):
            names = listed([f"`{name}`" for name in changed])
            return [f'"{row["study"]}" was analysed with another {names}.']
    return []


def _record_skipped(
    change: Change, effect: int, name: str, site: Analysed, held: Mapping[int, Row]
) -> None:
    """A site that is left out goes in the file drawer, as an abandoned study."""
    if results := [row for row in held.values() if name_key(row["study"]) == name_key(name)]:
        if counting := [row["id"] for row in results if not lookup.is_retracted(row)]:
            raise InputError(
                f'The site "{site.site}" has result {counting[0]} already, which `skip_site` would '
                f"leave counting. To withdraw it, first use evidence retract {counting[0]}."
            )
        return
    # Not the problem itself, which may quote a participant's values.
    notes = f"Its {'data' if site.rows is None else counted(site.rows, 'row')} could "
    notes += "have been analysed." if site.batch else "not be analysed."
    study = named(change, "studies", name)
    for plan in rows_of(change.before.current("registrations", study_id=[study["id"]])):
        if plan["effect_id"] == effect:
            if not plan["abandoned"]:
                both = " ".join(filter(None, [plan["notes"], notes]))
                revise(change, "registrations", plan, {"abandoned": True, "notes": both})
            return
    row = {
        "id": change.new_ids("registrations", 1)[0],
        "effect_id": effect,
        "study_id": study["id"],
    }
    change.append_rows(
        "registrations", [row | {"abandoned": True, "in_advance": False, "notes": notes}]
    )
