"""Putting each effect's results on the one scale on which they are pooled."""

from dataclasses import dataclass

import numpy as np

from evidence.analysis.holdings import Holdings, Objects
from evidence.records.notation import METRIC_NAMES
from evidence.stats import effect_sizes
from evidence.stats.arrays import Bools, Floats

RAW_COLUMNS = ("difference", "difference_variance")
_TO_G = {"z": effect_sizes.d_from_fisher_z, "log-odds": effect_sizes.d_from_log_odds}
_NO_SIZE = "has no signed effect size"
_NO_CORRELATION = "is a d_z, of one sample or of pairs with no correlation, so it cannot join a g"


@dataclass(frozen=True)
class Scaled:
    metric: Objects  # per effect; None where nothing can be pooled
    y: Floats  # per result; NaN where it cannot join the pool
    v: Floats
    converted: Objects  # per result: the metric that it was converted from, or None
    unpooled: Objects  # per result: why it cannot join the pool, or None


def standardise(holdings: Holdings, counted: Bools) -> Scaled:
    """Each effect keeps its results' metric if they share one, and otherwise takes g.

    Standardised results come before those in other units, which cannot be converted.
    """
    own, effect = holdings["metric"], holdings.effect
    y, v = holdings.numbers("estimate"), holdings.numbers("variance")
    raw_score = holdings.numbers("g_raw_score"), holdings.numbers("g_raw_score_variance")
    of = {metric: own == metric for metric in METRIC_NAMES}
    size = len(holdings.effects["id"])
    has = {m: np.bincount(effect[where & counted], minlength=size) > 0 for m, where in of.items()}
    metric = np.full(size, None, object)
    for name in reversed(METRIC_NAMES):
        metric[has[name]] = name
    metric[sum(has[name].astype(int) for name in effect_sizes.UNITS) > 1] = "g"

    target = metric[effect]
    converted, unpooled = np.full((2, len(y)), None, object)
    to_g = target == "g"
    for name in ("dz", *_TO_G):
        rows = of[name] & to_g
        with np.errstate(over="ignore"):
            y[rows], v[rows] = (
                _TO_G[name](y[rows], v[rows]) if name in _TO_G else (x[rows] for x in raw_score)
            )
        converted[rows] = name
    usable = np.isfinite(y + v) & ((own == target) | converted.astype(bool))
    for name, rows in of.items():
        unpooled[rows & ~usable] = f"is a {METRIC_NAMES[name]}, which the others are not"
    unpooled[of["dz"] & to_g & ~usable] = _NO_CORRELATION
    unpooled[~own.astype(bool)] = _NO_SIZE
    converted[~usable] = None
    y, v = np.where(usable, y, np.nan), np.where(usable, v, np.nan)
    return Scaled(metric, y, v, converted, unpooled)


def keep_raw(holdings: Holdings, counted: Bools) -> Scaled:
    """The differences in their own units. The holdings need `RAW_COLUMNS`."""
    y, v = (holdings.numbers(name) for name in RAW_COLUMNS)
    metric = np.full(len(holdings.effects["id"]), None, object)
    metric[holdings.effect[counted & ~np.isnan(y)]] = "raw"
    converted, unpooled = np.full((2, len(y)), None, object)
    unpooled[np.isnan(y)] = "has no difference in raw units"
    return Scaled(metric, y, v, converted, unpooled)
