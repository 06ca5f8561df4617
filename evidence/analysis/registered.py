"""Registrations with their plans, their sites, and how each result departs from the plan.

Departures are worked out from what is stored, and never taken on anyone's word, so it does not
matter whether a result came by `log`, `amend`, `import` or `merge`.
"""

from collections import defaultdict
from collections.abc import Collection, Iterable
from dataclasses import dataclass
from itertools import pairwise
from typing import Any

from evidence.records.base import Row, from_json, rows_of
from evidence.records.fields import ANALYSIS
from evidence.records.protocol import differing, in_words
from evidence.store.snapshot import Snapshot

NOT_FROM_DATA = "numbers entered directly, in place of data"
RESULT_COLUMNS = ("id", "entry", "effect_id", "study_id", "sample_id", "input", "details")


def settings_of(plan: Row) -> Row:
    """A registration's protocol and planned n, by the names of `register`'s options."""
    size = {"planned_n": plan["planned_n"]} if plan["planned_n"] else {}
    return from_json(plan["protocol"]) | size


def study_of(snapshot: Snapshot, plan: Row) -> str:
    """The name of a registration's study or project."""
    [name] = snapshot.current("studies", ["name"], id=[plan["study_id"]])["name"]
    return str(name)


def is_project(settings: Row) -> bool:
    return "by" in settings or "sites" in settings


def sites_of(
    snapshot: Snapshot, plans: Collection[Row], new_key: str = ""
) -> dict[int, dict[int, str]]:
    """By each registration's id, the studies that were ever its sites, with each site's name.

    A site is a study named "PROJECT: SITE". Earlier names count, so renaming changes nothing.
    `new_key` is the name of a project that the ledger does not hold yet.
    """
    found: dict[int, dict[int, str]] = {plan["id"]: {} for plan in plans}
    effects = {plan["effect_id"] for plan in plans}
    own = snapshot.versions("studies", ["id", "name_key"], id={p["study_id"] for p in plans})
    keys: dict[int, set[str]] = defaultdict(set)
    for identity, key in zip(*own.values(), strict=True):
        keys[identity].add(key)
    by_name = {
        (plan["effect_id"], key): plan
        for plan in plans
        for key in keys[plan["study_id"]] or {new_key}
    }
    projects = {key for _, key in by_name}
    starts = tuple(f"{key}: " for key in projects)
    every = zip(*snapshot.studies_under(projects).values(), strict=True) if plans else ()
    named = [(study, name, key) for study, name, key in every if key.startswith(starts)]
    if not (ids := [study for study, _, _ in named]):
        return found
    columns = ["study_id", "effect_id"]
    used = snapshot.versions("results", [*columns, "details"], study_id=ids)
    split = {(s, e) for s, e, details in zip(*used.values(), strict=True) if _is_site(details)}
    skipped = snapshot.current("registrations", columns, study_id=ids)
    effects_of: dict[int, set[int]] = defaultdict(set)
    for rows in (used, skipped):
        for study, effect in zip(rows["study_id"], rows["effect_id"], strict=True):
            effects_of[study] |= {effect} & effects
    for study, name, key in named:
        parts = key.split(": ")
        for effect, at in ((e, at) for e in effects_of[study] for at in range(1, len(parts))):
            plan = by_name.get((effect, ": ".join(parts[:at])))
            if plan and ((study, effect) in split or is_project(settings_of(plan))):
                found[plan["id"]][study] = name.split(": ", at)[-1]
    return found


def _is_site(details: str | None) -> bool:
    return "site" in from_json(details)


@dataclass(frozen=True)
class Frozen:
    """A registration with a protocol. `changes` came after results had, and `settings` before."""

    row: Row
    sites: dict[int, str]
    settings: Row
    changes: list[Row]

    @property
    def studies(self) -> set[int]:
        return {self.row["study_id"], *self.sites}

    def results(self, snapshot: Snapshot, *columns: str) -> list[Row]:
        held = snapshot.results(dict.fromkeys(RESULT_COLUMNS + columns), study_id=self.studies)
        own = (row for row in rows_of(held) if row["effect_id"] == self.row["effect_id"])
        return sorted(own, key=lambda row: row["id"])

    def departure(self, result: Row) -> str | None:
        """How a version of a result departs from the registered analysis, if it does."""
        if "model2" not in self.settings:
            return None
        details, numbers = from_json(result["details"]), from_json(result["input"])
        if details.get("table") != "data":
            return NOT_FROM_DATA
        # An amendment can change the sign and leave the table standing.
        used = details.get("entered", {}) | {"reverse": numbers.get("reverse")}
        used["direction"] = numbers.get("direction") or used.get("direction")
        planned = self.settings if "estimate" in numbers else self.settings | {"reverse": None}
        used["by"] = details.get("by") or planned.get("by")
        return in_words(differing(planned, used, (*ANALYSIS, *["by"] * ("by" in planned)))) or None

    def is_recut(self, result: Row) -> bool:
        """Whether a result takes a project's participants whole, or divides them in another way."""
        by = {"by": from_json(result["details"]).get("by")}
        if by["by"] and "by" in self.settings and differing(self.settings, by, ("by",)):
            return True
        return is_project(self.settings) and result["study_id"] not in self.sites


