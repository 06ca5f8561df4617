"""Uploading a file: choose it, check the preview, map its columns, confirm."""

from contextlib import suppress
from dataclasses import replace
from typing import Any

from flask import Blueprint, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue

from evidence.errors import EvidenceError, InputError
from evidence.files.sources import MAX_BYTES, Upload
from evidence.records import values
from evidence.records.fields import checked
from evidence.records.transfers import Import, grouped
from evidence.report.blocks import Link
from evidence.report.views.transfers import import_view
from evidence.web import upload_options
from evidence.web.blocks import Page, address
from evidence.web.controls import typed
from evidence.web.done import finished
from evidence.web.log import new_effects
from evidence.web.site import Shelf, look_again, reader, writer
from evidence.web.upload_options import Choices

blueprint = Blueprint("upload", __name__)

_PREVIEW_ROWS = 30
_MOST_REMARKS = 200
# Files wait in memory, and never touch the server's folders.
_uploads: Shelf[Upload] = Shelf(MAX_BYTES // 5)
_choices: Shelf[Choices] = Shelf(500)


@blueprint.route("/upload", methods=["GET", "POST"])
def upload() -> ResponseReturnValue:
    if request.method != "POST":
        return _chooser(None)
    try:
        if not (file := request.files.get("file")):
            raise InputError("Choose a file first.")
        name = checked("file", values.name, str(file.filename).replace("\\", "/").split("/")[-1])
    except InputError as error:
        return _chooser(error), 422
    data = file.read()
    held = Upload(name, data)
    choices = Choices(_uploads.put(held, len(data) + 10_000)).revised()
    with suppress(EvidenceError):  # The preview says what is wrong.
        if (report := _dry_run(held, choices)).recipe_entry:
            choices = choices.recalling(report)
    return _to_preview(choices)


@blueprint.route("/upload/<key>", methods=["GET", "POST"])
def preview(key: str) -> ResponseReturnValue:
    choices = _choices.get(key)
    if not choices or not (file := _uploads.get(choices.upload)):
        return _chooser("That file is no longer held here. Choose it again."), 410
    if request.method != "POST":
        return _preview(file, choices)
    # Only what was previewed is imported: any change leads to another preview.
    if (revised := choices.revised()) != choices or "save" not in request.form:
        again = "save" in request.form or None
        return _to_preview(revised, page=request.form.get("page"), again=again)
    try:
        report = writer().import_(file, reason=typed().get("reason"), **choices.keywords())
    except EvidenceError as error:
        return _preview(file, choices, error), 422
    onward = [Link("See all effects", url_for("overview.effects"))]
    if len(report.effects) == 1:
        onward.insert(0, Link("See the effect's report", address("effect", report.effects[0])))
    if report.entry:
        onward.append(Link("See the entry, or undo it", address("entry", report.entry)))
    # The remarks are shown apart, with options named as the form names them.
    blocks = import_view(replace(report, entry=None)).only("created", "lead", "body")
    titles = (
        "Skipped as invalid",
        "Amended" if report.amended else "Skipped, as the ledger differs",
    )
    remarks = zip(
        (*titles, "Not counted as results", "Notes"), _remarks(report).values(), strict=True
    )
    return finished("Imported", blocks, *onward, remarks=dict(remarks))


def _chooser(refusal: object) -> str:
    entered = typed() or request.args.to_dict()
    return render_template(
        "upload.html", typed=entered, effect=upload_options.EFFECT, refusal=refusal
    )


def _to_preview(choices: Choices, **query: Any) -> ResponseReturnValue:
    return redirect(url_for("upload.preview", key=_choices.put(choices), **query), 303)


def _dry_run(file: Upload, choices: Choices) -> Import:
    return reader().import_(file, dry_run=True, **choices.keywords())


def _preview(file: Upload, choices: Choices, refusal: EvidenceError | None = None) -> str:
    shown: dict[str, object] = {}
    look_again()
    try:
        report = _dry_run(file, choices)
    except EvidenceError as error:
        refusal = error
    else:
        page = Page("page", _PREVIEW_ROWS, len(report.results))
        view = import_view(replace(report, results=report.results[page.part]), trial="Preview")
        shown = {"report": report, "page": page, "view": view, **_remarks(report)}
        shown["new"] = new_effects(report.effects)
    return render_template(
        "preview.html",
        file=file,
        choices=choices,
        upload_options=upload_options,
        typed={**choices.signed, **typed(), **choices.typed},
        role_groups=upload_options.role_groups(),
        refusal=refusal or choices.clash,
        **shown,
    )


def _remarks(report: Import) -> dict[str, list[str]]:
    found = {}
    for kind in ("problems", "conflicts", "skipped", "notes"):
        remarks = report.faults if kind == "problems" else getattr(report, kind)
        found[kind] = lines = grouped(sorted(remarks, key=lambda r: bool(r.row)))
        if (more := len(lines) - _MOST_REMARKS) > 0:
            lines[_MOST_REMARKS:] = [f"And {more:,} more."]
    return found
