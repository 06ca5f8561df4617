"""The scales on which effect sizes are stored and pooled, and all that depends on the scale."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, NamedTuple

from evidence.records.notation import alike, bracketed, magnitude, number, to_decimals


class Link(NamedTuple):
    """From a size as people read it to the pooling scale, and back."""

    forward: Callable[[float], float]
    back: Callable[[float], float]


IDENTITY = Link(float, float)
FISHER = Link(lambda r: math.atanh(r) if abs(r) < 1 else math.nan, math.tanh)
LOG = Link(math.log, lambda y: math.exp(y) if y < 709 else math.inf)
LOGIT = Link(
    lambda p: math.log(p / (1 - p)) if 0 < p < 1 else math.nan,
    lambda y: math.exp(min(y, 0)) / (1 + math.exp(-abs(y))),
)
_LOGISTIC_SD = math.pi / math.sqrt(3)


@dataclass(frozen=True)
class Metric:
    """One scale. `key` is what the ledger and JSON hold; `METRICS[key]` gives the rest."""

    key: str
    name: str  # of a size on the pooling scale
    shown: str  # of the same size as people read it, after `back`
    link: Link = IDENTITY
    unit: float | None = None  # the size of one d, which scales the priors; None if there is none
    usual_unit: float | None = None  # scales the priors where sizes cannot be converted to a d
    has_null: bool = True  # whether 0 on the pooling scale means no effect
    design: str | None = None  # of a planned study whose size is on this scale
    label: str = ""  # on an axis, if more than `shown`
    parameter: str = ""  # on an axis of the population's size, if not the `label`
    conversion: str = ""  # how a result is converted to join a pool of g
    # The words of an APA paragraph, where *stars* mark italics and _bars_ a subscript.
    apa_symbol: str = ""
    apa_noun: str = "estimate"  # "The pooled ... was"
    apa_sizes: str = ""  # "Effect sizes were expressed as ..."
    apa_converted: str = ""  # "Results given as ... were converted"
    apa_scale: str = ""  # "τ = 0.1 on ... scale", where that is not the scale that people read
    apa_priors: str = ""  # "both priors' scales were ...", where the effect states no unit

    @property
    def transformed(self) -> bool:
        return self.link is not IDENTITY

    @property
    def is_ratio(self) -> bool:
        return self.link is LOG

    def prior_unit(self, stated: float | None) -> float | None:
        """The size of one d for the priors, given the `unit` that the effect states, if any."""
        return (self.unit or stated or self.usual_unit) if self.has_null else None

    def back(self, size: float) -> float:
        """A size on the pooling scale as people read it; infinite if a ratio overflows."""
        return self.link.back(size)

    def to_d(self, size: Any) -> Any:
        """A size, or an array of them, as the d of two equal groups. It needs a `unit`."""
        return size / self.unit

    def d_variance(self, size: Any, variance: Any) -> Any:
        """The variance of `to_d`, by the delta method."""
        return variance / (self.unit or math.nan) ** 2

    def from_d(self, d: float, unit: float | None = None) -> float:
        """The inverse of `to_d`. An effect's `unit` serves where the scale has none; else NaN."""
        return d * (self.unit or unit or math.nan)

    def from_raw(self, size: float) -> float:
        """A size stated as raw, on the pooling scale: a ratio is stated as its log already."""
        return size if self.is_ratio else self.link.forward(size)

    def written(self, estimate: float, low: float, high: float) -> list[str]:
        """A size and its interval's ends as people read them, with the same decimals."""
        values = (estimate, low, high)
        if self.is_ratio and not all(-4.6 < value < 9.2 for value in values):  # 0.01 to 10,000
            return list(map(magnitude, values))
        estimate, low, high = map(self.back, values)
        if self.link is LOGIT:  # Two digits of the distance from 0 or 1, whichever is nearer.
            nearest = max(min(estimate, 1 - estimate, high - low), 1e-12)
            decimals = max(2, 1 - math.floor(math.log10(nearest)))
            return [f"{value:.{decimals}f}" for value in (estimate, low, high)]
        return alike(estimate, low, high, null=self.back(0), bounded=self.link is FISHER)

    def point(self, size: float) -> str:
        """One size as people read it, to three digits."""
        if self.is_ratio and abs(size) > 6.9:  # beyond 0.001 to 1,000
            return magnitude(size)
        if self.link is FISHER and abs(size) > 3:  # Three digits could round it to 1.
            return self.written(size, size, size)[0]
        return number(self.back(size), 3)

    def phrase(self, estimate: float, low: float, high: float, sign: str = " = ") -> str:
        """Such as "odds ratio = 1.52 [1.10, 2.09]"."""
        return f"{self.shown}{sign}{bracketed(self.written(estimate, low, high))}"

    def in_column(self, ends: tuple[float, float, float], decimals: int) -> str:
        """A size and its interval as people read them, with at least its column's decimals."""
        return bracketed(to_decimals(list(map(self.back, ends)), self.written(*ends), decimals))

    @property
    def null_word(self) -> str:
        return "1" if self.is_ratio else "zero"


