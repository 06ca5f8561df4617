"""A file's bytes, its text, and the limits on its size."""

from __future__ import annotations

import codecs
import sys
from dataclasses import dataclass, replace
from functools import cached_property
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, TypeAlias
from unicodedata import normalize

from evidence.errors import InputError
from evidence.records.paths import path_of

if TYPE_CHECKING:
    import pandas as pd

MAX_ROWS = 2_000_000
MAX_CELLS = 50_000_000
MAX_BYTES = 1_000_000_000
NAMELESS = ("standard input", "data frame")  # the names of sources that are not files
DELIMITERS = {"tab": "\t", "semicolon": ";", "comma": ",", "bar": "|"}

# Only these are detected: on a short file, a longer list gives wrong guesses.
_DETECTED = {
    **dict.fromkeys(("ascii", "utf-8", "utf-8-sig"), "UTF-8"),
    **dict.fromkeys(("utf-16", "utf-16-le", "utf-16-be"), "UTF-16"),
    "cp1252": "Windows-1252",
}
_PROBE = "a+\n.."
_SIGNATURES = {
    "workbook": (b"PK\x03\x04", b"\xd0\xcf\x11\xe0"),
    "spss": (b"$FL2", b"$FL3"),
    "stata": (b"<stata_dta>",),
}


@dataclass(frozen=True)
class Upload:
    """A file's contents and name, with its encoding and delimiter if the user gave them."""

    name: str
    data: bytes
    encoding: str | None = None
    delimiter: str | None = None

    def __repr__(self) -> str:
        return f"Upload({self.name!r}, {len(self.data):,} bytes)"

    @property
    def suffix(self) -> str:
        return Path(self.name).suffix.lower()

    @property
    def kind(self) -> str:
        """One of "workbook", "spss", "stata" and "text"."""
        kinds = (kind for kind, starts in _SIGNATURES.items() if self.data.startswith(starts))
        return next(kinds, "stata" if self.suffix == ".dta" else "text")

    @cached_property
    def codec(self) -> str:
        """Python's name for the encoding of a text file."""
        if not (name := self.encoding):
            from chardet import detect

            found = detect(self.data, include_encodings=_DETECTED, max_bytes=len(self.data) + 1)
            name = found["encoding"]
        if not name:
            raise self._not_text("UTF-8, UTF-16 or Windows-1252")
        return codecs.lookup(name).name

    @property
    def encoding_name(self) -> str:
        return _DETECTED.get(self.codec, self.codec)

    def text(self) -> str:
        try:
            text = self.data.decode(self.codec)
        except UnicodeError:
            raise self._not_text(self.encoding_name) from None
        if "\0" in text:
            raise self._not_text(self.encoding_name)
        return normalize("NFC", text.removeprefix("\ufeff"))

    def _not_text(self, encodings: str) -> InputError:
        return InputError(
            f'"{self.name}" is not a workbook, or text in {encodings}. Save it as xlsx or as CSV '
            "UTF-8, or give its `encoding`, such as mac-roman or cp1250."
        )


Source: TypeAlias = "str | PathLike[str] | Upload | pd.DataFrame"


def load(
    source: str | PathLike[str] | Upload, encoding: str | None = None, delimiter: str | None = None
) -> Upload:
    """The contents of a path, an upload, or standard input for "-"."""
    if source == "-":
        source = Upload("standard input", sys.stdin.buffer.read(MAX_BYTES + 1))
    elif not isinstance(source, Upload):
        path = path_of(source)
        try:
            check_size(path.name, size=path.stat().st_size)
            with path.open("rb") as file:
                source = Upload(path.name, file.read(path.stat().st_size or MAX_BYTES + 1))
        except OSError as error:
            raise InputError(f'Cannot read "{path}": {error.strerror}.') from None
    check_size(source.name, size=len(source.data))
    if not (encoding or delimiter):
        return source
    if source.kind != "text":
        raise InputError(f'`encoding` and `delimiter` are for text, which "{source.name}" is not.')
    return replace(source, encoding=_encoding(encoding), delimiter=parse_delimiter(delimiter))


def _encoding(name: str | None) -> str | None:
    try:
        # Python also has codecs for other jobs, such as punycode, which change ordinary text.
        if not name or _PROBE.encode(name) in map(_PROBE.encode, (*_DETECTED, "utf-32")):
            return name
    except (LookupError, ValueError, TypeError):
        pass
    raise InputError(f'`encoding` is one such as utf-8, mac-roman or cp1250, not "{name}".')


def parse_delimiter(given: str | None) -> str | None:
    """The character that a user means by "tab", "\\t" or ";"."""
    mark = {**DELIMITERS, "space": " ", "\\t": "\t"}.get(str(given).lower(), str(given))
    if given and (len(mark) > 1 or mark.isalnum() or mark in '"\r\n\0'):
        raise InputError(
            f'`delimiter` is comma, semicolon, tab, bar, space or another mark, not "{given}".'
        )
    return mark if given else None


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
