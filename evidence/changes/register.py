"""`register` and `abandon`: studies that have no result yet, or never will."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from os import PathLike
from typing import Self

from evidence.analysis.drawer import registrations_of
from evidence.analysis.registered import settings_of, sites_of
from evidence.analysis.registration import protocol_of
from evidence.changes import joining
from evidence.changes.match import says_nothing_new, study_conflict
from evidence.changes.protocol import SETTINGS, parse_settings, read_plan, whole
from evidence.changes.revision import conclude, named, new_effect_remarks, refuse_retracted, revise
from evidence.errors import InputError, NotFoundError, nearest
from evidence.forms.batch import prepare_one
from evidence.forms.sites import Split, analyse_sites
from evidence.records import values
from evidence.records.base import Row, from_json, rows_of, to_json
from evidence.records.contents import Registered
from evidence.records.fields import ANALYSIS, FIELDS, STUDY_FIELDS, checked
from evidence.records.history import Revised
from evidence.records.protocol import SIZES, differing, in_words
from evidence.store import lookup
from evidence.store.access import Store, required
from evidence.store.change import Change


def register(
    store: Store,
    options: Mapping[str, object],
    file: str | PathLike[str] | None,
    pilot: object,
    reason: str | None,
    join: bool = False,
) -> Registered:
    given = {name: value for name, value in options.items() if value is not None}
    filed = {} if file is None else read_plan(file)
    if given.keys() & set(SIZES):
        filed = {name: value for name, value in filed.items() if name not in SIZES}
    given = filed | given
    for name in ("effect", "study"):
        if name not in given:
            raise InputError(f"`{name}` is missing: a registration needs an effect and a study.")
    effect_name, study_name = (str(given.pop(name)) for name in ("effect", "study"))
    plan = Plan.of(
        effect_name, study_name, given.pop("planned_n", None), given.pop("notes", None), given
    )
    if not store.database.exists():  # so that a refusal leaves no empty ledger
        _try_out(whole(plan.settings, plan.columns.get("planned_n")), pilot)
    remarks = [f"Created the ledger {store.location}."] * store.database.create()
    with store.writing("register", reason) as change:
        registration, said = _append_registration(change, plan, pilot)
        pair = plan.effect, plan.study
        remarks += joining.announce(change.before, *pair, store.signature(), agreed=join)
        revised = conclude(change, remarks + new_effect_remarks(change.before, plan.effect) + said)
    with store.reading(change.entry if revised.entry else change.before.entry) as snapshot:
        [row] = rows_of(snapshot.current("registrations", id=[registration]))
        return Registered(**vars(revised), protocol=protocol_of(snapshot, row))


def abandon(store: Store, effect: str, study: str, reason: str) -> Revised:
    with store.writing("abandon", required(reason)) as change:
        claim = lookup.find(change.before, "effects", effect)
        planned = lookup.find(change.before, "studies", study)
        states = registrations_of(change.before, effect_id=[claim["id"]], study_id=[planned["id"]])
        if _has_results(change, claim, planned) and not any(
            each.status in ("running", "stopped") for each in states
        ):
            raise InputError(
                _completed(claim, planned, "it cannot be abandoned. It can be retracted")
            )
        if not (held := _registration(change, claim, planned)):
            raise NotFoundError(
                f'"{planned["name"]}" is not registered for "{claim["name"]}". Register it first.'
            )
        revise(change, "registrations", held, {"abandoned": True})
        return conclude(change, [])


@dataclass(frozen=True)
class Plan:
    effect: str
    study: str
    columns: Row  # of the registration
    facts: Row  # of the study
    settings: Row = field(default_factory=dict)  # of its protocol; None clears one

    @classmethod
    def of(
        cls, effect: str, study: str, size: object, notes: object, facts: Mapping[str, object]
    ) -> Self:
        for name in facts.keys() - (known := {*STUDY_FIELDS, *SETTINGS}):
            raise InputError(f'"{name}" is not a field here.{nearest(name, known)}')
        columns: Row = {"abandoned": False}
        if size is not None:
            columns["planned_n"] = None if size == "" else checked("planned_n", values.size, size)
        if notes is not None:
            columns["notes"] = FIELDS["notes"].parse(notes)
        parsed = {name: FIELDS[name].parse(facts.get(name)) for name in STUDY_FIELDS}
        return cls(
            lookup.naming("effect", effect)["name"],
            lookup.naming("study", study or "")["name"],
            columns,
            {name: value for name, value in parsed.items() if value is not None},
            parse_settings(facts),
        )


def _append_registration(change: Change, plan: Plan, pilot: object) -> tuple[int, list[str]]:
    """Gives the registration's id, and remarks."""
    size = {name: plan.settings[name] for name in SIZES if plan.settings.get(name)}
    effect = named(change, "effects", plan.effect, **size)
    study = named(change, "studies", plan.study, **plan.facts)
    refuse_retracted(study)
    held = _registration(change, effect, study)
    columns: Row = {name: (held or {}).get(name) for name in ("planned_n", "protocol")}
    columns |= plan.columns
    settings = whole(from_json(columns["protocol"]) | plan.settings, columns["planned_n"])
    columns["protocol"] = to_json(settings)
    remarks = _try_out(settings, pilot)
    if "model2" in settings and "contrast" not in settings:
        remarks.append(
            "The plan has no contrast. A slope needs none, but a difference between conditions "
            "then has no sign, and so no effect size to pool."
        )
    if _has_results(change, effect, study):
        if not held:
            raise InputError(_completed(effect, study, "it is too late to register it"))
        old, new = settings_of(held), settings_of(columns)
        changed = differing(old, new, tuple(old | new))
        if changed and not (change.heading["reason"] or "").strip():
            late = f"it is too late to register {in_words(changed)}"
            raise InputError(
                _completed(effect, study, late), "To record that as a deviation, give a `reason`."
            )
    fresh = {f: v for f, v in plan.facts.items() if not says_nothing_new(f, study[f], v)}
    for name, value in fresh.items():
        if not (study[name] is None or says_nothing_new(name, value, study[name])):
            raise InputError(study_conflict(study["name"], name, study[name], value))
    revise(change, "studies", study, fresh)
    # The effect's smallest size follows the plan's, unless it has another of its own.
    own = [effect.get(name) for name in SIZES]
    if size and (not any(own) or (held and own == list(map(settings_of(held).get, SIZES)))):
        revise(change, "effects", effect, dict.fromkeys(SIZES) | size)
    if held:
        revise(change, "registrations", held, columns)
        return held["id"], remarks
    [identity] = change.new_ids("registrations", 1)
    ids = {"id": identity, "effect_id": effect["id"], "study_id": study["id"]}
    change.append_rows("registrations", [ids | columns])
    return identity, remarks


