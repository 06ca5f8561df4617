"""From a file's drafts to one batch, with each row reduced to the form that it is best in."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import chain
from typing import Any

from evidence.changes.intake import details
from evidence.changes.intake.derived_fields import complete
from evidence.errors import Fault, Problem
from evidence.files.results.draft import Draft
from evidence.files.results.names import EFFECT_DETAILS, FIELD_NAMES, RESULT_DETAILS
from evidence.forms.batch import Batch, json_rows, prepare
from evidence.forms.catalogue import choose_form
from evidence.forms.given import UnusableError
from evidence.forms.reported_p import p_mismatch
from evidence.records.base import Columns
from evidence.records.fields import FIELDS, Group, fields_of


@dataclass(frozen=True)
class Intake:
    """`origins` and `positions` give the draft of each row of the batch, and its place there."""

    drafts: list[Draft]
    origins: list[Draft]
    positions: list[int]
    batch: Batch
    stats: list[str | None]
    effects: Mapping[int, Mapping[str, Any]]  # what a row says about its effect


def gather(drafts: list[Draft]) -> Intake:
    kept = [
        [] if draft.refusal else [at for at in range(draft.size) if at not in draft.skipped]
        for draft in drafts
    ]
    origins = [draft for draft, places in zip(drafts, kept, strict=True) for _ in places]
    positions = list(chain.from_iterable(kept))
    for draft in drafts:
        draft.notes += [
            (at, note) for at, test in draft.tests.items() if (note := p_mismatch(test))
        ]
        if not (draft.exact or draft.refusal):
            if not draft.tests:
                complete(draft)
            _keep_one_form(draft)

    def stacked(tables: Sequence[Columns], names: Iterable[str]) -> Columns:
        parts = {
            name: [_take(table.get(name), at) for table, at in zip(tables, kept, strict=True)]
            for name in names
            if any(name in table for table in tables)
        }
        return {name: p[0] if len(p) == 1 else list(chain(*p)) for name, p in parts.items()}

    values = [draft.values for draft in drafts]
    columns = stacked(values, FIELD_NAMES)
    batch = prepare(columns, len(origins), spare_fields=False)
    if misfits := [problem for problem in batch.problems if problem.code is Fault.MISFIT]:
        for problem in misfits:
            _use_alone(origins[problem.row], positions[problem.row], problem)
        columns = stacked(values, FIELD_NAMES)
        batch = prepare(columns, len(origins), spare_fields=False)
    tables = [draft.moderators for draft in drafts]
    moderators = stacked(tables, dict.fromkeys(chain.from_iterable(tables)))
    sources = {id(d): f"{d.file}, sheet {d.sheet}" if d.sheet else d.file for d in drafts}
    batch = batch.with_stored(
        moderators=json_rows({_free_name(n): v for n, v in moderators.items()}, len(origins)),
        source=[sources[id(draft)] for draft in origins],
        source_row=[draft.rows[at] for draft, at in zip(origins, positions, strict=True)],
    )
    batch, effects = details.attach(batch, stacked(values, (*EFFECT_DETAILS, *RESULT_DETAILS)))
    problems = _problems(drafts, kept, batch.problems)
    stats = columns.get("stat", [None] * len(origins))
    return Intake(drafts, origins, positions, replace(batch, problems=problems), stats, effects)


def _take(column: list[Any] | None, places: list[int]) -> list[Any]:
    if column is None:
        return [None] * len(places)
    return column if len(column) == len(places) else [column[at] for at in places]


def _free_name(name: str) -> str:
    return f"{name} (column)" if name.casefold() in FIELD_NAMES else name


def _keep_one_form(draft: Draft) -> None:
    """Blank what a row's form does not use, so that a fault there neither counts nor is stored."""
    names = [n for n in draft.values if n in FIELDS and FIELDS[n].group is Group.SUMMARY]
    present = {}
    for name in names:
        present[name] = [value is not None for value in draft.values[name]]
        for at in draft.faults.get(name, ()):
            present[name][at] = True
    designs = draft.values.get("design") or [None] * draft.size
    alike = defaultdict(list)
    for at, signature in enumerate(zip(designs, *present.values(), strict=True)):
        alike[signature].append(at)
    for (design, *filled), places in alike.items():
        given = frozenset(name for name, has in zip(names, filled, strict=True) if has)
        with suppress(UnusableError):  # `prepare` says what the row lacks.
            form = choose_form(given, design, spare_fields=True)
            if spare := given - form.uses(given):
                for at in places:
                    draft.clear(at, *spare)


def _use_alone(draft: Draft, at: int, misfit: Problem) -> None:
    """Reduce a row to the form of the one field that does not fit its other numbers."""
    form = choose_form(frozenset({misfit.field}), None, spare_fields=False)
    draft.clear(at, *{field.name for field in fields_of(Group.SUMMARY)} - form.fields)
    draft.notes.append((at, f"{misfit.message} The `{misfit.field}` is used alone."))


def _problems(drafts: list[Draft], kept: list[list[int]], found: list[Problem]) -> list[Problem]:
    """The reader's faults, and the ledger's except those that only follow from them."""
    faults: list[Problem] = []
    broken, offset = set(), 0
    for draft, places in zip(drafts, kept, strict=True):
        if draft.broken or any(draft.faults.values()):
            for row, at in enumerate(places, offset):
                if at in draft.broken:
                    broken.add(row)
                    faults.append(Problem(row, "", draft.broken[at], Fault.UNUSABLE))
                    continue
                faults += [
                    Problem(row, name, messages[at], Fault.UNREADABLE)
                    for name, messages in draft.faults.items()
                    if at in messages and (name in FIELDS or name in EFFECT_DETAILS)
                ]
        offset += len(places)
    cells = {(fault.row, fault.field) for fault in faults}
    rows = {row for row, name in cells if name in FIELDS and FIELDS[name].group is Group.SUMMARY}
    own = [
        problem
        for problem in found
        if problem.row not in broken
        and (problem.row, problem.field) not in cells
        and (problem.row not in rows or problem.code is Fault.UNREADABLE)
    ]
    return sorted(faults + own, key=lambda problem: problem.row)
