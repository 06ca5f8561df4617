"""An effect size or a difference, with its SE, variance or interval, or with its n."""

import math

import numpy as np

from evidence.forms import comparison
from evidence.forms.form import Form
from evidence.forms.given import Derived, Given, UnusableError
from evidence.forms.sheet import Sheet, written
from evidence.forms.summaries.correlation import explain_correlation, from_correlation
from evidence.records.metrics import CHANGE, METRICS, RATIOS, RISK_DIFFERENCE
from evidence.stats import effect_sizes, likelihood
from evidence.stats.arrays import Floats
from evidence.stats.pooling import Z_95

# The scale on which each metric is pooled, where that is not the metric itself.
_POOLED_AS = {"d": "g", "r": "z", **{name: log.key for name, log in RATIOS.items()}}
_PRECISIONS = ("se", "variance", "ci_low")


def _derive(given: Given) -> Derived:
    metric = given.choice("metric")
    if metric == "d" and given.design == "one-sample":
        metric = "dz"
    if any(map(given.has, (*_PRECISIONS, "ci_high"))):
        return _with_its_error(given, metric)
    if metric in ("r", "z") and given.has("n"):
        r = np.tanh(_on_pooled_scale(given, metric, "estimate"))
        return from_correlation(given, r, given["n"] - 2, given["n"])
    if metric == "dz" and given.has("n"):
        n = given["n"]
        derived = _from_d(given, given.design or "within", given["estimate"], n - 1, n, n)
        return derived | comparison.raw_score_from_dz(given, given["estimate"], n)
    if metric in ("d", "g") and given.has("n") and not (given.has("n1") or given.design):
        raise UnusableError(
            "design",
            f"{metric} with a total `n` needs `design`: between takes two groups of equal size. A "
            "paired d_z has `metric` dz.",
        )
    sized = given.has("n1", "n2") or given.has("n")
    if metric in ("d", "g") and sized and given.design in (None, "between"):
        n = given.total_n()
        d = given["estimate"] / (effect_sizes.hedges_correction(n - 2) if metric == "g" else 1)
        derived = _from_d(given, "between", d, n - 2, comparison.group_effective_n(given, n), n)
        return derived | {"n1": given["n1"], "n2": given["n2"]}
    if metric in RATIOS:
        raise UnusableError(
            "ci_low", f"{_a_ratio(metric).capitalize()} needs `ci_low` and `ci_high`."
        )
    raise UnusableError(
        "se",
        "`estimate` needs `se`, `variance`, or `ci_low` and `ci_high`. In their place, a `metric` "
        "of d or g takes `n1` and `n2`, or `n`, of two groups, and dz, r or z takes `n`.",
    )


def _a_ratio(metric: str) -> str:
    return ("an " if metric == "odds-ratio" else "a ") + RATIOS[metric].shown


def _from_d(given: Given, design: str, d: Floats, df: Floats, m: Floats, n: Floats) -> Derived:
    if given.choice("metric") == "dz" and design not in ("within", "one-sample"):
        raise UnusableError("design", f'`design` "{design}" does not fit a `metric` of dz.')
    given.refuse((df < 1) | np.isnan(d), "n", "There are too few participants for `estimate`.")
    return comparison.of_t(design, d * np.sqrt(m), df, m, n)


def _with_its_error(given: Given, metric: str | None) -> Derived:
    if metric is None:
        given.assume("No metric was given, so the estimate stays in its own units.")
    metric = metric or "raw"
    scale = _POOLED_AS.get(metric, metric)
    if scale == "g" and given.design == "one-sample":
        scale = "dz"
    elif scale == "g" and given.design == "within":
        given.assume("The estimate is taken to be in SDs of the scores. A d_z needs metric dz.")
    value = _on_pooled_scale(given, metric, "estimate")
    variance = _variance(given, metric, value)
    if not METRICS[scale].has_null:
        return {
            "participants": given["n"],
            "metric": scale,
            "estimate": value,
            "variance": variance,
        }
    single = metric in ("dz", CHANGE.key) or given.design in ("within", "one-sample")
    n = given.paired_n() if single else given.total_n()
    fits_no_variance = METRICS[scale].is_ratio or scale == RISK_DIFFERENCE.key
    k1 = 1 if single or fits_no_variance else 2
    derived: Derived = {"design": given.design, "n": n, "participants": n, "k1": k1, "k2": k1 + 1}
    derived |= {"metric": scale, "log_lr_none": likelihood.from_normal(value, variance)}
    if metric in ("d", "dz"):
        derived["d"] = value
        if not np.isnan(n).all():
            factor = effect_sizes.hedges_correction(n - k1)
            value, variance = factor * value, factor**2 * variance
            derived["g"] = value
            if metric == "dz" and given.design != "one-sample":
                derived |= comparison.raw_score_from_dz(given, derived["d"], n)
        else:
            given.assume("n is unknown, so d is pooled without Hedges' correction.")
    elif metric == "g":
        derived["g"] = value
    elif metric == "raw":
        derived |= {"difference": value, "difference_variance": variance}
    return derived | {"estimate": value, "variance": variance}


