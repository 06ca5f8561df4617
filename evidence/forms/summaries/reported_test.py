"""A test as a paper reports it: t, F, r, z or χ²."""

import math

import numpy as np

from evidence.files.reported_tests import parse_statistic
from evidence.forms import comparison
from evidence.forms.form import Form, Kind
from evidence.forms.given import Derived, Given, UnusableError
from evidence.forms.sheet import Sheet, sign_of
from evidence.forms.summaries.correlation import explain_correlation, from_correlation
from evidence.records.notation import listed
from evidence.stats.arrays import Floats

_MOST_STRATUM_DF = 1000
_IF_MULTILEVEL = "For a mixed model's test, give `design` multilevel."


def _derive(given: Given) -> Derived:
    """The parts of `stat` arrive as stat_kind, stat_value, stat_df1, stat_df2 and stat_n."""
    kind = given.choice("stat_kind")
    if given.has("r") and given.design != "within":
        raise UnusableError("r", "`r` goes with `stat` only in a within design.")
    if kind in ("z", "chi2"):
        return _large_sample_test(given, kind)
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
        + _IF_MULTILEVEL,
    )
    if design == "multilevel" or (given.has("stat_fractional") and design != "between"):
        return _model_test(given, value**2 if signed else value, df1, df2)
    if given.has("stat_fractional"):
        _check_welch(given, df2)
    return from_t_or_f(given, design, value, df1, df2, signed=signed)


def _model_test(given: Given, f: Floats, df1: Floats, df2: Floats) -> Derived:
    """A mixed model's df say nothing of the participants, nor its t of the effect's size."""
    n = given.paired_n() if given.design == "within" else given.total_n()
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
        + _IF_MULTILEVEL,
    )
    given.assume(
        "The df are fractional, as in a Welch test; the ratio treats it as an ordinary test "
        f"with that many df, and d takes the two SDs to be equal. {_IF_MULTILEVEL}"
    )


def from_t_or_f(
    given: Given, design: str, value: Floats, df1: Floats, df2: Floats, *, signed: bool = False
) -> Derived:
    """An ordinary F or, if `signed`, a t."""
    repeated = design in ("within", "mixed")
    n, participants = (_repeated if repeated else _independent)(given, design, df1, df2)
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


def error_df(given: Given, field: str, df1: Floats) -> Floats:
    """For a test that is known only by `field`: as given, or else those of a one-factor design."""
    designs = ["between", "within", "one-sample", "correlation"] + ["mixed"] * given.has("error_df")
    if given.design not in designs:
        raise UnusableError("design", f"`{field}` needs a `design`: {listed(designs, 'or')}.")
    if given.has("r") and given.design != "within":
        raise UnusableError("r", f"`r` goes with `{field}` only in a within design.")
    if given.has("error_df"):
        return given["error_df"]
    n = given.paired_n() if given.design == "within" else given.total_n()
    if np.isnan(n).all():
        raise UnusableError("n", f"`{field}` needs `n`, the number of participants.")
    given.assume("The error df are taken from n, as if the model had no other terms.")
    df2 = df1 * (n - 1) if given.design == "within" else n - df1 - (given.design != "one-sample")
    given.refuse(df2 < 1, "n", f"There are too few participants for `{field}`.")
    return np.maximum(df2, 1)


def _independent(given: Given, design: str, df1: Floats, df2: Floats) -> tuple[Floats, Floats]:
    """The observations and participants of a design in which each is measured once."""
    fewest = df1 + df2 + (design != "one-sample")
    if design != "between" and (given.has("n1") or given.has("n2")):
        raise UnusableError("n1", f"`n1` and `n2` do not fit a {design} design. Give `n`.")
    stated = given.total_n()
    welch = df2 % 1 != 0
    if np.isnan(stated).all():
        given.assume(
            f"n is taken from the df, as if the model had no other terms. {_IF_MULTILEVEL}", ~welch
        )
        given.assume("The number of participants is unknown; d uses the fewest possible.", welch)
        return fewest, np.ceil(fewest)
    # The limit refuses a paired t that is given as two groups of n each.
    given.refuse(
        (stated < fewest) | (~welch & (stated > fewest + 2 * df2 / 3)),
        "n1" if given.has("n1") else "n",
        lambda at: (
            f"The test's df imply {fewest[at]:g} participants in all, or a few more if the model "
            f"has other terms, but {stated[at]:g} were given. Check `n`, and `design`. "
            + _IF_MULTILEVEL
        ),
    )
    given.assume(
        "n is larger than the df need, so both models are taken to have other terms.",
        ~welch & (stated > fewest),
    )
    return np.where(welch, fewest, stated), stated


