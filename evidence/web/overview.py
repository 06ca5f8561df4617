"""The first page: every effect, searchable, sortable and paged."""

from collections.abc import Callable
from dataclasses import replace
from functools import lru_cache
from typing import Any

from flask import Blueprint, render_template, request

from evidence.analysis.holdings import FEW_EFFECTS
from evidence.ledger import Ledger
from evidence.records.report import LabReport, Provenance, Report
from evidence.records.values import name_key
from evidence.report import parts
from evidence.report.blocks import Link
from evidence.report.views import report
from evidence.web.blocks import Page, here
from evidence.web.site import as_of, reader

blueprint = Blueprint("overview", __name__)

# What each column is sorted by. Estimates compare only within a scale.
_KEYS: dict[str, Callable[[Report], Any]] = {
    "k": lambda report: report.samples,
    "Pooled estimate": lambda report: (
        report.pooled and (report.pooled.metric, report.pooled.estimate)
    ),
    "Product": lambda report: report.log_lr,
    "Pooled BF": lambda report: report.log_bf,
    "Adjusted BF": lambda report: report.log_bf_adjusted,
    "Reading": lambda report: report.reading,
}
_NAME = "Effect"


@blueprint.get("/")
def effects() -> str:
    lab, page = page_of_effects()
    table = report.overview(lab)
    blocks = [replace(table, headers=list(map(_sorting_link, table.headers)))]
    notes = [*report.overview_notes(lab), parts.provenance(lab.provenance)]
    return render_template("overview.html", lab=lab, page=page, blocks=blocks, notes=notes)


def page_of_effects() -> tuple[LabReport, Page]:
    """The effects that the address asks for, in its order."""
    now = reader().provenance(as_of=as_of())
    words = name_key(request.args.get("search", "")).split()
    names = [
        name
        for name, claim in reader().claims(as_of=now.entry).items()
        if not words or all(map(name_key(f"{name} {claim or ''}").__contains__, words))
    ]
    column, descending = _order()
    if column in _KEYS:
        every = _every_report(reader(), now)
        keys = {name: _KEYS[column](every[name]) for name in names}
        known = [name for name in names if keys[name] is not None]
        blank = [name for name in names if keys[name] is None]
        names = sorted(known, key=keys.__getitem__, reverse=descending) + blank
    elif descending:
        names.reverse()
    page = Page("page", FEW_EFFECTS, len(names))
    lab = reader().reports(names[page.part], as_of=now.entry)
    reports = {report.effect: report for report in lab.effects}
    return replace(lab, effects=tuple(reports[name] for name in names[page.part])), page


@lru_cache(maxsize=1)
def _every_report(ledger: Ledger, now: Provenance) -> dict[str, Report]:
    """Kept until the ledger changes, so that paging through a sorted list is quick."""
    return {report.effect: report for report in ledger.report(as_of=now.entry).effects}


def _order() -> tuple[str, bool]:
    asked = request.args.get("sort", "")
    column = asked.removeprefix("-")
    return column if column in _KEYS else _NAME, asked.startswith("-")


def _sorting_link(header: str) -> str:
    if header not in (_NAME, *_KEYS):
        return header
    column, descending = _order()
    if header != column:
        # Numbers are wanted with the largest first.
        return Link(header, here(sort="-" * (header not in (_NAME, "Reading")) + header, page=None))
    arrow = "↓" if descending else "↑"
    return Link(f"{header}\xa0{arrow}", here(sort="-" * (not descending) + header, page=None))
