"""Which rows are results, and whose: effects, studies, samples and roles."""

import re
from collections import defaultdict
from collections.abc import Mapping

from evidence.files.cells import is_number, to_text
from evidence.files.results.draft import Draft, Options
from evidence.files.results.names import key
from evidence.files.tables import Table
from evidence.records.notation import listed
from evidence.records.values import name_key

SAMPLE_RULES = ("per-study", "shared")

# "Overall (2012)" and "Overall et al." are studies: Overall is also a surname.
_SUMMARY = re.compile(
    r"(?:(?:grand |sub-?)?totals?|overall|pooled|combined|summary|(?:weighted )?(?:mean|average)"
    r"|sum|all (?:studies|labs|sites|samples)|(?:random|fixed|common)[- ]effects?|[rfec]e model)"
    r"(?: (?:effect|estimate|model|mean|total)s?)?"
    r"(?: ?\((?![^)]*\d{4})[^)]*\)| (?:across|for|of|over) [^:]*:| across \w+)? ?[:.]?",
    re.IGNORECASE,
)
_SERIAL = re.compile(
    r"(?:(?:sample|study|exp(?:eriment)?|group|cohort|wave|[se])[\W_]*)?(?:\d+[a-z]?|[a-z]|[ivx]+)",
    re.IGNORECASE,
)


def skip_summaries(table: Table, draft: Draft) -> None:
    """Mark totals, footnotes and repeated headers."""
    studies = draft.values.get("study") or [None] * draft.size
    heading = draft.sources.get("study")
    for at, study in enumerate(studies):
        label = study or to_text(table.columns[0][at])
        if _SUMMARY.fullmatch(label[:200]):
            draft.skipped.setdefault(at, f'"{label}" is a summary, not a study')
        elif label == heading and [column[at] for column in table.columns] == table.header:
            draft.skipped.setdefault(at, "the header again")
    if len(table.columns) > 2 and draft.sources.get("stat") != table.header[0]:
        sparse = set(range(draft.size))
        for column in table.columns[1:]:
            sparse = {at for at in sparse if column[at] == ""}
        for at in sparse:
            if not is_number(table.columns[0][at]):
                draft.skipped.setdefault(at, "a line of text with no numbers")


def name_effects(draft: Draft, given: Mapping[str, object], *, several_sheets: bool) -> None:
    """Take the effect from the part of the file that a row is in, where nothing else names it."""
    if "_part" in draft.values:
        parts = draft.values["_part"]
        if "effect" not in given:
            draft.values["effect"] = parts
        elif len(set(parts) - {None}) > 1:
            draft.values["effect"] = [f"{given['effect']}: {part}" for part in parts]
            draft.notes.append((None, "Each of the file's outcomes is an effect of its own."))
    elif "effect" not in draft.values and several_sheets:
        draft.values["effect"] = [draft.sheet] * draft.size


def name_studies(draft: Draft) -> None:
    """An author alone does not name a study, so the year is added."""
    if "author" in key(draft.sources.get("study", "")) and "date" in draft.values:
        draft.values["study"] = [
            f"{author} {date[:4]}" if author and date and date[:4] not in author else author
            for author, date in zip(draft.values["study"], draft.values["date"], strict=True)
        ]


def name_samples(draft: Draft, rule: str | None) -> None:
    """A sample's name holds across studies, unless it is a mere number or letter."""
    if "sample" not in draft.values or "study" not in draft.values:
        return
    samples, studies = draft.values["sample"], draft.values["study"]
    users = defaultdict(set)
    scoped = False
    for at in draft.filled("sample"):
        if not samples[at] or not studies[at]:
            continue
        if rule == "per-study" or (rule is None and _SERIAL.fullmatch(samples[at])):
            scoped |= samples[at] != studies[at]
            if samples[at] != studies[at]:
                samples[at] = f"{studies[at]} / {samples[at]}"
        else:
            users[samples[at]].add(studies[at])
    if rule is None and scoped:
        note = 'Numbered samples count within their own study; `samples` "shared" would join them.'
        draft.notes.append((None, note))
    if rule is None and (shared := [f'"{name}"' for name in users if len(users[name]) > 1]):
        note = (
            f"Studies that name the same sample ({listed(shared[:3])}) are taken to have the same "
            'participants. If they do not, set `samples` to "per-study".'
        )
        draft.notes.append((None, note))


def mark_originals(draft: Draft, options: Options) -> None:
    """The named studies are originals, and the others replications unless the file says."""
    if options.originals and "study" in draft.values:
        originals = set(map(name_key, options.originals))
        draft.values["role"] = [
            "original" if name_key(study or "") in originals else role or "replication"
            for study, role in zip(draft.values["study"], draft.column("role"), strict=True)
        ]
