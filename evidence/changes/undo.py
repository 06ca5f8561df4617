"""`undo`: leave the ledger as if an import had never happened. A log of sites counts as one.

Each thing that the import bore on is built again from the other entries in its history.
"""

from collections import defaultdict
from collections.abc import Collection
from dataclasses import replace

from evidence.changes.merge.sides import Aspects, Side, Thing, as_columns
from evidence.changes.revision import bring_back, conclude, unused
from evidence.errors import InputError
from evidence.records import values
from evidence.records.base import Row, from_json, rows_of
from evidence.records.fields import NOUNS, UNDOABLE, UNDONE, checked
from evidence.records.history import Revised
from evidence.records.notation import counted, some
from evidence.store import lookup
from evidence.store.access import Store, required
from evidence.store.change import Change
from evidence.store.schema import REFERENCES
from evidence.store.snapshot import Snapshot

# What each thing is to be, or None if it is to go.
Ends = dict[Thing, Aspects | None]


def undo(store: Store, entry: int | str, reason: str, changed: str | None) -> Revised:
    with store.writing("undo", required(reason)) as change:
        if changed is not None:
            changed = checked("changed", values.choice(("keep", "undo"), {}), changed)
        imported = lookup.find_entry(change.before, entry)
        number = imported["id"]
        if imported["action"] not in UNDOABLE:
            raise InputError(
                f'Entry {number} is "{imported["action"]}", and only an import can be undone, '
                "or a log of sites. Amend, retract and restore mend the rest.",
                terminal="evidence history lists the entries.",
            )
        past = _Past(change.before, number)
        remarks: list[str] = []
        users = _results(past, changed, remarks) | _plans(past)
        remarks += _unrecorded_overlaps(past, users)
        ends = dict(users)
        for column in REFERENCES:
            ends |= _named(past, column, users, remarks)
        _write(change, past.side, ends)
        if not change and (done := change.before.entries(undoes=[imported["uid"]])["id"]):
            nothing = f"Nothing of entry {number} is left to undo. Entry {done[0]} undid it."
            return Revised(None, (nothing,), ())
        change.heading["undoes"] = imported["uid"]
        # Even with no rows it is an entry, since later undos must pass over this import.
        return conclude(change, remarks, always=True)


class _Past:
    """The history of the things that the import in entry `number` bore on."""

    def __init__(self, snapshot: Snapshot, number: int) -> None:
        self.snapshot, self.number = snapshot, number
        self.side = Side.of(snapshot)
        self.struck = self.side.undone | {number}
        # The merges that brought the same thing from another ledger.
        self._seconded: dict[Thing, set[int]] = defaultdict(set)
        for row in rows_of(snapshot.versions("origins", kind=list(NOUNS))):
            self._seconded[row["kind"], row["id"]].add(row["entry"])

    def things(self, table: str, further: Collection[int] = ()) -> list[Thing]:
        """Those that the import wrote or restated, and that are still there."""
        ids = {*self.snapshot.versions(table, ["id"], entry=[self.number])["id"], *further}
        restated = self.side.restated.items()
        ids.update(i for (kind, i), entries in restated if kind == table and self.number in entries)
        self.side.load(self.snapshot, table, ids)
        things = [(table, identity) for identity in sorted(ids)]
        return [thing for thing in things if self.side.latest(thing)["state"] != UNDONE]

    def corrections(self, thing: Thing) -> set[int]:
        """The entries in which someone worked on it, other than by an import, and that stand."""
        entries, written = self.side.entries, [number for number, _ in self.side.versions[thing]]
        found = {n for n in written if entries[n]["action"] not in (*UNDOABLE, "undo", "recompute")}
        found.update(n for n in self._seconded.get(thing, ()) if n > written[0])
        for number in written if thing[0] == "results" and found else ():
            # An undo that wrote a corrected result was told to undo the corrections too.
            if undone := self.side.number_of.get(entries[number]["undoes"]):
                found = {n for n in found if not undone < n < number}
        return found

    def rebuilt(self, thing: Thing, without: Collection[int]) -> Aspects | None:
        """What the thing would be if these entries had never been made; None if nothing."""
        versions, corrections = dict(self.side.versions[thing]), self.corrections(thing)
        restated = self.side.restated.get(thing, {})
        imports = {n for n in versions if self.side.entries[n]["action"] in UNDOABLE}
        standing = {n for n in (*imports, *corrections, *restated) if n not in without}
        built: Aspects = {}
        before: Aspects = {}
        for number in sorted(standing.union(versions)):
            after = versions.get(number, before)
            if number not in standing:
                pass
            elif number in restated:
                built = _restate(built, after, from_json(restated[number]))
            elif not built or (thing[0] == "results" and number in corrections):
                built = after  # Whoever corrects a result has seen the whole of it.
            else:
                built = built | {a: after.get(a) for a in before | after if _new(a, before, after)}
            before = after
        return {aspect: value for aspect, value in built.items() if value is not None} or None


def _new(aspect: str, before: Aspects, after: Aspects) -> bool:
    return before.get(aspect) != after.get(aspect)


