"""Views of one result: `calc`, `log` and `show`."""

from evidence.ledger.recording import Logged
from evidence.ledger.reporting import Report
from evidence.records.notation import METRIC_NAMES, favouring, number
from evidence.records.results import Calculation, Result
from evidence.report import parts
from evidence.report.blocks import Block, Bullets, Heading, Paragraph, facts, table
from evidence.report.views import view


@view.register
def _calculation(result: Calculation) -> list[Block]:
    ratios = result.log_lr
    corrections = {
        "uncorrected": ratios.none,
        "AIC": ratios.aic,
        "BIC": ratios.bic,
        "MDL": ratios.mdl,
    }
    estimate = result.metric and f"{METRIC_NAMES[result.metric]} = {number(result.estimate)}"
    return [
        Paragraph(f"Likelihood ratio: {favouring(ratios.aicc)} (AICc).", "lead"),
        facts(
            *((name, favouring(ratio)) for name, ratio in corrections.items() if ratio is not None),
            ("Bayes factor", None if result.log_bf is None else favouring(result.log_bf)),
            ("d", None if result.d is None else number(result.d)),
            ("Effect size", estimate),
            ("n", result.n),
        ),
        Bullets(result.assumptions),
    ]


@view.register
def _result(result: Result) -> list[Block]:
    return [
        Heading(f"Result {result.id}: {result.study}", 1),
        facts(("Effect", result.effect), *result.input.items(), *result.moderators.items()),
        *_calculation(result),
    ]


@view.register
def _logged(logged: Logged) -> list[Block]:
    done = f'Logged result {logged.id}: "{logged.study}" on "{logged.effect}".'
    if not logged.added:
        done = f"Nothing was added: the ledger holds this already, as result {logged.id}."
        done += f" It is retracted; evidence restore {logged.id} brings it back." * logged.retracted
    states = {"Before": logged.before, "Now": logged.after}
    columns = [("", "l"), ("Samples", "r"), ("Multiplied ratio", "l"), ("Pooled Bayes factor", "l")]
    return [
        *parts.notes(
            logged.created_ledger and f"Created the ledger {logged.created_ledger}.",
            " ".join([done, *logged.remarks]),
        ),
        *_calculation(logged),
        table(columns, [_state(when, report) for when, report in states.items() if report]),
        Paragraph(logged.after.sentence, "lead"),
    ]


def _state(when: str, report: Report) -> tuple[object, ...]:
    ratios = (
        None if ratio is None else favouring(ratio) for ratio in (report.log_lr, report.log_bf)
    )
    return (when, report.samples, *ratios)
