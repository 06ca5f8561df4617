"""How each stored number of a result came about: its form's lines, and those that all share."""

import math

from evidence.forms.catalogue import form_named
from evidence.forms.sheet import Sheet
from evidence.records.results import Calculation, Working


def working(result: Calculation) -> tuple[Working, ...]:
    sheet = Sheet(result)
    form = form_named(result.form)
    if result.log_lr.none is None:  # a published ratio, or a proportion, which has none
        form.explain(sheet)
        return tuple(sheet.lines)
    _counts(sheet)
    form.explain(sheet)
    _corrections(sheet)
    if result.t is not None:
        form.explain_size(sheet)
    if found := result.bayes:
        size = "δ" if found.prior == "cauchy" else "ρ"
        prior = f"Cauchy(0, {found.scale:.4g})"
        if found.prior == "beta":
            prior = f"beta({1 / found.scale:.4g}, {1 / found.scale:.4g}) stretched over (-1, 1)"
        how = f"the density of t averaged over {size} ~ {prior}, over its density at {size} = 0"
        sheet.add("BF10", how, "log_bf")
    return tuple(sheet.lines)


def _counts(sheet: Sheet) -> None:
    result, given = sheet.result, sheet.given
    sheet.add("N", "participants", "participants")
    welch = (result.df or 0) % 1
    if welch and result.participants is None:
        sheet.step("N", "the fewest participants that these df allow", math.ceil(result.n or 0))
    repeated = result.design in ("within", "mixed") and result.n != result.participants
    counted = "independent observations" + " in the error stratum" * repeated
    sheet.add("n", "the df + 2" if welch else counted, "n")
    sheet.add("k1", "parameters of model 1", "k1")
    sheet.add("k2", "parameters of model 2", "k2")
    df = "within cells" if "error_ss" in given and result.t is not None else "{n} - {k2} + 1"
    sheet.add("df", "as reported" if welch else df, "df")
    m, n1, n2 = result.n_effective or 0, given.get("n1"), given.get("n2")
    how = "the effective n of the difference in the fitted design"
    if result.t is None and result.metric:  # A size that comes from no t has its own m.
        return
    if result.design != "between":
        how = "{N}" if m == result.participants else how
    elif n1 and n2:
        how = "{n1} × {n2} / ({n1} + {n2})" if math.isclose(m, n1 * n2 / (n1 + n2)) else how
    elif math.isclose(4 * m, result.participants or math.ceil(result.n or 0)):
        how = "{N} / 4"
    sheet.add("m", how, "n_effective")


def _corrections(sheet: Sheet) -> None:
    aic = "{λ} × exp({k1} - {k2})"
    aicc = "{λ} × exp({k1} × {n} / ({n} - {k1} - 1) - {k2} × {n} / ({n} - {k2} - 1))"
    sheet.add("AIC", aic, "log_lr_aic")
    sheet.add("AICc", aic if sheet.result.n is None else aicc, "log_lr_aicc")
    sheet.add("BIC", "{λ} × {n}^(({k1} - {k2}) / 2)", "log_lr_bic")
    sheet.add("MDL", "{λ} × ({n} / (2 × π))^(({k1} - {k2}) / 2) × {C}", "log_lr_mdl")
