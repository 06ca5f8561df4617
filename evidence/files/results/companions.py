"""The tables that stand beside the results in an exported workbook or JSON file."""

from evidence.files.cells import to_text
from evidence.files.results.dialects import EXPORT, find_dialect
from evidence.files.tables import Table

RETRACTED, REGISTRATIONS, EFFECTS = "retracted", "registrations", "effects"

Records = dict[str, list[dict[str, str]]]
"""Each table's rows, as their filled cells by header."""


def split(tables: list[Table]) -> tuple[list[Table], Records] | None:
    """An export's tables of results, and its other rows; None for any other file."""
    results = [table for table in tables if find_dialect(table.header) is EXPORT]
    others = [table for table in tables if table.sheet in (REGISTRATIONS, EFFECTS)]
    if not results or len(results) + len(others) != len(tables):
        return None
    if sum(table.sheet != RETRACTED for table in results) > 1:
        return None
    return [table for table in results if table.rows] or results, {
        str(table.sheet): [
            {
                name: cell if isinstance(cell, str) else to_text(cell)
                for name, cell in zip(table.header, row, strict=True)
                if cell != ""
            }
            for row in zip(*table.columns, strict=True)
        ]
        for table in others
    }
