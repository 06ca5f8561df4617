"""The design and the effect size that a plan is for, from what was stated and what is held."""

import math
from dataclasses import dataclass
from typing import Self

import numpy as np

from evidence.analysis.samples import Samples
from evidence.errors import InputError
from evidence.records import values
from evidence.records.fields import FIELDS, checked
from evidence.records.metrics import DZ, G, Metric, Z
from evidence.records.notation import number

ASK_FOR_SMALLEST = (
    "The pooled estimate is uncertain, and often too large. To plan for the smallest size that "
    "matters, add that to the effect's description."
)
_LARGEST_SIZE = 20
_GIVE_A_SIZE = "Give a size: `d` for two groups, `dz` for pairs or one sample, or `r`."


class NoSizeError(Exception):
    """Why what the ledger holds of an effect gives no size to plan for."""


@dataclass(frozen=True)
class Stated:
    """`size` is on the scale `metric`; `pair_r` is the correlation of paired scores."""

    metric: Metric | None
    size: float | None
    design: str | None
    pair_r: float | None

    @classmethod
    def of(cls, d: object, dz: object, r: object, design: object) -> Self:
        chosen = FIELDS["design"].parse(design)
        if chosen == "mixed":
            raise InputError(
                "Plan one comparison of a mixed `design`: between for a group difference or an "
                "interaction, within for the repeated factor."
            )
        correlation = None if r is None else checked("r", values.correlation, r)
        sizes = {
            metric: checked(name, _size, given)
            for metric, name, given in (
                (DZ if chosen == "one-sample" else G, "d", d),
                (DZ, "dz", dz),
            )
            if given is not None
        }
        pair_r = correlation if chosen == "within" else None
        if correlation is not None and pair_r is None:
            sizes[Z] = Z.link.forward(checked("r", values.nonzero, correlation))
        if len(sizes) > 1 or (d is not None and dz is not None):
            raise InputError(
                "Give only one of `d`, `dz` and `r`. If `r` is the correlation of paired scores, "
                "give `design` within."
            )
        metric, size = next(iter(sizes.items()), (None, None))
        return cls(metric, size, None if chosen is None else str(chosen), pair_r)


@dataclass(frozen=True)
class Target:
    """`size` is a d, d_z or Fisher's z, as the design needs.

    `factor` puts the effect's pooled estimates on that scale, and is None if nothing can.
    """

    design: str
    size: float
    source: str
    factor: float | None
    remarks: tuple[str, ...]

    @property
    def metric(self) -> Metric:
        return _metric_of(self.design)


def target_of(stated: Stated, samples: Samples | None) -> Target:
    held = None if samples is None else samples.metric
    if samples is not None:
        samples.require_comparison("plan for")
    design = stated.design or (stated.metric or held or G).design or "between"
    remarks = []
    factor = None
    # The precision of a risk, a hazard or a change does not follow from n as that of a d does.
    if samples is not None and held and not held.usual_unit:
        # Log odds and raw units are planned for as a d.
        metric, unit = (held, 1.0) if held.design else (G, float(samples.unit[0]))
        factor = _factor(metric, design, stated.pair_r)
        factor = factor / unit if factor and not math.isnan(unit) else None
        if factor and held is not metric:
            remarks.append(
                f"The next study is taken to compare means; one d is a {held.name} of "
                f"{number(unit, 3)}."
            )
    if stated.metric and stated.size:
        size, source = stated.size * _required(stated.metric, design, stated.pair_r), "stated"
    elif samples is None:
        raise InputError(f"There is nothing to plan for. {_GIVE_A_SIZE} Or name an effect.")
    else:
        size, source = _held_size(samples, design, stated.pair_r, factor, remarks)
    if not abs(size) <= (Z.link.forward(0.999) if design == Z.design else _LARGEST_SIZE):
        raise InputError(f"That size is too large to need a plan. {_GIVE_A_SIZE}")
    return Target(design, size, source, factor, tuple(remarks))


def _size(value: object) -> float:
    if abs(size := values.nonzero(value)) > _LARGEST_SIZE:
        raise ValueError(f"must be a standardised size of at most {_LARGEST_SIZE}")
    return size


def _factor(metric: Metric, design: str, pair_r: float | None) -> float | None:
    """The factor that converts a size on this metric to the design's, if there is one."""
    if metric is G and pair_r is not None:
        return 1 / math.sqrt(2 * (1 - pair_r))
    return 1.0 if metric is _metric_of(design) else None


def _metric_of(design: str) -> Metric:
    return {G.design: G, Z.design: Z}.get(design, DZ)


def _required(metric: Metric, design: str, pair_r: float | None) -> float:
    if factor := _factor(metric, design, pair_r):
        return factor
    if (metric, design) == (G, "within"):
        raise InputError(
            "A within design needs `dz`, or `r`, the correlation of the paired scores, to turn a "
            "d into it. No correlation is assumed."
        )
    name = {G: "A d", DZ: "A d_z", Z: "An r"}[metric]
    raise InputError(f"{name} is not the size of a {design} `design`. {_GIVE_A_SIZE}")


def _held_size(
    samples: Samples, design: str, pair_r: float | None, factor: float | None, remarks: list[str]
) -> tuple[float, str]:
    effects, held = samples.holdings.effects, samples.metric
    name, smallest, smallest_d = (effects[key][0] for key in ("name", "smallest", "smallest_d"))
    if held and held.usual_unit:
        raise NoSizeError(
            f"“{name}” is measured as a {held.shown}, whose precision depends on more than the "
            "number of participants."
        )
    if held is None or (factor is None and math.isnan(samples.unit[0])):
        d = smallest_d or (smallest and effects["unit"][0] and smallest / effects["unit"][0])
        if not d:
            lack = "is in its own units, with no unit set" if held else "has no effect size yet"
            raise NoSizeError(f"“{name}” {lack}.")
        if design == Z.design:
            return Z.from_d(d), "smallest"
        return d * _required(DZ if design == "one-sample" else G, design, pair_r), "smallest"
    factor = factor or _required(held if held.design else G, design, pair_r)
    if smallest_d:
        return factor * held.from_d(smallest_d, float(samples.unit[0])), "smallest"
    if smallest:
        return factor * _raw_on_pooled_scale(samples, smallest, remarks), "smallest"
    remarks.append(ASK_FOR_SMALLEST)
    return factor * float(samples.pool().estimate[0]), "pooled"


def _raw_on_pooled_scale(samples: Samples, raw: float, remarks: list[str]) -> float:
    holdings, metric = samples.holdings, samples.metric or G
    if metric not in (G, DZ):
        size = metric.from_raw(raw)
    else:
        own = samples.members[holdings["metric"][samples.members] == metric.key]
        sd, df = (holdings.numbers(name)[own] for name in ("sd_error", "df"))
        known = ~np.isnan(sd + df)
        unit = holdings.effects["unit"][0]
        if not unit and known.any():
            unit = math.sqrt(np.average(sd[known] ** 2, weights=df[known]))
        size = raw / (unit or math.nan)
        remarks.append(f"The smallest size, {raw:g}, is taken against an SD of {number(unit)}.")
    if math.isnan(size):
        raise NoSizeError(
            f"The smallest size of interest, {raw:g}, cannot be standardised from these results."
        )
    return size
