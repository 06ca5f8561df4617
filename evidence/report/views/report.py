"""Views of one effect's `report`, and of `combine`."""

import math

from evidence.analysis.sentences import rivals_remark
from evidence.records.fields import CORRECTIONS
from evidence.records.metrics import METRICS
from evidence.records.notation import (
    counted,
    favouring,
    interval,
    number,
    odds,
    sides,
    size,
    sizes,
)
from evidence.records.report import Combined, PooledEstimate, Report, SmallestSize
from evidence.records.shell import effect_command
from evidence.report import parts
from evidence.report.blocks import Block, Facts, Heading, Paragraph, View, facts, table
from evidence.report.views.exclusions import exclusions_section
from evidence.report.views.protocol import deviations
from evidence.stats.reading import ESTIMATE_ONLY


def ratio_key(rivals: int) -> str:
    key = "10:1 favours an effect, and 1:10 no effect."
    return key + " For rival models, 10:1 favours model 2." * bool(rivals)


def report_view(report: Report) -> View:
    return View(
        title=[Heading(report.effect, 1)],
        opening=_findings(report),
        studies=studies(report),
        exclusions=exclusions_section(report.exclusions),
        verdict=[Heading("Replication"), Paragraph(report.verdict)] if report.verdict else [],
        left_out=parts.left_out(report.left_out),
        provenance=[parts.provenance(report.provenance)],
    )


def opening(report: Report) -> list[Block]:
    return [Heading(report.effect, 1), *_findings(report)]


def _findings(report: Report) -> list[Block]:
    return [
        Paragraph(report.sentence, "lead"),
        *parts.notes(*report.remarks),
        *marking_hint(report),
        _summary(report),
        *deviations(report.deviations),
    ]


def marking_hint(report: Report) -> list[Block]:
    """How the effect would read if marked as unselected, and when that is true."""
    if not report.reading_if_unselected:
        return []
    text = (
        "If every study of this effect, originals aside, would be in the ledger whatever it had "
        "shown, as when a lab logs all that it runs, mark the effect as unselected. It would then "
        f"read “{report.reading_if_unselected}”. Do not mark studies gathered from journals."
    )
    return [Paragraph(text, command=effect_command("effect", report.effect, ["--unselected"]))]


def _summary(report: Report) -> Facts:
    pooled, estimate, spread = report.pooled, None, None
    if pooled:
        estimate = f"{METRICS[pooled.metric].name} = {interval(pooled.estimate, *pooled.ci)}"
        estimate += ", 95% interval" + (", random effects (REML)" if pooled.samples > 1 else "")
    if pooled and pooled.samples > 1:
        spread = (
            f"τ = {size(math.sqrt(pooled.tau2 or 0), pooled.se)}, I² = {pooled.i2:.0f}%, "
            f"Q({pooled.samples - 1}) = {number(pooled.q, 3)}"
        )
    people = f", {counted(report.participants, 'participant')}" if report.participants else ""
    product = (
        f"{favouring(report.log_lr, *sides(report.rivals))} ({CORRECTIONS[report.correction]})"
    )
    if report.correction_notes:
        product += f". {' '.join(report.correction_notes)}"
    return facts(
        ("Claim", report.description),
        ("Positive means", report.positive),
        ("Evidence", f"{counted(report.samples, 'sample')}{people}"),
        ("Pooled estimate", estimate),
        ("Heterogeneity", spread),
        ("Without the original", _in_brief(report.replications)),
        ("In raw units", report.raw and _in_brief(report.raw.pooled)),
        ("Raw, without the original", report.raw and _in_brief(report.raw.replications)),
        *_bayes_factors(report),
        ("Multiplied ratio", None if report.log_lr is None else product),
        ("Smallest size", report.smallest and _smallest(report.smallest)),
        ("Not counted", file_drawer(report.planned, report.abandoned, report.retracted)),
    )


def _in_brief(pooled: PooledEstimate | None) -> str | None:
    if pooled is None:
        return None
    estimate = f"{METRICS[pooled.metric].name} = {interval(pooled.estimate, *pooled.ci)}"
    return f"{estimate}, from {counted(pooled.samples, 'sample')}"


