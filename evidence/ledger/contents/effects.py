"""`effect`: what an effect is, and what counts as a size worth having."""

from dataclasses import dataclass
from typing import Any

from evidence.errors import InputError
from evidence.ledger import lookup
from evidence.ledger.base import AsOf, LedgerBase
from evidence.records import values
from evidence.records.base import Record
from evidence.records.fields import checked

_READERS = {
    "description": values.text,
    "positive": values.text,
    "smallest": values.nonzero,
    "smallest_d": values.nonzero,
    "unit": values.positive,
}


@dataclass(frozen=True, repr=False)
class Effect(Record):
    """A claim under test. `positive` says what a positive difference means.

    The smallest size of interest is `smallest` in raw units or `smallest_d` standardised. `unit`
    is the size of one d in raw units, which raw estimates need for a pooled Bayes factor.
    """

    effect: str
    description: str | None
    positive: str | None
    smallest: float | None
    smallest_d: float | None
    unit: float | None

    @classmethod
    def of(cls, row: lookup.Row) -> "Effect":
        return cls(row["name"], *(row[name] for name in _READERS))


class Describing(LedgerBase):
    def effect(
        self,
        effect: str,
        *,
        description: str | None = None,
        positive: str | None = None,
        smallest: float | str | None = None,
        smallest_d: float | str | None = None,
        unit: float | str | None = None,
        rename: str | None = None,
        new: bool = False,
        reason: str | None = None,
        as_of: AsOf = None,
    ) -> Effect:
        """Show or change an effect; "" clears a value. `new` adds one with no results yet."""
        given = zip(_READERS, (description, positive, smallest, smallest_d, unit), strict=True)
        changes = parse_changes({name: value for name, value in given if value is not None})
        if not (changes or new or rename is not None):
            with self._reading(as_of) as snapshot:
                return Effect.of(lookup.find(snapshot, "effects", effect))
        if as_of is not None:
            raise InputError("`as_of` is for reading: the past cannot be changed.")
        if new or rename is not None:
            changes |= lookup.naming(
                "effect" if rename is None else "rename", effect if rename is None else rename
            )
        if new:
            self._database.create()
        with self._writing("effect", reason) as change:
            if new:
                held = dict.fromkeys(_READERS) | {"id": change.new_ids("effects", 1)[0]}
            else:
                held = lookup.find(change.before, "effects", effect)
            row = held | changes
            lookup.refuse_taken(change.before, "effects", row)
            if row != held:
                change.append("effects", {name: [value] for name, value in row.items()})
        return Effect.of(row)


def parse_changes(given: dict[str, Any]) -> dict[str, Any]:
    changes = {
        name: None if value == "" else checked(name, _READERS[name], value)
        for name, value in given.items()
    }
    sizes = [name for name in ("smallest", "smallest_d") if changes.get(name) is not None]
    if len(sizes) == 2:
        raise InputError("Give `smallest` or `smallest_d`, not both.")
    return {"smallest": None, "smallest_d": None, **changes} if sizes else changes
