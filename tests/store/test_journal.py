"""A `-journal` file beside the ledger: from a killed writer, or delivered late by a sync."""

import os
import shutil
import signal
import tempfile
from pathlib import Path

import pytest

from evidence import Ledger, LedgerError
from tests.store.tools import (
    MEANS,
    become_a_guest,
    csv_of,
    files_in,
    in_child,
    limit_files,
    processes,
)

FILE, JOURNAL = Path("evidence.db"), Path("evidence.db-journal")


@pytest.fixture
def killed(ledger):
    """One result, and an import of 600 that died part of the way through its commit."""
    ledger.log("e", study="s", **MEANS)
    before = FILE.read_bytes()
    rows = csv_of([("e", f"s{n}", n / 100) for n in range(600)])

    def write():
        signal.signal(signal.SIGXFSZ, signal.SIG_DFL)  # which is fatal
        limit_files(len(before) + 20_000)
        return ledger.import_(rows)

    assert in_child(write) is None
    assert FILE.read_bytes() != before
    return before


@pytest.fixture(params=["killed", "synced", "synced later"])
def results(request, ledger, killed):
    """How many results the ledger rightly has, in each way that it can come by a journal."""
    if request.param == "killed":
        return 1
    journal = JOURNAL.read_bytes()
    JOURNAL.unlink()
    FILE.write_bytes(killed)
    ledger.import_("rows.csv")
    if later := request.param == "synced later":
        ledger.log("e", study="later", lr=2)
    JOURNAL.write_bytes(journal)
    return 601 + later


def test_reading_gives_the_last_whole_state_and_changes_nothing(ledger, results, tmp_path_factory):
    before = files_in()
    assert ledger.report("e").results == len(ledger.list().results) == results
    checked = ledger.check()
    assert (checked.ok, checked.results) == (True, results)
    assert "-journal" in checked.problems[-1].message
    copy = Ledger(ledger.backup(tmp_path_factory.mktemp("saved")).copy)
    assert copy.report("e").results == results
    copy.log("f", study="theirs", lr=2)
    assert ledger.merge(copy.location, dry_run=True).results == 1
    assert files_in() == before


def test_a_write_saves_both_files_and_goes_on_from_that_state(ledger, results, caplog):
    both = [FILE.read_bytes(), JOURNAL.read_bytes()]
    ledger.log("e", study="next", lr=3)
    [kept] = Path().glob("evidence.db.*.interrupted")
    assert kept.name in caplog.text
    assert [path.read_bytes() for path in sorted(kept.iterdir())] == both
    assert not JOURNAL.exists()
    checked = ledger.check()
    assert (checked.ok, checked.results) == (True, results + 1)


def test_writers_who_find_it_together_lose_nothing(ledger, results):
    writers = [
        processes().Process(target=ledger.log, args=["f"], kwargs={"study": f"w{n}", "lr": n + 2})
        for n in range(4)
    ]
    for writer in writers:
        writer.start()
    for writer in writers:
        writer.join()
    checked = ledger.check()
    assert (checked.ok, checked.results) == (True, results + 4)


def test_init_settles_it_without_an_entry(ledger, killed):
    ledger.init()
    assert (FILE.read_bytes(), JOURNAL.exists()) == (killed, False)


def test_the_journal_is_found_through_a_link(killed):
    Path("link.db").symlink_to(FILE)
    assert Ledger("link.db").log("e", study="next", lr=3).after.results == 2


def test_nothing_is_rolled_back_if_it_cannot_be_saved(ledger, killed, monkeypatch):
    def full(_):
        raise OSError(28, "No space left on device")

    before = files_in()
    monkeypatch.setattr(os, "fsync", full)
    with pytest.raises(LedgerError, match=r"No space.*do not delete the journal"):
        ledger.log("e", study="next", lr=3)
    assert files_in() == before


def test_someone_who_cannot_write_can_read_it(ledger, results):
    ledger.report("e")  # loads what another user could not
    with tempfile.TemporaryDirectory() as share:
        for path in (FILE, JOURNAL):
            Path(shutil.copy(path, share)).chmod(0o444)
        Path(share).chmod(0o555)

        def read():
            become_a_guest()
            return Ledger(Path(share, FILE)).report("e").results

        assert in_child(read) == results
