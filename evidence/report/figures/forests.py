"""Forest plots: of the samples, of the running estimate, and of a lab's effects."""

import math
from dataclasses import replace

import numpy as np

from evidence.records.fields import CORRECTIONS
from evidence.records.meta import Meta
from evidence.records.metrics import METRICS, RAW
from evidence.records.notation import MISSING, counted, odds
from evidence.records.report import LabReport, PooledEstimate, Report, Step
from evidence.report.figures import lettering
from evidence.report.figures.charts import HIGHLIGHT, Chart, Row, Section, key_entry
from evidence.report.figures.grouping import Grouping
from evidence.report.figures.scales import Limits, Scale, limits_for
from evidence.report.figures.sheet import BLUE, Sheet, Style, blank, house_style
from evidence.report.figures.subjects import NO_RESULTS, steps_of, subtitle
from evidence.report.views.meta_models import model_phrase
from evidence.report.views.report import marked_reading, ratio_key
from evidence.stats.arrays import Floats
from evidence.stats.groups import Groups
from evidence.stats.heterogeneity import prediction_interval
from evidence.stats.pooling import pool, wald_interval, weights
from evidence.stats.reading import ESTIMATE_ONLY

# A result's own page gives the exact interval where there is one, which differs a little.
WALD = "95% interval as the pool takes it (±1.96 SE, and so not quite a result's exact interval)"
_MOST_MARKED = 20  # of a study's samples, for each to be named in a crowded plot
_ARROWS = " An arrow marks an interval that runs off the axis."
_POOLED_KEY = ("Pooled estimate", {"color": BLUE, "lw": 0.7, "ls": (0, (2, 2))})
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
def forest(
    report: Report | Meta, grouping: Grouping | None = None, mark: str | None = None
) -> Sheet:
    """`mark` is the name of a study whose samples are to stand out."""
    if isinstance(report, Meta):
        return model_chart(report).figure()
    if not steps_of(report):
        return blank(report.effect, "Forest plot", NO_RESULTS)
    return forest_chart(report, grouping, mark).figure()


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
        cells = (_written(scale, ends), *map(odds, logs * _rated(report)))
        name = "+ " * (at > 0) + step.study + " *" * (step.role == "original")
        rows.append(Row(name, cells, ends, _READING_MARKS[step.reading]))
    rows[-1] = replace(rows[-1], always_named=True)
    headers = ("Samples so far", _header(scale), *("Product", *_FACTORS) * _rated(report))
    section = Section(headers, rows, scale, limits_of(rows), pooled.estimate if pooled else None)
    beside = (
        f", and the multiplied ratio ({CORRECTIONS[report.correction]}). {_FACTORS_KEY} A marker's "
        "shape is the reading so far"
    )
    caption = (
        "Cumulative forest plot. Each row is the random-effects estimate (REML) of the samples up "
        f"to it, with its 95% interval{beside * _rated(report)}. The dashed line is the final "
        "estimate." + " * An original study." * _has_original(steps)
    )
    what = subtitle(
        "Cumulative forest plot: the estimate as each sample came in", report.provenance
    )
    key = _reading_key([step.reading for step in steps] * _rated(report))
    return Chart(report.effect, what, caption + arrows(section), [section], key)


@house_style()
def overview(lab: LabReport) -> Sheet:
    if not lab.effects:
        return blank("All effects", "Lab overview", "The ledger holds no effects yet.")
    return overview_chart(lab).figure()


