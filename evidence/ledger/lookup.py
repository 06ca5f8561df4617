"""Finding effects, studies and results by what people call them."""

from collections.abc import Collection, Iterator
from typing import Any

import orjson

from evidence.errors import InputError, NotFoundError, nearest
from evidence.records import values
from evidence.records.base import Columns
from evidence.records.fields import checked
from evidence.store.snapshot import Snapshot

_NOUNS = {"effects": "effect", "studies": "study", "samples": "sample"}

Row = dict[str, Any]


def rows_of(columns: Columns) -> Iterator[Row]:
    return (dict(zip(columns, row, strict=True)) for row in zip(*columns.values(), strict=True))


def find(snapshot: Snapshot, table: str, name: str) -> Row:
    """The effect, study or sample of this name, whatever its case and spacing."""
    noun = _NOUNS[table]
    name = checked(noun, values.name, name)
    for row in rows_of(snapshot.current(table, name_key=[values.name_key(name)])):
        return row
    raise NotFoundError(f'There is no {noun} "{name}".{suggestion(snapshot, table, name)}')


def suggestion(snapshot: Snapshot, table: str, name: str) -> str:
    return nearest(name, snapshot.names_around(table, values.name_key(name)))


def ids_by_key(snapshot: Snapshot, table: str, keys: Collection[str]) -> dict[str, int]:
    found = snapshot.current(table, ["name_key", "id"], name_key=keys)
    return dict(zip(found["name_key"], found["id"], strict=True))


def find_result(snapshot: Snapshot, result: int) -> Row:
    """A result by its number, with its effect's, study's and sample's columns."""
    for row in rows_of(snapshot.results(id=[result] if 0 < result < 2**31 else [])):
        return row
    raise NotFoundError(f"There is no result {result}. evidence list shows their numbers.")


def from_json(stored: str | None) -> dict[str, Any]:
    """A result's `input`, `details` or `moderators`."""
    return orjson.loads(stored) if stored else {}


def to_json(mapping: object) -> str | None:
    return orjson.dumps(mapping, option=orjson.OPT_SERIALIZE_NUMPY).decode() if mapping else None


def naming(option: str, name: str) -> Row:
    """The columns that give an effect, study or sample this name."""
    if not (name := checked(option, values.name, name)):
        raise InputError(f"`{option}` must not be blank.")
    return {"name": name, "name_key": values.name_key(name)}


def refuse_taken(snapshot: Snapshot, table: str, row: Row) -> None:
    """Raise if something else in the table has this row's name."""
    if set(ids_by_key(snapshot, table, [row["name_key"]]).values()) - {row["id"]}:
        raise InputError(f'The name "{row["name"]}" belongs to another {_NOUNS[table]} already.')
