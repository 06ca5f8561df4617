"""Condition means beside each model's fit, as in figures 3 to 5 of Glover & Dixon (2004)."""

import re
from collections.abc import Sequence

import numpy as np
from matplotlib.axes import Axes

from evidence.errors import InputError
from evidence.records.fields import CORRECTIONS, DEFAULT_CORRECTION, parse_correction
from evidence.records.notation import favouring
from evidence.records.results import Calculation, Condition, Result
from evidence.report.figures import lettering
from evidence.report.figures.scales import padded, round_ticks
from evidence.report.figures.sheet import (
    BLUE,
    INK,
    MARGIN,
    MUTED,
    SMALL,
    VERMILION,
    WIDTH,
    Sheet,
    Style,
    house_style,
    room_for,
)

_HEIGHT, _BETWEEN, _MOST_NAMED = 170.0, 18.0, 8
_SERIES: tuple[Style, ...] = (
    {"color": BLUE, "marker": "o", "ls": "-"},
    {"color": VERMILION, "marker": "s", "ls": (0, (4, 1.5))},
    {"color": INK, "marker": "^", "ls": (0, (1, 1.2))},
    {"color": "#3d9c86", "marker": "D", "ls": (0, (5, 1.2, 1, 1.2))},
)
# How raw data name a cell: "group = old, cue = valid".
_CELL = re.compile(r"(?:(.+ = .+), )?([^,=]+) = (.+)")

Series = dict[str, list[tuple[int, Condition]]]


@house_style()
def means(result: Calculation, correction: str = DEFAULT_CORRECTION) -> Sheet:
    if not (conditions := result.conditions):
        raise InputError("This result has no condition means to draw.")
    factor, levels, series = _arrange(conditions)
    values = [c.mean + side * c.se for c in conditions for side in (-1, 1)]
    values += [fit for c in conditions for fit in (c.fit1, c.fit2) if fit is not None]
    limits = padded(min(values), max(values), 0.1)
    ticks = round_ticks(limits, 7)
    left = MARGIN + room_for(ticks)
    width = (WIDTH - MARGIN - left - _BETWEEN) / 2
    named = len(levels) <= _MOST_NAMED
    names = [lettering.wrap(x, width / len(levels) - 2, 4, SMALL) for x in levels if named]
    under = 8 * max(map(len, names), default=1)

    correction = parse_correction(correction)
    ratio = favouring(getattr(result.log_lr, correction), "model 2", "model 1")
    bars = any(c.se for c in conditions)
    caption = (
        f"Condition means and the two models' fits. Points are the observed means"
        f"{', with one standard error of each' * bars}; lines are what each model predicts. "
        f"The likelihood ratio is {ratio} ({CORRECTIONS[correction]})."
    )
    title = f"{result.effect}: {result.study}" if isinstance(result, Result) else "Two models"
    what = f"Condition means and fits: {ratio} ({CORRECTIONS[correction]})"
    keys = 11 * len(series) * (len(series) > 1)
    sheet = Sheet(title, what, caption, 34 + _HEIGHT + under + 22 + keys)
    top = sheet.top + 34
    for model in (1, 2):
        x = left + (model - 1) * (width + _BETWEEN)
        axes = sheet.panel(x, top, width, _HEIGHT)
        axes.set(xlim=(0.5, len(levels) + 0.5), ylim=limits)
        sheet.upward(
            axes, ticks if model == 1 else [(at, "") for at, _ in ticks], "Mean" * (model == 1)
        )
        sheet.write(x, top - 20, f"Model {model}", bold=True)
        formula = str(result.details.get(f"model{model}") or _plain_model(result, model))
        sheet.write(x, top - 9, lettering.wrap(formula, width, 1)[0], color=MUTED)
        numbers = [(at + 1.0, "") for at in range(len(names))]
        sheet.across(axes, numbers or round_ticks((1, len(levels)), 6, whole=True))
        for at, lines in enumerate(names):
            middle, bottom = sheet.locate(axes, at + 1, limits[0])
            for down, line in enumerate(lines):
                sheet.write(middle, bottom + 9 + 8 * down, line, "center", size=SMALL)
        label = lettering.wrap(factor + ", by number" * (not named), width, 1)[0]
        sheet.write(x + width / 2, top + _HEIGHT + under + 14, label, "center")
        _draw(axes, series, model)
    for at, (name, style) in enumerate(zip(series if keys else (), _SERIES, strict=False)):
        [name] = lettering.wrap(name, WIDTH - left - 30, 1, SMALL)
        y = top + _HEIGHT + under + 28 + 11 * at
        sheet.key(left, y, [(name, style | {"lw": 1.2, "ms": 4})])
    return sheet


def _arrange(conditions: Sequence[Condition]) -> tuple[str, list[str], Series]:
    """The last factor runs along the axis and the others make the series, if these are few."""
    cells = [cell for c in conditions if (cell := _CELL.fullmatch(c.name))]
    if len(cells) < len(conditions) or len({cell[1] for cell in cells}) > len(_SERIES):
        return "Condition", [c.name for c in conditions], {"": list(enumerate(conditions, 1))}
    places = {level: at for at, level in enumerate(dict.fromkeys(c[3] for c in cells), 1)}
    series: Series = {}
    for cell, condition in zip(cells, conditions, strict=True):
        series.setdefault(cell[1] or "", []).append((places[cell[3]], condition))
    return cells[0][2], list(places), series


def _draw(axes: Axes, series: Series, model: int) -> None:
    for at, (members, style) in enumerate(zip(series.values(), _SERIES, strict=False)):
        rows = [(place, c.mean, c.se, c.fit1 if model == 1 else c.fit2) for place, c in members]
        x, mean, se, fit = np.array(rows, dtype=np.float64).T
        x += 0.06 * (at - (len(series) - 1) / 2)
        line = (x, fit) if len(x) > 1 else (x + np.array([-0.2, 0.2]), fit.repeat(2))
        axes.plot(*line, lw=1.3, color=style["color"], ls=style["ls"])
        axes.vlines(x, mean - se, mean + se, color=style["color"], lw=0.7)
        size = 5 if len(x) <= 30 else 2.5
        axes.plot(x, mean, style["marker"], color=style["color"], ms=size, mec="white", mew=0.5)


def _plain_model(result: Calculation, model: int) -> str:
    if len(result.conditions) == 1:
        return "the null value" if model == 1 else "the best-fitting mean"
    return "no difference" if model == 1 else "the best-fitting difference"
