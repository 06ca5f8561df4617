"""What all forests share: the intervals and cells of their rows, and the limits of their axes."""

import numpy as np

from evidence.records.notation import MISSING
from evidence.records.report import Report, Step
from evidence.report.figures.charts import Row, Section
from evidence.report.figures.scales import Limits, Scale, limits_for
from evidence.stats.pooling import wald_interval
from evidence.stats.reading import ESTIMATE_ONLY

# A result's own page gives the exact interval where there is one, which differs a little.
WALD = "95% interval as the pool takes it (±1.96 SE, and so not quite a result's exact interval)"
_ARROWS = " An arrow marks an interval that runs off the axis."


def wald(estimate: float | None, se: float | None) -> tuple[float, float, float] | None:
    if estimate is None or se is None:
        return None
    return estimate, *wald_interval(estimate, se)


def limits_of(rows: list[Row], *also: float) -> Limits:
    each = np.array([row.interval for row in rows if row.interval and not row.is_summary])
    if not len(each):
        return -1, 1
    ends = [end for row in rows if row.interval and row.is_summary for end in row.interval]
    return limits_for(each[:, 0], (each[:, 2] - each[:, 1]) / 2, *ends, *also)


def arrows(*sections: Section) -> str:
    return _ARROWS * any(
        row.interval[1] < section.limits[0] or row.interval[2] > section.limits[1]
        for section in sections
        for row in section.rows
        if section.scale and row.interval
    )


def count_cell(n: int | None) -> str:
    return MISSING if n is None else f"{n:,}"


def has_ratios(report: Report) -> bool:
    """Whether there are ratios to show beside the estimates."""
    return report.reading != ESTIMATE_ONLY


def has_original(steps: list[Step]) -> bool:
    return any(step.role == "original" for step in steps)


def interval_header(scale: Scale | None) -> str:
    return f"{scale.metric.shown} [95% CI]" if scale else ""


def interval_cell(scale: Scale | None, ends: tuple[float, float, float] | None) -> str:
    return scale.interval(*ends) if scale and ends else "not pooled"