def _restate(built: Aspects, held: Aspects, said: Row) -> Aspects:
    given = {aspect: value for aspect, value in held.items() if aspect not in said["without"]}
    if "numbers" in held and built.get("numbers") == held["numbers"]:
        del given["numbers"]
    elif "numbers" in held:
        source = {name: said.get(name) for name in ("source", "source_row")}
        given["numbers"] = replace(held["numbers"], row=held["numbers"].row | source)
    return built | given


def _results(past: _Past, changed: str | None, remarks: list[str]) -> Ends:
    ends: Ends = {}
    corrected: dict[Thing, int] = {}
    for thing in past.things("results"):
        later = {number for number in past.corrections(thing) if number > past.number}
        end = past.rebuilt(thing, past.struck | later)
        if later and end == past.rebuilt(thing, (past.struck | later) - {past.number}):
            continue  # It owes nothing to this import.
        ends[thing] = end
        if later and end != past.side.latest(thing):
            corrected[thing] = max(later)
    if corrected:
        count = counted(len(corrected), "result")
        which = some([f"{thing[1]} (entry {number})" for thing, number in corrected.items()])
        if changed is None:
            raise InputError(
                f"{count} of this import changed afterwards: {which}. "
                'Nothing was undone. Set `changed` to "keep" to leave those as they are, or to '
                '"undo" to undo them with the rest.'
            )
        if changed == "keep":
            remarks.append(f"Kept {count} changed since: {which}.")
            ends = {thing: end for thing, end in ends.items() if thing not in corrected}
    others = {
        thing: [n for n in past.side.restated.get(thing, ()) if n > past.number]
        for thing, end in ends.items()
        if end
    }
    kept = [min(left) for numbers in others.values() if (left := set(numbers) - past.struck)]
    if kept:
        entries = some([f"entry {number}" for number in sorted(set(kept))])
        remarks.append(f"Kept {counted(len(kept), 'result')} given again in {entries}.")
    return ends


def _unrecorded_overlaps(past: _Past, ends: Ends) -> list[str]:
    """0.1.0 did not record the rows that an import repeated, so they cannot be kept for it."""
    later = [
        number
        for number, entry in past.side.entries.items()
        if (entry["action"], entry["version"]) == ("import", "0.1.0")
        if number > past.number and number not in past.struck
    ]
    gone = (thing for thing, end in ends.items() if thing[0] == "results" and end is None)
    effects = {past.side.latest(thing)["effect_id"] for thing in gone} if later else set()
    rows = past.snapshot.versions("results", ["entry", "source"], entry=later, effect_id=effects)
    sources = dict(zip(*rows.values(), strict=True))
    if not sources:
        return []
    files = some([f'"{sources[number]}" (entry {number})' for number in sorted(sources)])
    return [
        f"Import {files} again if it held any of these results too: version 0.1.0 kept no "
        "record of that, so they have been removed."
    ]


def _plans(past: _Past) -> Ends:
    """A registration that has been changed since stays as it is."""
    things = [t for t in past.things("registrations") if not past.corrections(t)]
    return {thing: past.rebuilt(thing, past.struck) for thing in things}


def _named(past: _Past, column: str, users: Ends, remarks: list[str]) -> Ends:
    """The effects, studies or samples. `users` are the results and registrations, as decided."""
    table, side = REFERENCES[column], past.side
    things = past.things(table, {side.latest(user).get(column, 0) for user in users} - {0})
    decided = [{i for kind, i in users if kind == each} for each in ("results", "registrations")]
    free = unused(past.snapshot, table, [identity for _, identity in things], *decided)
    free -= {end.get(column) for end in users.values() if end}
    ends: Ends = {}
    kept = []
    for thing in things:
        made = side.versions[thing][0][0]
        end = past.rebuilt(thing, past.struck)
        if end is None and thing[1] not in free:
            end = past.rebuilt(thing, past.struck - {made})
        ends[thing] = end and end | {"state": side.latest(thing)["state"]}
        if end and made == past.number and thing not in side.restated:
            kept.append(f'"{end["name"]}"')
    if kept and table != "samples":
        count = counted(len(kept), NOUNS[table], table)
        remarks.append(f"Kept {count} on which later work rests: {some(kept)}.")
    return ends


def _write(change: Change, side: Side, ends: Ends) -> None:
    rows: dict[str, list[Row]] = defaultdict(list)
    for table in dict.fromkeys(table for table, _ in ends):
        held = {thing[1]: side.latest(thing) for thing in ends if thing[0] == table}
        rebuilt = {at: ends[table, at] or now | {"state": UNDONE} for at, now in held.items()}
        new, old = (rows_of(as_columns(table, versions)) for versions in (rebuilt, held))
        for at, row, was in zip(held, new, old, strict=True):
            if (end := ends[table, at]) != held[at] or row != was:
                rows[table].append(row)
                cells = end["numbers"].conditions if end and "numbers" in end else ()
                rows["conditions"] += [cell | {"result_id": at} for cell in cells]
    for table, added in rows.items():
        change.append_rows(table, added)
    bring_back(change, [row for row in rows["results"] if row["state"] != UNDONE])
