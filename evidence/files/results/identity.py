"""Which rows are results, and which are of one study or sample. Rows join only on evidence."""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from evidence.files.cells import MISSING, is_number, to_text
from evidence.files.results.draft import Draft
from evidence.files.results.layout import Layout, column_name, find_column
from evidence.files.results.names import CARRYING, KNOWN, key, words
from evidence.files.slips import is_summary
from evidence.files.tables import Table
from evidence.records.notation import listed
from evidence.records.values import name_key

SERIAL = re.compile(
    r"(?:(?:sample|study|exp(?:eriment|t)?|group|cohort|wave|[se])[\W_]*)?"
    r"(?:\d+(?:[-.]\d+)?[a-z]?|[a-z]|[ivx]+)",
    re.IGNORECASE,
)
# A kind of people, which two studies can draw on without having anyone in common.
_POPULATION = re.compile(
    r"\b(?:students?|undergrad(?:uate)?s?|adults?|child(?:ren)?|adolescents?|infants?|patients?"
    r"|community|clinical|online|lab|general|convenience|m-?turk|prolific|mixed|pool)\b",
    re.IGNORECASE,
)
_SUMMING = re.compile(r"\b(?:average|mean|total|overall|pooled|combined|summary)\b", re.IGNORECASE)
# The words of a header that identifies a paper, or a study within one.
_PAPER = frozenset(
    words("author authors paper article title citation cite reference references ref doi")
)
_PART = frozenset(words("study experiment exp expt trial"))
_FILLER = frozenset(words("id no nr num number name label first short long full s and of"))
# A header that says who took part, or in what kind of study.
_PEOPLE = re.compile(
    r"(?:(?:participant|sample|study)s?)?"
    r"(?:country|nation(?:ality)?|site|sex|gender|agegroup|population|cohort|subgroup|species|design)"
)
_PAPERS = ("author", "authors", "firstauthor", "paper", "article")


def identifies(header: str) -> str | None:
    """Whether a column names a "paper", or a "part" of one."""
    named = set(words(header)) - _FILLER
    if named & _PAPER and named <= _PAPER | _PART | {"year"}:
        return "paper"
    return "part" if named and named <= _PART | {"sample"} else None


def find_studies(table: Table, layout: Layout, draft: Draft) -> None:
    """Ask which column names the studies, if no header says."""
    naming = ("citation", "effect", "sample")
    taken = {at for role, at in layout.columns.items() if role not in naming}
    free = [at for at in range(len(table.header)) if at not in taken]
    likely = [at for at in free if identifies(table.header[at])]
    likely.sort(
        key=lambda at: (
            not all(map(to_text, table.columns[at][:1000])),
            identifies(table.header[at]) != "paper",
        )
    )
    worded = [at for at in free if not all(map(is_number, filter(None, table.columns[at][:50])))]
    ids = [at for at in free if not set(words(table.header[at])) - _FILLER]
    names = {column_name(table, at): at for at in (*likely, *worded, *ids)[:8]}
    choices = {
        name: f'"{name}", as in "{to_text(table.columns[at][0])[:40]}"'
        for name, at in names.items()
    }
    choices["each row"] = "Each row is a study with participants of its own"
    text = 'Which column names the studies? For any other, `map` "study=COLUMN".'
    # A column with one value for all would make one sample of the whole file.
    apart = (
        name
        for name, at in names.items()
        if at in likely or len(set(table.columns[at])) == draft.size
    )
    best = next(
        (name for name in apart if len(set(table.columns[names[name]])) >= min(2, draft.size)), None
    )
    # One label for each row, under a header that says so, leaves no rows to merge or part.
    is_plain = False
    if best and ((at := names[best]) in ids or (_PART | {"author"}) & set(words(best))):
        is_plain = at in (*likely, *ids) and len(set(table.columns[at]) - {""}) == draft.size
    answer = best if is_plain else draft.ask("study", text, choices, best)
    if answer in names:
        layout.columns["study"] = names[answer]
    else:
        draft.values["study"] = [f"{Path(draft.file).stem} row {row}" for row in draft.rows]


