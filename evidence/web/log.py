"""Logging a study: the form, and its ratio before saving."""

from collections.abc import Collection, Iterable, Mapping
from functools import partial

from flask import Blueprint, render_template, request, url_for
from flask.typing import ResponseReturnValue

from evidence.errors import EvidenceError, InputError, NotFoundError
from evidence.forms.batch import parse_moderators
from evidence.ledger import Ledger
from evidence.options import as_mapping
from evidence.records.contents import Logged
from evidence.records.fields import FIELDS, Group, fields_of
from evidence.records.notation import abridged
from evidence.records.values import name_key
from evidence.report.blocks import Block, Link, Paragraph
from evidence.report.views import view
from evidence.web.blocks import address
from evidence.web.controls import form_keywords, page_options, typed, typed_pairs
from evidence.web.done import finished
from evidence.web.numbers import Numbers
from evidence.web.site import look_again, reader, writer

blueprint = Blueprint("log", __name__)

DESCRIBING = [field.name for field in fields_of(Group.NAME, Group.STUDY, Group.RESULT)]
_MOST_NEW = 3
# Offered only once the ledger has asked.
_ANSWERS = [page_options(Ledger.log)[name] for name in ("join", "distinct", "reason")]


@blueprint.route("/log", methods=["GET", "POST"])
def log() -> ResponseReturnValue:
    entered = typed() or request.args.to_dict()
    numbers = Numbers.named(entered.get("switch") or entered.get("form"))
    moderators = typed_pairs("moderator")
    page = partial(
        render_template,
        "log.html",
        typed=entered,
        numbers=numbers,
        moderators=moderators,
        answers=_ANSWERS,
    )
    if request.method != "POST" or "switch" in entered:
        return page()
    preview = None
    try:
        calculated = reader().calc(**numbers.given(entered))
        check_descriptions(entered)
        facts = checked_moderators(moderators)
        preview = [*view(calculated), *new_effects([entered.get("effect", "")])]
        if entered.get("save") != numbers.fingerprint(entered):
            return page(preview=preview)
        given = form_keywords(_ANSWERS, entered)
        given |= numbers.given(entered)
        given |= {name: entered.get(name) for name in DESCRIBING if name != "effect"}
        logged = writer().log(entered.get("effect", ""), moderators=facts, **given)
    except EvidenceError as error:
        look_again()
        return page(preview=preview, refusal=error), 422
    assert isinstance(logged, Logged)  # The form offers no data file, and so no sites.
    again = url_for("log.log", effect=logged.effect, form=numbers.form.name)
    return finished(
        "Saved" if logged.added else "Already in the ledger",
        logged,
        Link("See the effect's report", address("effect", logged.effect)),
        Link("See this result", address("result", logged.id)),
        Link("Log another study", again),
    )


def check_descriptions(entered: Mapping[str, str]) -> None:
    """Refuse, before the preview, any date or other description that saving would refuse."""
    for name in filter(entered.get, DESCRIBING):
        FIELDS[name].parse(entered[name])


def checked_moderators(rows: list[tuple[str, str]], held: Collection[str] = ()) -> dict[str, str]:
    """A blank value clears a moderator that is `held`, and is otherwise a slip."""
    for name, value in rows:
        if not value and name not in held:
            raise InputError(f'The `moderator` "{name}" has no value. Give one, or clear its name.')
    moderators = as_mapping("moderator", rows)
    parse_moderators(moderators)
    return moderators


def new_effects(names: Iterable[str]) -> list[Block]:
    """A misspelt effect is best noticed before it is saved."""
    held = set(map(name_key, reader().claims()))
    new = [name for name in names if name and name_key(name) not in held]
    said: list[Block] = []
    for name in new[:_MOST_NEW]:
        try:
            reader().effect(name)
        except NotFoundError as error:
            said.append(Paragraph(f"{error} Saving adds it as a new one.", "lead"))
    if more := new[_MOST_NEW:]:
        said.append(Paragraph(f"Also new: {abridged(more)}."))
    return said
