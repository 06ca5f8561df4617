"""Matching the other ledger's effects, studies, samples and results to ours."""

from collections import defaultdict
from collections.abc import Callable, Iterable
from typing import Any

from evidence.changes.merge.sides import Aspects, Side, Thing
from evidence.records.fields import ACTIVE, UNDONE
from evidence.records.values import name_key
from evidence.store.change import Change
from evidence.store.schema import REFERENCES, VERSIONED
from evidence.store.snapshot import Snapshot

Key = Callable[[Aspects], tuple[Any, ...] | None]


def _name(aspects: Aspects) -> tuple[Any, ...]:
    return (name_key(aspects["name"]),)


def _study(aspects: Aspects) -> tuple[Any, ...]:
    return aspects["effect_id"], aspects["study_id"], name_key(aspects.get("outcome", ""))


def _result(aspects: Aspects) -> tuple[Any, ...]:
    return *_study(aspects), aspects["sample_id"]


# What two things that were made apart must have in common to be one, the closest match first.
_ROUNDS: dict[str, list[Key]] = {
    **{table: [_name] for table in REFERENCES.values()},
    "registrations": [_study],
    "results": [
        lambda aspects: (*_result(aspects), aspects["numbers"], aspects["state"]),
        lambda aspects: (*_result(aspects), aspects["numbers"]),
        lambda aspects: _result(aspects) if aspects["state"] == ACTIVE else None,
    ],
}


class Pairing:
    """Finds or makes an id here for each of their things, and rewrites their references to suit."""

    def __init__(self, snapshot: Snapshot, ours: Side, theirs: Side) -> None:
        self.ids: dict[Thing, Thing] = {}
        self.new_origins: list[tuple[str, str, int]] = []  # kind, origin, id
        self._snapshot, self._ours, self._theirs = snapshot, ours, theirs
        self._by_origin = {
            (table, origin): identity
            for (table, identity), origins in ours.merged_origins.items()
            for origin in origins
        }
        for table in VERSIONED:
            self._pair(table)

    def _pair(self, table: str) -> None:
        ours, theirs = self._ours, self._theirs
        things = theirs.things(table)
        known = {thing: list(self._known(thing)) for thing in things}
        ours.load(self._snapshot, table, [i for ids in known.values() for i in ids if i])
        for thing in things:
            self._translate(thing)
            # They may have joined two that we hold apart, one removed and one made in its place.
            if held := [(table, identity) for identity in known[thing] if identity]:
                self.ids[thing] = min(held, key=lambda t: ours.latest(t)["state"] == UNDONE)
        self._pair_alike(table, [t for t in things if theirs.latest(t)["state"] != UNDONE])
        unpaired = [thing for thing in things if thing not in self.ids]
        fresh = Change(self._snapshot).new_ids(table, len(unpaired))
        self.ids |= {thing: (table, new) for thing, new in zip(unpaired, fresh, strict=True)}
        for thing in things:
            for origin, identity in zip(theirs.origins(thing), known[thing], strict=True):
                if not identity:
                    self.new_origins.append((table, origin, self.ids[thing][1]))

    def _translate(self, thing: Thing) -> None:
        for _, aspects in self._theirs.versions[thing]:
            for column in REFERENCES.keys() & aspects.keys():
                aspects[column] = self.ids[REFERENCES[column], aspects[column]][1]

    def _known(self, thing: Thing) -> Iterable[int | None]:
        """For each of the thing's origins, our id for it if we have one."""
        for origin in self._theirs.origins(thing):
            uid, _, identity = origin.partition(":")
            entry = self._ours.entries.get(self._ours.number_of.get(uid, 0))
            made_here = entry is not None and not entry["made_at"]
            yield int(identity) if made_here else self._by_origin.get((thing[0], origin))

    def _pair_alike(self, table: str, living: list[Thing]) -> None:
        """Pair things that each side made by itself, by their names or their place."""
        ours, theirs = self._ours, self._theirs
        named = table in REFERENCES.values()
        # A name that one side removed and then used again goes on meaning the same thing.
        removed = {
            t for t in living if t in self.ids and ours.latest(self.ids[t])["state"] == UNDONE
        }
        waiting = [t for t in living if t not in self.ids or (named and t in removed)]
        taken = {self.ids[thing] for thing in living if thing in self.ids}
        released = {self.ids[t] for t in theirs.things(table) if named and t in self.ids} - taken
        held = [
            thing
            for thing in self._candidates(table, [theirs.latest(thing) for thing in waiting])
            if thing in released or not (thing in taken or self._they_know(thing))
        ]
        for key in _ROUNDS[table]:
            free: dict[Any, list[Thing]] = defaultdict(list)
            for thing in reversed(held):
                free[key(ours.latest(thing))].append(thing)
            unpaired = []
            for thing in waiting:
                if (common := key(theirs.latest(thing))) and free[common]:
                    self.ids[thing] = free[common].pop()
                else:
                    unpaired.append(thing)
            waiting, held = unpaired, sorted(t for things in free.values() for t in things)

    def _candidates(self, table: str, wanted: list[Aspects]) -> list[Thing]:
        if table in REFERENCES.values():
            having = {"name_key": [name_key(aspects["name"]) for aspects in wanted]}
        else:
            having = {"study_id": [aspects["study_id"] for aspects in wanted]}
        ids = self._snapshot.current(table, ["id"], **having)["id"]
        self._ours.load(self._snapshot, table, ids)
        return [(table, identity) for identity in sorted(ids)]

    def _they_know(self, thing: Thing) -> bool:
        uids = (origin.partition(":")[0] for origin in self._ours.origins(thing))
        return any(uid in self._theirs.number_of for uid in uids)
