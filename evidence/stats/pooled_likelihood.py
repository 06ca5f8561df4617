"""The likelihood ratio for one pooled effect against none, before any correction.

A support interval holds the sizes whose likelihood is at least 1/8 of the best (Royall 1997,
Statistical Evidence).
"""

from dataclasses import dataclass

import numpy as np

from evidence.stats.arrays import Floats
from evidence.stats.groups import Groups
from evidence.stats.likelihood import from_normal
from evidence.stats.moments import Moments
from evidence.stats.pooling import pool

SUPPORT = 8


@dataclass(frozen=True)
class Support:
    log_lr: float
    estimate: float
    interval: tuple[float, float]


def shared_effect(y: Floats, v: Floats) -> Support:
    """Every study has the same true effect."""
    fit = pool(y, v, Groups.single(len(y)), "common")
    estimate, half = fit.estimate.item(), (fit.se * np.sqrt(2 * np.log(SUPPORT))).item()
    log_lr = from_normal(fit.estimate, fit.se**2).item()
    return Support(log_lr, estimate, (estimate - half, estimate + half))


def varying_effect(y: Floats, v: Floats) -> Support:
    """True effects vary about a mean, and τ² takes its best value at each mean.

    This is the profile likelihood of Hardy & Thompson (1996), Stat. Med. 15, 619-629.
    """
    estimate = pool(y, v, Groups.single(len(y)), "ml").estimate.item()
    # At a distance d from every estimate the deviance is at least k(ln d² + 1), and at the best
    # mean it is at most k(ln(max v + range²) + 1).
    reach = np.ptp(y) + SUPPORT * np.sqrt(v.max() + np.ptp(y) ** 2)
    moments = Moments(y, v, (np.ptp(y) + max(reach, abs(estimate))) ** 2)

    def log_likelihood(means: Floats) -> Floats:
        tables = moments.about(means)
        return -tables.estimate("ml").read(tables.deviance) / 2

    best, at_zero = log_likelihood(np.array([estimate, 0]))

    def limit(outside: float) -> float:
        # The profile can have several peaks, so close in on the outermost crossing.
        inside = estimate
        while abs(outside - inside) > 1e-11 * moments.unit + 1e-13 * abs(inside):
            means = np.linspace(inside, outside, 65)
            supported = log_likelihood(means[1:-1]) >= best - np.log(SUPPORT)
            last = np.flatnonzero([True, *supported])[-1]
            inside, outside = means[last : last + 2]
        return float(inside)

    interval = limit(estimate - reach), limit(estimate + reach)
    return Support(max(float(best - at_zero), 0), estimate, interval)
