"""Tables with an original study and its replication on one row."""

import re
from collections import Counter
from collections.abc import Mapping
from dataclasses import replace

from evidence.files.cells import Cell, to_text
from evidence.files.results.names import KNOWN, MODERATOR, NAMES, key
from evidence.files.tables import Table

ROLES = ("original", "replication")

_SIDES = [
    re.compile(rf"(?:{words})[\W_]+(.+)|(.+?)[\W_]+(?:{words}|{letter})\W*", re.IGNORECASE)
    for words, letter in (("original|orig", "o"), ("replication|repl?", "r"))
]
# The names in the R package ReplicationSuccess
_RUN_TOGETHER = re.compile(r"(r|n|fis|se_fis)([or])", re.IGNORECASE)
_NUMBERS = {name for role in ("r", "mean1", "mean", "stat", "t", "f") for name in NAMES[role]} | {
    name for role in ("estimate", "d", "g", "fisher_z", "events1", "lr") for name in NAMES[role]
}
_OF_ONE_STUDY = ("date", "lab", "citation", "preregistered", "published", "sample", "role")


def stack(table: Table, mapped: Mapping[str, int], *, one_effect: bool) -> Table | None:
    """The table with a row for each study, or None if it is not one of pairs.

    `mapped` holds the columns that the user named, under keys such as "original_n".
    """
    header = [f"{MODERATOR} {name}" if key(name) in mapped else name for name in table.header]
    for name, at in mapped.items():
        header[at] = name
    sides: list[dict[str, int]] = [{}, {}]
    for at, text in enumerate(header):
        for side, pattern in enumerate(_SIDES):
            short = _RUN_TOGETHER.fullmatch(text)
            if short and short[2].lower() == "or"[side]:
                sides[side].setdefault(key(short[1]), at)
            elif parts := pattern.fullmatch(text[:200]):
                sides[side].setdefault(key(parts[1] or parts[2]), at)
    if not all(_NUMBERS & side.keys() for side in sides):
        return None
    stems = [stem for stem in sides[0] | sides[1] if stem in KNOWN]
    used = {side[stem] for side in sides for stem in stems if stem in side}
    blank: list[Cell] = [""] * len(table.rows)
    columns = {
        stem: _interleave(*(table.columns[side[stem]] if stem in side else blank for side in sides))
        for stem in stems
    }
    for at, text in enumerate(header):
        if at not in used:
            # One date or lab on the row could be that of either study.
            unclear = key(text) in columns or any(key(text) in NAMES[r] for r in _OF_ONE_STUDY)
            name = f"{MODERATOR} {text}" if unclear else text
            columns[name] = _interleave(table.columns[at], table.columns[at])
    _name_studies(columns, stems, one_effect=one_effect)
    columns["role"] = [*ROLES] * len(table.rows)
    return replace(
        table,
        header=list(columns),
        columns=list(columns.values()),
        rows=[row for row in table.rows for _ in ROLES],
        overflowing=[2 * at + side for at in table.overflowing for side in (0, 1)],
    )


def _interleave(first: list[Cell], second: list[Cell]) -> list[Cell]:
    return [cell for pair in zip(first, second, strict=True) for cell in pair]


def _name_studies(columns: dict[str, list[Cell]], paired: list[str], *, one_effect: bool) -> None:
    """Name each replication after its original, and make each pair an effect if none is given."""
    by_key = {key(name): name for name in columns}
    study = next((by_key[name] for name in NAMES["study"] if name in by_key), None)
    if study is None:
        return
    originals = [to_text(cell) for cell in columns[study][::2]]
    if study not in paired:
        columns[study][1::2] = [name and f"{name} (replication)" for name in originals]
    if not (one_effect or by_key.keys() & NAMES["effect"]):
        seen: Counter[str] = Counter()
        effects: list[Cell] = []
        for name in originals:
            seen[name] += 1
            effects.append(f"{name} ({seen[name]})" if name and seen[name] > 1 else name)
        columns["effect"] = _interleave(effects, effects)
