"""From rows of input, in any mix of forms, to the numbers that the ledger stores."""

from collections import defaultdict
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from evidence.errors import Fault, InputError, Problem
from evidence.files.reported_tests import parse_statistic
from evidence.forms.catalogue import choose_form
from evidence.forms.given import Derived, Given, UnusableError
from evidence.records.base import Columns
from evidence.records.fields import FIELDS
from evidence.records.numbers import Numbers
from evidence.records.values import LARGEST, SMALLEST
from evidence.stats import bayes, effect_sizes, likelihood

WHOLE_NUMBERS = ("participants", "n1", "n2", "k1", "k2")
NUMBERS = (
    *("n", "mean1", "sd1", "mean2", "sd2", "sse1", "sse2"),
    *("log_lr_none", "log_lr_aic", "log_lr_aicc", "log_lr_bic", "log_lr_mdl", "log_bf"),
    *("d", "g", "estimate", "variance", "g_raw_score", "g_raw_score_variance"),
    *("t", "df", "n_effective", "sd_error", "difference", "difference_variance"),
)
TEXTS = ("form", "design", "metric", "assumptions")
_SIGNED = ("t", "d", "g", "estimate", "g_raw_score", "difference")
_ROWS_AT_A_TIME = 20_000
_STAT_PARTS = ("kind", "value", "df1", "df2", "n")
# An estimate this many SEs from zero is a slip of the hand, and would overflow the pooling.
_MOST_STANDARD_ERRORS = 1e7


@dataclass(frozen=True)
class Derivation:
    columns: Columns  # by stored name; None where undefined, and throughout a refused row
    problems: list[Problem]


def derive(inputs: Columns, size: int, *, spare_fields: bool) -> Derivation:
    """Derive every row. `inputs` holds parsed summary fields, with None for a blank."""
    if size <= _ROWS_AT_A_TIME:
        arrays, problems = _derive_some(inputs, size, spare_fields=spare_fields)
        return Derivation({name: list(_as_stored(name, a)) for name, a in arrays.items()}, problems)
    # The working of a long file would take many times the memory of its results.
    whole: dict[str, NDArray[Any]] = {}
    problems = []
    for start in range(0, size, _ROWS_AT_A_TIME):
        rows = slice(start, min(start + _ROWS_AT_A_TIME, size))
        some = {name: cells[rows] for name, cells in inputs.items()}
        arrays, faults = _derive_some(some, rows.stop - start, spare_fields=spare_fields)
        problems += [replace(fault, row=start + fault.row) for fault in faults]
        for name, values in arrays.items():
            if name not in whole and any(values if name in TEXTS else [np.isfinite(values).any()]):
                whole[name] = _blank(name, size)
            if name in whole:
                whole[name][rows] = values
    columns = dict.fromkeys(arrays, [None] * size)
    distinct: list[NDArray[Any]] = []
    while whole:
        name, values = whole.popitem()
        if name not in TEXTS:
            values = _compact(values, distinct)
        columns[name] = _as_stored(name, values)
    return Derivation(columns, problems)


def _compact(values: NDArray[Any], earlier: list[NDArray[Any]]) -> NDArray[Any]:
    """The very same numbers in less memory: as an earlier column, a constant or short floats."""
    with np.errstate(over="ignore"):
        smaller = [*earlier, np.broadcast_to(values[0], values.shape), values.astype(np.float32)]
    alike = (each for each in smaller if np.array_equal(each[:9], values[:9], equal_nan=True))
    earlier.append(next((a for a in alike if np.array_equal(a, values, equal_nan=True)), values))
    return earlier[-1]


def _blank(name: str, size: int) -> NDArray[Any]:
    return np.full(size, None, object) if name in TEXTS else np.full(size, np.nan)


def _derive_some(
    inputs: Columns, size: int, *, spare_fields: bool
) -> tuple[dict[str, NDArray[Any]], list[Problem]]:
    parts, problems = _split_statistics(inputs.get("stat", []))
    columns = inputs | parts
    if "effect_df" in inputs:
        columns["one_effect_df"] = [df == 1 or None for df in inputs["effect_df"]]
    arrays = {name: _blank(name, size) for name in NUMBERS + WHOLE_NUMBERS + TEXTS}
    for rows in _alike(columns, size):
        present = frozenset(name for name in columns if columns[name][rows[0]] is not None)
        given = Given(columns, rows, present)
        try:
            # Rows that have been refused still pass through the arithmetic.
            with np.errstate(all="ignore"):
                derived = _derive_alike(given, spare_fields=spare_fields)
        except UnusableError as fault:
            given.refuse(np.ones(len(rows), bool), *fault.args)
        else:
            usable = np.isin(rows, list(given.problems), invert=True)
            target = np.array(rows)[usable]
            for name, value in derived.items():
                arrays[name][target] = value[usable] if isinstance(value, np.ndarray) else value
        problems = given.problems | problems
    _add_bayes_factors(arrays)
    return arrays, [problems[row] for row in sorted(problems)]


