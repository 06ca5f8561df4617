"""What is not read as a field, and yet could change the answer: it is used, or asked about."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable

from evidence.files.cells import to_text
from evidence.files.results.conditions import CONTROL
from evidence.files.results.draft import Draft
from evidence.files.results.names import CARRYING, MODERATOR, key, understood, words
from evidence.files.slips import near_namesakes
from evidence.files.tables import Table
from evidence.records.notation import some

_DITTO = frozenset({'"', "''", "”", "“", "„", "〃", "ditto", "do.", "ibid", "ibid.", "as above"})
_EXCLUDES = re.compile(r"exclu[ds]|\b(?:excl|omit|omitted|drop|dropped|removed?|outlier|ignore)\b")
_INCLUDES = re.compile(r"inclu[ds]|eligib|\b(?:incl|keep|use|used|usable|retain|retained)\b")
_REVERSES = re.compile(r"revers|invert|\b(?:rev|flip|flipped|flipsign|lower\b.*\bbetter)\b")
_DIRECTS = re.compile(r"\b(?:direction|dir|sign|signs|polarity|multiplier|higher\b.*\bbetter)\b")
_AGAINST = re.compile(r"-.*|[−–]|neg.*|opposite.*|rever.*|lower.*|unexpected|inconsistent|against")
# These may give a sign, or only say whether a result was significant.
_TAKES_SIDES = re.compile(
    r"\b(?:favou?r(?:s|ed|ing)?|as (?:predicted|expected))\b|\w.* hypothes[ie]s$"
)
_FIRST_GROUP = re.compile(r"(?:group|arm|cond|condition)(?:name|label)?[1a]")
_NOT_MEAN_OR_SD = re.compile(r"sem?|standard error|(?:95% ?)?ci|iqr|medians?")
_PAIRED = re.compile(r"\b(?:paired|within|repeated|cross ?over|pre ?post)\b")
_COUNTS = frozenset({"n", "number", "num", "percent", "rate", "criteria"})
_MOST_LEVELS = 4


def query(table: Table, draft: Draft) -> None:
    """Before the rows are named, since some may turn out not to count."""
    _unseen_cells(table, draft)
    plain = {key(name) for name in table.header if name.casefold().startswith(MODERATOR)}
    for name, cells in draft.moderators.items():
        if key(MODERATOR + name) in plain or len(distinct := set(cells)) > 50:
            continue
        levels = defaultdict(list)
        for cell in sorted(distinct - {None}, key=str):
            levels[to_text(cell).casefold()].append(cell)
        header = " ".join(words(name))
        if len(levels) <= _MOST_LEVELS and _COUNTS.isdisjoint(header.split()):
            _exclusions(draft, name, header, levels)
            _reversals(draft, name, header, levels)
        _pairing(draft, name, header, levels)
        _scales(draft, name, header, levels)
        if not draft.prefer:  # A curated database has seen to these.
            _swapped_groups(draft, name, levels)
            _other_quantities(draft, name, header, levels)
    _lone_means(draft)
    _unclear_names(draft)


Levels = dict[str, list[object]]
"""A column's values in lower case, each with the cells that spell it."""


def _rows(draft: Draft, name: str, levels: Levels, wanted: Iterable[str]) -> list[int]:
    cells = {cell for level in wanted for cell in levels[level]}
    return draft.counting(
        at for at, cell in enumerate(draft.moderators[name] if cells else ()) if cell in cells
    )


def _yes(level: str) -> object:
    """True or False for a yes or a no, and otherwise None."""
    return level in ("x", "✓") or understood("reverse", level.split()[0].rstrip(",;:"))


def _unseen_cells(table: Table, draft: Draft) -> None:
    if table.unsaved:
        text = (
            f"The formulas in {some(list(table.unsaved))} have no saved value. Open the file in a "
            "spreadsheet program, and save it again."
        )
        draft.ask("formulas", text, {"blank": "Those cells do not matter"}, None)
    numbers = set(table.hidden_rows)
    if rows := draft.counting(
        at for at, row in enumerate(draft.rows if numbers else ()) if row in numbers
    ):
        choices = {"count": "Count them like the others", "omit": "Leave them out"}
        if draft.ask("hidden", f"The sheet hides {draft.place(rows)}.", choices, "count") == "omit":
            draft.skipped |= dict.fromkeys(rows, "hidden")


