"""Views of one result: `calc`, `log` and `show`."""

import math

from evidence.options import with_flags
from evidence.records.attrition import Attrition
from evidence.records.contents import Logged
from evidence.records.metrics import METRICS, written_as
from evidence.records.notation import (
    counted,
    favouring,
    listed,
    magnitude,
    most_decimals,
    number,
    odds,
    sides,
    size,
    to_decimals,
)
from evidence.records.report import Report
from evidence.records.results import BayesFactors, Calculation, Result, Size
from evidence.report import parts
from evidence.report.blocks import Block, Bullets, Facts, Heading, Paragraph, View, facts, table
from evidence.report.views.exclusions import in_a_line
from evidence.report.views.report import marking_hint
from evidence.stats.pooling import wald_interval

_RATIOS = {"none": "Uncorrected", "aic": "AIC", "aicc": "AICc", "bic": "BIC", "mdl": "MDL"}
_UPDATES = _RATIOS | {"lr": "The ratio", "bf": "Bayes factor"}
_UPDATES |= {"bf_positive": "Bayes factor, positive", "bf_negative": "Bayes factor, negative"}
_SIZES = {
    "difference": "raw difference",
    "d": "Cohen's d",
    "g": "Hedges' g",
    "glass_d": "Glass's d (SD of group 2)",
    "d_z": "d_z",
    "g_z": "g_z (d_z without its bias)",
    "g_av": "g on the raw-score scale",
    "r": "r",
    "partial_r": "partial r",
    "beta": "standardised β",
    "partial_eta_squared": "partial η²",
    "log_odds": "log odds ratio",
    "odds_ratio": "odds ratio",
    "log_rr": "log risk ratio",
    "risk_ratio": "risk ratio",
    "log_hr": "log hazard ratio",
    "hazard_ratio": "hazard ratio",
    "risk_difference": "risk difference",
    "change": "change in pretest SDs",
    "proportion": "proportion",
    "logit": "logit",
    "log_ratio": "log ratio",
    "ratio": "ratio",
}
_DETAILS = {
    "file": "File",
    "sheet": "Sheet",
    "sha256": "SHA-256",
    "model1": "Model 1",
    "model2": "Model 2",
    "stratum": "Error stratum",
    "rows_used": "Rows used",
    "rows_dropped": "Rows dropped",
}
_BAR = 40


def calculation_view(result: Calculation) -> list[Block]:
    assumed: list[Block] = [Heading("Assumed"), Bullets(result.assumptions)]
    return [
        *_ratios(result),
        *parts.notes(result.p_mismatch, with_flags(result.details.get("question", ""), ["model1"])),
        *_table_input(result),
        *_sizes(result),
        *_curve(result),
        *_posteriors(result),
        *_working(result),
        *(assumed if result.assumptions else []),
    ]


def result_view(result: Result) -> View:
    row = f", row {result.source_row}" if result.source_row else ""
    described = facts(
        ("Effect", result.effect),
        ("Sample", result.sample if result.sample != result.study else None),
        *(
            (name.capitalize(), getattr(result, name))
            for name in (
                *("outcome", "role", "primary", "date", "lab", "citation"),
                *("preregistered", "published", "unselected", "notes"),
            )
        ),
        *result.moderators.items(),
        ("Imported from", result.source and result.source + row),
        ("Last changed in", f"entry {result.entry}"),
        ("Input", _as_entered(result)),
    )
    title = f"Result {result.id}: {result.study}" + " (retracted)" * result.retracted
    return View(title=[Heading(title, 1)], body=[described, *calculation_view(result)])


def logged_view(logged: Logged) -> list[Block]:
    done = f'Logged result {logged.id}: "{logged.study}" on "{logged.effect}".'
    if not logged.added:
        done = f"Nothing was added: the ledger holds this already, as result {logged.id}."
        done += " It is retracted, and counts only if it is restored." * logged.retracted
    return [
        *parts.notes(logged.created_ledger and f"Created the ledger {logged.created_ledger}."),
        Paragraph(
            " ".join([done, *logged.remarks]),
            terminal=f"To do so, use evidence restore {logged.id}." * logged.retracted,
        ),
        *calculation_view(logged),
        *movement(logged.before, logged.after),
    ]


def movement(before: Report | None, after: Report) -> list[Block]:
    states = {"Before": before, "Now": after}
    shown = {when: _state(report) for when, report in states.items() if report}
    measures = ("Samples", "Multiplied ratio", "Pooled Bayes factor", "Adjusted Bayes factor")
    rows = [row for row in zip(measures, *shown.values(), strict=True) if any(row[1:])]
    return [
        Heading(f"All the evidence on {after.effect}"),
        table([(header, "l") for header in ("", *shown)], rows),
        Paragraph(after.sentence, "lead"),
        *marking_hint(after),
    ]


