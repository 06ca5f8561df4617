"""Rows of input, checked and derived, ready to be compared with a ledger."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import repeat
from typing import Any

from evidence.errors import Fault, InputError, Problem, refuse_problems
from evidence.forms.derive import derive
from evidence.records import values
from evidence.records.base import Columns, Row, to_json
from evidence.records.fields import ACTIVE, FIELDS, Field, Group, checked, fields_of, refuse_unknown
from evidence.records.results import Condition

# The inputs of a table are not kept as columns, so their names are free for moderators.
_RESERVED = frozenset(name for name, spec in FIELDS.items() if spec.group is not Group.TABLE)


@dataclass(frozen=True)
class Batch:
    size: int
    described: Columns  # every name, study and result field, parsed
    stored: Columns  # columns of the results table: the input and all that follows from it
    problems: list[Problem]
    conditions: Mapping[int, Sequence[Condition]] = field(default_factory=dict)

    def with_stored(self, **columns: list[Any]) -> "Batch":
        """With more columns of the results table: moderators, details, source, source_row."""
        return replace(self, stored=self.stored | columns)

    def is_retracted(self, row: int) -> bool:
        """Whether a row comes from an export's retracted results."""
        return "state" in self.stored and self.stored["state"][row] != ACTIVE


def prepare(
    columns: Mapping[str, Sequence[object]], size: int, *, spare_fields: bool, named: bool = True
) -> Batch:
    """Check and derive rows given as a column for each field, with None or "" for a blank.

    `spare_fields` lets a row hold more than one form, of which the most informative is used.
    """
    problems: list[Problem] = []
    parsed = {name: _parse(FIELDS[name], cells, problems) for name, cells in columns.items()}
    unreadable = {p.row for p in problems if FIELDS[p.field].group is Group.SUMMARY}
    inputs = {f.name: parsed[f.name] for f in fields_of(Group.SUMMARY) if f.name in parsed}
    derivation = derive(inputs, size, spare_fields=spare_fields)
    problems += [problem for problem in derivation.problems if problem.row not in unreadable]
    blank = [None] * size
    described = {
        f.name: parsed.get(f.name, blank) for f in fields_of(Group.NAME, Group.STUDY, Group.RESULT)
    }
    for name in ("effect", "study") if named else ():
        faulty = {problem.row for problem in problems if problem.field == name}
        problems += [
            Problem(row, name, f"`{name}` is missing: every result needs one.", Fault.MISSING)
            for row, value in enumerate(described[name])
            if value is None and row not in faulty
        ]
    stored = derivation.columns | {"input": json_rows(inputs, size)}
    return Batch(size, described, stored, sorted(problems, key=lambda problem: problem.row))


def json_rows(columns: Columns, size: int) -> list[str | None]:
    """Each row's filled cells as a JSON object, or None where it has none."""
    filled = {name: cells for name, cells in columns.items() if any(c is not None for c in cells)}
    rows: Iterator[Row] = map(dict, map(zip, repeat(filled), zip(*filled.values(), strict=True)))
    if not all(all(cells) or None not in cells for cells in filled.values()):
        rows = ({name: cell for name, cell in row.items() if cell is not None} for row in rows)
    return list(map(to_json, rows)) or [None] * size


def _parse(spec: Field, cells: Sequence[object], problems: list[Problem]) -> list[Any]:
    def read(cell: object) -> object:
        try:
            return spec.parse(cell)
        except InputError as error:
            return error

    # Each distinct cell is read once. As keys, 1 and True would be taken for the same.
    is_plain = {str, float, type(None)}.issuperset(map(type, cells))
    if is_plain and len(unique := set(cells)) < len(cells):
        distinct = {cell: read(cell) for cell in unique}
        parsed, kinds = list(map(distinct.__getitem__, cells)), set(map(type, distinct.values()))
    else:
        parsed = list(map(read, cells))
        kinds = set(map(type, parsed))
    if InputError in kinds:
        for row, value in enumerate(parsed):
            if isinstance(value, InputError):
                problems.append(Problem(row, spec.name, str(value), Fault.UNREADABLE))
                parsed[row] = None
    return parsed


def prepare_one(
    fields: Mapping[str, object],
    moderators: Mapping[str, object] | None = None,
    *,
    named: bool,
    to_store: bool = True,
    about: Mapping[str, object] | None = None,
) -> Batch:
    """One result in any one form, the table forms included. Any fault raises.

    So does a question about what is meant, if the result is `to_store`.
    `about` is added to a table's details.
    """
    groups = Group if named else (Group.SUMMARY, Group.TABLE)
    refuse_unknown(fields, *groups)
    given = {name: value for name, value in fields.items() if value is not None}
    details: Mapping[str, object] = {}
    conditions: Sequence[Condition] = ()
    if any(FIELDS[name].group is Group.TABLE for name in given):
        from evidence.forms.tables.choice import summarise

        numbers = {field.name for field in fields_of(Group.SUMMARY, Group.TABLE)}
        summary = summarise({name: given.pop(name) for name in list(given) if name in numbers})
        given |= summary.fields
        details, conditions = {**summary.details, **(about or {})}, summary.conditions
        if to_store and "question" in details:
            raise InputError(f"{details['question']} Say which is meant.")
    columns = {name: [value] for name, value in given.items()}
    batch = prepare(columns, 1, spare_fields=False, named=named)
    refuse_problems(batch.problems)
    return replace(batch, conditions={0: conditions}).with_stored(
        details=[to_json(details)], moderators=[to_json(parse_moderators(moderators or {}))]
    )


def joined(batches: Sequence[Batch]) -> Batch:
    """Batches from `prepare_one`, as one."""

    def stacked(parts: list[Columns]) -> Columns:
        names = dict.fromkeys(name for part in parts for name in part)
        return {name: [part.get(name, [None])[0] for part in parts] for name in names}

    described, stored = (
        stacked([b.described for b in batches]),
        stacked([b.stored for b in batches]),
    )
    conditions = {row: batch.conditions[0] for row, batch in enumerate(batches)}
    return Batch(len(batches), described, stored, [], conditions)


def parse_moderators(moderators: Mapping[str, object]) -> dict[str, float | str]:
    """Each value as a number where it is one, and otherwise as text. Blanks are left out."""
    parsed: dict[str, float | str] = {}
    for given, value in moderators.items():
        name = checked("moderator", values.name, given)
        if not name or name.casefold() in _RESERVED:
            raise InputError(f'A `moderator` needs a name that is not a field\'s, unlike "{name}".')
        try:
            parsed[name] = values.number(value)
        except ValueError:
            if not values.is_missing(value):
                parsed[name] = checked("moderator", values.text, value)
    return {name: value for name, value in parsed.items() if value != ""}
