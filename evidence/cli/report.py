"""`report` and `combine`."""

from typing import Annotated, Any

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
    switch,
    with_filters,
)
from evidence.errors import InputError
from evidence.records.fields import DEFAULT_CORRECTION


@with_filters
def report(
    effect: AnyEffect = None,
    *,
    steps: Annotated[
        bool, switch("steps", "With no effect named, add every effect's steps.")
    ] = False,
    since: Annotated[
        str | None,
        option(
            "since", "DATE|ENTRY", "Only what was entered from this day on, or after this entry."
        ),
    ] = None,
    output: Output = None,
    overwrite: Overwrite = False,
    correction: Correction = DEFAULT_CORRECTION,
    where: list[str],
    as_of: AsOf = None,
    db: Db = None,
    as_json: Json = False,
) -> None:
    """The cumulative evidence for one effect, or a line for each.

    With --output it is a document with figures, and for one effect a methods and a results
    paragraph in APA style. The file's name gives the format: .html, .md or .tex.

    \b
    Examples:
      evidence report brain-image
      evidence report brain-image --output brain-image.html
      evidence report --since 2026-09-01
    """
    if steps and since is not None:
        raise InputError("Give `steps` or `since`, not both.")
    source = ledger(db)
    reading: dict[str, Any] = {"correction": correction, "where": where, "as_of": as_of}
    found = (
        source.report(effect, steps=steps, **reading)
        if since is None
        else source.since(since, effect, **reading)
    )
    if output is None:
        emit(found, as_json)
        return
    from evidence.report.saving import save_document

    emit(save_document(source, found, output, overwrite=overwrite), as_json)


@with_filters
def combine(
    effect: AnyEffect = None,
    *,
    lr: Annotated[
        list[str] | None,
        option("lr", "RATIO", "A corrected ratio, in place of an effect. Repeatable."),
    ] = None,
    correction: Correction = DEFAULT_CORRECTION,
    where: list[str],
    as_of: AsOf = None,
    db: Db = None,
    as_json: Json = False,
) -> None:
    """Multiply independent likelihood ratios.

    \b
    Examples:
      evidence combine brain-image
      evidence combine --lr 10 --lr 2
    """
    found = ledger(db).combine(effect, lr=lr or (), correction=correction, where=where, as_of=as_of)
    emit(found, as_json)


COMMANDS = (report, combine)
