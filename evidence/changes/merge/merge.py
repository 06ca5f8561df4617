"""A merge from start to finish, inside one transaction."""

from collections import Counter
from contextlib import suppress
from dataclasses import replace
from typing import Any

from evidence.analysis.differences import Names, differing
from evidence.changes import copies, rules
from evidence.changes.merge import sides
from evidence.changes.merge.counterparts import Pairing
from evidence.changes.merge.decisions import Decision, Disagreement
from evidence.changes.merge.replay import Replay
from evidence.changes.merge.sides import Aspects, Side
from evidence.errors import LedgerError
from evidence.records import values
from evidence.records.base import from_json
from evidence.records.fields import NOUNS, UNDONE, checked
from evidence.records.notation import counted
from evidence.records.upkeep import Conflict, Merged, MergeRefusedError
from evidence.store import verify
from evidence.store.access import Store
from evidence.store.database import Database, Location
from evidence.store.schema import REFERENCES
from evidence.store.snapshot import Snapshot

_FIELDS = {"is_primary": "primary", **{column: NOUNS[t] for column, t in REFERENCES.items()}}


def merge(
    store: Store,
    other: Location,
    keep: str | None,
    reason: str | None,
    dry_run: bool,
    distinct: bool,
) -> Merged:
    if keep is not None:
        keep = checked("keep", values.choice(("ours", "theirs"), {}), keep)
    reason = checked("reason", values.text, reason or "")
    source = Database(other)
    if not source.exists():
        raise LedgerError(f"There is no ledger at {source.name} to merge.")
    with store.database.unverified() as snapshot:
        verify.whole(store.location, snapshot)
        known = set(snapshot.entries()["uid"])
    # Read first, so that two ledgers can merge each other at once without a deadlock.
    with source.unverified() as snapshot:
        # Its entries get new hashes here, which must not vouch for what was altered there.
        verify.whole(source.name, snapshot)
        theirs = sides.read_other(snapshot, known)
    locked = store.database.rehearsing if dry_run else store.database.locked
    with suppress(MergeRefusedError), locked() as snapshot:
        report = _merge(snapshot, theirs, source.name, store.signature(), keep, reason, distinct)
        if dry_run or report.blocked:
            report = replace(report, entry=snapshot.entry)
            raise MergeRefusedError.of(report)  # which rolls it back
    if report.blocked and not dry_run:
        raise MergeRefusedError.of(report)
    return replace(report, merged=not dry_run)


def _merge(
    snapshot: Snapshot,
    theirs: Side,
    source: str,
    author: str,
    keep: str | None,
    reason: str | None,
    distinct: bool,
) -> Merged:
    """Write the merge. The caller rolls it back unless the result says that it can stand."""
    ours = Side.of(snapshot)
    new = theirs.number_of.keys() - ours.number_of.keys()
    if not new:
        return Merged(source, False, 0, 0, 0, 0, 0, keep, (), (), snapshot.entry)
    pairing = Pairing(snapshot, ours, theirs)
    decision = Decision(ours, theirs, take_theirs=keep == "theirs")
    for their_thing, thing in pairing.ids.items():
        decision.decide(their_thing, thing)
    decision.keep_what_is_needed(snapshot)

    replay = Replay(snapshot, ours, decision.ends)
    replay.bring_in(theirs, pairing, source, author)
    why = f"Merged {source}"
    if disagreements := decision.disagreements:
        why += f", keeping {keep} in {counted(len(disagreements), 'conflict')}"
    disputed = {each.thing for each in disagreements}
    replay.settle(author, f"{why}. {reason or ''}".strip(), disputed, always=bool(reason))

    after = replay.snapshot
    added: Counter[str] = Counter()
    changed = 0
    for thing, end in decision.ends.items():
        held = ours.latest(thing) if thing in ours.versions else {"state": UNDONE}
        if held["state"] == UNDONE:
            added[thing[0]] += end["state"] != UNDONE
        else:
            changed += thing[0] != "samples" and end != held
    before = after.at(snapshot.entry)
    clashes = [clash.message for clash in rules.new_clashes(before, after)]
    if not distinct:
        results = {identity for table, identity in decision.ends if table == "results"}
        clashes += copies.between(before, after, results)
    return Merged(
        source=source,
        merged=False,
        entries=len(new),
        effects=added["effects"],
        studies=added["studies"],
        results=added["results"],
        changed=changed,
        keep=keep,
        conflicts=_conflicts(after, disagreements),
        clashes=tuple(clashes),
        entry=after.entry,
    )


def _conflicts(snapshot: Snapshot, disagreements: list[Disagreement]) -> tuple[Conflict, ...]:
    versions = [version for each in disagreements for version in (each.ours, each.theirs)]
    names = Names(snapshot, {c: [v[c] for v in versions if c in v] for c in REFERENCES})
    # A study's own sample is renamed with it, which is not a second conflict.
    renamed = {_names(each) for each in disagreements if each.thing[0] == "studies"}
    return tuple(
        Conflict(NOUNS[each.thing[0]], each.thing[1], names.subject(each.ours), *difference)
        for each in disagreements
        if not (each.thing[0] == "samples" and _names(each) in renamed)
        for difference in differing(
            _shown(each.ours, each.aspect, names), _shown(each.theirs, each.aspect, names)
        )
    )


def _names(disagreement: Disagreement) -> tuple[str, str]:
    return disagreement.ours["name"], disagreement.theirs["name"]


def _shown(version: Aspects, aspect: str, names: Names) -> dict[str, Any]:
    """An aspect as the fields in which it was entered."""
    value: Any = version.get(aspect)
    if aspect == "numbers":
        return from_json(value.row["input"])
    if aspect == "smallest size":
        return dict(zip(("smallest", "smallest_d"), value or (), strict=False))
    if aspect in REFERENCES:
        value = names.of(version, aspect)
    return {
        _FIELDS.get(aspect, aspect): "removed" if (aspect, value) == ("state", UNDONE) else value
    }
