"""Blocks as a Word document. Its look is all in named styles, so a co-author can restyle it."""

import io
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from copy import deepcopy
from typing import Any

import docx
from docx.enum.style import WD_STYLE_TYPE
from docx.enum.text import WD_ALIGN_PARAGRAPH
from docx.opc.constants import RELATIONSHIP_TYPE
from docx.oxml import OxmlElement
from docx.oxml.ns import qn
from docx.shared import Emu, Inches, Mm, Pt, RGBColor

from evidence.report import blocks
from evidence.report.blocks import Block, Picture, Table
from evidence.report.documents.columns import column_widths
from evidence.report.text import printable, with_minus

_FONT = "Times New Roman"
_WIDTH, _TALLEST = 6.5, 8.2  # inches, within the margins of A4
# About how many letters of a table fill a line, and what the gap between columns takes.
_LINE, _GAP = 108, 2.5
_INDENT, _LABEL = Inches(0.5), Inches(1.8)
# Each style's size in points, its font's settings and its paragraph's.
_STYLES: dict[str, tuple[float, dict[str, Any], dict[str, Any]]] = {
    "Normal": (11, {}, {"space_after": Pt(6), "line_spacing": 1.0}),
    "Heading 1": (14, {}, {"alignment": WD_ALIGN_PARAGRAPH.CENTER, "space_after": Pt(10)}),
    "Heading 2": (12, {}, {"space_before": Pt(14), "space_after": Pt(6)}),
    "Heading 3": (11, {"italic": True}, {"space_after": Pt(4)}),
    "Caption": (11, {}, {"space_before": Pt(10), "keep_with_next": True}),
    "Body Text": (11, {}, {"first_line_indent": _INDENT, "line_spacing": 1.5}),
    "Bibliography": (11, {}, {"left_indent": _INDENT, "first_line_indent": -_INDENT}),
    "Conclusion": (11, {"bold": True}, {}),
    "Note": (9, {}, {"space_before": Pt(4), "space_after": Pt(10), "keep_together": True}),
    "Fact": (11, {}, {"left_indent": _LABEL, "first_line_indent": -_LABEL, "space_after": Pt(3)}),
    "Command": (9, {"name": "Courier New"}, {}),
    "Figure": (11, {}, {"keep_with_next": True, "space_after": Pt(0)}),
    "Table Text": (9, {}, {"space_before": Pt(2), "space_after": Pt(2)}),
    "Table Number": (
        9,
        {},
        {"space_before": Pt(2), "space_after": Pt(2), "alignment": WD_ALIGN_PARAGRAPH.RIGHT},
    ),
}
_SHORT_TABLE = 16  # rows that are kept on one page


def document(title: str, content: Iterable[Block], images: Mapping[str, bytes]) -> bytes:
    """`images` has the PNG of each picture, by its source."""
    writer = _Writer(title, images)
    for block in content:
        writer.add(block)
    file = io.BytesIO()
    writer.document.save(file)
    return file.getvalue()


