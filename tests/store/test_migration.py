"""Ledgers of every revision, and the way from an older one, tried with a made-up next revision."""

import json
import math
import os
import shutil
from pathlib import Path

import pytest

from evidence import Ledger, LedgerError
from evidence.records.resources import shipped_folder
from evidence.store import migrate, schema
from evidence.store.database import Database
from tests.store.tools import (
    LEDGERS,
    MEANS,
    aicc_log_lr,
    assert_same_figures,
    csv_of,
    figures,
    files_in,
    in_child,
    processes,
    sql,
    tamper,
)

REAL = migrate.REVISIONS
# Each release adds a ledger of its format.
RELEASED = sorted(path.stem for path in LEDGERS.glob("*.db"))
# It rebuilds the table that all others refer to: the case that has lost rows in other projects.
NEXT = f'''
import os, signal
import sqlalchemy as sa
from alembic import op

revision, down_revision = "9001", "{REAL[-1]}"

def upgrade():
    triggers = []
    if sqlite := op.get_bind().dialect.name == "sqlite":
        query = "SELECT type, name, sql FROM sqlite_master WHERE type IN ('trigger', 'view')"
        triggers = op.get_bind().exec_driver_sql(query).all()
        op.execute("PRAGMA cache_size = 1")  # so that changed pages reach the file at once
    for kind, name, _ in triggers:
        op.execute(f"DROP {{kind}} {{name}}")
    with op.batch_alter_table("entries", recreate="always" if sqlite else "auto") as table:
        table.add_column(sa.Column("added_later", sa.Text))
    match os.environ.get("ACCIDENT"):
        case "kill":
            os.kill(os.getpid(), signal.SIGKILL)
        case "error":
            op.execute("SELECT * FROM no_such_table")
        case "loss":
            op.execute("DELETE FROM entries WHERE id = 2")
    for *_, text in triggers:
        op.execute(text)
'''


@pytest.fixture
def next_revision(monkeypatch, tmp_path):
    """Makes this a version of the program that has one more revision."""
    folder = shutil.copytree(shipped_folder("migrations"), tmp_path / "migrations")
    (folder / "versions" / "9001_next.py").write_text(NEXT)
    monkeypatch.setattr(migrate, "shipped_folder", lambda name: folder)
    monkeypatch.setattr(migrate, "REVISIONS", (*REAL, "9001"))


@pytest.fixture
def older(db, request):
    """A ledger of today's format, in a program that has moved on."""
    Ledger(LEDGERS / f"{RELEASED[-1]}.db").copy(db)
    Ledger(db).init()
    for backup in backups():
        backup.unlink()
    request.getfixturevalue("next_revision")
    return db


def revision(db):
    return sql(db, "SELECT version_num FROM alembic_version")[0][0]


def backups():
    return sorted(Path().glob("*.backup"))


def assert_whole(ledger, made_by=RELEASED[-1], every=1):
    given = json.loads((LEDGERS / f"{made_by}.json").read_text())
    for entry in list(given)[::-every]:
        assert_same_figures(figures(ledger, as_of=entry), given[entry])
    # Result 4 is a contrast, whose formula has been corrected since.
    assert all("Run evidence init" in each.message for each in ledger.check().problems)


@pytest.mark.parametrize("made_by", RELEASED)
def test_a_ledger_of_each_revision_gives_the_reports_that_it_gave(made_by, db, lab):
    Ledger(LEDGERS / f"{made_by}.db").copy(db)
    assert_whole(lab, made_by)
    assert {entry.action for entry in lab.history().entries} >= {
        *("log", "import", "undo", "effect", "amend", "retract", "restore"),
        *("register", "abandon", "merge"),
    }