def fill_down(table: Table, layout: Layout, draft: Draft) -> Table:
    """Give a paper that is named only on its first row, and its year, to the rows below."""
    wanted = {find_column(table, name) for name in draft.recipe.fill_down}
    kinds = {at: identifies(header) for at, header in enumerate(table.header)}
    parts = [table.columns[at] for at, kind in kinds.items() if kind == "part"]
    study, columns = layout.columns.get("study"), list(table.columns)
    naming = {
        at for at, kind in kinds.items() if kind == "paper" and key(table.header[at]) in _PAPERS
    }
    if study is not None and all(SERIAL.fullmatch(to_text(c) or "1") for c in columns[study][:50]):
        naming |= {at for at, kind in kinds.items() if kind == "paper"}
    for at in sorted(wanted | naming | (set() if study is None else {study})):
        cells, header = columns[at], table.header[at]
        if "" not in cells or cells[0] == "":
            continue
        rows = [
            row
            for row, cell in enumerate(cells)
            if cell == "" and any(is_number(each[row]) for each in columns)
            if not is_summary(to_text(columns[0][row]))
        ]
        # "Study 2" with no paper, under a paper's "Study 1", can only be that paper's.
        follows = any(
            all(_serial(part[row]) > _serial(part[row - 1]) > 0 for row in rows) for part in parts
        )
        if at not in wanted and not follows and rows:
            if at == study and len(rows) == 1:  # That is a problem of the one row.
                continue
            text = f'"{header}" is blank in {draft.place(rows)}.'
            choices = {"above": "Each belongs to the name above it", "blank": "The name is missing"}
            best = "above" if len(rows) > 1 else None
            if draft.ask("fill", text, choices, best, column=header, rows=rows) != "above":
                continue
        for place in {at, layout.columns.get("date", at)}:
            filled = columns[place] = list(columns[place])
            for row in rows:
                filled[row] = filled[row] or filled[row - 1]
        draft.notes += [(row, f'"{header}" is taken from the row above.') for row in rows]
    return replace(table, columns=columns)


def _serial(cell: Any) -> int:
    digits = re.search(r"\d{1,3}", text) if SERIAL.fullmatch(text := to_text(cell)) else None
    return int(digits[0]) if digits else 0


def skip_summaries(table: Table, draft: Draft) -> None:
    """Mark totals, footnotes and repeated headers."""
    studies = draft.values.get("study") or [None] * draft.size
    labels = [study or to_text(cell) for study, cell in zip(studies, table.columns[0], strict=True)]
    for at, label in enumerate(labels):
        if is_summary(label):
            draft.skipped.setdefault(at, f'"{label}" is a summary, not a study')
    _further_headers(table, draft)
    if len(table.columns) > 2 and draft.sources.get("stat") != table.header[0]:
        sparse: Sequence[int] = range(draft.size)
        for column in table.columns[1:]:
            sparse = [at for at in sparse if column[at] == ""]
        for at in sparse:
            if not is_number(text := table.columns[0][at]):
                draft.skipped.setdefault(at, f'"{str(text)[:60]}" has no numbers')
    # Other summaries stand at the top or the foot, under a short label without a year.
    ends = draft.counting(sorted({*range(draft.size)[:3], *range(draft.size)[-3:]}))
    short = (
        at for at in ends if len(labels[at].split()) < 5 and not re.search(r"\d{4}", labels[at])
    )
    if rows := [at for at in short if _SUMMING.search(labels[at])]:
        names = listed([f'"{labels[at]}"' for at in rows])
        choices = {"omit": "A summary of other rows: leave it out", "count": "A study: count it"}
        text = f"Is {names} ({draft.place(rows)}) a study?"
        if draft.ask("summary", text, choices, "omit", rows=rows) == "omit":
            draft.skipped |= {at: f'"{labels[at]}" is a summary, not a study' for at in rows}


def skip_unreported(table: Table, layout: Layout, draft: Draft) -> None:
    """Pass over rows whose result is marked as missing, unless an unread column may hold it."""
    carrying = [table.columns[at] for role, at in layout.columns.items() if role in CARRYING]
    marks = MISSING - {""}
    if not carrying or any(map(marks.isdisjoint, carrying)):
        return
    rows = {at for at in range(draft.size) if all(cells[at] in marks for cells in carrying)}
    for cells in draft.moderators.values() if rows else ():
        filled = {at for at, cell in enumerate(cells) if cell is not None}
        if 2 * len(filled - rows) <= draft.size - len(rows):
            rows -= {at for at in filled if re.search(r"\d", str(cells[at]))}
    for at in rows if len(rows) < draft.size else ():
        draft.skipped.setdefault(at, f'its result is marked "{carrying[0][at]}"')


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


def name_effects(draft: Draft) -> None:
    """Take the effect from the part of the file that a row is in, where nothing else names it."""
    given = draft.recipe.values_for(draft.sheet).get("effect")
    if "_part" in draft.values:
        parts = draft.values["_part"]
        if not given:
            draft.values["effect"] = parts
        elif len(set(parts) - {None}) > 1:
            draft.values["effect"] = [f"{given}: {part}" for part in parts]
            draft.notes.append((None, "Each of the file's outcomes is an effect of its own."))
    elif "effect" not in draft.values:
        name = draft.sheet if draft.one_of_several else Path(draft.file).stem
        if not draft.one_of_several and draft.has_results:
            text = "Nothing names the effect. Give it as `effect`."
            draft.ask("effect", text, {"file": f'Call it "{name}", after the file'}, "file")
        draft.values["effect"] = [name] * draft.size


