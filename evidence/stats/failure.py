"""The fit of a fixed effect size, against the best-fitting one (Glover & Dixon 2004).

Each function gives ln L(best size) - ln L(fixed size), uncorrected. At the prior size that is
the ratio for failure to replicate; its value at zero less its value at the prior size is the
ratio of the prior size to no effect.
"""

import numpy as np

from evidence.stats.arrays import Floats
from evidence.stats.likelihood import from_f, from_normal


def raw_misfit(t: Floats, df: Floats, n: Floats, fixed_t: Floats) -> Floats:
    """SSE1 = SSE + m(fixed - observed)², where `fixed_t` is the fixed difference over its SE."""
    return from_f((t - fixed_t) ** 2, 1, df, n)


def standardised_misfit(t: Floats, df: Floats, n: Floats, noncentrality: Floats) -> Floats:
    """The difference is fixed at δσ and σ is fitted; `noncentrality` is δ√m.

    With u = s/σ, ln L = n ln u - (df u² + (t u - noncentrality)²)/2, whose maximum is the
    positive root of a quadratic. The free model has u² = n/df.
    """
    total, cross = df + t**2, t * noncentrality
    root = np.sqrt(cross**2 + 4 * n * total)
    # The two forms of the root are equal; each avoids the cancellation that the other meets.
    u = np.where(cross > 0, (cross + root) / (2 * total), 2 * n / (root + np.abs(cross)))
    fixed: Floats = n * np.log(u) - (df * u**2 + (t * u - noncentrality) ** 2) / 2
    free: Floats = n / 2 * (np.log(n / df) - 1)
    return free - fixed


def disagreement(y1: Floats, v1: Floats, y2: Floats, v2: Floats) -> Floats:
    """Two sizes against one, allowing for the error in both estimates; AIC-corrected."""
    return from_normal(y1 - y2, v1 + v2) - 1
