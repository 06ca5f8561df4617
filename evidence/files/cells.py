"""What a cell holds: a missing value, or a number written in the file's own way."""

import re
from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import date, datetime
from typing import TypeAlias
from unicodedata import normalize

from evidence.errors import InputError
from evidence.records.values import PLAIN_DIGITS

Cell: TypeAlias = str | float
"""Trimmed text, which is empty for an empty cell, or a number that the file stored as one."""

_MISSING = ("NA", "N/A", "N.A.", "NR", "N.R.", "NaN", "#N/A", "#NULL!", "<NA>", "not reported")
MISSING = frozenset(
    {"", ".", "-", "–", "—", "--", "NULL"}
    | {spelling for each in _MISSING for spelling in (each, each.lower(), each.capitalize())}
    | {each.upper() for each in _MISSING}
)

_SIMPLE = re.compile(r"[-+0-9.eE\n]*")
_GROUPED = r"[1-9]\d{{0,2}}(?:[{thousands} \xa0\u2009\u202f'’]\d{{3}})+"
_NUMBER = {
    mark: re.compile(
        rf"[-+]?(?:(?:\d++|{_GROUPED.format(thousands=other)})(?:[{mark}]\d*+)?|[{mark}]\d++)"
        r"(?:[eE][-+]?\d{1,3})?"
    )
    for mark, other in (".,", ",.")
}
_NOT_DIGITS = re.compile(r"[., \xa0\u2009\u202f'’]")
_FORMULA = re.compile(r"'*[-=+@\t\r]")


def to_cell(value: object) -> Cell:
    """A value from a workbook or a data frame, as a cell."""
    if isinstance(value, str):
        return normalize("NFC", value.strip())
    if value is None or value != value:
        return ""
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, float) or (isinstance(value, int) and abs(value) < 2**53):
        return float(value)
    if isinstance(value, date):
        return (value.date() if isinstance(value, datetime) else value).isoformat()
    return str(value)


def to_text(cell: Cell) -> str:
    """A cell as a name or label: 3.0 is "3", and a missing value is empty."""
    if not isinstance(cell, str):
        return repr(cell).removesuffix(".0")
    if cell.startswith("'") and _needs_guard(cell[1:]):
        return cell[1:]
    return "" if cell in MISSING else cell


def guard(text: str) -> str:
    """Text that a spreadsheet will not run and that `to_text` reads back as it was."""
    return f"'{text}" if _needs_guard(text) else text


def _needs_guard(text: str) -> bool:
    bare = text.lstrip("'")
    return bool(_FORMULA.match(text) or (bare and bare in MISSING))


def is_number(cell: Cell) -> bool:
    """Whether a cell is a number with either decimal mark."""
    return not isinstance(cell, str) or bool(_possible_marks(cell))


def _possible_marks(text: str) -> str:
    plain = _plain(text)
    return "".join(mark for mark, number in _NUMBER.items() if number.fullmatch(plain))


def _plain(text: str) -> str:
    return text.translate(PLAIN_DIGITS).replace("- ", "-", 1)


@dataclass(frozen=True)
class Notation:
    """A file's decimal mark. Unless it is `settled`, a number such as 1,234 is not read."""

    mark: str = "."
    settled: bool = True
    usual: bool = True
    """Whether 1.234 is a decimal even when nothing else in the file says so."""

    @classmethod
    def of(
        cls, columns: Iterable[Collection[Cell]], delimiter: str | None, decimal: str | None = None
    ) -> "Notation":
        """The mark that the user gave, or else the one that the file's clear numbers use."""
        if decimal is not None:
            mark = {"point": ".", "comma": ","}.get(decimal.lower(), decimal)
            if mark not in _NUMBER:
                raise InputError(f'`decimal` is "point" or "comma", not "{decimal}".')
            return cls(mark)
        columns = list(columns)
        with suppress(TypeError):  # Not every cell is text.
            if delimiter != ";" and not any("," in "".join(each) for each in columns):  # type: ignore[arg-type]
                return cls(".", settled=False)
        texts = [cell for column in columns for cell in column if isinstance(cell, str)]
        commas = Counter(_possible_marks(text) for text in texts if "," in text)
        pointed = (_possible_marks(text) for text in texts if "." in text and "," not in text)
        if not commas and delimiter != ";":
            return cls(".", settled=False)
        if not commas[","]:
            clear = bool(commas["."]) or "." in pointed
            return cls(".", settled=clear, usual=delimiter != ";")
        points = commas["."] + sum(marks == "." for marks in pointed)
        return cls("." if points > commas[","] else ",", settled=not points, usual=False)

    def number(self, cell: Cell) -> float | None:
        """A cell's number, or None if it is missing."""
        if not isinstance(cell, str):
            return cell
        if cell in MISSING:
            return None
        plain = _plain(cell)
        if not _NUMBER[self.mark].fullmatch(plain):
            if is_number(cell):
                raise InputError(
                    f'"{cell}" does not use the decimal mark of the rest of the file '
                    f'("{self.mark}"). Write all numbers in one way.'
                )
            raise InputError(f'"{cell}" is not a number.')
        doubtful = "," in cell or ("." in cell and not self.usual)
        if not self.settled and doubtful and len(_possible_marks(cell)) == 2:
            raise InputError(
                f'In "{cell}" the mark may stand for decimals or for thousands. '
                'Set `decimal` to "point" or "comma".'
            )
        whole, _, fraction = plain.partition(self.mark)
        return float(_NOT_DIGITS.sub("", whole) + ("." + fraction if fraction else ""))

    def numbers(self, cells: Sequence[Cell]) -> tuple[list[float | None], dict[int, str]]:
        """A column's numbers, and what is wrong with each cell that does not hold one."""
        if self.mark == "." and (self.settled or self.usual):
            try:
                if _SIMPLE.fullmatch("\n".join(cells)):  # type: ignore[arg-type]
                    plain = {cell: None if cell in MISSING else float(cell) for cell in set(cells)}
                    return list(map(plain.__getitem__, cells)), {}
            except (TypeError, ValueError):
                pass  # Not all plain digits, so each cell needs a closer look.
        read: dict[Cell, float | None] = {}
        faults: dict[Cell, str] = {}
        for cell in set(cells):
            try:
                read[cell] = self.number(cell)
            except InputError as error:
                faults[cell] = str(error)
        problems = {row: faults[cell] for row, cell in enumerate(cells) if cell in faults}
        return list(map(read.get, cells)), problems
