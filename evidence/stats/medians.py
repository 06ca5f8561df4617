"""A normal sample's mean and SD from its median with its quartiles, its range or both.

The means are those of Luo et al. (2018), the SDs those of Wan et al. (2014) and, for all five
numbers, Shi et al. (2020), and the test of skew is that of Shi et al. (2023), as in metafor.
"""

from typing import NamedTuple

import numpy as np
from scipy.special import ndtri

from evidence.stats.arrays import Bools, Floats


class Normal(NamedTuple):
    mean: Floats
    sd: Floats
    skewed: Bools  # whether symmetry is rejected at the 5% level


def from_quartiles(q1: Floats, median: Floats, q3: Floats, n: Floats) -> Normal:
    mean = median + (0.7 + 0.39 / n) * ((q1 + q3) / 2 - median)
    sd = (q3 - q1) / (2 * ndtri((0.75 * n - 0.125) / (n + 0.25)))
    return Normal(mean, sd, _lopsided(q1, median, q3) >= 2.65 / np.sqrt(n) - 6 / n**2)


def from_range(low: Floats, median: Floats, high: Floats, n: Floats) -> Normal:
    mean = median + 4 / (4 + n**0.75) * ((low + high) / 2 - median)
    sd = (high - low) / (2 * ndtri((n - 0.375) / (n + 0.25)))
    return Normal(mean, sd, _lopsided(low, median, high) >= 1 / np.log(n + 9) + 2.5 / (n + 1))


def from_five(
    low: Floats, q1: Floats, median: Floats, q3: Floats, high: Floats, n: Floats
) -> Normal:
    mean = median + 2.2 / (2.2 + n**0.75) * ((low + high) / 2 - median)
    mean += (0.7 - 0.72 / n**0.55) * ((q1 + q3) / 2 - median)
    weight = 1 / (1 + 0.07 * n**0.6)
    sd = weight * from_range(low, median, high, n).sd
    sd += (1 - weight) * from_quartiles(q1, median, q3, n).sd
    outer = 2.65 * np.log(0.6 * n) / np.sqrt(n) * _lopsided(low, median, high)
    skew = np.fmax(outer, _lopsided(q1, median, q3))
    return Normal(mean, sd, skew >= 3 / np.sqrt(n) - 40 / n**3)


def _lopsided(low: Floats, median: Floats, high: Floats) -> Floats:
    return np.abs((low + high - 2 * median) / (high - low))
