"""The view of `report` for a whole lab: a row for each effect."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from operator import attrgetter
from typing import Any

from evidence.records.metrics import METRICS
from evidence.records.notation import (
    abridged,
    most_decimals,
    odds,
    reading_name,
)
from evidence.records.report import LabReport, PooledEstimate, Report
from evidence.report import parts
from evidence.report.blocks import Block, Paragraph, Table, table
from evidence.report.views.report import file_drawer, ratio_key, report_view


def estimate_cell(pooled: PooledEstimate, decimals: int = 0) -> str:
    part = f" from {pooled.samples:,}" * bool(pooled.other_scale)
    metric = METRICS[pooled.metric]
    return f"{metric.shown} {metric.in_column((pooled.estimate, *pooled.ci), decimals)}{part}"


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
