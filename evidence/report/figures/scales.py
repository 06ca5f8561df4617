"""Axes of effect sizes. A size is placed on its pooled scale, and labelled as people read it."""

import math
from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
from matplotlib.ticker import MaxNLocator

from evidence.records.metrics import FISHER, LOGIT, METRICS, Metric
from evidence.records.notation import most_decimals
from evidence.report.figures import lettering
from evidence.report.figures.sheet import SMALL, Ticks
from evidence.stats.arrays import Floats

Limits = tuple[float, float]


@dataclass(frozen=True)
class Scale:
    key: str
    decimals: int = 0  # the fewest to write

    @property
    def metric(self) -> Metric:
        return METRICS[self.key]

    @property
    def label(self) -> str:
        return self.metric.label or self.metric.shown.capitalize()

    def fitting(self, column: Iterable[tuple[float, float, float] | None]) -> "Scale":
        """The scale that writes all these intervals with the same decimals."""
        return Scale(self.key, most_decimals(self.metric.written(*row) for row in column if row))

    def interval(self, estimate: float, low: float, high: float) -> str:
        return minus(self.metric.in_column((estimate, low, high), self.decimals))

    def range(self, low: float, high: float) -> str:
        return self.interval(low, low, high).partition(" ")[2]

    def point(self, value: float) -> str:
        return minus(self.metric.point(value))

    def ticks(self, limits: Limits, room: float) -> Ticks:
        """As many round values as fit side by side in so many points."""
        for most in range(max(2, int(room / 32)), 0, -1):
            ticks = self._ticks(limits, most)
            gaps = np.diff([at for at, _ in ticks]) * room / (limits[1] - limits[0])
            if all(gaps > max((lettering.width(t, SMALL) for _, t in ticks), default=0) + 4):
                break
        return ticks

    def _ticks(self, limits: Limits, most: int) -> Ticks:
        if self.metric.link is FISHER:
            return _correlation_ticks(limits, most)
        if self.metric.link is LOGIT:
            return _proportion_ticks(limits, most)
        if not self.metric.is_ratio:
            return round_ticks(limits, most)
        low, high = (limit / math.log(10) for limit in limits)
        if high - low < 0.8:
            return [(math.log(x), text) for x, text in round_ticks((10**low, 10**high), most) if x]
        powers = [power for power, _ in round_ticks((low, high), most, whole=True)]
        if 3 * (high - low) <= most + 2:
            decades = range(math.floor(low), math.ceil(high))
            powers = [decade + math.log10(lead) for decade in decades for lead in (1, 2, 5)]
        return [(p * math.log(10), power_of_ten(p)) for p in powers if low <= p <= high]


def _correlation_ticks(limits: Limits, most: int) -> Ticks:
    """Fisher's z stretches the correlations near 1, so even steps of r would leave them bare."""
    if max(map(abs, limits)) <= 1.1:
        rounded = round_ticks((FISHER.back(limits[0]), FISHER.back(limits[1])), most)
        return [(FISHER.forward(r), text) for r, text in rounded if abs(r) < 1]
    chosen: dict[float, str] = {}
    gap = (limits[1] - limits[0]) / (2 * most)
    for size in (0, 0.5, 0.9, 0.99, 0.999, 0.9999, 0.8, 0.95, 0.2):
        for r in (size, -size):
            z = FISHER.forward(r)
            if limits[0] <= z <= limits[1] and all(abs(z - other) > gap for other in chosen):
                chosen[z] = minus(str(r))
    return sorted(chosen.items())


def _proportion_ticks(limits: Limits, most: int) -> Ticks:
    """The roundest proportions that are well apart on the logit scale."""
    chosen: dict[float, str] = {}
    gap = (limits[1] - limits[0]) / (most + 1)
    for size in (0.5, *(10.0**-power for power in range(1, 7)), 0.2, 0.05, 0.3, 0.02, 0.4):
        for p in (size, 1 - size):
            y = LOGIT.forward(p)
            if limits[0] <= y <= limits[1] and all(abs(y - other) > gap for other in chosen):
                chosen[y] = f"{p:f}".rstrip("0")
    return sorted(chosen.items())


def round_ticks(limits: Limits, most: int, *, whole: bool = False) -> Ticks:
    low, high = sorted(limits)
    locator = MaxNLocator(most, steps=[1, 2, 5, 10], integer=whole, min_n_ticks=1 if whole else 2)
    values = np.asarray(locator.tick_values(low, high))
    decimals = 0 if whole else max(0, -math.floor(math.log10(values[1] - values[0]) + 1e-9))
    plain = decimals < 6 and max(abs(low), abs(high)) < 1e7
    return [
        (x, minus(f"{round(x, decimals) + 0.0:,.{decimals}f}" if plain else f"{x + 0.0:.8g}"))
        for x in values.tolist()
        if low <= x <= high
    ]


def power_of_ten(power: float) -> str:
    return f"{10**power:,.6g}" if -4 <= power <= 5 else f"1e{power:.0f}"


def minus(numbers: str) -> str:
    return numbers.replace("-", "−")


def padded(low: float, high: float, share: float = 0.05) -> Limits:
    pad = share * (high - low) or abs(high) / 10 or 1
    return float(low - pad), float(high + pad)


def ordinary(spreads: Floats) -> float:
    """The largest spread to make room for. Beyond it, one interval would flatten the rest."""
    return float(6 * np.quantile(spreads, 0.75, method="lower"))


def limits_for(estimates: Floats, halves: Floats, *also: float) -> Limits:
    """Room for zero, `also`, and every interval that is not far wider than the others."""
    most = ordinary(halves)
    usual = halves <= most
    low = min(0, *also, (estimates - halves)[usual].min())
    high = max(0, *also, (estimates + halves)[usual].max())
    # The estimate of a wide interval still gets a place, if that costs the rest little.
    span = high - low
    near = estimates[(estimates > low - span) & (estimates < high + span)]
    return padded(min(low, near.min()), max(high, near.max()))
