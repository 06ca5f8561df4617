"""`effect`: what an effect is, and what counts as a size worth having."""

from collections.abc import Mapping
from typing import Any

from evidence.errors import InputError
from evidence.records import values
from evidence.records.base import Row
from evidence.records.contents import Effect
from evidence.records.fields import checked
from evidence.records.filters import AsOf
from evidence.records.metrics import COUNTS_AS
from evidence.store import lookup
from evidence.store.access import Store

DETAILS = {
    "description": values.text,
    "positive": values.text,
    "smallest": values.nonzero,
    "smallest_d": values.nonzero,
    "unit": values.positive,
    "unselected": values.flag,
    "counts_as": values.choice(
        tuple(COUNTS_AS), {"or": "odds-ratio", "rr": "risk-ratio", "rd": "risk-difference"}
    ),
}


def effect(
    store: Store,
    effect: str,
    given: Mapping[str, object],
    rename: str | None = None,
    new: bool = False,
    reason: str | None = None,
    as_of: AsOf = None,
) -> Effect:
    changes = parse_changes({name: value for name, value in given.items() if value is not None})
    if not (changes or new or rename is not None):
        with store.reading(as_of) as snapshot:
            return _record(lookup.find(snapshot, "effects", effect))
    if as_of is not None:
        raise InputError("`as_of` is for reading: the past cannot be changed.")
    if new or rename is not None:
        changes |= lookup.naming(
            "effect" if rename is None else "rename", effect if rename is None else rename
        )
    if new:
        store.database.create()
    with store.writing("effect", reason) as change:
        if new:
            held = dict.fromkeys(DETAILS) | {"id": change.new_ids("effects", 1)[0]}
        else:
            held = lookup.find(change.before, "effects", effect)
        row = held | changes
        lookup.refuse_taken(change.before, "effects", row)
        if row != held:
            change.append("effects", {name: [value] for name, value in row.items()})
    return _record(row)


def _record(row: Row) -> Effect:
    return Effect(row["name"], *(row[name] for name in DETAILS))


def parse_changes(given: dict[str, Any]) -> dict[str, Any]:
    changes = {
        name: None if value == "" else checked(name, DETAILS[name], value)
        for name, value in given.items()
    }
    sizes = [name for name in ("smallest", "smallest_d") if changes.get(name) is not None]
    if len(sizes) == 2:
        raise InputError("Give `smallest` or `smallest_d`, not both.")
    return {"smallest": None, "smallest_d": None, **changes} if sizes else changes
