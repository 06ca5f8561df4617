"""What must hold of a ledger after any change to it. `check` asks the same of a whole ledger."""

from collections import defaultdict
from collections.abc import Collection, Iterator
from dataclasses import dataclass, field
from typing import Any

from evidence.records.base import Row, from_json, rows_of
from evidence.records.fields import NOUNS
from evidence.records.values import name_key
from evidence.store.lookup import is_retracted, numbers_of
from evidence.store.schema import REFERENCES
from evidence.store.snapshot import Snapshot

_COLUMNS = (
    *("id", *REFERENCES, "effect", "study", "sample", "state", "study_state"),
    *("is_primary", "outcome", "input", "moderators"),
)


@dataclass(frozen=True)
class Clash:
    """A broken rule, identified by the ids involved so that renaming does not make it new."""

    rule: str  # "name", "reference", "primary" or "twin"
    kind: str
    ids: tuple[int, ...]
    message: str = field(compare=False)


def new_clashes(before: Snapshot, after: Snapshot) -> list[Clash]:
    """The clashes that the entries between two snapshots brought about."""
    entries = range(before.entry + 1, after.entry + 1)
    effects = effects_touched(before, after)
    keys = {
        table: after.versions(table, ["name_key"], entry=entries)["name_key"]
        for table in REFERENCES.values()
    }

    def clashes(snapshot: Snapshot) -> list[Clash]:
        names = [clash for table in keys for clash in name_clashes(snapshot, table, keys[table])]
        return names + list(result_clashes(snapshot, effects))

    found = clashes(after)
    known = set(clashes(before)) if found else set()
    return [clash for clash in found if clash not in known]


def effects_touched(before: Snapshot, after: Snapshot) -> set[int]:
    """The effects whose results or studies were written between two snapshots."""
    entries = range(before.entry + 1, after.entry + 1)
    studies = after.versions("studies", ["id"], entry=entries)["id"]
    written = after.versions("results", ["id", "effect_id"], entry=entries)
    return {
        *written["effect_id"],
        *before.current("results", ["effect_id"], id=written["id"])["effect_id"],
        *after.current("results", ["effect_id"], study_id=studies)["effect_id"],
    }


def name_clashes(snapshot: Snapshot, table: str, keys: Collection[str] | None) -> Iterator[Clash]:
    held = snapshot.current(table, ["id", "name_key", "name"], name_key=keys)
    first: dict[str, int] = {}
    for identity, key, name in sorted(zip(*held.values(), strict=True)):
        if first.setdefault(key, identity) != identity:
            message = f'Two {table} have the name "{name}".'
            yield Clash("name", NOUNS[table], (first[key], identity), message)


def result_clashes(snapshot: Snapshot, effects: Collection[int] | None) -> Iterator[Clash]:
    primaries: dict[tuple[int, int], int] = {}
    alike: dict[tuple[Any, ...], list[Row]] = defaultdict(list)
    for row in sorted(rows_of(snapshot.results(_COLUMNS, effect_id=effects)), key=_number):
        number = row["id"]
        if missing := [noun for noun in ("effect", "study", "sample") if row[noun] is None]:
            message = f"The {missing[0]} of result {number} is not in the ledger."
            yield Clash("reference", "result", (number,), message)
        if missing or is_retracted(row):
            continue
        sample = row["effect_id"], row["sample_id"]
        if row["is_primary"] and (first := primaries.setdefault(sample, number)) != number:
            message = (
                f"Results {first} and {number} are both primary for the sample "
                f'"{row["sample"]}" of "{row["effect"]}".'
            )
            yield Clash("primary", "result", (first, number), message)
        outcome = name_key(row["outcome"] or "")
        alike[row["effect_id"], row["study_id"], outcome, numbers_of(row["input"])].append(row)
    for rows in alike.values():
        if len(rows) > 1:
            yield from _twins(rows)


def _twins(rows: list[Row]) -> Iterator[Clash]:
    """Among results with the same numbers, those that nothing shows to be different results."""
    own = next((row for row in rows if name_key(row["sample"]) == name_key(row["study"])), None)
    first: dict[int, Row] = {}
    for row in rows:
        # The same numbers with and without a sample's name are one result, not two samples.
        other = first.setdefault(row["sample_id"], own or row)
        ours, theirs = from_json(row["moderators"]), from_json(other["moderators"])
        if other is not row and all(ours[name] == theirs[name] for name in ours.keys() & theirs):
            low, high = sorted((other["id"], row["id"]))
            message = f'Results {low} and {high} of "{row["study"]}" are the same result twice.'
            yield Clash("twin", "result", (low, high), message)


def _number(row: Row) -> int:
    return int(row["id"])
