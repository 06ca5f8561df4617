"""From estimates to their pool, Bayes factor and reading, for every command."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from evidence.stats import reading
from evidence.stats.arrays import Floats, Ints
from evidence.stats.groups import Groups
from evidence.stats.pooled_bayes import pooled_log_bf, running_log_bf
from evidence.stats.pooling import Pooled, pool, pool_running


@dataclass(frozen=True)
class Evidence:
    """Arrays with a value per effect or per step, and NaN where there is none."""

    log_lr: Floats
    multiplied: Ints  # how many samples are in the product
    pooled: Pooled
    log_bf: Floats
    reading: NDArray[np.object_]

    def take(self, at: Ints) -> "Evidence":
        """The values at these places; -1 gives those of no evidence at all."""
        return Evidence(
            _take(self.log_lr, at),
            _take(self.multiplied, at),
            _take_pooled(self.pooled, at),
            _take(self.log_bf, at),
            np.append(self.reading, reading.READINGS[0])[at],
        )


def weigh(
    y: Floats, v: Floats, log_lr: Floats, groups: Groups, unit: Floats, *, running: bool = False
) -> Evidence:
    """The evidence of each group of samples or, if `running`, of its group up to each sample.

    `y` is NaN for a sample that cannot be pooled, and `log_lr` for one that has no ratio. `unit`
    is the size of one d for each group; where it is NaN the reading rests on the product.
    """
    total = groups.running_sum if running else groups.sum
    poolable = ~np.isnan(y)
    any_pooled = total(poolable) > 0
    # A sample that cannot be pooled leaves the pool as the one before it left it.
    at = np.where(any_pooled, np.cumsum(poolable if running else any_pooled) - 1, -1)
    both_signs = (total(y > 0) > 0) & (total(y < 0) > 0)

    y, v, pools = y[poolable], v[poolable], Groups.of(groups.index[poolable])
    unit = unit[groups.index[poolable][pools.first]]
    # Any unit of the right order serves the groups whose Bayes factor is then discarded.
    stand_in = np.where(np.isnan(unit), np.sqrt(pools.min(v)), unit)
    log_bf = (running_log_bf if running else pooled_log_bf)(y, v, pools, stand_in)
    log_bf = _take(log_bf + 0 * (unit[pools.index] if running else unit), at)
    pooled = _take_pooled((pool_running if running else pool)(y, v, pools), at)

    multiplied = total(~np.isnan(log_lr))
    product = np.where(multiplied > 0, total(np.nan_to_num(log_lr)), np.nan)
    readings = np.where(
        np.isnan(log_bf),
        reading.from_product(product, multiplied),
        reading.from_pooled(log_bf, pooled, both_signs),
    )
    return Evidence(product, multiplied, pooled, log_bf, readings)


def _take(values: NDArray[Any], at: Ints) -> NDArray[Any]:
    return np.append(values, np.nan if values.dtype.kind == "f" else 0)[at]


def _take_pooled(pooled: Pooled, at: Ints) -> Pooled:
    return Pooled(**{name: _take(values, at) for name, values in vars(pooled).items()})
