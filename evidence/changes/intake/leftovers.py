"""Results in the ledger that no row of the file stands for, though a new row may be one of them.

A row whose study, sample or outcome was edited no longer finds its result, and would count twice.
"""

from evidence.changes.match import HELD_COLUMNS, Match, Status, compare
from evidence.files.sources import NAMELESS
from evidence.records.base import Row, rows_of
from evidence.records.notation import counted, some
from evidence.store.lookup import is_retracted, numbers_of
from evidence.store.snapshot import Snapshot


def review(snapshot: Snapshot, found: Match) -> Match:
    """Pair or refuse such rows where the result came from this file, and make notes on the rest."""
    if not found.ids["effects"]:
        return found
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
    for result in sorted(left, key=lambda result: result["id"] in gone):
        alike.setdefault((result["effect_id"], numbers_of(result["input"])), []).append(result)
    for row in found.rows(Status.NEW) if left else ():
        effect, study = (ids[table].get(keys[table][row]) for table in ("effects", "studies"))
        twins = alike.get((effect, numbers_of(stored["input"][row])))
        if not twins or found.batch.is_retracted(row):
            continue
        result = twins.pop()
        same = f'The numbers are those of result {result["id"]}, of "{result["study"]}"'
        if not gone.pop(result["id"], None):
            found.notes.append((row, f"{same}. If it is the same result, it now counts twice."))
        elif result["study_id"] == study:
            compare(found, row, result)
        else:
            found.refuse(
                row,
                "study",
                f"{same}, which came from this file. If the study was renamed, first rename it "
                "with evidence amend; if this is another, import it from a file of another name.",
            )
    _refuse_named_samples(found, gone)
    if gone:
        names = [f'{identity} ("{result["study"]}")' for identity, result in gone.items()]
        text = (
            f"{counted(len(gone), 'result')} from a file of this name had no row this time, and "
            f"will count until retracted: {some(names, 10)}."
        )
        found.notes.append((None, text))
    return found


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
                "would count beside this one. First give it its sample with evidence amend.",
            )
