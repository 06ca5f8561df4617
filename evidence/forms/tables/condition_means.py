"""Condition means, with a contrast or a pattern of equal means for each model."""

from collections.abc import Callable
from typing import TypeVar

import numpy as np

from evidence.errors import InputError
from evidence.forms.tables.mean_models import (
    describe_contrast,
    items_of,
    oriented_contrast,
    read_models,
)
from evidence.forms.tables.model_comparison import (
    SPHERICITY,
    Comparison,
    Difference,
    Fields,
    Summary,
    refuse_misnested,
    refuse_too_few,
    summary_of,
)
from evidence.records import values
from evidence.records.fields import checked
from evidence.records.results import Condition
from evidence.stats import contrasts, linear
from evidence.stats.arrays import Floats

T = TypeVar("T")

MAX_CONDITIONS = 500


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

    first, second, contrast = read_models(given, names)
    nested = not linear.adds_to(first.matrix, second.matrix).any()
    refuse_misnested(nested, not linear.adds_to(second.matrix, first.matrix).any())
    fit1, fit2 = (contrasts.fit_means(model.matrix, means, ns) for model in (first, second))
    k1, k2 = (model.matrix.shape[1] + 1 - within for model in (first, second))
    difference = None
    if nested and k2 - k1 == 1:
        mse = (error + fit2.misfit) / (n - k2 + 1)
        weights, signed = oriented_contrast(first, second, contrast, ns)
        spread = float((weights**2 / ns).sum())
        difference = Difference(
            design="within" if within else "between",
            estimate=float(weights @ means),
            se=float(np.sqrt(mse * spread)),
            n_effective=float(ns[0]) if within else 1 / spread,
            meaning=describe_contrast(weights, names),
            signed=signed,
            remedy="contrast weights or a direction",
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


def _numbers(given: Fields, option: str, read: Callable[[object], T]) -> list[T]:
    return [checked(option, read, item) for item in items_of(given[option], option)]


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
    items = str(typed).split(",") if has_commas else items_of(typed, "conditions")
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
