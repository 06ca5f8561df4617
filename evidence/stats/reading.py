"""The rule that turns an effect's evidence into one of five readings."""

import math

import numpy as np
from numpy.typing import NDArray

from evidence.stats.arrays import Bools, Floats, Ints
from evidence.stats.pooling import Pooled

CLEAR = math.log(3)
STRONG = math.log(10)
READINGS = np.array(["inconclusive", "no effect", "mixed", "effect", "opposite effect"], object)
_INCONCLUSIVE, _NO_EFFECT, _MIXED, _EFFECT, _OPPOSITE = range(len(READINGS))


def from_pooled(log_bf: Floats, pooled: Pooled, both_signs: Bools) -> NDArray[np.object_]:
    """The reading that rests on the pooled Bayes factor."""
    covers_zero = (pooled.ci_low <= 0) & (pooled.ci_high >= 0)
    cases = [log_bf <= -CLEAR, ~(log_bf >= CLEAR), covers_zero & both_signs, pooled.estimate < 0]
    return READINGS.take(np.select(cases, [_NO_EFFECT, _INCONCLUSIVE, _MIXED, _OPPOSITE], _EFFECT))


def from_product(log_lr: Floats, samples: Ints) -> NDArray[np.object_]:
    """The reading where nothing can be pooled.

    A product pays for a parameter in every sample, so many small studies of a real effect
    multiply to "no effect". It is believed on that side only for a single sample.
    """
    # A published ratio of exactly 3 must not fall short by a rounding error.
    clear = CLEAR - 1e-12
    cases = [log_lr >= clear, (log_lr <= -clear) & (samples == 1)]
    return READINGS.take(np.select(cases, [_EFFECT, _NO_EFFECT], _INCONCLUSIVE))
