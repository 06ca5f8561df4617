"""Backups: their names, and what they leave behind."""

import os
import signal
import subprocess
import sys
from datetime import datetime
from pathlib import Path

import pytest

from evidence import Ledger, LedgerError
from evidence.store import drafts
from evidence.store.sqlite import SqliteFile
from tests.store.tools import in_child, sql


def test_backups_get_names_of_their_own(sample, run):
    Path("evidence.db").chmod(0o640)
    Path("saved").mkdir()
    copies = [Path(run.json(line)["copy"]) for line in ("backup", "backup", "backup saved")]
    assert len(set(copies)) == 3
    assert [copy.absolute().parent for copy in copies] == [
        Path.cwd(),
        Path.cwd(),
        Path.cwd() / "saved",
    ]
    assert {copy.stat().st_mode & 0o777 for copy in copies} == {0o640}
    assert Ledger(copies[0]).report(steps=True) == sample.report(steps=True)
    assert "No such file" in run.error("backup nowhere/copy.db")
    assert "No such file" in run.error("backup nowhere/")


def test_a_copy_is_not_put_beside_another_ledgers_journal(sample):
    Path("lab.db-journal").write_bytes(b"pages of the old ledger")
    with pytest.raises(LedgerError, match="earlier ledger"):
        sample.copy("lab.db")


def test_two_backups_at_one_moment_get_a_name_each(sample, monkeypatch):
    class Stopped:
        now = staticmethod(lambda: datetime(2027, 1, 4, 12))

    copy_pages, names = SqliteFile.copy_pages, []

    def overtaken(*given):
        monkeypatch.setattr(SqliteFile, "copy_pages", copy_pages)
        names.append(sample.backup().copy)
        copy_pages(*given)

    monkeypatch.setattr("evidence.changes.backup.datetime", Stopped)
    monkeypatch.setattr(SqliteFile, "copy_pages", overtaken)
    names.append(sample.backup().copy)
    assert [Path(name).name for name in names] == [
        "evidence-20270104-120000.db",
        "evidence-20270104-120000-2.db",
    ]
    assert all(Ledger(name).check().ok for name in names)


def test_the_next_backup_clears_away_a_killed_one_but_not_a_running_one(sample):
    def killed():
        Path.touch = lambda *_, **__: os.kill(os.getpid(), signal.SIGKILL)
        return sample.backup("saved/first.db")

    (saved := Path("saved")).mkdir()
    assert in_child(killed) is None
    assert [path.suffix for path in saved.iterdir()] == [".partial"]
    (never_locked := saved / ".evidence-old.partial").mkdir()
    os.utime(never_locked, (0, 0))
    with drafts.folder_in(saved) as running:
        sample.backup("saved/second.db")
        assert running.exists()
    assert [path.name for path in saved.iterdir()] == ["second.db"]


def test_a_backup_is_one_file_even_if_the_ledger_was_put_in_wal_mode(sample):
    assert sql("evidence.db", "PRAGMA journal_mode = WAL") == [("wal",)]
    sample.log("e", study="s", lr=2)
    copy = sample.backup("copy.db").copy
    assert sql(copy, "PRAGMA journal_mode") == [("delete",)]
    assert Ledger(copy).report("e").samples == 1


def test_a_backup_that_is_told_to_stop_leaves_nothing(sample):
    script = (
        "import pathlib, signal; from evidence.cli import main;"
        "pathlib.Path.touch = lambda *_, **__: signal.raise_signal(signal.SIGTERM); main()"
    )
    (saved := Path("saved")).mkdir()
    stopped = subprocess.run([sys.executable, "-c", script, "backup", "saved"], check=False)
    assert (stopped.returncode, list(saved.iterdir())) == (128 + signal.SIGTERM, [])
