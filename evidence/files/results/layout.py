"""Matching a table's columns to fields, by their headers and the user's `map`."""

import re
from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass

from evidence.errors import InputError, nearest
from evidence.files.cells import is_number, to_text
from evidence.files.results import conditions
from evidence.files.results.dialects import Dialect, find_dialect
from evidence.files.results.draft import Options
from evidence.files.results.names import COMPUTED, ESTIMATES, MODERATOR, NAMES, key, read_choice
from evidence.files.tables import Table
from evidence.records.fields import FIELDS, Group, fields_of
from evidence.records.notation import listed

CARRYING = frozenset(
    {
        "mean1",
        "mean",
        "r",
        "stat",
        "t",
        "f",
        "events1",
        "sse1",
        "rsq1",
        "estimate",
        "lr",
        *ESTIMATES,
    }
)
"""A table with none of these roles holds no results."""
_OF_A_GROUP = [q + group for q in ("n", "mean", "sd", "events", "nonevents") for group in "12"]
_BASELINE = re.compile(r"control|ctrl|placebo|baseline|neutral|^pre(?:.?test)?$", re.IGNORECASE)


@dataclass
class Layout:
    columns: dict[str, list[int]]  # more than one where a header is repeated
    dialect: Dialect | None
    signed_by_user: bool  # the user said which column is group 1
    treatment: str | None = None
    question: str | None = None
    suggestion: Options | None = None


def find_column(table: Table, wanted: str) -> int:
    """The column with a header, or at a position such as "#11"."""
    for same in (str.strip, key):
        found = [at for at, name in enumerate(table.header) if same(name) == same(wanted) != ""]
        if len(found) == 1:
            return found[0]
        if found:
            raise InputError(repeated(table, found, "FIELD"))
    if wanted[:1] == "#" and wanted[1:9].isdecimal() and 0 < int(wanted[1:9]) <= len(table.header):
        return int(wanted[1:9]) - 1
    advice = nearest(wanted, table.header) or f" It has {', '.join(table.header[:40])}."
    raise InputError(f'There is no column "{wanted}" to `map`.{advice}')


def repeated(table: Table, columns: list[int], role: str) -> str:
    places = listed([str(at + 1) for at in columns])
    return (
        f'Columns {places} are all called "{table.header[columns[0]]}". '
        f'Choose one by its position, with `map` "{role}=#{columns[0] + 1}".'
    )


def lay_out(table: Table, mapped: Mapping[str, int | None], options: Options) -> Layout:
    """Find each field's column. `mapped` has the user's choices, with None for no column."""
    dialect = find_dialect(table.header)
    columns = _recognise(table, dialect, taken=set(mapped.values()))
    columns = {role: found for role, found in columns.items() if role not in mapped}
    columns |= {role: [at] for role, at in mapped.items() if at is not None}
    chosen = {role for role, at in mapped.items() if at is not None}
    layout = Layout(columns, dialect, signed_by_user=bool(chosen & {"mean1", "events1"}))
    has_groups = any({f"{name}1", f"{name}2"} <= columns.keys() for name in ("mean", "events"))
    if options.treatments or not (dialect or has_groups or chosen & CARRYING):
        _use_conditions(table, layout, options)
    if not layout.question:
        layout.question = _half_swapped(table, layout, mapped)
    if "study" not in {*columns, *mapped, *options.set} and "lab" in columns:
        columns["study"] = columns["lab"]  # as in a multi-lab replication
    return layout


def _half_swapped(table: Table, layout: Layout, mapped: Mapping[str, int | None]) -> str | None:
    """Swapping the means alone would leave each with the other group's SD and n."""
    usual = _recognise(table, layout.dialect, taken=set())
    twins = {r: _twin(r) for r in _OF_A_GROUP if r in layout.columns}
    swapped = [r for r in twins if r in mapped and layout.columns[r] == usual.get(twins[r])]
    left = [r for r in twins if r not in mapped and layout.columns[r] == usual.get(r)]
    if not (left and {"mean1", "events1"}.intersection(swapped)):
        return None
    return (
        f"The groups are swapped, but not for {listed(left)}. `map` those too or, to flip the "
        'sign, `set` "reverse=yes" instead.'
    )


