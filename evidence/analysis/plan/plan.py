"""`plan`: how large the next study must be, and what it is likely to show."""

import math
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from evidence.analysis import e_values
from evidence.analysis.holdings import PRIOR_COLUMNS, load
from evidence.analysis.plan.advice import advise
from evidence.analysis.plan.target import NoSizeError, Stated, Target, target_of
from evidence.analysis.samples import Samples, count_samples
from evidence.errors import InputError
from evidence.forms.interpretation import probability
from evidence.records import values
from evidence.records.fields import CORRECTIONS, checked
from evidence.records.filters import Scope
from evidence.records.notation import number, people, percent
from evidence.records.plan import Chances, FailurePlan, MeasurePlan, NextStudy, Plan
from evidence.stats import planning
from evidence.stats.arrays import Floats
from evidence.stats.next_study import outlook
from evidence.stats.planning import LARGEST_N, SMALLEST_N, Studies
from evidence.store.access import Store

_METRICS = {"between": "d", "correlation": "r"}
_LARGEST_RATIO = 1e12
_NO_FORECAST = (
    "This design's size cannot be put on the scale of the effect's pool, so there is no forecast "
    "of its reading."
)


@dataclass(frozen=True)
class Goal:
    log_ratio: float
    probability: float
    n: int | None
    correction: str
    allocation: float

    @classmethod
    def of(
        cls, ratio: object, chance: object, n: object, correction: str, allocation: object
    ) -> Self:
        return cls(
            checked("ratio", _log_ratio, ratio),
            checked("probability", _chance, chance),
            None if n is None else checked("n", _study_size, n),
            correction,
            1 if allocation is None else checked("allocation", _allocation, allocation),
        )


def plan(store: Store, effect: str | None, goal: Goal, stated: Stated, scope: Scope) -> Plan:
    if effect is None:
        if scope.filters or scope.as_of is not None:
            raise InputError("Filters and `as_of` need the name of an effect.")
        return _forecast(goal, target_of(stated, None))
    with store.reading(scope.as_of) as snapshot:
        samples = count_samples(load(snapshot, str(effect), scope, PRIOR_COLUMNS))
        e_value = e_values.e_value(snapshot, samples)
        advice = advise(snapshot, samples, goal.allocation)
    try:
        found = _forecast(goal, target_of(stated, samples), samples)
    except NoSizeError as why:
        advise_size = "To plan a comparison of means or a correlation, state its standardised size."
        found = _unsized(goal, samples, f"No n is worked out. {why} {advise_size}")
    return replace(found, advice=advice, e_value=e_value)


def _unsized(goal: Goal, samples: Samples | None, sentence: str) -> Plan:
    """What a plan has even with no size to plan for."""
    left_out = []
    if samples is not None:
        left_out = samples.left_out(np.full(len(samples.holdings), None, object))[0]
    return Plan(
        effect=None if samples is None else samples.holdings.effects["name"][0],
        sentence=sentence,
        ratio=float(f"{math.exp(goal.log_ratio):.12g}"),
        probability=goal.probability,
        correction=goal.correction,
        allocation=goal.allocation,
        left_out=tuple(left_out),
        provenance=None if samples is None else samples.holdings.provenance,
    )


