"""`import` and `template`."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Annotated

import typer

from evidence.cli.console import emit, ledger
from evidence.cli.options import Db, Json, Overwrite, Reason, argument, option, pairs, switch

Many = list[str] | None


def import_(
    file: Annotated[str, argument("FILE", "A table or text; - reads standard input.")],
    effect: Annotated[str | None, option("effect", "NAME", "The effect of every row.")] = None,
    mapped: Annotated[
        Many, option("map", "FIELD=COLUMN", "A field's column, by header or as #3. Repeatable.")
    ] = None,
    given: Annotated[
        Many, option("set", "FIELD=VALUE", "A value for rows that lack one. Repeatable.")
    ] = None,
    sheet: Annotated[Many, option("sheet", "NAME", "Only this sheet. Repeatable.")] = None,
    treatment: Annotated[
        Many, option("treatment", "NAME", "The condition in the headers that is group 1.")
    ] = None,
    original: Annotated[
        Many, option("original", "STUDY", "An original study; the others are replications.")
    ] = None,
    skip_row: Annotated[Many, option("skip_row", "N", "Leave this row out. Repeatable.")] = None,
    decimal: Annotated[
        str | None, option("decimal", "point|comma", "The decimal mark, where it is unclear.")
    ] = None,
    dates: Annotated[
        str | None, option("dates", "day-first|month-first", "How to read 01/02/2013.")
    ] = None,
    samples: Annotated[
        str | None, option("samples", "per-study|shared", "Whether sample names span studies.")
    ] = None,
    prefer: Annotated[
        str | None, option("prefer", "numbers|estimate", "Which to use where a row's two clash.")
    ] = None,
    confirm: Annotated[bool, switch("confirm", "Accept the tests found in a text.")] = False,
    skip_invalid: Annotated[
        bool, switch("skip-invalid", "Import the rows that are sound.")
    ] = False,
    update: Annotated[bool, switch("update", "Record changed rows as amendments.")] = False,
    dry_run: Annotated[bool, switch("dry-run", "Show what would happen; change nothing.")] = False,
    reason: Reason = None,
    db: Db = None,
    as_json: Json = False,
) -> None:
    """Record the results in a file, all or nothing.

    Reads CSV, TSV, Excel, ODS, JSON, SPSS and Stata tables of up to 2,000,000 rows, and tests
    reported in text. Columns may have the fields' own names (see evidence log --help) or those of
    metafor, R meta, RevMan, MetaLab or Metapsy. Importing a file again adds nothing.

    \b
    Example:
      evidence import studies.xlsx --effect priming --map n1="N primed" --dry-run
    """
    from evidence.records.transfers import ImportRefusedError

    try:
        with _progress() as progress:
            report = ledger(db).import_(
                file,
                effect=effect,
                map=pairs("map", mapped),
                set=pairs("set", given),
                sheet=sheet or (),
                treatment=treatment or (),
                original=original or (),
                skip_row=skip_row or (),
                decimal=decimal,
                dates=dates,
                samples=samples,
                prefer=prefer,
                confirm=confirm,
                skip_invalid=skip_invalid,
                update=update,
                dry_run=dry_run,
                reason=reason,
                progress=progress,
            )
    except ImportRefusedError as refusal:
        if as_json:
            emit(refusal.report, as_json)
        raise
    emit(report, as_json)
    if not report.ready:
        raise typer.Exit(1)


@contextmanager
def _progress() -> Iterator[Callable[[str], None]]:
    """On a terminal, a line that shows the stage and the time so far, and then goes away."""
    if not sys.stderr.isatty():
        yield lambda stage: None
        return
    from rich.console import Console
    from rich.progress import BarColumn, Progress, TimeElapsedColumn

    columns = ("{task.description}", BarColumn(), TimeElapsedColumn())
    with Progress(*columns, console=Console(stderr=True), transient=True) as bar:
        task = bar.add_task("", total=4, completed=-1)
        yield lambda stage: bar.update(task, description=stage, advance=1, refresh=True)


def template(
    file: Annotated[str, argument("[FILE]", "Where to write it.")] = "evidence-template.xlsx",
    overwrite: Overwrite = False,
    as_json: Json = False,
) -> None:
    """Write an empty workbook to fill in and import.

    \b
    Example:
      evidence template our-studies.xlsx
    """
    emit(ledger(None).template(file, overwrite=overwrite), as_json)


COMMANDS = (import_, template)
