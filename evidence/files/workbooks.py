"""The cells of xlsx, xls and ODS workbooks.

The reader lays each sheet out in memory as a full rectangle, so a workbook is measured first: a
file of a few kilobytes can describe billions of cells.
"""

import io
import re
import zipfile
import zlib
from collections.abc import Iterator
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


def read_sheets(file: Upload) -> Iterator[tuple[str, bool, list[list[Cell]]]]:
    """Each sheet's name, whether it is hidden, and its rows from the first."""
    try:
        kind = _measure(file) if file.data.startswith(b"PK") else "xls"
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
            # A name or a control group merged down several rows belongs to each of them.
            for (top, left), (bottom, _) in sheet.merged_cell_ranges if kind != "ods" else ():
                for row in rows[top + 1 : bottom + 1]:
                    if left < len(row) and any(cell != "" for cell in row):
                        row[left] = rows[top][left]
            yield about.name, about.visible != SheetVisibleEnum.Visible, rows
    except (CalamineError, zipfile.BadZipFile, zlib.error, expat.ExpatError, RuntimeError) as error:
        raise InputError(
            f'"{file.name}" cannot be opened as a workbook ({error}). '
            "Save it again as xlsx or CSV, without a password."
        ) from None


def _measure(file: Upload) -> str:
    """Refuse a zipped workbook beyond the limits, and say which kind it is."""
    with zipfile.ZipFile(io.BytesIO(file.data)) as archive:
        check_size(file.name, size=sum(part.file_size for part in archive.infolist()))
        # Reading a part fails if it is larger than it claims to be.
        parts = {part.filename.lower(): archive.read(part) for part in archive.infolist()}
    if "content.xml" in parts:
        _OdsSize(file.name).measure(parts["content.xml"])
        return "ods"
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
            filled += 1
        width = max(reduce(lambda n, c: 26 * n + c - 64, each.upper(), 0) for each in columns)
        if _UNPLACED_CELL.search(xml):  # Each follows the one before it.
            rows = _ROW.split(xml)
            height += len(rows) // 2 + max(map(int, filter(None, rows[1::2])), default=0)
            width += max(len(_CELL.findall(row)) for row in rows[::2])
        check_size(file.name, rows=height, cells=height * width)
        if filled * longest > MAX_BYTES:  # One long text may be shared by every cell.
            size = sum(lengths.get(int(each[1]), 0) for each in _SHARED_TEXT.finditer(xml))
            check_size(file.name, size=size)
    return "xlsx"


class _OdsSize:
    """Follows an ODS file, in which one row or cell can stand for any number of copies."""

    def __init__(self, name: str) -> None:
        self.name = name
        self.rows = self.columns = self.width = self.size = 0
        self.row_copies = self.copies = 1
        self.earlier_cells = self.cells = 0

    def measure(self, xml: bytes) -> None:
        parser = expat.ParserCreate()
        parser.StartElementHandler = self.start
        parser.CharacterDataHandler = lambda text: self.add_text(len(text))
        parser.Parse(xml, True)

    def start(self, tag: str, attributes: dict[str, str]) -> None:
        def count(name: str) -> int:
            text = attributes.get(name, "")
            return int(text[:18]) if text.isdecimal() else 1

        if tag == "table:table":
            self.rows = self.width = 0
            self.earlier_cells = self.cells
        elif tag == "table:table-row":
            self.row_copies = count("table:number-rows-repeated")
            self.rows += self.row_copies
            self.columns = 0
        elif tag in ("table:table-cell", "table:covered-table-cell"):
            self.copies = count("table:number-columns-repeated")
            self.columns += self.copies
            if any(name.startswith("office:") for name in attributes):
                self.width = max(self.width, self.columns)
                self.cells = self.earlier_cells + self.rows * self.width
                check_size(self.name, rows=self.rows, cells=self.cells)
                self.add_text(len(attributes.get("office:string-value", "")))
        elif tag == "text:s":
            self.add_text(count("text:c"))

    def add_text(self, length: int) -> None:
        self.size += length * self.copies * self.row_copies
        check_size(self.name, size=self.size)
