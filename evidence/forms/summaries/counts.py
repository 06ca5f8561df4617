"""Events out of n in two independent groups."""

import numpy as np

from evidence.forms.form import Form, Kind
from evidence.forms.given import Derived, Given
from evidence.forms.sheet import Sheet
from evidence.records.metrics import LOG_RR, RISK_DIFFERENCE
from evidence.records.results import Calculation
from evidence.stats import effect_sizes, intervals, likelihood

# What counts can be given as, besides a log odds ratio.
COUNT_SIZES = {LOG_RR: effect_sizes.log_risk_ratio, RISK_DIFFERENCE: effect_sizes.risk_difference}


def _derive(given: Given) -> Derived:
    given.allow_designs("counts in two groups", "between")
    table = events1, n1, events2, n2 = [given[f] for f in ("events1", "n1", "events2", "n2")]
    given.refuse(events1 > n1, "events1", "`events1` cannot exceed `n1`.")
    given.refuse(events2 > n2, "events2", "`events2` cannot exceed `n2`.")
    given.assume(
        "A cell is empty, so 0.5 was added to each for the log odds ratio.",
        (events1 % n1 == 0) | (events2 % n2 == 0),
    )
    log_odds, variance = effect_sizes.log_odds_ratio(*table)
    n = given.total_n()
    return {
        "design": "between",
        "n": n,
        "participants": n,
        "k1": 1,
        "k2": 2,
        "n1": n1,
        "mean1": events1 / n1,
        "n2": n2,
        "mean2": events2 / n2,
        "metric": "log-odds",
        "estimate": log_odds,
        "variance": variance,
        "log_lr_none": likelihood.from_counts(*table),
    }


def _explain(sheet: Sheet) -> None:
    events1, n1, events2, n2 = (sheet.given[name] for name in ("events1", "n1", "events2", "n2"))
    sheet.step("p1", "{events1} / {n1}", events1 / n1)
    sheet.step("p2", "{events2} / {n2}", events2 / n2)
    sheet.step("p", "({events1} + {events2}) / {n}", (events1 + events2) / (n1 + n2))
    cells = {
        "a": ("{events1}", events1, "{p1} / {p}"),
        "b": ("{n1} - {events1}", n1 - events1, "(1 - {p1}) / (1 - {p})"),
        "c": ("{events2}", events2, "{p2} / {p}"),
        "e": ("{n2} - {events2}", n2 - events2, "(1 - {p2}) / (1 - {p})"),
    }
    terms = [f"({ratio})^({cell})" for cell, count, ratio in cells.values() if count]
    sheet.add("λ", " × ".join(terms), "log_lr_none")
    empty = len(terms) < len(cells)
    for symbol, (cell, count, _) in cells.items():
        sheet.step(symbol, cell + " + 0.5" * empty, count + 0.5 * empty)
    sheet.add("ln OR", sheet.sign + "ln({a} × {e} / ({b} × {c}))", "estimate")
    sheet.add("var", "1 / {a} + 1 / {b} + 1 / {c} + 1 / {e}", "variance")
    risks = _risks(sheet.result)
    ratio = "ln({a} / ({a} + {b}) / ({c} / ({c} + {e})))"
    sheet.step("ln RR", sheet.sign + ratio, float(risks["log_rr"].estimate))
    difference = "({a} / ({a} + {b}) - {c} / ({c} + {e}))"
    sheet.step("RD", sheet.sign + difference, float(risks["risk_difference"].estimate))


def _risks(result: Calculation) -> dict[str, intervals.Interval]:
    table = [np.array(float(result.input[name])) for name in FORM.needs]
    sign = -1 if result.input.get("reverse") else 1
    sizes = {metric.key.replace("-", "_"): size(*table) for metric, size in COUNT_SIZES.items()}
    return {
        name: intervals.wald(sign * float(y), float(v) ** 0.5) for name, (y, v) in sizes.items()
    }


FORM: Form = Form(
    name="counts",
    kind=Kind.COUNTS,
    required="events1 n1 events2 n2",
    optional="n",
    layout="events1 n1 | events2 n2",
    derive=_derive,
    explain=_explain,
    advice={"metric": "To pool counts as risk ratios, use evidence effect NAME --counts-as."},
    extra_sizes=_risks,
    size_method="Any table of counts with an empty cell had 0.5 added to each cell.",
    examples={"Counts": {"events1": 30, "n1": 80, "events2": 18, "n2": 78}},
)
