"""The views of `replicate`: one effect, and the scoreboard."""

from evidence.analysis.deviations import remark
from evidence.records.metrics import METRICS
from evidence.records.notation import (
    counted,
    favouring,
    listed,
    magnitude,
    number,
    odds,
    p_phrase,
    size,
    sizes,
)
from evidence.records.replication import (
    Agreement,
    Attempt,
    Measures,
    Overall,
    Prior,
    Replication,
    Scoreboard,
)
from evidence.report import parts
from evidence.report.blocks import Block, Heading, Paragraph, View, facts, table
from evidence.report.views.protocol import deviations

_MOST_NAMED = 8


def replication_view(result: Replication) -> View:
    prior, overall = result.prior, result.overall
    columns = [("Study", "l"), (METRICS[prior.metric].name, "r"), ("Direction", "r")]
    columns += [
        ("Different size", "r"),
        ("With both errors", "r"),
        (f"{'Stated' if prior.se is None else 'Original'} against null", "r"),
    ]
    attempts: list[Attempt] = [*result.studies, *([overall] if overall else [])]
    written = sizes([(each.estimate, each.se) for each in attempts])
    names = (s.study + " *" * (s.role == "original") for s in result.studies)
    rows = list(map(_row, names, written, result.studies))
    if overall and len(rows) > 1:
        rows.append(_row("Overall", written[-1], overall, exact=prior.se is None))
    key = _key(prior, pooled=bool(overall and overall.samples > 1))
    key += " * An original, which is no part of the overall result." * any(
        study.role == "original" for study in result.studies
    )
    tested: list[Block] = [Heading("Each sample"), table(columns, rows), Paragraph(key, "note")]
    return View(
        title=[Heading(result.effect, 1)],
        lead=[Paragraph(result.sentence, "lead"), *parts.notes(remark(result.deviations))],
        body=[
            facts(
                ("Stated size" if prior.se is None else "Original size", _prior(prior)),
                ("Replication size", overall and _found(overall)),
            ),
            *(_measures(result.measures) if result.measures else []),
            *(tested if rows else []),
            *deviations(result.deviations),
            *parts.left_out(result.left_out),
        ],
        provenance=[parts.provenance(result.provenance)],
    )


def _key(prior: Prior, *, pooled: bool) -> str:
    if prior.se is None:
        return (
            "Different size: 10:1 favours a size other than the stated one, and is a failure to "
            "replicate unless the direction is larger. Stated against null: 10:1 favours the "
            "stated size, and 1:10 no effect."
            + " Overall, the first tests the pooled estimate, corrected by AIC, and the second is "
            "the product of the samples' ratios." * pooled
        )
    return (
        "With both errors: 10:1 favours a size other than the original, allowing for the error in "
        "both, corrected by AIC; from 3:1 that is a failure to replicate, unless the direction is "
        "larger. The other two take the original size as exact, and so decide nothing. Different "
        "size: 10:1 favours another size. Original against null: 10:1 favours the original size, "
        "and 1:10 no effect."
    )


def _with_se(estimate: float, se: float) -> str:
    return f"{size(estimate, se)} (SE {size(se, se)})"


def _found(overall: Overall) -> str:
    name, basis = METRICS[overall.pooled.metric].name, counted(overall.samples, "sample")
    return f"{name} = {_with_se(overall.estimate, overall.se)}, from {basis}"


def _prior(prior: Prior) -> str:
    name = METRICS[prior.metric].name
    if prior.se is not None:
        return f"{name} = {_with_se(prior.estimate, prior.se)}, from {listed(list(prior.studies))}"
    on_scale = f"{name} = {number(prior.estimate, 3)}"
    if prior.stated == prior.estimate:
        return on_scale
    stated = "r" if prior.source == "raw" else "d"
    return f"{on_scale}, from the stated {stated} = {number(prior.stated)}"


def _row(name: str, estimate: str, attempt: Attempt, *, exact: bool = True) -> tuple[str, ...]:
    """Without `exact`, the ratios that take the prior as exact are left blank.

    Over many samples they grow without limit, however uncertain the original is.
    """
    ratios = [attempt.log_lr, attempt.log_lr_both_errors, attempt.log_lr_prior_vs_null]
    if not exact:
        ratios = [None, attempt.log_lr_both_errors, None]
    return (name, estimate, attempt.direction, *map(odds, ratios))


