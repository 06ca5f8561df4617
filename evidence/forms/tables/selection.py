"""The rows that `where` picks, and wide data laid out long by `within`."""

import re
from itertools import product
from math import prod

import numpy as np
import pandas as pd

from evidence.errors import InputError
from evidence.forms.tables.attrition import Tally
from evidence.forms.tables.columns import equals, is_numeric, quoted, require_columns, spelt_as_in
from evidence.records import values
from evidence.records.fields import checked
from evidence.records.filters import OPERATORS, Filter, parse_conditions
from evidence.stats.arrays import Bools

_FACTOR = re.compile(r"([^()]+)(?:\(([^()]+)\)\s*)?")
_WIDE_EXAMPLES = (
    '"time = pre, post" or "cue(valid, invalid) * load(low, high) = vl, vh, il, ih", where the '
    "last factor changes fastest"
)


def names_in(text: str) -> list[str]:
    return [name.strip().strip("`\"'") for name in text.split(",")]


def rows_where(frame: pd.DataFrame, text: str, attrition: Tally) -> pd.DataFrame:
    """The rows that meet every condition of "task = recall, recognition; rt < 2000".

    A row that fails several conditions is counted under the first.
    """
    chosen = np.ones(len(frame), bool)
    for condition in parse_conditions(text):
        failing = chosen & ~_meets(frame, condition)
        chosen &= ~failing
        name = spelt_as_in(frame.columns, condition.name)
        blank = failing.copy()
        blank[failing] = "" not in condition.values and pd.isna(frame[name].to_numpy()[failing])
        attrition.drop("where", str(condition), frame.index[failing & ~blank])
        if blank.any():
            attrition.drop("missing", name, frame.index[blank])
    if not chosen.any():
        raise InputError(f'No row of the data meets `where` "{text}".')
    return frame.loc[chosen]


def _meets(frame: pd.DataFrame, condition: Filter) -> Bools:
    name, relation = spelt_as_in(frame.columns, condition.name), condition.comparison
    require_columns(frame, [name], "where", as_labels=not condition.orders)
    if condition.orders:
        if not is_numeric(frame, name):
            raise InputError(f'`where` uses "{relation}" on "{name}", which does not hold numbers.')
        bound = checked("where", values.number, condition.values[0])
        return np.asarray(OPERATORS[relation](frame[name], bound))
    listed = [
        equals(frame, name, x, "where") if x else frame[name].isna() for x in condition.values
    ]
    return np.asarray(np.any(listed, axis=0) ^ (relation == "!="))


def lengthened(frame: pd.DataFrame, text: str, response: str, kept: list[str]) -> pd.DataFrame:
    """A row for each participant and cell, which keeps its row number as the index."""
    factors, columns = _wide_design(text)[0], wide_columns(frame, text)
    if len(set(columns)) < len(columns):
        raise InputError(f'`within` names a column twice in "{text}".')
    require_columns(frame, columns, "within")
    for name in columns:
        if not is_numeric(frame, name):
            raise InputError(f'`within` names "{name}", which must hold scores but holds text.')
    if taken := [name for name in factors if name in frame.columns or name == response]:
        raise InputError(f'`within` calls a factor "{taken[0]}", but that name is taken.')
    carried = [name for name in dict.fromkeys(kept) if name in frame.columns and name != response]
    long = frame[carried].iloc[np.repeat(np.arange(len(frame)), len(columns))].copy()
    long[response] = frame[columns].to_numpy().ravel()
    for name, levels in zip(factors, zip(*product(*factors.values()), strict=True), strict=True):
        numbers = pd.to_numeric(pd.Series(levels), errors="coerce").to_numpy(float)
        cells = np.array(levels, object) if np.isnan(numbers).any() else numbers
        long[name] = np.tile(cells, len(frame))
    return long


def wide_factors(text: str) -> list[str]:
    return list(_wide_design(text)[0])


def wide_columns(frame: pd.DataFrame, text: str) -> list[str]:
    return [spelt_as_in(frame.columns, name) for name in _wide_design(text)[1]]


def _wide_design(text: str) -> tuple[dict[str, list[str]], list[str]]:
    left, _, right = text.partition("=")
    columns = names_in(right)
    parts = [_FACTOR.fullmatch(part) for part in re.split("[*×]", left)]
    factors = {part[1].strip(): names_in(part[2]) if part[2] else columns for part in parts if part}
    lists = [columns, *factors.values()]
    if len(factors) < len(parts) or any(
        len(set(each) - {""}) < max(2, len(each)) for each in lists
    ):
        raise InputError(
            f'`within` cannot read "{text}". Name each factor, level and column once, as in '
            f"{_WIDE_EXAMPLES}."
        )
    if (cells := prod(map(len, factors.values()))) != len(columns):
        raise InputError(
            f"`within` has {cells} cells but {len(columns)} columns ({quoted(columns)}). "
            f"Write it as {_WIDE_EXAMPLES}."
        )
    return factors, columns
