"""What `anova` returns."""

from collections.abc import Mapping
from dataclasses import field
from typing import Any

from evidence.records.base import Record
from evidence.records.results import LogRatios


class AnovaTerm(Record):
    """One term. Its ratios favour the model with every term over the model without this one."""

    term: str
    stratum: str
    df: int
    ss: float
    df_error: int
    ss_error: float
    f: float
    partial_eta_squared: float
    n: int
    k1: int
    k2: int
    log_lr: LogRatios


class Anova(Record):
    """An analysis of variance. `correction` is the one that its table shows."""

    rows_field = "terms"

    terms: tuple[AnovaTerm, ...]
    correction: str
    assumptions: tuple[str, ...]
    details: Mapping[str, Any] = field(repr=False)
