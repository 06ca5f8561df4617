"""The evidence trail: the running Bayes factors and multiplied ratio, sample by sample."""

import math
from dataclasses import dataclass
from itertools import groupby

import numpy as np
from matplotlib.axes import Axes

from evidence.analysis.sentences import rivals_remark
from evidence.records.fields import CORRECTIONS
from evidence.records.notation import counted, favouring, listed, reading_name, sides
from evidence.records.report import Report, Step
from evidence.report.figures import lettering
from evidence.report.figures.scales import Limits, padded, power_of_ten, round_ticks
from evidence.report.figures.sheet import (
    BLUE,
    INK,
    LINE,
    MARGIN,
    MUTED,
    RULE,
    SMALL,
    VERMILION,
    WIDTH,
    Sheet,
    Style,
    Ticks,
    blank,
    house_style,
    room_for,
)
from evidence.report.figures.subjects import NO_RESULTS, steps_of, subtitle
from evidence.stats.arrays import Floats
from evidence.stats.reading import CLEAR, STRONG

_DECADE = math.log(10)
_INNER_BAND, _OUTER_BAND = "#dfe4ea", "#f1f4f7"
# Each reading's colour, and the colour of the word written on it.
_ADJUSTED = "Adjusted Bayes factor"
_BANDS_KEY = [
    ("Under 3:1, inconclusive", _INNER_BAND),
    ("To 10:1, clear; beyond, strong", _OUTER_BAND),
]
_READINGS = {
    "inconclusive": (_INNER_BAND, INK),
    "estimate only": (_INNER_BAND, INK),
    "no effect": ("#7b8593", "white"),
    "effect": (BLUE, "white"),
    "opposite effect": ("#2b1a10", "white"),
    "unconfirmed": ("#a9c7e8", INK),
    "mixed": ("#e9ae62", INK),
}
_PALE, _GREEN = "#5f8fbf", "#009e73"
# A sample's marker, its size, and whether it is hollow.
_MARKS = {
    "": ("o", 4.6, False),
    "Original": ("o", 4.6, True),
    "Unselected": ("D", 5.4, False),
    "Unselected original": ("D", 4.4, True),
}
_MAIN, _DETAIL = 190.0, 96.0
_MOST_NAMED, _MOST_MARKED = 20, 70
# Past this many powers of ten the bands are too thin to read, and get a panel of their own.
_MOST_DECADES = 18
_DETAIL_LIMITS = (-2.15 * _DECADE, 2.15 * _DECADE)


@dataclass(frozen=True)
class _Trail:
    name: str
    logs: Floats  # from 1:1 before the first sample; NaN while it has no value
    look: str  # the line in a word, for the caption
    style: Style
    rivals: int

    @property
    def verdict(self) -> str:
        return favouring(float(self.logs[-1]), *sides(self.rivals))


