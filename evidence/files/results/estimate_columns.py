"""A result in columns of no known name, recognised by how their headers go together."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterator
from itertools import combinations, permutations, takewhile

from evidence.files.cells import Notation
from evidence.files.results.conditions import CONTROL
from evidence.files.results.names import ERROR_WORDS, ESTIMATES, NAMES, key, understood, words
from evidence.files.tables import Table

_SIZE_WORDS = ("es", "yi", "estimate", "est")
_PLAIN_SIZES = ("b", "beta", "coef", "slope", "md", "diff", "difference", "meandifference", "est")
_TOTALS = frozenset({"n", "total", "size"})
_MOST_COLUMNS, _MOST_ROWS = 100, 200  # that a guess looks at

Reading = dict[str, int]
"""The column of each role."""


def find_result(header: list[str]) -> dict[str, int]:
    """The columns of the one result that a table has; nothing if it has none, or several."""
    keys = list(map(key, header))
    found = [
        _roles(size, role, error, rest)
        for error, name in enumerate(keys)
        for role, marks in ERROR_WORDS.items()
        for rest in _without(name, words(header[error]), marks)
        for size, other in enumerate(keys)
        if (rest == other != "" or rest in _without(other, words(header[size]), _SIZE_WORDS))
        or (not rest and other in _PLAIN_SIZES)
        # A mean with its SE may be that of one condition.
        if not {"mean", "m", "age"}.intersection(words(header[size])) or other in _PLAIN_SIZES
    ]
    if not found:
        counts, totals = (
            [at for at, name in enumerate(keys) if name in names]
            for names in (("cases", "event"), ("n", "total"))
        )
        found = [{"events": count, "n": total} for count in counts for total in totals]
        # Beside controls, cases are a group of people.
        found *= not any(name.startswith("control") for name in keys)
    return found[0] if len(found) == 1 else {}


def guess_results(table: Table, taken: Collection[int], n: int | None) -> Iterator[Reading]:
    """Columns whose values could make a result, the likeliest first. Each is only to be offered."""
    numbers = {}
    for at, cells in enumerate(table.columns[:_MOST_COLUMNS]):
        top = cells[:_MOST_ROWS]
        values, faults = Notation.of([top], table.delimiter).numbers(top)
        if any(values) and 2 * len(faults) < len(top) and at not in taken:
            numbers[at] = values
    ends = {at: words(re.sub(r"\d+", " ", table.header[at])) or [""] for at in numbers}
    errors = {
        at: role
        for at in numbers
        for role, marks in ERROR_WORDS.items()
        if ends[at][0] in marks or ends[at][-1] in marks
    }
    rest = [at for at in numbers if at not in errors]
    whole = [at for at in rest if all(v > 0 and not v % 1 for v in filter(None, numbers[at]))]

    def fits(events: int, total: int) -> bool:
        both = zip(numbers[events], numbers[total], strict=True)
        return events != total and all(a <= b for a, b in both if a and b)

    for counts in _two_arms(table.header, whole):
        if "n1" not in counts or all(fits(counts[f"events{g}"], counts[f"n{g}"]) for g in "12"):
            yield counts
    for error, role in errors.items():
        if size := [at for at in rest if at < error and at not in whole][-1:]:
            named = (metric for r, metric in ESTIMATES.items() if ends[size[0]][-1] in NAMES[r])
            yield _roles(size[0], role, error, next(named, ""))
    if n in numbers:
        yield from ({"events": at, "n": n} for at in whole if fits(at, n))


def _two_arms(header: list[str], whole: list[int]) -> Iterator[Reading]:
    """Two pairs of headers that differ in the same way, as `ep1t`, `ep1c` and `nt`, `nc` do."""
    pairs: dict[tuple[str, str], dict[tuple[int, int], bool]] = defaultdict(dict)
    for places in permutations(whole, 2):
        a, b = (header[at].casefold() for at in places)
        start = _common_start(a, b)
        a, b = a.removeprefix(start), b.removeprefix(start)
        end = _common_start(a[::-1], b[::-1])[::-1]
        if start or end:
            is_total = not _TOTALS.isdisjoint(words(f"{start} {end}"))
            pairs[a.removesuffix(end), b.removesuffix(end)][places] = is_total

    def is_control(arm: str, at: int) -> bool:
        return any(map(CONTROL.fullmatch, [arm, *words(header[at])]))

    found = []
    for (arm, _), alike in pairs.items():
        is_table = len(set().union(*alike)) == 4
        for one, other in combinations(alike, 2):
            events, rest = (other, one) if alike[one] > alike[other] else (one, other)
            role = "n" if alike[rest] > alike[events] else "nonevents"
            if len({*events, *rest}) == 4 and (role == "n" or is_table):
                reading = {"events1": events[0], f"{role}1": rest[0]}
                reading |= {"events2": events[1], f"{role}2": rest[1]}
                found.append((role != "n", min(events), is_control(arm, events[0]), reading))
    found.sort(key=lambda each: each[:3])
    # Where there are totals, no four columns are taken for the cells of a table.
    return (reading for are_cells, *_, reading in found if are_cells == found[0][0])


def _common_start(a: str, b: str) -> str:
    return "".join(
        x for x, _ in takewhile(lambda both: both[0] == both[1], zip(a, b, strict=False))
    )


def _without(name: str, parts: list[str], marks: tuple[str, ...]) -> set[str]:
    """What is left of a header that starts or ends with one of these words."""
    first, last = parts[:1], parts[-1:]
    return {name.removeprefix(word) for word in first if word in marks} | {
        name.removesuffix(word) for word in last if word in marks
    }


def _roles(size: int, role: str, error: int, label: str) -> dict[str, int]:
    """In `es.z` and `vi.z` the label gives the metric."""
    metric = understood("metric", label) if label else None
    for named in (name for name, own in ESTIMATES.items() if own == metric):
        return {named: size, f"{named}_{'se' if role == 'se' else 'var'}": error}
    return {"estimate": size, role: error}