def _on_pooled_scale(given: Given, metric: str, field: str) -> Floats:
    value = given[field]
    if metric == "r":
        given.refuse(np.abs(value) >= 1, field, f"`{field}` must lie between -1 and 1 for an r.")
        return np.arctanh(value)
    if metric in RATIOS:
        given.refuse(value <= 0, field, f"`{field}` must be greater than 0 for {_a_ratio(metric)}.")
        return np.log(value)
    if metric == RISK_DIFFERENCE.key and field == "estimate":
        message = "A risk difference lies between -1 and 1: give 5 percentage points as 0.05."
        given.refuse(np.abs(value) > 1, field, message)
    return value


def _variance(given: Given, metric: str, value: Floats) -> Floats:
    if given.has("se") or given.has("variance"):
        if log := RATIOS.get(metric):
            raise UnusableError(
                "metric",
                f"The SE of {_a_ratio(metric)} could be on either scale. Give `ci_low` and "
                f"`ci_high`, or the {log.name} with its SE and `metric` {log.key}.",
            )
        given.refuse(
            np.abs(np.sqrt(given["variance"]) / given["se"] - 1) > 0.2,
            "variance",
            "`variance` is not the square of `se`. Give one of them.",
        )
        variance = given["se"] ** 2 if given.has("se") else given["variance"]
        return variance / (1 - given["estimate"] ** 2) ** 2 if metric == "r" else variance
    if not given.has("ci_low", "ci_high"):
        absent = "ci_high" if given.has("ci_low") else "ci_low"
        raise UnusableError(absent, f"`{absent}` is missing: an interval needs both ends.")
    low, high = (_on_pooled_scale(given, metric, end) for end in ("ci_low", "ci_high"))
    given.refuse(~(low < high), "ci_low", "`ci_low` must be below `ci_high`.")
    given.refuse(
        np.abs(value - (low + high) / 2) > 0.15 * (high - low),
        "estimate",
        "`estimate` is not in the middle of its interval. Check the three numbers; a correlation "
        "or a ratio needs `metric` r, odds-ratio, risk-ratio or hazard-ratio.",
    )
    given.assume("The interval is taken to be a 95% normal one.")
    return ((high - low) / (2 * Z_95)) ** 2


def _explain(sheet: Sheet) -> None:
    metric, value = sheet.given.get("metric"), sheet.given["estimate"]
    if sheet.result.df is None:
        _explain_with_error(sheet)
    elif metric == "r":
        explain_correlation(sheet, value)
    elif metric == "z":
        explain_correlation(sheet, math.tanh(value), "tanh({estimate})")
    else:
        if metric == "g":
            sheet.hedges_factor()
        comparison.explain_t(
            sheet, sheet.sign + "{estimate}" + " / {J}" * (metric == "g") + " × √({m})"
        )


def _explain_with_error(sheet: Sheet) -> None:
    result, given, metric = sheet.result, sheet.given, sheet.given.get("metric")
    scaled = {"r": "atanh({%s})", **dict.fromkeys(RATIOS, "ln({%s})")}.get(str(metric), "{%s}")
    value = sheet.sign + scaled % "estimate"
    variance = "{se}²" if "se" in given else "{variance}"
    if "se" not in given and "variance" not in given:
        variance = f"(({scaled % 'ci_high'} - {scaled % 'ci_low'}) / (2 × 1.959964))²"
    elif metric == "r":
        variance += " / (1 - {estimate}²)²"
    sheet.add("d", value, "d")
    if result.estimate is None:  # n is too small for Hedges' correction
        return sheet.add("λ", f"exp(({value})² / (2 × {variance}))", "log_lr_none")
    if result.d is not None and result.g is not None:
        sheet.values["df"] = written((result.n or 0) - (result.k1 or 0))
        sheet.hedges_factor()
        value, variance = "{J} × {d}", "{J}² × " + variance
    sheet.add("y", value, "estimate")
    sheet.add("var", variance, "variance")
    sheet.add("g", "{y}", "g")
    sheet.add("D", "{y}", "difference")
    sheet.add("var D", "{var}", "difference_variance")
    return sheet.add("λ", "exp({y}² / (2 × {var}))", "log_lr_none")


FORM = Form(
    name="estimate",
    required="estimate",
    optional="se variance ci_low ci_high metric n n1 n2 r",
    layout="estimate metric se | ci_low ci_high | n n1 n2",
    derive=_derive,
    explain=_explain,
    ratio_method="Estimates reported with a standard error were taken as normally distributed.",
    examples={
        "Estimate": {"estimate": 0.31, "se": 0.14, "metric": "g"},
        "d with a total n": {"estimate": 0.5, "metric": "d", "n": 60, "design": "between"},
        "Hazard ratio": {
            "estimate": 0.82,
            "ci_low": 0.71,
            "ci_high": 0.95,
            "metric": "hazard-ratio",
        },
    },
)
