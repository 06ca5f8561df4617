"""The recipe that is stored with an import, and serves for later versions of its file."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from pathlib import PurePath

from evidence.changes.intake.held_names import recognise
from evidence.changes.intake.rows import Intake
from evidence.changes.match import Status, match
from evidence.errors import InputError
from evidence.files.results.recipe import SWITCHES, Recipe
from evidence.records.base import Row, from_json, to_json
from evidence.store.snapshot import Snapshot

# Giving any other option starts afresh.
_ADDED_TO_A_RECIPE = frozenset({"effect", "answer", "skip_row", *SWITCHES})
# Each of these answers is about particular rows, and is not to decide for next month's.
_ASKED_EACH_TIME = ("confirm", "twin", "join", "formulas")
_MOST_TRIED = 5


def stored_recipe(intake: Intake) -> str | None:
    recipe = intake.drafts[0].recipe
    options = {name: value for name, value in recipe.keywords().items() if name not in SWITCHES}
    if recipe.answer:
        options["answer"] = {
            n: a for n, a in recipe.answer.items() if not n.endswith(_ASKED_EACH_TIME)
        }
    if "effect" in intake.drafts[0].answered:  # The next version may have another name.
        options["effect"] = PurePath(intake.drafts[0].file).stem
    about = {"file": intake.drafts[0].file, "header": _header(intake), "results": intake.batch.size}
    return to_json(options and {"options": options, **about, "skipped": _skipped(intake)})


def recall(
    snapshot: Snapshot,
    given: Recipe,
    file: str,
    plain: Intake | None,
    read: Callable[[Recipe], Intake],
) -> Intake | None:
    """The file as an earlier import's recipe reads it, if it holds most of that import's results.

    `plain` is the file as it reads without, if it does.
    """
    if not given.keywords().keys() <= _ADDED_TO_A_RECIPE:
        return None
    header, tried = set(_header(plain) if plain else ()), [given]
    entries = snapshot.entries(action=["import"])
    earlier: list[tuple[int, Row]] = [
        (entry, from_json(text))
        for entry, text in zip(entries["id"], entries["recipe"], strict=True)
        if text
    ]
    for entry, stored in sorted(earlier, key=lambda each: (each[1]["file"] != file, -each[0])):
        theirs, options = set(stored["header"]), stored["options"]
        same_kind = PurePath(stored["file"]).suffix == PurePath(file).suffix
        alike = stored["file"] == file or (
            2 * len(header & theirs) > len(theirs) if plain else same_kind
        )
        if not alike or given.effect not in (None, options.get("effect")):
            continue
        intake = None
        with suppress(InputError):
            if (recipe := Recipe.of(options, given.keywords())) not in tried and len(
                tried
            ) <= _MOST_TRIED:
                tried.append(recipe)
                intake = read(recipe)
        if not intake:
            continue
        notes, questions = list(intake.drafts[0].notes), dict(intake.drafts[0].questions)
        present = len(match(snapshot, recognise(snapshot, intake)).rows(Status.PRESENT))
        if 2 * present < stored["results"]:
            continue
        if not given.skip_row and _skipped(intake) != stored["skipped"]:
            raise InputError(
                f"Entry {entry} left out rows of this file by number, and they have moved. Give "
                f"`skip_row` again. It left out: {'; '.join(stored['skipped'][:10])}."
            )
        text = f'Read with the recipe of entry {entry}, as a version of "{stored["file"]}".'
        intake.drafts[0].notes, intake.drafts[0].questions = [(None, text), *notes], questions
        return replace(intake, recipe_entry=entry)
    return None


def _header(intake: Intake) -> list[str]:
    return list(dict.fromkeys(name for draft in intake.drafts for name in draft.header))


def _skipped(intake: Intake) -> list[str]:
    """What the rows that were left out by number hold."""
    return [
        ", ".join(
            str(value)
            for role in ("study", "outcome", "stat", "n", "n1")
            if (value := draft.get(role, at))
        )
        for draft in intake.drafts
        if draft.recipe.skip_row
        for at, row in enumerate(draft.rows)
        if row in draft.recipe.skip_row
    ]
