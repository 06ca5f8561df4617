"""A ledger of 0.1.0 with results whose formulas have been corrected since."""

import json
import shutil
from pathlib import Path

import pytest

from evidence import Ledger
from tests.changes.released.make import RESULTS, figures
from tests.store.tools import csv_of

FOLDER = Path(__file__).parent / "released"
REPORTED = json.loads((FOLDER / "0.1.0.json").read_text())
LAST = len(RESULTS)
WRONG = tuple(range(1, 9))


@pytest.fixture
def old():
    return Ledger(shutil.copy(FOLDER / "0.1.0.db", "evidence.db"))


def every(ledger, **scope):
    return {report.effect: figures(report) for report in ledger.report(**scope).effects}


def assert_right(ledger):
    """Each effect is as it would be if its result were logged today."""
    today = Ledger("today.db")
    stated = {"contrast": {"model1": "null"}, "too-few-df": {"design": "multilevel"}}
    for effect, fields in RESULTS.items():
        today.log(effect, effect, **fields | stated.get(effect, {}))
    found = every(ledger)
    for effect, expected in every(today).items():
        assert found[effect] == pytest.approx(expected), effect


def test_reading_uses_the_right_numbers_and_changes_nothing(old):
    assert_right(old)
    assert "evidence init" in " ".join(old.report("contrast").remarks)
    checked = old.check()
    assert checked.ok
    places = [each.place for each in checked.problems if "evidence init" in each.message]
    assert places == [f"result {n}" for n in WRONG]
    assert Path("evidence.db").read_bytes() == (FOLDER / "0.1.0.db").read_bytes()


def test_init_stores_them_in_one_entry(old):
    assert old.init().recomputed == WRONG
    assert old.init().recomputed == ()
    assert_right(old)
    checked = old.check()
    assert (checked.entries, checked.problems) == (LAST + 1, ())
    assert "corrected" not in " ".join(old.report("contrast").remarks)
    assert old.show(3).d == pytest.approx(0.5)
    assert len(old.show(1).conditions) == 4
    assert not any("divided by 2" in note for note in old.show(1).assumptions)


def test_the_first_write_does_the_same_and_the_past_is_kept(old, run):
    old.log("new", "new", r=0.3, n=50)
    assert old.check().problems == ()
    past = every(old, as_of=LAST)
    for effect, expected in REPORTED.items():
        assert past[effect] == pytest.approx(expected), effect
    assert "keeps the wrong numbers" in " ".join(old.report("contrast", as_of=LAST).remarks)
    history = " ".join(run("history").split())
    assert "recompute" in history
    assert "In #3, a contrast's SD" in history


def test_a_result_with_no_sd_keeps_its_ratio_and_says_how_to_mend_it(old):
    old.init()
    report = old.report("table")
    assert (report.log_lr, report.pooled) == (pytest.approx(REPORTED["table"][0]), None)
    assert "amend it with the pre-post means" in report.left_out[0].reason


def test_results_that_a_merge_brings_are_corrected_too(old):
    ours = Ledger("ours.db")
    ours.init()
    ours.merge("evidence.db")
    assert_right(ours)
    assert ours.init().recomputed == WRONG
    old.init()
    ours.merge("evidence.db")
    assert ours.check().problems == ()


def test_show_and_list_agree_with_the_report_and_say_why(old, run):
    assert old.show(3).d == pytest.approx(0.5)
    assert old.show("contrast").results[0].d == pytest.approx(0.5)
    assert old.show(3, as_of=LAST).g == pytest.approx(REPORTED["contrast"][2])
    for command in ("show 3", "show contrast", "list contrast"):
        assert "#3 has been corrected. The right" in " ".join(run(command).split())
        assert "keeps the wrong numbers" in " ".join(run(f"{command} --as-of {LAST}").split())
    assert "has been corrected" not in run("list sound-means") + run("show 10")


def test_an_export_before_the_upgrade_is_corrected_once(old):
    old.export(output="now.csv")
    old.export("pre-post", output="then.csv", as_of=LAST)
    now, then = Ledger("now.db"), Ledger("then.db")
    now.import_("now.csv")
    then.import_("then.csv")
    assert_right(now)
    assert every(then)["pre-post"] == pytest.approx(every(now)["pre-post"])
    assert then.show(1).difference == pytest.approx(now.show(1).difference)


@pytest.mark.parametrize("effect", ["pre-post", "contrast", "table"])
def test_an_export_from_before_the_correction_is_unchanged(old, effect):
    old.export(effect, output="then.csv", as_of=LAST)
    old.init()
    again = old.import_("then.csv", update=True)
    assert (again.unchanged, again.amended) == (1, 0)
    assert old.check().problems == ()


def test_undo_points_out_an_overlap_that_was_not_recorded(ledger, monkeypatch):
    rows = [("e", f"Lin {2000 + n}", n + 1) for n in range(6)]
    with monkeypatch.context() as first_release:
        first_release.setattr("evidence.store.access.__version__", "0.1.0")
        first_release.setattr("evidence.changes.restated.record", lambda *_: None)
        ledger.import_(csv_of(rows[:5]))
        ledger.import_(file := csv_of(rows))
    assert "(entry 2) again" in " ".join(ledger.undo(1, reason="r").remarks)
    assert ledger.import_(file).added == 5
