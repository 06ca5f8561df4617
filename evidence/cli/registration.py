"""What `registration` adds to its method: a document to post."""

from typing import Any

from evidence.cli.console import Console


def registration(
    console: Console, *, output: str | None = None, overwrite: bool = False, **given: Any
) -> None:
    """With `output` it is saved, in the format that the file's name gives, as a report is."""
    found = console.ledger.registration(**given)
    if output is None:
        console.emit(found)
    else:
        from evidence.report.saving import save_document

        console.emit(save_document(console.ledger, found, output, overwrite=overwrite))
