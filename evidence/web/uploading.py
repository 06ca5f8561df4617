"""Uploading a file: choose it, check the preview, map its columns, confirm."""

import re
from dataclasses import replace

from flask import Blueprint, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue

from evidence.errors import EvidenceError, InputError
from evidence.files.results.names import ROLES
from evidence.files.sources import MAX_BYTES, Upload
from evidence.records import values
from evidence.records.fields import FIELDS, checked
from evidence.records.transfers import Import, grouped
from evidence.report.blocks import Block, Link, Paragraph
from evidence.report.views import view
from evidence.web import plans
from evidence.web.entering import finished
from evidence.web.fields import typed
from evidence.web.plans import Plan
from evidence.web.rendering import Page, address
from evidence.web.site import Shelf, reader, writer

uploading = Blueprint("uploading", __name__)

_PREVIEW_ROWS = 30
_MOST_REMARKS = 200
# Files wait in memory, and never touch the server's folders.
_uploads: Shelf[Upload] = Shelf(MAX_BYTES // 5)
_plans: Shelf[Plan] = Shelf(500)


@uploading.route("/upload", methods=["GET", "POST"])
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
    return _to_preview(Plan(_uploads.put(Upload(name, data), len(data) + 10_000)).revised())


@uploading.route("/upload/<key>", methods=["GET", "POST"])
def preview(key: str) -> ResponseReturnValue:
    plan = _plans.get(key)
    if not plan or not (file := _uploads.get(plan.upload)):
        return _chooser("That file is no longer held here. Choose it again."), 410
    if request.method != "POST":
        return _preview(file, plan)
    # Only what was previewed is imported: any change leads to another preview.
    if (revised := plan.revised()) != plan or "save" not in request.form:
        if "accept" in request.form:
            revised = revised.accepting(_dry_run(file, plan).suggestion or {})
        return _to_preview(revised)
    try:
        report = writer().import_(file, reason=typed().get("reason"), **plan.keywords())
    except EvidenceError as error:
        return _preview(file, plan, error), 422
    onward = [Link("See all effects", url_for("overview.effects"))]
    if len(report.effects) == 1:
        onward.insert(0, Link("See the effect's report", address("effect", report.effects[0])))
    if report.entry:
        onward.append(Link("See the entry, or undo it", address("entry", report.entry)))
    blocks = _without_remarks(replace(report, entry=None))  # Its link does the undoing.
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
    return render_template("upload.html", typed=entered, effect=plans.EFFECT, refusal=refusal)


def _to_preview(plan: Plan) -> ResponseReturnValue:
    return redirect(url_for("uploading.preview", key=_plans.put(plan)), 303)


def _dry_run(file: Upload, plan: Plan) -> Import:
    return reader().import_(file, dry_run=True, **plan.keywords())


def _preview(file: Upload, plan: Plan, refusal: EvidenceError | None = None) -> str:
    shown: dict[str, object] = {}
    try:
        report = _dry_run(file, plan)
    except EvidenceError as error:
        refusal = error
    else:
        page = Page("page", _PREVIEW_ROWS, len(report.results))
        lead, *blocks = _without_remarks(replace(report, results=report.results[page.part]))
        assert isinstance(lead, Paragraph)
        lead = replace(lead, text=re.sub("^Dry run", "Preview", lead.text))
        shown = {"report": report, "page": page, "lead": lead, "blocks": blocks, **_remarks(report)}
    return render_template(
        "preview.html",
        file=file,
        plan=plan,
        plans=plans,
        typed={**plan.signed, **typed(), **plan.typed},
        roles=ROLES,
        meanings=FIELDS,
        refusal=refusal or plan.clash,
        **shown,
    )


def _without_remarks(report: Import) -> list[Block]:
    """The remarks are shown apart, with options named as the form does."""
    return view(replace(report, problems=(), conflicts=(), skipped=(), notes=(), command=None))


def _remarks(report: Import) -> dict[str, list[str]]:
    found = {}
    for kind in ("problems", "conflicts", "skipped", "notes"):
        found[kind] = lines = grouped(sorted(getattr(report, kind), key=lambda r: bool(r.row)))
        if (more := len(lines) - _MOST_REMARKS) > 0:
            lines[_MOST_REMARKS:] = [f"And {more:,} more."]
    return found
