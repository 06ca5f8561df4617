"""Which results would be in the ledger whatever they showed, and which could have been selected."""

from collections import defaultdict
from collections.abc import Collection

from evidence.analysis.registered import is_earlier, sites_of
from evidence.records.base import Columns, Row, rows_of
from evidence.store.snapshot import Snapshot

Pair = tuple[int, int]  # an effect's id and a study's

COLUMNS = ("effect_id", "study_id", "role", "preregistered", "unselected")


def with_exposure(snapshot: Snapshot, effects: Columns, results: Columns) -> Columns:
    """The results with `unselected` decided for each; what its study says is `stated_unselected`.

    A study's own yes or no holds. Otherwise it is unselected if it was preregistered, or was
    registered here before it had a result, or is not an original and its effect is marked.
    """
    marked = {e for e, mark in zip(effects["id"], effects["unselected"], strict=True) if mark}
    announced = registered_in_advance(snapshot, effects["id"])
    decided = [
        bool(
            preregistered
            or (effect in marked and role != "original")
            or (announced and (effect, study) in announced)
        )
        if stated is None
        else stated
        for effect, study, role, preregistered, stated in zip(
            *(results[name] for name in COLUMNS), strict=True
        )
    ]
    return results | {"unselected": decided, "stated_unselected": results["unselected"]}


def registered_in_advance(snapshot: Snapshot, effect_ids: Collection[int]) -> set[Pair]:
    """The registrations made before the ledger held any result of that study for that effect.

    A result counts from when it was first entered, under whatever study, and even if it has
    since been moved, retracted or undone. A project's registration covers its sites.
    """
    plans = list(rows_of(snapshot.current("registrations", effect_id=effect_ids)))
    if not plans:
        return set()
    made = _first_entries(snapshot, "registrations", [plan["id"] for plan in plans])
    effects = _namesakes(snapshot, "effects", {plan["effect_id"] for plan in plans})
    sites = sites_of(snapshot, plans)
    covered = {plan["id"]: [plan["study_id"], *sites[plan["id"]]] for plan in plans}
    studies = _namesakes(snapshot, "studies", set().union(*covered.values()))
    seen = _results_entered(snapshot, set().union(*studies.values()))
    numbers = set(made.values()).union(*seen.values())
    entries = {entry["id"]: entry for entry in rows_of(snapshot.entries(numbers))}

    def came_first(plan: Row) -> bool:
        own = made[plan["id"]]
        # An import brings a registration and its results at once, with word of which came first.
        return plan["in_advance"] is not False and all(
            plan["in_advance"] if number == own else is_earlier(entries[own], entries[number])
            for effect in effects[plan["effect_id"]]
            for each in covered[plan["id"]]
            for study in studies[each]
            for number in seen.get((effect, study), ())
        )

    early = filter(came_first, plans)
    return {(plan["effect_id"], study) for plan in early for study in covered[plan["id"]]}


def _first_entries(snapshot: Snapshot, table: str, ids: Collection[int]) -> dict[int, int]:
    versions = snapshot.versions(table, ["id", "entry"], id=ids)
    return dict(zip(reversed(versions["id"]), reversed(versions["entry"]), strict=True))


def _namesakes(snapshot: Snapshot, table: str, ids: Collection[int]) -> dict[int, set[int]]:
    """For each id, all that ever shared a name with it: what is undone comes back with a new id."""
    own = snapshot.versions(table, ["id", "name_key"], id=ids)
    alike = snapshot.versions(table, ["id", "name_key"], name_key=own["name_key"])
    named: dict[str, set[int]] = defaultdict(set)
    for identity, key in zip(*alike.values(), strict=True):
        named[key].add(identity)
    found: dict[int, set[int]] = defaultdict(set)
    for identity, key in zip(*own.values(), strict=True):
        found[identity] |= named[key]
    return found


def _results_entered(snapshot: Snapshot, study_ids: Collection[int]) -> dict[Pair, set[int]]:
    """The first entry of each result that these studies ever had, here or in a merged ledger."""
    held = snapshot.versions("results", ["id", "effect_id", "study_id"], study_id=study_ids)
    first = {i: {entry} for i, entry in _first_entries(snapshot, "results", held["id"]).items()}
    origins = snapshot.versions("origins", ["id", "origin"], kind=["results"], id=held["id"])
    uids = [origin.partition(":")[0] for origin in origins["origin"]]
    entries = snapshot.entries(uid=uids)
    number_of = dict(zip(entries["uid"], entries["id"], strict=True))
    for identity, uid in zip(origins["id"], uids, strict=True):
        if uid in number_of:
            first[identity].add(number_of[uid])
    found: dict[Pair, set[int]] = defaultdict(set)
    for identity, effect, study in zip(*held.values(), strict=True):
        found[effect, study] |= first[identity]
    return found
