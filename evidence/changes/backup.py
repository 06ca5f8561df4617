"""`backup` and `copy`: a whole ledger, with its history, in another place."""

from datetime import datetime
from pathlib import Path

from evidence.records.upkeep import Copied
from evidence.store.access import Store
from evidence.store.database import Database, Location


def backup(store: Store, to: Location | None) -> Copied:
    """Copy the ledger to a new SQLite file, safely while others write."""
    path = store.database.backend.path
    if to is None or _is_folder(Database(to).name):
        folder = path.parent if to is None else Path(to).expanduser()
        stem = f"{path.stem}-{datetime.now():%Y%m%d-%H%M%S}"
        names = (f"{stem}{f'-{count}' * (count > 1)}.db" for count in range(1, 1000))
        to = next(folder / name for name in names if not (folder / name).exists())
    return copy(store, to)


def copy(store: Store, to: Location) -> Copied:
    """Copy the ledger with its history to a new SQLite file or an empty PostgreSQL database."""
    target = Database(to)
    return Copied(store.location, target.name, *store.database.copy_to(target))


def _is_folder(name: str) -> bool:
    return name.endswith(("/", "\\")) or Path(name).expanduser().is_dir()
