"""Reading the history: each version of a row, compared with the one before."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping
from contextlib import suppress
from typing import Any

from evidence.errors import NotFoundError
from evidence.records.attrition import Attrition
from evidence.records.base import Row, Rows, from_json, rows_of
from evidence.records.fields import ACTIVE, NOUNS, UNDONE
from evidence.records.history import Difference, Entry, History
from evidence.store import lookup
from evidence.store.schema import REFERENCES
from evidence.store.snapshot import Snapshot

# A sample's only fact is its name, which shows in its results.
_SHOWN = ("effects", "studies", "registrations", "results")
_RESULT_COLUMNS = (
    *("id", "entry", "state", *REFERENCES, "outcome", "is_primary", "role", "notes"),
    *("form", "input", "details", "moderators"),
)
_ANALYSIS = ("model1", "model2", "contrast", "where", "subject", "within", "missing", "same")
_UNSHOWN = ("id", "entry", "state", "name_key", "effect_id", "study_id", "abandoned")
_UNSHOWN_TEXTS = ("protocol", "deviations")

# By table, the ids to read; None for all of them.
Scope = Mapping[str, Collection[int] | None]
Changes = dict[int, list[tuple[Any, ...]]]


class Names:
    """The latest names of the effects, studies and samples that some rows refer to."""

    def __init__(self, snapshot: Snapshot, references: Mapping[str, Collection[int]]) -> None:
        self._names: dict[str, dict[int, str]] = {}
        for column, table in REFERENCES.items():
            found = snapshot.versions(table, ["id", "name"], id=references.get(column, ()))
            self._names[column] = dict(zip(found["id"], found["name"], strict=True))

    def of(self, row: Row, column: str) -> str:
        return self._names[column].get(row[column], "?")

    def subject(self, row: Row) -> str:
        if "name" in row:
            return str(row["name"])
        return f"{self.of(row, 'effect_id')}: {self.of(row, 'study_id')}"

    def fields(self, table: str, row: Row) -> Row:
        """A stored row as the fields that a user enters, with names in place of ids."""
        if table != "results":
            shown = {n: value for n, value in row.items() if n not in _UNSHOWN + _UNSHOWN_TEXTS}
            plan = from_json(row.get("protocol")).items()
            return shown | {n: ", ".join(v) if isinstance(v, list) else v for n, v in plan}
        study, sample = self.of(row, "study_id"), self.of(row, "sample_id")
        return {
            "effect": self.of(row, "effect_id"),
            "study": study,
            "sample": None if sample == study else sample,
            "primary": row["is_primary"],
            **{name: row[name] for name in ("outcome", "role", "form")},
            **_of_raw_data(from_json(row["details"])),
            **from_json(row["input"]),
            "notes": row["notes"],
            **from_json(row["moderators"]),
        }


def _of_raw_data(details: Row) -> Row:
    """The file, the analysis and who was lost, which say more than the two fits do."""
    if not (counts := Attrition.of("", details)):
        return {}
    lost = {f"lost to {cause}": count for cause, count in counts.lost.items()}
    analysis = {name: value for name, value in details["entered"].items() if name in _ANALYSIS}
    return {"file": details["file"], **analysis, "enrolled": counts.participants, **lost}


def latest(snapshot: Snapshot, most: int | None) -> tuple[Entry, ...]:
    """The last `most` entries, or all of them if that is None."""
    if most is None or most >= snapshot.entry:
        return _entries(snapshot, None, _changes(snapshot, dict.fromkeys(_SHOWN)))
    numbers = range(snapshot.entry - most + 1, snapshot.entry + 1)
    scope = {table: snapshot.versions(table, ["id"], entry=numbers)["id"] for table in _SHOWN}
    return _entries(snapshot, numbers, _changes(snapshot, scope))


def of_result(snapshot: Snapshot, number: int, most: int | None) -> History:
    studies = snapshot.versions("results", ["study_id"], id=[number])["study_id"]
    if not studies:
        raise lookup.no_result(number)
    return _history(snapshot, f"result {number}", {"studies": studies, "results": [number]}, most)


def of_either(snapshot: Snapshot, name: str, most: int | None) -> History:
    """The history of the effect of this name or, failing that, of the study."""
    try:
        return of_named(snapshot, "effects", name, most)
    except NotFoundError:
        with suppress(NotFoundError):
            return of_named(snapshot, "studies", name, most)
        raise


def of_named(snapshot: Snapshot, table: str, name: str, most: int | None) -> History:
    """The history of an effect or a study, and of every result that ever belonged to it."""
    named = lookup.find_ever(snapshot, table, name)
    having = {f"{NOUNS[table]}_id": [named["id"]]}
    scope: dict[str, list[int]] = {"studies": [], table: [named["id"]]}
    for part in ("registrations", "results"):
        found = snapshot.versions(part, ["id", "study_id"], **having)
        scope[part] = found["id"]
        scope["studies"] += found["study_id"] if table == "effects" else []
    return _history(snapshot, named["name"], scope, most)


def written(snapshot: Snapshot, entry: int) -> dict[str, list[int]]:
    """The ids that an entry wrote, by table."""
    numbers = [lookup.find_entry(snapshot, entry)["id"]]
    return {table: snapshot.versions(table, ["id"], entry=numbers)["id"] for table in _SHOWN}


def excerpt(snapshot: Snapshot, entry: int, part: slice) -> Entry:
    scope, before = {}, 0
    for table, ids in written(snapshot, entry).items():
        scope[table] = ids[max(part.start - before, 0) : max(part.stop - before, 0)]
        before += len(ids)
    return _entries(snapshot, [entry], _changes(snapshot.at(entry), scope))[0]


def _history(snapshot: Snapshot, subject: str, scope: Scope, most: int | None) -> History:
    changes = _changes(snapshot, scope)
    numbers = sorted(changes)[-(most or 0) :]
    return History(subject, _entries(snapshot, numbers, changes), len(changes) - len(numbers))


def _changes(snapshot: Snapshot, scope: Scope) -> Changes:
    changes: Changes = defaultdict(list)
    for table in filter(scope.__contains__, _SHOWN):
        columns = _RESULT_COLUMNS if table == "results" else None
        versions = snapshot.versions(table, columns, id=scope[table])
        names = Names(snapshot, versions)
        before: Row | None = None
        for row in rows_of(versions):
            if before and (before["id"] != row["id"] or before["state"] == UNDONE):
                before = None
            what = NOUNS[table], row["id"], names.subject(row)
            changes[row["entry"]] += [(*what, *each) for each in _events(table, before, row, names)]
            before = row
    return changes


def _events(table: str, before: Row | None, row: Row, names: Names) -> Iterator[tuple[Any, ...]]:
    """The event, field, old value and new value of each difference between two versions."""
    if row["state"] == UNDONE:
        yield "removed", None, None, None
        return
    new = names.fields(table, row)
    if before is None:
        yield "added", None, None, {name: value for name, value in new.items() if value is not None}
        before = row | {"state": ACTIVE}
    elif amended := list(differing(names.fields(table, before), new)):
        yield from (("amended", *each) for each in amended)
    elif table == "results" and before["state"] == row["state"]:
        yield "recomputed", None, None, None
    if before["state"] != row["state"]:
        yield "restored" if row["state"] == ACTIVE else "retracted", None, None, None
    if before.get("abandoned") != row.get("abandoned"):
        yield "abandoned" if row["abandoned"] else "reopened", None, None, None


def differing(old: Row, new: Row) -> Iterator[tuple[str, Any, Any]]:
    pairs = ((name, old.get(name), new.get(name)) for name in old | new)
    return (pair for pair in pairs if pair[1] != pair[2])


def _entries(
    snapshot: Snapshot, numbers: Collection[int] | None, changes: Changes
) -> tuple[Entry, ...]:
    entries = snapshot.entries(numbers)
    undone = snapshot.entries(uid=list(filter(None, entries["undoes"])))
    number_of = dict(zip(undone["uid"], undone["id"], strict=True))
    return tuple(
        Entry(
            entry=row["id"],
            undoes=number_of.get(row["undoes"]),
            changes=_as_rows(changes.get(row["id"], []), row["action"]),
            **{name: row[name] for name in ("at", "author", "action", "reason", "hash")},
            **{name: row[name] for name in ("version", "made_at", "merged_from", "merged_by")},
        )
        for row in rows_of(entries)
    )


def _as_rows(changes: Iterable[tuple[Any, ...]], action: str) -> Rows[Difference]:
    names = enumerate(Difference.__annotations__)
    columns = {name: [change[at] for change in changes] for at, name in names}
    if action == "merge":  # it writes a version again only to say that it stands
        columns["event"] = [e.replace("recomputed", "confirmed") for e in columns["event"]]
    return Rows(Difference, columns)
