"""Views of `import`, `export` and `template`."""

import re
from collections.abc import Sequence

from evidence.records.metrics import METRICS
from evidence.records.notation import abridged, counted, listed, number, odds
from evidence.records.transfers import PREVIEW_ROWS, Export, Import, Remark, TableRead, grouped
from evidence.report.blocks import Block, Bullets, Code, Heading, Paragraph, facts, table
from evidence.report.views import view

_OPTION = re.compile(r"`(effect|map|set|sheet|treatment|decimal|dates|samples|prefer|confirm)`")


@view.register
def _import(report: Import) -> list[Block]:
    blocks: list[Block] = []
    if report.created_ledger:
        blocks.append(Paragraph(f"Created the ledger {report.created_ledger}."))
    blocks.append(Paragraph(_summary(report), "lead"))
    forms = ", ".join(f"{form} ({count:,})" for form, count in report.forms.items())
    blocks.append(facts(("Effects", abridged(report.effects) or None), ("Forms", forms or None)))
    if report.dry_run:
        blocks += [block for each in report.tables for block in _how_read(each, report.file)]
        blocks += _preview(report)
    amending = "Would be amended" if report.dry_run else "Amended"
    undone = "Skipped, as the ledger holds other values" if report.ready else "Conflicts"
    for title, remarks in (
        ("Skipped as invalid" if report.ready else "Problems", report.problems),
        (amending if report.amended else f"{undone} (--update amends them)", report.conflicts),
        ("Not counted as results", report.skipped),
        ("Notes", report.notes),
    ):
        blocks += _section(title, remarks)
    if report.entry:
        undo = f'To take it all back: evidence undo {report.entry} --reason "..."'
        blocks.append(Paragraph(undo, "note"))
    if report.command:
        blocks += [Paragraph("If this is right, run:"), Code(report.command)]
    return blocks


def _summary(report: Import) -> str:
    parts = [f"{counted(report.added, 'result')} added"]
    parts += [f"{report.amended:,} amended"] * bool(report.amended)
    parts += [f"{report.unchanged:,} in the ledger already"] * bool(report.unchanged)
    if not report.dry_run:
        entry = f" as entry {report.entry}" if report.entry else ""
        return f"Imported {report.file}{entry}: {listed(parts)}."
    if report.ready:
        return f"Dry run of {report.file}, which would give: {listed(parts)}."
    return f"Dry run: {report.file} cannot be imported yet."


def _how_read(read: TableRead, file: str) -> list[Block]:
    columns = (f if f == header else f'{f} from "{header}"' for f, header in read.columns.items())
    return [
        Heading(f"Sheet {read.sheet}" if read.sheet else file),
        facts(
            ("Read as", ", ".join([counted(read.rows, "row"), *read.read_as])),
            ("Fields", ", ".join(columns) or None),
            ("Moderators", abridged(read.moderators, 60) or None),
        ),
    ]


def _preview(report: Import) -> list[Block]:
    rows = report.results if len(report.results) <= PREVIEW_ROWS else report.results[:20]
    columns = [("Row", "r"), ("Study", "l"), ("Read as", "l"), ("Estimate", "l"), ("Ratio", "r")]
    cells = [
        (
            row.row,
            row.study,
            row.stat or row.form,
            row.metric and f"{METRICS[row.metric].name} {number(row.estimate, 2)}",
            odds(row.log_lr),
            row.status,
        )
        for row in rows
    ]
    blocks: list[Block] = [table([*columns, ("Status", "l")], cells)]
    if more := len(report.results) - len(rows):
        blocks.append(Paragraph(f"And {more:,} more, which --json lists.", "note"))
    return blocks


def _section(title: str, remarks: Sequence[Remark]) -> list[Block]:
    lines = [_OPTION.sub(r"--\1", line).replace("`", "") for line in grouped(remarks)]
    return [Heading(title), Bullets(lines)] if lines else []


@view.register
def _export(export: Export) -> list[Block]:
    if export.table == "template":
        advice = "Fill in its sheet Results, with Examples and Fields as a guide, and import it."
        return [Paragraph(f"Wrote {export.file}. {advice}")]
    wrote = Paragraph(f"Wrote {counted(export.rows, 'row')} to {export.file}.")
    return [wrote, Bullets(export.notes)]
