"""`amend`, `retract`, `restore` and `undo`: each adds an entry, and overwrites nothing."""

from collections.abc import Mapping
from dataclasses import dataclass

from evidence.errors import InputError
from evidence.ledger import lookup
from evidence.ledger.base import LedgerBase, required
from evidence.ledger.history.tracing import Entry
from evidence.ledger.synthesis.reporting import Report
from evidence.records.base import Record
from evidence.store.schema import ACTIVE, RETRACTED


@dataclass(frozen=True, repr=False)
class Moved(Record):
    """An effect's report before and after a change; None where there was no such effect."""

    effect: str
    before: Report | None
    after: Report | None


@dataclass(frozen=True, repr=False)
class Revised(Record):
    """The entry that was added, or None if nothing had to change.

    `effects` is empty when the change bears on more than ten of them.
    """

    entry: Entry | None
    remarks: tuple[str, ...]
    effects: tuple[Moved, ...]


class Amending(LedgerBase):
    def amend(
        self,
        what: int | str | None = None,
        *,
        reason: str,
        moderators: Mapping[str, object] | None = None,
        rename: str | None = None,
        recompute: bool = False,
        **fields: object,
    ) -> Revised:
        """Correct a result, given by its number, or a study, given by its name.

        It takes the fields of `log`, and "" clears one. `effect` and `study` move a result, and
        a whole new form replaces its numbers. `rename` is for a study. Without a result's number,
        `study` names what to correct, as in `retract`.
        """
        from evidence.ledger.history import amendments, revising

        moving = lookup.is_number(what) or fields.get("study") is None
        study = None if moving else str(fields.pop("study"))
        if study and what is not None and not fields and not (moderators or rename or recompute):
            raise InputError("Say what to change. To give a study another name, use `rename`.")
        asked = amendments.Amendment.of(fields, moderators or {}, rename, recompute=recompute)
        with self._writing("amend", required(reason)) as change:
            return revising.conclude(change, amendments.amend(change, what, study, asked))

    def retract(
        self, what: int | str | None = None, *, study: str | None = None, reason: str
    ) -> Revised:
        """Stop a result, or a study with all its results, from counting. It stays on record.

        `what` is a result's number, a study's name or, with `study`, the effect of its result.
        """
        return self._set_state("retract", what, study, RETRACTED, reason)

    def restore(
        self, what: int | str | None = None, *, study: str | None = None, reason: str
    ) -> Revised:
        """Let a retracted result or study count again."""
        return self._set_state("restore", what, study, ACTIVE, reason)

    def undo(self, entry: int | str, *, reason: str, changed: str | None = None) -> Revised:
        """Undo the import that made this entry.

        If some of its results have been changed since, `changed` must say whether to "keep"
        those or to "undo" them too.
        """
        from evidence.ledger.history import revising, undoing

        with self._writing("undo", required(reason)) as change:
            return revising.conclude(change, undoing.undo(change, entry, changed))

    def _set_state(
        self, action: str, what: int | str | None, study: str | None, state: str, reason: str
    ) -> Revised:
        from evidence.ledger.history import revising

        with self._writing(action, required(reason)) as change:
            table, held = lookup.find_target(change.before, what, study)
            return revising.conclude(change, revising.set_state(change, table, held, state))
