"""`retract` and `restore`: whether a result or a study counts."""

from evidence.changes.revision import conclude
from evidence.errors import InputError
from evidence.records.base import Row, rows_of
from evidence.records.fields import ACTIVE, RETRACTED
from evidence.records.history import Revised
from evidence.records.notation import some
from evidence.store import lookup, overtaken
from evidence.store.access import Store, required
from evidence.store.change import Change
from evidence.store.snapshot import Snapshot


def retract(
    store: Store, what: int | str | None, study: str | None, reason: str, confirm: bool = False
) -> Revised:
    with store.writing("retract", required(reason)) as change:
        table, held = lookup.find_target(change.before, what, study)
        whole = table == "studies" and held["state"] == ACTIVE
        remarks = _withdrawing(change.before, held, confirm) if whole else []
        return conclude(change, remarks + _revise_state(change, table, held, RETRACTED))


def restore(store: Store, what: int | str | None, study: str | None, reason: str) -> Revised:
    with store.writing("restore", required(reason)) as change:
        table, held = lookup.find_target(change.before, what, study)
        return conclude(change, _revise_state(change, table, held, ACTIVE))


def _withdrawing(snapshot: Snapshot, study: Row, confirm: bool) -> list[str]:
    """List the results that go with a study. If they bear on several effects, ask first."""
    having = {"study_id": [study["id"]], "state": [ACTIVE]}
    results = snapshot.results(["id", "effect"], **having)
    effects = dict(sorted(zip(results["id"], results["effect"], strict=True)))
    if snapshot.seen is not None:
        seen = snapshot.at(snapshot.seen).current("results", ["id"], **having)["id"]
        unseen = sorted(effects.keys() - set(seen))
        overtaken.refuse([f'It now has result {n} too, for "{effects[n]}".' for n in unseen])
    which = some([f'result {number} for "{effect}"' for number, effect in effects.items()], 20)
    if len(set(effects.values())) > 1 and not confirm:
        raise InputError(
            f'Retracting "{study["name"]}" would withdraw {which}. Nothing was changed. To '
            "withdraw them all, add `confirm`; for one of them, give its number."
        )
    return [f"This withdraws {which}."] if effects else []


def _revise_state(change: Change, table: str, held: Row, state: str) -> list[str]:
    """Give a result or study its new state, and return remarks for the user."""
    if state == ACTIVE and held.get("study_state", ACTIVE) != ACTIVE:
        raise InputError(
            f'Result {held["id"]} belongs to the retracted study "{held["study"]}". '
            "Restore the study first."
        )
    if held["state"] == state:
        what = f'The study "{held["name"]}"' if table == "studies" else f"Result {held['id']}"
        return [f"{what} is {'not retracted' if state == ACTIVE else 'retracted already'}."]
    change.revise(table, {held["id"]: {"state": state}})
    if state != ACTIVE:
        return []
    columns = ["id", "state", "effect_id", "sample_id"]
    study = held["id"] if table == "studies" else held["study_id"]
    others = sorted(rows_of(change.before.current("results", columns, study_id=[study])), key=str)
    if table == "studies":
        apart = [row["id"] for row in others if row["state"] != ACTIVE]
        return [f"Result {number} was retracted by itself, and stays so." for number in apart]
    same = held["effect_id"], held["sample_id"], ACTIVE
    if any((row["effect_id"], row["sample_id"], row["state"]) == same for row in others):
        return ["Its sample has another result for this effect, and counts once."]
    return []
