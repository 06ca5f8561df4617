"""Headers that carry the names of the conditions, such as "Mean (Paid)" or `sd_high_power`."""

import re
from dataclasses import dataclass
from difflib import get_close_matches

from evidence.files.cells import Notation
from evidence.files.results.names import key
from evidence.files.tables import Table

_QUANTITIES = {
    "sd": r"sd|s\.d\.|std[-. _]*dev(?:iation)?|standard[ _]deviation",
    "mean": r"mean|m|average",
    "n": r"n|sample[ _]size",
    "events": r"events?|cases",
}
_PATTERNS = {
    name: re.compile(rf"(?:{words})[\W_]+(.+?)\W*|(.+?)[\W_]+(?:{words})\W*", re.IGNORECASE)
    for name, words in _QUANTITIES.items()
}
_OWN_SIZE = re.compile(r"(?:es|effect.?size|[dg]|yi)(?:\W*\(.*)?", re.IGNORECASE)
_MOST_CONDITIONS = 50
_COUNTS = ("events1", "events2", "nonevents1", "nonevents2")


@dataclass(frozen=True)
class Condition:
    name: str
    columns: dict[str, int]  # by quantity


def find_conditions(header: list[str]) -> list[Condition]:
    """The conditions that have a mean and an SD, or events and an n, in the file's order."""
    found: dict[str, dict[str, tuple[str, int]]] = {name: {} for name in _PATTERNS}
    for at, text in enumerate(header):
        for quantity, pattern in _PATTERNS.items():
            if parts := pattern.fullmatch(text[:200]):
                label = parts[1] or parts[2]
                found[quantity].setdefault(key(label), (label, at))
                break
    for lead, companion in (("mean", "sd"), ("events", "n")):
        conditions = []
        if len(found[lead]) > _MOST_CONDITIONS:
            continue
        for label, (name, at) in found[lead].items():
            columns = {lead: at}
            for quantity in {companion, "n"}:
                # A label may be mistyped in one header, but must not pass for another condition's.
                spare = [
                    each for each in found[quantity] if each == label or each not in found[lead]
                ]
                for close in get_close_matches(label, spare, n=1, cutoff=0.88):
                    columns[quantity] = found[quantity][close][1]
            if companion in columns:
                conditions.append(Condition(name, columns))
        if len(conditions) > 1:
            return conditions
    return []


def assign(first: Condition, second: Condition) -> dict[str, int]:
    """The column of each field, with `first` as group 1."""
    return {
        f"{quantity}{group}": at
        for group, condition in enumerate((first, second), start=1)
        for quantity, at in condition.columns.items()
    }


def find_counts(header: list[str]) -> dict[str, int]:
    """The four cells of a 2 × 2 table: any that say "yes", then the rest in order."""
    counts = [at for at, text in enumerate(header) if re.match(r"count\W", text, re.IGNORECASE)]
    counts.sort(key=lambda at: not re.search(r"\byes\b", header[at], re.IGNORECASE))
    return dict(zip(_COUNTS, counts, strict=True)) if len(counts) == len(_COUNTS) else {}


def goes_against_file(table: Table, columns: dict[str, int]) -> bool:
    """Whether this order of the groups mostly gives the opposite sign to the file's effect size."""
    own = next((at for at, name in enumerate(table.header) if _OWN_SIZE.fullmatch(name)), None)
    if own is None:
        return False
    used = {role: table.columns[at] for role, at in (columns | {"own": own}).items()}
    notation = Notation.of(used.values(), table.delimiter)
    votes = 0
    for cells in zip(*(notation.numbers(each)[0] for each in used.values()), strict=True):
        row = {role: cell or 0 for role, cell in zip(used, cells, strict=True)}
        if "mean1" in row:
            lead = row["mean1"] - row["mean2"]
        else:
            rest1, rest2 = (row.get(f"nonevents{g}", row.get(f"n{g}", 0)) for g in "12")
            lead = row["events1"] * rest2 - row["events2"] * rest1
        votes += (lead * row["own"] > 0) - (lead * row["own"] < 0)
    return votes < 0
