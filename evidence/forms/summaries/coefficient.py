"""A regression's or mixed model's b for the difference between two conditions.

The SE carries the design, whatever it was, so the df never have to count the participants.
"""

import numpy as np

from evidence.files.reported_tests import parse_statistic
from evidence.forms import comparison
from evidence.forms.form import Form, Kind
from evidence.forms.given import Derived, Given, UnusableError
from evidence.forms.sheet import Sheet
from evidence.records.metrics import RAW, G
from evidence.stats import likelihood
from evidence.stats.arrays import Floats
from evidence.stats.effect_sizes import hedges_correction


def _derive(given: Given) -> Derived:
    if given.design not in ("between", "within"):
        raise UnusableError(
            "design",
            "A `coefficient` is the difference between two conditions that are coded one apart. "
            "Give `design`: between or within participants. For a continuous predictor, give its "
            "t as `stat`, with `design` correlation and no `coefficient`.",
        )
    n = given.participants()
    if np.isnan(n).all():
        raise UnusableError("n", "A `coefficient` needs `n`: the participants, not the trials.")
    k1 = 1 if given.design == "within" else 2
    given.refuse(n < k1 + 2, "n", "There are too few participants for a `coefficient`.")
    b, se = given["coefficient"], _standard_error(given)
    derived = comparison.of_model_test((b / se) ** 2, 1, given["stat_df2"], k1, n)
    if not given.has("stat_df2"):
        given.assume("With no df, the coefficient is taken to be normally distributed.")
        derived["log_lr_none"] = likelihood.from_normal(b, se**2)
    given.assume("The two conditions are taken to be coded one apart, as 1 and 0 or ±0.5.")
    derived |= {"design": given.design, "difference": b, "difference_variance": se**2}
    if not given.has("sd"):
        given.assume("Without the `sd` of the scores, the coefficient stays in its own units.")
        return derived | {"metric": RAW.key, "estimate": b, "variance": se**2}
    d = b / given["sd"]
    g = hedges_correction(n - k1) * d
    variance = (se / given["sd"]) ** 2 + g**2 / (2 * n)
    return derived | {"metric": G.key, "d": d, "g": g, "estimate": g, "variance": variance}


def _standard_error(given: Given) -> Floats:
    if not given.has("stat"):
        if not given.has("se"):
            raise UnusableError("se", "A `coefficient` needs its `se`, or its t or z as `stat`.")
        return given["se"]
    if given.choice("stat_kind") not in ("t", "z"):
        raise UnusableError("stat", "Beside a `coefficient`, `stat` must be its t or z.")
    b, t = given["coefficient"], given["stat_value"]
    given.refuse(b * t < 0, "stat", "`stat` has the opposite sign to `coefficient`. Mend one.")
    if not given.has("se"):
        given.refuse(b * t == 0, "se", "A `coefficient` or `stat` of 0 gives no SE. Give `se`.")
        return b / t
    given.refuse(
        np.abs(b / given["se"] - t) > 0.25 * np.maximum(np.abs(t), 1),
        "stat",
        "`stat` is not `coefficient` over `se`. If they are coarsely rounded, leave `se` out.",
    )
    return given["se"]


def _explain(sheet: Sheet) -> None:
    result, given = sheet.result, sheet.given
    test = parse_statistic(given["stat"]) if "stat" in given else None
    if test and "se" not in given:
        sheet.step("t", "as reported", test.value)
        sheet.step("se", "{coefficient} / {t}", given["coefficient"] / test.value)
    sheet.add("D", sheet.sign + "{coefficient}", "difference")
    sheet.add("var D", "{se}²", "difference_variance")
    if test and test.df2:
        comparison.explain_model_test(sheet, "{D}² / {var D}", test.df2)
    else:
        sheet.add("λ", "exp({D}² / (2 × {var D}))", "log_lr_none")
    if result.g is None:
        sheet.add("y", "{D}", "estimate")
        return sheet.add("var", "{var D}", "variance")
    sheet.add("d", "{D} / {sd}", "d")
    sheet.step("df_sd", "{N} - {k1}", (result.participants or 0) - (result.k1 or 0))
    sheet.hedges_factor("_sd")
    sheet.add("g", "{J_sd} × {d}", "g")
    return sheet.add("var g", "{var D} / {sd}² + {g}² / (2 × {N})", "variance")


def _suits(present: frozenset[str], design: str | None) -> bool:
    """On a row with another result, a coefficient gives way unless it is whole."""
    if "stat" in present and design not in (None, "between", "within", "multilevel"):
        return False
    return "estimate" not in present and (
        "r" not in present or not present.isdisjoint({"se", "stat"})
    )


FORM = Form(
    name="coefficient",
    kind=Kind.TESTS,
    required="coefficient",
    optional="se stat sd n n1 n2",
    layout="coefficient se stat | sd n design",
    suits=_suits,
    derive=_derive,
    explain=_explain,
    ratio_method="A model's coefficient was tested with its standard error, and with its degrees "
    "of freedom where they were reported.",
    size_method="Coefficients of regression or mixed models were divided by the standard "
    "deviation of the scores, where that was known.",
    examples={"Coefficient": {"coefficient": 24, "se": 9, "sd": 80, "n": 30, "design": "within"}},
)
