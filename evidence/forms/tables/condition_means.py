"""Condition means, with a contrast or a pattern of equal means for each model."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from typing import Any, TypeVar

import numpy as np

from evidence.errors import InputError
from evidence.forms.tables.mean_models import (
    MeansModel,
    describe_contrast,
    items_of,
    oriented_contrast,
    read_models,
    rest_of,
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
from evidence.records.notation import favouring
from evidence.records.results import Condition
from evidence.stats import contrasts, likelihood, linear
from evidence.stats.arrays import Floats
from evidence.stats.reading import CLEAR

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
    details: dict[str, object] = {"table": "means", "model1": first.text, "model2": second.text}
    details["error_ss"] = error
    if "model1" not in given and second.weights and "fixed_size" not in given:
        details |= _other_comparison(comparison, second, means, ns, error, within)
    summary = summary_of(comparison, given, conditions, details)
    return with_cell_error(summary) if lacks_cell_error(summary.fields, details, count) else summary


def lacks_cell_error(fields: Mapping[str, Any], details: Mapping[str, Any], cells: int) -> bool:
    """Whether one contrast is tested, and model 2's error has more in it than that within cells."""
    if details.get("table") != "means" or "n_effective" not in fields or "error_ss" in fields:
        return False
    return bool(fields["k2"] - 1 + (fields["design"] == "within") < cells)


def with_cell_error(summary: Summary) -> Summary:
    """The same fits, with the error by which their difference is to be standardised."""
    fields: dict[str, Any] = summary.fields
    df = fields["n"] - len(summary.conditions) + (fields["design"] == "within")
    error = {"error_ss": summary.details["error_ss"], "error_df": df}
    return replace(summary, fields=fields | error)


def _other_comparison(
    against_null: Comparison,
    second: MeansModel,
    means: Floats,
    ns: Floats,
    error: float,
    within: bool,
) -> dict[str, object]:
    """Where the contrast leaves clear differences: its ratio with those free, and the question."""
    c, full = against_null, len(means) + 1 - within
    name = "aicc" if c.n > full + 1 else "aic"

    def log_lr(sse1: float, sse2: float, k1: int, k2: int) -> float:
        sse, k, n = np.array([sse1, sse2]), np.array([k1, k2]), np.array(c.n)
        return float(
            likelihood.from_sse(sse[0], sse[1], n) + likelihood.correction(name, k[0], k[1], n)
        )

    if log_lr(c.sse2, error, c.k2, full) < CLEAR:
        return {}
    misfit = contrasts.fit_means(rest_of(second).matrix, means, ns).misfit
    beside_rest = log_lr(error + misfit, error, full - len(second.weights), full)
    question = (
        "The contrast leaves clear differences among the means unexplained, so there are two "
        "comparisons. With `model1` null, the contrast alone against equal means: "
        f"{favouring(log_lr(c.sse1, c.sse2, c.k1, c.k2))}. With `model1` rest, whether it adds to "
        f"the other differences, as an ANOVA asks: {favouring(beside_rest)}."
    )
    return {"question": question, "log_lr_rest": beside_rest}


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
