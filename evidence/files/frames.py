"""Tables as data frames, for raw data and ANOVA tables."""

import io
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from os import PathLike

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from evidence.errors import InputError
from evidence.files.cells import MISSING, Cell, Notation, is_number, to_cell, to_text
from evidence.files.labelled import read_labelled
from evidence.files.sources import Source, Upload, check_size, load
from evidence.files.tables import TOP_ROWS, Table, from_text, read_tables

_LONG = 200_000  # bytes, from which pandas' parser is worth its extra checks


def read_frame(
    source: Source, *, sheet: str | None = None, decimal: str | None = None
) -> pd.DataFrame:
    """A table with its numeric columns as floats, the rest as trimmed text, and NaN for missing.

    The index is each row's number in the file. `attrs["problems"]` maps the name of a column that
    should not be used as it stands to the reason, to be raised if that column is needed.
    `attrs["how_read"]` is `Table.how_read`, and `attrs["codes"]` is as in `read_labelled`.
    """
    if isinstance(source, pd.DataFrame) and sheet is None:
        check_size("data frame", rows=len(source), cells=source.size)
        frame = source.reset_index(drop=not any(source.index.names), allow_duplicates=True)
        header = [str(name).strip() for name in frame.columns]
        return _typed(Table("data frame", header, [], []), frame.set_axis(frame.index + 1), decimal)
    if isinstance(source, str | PathLike | Upload):
        source = load(source)
        if sheet is None and source.kind not in ("text", "workbook"):
            labelled = read_labelled(source)
            about = Table(source.name, list(labelled.columns), [], [], header_row=0)
            frame = _typed(about, labelled.set_axis(labelled.index + 1), decimal)
            frame.attrs["codes"] = {
                name: codes
                for name, codes in labelled.attrs["codes"].items()
                if frame[name].dtype == object
            }
            return frame
        long_text = sheet is None and len(source.data) > _LONG and source.kind == "text"
        if long_text and (quick := _read_long_text(source, decimal)) is not None:
            return quick
    tables = read_tables(source, [sheet] if sheet else [])
    tables = [table for table in tables if not table.hidden] or tables
    table = tables[0]
    if len(tables) > 1:
        names = ", ".join(f'"{each.sheet}"' for each in tables)
        raise InputError(f'"{table.file}" has several sheets: {names}. Choose one with `sheet`.')
    if table.overflowing:
        row = table.rows[table.overflowing[0]]
        raise InputError(f'"{table.file}", row {row}: {table.overflow_advice}')
    cells = pd.DataFrame(dict(enumerate(table.columns)), index=list(table.rows), dtype=object)
    return _typed(table, cells, decimal)


def part_of(frame: pd.DataFrame, rows: NDArray[np.intp], file: str) -> pd.DataFrame:
    """Some rows, with a column typed afresh if text in any row had spoilt its numbers."""
    part = frame.take(rows)
    if spoilt := frame.attrs["spoilt"]:
        again = _typed(Table(file, spoilt, [], []), part[spoilt], frame.attrs["decimal"])
        for name in spoilt:
            part[name] = again[name]
        others = {name: why for name, why in frame.attrs["problems"].items() if name not in spoilt}
        part.attrs["problems"] = others | again.attrs["problems"]
    return part


def _read_long_text(file: Upload, decimal: str | None) -> pd.DataFrame | None:
    """Read a regular file with pandas, laid out as its first rows are; None if it is not one."""
    top = from_text(file, most=10 * TOP_ROWS)[0]
    notation = Notation.of(top.columns, top.delimiter, decimal)
    if not top.delimiter or not (notation.settled or notation.usual):
        return None
    try:
        cells = pd.read_csv(
            io.BytesIO(file.data),
            encoding=file.codec,
            sep=top.delimiter,
            decimal=notation.mark,
            header=None,
            skiprows=top.header_row,
            skip_blank_lines=False,
            skipinitialspace=True,
            na_values=list(MISSING),
            keep_default_na=False,
            low_memory=False,
            dtype={at: "category" for at, each in enumerate(top.columns) if _is_label(each)},
        )
    except ValueError:
        return None
    if cells.shape[1] != len(top.header):
        return None
    cells.index += top.header_row + 1
    return _typed(replace(top, columns=[]), cells, decimal, top.columns)