@house_style()
def trail(report: Report) -> Sheet:
    steps = steps_of(report)
    title = subtitle(f"Evidence trail of {counted(len(steps), 'sample')}", report.provenance)
    if not (trails := _trails(report, steps)):
        return blank(report.effect, title, "No result gives a ratio." if steps else NO_RESULTS)
    logs = np.array([each.logs for each in trails])
    limits = padded(min(np.nanmin(logs), -1.3 * STRONG), max(np.nanmax(logs), 1.3 * STRONG))
    vast = limits[1] - limits[0] > _MOST_DECADES * _DECADE
    near = np.flatnonzero((np.abs(logs) < _DETAIL_LIMITS[1]).any(axis=0))
    detailed = vast and len(near) > 1
    names = _names(steps)
    height = 26 + _MAIN + 62 + (_DETAIL + 46) * detailed + 9 * max(map(len, names)) + 8 * any(names)
    sheet = Sheet(report.effect, title, _caption(report, trails, vast, detailed), height)

    ticks = _ratio_ticks(limits, _MAIN)
    left = MARGIN + max(room_for(ticks), 42)
    labels = (lettering.width(text, bold=True) for t in trails for text in (t.name, t.verdict))
    width = WIDTH - MARGIN - left - max(labels) - 12
    top = sheet.top + 26
    bands = _BANDS_KEY if detailed or not vast else []
    sheet.key(MARGIN, top - 12, [*bands, *_marks_key(steps, trails[0].style["color"])])
    axes = sheet.panel(left, top, width, _MAIN)
    _draw(sheet, axes, trails, steps, limits, ticks)
    _label_sides(sheet, trails, top, sheet.locate(axes, 0, 0)[1], top + _MAIN)
    _label_ends(sheet, axes, trails)
    top += _MAIN
    _write_steps(sheet, axes, steps, top)
    _write_readings(sheet, axes, steps, report.rivals, top + 32)
    top += 62

    if detailed:
        # Up to the sample after which all trails have left the bands for good.
        shown = steps[: max(near[-1] + 2, 5)]
        which = "" if len(shown) == len(steps) else f", for the first {len(shown):,} samples"
        sheet.write(left, top + 8, f"Detail near 1:1{which}", color=MUTED)
        axes = sheet.panel(left, top + 18, width, _DETAIL)
        _draw(sheet, axes, trails, shown, _DETAIL_LIMITS, _ratio_ticks(_DETAIL_LIMITS, _DETAIL))
        top += _DETAIL + 46
        _write_steps(sheet, axes, shown, top - 28)
    for column, lines in enumerate(names):
        x = MARGIN + 12 + column * (WIDTH / 2 - MARGIN)
        for at, (number, line) in enumerate(lines):
            sheet.write(x - 4, top + 10 + 9 * at, number, "right", size=SMALL, color=MUTED)
            sheet.write(x, top + 10 + 9 * at, line, size=SMALL, color=MUTED)
    return sheet


def _trails(report: Report, steps: list[Step]) -> list[_Trail]:
    """The first carries the samples' marks. A thin pooled line gives way to the adjusted one."""
    bold = {"color": BLUE, "lw": 1.9, "zorder": 4}
    thin = {"color": _PALE, "lw": 1.1, "zorder": 3}
    dashed = {"color": VERMILION, "lw": 1.1, "ls": (0, (3, 1.5))}
    adjusted = [step.cumulative_log_bf_adjusted for step in steps]
    pooled = [step.cumulative_log_bf for step in steps]
    product = f"Multiplied ratio ({CORRECTIONS[report.correction]})"
    # One unselected sample is judged alike by both.
    if len(steps) == 1 and steps[0].unselected:
        adjusted = []
    each = (
        (_ADJUSTED, adjusted, "thick", bold, 0),
        ("Pooled Bayes factor", pooled, *(("thin", thin) if adjusted else ("solid", bold)), 0),
        (product, [step.cumulative_log_lr for step in steps], "dashed", dashed, report.rivals),
    )
    return [
        _Trail(name, np.array([0.0, *logs], dtype=np.float64), look, style, rivals)
        for name, logs, look, style, rivals in each
        if logs and logs[-1] is not None
    ]


def _marks_key(steps: list[Step], color: str) -> list[tuple[str, Style]]:
    kinds = _kinds(steps)
    return [(kind, _mark(kind, color, 1)) for kind in _MARKS if kind and kind in kinds]


def _kinds(steps: list[Step]) -> list[str]:
    """Each sample's entry in `_MARKS`."""
    names = ("", "Original", "Unselected", "Unselected original")
    return [names[(step.role == "original") + 2 * step.unselected] for step in steps]


def _mark(kind: str, color: str, scale: float) -> Style:
    marker, size, hollow = _MARKS[kind]
    face = "white" if hollow else _GREEN if marker == "D" else color
    edge = "white" if marker == "D" and not hollow else _GREEN if marker == "D" else color
    sizes = {"ms": size * scale, "mew": 1.1 if hollow else 0.4 * (marker == "D" and scale > 0.7)}
    return {"ls": "", "marker": marker, "mfc": face, "mec": edge, "zorder": 5, **sizes}


