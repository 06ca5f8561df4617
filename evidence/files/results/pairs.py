"""Tables with an original study and its replication on one row."""

import re
from collections import Counter
from collections.abc import Mapping
from dataclasses import replace

from evidence.files.cells import Cell, to_text
from evidence.files.results.draft import Draft
from evidence.files.results.names import CARRYING, KNOWN, MODERATOR, NAMES, key
from evidence.files.tables import Table
from evidence.records.fields import STUDY_FIELDS

ROLES = ("original", "replication")

_SIDES = [
    re.compile(rf"(?:^|[\W_])(?:{words})(?:[\W_]|$)|[\W_]{letter}\W*$", re.IGNORECASE)
    for words, letter in (("original|orig", "o"), ("replication|repl?", "r"))
]
# The names in the R package ReplicationSuccess, and in the FORRT Replication Database.
_RUN_TOGETHER = re.compile(r"(r|n|fis|se_fis)([or])", re.IGNORECASE)
_FRED = {"esvalue": "estimate", "estype": "metric", "esestype": "metric", "ref": "study"}
_NUMBERS = {name for role in CARRYING for name in NAMES[role]}
_OF_ONE_STUDY = (*STUDY_FIELDS, "sample", "role")


def stack(table: Table, mapped: Mapping[str, int], draft: Draft) -> Table | None:
    """The table with a row for each study, or None if it is not one of pairs.

    `mapped` holds the columns that the user named, under keys such as "original_n".
    """
    header = [f"{MODERATOR} {name}" if key(name) in mapped else name for name in table.header]
    for name, at in mapped.items():
        header[at] = name
    sides = [_side(header, side, set(mapped.values())) for side in (0, 1)]
    if not all(_NUMBERS & side.keys() for side in sides):
        return None
    stems = [stem for stem in sides[0] | sides[1] if stem in KNOWN]
    used = {side[stem] for side in sides for stem in stems if stem in side}
    blank: list[Cell] = [""] * len(table.rows)
    columns = {
        stem: _interleave(*(table.columns[side[stem]] if stem in side else blank for side in sides))
        for stem in stems
    }
    draft.sides = {
        stem: tuple(table.header[side[stem]] if stem in side else "" for side in sides)
        for stem in stems
    }
    for at, text in enumerate(header):
        if at not in used:
            # One date or lab on the row could be that of either study.
            unclear = key(text) in columns or any(key(text) in NAMES[r] for r in _OF_ONE_STUDY)
            name = f"{MODERATOR} {text}" if unclear else text
            columns[name] = _interleave(table.columns[at], table.columns[at])
            draft.sides[name] = (table.header[at],) * 2
    _name_studies(columns, stems, one_effect="effect" in draft.recipe.values_for(table.sheet))
    columns["role"] = [*ROLES] * len(table.rows)
    draft.rows = [row for row in table.rows for _ in ROLES]
    draft.how_read.append("an original and its replication on each row")
    return replace(
        table,
        header=list(columns),
        columns=list(columns.values()),
        rows=draft.rows,
        overflowing=[2 * at + side for at in table.overflowing for side in (0, 1)],
    )


def _side(header: list[str], side: int, mapped: set[int]) -> dict[str, int]:
    """One side's columns, by what is left of each header without the side's name."""
    found: dict[str, int] = {}
    for at in sorted(range(len(header)), key=lambda at: at not in mapped):
        text, short = header[at][:200], _RUN_TOGETHER.fullmatch(header[at])
        if short and short[2].lower() == "or"[side]:
            found.setdefault(key(short[1]), at)
        elif _SIDES[side].search(text) and not text.startswith(MODERATOR):
            found.setdefault(key(_SIDES[side].sub(" ", text, count=1)), at)
    if "esvalue" in found:  # Beside it, FReD's "es" is the same size as r, and "study" a number.
        found.pop("study", None)
        found = {_FRED.get(stem, "r" if stem == "es" else stem): at for stem, at in found.items()}
    return found


def _interleave(first: list[Cell], second: list[Cell]) -> list[Cell]:
    return [cell for pair in zip(first, second, strict=True) for cell in pair]


def _name_studies(columns: dict[str, list[Cell]], paired: list[str], *, one_effect: bool) -> None:
    """Name each replication after its original, and make each pair an effect if none is given."""
    by_key = {key(name): name for name in columns}
    study = next(
        (by_key[name] for name in (*NAMES["study"], "effect", "id") if name in by_key), None
    )
    if study is None:
        return
    cells = (
        columns[study]
        if key(study) in NAMES["study"]
        else columns.setdefault("study", [*columns[study]])
    )
    originals = [to_text(cell) for cell in cells[::2]]
    cells[1::2] = [
        own if study in paired and to_text(own) else name and f"{name} (replication)"
        for name, own in zip(originals, cells[1::2], strict=True)
    ]
    if not (one_effect or by_key.keys() & NAMES["effect"]):
        seen: Counter[str] = Counter()
        effects: list[Cell] = []
        for name in originals:
            seen[name] += 1
            effects.append(f"{name} ({seen[name]})" if name and seen[name] > 1 else name)
        columns["effect"] = _interleave(effects, effects)
