"""Levels that `where` or `same` names, and that some sites lack.

One study's data must hold every level that is named, which catches a misspelling. Among sites,
one may have nobody who failed the check, so there the sites are compared with each other. A site
that comes alone passes only if the column cannot be telling two kinds of participant apart.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress

import pandas as pd

from evidence.errors import InputError, nearest
from evidence.files.cells import is_number, to_text
from evidence.forms.tables.columns import OPTIONAL_LEVELS, quoted, spelt_as_in
from evidence.forms.tables.data_slips import answers
from evidence.forms.tables.model_comparison import Fields
from evidence.records.filters import parse_conditions
from evidence.records.values import name_key

# A column with more values than this holds identifiers, which sites need not share.
_FEW = 12


def excuse_absent_levels(
    frames: Sequence[pd.DataFrame], given: Fields, *, vouched: bool
) -> list[str | None]:
    """Let each frame lack the levels that another has or, if `vouched`, any level.

    Gives the problem of each frame that seems to write such a level in another way.
    """
    problems: list[str | None] = [None] * len(frames)
    joined, real = (_named(frames, given, option) for option in ("same", "as_is"))
    wanted = defaultdict(set, {column: set(levels) for column, levels in joined.items()})
    tested: dict[str, set[str]] = defaultdict(set)
    for condition in parse_conditions(str(given["where"])) if "where" in given else ():
        if not condition.orders:
            tested[name_key(condition.name)] |= set(map(name_key, filter(None, condition.values)))
    excused: set[tuple[str, str]] = set()
    for column in wanted.keys() | tested.keys():
        named, found = wanted[column] | tested[column], [_levels(f, column) for f in frames]
        excused |= {(column, x) for x in named if vouched or any(x in each for each in found)}
        for level in sorted(tested[column]):
            usual = {x for each in found if level in each for x in each}
            for at, each in enumerate(found):
                if level in each or (column, level) not in excused or len(usual) > _FEW:
                    continue
                others = each.keys() - named - real[column] - usual - {""}
                # Where no site has the level, the plan itself may have it wrong.
                compared = usual or (len(each) <= _FEW and max(len(frames), len(each)) > 1)
                if odd := sorted(each[x] for x in others if compared or _may_stand_for(x, level)):
                    problems[at] = (
                        f'`where` names "{level}", but here "{column}" lacks it and has '
                        f"{quoted(odd)}. If that is another way to write it, recode it. If not, "
                        f'add "{column} = {", ".join(odd[:_FEW])}" to `as_is`.'
                    )
    for frame in frames:
        frame.attrs[OPTIONAL_LEVELS] = frozenset(excused)
    return problems


def _named(frames: Sequence[pd.DataFrame], given: Fields, option: str) -> dict[str, set[str]]:
    found: dict[str, set[str]] = defaultdict(set)
    for frame in frames if option in given else ():
        with suppress(InputError):  # The analysis of that site will say what is wrong.
            for column, levels in answers(frame, given, option):
                found[name_key(column)] |= set(map(name_key, levels))
            break
    return found


def _levels(frame: pd.DataFrame, column: str) -> dict[str, str]:
    """A column's values as they are written, by their keys. A blank is one of them."""

    def written() -> Iterator[str]:
        if (name := spelt_as_in(frame.columns, column)) in frame:
            yield from ("" if pd.isna(x) else to_text(x) for x in frame[name].unique().tolist())

    return {name_key(each): each for each in written()}


def _may_stand_for(value: str, level: str) -> bool:
    """As "failed", "fial", "f" or 0 may for "fail"."""
    if is_number(value) != is_number(level):
        return True
    is_like = value.startswith(level) or level.startswith(value) or bool(nearest(level, [value]))
    return (value + level).isalpha() and is_like
