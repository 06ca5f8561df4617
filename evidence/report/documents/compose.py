"""What a result holds when it is a document, and in which order."""

from collections import Counter
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any

from evidence.records.meta import Meta
from evidence.records.notation import counted, listed, reading_name
from evidence.records.protocol import Protocol
from evidence.records.replication import Replication, Scoreboard
from evidence.records.report import LabReport, Report
from evidence.records.since import Changes
from evidence.report import figures, parts
from evidence.report.blocks import Block, Code, Heading, Paragraph, Picture
from evidence.report.documents import apa, apa_meta
from evidence.report.documents.reproduction import Subject, command, reproduction
from evidence.report.figures.charts import Chart
from evidence.report.figures.forests import forest_chart
from evidence.report.figures.readings import cumulative_chart, overview_chart
from evidence.report.figures.replications import replication_chart
from evidence.report.replication import replication_section
from evidence.report.views import view
from evidence.report.views.exclusions import exclusions_section
from evidence.report.views.overview import overview, overview_notes
from evidence.report.views.report import opening, studies

if TYPE_CHECKING:
    from evidence.ledger import Ledger

# Gives the addresses at which a document will find a figure's pieces, from those and its kind.
Place = Callable[[list[figures.Sheet], str], list[str]]


def compose(
    ledger: "Ledger", subject: Subject | Protocol, place: Place, prior: Mapping[str, Any]
) -> Iterator[Block]:
    """Whatever else is read from the ledger is read at the subject's entry."""
    if isinstance(subject, Protocol):  # It ends with its own proof.
        yield from view(subject)
        return
    made = subject.provenance
    reading = {"correction": made.correction, "where": made.where, "as_of": made.entry}
    writer = _Writer(ledger, reading, place, prior)
    yield from parts.notes(writer.only.strip())
    match subject:
        case Report():
            yield from writer.effect(subject, in_full=True)
        case LabReport():
            yield from writer.lab(subject)
        case Changes():
            yield from writer.changes(subject)
        case Meta():
            yield from writer.meta(subject)
        case Replication():
            yield from writer.replication(subject)
        case Scoreboard():
            yield from (Heading("Replication", 1), *writer.scoreboard(subject))
            yield from parts.left_out(subject.left_out)
    yield from reproduction(subject)


def _brief(chart: Chart) -> list[figures.Sheet]:
    """For a figure whose rows the forest and the tables name already: a few pages at most."""
    return replace(chart, most_named=100).pages()


@dataclass(frozen=True)
class _Writer:
    ledger: "Ledger"
    reading: dict[str, Any]
    place: Place
    prior: Mapping[str, Any]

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
            elif name == "trail":
                yield from self._pictures(name, [figures.trail(report)])
            elif name == "cumulative" and in_full:
                yield from self._pictures(name, _brief(cumulative_chart(report)))
            elif name == "funnel" and in_full:
                yield from self._pictures(name, [figures.funnel(report)])
            elif name == "likelihood" and in_full:
                drawn = figures.draw(self.ledger, name, report.effect, **self.reading, **self.prior)
                yield from self._pictures(name, [drawn])
        if in_full and report.steps and report.results == 1:
            result: Any = self.ledger.show(report.steps[0].result, as_of=report.provenance.entry)
            if result.conditions:
                yield from self._pictures("means", [figures.means(result, report.correction)])
        if report.steps:
            yield from (Heading("Studies"), *studies(report))
        yield from exclusions_section(report.exclusions)

        section = replication_section(self.ledger, report, self.reading, self.prior)
        yield from section.view.only("title", "lead")
        if (replication := section.replication) and replication.studies:
            yield from self._pictures("replication", _brief(replication_chart(replication)))
        yield from section.view["body"]
        if replication and self.prior:
            yield Paragraph("This section has a prior size of its own, and so its own command:")
            yield Code(command(replication))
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
            yield from (Heading("Replication"), *self.scoreboard(board))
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

    def meta(self, meta: Meta) -> Iterator[Block]:
        shown = view(meta)
        yield from shown.only("title", "lead", "summary")
        report = self.ledger.report(meta.effect, **self.reading)
        results = self.ledger.list(meta.effect, **self.reading).results
        yield from (Heading("For a manuscript"), *apa_meta.paragraphs(meta, report, results))
        yield from shown.without("title", "lead", "summary", "provenance")
        yield Heading("Figures")
        for name, drawing in figures.of_meta(meta).items():
            yield from self._pictures(name, drawing.pages(), drawing.title)

    def replication(self, replication: Replication) -> Iterator[Block]:
        shown = view(replication)
        yield from shown.only("title", "lead")
        if replication.studies:
            yield from self._pictures("replication", replication_chart(replication).pages())
        yield from shown["body"]
        if replication.measures:
            yield from (Heading("For a manuscript"), *apa.replication_paragraphs(replication))

    def scoreboard(self, board: Scoreboard) -> Iterator[Block]:
        yield from view(board).only("lead", "body")
        if board.effects:
            yield from self._pictures("replication", [figures.scoreboard(board)])

    def changes(self, changes: Changes) -> Iterator[Block]:
        yield from view(changes).without("provenance")
        for effect in changes.effects:
            if effect.reading_changed and effect.samples:
                yield Heading(effect.effect)
                drawn = figures.draw(self.ledger, "trail", effect.effect, **self.reading)
                yield from self._pictures("trail", [drawn])

    def _pictures(
        self, name: str, sheets: list[figures.Sheet], title: str = ""
    ) -> Iterator[Picture]:
        title = title or figures.TITLES[name]
        sources = self.place(sheets, name)
        for at, (sheet, source) in enumerate(zip(sheets, sources, strict=True), 1):
            part = f"Part {at} of {len(sheets)}. " * (len(sheets) > 1)
            caption = part + (sheet.caption + self.only if at == len(sheets) else f"{title}.")
            yield Picture(source, title, caption, sheet.size_without_title, at > 1)
