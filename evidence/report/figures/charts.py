"""A table with a column of intervals: the layout of forest plots and their kin."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection

from evidence.records.notation import MISSING
from evidence.report.figures import lettering
from evidence.report.figures.scales import Limits, Scale, round_ticks
from evidence.report.figures.sheet import (
    BLUE,
    INK,
    MARGIN,
    MUTED,
    PALE_BLUE,
    RULE,
    SMALL,
    VERMILION,
    WASH,
    WIDTH,
    Sheet,
    Style,
    house_style,
)

HIGHLIGHT = "#ffe9a8"
MARKS: dict[str, Style] = {
    "square": {"marker": "s", "mfc": INK, "mec": INK},
    "open": {"marker": "o", "mfc": "white", "mec": VERMILION},
    "dot": {"marker": "o", "mfc": BLUE, "mec": BLUE},
    "triangle": {"marker": "^", "mfc": BLUE, "mec": BLUE},
    "open triangle": {"marker": "^", "mfc": "white", "mec": BLUE},
    "ring": {"marker": "o", "mfc": "white", "mec": MUTED},
    "cross": {"marker": "X", "mfc": VERMILION, "mec": VERMILION},
}
_SIZE, _LEADING, _PADDING, _GAP = 7.5, 8.6, 3.6, 9.0
_HEADER, _AXIS, _KEY, _DENSE, _PAGE = 22.0, 32.0, 14.0, 300.0, 520.0
_NARROWEST_PLOT, _MOST_LINES = 120.0, 4


@dataclass(frozen=True)
class Row:
    """`mark` is one of MARKS, or "diamond" or "bar" for a summary. `weight` is at most 1."""

    name: str
    cells: Sequence[str]
    interval: tuple[float, float, float] | None  # the estimate and its two ends
    mark: str = "square"
    weight: float = 0.35
    always_named: bool = False
    highlighted: bool = False

    @property
    def is_summary(self) -> bool:
        return self.mark not in MARKS


@dataclass(frozen=True)
class Section:
    """Rows on one axis. `guide` is a size to mark all the way down, and `band` a range."""

    headers: Sequence[str]
    rows: Sequence[Row]
    scale: Scale | None = None
    limits: Limits = (-1, 1)
    guide: float | None = None
    band: Limits | None = None


@dataclass(frozen=True)
class Chart:
    """Names stand to the left of the intervals, and the other cells to the right."""

    title: str
    subtitle: str
    caption: str
    sections: Sequence[Section]
    key: Sequence[tuple[str, Style | str]] = ()
    most_named: int = 400  # more rows than this are drawn close together, without their text

    @house_style()
    def figure(self) -> Sheet:
        return self._sheet(self.sections, self.subtitle)

    @house_style()
    def pages(self) -> list[Sheet]:
        """The same in pieces that each fit a printed page."""
        pages: list[list[Section]] = [[]]
        room = _PAGE
        for section in () if self._dense else self.sections:
            rows: list[Row] = []
            room -= _HEADER + _AXIS
            for row, height in zip(section.rows, self._heights(section), strict=True):
                if height > room and not row.is_summary:
                    pages[-1] += [replace(section, rows=rows)] if rows else []
                    pages.append([])
                    rows, room = [], _PAGE - _HEADER - _AXIS
                rows.append(row)
                room -= height
            pages[-1].append(replace(section, rows=rows))
        if len(pages) == 1:
            return [self.figure()]
        return [
            self._sheet(page, f"Part {at} of {len(pages)}. {self.subtitle}")
            for at, page in enumerate(pages, 1)
        ]

    @cached_property
    def _dense(self) -> bool:
        return sum(not r.is_summary for s in self.sections for r in s.rows) > self.most_named

    def _is_written(self, row: Row) -> bool:
        return row.is_summary or row.always_named or not self._dense

    @cached_property
    def _widths(self) -> tuple[float, float, list[float]]:
        """Of the names, the plot and each column of cells with its gap; 0 for a blank column."""
        texts = [(s.headers, True) for s in self.sections] + [
            ((row.name, *row.cells), row.mark == "diamond")
            for section in self.sections
            for row in filter(self._is_written, section.rows)
        ]
        each = [[lettering.width(text, _SIZE, bold) for text in line] for line, bold in texts]
        names, *widest = np.max(each, axis=0).tolist()
        columns = list(zip(*(line for line, _ in texts[len(self.sections) :]), strict=True))[1:]
        filled = [not set(column) <= {"", MISSING} for column in columns] or [False] * len(widest)
        cells = [(width + _GAP) * used for width, used in zip(widest, filled, strict=True)]
        room = WIDTH - 2 * MARGIN - sum(cells) - _GAP
        names = min(names + 1, max(0.52 * room, 60), max(room - _NARROWEST_PLOT, 60))
        return names, max(room - names, 20), cells

    def _name(self, row: Row) -> list[str]:
        return lettering.wrap(row.name, self._widths[0], _MOST_LINES, _SIZE, row.mark == "diamond")

    def _heights(self, section: Section) -> list[float]:
        share = _DENSE / sum(len(each.rows) for each in self.sections)
        thin = max(share, 30 / len(section.rows))
        return [
            _LEADING * len(self._name(row)) + _PADDING + 5 * row.is_summary
            if self._is_written(row)
            else thin
            for row in section.rows
        ]

    def _sheet(self, sections: Sequence[Section], subtitle: str) -> Sheet:
        heights = [np.array(self._heights(section)) for section in sections]
        spans = [
            _HEADER + each.sum() + (_AXIS if section.scale else 6)
            for section, each in zip(sections, heights, strict=True)
        ]
        note = f" With more than {self.most_named} rows, each is a line and a dot." * self._dense
        sheet = Sheet(self.title, subtitle, self.caption + note, sum(spans) + _KEY * bool(self.key))
        top = sheet.top
        for section, each, span in zip(sections, heights, spans, strict=True):
            edges = np.append(0, np.cumsum(each))
            self._write(sheet, section, top + _HEADER + edges)
            if section.scale:
                names, width, _ = self._widths
                axes = sheet.panel(MARGIN + names + _GAP, top + _HEADER, width, edges[-1])
                axes.set(xlim=section.limits, ylim=(edges[-1], 0))
                axes.spines["left"].set_visible(False)
                sheet.across(axes, section.scale.ticks(section.limits, width), section.scale.label)
                _plot(axes, section, (edges[:-1] + edges[1:]) / 2, self._dense)
            top += span
        sheet.key(MARGIN, top + 7, self.key)
        return sheet

    def _write(self, sheet: Sheet, section: Section, edges: np.ndarray) -> None:
        cells = self._widths[2]
        rights = [WIDTH - MARGIN - sum(cells[at + 1 :]) for at in range(len(cells))]

        def write(y: float, lines: Sequence[str], texts: Sequence[str], bold: bool) -> None:
            for at, line in enumerate(lines):
                offset = _LEADING * (at - (len(lines) - 1) / 2)
                sheet.write(MARGIN, y + offset, line, size=_SIZE, bold=bold)
            for x, width, text in zip(rights, cells, texts, strict=True):
                if text and width:
                    sheet.write(x, y, text, "right", size=_SIZE, bold=bold)

        across = [MARGIN, WIDTH - MARGIN]
        write(edges[0] - 8, section.headers[:1], section.headers[1:], True)
        sheet.line(across, [edges[0]] * 2, color=INK)
        for at, row in enumerate(section.rows):
            top, bottom = edges[at : at + 2]
            if self._is_written(row):
                write((top + bottom) / 2, self._name(row), row.cells, row.mark == "diamond")
            if row.mark == "diamond":
                sheet.line(across, [top] * 2, color=RULE)
            elif row.highlighted:
                sheet.box(MARGIN, top, WIDTH - 2 * MARGIN, bottom - top, HIGHLIGHT)
            elif at % 2 and not row.is_summary and not self._dense:
                sheet.box(MARGIN, top, WIDTH - 2 * MARGIN, bottom - top, WASH)
        if self._dense:
            self._number(sheet, section, edges)

    def _number(self, sheet: Sheet, section: Section, edges: np.ndarray) -> None:
        tops = edges[:-1][[not row.is_summary for row in section.rows]]
        names = ((edges[:-1] + edges[1:]) / 2)[[row.always_named for row in section.rows]]
        if not len(tops):
            return
        most = max(1, int((tops[-1] - tops[0]) / 30))
        for number, text in round_ticks((1, len(tops)), most, whole=True):
            y = min(max(tops[int(number) - 1], tops[0] + 5), max(tops[-1] - 5, tops[0] + 5))
            if (abs(names - y) > 2 * _LEADING).all():
                sheet.write(MARGIN + self._widths[0], y, text, "right", size=SMALL, color=MUTED)


def _plot(axes: Axes, section: Section, middles: np.ndarray, dense: bool) -> None:
    left, right = section.limits
    if section.band:
        axes.axvspan(*section.band, color=PALE_BLUE, lw=0, zorder=0)
    if section.scale and section.scale.metric.has_null:
        axes.axvline(0, color=MUTED, lw=0.6, zorder=2.5)
    if section.guide is not None:
        axes.axvline(section.guide, color=BLUE, lw=0.7, ls=(0, (2, 2)), zorder=2.5)
    drawn = [(row, y) for row, y in zip(section.rows, middles, strict=True) if row.interval]
    for mark in dict.fromkeys(row.mark for row, _ in drawn):
        rows = [
            (*row.interval, row.weight, y) for row, y in drawn if row.interval and row.mark == mark
        ]
        middle, low, high, weight, y = np.array(rows).T
        if mark == "diamond":
            xs, ys = [low, middle, high, middle], [y, y - 4.5, y, y + 4.5]
            axes.fill(xs, ys, color=BLUE, lw=0.6, zorder=3)
            continue
        style = MARKS.get(mark, {"mec": BLUE})
        color = style["mec"]
        # Thousands of hairlines are drawn as pixels, which keeps the file small.
        thin = dense and mark != "bar"
        ends = np.clip([low, high], left, right)
        thickness = 2.4 if mark == "bar" else 0.3 if thin else 0.8
        lines = np.stack([ends.T, np.transpose([y, y])], axis=-1)
        drawn_as: Style = {"color": RULE if thin else color, "lw": thickness, "rasterized": thin}
        axes.add_collection(LineCollection(list(lines), zorder=2, **drawn_as), autolim=False)
        for edge, beyond, head in ((left, low < left, "<"), (right, high > right, ">")):
            arrows: Style = {"marker": head, "ms": 2 if thin else 3.5, "mew": 0, "clip_on": False}
            axes.plot(np.full(beyond.sum(), edge), y[beyond], ls="", color=color, **arrows)
        if mark != "bar":
            # Areas are in proportion to weights, down to the smallest that can be seen.
            areas = np.full(len(y), 12 if mark == "open" else 1.2) if thin else 56 * weight
            axes.scatter(
                middle,
                y,
                np.maximum(areas, 1.2 if thin else 4 if mark == "square" else 10),
                marker=style["marker"],
                facecolor=style["mfc"],
                edgecolor=color,
                lw=style["mfc"] == "white" and (0.5 if thin else 1),
                zorder=4 if mark == "open" else 3,
                rasterized=thin,
            )


def key_entry(label: str, mark: str) -> tuple[str, Style]:
    return label, {"color": MARKS[mark]["mec"], "lw": 0.8, "ms": 4.4, **MARKS[mark]}
