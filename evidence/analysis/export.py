"""`export` and `template`: tables for other programs, or to edit and import again."""

import os
from dataclasses import replace
from pathlib import Path

from evidence.analysis.export_tables import BUILDERS, metafor_results
from evidence.errors import InputError
from evidence.files import outputs, writers
from evidence.files.template import template
from evidence.forms.catalogue import FORMS
from evidence.records import values
from evidence.records.fields import checked
from evidence.records.filters import Scope
from evidence.records.notation import counted, listed
from evidence.records.paths import path_of
from evidence.records.transfers import Export
from evidence.store.access import Store

TABLES = ("results", "steps", "metafor")
FORMATS = ("csv", "xlsx", "json")
_OTHERS = {
    "retracted": "retracted result",
    "registrations": "registration",
    "effects": "empty effect",
}

Destination = str | os.PathLike[str] | None


def export(
    store: Store,
    effect: str | None,
    output: Destination,
    table: str,
    every_result: bool,
    format: str | None,
    scope: Scope,
    overwrite: bool,
) -> Export:
    table = checked("table", values.choice(TABLES, {"jasp": "metafor"}), table)
    if every_result and table != "metafor":
        raise InputError('`every_result` is for the `table` "metafor".')
    build = metafor_results if every_result else BUILDERS[table]
    named = Path(output).suffix.lstrip(".") if output else ""
    format = checked("format", values.choice(FORMATS, {}), format or named or "csv")
    with store.reading(scope.as_of) as snapshot:
        columns, notes, others = build(snapshot, effect, scope)
    if format == "csv":
        if others:
            lost = listed([counted(len(t["effect"]), _OTHERS[n]) for n, t in others.items()])
            notes = [*notes, f"Left out: {lost}. An export as xlsx or JSON keeps all."]
        content = writers.to_csv(columns)
    else:
        write = writers.to_xlsx if format == "xlsx" else writers.to_json
        content = write({table: columns, **others})
    made = Export(table, format, len(columns["effect"]), None, tuple(notes), content, columns)
    if not output:
        return made
    content = made.as_file()
    return replace(made, file=_save(content, output, overwrite=overwrite), content=content)


def blank_workbook(output: Destination, overwrite: bool) -> Export:
    if output and Path(output).suffix.lower() != ".xlsx":
        raise InputError(f'The template is a workbook, so "{output}" must end in .xlsx.')
    content = template({title: row for form in FORMS for title, row in form.examples.items()})
    return Export("template", "xlsx", 0, _save(content, output, overwrite=overwrite), (), content)


def _save(content: bytes, output: Destination, *, overwrite: bool) -> str | None:
    if not output:
        return None
    outputs.save({path_of(output): content}, overwrite=overwrite)
    return str(output)
