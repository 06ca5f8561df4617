"""Whether small studies report larger effects than large ones, and estimates that allow for it."""

from dataclasses import dataclass

import numpy as np

from evidence.stats.arrays import Floats
from evidence.stats.coefficients import Coefficients
from evidence.stats.groups import Groups
from evidence.stats.multilevel import regress
from evidence.stats.pooling import Pooled, pool, pool_running

ENOUGH_STUDIES = 10  # Sterne et al. (2011), BMJ 343, d4002


@dataclass(frozen=True, eq=False)
class Filled:
    """The mirror images of the studies that seem to be missing on `side`, and the fit with them."""

    side: str
    y: Floats
    v: Floats
    pooled: Pooled


def precision_effect(y: Floats, v: Floats, power: int) -> Coefficients | None:
    """The weighted regression of y on SE to this power, or None if the line fits exactly.

    With power 1, the slope is the test of Egger et al. (1997), BMJ 315, 629-634, and the intercept
    is PET. With power 2, the intercept is PEESE (Stanley & Doucouliagos 2014, Res. Synth. Methods
    5, 60-78).
    """
    return regress(y, v, _with_intercept(v ** (power / 2)), "common").knapp_hartung()


def prefers_peese(pet: Coefficients, pooled_estimate: float) -> bool:
    """Whether PET finds an effect in the pooled direction, one-sided at 5%."""
    return bool(pet.estimate[0] * pooled_estimate > 0 and pet.p[0] < 0.1)


def trim_and_fill(y: Floats, v: Floats, method: str = "reml") -> Filled:
    """Duval & Tweedie (2000), Biometrics 56, 455-463, with the estimator L₀."""
    slope = regress(y, v, _with_intercept(np.sqrt(v)), method).coefficients.estimate[1]
    sign, k = -1 if slope < 0 else 1, len(y)
    order = np.argsort(sign * y, kind="stable")
    y, v = y[order], v[order]

    # The pooled estimate with 0, 1, 2... of the most extreme studies trimmed.
    centres = pool_running(y, v, Groups.single(k), method).estimate[::-1]
    missing, tried = 0, []
    while missing not in tried:
        tried.append(missing)
        deviations = sign * (y - centres[missing])
        ranked = deviations[np.argsort(np.abs(deviations), kind="stable")]
        rank_sum = (np.flatnonzero(ranked > 0) + 1).sum()
        missing = int(np.clip(np.rint((4 * rank_sum - k * (k + 1)) / (2 * k - 1)), 0, k - 1))
    # The count can go round in a cycle instead of settling. Then take the cycle's largest.
    missing = max(tried[tried.index(missing) :])

    filled_y, filled_v = 2 * centres[missing] - y[k - missing :], v[k - missing :]
    pooled = pool(
        np.append(y, filled_y), np.append(v, filled_v), Groups.single(k + missing), method
    )
    return Filled("left" if sign > 0 else "right", filled_y, filled_v, pooled)


def _with_intercept(x: Floats) -> Floats:
    return np.column_stack([np.ones_like(x), x])
