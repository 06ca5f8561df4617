"""The ratio and effect size of a z or a χ²."""

import numpy as np

from evidence.forms import comparison
from evidence.forms.given import Derived, Given
from evidence.forms.sheet import Sheet, sign_of
from evidence.stats.arrays import Floats


def from_z_or_chi2(given: Given, kind: str) -> Derived:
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


def _stated_n(given: Given) -> Floats:
    n = given.participants()
    if not given.has("stat_n"):
        return n
    given.refuse(np.abs(n - given["stat_n"]) > 0, "n", "`n` differs from the N in `stat`.")
    return given["stat_n"]


def explain_chi2(sheet: Sheet, chi2: float) -> None:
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
