"""`export`."""

import sys
from typing import Annotated

import typer

from evidence.cli.console import emit, ledger
from evidence.cli.options import (
    AnyEffect,
    AsOf,
    Correction,
    Db,
    Json,
    Output,
    Overwrite,
    option,
    with_filters,
)
from evidence.errors import InputError
from evidence.records.fields import DEFAULT_CORRECTION


@with_filters
def export(
    where: list[str],
    effect: AnyEffect = None,
    output: Output = None,
    table: Annotated[
        str, option("table", "results|steps|metafor", "Which table; results unless given.")
    ] = "results",
    format: Annotated[
        str | None, option("format", "csv|xlsx|json", "By default, from the file's name.")
    ] = None,
    overwrite: Overwrite = False,
    correction: Correction = DEFAULT_CORRECTION,
    as_of: AsOf = None,
    db: Db = None,
    as_json: Json = False,
) -> None:
    """Write results or cumulative steps as CSV, xlsx or JSON.

    The results table holds what was entered, and evidence import reads it back. The metafor table
    has yi and vi for each independent sample, and opens in metafor and JASP as it is. Without
    --output, the table is printed.

    \b
    Example:
      evidence export brain-image --table metafor --output brain-image.csv
    """
    output = None if output == "-" else output
    if format == "xlsx" and not output and sys.stdout.isatty():
        raise InputError("A workbook cannot be printed. Name a file with `output`.")
    exported = ledger(db).export(
        effect,
        output=output,
        table=table,
        format=format or ("json" if as_json and not output else None),
        correction=correction,
        where=where,
        as_of=as_of,
        overwrite=overwrite,
    )
    if output:
        emit(exported, as_json)
        return
    from evidence.report.text import printable

    typer.echo(exported.content, nl=False)
    for note in exported.notes:
        typer.echo(printable(note), err=True)


COMMANDS = (export,)
