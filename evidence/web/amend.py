"""Amending, retracting and restoring; undoing an import; describing an effect."""

from collections.abc import Mapping, Sequence
from functools import partial
from typing import Any

from flask import Blueprint, render_template, request, url_for
from flask.typing import ResponseReturnValue

from evidence.errors import EvidenceError, InputError
from evidence.ledger import Ledger
from evidence.options import Option, field_option
from evidence.records.base import Record
from evidence.records.fields import Group, fields_of
from evidence.records.history import Revised
from evidence.records.results import Result
from evidence.report.blocks import Link
from evidence.report.views import view
from evidence.web.ask import ask
from evidence.web.blocks import address
from evidence.web.controls import as_typed, form_keywords, page_options, typed, typed_pairs
from evidence.web.done import finished
from evidence.web.log import DESCRIBING, check_descriptions, checked_moderators
from evidence.web.numbers import Numbers
from evidence.web.results import named_study, numbered_result
from evidence.web.site import reader, seen, writer

blueprint = Blueprint("amend", __name__)

_BOTH = ["GET", "POST"]
_NAME = Option("rename", "What it is called.")
_DESCRIPTION = page_options(Ledger.effect, "rename", "new", "reason", "as_of").values()
_JOIN = page_options(Ledger.amend)["join"]  # offered only once the ledger has asked
_UNCHANGED = "Nothing has changed, so there is nothing to save."
_CONSEQUENCES = {
    "retract": "It will no longer count. It stays in the history, and can be restored.",
    "restore": "It will count again.",
}


def _changed(held: Mapping[str, str], entered: Mapping[str, str]) -> dict[str, Any]:
    """Only these are sent, so that a colleague's change to another field stands."""
    return {name: entered[name] for name in held if entered.get(name, held[name]) != held[name]}


@blueprint.route("/result/<int:number>/amend", methods=_BOTH)
def amend_result(number: int) -> ResponseReturnValue:
    result = numbered_result(number, seen())
    described, inputs = _described(result), as_typed(result.input)
    entered = typed() or described | inputs
    held_numbers = Numbers.named(result.form)
    numbers = Numbers.named(entered.get("switch") or entered.get("form") or result.form)
    held_moderators = as_typed(result.moderators)
    moderators = typed_pairs("moderator") if request.form else list(held_moderators.items())
    page = partial(
        render_template,
        "amend.html",
        result=result,
        typed=entered,
        numbers=numbers,
        moderators=moderators,
        join=_JOIN,
    )
    if request.method != "POST" or "switch" in entered:
        return page()
    preview, changes = None, _changed(described, entered)
    try:
        check_descriptions(entered)
        kept = dict.fromkeys(held_moderators, "") | checked_moderators(moderators, held_moderators)
        if (given := numbers.given(entered)) != held_numbers.given(inputs):
            preview = view(reader().calc(**given))
            if entered.get("save") != numbers.fingerprint(entered):
                return page(preview=preview)
            replaced = numbers.given(inputs) if numbers == held_numbers else inputs
            changes |= dict.fromkeys(replaced, "") | given
        if moved := _changed(dict.fromkeys(kept, "") | held_moderators, kept):
            changes["moderators"] = moved
        if not changes:
            raise InputError(_UNCHANGED)
        changes |= form_keywords([_JOIN], entered)
        revised = writer().amend(number, reason=entered.get("reason", ""), **changes)
    except EvidenceError as error:
        return page(preview=preview, refusal=error), 422
    return finished(
        "Amended" if revised.entry else "As it was",
        revised,
        Link("See the effect's report", address("effect", numbered_result(number).effect)),
        Link("See this result", address("result", number)),
    )


def _described(result: Result) -> dict[str, str]:
    held = as_typed({name: getattr(result, name) for name in DESCRIBING})
    return held | {"sample": ""} if result.sample == result.study else held


@blueprint.route("/study/amend", methods=_BOTH)
def amend_study() -> ResponseReturnValue:
    study = named_study(request.args.get("name", ""), seen())
    facts = fields_of(Group.STUDY)
    held = as_typed({"rename": study.study} | {f.name: getattr(study, f.name) for f in facts})

    def amend(ledger: Ledger, reason: str) -> tuple[Record, Link]:
        if not (changes := _changed(held, typed())):
            raise InputError(_UNCHANGED)
        revised = ledger.amend(f"study:{study.study}", reason=reason, **changes)
        return revised, _to_study(revised, study.study)

    boxes = [_NAME, *map(field_option, facts)]
    back = address("study", study.study)
    return ask(f"Amend {study.study}", "Save", amend, back, controls=boxes, held=held)


def _to_study(revised: Revised, name: str) -> Link:
    """By the name that the study has now, which may not be the one that the form showed."""
    changes = revised.entry.changes if revised.entry else ()
    name = next((change.subject for change in changes if change.kind == "study"), name)
    return Link("See the study", address("study", name))


@blueprint.route("/effect/describe", methods=_BOTH)
def describe() -> ResponseReturnValue:
    effect = reader().effect(request.args.get("name", ""), as_of=seen())
    held = as_typed({"rename": effect.effect} | vars(effect))
    del held["effect"]

    def save(ledger: Ledger, reason: str) -> tuple[Record, Link]:
        saved = ledger.effect(effect.effect, reason=reason, **_changed(held, typed()))
        return saved, Link("See the effect's report", address("effect", saved.effect))

    title, back = f"Describe {effect.effect}", address("effect", effect.effect)
    controls = [_NAME, *_DESCRIPTION]
    return ask(title, "Save", save, back, held, controls=controls, optional_reason=True)


@blueprint.route("/result/<int:number>/<any(retract, restore):action>", methods=_BOTH)
def withdraw_result(number: int, action: str) -> ResponseReturnValue:
    result = numbered_result(number, seen())
    title = f"result {number}: {result.study}, on {result.effect}"
    onward = Link("See the effect's report", address("effect", result.effect))
    return _withdraw(action, number, title, address("result", number), onward)


@blueprint.route("/study/<any(retract, restore):action>", methods=_BOTH)
def withdraw_study(action: str) -> ResponseReturnValue:
    study = named_study(request.args.get("name", ""), seen())
    name, back = study.study, address("study", study.study)
    going = [result for result in study.results if not result.retracted]
    onward = Link("See the study", back)
    return _withdraw(action, f"study:{name}", f"the study {name}", back, onward, going)


def _withdraw(
    action: str, what: int | str, title: str, back: str, onward: Link, going: Sequence[Result] = ()
) -> ResponseReturnValue:
    def withdraw(ledger: Ledger, reason: str) -> tuple[Record, Link]:
        if action == "restore":
            return ledger.restore(what, reason=reason), onward
        return ledger.retract(what, reason=reason, confirm=True), onward  # the page listed them

    verb = action.capitalize()
    return ask(f"{verb} {title}", verb, withdraw, back, warning=_CONSEQUENCES[action], going=going)


@blueprint.route("/entry/<int:number>/undo", methods=_BOTH)
def undo(number: int) -> ResponseReturnValue:
    controls = page_options(Ledger.undo, "reason").values()

    def undone(ledger: Ledger, reason: str) -> tuple[Record, Link]:
        onward = Link("See all effects", url_for("overview.effects"))
        return ledger.undo(number, reason=reason, **form_keywords(controls, typed())), onward

    warning = "The ledger will read as if the file had not been imported. The history keeps both."
    title, back = f"Undo the import in entry {number}", address("entry", number)
    return ask(title, "Undo it", undone, back, warning=warning, controls=controls)
