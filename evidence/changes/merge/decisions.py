"""The final values of each merged record, and the conflicts between the two ledgers."""

from dataclasses import dataclass
from typing import Any

from evidence.changes.merge.sides import Aspects, Side, Thing
from evidence.changes.revision import unused
from evidence.records.fields import ACTIVE, RETRACTED, UNDONE
from evidence.records.values import name_key
from evidence.store.schema import REFERENCES
from evidence.store.snapshot import Snapshot

Changes = list[tuple[str, Any]]


@dataclass(frozen=True)
class Disagreement:
    thing: Thing
    aspect: str
    ours: Aspects
    theirs: Aspects


def agree(one: object, other: object) -> bool:
    if isinstance(one, str) and isinstance(other, str):
        return name_key(one) == name_key(other)
    return one == other


class Decision:
    """`ends` holds our things as they will be. A disagreement goes our way unless `take_theirs`."""

    def __init__(self, ours: Side, theirs: Side, *, take_theirs: bool) -> None:
        self.ends: dict[Thing, Aspects] = {}
        self.disagreements: list[Disagreement] = []
        self._ours, self._theirs, self._take_theirs = ours, theirs, take_theirs

    def decide(self, their_thing: Thing, thing: Thing) -> None:
        theirs = self._theirs.latest(their_thing)
        if thing[0] == "results" and thing in self._ours.versions:
            # One side's undo does not take a result that the other has imported again since.
            ours = self._ours.latest(thing)
            if theirs["state"] == UNDONE and self._ours.restates_unknown_to(self._theirs, thing):
                self.ends.setdefault(thing, dict(ours))
                return
            if ours["state"] == UNDONE and self._theirs.restates_unknown_to(
                self._ours, their_thing
            ):
                self.ends[thing] = dict(theirs)
                return
        used_again = thing in self.ends and self.ends[thing]["state"] == UNDONE
        if used_again or self._they_have_seen(thing):
            self.ends[thing] = dict(theirs)
            return
        ours = self.ends.get(thing) or self._ours.latest(thing)
        winners = {
            aspect: self._winner(
                self._ours.changes(thing, aspect), self._theirs.changes(their_thing, aspect)
            )
            for aspect in ours | theirs
            if ours.get(aspect) != theirs.get(aspect)
        }
        _weigh_state(thing[0], winners, {"ours": ours["state"], "theirs": theirs["state"]})
        end = dict(ours)
        for aspect, winner in winners.items():
            if winner is None:
                self.disagreements.append(Disagreement(thing, aspect, ours, theirs))
            if winner == "theirs" or (winner is None and self._take_theirs):
                end[aspect] = theirs.get(aspect)
        self.ends[thing] = {aspect: value for aspect, value in end.items() if value is not None}

    def keep_what_is_needed(self, snapshot: Snapshot) -> None:
        """What one side removed stays if the other's results or registrations rest on it."""
        decided = [
            {identity for table, identity in self.ends if table == users}
            for users in ("results", "registrations")
        ]
        living = [end for end in self.ends.values() if end["state"] != UNDONE]
        for column, table in REFERENCES.items():
            ends = {i: end for (kind, i), end in self.ends.items() if kind == table}
            removed = {identity for identity, end in ends.items() if end["state"] == UNDONE}
            free = unused(snapshot, table, removed, *decided)
            for identity in removed - (free - {end.get(column) for end in living}):
                ends[identity]["state"] = ACTIVE

    def _they_have_seen(self, thing: Thing) -> bool:
        """Whether the other ledger has all our versions, so that its own is the newer."""
        entries = (self._ours.entries[entry] for entry, _ in self._ours.versions.get(thing, ()))
        return all(entry["uid"] in self._theirs.number_of for entry in entries)

    def _winner(self, ours: Changes, theirs: Changes) -> str | None:
        """The side that set its value knowing of the other's; None if neither did."""
        we_knew = not theirs or theirs[-1][0] in self._ours.number_of
        they_knew = not ours or ours[-1][0] in self._theirs.number_of
        if we_knew and they_knew and ours and theirs and not agree(ours[-1][1], theirs[-1][1]):
            return None  # each took the other's value, in merges that crossed
        if we_knew:
            return "ours"
        if they_knew:
            return "theirs"
        # Undoing one's own import says nothing of what the other side entered by itself.
        if UNDONE in (ours[-1][1], theirs[-1][1]):
            return None
        if agree(ours[-1][1], theirs[-1][1]) or _overtaken(self._theirs, theirs, ours):
            return "ours"
        return "theirs" if _overtaken(self._ours, ours, theirs) else None


def _overtaken(side: Side, own: Changes, other: Changes) -> bool:
    """Whether a merge since confirmed this side's value, from which the other then moved on."""
    uid, value = own[-1]
    shared = [change for change in other if change[0] in side.number_of]
    if not shared:
        return False
    return agree(shared[-1][1], value) and side.number_of[shared[-1][0]] > side.number_of[uid]


def _weigh_state(table: str, winners: dict[str, str | None], states: dict[str, str]) -> None:
    """Report a conflict where one side removed what the other has since changed."""
    if "state" not in winners:
        return
    removed = next((side for side in states if states[side] == UNDONE), None)
    dropping = winners["state"]
    worked_on = {aspect for aspect, winner in winners.items() if winner != dropping}
    if removed and (dropping is None or (dropping == removed and worked_on)):
        # An effect, study or sample does no harm by staying.
        living = "theirs" if removed == "ours" else "ours"
        winners["state"] = None if table == "results" else living
    elif dropping and states[dropping] == RETRACTED and "numbers" in worked_on:
        winners["state"] = None
