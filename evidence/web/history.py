"""The history: the whole ledger's, one entry's, and the part shown on other pages."""

from flask import Blueprint, render_template, url_for

from evidence.records.fields import NOUNS
from evidence.records.history import Entry, History
from evidence.records.notation import counted, listed
from evidence.report.blocks import Block, Bullets, Heading, Link, View
from evidence.report.views.history import entry_title, entry_view
from evidence.web.blocks import TABLE_ROWS, Page
from evidence.web.site import as_of, reader

blueprint = Blueprint("history", __name__)

_ENTRIES_A_PAGE = 10
# An entry that changed more rows than this is only counted: comparing them would be slow.
_MOST_COMPARED = 1000


@blueprint.get("/history")
def entries() -> str:
    last = reader().provenance(as_of=as_of()).entry
    page = Page("history", _ENTRIES_A_PAGE, last)
    blocks = [block for at in range(last, 0, -1)[page.part] for block in _whole_entry_in_brief(at)]
    return render_template("history.html", history=(blocks, page))


def _whole_entry_in_brief(number: int) -> list[Block]:
    extent = reader().extent(number)
    if sum(extent.values()) <= _MOST_COMPARED:
        return list(_in_brief(reader().excerpt(number, slice(0, _MOST_COMPARED))))
    opening = _in_brief(reader().excerpt(number, slice(0, 0))).without("changes")
    counts = listed([counted(count, NOUNS[table], table) for table, count in extent.items()])
    link = Link(f"Changes to {counts}", url_for("history.entry", number=number))
    return [*opening, Bullets([link])]


@blueprint.get("/entry/<int:number>")
def entry(number: int) -> str:
    page = Page("page", TABLE_ROWS, sum(reader().extent(number).values()))
    found = reader().excerpt(number, page.part)
    blocks = entry_view(found, in_full=True).without("title")
    undone_by = reader().undone_by(number)
    return render_template("entry.html", entry=found, blocks=blocks, page=page, undone_by=undone_by)


def history_page(history: History) -> tuple[list[Block], Page]:
    """A page of entries, the newest first."""
    page = Page("history", _ENTRIES_A_PAGE, len(history.entries))
    return [block for each in history.entries[::-1][page.part] for block in _in_brief(each)], page


def _in_brief(entry: Entry) -> View:
    link = url_for("history.entry", number=entry.entry)
    rest = entry_view(entry, in_full=False, link=link).without("title")
    return View(title=[Heading(Link(entry_title(entry), link), 3)], **rest.sections)
