"""An effect's pages: its report, its meta-analysis and the plan for its next study."""

from collections.abc import Callable
from typing import Any

from flask import Blueprint, render_template, request
from flask.typing import ResponseReturnValue

from evidence.errors import InputError, NotFoundError
from evidence.records.notation import some
from evidence.report import figures
from evidence.report.figures.catalogue import WITH_A_PRIOR
from evidence.report.figures.grouping import sample_columns
from evidence.report.replication import replication_section
from evidence.report.views import view
from evidence.web.history import history_page
from evidence.web.scope import META, PLAN, PRIOR, REPORT, SCOPE, asked, chosen
from evidence.web.site import as_of, reader

blueprint = Blueprint("effect", __name__)

Reading = dict[str, Any]
_FORMS = {
    "scope": SCOPE | REPORT,
    "prior": PRIOR,
    "meta": {name: option for name, option in META.items() if name not in REPORT},
    "plan": PLAN,
}


def effect_page(template: str, read: Callable[[str, Reading], Reading]) -> ResponseReturnValue:
    """`read` takes the effect's name and the scope's keywords, and gives what the page shows.

    Options that cannot be used are refused beside the form that holds them.
    """
    shown: dict[str, Any] = {"forms": _FORMS, "typed": chosen()}
    try:
        # Everything on the page is as of one entry, whoever writes meanwhile.
        entry = reader().provenance(as_of=as_of()).entry
    except (InputError, NotFoundError) as error:
        entry, shown["refusal"] = None, error
    name = reader().effect(request.args.get("name", ""), as_of=entry).effect
    try:
        shown |= {} if entry is None else read(name, asked(SCOPE) | {"as_of": entry})
    except InputError as error:
        shown["refusal"] = error
    status = 400 if shown.get("refusal") else 200
    query = chosen(effect=name, as_of=entry)
    return render_template(template, effect=name, query=query, **shown), status


@blueprint.get("/effect")
def effect() -> ResponseReturnValue:
    return effect_page("effect.html", _report)


def _report(name: str, reading: Reading) -> Reading:
    report = reader().report(name, **asked(REPORT), **reading)
    listing = reader().list(name, **reading)
    section = replication_section(reader(), report, reading, prior := asked(PRIOR))
    offered = figures.offered(report)
    refused = section.error if prior else None
    return {
        "report": report,
        "view": view(report),
        "figures": [each for each in offered if not (refused and each in WITH_A_PRIOR)],
        "replication": section.view,
        "prior_refusal": refused,
        "results": view(listing) if listing.results else None,
        "history": history_page(reader().history(name, as_of=reading["as_of"])),
    }


@blueprint.get("/effect/meta")
def meta() -> ResponseReturnValue:
    return effect_page("meta.html", _meta)


def _meta(name: str, reading: Reading) -> Reading:
    found = reader().meta(name, **asked(META), **reading)
    columns = sample_columns(reader(), name, found.provenance)
    varying = [column for column, cells in columns.items() if len(set(cells)) > 1]
    return {
        "view": view(found),
        "figures": figures.of_meta(found),
        "columns": some(varying, 40),
    }


@blueprint.get("/effect/plan")
def plan() -> ResponseReturnValue:
    def read(name: str, reading: Reading) -> Reading:
        return {"view": view(reader().plan(name, **asked(PLAN), **reading))}

    return effect_page("plan.html", read)
