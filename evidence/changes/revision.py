"""Steps shared by the commands that change results, studies and registrations."""

from collections.abc import Collection, Iterable

from evidence.analysis import differences
from evidence.analysis.report import brief_report
from evidence.changes import rules
from evidence.errors import InputError
from evidence.records.base import Row, rows_of
from evidence.records.fields import ACTIVE, NOUNS, UNDONE
from evidence.records.history import Moved, Revised
from evidence.records.report import Report
from evidence.records.values import name_key
from evidence.store import lookup
from evidence.store.change import Change
from evidence.store.schema import REFERENCES
from evidence.store.snapshot import Snapshot

_MOST_REPORTS = 10
_MOST_CLASHES = 10


def conclude(change: Change, remarks: Iterable[str], *, always: bool = False) -> Revised:
    """Write the entry and say what it did, unless it would break a rule of the ledger."""
    if not (change or always):
        return Revised(None, tuple(remarks) or ("It is so already.",), ())
    after = change.write()
    if clashes := rules.new_clashes(change.before, after):
        faults = "\n".join(clash.message for clash in clashes[:_MOST_CLASHES])
        raise InputError(
            f"Nothing was changed, because it would leave this fault:\n{faults}\n"
            "Amend or retract one of the two first."
        )
    [entry] = differences.latest(after, 1)
    moved = _moved(change.before, after)
    said = [text for each in moved for text in deviation_remarks(each.before, each.after)]
    return Revised(entry, (*remarks, *said), moved)


def deviation_remarks(before: Report | None, after: Report | None) -> list[str]:
    """A sentence for each deviation from a plan that a change has brought about."""
    old, new = (
        {(d.study, d.what, d.reason, d.sites, d.counted): d for d in report.deviations}
        if report
        else {}
        for report in (before, after)
    )
    return [f"Deviation: {each.sentence}" for key, each in new.items() if key not in old]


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


def new_effect_remarks(before: Snapshot, name: str) -> list[str]:
    """A remark, with the nearest known name, if the ledger has no such effect."""
    if lookup.ids_by_key(before, "effects", [name_key(name)]):
        return []
    return [f'"{name}" is a new effect.{lookup.suggestion(before, "effects", name)}']


def unused(
    snapshot: Snapshot,
    table: str,
    ids: Collection[int],
    leaving: Collection[int],
    leaving_plans: Collection[int] = (),
) -> set[int]:
    """The effects, studies or samples that only the leaving results and registrations use."""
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
