"""Slips that any typed table can hold: summary rows, missing-value codes and stray spellings."""

import re
from collections.abc import Iterable
from unicodedata import normalize

from evidence.records.values import name_key

# "Overall (2012)" and "Overall et al." are studies: Overall is also a surname.
_SUMMARY = re.compile(
    r"(?:(?:grand |sub-?)?totals?|overall|pooled|combined|summary|median|meta-?analy(?:sis|tic)"
    r"|(?:(?:un)?weighted |grand |group )?(?:mean|average)|sum"
    r"|all(?: studies| labs| sites| samples)?|(?:random|fixed|common)[- ]effects?|[rfec]e model)"
    r"(?: (?:effect|estimate|model|mean|total|size|result|sample|es|[ndgr])s?){0,3}"
    r"(?: ?\((?![^)=]*\d{4})[^)]*\)| (?:across|for|of|over) [^:]*:| across \w+)? ?[:.]?",
    re.IGNORECASE,
)
_NINES = [10**digits - less for digits in range(2, 7) for less in (1, 2, 3)]
_CODES = [*_NINES, 77, 88, 777, 888, 7777, 8888]
MISSING_CODES = frozenset(map(float, [*_CODES, *(-code for code in _CODES), -9, -66]))
# Signs are not marks: CS+ and CS- are different conditions, and so are A and A'.
_MARKS = str.maketrans('.,;:()_!?"’', "          '")
_NOT_LETTERS = bytes(code for code in range(1, 128) if not chr(code).isalnum())
_JOINS = re.compile(r"(?<!\d) | (?!\d)|(?<=[^\W\d])-(?=[^\W\d])")


def is_summary(label: str) -> bool:
    """Whether a row's label is one such as "Total" or "Weighted mean"."""
    return bool(_SUMMARY.fullmatch(" ".join(label[:200].split())))


def missing_codes(values: Iterable[float | None]) -> set[float]:
    """Values such as -99 or 999 that lie far beyond the rest of their column, or alone below 0."""
    distinct = {value for value in values if value is not None}
    codes, rest = distinct & MISSING_CODES, distinct - MISSING_CODES
    if not (codes and rest):
        return set()
    low, largest = min(rest), max(map(abs, rest))
    if low >= 0 and largest >= 9:  # On a wide scale -9 is an ordinary score.
        codes.discard(-9)
    return {code for code in codes if code < 0 <= low or abs(code) > max(9, 3 * largest)}


def near_namesakes(names: Iterable[str]) -> dict[str, str]:
    """Each name that differs from an earlier one only in punctuation, and that earlier one."""
    first: dict[str, str] = {}
    found = {}
    # Only names with the same letters and digits need the closer look, and most files have none.
    distinct = list(dict.fromkeys(names))
    plain = normalize("NFKC", "\0".join(distinct)).casefold().encode("ascii", "ignore")
    rough = plain.translate(None, _NOT_LETTERS).split(b"\0")
    if len(set(rough)) == len(rough) == len(distinct):
        return {}
    for name in distinct:
        bare = _JOINS.sub("", name_key(normalize("NFKC", name).translate(_MARKS)))
        known = first.setdefault(bare or name, name)
        if known is not name and name_key(known) != name_key(name):
            found[name] = known
    return found
