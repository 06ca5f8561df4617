"""Finding the results that have a group in common, as the arms of a trial have their control.

A group is known by its numbers. Within one study and effect, identical numbers are one group.
"""

from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from evidence.forms.summaries import counts, pre_post, two_groups
from evidence.records.base import Columns, Row, from_json, rows_of
from evidence.records.fields import ACTIVE
from evidence.stats.arrays import Bools, Floats, Ints
from evidence.store.snapshot import Snapshot

COLUMNS = ("form", "fingerprint1", "fingerprint2")
COUNTS, MEANS, PRE_POST = counts.FORM.name, two_groups.FORM.name, pre_post.WITH_CONTROL.name
# With fewer events or non-events than this, different groups often have the same count.
FEW_EVENTS = 5
_READ = ("id", "form", "input", "n1", "mean1", "sd1", "n2", "mean2", "sd2")


@dataclass(frozen=True)
class Arm:
    """One result as its own group and the one that it shares, each by field name."""

    row: int
    form: str
    own: Mapping[str, float]
    shared: Mapping[str, float]
    reverse: bool  # whether its estimate is the shared group less its own
    r: float | None
    sample: int  # as logged
    trial: int = -1  # the same for arms that share a group

    @property
    def has_few_events(self) -> bool:
        events = self.shared.get("events", np.nan)
        return bool(min(events, self.shared["n"] - events) < FEW_EVENTS)

    @property
    def people(self) -> Hashable:
        """The same for results of one trial that cannot be told to have different participants."""
        if self.form != COUNTS:
            return tuple(self.own.values())
        return self.sample, self.own["n"], self.has_few_events or self.own["events"]


@dataclass(frozen=True)
class Sharing:
    """`across` has the rows of different studies that have the same control numbers."""

    arms: tuple[Arm, ...] = ()
    across: tuple[tuple[int, ...], ...] = ()


def find(snapshot: Snapshot, results: Columns, order: Ints) -> tuple[Columns, Sharing]:
    """The results, with one `sample_id` for samples that share a group. Rows follow `order`."""
    effect, study = (np.array(results[c], np.int64)[order] for c in ("effect_id", "study_id"))
    first, second = (np.array(results[f"fingerprint{g}"], np.float64)[order] for g in "12")
    suspect = _repeated(second, effect) | _repeated(first, effect << 32 | study)
    if PRE_POST in results["form"]:
        suspect |= (np.array(results["form"], object) == PRE_POST)[order]
    rows = {
        results["id"][at]: row
        for row, at in zip(np.flatnonzero(suspect).tolist(), order[suspect].tolist(), strict=True)
        if results["state"][at] == results["study_state"][at] == ACTIVE
    }
    alike: dict[tuple[Any, ...], list[Arm]] = defaultdict(list)
    for held in rows_of(snapshot.current("results", _READ, id=rows, design=["between"])):
        row = rows[held["id"]]
        for side, arm in _readings(held, row, results["sample_id"][order[row]]):
            scope = effect[row], study[row] * (side == 1)
            alike[side, *scope, arm.form, *arm.shared.values()].append(arm)
    trials, across = [], []
    # A shared control comes before a shared treatment.
    for key in sorted((key for key in alike if len(alike[key]) > 1), key=lambda key: -key[0]):
        arms = sorted(alike[key], key=lambda arm: arm.row)
        by_study = _grouped(arms, (study[arm.row] for arm in arms))
        trials += [each for each in by_study if len(each) > 1]
        if len(by_study) > 1 and not arms[0].has_few_events:
            across.append(tuple(arm.row for arm in arms))
    taken: dict[int, Arm] = {}
    for number, trial in enumerate(trials):
        if len(free := [arm for arm in trial if arm.row not in taken]) > 1:
            taken |= {arm.row: replace(arm, trial=number) for arm in free}
    logged = results["sample_id"]
    united = _united(results, trials, effect) if trials else logged
    results = results | {"sample_id": united, "logged_sample_id": logged}
    return results, Sharing(tuple(taken.values()), tuple(across))


def by_trial(arms: Iterable[Arm]) -> list[list[Arm]]:
    arms = list(arms)
    return _grouped(arms, (arm.trial for arm in arms))


def comparisons(arms: Iterable[Arm]) -> list[list[Arm]]:
    """The arms of each trial. A second result of the same people goes into a second list."""
    arms = list(arms)
    seen: Counter[Hashable] = Counter()
    keys = []
    for arm in arms:
        seen[arm.trial, arm.people] += 1
        keys.append((arm.trial, seen[arm.trial, arm.people]))
    return _grouped(arms, keys)


def _grouped(arms: list[Arm], keys: Iterable[Hashable]) -> list[list[Arm]]:
    groups = defaultdict(list)
    for arm, key in zip(arms, keys, strict=True):
        groups[key].append(arm)
    return list(groups.values())


def _repeated(values: Floats, scope: Ints) -> Bools:
    """Which values come again within their scope. NaN never does."""
    order = np.argsort(values)
    tied = values[order[1:]] == values[order[:-1]]
    rows = np.union1d(order[1:][tied], order[:-1][tied])
    rows = rows[np.lexsort((values[rows], scope[rows]))]
    same = (np.diff(values[rows]) == 0) & (np.diff(scope[rows]) == 0)
    found = np.zeros(len(values), bool)
    found[rows[1:][same]] = found[rows[:-1][same]] = True
    return found


def _readings(held: Row, row: int, sample: int) -> Iterator[tuple[int, Arm]]:
    """A result as an arm that shares its group 2 and, unless it has counts, its group 1."""
    given = from_json(held["input"])
    form = held["form"] if held["form"] in (COUNTS, PRE_POST) else MEANS
    source, names = held, ["n", "mean", "sd"]
    if form == COUNTS:
        source, names = given, ["n", "events"]
    elif form == PRE_POST:
        source = {f"sd_post{g}": given[f"sd_pre{g}"] for g in "12"} | given
        names = ["n", "mean_pre", "sd_pre", "mean_post", "sd_post"]
    first, second = ({name: source[name + g] for name in names} for g in "12")
    reverse, r = bool(given.get("reverse")), given.get("r") if form == PRE_POST else None
    yield 2, Arm(row, form, first, second, reverse, r, sample)
    if form != COUNTS:
        yield 1, Arm(row, form, second, first, not reverse, r, sample)


def _united(results: Columns, trials: list[list[Arm]], effect: Ints) -> list[int]:
    """Each result's sample: the earliest of those that shared groups link it to."""
    parent: dict[tuple[int, int], tuple[int, int]] = {}

    def root(sample: tuple[int, int]) -> tuple[int, int]:
        while sample in parent:
            sample = parent[sample]
        return sample

    for trial in trials:
        earliest, *others = sorted({root((int(effect[a.row]), a.sample)) for a in trial})
        parent |= dict.fromkeys(others, earliest)
    return [root(pair)[1] for pair in zip(results["effect_id"], results["sample_id"], strict=True)]
