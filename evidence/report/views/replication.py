"""The view of `replicate`."""

from evidence.ledger.replicating import Attempt, Prior, Replication
from evidence.records.notation import METRIC_NAMES, listed, number, odds, size
from evidence.report import parts
from evidence.report.blocks import Block, Heading, Paragraph, facts, table
from evidence.report.views import view


@view.register
def _replication(result: Replication) -> list[Block]:
    prior = result.prior
    columns = [("Study", "l"), (METRIC_NAMES[prior.metric], "r"), ("Direction", "r")]
    columns += [("Different size", "r"), ("With both errors", "r"), ("Prior against null", "r")]
    rows = [_row(s.study + " *" * (s.role == "original"), s) for s in result.studies]
    if result.overall and len(rows) > 1:
        rows.append(_row("Overall", result.overall))
    key = (
        "Different size: 10:1 favours a size other than the prior, and is a failure to replicate "
        "unless the direction is larger. "
        + "With both errors: the same, allowing for the prior's own error; the conclusion rests "
        "on it. "
        * (prior.se is not None)
        + "Prior against null: 10:1 favours the prior size, and 1:10 no effect."
        + " * An original, which is no part of the overall result."
        * any(study.role == "original" for study in result.studies)
    )
    tested: list[Block] = [table(columns, rows), Paragraph(key, "note")]
    return [
        Heading(result.effect, 1),
        Paragraph(result.sentence, "lead"),
        facts(("Prior", _prior(prior))),
        *(tested if rows else []),
        *parts.left_out(result.left_out),
        parts.provenance(result.provenance),
    ]


def _prior(prior: Prior) -> str:
    on_scale = f"{METRIC_NAMES[prior.metric]} = {number(prior.estimate, 3)}"
    if prior.se is not None:
        return f"{on_scale} (SE {number(prior.se, 3)}), from {listed(list(prior.studies))}"
    if prior.stated == prior.estimate:
        return f"{on_scale}, as stated"
    stated = "r" if prior.source == "raw" else "d"
    return f"{on_scale}, from the stated {stated} = {number(prior.stated)}"


def _row(name: str, attempt: Attempt) -> tuple[str, ...]:
    ratios = (attempt.log_lr, attempt.log_lr_both_errors, attempt.log_lr_prior_vs_null)
    return (name, size(attempt.estimate, attempt.se), attempt.direction, *map(odds, ratios))
