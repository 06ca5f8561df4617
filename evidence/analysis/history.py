"""`history`: what changed, from what to what, and who changed it when and why."""

from evidence.analysis import differences
from evidence.errors import InputError
from evidence.records import values
from evidence.records.fields import checked
from evidence.records.filters import AsOf
from evidence.records.history import Entry, History
from evidence.store import lookup
from evidence.store.access import Store


def history(
    store: Store,
    effect: str | None,
    study: str | None,
    result: int | str | None,
    entry: int | str | None,
    limit: int | str | None,
    as_of: AsOf,
) -> History:
    if sum(each is not None for each in (effect, study, result, entry)) > 1:
        raise InputError("Give only one of an effect, `study`, `result` and `entry`.")
    most = None if limit is None else checked("limit", values.size, limit)
    with store.reading(as_of) as snapshot:
        if entry is not None:
            number = lookup.find_entry(snapshot, entry)["id"]
            return History(f"entry {number}", differences.latest(snapshot.at(number), 1), 0, number)
        if result is not None:
            return differences.of_result(snapshot, lookup.whole_number("result", result), most)
        if effect is not None:
            return differences.of_either(snapshot, effect, most)
        if study is not None:
            return differences.of_named(snapshot, "studies", study, most)
        entries = differences.latest(snapshot, most)
        return History(None, entries, snapshot.entry - len(entries))


def extent(store: Store, entry: int) -> dict[str, int]:
    with store.reading() as snapshot:
        return {
            table: len(ids) for table, ids in differences.written(snapshot, entry).items() if ids
        }


def undone_by(store: Store, entry: int) -> int | None:
    with store.reading() as snapshot:
        undos = snapshot.entries(undoes=[lookup.find_entry(snapshot, entry)["uid"]])
    return next(iter(undos["id"]), None)


def excerpt(store: Store, entry: int, part: slice) -> Entry:
    with store.reading() as snapshot:
        return differences.excerpt(snapshot, entry, part)
