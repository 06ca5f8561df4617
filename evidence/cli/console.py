"""The way from a command to the ledger, and from its answer to the screen."""

import shutil
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import TYPE_CHECKING

import typer

from evidence.errors import SIGNS_OF_DAMAGE, EvidenceError

if TYPE_CHECKING:
    from evidence.ledger import Ledger
    from evidence.records.base import Record

# A --db given before the command's name.
chosen_ledger: ContextVar[str | None] = ContextVar("chosen_ledger", default=None)
_in_use: ContextVar["Ledger | None"] = ContextVar("ledger_in_use", default=None)


def location(db: str | None) -> str | None:
    return chosen_ledger.get() if db is None else db


def ledger(db: str | None) -> "Ledger":
    from evidence.ledger import Ledger

    _in_use.set(named := Ledger(location(db)))
    return named


@contextmanager
def blaming_damage() -> Iterator[None]:
    """Around a whole command, since a spoilt value may not trip anything until it is shown."""
    _in_use.set(None)
    try:
        yield
    except EvidenceError:
        raise
    except SIGNS_OF_DAMAGE:
        if used := _in_use.get():
            used.refuse_if_damaged()
        raise


def emit(record: "Record", as_json: bool) -> None:
    if as_json:
        # As bytes, so that it is UTF-8 whatever the console's encoding.
        typer.echo(record.to_json(indent=sys.stdout.isatty()).encode())
        return
    from evidence.report.text import render
    from evidence.report.views import view

    width = shutil.get_terminal_size().columns if sys.stdout.isatty() else 80
    typer.echo(render(view(record), min(max(width, 60), 110)))
