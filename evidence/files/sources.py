"""Where a file comes from, and how large it may be."""

from __future__ import annotations

import sys
from dataclasses import dataclass
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, TypeAlias
from unicodedata import normalize

from evidence.errors import InputError

if TYPE_CHECKING:
    import pandas as pd

MAX_ROWS = 2_000_000
MAX_CELLS = 50_000_000
MAX_BYTES = 1_000_000_000
NAMELESS = ("standard input", "data frame")  # what is no file is called


@dataclass(frozen=True)
class Upload:
    """A file's contents, with the name to call it by."""

    name: str
    data: bytes

    def __repr__(self) -> str:
        return f"Upload({self.name!r}, {len(self.data):,} bytes)"

    @property
    def suffix(self) -> str:
        return Path(self.name).suffix.lower()


Source: TypeAlias = "str | PathLike[str] | Upload | pd.DataFrame"


def load(source: str | PathLike[str] | Upload) -> Upload:
    """The contents of a path, an upload, or standard input for "-"."""
    if source == "-":
        source = Upload("standard input", sys.stdin.buffer.read(MAX_BYTES + 1))
    elif not isinstance(source, Upload):
        path = Path(source).expanduser()
        try:
            check_size(path.name, size=path.stat().st_size)
            with path.open("rb") as file:
                source = Upload(path.name, file.read(path.stat().st_size or MAX_BYTES + 1))
        except OSError as error:
            raise InputError(f'Cannot read "{path}": {error.strerror}.') from None
    check_size(source.name, size=len(source.data))
    return source


def decode(file: Upload) -> tuple[str, str]:
    """A file's text and the name of its encoding."""
    from charset_normalizer import from_bytes

    matches = from_bytes(file.data, cp_isolation=["utf_8", "utf_16", "cp1252"], threshold=1)
    # Not the library's best guess, which takes some short UTF-8 files for Windows-1252.
    match = max(matches, key=lambda each: each.encoding != "cp1252", default=None)
    text = "\0" if match is None else str(match)
    if match is None or "\0" in text:
        raise InputError(
            f'"{file.name}" is not a workbook, or text in UTF-8, UTF-16 or Windows-1252. '
            "Save it as xlsx or as CSV UTF-8."
        )
    return normalize("NFC", text.removeprefix("\ufeff")), match.encoding


def check_size(name: str, *, size: int = 0, rows: int = 0, cells: int = 0) -> None:
    """Refuse a file beyond the limits, before the memory for it is taken."""
    for found, limit, unit in (
        (size, MAX_BYTES, "bytes"),
        (rows, MAX_ROWS, "rows"),
        (cells, MAX_CELLS, "cells"),
    ):
        if found > limit:
            raise InputError(
                f'"{name}" comes to more than {limit:,} {unit}, which is the most that can be '
                "read. Split it, or delete any stray cells far from the table."
            )
