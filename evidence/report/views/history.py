"""Views of the history, of a single correction, and of the file drawer."""

from collections import Counter
from datetime import datetime
from itertools import groupby
from operator import attrgetter

from evidence.records.contents import Drawer
from evidence.records.history import Difference, Entry, History, Moved, Revised
from evidence.records.notation import achieved, counted, listed, odds
from evidence.report import parts
from evidence.report.blocks import Block, Bullets, Heading, Link, Paragraph, View, cell, table

# An entry with more changes than this is summed up, unless it is the one that was asked for.
_MOST_CHANGES = 12
_IN_THE_SUBJECT = ("name", "effect", "study", "form")


def history_view(history: History) -> list[Block]:
    title = f"History of {history.subject or 'the ledger'}"
    if not history.entries:
        return [Heading(title, 1), Paragraph("There are no entries.")]
    in_full = history.entry is not None
    entries = [block for entry in history.entries for block in entry_view(entry, in_full=in_full)]
    earlier = f"Not shown: {counted(history.earlier, 'earlier entry', 'earlier entries')}."
    return [Heading(title, 1), *parts.notes(earlier if history.earlier else None), *entries]


def revised_view(revised: Revised) -> list[Block]:
    if revised.entry is None:
        return [Paragraph(" ".join([*revised.remarks, "Nothing was changed."]))]
    columns = [("Effect", "l"), ("", "l"), ("k", "r"), ("Product", "r")]
    columns += [("Pooled BF", "r"), ("Adjusted BF", "r")]
    states = [row for moved in revised.effects for row in _states(moved)]
    moved = [table([*columns, ("Reading", "l")], states)] if states else []
    return [*entry_view(revised.entry, in_full=False), *parts.notes(*revised.remarks), *moved]


def drawer_view(drawer: Drawer) -> list[Block]:
    if not drawer.studies:
        return [
            Paragraph("No study is registered.", terminal="Announce one with evidence register.")
        ]
    columns = [("Effect", "l"), ("Study", "l"), ("Registered", "r"), ("Due", "r")]
    columns += [("n", "r"), ("Sites", "r"), ("Status", "l"), ("Notes", "l")]
    rows = [
        (
            each.effect,
            each.study,
            local_time(each.registered)[:10],
            each.due,
            achieved(each.achieved_n, each.planned_n),
            achieved(each.achieved_sites, each.planned_sites),
            each.status
            + f": {each.reason}" * bool(each.reason and each.status in ("abandoned", "stopped"))
            + ", overdue" * each.overdue,
            each.notes,
        )
        for each in drawer.studies
    ]
    effects, studies = ([row[at] for row in rows] for at in (0, 1))
    counts = Counter(each.status for each in drawer.studies)
    total = listed([f"{count:,} {status}" for status, count in counts.items()])
    return [
        table(columns, rows, effect=("Effect", effects), study=("Study", studies)),
        Paragraph(f"{total}. n and sites are those analysed, of those planned.", "note"),
    ]


def local_time(instant: str) -> str:
    """In a form that `as_of` takes."""
    return datetime.fromisoformat(instant).astimezone().isoformat(" ", "seconds")


def shown(value: object) -> str:
    if value is None:
        return "blank"
    return f'"{value}"' if isinstance(value, str) else cell(value)


def entry_title(entry: Entry) -> str:
    return f"Entry {entry.entry}: {entry.action}" + f" of entry {entry.undoes}" * bool(entry.undoes)


def entry_view(entry: Entry, *, in_full: bool, link: str | None = None) -> View:
    """A long entry's summary points to the whole: with a command, or on a page with `link`."""
    when = f"By {entry.author}, {local_time(entry.made_at or entry.at)}."
    if entry.made_at:
        when += f" Merged from {entry.merged_from} by {entry.merged_by}, {local_time(entry.at)}."
    why = f" Reason: {entry.reason}" * bool(entry.reason)
    changes = _changes(entry, in_full, link)
    return View(
        title=[Heading(entry_title(entry))], lead=[Paragraph(when + why)], changes=[changes]
    )


def _changes(entry: Entry, in_full: bool, link: str | None) -> Block:
    if not entry.changes:
        return Paragraph("It changed no effect, study or result here.")
    things = [list(group) for _, group in groupby(entry.changes, attrgetter("kind", "id", "event"))]
    if in_full or len(things) <= _MOST_CHANGES:
        return Bullets([_sentence(changes) for changes in things])
    counts = Counter((first.event, first.kind) for first, *_ in things)
    summary = listed(
        [
            f"{counted(count, kind, 'studies' if kind == 'study' else '')} {event}"
            for (event, kind), count in counts.items()
        ]
    )
    command = f"{summary}. In full: evidence history --entry {entry.entry}"
    return Bullets([Link(summary, link) if link else command])


def _sentence(changes: list[Difference]) -> str:
    """One event to one thing; an amendment has a change for each field."""
    change = changes[0]
    what = f'{change.kind.capitalize()} "{change.subject}"'
    if change.kind == "result":
        what = f"Result {change.id} ({change.subject})"
    if change.event == "amended":
        fields = (
            f"{each.field} from {shown(each.before)} to {shown(each.after)}" for each in changes
        )
        return f"{what}: {'; '.join(fields)}"
    given = change.after or {}
    facts = [f"{name} {shown(given[name])}" for name in given if name not in _IN_THE_SUBJECT]
    return f"{what} {change.event}" + f": {', '.join(facts)}" * bool(facts)


def _states(moved: Moved) -> list[tuple[object, ...]]:
    """Rows for before and after, unless the evidence is the same."""
    before, after = (
        (r.samples, *map(odds, (r.log_lr, r.log_bf, r.log_bf_adjusted)), r.reading)
        if r
        else (0, None, None, None, None)
        for r in (moved.before, moved.after)
    )
    same = before == after or not (before[0] or after[0])
    return [] if same else [(moved.effect, "before", *before), ("", "now", *after)]
