"""Views of `import`, `export`, `template`, `plot` and `report --output`."""

from collections.abc import Sequence
from pathlib import PurePath

from evidence.ledger import Ledger
from evidence.options import options_of, with_flags
from evidence.records.metrics import METRICS
from evidence.records.notation import abridged, counted, listed, number, odds
from evidence.records.transfers import (
    PREVIEW_ROWS,
    Export,
    Import,
    Remark,
    Saved,
    TableRead,
    asked,
    grouped,
)
from evidence.report import parts
from evidence.report.blocks import Block, Bullets, Code, Heading, Paragraph, View, facts, table

_OPTIONS = options_of(Ledger.import_)


def import_view(report: Import, trial: str = "Dry run") -> View:
    """`trial` is what a dry run is called."""
    forms = ", ".join(f"{form} ({count:,})" for form, count in report.forms.items())
    body: list[Block] = [
        facts(("Effects", abridged(report.effects) or None), ("Forms", forms or None))
    ]
    if report.dry_run:
        body += [block for each in report.tables for block in _how_read(each, report.file)]
        body += _preview(report)
    amending = "Would be amended" if report.dry_run else "Amended"
    undone = "Skipped, as the ledger holds other values" if report.ready else "Conflicts"
    differing = amending if report.amended else f"{undone} (--update amends them)"
    onward: list[Block] = []
    if report.entry:
        undo = f'To take it all back: evidence undo {report.entry} --reason "..."'
        onward.append(Paragraph(undo, "note"))
    if report.recipe_written:
        onward.append(Paragraph(f"Wrote the recipe {report.recipe_written}.", "note"))
    if report.command:
        onward += [Paragraph("If this is right, run:"), Code(report.command)]
    return View(
        created=parts.notes(
            report.created_ledger and f"Created the ledger {report.created_ledger}."
        ),
        lead=[Paragraph(_summary(report, trial), "lead")],
        body=body,
        problems=_section("Skipped as invalid" if report.ready else "Problems", report.faults),
        questions=_questions(report),
        conflicts=_section(differing, report.conflicts),
        skipped=_section("Not counted as results", report.skipped),
        notes=_section("Notes", report.notes),
        onward=onward,
    )


def _summary(report: Import, trial: str) -> str:
    counts = [f"{counted(report.added, 'result')} added"]
    counts += [f"{report.amended:,} amended"] * bool(report.amended)
    counts += [f"{report.unchanged:,} in the ledger already"] * bool(report.unchanged)
    if not report.dry_run:
        entry = f" as entry {report.entry}" if report.entry else ""
        return f"Imported {report.file}{entry}: {listed(counts)}."
    if report.ready:
        return f"{trial} of {report.file}, which would give: {listed(counts)}."
    return f"{trial}: {report.file} cannot be imported yet."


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
    lines = [with_flags(line, _OPTIONS) for line in grouped(remarks)]
    return [Heading(title), Bullets(lines)] if lines else []


def _questions(report: Import) -> list[Block]:
    blocks: list[Block] = [Heading("Questions")] * bool(report.questions)
    for question in report.questions:
        text, *answers = (with_flags(line, _OPTIONS).strip() for line in asked(question))
        blocks += [Paragraph(text), Bullets(answers)]
    return blocks


def export_view(export: Export) -> list[Block]:
    if export.file is None:
        unsaved = Paragraph(f"{counted(export.rows, 'row')}, not written to a file.")
        return [unsaved, Bullets(export.notes)]
    if export.table == "template":
        advice = "Fill in its sheet Results, with Examples and Fields as a guide, and import it."
        return [Paragraph(f"Wrote {export.file}. {advice}")]
    wrote = Paragraph(f"Wrote {counted(export.rows, 'row')} to {export.file}.")
    return [wrote, Bullets(export.notes)]


def saved_view(saved: Saved) -> list[Block]:
    beside = ""
    if saved.figures:
        beside = (
            f", and {counted(len(saved.figures), 'figure')} in {PurePath(saved.figures[0]).parent}"
        )
    return parts.notes(f"Wrote {saved.path}{beside}.", saved.caption, *saved.notes)
