"""Two independent groups, each with its n, mean and SD."""

from evidence.forms import comparison
from evidence.forms.form import Form, Kind
from evidence.forms.given import Derived, Given
from evidence.forms.sheet import Sheet
from evidence.records.results import Calculation
from evidence.stats import effect_sizes, intervals
from evidence.stats.arrays import Floats


def _derive(given: Given) -> Derived:
    given.allow_designs("two groups' means", "between")
    return from_means(given, *(given[name] for name in ("mean1", "sd1", "mean2", "sd2")))


def from_means(given: Given, mean1: Floats, sd1: Floats, mean2: Floats, sd2: Floats) -> Derived:
    n1, n2, n = given["n1"], given["n2"], given.total_n()
    sse = (n1 - 1) * sd1**2 + (n2 - 1) * sd2**2
    given.refuse(n < 3, "n1", "`n1` and `n2` must add up to at least 3 to estimate an SD.")
    given.refuse(
        sse == 0,
        "sd1",
        "`sd1` and `sd2` leave no variation within the groups, so the ratio would be infinite.",
    )
    difference = mean1 - mean2
    return {
        **comparison.of_means(
            "between", difference, sse, n - 2, effect_sizes.effective_n(n1, n2), n
        ),
        "n1": n1,
        "mean1": mean1,
        "sd1": sd1,
        "n2": n2,
        "mean2": mean2,
        "sd2": sd2,
        # Pooling in raw units does not assume equal variances (metafor's MD).
        "difference_variance": sd1**2 / n1 + sd2**2 / n2,
    }


def _explain(sheet: Sheet) -> None:
    sse = "({n1} - 1) × {sd1}² + ({n2} - 1) × {sd2}²"
    comparison.explain_means(sheet, "{mean1} - {mean2}", sse, "{sd1}² / {n1} + {sd2}² / {n2}")


def _glass(result: Calculation) -> dict[str, intervals.Interval]:
    sd1, n1, sd2, n2 = (result.input[name] for name in ("sd1", "n1", "sd2", "n2"))
    # A control SD that is next to nothing gives no usable unit.
    if n2 < 2 or sd2 < 1e-9 * sd1:
        return {}
    return {"glass_d": intervals.glass_d(result.difference or 0, sd1, n1, sd2, n2)}


_STUDY = {"date": 2019, "role": "original", "preregistered": "no"}
_GROUPS = {"n1": 20, "mean1": 21.2, "sd1": 3.7, "n2": 20, "mean2": 20.0, "sd2": 3.6}
FORM = Form(
    name="two groups",
    kind=Kind.MEANS,
    required="n1 mean1 sd1 n2 mean2 sd2",
    optional="n",
    layout="n1 mean1 sd1 | n2 mean2 sd2",
    suits=lambda present, design: design != "within",
    derive=_derive,
    explain=_explain,
    extra_sizes=_glass,
    examples={"Two groups": _STUDY | _GROUPS},
)
