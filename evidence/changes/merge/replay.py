"""Writing the other ledger's entries after ours, each with its own author, time and reason."""

from collections import defaultdict
from collections.abc import Collection, Mapping

from evidence.changes.merge.counterparts import Pairing
from evidence.changes.merge.decisions import agree
from evidence.changes.merge.sides import RESTATED, Aspects, Side, Thing, as_columns
from evidence.records.base import Columns
from evidence.records.fields import ACTIVE, UNDONE
from evidence.store.change import Change, now
from evidence.store.schema import REFERENCES, TABLES
from evidence.store.snapshot import Snapshot
from evidence.version import __version__

_OF_THIS_LEDGER = ("id", "at", "hash", "made_at", "merged_from", "merged_by")
_KEPT = [column.name for column in TABLES["entries"].c if column.name not in _OF_THIS_LEDGER]


class Replay:
    """`snapshot` follows the ledger as entries are written."""

    def __init__(self, snapshot: Snapshot, ours: Side, ends: Mapping[Thing, Aspects]) -> None:
        self.snapshot = snapshot
        self._ours, self._ends = ours, ends
        self._now = {thing: ours.latest(thing) for thing in ends if thing in ours.versions}

    def bring_in(self, theirs: Side, pairing: Pairing, source: str, author: str) -> None:
        steps: dict[int, list[tuple[Thing, Aspects, Aspects]]] = defaultdict(list)
        restated: dict[int, list[tuple[str, str, int]]] = defaultdict(list)
        for their_thing, thing in pairing.ids.items():
            for number, said in theirs.restated.get(their_thing, {}).items():
                restated[number].append((RESTATED + thing[0], said, thing[1]))
            before: Aspects = {}
            for number, after in theirs.versions[their_thing]:
                steps[number].append((thing, before, after))
                before = after
        # One time for all, so that a reading by date sees the whole merge or none of it.
        arrival = {"at": now(), "merged_from": source, "merged_by": author}
        origins = pairing.new_origins
        for number, entry in theirs.entries.items():
            if entry["uid"] in self._ours.number_of:
                continue
            heading = {name: entry[name] for name in _KEPT} | arrival
            change = Change(self.snapshot, **heading, made_at=entry["made_at"] or entry["at"])
            origins = origins + restated[number]
            change.append("origins", _origin_columns(origins))
            origins = []
            versions: dict[Thing, Aspects] = {}
            for thing, before, after in steps[number]:
                held = versions.get(thing) or self._now.get(thing, before)
                versions[thing] = self._stepped(thing, held, before, after)
            self._write(change, versions)

    def settle(
        self, author: str, reason: str, disputed: Collection[Thing], *, always: bool
    ) -> None:
        """A last entry of our own, for whatever the replayed ones have left other than decided.

        What was disputed gets a version in any case, by which other ledgers learn of the choice.
        """
        ends = {thing: self._as_last_worked_out(thing, end) for thing, end in self._ends.items()}
        if always or disputed or any(self._differs(thing, end) for thing, end in ends.items()):
            change = Change(
                self.snapshot, action="merge", author=author, reason=reason, version=__version__
            )
            self._write(change, ends, disputed)

    def _as_last_worked_out(self, thing: Thing, end: Aspects) -> Aspects:
        held = self._now.get(thing, {})
        return end | {"numbers": held["numbers"]} if _reworked(held, end) else end

    def _stepped(self, thing: Thing, held: Aspects, before: Aspects, after: Aspects) -> Aspects:
        """Our version of a record, with the changes from one of their entries applied."""
        if not (held or before or after["state"] == UNDONE):
            return after
        end, stepped = self._ends[thing], dict(held)
        for aspect in before | after:
            new, old = after.get(aspect), held.get(aspect)
            respelt = agree(new, old) and old == end.get(aspect)
            still_needed = aspect == "state" and new == UNDONE != end["state"] and "name" in end
            if new != before.get(aspect) and not (respelt or still_needed):
                stepped[aspect] = new
        if _reworked(after, before) and _reworked(after, held):
            stepped["numbers"] = after["numbers"]
        return {aspect: value for aspect, value in stepped.items() if value is not None}

    def _differs(self, thing: Thing, version: Aspects) -> bool:
        held = self._now.get(thing, {"state": UNDONE})
        differs = version != held or _reworked(version, held)
        return differs and not version["state"] == held["state"] == UNDONE

    def _write(
        self, change: Change, versions: dict[Thing, Aspects], disputed: Collection[Thing] = ()
    ) -> None:
        # The ledger must be readable as of every entry, so nothing may refer to what is removed.
        for version in [each for each in versions.values() if each["state"] != UNDONE]:
            for column in REFERENCES.keys() & version.keys():
                needed = REFERENCES[column], version[column]
                held = versions.get(needed) or self._now.get(needed)
                if held and held["state"] == UNDONE:
                    versions[needed] = held | {"state": ACTIVE}
        written: dict[str, dict[int, Aspects]] = defaultdict(dict)
        conditions = []
        for thing, version in versions.items():
            if self._differs(thing, version) or (thing in disputed and version["state"] != UNDONE):
                written[thing[0]][thing[1]] = version
                if "numbers" in version:
                    cells = version["numbers"].conditions
                    conditions += [cell | {"result_id": thing[1]} for cell in cells]
        self._now |= versions
        for table, added in written.items():
            change.append(table, as_columns(table, added))
        change.append_rows("conditions", conditions)
        self.snapshot = change.write()


def _reworked(one: Aspects, other: Aspects) -> bool:
    return "numbers" in one and "numbers" in other and one["numbers"].reworks(other["numbers"])


def _origin_columns(origins: list[tuple[str, str, int]]) -> Columns:
    named = {
        name: [each[at] for each in origins] for at, name in enumerate(("kind", "origin", "id"))
    }
    return {"position": list(range(1, len(origins) + 1)), **named}
