"""The file drawer: registered studies, and whether each is planned, completed or abandoned."""

from collections.abc import Collection

from evidence.records.base import Row, rows_of
from evidence.records.contents import Drawer, Registration
from evidence.records.fields import ACTIVE, RETRACTED
from evidence.records.filters import AsOf
from evidence.store import lookup
from evidence.store.access import Store
from evidence.store.snapshot import Snapshot


def drawer(store: Store, effect: str | None, as_of: AsOf) -> Drawer:
    with store.reading(as_of) as snapshot:
        ids = None if effect is None else [lookup.find(snapshot, "effects", effect)["id"]]
        return Drawer(registrations_of(snapshot, effect_id=ids))


def registrations_of(
    snapshot: Snapshot, **having: Collection[int] | None
) -> tuple[Registration, ...]:
    """The registrations with one of the given `effect_id` or `study_id`."""
    versions = snapshot.versions("registrations", None, **having)
    if not versions["id"]:
        return ()
    entries = {row["id"]: row for row in rows_of(snapshot.entries(versions["entry"]))}
    first = {row["id"]: entries[row["entry"]] for row in reversed(list(rows_of(versions)))}
    effects, studies = (
        {row["id"]: row for row in rows_of(snapshot.current(table, id=versions[column]))}
        for table, column in (("effects", "effect_id"), ("studies", "study_id"))
    )
    results = snapshot.current("results", ["effect_id", "study_id"], study_id=studies)
    done = set(zip(*results.values(), strict=True))

    def status(row: Row) -> str:
        if studies[row["study_id"]]["state"] == RETRACTED:
            return RETRACTED
        if (row["effect_id"], row["study_id"]) in done:
            return "completed"
        return "abandoned" if row["abandoned"] else "planned"

    return tuple(
        Registration(
            effects[row["effect_id"]]["name"],
            studies[row["study_id"]]["name"],
            status(row),
            row["planned_n"],
            row["notes"],
            first[row["id"]]["made_at"] or first[row["id"]]["at"],
            entries[row["entry"]]["reason"] if row["abandoned"] else None,
        )
        for row in {row["id"]: row for row in rows_of(versions)}.values()
        if row["state"] == ACTIVE
    )
