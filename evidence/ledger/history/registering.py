"""The file drawer: studies that are announced before they have results, and what became of them."""

from collections.abc import Collection
from dataclasses import dataclass
from typing import TYPE_CHECKING, ClassVar

from evidence.ledger import lookup
from evidence.ledger.base import AsOf, LedgerBase, required
from evidence.ledger.lookup import rows_of
from evidence.records.base import Record
from evidence.store.schema import ACTIVE, RETRACTED
from evidence.store.snapshot import Snapshot

if TYPE_CHECKING:
    from evidence.ledger.history.amending import Revised


@dataclass(frozen=True, repr=False)
class Registration(Record):
    """A study announced for an effect: planned, completed, abandoned or retracted.

    `registered` is when, in UTC, and `reason` is why it was abandoned.
    """

    effect: str
    study: str
    status: str
    planned_n: int | None
    notes: str | None
    registered: str
    reason: str | None


@dataclass(frozen=True, repr=False)
class Drawer(Record):
    rows_field: ClassVar[str] = "studies"

    studies: tuple[Registration, ...]


class Registering(LedgerBase):
    def register(
        self,
        effect: str,
        *,
        study: str,
        planned_n: int | str | None = None,
        notes: str | None = None,
        reason: str | None = None,
        **facts: object,
    ) -> "Revised":
        """Announce a study that has no result yet; logging one completes it.

        It takes a study's `date`, `lab`, `citation`, `preregistered` and `published`.
        Registering again changes the plan, or reopens an abandoned study.
        """
        from evidence.ledger.history import registrations as plans
        from evidence.ledger.history import revising

        plan = plans.Plan.of(effect, study, planned_n, notes, facts)
        remarks = [f"Created the ledger {self.location}."] * self._database.create()
        with self._writing("register", reason) as change:
            return revising.conclude(change, remarks + plans.register(change, plan))

    def abandon(self, effect: str, *, study: str, reason: str) -> "Revised":
        """Record that a registered study will give no result for this effect."""
        from evidence.ledger.history import registrations as plans
        from evidence.ledger.history import revising

        with self._writing("abandon", required(reason)) as change:
            return revising.conclude(change, plans.abandon(change, effect, study))

    def drawer(self, effect: str | None = None, *, as_of: AsOf = None) -> Drawer:
        """The registered studies of one effect or of all, in the order of their registration."""
        with self._reading(as_of) as snapshot:
            ids = None if effect is None else [lookup.find(snapshot, "effects", effect)["id"]]
            return Drawer(registrations_of(snapshot, effect_id=ids))


def registrations_of(
    snapshot: Snapshot, **having: Collection[int] | None
) -> tuple[Registration, ...]:
    """The registrations with one of the given `effect_id` or `study_id`."""
    versions = snapshot.versions("registrations", None, **having)
    if not versions["id"]:
        return ()
    entries = {row["id"]: row for row in rows_of(snapshot.entries(versions["entry"]))}
    first = {row["id"]: entries[row["entry"]] for row in reversed(list(rows_of(versions)))}
    effects, studies = (
        {row["id"]: row for row in rows_of(snapshot.current(table, id=versions[column]))}
        for table, column in (("effects", "effect_id"), ("studies", "study_id"))
    )
    results = snapshot.current("results", ["effect_id", "study_id"], study_id=studies)
    done = set(zip(*results.values(), strict=True))

    def status(row: lookup.Row) -> str:
        if studies[row["study_id"]]["state"] == RETRACTED:
            return RETRACTED
        if (row["effect_id"], row["study_id"]) in done:
            return "completed"
        return "abandoned" if row["abandoned"] else "planned"

    return tuple(
        Registration(
            effects[row["effect_id"]]["name"],
            studies[row["study_id"]]["name"],
            status(row),
            row["planned_n"],
            row["notes"],
            first[row["id"]]["made_at"] or first[row["id"]]["at"],
            entries[row["entry"]]["reason"] if row["abandoned"] else None,
        )
        for row in {row["id"]: row for row in rows_of(versions)}.values()
        if row["state"] == ACTIVE
    )
