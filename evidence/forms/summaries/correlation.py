"""A correlation with its n."""

from evidence.forms import comparison
from evidence.forms.form import Form
from evidence.forms.given import Derived, Given
from evidence.forms.sheet import Sheet
from evidence.stats import effect_sizes
from evidence.stats.arrays import Floats


def _derive(given: Given) -> Derived:
    given.allow_designs("a correlation", "correlation")
    return from_correlation(given, given["r"], given["n"] - 2, given["n"])


def from_correlation(given: Given, r: Floats, df: Floats, n: Floats) -> Derived:
    given.refuse(df < 1, "n", "A correlation needs an `n` of at least 3.")
    return comparison.of_t("correlation", effect_sizes.t_from_r(r, df), df, n, n)


def explain_correlation(sheet: Sheet, r: float, source: str = "as given") -> None:
    sheet.step("r", source, r)
    comparison.explain_t(sheet, sheet.sign + "{r} × √({df} / (1 - {r}²))")


def _suits(present: frozenset[str], design: str | None) -> bool:
    """Beside the fields of another design, r is the correlation of paired scores."""
    if any(name.startswith(("mean_pre", "mean_post")) for name in present):
        return False
    return design in (None, "correlation") or present <= FORM.fields


FORM: Form = Form(
    name="correlation",
    required="r n",
    suits=_suits,
    derive=_derive,
    explain=lambda sheet: explain_correlation(sheet, sheet.given["r"]),
    examples={"Correlation": {"r": 0.27, "n": 72}},
)
