"""Steps that several forms share, from a t, an F or a difference of means, with their working."""

import numpy as np

from evidence.forms.given import Derived, Given
from evidence.forms.sheet import Sheet
from evidence.stats import effect_sizes, likelihood
from evidence.stats.arrays import Floats


def from_f(f: Floats, df1: Floats | float, df2: Floats, n: Floats) -> Derived:
    """The ratio and the parameter counts that a test implies."""
    k2 = np.rint(n - df2 + 1)
    log_lr = likelihood.from_f(f, df1, df2, n)
    return {"n": n, "df": df2, "k1": k2 - df1, "k2": k2, "log_lr_none": log_lr}


def of_model_test(f: Floats, df1: Floats | float, df2: Floats, k1: int, people: Floats) -> Derived:
    """The ratio of a test whose df do not count participants, as a mixed model's do not.

    It is that of an ordinary test with these df, and the corrections count the participants.
    """
    log_lr = likelihood.from_f(f, df1, df2, df1 + df2 + k1 - 1)
    return {"n": people, "participants": people, "k1": k1, "k2": k1 + df1, "log_lr_none": log_lr}


def explain_model_test(sheet: Sheet, f: str, df2: float) -> None:
    """The working of `of_model_test`, given the formula for F."""
    sheet.step("df", "as reported", df2)
    sheet.add("λ", "(1 + " + f + " × ({k2} - {k1}) / {df})^(({df} + {k2} - 1) / 2)", "log_lr_none")


def standardised(design: str, t: Floats, df: Floats, m: Floats, participants: Floats) -> Derived:
    """The effect size of a one-df comparison; `m` is the effective n of a difference."""
    if design == "correlation":
        z, variance = effect_sizes.fisher_z(t, df)
        return {"t": t, "metric": "z", "estimate": z, "variance": variance}
    d = t / np.sqrt(m)
    g, variance = effect_sizes.hedges_g(d, df, m, participants)
    sizes = {"d": d, "g": g, "estimate": g, "variance": variance}
    return {"t": t, "n_effective": m, "metric": "g" if design == "between" else "dz", **sizes}


def in_raw_units(t: Floats, m: Floats, sd_error: Floats) -> Derived:
    se = sd_error / np.sqrt(m)
    return {"sd_error": sd_error, "difference": t * se, "difference_variance": se**2}


def group_effective_n(given: Given, total: Floats) -> Floats:
    if given.has("n1", "n2"):
        return effect_sizes.effective_n(given["n1"], given["n2"])
    given.assume("The two groups are taken to be of equal size.")
    return total / 4


def on_raw_score_scale(d_average: Floats, r: Floats, n: Floats) -> Derived:
    g, variance = effect_sizes.raw_score_g(d_average, r, n)
    return {"g_raw_score": g, "g_raw_score_variance": variance}


def raw_score_from_dz(given: Given, dz: Floats, n: Floats) -> Derived:
    """What lets a within result pool with between ones, where its correlation is given."""
    if not given.has("r"):
        return {}
    given.assume("On the raw-score scale the two conditions are taken to have equal SDs.")
    return on_raw_score_scale(dz * np.sqrt(2 * (1 - given["r"])), given["r"], n)


def of_means(
    design: str, difference: Floats, sse: Floats, df: Floats, m: Floats, n: Floats
) -> Derived:
    """A difference of means, whose error sum of squares is `sse`."""
    sd_error = np.sqrt(sse / df)
    t = difference * np.sqrt(m) / sd_error
    return {
        **of_t(design, t, df, m, n),
        **in_raw_units(t, m, sd_error),
        "difference": difference,
        "sse1": sse + m * difference**2,
        "sse2": sse,
    }


def explain_means(sheet: Sheet, difference: str, sse: str, variance: str = "{s}² / {m}") -> None:
    """The working of `of_means`, given the formulas that differ between forms."""
    sheet.add("D", f"-({difference})" if sheet.sign else difference, "difference")
    sheet.add("SSE2", sse, "sse2")
    sheet.add("SSE1", "{SSE2} + {m} × {D}²", "sse1")
    sheet.add("s", "√({SSE2} / {df})", "sd_error")
    sheet.add("t", "{D} × √({m}) / {s}", "t")
    sheet.add("var D", variance, "difference_variance")
    sheet.add("λ", "({SSE1} / {SSE2})^({n} / 2)", "log_lr_none")


def of_t(design: str, t: Floats, df: Floats, m: Floats, n: Floats) -> Derived:
    """The ratio and effect size of a t among `n` participants, each observed once."""
    about = {"design": design, "participants": n}
    return from_f(t**2, 1, df, n) | standardised(design, t, df, m, n) | about


def explain_t(sheet: Sheet, formula: str) -> None:
    """The working of `of_t`."""
    sheet.add("t", formula, "t")
    sheet.add("λ", "(1 + {t}² / {df})^({n} / 2)", "log_lr_none")


def explain_size(sheet: Sheet, d_average: str = "{d} × √(2 × (1 - {r}))") -> None:
    """The working of `standardised` and `on_raw_score_scale`."""
    result = sheet.result
    if result.n_effective is None:
        sheet.add("z", "atanh({t} / √({t}² + {df}))", "estimate")
        sheet.add("var z", "1 / ({df} - 1)", "variance")
        return
    sheet.add("d", "{t} / √({m})", "d")
    if result.g is not None:
        sheet.hedges_factor()
    sheet.add("g", "{J} × {d}", "g")
    sheet.add("var g", "1 / {m} + {g}² / (2 × {N})", "variance")
    if result.g_raw_score is None:
        return
    df = 2 * ((result.participants or 0) - 1) / (1 + sheet.given["r"] ** 2)
    sheet.step("df_av", "2 × ({N} - 1) / (1 + {r}²)", df)
    sheet.hedges_factor("_av")
    sheet.add("g_av", "{J_av} × " + d_average, "g_raw_score")
    variance = "2 × (1 - {r}) / {N} + {g_av}² × (1 + {r}²) / (4 × {N})"
    sheet.add("var g_av", variance, "g_raw_score_variance")
