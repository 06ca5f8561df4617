"""What `report`, `combine` and `demo` return."""

from dataclasses import field
from typing import ClassVar

from evidence.records.attrition import Exclusions
from evidence.records.base import Record, Rows
from evidence.records.protocol import Deviation, StoppingRule

# The readings that claim an effect.
CLAIMS = ("effect", "opposite effect")


class Provenance(Record):
    """How to reproduce a result: the same version and settings, with `as_of` set to `entry`."""

    entry: int
    hash: str | None
    version: str
    correction: str
    where: tuple[str, ...]


class LeftOut(Record):
    """A result that does not count. `from_` is "product", "pool" or "both".

    `reason` is for people and `code` for programs; docs/reference.md lists the codes.
    """

    study: str
    from_: str
    reason: str
    result: int
    code: str


class PooledEstimate(Record):
    """A pooled estimate on the scale `metric`, with its 95% interval. `i2` is a percentage.

    `other_scale` counts the effect's samples whose sizes cannot be put on this scale.
    """

    metric: str
    samples: int
    estimate: float
    se: float
    ci: tuple[float, float]
    tau2: float | None
    i2: float | None
    q: float | None
    other_scale: int = field(default=0, repr=False)

    @property
    def covers_zero(self) -> bool:
        return self.ci[0] <= 0 <= self.ci[1]


class AdjustedEvidence(Record):
    """Bayes factors for a mean effect, allowing for selective reporting of the `exposed` samples.

    `log_bf_face` is the same with nothing selected, `log_bf_bias` is for selection against none,
    and `log_bf_varies` is for effects that vary. `estimate` and `ci` are the posterior median and
    central 95% of the mean given that there is an effect, so the interval is no test.
    `weight_strongest` is the probability of the account with the strongest selection.
    `unit` is the size of one d on the effect's scale, by which the priors were multiplied.
    """

    log_bf: float
    log_bf_face: float
    log_bf_bias: float
    log_bf_varies: float = field(repr=False)
    estimate: float
    ci: tuple[float, float]
    exposed: int
    weight_strongest: float = field(repr=False)
    unit: float = field(repr=False)

    @property
    def at_limit(self) -> bool:
        """Whether selection may be stronger than any account allows for."""
        return self.weight_strongest > 0.5


class Part(Record):
    """What a report would say of some of an effect's samples, taken alone."""

    reading: str
    samples: int
    log_bf: float | None
    log_bf_adjusted: float | None
    pooled: PooledEstimate | None

    def disputes(self, reading: str) -> bool:
        """Whether `reading` claims an effect, and these samples show none or one the other way."""
        others = {*CLAIMS, "no effect"} - {reading}
        return reading in CLAIMS and self.reading in others and self.log_bf is not None


class SettlingStudy(Record):
    """The smallest preregistered study with an 80% `chance` of reading as an effect or as none.

    It is never less precise than the effect's average sample. Where no study has that chance,
    it is the smallest near the best chance, and not `enough`.
    `participants` is their total, or None on a scale where it does not follow from `se`.
    """

    enough: bool
    chance: float
    se: float
    participants: int | None


class Step(Record):
    """One sample's own evidence, and the cumulative evidence up to and including it."""

    study: str
    date: str | None
    role: str | None
    unselected: bool
    result: int
    results: int
    n: int | None
    log_lr: float | None
    estimate: float | None
    se: float | None
    cumulative_log_lr: float | None
    cumulative_log_bf: float | None
    cumulative_log_bf_adjusted: float | None
    cumulative_estimate: float | None
    cumulative_se: float | None
    cumulative_tau2: float | None
    reading: str


class SmallestSize(Record):
    """The smallest size of interest against no effect, multiplied over `samples`."""

    size: float
    standardised: bool
    samples: int
    log_lr: float | None


