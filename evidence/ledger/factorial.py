"""`anova`: every term of a design at once, with ratios in place of p values."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

import numpy as np

from evidence.errors import InputError
from evidence.records.base import Record
from evidence.records.fields import CORRECTIONS, DEFAULT_CORRECTION, parse_correction
from evidence.records.results import LogRatios
from evidence.stats import likelihood

if TYPE_CHECKING:
    from evidence.ledger.tables import TermTest


@dataclass(frozen=True, repr=False)
class Term(Record):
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


@dataclass(frozen=True, repr=False)
class Anova(Record):
    """An analysis of variance. `correction` is the one that its table shows."""

    rows_field = "terms"

    terms: tuple[Term, ...]
    correction: str
    assumptions: tuple[str, ...]
    details: Mapping[str, Any] = field(repr=False)


class Factorial:
    @staticmethod
    def anova(
        *,
        anova: object = None,
        data: object = None,
        model: str | None = None,
        subject: str | None = None,
        within: str | None = None,
        where: str | None = None,
        design: str | None = None,
        sheet: str | None = None,
        decimal: str | None = None,
        correction: str = DEFAULT_CORRECTION,
    ) -> Anova:
        """A ratio for each term of an ANOVA table, or of a `model` of `data`. Needs no ledger."""
        from evidence.ledger.tables import every_term

        correction = parse_correction(correction)
        if (anova is None) == (data is None):
            raise InputError("Give either `anova`, a table, or `data` with a `model`.")
        source = {"anova": anova, "data": data, "sheet": sheet, "decimal": decimal}
        layout = {"subject": subject, "within": within, "where": where, "design": design}
        tests, details = every_term({**source, **layout, "model": model})
        assumed = (note for test in tests for note in test.comparison.assumptions)
        return Anova(tuple(map(_term, tests)), correction, tuple(dict.fromkeys(assumed)), details)


def _term(test: "TermTest") -> Term:
    c = test.comparison
    ss, df = max(c.sse1 - c.sse2, 0.0), c.k2 - c.k1
    sse2, k1, k2, n = (np.array([value], dtype=float) for value in (c.sse2, c.k1, c.k2, c.n))
    plain = likelihood.from_sse(sse2 + ss, sse2, n)
    logs = {name: plain + likelihood.correction(name, k1, k2, n) for name in CORRECTIONS}
    known = {name: None if np.isnan(log) else log.item() for name, log in logs.items()}
    return Term(
        term=test.term,
        stratum=test.stratum,
        df=df,
        ss=ss,
        df_error=c.df_error,
        ss_error=c.sse2,
        f=ss / df / (c.sse2 / c.df_error),
        partial_eta_squared=ss / (ss + c.sse2),
        n=c.n,
        k1=c.k1,
        k2=c.k2,
        log_lr=LogRatios(none=plain.item(), mdl=None, **known),
    )
