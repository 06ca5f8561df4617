"""The way from a command to the ledger, and from its answer to the screen."""

import shutil
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

import typer

from evidence.errors import SIGNS_OF_DAMAGE, EvidenceError, InputError
from evidence.ledger import Ledger

if TYPE_CHECKING:
    from evidence.records.base import Record


class Console:
    """One run of a command, with its --db and --json."""

    def __init__(self, db: str | None, as_json: bool) -> None:
        if db == ":memory:":
            raise InputError("A ledger in memory would be lost when the command ends. Name a file.")
        self.db, self.as_json = db, as_json
        self._ledger: Ledger | None = None

    @property
    def ledger(self) -> Ledger:
        self._ledger = self._ledger or Ledger(self.db)
        return self._ledger

    @contextmanager
    def blaming_damage(self) -> Iterator[None]:
        """Blame a crash on the ledger if it is damaged: a spoilt value may fail only when shown."""
        try:
            yield
        except SIGNS_OF_DAMAGE as error:
            if self._ledger and not isinstance(error, EvidenceError):
                self._ledger.refuse_if_damaged()
            raise

    def emit(self, record: "Record", *, failed: bool = False) -> None:
        """Print a result and, if the command `failed`, exit with 1."""
        if self.as_json:
            # As bytes, so that it is UTF-8 whatever the console's encoding.
            typer.echo(record._json_bytes(indent=sys.stdout.isatty()), nl=False)
            typer.echo()
        else:
            from evidence.report.text import render
            from evidence.report.views import view

            width = shutil.get_terminal_size().columns if sys.stdout.isatty() else 80
            typer.echo(render(view(record), min(max(width, 60), 110)))
        if failed:
            raise typer.Exit(1)
