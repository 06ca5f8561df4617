"""A stopping rule on the likelihood ratios of +δ and of -δ to no effect.

If there is no effect, the mean of the two is a martingale of mean 1, so it ever reaches k with
probability at most 1/k (Ville's inequality). If the effect is δ, no effect over δ is such a
martingale, and a larger effect only lowers it. The rule stops against an effect when no effect
beats both signs, which is rarer still. The reciprocal of the mean would give only 2/k.
"""

from typing import NamedTuple

import numpy as np

from evidence.stats.arrays import Floats, Ints
from evidence.stats.replication import log_e_value

OUTCOMES = (None, "for", "against", "max-n")


class Looks(NamedTuple):
    """After each sample: the two statistics, and the index in `OUTCOMES` of the limit reached."""

    log_for: Floats
    log_against: Floats
    outcome: Ints


def looks(
    positive: Floats,
    negative: Floats,
    n: Floats,
    stop_for: float,
    stop_against: float,
    max_n: float,
) -> Looks:
    """From each sample's log ratios and size, along the last axis. Infinity is no limit."""
    positive, negative, n = (np.cumsum(each, axis=-1) for each in (positive, negative, n))
    log_for, log_against = log_e_value(positive, negative), -np.maximum(positive, negative)
    reached = [log_for >= np.log(stop_for), log_against >= np.log(stop_against), n >= max_n]
    return Looks(log_for, log_against, np.select(np.broadcast_arrays(*reached), [1, 2, 3], 0))
