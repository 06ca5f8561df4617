"""`export` and `template`: tables for other programs, and for bringing back."""

import os
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING

from evidence.errors import InputError
from evidence.ledger.base import AsOf, LedgerBase
from evidence.ledger.synthesis.selection import Where, parse_filters
from evidence.records import values
from evidence.records.base import Columns, Record
from evidence.records.fields import DEFAULT_CORRECTION, checked, parse_correction
from evidence.records.notation import counted, listed

if TYPE_CHECKING:
    import pandas as pd

TABLES = ("results", "steps", "metafor")
FORMATS = ("csv", "xlsx", "json")
_OTHERS = {
    "retracted": "retracted result",
    "registrations": "registration",
    "effects": "empty effect",
}

Destination = str | os.PathLike[str] | None


@dataclass(frozen=True, repr=False)
class Export(Record):
    """An exported table. `content` is the file's bytes, and `notes` say what is not in it."""

    table: str
    format: str
    rows: int
    file: str | None
    notes: tuple[str, ...] = ()
    content: bytes = field(default=b"", repr=False)
    columns: Columns = field(default_factory=dict, repr=False)

    def to_json(self, *, indent: bool = False) -> str:
        import orjson

        about = {name: getattr(self, name) for name in ("table", "format", "rows", "file", "notes")}
        return orjson.dumps(about, option=orjson.OPT_INDENT_2 * indent).decode()

    def to_frame(self) -> "pd.DataFrame":
        import pandas as pd

        return pd.DataFrame(self.columns)


class Exporting(LedgerBase):
    def export(
        self,
        effect: str | None = None,
        *,
        output: Destination = None,
        table: str = "results",
        format: str | None = None,
        correction: str = DEFAULT_CORRECTION,
        where: Where = None,
        as_of: AsOf = None,
        overwrite: bool = False,
    ) -> Export:
        """One effect's table, or all effects', written to `output` if that is given.

        `table` is "results" (as entered, which `import_` reads back), "steps", or "metafor" (yi and
        vi for each sample). `format` is csv, xlsx or json, by default from the file's name.
        """
        from evidence.files import writers
        from evidence.ledger.transfer import exports

        table = checked("table", values.choice(TABLES, {"jasp": "metafor"}), table)
        named = Path(output).suffix.lstrip(".") if output else ""
        format = checked("format", values.choice(FORMATS, {}), format or named or "csv")
        correction, filters = parse_correction(correction), parse_filters(where)
        with self._reading(as_of) as snapshot:
            columns, notes, others = exports.BUILDERS[table](snapshot, effect, correction, filters)
        if format == "csv":
            if others:
                lost = listed([counted(len(t["effect"]), _OTHERS[n]) for n, t in others.items()])
                notes = [*notes, f"Left out: {lost}. An export as xlsx or JSON keeps all."]
            # R would read a byte-order mark as part of the first column's name.
            content = writers.to_csv(columns, mark_encoding=bool(output) and table != "metafor")
        else:
            write = writers.to_xlsx if format == "xlsx" else writers.to_json
            content = write({table: columns, **others})
        file = _save(content, output, overwrite=overwrite)
        return Export(table, format, len(columns["effect"]), file, tuple(notes), content, columns)

    @staticmethod
    def template(output: Destination = None, *, overwrite: bool = False) -> Export:
        """An empty workbook to fill in and import, with an example row for each form."""
        from evidence.files.template import template

        if output and Path(output).suffix.lower() != ".xlsx":
            raise InputError(f'The template is a workbook, so "{output}" must end in .xlsx.')
        content = template()
        return Export(
            "template", "xlsx", 0, _save(content, output, overwrite=overwrite), (), content
        )


def _save(content: bytes, output: Destination, *, overwrite: bool) -> str | None:
    if not output:
        return None
    from evidence.files.writers import save

    save(content, Path(output).expanduser(), overwrite=overwrite)
    return str(output)
