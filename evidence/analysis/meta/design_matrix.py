"""From a stored column to the columns of a design matrix."""

import datetime
from dataclasses import dataclass
from typing import Any

import numpy as np

from evidence.analysis.holdings import Objects
from evidence.analysis.meta.model import Estimates
from evidence.analysis.samples import Samples
from evidence.errors import InputError
from evidence.records import values
from evidence.records.filters import COLUMNS, column_of, column_values
from evidence.stats.arrays import Floats
from evidence.stats.groups import Groups

MOST_LEVELS = 50


@dataclass(frozen=True)
class Coded:
    """A moderator's columns, and the points at which to show the effect that it predicts."""

    name: str
    kind: str
    x: Floats
    terms: list[str]
    points: Floats
    labels: list[str]
    counts: list[int | None]


def cells_of(samples: Samples, estimates: Estimates, name: str, *, per_result: bool) -> Objects:
    """Each estimate's value, or None. A sample that counts once must have just one."""
    holdings, column = samples.holdings, column_of(name)
    cells = np.array(column_values({column: holdings[column].tolist()}, name), dtype=object)
    if per_result or name == "date":
        return cells[estimates.row]
    if name == "n":
        sizes = samples.participants[estimates.sample]
        return np.where(np.isnan(sizes), None, sizes)  # type: ignore[call-overload,no-any-return]
    pooled = ~np.isnan(samples.scaled.y[samples.members])
    rows, groups = samples.members[pooled], Groups.of(samples.groups.index[pooled])
    own, first = cells[rows], cells[rows[groups.first]]
    for at in np.flatnonzero(own != first[groups.index]):
        if values.name_key(str(own[at])) != values.name_key(str(first[groups.index[at]])):
            raise InputError(
                f'The moderator "{name}" differs between the results of one sample, in '
                f'"{holdings["study"][rows[at]]}". Add `robust` to let each result count, or mark '
                "one result of each sample as primary."
            )
    return first


def code(name: str, cells: Objects, clusters: Groups, *, as_labels: bool) -> Coded:
    """Numbers give a slope, and anything else a difference from the first level."""
    numbers = None if as_labels else _numbers(name, cells)
    if numbers is None:
        return _categorical(name, cells, clusters)
    ends = np.array([numbers.min(), numbers.max()])
    labels = [min(cells), max(cells)] if name == "date" else [f"{end:.10g}" for end in ends]
    if ends[0] == ends[1]:
        raise _constant(name, labels[0])
    return Coded(name, "continuous", numbers[:, None], [name], ends[:, None], labels, [None] * 2)


def _categorical(name: str, cells: Objects, clusters: Groups) -> Coded:
    written = {cell: _label(cell) for cell in dict.fromkeys(cells)}
    keys = {cell: values.name_key(label) for cell, label in written.items()}
    spelling = {keys[cell]: label for cell, label in reversed(written.items())}
    order = sorted(spelling, key=lambda key: (_number(key) is None, _number(key), key))
    labels = [spelling[key] for key in order]
    if len(labels) == 1:
        raise _constant(name, labels[0])
    if len(labels) > MOST_LEVELS:
        raise InputError(
            f'The moderator "{name}" has {len(labels):,} levels, and at most {MOST_LEVELS} can be '
            "compared. Group them in a column with fewer."
        )
    place = {key: at for at, key in enumerate(order)}
    indicators = np.eye(len(labels))
    x = indicators[[place[keys[cell]] for cell in cells]]
    terms = [f"{name}: {label} - {labels[0]}" for label in labels[1:]]
    counts = clusters.max(x).sum(axis=0).astype(int).tolist()
    return Coded(name, "categorical", x[:, 1:], terms, indicators[:, 1:], labels, counts)


def _numbers(name: str, cells: Objects) -> Floats | None:
    if name in COLUMNS and name not in ("date", "n"):
        return None
    read = {cell: (_year if name == "date" else _number)(cell) for cell in dict.fromkeys(cells)}
    words = [cell for cell, number in read.items() if number is None]
    if 0 < len(words) < len(read):
        raise InputError(
            f'The moderator "{name}" holds numbers and also "{words[0]}". Amend that value, or '
            "name the moderator with `factor` to treat every value as a label."
        )
    return None if words else np.array([read[cell] for cell in cells], dtype=float)


def _number(cell: Any) -> float | None:
    try:
        return values.number(cell)
    except ValueError:
        return None


def _year(date: str) -> float:
    """A year or month stands for its first day."""
    day = datetime.date.fromisoformat(f"{date}-01-01"[:10])
    return day.year + (day.timetuple().tm_yday - 1) / 366


def _label(cell: Any) -> str:
    return ("no", "yes")[cell] if isinstance(cell, bool) else values.text(cell)


def _constant(name: str, value: str) -> InputError:
    return InputError(
        f'The moderator "{name}" is "{value}" in every sample that can be used. It needs at least '
        "two different values."
    )
