"""Condition means, with a contrast or a pattern of equal means for each model."""

import re
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from typing import TypeVar

import numpy as np

from evidence.errors import InputError, nearest
from evidence.ledger.tables.summary import (
    SPHERICITY,
    Comparison,
    Difference,
    Fields,
    Summary,
    as_text,
    refuse_misnested,
    refuse_too_few,
    summary_of,
)
from evidence.records import notation, values
from evidence.records.fields import checked
from evidence.records.results import Condition
from evidence.stats import contrasts, linear
from evidence.stats.arrays import Floats

T = TypeVar("T")

MAX_CONDITIONS = 500
# Weights such as .33, .33, .33, -1 miss zero by this share of their size, or less.
ROUNDED_WEIGHTS = 0.02

_NULL = ("null", "equal", "none", "1")
_FULL = ("full", "free", "all")


@dataclass(frozen=True)
class _Model:
    """`matrix` has a row for each condition; `weights` are the contrasts that it was given as."""

    text: str
    matrix: Floats
    weights: tuple[Floats, ...] = ()


def summarise_means(given: Fields) -> Summary:
    means = np.array(_numbers(given, "means", values.number))
    count = len(means)
    if not 2 <= count <= MAX_CONDITIONS:
        raise InputError(f"`means` needs from 2 to {MAX_CONDITIONS} means, but has {count}.")
    names = _names(given, count)
    within = _is_within(given)
    ns = _sizes(given, count, within)
    sds = _per_condition(given, "sds", values.spread, count) if "sds" in given else None
    n = int(ns[0]) * (count - 1) if within else int(ns.sum())
    # With repeated measures the grand mean lies outside the stratum, and is no parameter of it.
    refuse_too_few(n, count - within)
    error = _error_ss(given, sds, ns, n - count + within, within)

    first, second, contrast = _models(given, names)
    nested = not linear.adds_to(first.matrix, second.matrix).any()
    refuse_misnested(nested, not linear.adds_to(second.matrix, first.matrix).any())
    fit1, fit2 = (contrasts.fit_means(model.matrix, means, ns) for model in (first, second))
    k1, k2 = (model.matrix.shape[1] + 1 - within for model in (first, second))
    difference = None
    if nested and k2 - k1 == 1:
        mse = (error + fit2.misfit) / (n - k2 + 1)
        weights, signed = _oriented(first, second, contrast, ns)
        spread = float((weights**2 / ns).sum())
        difference = Difference(
            design="within" if within else "between",
            estimate=float(weights @ means),
            se=float(np.sqrt(mse * spread)),
            n_effective=float(ns[0]) if within else 1 / spread,
            meaning=_describe(weights, names),
            signed=signed,
            remedy="`contrast` weights or `direction`",
        )
    comparison = Comparison(
        sse1=error + fit1.misfit,
        sse2=error + fit2.misfit,
        k1=k1,
        k2=k2,
        n=n,
        participants=int(ns[0]) if within else n,
        nested=nested,
        design="within" if within else "between",
        difference=difference,
        assumptions=_assumptions(given, within and count > 2),
    )
    conditions = tuple(
        Condition(
            name,
            int(ns[at]),
            float(means[at]),
            None if sds is None else float(sds[at]),
            float(fit1.fitted[at]),
            float(fit2.fitted[at]),
        )
        for at, name in enumerate(names)
    )
    details = {"table": "means", "model1": first.text, "model2": second.text, "error_ss": error}
    return summary_of(comparison, given, conditions, details)


def _assumptions(given: Fields, pooled_within: bool) -> list[str]:
    if pooled_within:
        return [SPHERICITY]
    return [] if "design" in given else ["Each condition has its own participants."]


def _items(value: object, option: str) -> list[object]:
    """The items of a Python list, or of text parted by commas, semicolons or spaces."""
    if isinstance(value, Mapping):
        raise InputError(f"`{option}` must be a list in the order of the conditions.")
    if not isinstance(value, str):
        return list(value) if isinstance(value, Iterable) else [value]
    text = value.strip().strip("[]()").strip(" ,;")
    if re.search(r"\d,\d", text) and re.search(r"[\s;]", text):
        raise InputError(
            f'In `{option}` "{text}", some commas could be inside numbers. Write numbers with a '
            "decimal point and no commas, and part them all in the same way."
        )
    return list(re.split(r"\s*[,;]\s*|\s+", text))


def _numbers(given: Fields, option: str, read: Callable[[object], T]) -> list[T]:
    return [checked(option, read, item) for item in _items(given[option], option)]


def _per_condition(given: Fields, option: str, read: Callable[[object], T], count: int) -> Floats:
    found = np.array(_numbers(given, option, read), dtype=float)
    if len(found) not in (1, count):
        raise InputError(
            f"`{option}` has {len(found)} values for {count} means. "
            "Give one for each condition, or one for all."
        )
    return np.resize(found, count)


def _names(given: Fields, count: int) -> list[str]:
    if "conditions" not in given:
        return [f"condition {number}" for number in range(1, count + 1)]
    typed = given["conditions"]
    has_commas = isinstance(typed, str) and "," in typed
    items = str(typed).split(",") if has_commas else _items(typed, "conditions")
    names = [checked("conditions", values.name, item) for item in items]
    if len(names) != count or len({values.name_key(name) for name in names} - {""}) != count:
        raise InputError(f"`conditions` needs {count} different names, one for each mean.")
    return names


def _is_within(given: Fields) -> bool:
    design = given.get("design", "between")
    if design not in ("between", "within"):
        raise InputError(
            f"With `means`, `design` is between or within. For a {design} design use `anova` or "
            "`data`."
        )
    return design == "within"


