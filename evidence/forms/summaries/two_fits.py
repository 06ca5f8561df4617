"""Two model fits, as SSEs or R²s. ANOVA tables, contrasts and raw data are reduced to these."""

from dataclasses import replace
from functools import partial

import numpy as np

from evidence.forms import comparison
from evidence.forms.form import Form
from evidence.forms.given import Derived, Given, UnusableError
from evidence.forms.sheet import Sheet, sign_of
from evidence.stats import likelihood
from evidence.stats.arrays import Floats

_ROUNDING = 1e-9


def _from_sse(given: Given) -> Derived:
    sse1, sse2 = given["sse1"], given["sse2"]
    return _two_fits(given, sse1, sse2, raw=True) | {"sse1": sse1, "sse2": sse2}


def _two_fits(given: Given, sse1: Floats, sse2: Floats, *, raw: bool) -> Derived:
    n, k1, k2, design = given["n"], given["k1"], given["k2"], given.design
    df = n - k2 + 1
    given.refuse(
        n < np.maximum(k1, k2),
        "n",
        "`n` is too small: a model needs at least as many observations as parameters.",
    )
    derived: Derived = {"design": design, "n": n, "df": df, "k1": k1, "k2": k2}
    derived["log_lr_none"] = likelihood.from_sse(sse1, sse2, n)
    if given.has("error_ss") != given.has("error_df"):
        raise UnusableError("error_ss", "With two fits, `error_ss` and `error_df` go together.")
    given.refuse(
        (given["error_ss"] > sse2 * (1 + _ROUNDING)) | (given["error_df"] > df),
        "error_ss",
        "`error_ss` and `error_df` cannot be more than what model 2 leaves.",
    )
    people = given["participants"] if given.has("participants") else n
    given.refuse(people > n, "participants", "`participants` cannot be more than `n`.")
    if given.has("participants") or design not in ("within", "mixed"):
        derived["participants"] = people
    if not (given.has("direction") or given.has("estimate")):
        return derived | {"n_effective": given["n_effective"]}
    signer = "estimate" if given.has("estimate") else "direction"
    if design in (None, "mixed", "multilevel"):
        raise UnusableError(
            "design",
            f"`{signer}` gives two fits an effect size, which needs `design`: between, within, "
            "one-sample or correlation.",
        )
    assert design is not None
    given.refuse(
        (k2 - k1 != 1) | (sse2 > sse1 * (1 + _ROUNDING)),
        signer,
        f"`{signer}` applies only where model 2 is model 1 with one more parameter, and so "
        "fits at least as well.",
    )
    mse = sse2 / df
    sign, se = _sign(given, sse1, sse2, mse), given["se"]
    m = _effective_n(given, people, mse if raw else None)
    if given.has("error_ss"):
        # What model 2 leaves of the differences among the means is no part of their SD.
        df = derived["df"] = given["error_df"]
        se, mse = se * np.sqrt(given["error_ss"] / df / mse), given["error_ss"] / df
    t = np.sqrt(np.maximum(sse1 - sse2, 0) / mse) * sign
    if design == "between":
        given.total_n()
        derived |= {"n1": given["n1"], "n2": given["n2"]}
    derived |= comparison.standardised(design, t, df, m, people) | {"participants": people}
    if design == "within":
        derived |= comparison.raw_score_from_dz(given, derived["d"], people)
    if given.has("se"):
        return derived | comparison.in_raw_units(t, m, se * np.sqrt(m))
    # The SSE of a stratum of repeated measures is not in the unit of the scores.
    if raw and design in ("between", "one-sample") and not given.has("n_effective"):
        return derived | comparison.in_raw_units(t, m, np.sqrt(mse))
    return derived


def _effective_n(given: Given, people: Floats, mse: Floats | None) -> Floats:
    if given.has("n_effective"):
        return given["n_effective"]
    if given.design != "between":
        return people
    if mse is not None and given.has("se"):
        return mse / given["se"] ** 2
    return comparison.group_effective_n(given, people)


def _sign(given: Given, sse1: Floats, sse2: Floats, mse: Floats) -> Floats | float:
    if not given.has("estimate"):
        return given.sign()
    if not given.has("se"):
        raise UnusableError("se", "With two fits, `estimate` needs its `se`.")
    size = np.sqrt(np.maximum(sse1 - sse2, 0) / mse)
    given.refuse(
        np.abs(np.abs(given["estimate"]) / given["se"] - size) > 0.1 * (1 + size),
        "estimate",
        "`estimate` over `se` is not the t that the two fits imply.",
    )
    return np.sign(given["estimate"])


def _explain(sheet: Sheet, ratio: str) -> None:
    result = sheet.result
    for model in "12":
        sheet.add(f"SSE{model}", f"what model {model} leaves unexplained", f"sse{model}")
    sheet.add("λ", f"({ratio})^({{n}} / 2)", "log_lr_none")
    if "error_ss" in sheet.given:
        sheet.add("t", sign_of(result.t) + "√({df} × ({SSE1} - {SSE2}) / {error_ss})", "t")
        sheet.add("s", "√({error_ss} / {df})", "sd_error")
        sheet.add("var D", "{s}² / {m}", "difference_variance")
        sheet.add("D", "{t} × √({var D})", "difference")
        return
    sheet.add("t", f"{sign_of(result.t)}√({{df}} × ({ratio} - 1))", "t")
    by_se = "se" in sheet.given
    if result.n_effective is not None:
        sheet.add("s", "{se} × √({m})" if by_se else "√({SSE2} / {df})", "sd_error")
    sheet.add("var D", "{se}²" if by_se else "{s}² / {m}", "difference_variance")
    sheet.add("D", "{t} × √({var D})", "difference")


SUMS_OF_SQUARES = Form(
    name="two fits",
    required="sse1 sse2 k1 k2 n",
    optional="n1 n2 participants n_effective estimate se r error_ss error_df",
    layout="sse1 k1 | sse2 k2 | n design direction",
    derive=_from_sse,
    explain=partial(_explain, ratio="{SSE1} / {SSE2}"),
    examples={"Two fits": {"sse1": 574.2, "sse2": 470.1, "k1": 4, "k2": 5, "n": 40}},
)
R_SQUARED = replace(
    SUMS_OF_SQUARES,
    name="two R²",
    required="rsq1 rsq2 k1 k2 n",
    optional="n1 n2 participants n_effective estimate se r",
    layout="rsq1 k1 | rsq2 k2 | n design direction",
    derive=lambda given: _two_fits(given, 1 - given["rsq1"], 1 - given["rsq2"], raw=False),
    explain=partial(_explain, ratio="(1 - {R1²}) / (1 - {R2²})"),
    examples={"Two R²": {"rsq1": 0.10, "rsq2": 0.25, "k1": 3, "k2": 4, "n": 60}},
)
