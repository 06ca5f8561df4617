"""Running a registered analysis: `log` and `amend` take from the plan what they were not given."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, replace

from evidence.analysis.registered import (
    NOT_FROM_DATA,
    Frozen,
    frozen_of,
    is_project,
    settings_of,
    study_of,
)
from evidence.analysis.stopping import stopping_rules
from evidence.changes.revision import deviation_remarks
from evidence.errors import InputError, NotFoundError
from evidence.forms.sites import Split
from evidence.forms.tables.model_comparison import as_text
from evidence.records.base import Row, from_json, rows_of
from evidence.records.fields import ANALYSIS, FIELDS, Group, fields_of
from evidence.records.protocol import STOPPING, differing, in_words
from evidence.records.report import Report
from evidence.records.values import LONGEST_NAME, name_key
from evidence.store import lookup
from evidence.store.access import Store

_OF_EVERY_SITE = ("date", "citation", "preregistered", "published", "unselected")


@dataclass(frozen=True)
class Following:
    """What to log. `vouched` says that `where` is the registered one, and so is no slip."""

    fields: Row
    split: Split
    reason: str | None
    plan: Frozen | None = None
    departure: str | None = None
    vouched: bool = False

    @contextmanager
    def naming_the_plan(self) -> Iterator[None]:
        """An error may be about a setting that the user did not type just now."""
        try:
            yield
        except InputError as error:
            settings = (
                settings_of(self.plan.row)
                if self.plan and self.fields.get("data") is not None
                else {}
            )
            if type(error) is not InputError or "model2" not in settings:
                raise
            taken = {n: (None, v) for n, v in settings.items() if n in (*ANALYSIS, "by")}
            raise InputError(
                f"{error}\nThe registered plan has {in_words(taken).replace(' added', '')}."
            ) from None

    def remarks(self, store: Store, before: Report | None, after: Report | None) -> tuple[str, ...]:
        """Whether the plan was followed, and where its stopping rule stands."""
        if not (self.plan and after):
            return ()
        said = ["This is the registered analysis."] * (
            "model2" in self.plan.settings and not self.departure
        )
        if settings_of(self.plan.row).keys() & set(STOPPING) and not self.departure:
            with store.reading(after.provenance.entry) as snapshot:
                name = study_of(snapshot, self.plan.row)
                said += [
                    r.sentence for r in stopping_rules(snapshot, after.effect) if r.study == name
                ]
        return (*said, *deviation_remarks(before, after))


def for_log(
    store: Store, effect: str, study: str | None, fields: Row, split: Split, reason: str | None
) -> Following:
    reason = reason if reason and reason.strip() else None
    plan, project = _plan_for(store, effect, study)
    if not plan:
        return Following(fields, split, reason)
    settings = settings_of(plan.row)
    fields = {name: value for name, value in fields.items() if value is not None}
    if split.by is None and split.site is None and name_key(study or "") == project["name_key"]:
        unnamed = "data" in fields and not isinstance(fields["data"], Mapping)
        split = replace(split, by=settings.get("by") if unnamed else None)
    split = replace(split, by=split.by or None)
    inherited = {"role": settings.get("role")}
    inherited |= {name: project[name] for name in _OF_EVERY_SITE if is_project(settings)}
    if "data" in fields:
        inherited |= {name: settings.get(name) for name in ANALYSIS}
    fields = {name: value for name, value in inherited.items() if value is not None} | fields
    if "model2" not in plan.settings:
        return Following(fields, split, reason, plan)
    if not fields.keys() & {field.name for field in fields_of(Group.SUMMARY, Group.TABLE)} - {
        *ANALYSIS
    }:
        raise InputError(f'"{project["name"]}" has a registered analysis. Give its `data` file.')
    is_whole = name_key(study or "") == project["name_key"] and not split.applies(
        fields.get("data")
    )
    if is_project(settings) and "data" in fields and is_whole:
        raise InputError(
            f'"{project["name"]}" is registered with several sites. Say which site this data is '
            "from with `site`, or which column names it with `by`."
        )
    used: Row = {n: as_text(v) for n in ANALYSIS if (v := FIELDS[n].parse(fields.get(n)))}
    used["by"] = split.by or plan.settings.get("by")
    names = (*ANALYSIS, *["by"] * ("by" in plan.settings))
    changed = differing(plan.settings, used, names)
    departure = (in_words(changed) or None) if "data" in fields else NOT_FROM_DATA
    if departure:
        if plan.changes and "data" in fields and not differing(settings, used, names):
            reason = reason or plan.changes[-1]["reason"]
        if not reason:
            raise InputError(
                f'This departs from the plan of "{project["name"]}": {departure}. To record it as '
                "a deviation, beside the registered result, give a `reason`. To run the registered "
                "analysis, give only `data`."
            )
        label = departure if "data" in fields else "numbers entered directly"
        fields.setdefault("outcome", f"deviation: {label}"[:LONGEST_NAME])
    return Following(fields, split, reason, plan, departure, vouched="where" not in changed)


def _plan_for(store: Store, effect: str, study: str | None) -> tuple[Frozen | None, Row]:
    """The plan of this study, or of the project that it is a site of; and the registered study."""
    if not (study and store.database.exists()):
        return None, {}
    key = name_key(str(study))
    with store.reading() as snapshot:
        effects = lookup.ids_by_key(snapshot, "effects", [name_key(str(effect))])
        plans = {plan.row["study_id"]: plan for plan in frozen_of(snapshot, list(effects.values()))}
        studies = sorted(
            rows_of(snapshot.current("studies", id=plans)), key=lambda s: -len(s["name"])
        )
    for held in studies:
        plan = plans[held["id"]]
        if key == held["name_key"] or (
            is_project(plan.settings) and key.startswith(f"{held['name_key']}: ")
        ):
            return plan, held
    return None, {}


def for_amendment(store: Store, what: int | str | None, study: str | None, fields: Row) -> Row:
    """New data for a registered result is analysed as the old was, unless told otherwise."""
    if fields.get("data") is None:
        return fields
    with store.reading() as snapshot:
        try:
            table, held = lookup.find_target(snapshot, what, study)
        except NotFoundError:
            return fields
        results = (
            [held]
            if table == "results"
            else list(rows_of(snapshot.current("results", study_id=[held["id"]])))
        )
        plans = frozen_of(snapshot, [result["effect_id"] for result in results])
    for plan in plans if len(results) == 1 else ():
        if results[0]["study_id"] in plan.studies:
            earlier = from_json(results[0]["details"]).get("entered") or settings_of(plan.row)
            given = {name: value for name, value in fields.items() if value is not None}
            return {name: earlier[name] for name in ANALYSIS if name in earlier} | given
    return fields
