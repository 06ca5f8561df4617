"""`plan`: how large the next study must be, and what it is likely to show."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import ClassVar

from evidence.errors import InputError
from evidence.ledger.base import AsOf, LedgerBase, Provenance
from evidence.ledger.replication.priors import PRIOR_COLUMNS
from evidence.ledger.synthesis.holdings import read_effects, read_holdings
from evidence.ledger.synthesis.samples import LeftOut, count_samples
from evidence.ledger.synthesis.selection import Where, parse_filters
from evidence.records.base import Record
from evidence.records.fields import DEFAULT_CORRECTION, parse_correction


@dataclass(frozen=True, repr=False)
class Chances(Record):
    """The probabilities of reaching the ratio for the truth, for neither side, and against it."""

    strong: float
    weak: float
    misleading: float


@dataclass(frozen=True, repr=False)
class MeasurePlan(Record):
    """For "lr", "bf" or "fixed": the n for strong evidence, and the chances at the plan's `n`."""

    measure: str
    n_if_effect: int | None
    n_if_no_effect: int | None
    if_effect: Chances | None
    if_no_effect: Chances | None


@dataclass(frozen=True, repr=False)
class FailurePlan(Record):
    """If there is no effect: the n that shows failure to replicate `size`, and the chance at `n`.

    `against` is "originals", whose error is allowed for, or "size" for the planned size.
    """

    against: str
    size: float
    n_needed: int | None
    probability: float | None


@dataclass(frozen=True, repr=False)
class NextStudy(Record):
    """After one more study: the probability of each reading, and of reaching the ratio."""

    reading_now: str
    readings: Mapping[str, float]
    for_effect: float
    for_no_effect: float


@dataclass(frozen=True, repr=False)
class EValue(Record):
    """At the smallest size of interest, from all samples and from those since it was set."""

    size: float
    standardised: bool
    samples: int
    log_e: float | None
    exact: bool
    set_in_entry: int
    set_on: str
    set_in_advance: bool
    samples_since: int
    log_e_since: float | None


@dataclass(frozen=True, repr=False, kw_only=True)
class Plan(Record):
    """Every n counts people in each group of a between design, and otherwise people.

    `size` is a d, d_z or r, as `metric` says; its `source` is "stated", "smallest" or "pooled".
    `n` is the one given, or else `n_needed`, which is None where no study could do it.
    """

    rows_field: ClassVar[str] = "measures"

    effect: str | None
    sentence: str
    design: str
    metric: str
    size: float
    source: str
    ratio: float
    probability: float
    correction: str
    n_needed: int | None
    n: int | None
    measures: tuple[MeasurePlan, ...]
    failure: FailurePlan
    next_study: NextStudy | None
    e_value: EValue | None
    remarks: tuple[str, ...] = field(repr=False)
    left_out: tuple[LeftOut, ...] = field(repr=False)
    provenance: Provenance | None = field(repr=False)


class Planning(LedgerBase):
    def plan(
        self,
        effect: str | None = None,
        *,
        d: float | str | None = None,
        dz: float | str | None = None,
        r: float | str | None = None,
        design: str | None = None,
        ratio: float | str = 10,
        probability: float | str = 0.8,
        n: int | str | None = None,
        correction: str = DEFAULT_CORRECTION,
        where: Where = None,
        as_of: AsOf = None,
    ) -> Plan:
        """The n that reaches `ratio` with this `probability`, and what a study of `n` would show.

        The size is `d`, `dz` or `r`; or else the effect's smallest size of interest, or its pooled
        estimate. In a within design `r` is the correlation of the pairs, which turns d into d_z.
        """
        from evidence.ledger.plans import e_values, forecasting
        from evidence.ledger.plans import sizes as plan_sizes

        goal = forecasting.Goal.of(ratio, probability, n, parse_correction(correction))
        stated, filters = plan_sizes.Stated.of(d, dz, r, design), parse_filters(where)
        if effect is None:
            if filters or as_of is not None:
                raise InputError("Filters and `as_of` need the name of an effect.")
            return forecasting.make_plan(goal, plan_sizes.target_of(stated, None))
        with self._reading(as_of) as snapshot:
            effects = read_effects(snapshot, str(effect))
            holdings = read_holdings(snapshot, effects, goal.correction, filters, PRIOR_COLUMNS)
            samples = count_samples(holdings)
            e_value = e_values.e_value(snapshot, samples)
            provenance = Provenance.of(snapshot, goal.correction, filters)
        target = plan_sizes.target_of(stated, samples)
        return forecasting.make_plan(goal, target, samples, e_value, provenance)
