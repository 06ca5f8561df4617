"""Several arms as one group (Cochrane Handbook, "Combining groups")."""

import numpy as np

from evidence.stats.arrays import Floats
from evidence.stats.groups import Groups


def combined(n: Floats, mean: Floats, sd: Floats, trials: Groups) -> tuple[Floats, Floats]:
    """The mean and SD that each trial's arms would have if their scores were put together."""
    total = trials.sum(n)
    centre = trials.sum(n * mean) / total
    squares = trials.sum((n - 1) * sd**2 + n * (mean - centre[trials.index]) ** 2)
    return centre, np.sqrt(squares / np.maximum(total - 1, 1))
