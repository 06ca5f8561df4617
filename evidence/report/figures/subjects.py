"""What figures say about the records that they show."""

from evidence.errors import InputError
from evidence.records.meta import Meta
from evidence.records.report import Provenance, Report, Step

NO_RESULTS = "There are no results to show yet."
NO_SIZES = "No result has a signed effect size."


def steps_of(report: Report | Meta) -> list[Step]:
    if isinstance(report, Meta):
        raise InputError(
            "This figure follows the evidence step by step, which `meta` does not. Give it "
            f'ledger.report("{report.effect}"), or draw this result with forest or funnel.'
        )
    if report.steps is None:
        raise InputError(f'This report of "{report.effect}" has no steps. Make it with `steps`.')
    return list(report.steps)


def subtitle(what: str, made: Provenance) -> str:
    """A filtered figure says so, since it may travel without its caption."""
    return f"{what}; only {', '.join(made.where)}" if made.where else what
