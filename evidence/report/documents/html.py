"""Blocks as HTML."""

from collections.abc import Iterable, Sequence
from html import escape
from importlib.resources import files

from evidence.report import blocks
from evidence.report.blocks import Block, Picture, Table
from evidence.report.text import printable

# Its rules apply inside an element of class "evidence", and leave a notebook's own page alone.
STYLESHEET = files(__package__).joinpath("report.css").read_text("utf-8")
_POLICY = "default-src 'none'; img-src data:; style-src 'unsafe-inline'"
_PIXELS_PER_INCH = 120


def page(title: str, content: Iterable[Block]) -> str:
    """A whole file, which is forbidden to fetch or run anything."""
    return (
        '<!doctype html>\n<html lang="en">\n<head>\n<meta charset="utf-8">\n'
        f'<meta http-equiv="Content-Security-Policy" content="{_POLICY}">\n'
        '<meta name="viewport" content="width=device-width, initial-scale=1">\n'
        f"<title>{_text(title)}</title>\n<style>\n{STYLESHEET}</style>\n</head>\n"
        f'<body class="evidence document">\n<main>\n{render(content)}\n</main>\n</body>\n</html>\n'
    )


def render(content: Iterable[Block]) -> str:
    """A fragment, with every string escaped. It has no script and no inline style."""
    return "\n".join(filter(None, map(_block, content)))


def _block(block: Block) -> str:
    match block:
        case blocks.Heading(text, level):
            return f"<h{level}>{_span(text)}</h{level}>"
        case blocks.Paragraph(text, style):
            return f'<p class="{_text(style)}">{_span(text)}</p>'
        case blocks.Prose(spans, hanging):
            return f'<p class="prose{" hanging" * hanging}">{"".join(map(_span, spans))}</p>'
        case blocks.Code(text):
            return "<pre><code>" + "\n".join(map(_text, text.splitlines())) + "</code></pre>"
        case blocks.Bullets(items):
            return "<ul>" + "".join(f"<li>{_span(item)}</li>" for item in items) + "</ul>"
        case blocks.Facts(items):
            pairs = (f"<dt>{_span(label)}</dt><dd>{_span(value)}</dd>" for label, value in items)
            return f'<dl class="facts">{"".join(pairs)}</dl>' if items else ""
        case Table():
            return _table(block) if block.rows else ""
        case Picture():
            return _picture(block)


def _table(table: Table) -> str:
    classes = [' class="number"' if side == "r" else "" for side in table.align]

    def row(cells: Sequence[str], tag: str, scope: str = "") -> str:
        pairs = zip(cells, classes, strict=True)
        return f"<tr>{''.join(f'<{tag}{scope}{c}>{_span(cell)}</{tag}>' for cell, c in pairs)}</tr>"

    head = row(table.headers, "th", ' scope="col"')
    body = "\n".join(row(cells, "td") for cells in table.rows)
    # The frame scrolls on a narrow screen, so a keyboard must be able to reach it.
    return (
        f'<div class="table" tabindex="0"><table>\n<thead>{head}</thead>\n'
        f"<tbody>\n{body}\n</tbody>\n</table></div>"
    )


def _picture(picture: Picture) -> str:
    pixels = [round(inches * _PIXELS_PER_INCH) for inches in picture.size or ()]
    size = ' width="{}" height="{}"'.format(*pixels) if pixels else ""
    return (
        f'<figure><img src="{escape(picture.source)}" alt="{_text(picture.title)}"{size}>\n'
        f"<figcaption>{_text(picture.caption)}</figcaption></figure>"
    )


def _span(text: str) -> str:
    if isinstance(text, blocks.Link):
        return f'<a href="{escape(text.address)}">{_text(text)}</a>'
    if isinstance(text, blocks.Italic):
        return f"<i>{_text(text)}</i>"
    return f"<sub>{_text(text)}</sub>" if isinstance(text, blocks.Subscript) else _text(text)


def _text(text: str) -> str:
    return escape(printable(text))
