"""The forest plot of an effect's samples, as `report` or `meta` pooled them."""

import math
from dataclasses import replace

import numpy as np

from evidence.records.fields import CORRECTIONS
from evidence.records.meta import Meta
from evidence.records.notation import MISSING, counted, odds
from evidence.records.report import PooledEstimate, Report, Step
from evidence.report.figures import lettering
from evidence.report.figures.charts import HIGHLIGHT, Chart, Row, Section, key_entry
from evidence.report.figures.forest_rows import (
    WALD,
    arrows,
    count_cell,
    has_original,
    has_ratios,
    interval_cell,
    interval_header,
    limits_of,
    wald,
)
from evidence.report.figures.grouping import Grouping
from evidence.report.figures.scales import Scale
from evidence.report.figures.sheet import BLUE, Sheet, Style, blank, house_style
from evidence.report.figures.subjects import NO_RESULTS, steps_of, subtitle
from evidence.report.views.meta_models import model_phrase
from evidence.report.views.report import ratio_key
from evidence.stats.arrays import Floats
from evidence.stats.groups import Groups
from evidence.stats.heterogeneity import prediction_interval
from evidence.stats.pooling import pool, weights

_MOST_MARKED = 20  # of a study's samples, for each to be named in a crowded plot
_POOLED_KEY = ("Pooled estimate", {"color": BLUE, "lw": 0.7, "ls": (0, (2, 2))})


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
    largest, rated = shares.max() or 1, has_ratios(report)
    rows, marked = [], sum(step.study == mark for step in steps)
    for step, weight in zip(steps, shares.tolist(), strict=True):
        ends = wald(step.estimate, step.se)
        share = _percent(weight) if weight and pooled and pooled.samples > 1 else MISSING
        cells = (count_cell(step.n), interval_cell(scale, ends), share, odds(step.log_lr) * rated)
        shape = "open" if step.role == "original" else "square"
        row = Row(step.study, cells, ends, shape, weight / largest or 0.35)
        if step.study == mark:
            row = replace(row, highlighted=True, always_named=marked <= _MOST_MARKED)
        rows.append(row)
    what = "Forest plot" + " of the replications" * bool(replications)
    what += f" by {grouping.column}" if grouping and grouping.groups else ""
    caption = f"Forest plot. Each sample's estimate with its {WALD}"
    ratios = f", and its likelihood ratio ({CORRECTIONS[report.correction]}). "
    caption += ratios + ratio_key(report.rivals) if rated else "."
    key: list[tuple[str, Style | str]] = [("This study", HIGHLIGHT)] if marked else []
    key += [key_entry("Original study", "open")] * has_original(steps)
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
            f"is where 95% of true {'effects' if rated else 'values'} are predicted to lie."
        )
        key.append(("Pooled replications", _POOLED_KEY[1]) if replications else _POOLED_KEY)
    headers = ("Study", "n", interval_header(scale), "Weight", "Ratio" * rated)
    guide = pooled.estimate if pooled and pooled.samples > 1 else None
    sections = [Section(headers, rows, scale, limits_of(rows), guide)]
    if replications and everything and scale:
        sections = _set_apart(sections[0], apart)
        originals = "originals" if sum(apart) > 1 else "original"
        caption += " Only the replications are pooled here." * (replications.samples > 1)
        if everything.samples > replications.samples:
            whole = scale.interval(everything.estimate, *everything.ci)
            caption += f" With the {originals}, the pooled estimate is {whole}."
    if report.raw:
        caption += " Raw differences compare only if every study used the same measure."
    if grouping and grouping.groups:
        sections = _divided(sections[0], steps, shares, grouping)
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
    if not (whole and sized and has_original(steps)):
        return None
    y, se = np.array(sized).T
    fit = pool(y, se**2, Groups.single(len(sized)))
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
            cells = (_total(sizes), interval_cell(whole.scale, ends), _percent(totals[at]), "")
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
    return count_cell(sum(filter(None, sizes))) if all(sizes) else ""


def model_chart(meta: Meta) -> Chart:
    """The forest plot of the model that `meta` fitted, with a cluster's samples together."""
    pooled, samples = meta.pooled, list(meta.weights)
    scale = _scale_for(pooled, [wald(each.estimate, each.se) for each in samples])
    largest, rows = max(each.weight for each in samples), []
    for each in samples:
        ends = wald(each.estimate, each.se)
        named = each.cluster not in (None, each.study)
        name = f"{each.cluster}: {each.study}" if named else each.study
        results = count_cell(each.results) * (meta.rho is not None)
        cells = (
            count_cell(each.n),
            interval_cell(scale, ends),
            _percent(each.weight / 100),
            results,
        )
        mark = "open" if each.role == "original" else "square"
        rows.append(Row(name, cells, ends, mark, each.weight / largest))
    rows += _summaries(scale, pooled, meta.prediction, [each.n for each in samples])
    first = "Study" if meta.cluster in (None, "study") else f"{meta.cluster}: study"
    headers = (first, "n", interval_header(scale), "Weight", "Results" * (meta.rho is not None))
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


def _percent(share: float) -> str:
    return f"{share:.1%}" if share >= 0.0005 else "<0.1%"
