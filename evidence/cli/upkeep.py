"""`check`, `backup`, `copy` and `merge`."""

from typing import Annotated

import typer

from evidence.cli.console import emit, ledger
from evidence.cli.options import AsOf, Db, Json, Reason, argument, option, switch


def check(
    hash: Annotated[
        str | None, option("hash", "HASH", "A hash from a report, which some entry must have.")
    ] = None,
    as_of: AsOf = None,
    db: Db = None,
    as_json: Json = False,
) -> None:
    """Look for damage, altered history, stale numbers and duplicates.

    It changes nothing, and exits with 1 if it finds an error; warnings alone give 0.

    \b
    Example:
      evidence check
    """
    checked = ledger(db).check(hash=hash, as_of=as_of)
    emit(checked, as_json)
    if not checked.ok:
        raise typer.Exit(1)


def backup(
    to: Annotated[
        str | None, argument("[FILE|FOLDER]", "Where to; beside the ledger unless given.")
    ] = None,
    db: Db = None,
    as_json: Json = False,
) -> None:
    """Save the ledger to a new file, safely while others write.

    The backup is itself a ledger. No file is ever written over.

    \b
    Example:
      evidence backup before-review.db
    """
    emit(ledger(db).backup(to), as_json)


def copy(
    to: Annotated[str, argument("PATH|URL", "A new file, or an empty PostgreSQL database.")],
    db: Db = None,
    as_json: Json = False,
) -> None:
    """Copy a ledger with its history to SQLite or PostgreSQL.

    \b
    Example:
      evidence copy postgresql://owner@db.example.org/lab --db lab.db
    """
    emit(ledger(db).copy(to), as_json)


def merge(
    other: Annotated[str, argument("OTHER", "The other ledger's path or URL. It is only read.")],
    keep: Annotated[
        str | None, option("keep", "ours|theirs", "Whose values stand where the two conflict.")
    ] = None,
    dry_run: Annotated[
        bool, switch("dry-run", "Say what would happen, and change nothing.")
    ] = False,
    reason: Reason = None,
    db: Db = None,
    as_json: Json = False,
) -> None:
    """Bring in a colleague's ledger with its history.

    If the two conflict, it lists where, merges nothing and exits with 1.

    \b
    Example:
      evidence merge colleague.db --dry-run
    """
    from evidence.records.upkeep import MergeRefusedError

    try:
        merged = ledger(db).merge(other, keep=keep, reason=reason, dry_run=dry_run)
    except MergeRefusedError as refusal:
        merged = refusal.report
    emit(merged, as_json)
    if merged.blocked:
        raise typer.Exit(1)


COMMANDS = (check, backup, copy, merge)