def _try_out(settings: Row, pilot: object) -> list[str]:
    """Run the analysis on pilot or made-up data, so that a slip shows before the plan is fixed."""
    if pilot is None:
        return []
    fields = {name: settings[name] for name in ANALYSIS if name in settings} | {"data": pilot}
    try:
        if "by" in settings:
            analyse_sites(fields, Split(by=settings["by"]))
        else:
            prepare_one(fields, named=False)
    except InputError as error:
        cause = str(error).split("\nMend the data")[0]
        raise InputError(f"The plan does not run on the `pilot` data. {cause}") from None
    return ["The analysis runs on the pilot data, of which nothing was saved."]


def _registration(change: Change, effect: Row, study: Row) -> Row | None:
    rows = rows_of(change.before.current("registrations", study_id=[study["id"]]))
    return next((row for row in rows if row["effect_id"] == effect["id"]), None)


def _has_results(change: Change, effect: Row, study: Row) -> bool:
    """Whether the study, or any site of it, has a result for the effect."""
    ids = {"id": 0, "effect_id": effect["id"], "study_id": study["id"]}
    plan = _registration(change, effect, study) or ids | {"protocol": None, "planned_n": None}
    sites = sites_of(change.before, [plan], study["name_key"])[plan["id"]]
    results = change.before.current("results", ["effect_id"], study_id=[study["id"], *sites])
    return effect["id"] in results["effect_id"]


def _completed(effect: Row, study: Row, consequence: str) -> str:
    return f'"{study["name"]}" has a result for "{effect["name"]}" already, so {consequence}.'