def name_studies(draft: Draft, *, mapped: bool) -> None:
    """Make each study's name its own, from its paper, year and number: "A 2010, study 2"."""
    if "study" not in draft.sources:
        return
    studies, source = draft.values["study"], draft.sources["study"]
    columns, years = {source: studies, **_identifying(draft)}, _years(draft)
    papers = sorted(
        (name for name in columns if identifies(name) == "paper"),
        key=lambda name: (name != source, (*_PAPERS, key(name)).index(key(name))),
    )
    parts = [
        name
        for name in columns
        if key(name) in _PART - {"trial"} and not (mapped and papers[:1] == [source])
    ]
    part = source if identifies(source) == "part" else next(iter(parts), None)
    if papers and (source in (papers[0], part)):
        paper, named = papers[0], key(papers[0]) in _PAPERS and key(part or "study") in _PART
        numbers = [to_text(cell or "") for cell in columns[part]] if part else [""] * draft.size
        if named or paper == source or _starts_again(columns[paper], numbers):
            for at, (study, cell, number) in enumerate(
                zip(studies, columns[paper], numbers, strict=True)
            ):
                numbered, name = SERIAL.fullmatch(number), to_text(cell or "")
                if not (study and name and (numbered or source == paper)):
                    continue
                if "author" in key(paper) and years[at] and years[at][:4] not in name:
                    name = f"{name} {years[at]}"
                label = number if number[:2].isalpha() else f"{key(part or '')} {number}"
                _rename(draft, at, f"{name}, {label}" if numbered else name)
                if at in draft.year_letters and at in draft.former_names:
                    draft.former_names[at] = studies[at].replace(years[at], years[at][:4])
    if "date" in draft.values and len(set(studies)) < draft.size:
        for rows in _differing(_groups(draft, studies), years):
            if not re.search(r"\d{4}", studies[rows[0]]) and all(years[at] for at in rows):
                for at in rows:
                    _rename(draft, at, f"{studies[at]} {years[at]}")


def _years(draft: Draft) -> list[Any]:
    """Each row's year as it is cited: 2010a and 2010b are two papers."""
    dates = draft.values.get("date") or [None] * draft.size
    years: list[Any] = list(map({date: date and date[:4] for date in set(dates)}.get, dates))
    for at, letter in draft.year_letters.items():
        years[at] = years[at] and years[at] + letter
    return years


def _identifying(draft: Draft) -> dict[str, list[Any]]:
    """The columns besides the study's own that name a paper or a part of one."""
    columns = {name: cells for name, cells in draft.moderators.items() if identifies(name)}
    if draft.sources.get("citation", draft.sources.get("study")) != draft.sources.get("study"):
        columns[draft.sources["citation"]] = draft.values["citation"]
    return columns


def _starts_again(papers: Sequence[object], numbers: Sequence[str]) -> bool:
    """Whether the numbers count within papers: then most papers have the same first one."""
    uses = Counter(number for _, number in set(zip(papers, numbers, strict=True)))
    return max(uses.values(), default=0) > max(1, len(set(papers)) / 2)


def _rename(draft: Draft, at: int, name: str) -> None:
    if name != draft.values["study"][at]:
        draft.former_names.setdefault(at, draft.values["study"][at])
        draft.values["study"][at] = name


def _groups(draft: Draft, names: Sequence[object]) -> list[list[int]]:
    """The positions of the results that share a name, where several do."""
    times, groups = Counter(names), defaultdict(list)
    for at in draft.counting(at for at, name in enumerate(names) if name and times[name] > 1):
        groups[names[at]].append(at)
    return list(groups.values())


def _differing(groups: list[list[int]], cells: Sequence[Any]) -> list[list[int]]:
    def distinct(rows: list[int]) -> int:
        return len({name_key(str(cell)) for cell in {cells[at] for at in rows} - {None}})

    return [rows for rows in groups if distinct(rows) > 1]


def _sizes(draft: Draft) -> list[float | None]:
    blank = [None] * draft.size
    columns = (draft.values.get(role, blank) for role in ("n1", "n2", "n"))
    return [n1 + n2 if n1 and n2 else n or None for n1, n2, n in zip(*columns, strict=True)]


def _spread(sizes: Sequence[float | None], rows: list[int]) -> float:
    """The largest n over the smallest; NaN if none is known."""
    known = [size for at in rows if (size := sizes[at])]
    return max(known) / min(known) if known else float("nan")


