"""Documents and tables to take away, and an effect's page of them."""

import io
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from zipfile import ZIP_DEFLATED, ZipFile

from flask import Blueprint, Response, request, send_file, url_for
from flask.typing import ResponseReturnValue

from evidence.analysis.export import FORMATS, TABLES
from evidence.errors import InputError, NotFoundError
from evidence.records.protocol import Protocol
from evidence.records.report import Report
from evidence.report.blocks import Link
from evidence.report.documents.reproduction import Subject
from evidence.report.figures import lettering
from evidence.report.saving import document_files, file_name, font_notes, formats_for
from evidence.web.effect import Reading, effect_page
from evidence.web.scope import META, PRIOR, REPORT, SCOPE, asked, chosen
from evidence.web.site import reader

blueprint = Blueprint("downloads", __name__)

# A figure or a document styles itself, and can do nothing else.
_INERT = "default-src 'none'; style-src 'unsafe-inline'; img-src data:; sandbox"
_DOCUMENTS = {"report": "The report", "meta": "The meta-analysis", "replication": "The replication"}
_TABLES = {
    "results": "The results as entered",
    "steps": "The evidence after each sample",
    "metafor": "Effect sizes for metafor or JASP",
}
_FORMAT_NAMES = {"docx": "Word", "md": "Markdown", "tex": "LaTeX", "R": "R script", "xlsx": "Excel"}


@dataclass(frozen=True)
class Offer:
    """One thing to download, with a link for each format; or with none, and a note on why."""

    title: str
    links: Sequence[Link]
    notes: Sequence[str] = ()


@blueprint.get("/effect/downloads")
def offers() -> ResponseReturnValue:
    return effect_page("downloads.html", _offers)


def _offers(name: str, reading: Reading) -> Reading:
    query = chosen(effect=name, as_of=reading["as_of"])

    names = name + "".join(result.study for result in reader().list(name, **reading).results)
    documents, tables = [], []
    for kind, title in _DOCUMENTS.items():
        try:
            formats = formats_for(_subject(kind, name, reading))
            documents.append(Offer(title, format_links(".document", kind, formats, query)))
        except (InputError, NotFoundError) as error:
            documents.append(Offer(title, [], [error.cause]))
    for kind, title in _TABLES.items():
        notes = reader().export(name, table=kind, format="csv", **reading).notes
        tables.append(Offer(title, format_links(".table", kind, FORMATS, query), notes))
    letters = font_notes("".join(sorted(lettering.undrawable(names))))
    return {"documents": documents, "tables": tables, "letters": letters}


def format_links(endpoint: str, kind: str, formats: Sequence[str], query: Reading) -> list[Link]:
    return [
        Link(_FORMAT_NAMES.get(f, f.upper()), url_for(endpoint, kind=kind, format=f, **query))
        for f in formats
    ]


def _subject(kind: str, effect: str | None, reading: Reading) -> Subject | Protocol:
    if kind == "registration":
        study = request.args.get("study") or None
        return reader().registration(effect or "", study=study, as_of=reading.get("as_of"))
    if kind == "meta":
        return reader().meta(effect or "", **asked(META), **reading)
    if kind == "replication":
        return reader().replicate(effect, **asked(PRIOR), **reading)
    return reader().report(effect, **asked(REPORT), **reading)


@blueprint.get(f"/<any({', '.join(_DOCUMENTS)}, registration):kind>.<format>")
def document(kind: str, format: str) -> Response:
    """One file or, where a format keeps its figures in a folder, a zip file of them all."""
    subject = _subject(kind, request.args.get("effect") or None, asked(SCOPE))
    if format not in formats_for(subject):
        raise NotFoundError(f'There is no such format as "{format}" for this.')
    prior = asked(PRIOR) if isinstance(subject, Report) else {}
    path = Path(_named(f"{kind}.{format}"))
    files, notes = document_files(reader(), subject, path, **prior)
    if len(files) == 1:
        return as_file(files[path], f"{kind}.{format}")
    with ZipFile(packed := io.BytesIO(), "w", ZIP_DEFLATED) as archive:
        for each, content in files.items():
            archive.writestr(each.as_posix(), content)
        if notes:
            archive.writestr("notes.txt", "\n".join(notes))
    return as_file(packed.getvalue(), f"{kind}-{format}.zip")


@blueprint.get(f"/<any({', '.join(TABLES)}):kind>.<any({', '.join(FORMATS)}):format>")
def table(kind: str, format: str) -> Response:
    effect = request.args.get("effect") or None
    exported = reader().export(effect, table=kind, format=format, **asked(SCOPE))
    return as_file(exported.as_file(), f"{kind}.{format}")


@blueprint.get("/template.xlsx")
def template() -> Response:
    return as_file(reader().template().content, "template.xlsx")


def _named(ending: str) -> str:
    return f"{file_name(request.args.get('effect', ''))}-{ending}"


def as_file(content: bytes, ending: str, *, attached: bool = True) -> Response:
    """A download, whose name is the effect's with this ending."""
    response = send_file(io.BytesIO(content), download_name=_named(ending), as_attachment=attached)
    response.headers["Cache-Control"] = "private, no-cache"
    if ending.endswith((".svg", ".html")):
        response.headers["Content-Security-Policy"] = _INERT
    return response