def _state(report: Report) -> tuple[object, ...]:
    product = None if report.log_lr is None else favouring(report.log_lr, *sides(report.rivals))
    factors = (report.log_bf, report.log_bf_adjusted)
    return report.samples, product, *(None if x is None else favouring(x) for x in factors)


def _as_entered(result: Calculation) -> str:
    cells = facts(*result.details.get("entered", result.input).items()).items
    given = ", ".join(value if name == "stat" else f"{name} = {value}" for name, value in cells)
    return given if result.details else f"{result.form}: {given}"


def _ratios(result: Calculation) -> list[Block]:
    ratios = {name: log for name, log in vars(result.log_lr).items() if log is not None}
    if not ratios:
        return [Paragraph("A single proportion compares nothing, so it has no ratio.", "lead")]
    if "none" not in ratios:
        return [Paragraph(f"Likelihood ratio: {favouring(ratios['aicc'])}, as published.", "lead")]
    if result.n is None:
        del ratios["aicc"]
    leading = "aicc" if "aicc" in ratios else "aic"
    why = "; n is unknown" if result.n is None else "; n is too small for AICc"
    models = sides(result.compares_rivals)
    lead = favouring(ratios.pop(leading), *models)
    others = [(_RATIOS[name], favouring(log, *models)) for name, log in ratios.items()]
    observations = "" if result.n is None else f"{counted(result.n, 'observation')}; "
    if result.df and result.df % 1:
        observations = f"a test with {result.df:g} df; "
    return [
        Paragraph(
            f"Likelihood ratio: {lead} ({_RATIOS[leading]}{why * (leading == 'aic')}).", "lead"
        ),
        facts(
            *others,
            *_bayes_factors(result.bayes),
            ("Rests on", f"{observations}models of {result.k1} and {result.k2} parameters"),
        ),
    ]


def _bayes_factors(found: BayesFactors | None) -> list[tuple[str, str]]:
    if found is None:
        return []
    prior = "Cauchy scale" if found.prior == "cauchy" else "beta prior of width"
    both = f"BF10 = {magnitude(found.log_bf10)}, BF01 = {magnitude(found.log_bf01)}"
    lines = [("Bayes factor", f"{favouring(found.log_bf10)}: {both}; {prior} {found.scale:.3g}")]
    if found.log_bf_positive is not None and found.log_bf_negative is not None:
        sides = (
            f"BF+0 = {magnitude(found.log_bf_positive)} for a positive effect, "
            f"BF-0 = {magnitude(found.log_bf_negative)} for a negative"
        )
        lines.append(("One-sided", sides))
    return lines


def _table_input(result: Calculation) -> list[Block]:
    """What a table form was reduced from. A summary's conditions are its own input."""
    details = result.details
    if not details:
        return []
    fits = (("model1", result.sse1, result.k1), ("model2", result.sse2, result.k2))
    shown = dict(details) | {
        key: f"{details[key]} (SSE {number(sse, 6)}, k = {k})"
        for key, sse, k in fits
        if key in details
    }
    counts = Attrition.of("", details)
    described = [(label, shown.get(key)) for key, label in _DETAILS.items()]
    blocks: list[Block] = [facts(*described, ("Participants", counts and in_a_line(counts)))]
    if result.working and isinstance(rows := details.get("rows"), list):
        columns = [("Source", "l"), ("df", "r"), ("SS", "r")]
        blocks.append(table(columns, [(r["source"], r["df"], number(r["ss"], 6)) for r in rows]))
    columns = [("Condition", "l"), *((h, "r") for h in ("n", "Mean", "SD", "Model 1", "Model 2"))]
    cells = [(c.name, c.n, *map(number, (c.mean, c.sd, c.fit1, c.fit2))) for c in result.conditions]
    if isinstance(lone := details.get("lone_cells"), list):
        cells += [(name, 1, *[number(None)] * 4) for name in lone]
    return [*blocks, table(columns, cells)] if cells else blocks


def _interval_in_a_pool(result: Calculation) -> list[Block]:
    """Said where the table's interval is an exact one, which a forest plot does not show."""
    if not (result.metric and result.variance) or result.estimate is None:
        return []
    metric, ends = METRICS[result.metric], wald_interval(result.estimate, result.variance**0.5)
    read = [metric.back(end) for end in ends]
    exact = [each.ci for each in result.sizes.values() if each.ci]
    if not exact or any(math.dist(ci, read) < 1e-6 * (read[1] - read[0]) for ci in exact):
        return []
    text = (
        "Pools and forest plots take the estimate ±1.96 SE, which differs a little from the "
        f"interval above: {metric.phrase(result.estimate, *ends)}."
    )
    return [Paragraph(text, "note")]