def name_samples(draft: Draft) -> None:
    """A number or letter names a sample within its study. Other names may join studies."""
    if "sample" not in draft.values:
        return
    samples, studies, rule = draft.values["sample"], draft.column("study"), draft.recipe.samples
    numbered = {name for name in set(samples) if name and SERIAL.fullmatch(name)}
    shared = _differing(_groups(draft, samples), studies) if rule is None else []
    numbering = [
        (study, name) for study, name in zip(studies, samples, strict=True) if name in numbered
    ]
    restarts = len(dict(numbering)) in Counter(name for _, name in set(numbering)).values()
    sizes, years = _sizes(draft), _years(draft)
    doubtful = [
        rows
        for rows in shared
        if not (samples[rows[0]] in numbered and restarts)
        if samples[rows[0]] in numbered
        or _POPULATION.search(samples[rows[0]])
        or not _spread(sizes, rows) <= 1.1
        or _differing([rows], years)
    ]
    column = draft.sources.get("sample")
    if doubtful:
        names = listed([f'"{samples[rows[0]]}"' for rows in doubtful[:3]])
        text = f'In "{column}", several studies name the same sample ({names}).'
        choices = {
            "per-study": "Each study had participants of its own",
            "shared": "They had the very same participants, and count once",
        }
        rule = draft.ask("samples", text, choices, "per-study", column=column, about="")
    elif names := listed(
        [f'"{samples[r[0]]}"' for r in shared if samples[r[0]] not in numbered][:3]
    ):
        note = f"Studies that name the same sample ({names}) have the same n, and count once."
        draft.notes.append(
            (None, f'{note} If their participants differ, set `samples` to "per-study".')
        )
    for at, (sample, study) in enumerate(zip(samples, studies, strict=True)):
        own = rule == "per-study" or (rule is None and sample in numbered)
        if own and sample and study and sample != study:
            samples[at] = f"{study} / {sample}"


def check_merging(draft: Draft) -> None:
    """Ask before rows that differ in paper, year, people or much in n become one sample."""
    studies = draft.values.get("study", ())
    if len(set(studies)) == len(studies):
        return
    signs = dict(sorted(_identifying(draft).items(), key=lambda pair: str(identifies(pair[0]))))
    if "date" in draft.sources:
        signs[draft.sources["date"]] = _years(draft)
    if "sample" not in draft.sources:
        signs |= {
            name: cells for name, cells in draft.moderators.items() if _PEOPLE.fullmatch(key(name))
        }
    sizes = signs[""] = _sizes(draft)
    groups = None
    for column, cells in signs.items():
        if groups is None:
            places = zip(
                *(draft.column(role) for role in ("effect", "study", "sample")), strict=True
            )
            groups = _groups(draft, [place[1] and place for place in places])
        unlike = (
            _differing(groups, cells) if column else [g for g in groups if _spread(sizes, g) > 1.5]
        )
        if not unlike:
            continue
        first, what = unlike[0], f'"{column}"' if column else "n"
        shown = listed([to_text(c)[:40] for c in dict.fromkeys(cells[at] for at in first) if c][:3])
        text = (
            f'The rows of "{studies[first[0]]}" ({draft.place(first)}) would count as one sample, '
            f"but differ in {what}: {shown}."
        ) + f" So do those of {len(unlike) - 1:,} more." * (len(unlike) > 1)
        choices = {
            "separate": f"Each {what} has participants of its own",
            "one": "They are the same people",
            "each row": "Every row has participants of its own",
        }
        # Outcomes of one sample often differ in n, and splitting them would count it twice.
        # Nor does a stray DOI outweigh the same n in every row.
        same_n = all(len({sizes[at] for at in g}) == 1 and sizes[g[0]] for g in unlike)
        best = "separate" if column and not (same_n and "sample" in draft.sources) else None
        answer = draft.ask("merge", text, choices, best, column=column or None, about=column or "n")
        if answer == "each row":
            for place, at in (each for rows in groups for each in enumerate(rows, 1)):
                draft.values["sample"][at] = f"{draft.get('sample', at) or studies[at]} / {place}"
            return
        of_study = [r for r in ("date", "citation") if column and draft.sources.get(r) == column]
        for rows in unlike:
            for at in (at for at in rows if cells[at]):
                label = (
                    f"{column or 'n'} {to_text(cells[at])}" if is_number(cells[at]) else cells[at]
                )
                if answer != "separate":
                    for role in of_study:
                        draft.values[role][at] = draft.values[role][rows[0]]
                    continue
                if draft.has(at, "sample") or not column:
                    draft.values["sample"][at] = (
                        f"{draft.get('sample', at) or studies[at]} / {label}"
                    )
                if column:
                    _rename(draft, at, f"{studies[at]}, {label}")
        groups = None


def mark_originals(draft: Draft) -> None:
    """The named studies are originals, and the others replications unless the file says."""
    if draft.recipe.original and "study" in draft.values:
        originals = set(map(name_key, draft.recipe.original))
        draft.values["role"] = [
            "original" if name_key(study or "") in originals else role or "replication"
            for study, role in zip(draft.values["study"], draft.column("role"), strict=True)
        ]
