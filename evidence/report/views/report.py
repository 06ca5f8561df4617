"""Views of `report` and `combine`."""

import math
from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from operator import attrgetter
from typing import Any

from evidence.analysis.sentences import rivals_remark
from evidence.records.fields import CORRECTIONS
from evidence.records.metrics import METRICS
from evidence.records.notation import (
    abridged,
    counted,
    favouring,
    interval,
    most_decimals,
    number,
    odds,
    reading_name,
    sides,
    size,
    sizes,
    to_decimals,
)
from evidence.records.report import Combined, LabReport, PooledEstimate, Report, SmallestSize
from evidence.records.shell import command_line
from evidence.report import parts
from evidence.report.blocks import Block, Facts, Heading, Paragraph, Table, View, facts, table
from evidence.report.views.exclusions import exclusions_section
from evidence.report.views.protocol import deviations
from evidence.stats.reading import ESTIMATE_ONLY


def ratio_key(rivals: int) -> str:
    key = "10:1 favours an effect, and 1:10 no effect."
    return key + " For rival models, 10:1 favours model 2." * bool(rivals)


def report_view(report: Report) -> View:
    title, *rest = opening(report)
    return View(
        title=[title],
        opening=rest,
        studies=studies(report),
        exclusions=exclusions_section(report.exclusions),
        verdict=[Heading("Replication"), Paragraph(report.verdict)] if report.verdict else [],
        left_out=parts.left_out(report.left_out),
        provenance=[parts.provenance(report.provenance)],
    )


def opening(report: Report) -> list[Block]:
    return [
        Heading(report.effect, 1),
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
    name = report.effect
    words = ["--unselected", "--", name] if name.startswith("-") else [name, "--unselected"]
    return [Paragraph(text, command=command_line(["evidence", "effect", *words]))]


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
    lines = [
        ("Pooled Bayes factor", any_sample),
        ("Face-value Bayes factor", favouring(adjusted.log_bf_face, *mean)),
        ("Adjusted Bayes factor", f"{favouring(adjusted.log_bf, *mean)}, {allowing}"),
    ]
    return lines if adjusted.exposed else lines[::2]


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


def estimate_cell(pooled: PooledEstimate, decimals: int = 0) -> str:
    part = f" from {pooled.samples:,}" * bool(pooled.other_scale)
    metric, ends = METRICS[pooled.metric], (pooled.estimate, *pooled.ci)
    written = to_decimals(list(map(metric.back, ends)), metric.written(*ends), decimals)
    return "{} {} [{}, {}]{}".format(metric.shown, *written, part)


def shared_decimals(column: Iterable[PooledEstimate | None]) -> int:
    """At most three: an effect in small raw units keeps its further ones to itself."""
    return min(most_decimals(METRICS[x.metric].written(x.estimate, *x.ci) for x in column if x), 3)


def marked_reading(report: Report) -> str:
    """The reading, starred where it rests on the product; a dagger where it is disputed."""
    if report.decided_by != "log_lr" or report.log_lr is None:
        return report.reading + " †" * report.disputed
    return reading_name(report.reading, report.rivals) + " *"


@dataclass(frozen=True)
class Column:
    """A column of the overview. `order` is what it sorts by; None keeps the order of names."""

    key: str
    header: str
    align: str
    cell: Callable[[Report], object]
    order: Callable[[Report], Any] | None = None


def _ratio_column(key: str, header: str) -> Column:
    return Column(key, header, "r", lambda report: odds(getattr(report, key)), attrgetter(key))


_FINDINGS = (
    Column("effect", "Effect", "l", attrgetter("effect")),
    Column("reading", "Reading", "l", marked_reading, attrgetter("reading")),
    Column("samples", "k", "r", attrgetter("samples"), attrgetter("samples")),
    Column(
        "estimate",
        "Pooled estimate",
        "l",
        lambda report: report.pooled and estimate_cell(report.pooled),
        # Estimates compare only within a scale.
        lambda report: report.pooled and (report.pooled.metric, report.pooled.estimate),
    ),
)
_RATIOS = (
    _ratio_column("log_lr", "Product"),
    _ratio_column("log_bf", "Pooled BF"),
    _ratio_column("log_bf_adjusted", "Adjusted BF"),
)
OVERVIEW = {column.key: column for column in (*_FINDINGS, *_RATIOS)}


def overview(lab: LabReport, heading: Callable[[Column], str] = attrgetter("header")) -> Table:
    """What was found and then the ratios behind it, which a narrow terminal puts underneath."""
    columns = [(heading(column), column.align) for column in OVERVIEW.values()]
    cells = {key: column.cell for key, column in OVERVIEW.items()}
    decimals = shared_decimals(report.pooled for report in lab.effects)
    cells["estimate"] = lambda report: report.pooled and estimate_cell(report.pooled, decimals)
    rows = [[cell(report) for cell in cells.values()] for report in lab.effects]
    made = table(columns, rows, effect=(columns[0][0], [report.effect for report in lab.effects]))
    return replace(made, fold=sum(heading(column) in made.headers for column in _FINDINGS))


def overview_notes(lab: LabReport) -> list[Block]:
    reports = lab.effects
    ratios = ratio_key(sum(report.rivals for report in reports))
    key = (
        f"k counts samples. {ratios} The pooled Bayes factor (BF) takes every sample at face "
        "value, and counts an effect in any. The adjusted one asks for an effect on average, and "
        "allows for selective reporting. To read as an effect, both must reach 3:1."
    )
    if any(r.log_bf is None and r.log_lr is not None for r in reports):
        key += " * From the product alone, which has no direction and allows for no selection."
    if any(report.disputed for report in reports):
        key += " † The samples that were reported whatever the outcome say otherwise."
    counts = [sum(getattr(r, n) for r in reports) for n in ("planned", "abandoned", "retracted")]
    drawer = file_drawer(*counts)
    incomplete = [report.effect for report in reports if report.left_out and not report.steps]
    deviating = abridged([r.effect for r in reports if r.deviations and not r.steps], 10)
    names = abridged(incomplete, 10)
    unmarked = abridged([r.effect for r in reports if r.reading_if_unselected and not r.steps], 10)
    hint = Paragraph(
        f"Would read differently if marked as unselected: {unmarked}. Mark an effect only if its "
        "studies would be in the ledger whatever they had shown.",
        command="evidence effect NAME --unselected",
    )
    return [
        Paragraph(key, "note"),
        *[hint] * bool(unmarked),
        *parts.notes(
            drawer and f"Not counted: {drawer}.",
            deviating and f"Deviations from a registered plan are in the reports of: {deviating}.",
            names and f"Some results are left out, which each effect's own report names: {names}.",
        ),
    ]


def lab_view(lab: LabReport) -> list[Block]:
    if not lab.effects:
        return [Paragraph("The ledger holds no effects yet."), parts.provenance(lab.provenance)]
    stepped = [report_view(report) for report in lab.effects if report.steps]
    each = [block for view in stepped for block in view.without("provenance")]
    return [overview(lab), *overview_notes(lab), *each, parts.provenance(lab.provenance)]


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
