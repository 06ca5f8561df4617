"""The file or data frame behind `anova` and `data`, and what the ledger remembers of it."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from hashlib import sha256
from os import PathLike
from typing import TYPE_CHECKING, Any

from evidence.errors import InputError
from evidence.files.anova import MAX_LINES, AnovaTable, read_anova, split_text
from evidence.files.cells import to_cell, to_text
from evidence.files.sources import Upload, load, parse_delimiter
from evidence.forms.tables.model_comparison import Fields

if TYPE_CHECKING:
    import pandas as pd

Origin = dict[str, object]


@dataclass(frozen=True)
class Loaded:
    """Data that has been read already, such as one site's rows of a file."""

    frame: pd.DataFrame
    origin: Origin


def anova_input(given: Fields) -> tuple[AnovaTable, Origin]:
    """The table in a file, in a data frame, or in the pasted text itself."""
    source = given["anova"]
    origin: Origin
    if isinstance(source, str) and "\n" in source:
        grid, origin = (
            split_text(source, parse_delimiter(_text(given, "delimiter"))),
            {"file": "pasted text"},
        )
    elif isinstance(source, str | PathLike | Upload):
        file = _load(source, given)
        if file.kind == "text":
            grid = split_text(file.text(), file.delimiter)
            origin = _origin(file, [file.encoding_name])
        else:
            grid, origin = _sheet(file, _text(given, "sheet")), _origin(file)
    else:
        frame = _frame(source, "anova").head(MAX_LINES).reset_index(allow_duplicates=True)
        rows = frame.astype(object).where(frame.notna(), None).to_numpy().tolist()
        grid, origin = _texts([list(frame.columns), *rows]), {"file": "data frame"}
    return read_anova(grid, _text(given, "decimal")), origin


def data_input(given: Fields) -> tuple[pd.DataFrame, Origin]:
    from evidence.files.frames import read_frame

    source = given["data"]
    if isinstance(source, Loaded):
        return source.frame, dict(source.origin)
    sheet, decimal = _text(given, "sheet"), _text(given, "decimal")
    if isinstance(source, str | PathLike | Upload):
        file = _load(source, given)
        frame = read_frame(file, sheet=sheet, decimal=decimal)
        return frame, _origin(file, frame.attrs["how_read"])
    from pandas.util import hash_pandas_object

    frame = read_frame(_frame(source, "data"), sheet=sheet, decimal=decimal)
    content = hash_pandas_object(frame, index=False).to_numpy().tobytes() if frame.size else b""
    return frame, _origin(Upload("data frame", content))


def _load(source: str | PathLike[str] | Upload, given: Fields) -> Upload:
    return load(source, _text(given, "encoding"), _text(given, "delimiter"))


def _origin(file: Upload, how_read: Sequence[str] = ()) -> Origin:
    origin: Origin = {"file": file.name, "sha256": sha256(file.data).hexdigest()}
    if {"UTF-8", "commas"}.issuperset(how_read):
        return origin
    return origin | {"notes": [f'"{file.name}" was read as: {", ".join(how_read)}.']}


def _text(given: Fields, name: str) -> str | None:
    return str(given[name]) if name in given else None


def _frame(source: object, option: str) -> pd.DataFrame:
    import pandas as pd

    if not isinstance(source, pd.DataFrame):
        raise InputError(f"`{option}` takes a path or a data frame, not {type(source).__name__}.")
    return source


def _texts(rows: list[list[Any]]) -> list[list[str]]:
    return [[to_text(to_cell(cell)) for cell in row] for row in rows]


def _sheet(file: Upload, wanted: str | None) -> list[list[str]]:
    from evidence.files.workbooks import read_sheets

    sheets = {name: rows for name, hidden, rows, _ in read_sheets(file) if rows and not hidden}
    chosen = [name for name in sheets if not wanted or name.casefold() == wanted.casefold()]
    if len(chosen) != 1:
        names = ", ".join(f'"{name}"' for name in sheets) or "none with cells"
        raise InputError(f'Choose a sheet of "{file.name}" with `sheet`. It has {names}.')
    return _texts(sheets[chosen[0]])
