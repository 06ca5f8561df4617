"""Quick looks at a ledger of any size, for pages that show a part of it."""

from collections.abc import Sequence

from evidence.errors import InputError
from evidence.ledger.base import AsOf, LedgerBase, Provenance
from evidence.ledger.synthesis.holdings import FEW_EFFECTS, read_effects
from evidence.ledger.synthesis.reporting import LabReport, report_on
from evidence.records.fields import DEFAULT_CORRECTION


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
