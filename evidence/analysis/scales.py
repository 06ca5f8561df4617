"""Putting each effect's results on the one scale on which they are pooled."""

from dataclasses import dataclass

import numpy as np

from evidence.analysis.holdings import RAW_COLUMNS, Holdings, Objects, Reason
from evidence.records.metrics import DZ, METRICS, RAW, G
from evidence.stats.arrays import Bools, Floats

_NO_SIZE = Reason("no-size", "has no signed effect size")
_NO_DIFFERENCE = Reason("no-raw-difference", "has no difference in raw units")
_NO_CORRELATION = Reason(
    "no-correlation",
    "is a d_z, of one sample or of pairs with no correlation, so it cannot join a g",
)


@dataclass(frozen=True)
class Scaled:
    metric: Objects  # per effect, a key of METRICS; None where nothing can be pooled
    y: Floats  # per result; NaN where it cannot join the pool
    v: Floats
    converted: Objects  # per result: the metric that it was converted from, or None
    unpooled: Objects  # per result: the `Reason` that it cannot join the pool, or None


def standardise(holdings: Holdings, counted: Bools) -> Scaled:
    """Each effect keeps its results' metric if they share one, and otherwise takes g.

    Standardised results come before those in other units, which cannot be converted.
    """
    own, effect = holdings["metric"], holdings.effect
    y, v = holdings.numbers("estimate"), holdings.numbers("variance")
    raw_score = holdings.numbers("g_raw_score"), holdings.numbers("g_raw_score_variance")
    of = {metric: own == metric for metric in METRICS}
    size = len(holdings.effects["id"])
    has = {m: np.bincount(effect[where & counted], minlength=size) > 0 for m, where in of.items()}
    metric = np.full(size, None, object)
    for name in reversed(METRICS):
        metric[has[name]] = name
    standardised = [each for each in METRICS.values() if each.unit]
    metric[sum(has[each.key].astype(int) for each in standardised) > 1] = G.key

    target = metric[effect]
    converted, unpooled = np.full((2, len(y)), None, object)
    to_g = target == G.key
    for each in standardised:
        if each is not G and (rows := of[each.key] & to_g).any():
            with np.errstate(over="ignore"):
                y[rows], v[rows] = (
                    (x[rows] for x in raw_score)
                    if each is DZ
                    else (each.to_d(y[rows]), each.d_variance(y[rows], v[rows]))
                )
            converted[rows] = each.key
    usable = np.isfinite(y + v) & ((own == target) | converted.astype(bool))
    for key, rows in of.items():
        reason = Reason("other-scale", f"is a {METRICS[key].name}, which the others are not")
        unpooled[rows & ~usable] = reason
    unpooled[of[DZ.key] & to_g & ~usable] = _NO_CORRELATION
    unpooled[~own.astype(bool)] = _NO_SIZE
    converted[~usable] = None
    y, v = np.where(usable, y, np.nan), np.where(usable, v, np.nan)
    return Scaled(metric, y, v, converted, unpooled)


def keep_raw(holdings: Holdings, counted: Bools) -> Scaled:
    """The differences in their own units. The holdings need `RAW_COLUMNS`."""
    y, v = (holdings.numbers(name) for name in RAW_COLUMNS)
    metric = np.full(len(holdings.effects["id"]), None, object)
    metric[holdings.effect[counted & ~np.isnan(y)]] = RAW.key
    return Scaled(metric, y, v, np.full(len(y), None, object), _NO_DIFFERENCE.where(np.isnan(y)))
