"""From a file's drafts to one batch, with each row reduced to the form that it is best in."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import chain, count
from typing import Any, cast

from evidence.changes.intake import details
from evidence.changes.intake.derived_fields import complete
from evidence.changes.intake.disagreements import has_full_estimate
from evidence.errors import Fault, Problem
from evidence.files.results.draft import Draft
from evidence.files.results.names import (
    CARRYING,
    EFFECT_DETAILS,
    FIELD_NAMES,
    RESULT_DETAILS,
    words,
)
from evidence.forms.batch import Batch, json_rows, prepare
from evidence.forms.catalogue import choose_form
from evidence.forms.given import UnusableError
from evidence.forms.reported_p import p_mismatch
from evidence.records.base import Columns
from evidence.records.fields import FIELDS, Group, fields_of
from evidence.records.notation import some

_CENTRES = frozenset({"m", "mean", "means", "median", "average", "avg"})
_SPREADS = frozenset({"sd", "std", "stdev", "deviation", "se", "sem"})
_LATER = frozenset({"post", "posttest", "after", "change", "gain"})
_LESSER = ("correlation", "reported test", "estimate")
_DESIGNS = {
    "between": "Two separate groups",
    "within": "The same people in both conditions",
    "one-sample": "One group, against a fixed value",
}


@dataclass(frozen=True)
class Intake:
    """`origins` and `positions` give the draft of each row of the batch, and its place there."""

    drafts: list[Draft]
    origins: list[Draft]
    positions: Sequence[int]
    batch: Batch
    stats: list[str | None]
    effects: Mapping[int, Mapping[str, Any]]  # what a row says about its effect
    recipe_entry: int | None = None  # the earlier import whose recipe was used

    @property
    def places(self) -> Iterator[tuple[int, Draft, int]]:
        """Each row of the batch, with its draft and its position there."""
        return zip(count(), self.origins, self.positions, strict=False)


def gather(drafts: list[Draft]) -> Intake:
    kept = [
        [] if draft.refusal else draft.counting(every) if draft.skipped else every
        for draft in drafts
        for every in [range(draft.size)]
    ]
    origins = [draft for draft, places in zip(drafts, kept, strict=True) for _ in places]
    positions = kept[0] if len(kept) == 1 else list(chain.from_iterable(kept))
    for draft in drafts:
        draft.notes += [
            (at, note) for at, test in draft.tests.items() if (note := p_mismatch(test))
        ]
        if not (draft.exact or draft.refusal):
            if not draft.tests:
                complete(draft)
            _keep_one_form(draft)
            _drop_idle_questions(draft)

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
    for remedy in (_ask_design, _use_alone):
        faulty = defaultdict(list)
        for problem in batch.problems:
            faulty[id(origins[problem.row])].append((positions[problem.row], problem))
        if sum(remedy(draft, faulty[id(draft)]) for draft in drafts):
            columns = stacked(values, FIELD_NAMES)
            batch = prepare(columns, len(origins), spare_fields=False)
    tables = [draft.moderators for draft in drafts]
    moderators = stacked(tables, dict.fromkeys(chain.from_iterable(tables)))
    sources = {id(d): f"{d.file}, sheet {d.sheet}" if d.sheet else d.file for d in drafts}
    batch = batch.with_stored(
        moderators=json_rows({_free_name(n): v for n, v in moderators.items()}, len(origins)),
        source=[sources[id(draft)] for draft in origins],
        **stacked([{"source_row": cast("list[int]", d.rows)} for d in drafts], ["source_row"]),
    )
    batch, effects = details.attach(batch, stacked(values, (*EFFECT_DETAILS, *RESULT_DETAILS)))
    problems = _problems(drafts, kept, batch.problems)
    stats = columns.get("stat", [None] * len(origins))
    return Intake(drafts, origins, positions, replace(batch, problems=problems), stats, effects)


def _take(column: list[Any] | None, places: Sequence[int]) -> list[Any]:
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
    alike, read = defaultdict(list), []
    for at, signature in enumerate(zip(designs, *present.values(), strict=True)):
        alike[signature].append(at)
    for (design, *filled), places in alike.items():
        given = frozenset(name for name, has in zip(names, filled, strict=True) if has)
        with suppress(UnusableError):  # `prepare` says what the row lacks.
            form = choose_form(given, design, spare_fields=True)
            spare = given - form.uses(given)
            # Means beside a test are weighed against it. Beside r, they may be its two scores.
            means = [n for n in spare if n.startswith("mean") and form.name == "correlation"]
            read.append((form.name, places, means))
            for at in places if spare else ():
                draft.clear(at, *spare)
    _ask_about_unread(draft, read)


def _ask_about_unread(draft: Draft, read: list[tuple[str, list[int], list[str]]]) -> None:
    """Means that are left unread: any beside a form that says less, and later ones beside means."""
    named = {
        name: set(words(re.sub(r"\d+i?", " ", name))) for name in {*draft.header, *draft.moderators}
    }
    named = {name: set() if "age" in each else each for name, each in named.items()}
    centres = [
        name
        for name, cells in draft.moderators.items()
        if named[name] & _CENTRES and float in set(map(type, cells))
    ]
    if not any(each & _SPREADS for each in named.values()) and "r" not in draft.values:
        centres = []
    rows, columns, forms = [], dict[str, None](), dict[str, None]()
    for form, places, means in read if centres or any(each[2] for each in read) else ():
        if form == "estimate" and (draft.prefer or CARRYING & draft.recipe.map.keys()):
            continue
        rivals = [name for name in centres if form in _LESSER or named[name] & _LATER]
        for at in draft.counting(places):
            unread = [name for name in rivals if draft.moderators[name][at] is not None]
            unread += [draft.sources.get(name, name) for name in sorted(means)]
            if len(unread) > 1:
                rows.append(at)
                columns |= dict.fromkeys(f'"{name}"' for name in unread)
                forms[f'"{form}"'] = None
    if rows:
        text = (
            f"{some(list(columns))} look like means, but are not used: {draft.place(rows)} would "
            f"be read as {some(list(forms))}. If they are the result, `map` them and their SDs, as "
            'in "mean1=COLUMN" or "mean_pre=COLUMN".'
        )
        # An estimate with its own error was most likely worked out from them.
        is_full = all(has_full_estimate(draft, at) for at in rows)
        choices = {"ignore": "They are not needed"}
        draft.ask("unread", text, choices, "ignore" if is_full else None, rows=rows)


def _drop_idle_questions(draft: Draft) -> None:
    for name, role in draft.only_if_used.items():
        moved = (draft.has(at, to) for (to, at), source in draft.moved.items() if source == role)
        field = "stat" if role.startswith("df") else role
        if not (any(moved) or (field in FIELDS and draft.counting(draft.filled(field)))):
            del draft.questions[name]


def _ask_design(draft: Draft, problems: list[tuple[int, Problem]]) -> bool:
    """Give a design to the rows that need one. True if any changed."""
    rows = [at for at, each in problems if each.field == "design" and not draft.has(at, "design")]
    # A number that cannot be read may be all that makes the design unclear.
    unread = [draft.faults.get(field.name, ()) for field in fields_of(Group.SUMMARY)]
    unusable = set(draft.broken).union(*unread)
    rows = [at for at in rows if at not in unusable]
    if not rows:
        return False
    text = f"How were the conditions of {draft.place(rows)} compared?"
    text += " If that varies, add a column `design`."
    design = draft.ask("design", text, _DESIGNS, None, rows=rows)
    for at in rows:
        draft.column("design")[at] = design
        if not (design or at in draft.broken):
            draft.waiting.add(at)
    return bool(design)


def _use_alone(draft: Draft, problems: list[tuple[int, Problem]]) -> bool:
    """Reduce a row to the form of the one field that does not fit its other numbers."""
    misfits = [(at, each) for at, each in problems if each.code is Fault.MISFIT]
    for at, misfit in misfits:
        form = choose_form(frozenset({misfit.field}), None, spare_fields=False)
        draft.clear(at, *{field.name for field in fields_of(Group.SUMMARY)} - form.fields)
        draft.notes.append((at, f"{misfit.message} The `{misfit.field}` is used alone."))
    return bool(misfits)


def _problems(
    drafts: list[Draft], kept: Sequence[Sequence[int]], found: list[Problem]
) -> list[Problem]:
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
