"""One ledger's side of a merge: its entries, and the versions of the things involved."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass, field
from operator import itemgetter
from typing import Any, Self

from evidence.records.base import Columns, Row, from_json, rows_of, to_json
from evidence.records.values import name_key
from evidence.store.lookup import numbers_of
from evidence.store.schema import REFERENCES, TABLES, VERSIONED
from evidence.store.snapshot import Snapshot

# A thing is a table and an id.
Thing = tuple[str, int]
# A version as the parts that can be changed apart from each other. Blank ones are left out.
Aspects = dict[str, Any]

MODERATOR = "moderator "
RESTATED = "restated "  # before a table's name, a kind of row in `origins`
_DESCRIBING = ("state", *REFERENCES, "is_primary", "role", "outcome", "notes")
_NUMBERS = [
    column.name
    for column in TABLES["results"].c
    if column.name not in ("id", "entry", "moderators", *_DESCRIBING)
]
_worked_out = itemgetter(*set(_NUMBERS) - {"input", "source", "source_row"})


@dataclass(frozen=True, slots=True)
class Numbers:
    """A result's input with all that follows from it, which travel together."""

    entered: str
    row: Row = field(compare=False)
    conditions: list[Row] = field(compare=False)

    def reworks(self, other: "Numbers") -> bool:
        """Whether this is the other's input worked out anew, as by a later version."""
        return (
            self is not other and self == other and _worked_out(self.row) != _worked_out(other.row)
        )


@dataclass
class Side:
    entries: dict[int, Row]
    number_of: dict[str, int]  # by uid
    merged_origins: dict[Thing, list[str]]
    restated: dict[Thing, dict[int, str]]  # by entry, what it said of a thing that was held
    undone: set[int]  # the imports
    versions: dict[Thing, list[tuple[int, Aspects]]] = field(default_factory=dict)

    @classmethod
    def of(cls, snapshot: Snapshot) -> Self:
        entries = {row["id"]: row for row in rows_of(snapshot.entries())}
        origins: dict[Thing, list[str]] = defaultdict(list)
        restated: dict[Thing, dict[int, str]] = defaultdict(dict)
        for row in rows_of(snapshot.versions("origins")):
            thing = row["kind"].removeprefix(RESTATED), row["id"]
            if row["kind"].startswith(RESTATED):
                restated[thing][row["entry"]] = row["origin"]
            else:
                origins[thing].append(row["origin"])
        number_of = {row["uid"]: number for number, row in entries.items()}
        undone = {
            number_of[row["undoes"]] for row in entries.values() if row["undoes"] in number_of
        }
        return cls(entries, number_of, dict(origins), dict(restated), undone)

    def load(self, snapshot: Snapshot, table: str, ids: Collection[int]) -> None:
        ids = {identity for identity in ids if (table, identity) not in self.versions}
        cells: dict[tuple[int, int], list[Row]] = defaultdict(list)
        for cell in rows_of(
            snapshot.versions("conditions", result_id=ids if table == "results" else ())
        ):
            cells[cell["result_id"], cell["entry"]].append(cell)
        for row in rows_of(snapshot.versions(table, id=ids)):
            version = row["entry"], _aspects(table, row, cells.get((row["id"], row["entry"]), []))
            self.versions.setdefault((table, row["id"]), []).append(version)

    def latest(self, thing: Thing) -> Aspects:
        return self.versions[thing][-1][1]

    def things(self, table: str) -> list[Thing]:
        return sorted(thing for thing in self.versions if thing[0] == table)

    def origins(self, thing: Thing) -> Iterator[str]:
        """What all ledgers call the thing: the uid of an entry that made it, and its id there."""
        first = self.entries[self.versions[thing][0][0]]
        if not first["made_at"]:
            yield f"{first['uid']}:{thing[1]}"
        yield from self.merged_origins.get(thing, ())

    def restates_unknown_to(self, other: "Side", thing: Thing) -> bool:
        """Whether an entry that stands, and that the other side lacks, gave the thing again."""
        standing = self.restated.get(thing, {}).keys() - self.undone
        return any(self.entries[number]["uid"] not in other.number_of for number in standing)

    def changes(self, thing: Thing, aspect: str) -> list[tuple[str, Any]]:
        """The uid of each entry that changed this aspect, with the value that it set."""
        found: list[tuple[str, Any]] = []
        for entry, aspects in self.versions.get(thing, ()):
            if aspects.get(aspect) != (found[-1][1] if found else None):
                found.append((self.entries[entry]["uid"], aspects.get(aspect)))
        return found


def read_other(snapshot: Snapshot, known: Collection[str]) -> Side:
    """All that the entries whose uids are not `known` wrote or refer to."""
    side = Side.of(snapshot)
    new = [number for number, entry in side.entries.items() if entry["uid"] not in known]
    wanted: dict[str, set[int]] = defaultdict(set)
    for row in rows_of(snapshot.versions("origins", entry=new)):
        wanted[row["kind"].removeprefix(RESTATED)].add(row["id"])
    for table in reversed(VERSIONED):
        wanted[table].update(snapshot.versions(table, ["id"], entry=new)["id"])
        side.load(snapshot, table, wanted[table])
        for thing in side.things(table):
            for _, aspects in side.versions[thing]:
                for column in REFERENCES.keys() & aspects.keys():
                    wanted[REFERENCES[column]].add(aspects[column])
    return side


def _aspects(table: str, row: Row, conditions: list[Row]) -> Aspects:
    if table == "results":
        aspects = {name: row[name] for name in _DESCRIBING}
        aspects["numbers"] = Numbers(numbers_of(row["input"]), row, conditions)
        aspects |= {MODERATOR + name: v for name, v in from_json(row["moderators"]).items()}
    else:
        aspects = {name: v for name, v in row.items() if name not in ("id", "entry", "name_key")}
    if table == "effects":  # it has at most one of the two
        sizes = aspects.pop("smallest"), aspects.pop("smallest_d")
        aspects["smallest size"] = sizes if any(sizes) else None
    return {name: value for name, value in aspects.items() if value is not None}


def as_columns(table: str, versions: Mapping[int, Aspects]) -> Columns:
    """These versions, by id, turned back into the table's columns."""
    each, numbers = versions.values(), {}
    if table == "results":
        rows = map(itemgetter(*_NUMBERS), (aspects["numbers"].row for aspects in each))
        numbers = dict(zip(_NUMBERS, map(list, zip(*rows, strict=True)), strict=True))
    columns = {
        name: numbers.get(name) or [aspects.get(name) for aspects in each]
        for name in (column.name for column in TABLES[table].c)
    }
    if "name" in columns:
        columns["name_key"] = list(map(name_key, columns["name"]))
    if table == "effects":
        sizes = [aspects.get("smallest size", (None, None)) for aspects in each]
        columns["smallest"], columns["smallest_d"] = map(list, zip(*sizes, strict=True))
    if table == "results":
        columns["moderators"] = [to_json(_moderators(aspects)) for aspects in each]
    return columns | {"id": list(versions)}


def _moderators(aspects: Aspects) -> dict[str, Any]:
    return {a.removeprefix(MODERATOR): v for a, v in aspects.items() if a.startswith(MODERATOR)}
