"""The steps that all corrections share."""

from collections.abc import Collection, Iterable

from evidence.analysis import differences
from evidence.analysis.report import brief_report
from evidence.changes import rules
from evidence.errors import InputError
from evidence.records.base import Row, rows_of
from evidence.records.fields import ACTIVE, NOUNS, UNDONE
from evidence.records.history import Moved, Revised
from evidence.records.report import Report
from evidence.store import lookup
from evidence.store.change import Change
from evidence.store.schema import REFERENCES
from evidence.store.snapshot import Snapshot

_MOST_REPORTS = 10
_MOST_CLASHES = 10


def conclude(change: Change, remarks: Iterable[str]) -> Revised:
    """Write the entry and say what it did, unless it would break a rule of the ledger."""
    if not change:
        return Revised(None, tuple(remarks) or ("It is so already.",), ())
    after = change.write()
    if clashes := rules.new_clashes(change.before, after):
        faults = "\n".join(clash.message for clash in clashes[:_MOST_CLASHES])
        raise InputError(
            f"Nothing was changed, because it would leave this fault:\n{faults}\n"
            "Amend or retract one of the two first."
        )
    [entry] = differences.latest(after, 1)
    return Revised(entry, tuple(remarks), _moved(change.before, after))


def _moved(before: Snapshot, after: Snapshot) -> tuple[Moved, ...]:
    effects = rules.effects_touched(before, after)
    if len(effects) > _MOST_REPORTS:
        return ()
    pairs = [(_report(before, effect), _report(after, effect)) for effect in sorted(effects)]
    return tuple(Moved(some.effect, old, new) for old, new in pairs if (some := new or old))


def _report(snapshot: Snapshot, effect: int) -> Report | None:
    for name in snapshot.current("effects", ["name"], id=[effect])["name"]:
        return brief_report(snapshot, name)
    return None


def set_state(change: Change, table: str, held: Row, state: str) -> list[str]:
    """Retract or restore a result or a study."""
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


def unused(
    snapshot: Snapshot,
    table: str,
    ids: Collection[int],
    leaving: Collection[int],
    leaving_plans: Collection[int] = (),
) -> set[int]:
    """Those effects, studies or samples on which nothing rests but what is leaving."""
    column = f"{NOUNS[table]}_id"
    results = snapshot.current("results", ["id", column], **{column: ids})
    used = {on for result, on in zip(*results.values(), strict=True) if result not in leaving}
    if table != "samples":
        plans = snapshot.current("registrations", ["id", column], **{column: ids})
        used |= {on for plan, on in zip(*plans.values(), strict=True) if plan not in leaving_plans}
    return set(ids) - used


def bring_back(change: Change, rows: Collection[Row]) -> None:
    """Put back any effect, study or sample that these rows need, if it has been removed."""
    for column, table in REFERENCES.items():
        versions = change.before.versions(table, id={row[column] for row in rows if column in row})
        latest = {row["id"]: row for row in rows_of(versions)}.values()
        change.append_rows(table, [r | {"state": ACTIVE} for r in latest if r["state"] == UNDONE])


def named(change: Change, table: str, name: str, **facts: object) -> Row:
    """The effect, study or sample of this name, which is added if the ledger lacks it."""
    row = lookup.naming(NOUNS[table], name)
    for held in rows_of(change.before.current(table, name_key=[row["name_key"]])):
        return held
    row |= {"id": change.new_ids(table, 1)[0], "state": ACTIVE, "entry": change.entry, **facts}
    change.append_rows(table, [row])
    return row


def refuse_retracted(study: Row) -> None:
    if study["state"] != ACTIVE:
        raise InputError(f'"{study["name"]}" is retracted. Restore it first.')


def revise(change: Change, table: str, held: Row, values: Row) -> None:
    """Add a version with these values, unless it has them all already."""
    if any(held.get(name) != value for name, value in values.items()):
        change.revise(table, {held["id"]: values})
