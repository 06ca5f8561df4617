"""How each stored number of a result came about: its formula, with the values filled in.

The values are the stored ones; nothing is computed here but a few steps on the way to them.
"""

import math
import re

import numpy as np

from evidence.files.statistics import parse_statistic
from evidence.records.notation import magnitude
from evidence.records.results import Calculation, Working
from evidence.stats.effect_sizes import hedges_correction

_SYMBOL = re.compile(r"\{([^}]+)\}")
_MEANS = ("two groups", "paired means", "one sample")
_INPUT_SYMBOLS = {"sse1": "SSE1", "sse2": "SSE2", "rsq1": "R1²", "rsq2": "R2²", "complexity": "C"}
# What a formula may use before a line of its own has explained it.
_STORED_SYMBOLS = {"n": "n", "N": "participants", "df": "df", "m": "n_effective", "t": "t"}


class _Sheet:
    """Lines of working. A formula names earlier values in braces."""

    def __init__(self, result: Calculation) -> None:
        self.result, self.given = result, result.input
        self.sign = "-" if self.given.get("reverse") else ""
        self.lines: list[Working] = []
        self.values = {_INPUT_SYMBOLS.get(k, k): _written(v) for k, v in self.given.items()}
        self.values |= {k: _written(getattr(result, v)) for k, v in _STORED_SYMBOLS.items()}

    def add(self, symbol: str, formula: str, stored: str) -> None:
        """A line for a stored number, if the result has it."""
        if stored.startswith("log_lr_"):
            log = getattr(self.result.log_lr, stored.removeprefix("log_lr_"))
            self._line(symbol, formula, stored, None if log is None else _ratio(log))
        elif (value := getattr(self.result, stored)) is not None:
            self._line(symbol, formula, stored, (_ratio if stored == "log_bf" else _written)(value))

    def step(self, symbol: str, formula: str, value: float) -> None:
        """A line for a number on the way."""
        self._line(symbol, formula, None, _written(value))

    def _line(self, symbol: str, formula: str, stored: str | None, value: str | None) -> None:
        if value is None:
            return
        filled = _SYMBOL.sub(lambda found: _bracketed(self.values[found[1]]), formula)
        named = _SYMBOL.sub(r"\1", formula)
        self.lines.append(
            Working(symbol, stored, named, None if filled == named else filled, value)
        )
        self.values[symbol] = value


def working(result: Calculation) -> tuple[Working, ...]:
    sheet = _Sheet(result)
    if result.form == "published ratio":
        sheet.add("λ", "as published, and taken as corrected", "log_lr_aicc")
        return tuple(sheet.lines)
    _counts(sheet)
    if result.form in _MEANS:
        _means(sheet)
    elif result.form == "counts":
        _events(sheet)
    elif result.form in ("two fits", "two R²"):
        _fits(sheet)
    elif result.df is None and result.form == "estimate":
        _estimate(sheet)
    else:
        _statistic(sheet)
    _corrections(sheet)
    if result.t is not None:
        _sizes_from_t(sheet)
    if found := result.bayes:
        size = "δ" if found.prior == "cauchy" else "ρ"
        prior = f"Cauchy(0, {found.scale:.4g})"
        if found.prior == "beta":
            prior = f"beta({1 / found.scale:.4g}, {1 / found.scale:.4g}) stretched over (-1, 1)"
        how = f"the density of t averaged over {size} ~ {prior}, over its density at {size} = 0"
        sheet.add("BF10", how, "log_bf")
    return tuple(sheet.lines)


def _counts(sheet: _Sheet) -> None:
    result, given = sheet.result, sheet.given
    sheet.add("N", "participants", "participants")
    repeated = result.design in ("within", "mixed") and result.n != result.participants
    sheet.add("n", "independent observations" + " in the error stratum" * repeated, "n")
    sheet.add("k1", "parameters of model 1", "k1")
    sheet.add("k2", "parameters of model 2", "k2")
    welch = (result.df or 0) % 1
    sheet.add("df", "as reported" if welch else "{n} - {k2} + 1", "df")
    m, n1, n2 = result.n_effective or 0, given.get("n1"), given.get("n2")
    how = "the effective n of the difference in the fitted design"
    if result.design != "between":
        how = "{N}" if m == result.participants else how
    elif n1 and n2:
        how = "{n1} × {n2} / ({n1} + {n2})" if math.isclose(m, n1 * n2 / (n1 + n2)) else how
    elif math.isclose(4 * m, result.participants or 0):
        how = "{N} / 4"
    sheet.add("m", how, "n_effective")


