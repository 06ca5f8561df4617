"""`plan`: how large the next study must be, and what it is likely to show."""

from evidence.analysis.holdings import PRIOR_COLUMNS, load
from evidence.analysis.plan import e_values
from evidence.analysis.plan.forecast import Goal, make_plan
from evidence.analysis.plan.target import Stated, target_of
from evidence.analysis.samples import count_samples
from evidence.errors import InputError
from evidence.records.filters import Scope
from evidence.records.plan import Plan
from evidence.store.access import Store


def plan(
    store: Store,
    effect: str | None,
    d: float | str | None,
    dz: float | str | None,
    r: float | str | None,
    design: str | None,
    ratio: float | str,
    probability: float | str,
    n: int | str | None,
    scope: Scope,
) -> Plan:
    """The n that reaches `ratio` with this `probability`, and what a study of `n` would show."""
    goal = Goal.of(ratio, probability, n, scope.correction)
    stated = Stated.of(d, dz, r, design)
    if effect is None:
        if scope.filters or scope.as_of is not None:
            raise InputError("Filters and `as_of` need the name of an effect.")
        return make_plan(goal, target_of(stated, None))
    with store.reading(scope.as_of) as snapshot:
        samples = count_samples(load(snapshot, str(effect), scope, PRIOR_COLUMNS))
        e_value = e_values.e_value(snapshot, samples)
    return make_plan(goal, target_of(stated, samples), samples, e_value)