def forest_chart(
    report: Report, grouping: Grouping | None = None, mark: str | None = None
) -> Chart:
    """Unless it is grouped otherwise, the originals stand apart and are not in the diamond."""
    steps, everything = _as_drawn(report)
    if grouping:  # In raw units some samples may have no size.
        sized = {t: [at for at in places if steps[at].se] for t, places in grouping.groups.items()}
        grouping = replace(grouping, groups={title: each for title, each in sized.items() if each})
    replications = None if grouping else _without_originals(steps, everything)
    pooled = replications or everything
    apart = [bool(replications) and step.role == "original" for step in steps]
    scale = _scale_for(pooled, [wald(s.estimate, s.se) for s in steps]) if pooled else None
    errors = [math.inf if out else s.se or math.inf for s, out in zip(steps, apart, strict=True)]
    shares = weights(np.array(errors) ** 2, (pooled and pooled.tau2) or 0)
    largest, has_ratios = shares.max() or 1, _rated(report)
    rows, marked = [], sum(step.study == mark for step in steps)
    for step, weight in zip(steps, shares.tolist(), strict=True):
        ends = wald(step.estimate, step.se)
        share = _percent(weight) if weight and pooled and pooled.samples > 1 else MISSING
        cells = (_count(step.n), _written(scale, ends), share, odds(step.log_lr) * has_ratios)
        shape = "open" if step.role == "original" else "square"
        row = Row(step.study, cells, ends, shape, weight / largest or 0.35)
        if step.study == mark:
            row = replace(row, highlighted=True, always_named=marked <= _MOST_MARKED)
        rows.append(row)
    what = "Forest plot"
    caption = f"Forest plot. Each sample's estimate with its {WALD}"
    ratios = f", and its likelihood ratio ({CORRECTIONS[report.correction]}). "
    caption += ratios + ratio_key(report.rivals) if has_ratios else "."
    key: list[tuple[str, Style | str]] = [("This study", HIGHLIGHT)] if marked else []
    key += [key_entry("Original study", "open")] * _has_original(steps)
    caption += f" {mark} is shaded yellow." if marked else ""
    if pooled and scale and pooled.samples > 1:
        predicted = prediction_interval(pooled.estimate, pooled.se, pooled.tau2 or 0)
        rows += _summaries(
            scale, pooled, predicted, [s.n for s, w in zip(steps, shares, strict=True) if w]
        )
        what += f": random effects (REML), I² = {pooled.i2:.0f}%"
        caption += (
            f" Random effects (REML), I² = {pooled.i2:.0f}%."
            " A marker's area shows its weight. The diamond is the pooled estimate, and the bar "
            f"is where 95% of true {'effects' if has_ratios else 'values'} are predicted to lie."
        )
        key.append(("Pooled replications", _POOLED_KEY[1]) if replications else _POOLED_KEY)
    headers = (
        "Study",
        "n",
        _header(scale),
        "Weight",
        "Ratio" * has_ratios,
    )
    guide = pooled.estimate if pooled and pooled.samples > 1 else None
    sections = [Section(headers, rows, scale, limits_of(rows), guide)]
    if replications and everything and scale:
        sections = _set_apart(sections[0], apart)
        what = what.replace("Forest plot", "Forest plot of the replications")
        originals = "originals" if sum(apart) > 1 else "original"
        caption += " Only the replications are pooled here." * (replications.samples > 1)
        if everything.samples > replications.samples:
            whole = scale.interval(everything.estimate, *everything.ci)
            caption += f" With the {originals}, the pooled estimate is {whole}."
    if report.raw:
        caption += " Raw differences compare only if every study used the same measure."
    if grouping and grouping.groups:
        sections = _divided(sections[0], steps, shares, grouping)
        what = what.replace("Forest plot", f"Forest plot by {grouping.column}")
        caption += " Each group is also pooled by itself, with its own τ²."
        if grouping.column == "unselected":
            caption += " Unselected samples would be here whatever they showed."
    what = subtitle(what, report.provenance)
    return Chart(report.effect, what, caption + arrows(*sections), sections, key)


def _as_drawn(report: Report) -> tuple[list[Step], PooledEstimate | None]:
    """The steps and their pooled estimate, in raw units if the report has those."""
    if not (raw := report.raw):
        return steps_of(report), report.pooled
    each = zip(steps_of(report), raw.estimates, raw.ses, strict=True)
    return [replace(step, estimate=y, se=se) for step, y, se in each], raw.pooled


def _without_originals(steps: list[Step], whole: PooledEstimate | None) -> PooledEstimate | None:
    sized = [(step.estimate, step.se) for step in steps if step.se and step.role != "original"]
    if not (whole and sized and _has_original(steps)):
        return None
    y, se = np.array(sized).T
    fit = pool(y, se**2, Groups(np.array([len(sized)])))
    numbers = {name: float(getattr(fit, name)[0]) for name in ("estimate", "se", "tau2", "i2", "q")}
    ends = float(fit.ci_low[0]), float(fit.ci_high[0])
    return PooledEstimate(
        metric=whole.metric, samples=len(sized), ci=ends, other_scale=0, **numbers
    )


def _set_apart(whole: Section, is_original: list[bool]) -> list[Section]:
    """A section for the originals and one for the rest, on the same axis."""
    flags = is_original + [False] * (len(whole.rows) - len(is_original))
    sections = []
    for noun, wanted in (("Original", True), ("Replication", False)):
        rows = [row for row, flag in zip(whole.rows, flags, strict=True) if flag == wanted]
        title = noun + "s" * (is_original.count(wanted) > 1)
        sections.append(replace(whole, headers=(title, *whole.headers[1:]), rows=rows))
    return sections


