"""Stored results whose formula has been corrected since, and what they come to now.

They are known by what they hold, since a merge or an import can bring them in at any time.
"""

import re
from collections import defaultdict
from collections.abc import Collection
from dataclasses import fields

import numpy as np

from evidence.forms.batch import prepare
from evidence.forms.tables.model_comparison import Summary
from evidence.records.base import Columns, Row, from_json, rows_of, to_json
from evidence.records.notation import number, some
from evidence.records.results import Condition
from evidence.store.snapshot import Snapshot

COLUMNS = ("id", "form", "n", "metric")
CAUSES = {
    "mixed": "an interaction of groups with repeated measures was standardised by the SD of "
    "changes, and its raw difference halved",
    "contrast": "a contrast's SD took in the differences that it left unexplained",
    "df": "a test's df were taken to count participants, which a mixed model's do not",
}
_TEST = ("id", "input", "design", "n", "df", "k1", "k2", "participants")
_HALVED = re.compile(r"^(The effect is .*), divided by (\d+): .*?(, taken as \w+)?\.$")


def corrections(snapshot: Snapshot, results: Columns) -> dict[int, tuple[str, Row]]:
    """By id, a key of `CAUSES` and the new stored columns. `results` needs `COLUMNS`."""
    forms = set(results["form"])
    if forms.isdisjoint(("two fits", "reported test")):
        return {}
    ids, form, metric = (np.array(results[name], object) for name in ("id", "form", "metric"))
    odd = (np.array(results["n"], np.float64) % 1 > 0) | ~metric.astype(bool)
    found = _tables(snapshot, ids[form == "two fits"].tolist())
    found |= _tests(snapshot, ids[(form == "reported test") & odd].tolist())
    if not found:
        return {}
    inputs = [given for _, given, _ in found.values()]
    columns = {name: [given.get(name) for given in inputs] for name in set().union(*inputs)}
    batch = prepare(columns, len(inputs), spare_fields=True, named=False)
    refused = {problem.row for problem in batch.problems}
    return {
        identity: (cause, stored | ({"details": to_json(details)} if details else {}))
        for at, ((identity, (cause, _, details)), stored) in enumerate(
            zip(found.items(), rows_of(batch.stored), strict=True)
        )
        if at not in refused
    }


def with_corrections(results: Columns, found: dict[int, tuple[str, Row]]) -> Columns:
    places = {identity: at for at, identity in enumerate(results["id"]) if identity in found}
    results = {name: list(column) for name, column in results.items()}
    for identity, (_, stored) in found.items():
        for name in stored.keys() & results.keys():
            results[name][places[identity]] = stored[name]
    return results


def remark(ids: Collection[int], *, as_stored: bool) -> str:
    """For any view that holds these outdated results."""
    how = (
        "This view of the past keeps the wrong numbers."
        if as_stored
        else "The right numbers are used here. Run evidence init to store them, so that this can "
        "be reproduced from its entry."
    )
    numbers = some([f"#{identity}" for identity in ids])
    return f"A formula that gave the stored numbers of {numbers} has been corrected. {how}"


def _tests(snapshot: Snapshot, ids: Collection[int]) -> dict[int, tuple[str, Row, Row]]:
    found: dict[int, tuple[str, Row, Row]] = {}
    for held in rows_of(snapshot.current("results", _TEST, id=ids)):
        given, df = from_json(held["input"]), held["df"] or 0
        if df % 1 and held["design"] == "between":
            smaller = min(given["n1"], given["n2"]) if "n1" in given else given.get("n", 0) // 2
            if df < smaller - 1:  # too few for a Welch test
                given["design"] = "multilevel"
            elif smaller or held["participants"] is None:
                continue
        elif not df % 1 and not (
            held["design"] == "within"
            and held["participants"]
            and held["k2"] - held["k1"] > 1
            and given.get("n") == held["n"]
        ):
            continue
        found[held["id"]] = "df", given, {}
    return found


def _tables(snapshot: Snapshot, ids: Collection[int]) -> dict[int, tuple[str, Row, Row]]:
    held = snapshot.current("results", ["id", "entry", "input", "details"], id=ids)
    if not (tabled := [row for row in rows_of(held) if row["details"]]):
        return {}
    from evidence.forms.tables.condition_means import lacks_cell_error, with_cell_error
    from evidence.forms.tables.mixed_size import in_score_sds, needs_score_sd

    cells: dict[tuple[int, int], list[Condition]] = defaultdict(list)
    for cell in rows_of(snapshot.versions("conditions", result_id=[row["id"] for row in tabled])):
        condition = Condition(*(cell[field.name] for field in fields(Condition)))
        cells[cell["result_id"], cell["entry"]].append(condition)
    found = {}
    for row in tabled:
        given, details = from_json(row["input"]), from_json(row["details"])
        old = Summary(given, tuple(cells[row["id"], row["entry"]]), details)
        if needs_score_sd(given, details):
            new = in_score_sds(_made_whole(given, old.conditions, details))
            found[row["id"]] = "mixed", new.fields, new.details
        elif old.conditions and lacks_cell_error(given, details, len(old.conditions)):
            found[row["id"]] = "contrast", with_cell_error(old).fields, details
    return found


def _made_whole(given: Row, cells: tuple[Condition, ...], details: Row) -> Summary:
    """The difference of changes where half of it was stored, and the notes to match."""
    given = given | {name: 2 * given[name] for name in ("estimate", "se") if name in given}

    def reworded(found: re.Match[str]) -> str:
        divisor = f", divided by {int(found[2]) // 2}" * (found[2] != "2")
        return f"{found[1]}{divisor}: {number(given['estimate'])}."

    notes = [
        _HALVED.sub(reworded, note) if "estimate" in given else note
        for note in details.get("assumptions", ())
        if not note.endswith("in the SD of those.")
    ]
    return Summary(given, cells, details | {"assumptions": notes})