def _bayes_factors(report: Report) -> list[tuple[str, str]]:
    adjusted, pooled = report.adjusted, report.pooled
    if not (adjusted and pooled):
        return []
    any_sample = favouring(report.log_bf, "an effect in any sample", "no effect in any sample")
    mean = "an effect on average", "no effect on average"
    allowing = "allowing for selective reporting"
    if adjusted.exposed < pooled.samples:
        allowing += f" in {adjusted.exposed:,} of {pooled.samples:,} samples"
    if not adjusted.exposed:
        allowing = "with no sample open to selective reporting"
    face_value = ("Face-value Bayes factor", favouring(adjusted.log_bf_face, *mean))
    return [
        ("Pooled Bayes factor", any_sample),
        *([face_value] if adjusted.exposed else []),
        ("Adjusted Bayes factor", f"{favouring(adjusted.log_bf, *mean)}, {allowing}"),
    ]


def _smallest(smallest: SmallestSize) -> str:
    name = f"{'d = ' if smallest.standardised else ''}{number(smallest.size)}"
    if smallest.log_lr is None:
        return f"{name}; no result is on that scale"
    verdict = favouring(smallest.log_lr, "that size over no effect", "no effect over that size")
    return f"{name}: {verdict}, from {counted(smallest.samples, 'sample')}"


def file_drawer(planned: int, abandoned: int, retracted: int) -> str | None:
    counts = [
        counted(planned, "planned study", "planned studies") if planned else "",
        counted(abandoned, "abandoned study", "abandoned studies") if abandoned else "",
        counted(retracted, "retracted result") if retracted else "",
    ]
    return ", ".join(filter(None, counts)) or None


def studies(report: Report) -> list[Block]:
    if not report.steps:
        return []
    metric = METRICS[report.pooled.metric].name if report.pooled else ""
    columns = [("Study", "l"), ("Date", "r"), ("n", "r"), (metric, "r"), ("Ratio", "r")]
    columns += [("Running product", "r"), ("Pooled BF", "r"), ("Adjusted BF", "r")]
    steps = list(report.steps)
    some_exposed = not all(step.unselected for step in steps)
    rows = [
        (
            step.study
            + " *" * (step.role == "original")
            + " †" * (step.results > 1)
            + " ‡" * (step.unselected and some_exposed),
            step.date,
            step.n and number(step.n),
            estimate,
            *map(odds, (step.log_lr, step.cumulative_log_lr, step.cumulative_log_bf)),
            odds(step.cumulative_log_bf_adjusted),
        )
        for step, estimate in zip(steps, sizes([(s.estimate, s.se) for s in steps]), strict=True)
    ]
    key = (
        ratio_key(report.rivals)
        if report.reading != ESTIMATE_ONLY
        else "Proportions are pooled as logits."
    )
    key += " Each Bayes factor (BF) is of the samples so far." * bool(report.adjusted)
    key += " * Original." * any(step.role == "original" for step in steps)
    key += " † Several results share this sample's weight." * any(s.results > 1 for s in steps)
    if some_exposed and any(step.unselected for step in steps):
        key += " ‡ Unselected: reported whatever the outcome."
    names = [step.study for step in steps]
    return [table(columns, rows, study=("Study", names)), Paragraph(key, "note")]


def combined_view(combined: Combined) -> list[Block]:
    correction = CORRECTIONS[combined.correction] if combined.correction else "taken as corrected"
    noun = "independent sample" if combined.effect else "ratio"
    ratio = favouring(combined.log_lr, *sides(combined.rivals))
    lead = f"{ratio}, from {counted(combined.samples, noun)} ({correction})."
    rows = [(s.study, odds(s.log_lr), odds(s.cumulative_log_lr)) for s in combined.steps]
    return [
        *([Heading(combined.effect, 1)] if combined.effect else []),
        Paragraph(
            f"Multiplied ratio: {lead}" if rows else "There is no ratio to multiply.", "lead"
        ),
        *parts.notes(combined.remark, rivals_remark(combined.rivals), *combined.correction_notes),
        table([("Study", "l"), ("Ratio", "r"), ("Running product", "r")], rows),
        *parts.left_out(combined.left_out),
        *([parts.provenance(combined.provenance)] if combined.provenance else []),
    ]
