"""The evidence for each effect: after all its samples, or after each one."""

import dataclasses
from dataclasses import dataclass

import numpy as np

from evidence.analysis.holdings import Objects
from evidence.analysis.samples import Samples
from evidence.stats import reading
from evidence.stats.arrays import Bools, Floats, Ints
from evidence.stats.groups import Groups
from evidence.stats.pooled_bayes import pooled_log_bf, running_log_bf
from evidence.stats.pooling import Pooled, pool, pool_running


@dataclass(frozen=True)
class Cumulative:
    """Arrays with a value per effect or per step, and NaN where there is none."""

    log_lr: Floats
    multiplied: Ints  # how many samples are in the product
    pooled: Pooled
    log_bf: Floats
    reading: Objects

    def take(self, at: Ints) -> "Cumulative":
        """The values at these places; -1 gives those of no evidence at all."""
        readings = np.append(self.reading, reading.READINGS[0])[at]
        multiplied = np.append(self.multiplied, 0)[at]
        pooled = _take_pooled(self.pooled, at)
        return Cumulative(
            _take(self.log_lr, at), multiplied, pooled, _take(self.log_bf, at), readings
        )


def overall(samples: Samples) -> Cumulative:
    """A value per effect."""
    rows = np.flatnonzero(~np.isnan(samples.y))
    y, v, groups = samples.y[rows], samples.v[rows], Groups.of(samples.effect[rows])
    effects = samples.effect[rows][groups.first]
    unit = samples.unit[effects]
    log_bf = pooled_log_bf(y, v, groups, _usable_unit(unit, v, groups)) + 0 * unit
    at = np.full(len(samples.unit), -1)
    at[effects] = np.arange(len(effects))
    return _read(
        samples.total(samples.log_lr),
        samples.count(~np.isnan(samples.log_lr)),
        _take_pooled(pool(y, v, groups), at),
        _take(log_bf, at),
        (samples.count(samples.y > 0) > 0) & (samples.count(samples.y < 0) > 0),
    )


def running(samples: Samples) -> Cumulative:
    """A value per sample: its effect's evidence once that sample is in."""
    poolable = ~np.isnan(samples.y)
    y, v, groups = samples.y[poolable], samples.v[poolable], Groups.of(samples.effect[poolable])
    unit = samples.unit[samples.effect[poolable][groups.first]]
    log_bf = running_log_bf(y, v, groups, _usable_unit(unit, v, groups)) + 0 * unit[groups.index]
    effects = Groups.of(samples.effect)
    # A sample that cannot be pooled leaves the pool as its effect's last one left it.
    at = np.where(effects.running_sum(poolable) > 0, np.cumsum(poolable) - 1, -1)
    multiplied = effects.running_sum(~np.isnan(samples.log_lr))
    return _read(
        np.where(multiplied > 0, effects.running_sum(np.nan_to_num(samples.log_lr)), np.nan),
        multiplied,
        _take_pooled(pool_running(y, v, groups), at),
        _take(log_bf, at),
        (effects.running_sum(samples.y > 0) > 0) & (effects.running_sum(samples.y < 0) > 0),
    )


def _usable_unit(unit: Floats, v: Floats, groups: Groups) -> Floats:
    """Any unit of the right order, for the groups whose Bayes factor is then discarded."""
    return np.where(np.isnan(unit), np.sqrt(groups.min(v)), unit)


def _read(
    log_lr: Floats, multiplied: Ints, pooled: Pooled, log_bf: Floats, both_signs: Bools
) -> Cumulative:
    readings = np.where(
        np.isnan(log_bf),
        reading.from_product(log_lr, multiplied),
        reading.from_pooled(log_bf, pooled, both_signs),
    )
    return Cumulative(log_lr, multiplied, pooled, log_bf, readings)


def _take(values: Floats, at: Ints) -> Floats:
    return np.append(values, np.nan)[at]


def _take_pooled(pooled: Pooled, at: Ints) -> Pooled:
    names = [field.name for field in dataclasses.fields(Pooled) if field.name != "k"]
    values = {name: _take(getattr(pooled, name), at) for name in names}
    return Pooled(k=np.append(pooled.k, 0)[at], **values)