@pytest.mark.parametrize("made_by", RELEASED)
def test_a_ledger_of_each_revision_holds_values_known_by_hand(made_by, ledger):
    Ledger(LEDGERS / f"{made_by}.db").copy(ledger.location)
    assert ledger.report("priming", as_of=1).log_lr == pytest.approx(aicc_log_lr(0.5 * 10**0.5))
    # After the amendments: a difference of 1.1, with SDs of 2.5 and 2. Then Exp 2's primary
    # result, Site A and the merged study; Site B is retracted and Site C undone.
    ts = (1.1 / math.sqrt((2.5**2 + 2**2) / 20), -1.1, 2.2, 1.7)
    priming = ledger.report("priming")
    assert priming.log_lr == pytest.approx(sum(map(aicc_log_lr, ts)))
    assert (priming.samples, priming.planned, priming.abandoned, priming.retracted) == (4, 1, 1, 1)
    assert ledger.report("habit").pooled.estimate == pytest.approx(math.atanh(0.31))
    assert ledger.show(6).estimate == pytest.approx(math.log(12 / 28 / (5 / 35)))
    assert ledger.show(2).moderators == {"dose": 2, "site": "東京"}


def columns_of(db, view):
    with Database(db).unverified() as snapshot:
        return list(snapshot.connection.exec_driver_sql(f"SELECT * FROM {view}").keys())


def test_the_first_format_is_migrated_with_every_hash_guard_and_number(db, lab):
    Ledger(LEDGERS / "0001.db").copy(db)
    hashes = sql(db, "SELECT id, hash FROM entries ORDER BY id")
    pooled = [[e.pooled for e in lab.report(as_of=entry).effects] for entry, _ in hashes]
    lab.init()
    assert revision(db) == REAL[-1]
    assert sql(db, "SELECT id, hash FROM entries ORDER BY id")[:-1] == hashes
    assert (lab.history().entries[-1].action, lab.check().problems) == ("recompute", ())
    assert_whole(lab, "0001")
    assert [[e.pooled for e in lab.report(as_of=entry).effects] for entry, _ in hashes] == pooled
    for name, table in schema.TABLES.items():
        first = table.c.keys()[0]
        for statement in (f"UPDATE {name} SET {first} = {first}", f"DELETE FROM {name}"):
            with pytest.raises(Exception, match="append-only"):
                sql(db, statement)
    with pytest.raises(Exception, match="append-only"):
        sql(db, "INSERT INTO samples VALUES (999, 1, 'active', 'late', 'late')")
    for name in ("effects", "studies", "samples", "results"):
        assert set(columns_of(db, f"current_{name}")) >= set(schema.TABLES[name].c.keys())


def test_the_hash_covers_every_column_added_since_the_first_format(db, lab):
    Ledger(LEDGERS / "0001.db").copy(db)
    lab.init()
    for name, table in schema.TABLES.items():
        first = sql(LEDGERS / "0001.db", f"SELECT name FROM pragma_table_info('{name}')")
        for column in table.c[len(first) :]:
            tamper(db, name, f"UPDATE {name} SET {column.name} = '1'")
            assert not lab.check().ok, column
            tamper(db, name, f"UPDATE {name} SET {column.name} = NULL")
    assert lab.check().ok


def test_ledgers_of_two_formats_merge_either_way(db, lab):
    Ledger(LEDGERS / "0001.db").copy(db)
    newer = Ledger("newer.db")
    newer.log("priming", study="New", **MEANS | {"mean1": 5.5})
    newer.merge(db)
    assert revision(db) == "0001"
    lab.merge("newer.db")
    assert revision(db) == REAL[-1]
    assert_same_figures(figures(lab), figures(newer))
    assert (lab.report("priming").samples, lab.check().ok, newer.check().ok) == (5, True, True)


@pytest.mark.parametrize("step", [Ledger.init, lambda lab: lab.effect("habit", description="d")])
def test_an_older_ledger_is_backed_up_and_then_migrated(older, lab, caplog, step):
    digest = lab.check().hash
    step(lab)
    [backup] = backups()
    assert (revision(older), revision(backup)) == ("9001", REAL[-1])
    assert backup.name in caplog.text
    assert_whole(lab, every=5)
    assert Ledger(backup).check().hash == digest
    assert lab.check(hash=digest).ok
    assert lab.log("new", study="new", **MEANS).added
    assert backups() == [backup]


