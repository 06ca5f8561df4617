"""What several forms derive in the same way."""

import numpy as np

from evidence.forms.given import Derived, Given
from evidence.stats import effect_sizes, likelihood
from evidence.stats.arrays import Floats


def from_f(f: Floats, df1: Floats | float, df2: Floats, n: Floats) -> Derived:
    """The ratio and the parameter counts that a test implies."""
    k2 = np.rint(n - df2 + 1)
    log_lr = likelihood.from_f(f, df1, df2, n)
    return {"n": n, "df": df2, "k1": k2 - df1, "k2": k2, "log_lr_none": log_lr}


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
