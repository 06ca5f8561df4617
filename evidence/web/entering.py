"""Logging a study: the form, its ratio before saving, and what a change did."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import partial

from flask import Blueprint, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue

from evidence.errors import EvidenceError, NotFoundError
from evidence.records.base import Record
from evidence.records.fields import Group, fields_of
from evidence.report.blocks import Block, Link, Paragraph
from evidence.report.views import view
from evidence.web.fields import as_mapping, typed, typed_pairs
from evidence.web.rendering import address
from evidence.web.site import Shelf, reader, writer
from evidence.web.summaries import Numbers

entering = Blueprint("entering", __name__)

DESCRIBING = [field.name for field in fields_of(Group.NAME, Group.STUDY, Group.RESULT)]


@dataclass(frozen=True)
class Outcome:
    title: str
    blocks: Sequence[Block]
    onward: Sequence[Link]
    remarks: Mapping[str, Sequence[str]]


_outcomes: Shelf[Outcome] = Shelf(50)


def finished(
    title: str,
    shown: Record | list[Block],
    *onward: Link,
    remarks: Mapping[str, Sequence[str]] | None = None,
) -> ResponseReturnValue:
    """Show what a change did on a page of its own, so that reloading repeats nothing."""
    blocks = view(shown) if isinstance(shown, Record) else shown
    key = _outcomes.put(Outcome(title, blocks, onward, remarks or {}))
    return redirect(url_for("entering.done", key=key), 303)


@entering.get("/done/<key>")
def done(key: str) -> ResponseReturnValue:
    if outcome := _outcomes.get(key):
        return render_template("done.html", outcome=outcome)
    return redirect(url_for("reading.history"))


@entering.route("/log", methods=["GET", "POST"])
def log() -> ResponseReturnValue:
    entered = typed() or request.args.to_dict()
    numbers = Numbers.named(entered.get("switch") or entered.get("form"))
    moderators = typed_pairs("moderator")
    page = partial(
        render_template, "log.html", typed=entered, numbers=numbers, moderators=moderators
    )
    if request.method != "POST" or "switch" in entered:
        return page()
    preview = None
    try:
        preview = [*view(reader().calc(**numbers.given(entered))), *_if_new(entered.get("effect"))]
        if entered.get("save") != numbers.fingerprint(entered):
            return page(preview=preview)
        described = {name: entered.get(name) for name in DESCRIBING if name != "effect"}
        logged = writer().log(
            entered.get("effect", ""),
            moderators=as_mapping("moderator", moderators),
            **described,
            **numbers.given(entered),
        )
    except EvidenceError as error:
        return page(preview=preview, refusal=error), 422
    again = url_for("entering.log", effect=logged.effect, form=numbers.form.name)
    return finished(
        "Saved" if logged.added else "Already in the ledger",
        logged,
        Link("See the effect's report", address("effect", logged.effect)),
        Link("See this result", address("result", logged.id)),
        Link("Log another study", again),
    )


def _if_new(effect: str | None) -> list[Block]:
    """A misspelt effect is best noticed before it is saved."""
    try:
        if effect:
            reader().effect(effect)
    except NotFoundError as error:
        return [Paragraph(f"{error} Saving adds it as a new one.", "lead")]
    return []
