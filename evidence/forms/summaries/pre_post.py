"""Means before and after, with or without a control group.

The ratio tests the change scores. The effect size is in pretest SDs (metafor's SMCR), since the
SD of the changes shrinks as the correlation grows, and would not compare with other studies.
"""

import numpy as np

from evidence.forms import comparison
from evidence.forms.form import Form, Kind
from evidence.forms.given import Derived, Given
from evidence.forms.sheet import Sheet
from evidence.records.metrics import CHANGE, G
from evidence.stats import effect_sizes
from evidence.stats.arrays import Floats

_FEWEST = 3


class _Group:
    """One group's change. `suffix` ends the names of its fields."""

    def __init__(self, given: Given, suffix: str) -> None:
        n, before, r = given[f"n{suffix}"], given[f"sd_pre{suffix}"], given["r"]
        given.refuse(n < _FEWEST, f"n{suffix}", f"`n{suffix}` must be at least {_FEWEST}.")
        after = given[f"sd_post{suffix}"]
        if not given.has(f"sd_post{suffix}"):
            whose = suffix and f" of group {suffix}"
            given.assume(f"For the ratio, the posttest SD{whose} is taken to equal the pretest SD.")
            after = before
        self.n = n
        self.change = given[f"mean_post{suffix}"] - given[f"mean_pre{suffix}"]
        self.variance = before**2 + after**2 - 2 * r * before * after  # of the change scores
        self.sse, self.pretest_sse = (n - 1) * self.variance, (n - 1) * before**2
        self.size = effect_sizes.standardised_change(self.change, before, r, n)


def _test(groups: list[_Group], difference: Floats, m: Floats) -> Derived:
    """The t test of the change scores, whose effective n is `m`."""
    n = np.sum([group.n for group in groups], axis=0)
    sse, df = np.sum([group.sse for group in groups], axis=0), n - len(groups)
    return comparison.from_f(m * difference**2 / (sse / df), 1, df, n) | {
        "participants": n,
        "sse1": sse + m * difference**2,
        "sse2": sse,
        # This puts the Bayes factor's prior in pretest SDs, like the effect size.
        "n_effective": m * sum(group.pretest_sse for group in groups) / sse,
        "difference": difference,
        "difference_variance": sum(group.variance / group.n for group in groups),
    }


def _alone(given: Given) -> Derived:
    design = given.allow_designs("one group before and after", "within")
    group = _Group(given, "")
    given.assume("With no control group, the change includes whatever time alone would have done.")
    size = {"metric": CHANGE.key, "estimate": group.size.value, "variance": group.size.variance}
    return _test([group], group.change, group.n) | size | {"design": design}


def _with_control(given: Given) -> Derived:
    given.allow_designs("two groups before and after", "between", "mixed")
    given.total_n()
    treated, control = groups = [_Group(given, "1"), _Group(given, "2")]
    m = effect_sizes.effective_n(treated.n, control.n)
    g = treated.size.value - control.size.value
    return _test(groups, treated.change - control.change, m) | {
        "design": "between",
        "n1": treated.n,
        "n2": control.n,
        "metric": G.key,
        "g": g,
        "estimate": g,
        "variance": treated.size.variance + control.size.variance,
    }


def _explain_group(sheet: Sheet, suffix: str) -> None:
    """A group's change, the variance of its change scores, and its standardised change."""
    given = Given(
        {name: [value] for name, value in sheet.given.items()}, [0], frozenset(sheet.given)
    )
    group = _Group(given, suffix)
    after = "{sd_post#}" if given.has(f"sd_post{suffix}") else "{sd_pre#}"
    gamma = "Γ(({n#} - 1) / 2) / (√(({n#} - 1) / 2) × Γ(({n#} - 2) / 2))"
    lines = {
        "c#": ("{mean_post#} - {mean_pre#}", group.change),
        "var c#": (f"{{sd_pre#}}² + {after}² - 2 × {{r}} × {{sd_pre#}} × {after}", group.variance),
        "J#": (gamma, effect_sizes.hedges_correction(group.n - 1)),
        "y#": ("{J#} × {c#} / {sd_pre#}", group.size.value),
        "var y#": ("2 × (1 - {r}) / {n#} + {y#}² / (2 × {n#})", group.size.variance),
    }
    for symbol, (formula, value) in lines.items():
        sheet.step(symbol.replace("#", suffix), formula.replace("#", suffix), value.item())


