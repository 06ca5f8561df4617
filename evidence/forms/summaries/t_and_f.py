"""The ratio and effect size of an ordinary t or F, however it was given."""

import numpy as np

from evidence.forms import comparison
from evidence.forms.given import Derived, Given
from evidence.forms.sheet import Sheet, sign_of
from evidence.forms.summaries.degrees_of_freedom import measured_once, measured_repeatedly
from evidence.stats.arrays import Floats


def from_t_or_f(
    given: Given, design: str, value: Floats, df1: Floats, df2: Floats, *, signed: bool = False
) -> Derived:
    """An ordinary F or, if `signed`, a t."""
    repeated = design in ("within", "mixed")
    n, participants = (measured_repeatedly if repeated else measured_once)(given, design, df1, df2)
    derived = comparison.from_f(value**2 if signed else value, df1, df2, n)
    # Welch's df give only the fewest participants that there can have been.
    counted = given.total_n() if given.has("stat_fractional") else participants
    derived |= {"design": design, "participants": counted}
    if not (df1 == 1).any():
        return derived
    if design == "mixed":
        given.assume(
            "A mixed design has no one effect size. For that of a main effect, give the design as "
            "within or between. An interaction is tested on changes, whose SD is not that of the "
            "scores: for its size, give the pre-post means."
        )
        return derived
    t = value if signed else given.sign() * np.sqrt(value)
    m = participants
    if design == "between":
        m = comparison.group_effective_n(given, participants)
        derived |= {"n1": given["n1"], "n2": given["n2"]}
    derived |= comparison.standardised(design, t, df2, m, participants)
    if design == "within":
        derived |= comparison.raw_score_from_dz(given, derived["d"], participants)
    return derived


def explain_f(sheet: Sheet) -> None:
    """The working of `from_t_or_f`, once the sheet has F."""
    sheet.add("t", sign_of(sheet.result.t) + "√({F})", "t")
    sheet.add("λ", "(1 + {F} × ({k2} - {k1}) / {df})^({n} / 2)", "log_lr_none")