def _sizes(result: Calculation) -> list[Block]:
    sizes = dict(result.sizes)
    names = dict(_SIZES)
    if "r" in sizes and sizes.get("beta") == sizes["r"]:
        del sizes["beta"]
        names["r"] = "r, and standardised β"
    if result.design == "correlation":
        names["difference"] = "slope"
    elif result.design == "one-sample":
        names |= {"d_z": "Cohen's d (d_z)", "g_z": "Hedges' g (g_z)"}

    values = {name: (each.estimate, *(each.ci or ())) for name, each in sizes.items()}
    written = {
        name: written_as(name.replace("_", " "), each.estimate, *each.ci)
        if each.ci
        else [size(each.estimate)]
        for name, each in sizes.items()
    }
    # A raw difference may need many decimals, which the other sizes do not.
    decimals = min(most_decimals(written.values()), 3)

    def row(name: str, each: Size) -> tuple[str, str, str]:
        estimate, *ends = to_decimals(values[name], written[name], decimals)
        source = each.converted_from and each.converted_from.replace("_", " ")
        label = names[name] + (f", converted from {source}" if source else "")
        return label, estimate, f"[{', '.join(ends)}]" if ends else ""

    columns = [("Effect size", "l"), ("Estimate", "r"), ("95% interval", "r")]
    blocks: list[Block] = [table(columns, map(row, sizes, sizes.values()))] if sizes else []
    blocks += _interval_in_a_pool(result)
    if result.metric is None and not result.details and result.design != "multilevel":
        blocks.append(Paragraph(_why_not_pooled(result), "note"))
    return blocks


def _why_not_pooled(result: Calculation) -> str:
    lack = "This result has a ratio but no signed effect size to pool"
    if result.compares_rivals:
        return f"{lack}, as model 2 is not model 1 with an effect added."
    df = (result.k2 or 0) - (result.k1 or 0)
    if df > 1:
        return f"{lack}, as the models differ by {df} df."
    missing = [name for name in ("direction", "design") if name not in result.input]
    unsigned = df == 1 and result.t is None and missing
    return f"{lack}. For one, give its {listed(missing)}." if unsigned else f"{lack}."


def _curve(result: Calculation) -> list[Block]:
    if (curve := result.curve) is None:
        return []
    name = "d" if curve.metric == "d" else _SIZES[curve.metric]
    name = "partial r" if "partial_r" in result.sizes and name == "r" else name
    precision = (curve.support_8[1] - curve.support_8[0]) / 4
    narrow, wide = (
        f"[{size(low, precision)}, {size(high, precision)}]"
        for low, high in (curve.support_8, curve.support_32)
    )
    best = size(curve.best, precision)
    blocks: list[Block] = [
        Paragraph(f"Support for {name}: best at {best}, 1/8 interval {narrow}, 1/32 {wide}.")
    ]
    if curve.sizes:
        rows = [
            (size(at, precision / 4), f"{height:.3f}", "#" * round(_BAR * height))
            for at, height in zip(curve.sizes, curve.likelihoods, strict=True)
        ]
        blocks.append(table([(name, "r"), ("Relative likelihood", "r"), ("", "l")], rows))
    return blocks


def _posteriors(result: Calculation) -> list[Block]:
    if not result.posteriors:
        return []
    first = next(iter(result.posteriors.values()))
    rows = [("Before", "", odds(first.log_prior_odds), _probability(first.log_prior_odds))]
    rows += [
        (
            _UPDATES[name],
            odds(each.log_odds - each.log_prior_odds),
            odds(each.log_odds),
            _probability(each.log_odds),
        )
        for name, each in result.posteriors.items()
    ]
    claim = "model 2" if result.compares_rivals else "the effect"
    columns = [("Updated by", "l"), ("Ratio", "r"), (f"Odds of {claim}", "r")]
    return [table([*columns, ("Probability", "r")], rows)]


def _probability(log_odds: float) -> str:
    if abs(log_odds) > 9:
        return "> 0.9999" if log_odds > 0 else magnitude(log_odds)
    return f"{1 / (1 + math.exp(-log_odds)):.4f}"


def _working(result: Calculation) -> list[Block]:
    lines = []
    for step in result.working:
        if step.filled is None:
            lines.append((step.symbol, f"= {step.result}: {step.formula}"))
        elif step.filled.strip("()") == step.result:
            lines.append((step.symbol, f"= {step.formula} = {step.result}"))
        else:
            lines += [(step.symbol, f"= {step.formula}"), ("", f"= {step.filled} = {step.result}")]
    return [Heading("Working"), Facts(lines)] if lines else []
