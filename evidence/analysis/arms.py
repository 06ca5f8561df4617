"""Arms that share a control, counted as one comparison: the arms together against the control."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping

import numpy as np

from evidence.analysis.counts import with_counts_as_asked
from evidence.analysis.holdings import Holdings
from evidence.analysis.shared_groups import COUNTS, Arm, by_trial, comparisons
from evidence.forms.derive import NUMBERS, derive
from evidence.forms.summaries.counts import COUNT_SIZES
from evidence.records.base import Columns
from evidence.records.metrics import RAW, Metric
from evidence.records.notation import counted, some
from evidence.stats import effect_sizes
from evidence.stats.arms import combined
from evidence.stats.arrays import Bools, Floats, Ints
from evidence.stats.groups import Groups

_MOST_NAMED = 3
_REMARKS = {
    "arms": "Arms that share a group count as one sample, with that group counted once: {}. They "
    "are known by its identical numbers. If those are different people, give each its own study.",
    "repeat": "The same numbers in both groups count once: {}. If one is a copy, retract it. If "
    "they are different people, give each its own study or, for counts, its own sample.",
    "chance": "Small control counts often agree by chance, so these are taken for outcomes of the "
    "same people: {}. If they are arms with one control, give each its own sample.",
    "across": "Different studies have identical control numbers, and are counted as independent: "
    "{}. That may be chance. If they had one control group it counts twice: give them one study.",
}


def merged(holdings: Holdings, counting: Bools) -> Holdings:
    """The holdings, in which each arm that counts has the numbers of its whole comparison."""
    holdings = holdings.unmerged
    arms = (arm for arm in holdings.sharing.arms if counting[arm.row])
    by_form: dict[str, list[list[Arm]]] = defaultdict(list)
    participants: dict[int, float] = {}
    for whole in (each for each in comparisons(arms) if len(each) > 1):
        total = whole[0].shared["n"] + sum(arm.own["n"] for arm in whole)
        participants |= {arm.row: total for arm in whole}
        # Arms that are predicted to differ in opposite directions would cancel.
        ways = ([arm for arm in whole if arm.reverse is way] for way in (False, True))
        by_form[whole[0].form] += filter(None, ways)
    if not participants:
        return holdings
    sets = [each for alike in by_form.values() for each in alike]
    parts = [_derived(alike) for alike in by_form.values()]
    columns = {name: [value for part in parts for value in part[name]] for name in parts[0]}
    columns["effect_id"] = [holdings.effects["id"][holdings.effect[each[0].row]] for each in sets]
    columns = with_counts_as_asked(holdings.effects, columns)
    columns["participants"] = [participants[each[0].row] for each in sets]
    rows = np.array([arm.row for each in sets for arm in each])
    sizes = list(map(len, sets))
    numbers = {
        name: np.array(columns[name], np.float64).repeat(sizes)
        for name in (*NUMBERS, "participants")
    }
    return holdings.with_merged(rows, numbers | {"arms": np.repeat(sizes, sizes).astype(float)})


def _derived(sets: list[list[Arm]]) -> Columns:
    """The stored numbers of each set of arms, as if it had been logged as one group."""
    trials, names = Groups(np.array(list(map(len, sets)))), sets[0][0].own
    own = {name: np.array([arm.own[name] for each in sets for arm in each]) for name in names}
    together: dict[str, Floats] = {
        name: trials.sum(own[name]) for name in own if name in {"n", "events"}
    }
    for mean in (name for name in names if name.startswith("mean")):
        sd = mean.replace("mean", "sd")
        together[mean], together[sd] = combined(own["n"], own[mean], own[sd], trials)
    inputs: Columns = {f"{name}1": values.tolist() for name, values in together.items()}
    inputs |= {f"{name}2": [each[0].shared[name] for each in sets] for name in names}
    inputs["reverse"] = [each[0].reverse for each in sets]
    if sets[0][0].r is not None:
        inputs["r"] = [sum(arm.r or 0 for arm in each) / len(each) for each in sets]
    return derive(inputs, len(sets), spare_fields=False).columns


def error_terms(holdings: Holdings, metric: Metric | None) -> tuple[Ints, Ints, Floats]:
    """Per result: a number for its control, one for its arm, and its loading on the control.

    The loading is the signed root of the control's share of the sampling variance. The errors of
    two arms with one control correlate by the product of their loadings.
    """
    control, loading = np.arange(len(holdings)), np.full(len(holdings), 0.5**0.5)
    included = holdings.included
    for whole in comparisons(arm for arm in holdings.sharing.arms if included[arm.row]):
        for arm in whole if len(whole) > 1 else ():
            own, shared = (_variance(arm.form, each, metric) for each in (arm.own, arm.shared))
            sign = 1 if arm.reverse == whole[0].reverse else -1
            control[arm.row] = whole[0].row
            loading[arm.row] = sign * (shared / (own + shared)) ** 0.5
    return control, holdings.numbers("logged_sample_id").astype(np.int64), loading


def _variance(form: str, group: Mapping[str, float], metric: Metric | None) -> float:
    """In proportion to what one group adds to the variance of a difference."""
    if form == COUNTS:
        size: Callable[..., effect_sizes.Estimate] = effect_sizes.log_odds_ratio
        size = COUNT_SIZES.get(metric, size) if metric else size
        return float(size(*[np.array(float(group[name])) for name in ("events", "n")] * 2).variance)
    return float((group.get("sd", 1) ** 2 if metric is RAW else 1) / group["n"])


def remarks(holdings: Holdings, counting: Bools, about: int | None = None) -> dict[int, list[str]]:
    """By the effect's index, what was made of identical numbers; or only for the result `about`."""
    found: dict[tuple[int, str], list[list[int]]] = defaultdict(list)
    for kind, rows in _findings(holdings, counting):
        found[int(holdings.effect[rows[0]]), kind].append(rows)
    said: dict[int, list[str]] = {}
    if not found:
        return said
    ids, studies = holdings["id"], holdings["study"]

    def named(rows: list[int]) -> str:
        names = some([f'"{study}"' for study in dict.fromkeys(studies[rows])])
        return f"results {some(list(map(str, sorted(ids[rows]))))} of {names}"

    for (effect, kind), cases in found.items():
        if cases := [rows for rows in cases if about is None or about in ids[rows]]:
            more = len(cases) - _MOST_NAMED
            names = [*map(named, cases[:_MOST_NAMED]), *[counted(more, "more set")] * (more > 0)]
            said.setdefault(effect, []).append(_REMARKS[kind].format("; ".join(names)))
    return said


def _findings(holdings: Holdings, counting: Bools) -> Iterator[tuple[str, list[int]]]:
    for trial in by_trial(arm for arm in holdings.sharing.arms if counting[arm.row]):
        people = defaultdict(list)
        for arm in trial:
            people[arm.people].append(arm.row)
        if len(people) > 1:
            yield "arms", [arm.row for arm in trial]
        kind = "chance" if trial[0].has_few_events else "repeat"
        yield from ((kind, rows) for rows in people.values() if len(rows) > 1)
    if holdings.sharing.across:
        sample = holdings.sample
        for alike in holdings.sharing.across:
            if len(set(sample[rows := [row for row in alike if counting[row]]])) > 1:
                yield "across", rows
