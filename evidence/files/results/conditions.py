"""Headers that carry the names of the conditions, such as "Mean (Paid)" or `sd_high_power`."""

import re
from dataclasses import dataclass
from difflib import get_close_matches

from evidence.files.cells import Notation
from evidence.files.results.names import key, words
from evidence.files.tables import Table

_QUANTITIES = {
    "sd": r"sd|s\.d\.|s|std[-. _]*dev(?:iation)?|standard[ _]deviation",
    "mean": r"mean|m|average",
    "n": r"n|sample[ _]size|total",
    "events": r"events?|cases|x|e|yes|pos|resp(?:onders)?|success(?:es)?",
    "nonevents": r"non[-_ ]?(?:events?|cases)|no|neg|fail(?:ures)?",
}
# A quantity stands before or after its condition, or before an initial, as in Ne, Mc and xTi.
_PATTERNS = {
    name: re.compile(
        rf"(?:{said})(?:[\W_]+(.+?)\W*|([etc])i?)|(.+?)[\W_]+(?:{said})\W*", re.IGNORECASE
    )
    for name, said in _QUANTITIES.items()
}
CONTROL = re.compile(
    r"(?:c|con|cont|c[tn]rl|ctl|controls?|cg|p|plac|placebo|pbo|sham|comparison)(?:group|arm)?"
)
_TREATED = re.compile(
    r"(?:[eta]|[eit]g|trt|treat(?:ment|ed)?|int(?:ervention)?|exp(?:erimental)?|active)(?:group|arm)?"
)
_OWN_SIZE = re.compile(r"(?:es|effect.?size|[dg]|yi)(?:\W*\(.*)?", re.IGNORECASE)
_MOST_CONDITIONS = 50
_COUNTS = ("events1", "events2", "nonevents1", "nonevents2")


@dataclass(frozen=True)
class Condition:
    name: str
    columns: dict[str, int]  # by quantity


def _labelled(header: list[str]) -> dict[str, dict[str, tuple[str, int]]]:
    """For each quantity, the name and column of every condition that has it."""
    found: dict[str, dict[str, tuple[str, int]]] = {name: {} for name in _PATTERNS}
    for at, text in enumerate(header):
        for quantity, pattern in _PATTERNS.items():
            if parts := pattern.fullmatch(text[:200]):
                label = parts[1] or parts[2] or parts[3]
                found[quantity].setdefault(key(label), (label, at))
    return found


def find_sizes(header: list[str]) -> dict[str, int]:
    """The columns of n1 and n2, where the headers give a treatment and a control only a size."""
    found = [Condition(name, {"n": at}) for name, at in _labelled(header)["n"].values()]
    ordered = treated_first(found)
    return assign(*ordered) if ordered else {}


def find_conditions(header: list[str]) -> list[Condition]:
    """The conditions that have a mean and an SD, or counts, in the file's order."""
    found = _labelled(header)
    for lead, companion in (("mean", "sd"), ("events", "n"), ("events", "nonevents")):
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
            # "treat_post" has the size of "treat".
            sizes = [at for n, at in found["n"].values() if {*words(n)} < {*words(name)}]
            if lead == "mean" and len(sizes) == 1:
                columns.setdefault("n", sizes[0])
            if companion in columns:
                conditions.append(Condition(name, columns))
        if len(conditions) > 1:
            return conditions
    return []


def treated_first(found: list[Condition]) -> list[Condition] | None:
    """Two conditions in order, if the headers say which is the control.

    A ratio of counts is always stated against the control, whatever the other is called. For means
    of "Paid" and "Control" the direction is the user's claim.
    """
    controls = [each for each in found if CONTROL.fullmatch(key(each.name))]
    if len(found) != 2 or len(controls) != 1:
        return None
    [treated], [control] = (each for each in found if each not in controls), controls
    if _TREATED.fullmatch(key(treated.name)):
        return [treated, control]
    are_counts = "events" in treated.columns and treated.columns.keys() == control.columns.keys()
    return [treated, control] if are_counts and len(control.name) > 1 else None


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


def agreement_with_file(table: Table, columns: dict[str, int]) -> tuple[int, bool]:
    """How many more rows have the sign of the file's own effect size than not, in this order.

    And whether that is proof: all rows go one way, and the file's sizes are seen to have signs.
    """
    own = next((at for at, name in enumerate(table.header) if _OWN_SIZE.fullmatch(name)), None)
    if own is None:
        return 0, False
    used = {role: table.columns[at] for role, at in (columns | {"own": own}).items()}
    notation = Notation.of(used.values(), table.delimiter)
    votes, signs = [], set()
    for cells in zip(*(notation.numbers(each)[0] for each in used.values()), strict=True):
        row = {role: cell or 0 for role, cell in zip(used, cells, strict=True)}
        if "mean1" in row:
            lead = row["mean1"] - row["mean2"]
        else:
            rest1, rest2 = (
                row.get(f"nonevents{g}", row.get(f"n{g}", 0) - row[f"events{g}"]) for g in "12"
            )
            lead = row["events1"] * rest2 - row["events2"] * rest1
        if product := lead * row["own"]:
            votes.append(1 if product > 0 else -1)
            signs.add(row["own"] > 0)
    return sum(votes), len(set(votes)) == 1 and len(signs) == 2
