"""The page that says what a change did, which is also the answer to a form that is sent twice."""

import threading
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from weakref import WeakValueDictionary

from flask import Blueprint, g, redirect, render_template, url_for
from flask.typing import ResponseReturnValue

from evidence.records.base import Record
from evidence.report.blocks import Link, View
from evidence.report.views import view
from evidence.web.site import Shelf, form_key

blueprint = Blueprint("done", __name__)


@dataclass(frozen=True)
class Outcome:
    title: str
    blocks: View
    onward: Sequence[Link]
    remarks: Mapping[str, Sequence[str]]


_outcomes: Shelf[Outcome] = Shelf(50)
_turns: WeakValueDictionary[str, threading.Lock] = WeakValueDictionary()
_turns_lock = threading.Lock()


@blueprint.before_app_request
def _answer_again() -> ResponseReturnValue | None:
    """After a double click, the second request waits for the first, and gets its answer."""
    if not (key := form_key()):
        return None
    with _turns_lock:
        g.turn = _turns.setdefault(key, threading.Lock())
    g.turn.acquire()
    return redirect(url_for("done.done", key=key), 303) if _outcomes.get(key) else None


@blueprint.teardown_app_request
def _end_turn(_: BaseException | None) -> None:
    if turn := g.pop("turn", None):
        turn.release()


def finished(
    title: str,
    shown: Record | View,
    *onward: Link,
    remarks: Mapping[str, Sequence[str]] | None = None,
) -> ResponseReturnValue:
    """Show what a change did on a page of its own, so that reloading repeats nothing."""
    blocks = view(shown) if isinstance(shown, Record) else shown
    key = _outcomes.put(Outcome(title, blocks, onward, remarks or {}), key=form_key())
    return redirect(url_for("done.done", key=key), 303)


@blueprint.get("/done/<key>")
def done(key: str) -> ResponseReturnValue:
    if outcome := _outcomes.get(key):
        return render_template("done.html", outcome=outcome)
    return redirect(url_for("history.entries"))