def _means(sheet: _Sheet) -> None:
    form, given = sheet.result.form, sheet.given
    sheet.values.setdefault("null", "0")
    difference = "{mean} - {null}" if form == "one sample" else "{mean1} - {mean2}"
    sheet.add("D", f"-({difference})" if sheet.sign else difference, "difference")
    sse = {
        "two groups": "({n1} - 1) × {sd1}² + ({n2} - 1) × {sd2}²",
        "one sample": "{df} × {sd}²",
        "paired means": "{df} × {sd_diff}²"
        if "sd_diff" in given
        else "{df} × ({sd1}² + {sd2}² - 2 × {r} × {sd1} × {sd2})",
    }
    sheet.add("SSE2", sse[form], "sse2")
    sheet.add("SSE1", "{SSE2} + {m} × {D}²", "sse1")
    sheet.add("s", "√({SSE2} / {df})", "sd_error")
    sheet.add("t", "{D} × √({m}) / {s}", "t")
    variance = "{sd1}² / {n1} + {sd2}² / {n2}" if form == "two groups" else "{s}² / {m}"
    sheet.add("var D", variance, "difference_variance")
    sheet.add("λ", "({SSE1} / {SSE2})^({n} / 2)", "log_lr_none")


def _events(sheet: _Sheet) -> None:
    events1, n1, events2, n2 = (sheet.given[name] for name in ("events1", "n1", "events2", "n2"))
    sheet.step("p1", "{events1} / {n1}", events1 / n1)
    sheet.step("p2", "{events2} / {n2}", events2 / n2)
    sheet.step("p", "({events1} + {events2}) / {n}", (events1 + events2) / (n1 + n2))
    cells = {
        "a": ("{events1}", events1, "{p1} / {p}"),
        "b": ("{n1} - {events1}", n1 - events1, "(1 - {p1}) / (1 - {p})"),
        "c": ("{events2}", events2, "{p2} / {p}"),
        "e": ("{n2} - {events2}", n2 - events2, "(1 - {p2}) / (1 - {p})"),
    }
    terms = [f"({ratio})^({cell})" for cell, count, ratio in cells.values() if count]
    sheet.add("λ", " × ".join(terms), "log_lr_none")
    empty = len(terms) < len(cells)
    for symbol, (cell, count, _) in cells.items():
        sheet.step(symbol, cell + " + 0.5" * empty, count + 0.5 * empty)
    sheet.add("ln OR", sheet.sign + "ln({a} × {e} / ({b} × {c}))", "estimate")
    sheet.add("var", "1 / {a} + 1 / {b} + 1 / {c} + 1 / {e}", "variance")


def _fits(sheet: _Sheet) -> None:
    result = sheet.result
    ratio = "{SSE1} / {SSE2}" if result.form == "two fits" else "(1 - {R1²}) / (1 - {R2²})"
    for model in "12":
        sheet.add(f"SSE{model}", f"what model {model} leaves unexplained", f"sse{model}")
    sheet.add("λ", f"({ratio})^({{n}} / 2)", "log_lr_none")
    sheet.add("t", f"{_sign_of(result.t)}√({{df}} × ({ratio} - 1))", "t")
    by_se = "se" in sheet.given
    if result.n_effective is not None:
        sheet.add("s", "{se} × √({m})" if by_se else "√({SSE2} / {df})", "sd_error")
    sheet.add("var D", "{se}²" if by_se else "{s}² / {m}", "difference_variance")
    sheet.add("D", "{t} × √({var D})", "difference")


def _estimate(sheet: _Sheet) -> None:
    """An estimate with its own error."""
    result, given, metric = sheet.result, sheet.given, sheet.given.get("metric")
    scaled = {"r": "atanh({%s})", "odds-ratio": "ln({%s})"}.get(str(metric), "{%s}")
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
        sheet.values["df"] = _written((result.n or 0) - (result.k1 or 0))
        _hedges_factor(sheet)
        value, variance = "{J} × {d}", "{J}² × " + variance
    sheet.add("y", value, "estimate")
    sheet.add("var", variance, "variance")
    sheet.add("g", "{y}", "g")
    sheet.add("D", "{y}", "difference")
    sheet.add("var D", "{var}", "difference_variance")
    return sheet.add("λ", "exp({y}² / (2 × {var}))", "log_lr_none")


