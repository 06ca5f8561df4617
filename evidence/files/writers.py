"""Writing tables. Text is always written as text, never as something a spreadsheet would run."""

import csv
import io
from collections.abc import Mapping
from typing import Any

import orjson

from evidence.errors import InputError
from evidence.files.cells import guard, to_text
from evidence.records.base import Columns
from evidence.records.notation import yes_or_no

_XLSX_ROWS, _XLSX_COLUMNS, _XLSX_TEXT = 1_048_575, 16_384, 32_767


def to_csv(columns: Columns) -> bytes:
    text = io.StringIO()
    writer = csv.writer(text)
    writer.writerow(map(guard, columns))
    cells = (list(map(_csv_cell, values)) for values in columns.values())
    writer.writerows(zip(*cells, strict=True))
    return text.getvalue().encode()


def _csv_cell(value: Any) -> Any:
    if isinstance(value, str):
        return guard(value)
    if isinstance(value, float):
        return to_text(value)
    return yes_or_no(value) if isinstance(value, bool) else value


def to_json(tables: Mapping[str, Columns]) -> bytes:
    """An object with a list of rows for each table."""
    return orjson.dumps(
        {
            name: [
                dict(zip(columns, row, strict=True)) for row in zip(*columns.values(), strict=True)
            ]
            for name, columns in tables.items()
        },
        option=orjson.OPT_APPEND_NEWLINE,
    )


class _Exact(float):
    """XlsxWriter formats numbers to 16 digits, one too few to read every float back."""

    def __format__(self, spec: str) -> str:
        return float.__repr__(self).removesuffix(".0")


def to_xlsx(tables: Mapping[str, Columns]) -> bytes:
    """A workbook with a sheet for each table."""
    import xlsxwriter

    file = io.BytesIO()
    with xlsxwriter.Workbook(file, {"in_memory": True}) as book:
        bold = book.add_format({"bold": True})
        for name, columns in tables.items():
            sheet = book.add_worksheet(name)
            sheet.freeze_panes(1, 0)
            for across, (header, values) in enumerate(columns.items()):
                texts = [header, *(value for value in values if isinstance(value, str))]
                longest = max(map(len, texts))
                if len(values) > _XLSX_ROWS or across >= _XLSX_COLUMNS or longest > _XLSX_TEXT:
                    raise InputError("This is more than a worksheet can hold. Export it as CSV.")
                sheet.set_column(across, across, min(max(longest + 2, 9), 60))
                sheet.write_string(0, across, header, bold)
                for down, value in enumerate(values, start=1):
                    if isinstance(value, str):
                        sheet.write_string(down, across, value)
                    elif isinstance(value, bool):
                        sheet.write_string(down, across, _csv_cell(value))
                    elif value is not None:
                        sheet.write_number(down, across, _Exact(value))
    return file.getvalue()
