"""Folders in which a copy is made before it gets its name."""

import shutil
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryDirectory

_PREFIX, _SUFFIX = ".evidence-", ".partial"


@contextmanager
def folder_in(parent: Path) -> Iterator[Path]:
    """An empty folder that lasts as long as the block. Any that a kill left there are removed."""
    for left in parent.glob(f"{_PREFIX}*{_SUFFIX}/draft"):
        with suppress(sqlite3.Error):
            _lock(left.parent).close()
            shutil.rmtree(left.parent, ignore_errors=True)
    with (
        TemporaryDirectory(_SUFFIX, _PREFIX, parent, ignore_cleanup_errors=True) as folder,
        closing(_lock(Path(folder))),
    ):
        (draft := Path(folder, "draft")).mkdir()
        yield draft


def _lock(folder: Path) -> sqlite3.Connection:
    """SQLite's lock works on every platform, and ends with the process that holds it."""
    connection = sqlite3.connect(folder / "lock", timeout=0, isolation_level=None)
    try:
        connection.execute("BEGIN EXCLUSIVE")
    except sqlite3.Error:
        connection.close()
        raise
    return connection
