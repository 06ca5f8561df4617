"""A result as people read it, before it is laid out for a terminal, a page or a document.

Every string in a block is plain text. Each renderer escapes it for its own format.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from evidence.records.notation import MISSING, yes_or_no


@dataclass(frozen=True)
class Heading:
    text: str
    level: int = 2


@dataclass(frozen=True)
class Paragraph:
    """`style` is "plain", "lead" for a conclusion, or "note" for small print.

    `terminal` is a further sentence that names a command, which pages and documents leave out.
    """

    text: str
    style: str = "plain"
    terminal: str = ""


@dataclass(frozen=True)
class Code:
    """A command to copy, which is never wrapped."""

    text: str


@dataclass(frozen=True)
class Bullets:
    items: Sequence[str]


@dataclass(frozen=True)
class Facts:
    """Labels with their values."""

    items: Sequence[tuple[str, str]]


@dataclass(frozen=True)
class Table:
    """`align` has a letter for each column: l for text, which may wrap, and r for numbers."""

    headers: Sequence[str]
    align: str
    rows: Sequence[Sequence[str]]


@dataclass(frozen=True)
class Picture:
    """A figure at the address `source`. `size` is its width and height in inches, if known."""

    source: str
    caption: str
    size: tuple[float, float] | None = None

    @property
    def title(self) -> str:
        return self.caption.partition(". ")[0].removesuffix(".")


@dataclass(frozen=True)
class Prose:
    """A paragraph for a manuscript, of plain, `Italic` and `Subscript` spans."""

    spans: Sequence[str]
    hanging: bool = False


class Italic(str):
    pass


class Subscript(str):
    pass


class Link(str):
    """Text that a page links to `address`, wherever a block takes a string."""

    address: str

    def __new__(cls, text: str, address: str) -> "Link":
        link = super().__new__(cls, text)
        link.address = address
        return link


Block = Heading | Paragraph | Code | Bullets | Facts | Table | Picture | Prose


def facts(*items: tuple[str, object]) -> Facts:
    """The facts that have a value."""
    return Facts([(label, cell(value)) for label, value in items if value is not None])


def table(columns: Sequence[tuple[str, str]], rows: Iterable[Sequence[object]]) -> Table:
    """From (header, alignment) pairs, without the columns that are blank in every row."""
    cells = [[cell(value) for value in row] for row in rows]
    kept = [at for at in range(len(columns)) if any(row[at] not in ("", MISSING) for row in cells)]
    return Table(
        [columns[at][0] for at in kept],
        "".join(columns[at][1] for at in kept),
        [[row[at] for at in kept] for row in cells],
    )


def cell(value: object) -> str:
    if isinstance(value, Link):
        return value
    if isinstance(value, bool):
        return yes_or_no(value)
    if isinstance(value, float):
        return f"{value:.12g}"
    return "" if value is None else str(value)
