"""From stored columns to a design matrix, and to the lines of weights that read its fit."""

import datetime
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property, reduce
from itertools import combinations, product
from typing import Any

import numpy as np

from evidence.analysis.holdings import Objects
from evidence.analysis.meta.inputs import Estimates, alike, cells_in, first_differing, label
from evidence.analysis.samples import Samples
from evidence.errors import InputError
from evidence.records import values
from evidence.records.filters import COLUMNS
from evidence.stats.arrays import Bools, Floats, Ints
from evidence.stats.groups import Groups

MOST_LEVELS = 50

Crossing = tuple[str, ...]
"""One moderator, or several in interaction."""


@dataclass(frozen=True)
class Coded:
    """A moderator's columns, and the points at which to show the effect that it predicts."""

    name: str
    x: Floats
    terms: list[str]
    points: Floats
    labels: list[str]
    level: Ints | None  # each estimate's place among the labels, if they are categories

    @cached_property
    def mean(self) -> Floats:
        return np.asarray(self.x.mean(axis=0))


@dataclass(frozen=True)
class Design:
    """The intercept, the crossings that were asked for, and every crossing within those.

    Columns are centred before they are multiplied, so that years cost no digits, and so that a
    moderator that takes part in an interaction is tested at the average of the others.
    """

    coded: Mapping[str, Coded]
    asked: Sequence[Crossing]

    @cached_property
    def crossings(self) -> list[Crossing]:
        within = (
            c for a in self.asked for size in range(len(a) + 1) for c in combinations(a, size)
        )
        distinct: dict[frozenset[str], Crossing] = {}
        for crossing in (*self.asked, *within):
            distinct.setdefault(frozenset(crossing), crossing)
        order = list(self.coded)
        return sorted(distinct.values(), key=lambda c: (len(c), [order.index(name) for name in c]))

    @cached_property
    def terms(self) -> list[tuple[Crossing, str]]:
        """Each column's crossing and name."""
        return [
            (crossing, " × ".join(parts) or "intercept")
            for crossing in self.crossings
            for parts in product(*(self.coded[name].terms for name in crossing))
        ]

    @cached_property
    def x(self) -> Floats:
        return self._lines({name: each.x - each.mean for name, each in self.coded.items()})

    def columns(self, crossing: Crossing) -> Bools:
        return np.array([own == crossing for own, _ in self.terms])

    def coefficients(self, crossing: Crossing) -> tuple[list[str], Floats]:
        """The intercept and the coefficients within a crossing, as R gives them.

        They are differences from first levels, and slopes, where the crossing's other moderators
        are at their first level or at zero.
        """
        origin = {name: -each.mean[None] for name, each in self.coded.items()}
        within = [own for own in self.crossings if own and set(own) <= set(crossing)]
        lines = [self._lines(origin)]
        for own in within:
            steps = self._combined({name: np.eye(len(self.coded[name].terms)) for name in own})
            lines.append(self._lines({name: origin[name] for name in crossing} | steps, own))
        return [name for own, name in self.terms if not own or own in within], np.vstack(lines)

    def means(self, crossing: Crossing) -> tuple[list[str], Floats]:
        """The effect at each of a crossing's points, with other moderators at their averages."""
        coded = [self.coded[name] for name in crossing]
        labels = [" × ".join(parts) for parts in product(*(each.labels for each in coded))]
        return labels, self._lines(self._combined({c.name: c.points - c.mean for c in coded}))

    def along(self, name: str, steps: int) -> tuple[Floats, Floats]:
        """Even steps over a continuous moderator's range, and the effect at each."""
        coded = self.coded[name]
        at = np.linspace(coded.points[0], coded.points[1], steps)
        return at[:, 0], self._lines({name: at - coded.mean})

    def cells(self, crossing: Crossing) -> Ints | None:
        """Each estimate's place among the `means`, unless a moderator is continuous."""
        coded = [self.coded[name] for name in crossing]
        levels = [each.level for each in coded if each.level is not None]
        if len(levels) < len(coded):
            return None
        return np.asarray(np.ravel_multi_index(levels, [len(each.labels) for each in coded]))

    @staticmethod
    def _combined(lines: Mapping[str, Floats]) -> dict[str, Floats]:
        """Every combination of these moderators' lines, the last changing fastest."""
        picks = np.indices([len(each) for each in lines.values()]).reshape(len(lines), -1)
        return {name: lines[name][pick] for name, pick in zip(lines, picks, strict=True)}

    def _lines(self, centred: Mapping[str, Floats], differenced: Crossing = ()) -> Floats:
        """Lines of the design at these values, or its changes along those `differenced`."""
        count, blocks = max(map(len, centred.values())), []
        for crossing in self.crossings:
            parts = [centred.get(n, np.zeros((1, len(self.coded[n].terms)))) for n in crossing]
            start = np.full((count, 1), float(set(differenced) <= set(crossing)))
            blocks.append(
                reduce(lambda a, b: (a[:, :, None] * b[:, None]).reshape(count, -1), parts, start)
            )
        return np.hstack(blocks)


