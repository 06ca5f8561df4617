"""Merging: the history comes along, nothing comes twice, and no conflict is settled in silence."""

import pickle
from pathlib import Path

import pytest

from evidence import ImportRefusedError, InputError, Ledger, LedgerError, MergeRefusedError
from evidence.stats import likelihood
from evidence.store import access
from tests.store.tools import (
    LEDGERS,
    MEANS,
    TABLE,
    aicc_log_lr,
    assert_same_figures,
    csv_of,
    figures,
    t_test,
    tamper,
)


@pytest.fixture
def ours(ledger):
    ledger.log("e", study="A", date="2020", **MEANS)
    ledger.import_(csv_of([("e", "B", 2), ("f", "C", 3)]))
    return ledger


@pytest.fixture
def theirs(ours):
    ours.copy("theirs.db")
    return Ledger("theirs.db", author="colleague")


def conflicts(ours, other="theirs.db"):
    before = ours.check().hash
    with pytest.raises(MergeRefusedError) as refusal:
        ours.merge(other)
    assert ours.check().hash == before
    report = refusal.value.report
    return [(each.field, each.ours, each.theirs) for each in report.conflicts] + [*report.clashes]


def assert_converge(ours, theirs):
    theirs.merge(ours.location)
    ours.merge(theirs.location)
    assert ours.merge(theirs.location).entries == theirs.merge(ours.location).entries == 0
    assert_same_figures(figures(ours), figures(theirs))
    for each in (ours, theirs):
        assert each.check().ok
        # No report ever showed the states within a merge, but they can be asked for.
        for entry in each.history().entries:
            if entry.merged_from:
                assert each.report(as_of=entry.entry).provenance.hash == entry.hash


def test_a_whole_ledger_comes_with_its_history(lab):
    original = Ledger(LEDGERS / "0001.db")
    lab.log("mine", study="Mine", **t_test(1))
    before = lab.report(steps=True)
    merged = lab.merge(original.location)
    assert (merged.merged, merged.results) == (True, len(original.list().results))
    assert figures(lab) == figures(original) | figures(lab, as_of=1)
    assert lab.report(steps=True, as_of=1) == before

    def told(entry):
        changes = [(c.subject, c.event, c.field, c.before, c.after) for c in entry.changes]
        return entry.author, entry.action, entry.reason, entry.made_at or entry.at, changes

    assert [*map(told, lab.history().entries[1:])] == [*map(told, original.history().entries)]
    assert lab.show("Experiment 3").results[0].conditions == original.show(4).conditions
    assert lab.merge(original.location).entries == 0
    assert len(lab.init().recomputed) == 1  # a contrast, whose formula has been corrected since
    assert lab.check().problems == ()


def test_work_on_both_sides_is_combined(ours, theirs):
    ours.log("e", study="D", **t_test(4))
    ours.amend(1, sd1=3, moderators={"dose": 1}, reason="r")
    ours.amend("B", rename="B2", reason="r")
    theirs.log("e", study="E", **TABLE)
    theirs.amend(1, notes="checked", moderators={"site": "x"}, reason="r")
    theirs.log("f", study="B", join=True, **t_test(5))
    theirs.retract(3, reason="r")
    untouched = Path("theirs.db").read_bytes()
    assert not ours.merge("theirs.db", dry_run=True).merged
    merged = ours.merge("theirs.db")
    assert (merged.entries, merged.results, merged.changed, merged.entry) == (4, 2, 2, 9)
    result = ours.show(1)
    assert (result.input["sd1"], result.notes) == (3, "checked")
    assert result.moderators == {"dose": 1, "site": "x"}
    assert [each.effect for each in ours.show("B2").results] == ["e", "f"]
    entry = ours.history(entry=6).entries[0]
    assert (entry.author, entry.merged_by, entry.merged_from) == (
        "colleague",
        "tester",
        "theirs.db",
    )
    assert Path("theirs.db").read_bytes() == untouched

    # Their result 4 is our 5, and stays so whatever it is called.
    theirs.amend("E", rename="E2", reason="r")
    theirs.retract(4, reason="r")
    ours.merge("theirs.db")
    assert (ours.show(4).retracted, ours.show(5).retracted, ours.show(5).study) == (
        False,
        True,
        "E2",
    )
    assert_converge(ours, theirs)