def _recognise(
    table: Table, dialect: Dialect | None, taken: set[int | None]
) -> dict[str, list[int]]:
    places = defaultdict(list)
    for at, name in enumerate(table.header):
        if at not in taken and not name.casefold().startswith((MODERATOR, COMPUTED)):
            places[key(name)].append(at)
    names = NAMES
    if dialect:
        describing = fields_of(Group.NAME, Group.STUDY, Group.RESULT)
        names = {each.name: [key(each.name)] for each in describing}
        for role, name in dialect.names.items():
            names[role] = [*names.get(role, ()), key(name)]
            # Metapsy has both event_arm1 and .event_arm1.
            if exact := [at for at in places.get(key(name), ()) if table.header[at] == name]:
                places[key(name)] = exact
    elif "ai" in places:  # Elsewhere "CI" is an interval.
        names = names | {"events2": [*names["events2"], "ci"]}
    columns = {}
    for role, spellings in names.items():
        for name in spellings:
            if name in places and (name == key(role) or _suits(table, places[name][0], role)):
                columns[role] = places[name]
                break
    if not dialect and "effect" in columns and _holds_decimals(table, columns["effect"][0]):
        del columns["effect"]  # sizes, and not names
    return columns


def _holds_decimals(table: Table, at: int) -> bool:
    texts = set(map(to_text, table.columns[at][:100])) - {""}
    return all(map(is_number, texts)) and any(re.match(r"\W?0?[.,]", text) for text in texts)


def _suits(table: Table, at: int, role: str) -> bool:
    """False for a column such as "study type" that has a role's name and none of its values."""
    if role not in FIELDS or not FIELDS[role].choices:
        return True
    for cell in set(table.columns[at]):
        try:
            if read_choice(role, to_text(cell)) is not None:
                return True
        except InputError:
            continue
    return False


def _use_conditions(table: Table, layout: Layout, options: Options) -> None:
    found = conditions.find_conditions(table.header)
    scope = f"{table.sheet}:" if table.sheet else ""
    wanted = {key(name): name for name in options.treatments}
    prefix = scope if any(key(scope + each.name) in wanted for each in found) else ""
    treated = [each for each in found if key(prefix + each.name) in wanted]
    names = listed([f'"{each.name}"' for each in found])
    if len(found) == 2 and len(treated) == 1:
        assigned = conditions.assign(treated[0], found[1 - found.index(treated[0])])
        # What the user mapped by hand stands.
        layout.columns |= {role: [at] for role, at in assigned.items() if role not in options.map}
        layout.signed_by_user, layout.treatment = True, wanted[key(prefix + treated[0].name)]
    elif layout.dialect or layout.signed_by_user:
        return
    elif len(found) == 2:
        first, second = sorted(found, key=lambda each: bool(_BASELINE.search(each.name)))
        if conditions.goes_against_file(table, conditions.assign(first, second)):
            first = second
        layout.question = (
            f"The headers name the conditions {names}. Say with `treatment` which is group 1: "
            "the effect is positive where that one is higher."
        )
        layout.suggestion = Options(treatments=[scope * bool(treated) + first.name])
    elif found:
        layout.question = (
            f"The headers name the conditions {names}. `map` the two to compare: the effect is "
            "positive where group 1 is higher."
        )
        layout.suggestion = _as_map(table, conditions.assign(*found[:2]))
    elif counts := conditions.find_counts(table.header):
        if conditions.goes_against_file(table, counts):
            counts = {_twin(role): at for role, at in counts.items()}
        a, b, c, d = (
            f'"{table.header[counts[role]]}" (#{counts[role] + 1})'
            for role in ("events1", "nonevents1", "events2", "nonevents2")
        )
        layout.question = (
            f"Four columns hold counts. With the `map` below, the effect is positive where the "
            f"odds of {a} to {b} are higher than those of {c} to {d}. If the claim is the "
            f'opposite, add `set` "{scope}reverse=yes".'
        )
        layout.suggestion = _as_map(table, counts)


def _twin(role: str) -> str:
    """The same role in the other group."""
    return role[:-1] + ("2" if role.endswith("1") else "1")


def _as_map(table: Table, columns: dict[str, int]) -> Options:
    scope = f"{table.sheet}:" if table.sheet else ""
    return Options(map={scope + role: f"#{at + 1}" for role, at in columns.items()})
