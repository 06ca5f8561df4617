"""The likelihood curve of an effect size, and its support intervals (Royall 1997).

Other parameters are fitted afresh at each size. The curve is 1 at the best size, and at zero it
is 1/λ, so it shows the result's uncorrected likelihood ratio against every size at once.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from evidence.stats.arrays import Floats
from evidence.stats.failure import standardised_misfit
from evidence.stats.likelihood import from_normal
from evidence.stats.roots import crossing


@dataclass(frozen=True)
class Curve:
    """`misfit` gives ln L(best) - ln L(size); `spread` is roughly the standard error of `best`."""

    misfit: Callable[[Floats], Floats]
    best: float
    spread: float

    def support(self, ratio: float) -> tuple[float, float]:
        """The sizes that the best one beats by less than `ratio` to 1."""
        sides = np.array([-1.0, 1.0])
        drop = math.log(ratio)

        def size(reach: Floats) -> Floats:
            return np.asarray(self.best + sides * self.spread * np.sinh(reach))

        low, high = size(crossing(lambda reach: self.misfit(size(reach)) - drop, 0, 6))
        return float(low), float(high)


def standardised_curve(t: float, df: float, n: float, n_effective: float) -> Curve:
    """For d or d_z. The best size uses the maximum-likelihood SD, so it is a little above d."""
    statistic = np.array([t, df, n])
    root = math.sqrt(n_effective)
    best = t * math.sqrt(n / df) / root
    spread = math.sqrt(1 + t**2 / (2 * df)) / root
    return Curve(
        lambda size: standardised_misfit(statistic[0], statistic[1], statistic[2], size * root),
        best,
        spread,
    )


def correlation_curve(z: float, n: float) -> Curve:
    """For Fisher's z of a bivariate normal: L ∝ ((1 - ρ²)/(1 - ρr)²)^(n/2) = cosh(z - ζ)^-n."""
    return Curve(lambda size: n * np.log(np.cosh(size - z)), z, 1 / math.sqrt(n))


def normal_curve(estimate: float, variance: float) -> Curve:
    spread = math.sqrt(variance)
    return Curve(lambda size: from_normal(size - estimate, np.array(variance)), estimate, spread)
