"""Results in the ledger that no row of the file stands for, though a new row may be one of them.

A row whose study, sample or outcome was edited no longer finds its result, and would count twice.
"""

from evidence.changes import copies, joining
from evidence.changes.intake.rows import Intake
from evidence.changes.match import HELD_COLUMNS, Match, Status, compare
from evidence.files.sources import NAMELESS
from evidence.records.base import Row, rows_of
from evidence.records.notation import counted, some
from evidence.store.lookup import is_retracted, numbers_of
from evidence.store.snapshot import Snapshot


def review(snapshot: Snapshot, found: Match, intake: Intake, author: str) -> Match:
    """Pair or refuse such rows where the result came from this file, and ask about the rest."""
    if found.ids["effects"]:
        _review_results(snapshot, found, intake, author)
    if found.ids["studies"]:
        _ask_about_joining(snapshot, found, intake, author)
    return found


def _review_results(snapshot: Snapshot, found: Match, intake: Intake, author: str) -> None:
    stored, keys, ids = found.batch.stored, found.keys, found.ids
    columns = [*HELD_COLUMNS, "study", "study_state", "source"]
    unmatched = set(snapshot.current("results", ["id"], effect_id=ids["effects"].values())["id"])
    unmatched -= {result["id"] for result in found.held.values()}
    left = [
        result
        for result in rows_of(snapshot.results(columns, id=unmatched))
        if not is_retracted(result)
    ]
    sources = set(stored["source"]).difference(NAMELESS)
    gone = {result["id"]: result for result in left if result["source"] in sources}
    alike: dict[tuple[object, str], list[Row]] = {}
    for result in gone.values():
        alike.setdefault((result["effect_id"], numbers_of(result["input"])), []).append(result)
    for row in found.rows(Status.NEW) if gone else ():
        effect, study = (ids[table].get(keys[table][row]) for table in ("effects", "studies"))
        twins = alike.get((effect, numbers_of(stored["input"][row])))
        if not twins or found.batch.is_retracted(row):
            continue
        result = twins.pop()
        same = f'The numbers are those of result {result["id"]}, of "{result["study"]}"'
        del gone[result["id"]]
        if result["study_id"] == study:
            compare(found, row, result)
        else:
            found.refuse(
                row,
                "study",
                f"{same}, which came from this file. If the study was renamed, first rename it "
                "in the ledger; if this is another, import it from a file of another name.",
            )
    _refuse_named_samples(found, gone)
    _ask_about_copies(found, intake, copies.find(snapshot, found, author))
    _note_measures(snapshot, found, intake)
    if gone:
        names = [f'{identity} ("{result["study"]}")' for identity, result in gone.items()]
        text = (
            f"{counted(len(gone), 'result')} from a file of this name had no row this time, and "
            f"will count until retracted: {some(names, 10)}."
        )
        found.notes.append((None, text))


def _ask_about_copies(found: Match, intake: Intake, twins: list[copies.Copy]) -> None:
    """Rows with the numbers of another file's results, under other names."""
    said = {twin.row: twin for twin in twins if twin.foreign}
    found.notes += [(twin.row, twin.message) for twin in twins if not twin.foreign]
    for draft in intake.drafts:
        rows = {row: intake.positions[row] for row in said if intake.origins[row] is draft}
        if not rows or draft.recipe.distinct:
            continue
        (row, at), *others = rows.items()
        text = f"Row {draft.rows[at]}: {said[row].message}"
        text += f" The like holds for {draft.place(at for _, at in others)}." if others else ""
        choices = {"same": "They are the same results: add nothing", "distinct": "They are others"}
        if draft.ask("twin", text, choices, "same" if others else None) == "same":
            for row in rows:
                found.statuses[row], found.held[row] = Status.PRESENT, said[row].held


def _ask_about_joining(snapshot: Snapshot, found: Match, intake: Intake, author: str) -> None:
    """New rows for held studies. One whose held result is also in the file is plainly the same."""
    ids, keys = found.ids, found.keys
    known = {result["study_id"] for result in found.held.values()}
    pairs = {
        row: (ids["effects"].get(keys["effects"][row]), study)
        for row in found.rows(Status.NEW)
        if (study := ids["studies"].get(keys["studies"][row]))
    }
    joined = joining.find(snapshot, set(pairs.values()), author)
    foreign = {each.study: each for each in joined if each.foreign and each.study not in known}
    if plain := [each for each in joined if each.study not in foreign]:
        more = f". Others join {len(plain) - 1:,} more" * (len(plain) > 1)
        found.notes.append((None, f"New results join the study {plain[0]}{more}."))
    for draft in intake.drafts:
        rows = [row for row in pairs if pairs[row][1] in foreign and intake.origins[row] is draft]
        if not rows:
            continue
        first, *others = dict.fromkeys(pairs[row][1] for row in rows)
        text = f"Row {draft.rows[intake.positions[rows[0]]]}: There is a study {foreign[first]}."
        names = some([f'"{foreign[study].name}"' for study in others], 10) if others else ""
        text += f" The like holds for {names}." * bool(others)
        choices = {"same": "The same studies: add to them", "other": "Others, which need new names"}
        if draft.ask("join", text, choices, None) == "other":
            for row in rows:
                name = foreign[pairs[row][1]].name
                found.refuse(row, "study", f'"{name}" is taken. Give this study a name of its own.')


def _note_measures(snapshot: Snapshot, found: Match, intake: Intake) -> None:
    """Counts that an effect holds already go on being pooled as they are."""
    ids, keys = found.ids["effects"], found.keys["effects"]
    stated = {ids.get(keys[row]): each.get("counts_as") for row, each in intake.effects.items()}
    counted = snapshot.current(
        "results", ["effect_id"], effect_id=stated.keys() - {None}, form=["counts"]
    )
    for effect in rows_of(snapshot.current("effects", id=set(counted["effect_id"]))):
        if (measure := stated[effect["id"]]) not in (None, effect["counts_as"]):
            text = (
                f'The file gives the counts of "{effect["name"]}" as a {measure}. '
                "To pool them so, change the effect's `counts_as`."
            )
            found.notes.append((None, text))


def _refuse_named_samples(found: Match, gone: dict[int, Row]) -> None:
    """Keep a sample from counting twice, once under its study's name and once under its own."""
    keys, ids = found.keys, found.ids
    unnamed = {
        (result["effect_id"], result["study_id"]): identity
        for identity, result in gone.items()
        if result["sample"] == result["study"]
    }
    for row in found.rows(Status.NEW) if unnamed else ():
        place = tuple(ids[table].get(keys[table][row]) for table in ("effects", "studies"))
        if place in unnamed and keys["samples"][row] != keys["studies"][row]:
            found.refuse(
                row,
                "sample",
                f"Result {unnamed[place]} of this study came from this file with no sample, and "
                "would count beside this one. First amend it to give it its sample.",
            )
