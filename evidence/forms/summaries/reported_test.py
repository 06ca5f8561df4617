"""A test as a paper reports it: t, F, r, z or χ²."""

import numpy as np

from evidence.files.reported_tests import parse_statistic
from evidence.forms import comparison
from evidence.forms.form import Form, Kind
from evidence.forms.given import Derived, Given, UnusableError
from evidence.forms.sheet import Sheet
from evidence.forms.summaries.correlation import explain_correlation, from_correlation
from evidence.forms.summaries.degrees_of_freedom import IF_MULTILEVEL, measured_once
from evidence.forms.summaries.large_sample_test import explain_chi2, from_z_or_chi2
from evidence.forms.summaries.t_and_f import explain_f, from_t_or_f
from evidence.stats.arrays import Floats


def _derive(given: Given) -> Derived:
    """The parts of `stat` arrive as stat_kind, stat_value, stat_df1, stat_df2 and stat_n."""
    kind = given.choice("stat_kind")
    if given.has("r") and given.design != "within":
        raise UnusableError("r", "`r` goes with `stat` only in a within design.")
    if kind in ("z", "chi2"):
        return from_z_or_chi2(given, kind)
    if kind == "r":
        return _correlation_test(given)
    if given.design is None:
        raise UnusableError(
            "design",
            f"{kind} alone does not tell how the conditions were compared. Give `design`: "
            "between, within, one-sample, mixed, correlation, or multilevel for a mixed model.",
        )
    design, signed = given.design, kind == "t"
    value, df2 = given["stat_value"], given["stat_df2"]
    df1 = given.filled(1) if signed else given["stat_df1"]
    given.refuse(
        (df1 % 1 != 0) | ((df1 > 1) & (df2 % 1 != 0) & (design != "multilevel")),
        "stat",
        "`stat` has corrected degrees of freedom. Give the F with its uncorrected ones. "
        + IF_MULTILEVEL,
    )
    if design == "multilevel" or (given.has("stat_fractional") and design != "between"):
        return _model_test(given, value**2 if signed else value, df1, df2)
    if given.has("stat_fractional"):
        _check_welch(given, df2)
    return from_t_or_f(given, design, value, df1, df2, signed=signed)


def _model_test(given: Given, f: Floats, df1: Floats, df2: Floats) -> Derived:
    """A mixed model's df say nothing of the participants, nor its t of the effect's size."""
    n = given.participants()
    if given.design != "multilevel":
        given.assume(
            "The df are fractional, and a Welch test needs two groups, so this is taken for a "
            "mixed model's test. Its df do not count participants."
        )
    elif np.isnan(n).all():
        raise UnusableError("n", "A mixed model's test needs `n`, the number of participants.")
    given.assume(
        "A mixed model's test gives a ratio, that of an ordinary test with its df, but no effect "
        "size. For one, give the `coefficient` and the `sd` of the scores."
    )
    return comparison.of_model_test(f, df1, df2, 2, n) | {"design": "multilevel"}


def _check_welch(given: Given, df: Floats) -> None:
    """Welch's df are at least those of the smaller group."""
    smaller = np.minimum(given["n1"], given["n2"]) if given.has("n1", "n2") else given["n"] // 2
    given.refuse(
        df < smaller - 1,
        "n1" if given.has("n1") else "n",
        "The df of `stat` are too few for a Welch test of "
        + ("these groups. " if given.has("n1") else "equal groups. Give `n1` and `n2`. ")
        + IF_MULTILEVEL,
    )
    given.assume(
        "The df are fractional, as in a Welch test; the ratio treats it as an ordinary test "
        f"with that many df, and d takes the two SDs to be equal. {IF_MULTILEVEL}"
    )


def _correlation_test(given: Given) -> Derived:
    given.allow_designs("a correlation", "correlation")
    r = given["stat_value"]
    given.refuse(np.abs(r) >= 1, "stat", "The r in `stat` must lie between -1 and 1.")
    df = given["stat_df2"]
    given.refuse(df % 1 != 0, "stat", "The df of the r in `stat` must be a whole number.")
    n, _ = measured_once(given, "correlation", given.filled(1), df)
    return from_correlation(given, r, df, n)


def _explain(sheet: Sheet) -> None:
    test = parse_statistic(sheet.given["stat"])
    if sheet.result.design == "multilevel" and test.df2:
        sheet.step(test.kind, "as reported", test.value)
        comparison.explain_model_test(sheet, "{t}²" if test.kind == "t" else "{F}", test.df2)
    elif test.kind == "t":
        if sheet.result.t is None:  # A mixed design has no effect size, and so stores no t.
            sheet.step("t", "as reported", test.value)
        comparison.explain_t(sheet, "as reported" + ", with its sign reversed" * bool(sheet.sign))
    elif test.kind == "r":
        explain_correlation(sheet, test.value)
    elif test.kind == "F":
        sheet.step("F", "as reported", test.value)
        explain_f(sheet)
    else:
        explain_chi2(sheet, test.value**2 if test.kind == "z" else test.value)


FORM = Form(
    name="reported test",
    kind=Kind.TESTS,
    required="stat",
    optional="n n1 n2 r",
    layout="stat design direction | n n1 n2",
    derive=_derive,
    explain=_explain,
    examples={
        "Reported t": {"stat": "t(38) = 1.04", "design": "between"},
        "Reported F": {"stat": "F(1, 36) = 7.97", "design": "within", "direction": "positive"},
        "Mixed model's test": {"stat": "t(27.4) = 2.6", "design": "multilevel", "n": 30},
    },
)
