"""Comparing a batch with the ledger: what is new, what is there already, and what disagrees.

A result is known by its effect, study, sample and outcome. One file may hold several results
with all four the same; those are told apart by their numbers.
"""

from collections import Counter, defaultdict
from dataclasses import dataclass, field
from enum import StrEnum
from typing import Any

from evidence.errors import Problem
from evidence.ledger.batch import Batch
from evidence.ledger.lookup import Row, from_json, ids_by_key, rows_of, to_json
from evidence.records.fields import Group, fields_of
from evidence.records.notation import listed
from evidence.records.values import name_key
from evidence.store.schema import ACTIVE
from evidence.store.snapshot import Snapshot

STUDY_FIELDS = [spec.name for spec in fields_of(Group.STUDY)]
# Each field that describes a result, with its column.
RESULT_COLUMNS = {"primary": "is_primary", "role": "role", "notes": "notes"}
_HELD = ["id", "state", "effect_id", "study_id", "sample_id", "outcome", "input", "moderators"]

_SAME_NUMBERS = 4  # so many of the rounds in `_pair` ask for the same numbers


class Status(StrEnum):
    NEW = "new"
    PRESENT = "present"  # the ledger holds it already, perhaps retracted
    REPEATED = "repeated"  # an earlier row of the batch is the same
    CHANGED = "changed"  # the ledger holds it with other values
    REFUSED = "refused"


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

    def rows(self, *statuses: Status) -> list[int]:
        return [row for row, status in enumerate(self.statuses) if status in statuses]

    def refuse(self, row: int, name: str, message: str) -> None:
        self.statuses[row] = Status.REFUSED
        self.differences.pop(row, None)
        self.problems.append(Problem(row, name, message))


def match(snapshot: Snapshot | None, batch: Batch) -> Match:
    """Compare with a ledger or, given None, with an empty one."""
    described = batch.described
    studies = _keys(described["study"])
    samples = [named or own for named, own in zip(_keys(described["sample"]), studies, strict=True)]
    keys = {"effects": _keys(described["effect"]), "studies": studies, "samples": samples}
    wanted = {**keys, "samples": samples + studies}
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
    _match_studies(found, held_studies)
    _check_primaries(snapshot, found)
    found.problems.sort(key=lambda problem: problem.row)
    return found


def _keys(names: list[str | None]) -> list[str]:
    keys = {name: name_key(name or "") for name in set(names)}
    return [keys[name] for name in names]


def _mark_repeats(found: Match) -> None:
    described, stored = found.batch.described, found.batch.stored
    compared = [described[name] for name in (*RESULT_COLUMNS, *STUDY_FIELDS)]
    compared += [stored[name] for name in ("input", "moderators") if name in stored]
    seen = set()
    rows = zip(*found.keys.values(), _keys(described["outcome"]), *compared, strict=True)
    for row, whole in enumerate(rows):
        if found.statuses[row] is Status.NEW and whole in seen:
            found.statuses[row] = Status.REPEATED
        seen.add(whole)


def _match_results(snapshot: Snapshot, found: Match) -> None:
    ids, batch = found.ids, found.batch
    columns = [*_HELD, "sample", *RESULT_COLUMNS.values()]
    held: dict[tuple[Any, ...], list[Row]] = defaultdict(list)
    for result in rows_of(snapshot.results(columns, study_id=ids["studies"].values())):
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
            _compare(found, row, result)
        else:
            _pair(found, rows, sorted(held[key], key=lambda r: (r["state"] != ACTIVE, r["id"])))


def _pair(found: Match, rows: list[int], held: list[Row]) -> None:
    """Pair the rows of one effect, study and outcome with held results, the closest first."""
    stored, sample_ids = found.batch.stored, found.ids["samples"]
    own = sample_ids.get(found.keys["studies"][rows[0]])

    def sample(row: int) -> int | None:
        return sample_ids.get(found.keys["samples"][row])

    def is_own(row: int) -> bool:
        return found.keys["samples"][row] == found.keys["studies"][row]

    def moderators(row: int) -> str | None:
        return stored["moderators"][row] if "moderators" in stored else None

    def numbers(entered: str) -> str:
        return entered.replace(" ", "")

    # What a row and a held result must have in common in each round; None sits the round out.
    # The same numbers with and without a sample's name are one result, not two samples.
    rounds: list[tuple[Any, Any]] = [
        (
            lambda row: (sample(row), numbers(stored["input"][row]), moderators(row)),
            lambda r: (r["sample_id"], numbers(r["input"]), r["moderators"]),
        ),
        (
            lambda row: (sample(row), numbers(stored["input"][row])),
            lambda r: (r["sample_id"], numbers(r["input"])),
        ),
        (
            lambda row: numbers(stored["input"][row]),
            lambda r: numbers(r["input"]) if r["sample_id"] == own else None,
        ),
        (
            lambda row: numbers(stored["input"][row]) if is_own(row) else None,
            lambda r: numbers(r["input"]),
        ),
        (
            lambda row: (sample(row), moderators(row)),
            lambda r: (r["sample_id"], r["moderators"]) if r["state"] == ACTIVE else None,
        ),
        (sample, lambda r: r["sample_id"] if r["state"] == ACTIVE else None),
    ]
    for step, (of_row, of_held) in enumerate(rounds):
        waiting: dict[Any, list[Row]] = defaultdict(list)
        for result in reversed(held):
            waiting[of_held(result)].append(result)
        # With other numbers, rows can stand for held results only if they stand for them all.
        asking = Counter(map(of_row, rows))
        unclear = {c for c in asking if step >= _SAME_NUMBERS and len(waiting[c]) > asking[c]}
        for row in rows:
            if (common := of_row(row)) is None or not waiting[common]:
                continue
            if common not in unclear:
                _compare(found, row, waiting[common].pop())
            elif step == len(rounds) - 1:
                found.refuse(row, "outcome", _unclear(waiting[common]))
        taken = {found.held[row]["id"] for row in rows if row in found.held}
        rows = [row for row in rows if row not in found.held]
        held = [result for result in held if result["id"] not in taken]
        if not (rows and held):
            return


