"""Folders in which a copy is made before it gets its name."""

import shutil
import sqlite3
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryDirectory

from evidence.store.sqlite import connect

_PREFIX, _SUFFIX = ".evidence-", ".partial"
_STARTING_SECONDS = 60  # far longer than it takes to lock a new folder


@contextmanager
def folder_in(parent: Path) -> Iterator[Path]:
    """An empty folder that lasts as long as the block. Any that a kill left there are removed."""
    for left in parent.glob(f"{_PREFIX}*{_SUFFIX}"):
        with suppress(OSError, sqlite3.Error):
            if (left / "draft").exists() and (left / "lock").exists():
                _lock(left, "rw").close()  # which fails while its owner lives
            elif time.time() - left.stat().st_mtime < _STARTING_SECONDS:
                continue
            shutil.rmtree(left)
    with (
        TemporaryDirectory(_SUFFIX, _PREFIX, parent, ignore_cleanup_errors=True) as folder,
        closing(_lock(Path(folder), "rwc")),
    ):
        (draft := Path(folder, "draft")).mkdir()
        yield draft


def _lock(folder: Path, mode: str) -> sqlite3.Connection:
    """SQLite's lock works on every platform, and ends with the process that holds it."""
    connection = connect(folder.absolute() / "lock", mode)
    try:
        connection.execute("BEGIN EXCLUSIVE")
    except sqlite3.Error:
        connection.close()
        raise
    return connection
