"""Results grouped into independent samples, each of which counts once."""

from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from evidence.analysis import arms
from evidence.analysis.holdings import Holdings, Objects, Reason, nulled
from evidence.analysis.scales import Scaled, standardise
from evidence.errors import InputError
from evidence.records.fields import CORRECTIONS
from evidence.records.metrics import METRICS, Metric, lacks_null
from evidence.records.report import LeftOut, PooledEstimate
from evidence.stats.adjusted import Adjusted
from evidence.stats.arrays import Bools, Floats, Ints
from evidence.stats.evidence import Evidence, weigh
from evidence.stats.groups import Groups
from evidence.stats.pooling import Pooled, pool
from evidence.stats.reading import ESTIMATE_ONLY, Factors

_NOT_PRIMARY = Reason("not-primary", "another result of its sample is primary")


@dataclass(frozen=True)
class Samples:
    """Every effect's samples, by effect and then in step order. Arrays have a value per sample."""

    holdings: Holdings
    scaled: Scaled
    members: Ints  # the results that count, as rows of the holdings, sample by sample
    groups: Groups  # divides `members` into samples
    superseded: Bools  # per result: another of its sample is the primary one
    scale: Callable[[Holdings, Bools], Scaled]

    def __len__(self) -> int:
        return len(self.groups)

    @cached_property
    def counting(self) -> Bools:
        """Per result: whether it is one of the `members`."""
        return self.holdings.included & ~self.superseded

    @cached_property
    def unmerged(self) -> Scaled:
        """Like `scaled`, with each arm's own estimate in place of that of the arms together."""
        if not self.holdings.sharing.arms:
            return self.scaled
        return self.scale(self.holdings.unmerged, self.counting)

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

    @property
    def metric(self) -> Metric | None:
        """The scale of the first effect, for commands that load only one."""
        return METRICS.get(self.scaled.metric[0])

    @cached_property
    def unit(self) -> Floats:
        """Per effect: the size of one d on its scale, or NaN where that is unknown."""
        pairs = zip(self.scaled.metric, self.holdings.effects["unit"], strict=True)
        return np.array(
            [METRICS[key].prior_unit(unit) if key else unit for key, unit in pairs], np.float64
        )

    @cached_property
    def exposed(self) -> Bools:
        """Whether a sample might be missing from the ledger had it shown something else.

        A sample that several studies share is exposed if any result that counts for it is.
        """
        return self.any(self.holdings.numbers("unselected") == 0)

    @cached_property
    def exposed_if_marked(self) -> Bools:
        """The same, were its effect marked as unselected."""
        holdings = self.holdings
        unmoved = (holdings["role"] == "original") | (holdings.numbers("stated_unselected") == 0)
        return self.any(unmoved & (holdings.numbers("unselected") == 0))

    def evidence(
        self, *, running: bool = False
    ) -> tuple[Evidence[Adjusted], Evidence[Factors] | None]:
        """Per effect; and, if `running`, per sample: the evidence up to and including it."""
        samples = self.y, self.v, self.exposed, self.log_lr, self.effect
        final, steps = weigh(*samples, self.unit, running=running)
        no_null = lacks_null(self.scaled.metric)
        final.reading[no_null] = ESTIMATE_ONLY
        if steps:
            steps.reading[no_null[self.effect]] = ESTIMATE_ONLY
        return final, steps

    def require_comparison(self, purpose: str) -> None:
        """Refuse, for the one effect that was loaded, what needs an effect to be present or not."""
        if self.metric and not self.metric.has_null:
            raise InputError(
                f'"{self.holdings.effects["name"][0]}" is a proportion, so there is no effect to '
                f"{purpose}.",
                "To compare its studies, give its meta-analysis a moderator.",
            )

    def pool(self, chosen: Bools | bool = True) -> Pooled:
        """The pooled estimate of the chosen samples, for each effect where any has a size."""
        rows = chosen & ~np.isnan(self.y)
        return pool(self.y[rows], self.v[rows], Groups.of(self.effect[rows]))

    def records(self, pooled: Pooled) -> list[PooledEstimate | None]:
        """A record for each effect's pooled estimate, or None where nothing was pooled."""
        columns = map(nulled, vars(pooled).values())
        apart = self.count(np.isnan(self.y) & self.any(self.scaled.other_scale)).tolist()
        return [
            PooledEstimate(metric, k, estimate, se, (low, high), tau2, i2, q, others) if k else None
            for metric, others, k, estimate, se, low, high, tau2, i2, q in zip(
                self.scaled.metric, apart, *columns, strict=True
            )
        ]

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

    def left_out(self, unmultiplied: Objects | None = None) -> dict[int, list[LeftOut]]:
        """What does not count, by the effect's index.

        `unmultiplied` has each result's `Reason` to be out of the product, if not the usual one.
        """
        holdings, unpooled = self.holdings, self.scaled.unpooled
        if unmultiplied is None:
            unmultiplied = self._uncorrected()
        wholly = _NOT_PRIMARY.where(self.superseded, holdings.excluded)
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
                LeftOut(studies[row], part, reason.text, ids[row], reason.code)
                for part, reason in parts.items()
                if reason
            ]
        return found

    def _uncorrected(self) -> Objects:
        name = CORRECTIONS[self.holdings.correction]
        undefined = np.isnan(self.result_log_lr)
        too_few = Reason("no-correction", f"n is too small for {name}").where(undefined)
        unknown = undefined & np.isnan(self.holdings.numbers("n"))
        reasons = Reason("no-correction", f"{name} needs n").where(unknown, too_few)
        # A proportion has no ratio to leave out.
        reasons[lacks_null(self.holdings["metric"])] = None
        return reasons


def count_samples(
    holdings: Holdings, scale: Callable[[Holdings, Bools], Scaled] = standardise
) -> Samples:
    """Group results by sample. If some of a sample's are marked primary, only those count.

    Arms that share a control are one sample, in which each arm may have its own primary result.
    """
    rows = np.flatnonzero(holdings.included)
    logged = holdings.effect << 32 | holdings.numbers("logged_sample_id").astype(np.int64)
    _, sample = np.unique(logged[rows], return_inverse=True)
    rank = np.nan_to_num(holdings.numbers("is_primary")[rows], nan=0.5)
    best = np.zeros(len(rows))
    np.maximum.at(best, sample, rank)
    superseded = np.zeros(len(holdings), bool)
    superseded[rows] = rank < best[sample]
    rows, sample = rows[rank == best[sample]], sample[rank == best[sample]]
    if holdings.sharing.arms:
        _, sample = np.unique(holdings.sample[rows], return_inverse=True)

    # Samples are ordered by their latest result.
    place = np.zeros(len(best), np.int64)
    np.maximum.at(place, sample, rows)
    order = np.argsort(place[sample], kind="stable")
    counted = np.zeros(len(holdings), bool)
    counted[rows] = True
    groups = Groups.of(sample[order])
    holdings = arms.merged(holdings, counted)
    return Samples(holdings, scale(holdings, counted), rows[order], groups, superseded, scale)
