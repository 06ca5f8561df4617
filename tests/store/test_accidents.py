"""Many writers, kills, full disks, read-only files, and files that are not ledgers."""

import random
import shutil
import signal
import sqlite3
import tempfile
import threading
import time
from collections import Counter
from contextlib import closing
from pathlib import Path

import pytest

from evidence import Ledger, LedgerError
from evidence.store import integrity, sqlite, verify
from evidence.web.app import create_app
from evidence.web.settings import Settings
from tests.store.tools import (
    MEANS,
    become_a_guest,
    csv_of,
    in_child,
    limit_files,
    processes,
    sql,
    t_test,
    tamper,
)


@pytest.fixture(autouse=True)
def _imported(_own_folder):
    """Load what the forked processes will need, so that they spend their time writing."""
    warm = Ledger("warm.db")
    warm.import_(csv_of([("e", "s", 1)]))
    warm.amend(1, notes="n", reason="r")
    warm.backup("warm-copy.db")


def test_8_processes_make_400_writes_to_a_ledger_that_does_not_exist_yet(db, lab):
    context = processes()
    start, creators = context.Barrier(8), context.Value("i", 0)

    def write(writer):
        mine = Ledger(db, author=f"writer {writer}")
        start.wait()
        for n in range(50):
            logged = mine.log(
                f"effect {n % 25}", study=f"study {writer}-{n}", lr=2 + writer + n / 64
            )
            with creators.get_lock():
                creators.value += bool(logged.created_ledger)

    writers = [context.Process(target=write, args=[n]) for n in range(8)]
    for each in writers:
        each.start()
    for each in writers:
        each.join()
    assert [each.exitcode for each in writers] == [0] * 8
    assert creators.value == 1
    studies = [result.study for result in lab.list().results]
    assert sorted(studies) == sorted(f"study {w}-{n}" for w in range(8) for n in range(50))
    assert [report.samples for report in lab.report().effects] == [16] * 25
    assert set(Counter(entry.author for entry in lab.history().entries).values()) == {50}
    assert lab.check().ok


def test_readers_and_backups_see_whole_changes_only(lab):
    lab.init()

    def write():
        for batch in range(12):
            lab.import_(csv_of([("e", f"{batch}-{n}", batch + n / 100) for n in range(100)]))

    writer = processes().Process(target=write)
    writer.start()
    seen = set()
    while writer.is_alive():
        copied = lab.backup()
        assert sql(copied.copy, "SELECT count(*) FROM current_results") == [(100 * copied.entry,)]
        seen.add(len(lab.list().results))
        time.sleep(0.01)
    assert writer.exitcode == 0
    assert seen <= set(range(0, 1201, 100))
    assert Ledger(copied.copy).check().ok


def test_threads_can_share_one_ledger(lab):
    threads = [
        threading.Thread(target=lab.log, args=["e"], kwargs={"study": f"s{n}", "lr": n + 2})
        for n in range(6)
    ]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()
    assert lab.report("e").samples == 6


def test_50_kills_lose_nothing_and_leave_nothing_half_written(db, lab):
    context, chance = processes(), random.Random(5)
    size = {"log": 1, "import": 40}

    def write(life, done):
        for n in range(10_000):
            if (life + n) % 2:
                name = f"log {life}-{n}"
                lab.log(name, study=name, **t_test(n))
            else:
                name = f"import {life}-{n}"
                lab.import_(csv_of([(name, f"{name}-{k}", k) for k in range(size["import"])]))
            done.send(name)

    promised = set()
    for life in range(50):
        ours, theirs = context.Pipe(duplex=False)
        writer = context.Process(target=write, args=[life, theirs])
        writer.start()
        # The first few die while the ledger is being made; the rest at any point of a write.
        if life >= 5:
            assert ours.poll(60)
        time.sleep(chance.uniform(0, 0.06))
        writer.kill()
        writer.join()
        assert writer.exitcode == -signal.SIGKILL
        while ours.poll():
            promised.add(ours.recv())

    held = Counter(result.effect for result in lab.list().results)
    assert len(promised) >= 45
    assert promised <= held.keys()
    assert all(count == size[name.split()[0]] for name, count in held.items())
    checked = lab.check()
    assert (checked.problems, checked.entries) == ((), len(held))
    assert len(lab.report().effects) == len(held)


