"""One mean with its n and SD, against a null value."""

from evidence.forms import comparison
from evidence.forms.form import Form, Kind
from evidence.forms.given import Derived, Given
from evidence.forms.sheet import Sheet


def _derive(given: Given) -> Derived:
    design = given.allow_designs("one mean", "one-sample", "within")
    n, sd = given["n"], given["sd"]
    given.refuse(n < 2, "n", "`n` must be at least 2 to estimate an SD.")
    difference = given["mean"] - (given["null"] if given.has("null") else 0)
    derived = comparison.of_means(design, difference, (n - 1) * sd**2, n - 1, n, n)
    return {**derived, "n1": n, "mean1": given["mean"], "sd1": sd}


def _explain(sheet: Sheet) -> None:
    sheet.values.setdefault("null", "0")
    comparison.explain_means(sheet, "{mean} - {null}", "{df} × {sd}²")


FORM = Form(
    name="one sample",
    kind=Kind.MEANS,
    required="n mean sd",
    optional="null",
    derive=_derive,
    explain=_explain,
    examples={"One sample": {"n": 50, "mean": 53.1, "sd": 12.0, "null": 50}},
)