def _draw(
    sheet: Sheet, axes: Axes, trails: list[_Trail], steps: list[Step], limits: Limits, ticks: Ticks
) -> None:
    count = len(steps)
    axes.set(xlim=(0, count * 1.025), ylim=limits)
    axes.axhspan(-STRONG, STRONG, color=_OUTER_BAND, lw=0)
    axes.axhspan(-CLEAR, CLEAR, color=_INNER_BAND, lw=0)
    axes.axhline(0, color=MUTED, lw=0.5)
    sheet.upward(axes, ticks)
    x = np.arange(count + 1)
    for each in trails:
        thinned = {"lw": each.style["lw"] * (0.8 if count > _MOST_NAMED else 1)}
        axes.plot(x, each.logs[: count + 1], label=each.name, **each.style | thinned)
    kinds, lead = np.array(_kinds(steps)), trails[0]
    scale = 1 if count <= _MOST_NAMED else 0.75 if count <= _MOST_MARKED else 0.55
    for kind in _MARKS if count <= _MOST_MARKED else filter(None, _MARKS):
        at = x[1:][kinds == kind]
        axes.plot(at, lead.logs[at], **_mark(kind, lead.style["color"], scale))


def _ratio_ticks(limits: Limits, height: float) -> Ticks:
    low, high = (limit / _DECADE for limit in limits)
    powers = [power for power, _ in round_ticks((low, high), int(height / 17), whole=True)]
    if height * math.log10(3) / (high - low) >= 9:
        powers += [-math.log10(3), math.log10(3)]
    return [
        (power * _DECADE, ("{}:1" if power >= 0 else "1:{}").format(power_of_ten(abs(power))))
        for power in powers
    ]


def _label_sides(
    sheet: Sheet, trails: list[_Trail], top: float, even: float, bottom: float
) -> None:
    """Say what each side of 1:1 favours, in words short enough to stay on that side."""
    pro, con = (
        " or ".join(dict.fromkeys(s)) for s in zip(*(sides(t.rivals) for t in trails), strict=True)
    )
    halves = (
        (top, even, (f"For {pro} →", pro.removeprefix("an ").capitalize())),
        (even, bottom, (f"← For {con}", con.capitalize())),
    )
    for start, end, wordings in halves:
        for text in [text for text in wordings if lettering.width(text) + 4 < end - start][:1]:
            sheet.write(MARGIN + 4, (start + end) / 2, text, "center", color=MUTED, upward=True)


def _label_ends(sheet: Sheet, axes: Axes, trails: list[_Trail]) -> None:
    """Name each trail beside its end, moving the names apart if they would touch."""
    edge = axes.get_xlim()[1]
    x, top = sheet.locate(axes, edge, axes.get_ylim()[1])
    ordered = sorted(trails, key=lambda each: -each.logs[-1])
    ends = np.array([sheet.locate(axes, edge, each.logs[-1])[1] for each in ordered])
    room = 2.5 * LINE * np.arange(len(ends))
    # Midway between pushing the names down and pushing them up, and within the panel.
    down, up = np.maximum.accumulate(ends - room), np.minimum.accumulate((ends - room)[::-1])[::-1]
    places = room + np.clip((down + up) / 2, top + LINE, top + _MAIN - LINE - room[-1])
    for each, end, y in zip(ordered, ends, places, strict=True):
        color = each.style["color"]
        sheet.line([x, x + 7], [end, y - LINE / 2], color=color, lw=0.5)
        sheet.write(x + 10, y - LINE / 2, each.name, bold=True, color=color)
        sheet.write(x + 10, y + LINE / 2, each.verdict)


def _write_steps(sheet: Sheet, axes: Axes, steps: list[Step], top: float) -> None:
    """The samples' numbers under a panel, and under them each year that has room."""
    ticks = round_ticks((1, len(steps)), 10, whole=True)
    if len(steps) <= _MOST_NAMED:
        ticks = [(at + 1, str(at + 1)) for at in range(len(steps))]
    sheet.across(axes, ticks)
    left = free = sheet.locate(axes, 0, 0)[0]
    sheet.write(left - 12, top + 9, "Sample", "right", size=SMALL, color=MUTED)
    if not any(step.date for step in steps):
        return
    sheet.write(left - 12, top + 21, "Year", "right", size=SMALL, color=MUTED)
    for year, first, _ in _runs([step.date[:4] if step.date else "n.d." for step in steps]):
        if (x := sheet.locate(axes, first, 0)[0]) >= free:
            sheet.write(x, top + 21, year, "center", size=SMALL, color=MUTED)
            free = x + 20


