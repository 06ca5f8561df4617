"""Departures from registered plans, each with its reason and beside the registered result."""

from collections import defaultdict
from collections.abc import Collection, Iterator
from itertools import takewhile

import numpy as np

from evidence.analysis.registered import RESULT_COLUMNS, Frozen, first_entries, study_of
from evidence.analysis.samples import Samples
from evidence.records.base import Row, from_json, rows_of, to_json
from evidence.records.notation import counted
from evidence.records.protocol import AnalysisResult, Deviation, in_words
from evidence.records.sites import study_name
from evidence.records.values import name_key
from evidence.stats.groups import Groups
from evidence.stats.pooling import pool
from evidence.store.lookup import is_retracted
from evidence.store.snapshot import Snapshot

_NUMBERS = ("participants", "metric", "estimate", "variance")
_NAMING = ("study", "sample", "outcome", "state", "study_state")


def deviations_of(snapshot: Snapshot, samples: Samples) -> dict[int, list[Deviation]]:
    """By the effect's id."""
    found: dict[int, list[Deviation]] = defaultdict(list)
    plans = samples.holdings.plans
    counting = set(samples.holdings["id"][samples.members]) if plans else set()
    for plan in plans:
        found[plan.row["effect_id"]] += _of_plan(snapshot, plan, counting)
    return found


def of_one_effect(snapshot: Snapshot, samples: Samples) -> tuple[Deviation, ...]:
    return tuple(deviations_of(snapshot, samples).get(samples.holdings.effects["id"][0], ()))


def _of_plan(snapshot: Snapshot, plan: Frozen, counting: Collection[int]) -> Iterator[Deviation]:
    study = study_of(snapshot, plan.row)
    for change in plan.changes:
        what = f"on {change['on']}, after results had come: {in_words(change['changed'])}"
        yield Deviation(study, "plan", what, change["reason"])
    results = plan.results(snapshot, *_NUMBERS, *_NAMING)
    deviating = _deviating(snapshot, plan, results)
    numbers = {row["id"] for row in deviating}
    # A retracted result is shown too, lest a deviation take its place unseen.
    kept = sorted((r for r in results if r["id"] not in numbers), key=is_retracted, reverse=True)
    registered = {row["sample_id"]: row["replaced"] for row in deviating if row["replaced"]}
    registered |= {row["sample_id"]: row for row in kept}
    retracted = {row["id"] for row in results if is_retracted(row)}
    alike: dict[tuple[str, str | None, bool], list[Row]] = defaultdict(list)
    for row in deviating:
        if not is_retracted(row):
            alike[row["what"], row["reason"], row["id"] in counting].append(row)
    for (what, reason, counts), rows in alike.items():
        sites = tuple(plan.sites[row["study_id"]] for row in rows if row["study_id"] in plan.sites)
        beside = [registered.get(row["sample_id"], {}) for row in rows]
        if registered and plan.is_recut(rows[0]):
            beside = list(registered.values())
        own = {row["sample_id"] for row in rows}
        whole = [r for s, r in registered.items() if s in own or r.get("id") not in retracted]
        beside = list(filter(None, beside))
        is_part = counts and sites and len(whole) > len(beside)
        findings = _finding(rows), _finding(beside), _finding(whole if is_part else [])
        yield Deviation(study, "analysis", what, reason, sites, counts, *findings)
    yield from _unplanned_sites(snapshot, plan, study, results)


def _deviating(snapshot: Snapshot, plan: Frozen, results: list[Row]) -> list[Row]:
    """With `what` departs, the `reason`, and the registered numbers that it `replaced`, if any."""
    rows: list[Row] = [row | {"what": what} for row in results if (what := plan.departure(row))]
    versions: dict[int, list[Row]] = defaultdict(list)
    held = snapshot.versions("results", RESULT_COLUMNS + _NUMBERS, id=[row["id"] for row in rows])
    for version in rows_of(held):
        version["what"] = plan.departure(version)
        versions[version["id"]].insert(0, version)
    entries = snapshot.entries(held["entry"])
    reasons = dict(zip(entries["id"], entries["reason"], strict=True))
    imported = from_json(plan.row["deviations"]).get("results", {})
    for row in rows:
        past = versions[int(row["id"])]
        since = list(takewhile(lambda version: version["what"] == past[0]["what"], past))  # noqa: B023
        told = imported.get(_key(row), {})
        row["reason"] = told.get("reason") or reasons[since[-1]["entry"]]
        if not row["reason"] and plan.changes:
            row["reason"] = plan.changes[-1]["reason"]
        row["replaced"] = next((v for v in past if not v["what"]), told.get("replaced"))
    return rows


def _key(row: Row) -> str:
    return name_key(" | ".join(row[name] or "" for name in ("study", "sample", "outcome", "what")))


def for_export(snapshot: Snapshot, plan: Frozen) -> str | None:
    """What only the history says of a plan's deviations, for a ledger that will not have it."""
    results = {
        _key(row): {
            "reason": row["reason"],
            "replaced": row["replaced"] and {name: row["replaced"][name] for name in _NUMBERS},
        }
        for row in _deviating(snapshot, plan, plan.results(snapshot, *_NAMING))
    }
    return to_json({k: v for k, v in {"changes": plan.changes, "results": results}.items() if v})


def _finding(rows: list[Row]) -> AnalysisResult | None:
    if not rows:
        return None
    ids = tuple(row["id"] for row in rows if "id" in row)
    n = sum(row["participants"] or 0 for row in rows) or None
    if len({row["metric"] for row in rows}) > 1 or not all(row["variance"] for row in rows):
        return AnalysisResult(ids, n, None, None, None)
    y, v = (np.array([row[name] for row in rows], float) for name in ("estimate", "variance"))
    fit = pool(y, v, Groups.single(len(y)))
    ci = float(fit.ci_low[0]), float(fit.ci_high[0])
    return AnalysisResult(ids, n, rows[0]["metric"], float(fit.estimate[0]), ci)


def _unplanned_sites(
    snapshot: Snapshot, plan: Frozen, study: str, results: list[Row]
) -> Iterator[Deviation]:
    planned = plan.settings.get("sites")
    first: dict[int, int] = {}
    for row in results:
        if row["study_id"] in plan.sites and not (is_retracted(row) or plan.is_recut(row)):
            first.setdefault(row["study_id"], row["id"])
    ran = list(first)
    if isinstance(planned, list):
        known = {name_key(study_name(None, site)) for site in planned}
        extra = [site for site in ran if name_key(plan.sites[site]) not in known]
        what = f"{counted(len(extra), 'site')} that the plan does not name"
    else:
        extra = ran[planned:] if planned else []
        what = f"{counted(len(ran), 'site')} in place of {planned}"
    if extra:
        came = first_entries(snapshot, [first[site] for site in extra])
        reasons = snapshot.entries(set(came))["reason"]
        reason = "; ".join(dict.fromkeys(filter(None, reasons))) or None
        names = tuple(plan.sites[site] for site in extra) if isinstance(planned, list) else ()
        yield Deviation(study, "site", what, reason, names, counted=True)


def remark(deviations: Collection[Deviation]) -> str | None:
    """A line for the top of a report."""
    if not deviations:
        return None
    there = (
        "There is a deviation"
        if len(deviations) == 1
        else f"There are {len(deviations)} deviations"
    )
    text = f"{there} from what was registered."
    if standing := sum(
        len(each.found.results) for each in deviations if each.counted and each.found
    ):
        return (
            f"{text} This evidence includes {counted(standing, 'result')} from an analysis that "
            "was not the registered one."
        )
    return text + " Only the registered analysis counts here." * any(d.found for d in deviations)
