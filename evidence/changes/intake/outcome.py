"""What an import comes to: its report, or its refusal."""

import os
from collections import Counter
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from evidence.changes.intake.rows import Intake
from evidence.changes.match import Match, Status
from evidence.files.results.draft import Draft, Options
from evidence.files.results.names import ROLES
from evidence.records.base import Rows
from evidence.records.fields import ACTIVE
from evidence.records.notation import counted, yes_or_no
from evidence.records.shell import command_line
from evidence.records.transfers import (
    PREVIEW_ROWS,
    Import,
    ImportedRow,
    ImportRefusedError,
    Remark,
    TableRead,
    grouped,
)


@dataclass(frozen=True)
class Request:
    source: object
    ledger: str
    options: Options
    dry_run: bool
    skip_invalid: bool
    update: bool
    confirm: bool

    def report(self, intake: Intake, found: Match) -> Import:
        """The report of an import that is ready or a dry run; any other raises."""
        drafts, statuses = intake.drafts, Counter(found.statuses)
        problems = [Remark(d.sheet, None, None, d.refusal) for d in drafts if d.refusal]
        problems += [_at(intake, p.row, p.message, p.field) for p in found.problems]
        conflicts = [_conflict(intake, found, row) for row in found.rows(Status.CHANGED)]
        usable = len(found.statuses) - statuses[Status.REFUSED]
        if not (usable or problems):
            problems = [Remark(None, None, None, "No row holds a result.")]
        obstacles = problems or (conflicts and not self.update)
        ready = bool(usable) and (self.skip_invalid or not obstacles)
        suggestion = _suggestion(drafts)
        if (question := drafts[0].to_confirm) and not self.confirm:
            problems.append(Remark(None, None, None, question))
            ready, suggestion = False, {"confirm": True}
        stuck = found.problems and not self.skip_invalid  # The command would only fail again.
        written = found.rows(Status.NEW, *[Status.CHANGED] * self.update)
        effects = intake.batch.described["effect"]
        report = Import(
            file=drafts[0].file,
            dry_run=self.dry_run,
            ready=ready,
            added=statuses[Status.NEW],
            amended=len(conflicts) if self.update else 0,
            unchanged=statuses[Status.PRESENT],
            effects=tuple(dict.fromkeys(effects[row] for row in written)),
            forms=dict(Counter(intake.batch.stored["form"][row] for row in written)),
            tables=tuple(map(_table_read, drafts)),
            results=_results(intake, found),
            problems=tuple(problems),
            conflicts=tuple(conflicts),
            skipped=tuple(_skipped(intake, found)),
            notes=tuple(_notes(intake, found)),
            suggestion=suggestion or None,
            command=self._command(drafts, suggestion) if suggestion and not stuck else None,
        )
        if not (ready or self.dry_run):
            raise ImportRefusedError(self._refusal(report), report)
        return report

    def _refusal(self, report: Import) -> str:
        lines = [f'Nothing was imported from "{report.file}".']
        if report.suggestion == {"confirm": True} and len(report.results) <= PREVIEW_ROWS:
            lines += [f"  {row.row}. {row.stat}" for row in report.results if row.stat]
            lines += grouped(report.notes)
        lines += grouped(report.problems)
        if any(remark.row for remark in report.problems):
            lines.append(
                "Mend these rows, or import the rest with `skip_invalid`. What the file lacks "
                'can be filled in with `set`, as in "design=between".'
            )
        if report.conflicts and not self.update:
            lines += grouped(report.conflicts)
            lines.append(
                f"The ledger holds {counted(len(report.conflicts), 'row')} with other values. "
                "To record the file's as amendments, add `update`."
            )
        if report.command:
            lines += ["If this is right, run:", f"  {report.command}"]
        return "\n".join(lines)

    def _command(self, drafts: list[Draft], suggestion: dict[str, Any]) -> str:
        options = self.options
        is_path = isinstance(self.source, str | os.PathLike)
        given = dict(options.set)
        for name in ("effect", "study"):
            if any(name not in draft.values for draft in drafts):
                given[name] = Path(drafts[0].file).stem
        mapped = {**options.map, **suggestion.get("map", {})}
        lists = {
            "effect": [given.pop("effect", None)],
            "sheet": options.sheets,
            "treatment": suggestion.get("treatment", options.treatments),
            "map": [f"{name}={column}" for name, column in mapped.items()],
            "set": [f"{name}={value}" for name, value in given.items()],
            "original": options.originals,
            "skip-row": options.skip_rows,
            **{
                name: [getattr(options, name)]
                for name in ("encoding", "delimiter", "decimal", "dates", "samples", "prefer")
            },
            "db": [self.ledger] * (self.ledger != "evidence.db"),
        }
        words = ["evidence", "import", str(self.source) if is_path else drafts[0].file]
        for name, values in lists.items():
            words += [word for value in values if value for word in (f"--{name}", str(value))]
        switches = {"skip-invalid": self.skip_invalid, "update": self.update, **suggestion}
        return command_line(words + [f"--{name}" for name, on in switches.items() if on is True])


