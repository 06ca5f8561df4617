"""What a report holds when it is a document, and in which order."""

import base64
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any

from evidence.records.fields import CORRECTIONS, DEFAULT_CORRECTION
from evidence.records.notation import counted, listed, reading_name
from evidence.records.report import Changes, LabReport, Provenance, Report
from evidence.records.shell import command_line
from evidence.report import figures, parts
from evidence.report.blocks import Block, Code, Heading, Paragraph, Picture
from evidence.report.documents import apa, html
from evidence.report.figures.forests import cumulative_chart, forest_chart, overview_chart
from evidence.report.figures.replications import replication_chart
from evidence.report.replication import replication_section
from evidence.report.views import view
from evidence.report.views.report import opening, overview, overview_notes, studies

if TYPE_CHECKING:
    from evidence.ledger import Ledger

Subject = Report | LabReport | Changes
# Gives the address at which a document will find a figure, from the figure and its kind.
Place = Callable[[figures.Sheet, str], str]


def html_file(ledger: "Ledger", effect: str | None = None, **options: Any) -> str:
    """`Ledger.report`, which takes the options, as one self-contained page."""
    return as_html(ledger, ledger.report(effect, **options))


def as_html(ledger: "Ledger", subject: Subject) -> str:
    def embed(sheet: figures.Sheet, _: str) -> str:
        # As an image, an SVG keeps its ids and styles to itself.
        drawn = figures.image(sheet, "svg", titled=False)
        return f"data:image/svg+xml;base64,{base64.b64encode(drawn).decode()}"

    title = getattr(subject, "effect", None) or "Evidence report"
    return html.page(title, compose(ledger, subject, embed))


def compose(ledger: "Ledger", subject: Subject, place: Place) -> Iterator[Block]:
    """Whatever else is read from the ledger is read at the subject's entry."""
    made = subject.provenance
    reading = {"correction": made.correction, "where": made.where, "as_of": made.entry}
    writer = _Writer(ledger, reading, place)
    yield from parts.notes(writer.only.strip())
    if isinstance(subject, Report):
        yield from writer.effect(subject, in_full=True)
        words = []
    elif isinstance(subject, LabReport):
        yield from writer.lab(subject)
        words = ["--steps"] * any(report.steps for report in subject.effects)
    else:
        yield from writer.changes(subject)
        words = ["--since", str(subject.since_entry)]
    yield from _reproduction(made, getattr(subject, "effect", None), words)


@dataclass(frozen=True)
class _Writer:
    ledger: "Ledger"
    reading: dict[str, Any]
    place: Place

    @property
    def only(self) -> str:
        """Said at the top and in each caption, since a figure may be taken out on its own."""
        where = list(self.reading["where"])
        return f" Only results with {listed(where)} are included." if where else ""

    def effect(self, report: Report, *, in_full: bool) -> Iterator[Block]:
        """Among a lab's effects, each has only its main figures and no manuscript text."""
        yield from opening(report)
        offered = figures.offered(report)
        if offered:
            yield Heading("Figures")
        for name in offered:
            if name == "forest":
                yield from self._pictures(name, forest_chart(report).pages())
            elif name == "cumulative" and in_full:
                yield from self._pictures(name, cumulative_chart(report).pages())
            elif name == "trail" or (in_full and name != "replication"):
                drawn = figures.draw(self.ledger, name, report.effect, **self.reading)
                yield from self._pictures(name, [drawn])
        if in_full and report.steps and report.results == 1:
            result: Any = self.ledger.show(report.steps[0].result, as_of=report.provenance.entry)
            if result.conditions:
                yield from self._pictures("means", [figures.means(result, report.correction)])
        if report.steps:
            yield from (Heading("Studies"), *studies(report))

        section = replication_section(self.ledger, report.effect, self.reading)
        yield from section.view.only("title", "lead")
        if (replication := section.replication) and replication.studies:
            yield from self._pictures("replication", replication_chart(replication).pages())
        yield from section.view["body"]
        yield from parts.left_out(report.left_out)
        if in_full:
            results = self.ledger.list(report.effect, **self.reading).results
            if paragraphs := apa.paragraphs(report, results, replication):
                yield from (Heading("For a manuscript"), *paragraphs)

    def lab(self, lab: LabReport) -> Iterator[Block]:
        yield Heading("All effects", 1)
        if not lab.effects:
            yield Paragraph("The ledger holds no effects yet.", "lead")
            return
        names = (reading_name(r.reading, r.rivals * (r.log_bf is None)) for r in lab.effects)
        readings = Counter(names).most_common()
        tally = listed([f"{count:,} “{reading}”" for reading, count in readings])
        yield Paragraph(f"The readings of {counted(len(lab.effects), 'effect')}: {tally}.", "lead")
        yield from self._pictures("overview", overview_chart(lab).pages())
        yield from (Heading("Effects"), overview(lab), *overview_notes(lab))
        board = self.ledger.replicate(**self.reading)
        if board.effects:
            yield from (Heading("Replication"), *view(board).only("lead", "body"))
            yield from self._pictures("replication", [figures.scoreboard(board)])
        yield from parts.left_out(
            [
                replace(item, study=f"{report.effect}: {item.study}")
                for report in lab.effects
                for item in (() if report.steps else report.left_out)
            ]
        )
        for report in lab.effects:
            if report.steps:
                yield from self.effect(report, in_full=False)

    def changes(self, changes: Changes) -> Iterator[Block]:
        yield from view(changes).without("provenance")
        for effect in changes.effects:
            if effect.reading_changed and effect.samples:
                yield Heading(effect.effect)
                drawn = figures.draw(self.ledger, "trail", effect.effect, **self.reading)
                yield from self._pictures("trail", [drawn])

    def _pictures(self, name: str, sheets: list[figures.Sheet]) -> Iterator[Picture]:
        title = figures.TITLES[name]
        for at, sheet in enumerate(sheets, 1):
            part = f"Part {at} of {len(sheets)}. " * (len(sheets) > 1)
            caption = part + (sheet.caption + self.only if at == len(sheets) else f"{title}.")
            yield Picture(self.place(sheet, name), title, caption, sheet.size_without_title)


def _reproduction(made: Provenance, effect: str | None, words: list[str]) -> list[Block]:
    words = [*words, "--as-of", str(made.entry)]
    words += ["--correction", made.correction] * (made.correction != DEFAULT_CORRECTION)
    words += [word for condition in made.where for word in ("--where", condition)]
    if effect is not None:
        words = [*words, "--", effect] if effect.startswith("-") else [effect, *words]
    digest = f", whose hash is {made.hash}" if made.hash else ""
    return [
        Heading("How to reproduce this"),
        Paragraph(
            f"Made by evidence {made.version} with the {CORRECTIONS[made.correction]} correction, "
            f"from the ledger as it stood at entry {made.entry}{digest}. Whatever is added to the "
            "ledger later, this command gives the same numbers:"
        ),
        Code(command_line(["evidence", "report", *words])),
    ]
