"""Where a rising function crosses zero, for many functions at once."""

from collections.abc import Callable

import numpy as np
from numpy.typing import ArrayLike

from evidence.stats.arrays import Floats

_HALVINGS = 44


def crossing(rising: Callable[[Floats], Floats], low: ArrayLike, high: ArrayLike) -> Floats:
    """Bisection, which ends at `low` or `high` where there is no crossing between them.

    `scipy.optimize` would take longer to import than `log` takes to run.
    """
    left = np.asarray(low, dtype=float)
    width = np.subtract(high, left)
    for _ in range(_HALVINGS):
        width = width / 2
        left = np.where(rising(left + width) < 0, left + width, left)
    return left
