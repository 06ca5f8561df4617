"""The view of `anova`."""

from itertools import groupby

from evidence.records.anova import Anova
from evidence.records.fields import CORRECTIONS
from evidence.records.notation import number, odds
from evidence.report.blocks import Block, Bullets, Paragraph, table


def anova_view(analysis: Anova) -> list[Block]:
    name = CORRECTIONS[analysis.correction]
    numbers = ("df", "SS", "F", "Partial η²", f"Ratio ({name})")
    columns = [("Source", "l"), *((header, "r") for header in numbers), ("Favours", "l")]
    strata = [list(terms) for _, terms in groupby(analysis.terms, lambda term: term.stratum)]
    rows: list[tuple[object, ...]] = []
    for terms in strata:
        for term in terms:
            ratio = getattr(term.log_lr, analysis.correction)
            side = "too few data" if ratio is None else "effect" if ratio > 0 else "no effect"
            sizes = (number(term.ss, 5), f"{term.f:,.2f}", f"{term.partial_eta_squared:.3f}")
            rows.append((term.term, term.df, *sizes, odds(ratio), side))
        stratum = terms[0].stratum
        error = "Error" if len(strata) == 1 else f"Error ({stratum.removeprefix('within ')})"
        rows.append((error, terms[0].df_error, number(terms[0].ss_error, 5), "", "", "", ""))
    return [
        table(columns, rows),
        Paragraph("Each ratio sets the model with every term against the model without that one."),
        Bullets(analysis.assumptions),
    ]
