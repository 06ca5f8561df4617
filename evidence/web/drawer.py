"""The file drawer: registering a study, abandoning it, and marking studies as unselected."""

from dataclasses import replace

from flask import Blueprint, render_template, request, url_for
from flask.typing import ResponseReturnValue

from evidence.errors import InputError
from evidence.ledger import Ledger
from evidence.options import Option
from evidence.records.base import Record
from evidence.records.fields import Group, fields_of
from evidence.report.blocks import Link
from evidence.report.saving import formats_for
from evidence.report.views import view
from evidence.web.ask import ask
from evidence.web.blocks import TABLE_ROWS, Page, address
from evidence.web.controls import form_keywords, page_options, typed
from evidence.web.downloads import format_links
from evidence.web.effect import Reading, effect_page
from evidence.web.site import as_of, reader, seen

blueprint = Blueprint("drawer", __name__)

_BOTH = ["GET", "POST"]
_CLOSED = ("completed", "abandoned", "retracted")
_EFFECT = Option("effect", "The effect that it tests.", required=True)
_PLAN = page_options(Ledger.register, "reason")
_FIRST = ("study", "planned_n", "due", "role", "notes")
_OF_THE_STUDY = [field.name for field in fields_of(Group.STUDY)]
_FOLDED = {
    "About the study": [_PLAN[name] for name in _OF_THE_STUDY],
    "The analysis, sites and stopping rule": [
        option for name, option in _PLAN.items() if name not in (*_FIRST, *_OF_THE_STUDY)
    ],
}
_MARK = Option("unselected", "Yes if in the ledger whatever the outcome.", "yes|no", required=True)
_MARK_WARNING = (
    "A study is unselected if it would be in the ledger whatever it had shown, as when a lab logs "
    "all that it runs. No allowance for selective reporting is then made for it, so do not mark "
    "studies gathered from journals. A study's own mark overrides its effect's."
)


@blueprint.get("/drawer")
def lab() -> str:
    return render_template("drawer.html", **_drawer(None, {"as_of": as_of()}))


@blueprint.get("/effect/drawer")
def of_effect() -> ResponseReturnValue:
    return effect_page("drawer.html", _drawer)


def _drawer(effect: str | None, reading: Reading) -> Reading:
    drawer = reader().drawer(effect, as_of=reading["as_of"])
    # Those that still need something come first.
    studies = sorted(drawer.studies, key=lambda each: each.status in _CLOSED)
    page = Page("page", TABLE_ROWS, len(studies))
    return {"view": view(drawer), "studies": studies[page.part], "closed": _CLOSED, "page": page}


@blueprint.get("/registration")
def registration() -> str:
    effect, study = request.args.get("effect", ""), request.args.get("study") or None
    plan = reader().registration(effect, study=study, as_of=as_of())
    query = {"effect": effect, "study": study, "as_of": as_of()}
    links = format_links("downloads.document", "registration", formats_for(plan), query)
    return render_template("registration.html", view=view(plan), links=links, about=effect)


def _to_drawer(effect: str | None) -> Link:
    page = url_for("drawer.of_effect", name=effect) if effect else url_for("drawer.lab")
    return Link("See the file drawer", page)


@blueprint.route("/register", methods=_BOTH)
def register() -> ResponseReturnValue:
    def save(ledger: Ledger, reason: str) -> tuple[Record, Link]:
        effect, given = typed().get("effect", ""), form_keywords(_PLAN.values(), typed())
        return ledger.register(effect, reason=reason or None, **given), _to_drawer(effect)

    return ask(
        "Register a study",
        "Register",
        save,
        _to_drawer(request.args.get("effect")).address,
        request.args.to_dict(),
        warning="Announce a study before it has results. Logging a result for it completes it.",
        controls=[_EFFECT, replace(_PLAN["study"], required=True), *map(_PLAN.get, _FIRST[1:])],
        further=_FOLDED,
        optional_reason=True,
    )


@blueprint.route("/abandon", methods=_BOTH)
def abandon() -> ResponseReturnValue:
    effect, study = request.args.get("effect", ""), request.args.get("study", "")
    drawer = _to_drawer(effect)

    def save(ledger: Ledger, reason: str) -> tuple[Record, Link]:
        return ledger.abandon(effect, study=study, reason=reason), drawer

    warning = f"It will give no result for {effect}, and stays in the file drawer."
    return ask(f"Abandon {study}", "Abandon it", save, drawer.address, warning=warning)


@blueprint.route("/effect/unselected", methods=_BOTH)
def mark() -> ResponseReturnValue:
    effect = reader().effect(request.args.get("name", ""), as_of=seen()).effect
    results = reader().list(effect, as_of=seen()).results
    studies = dict.fromkeys(result.study for result in results if not result.retracted)
    onward = Link("See the effect's report", address("effect", effect))

    def save(ledger: Ledger, reason: str) -> tuple[Record, Link]:
        if not (marked := typed().get("unselected")):
            raise InputError("`unselected` is missing: choose yes or no.")
        if study := typed().get("study"):
            return ledger.amend(f"study:{study}", unselected=marked, reason=reason), onward
        return ledger.effect(effect, unselected=marked, reason=reason), onward

    return ask(
        f"Mark studies of {effect} as unselected",
        "Save",
        save,
        onward.address,
        warning=_MARK_WARNING,
        controls=[Option("study", "One study, for all its effects, or the whole effect."), _MARK],
        menus={"study": {"": "Every study but the originals"} | {name: name for name in studies}},
    )