def _repeated(given: Given, design: str, df1: Floats, df2: Floats) -> tuple[Floats, Floats]:
    """The observations (participants × the df of the error stratum), and the participants."""
    stated = given.total_n() if design == "mixed" else given.paired_n()
    if np.isnan(stated).all():
        if design == "mixed":
            raise UnusableError("n", "A mixed design needs `n`, the number of participants.")
        given.refuse(
            (df1 > 1) & (df2 % df1 != 0),
            "stat",
            "In a within design the error df of `stat` are a multiple of the effect's df.",
        )
        given.assume(f"n is taken from the df, as if there were no groups. {_IF_MULTILEVEL}")
        return df1 + df2, df2 / df1 + 1
    observations = (design == "within") & (df1 > 1) & (stated == df1 + df2)
    given.assume(
        "n fits the df only as the observations of the error stratum, so the number of "
        f"participants is left unknown. {_IF_MULTILEVEL}",
        observations,
    )
    cases = zip(df1.tolist(), df2.tolist(), stated.tolist(), strict=True)
    stratum_df = np.array([_stratum_df(design, *case) for case in cases])
    given.refuse(
        np.isnan(stratum_df) & ~observations,
        "n",
        lambda at: (
            f"The test's df do not fit a {design} design with {stated[at]:g} participants. Check "
            f"`n`, and `design`: an effect between groups is between. {_IF_MULTILEVEL}"
        ),
    )
    if design == "within":
        given.assume(
            "n is larger than the df need, so the participants are taken to be in several groups.",
            ~observations & (df2 < stratum_df * (stated - 1)),
        )
        given.assume(
            "The df are a multiple of n - 1, so the error is taken to be pooled over further "
            f"conditions. {_IF_MULTILEVEL}",
            stratum_df > df1,
        )
    people = np.where(observations, np.nan, stated)
    return np.where(observations, stated, stated * stratum_df), people


def _stratum_df(design: str, df1: float, df2: float, participants: float) -> float:
    """The q for which df2 = q(participants - groups), or NaN unless exactly one q fits."""
    if design == "within" and participants > 1:
        alone = df2 / (participants - 1)
        if alone.is_integer() and alone >= df1:
            return alone
    fitting = [
        q
        for q in range(1, int(min(df1, _MOST_STRATUM_DF)) + 1)
        if df1 % q == 0
        and df2 % q == 0
        and 1 <= (groups := participants - df2 / q) <= participants / 2
        and df1 / q <= max(groups - 1, 1)
    ]
    return fitting[0] if len(fitting) == 1 else math.nan


def _correlation_test(given: Given) -> Derived:
    given.allow_designs("a correlation", "correlation")
    r = given["stat_value"]
    given.refuse(np.abs(r) >= 1, "stat", "The r in `stat` must lie between -1 and 1.")
    df = given["stat_df2"]
    given.refuse(df % 1 != 0, "stat", "The df of the r in `stat` must be a whole number.")
    n, _ = _independent(given, "correlation", given.filled(1), df)
    return from_correlation(given, r, df, n)


def _stated_n(given: Given) -> Floats:
    n = given.paired_n() if given.design == "within" else given.total_n()
    if not given.has("stat_n"):
        return n
    given.refuse(np.abs(n - given["stat_n"]) > 0, "n", "`n` differs from the N in `stat`.")
    return given["stat_n"]


def _large_sample_test(given: Given, kind: str) -> Derived:
    """χ² and z² stand for 2 ln λ. There is no variance to fit, so model 1 has one parameter."""
    value, n, design = given["stat_value"], _stated_n(given), given.design
    chi2, df1 = (value**2, given.filled(1)) if kind == "z" else (value, given["stat_df1"])
    given.refuse(df1 % 1 != 0, "stat", "The df of the χ² in `stat` must be a whole number.")
    derived = {"design": design, "n": n, "participants": n, "k1": 1, "k2": 1 + df1}
    derived["log_lr_none"] = chi2 / 2
    if not (df1 == 1).any():
        return derived
    if design in (None, "mixed", "multilevel") or np.isnan(n).all():
        given.assume("Without the design and n there is a ratio but no effect size.")
        return derived
    z = value if kind == "z" else given.sign() * np.sqrt(chi2)
    if design == "correlation" or (kind == "chi2" and design == "between"):
        given.refuse(chi2 >= n, "stat", "`stat` is too large for an association among `n` people.")
        given.assume("The effect size is the correlation φ = √(χ²/n), with its sign.")
        variance = 1 / np.where(n > 3, n - 3, np.nan)
        size = {"metric": "z", "estimate": np.arctanh(z / np.sqrt(n)), "variance": variance}
        return derived | size
    if kind == "chi2":
        given.assume("A χ² has an effect size only as an association between two variables.")
        return derived
    m = comparison.group_effective_n(given, n) if design == "between" else n
    given.assume("The effect size treats z as a difference of means with a known SD.")
    d = z / np.sqrt(m)
    metric = "g" if design == "between" else "dz"
    return derived | {"metric": metric, "d": d, "estimate": d, "variance": 1 / m}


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
        _explain_chi2(sheet, test.value**2 if test.kind == "z" else test.value)


def explain_f(sheet: Sheet) -> None:
    """The working of `from_t_or_f`, once the sheet has F."""
    sheet.add("t", sign_of(sheet.result.t) + "√({F})", "t")
    sheet.add("λ", "(1 + {F} × ({k2} - {k1}) / {df})^({n} / 2)", "log_lr_none")


def _explain_chi2(sheet: Sheet, chi2: float) -> None:
    result = sheet.result
    sheet.step("χ²", "as reported, or the square of z", chi2)
    sheet.add("λ", "exp({χ²} / 2)", "log_lr_none")
    sign = sign_of(result.estimate)
    if result.metric == "z":
        sheet.add("z", sign + "atanh(√({χ²} / {n}))", "estimate")
        sheet.add("var z", "1 / ({n} - 3)", "variance")
    else:
        sheet.add("var d", "1 / n, or 1/n1 + 1/n2 for two groups", "variance")
        sheet.add("d", sign + "√({χ²} × {var d})", "d")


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
