"""`retract` and `restore`: whether a result or a study counts."""

from evidence.changes.revision import conclude, set_state
from evidence.records.fields import ACTIVE, RETRACTED
from evidence.records.history import Revised
from evidence.store import lookup
from evidence.store.access import Store, required


def retract(store: Store, what: int | str | None, study: str | None, reason: str) -> Revised:
    """Stop a result, or a study with all its results, from counting. It stays on record."""
    return _set_state(store, "retract", what, study, RETRACTED, reason)


def restore(store: Store, what: int | str | None, study: str | None, reason: str) -> Revised:
    """Let a retracted result or study count again."""
    return _set_state(store, "restore", what, study, ACTIVE, reason)


def _set_state(
    store: Store, action: str, what: int | str | None, study: str | None, state: str, reason: str
) -> Revised:
    with store.writing(action, required(reason)) as change:
        table, held = lookup.find_target(change.before, what, study)
        return conclude(change, set_state(change, table, held, state))
