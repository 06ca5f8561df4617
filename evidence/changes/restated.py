"""Recording what an import or a `log` gave that the ledger held already.

Without this record, undoing the import that first brought a result would take it from them too.
"""

from collections.abc import Collection, Sequence

from evidence.changes.match import RESULT_COLUMNS, Match, Status
from evidence.changes.merge.sides import MODERATOR, RESTATED
from evidence.records.base import Row, from_json, rows_of, to_json
from evidence.records.fields import ACTIVE, STUDY_FIELDS, UNDOABLE
from evidence.records.values import name_key
from evidence.store.change import Change
from evidence.store.snapshot import Snapshot


def record(change: Change, found: Match, new: Sequence[int], changed: list[int]) -> None:
    """Add a row to `origins` for each such result and study, with the fields not given for it."""
    held = found.rows(Status.PRESENT) + changed
    held = [row for row in held if found.held.get(row, {}).get("state") == ACTIVE]
    results = {found.held[row]["id"]: _of_result(found, row) for row in held}
    if not change and not _is_news(change.before, results):
        return
    studies = _of_studies(found, [*new, *held]) if found.ids["studies"] else {}
    said = {"results": results, "studies": studies}
    rows = [(RESTATED + table, *each) for table in said for each in said[table].items()]
    change.append_rows(
        "origins",
        [
            {"position": position, "kind": kind, "id": identity, "origin": to_json(about)}
            for position, (kind, identity, about) in enumerate(rows, 1)
        ],
    )


def _of_result(found: Match, row: int) -> Row:
    described, stored, held = found.batch.described, found.batch.stored, found.held[row]
    without = [
        column
        for name, column in RESULT_COLUMNS.items()
        if described[name][row] is None and held[column] is not None
    ]
    if held["moderators"]:
        given = from_json(stored["moderators"][row]) if "moderators" in stored else {}
        keys = set(map(name_key, given))
        without += [MODERATOR + m for m in from_json(held["moderators"]) if name_key(m) not in keys]
    source: Row = {name: stored[name][row] for name in ("source", "source_row") if name in stored}
    return {"without": without, **source}


def _of_studies(found: Match, rows: list[int]) -> dict[int, Row]:
    described, known, keys = found.batch.described, found.ids["studies"], found.keys["studies"]
    without: dict[int, list[str]] = {}
    for row in (row for row in rows if keys[row] in known):
        lacking = without.get(known[keys[row]], STUDY_FIELDS)
        without[known[keys[row]]] = [name for name in lacking if described[name][row] is None]
    return {identity: {"without": names} for identity, names in without.items()}


def _is_news(snapshot: Snapshot, results: Collection[int]) -> bool:
    """Whether these held results are worth an entry by themselves.

    They are not if no undo could take them, or if they only repeat an entry that stands.
    """
    written = snapshot.versions("results", ["id", "entry"], id=results)
    first = dict(zip(written["id"][::-1], written["entry"][::-1], strict=True))
    if set(UNDOABLE).isdisjoint(snapshot.entries(set(first.values()))["action"]):
        return False
    kind, one = [RESTATED + "results"], min(results)
    numbers = {first[one], *snapshot.versions("origins", ["entry"], kind=kind, id=[one])["entry"]}
    for entry in rows_of(snapshot.entries(numbers)):
        own = snapshot.versions("results", ["id"], entry=[entry["id"]], state=[ACTIVE])["id"]
        own += snapshot.versions("origins", ["id"], kind=kind, entry=[entry["id"]])["id"]
        if set(own) >= set(results) and not snapshot.entries(undoes=[entry["uid"]])["id"]:
            # Less than the whole of an import is news, unless the rest is retracted by now.
            rest = set(own).difference(results)
            if not snapshot.current("results", ["id"], id=rest, state=[ACTIVE])["id"]:
                return False
    return True
