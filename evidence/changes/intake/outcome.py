"""What an import comes to: its report, or its refusal."""

import os
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from evidence.changes.intake.rows import Intake
from evidence.changes.match import Match, Status
from evidence.files.outputs import save
from evidence.files.results import pairs
from evidence.files.results.draft import Draft
from evidence.files.results.names import ROLES
from evidence.files.results.recipe import Recipe, to_toml
from evidence.records.base import Rows
from evidence.records.fields import ACTIVE
from evidence.records.notation import counted, some, yes_or_no
from evidence.records.shell import command_line
from evidence.records.transfers import (
    PREVIEW_ROWS,
    Import,
    ImportedRow,
    ImportRefusedError,
    Remark,
    TableRead,
    asked,
    grouped,
)
from evidence.records.values import several


@dataclass(frozen=True)
class Request:
    source: object
    ledger: str
    dry_run: bool
    new_recipe: Path | None  # the file to write the recipe to

    def report(self, intake: Intake, found: Match) -> Import:
        """The report of an import that is ready or a dry run; any other raises."""
        drafts, statuses = intake.drafts, Counter(found.statuses)
        recipe = drafts[0].recipe
        faults = [Remark(d.sheet, None, None, d.refusal) for d in drafts if d.refusal]
        faults += [
            _at(intake, problem.row, problem.message, problem.field)
            for problem in found.problems
            if intake.positions[problem.row] not in intake.origins[problem.row].waiting
        ]
        conflicts = [_conflict(intake, found, row) for row in found.rows(Status.CHANGED)]
        questions = [q for draft in drafts if draft.has_results for q in draft.questions.values()]
        # If the ledger holds every row as we would read it, it has the answers already.
        if found.statuses and statuses[Status.PRESENT] == len(found.statuses):
            questions = [question for question in questions if question.code == "twin"]
        usable = len(found.statuses) - statuses[Status.REFUSED]
        if not (usable or faults or questions):
            faults = [Remark(None, None, None, "No row holds a result.")]
        obstacles = faults or (conflicts and not recipe.update)
        ready = bool(usable) and (recipe.skip_invalid or not obstacles)
        ready = ready and not (questions or self.new_recipe)
        best = {question.name: question.best for question in questions if question.best}
        # A command is offered only if it would work.
        settled = (
            questions and len(best) == len(questions) and (recipe.skip_invalid or not obstacles)
        )
        written = found.rows(Status.NEW, *[Status.CHANGED] * recipe.update)
        effects = found.batch.described["effect"]
        if self.new_recipe:
            # Once the columns are mapped, these would be asked too.
            every = [question for draft in drafts for question in draft.questions.values()]
            text = to_toml(recipe, drafts[0].file, drafts[0].header, every, grouped(faults))
            save({self.new_recipe: text.encode()}, overwrite=False)
        report = Import(
            file=drafts[0].file,
            dry_run=self.dry_run,
            ready=ready,
            added=statuses[Status.NEW],
            amended=len(conflicts) if recipe.update else 0,
            unchanged=statuses[Status.PRESENT],
            effects=tuple(dict.fromkeys(effects[row] for row in written)),
            forms=dict(Counter(found.batch.stored["form"][row] for row in written)),
            tables=tuple(map(_table_read, drafts)),
            results=_results(intake, found),
            problems=(*faults, *(Remark(q.sheet, None, q.column, q.text) for q in questions)),
            conflicts=tuple(conflicts),
            skipped=tuple(_skipped(intake, found)),
            notes=tuple(_notes(intake, found)),
            questions=tuple(questions),
            answered=tuple(q for draft in drafts for q in draft.answered.values()),
            recipe_entry=intake.recipe_entry,
            sheets=tuple(drafts[0].visible_sheets),
            options=recipe.keywords(),
            recipe_written=str(self.new_recipe) if self.new_recipe else None,
            suggestion={"answer": {**recipe.answer, **best}} if best else None,
            command=self._command(drafts[0], best) if settled and not self.new_recipe else None,
        )
        if not (ready or self.dry_run):
            raise ImportRefusedError(_refusal(report, recipe), report)
        return report

    def _command(self, draft: Draft, answers: Mapping[str, str]) -> str:
        given = Recipe.of(draft.recipe.keywords(), {"answer": answers}).keywords()
        words: list[object] = [
            "evidence",
            "import",
            self.source if isinstance(self.source, str | os.PathLike) else draft.file,
        ]
        for name, value in (given | {"db": self.ledger * (self.ledger != "evidence.db")}).items():
            option = "--" + name.replace("_", "-")
            if isinstance(value, Mapping):
                value = [f"{key}={each}" for key, each in value.items()]
            words += (
                [option]
                if value is True
                else [w for each in several(value) if each for w in (option, each)]
            )
        return command_line(words)


