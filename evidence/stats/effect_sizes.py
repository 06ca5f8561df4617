"""Effect sizes with their sampling variances, by metafor's conventions (Viechtbauer 2010)."""

from typing import NamedTuple

import numpy as np
from scipy.special import poch

from evidence.stats.arrays import Floats


class Estimate(NamedTuple):
    value: Floats
    variance: Floats


def effective_n(n1: Floats, n2: Floats) -> Floats:
    """The m for which a difference between two means has variance σ²/m."""
    return n1 * n2 / (n1 + n2)


def hedges_correction(df: Floats) -> Floats:
    """J = Γ(df/2) / (√(df/2) Γ((df - 1)/2)) (Hedges 1981); undefined for df ≤ 1."""
    df = np.where(df > 1, df, np.nan)
    factor: Floats = poch((df - 1) / 2, 0.5) / np.sqrt(df / 2)
    return factor


def hedges_g(d: Floats, df: Floats, n_effective: Floats, participants: Floats) -> Estimate:
    """metafor's SMD for two groups, and its SMCC for paired scores or one sample."""
    g = hedges_correction(df) * d
    return Estimate(g, 1 / n_effective + g**2 / (2 * participants))


def raw_score_g(d_average: Floats, r: Floats, n: Floats) -> Estimate:
    """metafor's SMCRP: a paired difference over the root mean square of the two SDs."""
    g = hedges_correction(2 * (n - 1) / (1 + r**2)) * d_average
    return Estimate(g, 2 * (1 - r) / n + g**2 * (1 + r**2) / (4 * n))


def standardised_change(change: Floats, sd_pre: Floats, r: Floats, n: Floats) -> Estimate:
    """metafor's SMCR: a mean change over the pretest SD (Becker 1988)."""
    g = hedges_correction(n - 1) * change / sd_pre
    return Estimate(g, 2 * (1 - r) / n + g**2 / (2 * n))


def t_from_r(r: Floats, df: Floats) -> Floats:
    return r * np.sqrt(df / (1 - r**2))


def r_from_t(t: Floats, df: Floats) -> Floats:
    return t / np.sqrt(t**2 + df)


def fisher_z(t: Floats, df: Floats) -> Estimate:
    """atanh r, with variance 1/(n - 3), or 1/(df - 1) so that it serves a partial r too."""
    return Estimate(np.arcsinh(t / np.sqrt(df)), 1 / np.where(df > 1, df - 1, np.nan))


def log_odds_ratio(events1: Floats, n1: Floats, events2: Floats, n2: Floats) -> Estimate:
    a, b, c, d = _filled(events1, n1 - events1, events2, n2 - events2)
    return Estimate(np.log(a * d / (b * c)), 1 / a + 1 / b + 1 / c + 1 / d)


def log_risk_ratio(events1: Floats, n1: Floats, events2: Floats, n2: Floats) -> Estimate:
    a, b, c, d = _filled(events1, n1 - events1, events2, n2 - events2)
    return Estimate(np.log(a * (c + d) / (c * (a + b))), b / (a * (a + b)) + d / (c * (c + d)))


def risk_difference(events1: Floats, n1: Floats, events2: Floats, n2: Floats) -> Estimate:
    a, b, c, d = _filled(events1, n1 - events1, events2, n2 - events2)
    return Estimate(a / (a + b) - c / (c + d), a * b / (a + b) ** 3 + c * d / (c + d) ** 3)


def logit_proportion(events: Floats, n: Floats) -> Estimate:
    """metafor's PLO."""
    a, b = _filled(events, n - events)
    return Estimate(np.log(a / b), 1 / a + 1 / b)


def _filled(*counts: Floats) -> Floats:
    """The cells of each table, with 0.5 added to all of them if one is empty."""
    cells = np.array(counts, np.float64)
    filled: Floats = cells + 0.5 * (cells == 0).any(axis=0)
    return filled
