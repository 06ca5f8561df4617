"""The commands whose `output` is a document, and what `report` adds for recent changes."""

from typing import Any

from evidence.cli.console import Console
from evidence.errors import InputError


def report(
    console: Console,
    *,
    since: str | None = None,
    output: str | None = None,
    overwrite: bool = False,
    **given: Any,
) -> None:
    """With `output` it is a document with figures, and for one effect a methods and a results
    paragraph in APA style. The file's name gives the format: .docx, .html, .md or .tex.
    """
    for name in ("steps", "raw") if since is not None else ():
        if given.get(name):
            raise InputError(f"Give `{name}` or `since`, not both.")
    ledger = console.ledger
    found = ledger.report(**given) if since is None else ledger.since(since, **given)
    _emit(console, found, output, overwrite)


def meta(
    console: Console, *, output: str | None = None, overwrite: bool = False, **given: Any
) -> None:
    """With `output` it is a document with figures and APA text: .docx, .html, .md or .tex. A name
    that ends in .R gives a metafor script, with the data, that fits the same models.
    """
    _emit(console, console.ledger.meta(**given), output, overwrite)


def replicate(
    console: Console, *, output: str | None = None, overwrite: bool = False, **given: Any
) -> None:
    """With `output` it is a document with a figure: .docx, .html, .md or .tex."""
    _emit(console, console.ledger.replicate(**given), output, overwrite)


def registration(
    console: Console, *, output: str | None = None, overwrite: bool = False, **given: Any
) -> None:
    """With `output` it is saved, in the format that the file's name gives, as a report is."""
    _emit(console, console.ledger.registration(**given), output, overwrite)


def _emit(console: Console, found: Any, output: str | None, overwrite: bool) -> None:
    if output is not None:
        from evidence.report.saving import save_document

        found = save_document(console.ledger, found, output, overwrite=overwrite)
    console.emit(found)
