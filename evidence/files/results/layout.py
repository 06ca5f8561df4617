"""Matching a table's columns to fields, by their headers and the user's `map`."""

import re
from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass, field
from itertools import islice, permutations

from evidence.errors import InputError, nearest
from evidence.files.cells import is_number, to_text
from evidence.files.results import conditions
from evidence.files.results.dialects import Dialect, find_dialect
from evidence.files.results.draft import Draft
from evidence.files.results.estimate_columns import find_result, guess_results
from evidence.files.results.names import (
    CARRYING,
    COMPUTED,
    MODERATOR,
    NAMES,
    RESULT_DETAILS,
    key,
    understood,
)
from evidence.files.tables import Table
from evidence.records.fields import FIELDS, Group, fields_of
from evidence.records.notation import listed

_TEXT = frozenset(
    {"stat", "lr", "effect_description", "effect_positive", "effect_counts_as", "effect_unselected"}
)
_OF_A_GROUP = [q + group for q in ("n", "mean", "sd", "events", "nonevents") for group in "12"]
_MOST_READINGS = 12
_BASELINE = re.compile(r"control|ctrl|placebo|baseline|neutral|^pre(?:.?test)?$", re.IGNORECASE)


@dataclass
class Layout:
    dialect: Dialect | None
    mapped: Mapping[str, int | None]  # the user's choices, with None for no column
    columns: dict[str, int] = field(default_factory=dict)
    repeats: set[int] = field(default_factory=set)  # unused columns with a used one's header
    kept: set[int] = field(default_factory=set)  # columns that are moderators as well


def is_numeric(role: str) -> bool:
    if role in _TEXT or role in RESULT_DETAILS:
        return False
    if role in FIELDS:
        return FIELDS[role].group == Group.SUMMARY and not FIELDS[role].choices
    return role.startswith("_#") or not role.startswith("_")


def find_column(table: Table, wanted: str) -> int:
    """The column with a header, or at a position such as "#11"."""
    for same in (str.strip, key):
        found = [at for at, name in enumerate(table.header) if same(name) == same(wanted) != ""]
        if len(found) == 1:
            return found[0]
        if found:
            places = listed([f'"#{at + 1}"' for at in found], "or")
            raise InputError(f'Several columns are called "{wanted}". Name one as {places}.')
    if wanted[:1] == "#" and wanted[1:9].isdecimal() and 0 < int(wanted[1:9]) <= len(table.header):
        return int(wanted[1:9]) - 1
    advice = nearest(wanted, table.header) or f" It has {', '.join(table.header[:40])}."
    raise InputError(f'There is no column "{wanted}".{advice}')


def column_name(table: Table, at: int) -> str:
    """A column as `map` takes it: by header, or by position if that does not tell it apart."""
    header = table.header[at]
    return header if header and table.header.count(header) == 1 else f"#{at + 1}"


def lay_out(table: Table, mapped: Mapping[str, int | None], draft: Draft) -> Layout:
    """Find each field's column."""
    layout = Layout(find_dialect(table.header), mapped)
    for role, found in _recognise(table, layout.dialect, taken=set(mapped.values())).items():
        if role not in mapped:
            layout.columns[role] = chosen = _choose(table, role, found, draft)
            same = key(table.header[chosen])
            layout.repeats |= {at for at in found if key(table.header[at]) == same}
    named = {role: at for role, at in mapped.items() if at is not None}
    columns = layout.columns = layout.columns | named
    draft.signed_by_user = bool(named.keys() & {"mean1", "events1"})
    has_groups = any({f"{name}1", f"{name}2"} <= columns.keys() for name in ("mean", "events"))
    if draft.recipe.treatment or not (layout.dialect or has_groups or named.keys() & CARRYING):
        assigned = _conditions(table, layout, draft)
        columns |= {role: at for role, at in assigned.items() if role not in mapped}
    if not (layout.dialect or columns.keys() & CARRYING):
        columns |= {
            role: at for role, at in find_result(table.header).items() if role not in mapped
        }
    lone_mean = {"mean", "se"} <= columns.keys() - {*named} and columns.keys().isdisjoint(
        {"sd", *CARRYING} - {"mean", "r"}
    )
    if not (layout.dialect or draft.one_of_several) and (
        lone_mean or not columns.keys() & CARRYING
    ):
        _offer_readings(table, layout, draft)
    if "n2" in columns and "n1" not in {*columns, *mapped}:  # as with nT beside nC
        columns |= conditions.find_sizes(table.header) | {"n2": columns["n2"]}
    draft.refusal = _half_swapped(table, layout)
    if (
        "study" not in {*columns, *mapped, *draft.recipe.values_for(table.sheet)}
        and "lab" in columns
    ):
        columns["study"] = columns["lab"]  # as in a multi-lab replication
    return layout


