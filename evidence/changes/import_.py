"""`import`: many results at once, all or nothing."""

import os
from collections.abc import Callable, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

from evidence.changes.append import append_many
from evidence.changes.intake.companions import Companions
from evidence.changes.intake.details import follow_measures
from evidence.changes.intake.held_names import recognise
from evidence.changes.intake.leftovers import review
from evidence.changes.intake.outcome import Request
from evidence.changes.intake.recall import recall, stored_recipe
from evidence.changes.intake.rows import Intake, gather
from evidence.changes.match import Match, match
from evidence.errors import InputError
from evidence.files.results.reader import read_drafts
from evidence.files.results.recipe import Recipe, read_toml
from evidence.files.sources import NAMELESS, Source, Upload, load
from evidence.records.transfers import Import
from evidence.store.access import Store
from evidence.store.snapshot import Snapshot


def import_(
    store: Store,
    source: Source,
    options: Mapping[str, Any],
    recipe_file: str | os.PathLike[str] | None = None,
    dry_run: bool = False,
    reason: str | None = None,
    progress: Callable[[str], None] = lambda stage: None,
) -> Import:
    path = Path(recipe_file).expanduser() if recipe_file else None
    to_write = path if path and not path.exists() else None
    recipe = Recipe.of(read_toml(path) if path and not to_write else {}, options)
    request = Request(source, store.location, dry_run, to_write)
    progress("Reading the file")
    intake = _read(store, source, recipe, progress, afresh=bool(path and not to_write))
    companions = Companions.of(intake.drafts[0].companions, recipe.effect)

    def compare(snapshot: Snapshot) -> Match:
        found = match(snapshot, recognise(snapshot, intake))
        return review(snapshot, found, intake, store.signature())

    progress("Comparing with the ledger")
    if not store.database.exists():
        found = match(None, intake.batch)
        report = request.report(intake, found)
        if dry_run:
            return report
    elif dry_run:
        with store.reading() as snapshot:
            return request.report(intake, compare(snapshot))
    else:
        found = None
    created = store.database.create()
    with store.writing("import", reason) as change:
        # Another process may have written since the ledger was found missing.
        if found is None or change.before.entry:
            found = compare(change.before)
            report = request.report(intake, found)
        progress(f"Writing {report.added + report.amended:,} results")
        change.heading["recipe"] = stored_recipe(intake)
        append_many(change, found, update=recipe.update, effects=intake.effects)
        follow_measures(change, found, intake.effects)
        if intake.drafts[0].companions:
            companions.append(change)
    entry = change.entry if change else None
    return replace(report, entry=entry, created_ledger=store.location if created else None)


def _read(
    store: Store, source: Source, recipe: Recipe, progress: Callable[[str], None], *, afresh: bool
) -> Intake:
    """By the given recipe or, for a new version of a file, by the one that the ledger holds."""
    file = load(source) if isinstance(source, str | os.PathLike) else source
    name = file.name if isinstance(file, Upload) else NAMELESS[1]

    def recalled(plain: Intake | None) -> Intake | None:
        if afresh or not store.database.exists():
            return None
        with store.reading() as snapshot:
            return recall(
                snapshot, recipe, name, plain, lambda each: gather(read_drafts(file, each))
            )

    try:
        drafts = read_drafts(file, recipe)
    except InputError:
        if intake := recalled(None):
            return intake
        raise
    progress(f"Checking {sum(draft.size for draft in drafts):,} rows")
    plain = gather(drafts)
    return recalled(plain) or plain
