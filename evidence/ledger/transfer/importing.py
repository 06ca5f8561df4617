"""`import`: many results at once, all or nothing."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, Any, ClassVar

from evidence.errors import RefusedError
from evidence.ledger.base import LedgerBase
from evidence.records.base import Record, Rows

if TYPE_CHECKING:
    from evidence.files.sources import Source

PREVIEW_ROWS = 200  # enough for every test of a results section


@dataclass(frozen=True, repr=False)
class TableRead(Record):
    """How one table was read. `columns` gives the header that was taken for each field."""

    sheet: str | None
    rows: int
    read_as: tuple[str, ...]
    header: tuple[str, ...]
    columns: Mapping[str, str]
    moderators: tuple[str, ...]


@dataclass(frozen=True, repr=False)
class ImportedRow(Record):
    """A row's result. `status` is new, present, repeated, changed or refused."""

    sheet: str | None
    row: int
    status: str
    effect: str | None
    study: str | None
    form: str | None
    stat: str | None
    metric: str | None
    estimate: float | None
    log_lr: float | None


@dataclass(frozen=True, repr=False)
class Remark(Record):
    """Something said about a cell, a row or, with no `row`, a whole table."""

    sheet: str | None
    row: int | None
    column: str | None
    message: str


@dataclass(frozen=True, repr=False)
class Import(Record):
    """What an import did or, if it was a dry run or refused, would do.

    It is `ready` when nothing stands in its way. `conflicts` are rows that the ledger holds with
    other values. `suggestion` has keywords for the user to confirm, and `command` is the command
    line with them added.
    """

    rows_field: ClassVar[str] = "results"

    file: str
    dry_run: bool
    ready: bool
    added: int
    amended: int
    unchanged: int
    effects: tuple[str, ...] = field(repr=False)
    forms: Mapping[str, int]
    tables: tuple[TableRead, ...] = field(repr=False)
    results: Rows[ImportedRow]
    problems: tuple[Remark, ...]
    conflicts: tuple[Remark, ...]
    skipped: tuple[Remark, ...]
    notes: tuple[Remark, ...]
    suggestion: Mapping[str, Any] | None = None
    command: str | None = None
    entry: int | None = None
    created_ledger: str | None = None


def grouped(remarks: Iterable[Remark]) -> list[str]:
    """A line for each thing that is said, with all the rows that it is said of."""
    rows: dict[tuple[str | None, str | None, str], dict[int, None]] = {}
    for each in remarks:
        found = rows.setdefault((each.sheet, each.column, each.message), {})
        found.update({each.row: None} if each.row else {})
    lines = []
    for (sheet, column, message), numbers in rows.items():
        firsts = [row for row in sorted(numbers) if row - 1 not in numbers]
        lasts = [row for row in sorted(numbers) if row + 1 not in numbers]
        spans = [f"{a}" if a == b else f"{a}-{b}" for a, b in zip(firsts, lasts, strict=True)]
        parts = [
            sheet and f'sheet "{sheet}"',
            f"row{'s' * (len(numbers) > 1)} {', '.join(spans)}" if spans else None,
            column and f'column "{column}"',
        ]
        place = ", ".join(filter(None, parts))
        lines.append(f"{place[0].upper()}{place[1:]}: {message}" if place else message)
    return lines


class ImportRefusedError(RefusedError[Import]):
    """An import that changed nothing. The message lists every problem; `report` has them too."""


class Importing(LedgerBase):
    def import_(
        self,
        source: "Source",
        *,
        effect: str | None = None,
        map: Mapping[str, str] | None = None,
        set: Mapping[str, object] | None = None,
        sheet: str | Sequence[str] = (),
        treatment: str | Sequence[str] = (),
        original: str | Sequence[str] = (),
        skip_row: Sequence[int | str] = (),
        decimal: str | None = None,
        dates: str | None = None,
        samples: str | None = None,
        prefer: str | None = None,
        confirm: bool = False,
        skip_invalid: bool = False,
        update: bool = False,
        dry_run: bool = False,
        reason: str | None = None,
        progress: Callable[[str], None] = lambda stage: None,
    ) -> Import:
        """Record the results in a path, "-" (standard input), an `Upload` or a data frame.

        Raises `ImportRefusedError` unless every row can be used; a `dry_run` returns the same
        report without raising or writing. docs/importing.md describes the options.
        """
        from evidence.files.results.draft import Options
        from evidence.files.results.reading import read_drafts
        from evidence.ledger.transfer.intake.companions import Companions
        from evidence.ledger.transfer.intake.leftovers import review
        from evidence.ledger.transfer.intake.outcome import Request
        from evidence.ledger.transfer.intake.rows import gather
        from evidence.ledger.writing.appending import append
        from evidence.ledger.writing.matching import match
        from evidence.records import values
        from evidence.records.fields import checked

        def several(names: str | Sequence[str]) -> list[str]:
            return [names] if isinstance(names, str) else list(names)

        options = Options(
            map=map or {},
            set={**(set or {}), **({"effect": effect} if effect else {})},
            sheets=several(sheet),
            treatments=several(treatment),
            originals=several(original),
            skip_rows=[checked("skip_row", values.size, row) for row in skip_row],
            decimal=decimal or None,
            dates=dates or None,
            samples=samples or None,
            prefer=prefer or None,
        )
        progress("Reading the file")
        drafts = read_drafts(source, options)
        progress(f"Checking {sum(draft.size for draft in drafts):,} rows")
        intake = gather(drafts)
        companions = Companions.of(drafts[0].companions, options.set.get("effect"))
        request = Request(source, self.location, options, dry_run, skip_invalid, update, confirm)
        progress("Comparing with the ledger")
        if not self._database.exists():
            found = match(None, intake.batch)
            report = request.report(intake, found)
            if dry_run:
                return report
        elif dry_run:
            with self._reading() as snapshot:
                return request.report(intake, review(snapshot, match(snapshot, intake.batch)))
        else:
            found = None
        created = self._database.create()
        with self._writing("import", reason) as change:
            # Another process may have written since the ledger was found missing.
            if found is None or change.before.entry:
                found = review(change.before, match(change.before, intake.batch))
                report = request.report(intake, found)
            progress(f"Writing {report.added + report.amended:,} results")
            append(change, found, update=update, effects=intake.effects)
            if drafts[0].companions:
                companions.append(change, found)
        entry = change.entry if change else None
        return replace(report, entry=entry, created_ledger=self.location if created else None)
