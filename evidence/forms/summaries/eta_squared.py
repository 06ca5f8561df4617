"""An effect's η² or partial η², turned back into its F."""

from functools import partial

from evidence.forms.form import Form, Kind
from evidence.forms.given import Derived, Given, UnusableError
from evidence.forms.sheet import Sheet
from evidence.forms.summaries.degrees_of_freedom import error_df
from evidence.forms.summaries.t_and_f import explain_f, from_t_or_f


def _derive(given: Given, field: str) -> Derived:
    if field == "eta_squared":
        if given.design in ("within", "mixed"):
            raise UnusableError(
                field,
                "With repeated measures `eta_squared` does not give the test. Give the F as "
                "`stat`, or `partial_eta_squared`.",
            )
        given.assume("η² is taken to be that of the only factor; with others it understates F.")
    if not (given.has("effect_df") or given.has("direction")):
        raise UnusableError(
            "direction",
            f"`{field}` needs the `direction` of a difference between two conditions, or else "
            "`effect_df`, which is one less than the number of conditions.",
        )
    df1 = given["effect_df"] if given.has("effect_df") else given.filled(1)
    if given.has("direction"):
        given.refuse(df1 > 1, "direction", "An effect with several df has no `direction`.")
    df2, share = error_df(given, field, df1), given[field]
    return from_t_or_f(given, str(given.design), share / (1 - share) * df2 / df1, df1, df2)


def _explain(sheet: Sheet, field: str) -> None:
    result, share = sheet.result, sheet.given[field]
    f = share / (1 - share) * (result.df or 0) / ((result.k2 or 0) - (result.k1 or 0))
    sheet.step("F", f"{{{field}}} / (1 - {{{field}}}) × {{df}} / ({{k2}} - {{k1}})", f)
    explain_f(sheet)


def _form(name: str, field: str, more: str) -> Form:
    return Form(
        name=name,
        kind=Kind.TESTS,
        required=field,
        optional=f"n n1 n2 r effect_df {more}",
        layout=f"{field} design direction | n n1 n2 | effect_df {more}",
        derive=partial(_derive, field=field),
        explain=partial(_explain, field=field),
        ratio_method=f"Values of {name.replace('eta squared', 'η²')} were converted to *F*.",
        examples={
            name.capitalize(): {field: 0.06, "n": 80, "design": "between", "direction": "positive"}
        },
    )


PARTIAL = _form("partial eta squared", "partial_eta_squared", "error_df")
CLASSICAL = _form("eta squared", "eta_squared", "")