def _offer_readings(table: Table, layout: Layout, draft: Draft) -> None:
    """Ask which columns hold the result, and read on by the likeliest, to find its questions."""
    columns, readings = layout.columns, dict[str, dict[str, int]]()
    taken = {at for role, at in columns.items() if not is_numeric(role)}
    for each in islice(guess_results(table, taken, columns.get("n")), _MOST_READINGS):
        leads = [at for role, at in each.items() if role.startswith("events")] or [*each.values()][
            :1
        ]
        if layout.mapped.keys().isdisjoint(each.keys() - {"n"}):
            readings.setdefault(" vs ".join(column_name(table, at) for at in leads), each)
    if not readings:
        return
    choices = {
        name: ", ".join(f'{role} is "{table.header[at]}"' for role, at in each.items())
        for name, each in readings.items()
    }
    text = "Which columns hold the result?"
    if any("events1" in each for each in readings.values()):
        text += " It is positive where group 1 has the higher odds of the event."
    text += ' For any others, `map` them, as in "mean1=COLUMN" or "estimate=COLUMN".'
    # Values alone are too little to go by for a command that we print.
    answer = draft.ask("result", text, choices, None) or next(iter(readings))
    for role in ("mean", "r", "se", "variance"):
        columns.pop(role, None)
    columns |= readings[answer]
    draft.signed_by_user = True


def _choose(table: Table, role: str, found: list[int], draft: Draft) -> int:
    """The column of a role that has several candidates, where the choice could matter."""
    first = found[0]
    changes_result = is_numeric(role) or role in (
        "stat",
        "reverse",
        "direction",
        "metric",
        "design",
    )
    rivals = [
        at
        for at in found[1:]
        if table.columns[at] != table.columns[first]
        and any(map(to_text, table.columns[at]))
        and (changes_result or key(table.header[at]) == key(table.header[first]))
    ]
    if not rivals:
        return first
    names = {column_name(table, at): at for at in (first, *rivals)}
    choices = {name: f'Use "{table.header[at]}", column {at + 1}' for name, at in names.items()}
    headers = listed([f'"{table.header[at]}" (#{at + 1})' for at in names.values()])
    text = f"{headers} could each be the `{role}`, and they differ."
    answer = draft.ask(
        "column",
        text,
        choices,
        next(iter(names)),
        column=table.header[first],
        about=role,
        role=role,
    )
    return names[str(answer)]


def _half_swapped(table: Table, layout: Layout) -> str | None:
    """Swapping the means alone would leave each with the other group's SD and n."""
    if not layout.mapped.keys() & {"mean1", "events1"}:
        return None
    usual = _recognise(table, layout.dialect, taken=set())
    used = {role: at for role, at in layout.columns.items() if role in _OF_A_GROUP}
    swapped = {r for r in used if r in layout.mapped and used[r] in usual.get(_twin(r), ())}
    left = [r for r in used if r not in layout.mapped and used[r] in usual.get(r, ())]
    if not (left and swapped & {"mean1", "events1"}):
        return None
    return (
        f"The groups are swapped, but not for {listed(left)}. `map` those too or, to flip the "
        'sign, `set` "reverse=yes" instead.'
    )


