"""The rule that turns an effect's Bayes factors into one of six readings."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from evidence.stats.adjusted import Factors
from evidence.stats.arrays import Floats, Ints
from evidence.stats.reading import CLEAR

READINGS = ("effect", "opposite effect", "no effect", "unconfirmed", "mixed", "inconclusive")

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
