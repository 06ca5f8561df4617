"""Reading each column's cells as numbers, dates or words, according to its field."""

import math
import re
from collections import Counter
from collections.abc import Callable
from functools import partial
from typing import Any

from evidence.errors import InputError
from evidence.files.cells import MISSING, Cell, Notation, is_number, to_text
from evidence.files.reported_tests import find_statistics
from evidence.files.results.draft import Draft
from evidence.files.results.layout import Layout, is_numeric
from evidence.files.results.names import COMPUTED, MODERATOR, key, read_choice
from evidence.files.slips import missing_codes
from evidence.files.tables import Table
from evidence.records import dates
from evidence.records.fields import FIELDS
from evidence.records.metrics import RATIOS

_WHOLE = re.compile(r"(?:n|(?:non)?events|df)[12]?")
_LETTERED = re.compile(r"\(?\d{4}[a-z]\)?")
_CODES = frozenset({-99, -999, -9999, 999, 9999})
_DESCRIBING = frozenset({"design", "date", "published", "preregistered", "unselected", "role"})


def read_values(table: Table, layout: Layout, draft: Draft) -> Notation:
    """Fill in a draft's roles, and say how the table writes its numbers."""
    notation = _notation(table, layout, draft.recipe.decimal)
    for role, place in layout.columns.items():
        cells = table.columns[place]
        header = draft.sources[role] = table.header[place] or f"#{place + 1}"
        values: list[Any]
        if is_numeric(role):
            values, faults = notation.numbers(cells)
            if not _WHOLE.fullmatch(role) and draft.recipe.decimal is None:
                faults |= _stray_thousands(cells, values, notation)
            if not (_WHOLE.fullmatch(role) or draft.exact):
                faults |= _missing_codes(values)
        elif role == "direction" and "+" in cells:  # Otherwise a dash is a missing value.
            signs = ["negative" if cell in ("-", "−", "–") else cell for cell in cells]
            values, faults = _read_distinct(signs, partial(read_choice, role))
        else:
            values, faults = _read_distinct(cells, _reader(role, cells, notation, draft))
        # A direction in other words than ours is asked about, like any column that speaks of one.
        few_words = role == "direction" and not any(values) and len(set(cells)) <= 3
        if (
            faults
            and (role in _DESCRIBING or few_words)
            and role not in layout.mapped
            and not draft.exact
        ):
            layout.kept.add(place)
            note = f'"{header}" is kept as a moderator, since "{to_text(cells[min(faults)])}" is no'
            draft.notes.append((min(faults), f"{note} `{role}`."))
            faults = {}
        draft.values[role] = values
        if role == "date" and (cited := {c for c in set(cells) if _LETTERED.fullmatch(str(c))}):
            draft.year_letters = {
                at: str(c).strip("()")[4:] for at, c in enumerate(cells) if c in cited
            }
        for at, message in faults.items():
            draft.fault(at, role, message)
    if "estimate" in layout.columns and not draft.exact:
        measures = table.columns[layout.columns["metric"]] if "metric" in layout.columns else []
        _other_kinds(table.columns[layout.columns["estimate"]], measures, draft)
        if measures:
            _settle_measures(measures, draft)
    return notation


def _other_kinds(sizes: list[Cell], measures: list[Cell], draft: Draft) -> None:
    """A column of effect sizes may hold a test or an η² here and there, as FReD's does."""
    for at in [at for at in draft.faults["estimate"] if re.search(r"[(=]", str(sizes[at]))]:
        if find_statistics(str(sizes[at])) and not draft.has(at, "stat"):
            draft.clear(at, "estimate", "metric")
            draft.column("stat")[at], draft.moved["stat", at] = sizes[at], "estimate"
    for at in list(draft.faults["metric"]):
        if eta := re.fullmatch(
            r"(p|partial)?(?:eta|η)(p)?(?:2|sq|squared?)(p|partial)?", key(str(measures[at]))
        ):
            draft.move(
                at, "estimate", "partial_eta_squared" if any(eta.groups()) else "eta_squared"
            )
            draft.clear(at, "metric")
        elif draft.has(at, "r") and draft.sides:  # FReD gives every size as r too.
            draft.clear(at, "estimate", "metric")


def _settle_measures(measures: list[Cell], draft: Draft) -> None:
    """Follow metafor and R meta, whose yi and TE hold a ratio's log and a corrected SMCC."""
    theirs = key(draft.sources.get("estimate", "")) in ("yi", "te")
    metrics = draft.values["metric"]
    for at in draft.filled("estimate"):
        if theirs and metrics[at] in RATIOS:
            metrics[at] = RATIOS[metrics[at]].key
        elif not theirs and metrics[at] == "log-ratio" and "log" not in str(measures[at]).lower():
            draft.fault(at, "metric", 'Give the log of the ratio, with the metric "log-ratio".')
        elif metrics[at] == "dz" and key(str(measures[at])) == "smcc" and draft.has(at, "n"):
            # The g of one sample of changes, which is not corrected again.
            draft.put_aside(at, "metric", "design", "mean1", "mean2", "r")
            metrics[at], draft.column("design")[at] = "g", "one-sample"


