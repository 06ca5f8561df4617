"""Blocks on a page: with links in their tables, and long tables in parts."""

import math
from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Any
from urllib.parse import urlencode

from flask import Blueprint, g, render_template, request, url_for
from markupsafe import Markup

from evidence.report.blocks import Block, Link, Table
from evidence.report.documents import html
from evidence.web.site import as_of, site

blueprint = Blueprint("blocks", __name__)

TABLE_ROWS = 100
_ENDPOINTS = {"effect": "effect.effect", "entry": "history.entry"}
_ENDPOINTS |= {"study": "results.study", "result": "results.result"}


@dataclass(frozen=True)
class Page:
    """The part of a long list that the address asks for, under the parameter `key`."""

    key: str
    size: int
    total: int

    @property
    def last(self) -> int:
        return max(1, math.ceil(self.total / self.size))

    @property
    def number(self) -> int:
        return min(max(request.args.get(self.key, 1, int), 1), self.last)

    @property
    def part(self) -> slice:
        return slice((self.number - 1) * self.size, min(self.number * self.size, self.total))


@blueprint.app_template_filter()
def shown(blocks: Iterable[Block]) -> Markup:
    return Markup("\n").join(map(_shown, blocks))


def _shown(block: Block) -> Markup:
    if not isinstance(block, Table):
        return Markup(html.render([block]))
    if len(block.rows) <= TABLE_ROWS:
        return _linked(block, slice(None))
    g.long_tables = g.get("long_tables", 0) + 1
    page = Page(f"table{g.long_tables}", TABLE_ROWS, len(block.rows))
    return Markup(render_template("long-table.html", page=page, part=_linked(block, page.part)))


def _linked(table: Table, part: slice) -> Markup:
    """These rows of a table, with a link in each cell that names an effect, study or result."""
    rows = [list(row) for row in table.rows[part]]
    for column, (kind, targets) in table.subjects.items():
        for row, target in zip(rows, targets[part], strict=True):
            if row[column] and target is not None:
                row[column] = Link(row[column], address(kind, target))
    return Markup(html.render([replace(table, rows=rows)]))


@blueprint.app_template_global()
def here(**changes: object) -> str:
    """This page's address with some parameters changed, or dropped where None."""
    changes.setdefault("renamed", None)  # That is said once.
    kept = [(key, value) for key, value in request.args.items(multi=True) if key not in changes]
    query = urlencode([*kept, *(pair for pair in changes.items() if pair[1] is not None)])
    return f"{request.path}?{query}".removesuffix("?")


@blueprint.app_template_global()
def address(kind: str, which: Any) -> str:
    """The page of an effect, study, result or entry, as of the same entry as this page.

    A name goes in the query: in a path, browsers would resolve one such as "..".
    """
    key: dict[str, Any] = {"name" if kind in ("effect", "study") else "number": which}
    return url_for(_ENDPOINTS[kind], as_of=as_of(), **key)


@blueprint.app_template_global()
def editable() -> bool:
    return not (site().settings.read_only or as_of())
