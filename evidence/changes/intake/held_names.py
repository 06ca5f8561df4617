"""Which study in the ledger a row's name means, and which result its numbers mean."""

import math
import re
from collections import defaultdict
from dataclasses import replace
from pathlib import Path

from evidence.changes.intake.disagreements import PRECISIONS
from evidence.changes.intake.rows import Intake
from evidence.files.results.identity import SERIAL
from evidence.files.results.names import ESTIMATES, NAMES, key
from evidence.forms.batch import Batch
from evidence.records.base import Row, from_json, rows_of, to_json
from evidence.records.notation import some
from evidence.records.values import name_key
from evidence.store.lookup import ids_by_key, numbers_of
from evidence.store.snapshot import Snapshot

_NUMBERED = re.compile(rf"(?=.*\d)(?:{SERIAL.pattern})(?:, (?:{SERIAL.pattern}))?", re.IGNORECASE)
_COLUMNS = ("id", "effect", "study", "date", "source", "input", "estimate", "moderators")
Held = dict[str, list[Row]]


def recognise(snapshot: Snapshot, intake: Intake) -> Batch:
    """The batch, in the ledger's own terms where it holds a study or result under others."""
    batch = intake.batch
    described = batch.described | {
        name: list(batch.described[name]) for name in ("study", "sample")
    }
    batch = replace(batch, described=described).with_stored(input=list(batch.stored["input"]))
    if intake.drafts[0].exact:
        return batch
    numbered = defaultdict(list)
    for row, study in enumerate(described["study"]):
        if study and described["effect"][row] and _NUMBERED.fullmatch(study):
            numbered[study].append(row)
    _keep_former_names(snapshot, intake, batch)
    _part_numbered(snapshot, intake, batch, numbered)
    _keep_earlier_readings(snapshot, intake, batch)
    _keep_own_estimates(snapshot, intake, batch)
    return _without_new_tests(snapshot, intake, batch)


def _held(snapshot: Snapshot, studies: set[str]) -> Held:
    """The results of the studies with these names, by name key."""
    ids = ids_by_key(snapshot, "studies", list(map(name_key, studies)))
    held: Held = {each: [] for each in ids}
    for result in rows_of(snapshot.results(_COLUMNS, study_id=ids.values())):
        held[name_key(result["study"])].append(result)
    return held


def _rivals(held: Held, batch: Batch, row: int, study: str) -> list[Row]:
    """A study's results for a row's effect."""
    effect = name_key(batch.described["effect"][row] or "")
    return [each for each in held.get(name_key(study), ()) if name_key(each["effect"]) == effect]


def _same_numbers(batch: Batch, row: int, result: Row) -> bool:
    return numbers_of(result["input"]) == numbers_of(batch.stored["input"][row] or "")


def _rename(batch: Batch, row: int, name: str) -> None:
    studies, samples = batch.described["study"], batch.described["sample"]
    if samples[row] and samples[row].startswith(f"{studies[row]} / "):
        samples[row] = name + samples[row].removeprefix(studies[row])
    studies[row] = name


def _keep_former_names(snapshot: Snapshot, intake: Intake, batch: Batch) -> None:
    """A study that came in under a plainer name, before it needed its paper or year, keeps it."""
    former = {
        row: draft.former_names[at] for row, draft, at in intake.places if at in draft.former_names
    }
    held, studies, dates = (
        _held(snapshot, set(former.values())),
        batch.described["study"],
        batch.described["date"],
    )
    kept = {
        studies[row]: name
        for row, name in former.items()
        for result in _rivals(held, batch, row, name)
        if _same_numbers(batch, row, result)
        or (
            dates[row]
            and result["date"] == dates[row]
            and studies[row] == f"{name} {dates[row][:4]}"
        )
    }
    for name in _held(snapshot, set(kept)).keys() & (keys := {name_key(n): n for n in kept}):
        del kept[keys[name]]
    for row in (row for row in former if studies[row] in kept):
        _rename(batch, row, kept[studies[row]])
    if len(set(kept.values())) < len(kept):
        text = (
            "An earlier import gave several of these studies one name, and so counts them as one "
            "sample. To part them, undo it and import the file again."
        )
        intake.drafts[0].notes.append((None, text))


