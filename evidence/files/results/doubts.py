"""Checks for readable rows that are probably wrong: ditto marks, misspelt names, designs."""

import re
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from unicodedata import normalize

from evidence.errors import InputError
from evidence.files.cells import to_text
from evidence.files.results.draft import Draft
from evidence.files.results.names import key, read_choice
from evidence.records.values import name_key

_MARKS = str.maketrans(".,;:()’", "      '")
_DITTO = frozenset({'"', "''", "”", "“", "„", "〃", "ditto", "do.", "ibid", "ibid.", "as above"})
_SAYS_PAIRED = re.compile(r"(?:is)?(?:paired|within(?:subjects?)?|repeatedmeasures)")
_SAYS_REVERSE = re.compile(r"reversed|reverse(?:coded|scored)|flip(?:ped|sign)?")
_SAYS_METRIC = re.compile(r".*(?:type|metric|measure)")


def query(draft: Draft) -> None:
    """Make each such row a problem, with the option that settles it."""
    _ditto_marks(draft)
    _near_namesakes(draft)
    _lone_means(draft)
    for name in draft.moderators:
        _telling_column(draft, name)


def _ditto_marks(draft: Draft) -> None:
    for role in ("effect", "study", "sample"):
        names = draft.values.get(role, ())
        if marks := {name for name in set(names) if name and name.lower() in _DITTO}:
            for at in (at for at, name in enumerate(names) if name in marks):
                draft.fault(at, role, "Write the name out, in place of a ditto mark.")


def _near_namesakes(draft: Draft) -> None:
    """Refuse names that differ only in punctuation, which would count as independent."""
    for role in ("effect", "study"):
        first: dict[str, str] = {}
        doubtful = {}
        names = draft.values.get(role, ())
        for name in filter(None, dict.fromkeys(names)):
            known = first.setdefault(name_key(normalize("NFKC", name).translate(_MARKS)), name)
            if known is not name and name_key(known) != name_key(name):
                doubtful[name] = (
                    f'"{name}" is nearly "{known}". Spell them alike, or further apart.'
                )
        for at in (at for at, name in enumerate(names if doubtful else ()) if name in doubtful):
            draft.fault(at, role, doubtful[names[at]])


def _lone_means(draft: Draft) -> None:
    """One mean is tested against 0, which is wrong where it belongs to one of two groups."""
    lone = {
        at: tuple(draft.get(role, at) for role in ("effect", "study", "sample", "outcome"))
        for at in draft.filled("mean")
        if at not in draft.skipped
        and not any(draft.has(at, role) for role in ("mean1", "null", "design"))
    }
    times = Counter(lone.values())
    settled = 'If it is to be tested against 0, `set` "design=one-sample".'
    for at, identity in lone.items():
        if draft.has(at, "mean2"):
            draft.broken[at] = (
                'If the plain mean is that of group 1, `map` "mean1=COLUMN", and likewise sd1 and '
                f"n1. {settled}"
            )
        elif times[identity] > 1:
            draft.broken[at] = (
                "The study has several rows with one mean each. If this is one of two conditions, "
                f"put both on one row, as mean1 and mean2. {settled}"
            )


def _telling_column(draft: Draft, name: str) -> None:
    """A column that is kept as a moderator, though it seems to say how to read the numbers."""
    if "mean1" in draft.values:
        asks = _SAYS_PAIRED.fullmatch(key(name))
        said = _saying(draft, name, *(("reverse", True) if asks else ("design", "within")))
        for at in (at for at in said if draft.has(at, "mean1") and not draft.has(at, "design")):
            draft.broken[at] = (
                f'"{name}" suggests paired scores. Give the `design`: between or within.'
            )
    if _SAYS_REVERSE.fullmatch(key(name)):
        for at in (
            at for at in _saying(draft, name, "reverse", True) if not draft.has(at, "reverse")
        ):
            draft.broken[at] = (
                f'If the sign is still to be flipped, `map` "reverse={name}"; if it has been, '
                '`set` "reverse=no".'
            )
    if "estimate" in draft.values and _SAYS_METRIC.fullmatch(key(name)):
        for at in (at for at in _saying(draft, name, "metric") if not draft.has(at, "metric")):
            if draft.has(at, "estimate"):
                draft.broken[at] = (
                    f'If "{name}" gives the scale of the estimate, `map` "metric={name}"; if not, '
                    '`set` the metric, as in "metric=raw".'
                )


def _saying(draft: Draft, name: str, field: str, wanted: object = None) -> Iterator[int]:
    """The rows in which a moderator reads as this value of a field, or as any."""
    cells, telling = draft.moderators[name], set()
    for cell in set(cells):
        if isinstance(cell, str) or cell == 1:
            with suppress(InputError):
                if wanted in (read_choice(field, to_text(cell)), None):
                    telling.add(cell)
    return (at for at, cell in enumerate(cells if telling else ()) if cell in telling)
