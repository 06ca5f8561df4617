"""Blocks on a page: with links in their tables, and long tables in parts."""

import math
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Any
from urllib.parse import urlencode

from flask import Blueprint, g, render_template, request, url_for
from markupsafe import Markup

from evidence.report.blocks import Block, Link, Table
from evidence.report.documents import html
from evidence.web.site import as_of, site

rendering = Blueprint("rendering", __name__)

TABLE_ROWS = 100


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


@rendering.app_template_filter()
def shown(blocks: Iterable[Block]) -> Markup:
    return Markup("\n").join(map(_shown, blocks))


def _shown(block: Block) -> Markup:
    if not isinstance(block, Table) or len(block.rows) <= TABLE_ROWS:
        return Markup(html.render([block]))
    g.long_tables = g.get("long_tables", 0) + 1
    page = Page(f"table{g.long_tables}", TABLE_ROWS, len(block.rows))
    part = _shown(replace(block, rows=block.rows[page.part]))
    return Markup(render_template("long-table.html", page=page, part=part))


@rendering.app_template_global()
def here(**changes: object) -> str:
    """This page's address with some parameters changed, or dropped where None."""
    kept = [(key, value) for key, value in request.args.items(multi=True) if key not in changes]
    query = urlencode([*kept, *(pair for pair in changes.items() if pair[1] is not None)])
    return f"{request.path}?{query}".removesuffix("?")


@rendering.app_template_global()
def address(kind: str, which: Any) -> str:
    """The page of an effect, study, result or entry, as of the same entry as this page.

    A name goes in the query: in a path, browsers would resolve one such as "..".
    """
    key: dict[str, Any] = {"name" if kind in ("effect", "study") else "number": which}
    return url_for(f"reading.{kind}", as_of=as_of(), **key)


@rendering.app_template_global()
def editable() -> bool:
    return not (site().settings.read_only or as_of())


def linked(blocks: Iterable[Block], **targets: Sequence[Any]) -> list[Block]:
    """With links in the tables' Effect, Study, Result or Entry columns: a target for each row."""
    return [
        linked_table(block, **targets) if isinstance(block, Table) else block for block in blocks
    ]


def linked_table(table: Table, **targets: Sequence[Any]) -> Table:
    kinds = [header.lower() for header in table.headers]
    if not any(kind in targets and len(targets[kind]) == len(table.rows) for kind in kinds):
        return table

    def row(at: int) -> list[str]:
        return [
            Link(cell, address(kind, targets[kind][at])) if cell and kind in targets else cell
            for kind, cell in zip(kinds, table.rows[at], strict=True)
        ]

    return replace(table, rows=_Lazy(row, range(len(table.rows))))


class _Lazy(Sequence[list[str]]):
    """Rows made only when shown, since a page shows few of a long table's."""

    def __init__(self, row: Callable[[int], list[str]], places: range) -> None:
        self._row, self._places = row, places

    def __len__(self) -> int:
        return len(self._places)

    def __getitem__(self, index: Any) -> Any:
        at = self._places[index]
        return list(map(self._row, at)) if isinstance(at, range) else self._row(at)
