"""The view of `plan`."""

import math

from evidence.records.fields import CORRECTIONS
from evidence.records.notation import counted, magnitude, number, people, percent
from evidence.records.plan import Advice, Chances, EValue, FailurePlan, NextStudy, Plan
from evidence.report import parts
from evidence.report.blocks import Block, Heading, Paragraph, View, facts, table
from evidence.report.views.protocol import error_rates

_SOURCES = {
    "stated": "as stated",
    "smallest": "the smallest size of interest",
    "pooled": "the pooled estimate",
}


def plan_view(plan: Plan) -> View:
    summary: list[Block] = []
    if plan.source:
        given = facts(("Size", f"{_size(plan)}, {_SOURCES[plan.source]}"), ("Design", plan.design))
        summary = [given, *parts.notes(*plan.remarks), *_measures(plan)]
    return View(
        title=[Heading(f"Plan for {plan.effect}" if plan.effect else "Plan", 1)],
        lead=_advice(plan.advice) if plan.advice else [Paragraph(plan.sentence, "lead")],
        size=[Heading("One more study, on its own"), Paragraph(plan.sentence)]
        if plan.advice
        else [],
        summary=summary,
        failure=_failure(plan, plan.failure) if plan.failure else [],
        next_study=_next_study(plan, plan.next_study) if plan.next_study else [],
        e_value=_e_value(plan.e_value) if plan.e_value else [],
        left_out=parts.left_out(plan.left_out),
        provenance=[parts.provenance(plan.provenance)] if plan.provenance else [],
    )


def _advice(advice: Advice) -> list[Block]:
    now = f"The evidence now reads “{advice.reading}”. {advice.evidence}"
    going_on = any(not rule.met for rule in advice.stopping)
    blocks: list[Block] = [Paragraph(now, "lead")]
    blocks += [Paragraph(rule.sentence, "lead") for rule in advice.stopping]
    blocks += parts.notes(None if going_on and advice.settled else advice.sentence)
    if advice.deviations:
        blocks += parts.notes(f"The report lists {counted(advice.deviations, 'deviation')}.")
    for rule in advice.stopping:
        if rates := error_rates(rule.settings, exact=rule.exact):
            if rule.void:
                rates = f"Its error rates are no longer assured, because {rule.void}."
            about = f"The rule of “{rule.study}” uses only its own results, and no filter."
            blocks.append(Paragraph(f"{about} {rates}", "note"))
    return blocks


def _people(plan: Plan, n: int | None) -> str:
    assert plan.design
    return people(n, plan.design, plan.allocation)


def _size(plan: Plan) -> str:
    return f"{plan.metric} = {plan.size:.3g}"


def _measures(plan: Plan) -> list[Block]:
    names = {
        "lr": f"Likelihood ratio ({CORRECTIONS[plan.correction]})",
        "bf": "Bayes factor",
        "fixed": "This size against zero",
    }

    def row(name: str, truth: str, n: int | None, chances: Chances | None) -> list[str | None]:
        shares = [None] * 3 if chances is None else map(percent, vars(chances).values())
        return [name, truth, "none" if n is None else f"{n:,}", *shares]

    rows = [
        cells
        for each in plan.measures
        for cells in (
            row(names[each.measure], _size(plan), each.n_if_effect, each.if_effect),
            row("", "no effect", each.n_if_no_effect, each.if_no_effect),
        )
    ]
    columns = [("Measure", "l"), ("If", "l"), ("n needed", "r")]
    columns += [("Strong", "r"), ("Weak", "r"), ("Misleading", "r")]
    group = ", in each group," if plan.allocation == 1 else ", in the smaller group,"
    key = (
        f"n needed{group * (plan.design == 'between')} gives "
        f"{number(plan.ratio)} : 1 for the truth with probability {percent(plan.probability)}; "
        "none means that no n up to ten million does."
    )
    if plan.n:
        key += (
            f" The percentages are for {_people(plan, plan.n)}: that ratio for the truth "
            "(strong), for neither side (weak), or for the wrong side or sign (misleading)."
        )
    return [table(columns, rows), Paragraph(key, "note")]


def _failure(plan: Plan, failure: FailurePlan) -> list[Block]:
    aim = f"{number(plan.ratio)} : 1 for failure to replicate {plan.metric} = {failure.size:.3g}"
    if failure.against == "originals":
        aim += " (the original, allowing for its error)"
    chance = percent(plan.probability)
    if failure.n_needed is None and failure.against == "originals":
        text = (
            f"Even if there is no effect, no study reaches {aim} with probability {chance}: the "
            "original is too imprecise to be contradicted that firmly."
        )
    else:
        needed = _people(plan, failure.n_needed)
        text = f"If there is no effect, it takes {needed} to reach {aim} with probability {chance}."
    if plan.n and failure.probability is not None:
        text += f" With {_people(plan, plan.n)} it is {percent(failure.probability)}."
    return [Heading("Failure to replicate"), Paragraph(text)]


def _next_study(plan: Plan, study: NextStudy) -> list[Block]:
    rows = [
        (reading + " (as now)" * (reading == study.reading_now), percent(share))
        for reading, share in sorted(study.readings.items(), key=lambda item: -item[1])
        if share or reading == study.reading_now
    ]
    return [
        Heading(f"The reading after one more preregistered study of {_people(plan, plan.n)}"),
        table([("Reading", "l"), ("Probability", "r")], rows),
        Paragraph(
            f"It would read as an effect, by {number(plan.ratio)} : 1 or more, with probability "
            f"{percent(study.for_effect)}, and as no effect with {percent(study.for_no_effect)}. "
            "This forecast rests on the evidence so far, allowing for selective reporting and for "
            "there being no effect, and not on the planned effect size."
        ),
    ]


def _e_value(found: EValue) -> list[Block]:
    size = f"d = {found.size:g}" if found.standardised else f"{found.size:g} in raw units"
    text = f"No result can be tested at the smallest size of interest, {size}, yet."
    if found.log_e is not None:
        text = (
            f"At the smallest size of interest, {size}, e = {magnitude(found.log_e)} from "
            f"{counted(found.samples, 'sample')}. "
        )
        text += (
            f"With no effect, the chance of ever reaching that is at most "
            f"{magnitude(-found.log_e)}, however often the lab looks."
            if found.log_e > math.log(1.05)
            else "That is no evidence against the null; 20 would reject it at the 5% level."
        )
        text += " Some results count by a normal approximation." * (not found.exact)
    when = f"The size was set on {found.set_on} (entry {found.set_in_entry}), "
    if found.set_in_advance:
        when += "before any of the results came in."
    else:
        earlier = counted(found.samples - found.samples_since, "sample")
        when += f"after {earlier} had come in, so the guarantee does not cover this e-value. "
        when += (
            "It will cover that of later samples."
            if found.log_e_since is None
            else f"It covers e = {magnitude(found.log_e_since)}, from the "
            f"{counted(found.samples_since, 'sample')} since."
        )
    return [Heading("E-value"), Paragraph(text), Paragraph(when)]
