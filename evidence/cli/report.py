"""What `report` adds to its method: recent changes, and documents."""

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
    paragraph in APA style. The file's name gives the format: .html, .md or .tex.
    """
    if given.get("steps") and since is not None:
        raise InputError("Give `steps` or `since`, not both.")
    ledger = console.ledger
    found = ledger.report(**given) if since is None else ledger.since(since, **given)
    if output is not None:
        from evidence.report.saving import save_document

        console.emit(save_document(ledger, found, output, overwrite=overwrite))
    else:
        console.emit(found)
