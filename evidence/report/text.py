"""Blocks as plain text of a given width."""

import re
import textwrap
from collections.abc import Iterable, Sequence

from rich.cells import cell_len, chop_cells

from evidence.report import blocks
from evidence.report.blocks import Block, Picture, Table

_GAP = "  "
_NARROWEST = 4
# Control characters would let a user's text drive the terminal.
_UNPRINTABLE = re.compile("[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ufffe\uffff]")
# A ratio or an interval is not broken across lines.
_TIGHT = re.compile(r"(?<=\d) : (?=1\b)|(?<=\d), (?=-?\d[\d.e+-]*\])| = (?=[-\d])")
_NO_BREAK = "\0"


def render(content: Iterable[Block], width: int = 80) -> str:
    parts = ("\n".join(line.rstrip() for line in _lines(block, width)) for block in content)
    return "\n\n".join(filter(None, parts))


def printable(text: str) -> str:
    return _UNPRINTABLE.sub(" ", text)


def _lines(block: Block, width: int) -> list[str]:
    match block:
        case blocks.Heading(text, level):
            lines = _wrap(text, width)
            return [*lines, ("=" if level == 1 else "-") * max(map(cell_len, lines))]
        case blocks.Paragraph(text, terminal=advice, command=command):
            lines = _wrap(f"{text} {advice}" if advice else text, width)
            return [*lines, *_lines(blocks.Code(command), width)]
        case blocks.Prose(spans):
            return _wrap("".join(spans), width)
        case Picture():
            return []
        case blocks.Code(text):
            return [_GAP + printable(line) for line in text.splitlines()]
        case blocks.Bullets(items):
            return [line for item in items for line in _row(["-", item], [1, width - 2], "ll", " ")]
        case blocks.Facts(items):
            left = min(max((cell_len(label) for label, _ in items), default=0), width // 3)
            widths = [left, width - left - len(_GAP)]
            return [line for item in items for line in _row(item, widths, "ll")]
        case Table():
            return _table(block, width) if block.rows else []


def _table(table: Table, width: int) -> list[str]:
    body = [max(map(cell_len, column)) for column in zip(*table.rows, strict=True)]
    widths = [
        max(cells, cell_len(header)) for cells, header in zip(body, table.headers, strict=True)
    ]
    room = width - len(_GAP) * (len(widths) - 1)
    if sum(widths) > room:
        words = [max(map(cell_len, header.split() or [""])) for header in table.headers]
        widths = [max(pair) for pair in zip(body, words, strict=True)]
    wrappable = [at for at, align in enumerate(table.align) if align == "l"]
    while sum(widths) > room and wrappable:
        widest = max(wrappable, key=widths.__getitem__)
        if widths[widest] <= _NARROWEST:
            break
        widths[widest] -= max(1, widths[widest] - room)
    if sum(widths) > room and len(widths) > 2:
        # A number is never broken, so the table is, and each half has the first column.
        middle = len(widths) // 2 + 1
        left, right = range(middle), [0, *range(middle, len(widths))]
        return [*_table(_columns(table, left), width), "", *_table(_columns(table, right), width)]
    rule = _GAP.join("-" * each for each in widths)
    rows = (line for row in table.rows for line in _row(row, widths, table.align))
    return [*_row(table.headers, widths, table.align), rule, *rows]


def _columns(table: Table, kept: Sequence[int]) -> Table:
    headers, align, *rows = (
        [line[at] for at in kept] for line in (table.headers, table.align, *table.rows)
    )
    return Table(headers, "".join(align), rows)


def _row(cells: Sequence[str], widths: Sequence[int], align: str, gap: str = _GAP) -> list[str]:
    wrapped = [_wrap(cell, width) for cell, width in zip(cells, widths, strict=True)]
    return [
        gap.join(
            _pad(lines[at] if at < len(lines) else "", width, side)
            for lines, width, side in zip(wrapped, widths, align, strict=True)
        )
        for at in range(max(map(len, wrapped)))
    ]


def _pad(text: str, width: int, align: str) -> str:
    padding = " " * (width - cell_len(text))
    return text + padding if align == "l" else padding + text


def _wrap(text: str, width: int) -> list[str]:
    text = printable(text)
    if cell_len(text) <= width:
        return [text]
    text = _TIGHT.sub(lambda found: found[0].replace(" ", _NO_BREAK), text)
    lines = textwrap.wrap(text, width, break_on_hyphens=width < 40) or [""]
    # textwrap counts characters, and some take two cells.
    return [part for line in lines for part in chop_cells(line.replace(_NO_BREAK, " "), width)]
