"""A moderator as `meta` fitted it: a forest by subgroup, or a bubble plot of a slope."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import numpy as np

from evidence.errors import InputError
from evidence.records.meta import Meta, Moderator
from evidence.records.notation import counted, listed, p_phrase
from evidence.records.values import name_key
from evidence.report.figures import lettering
from evidence.report.figures.charts import Chart, Row, Section
from evidence.report.figures.forest_rows import WALD, arrows, interval_header, limits_of, wald
from evidence.report.figures.forests import model_chart
from evidence.report.figures.funnels import funnel
from evidence.report.figures.scales import Scale, ordinary, padded, round_ticks
from evidence.report.figures.sheet import (
    BLUE,
    INK,
    MARGIN,
    MUTED,
    PALE_BLUE,
    WIDTH,
    Sheet,
    Style,
    house_style,
    room_for,
)
from evidence.report.figures.subjects import subtitle
from evidence.report.views.meta_models import model_phrase

_HEIGHT = 240.0


@dataclass(frozen=True)
class Drawing:
    """A figure that is drawn only when it is asked for, whole or in pieces that fit a page."""

    title: str
    make: Callable[[], Chart | Sheet]

    def figure(self) -> Sheet:
        return made.figure() if isinstance(made := self.make(), Chart) else made

    def pages(self) -> list[Sheet]:
        return made.pages() if isinstance(made := self.make(), Chart) else [made]


def of_meta(meta: Meta) -> dict[str, Drawing]:
    """The figures that have something to show: forest, funnel, moderator-1 and so on."""
    found = {"forest": Drawing("Forest plot", partial(model_chart, meta))}
    if meta.pooled.samples > 2:
        found["funnel"] = Drawing("Funnel plot", partial(funnel, meta))
    for at, each in enumerate(meta.moderators, 1):
        if each.kind == "continuous":
            drawing = Drawing(f"Bubble plot of {each.name}", partial(bubble, meta, each.name))
            found[f"moderator-{at}"] = drawing
        elif _has_groups(each):
            drawing = Drawing(f"Forest plot by {each.name}", partial(_subgroup_chart, meta, each))
            found[f"moderator-{at}"] = drawing
    return found


def subgroups(meta: Meta, moderator: str | None = None) -> Sheet:
    """A forest with a section for each level of one of the moderators that `meta` fitted."""
    found = _chosen(meta, moderator)
    if not _has_groups(found):
        raise InputError(
            f'"{found.name}" was fitted as a slope, so it has no subgroups. Draw a bubble plot, or '
            "name it with `factor`."
        )
    return _subgroup_chart(meta, found).figure()


@house_style()
def bubble(meta: Meta, moderator: str | None = None) -> Sheet:
    """The estimates against one of the numeric moderators that `meta` fitted, with its line."""
    found, scale = _chosen(meta, moderator), Scale(meta.pooled.metric)
    if found.kind != "continuous":
        raise InputError(
            f'A bubble plot needs one moderator of numbers, which "{found.name}" is not. Draw a '
            "forest by subgroup."
        )
    fitted, data = found.regression, meta.data.columns()
    x = np.array(fitted.values[found.name])
    y, v = (np.array(data[name])[fitted.rows] for name in ("estimate", "variance"))
    at, line, low, high = np.array(fitted.line).T
    placed = np.concatenate([y[np.sqrt(v) <= ordinary(np.sqrt(v))], low, high])
    across, up = padded(x.min(), x.max()), padded(placed.min(), placed.max(), 0.08)
    shown = (up[0] <= y) & (y <= up[1])

    unit = _unit(meta)
    caption = (
        f"Bubble plot of {found.name}. Each {unit}'s estimate, with an area in proportion to "
        "1/(SE² + τ²). The line is the fitted mean, and the band its confidence interval: "
        f"{model_phrase(meta)}.{_small_print(found)}"
    )
    if not shown.all():
        caption += f" Crosses mark {counted((~shown).sum(), unit)} beyond the axis."
    what = subtitle(f"Bubble plot of {counted(len(y), unit)}{_test(found)}", meta.provenance)
    sheet = Sheet(meta.effect, what, caption, 26 + _HEIGHT + 28)
    ticks = scale.ticks(up, _HEIGHT)
    left = MARGIN + room_for(ticks)
    axes = sheet.panel(left, sheet.top + 26, WIDTH - MARGIN - left - 10, _HEIGHT)
    axes.set(xlim=across, ylim=up)
    sheet.upward(axes, ticks, scale.label)
    steps = round_ticks(across, 8, whole=bool((x == x.round()).all()))
    sheet.across(axes, [(value, text.replace(",", "")) for value, text in steps], found.name)

    mean: Style = {"color": BLUE, "lw": 1.4}
    axes.fill_between(at, low, high, color=PALE_BLUE, lw=0)
    if scale.metric.has_null:
        axes.axhline(0, color=MUTED, lw=0.5)
    weight = 1 / (v + found.tau2)
    areas = np.maximum(np.clip(6000 / len(y), 12, 300) * weight / weight.max(), 2)
    look: Style = {"facecolor": (INK, 0.15), "edgecolor": INK, "lw": 0.4, "zorder": 2}
    axes.scatter(x[shown], y[shown], areas[shown], rasterized=len(y) > 2000, **look)
    axes.plot(x[~shown], np.clip(y[~shown], *up), "x", ms=4, color=INK, clip_on=False)
    axes.plot(at, line, zorder=3, **mean)
    sheet.key(left - 5, sheet.top + 14, [("Fitted mean", mean), ("Its 95% interval", PALE_BLUE)])
    return sheet


def _subgroup_chart(meta: Meta, found: Moderator) -> Chart:
    fitted, unit = found.regression, _unit(meta)
    data = [meta.data[at] for at in fitted.rows]
    each = [wald(datum.estimate, datum.variance**0.5) for datum in data]
    means = [(level.estimate, *level.ci) for level in found.levels]
    scale = Scale(meta.pooled.metric).fitting([*each, *means])
    least = min(datum.variance for datum in data) + found.tau2
    groups: dict[str, list[Row]] = {level.name: [] for level in found.levels}
    labels = zip(*(fitted.values[name] for name in fitted.tested), strict=True)
    for datum, ends, label in zip(data, each, labels, strict=True):
        assert ends
        weight = least / (datum.variance + found.tau2)
        row = Row(datum.study, [scale.interval(*ends)], ends, weight=weight)
        groups[" × ".join(map(str, label))].append(row)
    for rows, mean in zip(groups.values(), means, strict=True):
        name = f"Mean, {counted(len(rows), unit)}"
        rows.append(Row(name, [scale.interval(*mean)], mean, "diamond"))
    limits = limits_of([row for rows in groups.values() for row in rows])
    header = interval_header(scale)
    sections = [
        Section(
            (lettering.wrap(f"{found.name}: {name}", 200, 1, bold=True)[0], header),
            rows,
            scale,
            limits,
        )
        for name, rows in groups.items()
    ]
    what = f"Forest plot by {found.name}"
    caption = (
        f"{what}. Each {unit}'s estimate with its {WALD}. A diamond is a subgroup's mean in one "
        f"model of them all: {model_phrase(meta)}.{_small_print(found)}{arrows(*sections)}"
    )
    return Chart(meta.effect, subtitle(what + _test(found), meta.provenance), caption, sections)


def _chosen(meta: Meta, name: str | None) -> Moderator:
    fitted = {name_key(each.name): each for each in meta.moderators}
    key = name_key(name) if name else next(iter(fitted)) if len(fitted) == 1 else ""
    if key in fitted or (key := name_key(" × ".join(key.split("*")))) in fitted:
        return fitted[key]
    names = listed([f'"{each.name}"' for each in meta.moderators]) or "none"
    raise InputError(f"Name one of the moderators that `meta` was given. It has {names}.")


def _has_groups(found: Moderator) -> bool:
    return all(name in found.regression.levels for name in found.regression.tested)


def _unit(meta: Meta) -> str:
    return "result" if meta.per_result else "sample"


def _test(found: Moderator) -> str:
    return f"; test of {found.name}, {p_phrase(found.test.p)}" if found.test else ""


def _small_print(found: Moderator) -> str:
    """What must not be lost when the figure travels alone."""
    notes = [f"It is adjusted for {listed(list(found.adjusted_for))}."] * bool(found.adjusted_for)
    notes += ["Those with no value are left out."] * bool(found.missing)
    notes += ["Some of its robust errors are unreliable."] * (
        found.doubt in ("one-cluster", "few-df")
    )
    return "".join(f" {note}" for note in notes)