def _forecast(goal: Goal, target: Target, samples: Samples | None = None) -> Plan:
    size = target.metric.back(target.size)
    if goal.allocation != 1 and target.design != "between":
        raise InputError(f"`allocation` is for two groups, and the `design` is {target.design}.")

    def chances(measure: str, n: Floats) -> tuple[planning.Chances, planning.Chances]:
        studies = Studies(target.design, n, goal.allocation)
        return planning.chances(studies, size, goal.log_ratio, measure, goal.correction)

    def needed(measure: str, truth: int) -> int | None:
        return planning.smallest_n(lambda n: chances(measure, n)[truth].strong, goal.probability)

    sizes = {measure: (needed(measure, 0), needed(measure, 1)) for measure in planning.MEASURES}
    n_needed = sizes["lr"][0]
    n = goal.n or n_needed

    def at_n(measure: str) -> list[Chances | None]:
        if n is None:
            return [None, None]
        both = chances(measure, np.array([float(n)]))
        return [Chances(*(float(share[0]) for share in each)) for each in both]

    measures = tuple(MeasurePlan(name, *sizes[name], *at_n(name)) for name in sizes)
    metric = _METRICS.get(target.design, "d_z")
    remarks, next_study = target.remarks, None
    if samples is not None:
        if target.factor and n:
            study = Studies(target.design, np.array([float(n)]), goal.allocation)
            next_study = _next_study(samples, target.factor, study, goal)
        elif n and samples.scaled.metric[0]:
            remarks += (_NO_FORECAST,)
    sentence = _sentence(f"{metric} = {size:.3g}", target.design, goal, measures[0])
    return replace(
        _unsized(goal, samples, sentence),
        design=target.design,
        metric=metric,
        size=size,
        source=target.source,
        n_needed=n_needed,
        n=n,
        measures=measures,
        failure=_failure(goal, target, samples, n),
        next_study=next_study,
        remarks=remarks,
    )


def _failure(goal: Goal, target: Target, samples: Samples | None, n: int | None) -> FailurePlan:
    """The n that would show a failure to replicate, by the test that `replicate` uses."""
    against, size, variance = "size", target.metric.back(target.size), 0.0
    shown = size
    if samples is not None and target.factor:
        fit = samples.pool(samples.any(samples.holdings["role"] == "original"))
        if len(fit.k):
            against, size = "originals", float(fit.estimate[0]) * target.factor
            variance, shown = float(fit.se[0] * target.factor) ** 2, target.metric.back(size)

    def chance(n: Floats) -> Floats:
        studies = Studies(target.design, n, goal.allocation)
        return planning.failure_chance(studies, size, variance, goal.log_ratio, goal.correction)

    at_n = None if n is None else float(chance(np.array([float(n)]))[0])
    return FailurePlan(against, shown, planning.smallest_n(chance, goal.probability), at_n)


def _next_study(samples: Samples, factor: float, study: Studies, goal: Goal) -> NextStudy:
    known = ~np.isnan(samples.y)
    y, v = samples.y[known] * factor, samples.v[known] * factor**2
    now, _ = samples.evidence()
    (variance,) = study.variance(now.factors.estimate * factor)
    unit = float(samples.unit[0]) * factor
    found = outlook(y, v, samples.exposed[known], unit, variance, goal.log_ratio)
    return NextStudy(now.reading[0], **vars(found))


def _sentence(size: str, design: str, goal: Goal, plan: MeasurePlan) -> str:
    aim = (
        f"a likelihood ratio of {number(math.exp(goal.log_ratio))} : 1 "
        f"({CORRECTIONS[goal.correction]}) for the effect"
    )
    chance, needed = percent(goal.probability), people(plan.n_if_effect, design, goal.allocation)
    if goal.n and plan.if_effect:
        study = people(goal.n, design, goal.allocation)
        return (
            f"If {size}, a study of {study} reaches {aim} with probability "
            f"{percent(plan.if_effect.strong)}. For {chance} it needs {needed}."
        )
    return f"If {size}, it takes {needed} to reach {aim} with probability {chance}."


def _log_ratio(value: object) -> float:
    if not 0 < (log := values.log_of_ratio(value)) <= math.log(_LARGEST_RATIO):
        raise ValueError("must be above 1 and at most 1e12, such as 10")
    return log


def _allocation(value: object) -> float:
    """The larger group over the smaller."""
    if (log := abs(values.log_of_ratio(value))) > math.log(1000):
        raise ValueError("must be at most 1000:1")
    return float(f"{math.exp(log):.12g}")


def _chance(value: object) -> float:
    if not 0.5 <= (chance := probability(value)) <= 0.999:
        raise ValueError("must be from 0.5 to 0.999")
    return chance


def _study_size(value: object) -> int:
    if not SMALLEST_N <= (n := values.size(value)) <= LARGEST_N:
        raise ValueError(f"must be from {SMALLEST_N} to {LARGEST_N:,}")
    return n
