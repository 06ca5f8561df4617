"""Blocks as Markdown, with the pipe tables that GitHub and Pandoc read."""

import re
from collections.abc import Iterable, Sequence
from urllib.parse import quote

from evidence.report import blocks
from evidence.report.blocks import Block, Picture, Table
from evidence.report.text import printable

# Marks of emphasis, code, HTML, maths and citation; what makes brackets a link; bare addresses.
_MARKUP = re.compile(r"[\\`*_<>|$~^#@{}]|&(?=[\w#])|\](?=[(\[:\]])|:(?=//|\w+:)|(?<=www)\.", re.I)
# What would start a list, a rule or a block at the start of a line.
_OPENING = re.compile(r"^(\d*)([-+=:.)\[!])(?<!\d[-+=:\[!])(?!(?<=\d[.)])\S)")


def render(content: Iterable[Block]) -> str:
    return "\n\n".join(filter(None, map(_block, content))) + "\n"


def _block(block: Block) -> str:
    match block:
        case blocks.Heading(text, level):
            return f"{'#' * level} {_text(text)}"
        case blocks.Paragraph(text, "lead"):
            return f"> {_line(text)}"
        case blocks.Paragraph(text):
            return _line(text)
        case blocks.Prose(spans):
            return "".join(map(_span, spans))
        case blocks.Code(text):
            return "\n".join(f"    {printable(line)}" for line in text.splitlines())
        case blocks.Bullets(items):
            return "\n".join(f"- {_line(item)}" for item in items)
        case blocks.Facts(items):
            return "\n".join(f"- **{_text(label)}:** {_text(value)}" for label, value in items)
        case Table(headers, align, rows):
            rule = "|" + "|".join(":--" if side == "l" else "--:" for side in align) + "|"
            return "\n".join([_row(headers), rule, *map(_row, rows)]) if rows else ""
        case Picture(source, title, caption):
            return f"![{_text(title)}]({quote(source)})\n\n{_line(caption)}"


def _row(cells: Sequence[str]) -> str:
    return f"| {' | '.join(map(_text, cells))} |"


def _span(text: str) -> str:
    if isinstance(text, blocks.Link):
        return f"<{text.address}>"
    if isinstance(text, blocks.Italic):
        return f"*{_text(text)}*"
    return f"<sub>{_text(text)}</sub>" if isinstance(text, blocks.Subscript) else _text(text)


def _line(text: str) -> str:
    return _OPENING.sub(r"\1\\\2", _text(text).strip())


def _text(text: str) -> str:
    return _MARKUP.sub(r"\\\g<0>", printable(text))