def _exclusions(draft: Draft, name: str, header: str, levels: Levels) -> None:
    out = [
        level
        for level in levels
        if re.fullmatch(r"exclu\w+|not included|retracted|duplicate", level)
    ]
    if _EXCLUDES.search(header):
        reasons = [level for level in levels if _yes(level) is None and not level[0].isdigit()]
        out += [level for level in levels if _yes(level)] or reasons * (
            None in draft.moderators[name]
        )
    elif _INCLUDES.search(header):
        out += [level for level in levels if _yes(level) is False]
    rows = _rows(draft, name, levels, out)
    if not out and _INCLUDES.search(header) and all(map(_yes, levels)):  # ticks, and blanks
        rows = draft.counting(at for at, cell in enumerate(draft.moderators[name]) if cell is None)
    if not rows:
        return
    text = f'"{name}" seems to say that some rows are not to count.'
    choices = {"omit": f"Leave out {draft.place(rows)}", "count": "Count every row"}
    # "Alcohol use" is a moderator, and leaving rows out for it would drop sound ones.
    about_rows = len(header.split()) == 1 or re.search(
        r"\b(?:analysis|meta|ma|row|study)\b", header
    )
    if draft.ask("exclude", text, choices, "omit" if about_rows else None, column=name) == "omit":
        draft.skipped |= dict.fromkeys(rows, f'left out by "{name}"')


def _reversals(draft: Draft, name: str, header: str, levels: Levels) -> None:
    if "reverse" in draft.recipe.values_for(draft.sheet):
        return
    reverses, sided = bool(_REVERSES.search(header)), bool(_TAKES_SIDES.search(header))
    directs = sided or bool(_DIRECTS.search(header))
    if reverses or directs:
        likely = [each for each in levels if _AGAINST.fullmatch(each)]
        likely = likely or [each for each in levels if _yes(each) is reverses]
        harmless = all(_yes(each) is not None or re.match(r"\+|pos|auto", each) for each in levels)
    else:
        likely, harmless = [each for each in levels if re.match(r"reverse", each)], True
    blanks = (
        None in draft.moderators[name] and directs and "+" in levels
    )  # A lone - reads as blank.
    if not (likely or blanks) and (harmless or len(levels) == 1):
        return
    rows = {level: _rows(draft, name, levels, [level]) for level in levels}
    if blanks:
        rows["-"] = draft.counting(at for at, c in enumerate(draft.moderators[name]) if c is None)
        likely.append("-")
    choices = {
        f"flip {level}": f'Flip the sign where it says "{level}" ({draft.place(places)})'
        for level, places in rows.items()
        if places
    } | {"keep": "The numbers have the right signs already"}
    best = f"flip {likely[0]}" if len(likely) == 1 and rows[likely[0]] and not sided else None
    sizes = [
        draft.values[role] for role in ("r", "estimate", "d", "g", "t") if role in draft.values
    ]
    if (
        best
        and not reverses
        and any((each[at] or 0) < 0 for each in sizes for at in rows[likely[0]])
    ):
        best = "keep"
    text = f'"{name}" seems to say which way each result points.'
    answer = draft.ask("sign", text, choices, best, column=name) or "keep"
    for at in rows[answer.removeprefix("flip ")] if answer != "keep" else ():
        draft.column("reverse")[at] = not draft.get("reverse", at)


def _swapped_groups(draft: Draft, name: str, levels: Levels) -> None:
    """A column that names each row's first group, and calls some of them the control."""
    if not _FIRST_GROUP.fullmatch(key(name)) or "reverse" in draft.values:
        return
    rows = _rows(draft, name, levels, (each for each in levels if CONTROL.fullmatch(key(each))))
    if rows := [at for at in rows if draft.has(at, "mean1") or draft.has(at, "events1")]:
        text = f'"{name}" says that group 1 is the control in {draft.place(rows)}.'
        choices = {"flip": "Flip the sign there", "keep": "Group 1 minus group 2 is right"}
        if draft.ask("sign", text, choices, "flip", column=name) == "flip":
            for at in rows:
                draft.column("reverse")[at] = True


