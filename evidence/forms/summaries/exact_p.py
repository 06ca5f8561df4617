"""An exact two-sided p with its n and direction, turned back into its t."""

from scipy.special import betainccinv, betaincinv

from evidence.forms import comparison
from evidence.forms.form import Form, Kind
from evidence.forms.given import Derived, Given
from evidence.forms.sheet import Sheet
from evidence.forms.summaries.degrees_of_freedom import error_df
from evidence.forms.summaries.t_and_f import from_t_or_f


def _derive(given: Given) -> Derived:
    one, p = given.filled(1), given["exact_p"]
    df = error_df(given, "exact_p", one)
    given.assume("The p is taken to be that of a two-sided t test. Double a one-sided one.")
    f = df * betainccinv(0.5, df / 2, p) / betaincinv(df / 2, 0.5, p)
    return from_t_or_f(given, str(given.design), f, one, df)


def _explain(sheet: Sheet) -> None:
    comparison.explain_t(sheet, "the t whose two-sided p is exact_p, with the result's sign")


FORM = Form(
    name="exact p",
    kind=Kind.TESTS,
    required="exact_p direction",
    optional="n n1 n2 r",
    layout="exact_p design direction | n n1 n2",
    advice={"direction": "A p does not tell which way the difference went."},
    derive=_derive,
    explain=_explain,
    ratio_method="Exact *p* values were converted to *t*, as two-sided tests.",
    examples={"Exact p": {"exact_p": 0.03, "n": 60, "design": "between", "direction": "positive"}},
)