def test_a_kill_during_migration_leaves_the_older_ledger(older, lab):
    def killed():
        os.environ["ACCIDENT"] = "kill"
        lab.log("new", study="new", **MEANS)
        return "survived"

    assert in_child(killed) is None
    if older == "lab.db":
        assert Path("lab.db-journal").stat().st_size > 0
    assert revision(older) == REAL[-1]
    assert lab.log("new", study="new", **MEANS).added
    assert (revision(older), len(backups())) == ("9001", 1)
    assert_whole(lab, every=5)


@pytest.mark.parametrize("accident", ["error", "loss"])
def test_a_migration_that_fails_or_loses_rows_is_undone(older, lab, accident, monkeypatch):
    monkeypatch.setenv("ACCIDENT", accident)
    with pytest.raises(LedgerError):
        lab.log("new", study="new", **MEANS)
    assert revision(older) == REAL[-1]
    monkeypatch.setattr(migrate, "REVISIONS", REAL)
    assert_whole(lab, every=10)


def test_many_processes_migrate_it_once(older, lab):
    writers = [
        processes().Process(target=lab.log, args=["new"], kwargs={"study": f"s{n}", "lr": n + 2})
        for n in range(4)
    ]
    for writer in writers:
        writer.start()
    for writer in writers:
        writer.join()
    assert (lab.report("new").samples, len(backups())) == (4, 1)


READING = (
    *("report", "report priming", "list", "show 1", "effect priming", "history", "drawer"),
    *("combine priming", "meta priming", "replicate priming --prior-d 0.5", "export", "check"),
    *("report priming --as-of 5", "import rows.csv --dry-run", "merge other.db --dry-run"),
)


def test_reading_leaves_a_ledger_of_the_first_format_as_it_is(db, next_revision, run):
    Ledger(LEDGERS / "0001.db").copy(db)
    Ledger("other.db").import_(csv_of([("e", "s", 1)]))
    before = files_in()
    for command in READING:
        assert run(command, "--db", db)
    assert (revision(db), files_in()) == ("0001", before)


def test_what_an_older_format_lacks_is_read_as_empty(db, lab, monkeypatch):
    lab.log("e", study="s", **MEANS)
    expected = (lab.report(steps=True), lab.list(), lab.history(), lab.check())
    sql(
        db,
        "DROP VIEW current_results",
        "DROP TABLE origins",
        "ALTER TABLE results DROP COLUMN role",
        "ALTER TABLE entries DROP COLUMN undoes",
    )
    monkeypatch.setattr(migrate, "REVISIONS", (*REAL, "9001"))
    assert (lab.report(steps=True), lab.list(), lab.history(), lab.check()) == expected


def test_check_backup_and_merge_leave_an_older_ledger_as_it_is(older, lab):
    assert lab.check().ok
    lab.backup("saved.db")
    ours = Ledger("ours.db")
    ours.init()
    ours.merge(older)
    assert (revision(older), revision("saved.db"), backups()) == (REAL[-1], REAL[-1], [])
    assert ours.report("priming").samples == 4


@pytest.mark.parametrize("db", ["lab.db"])
def test_an_older_ledger_that_is_read_only_can_be_read(older, lab, monkeypatch):
    # Permissions do not bind the root user, who may be running the tests.
    monkeypatch.setattr("sqlite3.connect", _read_only(Path(older).absolute()))
    assert_whole(lab, every=20)
    with pytest.raises(LedgerError, match="read-only"):
        lab.log("new", study="new", **MEANS)
    assert (revision(older), backups()) == (REAL[-1], [])


def _read_only(path):
    from sqlite3 import connect

    def opened(name, **options):
        return connect(
            str(name).replace(f"{path.as_uri()}?mode=rw", f"{path.as_uri()}?mode=ro"), **options
        )

    return opened


def test_a_newer_ledger_is_refused_with_advice(db, lab):
    lab.log("e", study="s", **MEANS)
    sql(db, "UPDATE alembic_version SET version_num = '9001'")
    for use in (lab.report, lab.check, lab.init, lambda: lab.log("e", study="t", lr=2)):
        with pytest.raises(LedgerError, match=r"newer version.*pip install --upgrade"):
            use()
    assert sql(db, "SELECT count(*) FROM entries") == [(1,)]