class _Writer:
    def __init__(self, title: str, images: Mapping[str, bytes]) -> None:
        self.document: Any = docx.Document()
        self.images, self.heading = images, title
        self.numbers: Counter[str] = Counter()
        self.after_table = False
        about = self.document.core_properties
        about.title, about.author, about.comments = printable(title)[:255], "", ""
        page = self.document.sections[0]
        page.page_width, page.page_height = Mm(210), Mm(297)
        page.left_margin = page.right_margin = Emu((Mm(210) - Inches(_WIDTH)) // 2)
        page.top_margin = page.bottom_margin = Inches(1)
        page.header.paragraphs[0].alignment = WD_ALIGN_PARAGRAPH.RIGHT
        _field(page.header.paragraphs[0], "PAGE", 1)
        self.styles = {name: self._style(name, *look) for name, look in _STYLES.items()}

    def _style(self, name: str, size: float, font: dict[str, Any], layout: dict[str, Any]) -> str:
        styles = self.document.styles
        if name not in styles:
            known_to_word = name == "Bibliography"
            styles.add_style(name, WD_STYLE_TYPE.PARAGRAPH, known_to_word).base_style = styles[
                "Normal"
            ]
        style = styles[name]
        for themed in style.element.xpath(".//w:rFonts"):  # A theme's font would outrank ours.
            themed.getparent().remove(themed)
        style.font.color.rgb = RGBColor(0, 0, 0)
        for key, value in {"name": _FONT, "size": Pt(size), **font}.items():
            setattr(style.font, key, value)
        for key, value in layout.items():
            setattr(style.paragraph_format, key, value)
        return str(style.style_id)

    def add(self, block: Block) -> None:
        after_table, self.after_table = self.after_table, False
        match block:
            case blocks.Heading(text, level):
                self.heading = text
                self._paragraph(f"Heading {min(level, 3)}", text)
            case blocks.Paragraph(text, "note") if after_table:
                self._paragraph("Note", blocks.Italic("Note. "), text)
            case blocks.Paragraph(text, style):
                named = {"lead": "Conclusion", "note": "Note"}.get(style, "Normal")
                self._paragraph(named, with_minus(text))
            case blocks.Prose(spans, hanging):
                self._paragraph("Bibliography" if hanging else "Body Text", *spans)
            case blocks.Code(text):
                for line in text.splitlines():
                    self._paragraph("Command").add_run(printable(line))
            case blocks.Bullets(items):
                for item in items:
                    self.document.add_paragraph(with_minus(printable(item)), "List Bullet")
            case blocks.Facts(items):
                for label, value in items:
                    paragraph = self._paragraph("Fact")
                    paragraph.add_run(f"{printable(label)}\t").bold = True
                    paragraph.add_run(with_minus(printable(value)))
            case Table() if block.rows:
                self._table(block)
                self.after_table = True
            case Picture():
                self._picture(block)

    def _paragraph(self, style: str, *spans: str) -> Any:
        paragraph = self.document.add_paragraph()
        paragraph._p.style = self.styles[style]
        for span in spans:
            run = paragraph.add_run(printable(span))
            if isinstance(span, blocks.Italic):
                run.italic = True
            elif isinstance(span, blocks.Subscript):
                run.font.subscript = True
            elif isinstance(span, blocks.Link):
                address = paragraph.part.relate_to(span.address, RELATIONSHIP_TYPE.HYPERLINK, True)
                _child(paragraph._p, "hyperlink").append(run._r)
                run._r.getparent().set(qn("r:id"), address)
        return paragraph

    def _caption(self, kind: str, title: str, *, continued: bool = False) -> None:
        """Its number is a field, so Word renumbers it and can refer to it."""
        self.numbers[kind] += not continued
        paragraph = self._paragraph("Caption", f"{kind} ")
        _field(
            paragraph, f"SEQ {kind} " + (r"\c" if continued else r"\* ARABIC"), self.numbers[kind]
        )
        run = paragraph.add_run(f"\n{printable(title)}{' (continued)' * continued}")
        run.bold, run.italic = False, True

    def _picture(self, picture: Picture) -> None:
        self._caption("Figure", picture.title, continued=picture.continued)
        width, height = picture.size or (_WIDTH, _TALLEST)
        fitted = Inches(min(_WIDTH, _TALLEST * width / height))
        run = self._paragraph("Figure").add_run()
        shape = run.add_picture(io.BytesIO(self.images[picture.source]), fitted)
        shape._inline.docPr.set("descr", printable(picture.title))
        note = picture.caption.replace(f"{picture.title}.", "", 1).strip()
        self._paragraph("Note", blocks.Italic("Note. "), note)

    def _table(self, table: Table) -> None:
        """Ruled above, below and under the headers, which repeat on each page."""
        self._caption("Table", table.title or self.heading)
        made = self.document.add_table(2, len(table.headers))
        made.autofit = False
        widths = [width + _GAP for width in column_widths(table, _LINE, _GAP)]
        letter = _WIDTH / max(sum(widths), _LINE / 1.3)  # A narrow table is not stretched far.
        for column, width, side in zip(made.columns, widths, table.align, strict=True):
            column.width = Inches(letter * width)
            for cell in column.cells:
                cell.width = column.width
                [paragraph] = cell.paragraphs
                paragraph._p.style = self.styles["Table Text" if side == "l" else "Table Number"]
                _child(paragraph.add_run()._r, "t").set(qn("xml:space"), "preserve")
        header, plain = (row._tr for row in made.rows)
        for row in (header, plain):
            _child(row.get_or_add_trPr(), "cantSplit")
        _child(header.trPr, "tblHeader")
        kept = deepcopy(plain)
        for paragraph in (*header.iter(qn("w:p")), *kept.iter(qn("w:p"))):
            paragraph.pPr.keepNext_val = True
        # Copying a row is many times quicker than asking for each cell.
        made._tbl.remove(plain)
        for at, cells in enumerate(table.rows, 1):
            row = deepcopy(kept if at < len(table.rows) <= _SHORT_TABLE else plain)
            made._tbl.append(_filled(row, cells))
        _rule(_filled(header, table.headers), "top", "bottom")
        _rule(made._tbl[-1], "bottom")


def _filled(row: Any, cells: Sequence[str]) -> Any:
    for place, text in zip(row.iter(qn("w:t")), cells, strict=True):
        place.text = with_minus(printable(text))
    return row


def _rule(row: Any, *sides: str) -> None:
    for cell in row.tc_lst:
        borders = _child(cell.tcPr, "tcBorders")
        for side in sides:
            _child(borders, side, val="single", sz="6", color="000000")


def _field(paragraph: Any, instruction: str, shown: int) -> None:
    run = paragraph.add_run(str(shown))
    _child(paragraph._p, "fldSimple", instr=instruction).append(run._r)


def _child(parent: Any, tag: str, **attributes: str) -> Any:
    """For the few things that python-docx has no method for."""
    child = OxmlElement(f"w:{tag}", {qn(f"w:{key}"): value for key, value in attributes.items()})
    parent.append(child)
    return child
