"""A figure's own page, and its files."""

from dataclasses import replace
from typing import Any

from flask import Blueprint, Response, render_template, request, url_for

from evidence.errors import NotFoundError
from evidence.options import Option
from evidence.report import figures
from evidence.report.figures.catalogue import WITH_A_PRIOR
from evidence.report.figures.readings import overview_chart
from evidence.report.figures.sheet import house_style
from evidence.report.saving import font_notes
from evidence.web.blocks import address
from evidence.web.controls import form_keywords
from evidence.web.downloads import as_file
from evidence.web.overview import page_of_effects
from evidence.web.scope import META, PRIOR, REPORT, SCOPE, asked, chosen
from evidence.web.site import as_of, reader

blueprint = Blueprint("figures", __name__)

_SUBJECT = [Option(name) for name in ("effect", "result", "by", "mark")]
_LISTING = ("search", "sort", "page")
_PARAMETERS = [*(each.name for each in _SUBJECT), "of", *SCOPE, *REPORT, *PRIOR, *META, *_LISTING]


@blueprint.app_template_global()
def figure_address(name: str, query: dict[str, Any], format: str | None = None) -> str:
    """With a format, the file. Without, the figure's page, as up to date as this one is."""
    kept = {key: query[key] for key in _PARAMETERS if key in query}
    if not format:
        kept["as_of"] = as_of()
    return url_for(f"figures.{'image' if format else 'figure'}", name=name, format=format, **kept)


@blueprint.get("/figure/<name>")
def figure(name: str) -> str:
    entry = reader().provenance(as_of=as_of()).entry
    title, sheet = _drawn(name, entry)
    return render_template(
        "figure.html",
        name=name,
        title=title,
        caption=sheet.caption,
        notes=font_notes(sheet.undrawable()),
        formats=figures.FORMATS,
        query=request.args.to_dict() | chosen(as_of=entry),
        back=_back(),
    )


def _back() -> tuple[str, str]:
    """The words and the address of a link to the page that has the figure."""
    effect, result, study = map(request.args.get, ("effect", "result", "mark"))
    if result and result.isdecimal():
        return f"result {result}", address("result", result)
    if study:
        return study, address("study", study)
    if effect:
        endpoint = "effect.meta" if request.args.get("of") == "meta" else "effect.effect"
        return effect, url_for(endpoint, name=effect, **chosen())
    listing: dict[str, Any] = {key: request.args.get(key) for key in _LISTING}
    return "the effects", url_for("overview.effects", as_of=as_of(), **listing)


@blueprint.get(f"/figure/<name>/<any({', '.join(figures.FORMATS)}):format>")
def image(name: str, format: str) -> Response:
    made = reader().provenance(as_of=as_of())
    # The ledger's hash tells whether the browser's copy is still right, with nothing drawn.
    if request.if_none_match.contains(tag := f"{made.hash}-{made.version}"):
        response = Response(status=304)
    else:
        drawn = figures.image(_drawn(name, made.entry)[1], format)
        response = as_file(drawn, f"{name}.{format}", attached=False)
    response.set_etag(tag)
    return response


def _drawn(name: str, entry: int) -> tuple[str, figures.Sheet]:
    """The figure, with its title."""
    subject = form_keywords(_SUBJECT, request.args)
    reading: dict[str, Any] = asked(SCOPE) | {"as_of": entry}
    if request.args.get("of") == "meta":
        meta = reader().meta(subject.get("effect", ""), **asked(META), **reading)
        if drawing := figures.of_meta(meta).get(name):
            return drawing.title, drawing.figure()
    elif name == "overview":
        return figures.TITLES[name], _overview()
    elif name in figures.TITLES:
        own = asked(PRIOR if name in WITH_A_PRIOR else REPORT if name == "forest" else {})
        return figures.TITLES[name], figures.draw(reader(), name, **subject, **own, **reading)
    raise NotFoundError(f'There is no figure "{name}".')


@house_style()
def _overview() -> figures.Sheet:
    lab, page = page_of_effects()
    if not lab.effects:
        raise NotFoundError("There are no effects to draw.")
    chart = overview_chart(lab)
    is_part = page.last > 1 or request.args.get("search")
    return (replace(chart, title="Some of the lab's effects") if is_part else chart).figure()
