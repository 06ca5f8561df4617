"""What `plan` returns."""

from collections.abc import Mapping
from dataclasses import field

from evidence.records.base import Record
from evidence.records.protocol import StoppingRule
from evidence.records.report import LeftOut, Provenance, SettlingStudy


class Chances(Record):
    """The probabilities of reaching the ratio for the truth, for neither side, and against it."""

    strong: float
    weak: float
    misleading: float


class MeasurePlan(Record):
    """For "lr", "bf" or "fixed": the n for strong evidence, and the chances at the plan's `n`."""

    measure: str
    n_if_effect: int | None
    n_if_no_effect: int | None
    if_effect: Chances | None
    if_no_effect: Chances | None


class FailurePlan(Record):
    """If there is no effect: the n that shows failure to replicate `size`, and the chance at `n`.

    `against` is "originals", whose error is allowed for, or "size" for the planned size.
    """

    against: str
    size: float
    n_needed: int | None
    probability: float | None


class NextStudy(Record):
    """After one more study: the probability of each reading, and of reaching the ratio."""

    reading_now: str
    readings: Mapping[str, float]
    for_effect: float
    for_no_effect: float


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


class Advice(Record):
    """Stop or go on. `evidence` is the report's sentence, and `sentence` what follows from it.

    A reading is `settled` if it is an effect, the opposite or none; else `settling_study` would
    settle it, if the effect has a Bayes factor. `deviations` counts those from registered plans.
    """

    reading: str
    evidence: str
    stopping: tuple[StoppingRule, ...]
    settled: bool
    settling_study: SettlingStudy | None
    sentence: str | None
    deviations: int


class Plan(Record, kw_only=True):
    """Every n counts people in each group of a between design, and otherwise people.

    With an `allocation` above 1, n is the smaller group, and the other is that many times n.

    `size` is a d, d_z or r, as `metric` says; its `source` is "stated", "smallest" or "pooled".
    `n` is the one given, or else `n_needed`, which is None where no study could do it. An effect
    may have no `size` to plan for; then `sentence` says why, and there are no `measures`.
    """

    rows_field = "measures"

    effect: str | None
    advice: Advice | None = None
    sentence: str
    design: str | None = None
    metric: str | None = None
    size: float | None = None
    source: str | None = None
    ratio: float
    probability: float
    correction: str
    n_needed: int | None = None
    n: int | None = None
    allocation: float = field(repr=False)
    measures: tuple[MeasurePlan, ...] = ()
    failure: FailurePlan | None = None
    next_study: NextStudy | None = None
    e_value: EValue | None = None
    remarks: tuple[str, ...] = field(default=(), repr=False)
    left_out: tuple[LeftOut, ...] = field(repr=False)
    provenance: Provenance | None = field(repr=False)
