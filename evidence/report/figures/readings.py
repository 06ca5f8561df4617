"""Forests whose markers are readings: of the running estimate, and of a lab's effects."""

from dataclasses import replace

from evidence.records.fields import CORRECTIONS
from evidence.records.metrics import METRICS, RAW
from evidence.records.notation import counted, odds
from evidence.records.report import LabReport, Report
from evidence.report.figures.charts import Chart, Row, Section, key_entry
from evidence.report.figures.forest_rows import (
    arrows,
    count_cell,
    has_original,
    has_ratios,
    interval_cell,
    interval_header,
    limits_of,
    wald,
)
from evidence.report.figures.scales import Scale
from evidence.report.figures.sheet import Sheet, Style, blank, house_style
from evidence.report.figures.subjects import NO_RESULTS, steps_of, subtitle
from evidence.report.views.overview import marked_reading
from evidence.stats.reading import ESTIMATE_ONLY

_FACTORS = ("Pooled BF", "Adjusted BF")
_FACTORS_KEY = (
    "A Bayes factor (BF) of 10:1 favours an effect. The estimates and the pooled one take the "
    "samples as reported; the adjusted one allows for selective reporting."
)
_READING_MARKS = {
    "effect": "dot",
    "opposite effect": "triangle",
    "unconfirmed": "open triangle",
    "mixed": "cross",
    "no effect": "square",
    "inconclusive": "ring",
    ESTIMATE_ONLY: "open",
}


@house_style()
def cumulative(report: Report) -> Sheet:
    if not steps_of(report):
        return blank(report.effect, "Cumulative forest plot", NO_RESULTS)
    return cumulative_chart(report).figure()


def cumulative_chart(report: Report) -> Chart:
    steps, pooled = steps_of(report), report.pooled
    running = [wald(step.cumulative_estimate, step.cumulative_se) for step in steps]
    scale = Scale(pooled.metric).fitting(running) if pooled else None
    rows = []
    for at, (step, ends) in enumerate(zip(steps, running, strict=True)):
        logs = (step.cumulative_log_lr, step.cumulative_log_bf, step.cumulative_log_bf_adjusted)
        cells = (interval_cell(scale, ends), *map(odds, logs * has_ratios(report)))
        name = "+ " * (at > 0) + step.study + " *" * (step.role == "original")
        rows.append(Row(name, cells, ends, _READING_MARKS[step.reading]))
    rows[-1] = replace(rows[-1], always_named=True)
    headers = (
        "Samples so far",
        interval_header(scale),
        *("Product", *_FACTORS) * has_ratios(report),
    )
    section = Section(headers, rows, scale, limits_of(rows), pooled.estimate if pooled else None)
    beside = (
        f", and the multiplied ratio ({CORRECTIONS[report.correction]}). {_FACTORS_KEY} A marker's "
        "shape is the reading so far"
    )
    caption = (
        "Cumulative forest plot. Each row is the random-effects estimate (REML) of the samples up "
        f"to it, with its 95% interval{beside * has_ratios(report)}. The dashed line is the final "
        "estimate." + " * An original study." * has_original(steps)
    )
    what = subtitle(
        "Cumulative forest plot: the estimate as each sample came in", report.provenance
    )
    key = _reading_key([step.reading for step in steps] * has_ratios(report))
    return Chart(report.effect, what, caption + arrows(section), [section], key)


@house_style()
def overview(lab: LabReport) -> Sheet:
    if not lab.effects:
        return blank("All effects", "Lab overview", "The ledger holds no effects yet.")
    return overview_chart(lab).figure()


def overview_chart(lab: LabReport) -> Chart:
    """A section for each scale. Raw differences have no unit in common, so they get no axis."""
    groups: dict[str | None, list[Report]] = {metric: [] for metric in (*METRICS, None)}
    for report in lab.effects:
        groups[report.pooled.metric if report.pooled else None].append(report)
    sections = []
    for metric, reports in groups.items():
        if reports:
            reports.sort(key=lambda report: -report.pooled.estimate if report.pooled else 0)
            scale = Scale(metric) if metric else None
            if scale and metric != RAW.key:
                scale = scale.fitting(
                    (r.pooled.estimate, *r.pooled.ci) for r in reports if r.pooled
                )
            rows = [_effect_row(report, scale) for report in reports]
            name = {RAW.key: "In own units", None: "With no size"}.get(metric, "Effect")
            headers = (name, "k", interval_header(scale), *_FACTORS, "Reading")
            sections.append(
                Section(headers, rows, None if metric == RAW.key else scale, limits_of(rows))
            )
    caption = (
        "Lab overview. Each effect's pooled estimate with its 95% interval, from k samples, "
        f"largest first on each scale. {_FACTORS_KEY}"
    )
    if any(report.log_bf is None and report.log_lr is not None for report in lab.effects):
        caption += " A reading marked * rests on the multiplied ratio."
    if any(report.disputed for report in lab.effects):
        caption += " Where marked †, the samples reported whatever the outcome say otherwise."
    key = _reading_key([r.reading for r in lab.effects if r.pooled and r.pooled.metric != RAW.key])
    what = subtitle(f"Lab overview of {counted(len(lab.effects), 'effect')}", lab.provenance)
    return Chart("All effects", what, caption + arrows(*sections), sections, key)


def _reading_key(shown: list[str]) -> list[tuple[str, Style]]:
    return [key_entry(name, mark) for name, mark in _READING_MARKS.items() if name in shown]


def _effect_row(report: Report, scale: Scale | None) -> Row:
    ends = (report.pooled.estimate, *report.pooled.ci) if report.pooled else None
    reading = marked_reading(report)
    factors = odds(report.log_bf), odds(report.log_bf_adjusted)
    cells = (count_cell(report.samples), interval_cell(scale, ends), *factors, reading)
    return Row(report.effect, cells, ends, _READING_MARKS[report.reading], 0.45)
