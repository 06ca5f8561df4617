"""What `demo`, `check` and `merge` add to their methods."""

from typing import Any

from evidence.cli.console import Console
from evidence.ledger import Ledger


def demo(console: Console) -> None:
    console.emit(Ledger.demo(console.db))


def check(console: Console, **given: Any) -> None:
    """It changes nothing, and exits with 1 if it finds an error; warnings alone give 0."""
    checked = console.ledger.check(**given)
    console.emit(checked, failed=not checked.ok)


def merge(console: Console, **given: Any) -> None:
    """If the two conflict, it lists where, merges nothing and exits with 1."""
    from evidence.records.upkeep import MergeRefusedError

    try:
        merged = console.ledger.merge(**given)
    except MergeRefusedError as refusal:
        merged = refusal.report
    console.emit(merged, failed=bool(merged.blocked))