@pytest.mark.parametrize("room", [-100_000, 0, 50_000])
def test_a_full_disk_leaves_the_ledger_as_it_was(ledger, room):
    ledger.log("e", study="s", **MEANS)
    before = Path("evidence.db").read_bytes()
    rows = csv_of([("e", f"s{n}", n / 100) for n in range(500)])

    def write():
        limit_files(max(len(before) + room, 1000))
        ledger.import_(rows)

    message = in_child(write)
    assert message.startswith("LedgerError")
    assert "full" in message
    assert ledger.check().ok
    ledger.init()
    assert Path("evidence.db").read_bytes() == before


def test_a_backup_that_does_not_fit_leaves_no_file(sample):
    Path("saved").mkdir()

    def save():
        limit_files(10_000)
        sample.backup("saved/copy.db")

    assert "saved/copy.db" in in_child(save)
    assert list(Path("saved").iterdir()) == []


@pytest.mark.parametrize(("file", "folder"), [(0o444, 0o555), (0o444, 0o777), (0o666, 0o555)])
def test_a_read_only_ledger_can_be_read_and_not_written(sample, file, folder):
    sample.check(), sample.history(), sample.report()  # loads what another user could not
    with tempfile.TemporaryDirectory() as share:
        path = Path(shutil.copy("evidence.db", share))
        path.chmod(file)
        Path(share).chmod(folder)

        def as_a_guest(use):
            become_a_guest()
            return use(Ledger(path))

        def read(shared):
            return shared.report("brain-image").samples, shared.check().ok

        assert in_child(lambda: as_a_guest(read)) == (12, True)
        refusal = in_child(lambda: as_a_guest(lambda shared: shared.log("e", study="s", lr=2)))
        assert refusal.startswith("LedgerError")
        assert "read-only" in refusal
        assert path.read_bytes() == Path("evidence.db").read_bytes()


@pytest.fixture
def large(sample, monkeypatch):
    """The sample, taken for a ledger that is too large to verify whenever it is read."""
    monkeypatch.setattr(verify, "ALWAYS_VERIFIED", 0)


def _other_database(path):
    sql(path, "CREATE TABLE entries (id)", "INSERT INTO entries VALUES (1)")


def _spoilt(change):
    def spoil(path):
        path.write_bytes(change(Path("evidence.db").read_bytes()))

    return spoil