class RawUnits(Record):
    """Differences in their own units: pooled, without the originals, and for each step."""

    pooled: PooledEstimate
    replications: PooledEstimate | None
    estimates: tuple[float | None, ...]
    ses: tuple[float | None, ...]


class Report(Record):
    """The evidence for one effect. `log_lr` is the product; `log_bf` is the pooled one.

    `decided_by` names the number that gave the reading, such as "adjusted.log_bf".
    `unselected` and `preregistered` are those samples alone, where there are also others.
    `reading_if_unselected` is set where marking the effect as unselected would change the reading,
    unless the ledger shows that its studies were selected or gathered from the literature.
    `rivals` counts the results in the product whose model 1 is a rival, and not "no effect".
    `product_remark` is the one of the `remarks` that says why the product points the other way.

    Only the report of one named effect has the last five. `replications` is the pool without the
    originals, and `verdict` is what `replicate` says of a study that ran at several sites.
    """

    rows_field = "steps"
    omitted_if_none: ClassVar[tuple[str, ...]] = (
        "steps",
        "exclusions",
        "replications",
        "verdict",
        "raw",
        "stopping",
    )

    effect: str
    description: str | None = field(repr=False)
    positive: str | None = field(repr=False)
    reading: str
    decided_by: str = field(repr=False)
    sentence: str
    remarks: tuple[str, ...] = field(repr=False)
    product_remark: str | None = field(repr=False)
    samples: int
    results: int = field(repr=False)
    participants: int | None
    correction: str
    correction_notes: tuple[str, ...] = field(repr=False)
    log_lr: float | None
    rivals: int = field(repr=False)
    log_bf: float | None
    pooled: PooledEstimate | None
    adjusted: AdjustedEvidence | None
    unselected: Part | None = field(repr=False)
    preregistered: Part | None = field(repr=False)
    reading_if_unselected: str | None = field(repr=False)
    settling_study: SettlingStudy | None = field(repr=False)
    smallest: SmallestSize | None
    planned: int = field(repr=False)
    abandoned: int = field(repr=False)
    retracted: int = field(repr=False)
    deviations: tuple[Deviation, ...] = field(repr=False)
    steps: Rows[Step] | None
    left_out: tuple[LeftOut, ...]
    provenance: Provenance = field(repr=False)
    exclusions: Exclusions | None = field(default=None, repr=False)
    replications: PooledEstimate | None = field(default=None, repr=False)
    verdict: str | None = field(default=None, repr=False)
    raw: RawUnits | None = field(default=None, repr=False)
    stopping: tuple[StoppingRule, ...] | None = field(default=None, repr=False)

    @property
    def log_bf_adjusted(self) -> float | None:
        return self.adjusted.log_bf if self.adjusted else None

    @property
    def disputed(self) -> bool:
        return bool(self.unselected and self.unselected.disputes(self.reading))


class LabReport(Record):
    """A report for every effect, in order of name."""

    rows_field = "effects"

    effects: tuple[Report, ...]
    provenance: Provenance


class Factor(Record):
    study: str | None
    log_lr: float
    cumulative_log_lr: float


class Combined(Record):
    """A product of `samples` ratios. `remark` is set where the pooled evidence says otherwise."""

    rows_field = "steps"

    effect: str | None
    samples: int
    log_lr: float | None
    correction: str | None
    steps: tuple[Factor, ...]
    left_out: tuple[LeftOut, ...] = ()
    rivals: int = field(default=0, repr=False)
    remark: str | None = field(default=None, repr=False)
    correction_notes: tuple[str, ...] = field(default=(), repr=False)
    provenance: Provenance | None = field(default=None, repr=False)


class Demo(Record):
    """Where the sample ledger is, a report on each of its effects, and one of them in full."""

    rows_field = "effects"

    ledger: str
    created: bool
    effects: tuple[Report, ...]
    example: Report

    @property
    def lab(self) -> LabReport:
        return LabReport(self.effects, self.example.provenance)
