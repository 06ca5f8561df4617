"""A lab's ledger of studies, likelihood ratios and cumulative replication evidence."""

from importlib import import_module
from typing import TYPE_CHECKING

from evidence.errors import EvidenceError, InputError, LedgerError, NotFoundError

if TYPE_CHECKING:
    from evidence.ledger.api import Ledger

__all__ = ["EvidenceError", "InputError", "Ledger", "LedgerError", "NotFoundError"]
__version__ = "0.1.0"


def __getattr__(name: str) -> object:
    # Loaded on first use, so that `evidence --help` need not import NumPy and SQLAlchemy.
    if name == "Ledger":
        return import_module("evidence.ledger.api").Ledger
    raise AttributeError(f"module 'evidence' has no attribute '{name}'")
