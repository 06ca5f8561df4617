"""Years and dates in their usual spellings, as 2013, 2013-05 or 2013-05-21."""

import re
from collections.abc import Iterable
from datetime import date

from evidence.errors import InputError

ORDERS = ("day-first", "month-first")

_MONTHS = (
    *("january", "february", "march", "april", "may", "june", "july"),
    *("august", "september", "october", "november", "december"),
)
_TIME = re.compile(r"(?:T|,? )\d\d?:\d\d.*")
_YEAR = re.compile(r"\(?(\d{4})(?:[a-z]|[.,]0+)?\)?")
_YEAR_FIRST = re.compile(r"(\d{4})[-/.](\d\d?)(?:[-/.](\d\d?))?|((?:19|20)\d\d)(\d\d)(\d\d)")
_MONTH_AND_YEAR = re.compile(r"(\d\d?)[-/.](\d{4})")
_YEAR_LAST = re.compile(r"(\d\d?)([-/.]) ?(\d\d?)\2 ?(\d{4}|\d\d)")
_NAMED = re.compile(
    r"(?:(\d\d?)(?:st|nd|rd|th|\.)?[- ])?([a-z]{3,9})\.?,?[- ]"
    r"(?:(\d\d?)(?:st|nd|rd|th)?,? )?(\d{4}|\d\d)"
)


def find_order(texts: Iterable[str]) -> str | None:
    """Whether day or month comes first, if a column's dates allow only one of the two."""
    orders = set()
    for text in texts:
        if parts := _YEAR_LAST.fullmatch(_TIME.sub("", text)):
            if int(parts[3]) > 12:
                orders.add("month-first")
            elif int(parts[1]) > 12 or parts[2] == ".":
                orders.add("day-first")
    return orders.pop() if len(orders) == 1 else None


def read_date(text: str, order: str | None) -> str | None:
    """One date. `order` settles 01/02/2013, which is otherwise refused."""
    plain = _TIME.sub("", text).casefold()
    if plain in ("", "n.d.", "unknown"):
        return None
    if parts := _YEAR.fullmatch(plain):
        return parts[1]
    if parts := _YEAR_FIRST.fullmatch(plain):
        return _iso(*filter(None, parts.groups()))
    if parts := _MONTH_AND_YEAR.fullmatch(plain):
        return _iso(parts[2], parts[1])
    if parts := _YEAR_LAST.fullmatch(plain):
        first, _, second, year = parts.groups()
        if order is None and int(first) != int(second):
            raise InputError(
                f'"{text}" may have the day or the month first. '
                'Set `dates` to "day-first" or "month-first".'
            )
        return _iso(year, second, first) if order == "day-first" else _iso(year, first, second)
    if parts := _NAMED.fullmatch(plain):
        day = parts[1] or parts[3]
        months = [at for at, name in enumerate(_MONTHS, start=1) if name.startswith(parts[2])]
        # "May-13" could be a month of 2013 or a day in May.
        if months and (day or len(parts[4]) == 4):
            return _iso(parts[4], str(months[0]), day)
    hint = " If it is a spreadsheet's day number, format the column as dates." * plain.isdigit()
    raise InputError(f'"{text}" is not a date. Write it as 2013, 2013-05 or 2013-05-21.{hint}')


def _iso(year: str, month: str, day: str | None = None) -> str:
    if len(year) == 2:
        year = ("20" if int(year) <= date.today().year % 100 + 1 else "19") + year
    return "-".join(part.zfill(2) for part in (year, month, day) if part)