def _part_numbered(
    snapshot: Snapshot, intake: Intake, batch: Batch, numbered: dict[str, list[int]]
) -> None:
    """A name such as "Study 2" means a held study only if it is of the same effect and file."""
    draft, effects = intake.drafts[0], batch.described["effect"]
    stem = Path(draft.file).stem
    spare = {
        name: [f"{name} ({part})" for part in (stem, *sorted({effects[row] for row in rows}))]
        for name, rows in numbered.items()
    }
    if not (held := _held(snapshot, set(numbered))):
        return
    held |= _held(snapshot, {name for names in spare.values() for name in names})
    planned = _planned(snapshot, [name for name in numbered if name_key(name) in held])
    known_files = {None, *batch.stored["source"]} | {
        result["source"]
        for name, rows in numbered.items()
        for row in rows
        for result in _rivals(held, batch, row, name)
        if _same_numbers(batch, row, result)
    }
    renamed, unclear = {}, []
    for name, rows in numbered.items():
        if name_key(name) not in held:
            continue
        own = [n for n in spare[name] if any(_rivals(held, batch, row, n) for row in rows)]
        sources = {each["source"] for row in rows for each in _rivals(held, batch, row, name)}
        if sources & known_files or any(
            (name_key(name), name_key(effects[r])) in planned for r in rows
        ):
            continue
        if own or not sources:
            renamed[name] = (own or spare[name][1:])[0]
        elif not draft.recipe.update:  # That says that the file corrects what is held.
            unclear.append(name)
    if unclear:
        names = some([f'"{name}"' for name in unclear])
        text = f"This effect already has {names}, from another file."
        choices = {"other": "These are other studies", "same": "These are the same studies"}
        if draft.ask("numbered", text, choices, "other") == "other":
            renamed |= {name: spare[name][0] for name in unclear}
    for name, new in renamed.items():
        for row in numbered[name]:
            _rename(batch, row, new)
    if renamed:
        text = 'A number names a study only within its file, so "{}" is recorded as "{}".'
        more = f" So are {len(renamed) - 1:,} more." * (len(renamed) > 1)
        draft.notes.append((None, text.format(*next(iter(renamed.items()))) + more))


def _planned(snapshot: Snapshot, studies: list[str]) -> set[tuple[str, str]]:
    """The registrations of these studies, as the name keys of study and effect."""
    keys = {
        at: each
        for each, at in ids_by_key(snapshot, "studies", list(map(name_key, studies))).items()
    }
    plans = snapshot.current("registrations", ["study_id", "effect_id"], study_id=keys)
    effects = snapshot.current("effects", ["id", "name_key"], id=plans["effect_id"])
    names = dict(zip(*effects.values(), strict=True))
    return {(keys[study], names[effect]) for study, effect in zip(*plans.values(), strict=True)}


def _keep_earlier_readings(snapshot: Snapshot, intake: Intake, batch: Batch) -> None:
    """A row that an earlier release stored in other fields is unchanged, and no conflict."""
    stored, studies = batch.stored, batch.described["study"]
    rows = {
        row: (draft, at)
        for row, draft, at in intake.places
        if studies[row] and stored["form"][row]
        if at in draft.earlier or (intake.stats[row] and stored["form"][row] == "paired means")
    }
    held = _held(snapshot, {studies[row] for row in rows})
    for row, (draft, at) in rows.items():
        rivals = _rivals(held, batch, row, studies[row])
        if any(_same_numbers(batch, row, result) for result in rivals):
            continue
        given, aside = from_json(stored["input"][row]), draft.earlier.get(at, {})
        for result in rivals:
            before = from_json(result["input"])
            alike = math.isclose(
                result["estimate"] or 0, stored["estimate"][row] or 0, rel_tol=1e-9
            )
            if alike:  # It kept the SD of the differences that a paired t implies, and not the t.
                before.pop("sd_diff", None)
            if before.items() <= (given | aside).items() and (alike or not draft.recipe.update):
                stored["input"][row] = result["input"]
                if not alike:
                    text = "The ledger holds this row in a less fitting form; `update` amends it."
                    draft.notes.append((at, text))
                break


def _keep_own_estimates(snapshot: Snapshot, intake: Intake, batch: Batch) -> None:
    """A row that is held by its estimate, with its groups' numbers as moderators, is unchanged."""
    leads = {
        id(draft): role
        for draft in intake.drafts
        for role in ("mean1", "events1")
        if role in draft.sources and key(draft.sources[role]) not in NAMES[role]
        if draft.sources.keys() & {"estimate", *ESTIMATES} and not draft.recipe.update
    }
    studies = batch.described["study"]
    held = _held(snapshot, set(filter(None, studies)) if leads else set())
    for row, draft, at in intake.places if held else ():
        role = leads.get(id(draft))
        for result in _rivals(held, batch, row, studies[row] or "") if role else ():
            kept, before = from_json(result["moderators"]), from_json(result["input"])
            cells = {h: draft.get(r, at) for r, h in draft.sources.items() if h in kept}
            same = draft.sources[str(role)] in cells and cells.items() <= kept.items()
            if same and "estimate" in before and not before.keys().isdisjoint(PRECISIONS):
                batch.stored["input"][row] = result["input"]


def _without_new_tests(snapshot: Snapshot, intake: Intake, batch: Batch) -> Batch:
    """An earlier release did not keep a `statistic` column of bare numbers, which is no change."""
    names = {name for d in intake.drafts for name in d.moderators if key(name) in NAMES["stat"]}
    held = _held(snapshot, set(filter(None, batch.described["study"])) if names else set())
    moderators = list(batch.stored["moderators"])
    for row, study in enumerate(batch.described["study"] if held else ()):
        for result in _rivals(held, batch, row, study or ""):
            if _same_numbers(batch, row, result) and names.isdisjoint(
                from_json(result["moderators"])
            ):
                given = from_json(moderators[row])
                moderators[row] = to_json({n: given[n] for n in given if n not in names})
    return batch.with_stored(moderators=moderators)
