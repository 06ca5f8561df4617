"""The view of `demo`."""

from evidence.records.report import Demo
from evidence.records.shell import command_line
from evidence.report.blocks import Block, Code, Heading, Paragraph
from evidence.report.views.overview import overview, overview_notes
from evidence.report.views.report import opening, studies

_NEXT = (
    "report precognition",
    "replicate brain-image",
    "replicate typeface --prior 4",
    "meta red-attraction-males",
    "serve",
)


def demo_view(demo: Demo) -> list[Block]:
    done = "Built the sample ledger" if demo.created else "The sample ledger is"
    return [
        Paragraph(f"{done} {demo.ledger}: published studies of six effects, and one made-up."),
        overview(demo.lab),
        *overview_notes(demo.lab),
        *opening(demo.example),
        *studies(demo.example),
        Heading("Try next"),
        Code("\n".join(f"evidence {line} --db {command_line([demo.ledger])}" for line in _NEXT)),
    ]
