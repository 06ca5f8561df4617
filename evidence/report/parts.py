"""Pieces that several views share."""

from collections.abc import Sequence

from evidence.analysis.caveats import ASK_FOR_UNIT
from evidence.analysis.plan.target import ASK_FOR_SMALLEST
from evidence.records.fields import CORRECTIONS
from evidence.records.notation import abridged
from evidence.records.report import LeftOut, Provenance
from evidence.report.blocks import Block, Heading, Paragraph, table

_PARTS = {"product": "the product", "pool": "the pool", "both": "everything"}
_COMMANDS = dict.fromkeys(ASK_FOR_UNIT, "Use evidence effect --unit.")
_COMMANDS[ASK_FOR_SMALLEST] = "Use evidence effect --smallest-d."


def left_out(items: Sequence[LeftOut]) -> list[Block]:
    if not items:
        return []
    # One other analysis of a project gives a result for every site.
    deviating = [str(item.result) for item in items if item.code == "deviation"]
    items = [item for item in items if item.code != "deviation"]
    text = f"As deviations from a registered analysis: results {abridged(deviating)}."
    if len(deviating) == 1:
        text = f"As a deviation from a registered analysis: result {deviating[0]}."
    columns = [("Result", "r"), ("Study", "l"), ("Left out of", "l"), ("Reason", "l")]
    rows = [(item.result, item.study, _PARTS[item.from_], item.reason) for item in items]
    results, studies = [item.result for item in items], [item.study for item in items]
    listing = table(columns, rows, result=("Result", results), study=("Study", studies))
    return [Heading("Left out"), *[listing] * bool(items), *[Paragraph(text)] * bool(deviating)]


def provenance(made: Provenance) -> Paragraph:
    filters = f"; only {', '.join(made.where)}" if made.where else ""
    digest = f" ({made.hash[:8]})" if made.hash else ""
    return Paragraph(
        f"Ledger entry {made.entry}{digest}; evidence {made.version}; "
        f"{CORRECTIONS[made.correction]} correction{filters}.",
        "note",
        f"To make this again, add --as-of {made.entry}.",
    )


def notes(*texts: str | None) -> list[Block]:
    return [Paragraph(text, terminal=_COMMANDS.get(text, "")) for text in texts if text]