def _recognise(
    table: Table, dialect: Dialect | None, taken: set[int | None]
) -> dict[str, list[int]]:
    """Each role's candidates, the likeliest first."""
    places = defaultdict(list)
    for at, name in enumerate(table.header):
        if at not in taken and not name.casefold().startswith((MODERATOR, COMPUTED)):
            places[key(name)].append(at)
    names = NAMES
    if dialect:
        describing = fields_of(Group.NAME, Group.STUDY, Group.RESULT)
        names = {each.name: [key(each.name)] for each in describing}
        for role, spellings in dialect.names.items():
            names[role] = [*names.get(role, ()), *map(key, spellings)] if spellings else []
            # Metapsy has both event_arm1 and .event_arm1.
            for name in spellings:
                if exact := [at for at in places.get(key(name), ()) if table.header[at] == name]:
                    places[key(name)] = exact
    elif "ai" in places:  # Elsewhere "CI" is an interval.
        names = names | {"events2": [*names["events2"], "ci"]}
    found = {
        role: [
            at
            for name in dict.fromkeys(spellings)
            for at in places.get(name, ())
            if dialect or _suits(table, at, role, by_own_name=name == key(role))
        ]
        for role, spellings in names.items()
    }
    if not (dialect or found["ci_low"]):  # Without an interval, HR may well be a heart rate.
        for role in ("risk_ratio", "hazard_ratio"):
            found[role] = [at for at in found[role] if len(table.header[at]) > 2]
    return {role: places for role, places in found.items() if places}


def _suits(table: Table, at: int, role: str, *, by_own_name: bool) -> bool:
    """False for a column such as "study type", which has a role's name and none of its values."""
    listed_values = role in FIELDS and FIELDS[role].choices and not by_own_name
    if not (listed_values or role in ("stat", "effect")):
        return True
    texts = set(map(to_text, set(table.columns[at]))) - {""}
    if role == "stat":
        return not texts or any(re.search(r"[=<>(]", text) for text in texts)
    if role == "effect":  # It may hold sizes, and not names.
        return not (all(map(is_number, texts)) and any(re.match(r"\W?0?[.,]", t) for t in texts))
    return any(understood(role, text) is not None for text in texts)


def _conditions(table: Table, layout: Layout, draft: Draft) -> dict[str, int]:
    """The columns of two groups, where the headers name conditions and do not number them."""
    found = conditions.find_conditions(table.header)
    wanted = {key(name): name for name in draft.recipe.treatment}
    for prefix in (table.sheet or "", ""):
        treated = [each for each in found if key(prefix + each.name) in wanted]
        if len(found) == 2 and len(treated) == 1:
            draft.signed_by_user, draft.treatment = True, wanted[key(prefix + treated[0].name)]
            return conditions.assign(treated[0], found[1 - found.index(treated[0])])
    if layout.dialect or draft.signed_by_user:
        return {}
    found.sort(key=lambda each: bool(_BASELINE.search(each.name)))
    if ordered := conditions.treated_first(found):
        note = 'The effect is positive where "{}" is higher than "{}".'
        leads = (table.header[next(iter(each.columns.values()))] for each in ordered)
        draft.notes.append((None, note.format(*leads)))
        return conditions.assign(*ordered)
    names = listed([f'"{each.name}"' for each in found])
    text = f"The headers name the conditions {names}. Which is group 1, the treatment?"
    readings = {
        a.name if len(found) == 2 else f"{a.name} vs {b.name}": (
            f'The effect is positive where "{a.name}" is higher than "{b.name}"',
            conditions.assign(a, b),
        )
        for a, b in permutations(found[:5], 2)
    }
    if not found and (counts := conditions.find_counts(table.header)):
        text = "Four columns hold counts. Which way round are the groups?"
        for name, each in (("first", counts), ("second", {_twin(r): counts[r] for r in counts})):
            cells = (
                table.header[each[r]] for r in ("events1", "nonevents1", "events2", "nonevents2")
            )
            meaning = 'The effect is positive where "{}" to "{}" has higher odds than "{}" to "{}"'
            readings[name] = meaning.format(*cells), each
    if not readings:
        return {}
    first, second = list(readings)[:2]
    votes, is_proof = conditions.agreement_with_file(table, readings[first][1])
    best = second if votes < 0 else first
    if is_proof and len(readings) == 2 and not draft.recipe.answer.get("treatment"):
        draft.notes.append((None, f"{readings[best][0]}, as the file's own effect sizes are."))
        return readings[best][1]
    choices = {name: meaning for name, (meaning, _) in readings.items()}
    answer = draft.ask("treatment", text, choices, best if len(readings) == 2 else None)
    draft.signed_by_user = True
    return readings[answer or first][1]


def _twin(role: str) -> str:
    """The same role in the other group."""
    return role[:-1] + ("2" if role.endswith("1") else "1")
