"""The cells of xlsx, xls and ODS workbooks.

The reader lays each sheet out in memory as a full rectangle, so a workbook is measured first: a
file of a few kilobytes can describe billions of cells.
"""

import io
import re
import zipfile
import zlib
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import reduce
from xml.parsers import expat

from python_calamine import CalamineError, CalamineWorkbook, CellError, SheetVisibleEnum

from evidence.errors import InputError
from evidence.files.cells import Cell, to_cell
from evidence.files.sources import MAX_BYTES, Upload, check_size

_FILLED_CELL = re.compile(
    rb"<(?:\w++:)?c\s(?:[^<>]*?\s)?r\s*=\s*[\"']([A-Za-z]{1,7})([0-9]{1,12})[^<>]*+(?<!/)>"
)
_CELL = re.compile(rb"<(?:\w++:)?c[\s/>]")
_UNPLACED_CELL = re.compile(rb"<(?:\w++:)?c(?![^<>]*?\sr\s*=)[\s/>]")
_ROW = re.compile(rb"<(?:\w++:)?row\b(?:[^<>]*?\sr\s*=\s*[\"']([0-9]{1,12}))?")
_SHARED_TEXT = re.compile(rb"t=[\"']s[\"'][^<>]{0,200}+>\s*+<(?:\w++:)?v>([0-9]{1,9})<")
_HIDDEN_ROW = re.compile(rb"<(?:\w++:)?row\b(?=[^<>]*?\shidden=.[1t])[^<>]*?\sr=.(\d{1,12})")
# A cell's attributes and, after its formula, its value.
_FORMULA = re.compile(
    rb"<(?:\w++:)?c(\s[^<>]*+)>\s*+<(?:\w++:)?f\b[^<>]*+(?:(?<=/)>|>[^<]*+</[^<>]*+>)\s*+"
    rb"(?:<(?:\w++:)?v>([^<]*+))?"
)
_ROOMY = 2_000_000  # cells, from which a sheet that is nearly all blank is refused


@dataclass
class Marks:
    """What a sheet's values do not show. Rows and columns count from 0."""

    hidden_rows: list[int] = field(default_factory=list)
    unsaved: list[str] = field(default_factory=list)  # formulas with no value, such as "E2"
    merged: list[tuple[tuple[int, int], tuple[int, int]]] = field(default_factory=list)


def read_sheets(file: Upload) -> Iterator[tuple[str, bool, list[list[Cell]], Marks]]:
    """Each sheet's name, whether it is hidden, its rows from the first, and its marks."""
    try:
        kind, marked = _measure(file) if file.data.startswith(b"PK") else ("xls", {})
        book = CalamineWorkbook.from_filelike(io.BytesIO(file.data))
        cells = 0
        for about in book.sheets_metadata:
            sheet = book.get_sheet_by_name(about.name, load_merged_cells=kind != "ods")
            cells += (sheet.total_height + 1) * (sheet.total_width + 1)
            check_size(file.name, cells=cells)
            rows = [
                [each.value if isinstance(each, CellError) else to_cell(each) for each in row]
                for row in sheet.to_python(skip_empty_area=False, preserve_errors=True)
            ]
            marks = marked.get(about.name, Marks())
            # A name or a control group merged down several rows belongs to each of them.
            for (top, left), (bottom, _) in (
                marks.merged if kind == "ods" else sheet.merged_cell_ranges
            ):
                for row in rows[top + 1 : bottom + 1]:
                    if left < len(row) and any(cell != "" for cell in row):
                        row[left] = rows[top][left]
            yield about.name, about.visible != SheetVisibleEnum.Visible, rows, marks
    except (CalamineError, zipfile.BadZipFile, zlib.error, expat.ExpatError, RuntimeError) as error:
        raise InputError(
            f'"{file.name}" cannot be opened as a workbook ({error}). '
            "Save it again as xlsx or CSV, without a password."
        ) from None


