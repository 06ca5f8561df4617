"""The variables of a formula as coded columns, and its terms as effects."""

from dataclasses import dataclass
from itertools import combinations

import numpy as np

from evidence.errors import InputError
from evidence.files.cells import to_text
from evidence.forms.tables.columns import Levels, is_numeric, levels_of, numbers_of
from evidence.forms.tables.formula import FACTOR_FUNCTIONS, MAX_TERMS, Formula, Node
from evidence.forms.tables.participant_rows import Layout
from evidence.stats.arrays import Floats
from evidence.stats.contrasts import sum_coding

MAX_DEGREE = 10
# So that the squares of a product of several predictors stay within the range of a float.
_MOST_DIGITS = 35


@dataclass(frozen=True, eq=False)
class Predictor:
    """A factor, or a number with its powers up to `width`.

    `within` is its column if that varies within participants. A number with only two values has
    `levels` too, since it compares two groups.
    """

    name: str
    width: int
    is_factor: bool
    levels: Levels | None = None
    values: Floats | None = None
    within: str | None = None
    is_poly: bool = False

    def coded(self, rows: slice) -> Floats:
        if self.values is not None:
            return self.values[rows]
        assert self.levels is not None
        return sum_coding(self.width + 1)[self.levels.codes[rows]]


# The part of a term that no lower-order term holds. The intercept is the empty set.
Effect = frozenset[Predictor]


def read_predictors(
    layout: Layout, formulas: list[Formula], *, as_in_anova: bool
) -> dict[Node, Predictor]:
    """Each variable's predictor; "cue" and "factor(cue)" share one.

    `as_in_anova` makes a factor of a column with two values, so that main effects are averages
    over its levels, whatever numbers code them.
    """
    shared: dict[object, Predictor] = {}
    found = {}
    for node in (node for formula in formulas for node in formula.variables):
        column = _factor_column(layout, node, as_in_anova)
        if (key := column or node) not in shared:
            shared[key] = _factor(layout, column) if column else _number(layout, node)
        found[node] = shared[key]
    return found


def terms_of(formula: Formula, predictors: dict[Node, Predictor]) -> set[Effect]:
    return {frozenset(predictors[node] for node in term) for term in formula.terms}


def with_margins(terms: set[Effect]) -> set[Effect]:
    """As in R, a term of factors fits a mean for each of its cells: "a:b" holds a, b and 1 too."""
    effects: set[Effect] = set()
    for term in terms:
        factors = [predictor for predictor in term if predictor.is_factor]
        if 2 ** len(factors) > MAX_TERMS:
            raise InputError(f"A term crosses {len(factors)} factors; the most is 8.")
        for size in range(len(factors) + 1):
            effects.update(term.difference(some) for some in combinations(factors, size))
    return effects


def _factor_column(layout: Layout, node: Node, as_in_anova: bool) -> str | None:
    if node.kind == "name":
        name, people = node.value, layout.people
        is_factor = name in layout.within or not is_numeric(people, name)
        return name if is_factor or (as_in_anova and people[name].nunique() == 2) else None
    if node.value not in FACTOR_FUNCTIONS:
        return None
    if node.parts[0].kind != "name":
        raise InputError(f'"{node.typed}" must hold the name of one column.')
    return node.parts[0].value


def _factor(layout: Layout, name: str) -> Predictor:
    if name in layout.within:
        levels = layout.within[name]
        return Predictor(name, len(levels.names) - 1, True, levels, within=name)
    levels = levels_of(layout.people, name)
    if len(levels.names) < 2:
        raise InputError(
            f'"{name}" is "{levels.names[0]}" in every row that is used, so it can explain '
            "nothing. Leave it out of the models."
        )
    return Predictor(name, len(levels.names) - 1, True, levels)


def _number(layout: Layout, node: Node) -> Predictor:
    is_poly = node.kind == "call" and node.value == "poly"
    inner, degree = (node.parts[0], _degree(node)) if is_poly else (node, 1)
    if varying := [name for name in inner.columns() if name in layout.within]:
        return _within_trend(node, inner, degree, varying[0], layout.within[varying[0]])
    x = numbers_of(layout.people, inner)
    low, high = float(x.min()), float(x.max())
    if (largest := max(-low, high)) and abs(np.log10(largest)) * degree > _MOST_DIGITS:
        raise InputError(f'"{node.typed}" is too far from 1 in size. Give it in another unit.')
    levels = None
    if low < high and ((x == low) | (x == high)).all():
        names = (to_text(low), to_text(high))
        levels = Levels(names, (x == high).astype(np.int64), np.array([low, high]))
    # Repeated measures are tested at the covariates' means, as zero may be far from the data.
    if is_poly or layout.within:
        powers = np.vander(x - x.mean(), degree + 1, increasing=True)[:, 1:]
        values = powers - powers.mean(axis=0)
    else:
        values = x[:, None]
    return Predictor(node.typed, degree, False, levels, values, is_poly=is_poly)


def _degree(node: Node) -> int:
    degree = node.parts[1].value
    if node.parts[1].kind != "number" or degree not in map(str, range(1, MAX_DEGREE + 1)):
        raise InputError(f'The degree in "{node.typed}" must be from 1 to {MAX_DEGREE}.')
    return int(degree)


def _within_trend(node: Node, inner: Node, degree: int, name: str, levels: Levels) -> Predictor:
    if inner is node or inner.kind != "name" or levels.numbers is None:
        raise InputError(
            f'"{node.typed}" cannot be used, since "{name}" varies within participants. Name it '
            f'alone or, if its levels are numbers, as a trend: "poly({name}, 1)".'
        )
    if degree >= len(levels.names):
        raise InputError(
            f'"{node.typed}" needs {degree + 1} levels, but "{name}" has {len(levels.names)}.'
        )
    return Predictor(node.typed, degree, False, levels, within=name, is_poly=True)
