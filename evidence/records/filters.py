"""The grammar of `where`, for a ledger's results and for rows of raw data alike.

Semicolons part conditions, and commas a list of values: `date>=2015; lab!=Oslo, "Smith, J."`.
"""

import operator
import re
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import date
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from evidence.errors import InputError, nearest
from evidence.records import values
from evidence.records.base import from_json
from evidence.records.fields import FIELDS, Group, checked, fields_of, parse_correction

# An entry's number, or a day or moment in ISO form.
AsOf = int | str | date | None
# Conditions that must all hold, as text; or a value that each column must equal.
Where = str | Sequence[str] | Mapping[str, object] | None

# Each name that can be filtered on or used as a moderator, with its column.
COLUMNS = {
    **{field.name: field.name for field in fields_of(Group.NAME, Group.STUDY, Group.RESULT)},
    **{name: name for name in ("design", "form", "metric")},
    "primary": "is_primary",
    "n": "participants",
}
_COMPARISON = re.compile(r"([^=!<>]+)(!=|>=|<=|==?|<|>)(?![=<>])")
# A value and the mark that ends it. Within quotation marks, a doubled one stands for itself.
_VALUE = re.compile(r"""\s*(?:(["'`])((?:(?!\1).|\1\1)*)\1\s*|([^,;]*))([,;]|\Z)""", re.DOTALL)
OPERATORS: dict[str, Callable[[Any, Any], Any]] = {
    "=": operator.eq,
    "!=": operator.ne,
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
}


@dataclass(frozen=True)
class Filter:
    """One condition. With several `values`, `=` means any of them and `!=` none."""

    name: str
    comparison: str
    values: tuple[str, ...]
    # Whether a value has no quotation marks, so that a list might be one value with commas in it.
    bare: bool = False
    # Whether a moderator that no result has is taken for a slip, or for blank throughout.
    strict: bool = True

    def __str__(self) -> str:
        written = map(_quoted if len(self.values) > 1 else literal, self.values)
        return f"{self.name}{self.comparison}{', '.join(written)}"

    @property
    def column(self) -> str:
        return column_of(self.name)

    @property
    def orders(self) -> bool:
        return self.comparison not in ("=", "!=")

    def passes(self, results: Mapping[str, Sequence[Any]]) -> NDArray[np.bool_]:
        """Which results meet the condition. A blank meets only `!=`, and `=` with no value."""
        cells = column_values(results, self.name, self.strict)
        distinct = set(cells)
        found = self.settled(results)._matches(distinct)
        kept = distinct.difference(*found) if self.comparison == "!=" else set().union(*found)
        return np.array([cell in kept for cell in cells], dtype=bool)

    def _matches(self, cells: set[Any]) -> list[set[Any]]:
        targets = map(self._target, self.values)
        return [{cell for cell in cells if self._meets(cell, each)} for each in targets]

    def _meets(self, cell: Any, target: Any) -> bool:
        """Whether a cell is in this order to a value, or for `=` and `!=`, equal to it."""
        if cell is None or target is None:
            return not self.orders and cell is target
        if self.name == "date":
            # A year stands for all its days, on either side.
            cell, target = cell[: len(target)], target[: len(cell)]
        elif isinstance(cell, str) or isinstance(target, str):
            if self.orders:
                raise InputError(f'The filter "{self}" needs numbers, but meets "{cell}".')
            cell, target = (values.name_key(values.text(side)) for side in (cell, target))
        return bool(OPERATORS[self.comparison if self.orders else "="](cell, target))

    def _target(self, value: str) -> Any:
        if not value:
            return None
        if self.name in COLUMNS and self.name in FIELDS:
            return FIELDS[self.name].parse(value)
        try:
            return values.number(value)
        except ValueError:
            return checked("where", values.text, value)

    def settled(self, results: Mapping[str, Sequence[Any]]) -> Self:
        """`lab=Smith, J.` as one value or as a list, whichever these results have; else refused."""
        if not self.bare or len(self.values) == 1:
            return self
        cells = set(column_values(results, self.name, self.strict))
        found = self._matches(cells)
        listed = f",{_without_spaces(','.join(self.values))},"
        texts = [cell for cell in cells if isinstance(cell, str) and "," in cell]
        spanned = sorted(
            text for text in set(texts).difference(*found) if f",{_without_spaces(text)}," in listed
        )
        absent = [value for value, met in zip(self.values, found, strict=True) if not met]
        if len(spanned) == 1 and not any(found) and f",{_without_spaces(spanned[0])}," == listed:
            return replace(self, values=(spanned[0],))
        if spanned:
            cause, whole = f'"{spanned[0]}" is one {self.name} here', spanned[0]
        elif self.strict and absent and any(found):
            cause, whole = f'No result here has {self.name} "{absent[0]}"', ", ".join(self.values)
        else:
            return self
        raise InputError(
            f"{cause}, and in `where` a comma parts a list. For one value write "
            f"{replace(self, values=(whole,))} and for the list, {self}"
        )


