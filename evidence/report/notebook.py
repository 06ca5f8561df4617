"""Results in Python: the view that the terminal shows, as text for `print` or HTML for Jupyter."""

from dataclasses import fields

from evidence.records.base import Record, Rows, brief
from evidence.records.notation import counted
from evidence.report.blocks import Block, Paragraph, Table, table
from evidence.report.text import render
from evidence.report.views import has_view, view

# A notebook keeps its output in its own file, and slows down with the size of it.
_MOST_ROWS, _MOST_BLOCKS = 200, 200


def as_text(record: Record) -> str:
    return render(view(record)) if has_view(record) else repr(record)


def as_html(record: Record) -> str:
    """A part of a result, such as `report.pooled`, has no view, and shows its fields."""
    if has_view(record):
        return _framed(list(view(record)))
    return _framed([table([("Field", "l"), ("Value", "l")], _fields(record).items())])


def rows_as_html(rows: Rows[Record]) -> str:
    shown = [_fields(row) for row in rows[:_MOST_ROWS]]
    columns = [(name, "r") for name in shown[0]] if shown else []
    count = Paragraph(f"{len(shown):,} of {counted(len(rows), 'row')}.", "note")
    return _framed([table(columns, [list(row.values()) for row in shown]), count])


def _fields(record: Record) -> dict[str, str]:
    values = {field.name: getattr(record, field.name) for field in fields(record) if field.repr}
    return {
        name: value if isinstance(value, str) else "" if value is None else brief(value)
        for name, value in values.items()
    }


def _framed(blocks: list[Block]) -> str:
    from evidence.report.documents import html

    shown = [part for block in blocks[:_MOST_BLOCKS] for part in _shortened(block)]
    if len(blocks) > _MOST_BLOCKS:
        shown.append(Paragraph("The rest is not shown; to_dict() has it all.", "note"))
    # These classes keep MathJax from setting "$1 vs $20" as mathematics.
    classes = "evidence notebook tex2jax_ignore mathjax_ignore"
    return f'<style>{html.STYLESHEET}</style><div class="{classes}">{html.render(shown)}</div>'


def _shortened(block: Block) -> list[Block]:
    if not isinstance(block, Table) or len(block.rows) <= _MOST_ROWS:
        return [block]
    note = f"The first {_MOST_ROWS} of {len(block.rows):,} rows; to_dict() has them all."
    return [Table(block.headers, block.align, block.rows[:_MOST_ROWS]), Paragraph(note, "note")]
