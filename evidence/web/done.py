"""The page that says what a change did."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from flask import Blueprint, redirect, render_template, url_for
from flask.typing import ResponseReturnValue

from evidence.records.base import Record
from evidence.report.blocks import Link, View
from evidence.report.views import view
from evidence.web.site import Shelf

blueprint = Blueprint("done", __name__)


@dataclass(frozen=True)
class Outcome:
    title: str
    blocks: View
    onward: Sequence[Link]
    remarks: Mapping[str, Sequence[str]]


_outcomes: Shelf[Outcome] = Shelf(50)


def finished(
    title: str,
    shown: Record | View,
    *onward: Link,
    remarks: Mapping[str, Sequence[str]] | None = None,
) -> ResponseReturnValue:
    """Show what a change did on a page of its own, so that reloading repeats nothing."""
    blocks = view(shown) if isinstance(shown, Record) else shown
    key = _outcomes.put(Outcome(title, blocks, onward, remarks or {}))
    return redirect(url_for("done.done", key=key), 303)


@blueprint.get("/done/<key>")
def done(key: str) -> ResponseReturnValue:
    if outcome := _outcomes.get(key):
        return render_template("done.html", outcome=outcome)
    return redirect(url_for("history.entries"))
