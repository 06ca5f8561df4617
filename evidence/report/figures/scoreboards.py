"""Original against replication for a whole lab: a point for each effect, a panel for each scale."""

import numpy as np
from matplotlib.axes import Axes

from evidence.records.metrics import METRICS, RAW
from evidence.records.notation import counted
from evidence.records.replication import Agreement, Scoreboard
from evidence.report.figures import lettering
from evidence.report.figures.charts import MARKS
from evidence.report.figures.scales import Scale, limits_for
from evidence.report.figures.sheet import (
    MARGIN,
    MUTED,
    RULE,
    SMALL,
    WIDTH,
    Sheet,
    Style,
    blank,
    house_style,
    room_for,
)
from evidence.report.figures.subjects import subtitle
from evidence.stats.pooling import wald_interval

_TITLE = "Original against replication"
_OUTCOMES = {
    "replicated": "dot",
    "larger": "triangle",
    "inconclusive": "ring",
    "not found": "square",
    "failed": "cross",
}
_MOST_WITH_BARS, _MOST_NAMED = 30, 12


@house_style()
def scoreboard(board: Scoreboard) -> Sheet:
    # Raw differences have no unit in common.
    effects = [each for each in board.effects if each.metric != RAW.key]
    if not effects:
        reason = "No effect on a standard scale has both an original and a replication."
        return blank("All effects", _TITLE, reason)
    panels = {m: found for m in METRICS if (found := [e for e in effects if e.metric == m])}
    named = len(panels) == 1 and len(effects) <= _MOST_NAMED
    side = 270.0 if len(panels) == 1 else 190.0
    caption = (
        f"{_TITLE}. Each point is an effect: its originals' pooled estimate across, and its "
        "replications' upward. On the diagonal the two are equal."
        + " Bars are 95% intervals."
        * any(len(x) <= _MOST_WITH_BARS for x in panels.values())
    )
    if raw := len(board.effects) - len(effects):
        caption += f" Not shown: {counted(raw, 'effect')} in raw units."
    what = subtitle(f"{_TITLE}, for {counted(len(effects), 'effect')}", board.provenance)
    sheet = Sheet("All effects", what, caption, 16 + (side + 52) * ((len(panels) + 1) // 2))
    outcomes = {each.outcome for each in effects}
    key = [(name.capitalize(), _style(name, 5)) for name in _OUTCOMES if name in outcomes]
    sheet.key(MARGIN, sheet.top + 10, key)
    for at, (metric, found) in enumerate(panels.items()):
        scale = Scale(metric)
        pairs = [(e.original, e.original_se, e.replication, e.replication_se) for e in found]
        sizes, ses = np.reshape(pairs, (-1, 2)).T
        _, reach = wald_interval(0, ses * (len(found) <= _MOST_WITH_BARS))
        limits = limits_for(sizes, reach, sizes.min(), sizes.max())
        ticks = scale.ticks(limits, side)
        left = MARGIN + room_for(ticks) + at % 2 * (WIDTH / 2 - MARGIN)
        left += 80 * (len(panels) == 1 and not named)
        top = sheet.top + 38 + at // 2 * (side + 52)
        axes = sheet.panel(left, top, side, side)
        axes.set(xlim=limits, ylim=limits)
        sheet.write(left, top - 9, scale.label, bold=True)
        sheet.across(axes, ticks, "Original")
        sheet.upward(axes, ticks, "Replication")
        _draw(axes, np.array(pairs), np.array([each.outcome for each in found]))
        if named:
            _name(sheet, axes, found, left + side, top)
    return sheet


def _style(outcome: str, size: float) -> Style:
    mark = MARKS[_OUTCOMES[outcome]]
    return {"ls": "", "ms": size, "mew": size / 6 * (mark["mfc"] == "white"), **mark}


def _draw(axes: Axes, pairs: np.ndarray, outcomes: np.ndarray) -> None:
    x, x_se, y, y_se = pairs.T
    axes.axhline(0, color=MUTED, lw=0.5)
    axes.axvline(0, color=MUTED, lw=0.5)
    axes.plot(axes.get_xlim(), axes.get_ylim(), color=MUTED, lw=0.7, ls=(0, (3, 2)))
    if len(x) <= _MOST_WITH_BARS:
        axes.hlines(y, *wald_interval(x, x_se), color=RULE, lw=0.7)
        axes.vlines(x, *wald_interval(y, y_se), color=RULE, lw=0.7)
    size = float(np.clip(50 / np.sqrt(len(x)), 1.8, 6))
    for outcome in _OUTCOMES:
        axes.plot(x[outcomes == outcome], y[outcomes == outcome], **_style(outcome, size))


def _name(sheet: Sheet, axes: Axes, effects: list[Agreement], right: float, top: float) -> None:
    """Names stand beside the panel, top to bottom, each joined to its point."""
    ordered = sorted(effects, key=lambda each: -each.replication)
    bottom, y = sheet.locate(axes, 0, axes.get_ylim()[0])[1], top - 10
    for at, each in enumerate(ordered):
        point = sheet.locate(axes, each.original, each.replication)
        y = min(max(point[1], y + 11), bottom - 11 * (len(ordered) - at - 1))
        sheet.line([point[0], right + 12], [point[1], y], lw=0.4, ls=(0, (1, 2)), zorder=-1)
        [name] = lettering.wrap(each.effect, WIDTH - MARGIN - right - 16, 1, SMALL)
        sheet.write(right + 15, y, name, size=SMALL)