def _other_quantities(draft: Draft, name: str, header: str, levels: Levels) -> None:
    """A column that says, row by row, that a number is not what its header says."""
    is_level = re.fullmatch(r"(?:ci|conf|confidence)(?: level| percent)?", header)
    said = {
        "sd1": list(filter(_NOT_MEAN_OR_SD.fullmatch, levels)),
        "r": [
            each
            for each in levels
            if each == "beta" or understood("metric", each) not in (None, "r")
        ],
        "ci_low": [
            each
            for each in levels
            if is_level and re.fullmatch(r"0?\.9|(?:0?\.)?(?:68|80|90|99) ?%?", each)
        ],
    }
    said["sd"] = said["sd1"]
    if (
        not header.endswith(("type", "metric", "measure"))
        or len(CARRYING & draft.values.keys()) > 1
    ):
        del said["r"]  # Beside other numbers, it may say what r was worked out from.
    for role, others in said.items():
        if rows := [at for at in _rows(draft, name, levels, others) if draft.has(at, role)]:
            source = draft.sources.get(role, role)
            meant = {"r": "a correlation", "ci_low": "the end of a 95% interval"}.get(role, "an SD")
            text = (
                f'"{name}" says {some(others)} in {draft.place(rows)}, but "{source}" '
                f"would be read as {meant}. If it is not, convert those cells."
            )
            choices = {"converted": "The cells are converted already"}
            draft.ask("quantity", text, choices, None, column=name, rows=rows)


def _pairing(draft: Draft, name: str, header: str, levels: Levels) -> None:
    if "mean1" not in draft.values:
        return
    said = [each for each in levels if _PAIRED.search(" ".join(words(each)))]
    said += [each for each in levels if _yes(each)] if _PAIRED.search(header) else []
    # Among designs that are ours, one that is not may be a misspelt "within".
    if unclear := name == draft.sources.get("design") and any(draft.values["design"]):
        said = list(levels)
    rows = _rows(draft, name, levels, said)
    if rows := [at for at in rows if draft.has(at, "mean1") and not draft.has(at, "design")]:
        hint = "does not say whether the scores are paired" if unclear else "suggests paired scores"
        ask_if_paired(draft, f'"{name}" {hint}', rows, name, None if unclear else "within")


def ask_if_paired(
    draft: Draft, hint: str, rows: list[int], column: str | None, best: str | None
) -> None:
    choices = {"within": "The same people gave both means", "between": "Two separate groups did"}
    text = f"{hint} in {draft.place(rows)}."
    design = draft.ask("paired", text, choices, best, column=column, rows=rows)
    for at in rows:
        draft.column("design")[at] = design


def _scales(draft: Draft, name: str, header: str, levels: Levels) -> None:
    if "estimate" not in draft.values or not header.endswith(("type", "metric", "measure")):
        return
    metrics = {level: metric for level in levels if (metric := understood("metric", level))}
    rows = _rows(draft, name, levels, metrics)
    if rows := [at for at in rows if draft.has(at, "estimate") and not draft.has(at, "metric")]:
        text = f'"{name}" may give the scale of "{draft.sources.get("estimate")}".'
        choices = {"yes": "It does", "no": "The estimates are in their own units"}
        if draft.ask("scale", text, choices, "yes", column=name, rows=rows) == "yes":
            for at in rows:
                draft.column("metric")[at] = metrics[to_text(draft.moderators[name][at]).casefold()]


def _lone_means(draft: Draft) -> None:
    """One mean is tested against 0, which is wrong where it belongs to one of two groups."""
    lone = {
        at: tuple(draft.get(role, at) for role in ("effect", "study", "sample", "outcome"))
        for at in draft.counting(draft.filled("mean"))
        if not any(draft.has(at, role) for role in ("mean1", "null", "design"))
    }
    times = Counter(lone.values())
    if rows := [at for at in lone if draft.has(at, "mean2")]:
        advice = 'If it is that of group 1, `map` "mean1=COLUMN", and likewise sd1 and n1.'
    elif rows := [at for at in lone if times[lone[at]] > 1]:
        advice = "If each is one of two conditions, put both on one row, as mean1 and mean2."
    else:
        return
    column = draft.sources.get("mean")
    text = f'"{column}" is a mean that is compared with no other, in {draft.place(rows)}. {advice}'
    if draft.ask("mean", text, {"zero": "Test each against 0"}, None, column=column, rows=rows):
        for at in rows:
            draft.column("design")[at] = "one-sample"


def _unclear_names(draft: Draft) -> None:
    """Ditto marks, and names that differ only in punctuation, would count as independent."""
    for role in ("effect", "study", "sample"):
        names = draft.values.get(role, ())
        distinct = list(filter(None, dict.fromkeys(names)))
        faults = {
            name: f'"{name}" is nearly "{known}". Spell them alike, or further apart.'
            for name, known in near_namesakes(distinct if role != "sample" else ()).items()
        }
        ditto = "Write the name out, in place of a ditto mark."
        faults |= {name: ditto for name in distinct if name.lower() in _DITTO}
        for at in [at for at, name in enumerate(names if faults else ()) if name in faults]:
            draft.fault(at, role, faults[names[at]])