def _unclear(held: list[Row]) -> str:
    numbers = listed([str(result["id"]) for result in held[::-1][:10]], "or")
    return (
        f"This may correct result {numbers}, or be another result. To correct one, use evidence "
        "amend. For another from the same participants give `outcome`; for others, `sample`."
    )


def _compare(found: Match, row: int, held: Row) -> None:
    described, stored = found.batch.described, found.batch.stored
    differences: dict[str, tuple[Any, Any]] = {}
    if held["input"].replace(" ", "") != stored["input"][row].replace(" ", ""):
        before, after = from_json(held["input"]), from_json(stored["input"][row])
        differences |= _differing(before, after, before | after)
    given = {name: described[name][row] for name in RESULT_COLUMNS}
    before = {name: held[column] for name, column in RESULT_COLUMNS.items()}
    differences |= _differing(before, given, [name for name in given if given[name] is not None])
    if "moderators" in stored and stored["moderators"][row] != held["moderators"]:
        after = from_json(stored["moderators"][row])
        differences |= _differing(from_json(held["moderators"]), after, after)
    sample = found.ids["samples"].get(found.keys["samples"][row])
    if described["sample"][row] and sample != held["sample_id"]:
        differences["sample"] = (held["sample"], described["sample"][row])
    found.held[row] = held
    found.statuses[row] = Status.PRESENT
    if differences and held["state"] == ACTIVE:
        found.statuses[row], found.differences[row] = Status.CHANGED, differences


def _differing(before: Row, after: Row, names: Any) -> dict[str, tuple[Any, Any]]:
    pairs = {name: (before.get(name), after.get(name)) for name in names}
    return {name: pair for name, pair in pairs.items() if pair[0] != pair[1]}


def merged_moderators(held: str | None, given: str | None) -> str | None:
    return to_json(from_json(held) | from_json(given))


def _match_studies(found: Match, held: dict[str, Row]) -> None:
    described = found.batch.described
    names = [name for name in STUDY_FIELDS if any(v is not None for v in described[name])]
    for row in found.rows(Status.NEW, Status.PRESENT, Status.CHANGED):
        key, is_new = found.keys["studies"][row], found.statuses[row] is Status.NEW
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
                found.studies[key] = earlier | fresh


def _same_numbers(found: Match, row: int) -> bool:
    return found.differences.get(row, {}).keys().isdisjoint(from_json(found.held[row]["input"]))


def says_nothing_new(name: str, known: Any, value: Any) -> bool:
    if known is None or not isinstance(value, str):
        return bool(known == value)
    return known.startswith(value) if name == "date" else name_key(known) == name_key(value)


def study_conflict(study: str, name: str, known: object, value: object) -> str:
    known, value = ({True: "yes", False: "no"}.get(v, v) for v in (known, value))  # type: ignore[call-overload]
    return (
        f'The study "{study}" already has `{name}` "{known}", not "{value}". If this is another '
        "study, give it a name of its own; if it is the same, correct one of the two."
    )


def _check_primaries(snapshot: Snapshot | None, found: Match) -> None:
    primary, keys = found.batch.described["primary"], found.keys
    rows = [row for row in found.rows(Status.NEW, Status.CHANGED) if primary[row]]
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
            if r["state"] == r["study_state"] == ACTIVE and r["id"] not in restated
        }
    for row in rows:
        pair = tuple(found.ids[t].get(keys[t][row], keys[t][row]) for t in ("effects", "samples"))
        if pair in taken:
            message = (
                "This sample already has a `primary` result for this effect, and only one can be."
            )
            found.refuse(row, "primary", message)
        taken.add(pair)
