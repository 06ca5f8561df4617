"""The entry that works out again the results whose formula has been corrected."""

from evidence.records.notation import some
from evidence.store.change import Change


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
