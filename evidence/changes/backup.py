"""`backup` and `copy`: a whole ledger, with its history, in another place."""

from datetime import datetime

from evidence.records.paths import path_of
from evidence.records.upkeep import Copied
from evidence.store.access import Store
from evidence.store.database import Database, Location


def backup(store: Store, to: Location | None) -> Copied:
    """Copy the ledger to a new SQLite file, safely while others write."""
    path = store.database.backend.path
    if to is None or _is_folder(Database(to).name):
        folder = path.parent if to is None else path_of(to)
        stem = f"{path.stem}-{datetime.now():%Y%m%d-%H%M%S}"
        spares = (str(folder / f"{stem}-{count}.db") for count in range(2, 1000))
        first = Database(folder / f"{stem}.db")
        return Copied(store.location, *store.database.copy_to(first, spares))
    return copy(store, to)


def copy(store: Store, to: Location) -> Copied:
    """Copy the ledger with its history to a new SQLite file or an empty PostgreSQL database."""
    return Copied(store.location, *store.database.copy_to(Database(to)))


def _is_folder(name: str) -> bool:
    return name.endswith(("/", "\\")) or path_of(name).is_dir()
