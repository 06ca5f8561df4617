"""The view of `meta`."""

import heapq
from typing import TYPE_CHECKING

from evidence.records.fields import CORRECTIONS
from evidence.records.meta import Meta
from evidence.records.notation import (
    interval,
    intervals,
    number,
    odds,
    size,
)
from evidence.report import parts
from evidence.report.blocks import Block, Heading, Paragraph, View, table
from evidence.report.views.meta_bias import selective_reporting, small_studies
from evidence.report.views.meta_models import moderator, summary
from evidence.report.views.overview import estimate_cell, shared_decimals
from evidence.stats.reading import ESTIMATE_ONLY

if TYPE_CHECKING:
    from evidence.records.meta import Variant

_MOST_ROWS = 12


def meta_view(meta: Meta) -> View:
    return View(
        title=[Heading(meta.effect, 1)],
        lead=[Paragraph(meta.sentence, "lead"), *parts.notes(*meta.remarks)],
        summary=summary(meta),
        moderators=(block for each in meta.moderators for block in moderator(meta, each)),
        sensitivity=_sensitivity(meta),
        likelihood=_likelihood(meta),
        bayes=_bayes(meta),
        selection=selective_reporting(meta),
        small_studies=small_studies(meta) if meta.has_null else [],
        influence=_influence(meta),
        left_out=parts.left_out(meta.left_out),
        provenance=[parts.provenance(meta.provenance)],
    )


def _sensitivity(meta: Meta) -> list[Block]:
    whole, *others = meta.sensitivity
    has_reading = whole.reading != ESTIMATE_ONLY
    tested = [variant for variant in others if variant.survives is not None]
    decimals = shared_decimals(variant.pooled for variant in (whole, *tested))
    columns = [("Results", "l"), ("k", "r"), ("Pooled estimate", "l"), ("Pooled BF", "r")]
    columns += [("Adjusted BF", "r")]
    rows = [
        (
            variant.name.capitalize(),
            variant.pooled.samples if variant.pooled else variant.samples,
            variant.pooled and estimate_cell(variant.pooled, decimals),
            odds(variant.log_bf),
            odds(variant.log_bf_adjusted),
            odds(variant.log_lr) if variant.log_bf is None else "",
            variant.reading if has_reading else "",
        )
        for variant in (whole, *tested)
    ]
    notes = ["Each line is what the report would say: REML, with each sample counted once."]
    notes += filter(None, map(_variant_note, others))
    return [
        Heading("Does the reading survive?" if has_reading else "Subsets of the results"),
        table([*columns, ("Product", "r"), ("Reading", "r")], rows),
        Paragraph(" ".join(notes), "note"),
    ]


def _variant_note(variant: "Variant") -> str | None:
    if variant.study:
        return f'The most influential sample is in "{variant.study}".'
    if variant.survives is not None:
        return None
    return f"{variant.name.capitalize()}, nothing {'changes' if variant.samples else 'is left'}."


def _likelihood(meta: Meta) -> list[Block]:
    if meta.shared_effect is None:
        return []
    pooled = {
        "One shared effect": meta.shared_effect,
        "A mean of varying effects": meta.varying_effect,
    }
    rows = [
        (name, odds(ratio.log_lr), interval(ratio.estimate, *ratio.support))
        for name, ratio in pooled.items()
        if ratio
    ]
    rows.append(("Each sample its own effect (multiplied)", odds(meta.log_lr), ""))
    note = "10:1 favours the effect over none, and 1:10 the reverse. A support interval holds the "
    note += "sizes that are at least 1/8 as likely as the best."
    if meta.participants is None and meta.correction != "aic":
        lacking = "AIC stands in for AICc" if meta.correction == "aicc" else "BIC is undefined"
        note += f" Not every sample has an n, so in the pooled ratios {lacking}."
    columns = [("Model", "l"), (f"Ratio ({CORRECTIONS[meta.correction]})", "r"), ("Support", "r")]
    return [Heading("Likelihood ratios"), table(columns, rows), Paragraph(note, "note")]


def _bayes(meta: Meta) -> list[Block]:
    if not meta.bayes:
        return []
    default = meta.bayes.two_sided.scale
    headers = (
        "Prior scale",
        "Any effect",
        "Mean, common",
        "Mean, random",
        "Mean, averaged",
        "Effects vary",
    )
    rows = [
        (
            {"both": "Two-sided", "positive": "Positive"}[each.sides],
            "* " * (each.scale == default) + number(each.scale, 3),
            *map(odds, (each.log_bf, each.log_bf_common, each.log_bf_random)),
            *map(odds, (each.log_bf_averaged, each.log_bf_heterogeneity)),
        )
        for each in sorted(meta.bayes.by_scale, key=lambda each: each.sides)
    ]
    note = (
        '* The default; its two-sided "Any effect" is the pooled Bayes factor. "Mean" asks only '
        "whether the mean effect is zero: if all samples share one effect, if their effects vary, "
        'and averaged over both. "Effects vary" is the Bayes factor for heterogeneity. All take '
        "the samples at face value."
    )
    columns = [("Prior", "l"), *((header, "r") for header in headers)]
    return [Heading("Bayes factors"), table(columns, rows), Paragraph(note, "note")]


def _influence(meta: Meta) -> list[Block]:
    if not meta.influence:
        return []
    columns = meta.influence.columns()
    distances, estimates = columns["cooks_distance"], columns["estimate_without"]
    largest = heapq.nlargest(_MOST_ROWS, range(len(distances)), key=distances.__getitem__)
    shown = [meta.influence[at] for at in largest]
    without = intervals([(x.estimate_without, x.ci_low_without, x.ci_high_without) for x in shown])
    rows = [
        (
            each.study + " *" * each.influential,
            f"{each.weight:.1f}%",
            estimate,
            size(each.residual),
            size(each.cooks_distance),
        )
        for each, estimate in zip(shown, without, strict=True)
    ]
    low, high = (size(end(estimates), meta.pooled.se) for end in (min, max))
    note = f"Without any one sample, the estimate lies between {low} and {high}. A residual beyond "
    note += "±2 is unusual." + " * Influential." * any(columns["influential"])
    if len(distances) > _MOST_ROWS:
        note += (
            f" These are the {_MOST_ROWS} most influential; the JSON has all {len(distances):,}."
        )
    headers = "Weight", "Estimate without it", "Residual", "Cook's distance"
    return [
        Heading("Leave one out"),
        table([("Study", "l"), *((header, "r") for header in headers)], rows),
        Paragraph(note, "note"),
    ]
