"""A short form that asks why and who, and then makes one change."""

from collections.abc import Callable, Mapping
from functools import partial

from flask import render_template, request
from flask.typing import ResponseReturnValue

from evidence.errors import EvidenceError
from evidence.ledger import Ledger
from evidence.records.base import Record
from evidence.report.blocks import Link
from evidence.web.controls import typed
from evidence.web.done import finished
from evidence.web.site import writer


def ask(
    title: str,
    button: str,
    change: Callable[[Ledger, str], tuple[Record, Link]],
    back: str,
    held: Mapping[str, str] | None = None,
    **form: object,
) -> ResponseReturnValue:
    """`change` takes the ledger and the reason, and gives its record and where to go next."""
    page = partial(render_template, "ask.html", title=title, button=button, back=back, **form)
    if request.method != "POST":
        return page(typed=held or {})
    try:
        return finished("Done", *change(writer(), typed().get("reason", "")))
    except EvidenceError as error:
        return page(typed=typed(), refusal=error), 422
