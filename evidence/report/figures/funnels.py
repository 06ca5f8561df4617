"""The funnel plot, with the contour of significance of Peters et al. (2008)."""

import numpy as np

from evidence.records.meta import Meta
from evidence.records.notation import counted
from evidence.records.report import Report
from evidence.report.figures.charts import MARKS
from evidence.report.figures.scales import Scale, ordinary, padded, round_ticks
from evidence.report.figures.sheet import (
    BLUE,
    INK,
    MARGIN,
    MUTED,
    WIDTH,
    Sheet,
    Style,
    blank,
    house_style,
    room_for,
)
from evidence.report.figures.subjects import NO_RESULTS, NO_SIZES, steps_of, subtitle
from evidence.stats.pooling import wald_interval

_HEIGHT = 230.0
_NOT_SIGNIFICANT = "#e8ecf1"


@house_style()
def funnel(report: Report | Meta) -> Sheet:
    every = report.weights if isinstance(report, Meta) else steps_of(report)
    steps, pooled = [step for step in every if step.se], report.pooled
    if pooled is None:
        return blank(report.effect, "Funnel plot", NO_SIZES if every else NO_RESULTS)
    y, se = np.array([(step.estimate, step.se) for step in steps]).T
    original = np.array([step.role == "original" for step in steps])
    shown = se <= ordinary(se)
    floor = 1.1 * se[shown].max()
    reach = np.insert(wald_interval(0, floor), 1, 0)
    scale = Scale(pooled.metric)
    tested = scale.metric.has_null
    everything = np.concatenate([y[shown], reach if tested else [], pooled.estimate + reach])
    limits = padded(everything.min(), everything.max(), 0.03)

    caption = (
        "Funnel plot. Each sample's estimate against its standard error. With one common effect "
        "and no bias, 95% would fall within the dashed lines."
    )
    if tested:
        caption += (
            " A gap in the shaded area, where a result is not significant, can mean that such "
            "results are missing."
        )
    if not shown.all():
        caption += (
            f" Triangles mark {counted((~shown).sum(), 'sample')} too imprecise for the axis."
        )
    what = subtitle(f"Funnel plot of {counted(len(steps), 'sample')}", report.provenance)
    sheet = Sheet(report.effect, what, caption, 26 + _HEIGHT + 28)
    ticks = round_ticks((0, floor), 6)
    left = MARGIN + room_for(ticks)
    width = WIDTH - MARGIN - left - 10
    axes = sheet.panel(left, sheet.top + 26, width, _HEIGHT)
    axes.set(xlim=limits, ylim=(floor, 0))
    of = f" of {scale.metric.name}" * scale.metric.transformed
    sheet.upward(axes, ticks, f"Standard error{of}")
    sheet.across(axes, scale.ticks(limits, width), scale.label)

    centre: Style = {"color": BLUE, "lw": 1.0}
    bounds: Style = {"color": BLUE, "lw": 0.8, "ls": (0, (3, 2))}
    if tested:
        axes.fill(reach, [floor, 0, floor], color=_NOT_SIGNIFICANT, lw=0)
        axes.axvline(0, color=MUTED, lw=0.5)
    axes.axvline(pooled.estimate, **centre)
    axes.plot(pooled.estimate + reach, [floor, 0, floor], **bounds)
    size = float(np.clip(40 / np.sqrt(len(y)), 1.6, 5))
    dot: Style = {"ls": "", "marker": "o", "ms": size, "mfc": INK, "mec": "white", "mew": size / 12}
    ring: Style = {"ls": "", "ms": 5, "mew": 1.1, **MARKS["open"]}
    beyond: Style = {"ls": "", "marker": "v", "ms": 5, "color": INK}
    axes.plot(y[shown & ~original], se[shown & ~original], rasterized=len(y) > 2000, **dot)
    axes.plot(y[shown & original], se[shown & original], **ring)
    axes.plot(np.clip(y[~shown], *limits), np.full((~shown).sum(), floor), clip_on=False, **beyond)
    key: list[tuple[str, Style | str]] = [("Pooled estimate", centre), ("95% limits", bounds)]
    key += [("p > .05", _NOT_SIGNIFICANT)] * tested
    key += [("Original study", ring)] if original.any() else []
    key += [] if shown.all() else [("Beyond the axis", beyond)]
    sheet.key(left - 5, sheet.top + 14, key)
    return sheet