def test_as_of_a_time_before_the_merge_leaves_it_out(ours, theirs):
    theirs.log("e", study="D", **t_test(4))
    moment = ours.amend(1, notes="n", reason="r").entry.at
    ours.merge("theirs.db")
    assert ours.report("e", as_of=moment).samples == 2


def test_what_both_entered_counts_once_and_stays_linked(ours, theirs):
    ours.log("New", study="D", lab="X", **t_test(4))
    theirs.log("new", study="d", date="2021", **t_test(4))
    assert ours.merge("theirs.db").results == 0
    result = ours.show(4)
    assert (result.effect, result.study, result.lab, result.date) == ("New", "D", "X", "2021")
    theirs.amend(4, stat="t(38) = 4.4", reason="r")
    ours.merge("theirs.db")
    assert ours.show(4).t == 4.4
    assert_converge(ours, theirs)


@pytest.mark.parametrize(("keep", "sd1"), [("ours", 3), ("theirs", 4)])
def test_a_conflict_is_listed_until_it_is_settled(ours, theirs, keep, sd1, run):
    ours.amend(1, sd1=3, date="2021", reason="r")
    theirs.amend(1, sd1=4, date="2022", reason="r")
    assert conflicts(ours) == [("date", "2021", "2022"), ("sd1", 3, 4)]
    run.error("merge theirs.db --dry-run")
    assert f"keeping {keep}" in run(f"merge theirs.db --keep {keep}")
    assert f"keeping {keep} in 2 conflicts" in ours.history().entries[-1].reason
    assert_converge(ours, theirs)
    assert ours.show(1).input["sd1"] == theirs.show(1).input["sd1"] == sd1


def test_a_conflict_ends_when_one_side_is_amended_to_agree(ours, theirs):
    ours.amend(1, sd1=3, reason="r")
    theirs.amend(1, sd1=4, reason="r")
    theirs.amend(1, sd1=3, reason="r")
    assert ours.merge("theirs.db").conflicts == ()
    assert_converge(ours, theirs)


@pytest.mark.parametrize(("keep", "now"), [("ours", (3, 4)), ("theirs", (4, 3))])
@pytest.mark.parametrize("finally_keep", ["ours", "theirs"])
def test_opposite_settlements_are_a_conflict_again(ours, theirs, keep, now, finally_keep):
    ours.amend(1, sd1=3, reason="r")
    theirs.amend(1, sd1=4, reason="r")
    ours.copy("ours-then.db")
    ours.merge("theirs.db", keep=keep)
    theirs.merge("ours-then.db", keep=keep)
    assert conflicts(ours) == [("sd1", *now)]
    assert conflicts(theirs, "evidence.db") == [("sd1", *now[::-1])]
    ours.merge("theirs.db", keep=finally_keep)
    assert "recomputed" not in set(ours.history().to_frame()["event"])
    assert_converge(ours, theirs)
    assert theirs.show(1).input["sd1"] == now[finally_keep == "theirs"]


@pytest.mark.parametrize("shared", [False, True])
def test_numbers_that_a_colleague_recomputed_come_along(ours, theirs, monkeypatch, shared):
    with monkeypatch.context() as older:
        older.setattr(access, "__version__", "0.0.1")
        older.setattr(likelihood, "correction", lambda name, k1, k2, n: k1 - k2)
        theirs.log("e", study="D", **t_test(4))
    if shared:
        ours.merge("theirs.db")
        ours.amend(4, notes="read again", reason="r")
    theirs.amend(4, recompute=True, reason="r")
    ours.merge("theirs.db", reason="the new formula")
    assert ours.history(entry=3).entries[0].version == "0.0.1"
    assert ours.show(4).log_lr.aicc == pytest.approx(aicc_log_lr(4))
    assert_converge(ours, theirs)


def test_a_refusal_can_be_sent_to_another_process(ours, theirs):
    ours.amend(1, sd1=3, reason="r")
    theirs.amend(1, sd1=4, reason="r")
    for error, refused in (
        (MergeRefusedError, lambda: ours.merge("theirs.db")),
        (ImportRefusedError, lambda: ours.import_(csv_of([("e", "Z", "x")]))),
    ):
        with pytest.raises(error) as refusal:
            refused()
        sent = pickle.loads(pickle.dumps(refusal.value))
        assert (type(sent), str(sent)) == (error, str(refusal.value))
        assert sent.report.to_json() == refusal.value.report.to_json()


