"""The pages of an effect, a study, a result, and the history."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from flask import Blueprint, render_template, request, url_for

from evidence.errors import InputError, NotFoundError
from evidence.records.contents import Study
from evidence.records.fields import CORRECTIONS, DEFAULT_CORRECTION, NOUNS
from evidence.records.history import Entry, History
from evidence.records.notation import counted, listed
from evidence.records.results import Result
from evidence.report import figures, parts
from evidence.report.blocks import Block, Bullets, Heading, Link
from evidence.report.views import contents, view
from evidence.report.views.history import entry_blocks
from evidence.report.views.report import opening, studies
from evidence.web.rendering import TABLE_ROWS, Page, linked
from evidence.web.site import as_of, reader

reading = Blueprint("reading", __name__)

_RESULTS_A_PAGE = 10
_ENTRIES_A_PAGE = 10
# The things of a larger entry are counted, which is quick, and not compared with their past.
_MOST_COMPARED = 1000


@reading.get("/effect")
def effect() -> str:
    name = request.args.get("name", "")
    correction = request.args.get("correction", DEFAULT_CORRECTION)
    report = reader().report(name, correction=correction, as_of=as_of())
    # Everything on the page is as of one entry, whoever writes meanwhile.
    same: dict[str, Any] = {"correction": report.correction, "as_of": report.provenance.entry}
    listing = reader().list(name, **same)
    steps = report.steps.columns()["study"] if report.steps else []
    left_out, held = report.left_out, listing.results.columns()
    return render_template(
        "effect.html",
        report=report,
        same=same,
        corrections=CORRECTIONS,
        opening=opening(report),
        figures=figures.offered(report),
        studies=linked(studies(report), study=steps),
        left_out=linked(
            parts.left_out(left_out),
            result=[each.result for each in left_out],
            study=[each.study for each in left_out],
        ),
        replication=_replication(name, same),
        results=linked(view(listing), result=held["id"], study=held["study"]) if held["id"] else [],
        history=_history(reader().history(name, as_of=same["as_of"])),
        provenance=parts.provenance(report.provenance),
    )


def _replication(effect: str, same: dict[str, Any]) -> list[Block]:
    try:
        replication = reader().replicate(effect, **same)
    except InputError:  # It has no original to compare with.
        return []
    _title, *blocks, _provenance = view(replication)
    return _lowered(blocks)


@reading.get("/study")
def study() -> str:
    found = named_study(request.args.get("name", ""), as_of())
    page = Page("page", _RESULTS_A_PAGE, len(found.results))
    return render_template(
        "study.html",
        study=found,
        described=contents.study_opening(found),
        page=page,
        results=[(result, _lowered(view(result))) for result in found.results[page.part]],
        history=_history(reader().history(study=found.study, as_of=as_of())),
    )


@reading.get("/result/<int:number>")
def result(number: int) -> str:
    found = numbered_result(number, as_of())
    history = _history(reader().history(result=number, as_of=as_of()))
    return render_template("result.html", result=found, blocks=view(found), history=history)


@reading.get("/history")
def history() -> str:
    last = reader().provenance(as_of=as_of()).entry
    page = Page("history", _ENTRIES_A_PAGE, last)
    blocks = [block for at in range(last, 0, -1)[page.part] for block in _whole_entry_in_brief(at)]
    return render_template("history.html", history=(blocks, page))


def _whole_entry_in_brief(number: int) -> list[Block]:
    extent = reader().extent(number)
    if sum(extent.values()) <= _MOST_COMPARED:
        return _in_brief(reader().excerpt(number, slice(0, _MOST_COMPARED)))
    title, by_whom, *_ = _in_brief(reader().excerpt(number, slice(0, 0)))
    counts = listed([counted(count, NOUNS[table], table) for table, count in extent.items()])
    link = Link(f"Changes to {counts}", url_for("reading.entry", number=number))
    return [title, by_whom, Bullets([link])]


@reading.get("/entry/<int:number>")
def entry(number: int) -> str:
    page = Page("page", TABLE_ROWS, sum(reader().extent(number).values()))
    found = reader().excerpt(number, page.part)
    _title, *blocks = entry_blocks(found, in_full=True)
    return render_template("entry.html", entry=found, blocks=blocks, page=page)


def _history(history: History) -> tuple[list[Block], Page]:
    """A page of entries, the newest first."""
    page = Page("history", _ENTRIES_A_PAGE, len(history.entries))
    return [block for each in history.entries[::-1][page.part] for block in _in_brief(each)], page


def _in_brief(entry: Entry) -> list[Block]:
    link = url_for("reading.entry", number=entry.entry)
    return [
        Heading(Link(block.text, link), 3) if isinstance(block, Heading) else block
        for block in entry_blocks(entry, in_full=False, link=link)
    ]


def named_study(name: str, as_of: int | str | None = None) -> Study:
    if not isinstance(found := reader().show(name, as_of=as_of, explain=False), Study):
        raise NotFoundError(f'There is no study "{name}".')
    return found


def numbered_result(number: int, as_of: int | str | None = None) -> Result:
    found = reader().show(number, as_of=as_of)
    assert isinstance(found, Result)
    return found


def _lowered(blocks: Sequence[Block]) -> list[Block]:
    """With the headings lowered to fit under another."""
    return [
        replace(block, level=block.level + 1) if isinstance(block, Heading) else block
        for block in blocks
    ]
