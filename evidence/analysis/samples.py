"""One sample counts once: from an effect's results to its independent pieces of evidence."""

from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from evidence.analysis.holdings import Holdings, Objects
from evidence.analysis.scales import Scaled, standardise
from evidence.records.fields import CORRECTIONS
from evidence.records.report import LeftOut
from evidence.stats.arrays import Bools, Floats, Ints
from evidence.stats.effect_sizes import UNITS
from evidence.stats.groups import Groups


@dataclass(frozen=True)
class Samples:
    """Every effect's samples, by effect and then in step order. Arrays have a value per sample."""

    holdings: Holdings
    scaled: Scaled
    members: Ints  # the results that count, as rows of the holdings, sample by sample
    groups: Groups  # divides `members` into samples
    superseded: Bools  # per result: another of its sample is the primary one

    def __len__(self) -> int:
        return len(self.groups)

    @cached_property
    def lead(self) -> Ints:
        """The latest result of each sample, which gives the sample its name and date."""
        return self.members[self.groups.last]

    @cached_property
    def effect(self) -> Ints:
        return self.holdings.effect[self.lead]

    @cached_property
    def participants(self) -> Floats:
        each = self.holdings.numbers("participants")[self.members]
        return np.fmax.reduceat(each, self.groups.first)

    @cached_property
    def result_log_lr(self) -> Floats:
        return self.holdings.numbers(f"log_lr_{self.holdings.correction}")

    @cached_property
    def log_lr(self) -> Floats:
        return self.mean(self.result_log_lr)

    @cached_property
    def v(self) -> Floats:
        """The inverse of the mean precision; NaN for a sample that cannot be pooled."""
        return 1 / self.mean(1 / self.scaled.v)

    @cached_property
    def y(self) -> Floats:
        """The precision-weighted estimate."""
        return self.mean(self.scaled.y / self.scaled.v) * self.v

    @cached_property
    def unit(self) -> Floats:
        """Per effect: the size of one d on its scale, or NaN where that is unknown."""
        pairs = zip(self.scaled.metric, self.holdings.effects["unit"], strict=True)
        return np.array([UNITS.get(metric, unit) for metric, unit in pairs], dtype=np.float64)

    def mean(self, per_result: Floats) -> Floats:
        """Each sample's mean over those of its results that have a value."""
        values = per_result[self.members]
        known = ~np.isnan(values)
        count = self.groups.sum(known)
        total: Floats = self.groups.sum(np.where(known, values, 0))
        return total / np.where(count, count, np.nan)

    def any(self, per_result: Bools) -> Bools:
        return self.groups.sum(per_result[self.members]) > 0

    def total(self, per_sample: Floats | Bools) -> Floats:
        """Per effect: the sum over the samples that have a value; NaN where none has."""
        known = ~np.isnan(per_sample)
        size = len(self.holdings.effects["id"])
        sums = np.bincount(self.effect[known], per_sample[known], size)
        return np.where(self.count(known) > 0, sums, np.nan)

    def count(self, per_sample: Bools) -> Ints:
        return np.bincount(self.effect[per_sample], minlength=len(self.holdings.effects["id"]))

    def left_out(
        self, unmultiplied: Objects | None = None, *, pooling: bool = True
    ) -> dict[int, list[LeftOut]]:
        """By the effect's place. `unmultiplied` gives other reasons to be out of the product."""
        holdings = self.holdings
        if unmultiplied is None:
            unmultiplied = self._uncorrected()
        unpooled = self.scaled.unpooled if pooling else np.full(len(holdings), None, object)
        wholly = np.where(
            self.superseded, "another result of its sample is primary", holdings.excluded
        )
        rows = np.flatnonzero(
            wholly.astype(bool) | unmultiplied.astype(bool) | unpooled.astype(bool)
        )
        found: dict[int, list[LeftOut]] = defaultdict(list)
        if not len(rows):
            return found
        studies, ids = holdings["study"], holdings["id"]
        for row in rows.tolist():
            parts = {"both": wholly[row]}
            if not wholly[row]:
                parts = {"product": unmultiplied[row], "pool": unpooled[row]}
            found[int(holdings.effect[row])] += [
                LeftOut(studies[row], part, reason, ids[row])
                for part, reason in parts.items()
                if reason
            ]
        return found

    def _uncorrected(self) -> Objects:
        name = CORRECTIONS[self.holdings.correction]
        undefined = np.isnan(self.result_log_lr)
        reasons = np.full(len(undefined), None, object)
        reasons[undefined] = f"n is too small for {name}"
        reasons[undefined & np.isnan(self.holdings.numbers("n"))] = f"{name} needs n"
        return reasons


def count_samples(
    holdings: Holdings, scale: Callable[[Holdings, Bools], Scaled] = standardise
) -> Samples:
    """Of a sample's results, those marked primary count; failing that, the unmarked ones."""
    rows = np.flatnonzero(holdings.included)
    _, sample = np.unique(holdings.sample[rows], return_inverse=True)
    rank = np.nan_to_num(holdings.numbers("is_primary")[rows], nan=0.5)
    best = np.zeros(len(rows))
    np.maximum.at(best, sample, rank)
    superseded = np.zeros(len(holdings), bool)
    superseded[rows] = rank < best[sample]
    rows, sample = rows[rank == best[sample]], sample[rank == best[sample]]

    # A sample takes its place in the steps when the last of its results is in.
    place = np.zeros(len(best), np.int64)
    np.maximum.at(place, sample, rows)
    order = np.argsort(place[sample], kind="stable")
    counted = np.zeros(len(holdings), bool)
    counted[rows] = True
    groups = Groups.of(sample[order])
    return Samples(holdings, scale(holdings, counted), rows[order], groups, superseded)