def test_two_studies_that_only_share_a_name(ours, theirs):
    ours.log("e", study="Exp 1", lab="X", **t_test(4))
    theirs.log("e", study="Exp 1", lab="Y", **t_test(5))
    assert conflicts(ours) == [("lab", "X", "Y"), ("stat", "t(38) = 4", "t(38) = 5")]
    theirs.amend("Exp 1", rename="Exp 1 (Y)", reason="r")
    ours.merge("theirs.db")
    assert ours.report("e").samples == 4
    assert_converge(ours, theirs)


def test_a_result_that_one_side_dropped_and_the_other_corrected(ours, theirs):
    ours.retract(1, reason="r")
    ours.amend(2, notes="checked", reason="r")
    theirs.amend(1, sd1=3, reason="r")
    theirs.undo(2, reason="r")
    assert conflicts(ours) == [("state", "retracted", "active"), ("state", "active", "removed")]
    ours.merge("theirs.db", keep="ours")
    assert [each.study for each in ours.list().results] == ["A", "B"]
    assert_converge(ours, theirs)


def test_faults_that_only_the_two_together_have_stop_the_merge(ours, theirs):
    ours.log("e", study="A", outcome="x", primary=True, **t_test(4))
    ours.log("e", study="D", **t_test(6))
    theirs.log("e", study="A", join=True, outcome="y", primary=True, **t_test(5))
    theirs.amend("C", rename="D", reason="r")
    found = conflicts(ours)
    assert 'Two studies have the name "D".' in found
    assert "both primary" in found[-1]
    with pytest.raises(MergeRefusedError):
        ours.merge("theirs.db", keep="ours")


@pytest.mark.parametrize("again", [False, True])
@pytest.mark.parametrize("who", [0, 1])
def test_an_undo_on_one_side_spares_the_others_work(ours, theirs, who, again):
    undoer, worker = (ours, theirs)[who], (ours, theirs)[1 - who]
    undoer.undo(2, reason="r")
    if again:
        undoer.import_(csv_of([("f", "C", 3.5)]))
    worker.log("f", study="C", join=True, outcome="later", **t_test(7))
    ours.merge("theirs.db")
    report = ours.report("f")
    assert (report.results, report.samples, ours.report("e").samples) == (1 + again, 1, 1)
    assert_converge(ours, theirs)


def test_an_undo_does_not_take_what_the_other_side_entered_by_itself(ours, theirs):
    ours.log("g", study="D", **t_test(4))
    theirs.import_(csv_of([("g", "D", 4)]))
    ours.merge("theirs.db")
    aware = Ledger(theirs.copy("aware.db").copy)
    aware.merge("evidence.db")
    with pytest.raises(InputError, match="changed afterwards"):
        aware.undo(3, reason="r")
    theirs.undo(3, reason="r")
    assert conflicts(ours) == [("state", "active", "removed")]
    assert conflicts(theirs, "evidence.db") == [("state", "removed", "active")]
    ours.merge("theirs.db", keep="ours")
    assert ours.report("g").samples == 1
    assert_converge(ours, theirs)


def test_a_merged_import_can_be_undone(ours, theirs):
    theirs.import_(csv_of([("g", "D", 1)]))
    ours.log("e", study="E", **t_test(5))
    ours.merge("theirs.db")
    assert ours.undo(4, reason="r").entry.undoes == 4
    assert figures(ours) == figures(ours, as_of=3)
    assert_converge(ours, theirs)


def test_entries_that_come_by_way_of_a_third_ledger_come_once(ours, theirs):
    third = Ledger(ours.copy("third.db").copy)
    theirs.log("e", study="D", **t_test(4))
    third.log("e", study="E", **t_test(5))
    third.merge("theirs.db")
    ours.merge("third.db")
    theirs.amend(4, stat="t(38) = 4.4", reason="r")
    assert ours.merge("theirs.db").entries == 1
    assert [each.t for each in ours.show("D").results] == [4.4]


def test_a_ledger_with_altered_history_is_not_merged(ours, theirs):
    theirs.log("e", study="D", **t_test(4))
    tamper("theirs.db", "results", "UPDATE results SET g = 9 WHERE id = 4")
    with pytest.raises(LedgerError, match="entry 3"):
        ours.merge("theirs.db")


def test_merging_a_ledger_into_itself_adds_nothing(ours, run):
    assert "Nothing to merge" in run("merge evidence.db")
