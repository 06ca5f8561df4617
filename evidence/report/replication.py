"""The replication section of an effect's page and of its document."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

from evidence.errors import InputError, NotFoundError
from evidence.ledger import Ledger
from evidence.records.replication import Replication
from evidence.records.report import Report
from evidence.report.blocks import Heading, Paragraph, View
from evidence.report.views.replication import replication_view


@dataclass(frozen=True)
class Section:
    """`view` has a title, a lead and a body, all empty if there is nothing to replicate."""

    view: View
    replication: Replication | None = None
    error: InputError | NotFoundError | None = None


def replication_section(
    ledger: Ledger, report: Report, reading: Mapping[str, Any], prior: Mapping[str, Any]
) -> Section:
    """`reading` and `prior` are keywords of `Ledger.replicate`."""
    effect = report.effect
    originals = ledger.list(effect, **{**reading, "where": "role=original"}).results
    if not prior and all(result.retracted for result in originals):
        return Section(View(title=[], lead=[], body=[]))
    title = [Heading("Replication")]
    try:
        replication = ledger.replicate(effect, **reading, **prior)
    except (InputError, NotFoundError) as error:
        reason = Paragraph(f"Replication cannot be tested. {error.cause}")
        return Section(View(title=title, lead=[reason], body=[]), error=error)
    # The report that this section is part of has its own deviations and results left out.
    told = {(item.result, item.code) for item in report.left_out}
    untold = tuple(item for item in replication.left_out if (item.result, item.code) not in told)
    shown = replication_view(replace(replication, left_out=untold, deviations=())).lowered()
    return Section(View(title=title, lead=shown["lead"], body=shown["body"]), replication)
