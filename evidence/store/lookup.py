"""Finding effects, studies and results by what people call them."""

from collections.abc import Collection

from evidence.errors import InputError, NotFoundError, RenamedError, nearest
from evidence.records import values
from evidence.records.base import Row, rows_of
from evidence.records.fields import ACTIVE, NOUNS, checked
from evidence.records.notation import some
from evidence.store import overtaken
from evidence.store.snapshot import Snapshot


def find(snapshot: Snapshot, table: str, name: str) -> Row:
    """The effect, study or sample of this name, whatever its case and spacing.

    For a change that was prepared at an earlier entry, it is the one that had the name then.
    """
    noun = NOUNS[table]
    name = checked(noun, values.name, name)
    having: dict[str, Collection[object]] = {"name_key": [values.name_key(name)]}
    if snapshot.seen is not None:
        seen = snapshot.at(snapshot.seen)
        for identity in seen.current(table, ["id"], **having)["id"]:
            overtaken.refuse_if_displaced(seen, snapshot, table, identity)
            having = {"id": [identity]}
    for row in rows_of(snapshot.current(table, None, **having)):
        return row
    when = f" as of entry {snapshot.entry}" * (snapshot.entry < snapshot.last_entry)
    missing = f'There is no {noun} "{name}"{when}.'
    if other := _other_name(snapshot, table, name):
        error = RenamedError(f'{missing} It {"was then" if when else "is now"} called "{other}".')
        error.noun, error.asked, error.name = noun, name, other
        raise error
    raise NotFoundError(missing + suggestion(snapshot, table, name))


def _other_name(snapshot: Snapshot, table: str, name: str) -> str | None:
    """What the last thing to have had this name, at any entry, is called in the snapshot."""
    every = snapshot.at(snapshot.last_entry)
    named = every.versions(table, ["entry", "id"], name_key=[values.name_key(name)])
    last = sorted(zip(named["entry"], named["id"], strict=True))[-1:]
    return next(iter(snapshot.current(table, ["name"], id=[i for _, i in last])["name"]), None)


def find_ever(snapshot: Snapshot, table: str, name: str) -> Row:
    """As `find`, or else the last one to have had the name, with that version's columns."""
    try:
        return find(snapshot, table, name)
    except NotFoundError:
        earlier = list(rows_of(snapshot.versions(table, name_key=[values.name_key(str(name))])))
        if not earlier:
            raise
        return max(earlier, key=lambda row: row["entry"])


def find_either(snapshot: Snapshot, what: int | str) -> tuple[str, Row]:
    """The table and row of a result, by its number, or of a study, by its name.

    "study:NAME" is always a study. A number that names both a study and a result is refused.
    """
    if not isinstance(what, str):
        number = what if type(what) is int else whole_number("result", what)
        return "results", find_result(snapshot, number)
    what = what.strip()
    if not is_number(what):
        return "studies", find(snapshot, "studies", what.removeprefix("study:"))
    digits = what.removeprefix("#")
    number = int(digits[:20])
    if not ids_by_key(snapshot, "studies", [what]):
        return "results", find_result(snapshot, number)
    if number < 2**31 and snapshot.results(["id"], id=[number])["id"]:
        other = f"#{digits}" if what == digits else digits
        raise InputError(
            f"There is both a study named {what} and a result {digits}. Write '{other}' for "
            f"the result, or 'study:{what}' for the study."
        )
    return "studies", find(snapshot, "studies", what)


def find_target(snapshot: Snapshot, what: int | str | None, study: str | None) -> tuple[str, Row]:
    """As `find_either` or, as `log` names them, a `study` or its one result for an effect."""
    if study is None:
        if what is None:
            raise InputError("Give a result's number, a study's name, or an effect and `study`.")
        return find_either(snapshot, what)
    held = find(snapshot, "studies", study)
    if what is None:
        return "studies", held
    effect = find(snapshot, "effects", str(what))
    having = {"study_id": [held["id"]], "effect_id": [effect["id"]]}
    numbers = sorted(snapshot.current("results", ["id"], **having)["id"])
    if not numbers:
        raise NotFoundError(f'"{held["name"]}" has no result for "{effect["name"]}".')
    if len(numbers) > 1:
        raise InputError(
            f'"{held["name"]}" has several results for "{effect["name"]}". Give the number of '
            f"one: {some([f'#{number}' for number in numbers])}."
        )
    return "results", find_result(snapshot, numbers[0])


def is_number(what: int | str | None) -> bool:
    return str(what).strip().removeprefix("#").isdecimal()


def find_entry(snapshot: Snapshot, entry: int | str) -> Row:
    number = whole_number("entry", entry)
    for row in rows_of(snapshot.entries([number])):
        return row
    raise NotFoundError(f"There is no entry {number}: the last is {snapshot.entry}.")


def whole_number(option: str, given: object) -> int:
    """The number of a result or an entry, which may be written "#3"."""
    number = checked(option, values.count, str(given).strip().removeprefix("#"))
    if number >= 2**31:
        raise NotFoundError(f"There is no {option} {number}.")
    return number


def suggestion(snapshot: Snapshot, table: str, name: str) -> str:
    return nearest(name, snapshot.names_around(table, values.name_key(name)))


def ids_by_key(snapshot: Snapshot, table: str, keys: Collection[str]) -> dict[str, int]:
    found = snapshot.current(table, ["name_key", "id"], name_key=keys)
    return dict(zip(found["name_key"], found["id"], strict=True))


def find_result(snapshot: Snapshot, result: int) -> Row:
    """A result by its number, with its effect's, study's and sample's columns."""
    ids = [result] if 0 < result < 2**31 else []
    if snapshot.seen is not None:
        seen = snapshot.at(snapshot.seen)
        for study in seen.current("results", ["study_id"], id=ids)["study_id"]:
            overtaken.refuse_if_displaced(seen, snapshot, "results", result)
            overtaken.refuse_if_displaced(seen, snapshot, "studies", study)
    for row in rows_of(snapshot.results(id=ids)):
        return row
    raise no_result(result)


def no_result(number: int) -> NotFoundError:
    advice = "evidence list shows their numbers."
    return NotFoundError(f"There is no result {number}.", terminal=advice)


def numbers_of(entered: str) -> str:
    """A stored input without the spaces that a test may or may not be typed with."""
    return entered.replace(" ", "")


def is_retracted(result: Row) -> bool:
    """Whether a result is retracted, by itself or with its study."""
    return not result["state"] == result["study_state"] == ACTIVE


def naming(option: str, name: str) -> Row:
    """The columns that give an effect, study or sample this name."""
    if not (name := checked(option, values.name, name)):
        raise InputError(f"`{option}` must not be blank.")
    return {"name": name, "name_key": values.name_key(name)}


def refuse_taken(snapshot: Snapshot, table: str, row: Row) -> None:
    """Raise if something else in the table has this row's name."""
    if set(ids_by_key(snapshot, table, [row["name_key"]]).values()) - {row["id"]}:
        raise InputError(f'The name "{row["name"]}" belongs to another {NOUNS[table]} already.')
