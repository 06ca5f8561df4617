"""Figures, and files to take away."""

import io
from dataclasses import replace
from typing import Any

from flask import Blueprint, Response, render_template, request, send_file, url_for

from evidence.errors import NotFoundError
from evidence.options import Option
from evidence.report import figures
from evidence.report.figures.forests import overview_chart
from evidence.report.figures.sheet import house_style
from evidence.report.saving import file_name, html_file
from evidence.web.controls import form_keywords
from evidence.web.overview import page_of_effects
from evidence.web.site import as_of, reader

blueprint = Blueprint("downloads", __name__)

# A figure or a document styles itself, and can do nothing else.
_INERT = "default-src 'none'; style-src 'unsafe-inline'; img-src data:; sandbox"
_OF_A_FIGURE = [Option(name) for name in ("result", "by", "prior", "prior_d", "against")]
_OF_A_FILE = [Option(name) for name in ("effect", "correction", "as_of")]
_FIGURE_PARAMETERS = [*(each.name for each in _OF_A_FIGURE + _OF_A_FILE), "search", "sort", "page"]


@blueprint.app_template_global()
def figure_address(name: str, query: dict[str, Any], format: str | None = None) -> str:
    """The figure's own page or, with a format, its file."""
    kept = {key: query.get(key) for key in _FIGURE_PARAMETERS}
    return url_for(f"downloads.{'image' if format else 'figure'}", name=name, format=format, **kept)


@blueprint.get("/figure/<name>")
def figure(name: str) -> str:
    caption = _drawn(name).caption
    return render_template("figure.html", name=name, caption=caption, formats=figures.FORMATS)


@blueprint.get(f"/figure/<name>/<any({', '.join(figures.FORMATS)}):format>")
def image(name: str, format: str) -> Response:
    made = reader().provenance(as_of=as_of())
    # The ledger's hash tells whether the browser's copy is still right, with nothing drawn.
    if request.if_none_match.contains(tag := f"{made.hash}-{made.version}"):
        response = Response(status=304)
    else:
        response = _file(figures.image(_drawn(name), format), name, format, attached=False)
    response.set_etag(tag)
    return response


def _drawn(name: str) -> figures.Sheet:
    if name not in figures.TITLES:
        raise NotFoundError(f'There is no figure "{name}".')
    if name == "overview":
        return _overview()
    return figures.draw(reader(), name, **form_keywords(_OF_A_FIGURE, request.args), **_asked())


@house_style()
def _overview() -> figures.Sheet:
    lab, page = page_of_effects()
    if not lab.effects:
        raise NotFoundError("There are no effects to draw.")
    chart = overview_chart(lab)
    is_part = page.last > 1 or request.args.get("search")
    return (replace(chart, title="Some of the lab's effects") if is_part else chart).figure()


@blueprint.get("/results.<any(csv, xlsx):format>")
def results(format: str) -> Response:
    return _file(reader().export(format=format, **_asked()).content, "results", format)


@blueprint.get("/report.html")
def document() -> Response:
    return _file(html_file(reader(), **_asked()).encode(), "report", "html")


@blueprint.get("/template.xlsx")
def template() -> Response:
    return _file(reader().template().content, "template", "xlsx")


def _asked() -> dict[str, Any]:
    return form_keywords(_OF_A_FILE, request.args)


def _file(content: bytes, kind: str, format: str, *, attached: bool = True) -> Response:
    name = f"{file_name(request.args.get('effect', ''))}-{kind}.{format}"
    response = send_file(io.BytesIO(content), download_name=name, as_attachment=attached)
    response.headers["Cache-Control"] = "private, no-cache"
    if format in ("svg", "html"):
        response.headers["Content-Security-Policy"] = _INERT
    return response
