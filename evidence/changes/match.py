"""Comparing a batch with the ledger: what is new, what is there already, and what disagrees.

A result is known by its effect, study, sample and outcome. One file may hold several results
with all four the same; those are told apart by their numbers.
"""

from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable
from dataclasses import dataclass, field
from enum import StrEnum
from itertools import count, repeat
from typing import Any

from evidence.changes import upgrade
from evidence.changes.pairs import Traits, pair
from evidence.errors import Fault, Problem
from evidence.forms.batch import Batch
from evidence.records.base import Row, from_json, rows_of, to_json
from evidence.records.fields import ACTIVE, STUDY_FIELDS
from evidence.records.notation import listed, yes_or_no
from evidence.records.values import name_key
from evidence.store.lookup import ids_by_key, is_retracted, numbers_of
from evidence.store.snapshot import Snapshot

# Each field that describes a result, with its column.
RESULT_COLUMNS = {"primary": "is_primary", "role": "role", "notes": "notes"}
HELD_COLUMNS = [
    *("id", "state", "effect_id", "study_id", "sample_id", "sample", "outcome"),
    *("input", "moderators", *RESULT_COLUMNS.values()),
]


class Status(StrEnum):
    NEW = "new"
    PRESENT = "present"  # the ledger holds it already, perhaps retracted
    REPEATED = "repeated"  # an earlier row of the batch is the same
    CHANGED = "changed"  # the ledger holds it with other values
    REFUSED = "refused"


_UNUSED = (Status.REPEATED, Status.REFUSED)


@dataclass
class Match:
    """The fate of each row. `differences` gives a changed row's fields as (held, given)."""

    batch: Batch
    statuses: list[Status]
    keys: dict[str, list[str]]  # for effects, studies and samples: each row's name key
    ids: dict[str, dict[str, int]]  # for the same tables: the ledger's id of each key it holds
    problems: list[Problem]
    held: dict[int, Row] = field(default_factory=dict)
    differences: dict[int, dict[str, tuple[Any, Any]]] = field(default_factory=dict)
    # The fields that each study would have, by key, where they differ from what is held.
    studies: dict[str, Row] = field(default_factory=dict)
    notes: list[tuple[int | None, str]] = field(default_factory=list)  # by row, or for all

    def rows(self, *statuses: Status) -> list[int]:
        return [row for row, status in enumerate(self.statuses) if status in statuses]

    def refuse(self, row: int, name: str, message: str) -> None:
        self.statuses[row] = Status.REFUSED
        self.differences.pop(row, None)
        self.problems.append(Problem(row, name, message, Fault.CONFLICT))


def match(snapshot: Snapshot | None, batch: Batch) -> Match:
    """Compare with a ledger or, given None, with an empty one."""
    described = batch.described
    studies = _keys(described["study"])
    samples = studies
    if any(described["sample"]):
        samples = [a or b for a, b in zip(_keys(described["sample"]), studies, strict=True)]
    keys = {"effects": _keys(described["effect"]), "studies": studies, "samples": samples}
    wanted = {**keys, "samples": samples if samples is studies else samples + studies}
    ids = {table: ids_by_key(snapshot, table, wanted[table]) if snapshot else {} for table in keys}
    found = Match(batch, [Status.NEW] * batch.size, keys, ids, list(batch.problems))
    for problem in batch.problems:
        found.statuses[problem.row] = Status.REFUSED
    _mark_repeats(found)
    held_studies: dict[str, Row] = {}
    if snapshot and ids["studies"]:
        current = snapshot.current("studies", id=ids["studies"].values())
        held_studies = {study["name_key"]: study for study in rows_of(current)}
        _match_results(snapshot, found)
        _match_uncorrected(snapshot, found)
    _match_studies(found, held_studies)
    _check_primaries(snapshot, found)
    found.problems.sort(key=lambda problem: problem.row)
    return found


def _keys(names: list[str | None]) -> list[str]:
    distinct = dict.fromkeys(names)
    if len(distinct) == len(names):
        return [name_key(name or "") for name in names]
    keys = {name: name_key(name or "") for name in distinct}
    return list(map(keys.__getitem__, names))


def _mark_repeats(found: Match) -> None:
    described, stored = found.batch.described, found.batch.stored
    if len(set(stored["input"])) == found.batch.size:
        return
    compared = [described[name] for name in (*RESULT_COLUMNS, *STUDY_FIELDS)]
    compared += [stored[name] for name in ("input", "moderators", "state") if name in stored]
    compared += [*found.keys.values(), _keys(described["outcome"])]
    times, seen = Counter(stored["input"]), set()
    for row in (row for row, entered in enumerate(stored["input"]) if times[entered] > 1):
        whole = tuple(column[row] for column in compared)
        if found.statuses[row] is Status.NEW and whole in seen:
            found.statuses[row] = Status.REPEATED
        seen.add(whole)


