"""Views of `check`, `backup`, `copy` and `merge`."""

from evidence.records.notation import counted, listed
from evidence.records.upkeep import Checked, Copied, Merged
from evidence.report import parts
from evidence.report.blocks import Block, Bullets, Heading, Paragraph, table
from evidence.report.views.history import shown


def checked_view(checked: Checked) -> list[Block]:
    blocks: list[Block] = []
    counts = []
    for level in ("error", "warning"):
        found = [
            f"{p.place.capitalize()}: {p.message}" for p in checked.problems if p.level == level
        ]
        counts.append(counted(len(found), level))
        blocks += [Heading(f"{level.capitalize()}s"), Bullets(found)] if found else []
    read = (
        f"{counted(checked.entries, 'entry', 'entries')} and {counted(checked.results, 'result')}"
    )
    verdict = listed(counts) if checked.problems else "no problems"
    return [
        *blocks,
        Paragraph(f"Checked {read} of {checked.ledger}: {verdict}.", "lead"),
        *parts.notes(checked.hash and f"The last entry's hash is {checked.hash[:16]}."),
    ]


def copied_view(copied: Copied) -> list[Block]:
    digest = f" ({copied.hash[:8]})" if copied.hash else ""
    return [
        Paragraph(f"Copied {copied.ledger} to {copied.copy}, up to entry {copied.entry}{digest}.")
    ]


def merged_view(merged: Merged) -> list[Block]:
    if not merged.entries:
        return [Paragraph(f"Nothing to merge: every entry of {merged.source} is here already.")]
    return [*_conflicts(merged), *_clashes(merged), Paragraph(_outcome(merged), "lead")]


def _conflicts(merged: Merged) -> list[Block]:
    if not merged.conflicts:
        return []
    rows = [
        (
            f"{each.kind} {each.id}, {each.subject}"
            if each.kind == "result"
            else f"{each.kind} {each.subject}",
            each.field,
            shown(each.ours),
            shown(each.theirs),
        )
        for each in merged.conflicts
    ]
    remedy = (
        "Amend either ledger until they agree, or settle all these with --keep ours or --keep "
        "theirs. If two studies only share a name, rename one and merge again."
    )
    return [
        Heading("Conflicts"),
        table([("Where", "l"), ("Field", "l"), ("Ours", "l"), ("Theirs", "l")], rows),
        Paragraph(f"Settled by keeping {merged.keep}." if merged.keep else remedy),
    ]


def _clashes(merged: Merged) -> list[Block]:
    if not merged.clashes:
        return []
    remedy = "Rename, amend or retract one of each pair in its own ledger, and merge again."
    return [
        Heading("Faults that the merged ledger would have"),
        Bullets(merged.clashes),
        Paragraph(remedy),
    ]


def _outcome(merged: Merged) -> str:
    if merged.blocked:
        return "Nothing was merged."
    new = [counted(merged.effects, "effect"), counted(merged.studies, "study", "studies")]
    new.append(counted(merged.results, "result"))
    what = (
        f"{counted(merged.entries, 'entry', 'entries')} from {merged.source}: "
        f"{listed(new)} added; {merged.changed:,} held here changed."
    )
    if merged.merged:
        return f"Merged {what} The ledger is now at entry {merged.entry}."
    return f"Would merge {what} Nothing was changed."