def frozen_plans(snapshot: Snapshot, plans: Iterable[Row]) -> list[Frozen]:
    """Those of these registrations that have, or once had, a protocol."""
    plans = list(plans)
    versions: dict[int, list[Row]] = defaultdict(list)
    for row in rows_of(snapshot.versions("registrations", id=[plan["id"] for plan in plans])):
        versions[row["id"]].append(row)
    plans = [p for p in plans if len(versions[p["id"]]) > 1 or p["protocol"] or p["deviations"]]
    if not plans:
        return []
    sites, found = sites_of(snapshot, plans), []
    for plan in plans:
        studies = {plan["study_id"], *sites[plan["id"]]}
        changes = from_json(plan["deviations"]).get("changes", [])
        changes += _late_changes(snapshot, versions[plan["id"]], studies)
        settings = settings_of(plan)
        for change in reversed(changes):
            settings |= {name: old for name, (old, _) in change["changed"].items()}
        settings = {name: value for name, value in settings.items() if value is not None}
        if plan["protocol"] or changes:
            found.append(Frozen(plan, sites[plan["id"]], settings, changes))
    return found


def frozen_of(snapshot: Snapshot, effect_ids: Collection[int]) -> list[Frozen]:
    plans = rows_of(snapshot.current("registrations", effect_id=effect_ids))
    return frozen_plans(snapshot, sorted(plans, key=lambda plan: plan["id"]))


def _late_changes(snapshot: Snapshot, versions: list[Row], studies: set[int]) -> list[Row]:
    if len(versions) == 1:
        return []
    held = snapshot.versions("results", ["effect_id", "entry"], study_id=studies)
    came = {
        n for effect, n in zip(*held.values(), strict=True) if effect == versions[-1]["effect_id"]
    }
    numbers = came | {version["entry"] for version in versions}
    entries = {entry["id"]: entry for entry in rows_of(snapshot.entries(numbers))}
    changes = []
    for before, after in pairwise(versions):
        old, new, entry = settings_of(before), settings_of(after), entries[after["entry"]]
        changed = differing(old, new, tuple(old | new))
        if changed and not all(is_earlier(entry, entries[number]) for number in came):
            day = (entry["made_at"] or entry["at"])[:10]
            changes.append({"on": day, "reason": entry["reason"], "changed": changed})
    return changes


def first_entries(snapshot: Snapshot, results: list[int]) -> list[int]:
    """The entry that brought each of these results, whatever has amended it since."""
    versions = snapshot.versions("results", ["id", "entry"], id=results)
    came = dict(zip(versions["id"][::-1], versions["entry"][::-1], strict=True))
    return [came[result] for result in results]


def is_earlier(one: Row, other: Row) -> bool:
    """A merge numbers another ledger's entries after ours, so then the clocks must decide."""
    if not (one["made_at"] or other["made_at"]):
        return bool(one["id"] < other["id"])
    return bool((one["made_at"] or one["at"]) < (other["made_at"] or other["at"]))


def set_aside(snapshot: Snapshot, plans: list[Frozen], included: Collection[Any]) -> list[int]:
    """The deviating results whose participants have a better claim among the `included`."""
    aside = []
    for plan in plans:
        results = [row for row in plan.results(snapshot) if row["id"] in included]
        deviating = {row["id"] for row in results if plan.departure(row)}
        # Failing a registered result, the first that was logged stands for its sample.
        best = sorted(results, key=lambda row: (row["id"] not in deviating, -row["id"]))
        standing = {row["sample_id"]: row["id"] for row in best}
        by_site = not all(map(plan.is_recut, results))
        aside += [
            row["id"]
            for row in results
            if row["id"] in deviating
            and (standing[row["sample_id"]] != row["id"] or (by_site and plan.is_recut(row)))
        ]
    return aside
