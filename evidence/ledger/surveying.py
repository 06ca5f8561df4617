"""Quick looks at a ledger of any size, for pages that show a part of it."""

from collections.abc import Sequence

from evidence.errors import InputError
from evidence.ledger import lookup
from evidence.ledger.base import AsOf, LedgerBase, Provenance
from evidence.ledger.history import Entry
from evidence.ledger.holdings import FEW_EFFECTS, read_effects
from evidence.ledger.reporting import LabReport, report_on
from evidence.records.fields import DEFAULT_CORRECTION
from evidence.store.snapshot import Snapshot


class Surveying(LedgerBase):
    def provenance(self, *, as_of: AsOf = None) -> Provenance:
        """The last entry with its hash, which differs whenever the ledger has changed."""
        with self._reading(as_of) as snapshot:
            return Provenance.of(snapshot, DEFAULT_CORRECTION, ())

    def claims(self, *, as_of: AsOf = None) -> dict[str, str | None]:
        """Every effect's name with its description, in order of name."""
        with self._reading(as_of) as snapshot:
            effects = read_effects(snapshot, None)
        return dict(zip(effects["name"], effects["description"], strict=True))

    def reports(self, effects: Sequence[str], *, as_of: AsOf = None) -> LabReport:
        """Like `report` with no effect, but only the named effects are read."""
        if len(effects) > FEW_EFFECTS:
            raise InputError(f"Name at most {FEW_EFFECTS} effects, or use report for all.")
        with self._reading(as_of) as snapshot:
            reports = report_on(snapshot, effects, DEFAULT_CORRECTION, (), steps=False)
            return LabReport(tuple(reports), Provenance.of(snapshot, DEFAULT_CORRECTION, ()))

    def extent(self, entry: int) -> dict[str, int]:
        """How many effects, studies, registrations and results an entry wrote, where any."""
        with self._reading() as snapshot:
            return {table: len(ids) for table, ids in _written(snapshot, entry).items() if ids}

    def excerpt(self, entry: int, part: slice) -> Entry:
        """An entry with its changes to only a part of the things that `extent` counts."""
        from evidence.ledger.differences import _changes, _entries

        with self._reading() as snapshot:
            scope, before = {}, 0
            for table, ids in _written(snapshot, entry).items():
                scope[table] = ids[max(part.start - before, 0) : max(part.stop - before, 0)]
                before += len(ids)
            return _entries(snapshot, [entry], _changes(snapshot.at(entry), scope))[0]


def _written(snapshot: Snapshot, entry: int) -> dict[str, list[int]]:
    from evidence.ledger.differences import _SHOWN

    numbers = [lookup.find_entry(snapshot, entry)["id"]]
    return {table: snapshot.versions(table, ["id"], entry=numbers)["id"] for table in _SHOWN}
