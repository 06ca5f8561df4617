"""`import`: many results at once, all or nothing."""

from collections.abc import Callable
from dataclasses import replace

from evidence.changes.append import append
from evidence.changes.intake.companions import Companions
from evidence.changes.intake.leftovers import review
from evidence.changes.intake.outcome import Request
from evidence.changes.intake.rows import gather
from evidence.changes.match import match
from evidence.files.results.draft import Options
from evidence.files.results.reader import read_drafts
from evidence.files.sources import Source
from evidence.records.transfers import Import
from evidence.store.access import Store


def import_(
    store: Store,
    source: Source,
    options: Options,
    confirm: bool = False,
    skip_invalid: bool = False,
    update: bool = False,
    dry_run: bool = False,
    reason: str | None = None,
    progress: Callable[[str], None] = lambda stage: None,
) -> Import:
    progress("Reading the file")
    drafts = read_drafts(source, options)
    progress(f"Checking {sum(draft.size for draft in drafts):,} rows")
    intake = gather(drafts)
    companions = Companions.of(drafts[0].companions, options.set.get("effect"))
    request = Request(source, store.location, options, dry_run, skip_invalid, update, confirm)
    progress("Comparing with the ledger")
    if not store.database.exists():
        found = match(None, intake.batch)
        report = request.report(intake, found)
        if dry_run:
            return report
    elif dry_run:
        with store.reading() as snapshot:
            return request.report(intake, review(snapshot, match(snapshot, intake.batch)))
    else:
        found = None
    created = store.database.create()
    with store.writing("import", reason) as change:
        # Another process may have written since the ledger was found missing.
        if found is None or change.before.entry:
            found = review(change.before, match(change.before, intake.batch))
            report = request.report(intake, found)
        progress(f"Writing {report.added + report.amended:,} results")
        append(change, found, update=update, effects=intake.effects)
        if drafts[0].companions:
            companions.append(change, found)
    entry = change.entry if change else None
    return replace(report, entry=entry, created_ledger=store.location if created else None)