def _page_of(table):
    def spoil(path):
        [(page,)] = sql("evidence.db", f"SELECT rootpage FROM sqlite_master WHERE name = '{table}'")
        start = (page - 1) * 4096
        _spoilt(lambda data: data[:start] + b"\xff" * 4096 + data[start + 4096 :])(path)

    return spoil


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda path: path.write_text("effect,study\n" * 100), "not an evidence ledger"),
        (lambda path: path.write_text("\n"), "not an evidence ledger"),
        (lambda path: path.write_text("ab"), "not an evidence ledger"),
        (_other_database, "not an evidence ledger"),
        (_spoilt(lambda data: bytes(100) + data[100:]), "not an evidence ledger"),
        (_spoilt(lambda data: data[: len(data) // 2]), "damaged"),
        (
            _spoilt(
                lambda data: data.replace(b"CREATE TABLE results", b"CREATE \xff" * 2 + b"four")
            ),
            "damaged",
        ),
        (_page_of("results"), "damaged"),
    ],
)
def test_what_is_not_a_sound_ledger_gets_a_plain_message_and_is_left_alone(sample, make, message):
    path = Path("other.db")
    make(path)
    before, other = path.read_bytes(), Ledger(path)
    for use in (
        other.report,
        other.backup,
        lambda: other.log("e", study="s", lr=2),
        lambda: other.import_(csv_of([("e", "s", 1)])),
        lambda: sample.merge(path),
    ):
        with pytest.raises(LedgerError, match=message):
            use()
    assert path.read_bytes() == before


def test_damage_that_a_write_would_not_touch_still_stops_it(sample, large):
    _page_of("origins")(Path("evidence.db"))
    with pytest.raises(LedgerError, match="damaged"):
        sample.log("e", study="s", lr=2)
    assert sample.report("brain-image").samples == 12
    assert {problem.place for problem in sample.check().problems} == {"database"}


@pytest.mark.parametrize(
    "spoil",
    [
        _page_of("origins"),
        _page_of("ix_registrations_study_id"),
        _spoilt(lambda data: data[:-100]),
        _spoilt(lambda data: data[:-4096]),
        _spoilt(lambda data: data[: -5 * 4096] + bytes(3 * 4096) + data[-2 * 4096 :]),
    ],
)
def test_a_ledger_too_large_to_check_whole_is_probed(sample, large, monkeypatch, spoil):
    monkeypatch.setattr(integrity, "_ALWAYS_CHECKED_BYTES", 0)
    sample.log("e", study="s", lr=2)
    spoil(path := Path("evidence.db"))
    before = path.read_bytes()
    with pytest.raises(LedgerError, match="damaged"):
        sample.effect("e", description="touches next to nothing")
    assert path.read_bytes() == before


def test_a_damaged_index_does_not_let_a_result_in_twice(ledger):
    ledger.log("e", study="Zebra", **MEANS)
    [(page,)] = sql(
        "evidence.db", "SELECT rootpage FROM sqlite_master WHERE name = 'ix_studies_name_key'"
    )
    data, start = Path("evidence.db").read_bytes(), (page - 1) * 4096
    Path("evidence.db").write_bytes(data[:start] + data[start:].replace(b"zebra", b"zebrb", 1))
    with pytest.raises(LedgerError, match="damaged"):
        ledger.log("e", study="Zebra", **MEANS)


@pytest.mark.parametrize(
    ("spoilt", "method"), [("input = '{'", "history"), ("estimate = 'x'", "report")]
)
def test_a_spoilt_value_gets_a_plain_message(sample, large, spoilt, method):
    tamper("evidence.db", "results", f"UPDATE results SET {spoilt} WHERE id = 1")
    with pytest.raises(LedgerError, match="evidence check says where"):
        getattr(sample, method)()


@pytest.mark.parametrize(
    ("table", "spoilt", "command"),
    [
        ("entries", "at = 'x'", "history"),
        ("results", "metric = 'x'", "list"),
        ("results", "log_lr_aicc = -1e999", "list"),
        ("results", "outcome = x'ff'", "list --json"),
        ("results", "metric = 'x'", "show 1"),
        ("results", "n = 'x'", "meta brain-image"),
    ],
)
def test_so_does_one_that_is_met_after_the_reading(large, run, table, spoilt, command):
    tamper("evidence.db", table, f"UPDATE {table} SET {spoilt} WHERE id = 1")
    assert "evidence check says where" in run.error(command)


def test_so_does_one_on_a_page(large):
    tamper("evidence.db", "entries", "UPDATE entries SET at = 'x' WHERE id = 1")
    page = create_app(Settings(db="evidence.db")).test_client().get("/entry/1")
    assert (page.status_code, "evidence check says where" in page.text) == (503, True)


def test_a_bug_is_not_blamed_on_a_sound_ledger(sample, run, monkeypatch):
    monkeypatch.setattr("evidence.report.views.history.local_time", int)
    with pytest.raises(ValueError, match="invalid literal"):
        run("history")
    assert create_app(Settings(db="evidence.db")).test_client().get("/entry/1").status_code == 500


def test_a_reading_command_creates_nothing(db, lab):
    for use in (lab.report, lab.history, lab.check, lab.backup, lab.drawer):
        with pytest.raises(LedgerError, match="no ledger"):
            use()
    assert not list(Path().glob("lab*"))


def test_a_folder_and_a_missing_folder_are_named(tmp_path):
    with pytest.raises(LedgerError, match="not a file"):
        Ledger(tmp_path).init()
    with pytest.raises(LedgerError, match="folder is missing"):
        Ledger("nowhere/lab.db").init()


def test_a_lock_that_is_never_released_gets_a_message(sample, monkeypatch):
    monkeypatch.setattr(sqlite, "LOCK_WAIT_SECONDS", 0)
    with closing(sqlite3.connect("evidence.db")) as other:
        other.execute("BEGIN IMMEDIATE")
        assert sample.report("brain-image").samples == 12
        with pytest.raises(LedgerError, match="locked"):
            sample.log("e", study="s", lr=2)
