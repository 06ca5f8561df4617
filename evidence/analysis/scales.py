"""Putting each effect's results on the one scale on which they are pooled."""

from dataclasses import dataclass

import numpy as np

from evidence.analysis.holdings import RAW_COLUMNS, Holdings, Objects, Reason
from evidence.records.metrics import DZ, METRICS, RAW, G
from evidence.stats.arrays import Bools, Floats

_NO_SIZE = Reason("no-size", "has no signed effect size")
_NO_SD = {
    "mixed": Reason(
        "no-size",
        "is from a mixed design, with no SD of the scores to standardise by; amend it with the "
        "pre-post means, or with the data and a contrast",
    ),
    "multilevel": Reason(
        "no-size", "is a mixed model's test; amend it with the coefficient and the scores' SD"
    ),
}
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

    @property
    def other_scale(self) -> Bools:
        """The results that have an effect size, but not one on the scale of their pool."""
        found = np.isnan(self.y)
        reasons = self.unpooled[found]
        sizeless = None, _NO_SIZE, _NO_DIFFERENCE, *_NO_SD.values()
        found[found] = [each not in sizeless for each in reasons]
        return found


def standardise(holdings: Holdings, counted: Bools, anchors: Bools | None = None) -> Scaled:
    """Put each effect on the scale that keeps most of its samples.

    That is one of its results' metrics, or g, to which the standardised ones are converted.
    A scale that keeps one of the `anchors` and another sample comes before any that does not.
    """
    own, effect = holdings["metric"], holdings.effect
    y, v = holdings.numbers("estimate"), holdings.numbers("variance")
    of = {key: own == key for key in METRICS.keys() & set(own)}
    g, g_variance = _as_g(holdings, of, y, v)
    joins = {key: rows & np.isfinite(y + v) for key, rows in of.items()}
    joins[G.key] = np.isfinite(g + g_variance)
    metric = _choose(holdings, counted, of, joins, anchors)

    target = metric[effect]
    usable = np.zeros(len(y), bool)
    unpooled = _NO_SIZE.where(sizeless := ~own.astype(bool))
    if sizeless.any():
        unpooled[sizeless] = [_NO_SD.get(each, _NO_SIZE) for each in holdings["design"][sizeless]]
    for key in set(metric) - {None}:
        rows = target == key
        usable |= rows & joins[key]
        for other in of:
            unpooled[rows & of[other]] = _reason(other, key)
    unpooled[usable] = None
    converted = usable & (own != target)
    y, v = (
        np.where(converted, as_g, np.where(usable, x, np.nan))
        for x, as_g in ((y, g), (v, g_variance))
    )
    return Scaled(metric, y, v, np.where(converted, own, np.array(None)), unpooled)


def _as_g(holdings: Holdings, of: dict[str, Bools], y: Floats, v: Floats) -> tuple[Floats, Floats]:
    """Each result as a g with its variance, or NaN where it cannot be converted."""
    g, variance = np.full((2, len(y)), np.nan)
    for key, rows in of.items():
        each = METRICS[key]
        if each is DZ:
            g[rows] = holdings.numbers("g_raw_score")[rows]
            variance[rows] = holdings.numbers("g_raw_score_variance")[rows]
        elif each.unit:
            with np.errstate(over="ignore"):
                g[rows], variance[rows] = each.to_d(y[rows]), each.d_variance(y[rows], v[rows])
    return g, variance


def _choose(
    holdings: Holdings,
    counted: Bools,
    of: dict[str, Bools],
    joins: dict[str, Bools],
    anchors: Bools | None,
) -> Objects:
    """Each effect's metric. Of two that keep as many samples, the earlier in METRICS."""
    size = len(holdings.effects["id"])

    def has(rows: Bools) -> Bools:
        return np.bincount(holdings.effect[rows & counted], minlength=size) > 0

    # Results are converted only to join those of another metric.
    sources = sum(has(rows & joins[G.key]) * (1 + (key == G.key)) for key, rows in of.items())
    offered = {key: has(rows) for key, rows in of.items()} | {G.key: np.asarray(sources > 1)}
    contested = (sum(offered.values()) > 1 + np.zeros(size))[holdings.effect] & counted
    sample = holdings.sample
    metric, most = np.full(size, None, object), np.full(size, -1)
    for key in (key for key in METRICS if key in offered):
        rows = np.flatnonzero(joins[key] & contested)
        first = rows[np.unique(sample[rows], return_index=True)[1]]
        kept = np.bincount(holdings.effect[first], minlength=size)
        if anchors is not None:
            kept += len(holdings) * (has(joins[key] & anchors) & has(joins[key] & ~anchors))
        better = offered[key] & (kept > most)
        metric[better], most[better] = key, kept[better]
    return metric


def _reason(own: str, target: str) -> Reason:
    if (own, target) == (DZ.key, G.key):
        return _NO_CORRELATION
    names = METRICS[own].name, METRICS[target].name
    return Reason("other-scale", "is a {}, which cannot join a {}".format(*names))


def nothing_raw(effect: str) -> str:
    return f'No result of "{effect}" has a difference in raw units. Leave out `raw`.'


def keep_raw(holdings: Holdings, counted: Bools) -> Scaled:
    """The differences in their own units. The holdings need `RAW_COLUMNS`."""
    y, v = (holdings.numbers(name) for name in RAW_COLUMNS)
    metric = np.full(len(holdings.effects["id"]), None, object)
    metric[holdings.effect[counted & ~np.isnan(y)]] = RAW.key
    return Scaled(metric, y, v, np.full(len(y), None, object), _NO_DIFFERENCE.where(np.isnan(y)))