def _divided(
    whole: Section, steps: list[Step], shares: Floats, grouping: Grouping
) -> list[Section]:
    """A section for each group, on the same axis, and a last one for the rest and the summary."""
    groups = Groups(np.array([len(places) for places in grouping.groups.values()]))
    order = [at for places in grouping.groups.values() for at in places]
    y, se = np.array([(steps[at].estimate, steps[at].se) for at in order]).T
    fit, totals = pool(y, se**2, groups), groups.sum(shares[order])
    parts = {}
    for at, (title, places) in enumerate(grouping.groups.items()):
        parts[title] = [whole.rows[place] for place in places]
        if len(places) > 1:
            ends = float(fit.estimate[at]), float(fit.ci_low[at]), float(fit.ci_high[at])
            sizes = [steps[place].n for place in places]
            cells = (_total(sizes), _written(whole.scale, ends), _percent(totals[at]), "")
            parts[title].append(Row(f"These {len(places):,}, pooled", cells, ends, "diamond"))
    grouped = set(order)
    if rest := [row for at, row in enumerate(whole.rows) if at not in grouped]:
        parts["All samples"] = rest
    limits = limits_of([row for rows in parts.values() for row in rows])
    return [
        replace(
            whole,
            headers=(lettering.wrap(title, 150, 1, bold=True)[0], *whole.headers[1:]),
            rows=rows,
            limits=limits,
        )
        for title, rows in parts.items()
    ]


def _total(sizes: list[int | None]) -> str:
    return _count(sum(filter(None, sizes))) if all(sizes) else ""


def model_chart(meta: Meta) -> Chart:
    """The forest plot of the model that `meta` fitted, with a cluster's samples together."""
    pooled, samples = meta.pooled, list(meta.weights)
    scale = _scale_for(pooled, [wald(each.estimate, each.se) for each in samples])
    largest, rows = max(each.weight for each in samples), []
    for each in samples:
        ends = wald(each.estimate, each.se)
        named = each.cluster not in (None, each.study)
        name = f"{each.cluster}: {each.study}" if named else each.study
        results = _count(each.results) * (meta.rho is not None)
        cells = (_count(each.n), _written(scale, ends), _percent(each.weight / 100), results)
        mark = "open" if each.role == "original" else "square"
        rows.append(Row(name, cells, ends, mark, each.weight / largest))
    rows += _summaries(scale, pooled, meta.prediction, [each.n for each in samples])
    first = "Study" if meta.cluster in (None, "study") else f"{meta.cluster}: study"
    headers = (first, "n", _header(scale), "Weight", "Results" * (meta.rho is not None))
    section = Section(headers, rows, scale, limits_of(rows), pooled.estimate)
    caption = (
        f"Forest plot. Each sample's estimate with its {WALD}; a marker's area shows its "
        f"weight. The diamond is the pooled estimate: {model_phrase(meta)}."
    )
    if meta.prediction:
        caption += " The bar is where 95% of true effects are predicted to lie."
    if meta.rho is not None:
        caption += (
            f" A sample's results are averaged as the model weighs them, with ρ = {meta.rho:g}, "
            "and its interval allows for the variance between them."
        )
    key = [key_entry("Original study", "open")] * any(s.role == "original" for s in samples)
    what = subtitle(f"Forest plot: {model_phrase(meta)}", meta.provenance)
    return Chart(meta.effect, what, caption + arrows(section), [section], [*key, _POOLED_KEY])


def _scale_for(pooled: PooledEstimate, rows: list[tuple[float, float, float] | None]) -> Scale:
    return Scale(pooled.metric).fitting([(pooled.estimate, *pooled.ci), *rows])


def _summaries(
    scale: Scale,
    pooled: PooledEstimate,
    predicted: tuple[float, float] | None,
    sizes: list[int | None],
) -> list[Row]:
    ends = (pooled.estimate, *pooled.ci)
    name = f"Pooled, {counted(pooled.samples, 'sample')}"
    rows = [Row(name, (_total(sizes), scale.interval(*ends), "100%", ""), ends, "diamond")]
    if predicted:
        cells = ("", scale.range(*predicted), "", "")
        rows.append(Row("Prediction interval", cells, (pooled.estimate, *predicted), "bar"))
    return rows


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
            headers = (name, "k", _header(scale), *_FACTORS, "Reading")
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
    cells = (_count(report.samples), _written(scale, ends), *factors, reading)
    return Row(report.effect, cells, ends, _READING_MARKS[report.reading], 0.45)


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


def _percent(share: float) -> str:
    return f"{share:.1%}" if share >= 0.0005 else "<0.1%"


def _count(n: int | None) -> str:
    return MISSING if n is None else f"{n:,}"


def _rated(report: Report) -> bool:
    """Whether there are ratios to show beside the estimates."""
    return report.reading != ESTIMATE_ONLY


def _has_original(steps: list[Step]) -> bool:
    return any(step.role == "original" for step in steps)


def _header(scale: Scale | None) -> str:
    return f"{scale.metric.shown} [95% CI]" if scale else ""


def _written(scale: Scale | None, ends: tuple[float, float, float] | None) -> str:
    return scale.interval(*ends) if scale and ends else "not pooled"
