"""Reading each column's cells as numbers, dates or words, according to its field."""

import math
from collections import Counter
from collections.abc import Callable
from functools import partial
from typing import Any

from evidence.errors import InputError
from evidence.files.cells import MISSING, Cell, Notation, is_number, to_text
from evidence.files.results.draft import Draft, Options
from evidence.files.results.layout import Layout, repeated
from evidence.files.results.names import COMPUTED, MODERATOR, RESULT_DETAILS, key, read_choice
from evidence.files.tables import Table
from evidence.records import dates
from evidence.records.fields import FIELDS, Group

_WHOLE = frozenset({"n", "n1", "n2", "events1", "events2", "nonevents1", "nonevents2", "df", "df2"})
_TEXT = frozenset({"stat", "lr", "effect_description", "effect_positive", *RESULT_DETAILS})
_MISSING_CODES = frozenset({-99, -999, -9999, 999, 9999})


def is_numeric(role: str) -> bool:
    if role in FIELDS:
        return FIELDS[role].group == Group.SUMMARY and not (FIELDS[role].choices or role in _TEXT)
    return role not in _TEXT and (role.startswith("_#") or not role.startswith("_"))


def read_values(table: Table, layout: Layout, options: Options, draft: Draft) -> Notation:
    """Fill in a draft's roles, and say how the table writes its numbers."""
    notation = _notation(table, layout, options)
    for role, places in layout.columns.items():
        cells = table.columns[places[0]]
        draft.sources[role] = table.header[places[0]] or f"#{places[0] + 1}"
        if any(table.columns[at] != cells for at in places[1:]):
            message = repeated(table, places, role)
            values: list[Any] = [None] * draft.size
            filled = (
                any(to_text(table.columns[at][i]) for at in places) for i in range(draft.size)
            )
            faults = {i: message for i, something in enumerate(filled) if something}
        elif is_numeric(role):
            values, faults = notation.numbers(cells)
            if role not in _WHOLE and options.decimal is None:
                faults |= _stray_thousands(cells, values, notation)
            if role not in _WHOLE and not draft.exact:
                faults |= _missing_codes(values)
        elif role == "direction" and "+" in cells:  # Otherwise a dash is a missing value.
            signs = ["negative" if cell in ("-", "−", "–") else cell for cell in cells]
            values, faults = _read_distinct(signs, partial(read_choice, role))
        else:
            values, faults = _read_distinct(cells, _reader(role, cells, notation, options))
        draft.values[role] = values
        for at, message in faults.items():
            draft.fault(at, role, message)
    if "metric" in draft.values:
        _settle_ratios(table.columns[layout.columns["metric"][0]], draft)
    return notation


def _settle_ratios(measures: list[Cell], draft: Draft) -> None:
    """A ratio is known to be logged only in metafor's yi and R meta's TE."""
    logged = key(draft.sources.get("estimate", "")) in ("yi", "te")
    for at in draft.filled("estimate"):
        metric = draft.values["metric"][at]
        if logged and metric == "odds-ratio":
            draft.values["metric"][at] = "log-odds"
        elif not logged and metric == "log-ratio" and "log" not in str(measures[at]).lower():
            draft.fault(at, "metric", 'Give the log of the ratio, with the metric "log-ratio".')


def _notation(table: Table, layout: Layout, options: Options) -> Notation:
    roles = [role for role in layout.columns if is_numeric(role) or role == "lr"]
    numeric = [table.columns[layout.columns[role][0]] for role in roles]
    notation = Notation.of(numeric, table.delimiter, options.decimal)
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
    """-99 or 999 far beyond the rest of its column, as SPSS users mark a missing value."""
    codes = _MISSING_CODES.intersection(values)
    rest = [abs(value) for value in values if value and value not in codes] if codes else []
    codes = frozenset(code for code in codes if rest and abs(code) > 5 * max(rest))
    advice = "looks like a code for a missing value. Empty the cell."
    return {at: f"{v:g} {advice}" for at, v in enumerate(values if codes else ()) if v in codes}


def _reader(
    role: str, cells: list[Cell], notation: Notation, options: Options
) -> Callable[[str], object] | None:
    if role == "date":
        order = options.dates or dates.find_order(map(to_text, set(cells)))
        return partial(dates.read_date, order=order)
    if role == "lr":
        return partial(_read_ratio, notation=notation)
    if role in FIELDS and FIELDS[role].choices:
        return partial(read_choice, role)
    return None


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
    values: dict[Cell, object] = {}
    faults: dict[Cell, str] = {}
    for cell in set(cells):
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
    used = {at for role in roles for at in layout.columns[role]}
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
