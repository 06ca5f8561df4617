"""One result: as calculated, and as the ledger holds it."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from evidence.records.base import Record


@dataclass(frozen=True, repr=False)
class LogRatios(Record):
    """The natural log of the likelihood ratio for model 2, under each correction."""

    none: float | None
    aic: float | None
    aicc: float | None
    bic: float | None
    mdl: float | None


@dataclass(frozen=True, repr=False)
class Condition(Record):
    """One cell of a design, with the mean that each model predicts for it."""

    name: str
    n: int | None
    mean: float
    sd: float | None
    fit1: float | None
    fit2: float | None


@dataclass(frozen=True, repr=False, kw_only=True)
class Calculation(Record):
    """What follows from one result's input. docs/ledger.md describes each number."""

    form: str
    design: str | None
    n: float | None
    participants: int | None = field(repr=False)
    k1: int | None
    k2: int | None
    sse1: float | None
    sse2: float | None
    log_lr: LogRatios
    log_bf: float | None
    d: float | None
    g: float | None
    metric: str | None
    estimate: float | None
    variance: float | None
    t: float | None = field(repr=False)
    df: float | None = field(repr=False)
    n_effective: float | None = field(repr=False)
    sd_error: float | None = field(repr=False)
    difference: float | None = field(repr=False)
    difference_variance: float | None = field(repr=False)
    g_raw_score: float | None = field(repr=False)
    g_raw_score_variance: float | None = field(repr=False)
    conditions: tuple[Condition, ...] = field(repr=False)
    assumptions: tuple[str, ...]
    input: Mapping[str, Any] = field(repr=False)
    details: Mapping[str, Any] = field(repr=False)


@dataclass(frozen=True, repr=False, kw_only=True)
class Result(Calculation):
    """What one study found about one effect."""

    id: int
    effect: str
    study: str
    sample: str
    outcome: str | None
    date: str | None
    lab: str | None
    citation: str | None
    preregistered: bool | None
    published: bool | None
    primary: bool | None
    role: str | None
    notes: str | None
    moderators: Mapping[str, Any]
    retracted: bool
    source: str | None = field(repr=False)
    source_row: int | None = field(repr=False)
    entry: int = field(repr=False)
