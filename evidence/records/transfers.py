"""What `import`, `export`, `template`, `plot` and `report --output` return."""

from codecs import BOM_UTF8
from collections.abc import Collection, Iterable, Mapping
from dataclasses import field
from typing import TYPE_CHECKING, Any

from evidence.errors import RefusedError
from evidence.records.base import Columns, Record, Rows
from evidence.records.shell import command_line

if TYPE_CHECKING:
    import pandas as pd

PREVIEW_ROWS = 200  # enough for every test of a results section


class TableRead(Record):
    """How one table was read. `columns` gives the header that was taken for each field."""

    sheet: str | None
    rows: int
    read_as: tuple[str, ...]
    header: tuple[str, ...]
    columns: Mapping[str, str]
    moderators: tuple[str, ...]


class ImportedRow(Record):
    """A row's result. `status` is new, present, repeated, changed or refused."""

    sheet: str | None
    row: int
    status: str
    effect: str | None
    study: str | None
    form: str | None
    stat: str | None
    metric: str | None
    estimate: float | None
    log_lr: float | None


class Remark(Record):
    """Something said about a cell, a row or, with no `row`, a whole table."""

    sheet: str | None
    row: int | None
    column: str | None
    message: str


class Question(Record):
    """What the user must settle, by giving `answer` this `name` with one of the `choices`.

    `code` is its kind, and `column` the file's own header. Each choice has its meaning. `best` is
    the likeliest, which a preview follows; None where nothing favours one.
    """

    name: str
    code: str
    sheet: str | None
    column: str | None
    text: str
    choices: Mapping[str, str]
    best: str | None


class Import(Record):
    """What an import did or, if it was a dry run or refused, would do.

    It is `ready` when nothing stands in its way. `conflicts` are rows that the ledger holds with
    other values. The `questions` are among the `problems` too. `suggestion` has the keywords of
    their best answers, and `command` is the command line with those added.
    """

    rows_field = "results"

    file: str
    dry_run: bool
    ready: bool
    added: int
    amended: int
    unchanged: int
    effects: tuple[str, ...] = field(repr=False)
    forms: Mapping[str, int]
    tables: tuple[TableRead, ...] = field(repr=False)
    results: Rows[ImportedRow]
    problems: tuple[Remark, ...]
    conflicts: tuple[Remark, ...]
    skipped: tuple[Remark, ...]
    notes: tuple[Remark, ...]
    questions: tuple[Question, ...] = ()
    answered: tuple[Question, ...] = field(default=(), repr=False)  # `best` is the answer
    sheets: tuple[str, ...] = field(default=(), repr=False)  # every visible one, read or not
    options: Mapping[str, Any] = field(default_factory=dict, repr=False)  # those that were used
    recipe_entry: int | None = None  # the earlier import whose recipe was used
    recipe_written: str | None = None
    suggestion: Mapping[str, Any] | None = None
    command: str | None = None
    entry: int | None = None
    created_ledger: str | None = None

    @property
    def faults(self) -> list[Remark]:
        """The problems that no question stands for."""
        asked = {question.text for question in self.questions}
        return [problem for problem in self.problems if problem.message not in asked]


def row_numbers(numbers: Collection[int], most: int | None = None) -> str:
    """Such as "rows 2-4, 7"."""
    firsts = [row for row in sorted(numbers) if row - 1 not in numbers]
    lasts = [row for row in sorted(numbers) if row + 1 not in numbers]
    spans = [f"{a}" if a == b else f"{a}-{b}" for a, b in zip(firsts, lasts, strict=True)]
    more = " and others" * (len(spans[:most]) < len(spans))
    return f"row{'s' * (len(numbers) > 1)} {', '.join(spans[:most])}{more}"


def asked(question: Question) -> list[str]:
    """A question, and then a line for each answer."""
    return [question.text] + [
        f"  `answer` {command_line([f'{question.name}={name}'])}: {meaning}"
        + " (our reading)" * (name == question.best)
        for name, meaning in question.choices.items()
    ]


def grouped(remarks: Iterable[Remark]) -> list[str]:
    """A line for each thing that is said, with all the rows that it is said of."""
    rows: dict[tuple[str | None, str | None, str], dict[int, None]] = {}
    for each in remarks:
        found = rows.setdefault((each.sheet, each.column, each.message), {})
        found.update({each.row: None} if each.row else {})
    lines = []
    for (sheet, column, message), numbers in rows.items():
        parts = [
            sheet and f'sheet "{sheet}"',
            row_numbers(numbers) if numbers else None,
            column and f'column "{column}"',
        ]
        place = ", ".join(filter(None, parts))
        lines.append(f"{place[0].upper()}{place[1:]}: {message}" if place else message)
    return lines


class ImportRefusedError(RefusedError[Import]):
    """An import that changed nothing. The message lists every problem; `report` has them too."""


class Export(Record):
    """An exported table. `content` is the file's bytes, and `notes` say what is not in it."""

    table: str
    format: str
    rows: int
    file: str | None
    notes: tuple[str, ...] = ()
    content: bytes = field(default=b"", repr=False)
    columns: Columns = field(default_factory=dict, repr=False)

    def as_file(self) -> bytes:
        """`content` to be saved: a CSV gets the byte-order mark that Excel needs for accents."""
        # R would read the mark as part of the first column's name.
        marked = self.format == "csv" and self.table != "metafor"
        return BOM_UTF8 * marked + self.content.removeprefix(BOM_UTF8)

    def _json_bytes(self, *, indent: bool = False) -> bytes:
        import orjson

        about = {name: getattr(self, name) for name in ("table", "format", "rows", "file", "notes")}
        return orjson.dumps(about, option=orjson.OPT_INDENT_2 * indent)

    def to_frame(self) -> "pd.DataFrame":
        import pandas as pd

        return pd.DataFrame(self.columns)


class Saved(Record):
    """`figures` are the files that a document at `path` refers to."""

    path: str
    figures: tuple[str, ...]
    caption: str | None
    notes: tuple[str, ...]