def _refusal(report: Import, recipe: Recipe) -> str:
    lines = [f'Nothing was imported from "{report.file}".']
    if any(each.code == "confirm" for each in report.questions):
        lines += [f"  {row.row}. {row.stat}" for row in report.results[:PREVIEW_ROWS] if row.stat]
        lines += grouped(report.notes)
    elif report.recipe_entry:
        lines.append(report.notes[0].message)
    lines += grouped(report.faults)
    if any(remark.row for remark in report.faults):
        lines.append(
            "Mend these rows, or fill in what they lack with `map` or `set`. `skip_invalid` would "
            "import the rest without them."
        )
    if report.conflicts and not recipe.update:
        lines += grouped(report.conflicts)
        lines.append(
            f"The ledger holds {counted(len(report.conflicts), 'row')} with other values. "
            "To record the file's as amendments, add `update`."
        )
    lines += [line for question in report.questions for line in ("", *asked(question))]
    lines += [""] * bool(report.questions)
    if report.recipe_written:
        lines.append(f'Wrote the recipe "{report.recipe_written}". Check it, then run this again.')
    elif report.questions:
        lines.append(
            "`recipe` with a new file's name writes these down, with our readings filled in."
        )
    if report.command:
        lines += ["If our reading is right, run:", f"  {report.command}"]
    return "\n".join(lines)


def _at(intake: Intake, row: int, message: str, field: str = "") -> Remark:
    draft, at = intake.origins[row], intake.positions[row]
    return Remark(
        draft.sheet, draft.rows[at], draft.header_of(field, at), _side(draft, at) + message
    )


def _side(draft: Draft, at: int) -> str:
    return f"In the {pairs.ROLES[at % 2]}: " if draft.sides else ""


def _conflict(intake: Intake, found: Match, row: int) -> Remark:
    def shown(value: object) -> str:
        if isinstance(value, bool):
            return yes_or_no(value)
        return "blank" if value is None else f'"{value}"' if isinstance(value, str) else str(value)

    changes = "; ".join(
        f"{name} is {shown(held)} in the ledger and {shown(given)} here"
        for name, (held, given) in found.differences[row].items()
    )
    study = found.batch.described["study"][row]
    return _at(intake, row, f'"{study}" (result {found.held[row]["id"]}): {changes}.')


def _table_read(draft: Draft) -> TableRead:
    columns: dict[str, str] = {}
    for role, header in draft.sources.items():
        own = draft.sides.get(header, (header, header))
        names = [role] if own[0] == own[1] else [f"{side}_{role}" for side in pairs.ROLES]
        if role in ROLES and (header in draft.sides or not draft.sides):
            columns |= {name: each for name, each in zip(names, own, strict=False) if each}
    about = (tuple(draft.how_read), tuple(draft.header), columns, tuple(draft.moderators))
    return TableRead(draft.sheet, draft.size // (1 + bool(draft.sides)), *about)


def _results(intake: Intake, found: Match) -> Rows[ImportedRow]:
    described, stored = found.batch.described, found.batch.stored
    columns = {
        "sheet": [draft.sheet for draft in intake.origins],
        "row": stored["source_row"],
        "status": found.statuses,
        "stat": intake.stats,
        "log_lr": stored["log_lr_aicc"],
        **{name: described[name] for name in ("effect", "study")},
        **{name: stored[name] for name in ("form", "metric", "estimate")},
    }
    return Rows(ImportedRow, columns)


def _skipped(intake: Intake, found: Match) -> list[Remark]:
    skipped = [
        Remark(draft.sheet, draft.rows[at], None, reason)
        for draft in intake.drafts
        for at, reason in sorted(draft.skipped.items())
    ]
    repeats = found.rows(Status.REPEATED)
    return skipped + [_at(intake, row, "the same as an earlier row") for row in repeats]


def _notes(intake: Intake, found: Match) -> list[Remark]:
    notes = [
        Remark(None, None, None, text)
        if at is None
        else Remark(draft.sheet, draft.rows[at], None, _side(draft, at) + text)
        for draft in intake.drafts
        for at, text in draft.notes
        if at not in draft.skipped and not draft.refusal
    ]
    notes += [
        Remark(None, None, None, text) if row is None else _at(intake, row, text)
        for row, text in found.notes
    ]
    is_retracted = found.batch.is_retracted
    notes += [
        _at(intake, row, f"The ledger holds this result as {held['state']}, and it stays so.")
        for row, held in found.held.items()
        if (held["state"] != ACTIVE) != is_retracted(row)
    ]
    added = found.rows(Status.NEW)
    new = [row for row in added if not is_retracted(row)]
    notes += [_at(intake, row, "Added as retracted.") for row in added if is_retracted(row)]
    for name, rows in intake.drafts[0].companions.items():
        text = f'From the table "{name}" ({counted(len(rows), "row")}), what is new is added too.'
        notes.append(Remark(None, None, None, text))
    stored = found.batch.stored
    unscaled = (
        "The estimates have no `metric`, so they stay in their own units and give no pooled Bayes "
        'factor. If they are standardised, say so: `set` "metric=g", for example.'
    )
    raw = (r for r in new if stored["metric"][r] == "raw")
    notes += [_at(intake, row, unscaled) for row in raw if '"metric"' not in stored["input"][row]]
    effects, samples = found.keys["effects"], found.keys["samples"]
    repeats = len(set(samples)) < len(samples)
    if extra := repeats and len(new) - len({(effects[row], samples[row]) for row in new}):
        times = Counter((effects[row], samples[row]) for row in new)
        shared = {samples[r]: r for r in new if times[effects[r], samples[r]] > 1}.values()
        sample, study = (found.batch.described[name] for name in ("sample", "study"))
        names = some([f'"{sample[row] or study[row]}"' for row in shared], 5)
        text = (
            f"{counted(extra, 'result')} came from a sample that has another for the same effect "
            f"({names}). "
            "Each sample counts once; where the participants differ, say so in a sample column."
        )
        notes.append(Remark(None, None, None, text))
    return list(dict.fromkeys(notes))
