"""Models of condition means, typed as contrast weights or as a pattern of equal means."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass

import numpy as np

from evidence.errors import InputError, nearest
from evidence.forms.tables.model_comparison import Fields, as_text
from evidence.records import notation, values
from evidence.records.fields import checked
from evidence.stats import contrasts, linear
from evidence.stats.arrays import Floats

# Weights such as .33, .33, .33, -1 miss zero by this share of their size, or less.
ROUNDED_WEIGHTS = 0.02

_NULL = ("null", "equal", "none", "1")
_FULL = ("full", "free", "all")
REST = "rest"


@dataclass(frozen=True)
class MeansModel:
    """`matrix` has a row for each condition; `weights` are the contrasts that it was given as."""

    text: str
    matrix: Floats
    weights: tuple[Floats, ...] = ()


def items_of(value: object, option: str) -> list[object]:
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


def read_models(
    given: Fields, names: list[str]
) -> tuple[MeansModel, MeansModel, MeansModel | None]:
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
    if as_text(given.get("model1")).strip().casefold() != REST:
        return _model(given.get("model1", "null"), "model1", names), second, contrast
    if not (tested := contrast or second).weights:
        raise InputError('`model1` "rest" is all that a contrast leaves, so it needs `contrast`.')
    if contrast and contrast is not second and second.text.casefold() not in _FULL:
        raise InputError('With `model1` "rest", model 2 is the full model. Leave out `model2`.')
    full = MeansModel("full", np.eye(len(names)), tested.weights)
    return rest_of(tested), full, None


def rest_of(model: MeansModel) -> MeansModel:
    """The means are free, except that this model's contrasts are zero."""
    weights = np.array(model.weights)
    *_, axes = np.linalg.svd(weights - weights.mean(axis=1, keepdims=True))
    return MeansModel(REST, axes[len(weights) :].T)


def _model(value: object, option: str, names: list[str]) -> MeansModel:
    count = len(names)
    text = as_text(value).strip()
    if text.casefold() in _NULL + _FULL:
        return MeansModel(text, np.eye(count) if text.casefold() in _FULL else np.ones((count, 1)))
    if "=" in text:
        return _pattern(text, _equated(text, option, names))
    parts = text.strip(" ;").split(";")
    sets = [items_of(part, option) for part in parts]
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
    return MeansModel(text, matrix, weights)


def _pattern(text: str, labels: list[str]) -> MeansModel:
    _, group = np.unique(labels, return_inverse=True)
    return MeansModel(text, np.eye(group.max() + 1)[group])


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


def oriented_contrast(
    first: MeansModel, second: MeansModel, contrast: MeansModel | None, ns: Floats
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


def describe_contrast(weights: Floats, names: list[str]) -> str:
    def side(shares: Floats) -> str:
        used = np.flatnonzero(shares > 0)
        if len(used) == 1:
            return f'"{names[used[0]]}"'
        return "(" + " + ".join(f'{shares[at]:.3g} "{names[at]}"' for at in used) + ")"

    return f"{side(weights)} minus {side(-weights)}"