def _measures(found: Measures) -> list[Block]:
    def ratio(log: float | None, pro: str, con: str = "no effect") -> str | None:
        return None if log is None else favouring(log, pro, con)

    low, high, detectable = (
        _as_read(found, value)
        for value in (found.prediction_low, found.prediction_high, found.detectable_size)
    )
    rows = [
        (
            "Failure ratio",
            "Do the two sizes differ, given the error in both?",
            ratio(found.log_lr_both_errors, "a difference", "one size"),
        ),
        (
            "Replication BF",
            "Which predicted the new data better: the original's estimate, or no effect?",
            ratio(found.log_bf_replication, "the original"),
        ),
        (
            "The same, from t",
            "As above, exact, if all samples share one size.",
            ratio(found.log_bf_replication_from_t, "the original"),
        ),
        (
            "Common-effect BF",
            "Taking old and new together, is there one effect?",
            ratio(found.log_bf_common, "an effect"),
        ),
        (
            "The same, one-sided",
            "Is there one effect, of the original's sign?",
            ratio(found.log_bf_common_one_sided, "an effect"),
        ),
        (
            "Small telescopes",
            "Is the effect too small for the original to have detected "
            f"({METRICS[found.metric].shown} = {detectable}, at 1/3 power)?",
            _answer(found.small_telescopes_p, 0.05, "not clearly"),
        ),
        (
            "Prediction interval",
            "Is the new estimate where the original predicts?",
            f"{'yes, in' if found.within_prediction else 'no, outside'} [{low}, {high}]",
        ),
        (
            "P_orig",
            "Is the original an outlier among the replications, given how they vary?",
            _answer(found.p_orig, 0.05, "not clearly"),
        ),
        (
            "Sceptical p",
            "Would the new data convince someone who just doubted the original (p < .025)?",
            _answer(found.sceptical_p, 0.025, "no"),
        ),
        (
            "Shrinkage",
            "How much of the original's size was lost?",
            None if found.shrinkage is None else _shrinkage(found.shrinkage),
        ),
    ]
    columns = [("Measure", "l"), ("What it asks", "l"), ("Answer", "l")]
    return [table(columns, [row for row in rows if row[2]], "Measures of replication")]


def _answer(p: float, level: float, otherwise: str) -> str:
    return f"{'yes' if p < level else otherwise} ({p_phrase(p)})"


def _shrinkage(share: float) -> str:
    if share < 0:
        return f"none: {-share:,.0%} larger"
    return f"{share:.0%}" if share <= 1 else "all: the sign is reversed"


def _as_read(found: Agreement, value: float) -> str:
    metric = METRICS[found.metric]
    return magnitude(value) if metric.is_ratio else size(metric.back(value), found.original_se)


def scoreboard_view(board: Scoreboard) -> View:
    columns = [("Effect", "l"), ("Original", "r"), ("Replication", "r"), ("Shrunk by", "r")]
    columns += [("Failure ratio", "r"), ("Bayes factor", "r"), ("Outcome", "r")]
    rows = [
        (
            each.effect,
            f"{METRICS[each.metric].shown} {_as_read(each, each.original)}",
            _as_read(each, each.replication),
            None if each.shrinkage is None else f"{each.shrinkage:,.0%}",
            odds(each.log_lr_both_errors),
            odds(each.log_bf_replication),
            each.outcome,
        )
        for each in board.effects
    ]
    key = (
        "Failure ratio: 10:1 favours different sizes, allowing for both errors; from 3:1 the "
        "outcome is failed, or larger. Otherwise the replication Bayes factor decides: replicated "
        "from 3:1 for the original's effect, not found from 1:3. Shrinkage over 100% is a "
        "reversed sign; that of a correlation is in Fisher's z, and of a ratio in logs."
    )
    scored: list[Block] = [table(columns, rows), Paragraph(key, "note")]
    return View(
        lead=[Paragraph(board.sentence, "lead")],
        body=[
            *(scored if rows else []),
            *parts.notes(
                _unscored(board.without_original, "original"),
                _unscored(board.without_replication, "replication"),
            ),
        ],
        left_out=parts.left_out(board.left_out),
        provenance=[parts.provenance(board.provenance)],
    )


def _unscored(effects: tuple[str, ...], lack: str) -> str | None:
    if not effects:
        return None
    named = (
        listed(list(effects)) if len(effects) <= _MOST_NAMED else counted(len(effects), "effect")
    )
    return f"Not scored, with no {lack} that has an effect size: {named}."