class _FisherZ(Metric):
    """d = 2r/√(1 - r²) = 2 sinh z (Borenstein et al. 2009), which is not linear in z."""

    def to_d(self, size: Any) -> Any:
        import numpy as np

        return 2 * np.sinh(size)

    def d_variance(self, size: Any, variance: Any) -> Any:
        return (4 + self.to_d(size) ** 2) * variance

    def from_d(self, d: float, unit: float | None = None) -> float:
        return math.asinh(d / 2)


G = Metric(
    "g",
    "g",
    "g",
    unit=1.0,
    design="between",
    label="Standardised difference (Hedges' g)",
    parameter="Standardised difference (δ)",
    apa_symbol="*g*",
    apa_sizes="Hedges' *g* (Hedges, 1981)",
)
DZ = Metric(
    "dz",
    "g_z",
    "g_z",
    unit=1.0,
    design="within",
    label="Standardised paired difference (g_z)",
    parameter="Standardised paired difference (δ_z)",
    conversion="on the raw-score scale",
    apa_symbol="*g*_z_",
    apa_sizes="the mean difference (between paired scores, or from a test value) divided by the "
    "standard deviation of the differences, corrected for bias (*g*_z_; Hedges, 1981)",
    apa_converted="paired differences (standardised by the raw scores' standard deviation)",
)
Z = _FisherZ(
    "z",
    "Fisher's z",
    "r",
    FISHER,
    unit=0.5,
    design="correlation",
    label="Correlation (r)",
    conversion="as 2r/√(1 - r²)",
    apa_symbol="*r*",
    apa_sizes="Fisher's *z*, and are reported as correlations",
    apa_converted="correlations (Borenstein et al., 2009)",
    apa_scale="Fisher's *z*",
    apa_priors="halved for Fisher's *z*",
)
LOG_ODDS = Metric(
    "log-odds",
    "log odds ratio",
    "odds ratio",
    LOG,
    unit=_LOGISTIC_SD,  # (Hasselblad & Hedges 1995)
    conversion="times √3/π",
    apa_symbol="*OR*",
    apa_sizes="log odds ratios, and are reported as odds ratios",
    apa_converted="log odds ratios (Borenstein et al., 2009)",
    apa_scale="the log odds",
    apa_priors="multiplied by π/√3",
)
# With rare events, odds, risk and hazard ratios coincide. They share a unit, so that a trial's
# Bayes factor does not depend on which one it printed. Only the first converts to a d.
LOG_RR, LOG_HR = (
    Metric(
        key,
        f"log {kind} ratio",
        f"{kind} ratio",
        LOG,
        usual_unit=_LOGISTIC_SD,
        apa_symbol=symbol,
        apa_sizes=f"log {kind} ratios, and are reported as {kind} ratios",
        apa_scale=f"the log {kind}",
        apa_priors="multiplied by π/√3",
    )
    for key, kind, symbol in (("log-rr", "risk", "*RR*"), ("log-hr", "hazard", "*HR*"))
)
RISK_DIFFERENCE = Metric(
    "risk-difference",
    "risk difference",
    "risk difference",
    apa_noun="risk difference",
    apa_sizes="risk differences",
)
# A change holds whatever time alone would have done, so it does not join comparisons of groups.
CHANGE = Metric(
    "change",
    "standardised change",
    "standardised change",
    usual_unit=1.0,
    label="Change without a control (pretest SDs)",
    apa_noun="standardised change",
    apa_sizes="the mean change divided by the pretest standard deviation, corrected for bias "
    "(Becker, 1988)",
)
PROPORTION = Metric(
    "logit",
    "logit",
    "proportion",
    LOGIT,
    has_null=False,
    label="Proportion",
    apa_noun="proportion",
    apa_sizes="logits, and are reported as proportions",
    apa_scale="the logit",
)
LOG_RATIO = Metric(
    "log-ratio",
    "log ratio",
    "ratio",
    LOG,
    apa_noun="ratio",
    apa_sizes="log ratios, and are reported as ratios",
    apa_scale="the log",
)
RAW = Metric(
    "raw",
    "raw difference",
    "raw difference",
    apa_noun="difference",
    apa_sizes="differences in the units of the measure",
)
# Where an effect's results cannot share a scale, the earliest here is pooled.
_ALL = (G, DZ, Z, LOG_ODDS, CHANGE, LOG_RR, LOG_HR, LOG_RATIO, RISK_DIFFERENCE, RAW, PROPORTION)
METRICS = {metric.key: metric for metric in _ALL}
# Ratios as they are printed, and the scales of their logs.
RATIOS = {"odds-ratio": LOG_ODDS, "risk-ratio": LOG_RR, "hazard-ratio": LOG_HR}
# What an effect's counts can be pooled as.
COUNTS_AS = {"odds-ratio": LOG_ODDS, "risk-ratio": LOG_RR, "risk-difference": RISK_DIFFERENCE}


def lacks_null(keys: Any) -> Any:
    """Whether a metric's key, or each in an array of them, is of a scale with no "no effect"."""
    return keys == PROPORTION.key


def written_as(name: str, estimate: float, low: float, high: float) -> list[str]:
    """A size that is already as people read it. `name` tells a ratio or a correlation."""
    is_ratio = any(metric.is_ratio and metric.shown == name for metric in _ALL)
    return alike(estimate, low, high, null=float(is_ratio), bounded=name in ("r", "partial r"))
