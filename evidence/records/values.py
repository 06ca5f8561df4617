"""Readers of single values. Each raises ValueError with the end of a sentence that says why."""

import datetime
import math
import re
import unicodedata
from collections.abc import Callable, Iterable, Mapping
from decimal import Decimal, InvalidOperation
from numbers import Real

from evidence.errors import InputError
from evidence.records import dates

# Squares and ratios of numbers within these bounds stay finite.
LARGEST = 1e50
SMALLEST = 1e-50
LARGEST_COUNT = 1e12
LONGEST_NAME = 500
LONGEST_TEXT = 131_000  # so that an export of it is within what a CSV reader takes in one cell
PLAIN_DIGITS = str.maketrans("−–‐‑－．０１２３４５６７８９", "-----.0123456789")

_DATE = re.compile(r"(\d{4})(?:-(\d\d?)(?:-(\d\d?))?)?", re.ASCII)
_CONTROL = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f\ud800-\udfff]")
_ACCENTS, _PUNCTUATION, _DIGITS = map(re.compile, ("[\u0300-\u036f]", r"[\W_]+", r"\d+"))
# Letters that Unicode does not take apart into a letter and an accent.
_STROKED = str.maketrans({"ø": "o", "ł": "l", "đ": "d", "ı": "i", "æ": "ae", "œ": "oe"})
_YES = ("yes", "y", "true", "t", "1")
_NO = ("no", "n", "false", "f", "0")


def name_key(name: str) -> str:
    """What two spellings of one name have in common: case and spacing do not count."""
    key = " ".join(unicodedata.normalize("NFC", name).casefold().split())
    return name if key == name else key  # spares a copy of each of a million names


def plain_words(text: str) -> str:
    """For searching and sorting: without case, accents or punctuation."""
    letters = unicodedata.normalize("NFKD", text).casefold()
    if not letters.isascii():
        letters = _ACCENTS.sub("", letters).translate(_STROKED)
    return " ".join(_PUNCTUATION.sub(" ", letters).split())


def name_order(name: str) -> tuple[str, str]:
    """A key that sorts names as a reader would: É with E, and "stroop 2" before "stroop 128"."""
    return _DIGITS.sub(lambda digits: digits[0].zfill(20), plain_words(name)), name


def is_missing(value: object) -> bool:
    """Whether this is None, or how a data frame leaves a cell blank: NaN, NaT or NA."""
    if isinstance(value, (float, Real)):
        return bool(value != value)
    return value is None or type(value).__name__ in ("NaTType", "NAType")


def text(value: object) -> str:
    if isinstance(value, float) and value.is_integer():
        value = int(value)
    written = str(value).strip()
    if _CONTROL.search(written):
        raise ValueError("must not hold control characters")
    if len(written) > LONGEST_TEXT:
        raise ValueError(f"must be at most {LONGEST_TEXT:,} characters long")
    return written


def name(value: object) -> str:
    is_tidy = type(value) is str and value.isprintable() and "  " not in value
    written = str(value).strip() if is_tidy else " ".join(text(value).split())
    if len(written) > LONGEST_NAME:
        raise ValueError(f"must be at most {LONGEST_NAME} characters long")
    return written


def number(value: object) -> float:
    if isinstance(value, str):
        try:
            # Python would read "1_0" as ten.
            read = float(value.translate(PLAIN_DIGITS).replace("_", "?"))
        except ValueError:
            hint = " with a decimal point and no commas" if "," in value else ""
            raise ValueError(f"must be a number{hint}") from None
    elif isinstance(value, (float, Real, Decimal)) and not isinstance(value, bool):
        # A whole number may be too large for a float.
        read = math.inf if isinstance(value, int) and abs(value) > LARGEST else float(value)
    else:
        raise ValueError("must be a number")
    if not abs(read) <= LARGEST:
        raise ValueError("must be a finite number of size at most 1e50")
    return read


def _bounded(allows: Callable[[float], bool], rule: str) -> Callable[[object], float]:
    def read(value: object) -> float:
        if not allows(found := number(value)):
            raise ValueError(rule)
        return found

    return read


positive = _bounded(lambda x: x >= SMALLEST, "must be greater than 0")
nonzero = _bounded(lambda x: abs(x) >= SMALLEST, "must not be 0")
spread = _bounded(lambda x: x == 0 or x >= SMALLEST, "must be 0 or more")
correlation = _bounded(lambda x: -1 < x < 1, "must be above -1 and below 1")
r_squared = _bounded(lambda x: 0 <= x < 1, "must be at least 0 and below 1")


def _whole(least: int) -> Callable[[object], int]:
    def read(value: object) -> int:
        found = number(value)
        if not (found.is_integer() and least <= found <= LARGEST_COUNT):
            raise ValueError(f"must be a whole number from {least} to 1e12")
        return int(found)

    return read


count = _whole(0)
size = _whole(1)


def _word(value: object) -> str:
    """A word from a list, however it was typed: "Cohen's d." is cohens-d."""
    plain = unicodedata.normalize("NFKC", text(value)).casefold().removesuffix(".")
    return re.sub(r"[\s_]+", "-", re.sub(r"(?<=\w\w)['’]", "", plain))


def flag(value: object) -> bool:
    word = _word(value)
    if word not in _YES + _NO:
        raise ValueError("must be yes or no")
    return word in _YES


def choice(words: tuple[str, ...], synonyms: Mapping[str, str]) -> Callable[[object], str]:
    def read(value: object) -> str:
        word = _word(value)
        word = synonyms.get(word, word)
        if word not in words:
            raise ValueError(f"must be {', '.join(words[:-1])} or {words[-1]}")
        return word

    return read


def date(value: object) -> str | None:
    """A year, month or day in ISO order, so that dates sort as text."""
    if isinstance(value, datetime.date):
        return value.isoformat()[:10]
    typed = text(value)
    try:
        written = dates.read_date(typed, dates.find_order([typed]))
    except InputError:
        written = ""
    if written is None:
        return None
    # In 13-05-21, either end may be the year.
    if not (parts := _DATE.fullmatch(written)) or re.match(r"\d\d-\d\d-\d\d\b", typed):
        raise ValueError(
            "must be clear about year, month and day, such as 2013, 2013-05-21 or 21 May 2013"
        )
    year, month, day = parts.groups()
    try:
        full = datetime.date(int(year), int(month or 1), int(day or 1)).isoformat()
    except ValueError:
        raise ValueError("must be a date that exists") from None
    return full[: 10 if day else 7 if month else 4]


def log_of_ratio(value: object) -> float:
    """The natural log of 10, "10:1", "1:3" or "1e1100", which no float could hold."""
    top, colon, bottom = str(value).partition(":")
    try:
        logs = [float(Decimal(part).ln()) for part in (top, bottom if colon else "1")]
    except InvalidOperation:
        logs = [math.nan]
    if not all(map(math.isfinite, logs)):
        raise ValueError("must be a ratio greater than 0, such as 14.7, 0.2 or 1:5")
    return logs[0] - logs[1]


def ratio(value: object) -> str:
    log_of_ratio(value)
    return text(value)


def several(given: object) -> list[object]:
    """The values of a repeatable option, which Python may also give alone."""
    if isinstance(given, Iterable) and not isinstance(given, str):
        return list(given)
    return [] if given is None else [given]


def as_given(value: object) -> object:
    """For a file, data frame or list that the form itself reads."""
    return value