def _measure(file: Upload) -> tuple[str, dict[str, Marks]]:
    """Refuse a zipped workbook beyond the limits. Gives its kind, and each sheet's marks."""
    with zipfile.ZipFile(io.BytesIO(file.data)) as archive:
        check_size(file.name, size=sum(part.file_size for part in archive.infolist()))
        # Reading a part fails if it is larger than it claims to be.
        parts = {part.filename.lower(): archive.read(part) for part in archive.infolist()}
    if "content.xml" in parts:
        return "ods", _Ods(file.name).measure(parts["content.xml"])
    if "xl/workbook.xml" not in parts:
        raise zipfile.BadZipFile("it is another kind of zip file")
    texts = parts.pop("xl/sharedstrings.xml", b"")
    lengths = dict(enumerate(map(len, re.split(rb"<(?:\w++:)?si\b", texts)), start=-1))
    longest = max(lengths.values())
    for xml in parts.values():
        columns, height, filled = {b"A"}, 0, 0
        for cell in _FILLED_CELL.finditer(xml):
            columns.add(cell[1])
            height = max(height, int(cell[2]))
            filled += 1  # noqa: SIM113
        width = max(reduce(lambda n, c: 26 * n + c - 64, each.upper(), 0) for each in columns)
        if _UNPLACED_CELL.search(xml):  # Each follows the one before it.
            rows = _ROW.split(xml)
            height += len(rows) // 2 + max(map(int, filter(None, rows[1::2])), default=0)
            width += max(len(_CELL.findall(row)) for row in rows[::2])
            filled = len(_CELL.findall(xml))
        check_size(file.name, rows=height, cells=height * width)
        _check_filled(file.name, filled, height, width)
        if filled * longest > MAX_BYTES:  # One long text may be shared by every cell.
            size = sum(lengths.get(int(each[1]), 0) for each in _SHARED_TEXT.finditer(xml))
            check_size(file.name, size=size)
    book, links = parts["xl/workbook.xml"], parts.get("xl/_rels/workbook.xml.rels", b"<none/>")
    paths = {
        link.get("Id"): "xl/" + link.get("Target", "").lower().lstrip("/").removeprefix("xl/")
        for link in _elements(links, "Relationship")
    }
    uncalculated = b"fullCalcOnLoad" in book
    return "xlsx", {
        sheet.get("name", ""): _marks(parts.get(paths.get(sheet.get("id"), ""), b""), uncalculated)
        for sheet in _elements(book, "sheet")
    }


def _elements(xml: bytes, tag: str) -> list[dict[str, str]]:
    """The attributes of each element with this tag, without their prefixes."""
    found: list[tuple[str, dict[str, str]]] = []
    parser = expat.ParserCreate()
    parser.StartElementHandler = lambda name, attributes: found.append((name, attributes))
    parser.Parse(xml, True)
    return [
        {name.rpartition(":")[2]: value for name, value in attributes.items()}
        for name, attributes in found
        if name.rpartition(":")[2] == tag
    ]


def _marks(xml: bytes, uncalculated: bool) -> Marks:
    formulas = _FORMULA.findall(xml) if b"<f" in xml or b":f>" in xml else []
    # Some programs that cannot calculate write 0 for every formula.
    stand_ins = uncalculated and all(value in (b"", b"0") for _, value in formulas)
    unsaved = [
        place[1].decode()
        for about, value in formulas
        if stand_ins or not (value or b"str" in about)
        if (place := re.search(rb"\sr=.(\w+)", about))
    ]
    hidden = _HIDDEN_ROW.findall(xml) if b"hidden=" in xml else []
    return Marks([int(row) - 1 for row in hidden], unsaved)


def _check_filled(name: str, filled: int, height: int, width: int) -> None:
    if height * width > max(_ROOMY, 100 * filled):
        raise InputError(
            f'A sheet of "{name}" reaches to row {height:,} and column {width:,}, but nearly all '
            "of its cells are blank. Delete the stray cells far from the table."
        )


class _Ods:
    """Follows an ODS file, in which one row or cell can stand for any number of copies."""

    def __init__(self, name: str) -> None:
        self.name = name
        self.rows = self.columns = self.width = self.size = self.filled = 0
        self.row_copies = self.copies = 1
        self.earlier_cells = self.cells = 0
        self.hidden = False
        self.marks = Marks()
        self.sheets: dict[str, Marks] = {}

    def measure(self, xml: bytes) -> dict[str, Marks]:
        parser = expat.ParserCreate()
        parser.StartElementHandler = self.start
        parser.CharacterDataHandler = lambda text: self.add_text(len(text))
        parser.Parse(xml, True)
        return self.sheets

    def start(self, tag: str, attributes: dict[str, str]) -> None:
        def count(name: str) -> int:
            text = attributes.get(name, "")
            return int(text[:18]) if text.isdecimal() else 1

        if tag == "table:table":
            self.rows = self.width = 0
            self.earlier_cells = self.cells
            self.marks = self.sheets.setdefault(attributes.get("table:name", ""), Marks())
        elif tag == "table:table-row":
            self.row_copies = count("table:number-rows-repeated")
            self.rows += self.row_copies
            self.columns = 0
            self.hidden = attributes.get("table:visibility", "visible") != "visible"
        elif tag in ("table:table-cell", "table:covered-table-cell"):
            self.copies = count("table:number-columns-repeated")
            top, left = self.rows - self.row_copies, self.columns
            self.columns += self.copies
            if any(name.startswith("office:") for name in attributes):
                self.width = max(self.width, self.columns)
                self.cells = self.earlier_cells + self.rows * self.width
                check_size(self.name, rows=self.rows, cells=self.cells)
                self.filled += self.copies * self.row_copies
                _check_filled(self.name, self.filled, self.rows, self.width)
                self.add_text(len(attributes.get("office:string-value", "")))
                self.marks.hidden_rows += range(top, self.rows) if self.hidden else ()
                self.hidden = False
                if (spanned := count("table:number-rows-spanned")) > 1:
                    self.marks.merged.append(((top, left), (top + spanned - 1, left)))
        elif tag == "text:s":
            self.add_text(count("text:c"))

    def add_text(self, length: int) -> None:
        self.size += length * self.copies * self.row_copies
        check_size(self.name, size=self.size)
