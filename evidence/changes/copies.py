"""The same numbers under another name, which would count one sample twice."""

from collections import defaultdict
from collections.abc import Collection, Iterator
from dataclasses import dataclass

from evidence.changes.match import HELD_COLUMNS, Match, Status
from evidence.files.sources import NAMELESS
from evidence.records.base import Row, rows_of
from evidence.store.lookup import is_retracted, numbers_of
from evidence.store.schema import REFERENCES
from evidence.store.snapshot import Snapshot

_COLUMNS = (*HELD_COLUMNS, "effect", "study", "study_state")


@dataclass(frozen=True)
class Copy:
    """A new row with a held result's numbers. That is `foreign` if from another file or author."""

    row: int
    result: int
    study: str
    foreign: bool
    held: Row

    @property
    def message(self) -> str:
        return f'The numbers are those of result {self.result}, of "{self.study}".'


def find(snapshot: Snapshot, found: Match, author: str) -> list[Copy]:
    """The new rows whose numbers their effect has, or once had, under another study and sample."""
    stored, ids, keys = found.batch.stored, found.ids, found.keys
    new = [row for row in found.rows(Status.NEW) if not found.batch.is_retracted(row)]
    effects = {ids["effects"].get(keys["effects"][row], 0) for row in new} - {0}
    held = _by_numbers(snapshot, effects)
    # A result that has a row of its own in the batch is not the one that another row stands for.
    paired = {result["id"] for result in found.held.values()}
    twins: dict[int, Row] = {}
    for row in new if held else ():
        effect, study, sample = (
            ids[table].get(keys[table][row], 0) for table in ("effects", "studies", "samples")
        )
        for other in held.get((effect, numbers_of(stored["input"][row])), {}).values():
            apart = other["study_id"] != study and other["sample_id"] != sample
            if apart and other["id"] not in paired:
                twins[row] = other
                break
    entries = snapshot.entries({other["entry"] for other in twins.values()})
    authors = dict(zip(entries["id"], entries["author"], strict=True))
    sources = stored.get("source") or [None] * found.batch.size
    return [
        Copy(
            row,
            other["id"],
            other["study"],
            # Two data frames have one name, and need not be one file.
            foreign=sources[row] in NAMELESS
            or (other["source"], authors[other["entry"]]) != (sources[row], author),
            held=other,
        )
        for row, other in twins.items()
    ]


def between(before: Snapshot, after: Snapshot, theirs: Collection[int]) -> Iterator[str]:
    """What a merge would count twice. `theirs` are the results that the other ledger has too."""
    brought = set(theirs) - set(before.versions("results", ["id"], id=theirs)["id"])
    effects = _namesakes(after, after.current("results", ["effect_id"], id=brought)["effect_id"])
    held = after.current("results", ["id", "effect_id"], effect_id=effects)
    with_ours = {effects[e] for i, e in zip(*held.values(), strict=True) if i not in theirs}
    shared = [effect for effect, group in effects.items() if group in with_ours]
    alike: dict[tuple[int, str], dict[int, Row]] = defaultdict(dict)
    for (effect, numbers), results in _by_numbers(after, shared).items():
        alike[effects[effect], numbers] |= results
    pairs = {
        (ours["id"], new["id"]): (ours, new)
        for results in alike.values()
        for new in (row for row in results.values() if row["id"] in brought)
        for ours in (row for row in results.values() if row["id"] not in theirs)
        if any(ours[column] != new[column] for column in REFERENCES)
    }
    for ours, new in pairs.values():
        yield (
            f"Their {_called(new)} has the numbers of our {_called(ours)}, result {ours['id']}. If "
            "they are one result, give them the same names; if they are two, add `distinct`."
        )


def _called(result: Row) -> str:
    sample = f' (sample "{result["sample"]}")' * (result["sample"] != result["study"])
    return f'"{result["study"]}"{sample} on "{result["effect"]}"'


def _namesakes(snapshot: Snapshot, effects: Collection[int]) -> dict[int, int]:
    """These effects and any that has shared a name with one, each with an id for its group."""
    keys = snapshot.versions("effects", ["name_key"], id=effects)["name_key"]
    first: dict[str, int] = {}
    groups: dict[int, int] = {}
    for row in rows_of(snapshot.versions("effects", ["id", "name_key"], name_key=keys)):
        own: int = groups.setdefault(row["id"], row["id"])
        groups[row["id"]] = min(own, first.setdefault(row["name_key"], own))
    return groups


def _by_numbers(
    snapshot: Snapshot, effects: Collection[int]
) -> dict[tuple[int, str], dict[int, Row]]:
    """The results that count, by effect and by all the numbers that each has had, then by id."""
    current = rows_of(snapshot.results(_COLUMNS, effect_id=effects))
    counting = {row["id"]: row for row in current if not is_retracted(row)}
    found: dict[tuple[int, str], dict[int, Row]] = defaultdict(dict)
    for past in rows_of(
        snapshot.versions("results", ["id", "entry", "input", "source"], id=counting)
    ):
        now = counting[past["id"]]
        found[now["effect_id"], numbers_of(past["input"])].setdefault(past["id"], now | past)
    return found