def _write_readings(sheet: Sheet, axes: Axes, steps: list[Step], rivals: int, top: float) -> None:
    """A strip with the reading after each sample, and a key to any too brief to be named."""
    left, right = (sheet.locate(axes, x, 0)[0] for x in axes.get_xlim())
    sheet.write(left - 12, top + 6, "Reading", "right", size=SMALL, color=MUTED)
    unnamed, named = set[str](), set[str]()
    words = [reading_name(s.reading, rivals * (s.cumulative_log_bf is None)) for s in steps]
    colours = {word: _READINGS[step.reading] for word, step in zip(words, steps, strict=True)}
    for reading, first, last in _runs(words):
        start = sheet.locate(axes, first - 0.5, 0)[0] if first > 1 else left
        end = sheet.locate(axes, last + 0.5, 0)[0] if last < len(steps) else right
        ground, ink = colours[reading]
        sheet.box(start, top, end - start, 12, ground)
        fits = lettering.width(reading, SMALL) + 4 < end - start
        (named if fits else unnamed).add(reading)
        if fits:
            sheet.write((start + end) / 2, top + 6, reading, "center", size=SMALL, color=ink)
    sheet.key(left - 5, top + 21, [(name, colours[name][0]) for name in sorted(unnamed - named)])
    sheet.line([left, right], [top + 12] * 2, color=RULE, lw=0.3)


def _runs(values: list[str]) -> list[tuple[str, int, int]]:
    """Each run of equal values, with the numbers of its first and last samples."""
    runs, last = [], 0
    for value, run in groupby(values):
        first, last = last + 1, last + len(list(run))
        runs.append((value, first, last))
    return runs


def _names(steps: list[Step]) -> list[list[tuple[str, str]]]:
    """Two columns of lines that name the samples, where there are few."""
    columns: list[list[tuple[str, str]]] = [[], []]
    for at, step in enumerate(steps if len(steps) <= _MOST_NAMED else ()):
        lines = lettering.wrap(step.study, WIDTH / 2 - MARGIN - 22, 2, SMALL)
        numbered = [("" if later else str(at + 1), line) for later, line in enumerate(lines)]
        columns[2 * at >= len(steps)] += numbered
    return columns


def _caption(report: Report, trails: list[_Trail], vast: bool, detailed: bool) -> str:
    lines = listed([f"the {t.name[0].lower()}{t.name[1:]} is {t.look}" for t in trails])
    dated = {bool(step.date) for step in steps_of(report)}
    order = "date order" + " with the undated last" * (False in dated)
    order = order if True in dated else "order of entry"
    thin = " The lower panel enlarges them." if detailed else " Here they are too thin to see."
    basis = "product" if report.log_bf is None else "Bayes factor"
    meaning = ""
    if trails[0].name == _ADJUSTED:
        basis += "s"
        meaning = (
            " The adjusted one allows for selective reporting and asks for a mean effect; the "
            "pooled one takes each sample as reported, and counts effects that vary."
        )
    if any(step.unselected for step in steps_of(report)):
        meaning += " Diamonds mark unselected samples, which would be here whatever they showed."
    if report.pooled and report.log_bf is not None and report.pooled.samples < report.samples:
        basis += f", from only {report.pooled.samples:,} of the {report.samples:,} samples"
        basis += " (until it begins, on the product)" * (steps_of(report)[0].se is None)
    rivals = f" {rivals_remark(report.rivals)}" if report.rivals else ""
    return (
        f"The evidence after each sample, in {order}, on a log axis: "
        f"{lines}.{meaning} The reading rests on the {basis}. The bands end at 3:1 and 10:1."
        + thin * vast
        + rivals
    )
