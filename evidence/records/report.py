"""What `report`, `combine`, `since` and `demo` return."""

from dataclasses import field
from typing import ClassVar

from evidence.records.base import Record, Rows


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
    """A pooled estimate on the scale `metric`, with its 95% interval. `i2` is a percentage."""

    metric: str
    samples: int
    estimate: float
    se: float
    ci: tuple[float, float]
    tau2: float | None
    i2: float | None
    q: float | None


class Step(Record):
    """One sample's own evidence, and the cumulative evidence up to and including it."""

    study: str
    date: str | None
    role: str | None
    result: int
    results: int
    n: int | None
    log_lr: float | None
    estimate: float | None
    se: float | None
    cumulative_log_lr: float | None
    cumulative_log_bf: float | None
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


class Report(Record):
    """The evidence for one effect. `log_lr` is the product; `log_bf` is the pooled one.

    `rivals` counts the results in the product whose model 1 is a rival, and not "no effect".
    `product_remark` is the one of the `remarks` that says why the product points the other way.
    """

    rows_field = "steps"
    omitted_if_none: ClassVar[tuple[str, ...]] = ("steps",)

    effect: str
    description: str | None = field(repr=False)
    positive: str | None = field(repr=False)
    reading: str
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
    smallest: SmallestSize | None
    planned: int = field(repr=False)
    abandoned: int = field(repr=False)
    retracted: int = field(repr=False)
    steps: Rows[Step] | None
    left_out: tuple[LeftOut, ...]
    provenance: Provenance = field(repr=False)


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


class EffectChange(Record):
    """An effect now and before. `reading_before` is None for one that is new."""

    effect: str
    reading_changed: bool
    reading_before: str | None
    reading: str
    sentence: str
    samples_before: int
    samples: int
    log_lr_before: float | None
    log_lr: float | None
    rivals_before: int
    rivals: int
    log_bf_before: float | None
    log_bf: float | None
    pooled_before: PooledEstimate | None
    pooled: PooledEstimate | None


class ResultChange(Record):
    """`change` is "added", "amended", "retracted", "restored" or "removed"."""

    change: str
    result: int
    effect: str
    study: str
    date: str | None
    n: int | None
    log_lr: float | None


class Changes(Record):
    """The difference between the ledger at `since_entry` and at the entry of `provenance`."""

    rows_field = "effects"

    effect: str | None
    since: str
    since_entry: int
    effects: tuple[EffectChange, ...]
    unchanged: int
    results: tuple[ResultChange, ...]
    provenance: Provenance = field(repr=False)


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
