"""The checks of a whole ledger. Each gives its findings, and none stops the others."""

import re
from collections import defaultdict
from collections.abc import Iterator
from typing import Any

from evidence.analysis import outdated
from evidence.changes import rules
from evidence.changes.recompute import CHECKED, recompute, stale
from evidence.errors import InputError, LedgerError
from evidence.records.base import Row, from_json, rows_of
from evidence.records.fields import FIELDS, Group
from evidence.records.filters import AsOf
from evidence.records.notation import some
from evidence.records.upkeep import Checked, Finding
from evidence.records.values import name_key
from evidence.store import chain, integrity
from evidence.store.access import entry_at
from evidence.store.database import Database
from evidence.store.lookup import is_retracted, numbers_of
from evidence.store.schema import REFERENCES
from evidence.store.snapshot import Snapshot

_RESULTS_PER_READ = 20_000
# They say how to read the numbers, and so can differ where the numbers were copied.
_NOT_NUMBERS = ("direction", "reverse", "design")
_JOURNAL = (
    "A -journal file was left beside it, so its last whole state is read from a copy. Keep both "
    "files: the next write, or evidence init, saves them and settles it."
)


def check(database: Database, digest: str | None, as_of: AsOf) -> Checked:
    if digest is not None and not re.fullmatch("[0-9a-f]{8,64}", digest := digest.strip().lower()):
        raise InputError("`hash` takes at least the 8 characters that a report gives in brackets.")
    findings: list[Finding] = []
    hashes: list[str] = []
    results: list[int] = []
    opened = False
    try:
        with database.unverified() as snapshot:
            opened = True
            if as_of is not None:
                snapshot = snapshot.at(entry_at(snapshot, as_of))
            for faults in (integrity.damage, integrity.dangling, integrity.unguarded):
                findings += [Finding("error", "database", f) for f in faults(snapshot.connection)]
            hashes = snapshot.entries()["hash"]
            findings += _history(snapshot, hashes, digest)
            results = sorted(snapshot.current("results", ["id"])["id"])
            for start in range(0, len(results), _RESULTS_PER_READ):
                findings += _stale(snapshot, results[start : start + _RESULTS_PER_READ])
            findings += _content(snapshot)
        findings += [Finding("warning", "database", _JOURNAL)] * database.has_journal_left()
    except LedgerError as error:
        if not opened:
            raise
        findings.append(Finding("error", "database", f"The check could go no further. {error}"))
    ok = all(finding.level != "error" for finding in findings)
    last = str(hashes[-1]) if hashes else None
    return Checked(database.name, ok, len(hashes), len(results), last, tuple(findings))


def _history(snapshot: Snapshot, hashes: list[str], digest: str | None) -> Iterator[Finding]:
    for number, fault in chain.breaks(snapshot):
        yield Finding("error", f"entry {number}", fault)
    if digest and not any(str(each).startswith(digest) for each in hashes):
        message = (
            f"No entry has the hash {digest}. Either the report came from another ledger, or "
            "this one has been cut short or rewritten since."
        )
        yield Finding("error", "history", message)


def _stale(snapshot: Snapshot, ids: list[int]) -> Iterator[Finding]:
    stored = snapshot.current("results", ["id", "input", *CHECKED], id=ids)
    fresh = recompute([_input(entered) for entered in stored["input"]])
    faults = {
        row: f"Its stored {some(names)} no longer follow{'s' * (len(names) == 1)} from its input. "
        f"If the input is right, run evidence amend {stored['id'][row]} --recompute."
        for row, names in stale(stored, fresh).items()
    }
    faults |= {p.row: f"Its input cannot be used. {p.message}" for p in fresh.problems}
    try:
        corrected = outdated.corrections(snapshot, stored)
    except (ValueError, TypeError, AttributeError, KeyError):
        corrected = {}  # after a change from outside, which the chain has reported
    for identity, row in sorted((identity, row) for row, identity in enumerate(stored["id"])):
        if identity in corrected:
            cause = outdated.CAUSES[corrected[identity][0]]
            message = f"In 0.1.0, {cause}. Run evidence init to work it out again."
            yield Finding("warning", f"result {identity}", message)
        elif row in faults:
            yield Finding("error", f"result {identity}", faults[row])


def _input(entered: str) -> Row:
    """The stored input, or nothing if it was made into something that no input could be."""
    try:
        fields = from_json(entered)
        return fields if all(FIELDS[name].group is Group.SUMMARY for name in fields.keys()) else {}  # noqa: SIM118
    except (ValueError, KeyError, AttributeError):
        return {}


def _content(snapshot: Snapshot) -> Iterator[Finding]:
    try:
        clashes = [c for t in REFERENCES.values() for c in rules.name_clashes(snapshot, t, None)]
        for clash in [*clashes, *rules.result_clashes(snapshot, None)]:
            level = "warning" if clash.rule == "twin" else "error"
            yield Finding(level, f"{clash.kind} {clash.ids[-1]}", clash.message)
        yield from _copies(snapshot)
    except (ValueError, TypeError, AttributeError):
        # Only a change from outside, which the chain has reported, stores such a thing.
        yield Finding("error", "results", "Some stored text is not of the kind that it should be.")


def _copies(snapshot: Snapshot) -> Iterator[Finding]:
    """The same numbers under two names, which would count one sample twice."""
    columns = ("id", "effect", "study", "sample", "state", "study_state", "input")
    alike: dict[tuple[Any, ...], list[Row]] = defaultdict(list)
    for row in rows_of(snapshot.results(columns)):
        if not is_retracted(row) and row["effect"] and row["sample"]:
            alike[_fingerprint(row)].append(row)
    for rows in alike.values():
        if len({(row["effect"], row["sample"]) for row in rows}) > 1:
            rows.sort(key=lambda row: row["id"])
            which = some([f"{row['id']} ({_called(row)})" for row in rows])
            message = (
                f"Results {which} have the same numbers. If they are one result, retract the "
                "copy; if they are from the same participants, give them one sample."
            )
            yield Finding("warning", f"result {rows[1]['id']}", message)


def _fingerprint(row: Row) -> tuple[Any, ...]:
    """A few numbers recur by chance, so those are compared only within an effect."""
    given = from_json(numbers_of(row["input"]))
    numbers = tuple(sorted(item for item in given.items() if item[0] not in _NOT_NUMBERS))
    return numbers if len(numbers) > 4 else (row["effect"], *numbers)


def _called(row: Row) -> str:
    own = name_key(row["sample"]) == name_key(row["study"])
    return f"{row['effect']}: {row['study']}" + f", sample {row['sample']}" * (not own)
