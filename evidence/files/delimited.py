"""The rows of comma-, semicolon- and tab-separated text."""

import csv
import io
import re
from collections.abc import Iterator
from itertools import islice

from evidence.errors import InputError
from evidence.files.sources import check_size

_DELIMITERS = "\t;,|"
_DECLARED = re.compile(r'"?sep=(.)"?[\r\n]')  # Excel's way of naming the delimiter


def find_delimiter(name: str, text: str) -> str:
    """The delimiter of a text. One beyond the limits is refused here, before it is split."""
    check_size(name, rows=max(text.count("\n"), text.count("\r")) - 1)
    lines = [line for line in islice(io.StringIO(text[:50_000], newline=None), 30) if line.strip()]
    sample = "".join(lines)
    # A delimiter is on most lines; the rest are titles, or parts of a long cell.
    found = [mark for mark in _DELIMITERS if 3 * sum(mark in each for each in lines) >= len(lines)]
    if declared := _DECLARED.match(text):
        found = [declared[1]]
    if len(found) > 1:
        from clevercsv import Detector

        dialect = Detector().detect(sample, delimiters=found)
        found = [dialect.delimiter] if dialect and dialect.delimiter else found
    delimiter = found[0] if found else ","
    check_size(name, cells=text.count(delimiter))
    return delimiter


def split_rows(name: str, text: str, delimiter: str, most: int | None = None) -> list[list[str]]:
    """The rows as a spreadsheet would number them, with their cells not yet trimmed."""

    def reader(strict: bool) -> Iterator[list[str]]:
        lines = io.TextIOWrapper(io.BytesIO(text.encode()), "utf-8", newline="")
        return csv.reader(lines, delimiter=delimiter, skipinitialspace=True, strict=strict)

    try:
        return list(islice(reader(strict=True), most))
    except csv.Error:
        pass
    # Text after a closing quotation mark is harmless, unless a stray mark has swallowed rows.
    rows: list[list[str]] = []
    try:
        for row in islice(reader(strict=False), most):
            if any("\n" in cell or "\r" in cell for cell in row):
                raise csv.Error
            rows.append(row)
    except csv.Error:
        raise InputError(
            f'In "{name}", from row {len(rows) + 1} on, a quotation mark is not closed or a cell '
            f"is longer than {csv.field_size_limit():,} characters. Mend that cell."
        ) from None
    return rows
