"""The one coefficient by which two models of raw data differ, as a difference or a slope."""

import re
from math import prod, sqrt

import numpy as np

from evidence.errors import InputError
from evidence.forms.tables.columns import Levels
from evidence.forms.tables.design_matrix import Column, Design
from evidence.forms.tables.model_comparison import Difference, as_text
from evidence.forms.tables.predictors import Predictor
from evidence.records.values import name_key
from evidence.stats import linear
from evidence.stats.arrays import Floats

_TRENDS = {1: "linear", 2: "quadratic", 3: "cubic"}
_UNNAMED = Difference("correlation", None, None, None, "the added coefficient", signed=False)


def added_coefficient(
    design: Design, score: int, first: tuple[int, ...], second: tuple[int, ...], contrast: object
) -> Difference:
    added = np.flatnonzero(linear.adds_to(design.x[:, second], design.x[:, first]))
    column = design.columns[second[added[0]]]
    between = design.members(column.effect)
    within, trends = _within_parts(design, score)
    wide = [p for p in between if p.width > 1]
    if len(added) > 1 or any(p.is_factor for p in wide) or len(wide) > 1 or trends is None:
        return _UNNAMED
    # Numbers with two values compare groups, unless their product stands in for its own margins.
    present = {design.columns[at].effect for at in second}
    has_margins = all(column.effect - {p} in present for p in between)
    grouped = [p for p in between if p.levels and (p.is_factor or has_margins)]
    slopes = [_slope(p, column) for p in between if p not in grouped]
    pairs = within | {p.name: p.levels for p in grouped if p.levels}

    # The weights on the cell means are scaled so that the positive ones sum to 1. Groups'
    # changes are compared whole, as two groups' scores are.
    group_scale = prod(map(_gap, grouped)) / 2 ** max(len(grouped) - 1, 0)
    scale = group_scale / float(design.basis[:, score].clip(min=0).sum())
    fit = design.fit(second, score)
    mse = fit.sse / (design.size - len(second))
    variance = mse * float(fit.variances[added[0]])
    n_effective = None if slopes else float(design.size)
    if grouped and not slopes:
        spread = _variance_within_groups(design, score, second)
        n_effective = spread / (variance * group_scale**2)
    sign, signed = _orientation(pairs, contrast)
    parts = [_subtraction(name, levels, sign[name]) for name, levels in pairs.items()]
    example = ", ".join(f"{levels.names[1]} - {levels.names[0]}" for levels in pairs.values())
    is_mixed = bool(grouped and score)
    is_paired = len(within) == 1 and not (between or trends)
    is_slope = bool(slopes) and len(between) == 1 and not (score or wide) and has_margins
    slope = float(fit.coefficients[added[0]])
    return Difference(
        design="correlation" if slopes else "between" if grouped else _one_group(score),
        estimate=slope * scale * prod(sign.values()),
        se=sqrt(variance) * scale,
        n_effective=n_effective,
        meaning=_meaning([*slopes, *trends, *parts], len(pairs) + len(trends) - is_mixed),
        signed=signed,
        remedy=f'the contrast "{example}" or its reverse, as the claim predicts',
        r=_pair_correlation(fit.sse, design.fit(second, 0).sse) if is_paired else None,
        beta=_beta(design, second[added[0]], slope) if is_slope else None,
    )


def _variance_within_groups(design: Design, score: int, columns: tuple[int, ...]) -> float:
    """The error variance without the covariates, so that d compares with that of other studies.

    See Borenstein (2009), "Effect sizes for continuous data", on analysis of covariance.
    """
    groups = tuple(at for at in columns if all(p.levels for p in design.columns[at].effect))
    return design.fit(groups, score).sse / (design.size - len(groups))


def _beta(design: Design, column: int, slope: float) -> float:
    """|b| · SD(x) / SD(y). The first column is the intercept, so it takes out the means."""
    both = np.column_stack([design.x[:, column], design.y[:, 0]])
    x, y = np.linalg.norm(linear.residualise(both, design.x[:, :1]), axis=0)
    return abs(slope) * float(x / y)


def _one_group(score: int) -> str:
    return "within" if score else "one-sample"


def _within_parts(design: Design, score: int) -> tuple[dict[str, Levels], list[str] | None]:
    """A score's two-level factors and its trends; None if it is a contrast with no name."""
    pairs, trends = {}, []
    for name, degree in design.degrees(score).items():
        levels = design.layout.within[name]
        if any(p.within == name and p.is_poly and p.width >= degree for p in design.predictors):
            trends.append(f'the {_trend(degree)} trend over "{name}"')
        elif len(levels.names) == 2:
            pairs[name] = levels
        else:
            return pairs, None
    return pairs, trends


def _trend(degree: int) -> str:
    return _TRENDS.get(degree, f"degree {degree}")


def _slope(predictor: Predictor, column: Column) -> str:
    if predictor.width > 1:
        return f'the {_trend(column.place + 1)} coefficient of "{predictor.name}"'
    return f'the slope of "{predictor.name}"'


def _gap(predictor: Predictor) -> float:
    """How far apart a predictor's codes put its two groups."""
    values: Floats | None = predictor.values
    return 2.0 if values is None else float(np.ptp(values))


def _pair_correlation(difference_ss: float, level_ss: float) -> float | None:
    """The r that turns the SD of the differences into the conditions' pooled SD."""
    r = (level_ss - difference_ss) / (level_ss + difference_ss)
    return r if abs(r) < 1 - 1e-9 else None


def _orientation(pairs: dict[str, Levels], contrast: object) -> tuple[dict[str, int], bool]:
    """For each factor, 1 if the user subtracts its first level from its second and -1 if not."""
    sign = dict.fromkeys(pairs, 1)
    # A test such as I(cue == "valid") says for itself which group comes first.
    unsettled = [name for name in pairs if "==" not in name]
    if contrast is None:
        return sign, not unsettled
    typed = as_text(contrast)
    for item in map(_squeezed, re.split("[,;]", typed)):
        ways = (
            (name, way)
            for name in unsettled
            for way in (1, -1)
            for prefix in ("", f"{name}:")
            if item == _squeezed(prefix + "-".join(pairs[name].names[::-way]))
        )
        if (found := next(ways, None)) is None:
            break
        sign[found[0]] = found[1]
        unsettled.remove(found[0])
    else:
        if not unsettled:
            return sign, True
    if not pairs:
        raise InputError("`contrast` orders the two levels of a factor, but this effect has none.")
    example = ", ".join(" - ".join(levels.names) for levels in pairs.values())
    raise InputError(
        f'`contrast` "{typed}" must say which level is subtracted from which, for each factor of '
        f'the effect, as in "{example}".'
    )


def _squeezed(text: str) -> str:
    return re.sub(r"""[\s"']""", "", name_key(text).replace("−", "-").replace(" minus ", "-"))


def _subtraction(name: str, levels: Levels, way: int) -> str:
    first, second = levels.names[::-way]
    return f'{name} "{first}" minus "{second}"'


def _meaning(parts: list[str], differences: int) -> str:
    if len(parts) < 2:
        return parts[0] if parts else "the mean"
    divisor = f", divided by {2 ** (differences - 1)}" if differences > 1 else ""
    return " × ".join(f"({part})" for part in parts) + divisor
