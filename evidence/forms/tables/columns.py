"""A data frame's columns as a formula sees them: numbers, arithmetic on them, and factors."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass

import numpy as np
import pandas as pd

from evidence.errors import InputError, nearest
from evidence.files.cells import to_text
from evidence.forms.tables.formula import Node
from evidence.records.notation import abridged
from evidence.records.values import LARGEST, name_key
from evidence.stats.arrays import Bools, Floats, Ints

_MOST_LISTED = 12
# Among a frame's attrs: the keys of each column and level that it may lack.
OPTIONAL_LEVELS = "optional_levels"
_ARITHMETIC: dict[str, Callable[..., Floats]] = {
    "+": np.add,
    "-": lambda left, right=None: -left if right is None else left - right,
    "*": np.multiply,
    "/": np.divide,
    "^": np.power,
    "I": np.positive,
    "log": np.log,
    "log2": np.log2,
    "log10": np.log10,
    "exp": np.exp,
    "sqrt": np.sqrt,
    "abs": np.abs,
    "center": lambda x: x - x.mean(),
    "scale": lambda x: (x - x.mean()) / x.std(ddof=min(1, len(x) - 1)),
}


@dataclass(frozen=True)
class Levels:
    """A factor: its levels in sorted order, each row's level, and the levels' values if numeric."""

    names: tuple[str, ...]
    codes: Ints
    numbers: Floats | None


def quoted(names: Iterable[object]) -> str:
    return abridged([f'"{name}"' for name in names], _MOST_LISTED)


def spelt_as_in(known: Iterable[str], name: str) -> str:
    """The one known name that differs from this only in case or spacing, or else the name."""
    alike = {each for each in known if _same(each, name)}
    return alike.pop() if len(alike) == 1 else name


def require_columns(
    frame: pd.DataFrame, names: Iterable[str], option: str, *, as_labels: bool = False
) -> None:
    """Raise for a column that is absent, or that mixes numbers and text unless it holds labels."""
    for name in names:
        if name not in frame.columns:
            raise InputError(
                f'`{option}` names "{name}", which is not a column of the data.'
                f"{nearest(name, frame.columns)} The columns are {quoted(frame.columns)}."
            )
        if not as_labels and (problem := frame.attrs.get("problems", {}).get(name)):
            raise InputError(problem)


def is_numeric(frame: pd.DataFrame, name: str) -> bool:
    return frame[name].dtype.kind == "f"


def with_codes(frame: pd.DataFrame, names: Iterable[str]) -> pd.DataFrame:
    """The data with the numbers behind an SPSS or Stata file's labels in these columns."""
    codes = frame.attrs.get("codes", {})
    labelled = codes.keys() & {spelt_as_in(frame.columns, name) for name in names}
    return frame.assign(**{name: frame[name].map(codes[name]).astype(float) for name in labelled})


def levels_of(frame: pd.DataFrame, name: str) -> Levels:
    codes, found = pd.factorize(frame[name], sort=True)
    if is_numeric(frame, name):
        levels = Levels(tuple(map(to_text, found.tolist())), codes, found.to_numpy())
    else:
        levels = Levels(tuple(found), codes, None)
    spellings: dict[str, str] = {}
    for level in levels.names:
        if (other := spellings.setdefault(name_key(level), level)) != level:
            raise InputError(
                f'The column "{name}" has both "{other}" and "{level}". If they are one level, '
                f'add "{name} = {other}, {level}" to `same`. If not, give them different names.'
            )
    return levels


def equals(frame: pd.DataFrame, name: str, level: str, option: str) -> Bools:
    """The rows at one level of a column, which must have that level."""
    column = frame[name]
    if is_numeric(frame, name):
        matches = column == pd.to_numeric(level, errors="coerce")
    else:
        matches = column.isin([each for each in column.dropna().unique() if _same(each, level)])
    optional = frame.attrs.get(OPTIONAL_LEVELS, ()) if option != "data" else ()
    if not (matches.any() or (name_key(name), name_key(level)) in optional):
        known = [to_text(each) for each in column.dropna().unique().tolist()]
        raise InputError(
            f'`{option}` asks for "{level}", which is not in the column "{name}".'
            + (nearest(level, known[:1000]) or f" It has {quoted(known)}.")
        )
    return matches.to_numpy()


def _same(one: str, other: str) -> bool:
    return name_key(one) == name_key(other)


def numbers_of(frame: pd.DataFrame, node: Node) -> Floats:
    """The value in each row of a column, or of arithmetic on columns."""
    with np.errstate(all="ignore"):
        found = _evaluate(frame, node)
    if not (usable := np.abs(found) <= LARGEST).all():
        row = frame.index[int(usable.argmin())]
        raise InputError(
            f'"{node.typed}" is not a finite number in row {row} of the data. '
            "Mend the row, or leave it out with `where`."
        )
    return found


def _evaluate(frame: pd.DataFrame, node: Node) -> Floats:
    if node.kind == "number":
        return np.full(len(frame), float(node.value))
    if node.kind == "name":
        if not is_numeric(frame, node.value):
            raise InputError(
                f'The column "{node.value}" must hold numbers to be used in this way, but row '
                f'{frame.index[0]} has "{frame[node.value].iloc[0]}".'
            )
        return frame[node.value].to_numpy()
    kinds = [part.kind for part in node.parts]
    if node.value == "==" and kinds in (["name", "text"], ["name", "number"]):
        return equals(frame, node.parts[0].value, node.parts[1].value, "data").astype(np.float64)
    if node.kind == "text" or node.value not in _ARITHMETIC:
        raise InputError(
            f"{node.typed} cannot be worked out as a number. Arithmetic in a formula takes "
            "columns, numbers, + - * / ^, and tests such as cue == 'valid'."
        )
    return _ARITHMETIC[node.value](*(_evaluate(frame, part) for part in node.parts))
