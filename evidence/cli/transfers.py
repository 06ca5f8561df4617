"""What `import`, `template` and `export` add to their methods."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

import typer

from evidence.cli.console import Console
from evidence.errors import InputError
from evidence.ledger import Ledger


def import_(console: Console, **given: Any) -> None:
    from evidence.records.transfers import ImportRefusedError

    try:
        with _progress() as progress:
            report = console.ledger.import_(**given, progress=progress)
    except ImportRefusedError as refusal:
        if console.as_json:
            console.emit(refusal.report)
        raise
    console.emit(report, failed=not report.ready)


@contextmanager
def _progress() -> Iterator[Callable[[str], None]]:
    """On a terminal, a line that shows the stage and the time so far, and then goes away."""
    if not sys.stderr.isatty():
        yield lambda stage: None
        return
    from rich.console import Console as Terminal
    from rich.progress import BarColumn, Progress, TimeElapsedColumn

    columns = ("{task.description}", BarColumn(), TimeElapsedColumn())
    with Progress(*columns, console=Terminal(stderr=True), transient=True) as bar:
        task = bar.add_task("", total=4, completed=-1)
        yield lambda stage: bar.update(task, description=stage, advance=1, refresh=True)


def template(console: Console, output: str = "evidence-template.xlsx", **given: Any) -> None:
    console.emit(Ledger.template(output, **given))


def export(console: Console, **given: Any) -> None:
    """Without `output`, the table is printed."""
    if given.get("output", "") not in ("", "-"):
        console.emit(console.ledger.export(**given))
        return
    from evidence.report.text import printable

    format = given.get("format") or ("json" if console.as_json else None)
    if format == "xlsx" and sys.stdout.isatty():
        raise InputError("A workbook cannot be printed. Name a file with `output`.")
    given.update(output=None, format=format)
    exported = console.ledger.export(**given)
    typer.echo(exported.content, nl=False)
    for note in exported.notes:
        typer.echo(printable(note), err=True)