def _suggestion(drafts: list[Draft]) -> dict[str, Any]:
    """Keywords that would settle every table, with the treatments that already settle some."""
    offers = [draft.suggestion for draft in drafts if draft.suggestion]
    treatments = [name for offer in offers for name in offer.treatments]
    if treatments:
        treatments = [draft.treatment for draft in drafts if draft.treatment] + treatments
    mapped = {name: column for offer in offers for name, column in offer.map.items()}
    keywords = {"treatment": list(dict.fromkeys(treatments)), "map": mapped}
    return {name: value for name, value in keywords.items() if value}


def _at(intake: Intake, row: int, message: str, field: str = "") -> Remark:
    draft, at = intake.origins[row], intake.positions[row]
    return Remark(draft.sheet, draft.rows[at], draft.header_of(field, at), message)


def _conflict(intake: Intake, found: Match, row: int) -> Remark:
    def shown(value: object) -> str:
        if isinstance(value, bool):
            return yes_or_no(value)
        return "blank" if value is None else f'"{value}"' if isinstance(value, str) else str(value)

    changes = "; ".join(
        f"{name} is {shown(held)} in the ledger and {shown(given)} here"
        for name, (held, given) in found.differences[row].items()
    )
    study = intake.batch.described["study"][row]
    return _at(intake, row, f'"{study}" (result {found.held[row]["id"]}): {changes}.')


def _table_read(draft: Draft) -> TableRead:
    columns = {role: header for role, header in draft.sources.items() if role in ROLES}
    about = (tuple(draft.how_read), tuple(draft.header), columns, tuple(draft.moderators))
    return TableRead(draft.sheet, len(set(draft.rows)), *about)


def _results(intake: Intake, found: Match) -> Rows[ImportedRow]:
    described, stored = intake.batch.described, intake.batch.stored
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
        else Remark(draft.sheet, draft.rows[at], None, text)
        for draft in intake.drafts
        for at, text in draft.notes
        if at not in draft.skipped and not draft.refusal
    ]
    notes += [
        Remark(None, None, None, text) if row is None else _at(intake, row, text)
        for row, text in found.notes
    ]
    is_retracted = intake.batch.is_retracted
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
    stored = intake.batch.stored
    unscaled = (
        "The estimates have no `metric`, so they stay in their own units and give no pooled Bayes "
        'factor. If they are standardised, say so: `set` "metric=g", for example.'
    )
    raw = (r for r in new if stored["metric"][r] == "raw")
    notes += [_at(intake, row, unscaled) for row in raw if '"metric"' not in stored["input"][row]]
    effects, samples = found.keys["effects"], found.keys["samples"]
    if extra := len(new) - len({(effects[row], samples[row]) for row in new}):
        text = (
            f"{counted(extra, 'result')} came from a sample that has another for the same effect. "
            "Each sample counts once; where the participants differ, say so in a sample column."
        )
        notes.append(Remark(None, None, None, text))
    return list(dict.fromkeys(notes))
