"""Filters, such as `lab=Leiden`, `date>=2015` or `preregistered=yes`."""

import operator
import re
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass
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
_CONDITION = re.compile(r"([^=!<>]+)(!=|>=|<=|==?|<|>)(?![=<>])(.*)", re.DOTALL)
_OPERATORS: dict[str, Callable[[Any, Any], bool]] = {
    "=": operator.eq,
    "!=": operator.ne,
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
}


@dataclass(frozen=True)
class Filter:
    name: str
    comparison: str
    value: str
    # Whether a moderator that no result has is taken for a slip, or for blank throughout.
    strict: bool = True

    def __str__(self) -> str:
        return f"{self.name}{self.comparison}{self.value}"

    @property
    def column(self) -> str:
        return column_of(self.name)

    def passes(self, results: Mapping[str, Sequence[Any]]) -> NDArray[np.bool_]:
        """Which results meet the condition. A blank meets only `!=`, and `=` with no value."""
        cells = column_values(results, self.name, self.strict)
        compare, target = _OPERATORS[self.comparison], self._target()

        def meets(cell: Any) -> bool:
            if cell is None or target is None:
                return self.comparison in ("=", "!=") and compare(cell, target)
            if self.name == "date":
                # A year stands for all its days, on either side.
                shared = min(len(cell), len(target))
                return compare(cell[:shared], target[:shared])
            if isinstance(cell, str) or isinstance(target, str):
                if self.comparison not in ("=", "!="):
                    raise InputError(f'The filter "{self}" needs numbers, but meets "{cell}".')
                return compare(*(values.name_key(values.text(side)) for side in (cell, target)))
            return compare(cell, target)

        verdicts = {cell: meets(cell) for cell in set(cells)}
        return np.array([verdicts[cell] for cell in cells], dtype=bool)

    def _target(self) -> Any:
        if not self.value:
            return None
        if self.name in COLUMNS and self.name in FIELDS:
            return FIELDS[self.name].parse(self.value)
        try:
            return values.number(self.value)
        except ValueError:
            return checked("where", values.text, self.value)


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
    if isinstance(where, Mapping):
        for name, value in where.items():
            if isinstance(value, Collection) and not isinstance(value, str):
                raise InputError(f'`where` takes one value for "{name}", not several.')
        where = [f"{name}={'' if value is None else value}" for name, value in where.items()]
    filters = []
    for condition in [where] if isinstance(where, str) else where or ():
        if not (parts := _CONDITION.fullmatch(condition)):
            raise InputError(f'`where` takes NAME=VALUE, or != < <= > >=, not "{condition}".')
        name = parts[1].strip()
        name = name.casefold() if name.casefold() in COLUMNS else name
        filters.append(Filter(name, parts[2].replace("==", "="), parts[3].strip()))
    return tuple(filters)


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
