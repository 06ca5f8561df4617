"""`undo`: take back an import, keeping what has been done since."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass

from evidence.changes.revision import bring_back, conclude, unused
from evidence.errors import InputError
from evidence.records import values
from evidence.records.base import Row, rows_of
from evidence.records.fields import NOUNS, UNDONE, checked
from evidence.records.history import Revised
from evidence.records.notation import counted, some
from evidence.store import lookup
from evidence.store.access import Store, required
from evidence.store.change import Change
from evidence.store.snapshot import Snapshot


def undo(store: Store, entry: int | str, reason: str, changed: str | None) -> Revised:
    with store.writing("undo", required(reason)) as change:
        if changed is not None:
            changed = checked("changed", values.choice(("keep", "undo"), {}), changed)
        imported = lookup.find_entry(change.before, entry)
        number = imported["id"]
        if imported["action"] != "import":
            raise InputError(
                f'Entry {number} is "{imported["action"]}", and only an import can be undone. '
                "evidence history lists the entries; amend, retract and restore mend the rest."
            )
        change.heading["undoes"] = imported["uid"]
        remarks: list[str] = []
        leaving = _undo_results(change, number, changed, remarks), _undo_plans(change, number)
        for table in ("effects", "studies", "samples"):
            _undo_named(change, table, number, leaving, remarks)
        if not change:
            done = change.before.entries(undoes=[imported["uid"]])["id"]
            by = f" Entry {done[0]} undid it." if done else ""
            remarks = [f"Nothing of entry {number} is left to undo.{by}"]
        return conclude(change, remarks)


@dataclass(frozen=True)
class _Versions:
    """A thing as it was before the import (None if new), as that left it, and as it is now."""

    earlier: Row | None
    imported: Row
    now: Row
    seconded: int | None  # a later merge that brought the same thing from another ledger

    @property
    def changed_in(self) -> int | None:
        """The entry of the latest work on it since the import, if there is any."""
        return self.seconded if lookup.same_version(self.now, self.imported) else self.now["entry"]


def _versions(snapshot: Snapshot, table: str, number: int) -> Iterator[_Versions]:
    """Each thing that the import wrote, and that is still there."""
    ids = snapshot.versions(table, ["id"], entry=[number])["id"]
    origins = rows_of(snapshot.versions("origins", kind=[table], id=ids))
    seconded = {row["id"]: row["entry"] for row in origins if row["entry"] > number}
    by_id: dict[int, list[Row]] = defaultdict(list)
    for row in rows_of(snapshot.versions(table, id=ids)):
        by_id[row["id"]].append(row)
    for rows in by_id.values():
        at = next(at for at, row in enumerate(rows) if row["entry"] == number)
        earlier = rows[at - 1] if at and rows[at - 1]["state"] != UNDONE else None
        if rows[-1]["state"] != UNDONE:
            yield _Versions(earlier, rows[at], rows[-1], seconded.get(rows[at]["id"]))


def _undo_results(change: Change, number: int, changed: str | None, remarks: list[str]) -> set[int]:
    """Take out the results that it added, whose numbers are returned, and revert the rest."""
    results = [
        each
        for each in _versions(change.before, "results", number)
        if not (each.earlier and lookup.same_version(each.now, each.earlier))
    ]
    if later := [each for each in results if each.changed_in]:
        which = some([f"{each.now['id']} (entry {each.changed_in})" for each in later])
        if changed is None:
            raise InputError(
                f"{counted(len(later), 'result')} of this import changed afterwards: {which}. "
                'Nothing was undone. Set `changed` to "keep" to leave those as they are, or to '
                '"undo" to undo them with the rest.'
            )
        if changed == "keep":
            remarks.append(f"Kept {counted(len(later), 'result')} changed since: {which}.")
            results = [each for each in results if not each.changed_in]
    added: list[Row] = [each.now | {"state": UNDONE} for each in results if not each.earlier]
    reverted = [each.earlier for each in results if each.earlier]
    change.append_rows("results", added + reverted)
    change.carry_conditions({row["id"]: row["entry"] for row in reverted})
    bring_back(change, reverted)
    return {row["id"] for row in added}


def _undo_plans(change: Change, number: int) -> set[int]:
    """The same for registrations, of which any that has been changed since stays."""
    plans = [v for v in _versions(change.before, "registrations", number) if not v.changed_in]
    change.append_rows("registrations", [v.earlier or v.now | {"state": UNDONE} for v in plans])
    return {each.now["id"] for each in plans if not each.earlier}


def _undo_named(
    change: Change, table: str, number: int, leaving: tuple[set[int], set[int]], remarks: list[str]
) -> None:
    """`leaving` has the results and the registrations that are being taken out."""
    things = list(_versions(change.before, table, number))
    added = [each.now["id"] for each in things if not each.earlier]
    free = unused(change.before, table, added, *leaving)
    rows, kept = [], []
    for each in things:
        if each.earlier:
            # Only what still stands as the import left it goes back.
            back = {c: each.earlier[c] for c in each.now if each.now[c] == each.imported[c]}
            if not lookup.same_version(each.now | back, each.now):
                rows.append(each.now | back)
        elif each.now["id"] in free and not each.changed_in:
            rows.append(each.now | {"state": UNDONE})
        else:
            kept.append(f'"{each.now["name"]}"')
    change.append_rows(table, rows)
    if kept and table != "samples":
        count = counted(len(kept), NOUNS[table], table)
        remarks.append(f"Kept {count} on which later work rests: {some(kept)}.")
