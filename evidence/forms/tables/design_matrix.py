"""Every effect of the models as columns, compressed in one pass so that any model fits at once.

A participant's cell means are rotated into scores (see `stats.strata`). A model says, for each
score, which between-subject columns predict it. Without repeated measures there is one score.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import product
from math import prod

import numpy as np

from evidence.errors import InputError
from evidence.forms.tables.columns import Levels
from evidence.forms.tables.model_comparison import refuse_too_few
from evidence.forms.tables.participant_rows import Layout, cell_codes, cell_name, refuse_empty_cell
from evidence.forms.tables.predictors import Effect, Predictor
from evidence.records.results import Condition
from evidence.stats import linear, strata
from evidence.stats.arrays import Floats

MAX_COLUMNS = 500
MAX_CONDITIONS = 200
_ROWS_AT_ONCE = 16_384

# For each score, the columns that predict it.
Model = dict[int, tuple[int, ...]]


@dataclass(frozen=True)
class Column:
    """One column of the between-subject design: the `place`-th of its effect's."""

    effect: Effect
    place: int


class Design:
    def __init__(self, layout: Layout, predictors: Iterable[Predictor], effects: set[Effect]):
        self.layout = layout
        self.predictors = list(dict.fromkeys(predictors))
        self.size = len(layout.people)
        self._shape = [len(levels.names) for levels in layout.within.values()]
        self.basis = strata.crossed_basis([self._basis_of(name) for name in layout.within])
        self._blocks = self.in_order({between_part(effect) for effect in effects})
        self._refuse_unfittable()
        self.columns = [
            Column(block, place) for block in self._blocks for place in range(_width(block))
        ]
        triangle = linear.compress(
            np.hstack([self._coded(rows), layout.scores[rows] @ self.basis])
            for rows in self._chunks()
        )
        self.x, self.y = np.hsplit(triangle, [len(self.columns)])

    def in_order(self, effects: Iterable[Effect]) -> list[Effect]:
        """Lower orders first, and then as the variables were typed."""
        return sorted(effects, key=lambda each: (len(each), sorted(map(self._place, each))))

    def members(self, effect: Effect) -> list[Predictor]:
        return sorted(effect, key=self._place)

    def name(self, effect: Effect) -> str:
        return ":".join(predictor.name for predictor in self.members(effect)) or "the intercept"

    def scores_of(self, effect: Effect) -> list[int]:
        widths = {predictor.within: predictor.width for predictor in effect}
        places = [range(1, widths[n] + 1) if n in widths else [0] for n in self.layout.within]
        return [int(np.ravel_multi_index(each, self._shape)) for each in product(*places)]

    def degrees(self, score: int) -> dict[str, int]:
        """The within-subject factors that a score contrasts, and which contrast of each."""
        places = zip(self.layout.within, np.unravel_index(score, self._shape), strict=True)
        return {name: int(place) for name, place in places if place}

    def stratum(self, score: int) -> str:
        factors = ":".join(self.degrees(score))
        return f"within {factors}" if factors else "between"

    def model(self, effects: set[Effect], option: str) -> Model:
        """The model with these effects, refused unless each of its coefficients can be found."""
        blocks = defaultdict(set)
        for effect in effects:
            for score in self.scores_of(effect):
                blocks[score].add(between_part(effect))
        model = {
            score: tuple(at for at, each in enumerate(self.columns) if each.effect in blocks[score])
            for score in range(len(self.basis))
        }
        for columns in dict.fromkeys(model.values()):
            refuse_too_few(self.size, len(columns))
            if (at := linear.first_dependent(self.x[:, columns])) is not None:
                raise self._collinear(columns[: at + 1], option)
        return model

    def fit(self, columns: tuple[int, ...], score: int) -> linear.Fit:
        return linear.fit(self.x[:, columns], self.y[:, score])

    def conditions(self, first: Model, second: Model) -> tuple[Condition, ...]:
        """The cells of the factors, except those that would show a single participant's data."""
        if (between := self._shown_factors()) is None:
            return ()
        group, groups = cell_codes(between, self.size)
        ns = np.bincount(group, minlength=groups)
        divisor = ns.clip(min=2)[:, None]

        def sums(values: Floats, rows: slice = slice(None)) -> Floats:
            totals = [np.bincount(group[rows], column, groups) for column in values.T]
            return np.array(totals, dtype=np.float64).reshape(-1, groups).T

        means = sums(self.layout.scores) / divisor
        sds = np.sqrt(sums((self.layout.scores - means[group]) ** 2) / (divisor - 1))
        mean_x = sum(sums(self._coded(rows), rows) for rows in self._chunks()) / divisor
        fit1, fit2 = (mean_x @ self._coefficients(each) @ self.basis.T for each in (first, second))
        return tuple(
            Condition(
                cell_name(between | self.layout.within, cell),
                int(ns[place[0]]),
                *(float(values[place]) for values in (means, sds, fit1, fit2)),
            )
            for cell, place in enumerate(np.ndindex(means.shape))
            if ns[place[0]] > 1
        )

    def lone_cells(self) -> list[str]:
        """The names of the cells that `conditions` withholds."""
        if (between := self._shown_factors()) is None:
            return []
        ns = np.bincount(cell_codes(between, self.size)[0]).repeat(len(self.basis))
        return [
            cell_name(between | self.layout.within, at) for at in np.flatnonzero(ns == 1).tolist()
        ]

    def _shown_factors(self) -> dict[str, Levels] | None:
        """The between-subject factors, or None where there is one cell or too many to show."""
        between = {p.name: p.levels for p in self.predictors if p.levels and not p.within}
        cells = prod(len(each.names) for each in between.values()) * len(self.basis)
        return between if 1 < cells <= MAX_CONDITIONS else None

    def _place(self, predictor: Predictor) -> int:
        return self.predictors.index(predictor)

    def _basis_of(self, name: str) -> Floats:
        levels = self.layout.within[name]
        degree = max([1, *(p.width for p in self.predictors if p.within == name and p.is_poly)])
        places = np.arange(len(levels.names), dtype=np.float64)
        return strata.trend_basis(places if levels.numbers is None else levels.numbers, degree)

    def _refuse_unfittable(self) -> None:
        if (total := sum(map(_width, self._blocks))) > MAX_COLUMNS:
            widest = max(self._blocks, key=_width)
            raise InputError(
                f"The models need {total:,} coefficients, {_width(widest):,} of them for "
                f'"{self.name(widest)}", and the most is {MAX_COLUMNS}. A column of participants '
                "goes in `subject`, and a covariate must hold only numbers."
            )
        for block in self._blocks:
            factors = {p.name: p.levels for p in self.members(block) if p.is_factor and p.levels}
            if len(factors) > 1:
                refuse_empty_cell(factors, self.size)

    def _chunks(self) -> Iterator[slice]:
        return (slice(at, at + _ROWS_AT_ONCE) for at in range(0, self.size, _ROWS_AT_ONCE))

    def _coded(self, rows: slice) -> Floats:
        count = len(range(self.size)[rows])
        codes = {predictor: predictor.coded(rows) for predictor in Effect().union(*self._blocks)}
        blocks = [np.empty((count, 0))]
        for block in self._blocks:
            columns = np.ones((count, 1))
            for predictor in self.members(block):
                columns = (columns[:, :, None] * codes[predictor][:, None, :]).reshape(count, -1)
            blocks.append(columns)
        return np.hstack(blocks)

    def _coefficients(self, model: Model) -> Floats:
        coefficients = np.zeros((len(self.columns), len(self.basis)))
        for score, columns in model.items():
            coefficients[columns, score] = self.fit(columns, score).coefficients
        return coefficients

    def _collinear(self, columns: tuple[int, ...], option: str) -> InputError:
        """Name the last column's term, and the earlier terms that it is made of."""
        before, last = self.x[:, columns[:-1]], self.x[:, columns[-1]]
        shares = np.abs(linear.fit(before, last).coefficients) * np.linalg.norm(before, axis=0)
        own = self.columns[columns[-1]].effect
        parts = np.array(columns[:-1], int)[shares > 1e-6 * np.linalg.norm(last)]
        others = self.in_order({self.columns[at].effect for at in parts} - {own, Effect()})
        names = ", ".join(f'"{self.name(effect)}"' for effect in others)
        cause = f"is collinear with {names}" if others else "has too few different values"
        return InputError(
            f'In `{option}`, "{self.name(own)}" {cause}, so its effect cannot be told apart. '
            "Leave it out, or use a simpler term."
        )


def between_part(effect: Effect) -> Effect:
    return frozenset(predictor for predictor in effect if not predictor.within)


def _width(effect: Effect) -> int:
    return prod(predictor.width for predictor in effect)
