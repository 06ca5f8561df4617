"""A lab's ledger of studies, likelihood ratios and cumulative replication evidence.

`Ledger`, the errors and every result type can be imported from here.
"""

from collections.abc import Iterator
from importlib import import_module
from typing import TYPE_CHECKING

from evidence.version import __version__ as __version__

if TYPE_CHECKING:
    from evidence.errors import *
    from evidence.ledger import Ledger as Ledger
    from evidence.records.anova import *
    from evidence.records.attrition import *
    from evidence.records.contents import *
    from evidence.records.history import *
    from evidence.records.meta import *
    from evidence.records.plan import *
    from evidence.records.protocol import *
    from evidence.records.replication import *
    from evidence.records.report import *
    from evidence.records.results import *
    from evidence.records.since import *
    from evidence.records.sites import *
    from evidence.records.transfers import *
    from evidence.records.upkeep import *

_RECORDS = "report results contents meta plan replication history transfers upkeep anova sites"
_RECORDS += " protocol attrition since"
_MODULES = ["errors", "ledger", *(f"records.{name}" for name in _RECORDS.split())]


def _classes() -> Iterator[tuple[str, type]]:
    for module in (import_module(f"evidence.{name}") for name in _MODULES):
        for name, value in vars(module).items():
            if isinstance(value, type) and value.__module__ == module.__name__:
                yield name, value


def __dir__() -> list[str]:
    return [name for name, _ in _classes()]


def __getattr__(name: str) -> object:
    # Loaded on first use, so that `evidence --help` need not import NumPy and SQLAlchemy.
    if name == "__all__":
        return __dir__()
    for known, value in _classes() if name[0].isupper() else ():
        if known == name:
            return value
    raise AttributeError(f"module 'evidence' has no attribute '{name}'")