def _match_results(snapshot: Snapshot, found: Match) -> None:
    ids, batch = found.ids, found.batch
    held: dict[tuple[Any, ...], list[Row]] = defaultdict(list)
    for result in rows_of(snapshot.results(HELD_COLUMNS, study_id=ids["studies"].values())):
        outcome = name_key(result["outcome"] or "")
        held[result["effect_id"], result["study_id"], outcome].append(result)
    pending: dict[tuple[Any, ...], list[int]] = defaultdict(list)
    outcomes = _keys(batch.described["outcome"])
    for row in found.rows(Status.NEW):
        effect, study = (ids[table].get(found.keys[table][row]) for table in ("effects", "studies"))
        if (effect, study, outcomes[row]) in held:
            pending[effect, study, outcomes[row]].append(row)
    for key, rows in pending.items():
        (row, *other_rows), (result, *other_results) = rows, held[key]
        same_sample = ids["samples"].get(found.keys["samples"][row]) == result["sample_id"]
        same = same_sample and result["input"] == batch.stored["input"][row]
        if same and not (other_rows or other_results):  # the usual case, and quick
            compare(found, row, result)
        else:
            _pair(found, rows, sorted(held[key], key=lambda r: (r["state"] != ACTIVE, r["id"])))


def _match_uncorrected(snapshot: Snapshot, found: Match) -> None:
    """An export from before a formula was corrected has nothing new to say of the numbers."""
    former = upgrade.former_inputs(snapshot) if found.differences else {}
    for row in list(found.differences) if former else ():
        held, given = found.held[row], found.batch.stored["input"][row]
        earlier = former.get((held["id"], held["input"]))
        if earlier and numbers_of(earlier) == numbers_of(given):
            del found.differences[row]
            compare(found, row, held | {"input": given})
            found.held[row] = held


def _pair(found: Match, rows: list[int], held: list[Row]) -> None:
    own = found.ids["samples"].get(found.keys["studies"][rows[0]])
    pairs, unclear = pair(
        {row: _traits_of_row(found, row) for row in rows},
        [_traits_of_held(result, own) for result in held],
    )
    for row, at in pairs.items():
        compare(found, row, held[at])
    for row, places in unclear.items():
        found.refuse(row, "outcome", _unclear([held[at] for at in places]))


def _traits_of_row(found: Match, row: int) -> Traits:
    stored, sample = found.batch.stored, found.keys["samples"][row]
    return Traits(
        sample=found.ids["samples"].get(sample),
        numbers=numbers_of(stored["input"][row]),
        moderators=stored["moderators"][row] if "moderators" in stored else None,
        own_sample=sample == found.keys["studies"][row],
        active=not found.batch.is_retracted(row),
    )


def _traits_of_held(result: Row, own_sample: int | None) -> Traits:
    return Traits(
        sample=result["sample_id"],
        numbers=numbers_of(result["input"]),
        moderators=result["moderators"],
        own_sample=result["sample_id"] == own_sample,
        active=result["state"] == ACTIVE,
    )


def _unclear(held: list[Row]) -> str:
    numbers = listed([str(result["id"]) for result in held[::-1][:10]], "or")
    return (
        f"This may correct result {numbers}, or be another result. To correct one, use evidence "
        "amend. For another from the same participants give `outcome`; for others, `sample`."
    )


def compare(found: Match, row: int, held: Row) -> None:
    """Match a row to a held result, and record how the two differ."""
    described, stored = found.batch.described, found.batch.stored
    differences: dict[str, tuple[Any, Any]] = {}
    if numbers_of(held["input"]) != numbers_of(stored["input"][row]):
        before, after = from_json(held["input"]), from_json(stored["input"][row])
        differences |= _differing(before, after, before | after)
    given = {name: described[name][row] for name in RESULT_COLUMNS}
    before = {name: held[column] for name, column in RESULT_COLUMNS.items()}
    differences |= _differing(before, given, [name for name in given if given[name] is not None])
    if "moderators" in stored and stored["moderators"][row] != held["moderators"]:
        after = from_json(merged_moderators(held["moderators"], stored["moderators"][row]))
        differences |= _differing(from_json(held["moderators"]), after, after)
    if name_key(described["outcome"][row] or "") != name_key(held["outcome"] or ""):
        differences["outcome"] = (held["outcome"], described["outcome"][row])
    sample = found.ids["samples"].get(found.keys["samples"][row])
    if described["sample"][row] and sample != held["sample_id"]:
        differences["sample"] = (held["sample"], described["sample"][row])
    found.held[row] = held
    found.statuses[row] = Status.PRESENT
    if differences and held["state"] == ACTIVE and not found.batch.is_retracted(row):
        found.statuses[row], found.differences[row] = Status.CHANGED, differences


