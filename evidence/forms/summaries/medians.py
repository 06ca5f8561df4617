"""Two independent groups, each with its n and median, and its quartiles, its range or both."""

from collections.abc import Callable
from itertools import pairwise
from typing import Any

import numpy as np

from evidence.forms.form import Form, Kind
from evidence.forms.given import Derived, Given, UnusableError
from evidence.forms.sheet import Sheet
from evidence.forms.summaries import two_groups
from evidence.stats import medians

_FEWEST = 5
_RANGE_SD = "({max#} - {min#}) / (2 × Φ⁻¹(({n#} - 0.375) / ({n#} + 0.25)))"
_QUARTILE_SD = "({q3_#} - {q1_#}) / (2 × Φ⁻¹((0.75 × {n#} - 0.125) / ({n#} + 0.25)))"
_MIDRANGE = "(({min#} + {max#}) / 2 - {median#})"
_MIDHINGE = "(({q1_#} + {q3_#}) / 2 - {median#})"
# By the numbers given, in rising order: their function, and its formulas for the mean and SD.
_METHODS: dict[str, tuple[Callable[..., medians.Normal], str, str]] = {
    "q1_# median# q3_#": (
        medians.from_quartiles,
        "(0.7 + 0.39 / {n#}) × " + _MIDHINGE,
        _QUARTILE_SD,
    ),
    "min# median# max#": (medians.from_range, "4 / (4 + {n#}^0.75) × " + _MIDRANGE, _RANGE_SD),
    "min# q1_# median# q3_# max#": (
        medians.from_five,
        f"2.2 / (2.2 + {{n#}}^0.75) × {_MIDRANGE} + (0.7 - 0.72 / {{n#}}^0.55) × {_MIDHINGE}",
        f"({_RANGE_SD} + 0.07 × {{n#}}^0.6 × {_QUARTILE_SD}) / (1 + 0.07 × {{n#}}^0.6)",
    ),
}


def _derive(given: Given) -> Derived:
    given.allow_designs("two groups' medians", "between")
    given.assume("The means and SDs are estimated from the medians, as for normal scores.")
    return two_groups.from_means(given, *_mean_and_sd(given, "1"), *_mean_and_sd(given, "2"))


def _numbers(present: Any, group: str) -> str:
    """Which of a group's five numbers are present, as a key of `_METHODS`."""
    five = ("min#", "q1_#", "median#", "q3_#", "max#")
    return " ".join(name for name in five if name.replace("#", group) in present)


def _mean_and_sd(given: Given, group: str) -> tuple[Any, Any]:
    numbers = _numbers(given.present, group)
    if numbers not in _METHODS:
        needs = "`median#` needs its quartiles (`q1_#`, `q3_#`), range (`min#`, `max#`) or both."
        raise UnusableError(f"median{group}", needs.replace("#", group))
    names, n = numbers.replace("#", group).split(), given[f"n{group}"]
    given.refuse(n < _FEWEST, f"n{group}", f"A median needs an `n{group}` of at least {_FEWEST}.")
    for lower, upper in pairwise(names):
        given.refuse(given[lower] > given[upper], lower, f"`{lower}` cannot exceed `{upper}`.")
    first, last = names[0], names[-1]
    message = f"`{first}` and `{last}` are equal, so they give no SD."
    given.refuse(np.equal(given[first], given[last]), first, message)
    found = _METHODS[numbers][0](*map(given.__getitem__, names), n)
    given.assume(
        f"Group {group} looks skewed, so its estimated mean and SD may be well off. Compare the "
        "pool with and without this result.",
        found.skewed,
    )
    return found.mean, found.sd


def _explain(sheet: Sheet) -> None:
    for group, condition in zip("12", sheet.result.conditions, strict=True):
        _, shift, sd = _METHODS[_numbers(sheet.given, group)]
        sheet.step(f"mean{group}", ("{median#} + " + shift).replace("#", group), condition.mean)
        sheet.step(f"sd{group}", sd.replace("#", group), condition.sd or 0)
    two_groups.FORM.explain(sheet)


_TREATED = {"n1": 40, "q1_1": 12, "median1": 15, "q3_1": 20}
FORM = Form(
    name="medians",
    kind=Kind.MEANS,
    required="n1 median1 n2 median2",
    optional="n q1_1 q3_1 min1 max1 q1_2 q3_2 min2 max2",
    layout="median1 q1_1 q3_1 | n1 min1 max1 | median2 q1_2 q3_2 | n2 min2 max2",
    derive=_derive,
    explain=_explain,
    size_method="Where medians were reported, the means (Luo et al., 2018) and standard "
    "deviations (Wan et al., 2014; Shi et al., 2020) were estimated from them and from the "
    "quartiles or range.",
    examples={"Medians": _TREATED | {"n2": 38, "q1_2": 9, "median2": 13, "q3_2": 17}},
)
