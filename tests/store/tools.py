"""What the store's tests share."""

import math
import multiprocessing
import os
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

LEDGERS = Path(__file__).parent / "ledgers"
NOBODY = 65534
MEANS = {"n1": 20, "mean1": 5.0, "sd1": 2.0, "n2": 20, "mean2": 4.0, "sd2": 2.0}
TABLE = {"means": "1, 2, 4", "sds": "1, 1, 1", "ns": "10", "contrast": "-1, 0, 1"}


def t_test(t):
    return {"stat": f"t(38) = {t}", "design": "between"}


def aicc_log_lr(t, n=40):
    """Two groups, straight from Glover & Dixon (2004): k is 2 and 3."""
    penalty = 3 * n / (n - 4) - 2 * n / (n - 3)
    return n / 2 * math.log1p(t**2 / (n - 2)) - penalty


def csv_of(rows, name="rows.csv"):
    """A file of (effect, study, t) rows."""
    lines = [f"{effect},{study},t(38) = {t},between" for effect, study, t in rows]
    Path(name).write_text("\n".join(["effect,study,stat,design", *lines]))
    return name


def sql(db, *statements):
    """Run statements as an outsider would, and give the rows of the last."""
    if str(db).startswith("postgresql"):
        import psycopg

        connection = psycopg.connect(db, autocommit=True)
    else:
        connection = sqlite3.connect(db, isolation_level=None)
    with closing(connection):
        for statement in statements:
            cursor = connection.execute(statement)
        return cursor.fetchall() if cursor.description else []


def tamper(db, table, statement):
    """Change history as someone would who can drop the triggers, and then put them back."""
    if str(db).startswith("postgresql"):
        switch = f"ALTER TABLE {table} %s TRIGGER ALL"
        sql(db, switch % "DISABLE", statement, switch % "ENABLE")
        return
    query = f"SELECT name, sql FROM sqlite_master WHERE type = 'trigger' AND tbl_name = '{table}'"
    triggers = sql(db, query)
    drops = [f"DROP TRIGGER {name}" for name, _ in triggers]
    sql(db, *drops, statement, *(text for _, text in triggers))


def processes():
    """Forking spares each process the half second of imports."""
    if "fork" not in multiprocessing.get_all_start_methods():
        pytest.skip("needs fork")
    return multiprocessing.get_context("fork")


def in_child(work):
    """The result of `work` in a process of its own, or the text of its error; None if it died."""
    context = processes()
    ours, theirs = context.Pipe(duplex=False)

    def run():
        try:
            theirs.send(work())
        except Exception as error:
            theirs.send(f"{type(error).__name__}: {error}")

    child = context.Process(target=run)
    child.start()
    child.join()
    return ours.recv() if ours.poll() else None


def limit_files(size):
    """For this process, a disk that is full once a file has this size."""
    resource = pytest.importorskip("resource")
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    resource.setrlimit(resource.RLIMIT_FSIZE, (size, size))


def become_a_guest():
    """Permissions do not bind the root user, who may be running the tests."""
    if os.getuid() == 0:
        os.setuid(NOBODY)


def files_in(folder="."):
    return {path: path.read_bytes() for path in Path(folder).rglob("*") if path.is_file()}


def figures(ledger, as_of=None):
    """What the lab's report says, apart from its wording and the numbers of its results."""
    return {
        report.effect: {
            **{name: getattr(report, name) for name in ("samples", "results", "log_lr", "log_bf")},
            **{name: getattr(report, name) for name in ("planned", "abandoned", "retracted")},
            "estimate": report.pooled and report.pooled.estimate,
        }
        for report in ledger.report(as_of=as_of).effects
    }


def assert_same_figures(found, expected):
    assert found.keys() == expected.keys()
    for effect, each in expected.items():
        close = {name: v and pytest.approx(v, rel=1e-5, abs=1e-7) for name, v in each.items()}
        assert found[effect] == close, effect


def changes(entry):
    return [(each.kind, each.event, each.field, each.before, each.after) for each in entry.changes]
