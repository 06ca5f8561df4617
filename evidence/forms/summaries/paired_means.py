"""Two means of the same participants, with their r, the SD of the differences or the paired t."""

from typing import Any

import numpy as np

from evidence.errors import Fault
from evidence.files.reported_tests import parse_statistic
from evidence.forms import comparison
from evidence.forms.form import Form, Kind
from evidence.forms.given import Derived, Given, UnusableError
from evidence.forms.sheet import Sheet
from evidence.stats.arrays import Floats


def _derive(given: Given) -> Derived:
    if given.design != "within":
        raise UnusableError(
            "design",
            "Two means need `n1` and `n2` if they come from separate groups, or `design` within "
            "if they come from the same participants.",
        )
    n, sd1, sd2 = given.paired_n(), given["sd1"], given["sd2"]
    difference = given["mean1"] - given["mean2"]
    if not (given.has("n") or given.has("n1")):
        raise UnusableError("n", "Paired means need `n`, the number of participants.")
    sd_diff, source = _sd_of_differences(given, difference, n)
    r = _implied_r(sd1, sd2, sd_diff)
    given.refuse(n < 2, "n", "`n` must be at least 2 to estimate an SD.")
    given.refuse(
        ~((sd_diff > 0) & np.isfinite(sd_diff)),
        source,
        f"`{source}` and the means imply differences that do not vary, or vary without bound.",
    )
    if source == "sd_diff":
        given.refuse(
            np.abs(r) > 1.05,
            source,
            "`sd_diff` cannot go with these SDs: it implies a correlation beyond -1 to 1.",
        )
    # Rounded input can put the implied correlation at or past its limits; it is then unknown.
    r = np.where(np.abs(r) < 1, r, np.nan)
    return {
        **comparison.of_means("within", difference, (n - 1) * sd_diff**2, n - 1, n, n),
        **comparison.on_raw_score_scale(difference / np.sqrt((sd1**2 + sd2**2) / 2), r, n),
        **{name: given[name] for name in ("mean1", "sd1", "mean2", "sd2")},
        "n1": n,
        "n2": n,
    }


def _sd_of_differences(given: Given, difference: Floats, n: Floats) -> tuple[Floats, str]:
    sd1, sd2 = given["sd1"], given["sd2"]
    from_r = np.sqrt(sd1**2 + sd2**2 - 2 * given["r"] * sd1 * sd2)
    if given.has("sd_diff"):
        given.refuse(
            np.abs(from_r / given["sd_diff"] - 1) > 0.2,
            "r",
            "`r` and `sd_diff` disagree about how much the differences vary. Give one of them.",
        )
        return given["sd_diff"], "sd_diff"
    if given.has("r", "sd1", "sd2"):
        return from_r, "r"
    if given.has("stat", "sd1", "sd2"):
        return _sd_from_test(given, difference, n), "stat"
    raise UnusableError(
        "r",
        "Paired means need `sd_diff`, or `sd1` and `sd2` with `r` or the paired t as `stat`; no "
        "correlation is assumed. If you have only the paired t, give `stat` in place of the means.",
    )


def _sd_from_test(given: Given, difference: Floats, n: Floats) -> Floats:
    """t = D√n / SD, where the two conditions' SDs allow that SD. The means give the sign."""
    kind, value, sd1, sd2 = (
        given.choice("stat_kind"),
        given["stat_value"],
        given["sd1"],
        given["sd2"],
    )
    t = np.sqrt(value) if kind == "F" else np.abs(value)
    spread: Floats = np.abs(difference) * np.sqrt(n) / t
    other_test = (given["stat_df1"] > 1) | (kind not in ("t", "F"))
    given.refuse(other_test, "stat", "`stat` is not a test of two paired means.", Fault.MISFIT)
    impossible = ~((np.abs(sd1 - sd2) < spread) & (spread < sd1 + sd2))
    given.refuse(
        impossible & (value * difference < 0) & (kind == "t"),
        "stat",
        "`stat` has the opposite sign to `mean1` minus `mean2`. Mend one.",
    )
    given.refuse(
        impossible,
        "stat",
        lambda at: (
            "No paired scores with these means and SDs give this test."
            + " Are the SDs standard errors?" * bool(spread[at] > sd1[at])
        ),
        Fault.MISFIT,
    )
    given.assume("The SD of the differences is worked out from the means and the test.")
    given.assume("The test's df are not n - 1; n is used.", given["stat_df2"] != n - 1)
    return spread


def _explain(sheet: Sheet) -> None:
    given, variance = sheet.given, "{sd_diff}²"
    if "stat" in FORM.uses(given):
        test = parse_statistic(given["stat"])
        sheet.step("|t|", "as reported, or √F", abs(test.value) ** (0.5 if test.df1 else 1))
        sheet.step("sd_diff", "|{mean1} - {mean2}| × √({N}) / {|t|}", sheet.result.sd_error or 0)
    elif "sd_diff" not in given:
        variance = "({sd1}² + {sd2}² - 2 × {r} × {sd1} × {sd2})"
    comparison.explain_means(sheet, "{mean1} - {mean2}", "{df} × " + variance)


def _explain_size(sheet: Sheet) -> None:
    result, given = sheet.result, sheet.given
    if "sd_diff" in sheet.values and result.g_raw_score is not None:
        r = _implied_r(given["sd1"], given["sd2"], result.sd_error)
        sheet.step("r", "({sd1}² + {sd2}² - {sd_diff}²) / (2 × {sd1} × {sd2})", r)
        sheet.given = {**given, "r": r}
    comparison.explain_size(sheet, "{D} / √(({sd1}² + {sd2}²) / 2)")


def _implied_r(sd1: Any, sd2: Any, sd_diff: Any) -> Any:
    return (sd1**2 + sd2**2 - sd_diff**2) / (2 * sd1 * sd2)


def _suits(present: frozenset[str], design: str | None) -> bool:
    """Paired means that lack their spread give way to a test or an estimate on the same row."""
    has_test = "stat" in present and design == "within" and not present.isdisjoint({"n", "n1"})
    has_spread = "sd_diff" in present or (
        {"sd1", "sd2"} <= present and ("r" in present or has_test)
    )
    looks_paired = design == "within" or present.isdisjoint({"n1", "n2"})
    return looks_paired and (has_spread or present.isdisjoint({"stat", "estimate", "lr"}))


_MEANS = {"mean1": 5.4, "sd1": 1.1, "mean2": 5.0, "sd2": 1.2}
FORM = Form(
    name="paired means",
    kind=Kind.MEANS,
    required="mean1 mean2",
    optional="sd1 sd2 n n1 n2 r sd_diff stat",
    used_without={"stat": "r sd_diff"},
    layout="mean1 sd1 | mean2 sd2 | n r sd_diff",
    implies={"design": "within"},
    suits=_suits,
    derive=_derive,
    explain=_explain,
    explain_size=_explain_size,
    examples={"Paired means": {"design": "within", "n": 24, "r": 0.6, **_MEANS}},
)
