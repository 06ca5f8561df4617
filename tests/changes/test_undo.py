"""Undoing an import, and the file drawer."""

import pytest

from evidence import InputError, NotFoundError
from tests.store.tools import TABLE, csv_of, figures, sql, t_test

ROWS = [("old", "B", 2), ("new", "C", 3), ("new", "D", 4)]


@pytest.fixture
def imported(ledger):
    """Entry 1 logs result 1, and entry 2 imports results 2 to 4."""
    ledger.log("old", study="A", **t_test(1))
    ledger.import_(csv_of(ROWS))
    return ledger


def test_an_undone_import_leaves_no_trace_but_in_the_history(db, lab):
    lab.log("old", study="A", **t_test(1))
    lab.import_(csv_of(ROWS))
    assert lab.undo(2, reason="wrong file").entry.undoes == 2
    assert figures(lab) == figures(lab, as_of=1)
    for view in ("effects", "studies", "samples", "results"):
        assert sql(db, f"SELECT count(*) FROM current_{view}") == [(1,)]
    assert "Entry 3 undid it" in lab.undo(2, reason="again").remarks[0]
    assert lab.import_(csv_of(ROWS)).added == 3
    assert figures(lab) == figures(lab, as_of=2)
    assert lab.undo(2, reason="again").entry is None
    assert lab.check().problems == ()


def test_what_an_import_updated_goes_back(ledger, tmp_path):
    ledger.log("e", study="A", **TABLE)
    before = ledger.show(1)
    rows = tmp_path / "update.csv"
    rows.write_text("effect,study,stat,design,date,lab\ne,A,t(38) = 2,between,2020,X\n")
    ledger.import_(rows, update=True)
    ledger.amend("A", lab="Y", reason="later work")
    ledger.undo(2, reason="r")
    after = ledger.show(1)
    assert (after.input, after.conditions) == (before.input, before.conditions)
    assert (after.date, after.lab) == (None, "Y")
    assert ledger.undo(2, reason="again").entry is None


def test_later_work_keeps_what_it_rests_on(imported):
    imported.log("new", study="E", sample="D", **t_test(5))
    imported.register("old", study="C")
    imported.amend("B", citation="added by hand", reason="r")
    remarks = imported.undo(2, reason="r").remarks
    assert remarks == (
        'Kept 1 effect on which later work rests: "new".',
        'Kept 2 studies on which later work rests: "B" and "C".',
    )
    assert [(each.study, each.sample) for each in imported.list().results] == [
        ("E", "D"),
        ("A", "A"),
    ]
    assert imported.report("old").planned == 1
    assert imported.check().problems == ()


@pytest.mark.parametrize(("changed", "left"), [("keep", ["C", "A"]), ("undo", ["A"])])
def test_results_changed_since_need_a_decision(imported, changed, left, run):
    imported.amend(3, stat="t(38) = 3.3", reason="r")
    assert "3 (entry 3)" in run.error("undo 2 --reason r")
    assert len(imported.list().results) == 4
    run(f"undo 2 --reason r --changed {changed}")
    assert [each.study for each in imported.list().results] == left


def test_imports_can_be_undone_last_first(imported):
    imported.import_(csv_of([("new", "C", 9), ("new", "E", 1)]), update=True)
    imported.undo(3, reason="r")
    imported.undo(2, reason="r")
    assert figures(imported) == figures(imported, as_of=1)


def test_only_an_import_can_be_undone(imported):
    with pytest.raises(InputError, match="only an import"):
        imported.undo(1, reason="r")
    with pytest.raises(NotFoundError, match="the last is 2"):
        imported.undo(3, reason="r")


def drawer(ledger, **when):
    report = ledger.report("e", **when)
    statuses = [each.status for each in ledger.drawer("e", **when).studies]
    assert (report.planned, report.abandoned) == tuple(
        map(statuses.count, ("planned", "abandoned"))
    )
    return statuses


def test_a_planned_study_is_completed_or_abandoned(lab):
    for study in "ABC":
        lab.register("e", study=study, planned_n=40, preregistered=True)
    assert drawer(lab) == ["planned"] * 3
    assert lab.log("e", study="A", **t_test(1)).preregistered
    lab.log("another", study="C", **t_test(2))
    lab.abandon("e", study="B", reason="no funding")
    assert drawer(lab) == ["completed", "abandoned", "planned"]
    assert lab.drawer().studies[1].reason == "no funding"
    assert drawer(lab, as_of=2) == ["planned"] * 2
    lab.register("e", study="B", planned_n=60)
    assert drawer(lab) == ["completed", "planned", "planned"]
    assert lab.drawer().studies[1].planned_n == 60


def test_the_drawer_follows_retracting_and_undoing(ledger):
    ledger.register("e", study="A")
    ledger.register("e", study="B")
    entry = ledger.import_(csv_of([("e", "A", 1)])).entry
    ledger.retract("B", reason="registered by mistake")
    assert drawer(ledger) == ["completed", "retracted"]
    ledger.undo(entry, reason="r")
    ledger.restore("B", reason="r")
    assert drawer(ledger) == ["planned", "planned"]
    ledger.log("e", study="A", **t_test(1))
    ledger.retract(2, reason="r")
    assert (drawer(ledger), ledger.report("e").retracted) == (["completed", "planned"], 1)


def test_what_cannot_be_registered_or_abandoned(imported, run):
    assert "too late" in run.error("register old --study A")
    assert "cannot be abandoned" in run.error("abandon old --study A --reason r")
    assert "not registered" in run.error("abandon new --study A --reason r")
    assert "--planned-n" in run.error("register old --study P --planned-n 2.5")
    run("register old --study P --lab X")
    assert "already has --lab" in run.error("register new --study P --lab Y")
    assert "Nothing was changed" in run("register old --study P")
    run("abandon old --study P --reason 'too few signed up'")
    assert "abandoned: too few signed up" in run("drawer")
    assert "abandoned" in run("report old")
