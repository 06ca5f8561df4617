"""Skipping rows of totals, and naming each row's effect, study, sample and role."""

import re
from collections import Counter, defaultdict
from collections.abc import Mapping

from evidence.files.cells import is_number, to_text
from evidence.files.results.draft import Draft, Options
from evidence.files.results.names import KNOWN, key
from evidence.files.tables import Table
from evidence.records.notation import listed
from evidence.records.values import name_key

SAMPLE_RULES = ("per-study", "shared")

# "Overall (2012)" and "Overall et al." are studies: Overall is also a surname.
_SUMMARY = re.compile(
    r"(?:(?:grand |sub-?)?totals?|overall|pooled|combined|summary|median|meta-?analy(?:sis|tic)"
    r"|(?:(?:un)?weighted )?(?:mean|average)|sum|all(?: studies| labs| sites| samples)?"
    r"|(?:random|fixed|common)[- ]effects?|[rfec]e model)"
    r"(?: (?:effect|estimate|model|mean|total|size|result|sample|es|[ndgr])s?){0,3}"
    r"(?: ?\((?![^)=]*\d{4})[^)]*\)| (?:across|for|of|over) [^:]*:| across \w+)? ?[:.]?",
    re.IGNORECASE,
)
_SERIAL = re.compile(
    r"(?:(?:sample|study|exp(?:eriment|t)?|group|cohort|wave|[se])[\W_]*)?"
    r"(?:\d+(?:[-.]\d+)?[a-z]?|[a-z]|[ivx]+)",
    re.IGNORECASE,
)
# A kind of people, which two studies can draw on without having anyone in common.
_POPULATION = re.compile(
    r"(?:\w+ )?(?:students?|undergrad(?:uate)?s?|adults?|child(?:ren)?|adolescents?|infants?"
    r"|patients?|community|clinical|online|lab|general|convenience|m-?turk|prolific|mixed)"
    r"(?: sample| population| workers)?",
    re.IGNORECASE,
)
_PAPERS = ("author", "authors", "firstauthor", "paper", "article")
_EXPERIMENTS = ("study", "experiment", "exp", "expt")


def skip_summaries(table: Table, draft: Draft) -> None:
    """Mark totals, footnotes and repeated headers."""
    studies = draft.values.get("study") or [None] * draft.size
    for at, study in enumerate(studies):
        label = study or to_text(table.columns[0][at])
        if _SUMMARY.fullmatch(" ".join(label[:200].split())):
            draft.skipped.setdefault(at, f'"{label}" is a summary, not a study')
    _further_headers(table, draft)
    if len(table.columns) > 2 and draft.sources.get("stat") != table.header[0]:
        sparse = set(range(draft.size))
        for column in table.columns[1:]:
            sparse = {at for at in sparse if column[at] == ""}
        for at in sparse:
            if not is_number(text := table.columns[0][at]):
                draft.skipped.setdefault(at, f'"{str(text)[:60]}" has no numbers')


def _further_headers(table: Table, draft: Draft) -> None:
    """Pass over the header where it comes again. Under another one, no column can be trusted."""
    header = list(map(key, table.header))
    heading = draft.sources.get("study")
    suspects = {at for at, study in enumerate(draft.values.get("study", ())) if study == heading}
    for at in sorted(suspects.union(*draft.faults.values())):
        cells = [column[at] for column in table.columns]
        if any(map(is_number, cells)):
            continue
        names = [key(str(cell)) for cell in cells]
        if names == header:
            draft.skipped.setdefault(at, "the header again")
        elif len(KNOWN.intersection(names)) > 1:
            message = f"Row {draft.rows[at]} starts another table. Give it a sheet of its own."
            draft.broken |= dict.fromkeys(range(at, draft.size), message)
            return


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


def name_studies(draft: Draft, *, mapped: bool) -> None:
    """Join author, year and number into a study's name, such as "A 2010, study 2"."""
    if "study" not in draft.sources:
        return
    columns = {key(name): cells for name, cells in draft.moderators.items()}
    columns[source := key(draft.sources["study"])] = studies = draft.values["study"]
    paper = next((name for name in _PAPERS if name in columns), None)
    part = next((name for name in _EXPERIMENTS if name in columns), "")
    if "author" in source or source in _PAPERS:
        paper, part = source, "" if mapped else part  # The user's choice is not subdivided.
    elif paper and source in _EXPERIMENTS:
        part = source
    else:
        return
    for at, (study, date) in enumerate(zip(studies, draft.column("date"), strict=True)):
        name, number = (to_text(columns[n][at] or "") if n else "" for n in (paper, part))
        numbered = _SERIAL.fullmatch(number)
        if not (study and name and (numbered or source != part)):
            continue
        if "author" in paper and date and date[:4] not in name:
            name = f"{name} {date[:4]}"
        label = number if number[:2].isalpha() else f"{part} {number}"
        studies[at] = f"{name}, {label}" if numbered else name


def name_samples(draft: Draft, rule: str | None) -> None:
    """Treat samples of the same name as shared by studies, unless it is a number or letter."""
    if "sample" not in draft.values or "study" not in draft.values:
        return
    samples, studies = draft.values["sample"], draft.values["study"]
    users = defaultdict(set)
    numbers = defaultdict(set)  # by study
    for at in draft.filled("sample"):
        if not samples[at] or not studies[at]:
            continue
        if rule == "per-study" or (rule is None and _SERIAL.fullmatch(samples[at])):
            if samples[at] != studies[at]:
                numbers[studies[at]].add(name_key(samples[at]))
                samples[at] = f"{studies[at]} / {samples[at]}"
        else:
            users[samples[at]].add(studies[at])
    if rule is None and numbers:
        note = 'Numbered samples count within their own study; `samples` "shared" would join them.'
        draft.notes.append((None, note))
    shared = [name for name in users if rule is None and len(users[name]) > 1]
    doubtful = [name for name in shared if _POPULATION.fullmatch(name)]
    if rule is None:
        doubtful += _numbered_throughout(list(numbers.values()))
    if kinds := [f'"{name}"' for name in doubtful]:
        draft.refusal = (
            f"Several studies name the same sample ({listed(kinds[:3])}). Set `samples` to "
            '"shared" if they had the very same participants, or else to "per-study".'
        )
    elif shared := [f'"{name}"' for name in shared]:
        note = (
            f"Studies that name the same sample ({listed(shared[:3])}) are taken to have the same "
            'participants. If they do not, set `samples` to "per-study".'
        )
        draft.notes.append((None, note))


def _numbered_throughout(numbers: list[set[str]]) -> list[str]:
    """The numbers that studies share, unless the numbering plainly starts again in each study."""
    uses = Counter(number for each in numbers for number in each)
    if len(numbers) in uses.values():
        return []
    return sorted(number for number, count in uses.items() if count > 1)


def mark_originals(draft: Draft, options: Options) -> None:
    """The named studies are originals, and the others replications unless the file says."""
    if options.originals and "study" in draft.values:
        originals = set(map(name_key, options.originals))
        draft.values["role"] = [
            "original" if name_key(study or "") in originals else role or "replication"
            for study, role in zip(draft.values["study"], draft.column("role"), strict=True)
        ]
