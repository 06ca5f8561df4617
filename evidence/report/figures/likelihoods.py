"""Likelihood curves of an effect's size, with the prior size marked."""

import numpy as np

from evidence.records.notation import counted, favouring
from evidence.records.replication import MOST_CURVES, Curve, Curves
from evidence.report.figures import lettering
from evidence.report.figures.scales import Scale, limits_for
from evidence.report.figures.sheet import (
    BLUE,
    INK,
    MARGIN,
    MUTED,
    PALE_BLUE,
    RULE,
    SMALL,
    VERMILION,
    WIDTH,
    Sheet,
    Style,
    blank,
    house_style,
    room_for,
)
from evidence.report.figures.subjects import NO_SIZES, subtitle

_HEIGHT = 180.0
_TICKS = ((0, "0"), (1 / 8, "1/8"), (1 / 3, "1/3"), (1, "1"))
_JOINT: Style = {"color": BLUE, "lw": 1.9, "zorder": 4}
_ORIGINALS: Style = {"color": VERMILION, "lw": 1.3, "ls": (0, (3, 1.5)), "zorder": 3}
_EACH: Style = {"color": RULE, "lw": 0.6}


@house_style()
def likelihood(curves: Curves) -> Sheet:
    joint, originals, prior = curves.joint, curves.originals, curves.prior
    main = [curve for curve in (joint, originals) if curve]
    if not main or curves.metric is None:
        return blank(curves.effect, "Likelihood curves", NO_SIZES)
    scale = Scale(curves.metric)
    best, se = np.array([(curve.best, curve.se) for curve in curves.each or main]).T
    marked = [curve.best + side * 3 * curve.se for curve in main for side in (-1, 1)]
    limits = limits_for(best, 2.5 * se, *marked, prior.estimate if prior else 0)

    what = subtitle("Likelihood curves", curves.provenance)
    sheet = Sheet(curves.effect, what, _caption(curves), 40 + _HEIGHT + 28)
    left, top = MARGIN + room_for(_TICKS), sheet.top + 40
    width = WIDTH - MARGIN - left - 10
    axes = sheet.panel(left, top, width, _HEIGHT)
    axes.set(xlim=limits, ylim=(0, 1.04))
    sheet.upward(axes, _TICKS, "Likelihood, relative to the best size")
    sheet.across(axes, scale.ticks(limits, width), scale.metric.parameter or scale.label)
    axes.axhline(1 / 8, color=MUTED, lw=0.4, ls=(0, (1, 2)))

    key: list[tuple[str, Style | str]] = []
    if joint:
        supported = (np.array(joint.likelihoods) >= 1 / 8).tolist()
        axes.fill_between(joint.sizes, joint.likelihoods, where=supported, color=PALE_BLUE, lw=0)
        name = _name(joint, "replication" if originals else "sample")
        key += [(name, _JOINT), ("1/8 support interval", PALE_BLUE)]
    key += [(_name(originals, "original"), _ORIGINALS)] if originals else []
    key += [("Each sample", _EACH)] if curves.each else []
    styled = [(joint, _JOINT), (originals, _ORIGINALS), *((each, _EACH) for each in curves.each)]
    for curve, style in styled:
        if curve:
            axes.plot(curve.sizes, curve.likelihoods, **style)
    sheet.key(left, sheet.top + 14, key)

    marks = [(0.0, "No effect")]
    marks += (
        [(prior.estimate, f"{_prior_name(curves).capitalize()}, {scale.point(prior.estimate)}")]
        if prior
        else []
    )
    free = MARGIN
    for at, (size, label) in enumerate(sorted(marks)):
        axes.axvline(size, color=INK, lw=0.7, zorder=5, ls=(0, (2, 2)) if size else "-")
        x, room = sheet.locate(axes, size, 0)[0], lettering.width(label, SMALL)
        # Two labels lean away from each other.
        start = x - room * (0.5 if len(marks) == 1 else 1 - at) + 8 * (len(marks) - 1) * (0.5 - at)
        start = min(max(start, free), WIDTH - MARGIN - room)
        sheet.write(start, top - 6 - 9 * (start < free), label, size=SMALL)
        free = start + room + 4
    return sheet


def _name(curve: Curve, noun: str) -> str:
    return f"The {noun}" if curve.samples == 1 else f"{counted(curve.samples, noun)} together"


def _prior_name(curves: Curves) -> str:
    return "smallest size of interest" if curves.prior_is_smallest else "prior size"


def _caption(curves: Curves) -> str:
    samples = curves.joint.samples if curves.joint else 0
    verdict = favouring(curves.log_lr_prior_vs_null, "that size", "no effect")
    return (
        "Likelihood curves. How well each effect size fits the data, against the best size; the "
        "ratio of a curve's heights at two sizes is their uncorrected likelihood ratio."
        + f" For the {_prior_name(curves)} against none, it is {verdict}."
        * (curves.log_lr_prior_vs_null is not None)
        + " Samples taken together are assumed to share one size, so where they vary their curve "
        "overstates the precision."
        * (samples > 1)
        + f" With more than {MOST_CURVES} samples, each one's own curve is left out."
        * (samples > MOST_CURVES)
    )
