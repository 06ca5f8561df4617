"""From estimates to their pool, Bayes factors and reading, for every command."""

from dataclasses import dataclass
from typing import Any, Generic, TypeVar

import numpy as np
from numpy.typing import NDArray

from evidence.stats.adjusted import Adjusted, adjust, adjust_running
from evidence.stats.arrays import Bools, Floats, Ints
from evidence.stats.groups import Groups
from evidence.stats.pooling import Pooled, pool, pool_running
from evidence.stats.reading import Factors, from_product, read

Model = TypeVar("Model", bound=Factors)
Arrays = TypeVar("Arrays")


@dataclass(frozen=True)
class Evidence(Generic[Model]):
    """Arrays with a value per effect or per step, and NaN where there is none."""

    log_lr: Floats
    multiplied: Ints  # how many samples are in the product
    pooled: Pooled
    factors: Model
    reading: NDArray[np.object_]
    decided_by: NDArray[np.object_]  # the field of `factors`, or "log_lr" for the product

    @property
    def log_bf(self) -> Floats:
        """The pooled Bayes factor."""
        return self.factors.log_bf_pooled


def weigh(
    y: Floats,
    v: Floats,
    exposed: Bools,
    log_lr: Floats,
    effect: Ints,
    unit: Floats,
    *,
    running: bool = False,
) -> tuple[Evidence[Adjusted], Evidence[Factors] | None]:
    """The evidence of each effect; and, if `running`, of its effect up to each sample.

    `effect` is each sample's place in `unit`, in rising order. `y` is NaN for a sample that cannot
    be pooled, and `log_lr` for one that has no ratio. `unit` is the size of one d for each effect;
    where it is NaN the reading rests on the product.
    """
    groups = Groups.of(effect)
    last = np.full(len(unit), -1)
    last[effect[groups.last]] = groups.last
    multiplied = groups.running_sum(~np.isnan(log_lr))
    product = np.where(multiplied > 0, groups.running_sum(np.nan_to_num(log_lr)), np.nan)

    def places(used: Bools) -> tuple[Groups, Ints, Ints]:
        """The used samples' groups; each effect's group, and each step's latest used sample."""
        runs, whole = Groups.of(effect[used]), np.full(len(unit), -1)
        whole[effect[used][runs.first]] = np.arange(len(runs))
        return runs, whole, np.where(groups.running_sum(used) > 0, np.cumsum(used) - 1, -1)

    sized = ~np.isnan(y)
    scaled = sized & ~np.isnan(unit[effect])
    pools, pool_of_effect, pool_of_step = places(sized)
    models, model_of_effect, model_of_step = places(scaled)
    data = y[scaled], v[scaled], exposed[scaled], models, unit[model_of_effect >= 0]
    if running:
        adjusted, factors = adjust_running(*data)
        pooled = _take_each(pool_running(y[sized], v[sized], pools), pool_of_step)
        steps = _read(product, multiplied, pooled, _take_each(factors, model_of_step))
        pooled = _take_each(pooled, last)
    else:
        adjusted, steps = adjust(*data), None
        pooled = _take_each(pool(y[sized], v[sized], pools), pool_of_effect)
    adjusted = _take_each(adjusted, model_of_effect)
    return _read(_take(product, last), _take(multiplied, last), pooled, adjusted), steps


def _read(product: Floats, multiplied: Ints, pooled: Pooled, factors: Model) -> Evidence[Model]:
    reading, decided_by, _ = read(factors)
    unpooled = np.isnan(factors.log_bf_pooled)
    reading[unpooled], decided_by[unpooled] = from_product(product, multiplied)[unpooled], "log_lr"
    return Evidence(product, multiplied, pooled, factors, reading, decided_by)


def _take(values: NDArray[Any], at: Ints) -> NDArray[Any]:
    """The values at these places; -1 gives NaN, zero or false."""
    blank = np.full((1, *values.shape[1:]), np.nan if values.dtype.kind == "f" else 0, values.dtype)
    return np.concatenate([values, blank])[at]


def _take_each(arrays: Arrays, at: Ints) -> Arrays:
    return type(arrays)(**{name: _take(values, at) for name, values in vars(arrays).items()})