def _differing(before: Row, after: Row, names: Iterable[str]) -> dict[str, tuple[Any, Any]]:
    pairs = {name: (before.get(name), after.get(name)) for name in names}
    return {name: both for name, both in pairs.items() if both[0] != both[1]}


def merged_moderators(held: str | None, given: str | None) -> str | None:
    """The held moderators updated by the given ones, keeping their spelling. Null removes one."""
    before = from_json(held)
    spelling = {name_key(name): name for name in before}
    fresh = {
        n if n in before else spelling.get(name_key(n), n): v for n, v in from_json(given).items()
    }
    return to_json({name: value for name, value in (before | fresh).items() if value is not None})


def _match_studies(found: Match, held: dict[str, Row]) -> None:
    described = found.batch.described
    names = [name for name in STUDY_FIELDS if any(v is not None for v in described[name])]
    alike: dict[Hashable, Row] = {}  # Studies with the same facts share one dict.
    firsts: dict[Hashable, Row] = {}  # the same for a study's first row, by that row's cells
    columns = zip(*(described[name] for name in names), repeat(None), strict=False)
    rows = zip(count(), found.statuses, found.keys["studies"], columns, strict=False)
    for row, status, key, cells in rows if names or held else ():
        if status in _UNUSED:
            continue
        is_new, is_first = status is Status.NEW, key not in held and key not in found.studies
        if is_first and cells in firsts:
            found.studies[key] = firsts[cells]
            continue
        study, earlier = held.get(key, {}), found.studies.get(key, {})
        if study and study["state"] != ACTIVE:
            if is_new:
                found.refuse(row, "study", f'"{study["name"]}" is retracted. Restore it first.')
            continue
        fresh = {}
        for name in names:
            value, known = described[name][row], earlier.get(name, study.get(name))
            if value is None or says_nothing_new(name, known, value):
                continue
            # Only the very result that is held shows that this is the same study, corrected.
            corrects = not is_new and name not in earlier and _same_numbers(found, row)
            if not (corrects or known is None or says_nothing_new(name, value, known)):
                found.refuse(row, name, study_conflict(described["study"][row], name, known, value))
                break
            fresh[name] = value
        else:
            if fresh and not is_new:
                found.statuses[row] = Status.CHANGED
                found.differences.setdefault(row, {}).update(_differing(study, fresh, fresh))
            if fresh:
                facts = earlier | fresh
                found.studies[key] = alike.setdefault(tuple(facts.items()), facts)
                if is_first:
                    firsts[cells] = found.studies[key]


def _same_numbers(found: Match, row: int) -> bool:
    return found.differences.get(row, {}).keys().isdisjoint(from_json(found.held[row]["input"]))


def says_nothing_new(name: str, known: Any, value: Any) -> bool:
    if known is None or not isinstance(value, str):
        return bool(known == value)
    return known.startswith(value) if name == "date" else name_key(known) == name_key(value)


def study_conflict(study: str, name: str, known: object, value: object) -> str:
    known, value = (yes_or_no(v) if isinstance(v, bool) else v for v in (known, value))
    return (
        f'The study "{study}" already has `{name}` "{known}", not "{value}". If this is another '
        "study, give it a name of its own; if it is the same, correct one of the two."
    )


def _check_primaries(snapshot: Snapshot | None, found: Match) -> None:
    primary, keys = found.batch.described["primary"], found.keys
    rows = [row for row in found.rows(Status.NEW, Status.CHANGED) if primary[row]]
    rows = [row for row in rows if not found.batch.is_retracted(row)]
    if not rows:
        return
    taken: set[tuple[Any, ...]] = set()
    if snapshot:
        effects = found.ids["effects"].values()
        restated = {r["id"] for row, r in found.held.items() if primary[row] is False}
        restated |= {found.held[row]["id"] for row in rows if row in found.held}
        columns = ["id", "effect_id", "sample_id", "state", "study_state"]
        taken = {
            (r["effect_id"], r["sample_id"])
            for r in rows_of(snapshot.results(columns, effect_id=effects, is_primary=[True]))
            if not is_retracted(r) and r["id"] not in restated
        }
    for row in rows:
        place = tuple(found.ids[t].get(keys[t][row], keys[t][row]) for t in ("effects", "samples"))
        if place in taken:
            message = (
                "This sample already has a `primary` result for this effect, and only one can be."
            )
            found.refuse(row, "primary", message)
        taken.add(place)
