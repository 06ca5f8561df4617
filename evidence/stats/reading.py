"""The rule that turns an effect's Bayes factors into one of six readings."""

import math
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from evidence.stats.arrays import Bools, Floats, Ints

CLEAR = math.log(3)
STRONG = math.log(10)
READINGS = ("effect", "opposite effect", "no effect", "unconfirmed", "mixed", "inconclusive")
# In place of a reading, where the estimates are of something that has no null, as a proportion.
ESTIMATE_ONLY = "estimate only"

# The rows of the rule, in order: the reading, and the field of `Factors` that decides it.
RULE = (
    ("no effect", "log_bf_pooled"),
    ("inconclusive", "log_bf_pooled"),
    ("opposite effect", "log_bf"),
    ("effect", "log_bf"),
    ("no effect", "log_bf"),
    ("unconfirmed", "log_bf_face"),
    ("unconfirmed", "log_bf_bias"),
    ("mixed", "log_bf_varies"),
    ("inconclusive", "log_bf"),
)


@dataclass(frozen=True, eq=False)
class Factors:
    """All that the reading needs, for each effect or for each step. Bayes factors are logs."""

    log_bf: Floats  # an effect against none, each averaged over the accounts
    log_bf_face: Floats  # the same if nothing is selected
    log_bf_bias: Floats  # the other nine accounts against that one
    log_bf_varies: Floats  # τ > 0 against τ = 0 at face value, over both models of μ
    log_bf_pooled: Floats  # as `pooled_log_bf`
    log_bf_unselected: Floats  # the pooled one of the unselected samples; NaN if there are none
    negative: Bools  # whether the adjusted estimate is below zero, where `log_bf` ≥ ln 3
    exposed: Ints  # how many samples are exposed


class Readings(NamedTuple):
    """Each reading, the name of the field of `Factors` that decided it, and that field's value."""

    reading: NDArray[np.object_]
    decided_by: NDArray[np.object_]
    log_bf: Floats


def rule_row(factors: Factors) -> Ints:
    """The first row of `RULE` that applies."""
    applies = [
        factors.log_bf_pooled <= -CLEAR,
        ~(factors.log_bf_pooled >= CLEAR),
        (factors.log_bf >= CLEAR) & factors.negative,
        factors.log_bf >= CLEAR,
        (factors.log_bf <= -CLEAR) & (factors.log_bf_unselected <= -CLEAR),
        factors.log_bf_face >= CLEAR,
        factors.log_bf_bias >= CLEAR,
        factors.log_bf_varies >= CLEAR,
    ]
    return np.select(applies, list(range(len(applies))), len(applies))


def read(factors: Factors) -> Readings:
    """The reading of each effect or step."""
    row, (readings, names) = rule_row(factors), np.array(RULE, dtype=object).T
    log_bf = np.choose(row, [getattr(factors, name) for name in names])
    return Readings(readings[row], names[row], log_bf)


def from_product(log_lr: Floats, samples: Ints) -> NDArray[np.object_]:
    """The reading where nothing can be pooled.

    A product pays for a parameter in every sample, so many small studies of a real effect
    multiply to "no effect". It is believed on that side only for a single sample.
    """
    # A published ratio of exactly 3 must not fall short by a rounding error.
    clear = CLEAR - 1e-12
    cases = [log_lr >= clear, (log_lr <= -clear) & (samples == 1)]
    return np.select(cases, ["effect", "no effect"], "inconclusive").astype(object)
