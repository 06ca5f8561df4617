"""Undoing an import, and the file drawer."""

import random
import shutil
from pathlib import Path

import pytest

from evidence import InputError, Ledger, NotFoundError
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


FIVE = [("e", f"S{n}", n) for n in range(1, 6)]
SIX = [*FIVE, ("e", "S6", 6)]


@pytest.mark.parametrize(("first", "second"), [(FIVE, SIX), (SIX, FIVE)])
def test_what_was_imported_again_stays(lab, first, second):
    lab.import_(csv_of(first))
    lab.import_(csv_of(second))
    assert lab.import_(csv_of(second)).entry is None
    assert "Kept 5 results given again in entry 2." in lab.undo(1, reason="r").remarks
    assert lab.report("e").samples == len(second)
    lab.undo(2, reason="r")
    assert lab.claims() == {}


def test_what_was_logged_again_stays(imported):
    assert not imported.log("new", study="C", **t_test(3)).added
    imported.log("new", study="C", **t_test(3))
    assert imported.provenance().entry == 3
    imported.undo(2, reason="r")
    assert [each.study for each in imported.list().results] == ["C", "A"]


@pytest.mark.parametrize("merger", [0, 1])
def test_an_undo_in_one_copy_spares_what_the_other_imported_again(ledger, merger):
    ledger.import_(csv_of(FIVE))
    shutil.copy("evidence.db", "theirs.db")
    sides = ledger, Ledger("theirs.db")
    sides[0].import_(csv_of(SIX))
    sides[1].undo(1, reason="r")
    sides[merger].merge(sides[1 - merger].location)
    assert sides[merger].report("e").samples == 6
    assert sides[merger].check().problems == ()


def test_a_merged_import_keeps_what_it_repeated(ledger):
    ledger.import_(csv_of(FIVE))
    shutil.copy("evidence.db", "theirs.db")
    Ledger("theirs.db").import_(csv_of(SIX))
    ledger.merge("theirs.db")
    ledger.undo(1, reason="r")
    assert ledger.report("e").samples == 6


def overlapping_file(chance, number):
    """Some of four studies, with one of two t values and some of their details. Its own row too."""
    lines = ["effect,study,stat,design,date,notes,dose"]
    for at in [*chance.sample(range(4), chance.randint(1, 4)), 10 + number]:
        details = ([f"200{at % 10}", ""], ["a", "b", ""], ["low", "high", ""])
        stat = f"t(38) = {at + 1}.{chance.choice('15')}"
        row = [
            chance.choice("ef"),
            f"Lin {2000 + at}",
            stat,
            "between",
            *map(chance.choice, details),
        ]
        lines.append(",".join(row))
    Path(name := f"file{number}.csv").write_text("\n".join(lines))
    return name


def contents(db):
    columns = "e.name, s.name, s.date, r.input, r.notes, r.moderators"
    joins = "JOIN current_effects e ON e.id = effect_id JOIN current_studies s ON s.id = study_id"
    queries = [f"SELECT name FROM current_{table}" for table in ("effects", "studies", "samples")]
    queries.append(f"SELECT {columns} FROM current_results r {joins}")
    return [sorted(sql(db, query), key=str) for query in queries]


@pytest.mark.parametrize("seed", range(12))
def test_undo_gives_the_ledger_that_the_other_imports_alone_would(ledger, seed):
    chance, standing = random.Random(seed), {}
    for step in range(8):
        if step < 2 or not standing or chance.random() < 0.5:
            file = overlapping_file(chance, step)
            standing[ledger.import_(file, update=True).entry] = file
            continue
        del standing[(entry := chance.choice(list(standing)))]
        ledger.undo(entry, reason="r")
        (expected := Ledger(f"expected{step}.db")).init()
        for file in standing.values():
            expected.import_(file, update=True)
        assert contents("evidence.db") == contents(expected.location)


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