def _explain_test(sheet: Sheet, m: str, pretest_sse: str) -> None:
    sheet.add("SSE1", "{SSE2} + " + m + " × {D}²", "sse1")
    sheet.add("m", f"{m} × {pretest_sse} / {{SSE2}}", "n_effective")
    sheet.add("λ", "({SSE1} / {SSE2})^({n} / 2)", "log_lr_none")


def _explain_alone(sheet: Sheet) -> None:
    _explain_group(sheet, "")
    sheet.add("change", sheet.sign + "{y}", "estimate")
    sheet.add("var", "{var y}", "variance")
    sheet.add("D", sheet.sign + "{c}", "difference")
    sheet.add("var D", "{var c} / {n}", "difference_variance")
    sheet.add("SSE2", "{df} × {var c}", "sse2")
    _explain_test(sheet, "{n}", "{df} × {sd_pre}²")


def _explain_with_control(sheet: Sheet) -> None:
    for suffix in "12":
        _explain_group(sheet, suffix)
    first, second = "21" if sheet.sign else "12"
    sheet.add("g", f"{{y{first}}} - {{y{second}}}", "g")
    sheet.add("y", "{g}", "estimate")
    sheet.add("var g", "{var y1} + {var y2}", "variance")
    sheet.add("D", f"{{c{first}}} - {{c{second}}}", "difference")
    sheet.add("var D", "{var c1} / {n1} + {var c2} / {n2}", "difference_variance")
    sheet.add("SSE2", "({n1} - 1) × {var c1} + ({n2} - 1) × {var c2}", "sse2")
    pretest = "(({n1} - 1) × {sd_pre1}² + ({n2} - 1) × {sd_pre2}²)"
    _explain_test(sheet, "{n1} × {n2} / {n}", pretest)


_ADVICE = {
    "r": "`r` is the correlation between pretest and posttest scores, which is never assumed. If "
    "the paper lacks it, take the measure's retest reliability, and try other values."
}
_RATIO_METHOD = (
    "Pretest and posttest means were compared as change scores, given their correlation."
)
_TREATED = {"n1": 30, "mean_pre1": 10, "sd_pre1": 5, "mean_post1": 14}
_CONTROL = {"n2": 28, "mean_pre2": 10.5, "sd_pre2": 4.6, "mean_post2": 11}
WITH_CONTROL = Form(
    name="pre-post with control",
    kind=Kind.MEANS,
    required="n1 mean_pre1 sd_pre1 mean_post1 n2 mean_pre2 sd_pre2 mean_post2 r",
    optional="n sd_post1 sd_post2",
    layout="mean_pre1 sd_pre1 n1 | mean_post1 sd_post1 | "
    "mean_pre2 sd_pre2 n2 | mean_post2 sd_post2 | r",
    advice=_ADVICE,
    derive=_with_control,
    explain=_explain_with_control,
    ratio_method=_RATIO_METHOD,
    size_method="For a pretest–posttest design with a control group, this was the difference "
    "between the groups' mean changes, each divided by its pretest standard deviation (Becker, "
    "1988).",
    examples={"Pre-post with control": _TREATED | _CONTROL | {"r": 0.6}},
)
ALONE = Form(
    name="pre-post",
    kind=Kind.MEANS,
    required="n mean_pre sd_pre mean_post r",
    optional="sd_post",
    layout="mean_pre sd_pre | mean_post sd_post | n r",
    advice=_ADVICE,
    derive=_alone,
    explain=_explain_alone,
    ratio_method=_RATIO_METHOD,
    size_method="The changes had no control group.",
    examples={"Pre-post": {"n": 30, "mean_pre": 10, "sd_pre": 5, "mean_post": 14, "r": 0.6}},
)
