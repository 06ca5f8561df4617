"""`registration`: a registered plan, as a document to post."""

from evidence.analysis.exposure import registered_in_advance
from evidence.analysis.registered import frozen_plans, settings_of, study_of
from evidence.errors import InputError, NotFoundError
from evidence.records.base import Row, rows_of
from evidence.records.filters import AsOf
from evidence.records.notation import some
from evidence.records.protocol import PlanChange, Protocol
from evidence.store import lookup
from evidence.store.access import Store
from evidence.store.snapshot import Snapshot


def registration(store: Store, effect: str, study: str | None, as_of: AsOf) -> Protocol:
    with store.reading(as_of) as snapshot:
        claim = lookup.find(snapshot, "effects", effect)
        ids = None if study is None else [lookup.find(snapshot, "studies", study)["id"]]
        plans = list(
            rows_of(snapshot.current("registrations", effect_id=[claim["id"]], study_id=ids))
        )
        plans = [plan for plan in plans if plan["protocol"]] or plans
        if not plans:
            which = "No study is" if study is None else f'"{study}" is not'
            raise NotFoundError(f'{which} registered for "{claim["name"]}".')
        if len(plans) > 1:
            names = snapshot.current("studies", ["name"], id=[p["study_id"] for p in plans])["name"]
            quoted = some([f'"{name}"' for name in sorted(names)])
            raise InputError(f"Say which registration with `study`: there are {quoted}.")
        return protocol_of(snapshot, plans[0])


def protocol_of(snapshot: Snapshot, plan: Row) -> Protocol:
    [effect] = rows_of(snapshot.current("effects", id=[plan["effect_id"]]))
    study = study_of(snapshot, plan)
    fixed = plan["entry"]
    for version in reversed(list(rows_of(snapshot.versions("registrations", id=[plan["id"]])))):
        if any(version[name] != plan[name] for name in ("protocol", "planned_n", "notes")):
            break
        fixed = version["entry"]
    [entry] = rows_of(snapshot.entries([fixed]))
    changes = [change for each in frozen_plans(snapshot, [plan]) for change in each.changes]
    return Protocol(
        effect=effect["name"],
        description=effect["description"],
        study=study,
        settings=settings_of(plan),
        notes=plan["notes"],
        in_advance=(effect["id"], plan["study_id"])
        in registered_in_advance(snapshot, [effect["id"]]),
        changes=tuple(PlanChange(**change) for change in changes),
        entry=fixed,
        at=entry["made_at"] or entry["at"],
        author=entry["author"],
        hash=entry["hash"],
        copied=bool(entry["made_at"]) or entry["action"] != "register",
    )