def _is_label(column: list[Cell]) -> bool:
    return not all(cell in MISSING or is_number(cell) for cell in set(column))


def _typed(
    table: Table, cells: pd.DataFrame, decimal: str | None, top: Sequence[list[Cell]] = ()
) -> pd.DataFrame:
    """Give each column its type, reading each distinct cell once."""
    raw = [column for _, column in cells.items()]
    coded = {
        at: pd.factorize(column)
        for at, column in enumerate(raw)
        # Long identifiers would lose digits as floats.
        if column.dtype.kind not in "fiu" or (column.dtype.kind != "f" and column.max() >= 2**53)
    }
    distinct = {at: list(map(to_cell, values.tolist())) for at, (_, values) in coded.items()}
    numeric = {at: each for at, each in distinct.items() if _mostly_numbers(each)}
    evidence = [*numeric.values(), *(each for each in top if _mostly_numbers(each))]
    notation = Notation.of(evidence, table.delimiter, decimal)
    columns, problems, times = {}, {}, Counter(table.header)
    spoilt: list[str] = []
    for at, name in enumerate(table.header):
        if not name and not (any(distinct[at]) if at in coded else raw[at].notna().any()):
            continue
        name = name or f"column {at + 1}"
        if times[name] > 1:
            problems[name] = f'"{table.file}" has {times[name]} columns "{name}". Rename them.'
        if at not in coded:
            columns[name] = raw[at].to_numpy(float, na_value=np.nan)
            continue
        codes = coded[at][0]  # -1 where missing, which picks the last of the values
        numbers, faults = notation.numbers(numeric[at]) if at in numeric else ([], {})
        if at in numeric and not faults:
            columns[name] = np.array([*numbers, None], dtype=float)[codes]
            continue
        texts = [to_text(cell) or np.nan for cell in distinct[at]]
        columns[name] = np.array([*texts, np.nan], dtype=object)[codes]
        for code, fault in list(faults.items())[:1]:
            row = cells.index[int(np.argmax(codes == code))]
            problems[name] = f'"{table.file}", row {row}, column "{name}": {fault}'
            spoilt += [name] * (times[name] == 1)
    frame = pd.DataFrame(
        {name: pd.Series(each, cells.index, each.dtype) for name, each in columns.items()}
    )
    if all(column.hasnans for _, column in frame.items()):
        frame = frame.dropna(how="all")
    frame.attrs["problems"] = _unsaved(table) | problems
    frame.attrs["hidden_rows"] = np.array(table.hidden_rows, int).tobytes()  # quick to copy
    frame.attrs |= {"spoilt": spoilt, "decimal": decimal}
    frame.attrs["how_read"] = table.how_read
    return frame


def _unsaved(table: Table) -> dict[str, str]:
    """The columns that have a formula with no saved value, which would pass for a blank."""
    if not table.unsaved:
        return {}
    from xlsxwriter.utility import xl_cell_to_rowcol

    names = dict(enumerate(table.header))
    return {
        names[column]: f'"{table.file}", column "{names[column]}": The formula in {cell} has no '
        "saved value. Open the file in a spreadsheet program, and save it again."
        for cell in reversed(table.unsaved)
        for row, column in [xl_cell_to_rowcol(cell)]
        if column in names and row >= table.header_row
    }


def _mostly_numbers(cells: list[Cell]) -> bool:
    """Whether a column is meant to be numeric, judged on its first distinct cells."""
    filled = {cell for cell in cells[:1000] if cell not in MISSING}
    if any(isinstance(cell, str) and cell.isdigit() and len(cell) > 15 for cell in filled):
        return False
    return not filled or sum(map(is_number, filled)) > 0.7 * len(filled)
