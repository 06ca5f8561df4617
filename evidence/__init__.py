"""A lab's ledger of studies, likelihood ratios and cumulative replication evidence."""

from importlib import import_module
from typing import TYPE_CHECKING

from evidence.errors import EvidenceError, InputError, LedgerError, NotFoundError

if TYPE_CHECKING:
    from evidence.ledger.api import Ledger
    from evidence.ledger.transfer.importing import ImportRefusedError
    from evidence.ledger.upkeep.maintaining import MergeRefusedError

__all__ = [
    "EvidenceError",
    "ImportRefusedError",
    "InputError",
    "Ledger",
    "LedgerError",
    "MergeRefusedError",
    "NotFoundError",
]
__version__ = "0.1.0"

_MODULES = {
    "Ledger": "api",
    "ImportRefusedError": "transfer.importing",
    "MergeRefusedError": "upkeep.maintaining",
}


def __getattr__(name: str) -> object:
    # Loaded on first use, so that `evidence --help` need not import NumPy and SQLAlchemy.
    if name in _MODULES:
        return getattr(import_module(f"evidence.ledger.{_MODULES[name]}"), name)
    raise AttributeError(f"module 'evidence' has no attribute '{name}'")
