"""The entry that works out again the results whose formula has been corrected."""

from itertools import pairwise

from evidence.records.base import rows_of
from evidence.records.notation import some
from evidence.store.access import RECOMPUTE
from evidence.store.change import Change
from evidence.store.snapshot import Snapshot


def correct(change: Change) -> list[int]:
    """Add a version of each outdated result, retracted or not, and give their numbers."""
    from evidence.analysis import outdated

    before = change.before
    found = outdated.corrections(before, before.current("results", outdated.COLUMNS))
    if not found:
        return []
    change.revise("results", {identity: stored for identity, (_, stored) in found.items()})
    versions = before.current("results", ["id", "entry"], id=found)
    change.carry_conditions(dict(zip(versions["id"], versions["entry"], strict=True)))
    causes = [
        f"In {some(numbers)}, {words}."
        for cause, words in outdated.CAUSES.items()
        if (numbers := [f"#{n}" for n in sorted(found) if found[n][0] == cause])
    ]
    change.heading["reason"] = " ".join(["Formulas of 0.1.0 were corrected.", *causes])
    return sorted(found)


def former_inputs(snapshot: Snapshot) -> dict[tuple[int, str], str]:
    """By a result's id and its input as `correct` wrote it, the input that it had before."""
    entries = set(snapshot.entries(action=[RECOMPUTE])["id"])
    ids = snapshot.versions("results", ["id"], entry=entries)["id"]
    versions = rows_of(snapshot.versions("results", ["id", "entry", "input"], id=ids))
    return {
        (new["id"], new["input"]): old["input"]
        for old, new in pairwise(versions)
        if new["entry"] in entries
    }
