"""The one reader of tables, whatever program saved them."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from itertools import chain, islice, repeat, takewhile, zip_longest
from os import PathLike
from statistics import median_high
from typing import TYPE_CHECKING

import orjson

from evidence.errors import InputError, nearest
from evidence.files.cells import Cell, is_number, to_cell, to_text
from evidence.files.delimited import find_delimiter, split_rows
from evidence.files.labelled import read_labelled
from evidence.files.sources import DELIMITERS, Source, Upload, check_size, load

if TYPE_CHECKING:
    import pandas as pd

TOP_ROWS = 60
"""The header is looked for in this many rows that are not empty."""
_ROWS_AT_A_TIME, _MOST_SHARED = 500, 100_000


@dataclass(frozen=True, repr=False)
class Table:
    """A header and the cells under it, by column, without empty rows.

    `rows` holds each row's number as a spreadsheet shows it. `overflowing` holds the positions of
    the rows that have more cells than the header, whose columns therefore cannot be trusted.
    """

    file: str
    header: list[str]
    columns: list[list[Cell]]
    rows: Sequence[int]
    sheet: str | None = None
    hidden: bool = False
    header_row: int = 1
    delimiter: str | None = None
    encoding: str | None = None
    overflowing: list[int] = field(default_factory=list)
    hidden_rows: Sequence[int] = ()  # by number
    unsaved: Sequence[str] = ()  # the cells, such as "E2", whose formula has no saved value

    def __repr__(self) -> str:
        return f"Table({self.sheet or self.file!r}, {len(self.rows)} rows, {self.header})"

    @property
    def how_read(self) -> list[str]:
        """Such as "UTF-8", "commas" and "header in row 3"."""
        words = {mark: f"{word}s" for word, mark in DELIMITERS.items()}
        parted = self.delimiter and words.get(self.delimiter, f'parted by "{self.delimiter}"')
        below = f"header in row {self.header_row}" * (self.header_row > 1)
        return list(filter(None, (self.encoding, parted, below)))

    @property
    def overflow_advice(self) -> str:
        return (
            f'The row has more cells than the header. Put text that holds a "{self.delimiter}" in '
            "quotation marks, name the extra column, or give the right `delimiter`."
        )


def read_tables(
    source: Source, sheets: Sequence[str] = (), header_row: int | None = None
) -> list[Table]:
    """The tables of a file or data frame: one, or one for each sheet that is not empty."""
    if not isinstance(source, str | PathLike | Upload):
        return choose_sheets([_from_frame("data frame", source)], sheets)
    file = load(source)
    if file.kind == "text":
        tables = from_text(file, header_row=header_row)
    elif file.kind == "workbook":
        from evidence.files.workbooks import read_sheets

        tables = [
            replace(
                _from_rows(file.name, rows, header_row),
                sheet=name,
                hidden=hidden,
                hidden_rows=[at + 1 for at in marks.hidden_rows],
                unsaved=marks.unsaved,
            )
            for name, hidden, rows, marks in read_sheets(file)
        ]
    else:
        tables = [_from_frame(file.name, read_labelled(file))]
    return choose_sheets(tables, sheets)


def choose_sheets(tables: list[Table], wanted: Sequence[str]) -> list[Table]:
    """The named sheets, or with no names all that hold something."""
    filled = [table for table in tables if table.header]
    if not filled:
        raise InputError(f'"{tables[0].file}" is empty.' if tables else "The file has no sheets.")
    named = {table.sheet.strip().casefold(): table for table in filled if table.sheet}
    for name in wanted:
        if name.strip().casefold() not in named:
            known = [table.sheet for table in named.values() if table.sheet]
            advice = f" It has {', '.join(known)}." if known else " Leave `sheet` out."
            raise InputError(
                f'"{filled[0].file}" has no sheet "{name}".{nearest(name, known) or advice}'
            )
    return [named[key] for key in dict.fromkeys(n.strip().casefold() for n in wanted)] or filled


def from_text(file: Upload, most: int | None = None, header_row: int | None = None) -> list[Table]:
    """The table in a text file, or in its first `most` rows. JSON may hold several."""
    name, text = file.name, file.text()
    if "<COCHRANE_REVIEW" in text[:2000]:
        raise InputError(
            f'"{name}" is a RevMan 5 review, which is not read. In RevMan, export its data and '
            "analyses as CSV, and import that."
        )
    if file.suffix == ".json" or text[:200].lstrip().startswith(("[{", "[\n", "{")):
        tables = _from_json(name, text)
    else:
        delimiter = file.delimiter or find_delimiter(text)
        rows = islice(split_rows(name, text, delimiter), most)
        tables = [_from_rows(name, rows, header_row, delimiter)]
    return [replace(table, encoding=file.encoding_name) for table in tables]


def _from_rows(
    name: str,
    source: Iterable[Sequence[Cell]],
    header_row: int | None,
    delimiter: str | None = None,
) -> Table:
    rest, start, top = iter(source), [], list[tuple[int, list[Cell]]]()
    for row in rest:
        start.append(row)
        if len(top) < TOP_ROWS and _filled(cells := list(map(to_cell, row))):
            top.append((len(start) - 1, cells))
        if len(top) == TOP_ROWS and len(start) >= (header_row or 0):
            break
    if not top or (header_row or 0) > len(start):
        return Table(name, [], [], [])
    at, header = _find_header(top)
    if header_row and header_row != at + 1:
        at, header = header_row - 1, [_name(to_cell(cell)) for cell in start[header_row - 1]]
    body, width, size = chain(start[at + 1 :], rest), len(header), 0
    columns: list[list[Cell]] = [[] for _ in header]
    overflowing: set[int] = set()
    known: dict[Cell, Cell] = {}  # Equal cells share one object, which saves most of the memory.
    while rows := list(islice(body, _ROWS_AT_A_TIME)):
        check_size(name, cells=(size + len(rows)) * width)
        if max(map(len, rows)) > width:
            overflowing |= {i for i, row in enumerate(rows, size) if _filled(row[width:])}
            rows = [row[:width] for row in rows]
        by_column = chain(zip_longest(*rows, fillvalue=""), repeat([""] * len(rows)))
        for column, each in zip(columns, by_column, strict=False):
            cells = list(map(str.strip if delimiter else to_cell, each))  # type: ignore[arg-type]
            column += map(known.setdefault, cells, cells)
        size += len(rows)
        if len(known) > _MOST_SHARED:
            known.clear()
    numbers: Sequence[int] = range(at + 2, at + 2 + size)
    if all("" in column for column in columns):
        empty = ("",) * width
        kept = [i for i, row in enumerate(zip(*columns, strict=True)) if row != empty]
        kept = sorted({*kept, *overflowing})
        columns = [[column[i] for i in kept] for column in columns]
        numbers = [numbers[i] for i in kept]
        overflowing = {new for new, old in enumerate(kept) if old in overflowing}
    return Table(
        name,
        header,
        columns,
        numbers,
        header_row=at + 1,
        delimiter=delimiter,
        overflowing=sorted(overflowing),
    )


def _filled(row: Sequence[Cell]) -> list[int]:
    return [at for at, cell in enumerate(row) if not isinstance(cell, str) or cell.strip()]


def _find_header(top: list[tuple[int, list[Cell]]]) -> tuple[int, list[str]]:
    """The first row that spans the table, below any title, and the names in it."""
    filled = [_filled(row) for _, row in top]
    left = min(each[0] for each in filled[len(top) // 2 :])
    span = median_high(each[-1] - left + 1 for each in filled[len(top) // 2 :])
    # A title is one cell, and a line such as "Author, A" is two.
    enough = min(span, max(3, span // 2 + 1))
    # A sparse row is a title too, such as one with a date at its far end, if a full one follows
    # before the numbers start. Straight above that one, it may name groups of columns.
    worded = takewhile(lambda at: not any(map(is_number, top[at][1])), range(len(top)))
    full = next((at for at in worded if len(filled[at]) >= span), 0)
    first = next(
        (
            at
            for at, each in enumerate(filled)
            if each[-1] - left + 1 >= enough
            and len(each) >= min(2, span)
            and (at >= full - 1 or 2 * len(each) > span)
            and not to_text(top[at][1][0]).startswith("# ")
        ),
        0,
    )
    names = [_name(cell) for cell in top[first][1]]
    below = top[first + 1][1] if first + 1 < len(top) else []
    if len(_filled(below)) > len(filled[first]) + 1 and not any(map(is_number, below)):
        return top[first + 1][0], _join_headers(names, [_name(cell) for cell in below])
    return top[first][0], names


def _name(cell: Cell) -> str:
    return " ".join((cell if isinstance(cell, str) else to_text(cell)).split())


def _join_headers(groups: list[str], names: list[str]) -> list[str]:
    """A name that is repeated takes the one above it: Mean under Control is "Mean (Control)"."""
    joined, group, times = [], "", Counter(names)
    for above, name in zip_longest(groups, names, fillvalue=""):
        group = above or group
        repeated = name and group and times[name] > 1
        joined.append(f"{name} ({group})" if repeated else name or above)
    return joined


def _from_json(name: str, text: str) -> list[Table]:
    """The list of results and then, as sheets, any other lists of objects beside it."""
    try:
        content = orjson.loads(text)
    except orjson.JSONDecodeError as error:
        raise InputError(f'"{name}" is not valid JSON: {error}.') from None
    lists = {
        sheet: each
        for sheet, each in (content if isinstance(content, dict) else {"results": content}).items()
        if isinstance(each, list) and all(isinstance(record, dict) for record in each)
    }
    if "results" not in lists:
        raise InputError(f'"{name}" must hold a list of objects, one for each result.')
    results = _from_records(name, lists.pop("results"))
    return [results, *(replace(_from_records(name, each), sheet=s) for s, each in lists.items())]


def _from_records(name: str, records: list[dict[str, object]]) -> Table:
    header = list(dict.fromkeys(key for each in records for key in each))
    check_size(name, rows=len(records), cells=len(records) * len(header))
    columns = [[to_cell(each.get(key)) for each in records] for key in header]
    return Table(name, header, columns, range(1, len(records) + 1), header_row=0)


def _from_frame(name: str, frame: pd.DataFrame) -> Table:
    if not hasattr(frame, "notna") or frame.ndim != 2:
        raise InputError(f"Give a path or a data frame, not a {type(frame).__name__}.")
    check_size(name, rows=len(frame), cells=frame.size)
    if any(frame.index.names):
        frame = frame.reset_index(allow_duplicates=True)
    filled = frame.notna().any(axis=1).to_numpy()
    values = frame[filled].astype(object).where(frame[filled].notna(), None)
    columns = [list(map(to_cell, column.tolist())) for _, column in values.items()]
    header = [_name(to_cell(each)) for each in frame.columns]
    return Table(name, header, columns, (filled.nonzero()[0] + 1).tolist(), header_row=0)
