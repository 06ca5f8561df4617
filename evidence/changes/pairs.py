"""Pairing a file's rows with the ledger's results of the same effect, study and outcome."""

from collections import Counter, defaultdict
from collections.abc import Hashable, Mapping, Sequence
from typing import NamedTuple


class Traits(NamedTuple):
    """What a row and a held result are paired by."""

    sample: int | None
    numbers: str
    moderators: str | None
    own_sample: bool
    active: bool


class _Round(NamedTuple):
    """The traits that a pair must share, and one that the row, or the result, must have."""

    shared: tuple[str, ...]
    row_needs: str | None = None
    held_needs: str | None = None

    def key(self, traits: Traits, needs: str | None) -> Hashable:
        """The key on which to pair; None if the required trait is lacking."""
        if needs and not getattr(traits, needs):
            return None
        return tuple(getattr(traits, name) for name in self.shared)


_ROUNDS = (
    _Round(("sample", "numbers", "moderators")),
    _Round(("sample", "numbers")),
    # The same numbers with and without a sample's name are one result, not two samples.
    _Round(("numbers",), held_needs="own_sample"),
    _Round(("numbers",), row_needs="own_sample"),
    # Other numbers are a correction.
    _Round(("sample", "moderators"), "active", "active"),
    _Round(("sample",), "active", "active"),
)


def pair(
    rows: Mapping[int, Traits], held: Sequence[Traits]
) -> tuple[dict[int, int], dict[int, list[int]]]:
    """By row, the place in `held` of its result; and for the unclear rows, the candidates'."""
    pairs: dict[int, int] = {}
    unclear: dict[int, list[int]] = {}
    free = dict(enumerate(held))
    for step in _ROUNDS:
        waiting: dict[Hashable, list[int]] = defaultdict(list)
        for at in reversed(free):
            waiting[step.key(free[at], step.held_needs)].append(at)
        waiting.pop(None, None)
        keys = {row: step.key(rows[row], step.row_needs) for row in rows if row not in pairs}
        # With other numbers, rows can stand for held results only if they stand for them all.
        too_many = {
            key
            for key, times in Counter(keys.values()).items()
            if "numbers" not in step.shared and len(waiting[key]) > times
        }
        unclear = {row: waiting[key] for row, key in keys.items() if key in too_many}
        for row, key in keys.items():
            if waiting[key] and row not in unclear:
                pairs[row] = waiting[key].pop()
                del free[pairs[row]]
        if len(pairs) == len(rows) or not free:
            break
    return pairs, unclear