def _notation(table: Table, layout: Layout, decimal: str | None) -> Notation:
    roles = [role for role in layout.columns if is_numeric(role) or role == "lr"]
    numeric = [table.columns[layout.columns[role]] for role in roles]
    notation = Notation.of(numeric, table.delimiter, decimal)
    if notation.settled or notation.usual:
        return notation
    others = (each for each in table.columns if all(c in MISSING or is_number(c) for c in each))
    return Notation.of([*numeric, *others], table.delimiter)


def _stray_thousands(cells: list[Cell], values: list[Any], notation: Notation) -> dict[int, str]:
    """Query a lone 1,234 among small numbers: its comma may be a decimal mark."""
    if max(map(abs, filter(None, values)), default=0) < 1000:
        return {}
    other = "," if notation.mark == "." else "."
    marked = {
        at for at, cell in enumerate(cells) if other in str(cell)[-4:-3] and cell != values[at]
    }
    rest = [abs(value) for at, value in enumerate(values) if value and at not in marked]
    if not rest or max(rest) >= 100:
        return {}
    advice = 'far above the rest of its column. Mend it, or set `decimal` to "point" or "comma".'
    return {at: f'"{cells[at]}" reads as {values[at]:g}, {advice}' for at in marked if values[at]}


def _missing_codes(values: list[Any]) -> dict[int, str]:
    # Only the plainest codes: in a table of studies, a mean of 88 or an effect of -9 may be real.
    codes = missing_codes(values) & _CODES if _CODES.intersection(values) else set()
    advice = "looks like a code for a missing value. Empty the cell."
    return {at: f"{v:g} {advice}" for at, v in enumerate(values if codes else ()) if v in codes}


def _reader(
    role: str, cells: list[Cell], notation: Notation, draft: Draft
) -> Callable[[str], object] | None:
    if role == "date":
        return partial(dates.read_date, order=draft.recipe.dates or _date_order(cells, draft))
    if role == "lr":
        return partial(_read_ratio, notation=notation)
    if role in FIELDS and FIELDS[role].choices:
        return partial(read_choice, role)
    return None


def _date_order(cells: list[Cell], draft: Draft) -> str | None:
    texts = list(dict.fromkeys(map(to_text, dict.fromkeys(cells))))
    if order := dates.find_order(texts):
        return order
    unclear = _read_distinct([*texts], partial(dates.read_date, order=None))[1]
    example = next((texts[at] for at, message in unclear.items() if "`dates`" in message), None)
    if example is None:
        return None
    column = draft.sources["date"]
    text = f'In "{column}", "{example}" may have the day or the month first.'
    choices = dict(zip(dates.ORDERS, ("The day is first", "The month is first"), strict=True))
    return draft.ask("dates", text, choices, None, column=column, about="") or dates.ORDERS[0]


def _read_ratio(text: str, notation: Notation) -> str:
    """Kept as text, since a ratio such as 1e1100 is beyond a float."""
    if "e" in text.lower():
        return text.replace(notation.mark, ".")
    if notation.mark == "." and "," not in text:
        return text
    return ":".join(to_text(notation.number(part.strip()) or 0.0) for part in text.split(":"))


def _read_distinct(
    cells: list[Cell], read: Callable[[str], object] | None
) -> tuple[list[Any], dict[int, str]]:
    values: dict[Cell, object] = dict.fromkeys(cells)
    if not read and len(values) == len(cells):  # names, with no repeats to gain from
        return [to_text(cell) or None for cell in cells], {}
    faults: dict[Cell, str] = {}
    for cell in values:
        text = to_text(cell)
        try:
            values[cell] = read(text) if read and text else text or None
        except InputError as error:
            faults[cell] = str(error)
    at_fault = {at: faults[c] for at, c in enumerate(cells) if c in faults} if faults else {}
    return list(map(values.get, cells)), at_fault


def read_moderators(table: Table, layout: Layout, notation: Notation, draft: Draft) -> None:
    """Keep each column that has no role: with its numbers as numbers."""
    # A dialect's own text columns, such as the instrument, are worth keeping too.
    roles = [role for role in layout.columns if not role.startswith("_") or is_numeric(role)]
    used = {layout.columns[role] for role in roles}.union(layout.repeats) - layout.kept
    times = Counter(name.casefold() for name in table.header)
    for at, (name, cells) in enumerate(zip(table.header, table.columns, strict=True)):
        row_names = at == 0 and not name
        if at in used or row_names or name.casefold().startswith(COMPUTED):
            continue
        if draft.skipped:
            cells = ["" if i in draft.skipped else cell for i, cell in enumerate(cells)]
        values: list[Any]
        values, faults = notation.numbers(cells)
        codes = set(filter(_is_code, set(cells)))
        if faults or codes or math.inf in values or -math.inf in values:
            values = [
                to_text(cell) or None
                if value is None or cell in codes or math.isinf(value)
                else value
                for cell, value in zip(cells, values, strict=True)
            ]
        if values.count(None) < draft.size:
            if not name or times[name.casefold()] > 1:
                name = f"{name} (column {at + 1})" if name else f"column {at + 1}"
            name = to_text(name) or name
            marked = name.casefold().startswith(MODERATOR)
            draft.moderators[name[len(MODERATOR) :].strip() if marked else name] = values


def _is_code(cell: Cell) -> bool:
    """Digits that a number would not keep, as in 007 or a long identifier."""
    return isinstance(cell, str) and cell.isdigit() and (len(cell) > 15 or "00" <= cell[:2] <= "09")
