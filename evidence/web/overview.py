"""The first page: every effect, searchable, sortable and paged."""

from collections.abc import Mapping
from dataclasses import replace
from functools import lru_cache

from flask import Blueprint, render_template, request

from evidence.analysis.holdings import FEW_EFFECTS
from evidence.ledger import Ledger
from evidence.records.fields import DEFAULT_CORRECTION
from evidence.records.report import LabReport, Provenance, Report
from evidence.records.values import name_key, plain_words
from evidence.report import parts
from evidence.report.blocks import Link
from evidence.report.views.overview import OVERVIEW, Column, overview, overview_notes
from evidence.web.blocks import Page, here
from evidence.web.scope import correction
from evidence.web.site import as_of, reader

blueprint = Blueprint("overview", __name__)


@blueprint.get("/")
def effects() -> str:
    lab, page = page_of_effects()
    blocks = [overview(lab, _sorting_link)]
    notes = [*overview_notes(lab), parts.provenance(lab.provenance)]
    return render_template("overview.html", lab=lab, page=page, blocks=blocks, notes=notes)


def page_of_effects() -> tuple[LabReport, Page]:
    """The effects that the address asks for, in its order."""
    now = replace(reader().provenance(as_of=as_of()), correction=correction() or DEFAULT_CORRECTION)
    names = _matching(reader().claims(as_of=now.entry), request.args.get("search", ""))
    column, descending = _order()
    if column.order:
        every = _every_report(reader(), now)
        keys = {name: column.order(every[name]) for name in names}
        known = [name for name in names if keys[name] is not None]
        blank = [name for name in names if keys[name] is None]
        names = sorted(known, key=keys.__getitem__, reverse=descending) + blank
    elif descending:
        names.reverse()
    page = Page("page", FEW_EFFECTS, len(names))
    lab = reader().reports(names[page.part], correction=now.correction, as_of=now.entry)
    reports = {report.effect: report for report in lab.effects}
    return replace(lab, effects=tuple(reports[name] for name in names[page.part])), page


def _matching(claims: Mapping[str, str | None], search: str) -> list[str]:
    """Accents and punctuation do not count, unless the search is nothing else."""
    plain = plain_words if plain_words(search) else name_key
    words = plain(search).split()
    return [
        name
        for name, claim in claims.items()
        if not words or all(map(plain(f"{name} {claim or ''}").__contains__, words))
    ]


@lru_cache(maxsize=1)
def _every_report(ledger: Ledger, now: Provenance) -> dict[str, Report]:
    """Kept until the ledger changes, so that paging through a sorted list is quick."""
    lab = ledger.report(correction=now.correction, as_of=now.entry)
    return {report.effect: report for report in lab.effects}


def _order() -> tuple[Column, bool]:
    asked = request.args.get("sort", "")
    return OVERVIEW.get(asked.removeprefix("-"), OVERVIEW["effect"]), asked.startswith("-")


def _sorting_link(column: Column) -> Link:
    sorted_by, descending = _order()
    if column is not sorted_by:
        largest_first = column.key not in ("effect", "reading")
        return Link(column.header, here(sort="-" * largest_first + column.key, page=None))
    header = f"{column.header}\xa0{'↓' if descending else '↑'}"
    return Link(header, here(sort="-" * (not descending) + column.key, page=None))