@dataclass(frozen=True)
class Scope:
    """What a reading command looks at: which results, when, and under which correction."""

    correction: str
    filters: tuple[Filter, ...]
    as_of: AsOf

    @classmethod
    def of(cls, correction: str, where: Where, as_of: AsOf) -> Self:
        return cls(parse_correction(correction), parse_filters(where), as_of)


def parse_filters(where: Where) -> tuple[Filter, ...]:
    """The filters on a ledger's results. A mapping's values are taken as they stand."""
    if isinstance(where, Mapping):
        for name, value in where.items():
            if isinstance(value, Collection) and not isinstance(value, str):
                raise InputError(f'`where` takes one value for "{name}", not several.')
        where = [f"{name}={literal('' if v is None else str(v))}" for name, v in where.items()]
    return tuple(
        replace(each, name=each.name.casefold()) if each.name.casefold() in COLUMNS else each
        for text in ([where] if isinstance(where, str) else where or ())
        for each in parse_conditions(text)
    )


def parse_conditions(text: str) -> Iterator[Filter]:
    """Each condition of a text such as `task = recall, recognition; rt < 2000`."""
    rest = text
    while head := _COMPARISON.match(rest.lstrip("; ")):
        rest, items = head.string[head.end() :], []
        for item in _VALUE.finditer(rest):
            items.append(item)
            if item[4] != ",":
                break
        listed = [(each[2].replace(each[1] * 2, each[1]) if each[1] else each[3]) for each in items]
        name, comparison = head[1].strip().strip("`"), head[2].replace("==", "=")
        bare = not all(each[1] for each in items)
        condition = Filter(name, comparison, tuple(map(str.strip, listed)), bare)
        if len(items) > 1 and (condition.orders or "" in condition.values):
            break
        yield condition
        if not (rest := rest[item.end() :]).strip("; \n"):
            return
    raise InputError(
        f'`where` takes NAME=VALUE, or != < <= > >=, and cannot read "{text}". Write conditions '
        "such as: n >= 50; lab != Oslo, Bern. Quote a value that holds a comma or a semicolon: "
        'lab = "Smith, J."'
    )


def literal(value: str) -> str:
    """A value as `where` needs it written, to be read as just that value."""
    return _quoted(value) if re.search(r"""[,;]|^\s*["'`=<>]""", value) else value


def _quoted(value: str) -> str:
    return '"{}"'.format(value.replace('"', '""'))


def _without_spaces(text: str) -> str:
    return values.name_key(text).replace(" ", "")


def column_of(name: str) -> str:
    """The column to read so that `column_values` can give this name."""
    return COLUMNS.get(name, "moderators")


def column_values(
    results: Mapping[str, Sequence[Any]], name: str, strict: bool = True
) -> list[Any]:
    """Each result's value of a stored column or a moderator, with None for a blank."""
    if name in COLUMNS:
        return list(results[COLUMNS[name]])
    parsed = {stored: from_json(stored) for stored in set(results["moderators"])}
    known = {key for each in parsed.values() for key in each}
    spellings = sorted(key for key in known if values.name_key(key) == values.name_key(name))
    if strict and parsed and not spellings:
        hint = nearest(name, [*COLUMNS, *known])
        raise InputError(f'No result here has a column or moderator "{name}".{hint}')
    found = {
        stored: each[key] for key in spellings for stored, each in parsed.items() if key in each
    }
    return [found.get(stored) for stored in results["moderators"]]
