"""`anova`: every term of a design at once, with ratios in place of p values."""

import numpy as np

from evidence.errors import InputError
from evidence.forms.tables.choice import every_term
from evidence.forms.tables.model_comparison import Fields, TermTest
from evidence.records.anova import Anova, AnovaTerm
from evidence.records.fields import CORRECTIONS, parse_correction
from evidence.records.results import LogRatios
from evidence.stats import likelihood


def anova(given: Fields, correction: str) -> Anova:
    correction = parse_correction(correction)
    if (given["anova"] is None) == (given["data"] is None):
        raise InputError("Give either `anova`, a table, or `data` with a `model`.")
    tests, details = every_term(given)
    notes = [*details.get("notes", ()), *(a for test in tests for a in test.comparison.assumptions)]
    return Anova(tuple(map(_term, tests)), correction, tuple(dict.fromkeys(notes)), details)


def _term(test: "TermTest") -> AnovaTerm:
    c = test.comparison
    ss, df = max(c.sse1 - c.sse2, 0.0), c.k2 - c.k1
    sse2, k1, k2, n = (np.array([value], dtype=float) for value in (c.sse2, c.k1, c.k2, c.n))
    plain = likelihood.from_sse(sse2 + ss, sse2, n)
    logs = {name: plain + likelihood.correction(name, k1, k2, n) for name in CORRECTIONS}
    known = {name: None if np.isnan(log) else log.item() for name, log in logs.items()}
    return AnovaTerm(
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