def _statistic(sheet: _Sheet) -> None:
    """A reported test, a correlation, or a standardised estimate with its n."""
    result, given = sheet.result, sheet.given
    kind = given.get("metric", "r")
    value = given.get("estimate", given.get("r"))
    if "stat" in given:
        test = parse_statistic(given["stat"])
        kind, value = test.kind, test.value
        if result.df is None:
            return _large_sample_test(sheet, value**2 if kind == "z" else value)
    if kind == "F":
        sheet.step("F", "as reported", value)
        sheet.add("t", _sign_of(result.t) + "√({F})", "t")
        return sheet.add("λ", "(1 + {F} × ({k2} - {k1}) / {df})^({n} / 2)", "log_lr_none")
    if kind in ("r", "z"):
        sheet.step("r", "as given" if kind == "r" else "tanh({estimate})", _as_r(kind, value))
    elif kind == "g":
        _hedges_factor(sheet)
    formulas = {"t": "as reported", "g": "{estimate} / {J} × √({m})"}
    formulas |= dict.fromkeys(("r", "z"), "{r} × √({df} / (1 - {r}²))")
    formula = formulas.get(kind, "{estimate} × √({m})")
    reversed_t = kind == "t" and sheet.sign
    sheet.add(
        "t", f"{formula}, with its sign reversed" if reversed_t else sheet.sign + formula, "t"
    )
    return sheet.add("λ", "(1 + {t}² / {df})^({n} / 2)", "log_lr_none")


def _large_sample_test(sheet: _Sheet, chi2: float) -> None:
    result = sheet.result
    sheet.step("χ²", "as reported, or the square of z", chi2)
    sheet.add("λ", "exp({χ²} / 2)", "log_lr_none")
    sign = _sign_of(result.estimate)
    if result.metric == "z":
        sheet.add("z", sign + "atanh(√({χ²} / {n}))", "estimate")
        sheet.add("var z", "1 / ({n} - 3)", "variance")
    else:
        sheet.add("var d", "1 / n, or 1/n1 + 1/n2 for two groups", "variance")
        sheet.add("d", sign + "√({χ²} × {var d})", "d")


def _corrections(sheet: _Sheet) -> None:
    aic = "{λ} × exp({k1} - {k2})"
    aicc = "{λ} × exp({k1} × {n} / ({n} - {k1} - 1) - {k2} × {n} / ({n} - {k2} - 1))"
    sheet.add("AIC", aic, "log_lr_aic")
    sheet.add("AICc", aic if sheet.result.n is None else aicc, "log_lr_aicc")
    sheet.add("BIC", "{λ} × {n}^(({k1} - {k2}) / 2)", "log_lr_bic")
    sheet.add("MDL", "{λ} × ({n} / (2 × π))^(({k1} - {k2}) / 2) × {C}", "log_lr_mdl")


def _sizes_from_t(sheet: _Sheet) -> None:
    result, given = sheet.result, sheet.given
    if result.n_effective is None:
        sheet.add("z", "atanh({t} / √({t}² + {df}))", "estimate")
        sheet.add("var z", "1 / ({df} - 1)", "variance")
        return
    sheet.add("d", "{t} / √({m})", "d")
    if result.g is not None:
        _hedges_factor(sheet)
    sheet.add("g", "{J} × {d}", "g")
    sheet.add("var g", "1 / {m} + {g}² / (2 × {N})", "variance")
    if result.g_raw_score is None:
        return
    r = given.get("r")
    if "sd_diff" in given:
        r = (given["sd1"] ** 2 + given["sd2"] ** 2 - given["sd_diff"] ** 2) / (
            2 * given["sd1"] * given["sd2"]
        )
        sheet.step("r", "({sd1}² + {sd2}² - {sd_diff}²) / (2 × {sd1} × {sd2})", r)
    df = 2 * ((result.participants or 0) - 1) / (1 + (r or 0) ** 2)
    sheet.step("df_av", "2 × ({N} - 1) / (1 + {r}²)", df)
    _hedges_factor(sheet, "_av")
    paired = result.form == "paired means"
    d = "{D} / √(({sd1}² + {sd2}²) / 2)" if paired else "{d} × √(2 × (1 - {r}))"
    sheet.add("g_av", "{J_av} × " + d, "g_raw_score")
    variance = "2 × (1 - {r}) / {N} + {g_av}² × (1 + {r}²) / (4 × {N})"
    sheet.add("var g_av", variance, "g_raw_score_variance")


def _hedges_factor(sheet: _Sheet, suffix: str = "") -> None:
    if f"J{suffix}" not in sheet.values:
        factor = float(hedges_correction(np.array(float(sheet.values[f"df{suffix}"]))))
        formula = "Γ({df} / 2) / (√({df} / 2) × Γ(({df} - 1) / 2))".replace("df", f"df{suffix}")
        sheet.step(f"J{suffix}", formula, factor)


def _as_r(kind: str, value: float) -> float:
    return value if kind == "r" else math.tanh(value)


def _sign_of(value: float | None) -> str:
    return "-" if value is not None and value < 0 else ""


def _written(value: object) -> str:
    return (
        f"{value:.6g}" if isinstance(value, float) and value % 1 else str(value).removesuffix(".0")
    )


def _ratio(log: float) -> str:
    return f"{math.exp(log):.6g}".replace("e+", "e") if abs(log) < 700 else magnitude(log)


def _bracketed(value: str) -> str:
    return f"({value})" if value.startswith("-") else value