def cells_of(samples: Samples, estimates: Estimates, name: str, *, per_result: bool) -> Objects:
    """Each estimate's value, or None. A sample that counts once must have just one."""
    cells = cells_in(samples.holdings, name)
    if per_result or name == "date":
        return cells[estimates.row]
    if name == "n":
        sizes = samples.participants[estimates.sample]
        return np.where(np.isnan(sizes), None, sizes)  # type: ignore[call-overload,no-any-return]
    pooled = ~np.isnan(samples.scaled.y[samples.members])
    rows, sample = samples.members[pooled], samples.groups.index[pooled]
    if (at := first_differing(alike(cells[rows]), Groups.of(sample))) is not None:
        both = (
            "blank" if cell is None else f'"{label(cell)}"' for cell in cells[rows[at - 1 :][:2]]
        )
        raise InputError(
            f'The moderator "{name}" differs between the results of one sample: in '
            f'"{samples.holdings["study"][rows[at]]}" it is {" and ".join(both)}. Add `robust` to '
            "let each result count, or mark one result of each sample as primary."
        )
    return cells[rows[np.searchsorted(sample, estimates.sample)]]


def code(name: str, cells: Objects, *, as_labels: bool) -> Coded:
    """Numbers give a slope, and anything else a difference from the first level."""
    numbers = None if as_labels else _numbers(name, cells)
    if numbers is None:
        return _categorical(name, cells)
    ends = np.array([numbers.min(), numbers.max()])
    labels = [min(cells), max(cells)] if name == "date" else [f"{end:.10g}" for end in ends]
    if ends[0] == ends[1]:
        raise _constant(name, labels[0])
    return Coded(name, numbers[:, None], [name], ends[:, None], labels, None)


def _categorical(name: str, cells: Objects) -> Coded:
    keys = alike(cells)
    spellings = [label(cell) for cell in cells[np.unique(keys, return_index=True)[1]]]
    labels = sorted(spellings, key=lambda x: (_number(x) is None, _number(x), values.name_key(x)))
    if len(labels) == 1:
        raise _constant(name, labels[0])
    if len(labels) > MOST_LEVELS:
        raise InputError(
            f'The moderator "{name}" has {len(labels):,} levels, and at most {MOST_LEVELS} can be '
            "compared. Group them in a column with fewer, or name it as the `cluster`."
        )
    level = np.array([labels.index(each) for each in spellings])[keys]
    points = np.eye(len(labels))[:, 1:]
    terms = [f"{name}: {each} - {labels[0]}" for each in labels[1:]]
    return Coded(name, points[level], terms, points, labels, level)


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


def _constant(name: str, value: str) -> InputError:
    return InputError(
        f'The moderator "{name}" is "{value}" in every sample that can be used. It needs at least '
        "two different values."
    )
