"""A result as people read it, before it is laid out for a terminal, a page or a document.

Every string in a block is plain text. Each renderer escapes it for its own format.
"""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace

from evidence.records.notation import MISSING, yes_or_no


@dataclass(frozen=True)
class Heading:
    text: str
    level: int = 2


@dataclass(frozen=True)
class Paragraph:
    """`style` is "plain", "lead" for a conclusion, or "note" for small print.

    `terminal` is a further sentence that names a command, and `command` one to copy from a line of
    its own. Pages and documents leave both out.
    """

    text: str
    style: str = "plain"
    terminal: str = ""
    command: str = ""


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
    """`align` has a letter for each column: l for text, which may wrap, and r for numbers.

    `subjects` says, for a column's index, what kind of thing its cells name and which one each
    does, so that a page can link them. `title` is for a caption, if the heading above would not do.
    Where a terminal is too narrow, the columns from `fold` on make a second table.
    """

    headers: Sequence[str]
    align: str
    rows: Sequence[Sequence[str]]
    subjects: Mapping[int, tuple[str, Sequence[object]]] = field(default_factory=dict)
    title: str = ""
    fold: int = 0


@dataclass(frozen=True)
class Picture:
    """A figure at the address `source`. `size` is its width and height in inches, if known.

    It is `continued` if it is a later piece of a figure that is too long for one page.
    """

    source: str
    title: str
    caption: str
    size: tuple[float, float] | None = None
    continued: bool = False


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


class View:
    """Blocks in named sections, such as title, lead, body and provenance. It iterates in order."""

    def __init__(self, **sections: Iterable[Block]) -> None:
        self.sections = {name: list(blocks) for name, blocks in sections.items()}

    def __iter__(self) -> Iterator[Block]:
        return (block for blocks in self.sections.values() for block in blocks)

    def __getitem__(self, name: str) -> list[Block]:
        return self.sections[name]

    def only(self, *names: str) -> "View":
        return View(**{name: self[name] for name in names})

    def without(self, *names: str) -> "View":
        return self.only(*(name for name in self.sections if name not in names))

    def lowered(self) -> "View":
        """With every heading a level lower, to fit under another."""

        def lower(block: Block) -> Block:
            return replace(block, level=block.level + 1) if isinstance(block, Heading) else block

        return View(**{name: map(lower, blocks) for name, blocks in self.sections.items()})


def facts(*items: tuple[str, object]) -> Facts:
    """The facts that have a value."""
    return Facts([(label, cell(value)) for label, value in items if value is not None])


def table(
    columns: Sequence[tuple[str, str]],
    rows: Iterable[Sequence[object]],
    title: str = "",
    **subjects: tuple[str, Sequence[object]],
) -> Table:
    """From (header, alignment) pairs, without the columns that are blank in every row.

    `study=("Study", names)` says that the column headed Study shows these studies.
    """
    cells = [[cell(value) for value in row] for row in rows]
    kept = [at for at in range(len(columns)) if any(row[at] not in ("", MISSING) for row in cells)]
    headers = [columns[at][0] for at in kept]
    return Table(
        headers,
        "".join(columns[at][1] for at in kept),
        [[row[at] for at in kept] for row in cells],
        {headers.index(h): (kind, each) for kind, (h, each) in subjects.items() if h in headers},
        title,
    )


def cell(value: object) -> str:
    if isinstance(value, Link):
        return value
    if isinstance(value, bool):
        return yes_or_no(value)
    if isinstance(value, float):
        return f"{value:.12g}"
    return "" if value is None else str(value)
