"""The comparison of two fitted models, with a signed difference where they differ by one df."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any

from evidence.errors import InputError
from evidence.records import notation, values
from evidence.records.fields import checked
from evidence.records.results import Condition
from evidence.stats.contrasts import sse_at_size

Fields = Mapping[str, object]

SPHERICITY = "The differences between conditions have equal variances (sphericity)."


@dataclass(frozen=True)
class Summary:
    """The fields of two model fits, the conditions, and JSON-able details of how they came."""

    fields: dict[str, object]
    conditions: tuple[Condition, ...]
    details: dict[str, object]


@dataclass(frozen=True)
class Difference:
    """The one degree of freedom by which nested models differ.

    `meaning` says what `estimate` is. Unless `signed`, which way round it was taken is arbitrary,
    and `remedy` says how the user can settle it. d is t / √n_effective, `r` is the
    correlation between paired conditions, and `beta` is the size of a standardised slope.
    """

    design: str
    estimate: float | None
    se: float | None
    n_effective: float | None
    meaning: str
    signed: bool
    remedy: str = "a direction, positive or negative"
    r: float | None = None
    beta: float | None = None


@dataclass(frozen=True)
class Comparison:
    """Two fits in one error stratum. `n` counts its observations, and k the variance too."""

    sse1: float
    sse2: float
    k1: int
    k2: int
    n: int
    participants: int | None
    nested: bool
    design: str
    difference: Difference | None = None
    assumptions: list[str] = field(default_factory=list)

    @property
    def df_error(self) -> int:
        return self.n - self.k2 + 1


@dataclass(frozen=True)
class TermTest:
    """One term of a design: the model with every term against the model without this one."""

    term: str
    stratum: str
    comparison: Comparison


def refuse_misnested(within_2: bool, within_1: bool) -> None:
    """Refuse two models that are the same, or a model 2 that is nested in model 1."""
    if within_2 and within_1:
        raise InputError(
            "`model1` and `model2` are the same model, so there is nothing to compare."
        )
    if within_1:
        raise InputError(
            "`model2` is a special case of `model1`. Swap them: model 2 is the one with the effect."
        )


def refuse_strata(names: list[str]) -> None:
    if len(names) > 1:
        raise InputError(
            f"The models differ in {len(names)} error strata ({'; '.join(names)}), and each has "
            "its own error term. Let them differ in one, or run `evidence anova` for every term."
        )


def refuse_too_few(n: int, parameters: int) -> None:
    if n <= parameters:
        raise InputError(
            f"Too few observations: {n} cannot fit {notation.counted(parameters, 'coefficient')} "
            "and leave any error to measure. Use a simpler model or more data."
        )


def summary_of(
    comparison: Comparison,
    given: Fields,
    conditions: tuple[Condition, ...],
    details: dict[str, Any],
) -> Summary:
    """Settle the sign, and hold the effect at `fixed_size` if that is asked for."""
    c = comparison
    fields: dict[str, object] = {
        "sse1": max(c.sse1, c.sse2) if c.nested else c.sse1,
        "sse2": c.sse2,
        "k1": c.k1,
        "k2": c.k2,
        "n": c.n,
        "participants": c.participants,
        "design": c.design,
        "complexity": given.get("complexity"),
    }
    assumptions = [*details.get("notes", ()), *c.assumptions]
    effect, sign = _effect(c, given.get("direction"))
    if "fixed_size" in given:
        size = checked("fixed_size", values.number, given["fixed_size"])
        fields |= {"sse2": _sse_at(c, effect, size), "k2": c.k1}
        conditions = tuple(_at_share(each, size, effect) for each in conditions)
        assumptions += [sign, f"Model 2 holds it at {size:g}, so it has no effect size to pool."]
    else:
        fields |= effect | {"reverse": given.get("reverse") if "estimate" in effect else None}
        assumptions.append(sign)
    fields = {name: value for name, value in fields.items() if value is not None}
    entered = {name: as_text(v) for name, v in given.items() if name not in ("anova", "data")}
    details = details | {"entered": entered, "nested": c.nested, "assumptions": assumptions}
    if c.difference and c.difference.beta is not None:
        details["beta"] = c.difference.beta
    return Summary(fields, conditions, details)


def as_text(value: object) -> str:
    """A value from Python as it would be typed on the command line."""
    if isinstance(value, str) or not isinstance(value, Iterable):
        return str(value)
    if isinstance(value, Mapping):
        return "; ".join(f"{name} = {as_text(item)}" for name, item in value.items())
    items = [as_text(item) for item in value]
    return ("; " if any("," in item for item in items) else ", ").join(items)


def _effect(comparison: Comparison, direction: object) -> tuple[dict[str, object], str]:
    """The fields that give an effect size, and a sentence on what its sign means."""
    found = comparison.difference
    if found is None:
        if not comparison.nested:
            return {}, "Neither model is a special case of the other, so there is no effect size."
        if (df := comparison.k2 - comparison.k1) > 1:
            return {}, f"The models differ by {df} df, so there is a ratio and no effect size."
        return {}, "The error term is pooled over several contrasts, so there is no effect size."
    estimate = found.estimate
    stated = found.meaning if estimate is None else f"{found.meaning}: {notation.number(estimate)}"
    effect: dict[str, object] = {"design": found.design, "n_effective": found.n_effective}
    if not found.signed and direction is None:
        # The two-sided Bayes factor of a difference needs no sign.
        return (
            effect if found.n_effective else {},
            f"The effect is {stated}. For an effect size, give its sign with {found.remedy}.",
        )
    effect["r"] = found.r
    if estimate is None:
        return effect | {"direction": direction}, f"The effect is {stated}, taken as {direction}."
    if direction is not None and estimate and (estimate > 0) != (direction == "positive"):
        if found.signed:
            raise InputError(
                f"`direction` is {direction}, but the effect is {stated}. "
                "Leave `direction` out, and use `reverse` to count it the other way round."
            )
        estimate = -estimate
    taken = "" if found.signed else f", taken as {direction}"
    return effect | {"estimate": estimate, "se": found.se}, f"The effect is {stated}{taken}."


def _sse_at(comparison: Comparison, effect: Fields, size: float) -> float:
    estimate, se = effect.get("estimate"), effect.get("se")
    if not (isinstance(estimate, float) and isinstance(se, float)):
        raise InputError(
            "`fixed_size` needs models that differ by one signed difference or slope. "
            "Compare one df, and give its sign with `contrast` or `direction`."
        )
    return sse_at_size(comparison.sse2, comparison.df_error, estimate, se, size)


def _at_share(condition: Condition, size: float, effect: Fields) -> Condition:
    """Fitted means move in proportion to the effect, from model 1's at 0 to model 2's."""
    c, estimate = condition, effect["estimate"]
    fit2 = None
    if c.fit1 is not None and c.fit2 is not None and isinstance(estimate, float) and estimate:
        fit2 = c.fit1 + (c.fit2 - c.fit1) * size / estimate
    return Condition(c.name, c.n, c.mean, c.sd, c.fit1, fit2)
