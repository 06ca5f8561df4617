"""The rows of comma-, semicolon- and tab-separated text."""

import csv
import io
import re
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice

from evidence.errors import InputError
from evidence.files.sources import DELIMITERS, check_size

_DECLARED = re.compile(r'"?sep=(.)"?[\r\n]')  # Excel's way of naming the delimiter


def find_delimiter(text: str) -> str:
    """The delimiter of a text, judged on its first lines. A single column counts as CSV."""
    if declared := _DECLARED.match(text):
        return declared[1]
    sample = "".join(islice(filter(str.strip, io.StringIO(text[:50_000], newline=None)), 30))
    marks = [mark for mark in DELIMITERS.values() if mark in sample]
    if len(marks) < 2:  # With nothing to choose, spare the 0.1 s that the import takes.
        return marks[0] if marks else ","
    from clevercsv import Detector

    dialect = Detector().detect(sample, delimiters=marks)
    return (dialect and dialect.delimiter) or ","


def split_rows(name: str, text: str, delimiter: str) -> Iterator[list[str]]:
    """The rows as a spreadsheet would number them, with their cells not yet trimmed."""
    lines = max(text.count("\n"), text.count("\r"))
    check_size(name, rows=lines - 1, cells=text.count(delimiter))

    def reader(strict: bool) -> Iterator[list[str]]:
        lines = io.TextIOWrapper(io.BytesIO(text.encode()), "utf-8", newline="")
        return csv.reader(lines, delimiter=delimiter, skipinitialspace=True, strict=strict)

    given = 0
    with suppress(csv.Error):
        for row in reader(strict=True):
            given += 1
            yield row
        return
    # Text after a closing quotation mark is harmless, unless a stray mark has swallowed rows.
    sound = 0
    try:
        for row in reader(strict=False):
            if any("\n" in cell or "\r" in cell for cell in row):
                raise csv.Error
            if (sound := sound + 1) > given:
                yield row
    except csv.Error:
        raise InputError(
            f'In "{name}", from row {sound + 1} on, a quotation mark is not closed or a cell '
            f"is longer than {csv.field_size_limit():,} characters. Mend that cell."
        ) from None
