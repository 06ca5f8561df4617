"""Refusing a change that was prepared at an earlier entry, if others have since got in its way.

The checks compare rows, and know nothing of commands, so they hold for every kind of change.
"""

from collections.abc import Collection, Iterator

from evidence.errors import StaleError
from evidence.records.base import Row, from_json, rows_of
from evidence.records.fields import ACTIVE, NOUNS, RETRACTED, UNDONE
from evidence.records.notation import yes_or_no
from evidence.store.schema import REFERENCES, VERSIONED
from evidence.store.snapshot import Snapshot

_MOST_SHOWN = 10
# With another value here it is no longer the thing that was seen, whatever is being changed.
_STANDING = ("state", *REFERENCES)
_STATES = {ACTIVE: "restored", RETRACTED: "retracted", UNDONE: "removed"}
_MODERATOR = "moderator "


def refuse_clashes(seen: Snapshot, before: Snapshot, after: Snapshot) -> None:
    """Raise if the last entry replaced a value, or used a name, that changed after `seen`."""
    refuse([*_replaced_values(seen, before, after), *_moved_names(seen, before, after)])


def refuse_if_displaced(seen: Snapshot, now: Snapshot, table: str, identity: int) -> None:
    """Raise if the thing has been retracted, restored, removed or moved since it was seen."""
    then, held = (_latest(each, table, [identity]).get(identity) for each in (seen, now))
    if then and held and (changed := _changed(then, held).intersection(_STANDING)):
        refuse([_told(now, table, then, held, changed)])


def refuse(changes: list[str]) -> None:
    if changes:
        more = [f"And {len(changes) - _MOST_SHOWN:,} more."] * (len(changes) > _MOST_SHOWN)
        lead = "Nothing was saved, because the ledger has changed since you looked."
        raise StaleError("\n".join([lead, *changes[:_MOST_SHOWN], *more]))


def _replaced_values(seen: Snapshot, before: Snapshot, after: Snapshot) -> Iterator[str]:
    for table in VERSIONED:
        both = _written(seen, before, table) & _written(before, after, table)
        then, held, new = (_latest(each, table, both) for each in (seen, before, after))
        for identity in sorted(both):
            old = then.get(identity, {})
            theirs, ours = _changed(old, held[identity]), _changed(held[identity], new[identity])
            clashing = theirs if "state" in ours | theirs else theirs & ours
            # A sample is only a name, which it has from its study or is given in its results.
            if clashing and table != "samples":
                yield _told(before, table, old, held[identity], clashing)


def _moved_names(seen: Snapshot, before: Snapshot, after: Snapshot) -> Iterator[str]:
    for column, table in REFERENCES.items():
        changed = _written(seen, before, table) if table != "samples" else ()
        then, held = (_latest(each, table, changed) for each in (seen, before))
        moved = [
            identity
            for identity, old in then.items()
            if old["state"] != UNDONE and old["name_key"] != held[identity]["name_key"]
        ]
        used = _names_used(before, after, table, column) if moved else {}
        for identity in moved:
            if used.get(then[identity]["name_key"], identity) != identity:
                yield _told(before, table, then[identity], held[identity], {"name"})


def _names_used(before: Snapshot, after: Snapshot, table: str, column: str) -> dict[str, int]:
    """The effects or studies that the last entry wrote or referred to, by name key."""
    ids = _written(before, after, table)
    for users in ("results", "registrations"):
        ids.update(after.versions(users, [column], entry=[after.entry])[column])
    return {row["name_key"]: identity for identity, row in _latest(after, table, ids).items()}


def _written(earlier: Snapshot, later: Snapshot, table: str) -> set[int]:
    entries = range(earlier.entry + 1, later.entry + 1)
    return set(later.versions(table, ["id"], entry=entries)["id"])


def _latest(snapshot: Snapshot, table: str, ids: Collection[int]) -> dict[int, Row]:
    """The last version of each, even if removed, with each moderator as a column of its own."""
    rows = {row["id"]: row for row in rows_of(snapshot.versions(table, id=ids))}
    for row in rows.values():
        row |= {_MODERATOR + name: v for name, v in from_json(row.pop("moderators", None)).items()}
    return rows


def _changed(old: Row, new: Row) -> set[str]:
    return {name for name in old | new if old.get(name) != new.get(name)} - {"entry", "name_key"}


def _told(snapshot: Snapshot, table: str, old: Row, new: Row, columns: set[str]) -> str:
    """What became of these columns, and who last changed the thing."""
    what = f'The {NOUNS[table]} "{(old or new)["name"]}"' if "name" in new else ""
    what = what or f"{NOUNS[table].capitalize()} {new['id']}"
    [author] = snapshot.entries([new["entry"]])["author"]
    when = f"(entry {new['entry']}, by {author})"
    if "state" in columns:
        return f"{what} was {_STATES[new['state']] if old else 'added'} {when}."
    if moved := [NOUNS[REFERENCES[column]] for column in REFERENCES if column in columns]:
        return f"{what} was moved to another {moved[0]} {when}."
    if "input" in columns:  # All the other numbers follow from it.
        old, new = from_json(old["input"]), from_json(new["input"])
        columns = _changed(old, new)
    values = (f"{c} is now {_shown(new.get(c))}, not {_shown(old.get(c))}" for c in sorted(columns))
    return f"{what} was amended {when}: {'; '.join(values)}."


def _shown(value: object) -> str:
    if isinstance(value, bool):
        return yes_or_no(value)
    if isinstance(value, int | float):
        return str(value).removesuffix(".0")
    return "blank" if value is None else f'"{value}"'