def _sizes(given: Fields, count: int, within: bool) -> Floats:
    option = "n" if within and "ns" not in given else "ns"
    if option not in given or ("n" in given and option == "ns"):
        raise InputError(
            "`means` needs `ns` and no `n`: the size of each condition, or one size for all."
        )
    ns = _per_condition(given, option, values.size, count)
    if within and np.ptp(ns):
        raise InputError("With `design` within, every condition has the same `ns`.")
    return ns


def _error_ss(given: Fields, sds: Floats | None, ns: Floats, df: int, within: bool) -> float:
    if within and "mse" not in given:
        raise InputError(
            "With `design` within, SDs do not fix the error term. Give `mse`, the mean square of "
            "conditions × participants."
        )
    if "mse" in given:
        if sds is not None and not within:
            raise InputError("Give `sds` or `mse`, not both.")
        return checked("mse", values.positive, given["mse"]) * df
    if sds is None:
        raise InputError("`means` needs `sds`, or `mse` in their place.")
    if not (error := float((ns - 1) @ sds**2)):
        raise InputError("`sds` are all 0: the means fit perfectly, so no ratio exists.")
    return error


def _models(given: Fields, names: list[str]) -> tuple[_Model, _Model, _Model | None]:
    """Model 1 is the null unless given, and model 2 the contrast unless given."""
    contrast = _model(given["contrast"], "contrast", names) if "contrast" in given else None
    if contrast and not contrast.weights:
        raise InputError('`contrast` takes weights that sum to 0, such as "-3, 1, 1, 1".')
    second = _model(given["model2"], "model2", names) if "model2" in given else contrast
    if second is None:
        raise InputError(
            '`means` needs `contrast` weights such as "-1, 0, 1", or `model2`: weights, '
            'a pattern of equal means such as "a, b, b", or "full".'
        )
    return _model(given.get("model1", "null"), "model1", names), second, contrast


def _model(value: object, option: str, names: list[str]) -> _Model:
    count = len(names)
    text = as_text(value).strip()
    if text.casefold() in _NULL + _FULL:
        return _Model(text, np.eye(count) if text.casefold() in _FULL else np.ones((count, 1)))
    if "=" in text:
        return _pattern(text, _equated(text, option, names))
    parts = text.strip(" ;").split(";")
    sets = [_items(part, option) for part in parts]
    if all(len(items) == 1 for items in sets):
        sets = [list(map(str.strip, parts))]
    if wrong := [len(items) for items in sets if len(items) != count]:
        raise InputError(
            f'`{option}` "{text}" has {notation.counted(wrong[0], "item")} for {count} means. '
            'Give a weight or a letter for each, or "null" or "full".'
        )
    if len(sets) == 1 and all(str(item)[:1].isalpha() for item in sets[0]):
        return _pattern(text, [str(item).casefold() for item in sets[0]])
    weights = tuple(_weights(items, option) for items in sets)
    matrix = np.column_stack([np.ones(count), *weights])
    if (repeat := linear.first_dependent(matrix)) is not None:
        raise InputError(
            f'In `{option}`, the contrast "{parts[repeat - 1].strip()}" is collinear with those '
            "before it. Leave it out."
        )
    return _Model(text, matrix, weights)


def _pattern(text: str, labels: list[str]) -> _Model:
    _, group = np.unique(labels, return_inverse=True)
    return _Model(text, np.eye(group.max() + 1)[group])


def _equated(text: str, option: str, names: list[str]) -> list[str]:
    """A label for each condition from "low = mid, high = top"; conditions not named are free."""
    keys = [values.name_key(name) for name in names]
    labels = list(keys)
    for chain in re.split("[,;]", text):
        joined = []
        for name in map(str.strip, chain.split("=")):
            if values.name_key(name) not in keys:
                raise InputError(
                    f'`{option}` names "{name}", which is not among `conditions`.'
                    + nearest(name, names)
                )
            joined.append(labels[keys.index(values.name_key(name))])
        labels = [joined[0] if label in joined else label for label in labels]
    return labels


def _weight(item: object) -> float:
    top, slash, bottom = str(item).partition("/")
    return values.number(top) / (values.positive(bottom) if slash else 1)


def _weights(items: list[object], option: str) -> Floats:
    weights = np.array([checked(option, _weight, item) for item in items])
    if abs(weights.sum()) >= ROUNDED_WEIGHTS * np.abs(weights).sum():
        raise InputError(
            f"The weights in `{option}` must sum to 0 without all being 0, but sum to "
            f'{weights.sum():g}. For a pattern of equal means use letters, as in "a, b, b".'
        )
    return np.asarray(weights / np.abs(weights).max())


def _oriented(
    first: _Model, second: _Model, contrast: _Model | None, ns: Floats
) -> tuple[Floats, bool]:
    """The contrast between the models, pointing the way of the user's weights if any do."""
    added = contrasts.added_contrast(first.matrix, second.matrix, ns)
    typed = (contrast or second).weights
    leanings = [lean for weights in typed if abs(lean := weights @ added) > linear.COLLINEAR]
    if len(leanings) == 1:
        return added * np.sign(leanings[0]), True
    if contrast and contrast is not second:
        raise InputError("`contrast` must be the one contrast by which the two models differ.")
    return added * np.sign(added[np.flatnonzero(added)[0]]), False


def _describe(weights: Floats, names: list[str]) -> str:
    def side(shares: Floats) -> str:
        used = np.flatnonzero(shares > 0)
        if len(used) == 1:
            return f'"{names[used[0]]}"'
        return "(" + " + ".join(f'{shares[at]:.3g} "{names[at]}"' for at in used) + ")"

    return f"{side(weights)} minus {side(-weights)}"
