"""The file drawer: registered studies, and what each has achieved."""

from collections import defaultdict
from collections.abc import Collection
from datetime import date

from evidence.analysis.registered import frozen_plans, set_aside, settings_of, sites_of
from evidence.records.base import Row, rows_of
from evidence.records.contents import Drawer, Registration
from evidence.records.fields import ACTIVE, RETRACTED
from evidence.records.filters import AsOf
from evidence.store import lookup
from evidence.store.access import Store
from evidence.store.snapshot import Snapshot

_RESULT_COLUMNS = (
    "id",
    "effect_id",
    "study_id",
    "sample_id",
    "participants",
    "state",
    "study_state",
)


def drawer(store: Store, effect: str | None, as_of: AsOf) -> Drawer:
    with store.reading(as_of) as snapshot:
        ids = None if effect is None else [lookup.find(snapshot, "effects", effect)["id"]]
        return Drawer(registrations_of(snapshot, today=day_of(snapshot, as_of), effect_id=ids))


def day_of(snapshot: Snapshot, as_of: AsOf) -> str:
    """The day on which a reading is made, for telling what is overdue."""
    if as_of is None:
        return date.today().isoformat()
    if lookup.is_number(str(as_of)):
        return "".join(snapshot.entries([snapshot.entry])["at"])[:10]
    return str(as_of).strip()[:10]


def registrations_of(
    snapshot: Snapshot, *, today: str | None = None, **having: Collection[int] | None
) -> tuple[Registration, ...]:
    """The registrations with one of the given `effect_id` or `study_id`."""
    versions = snapshot.versions("registrations", None, **having)
    if not versions["id"]:
        return ()
    today = today or date.today().isoformat()
    entries = {row["id"]: row for row in rows_of(snapshot.entries(versions["entry"]))}
    first = {row["id"]: entries[row["entry"]] for row in reversed(list(rows_of(versions)))}
    effects, studies = (
        {row["id"]: row for row in rows_of(snapshot.current(table, id=versions[column]))}
        for table, column in (("effects", "effect_id"), ("studies", "study_id"))
    )
    latest = {row["id"]: row for row in rows_of(versions)}.values()
    plans = [row for row in latest if row["state"] == ACTIVE]
    sites = sites_of(snapshot, plans)
    skipped = {(plan["effect_id"], plan["study_id"]) for plan in plans if plan["abandoned"]}
    results: dict[tuple[int, int], list[Row]] = defaultdict(list)
    for row in rows_of(
        snapshot.results(_RESULT_COLUMNS, study_id=set(studies).union(*sites.values()))
    ):
        results[row["effect_id"], row["study_id"]].append(row)
    counting = {
        row["id"] for rows in results.values() for row in rows if not lookup.is_retracted(row)
    }
    counting.difference_update(set_aside(snapshot, frozen_plans(snapshot, plans), counting))

    def record(plan: Row) -> Registration:
        settings, effect, own = settings_of(plan), plan["effect_id"], sites[plan["id"]]
        held = [row for site in own for row in results[effect, site]]
        whole = results[effect, plan["study_id"]]
        standing = [row for row in held or whole if row["id"] in counting]
        # A sample's first result gives its size, and a later analysis of it adds nobody.
        sizes = {
            r["sample_id"]: r["participants"] for r in sorted(standing, key=lambda r: -r["id"])
        }
        n = sum(filter(None, sizes.values())) if any(sizes.values()) else None
        wanted = settings.get("sites")
        wanted = len(wanted) if isinstance(wanted, list) else wanted
        ended = sum(bool(results[effect, site]) or (effect, site) in skipped for site in own)
        status = "abandoned" if plan["abandoned"] else "planned"
        if studies[plan["study_id"]]["state"] == RETRACTED:
            status = RETRACTED
        elif held and (ended < wanted if wanted else (n or 0) < (plan["planned_n"] or 0)):
            status = "stopped" if plan["abandoned"] else "running"
        elif held or whole:
            status = "completed"
        due = settings.get("due")
        return Registration(
            effects[effect]["name"],
            studies[plan["study_id"]]["name"],
            status,
            plan["planned_n"],
            plan["notes"],
            first[plan["id"]]["made_at"] or first[plan["id"]]["at"],
            entries[plan["entry"]]["reason"] if plan["abandoned"] else None,
            achieved_n=n,
            planned_sites=wanted,
            achieved_sites=len({row["study_id"] for row in standing} & own.keys())
            if wanted or held
            else None,
            due=due,
            overdue=bool(due and due < today[: len(due)] and status in ("planned", "running")),
            id=plan["id"],
        )

    return tuple(map(record, plans))
