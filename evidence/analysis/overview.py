"""Quick looks at a ledger of any size, for pages that show a part of it."""

from collections.abc import Sequence

from evidence.analysis.holdings import DEFAULT_SCOPE, FEW_EFFECTS, provenance_of, read_effects
from evidence.analysis.report import report_on
from evidence.errors import InputError
from evidence.records.filters import AsOf
from evidence.records.report import LabReport, Provenance
from evidence.store.access import Store


def provenance(store: Store, as_of: AsOf) -> Provenance:
    """The last entry with its hash, which differs whenever the ledger has changed."""
    with store.reading(as_of) as snapshot:
        return provenance_of(snapshot, DEFAULT_SCOPE)


def claims(store: Store, as_of: AsOf) -> dict[str, str | None]:
    """Every effect's name with its description, in order of name."""
    with store.reading(as_of) as snapshot:
        effects = read_effects(snapshot, None)
    return dict(zip(effects["name"], effects["description"], strict=True))


def reports(store: Store, effects: Sequence[str], as_of: AsOf) -> LabReport:
    """Like `report` with no effect, but only the named effects are read."""
    if len(effects) > FEW_EFFECTS:
        raise InputError(f"Name at most {FEW_EFFECTS} effects, or use report for all.")
    with store.reading(as_of) as snapshot:
        return report_on(snapshot, effects)
