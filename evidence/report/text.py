"""Blocks as plain text of a given width."""

import re
import textwrap
from collections.abc import Iterable, Sequence

from rich.cells import cell_len, chop_cells

from evidence.report import blocks
from evidence.report.blocks import Block, Picture, Table

_GAP = "  "
_NARROWEST, _LONGEST_WORD = 4, 20
# Control characters would let a user's text drive the terminal.
_UNPRINTABLE = re.compile("[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ufffe\uffff]")
# A ratio or an interval is not broken across lines.
_TIGHT = re.compile(r"(?<=\d) : (?=1\b)|(?<=\d), (?=-?\d[\d.e+-]*\])| = (?=[-\d])")
_MINUS = re.compile(r"(?<![^\s\[(])-(?=\.?\d)")
_NO_BREAK = "\0"


def render(content: Iterable[Block], width: int = 80) -> str:
    parts = ("\n".join(line.rstrip() for line in _lines(block, width)) for block in content)
    return "\n\n".join(filter(None, parts))


def printable(text: str) -> str:
    return _UNPRINTABLE.sub(" ", text)


def with_minus(text: str) -> str:
    """For print, where the sign of a negative number is no hyphen."""
    return _MINUS.sub("−", text)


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
    if sum(widths) > room and 1 < table.fold < len(widths):
        return _in_two(table, table.fold, width)
    wrappable = [at for at, align in enumerate(table.align) if align == "l"]
    gap = _GAP
    if sum(widths) > room:
        # Columns wrap between words first, then move closer, and only then are words broken.
        whole = {at: _longest_word(table, at) for at in wrappable}
        _narrow(widths, whole, room)
        if sum(widths) > room:
            gap, room = " ", width - (len(widths) - 1)
            _narrow(widths, dict.fromkeys(wrappable, _NARROWEST), room)
    if sum(widths) > room and len(widths) > 2:
        return _in_two(table, len(widths) // 2 + 1, width)  # A number is never broken.
    rule = gap.join("-" * each for each in widths)
    rows = (line for row in table.rows for line in _row(row, widths, table.align, gap))
    return [*_row(table.headers, widths, table.align, gap), rule, *rows]


def _in_two(table: Table, at: int, width: int) -> list[str]:
    """Each part has the first column."""
    left, right = range(at), [0, *range(at, len(table.headers))]
    return [*_table(_columns(table, left), width), "", *_table(_columns(table, right), width)]


def _narrow(widths: list[int], least: dict[int, int], room: int) -> None:
    """Take from the widest of these columns until all fit, or each is at its least."""
    while sum(widths) > room and (spare := [at for at in least if widths[at] > least[at]]):
        widest = max(spare, key=widths.__getitem__)
        widths[widest] = max(min(widths[widest] - 1, room), least[widest])


def _longest_word(table: Table, at: int) -> int:
    """Of a column. A long name counts as less, so that it does not squeeze the other columns."""
    text = _joined("\n".join({table.headers[at], *(row[at] for row in table.rows)}))
    words = set(re.split(r"\s|(?<=[^\W\d]-)", text))
    return min(max(cell_len(word.replace(_NO_BREAK, " ")) for word in words), _LONGEST_WORD)


def _joined(text: str) -> str:
    return _TIGHT.sub(lambda found: found[0].replace(" ", _NO_BREAK), text)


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
    lines = textwrap.wrap(_joined(text), width, break_on_hyphens=width < 40) or [""]
    # textwrap counts characters, and some take two cells.
    return [part for line in lines for part in chop_cells(line.replace(_NO_BREAK, " "), width)]