def _split_statistics(texts: list[str | None]) -> tuple[Columns, dict[int, Problem]]:
    if not any(texts):
        return {}, {}
    parts: Columns = {f"stat_{part}": [None] * len(texts) for part in _STAT_PARTS}
    problems = {}
    for row, text in enumerate(texts):
        if text is not None:
            try:
                statistic = parse_statistic(text)
            except InputError as error:
                problems[row] = Problem(row, "stat", f"`stat`: {error}", Fault.UNUSABLE)
                continue
            for part in _STAT_PARTS:
                parts[f"stat_{part}"][row] = getattr(statistic, part)
    parts["stat_one_df"] = [df1 == 1 or None for df1 in parts["stat_df1"]]
    parts["stat_fractional"] = [bool(df2 and df2 % 1) or None for df2 in parts["stat_df2"]]
    return parts, problems


def _alike(columns: Columns, size: int) -> list[list[int]]:
    """The rows, grouped so that a form can branch on a group as it would on one row."""
    marks = [
        values
        if name == "stat_kind" or (name in FIELDS and FIELDS[name].choices)
        else [value is None for value in values]
        for name, values in columns.items()
    ]
    groups: dict[tuple[Any, ...], list[int]] = defaultdict(list)
    for row, signature in enumerate(zip([None] * size, *marks, strict=True)):
        groups[signature].append(row)
    return list(groups.values())


def _derive_alike(given: Given, *, spare_fields: bool) -> Derived:
    fields = given.present.intersection(FIELDS)
    if given.has("stat") and not given.has("stat_kind"):
        raise UnusableError("stat", "`stat` cannot be read.")
    form = choose_form(fields, given.design, spare_fields=spare_fields)
    given.present -= fields - form.uses(fields)
    derived = {"form": form.name, **form.derive(given)}
    if "log_lr_none" in derived:
        derived |= _corrected(given, derived)
    if "estimate" in derived:
        _check_and_orient(given, derived)
    return derived | {"assumptions": _assumptions(given)}


def _corrected(given: Given, derived: Derived) -> Derived:
    log_lr, n = derived["log_lr_none"], derived["n"]
    k1, k2 = given.filled(0) + derived["k1"], given.filled(0) + derived["k2"]
    given.refuse(~(np.abs(log_lr) < LARGEST), "", "These numbers give a ratio beyond all bounds.")
    given.assume("n is unknown, so AIC stands in for AICc, and there is no BIC.", np.isnan(n))
    given.assume("n is too small for AICc, which needs n > k + 1.", n <= np.maximum(k1, k2) + 1)
    corrected = {
        f"log_lr_{name}": log_lr + likelihood.correction(name, k1, k2, n)
        for name in ("aic", "aicc", "bic")
    }
    return corrected | {"log_lr_mdl": log_lr + likelihood.mdl(k1, k2, n, given["complexity"])}


def _check_and_orient(given: Given, derived: Derived) -> None:
    estimate, variance = derived["estimate"], derived["variance"]
    given.refuse(
        (np.abs(derived.get("t", estimate / np.sqrt(variance))) > _MOST_STANDARD_ERRORS)
        | (variance < SMALLEST)
        | (variance > LARGEST),
        "",
        "The effect and its error are out of all proportion. Check the SD or SE, and its unit.",
    )
    if given.choice("reverse"):
        given.assume("The sign is reversed, as asked.")
        derived |= {name: -derived[name] for name in _SIGNED if name in derived}
        estimate = -derived["estimate"]
    given.check_direction(estimate)
    # An estimate with no variance, or with no direction, cannot be pooled on any scale.
    poolable = ~np.isnan(estimate + variance)
    derived["metric"] = np.where(poolable, derived["metric"], None)
    for name in ("estimate", "variance"):
        derived[name] = np.where(poolable, derived[name], np.nan)


def _assumptions(given: Given) -> NDArray[np.object_]:
    lines = np.full(len(given.rows), None, object)
    for where, text in given.assumptions:
        joined = {before: f"{before}\n{text}" if before else text for before in set(lines[where])}
        lines[where] = [joined[before] for before in lines[where]]
    return lines


def _add_bayes_factors(arrays: dict[str, NDArray[Any]]) -> None:
    """Add the two-sided Bayes factors, which a one-df test has even without a sign."""
    df, m, log_lr = arrays["df"], arrays["n_effective"], arrays["log_lr_none"]
    one_df = np.where(arrays["k2"] - arrays["k1"] == 1, df, np.nan)
    with np.errstate(invalid="ignore", over="ignore"):
        unsigned = np.sqrt(likelihood.to_f(log_lr, 1, one_df, arrays["n"]))
    unsigned[unsigned > _MOST_STANDARD_ERRORS] = np.nan
    t = np.where(np.isnan(arrays["t"]), unsigned, arrays["t"])
    means = ~np.isnan(t + m)
    arrays["log_bf"][means] = bayes.jzs_log_bf(t[means], df[means], m[means])
    related = ~np.isnan(t) & (arrays["design"] == "correlation")
    if related.any():
        r = effect_sizes.r_from_t(t[related], df[related])
        arrays["log_bf"][related] = bayes.correlation_log_bf(r, df[related] + 2)


def _as_stored(name: str, values: NDArray[Any]) -> Any:
    return values.tolist() if name in TEXTS else Numbers(values, whole=name in WHOLE_NUMBERS)
