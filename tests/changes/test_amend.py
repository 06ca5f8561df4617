"""Amending, retracting and restoring, and what the history then says."""

import math
import time
from datetime import UTC, date, datetime

import pytest

from evidence import InputError, Ledger, NotFoundError
from evidence.store import change
from tests.store.tools import MEANS, TABLE, aicc_log_lr, changes, csv_of, figures, sql, t_test


@pytest.fixture
def two(ledger):
    ledger.log("e", study="A", date="2020", lab="X", **MEANS)
    ledger.log("e", study="B", **t_test(2))
    return ledger


def test_an_amendment_is_recomputed_and_the_old_result_stays(lab):
    lab.log("e", study="A", **MEANS)
    revised = lab.amend(1, mean1=6, reason="misread")
    entry = revised.entry
    assert (entry.entry, entry.author, entry.action, entry.reason) == (
        2,
        "tester",
        "amend",
        "misread",
    )
    assert abs((datetime.now(UTC) - datetime.fromisoformat(entry.at)).total_seconds()) < 60
    assert changes(entry) == [("result", "amended", "mean1", 5, 6)]
    # d is 0.5 and then 1, and t = d·√10.
    [moved] = revised.effects
    assert moved.before.log_lr == pytest.approx(aicc_log_lr(0.5 * math.sqrt(10)))
    assert moved.after.log_lr == pytest.approx(aicc_log_lr(math.sqrt(10)))
    assert (lab.show(1).d, lab.show(1, as_of=1).d) == (1, 0.5)


def test_an_amendment_that_changes_nothing_adds_no_entry(two, run):
    assert two.amend(1, **MEANS, study="A", effect="e", lab="X", notes="", reason="r").entry is None
    assert "Nothing was changed" in run("amend 1 --recompute --reason r")
    assert len(two.history().entries) == 2


@pytest.mark.parametrize(
    ("what", "fields", "message"),
    [
        (1, {"sd1": -1}, "`sd1`"),
        (1, {"sd1": ""}, "needs `sd1`"),
        (1, {"sd_1": 3}, 'Did you mean "sd1"'),
        (1, {"stat": "t(38) = 2"}, "give the new one whole"),
        (1, {"study": ""}, "cannot be cleared"),
        (1, {"rename": "C"}, "is for a study"),
        (1, {}, "Say what to change"),
        (1, {"sd1": 3, "reason": " "}, "Give a `reason`"),
        ("A", {"sd1": 3, "rename": "C"}, "amend a result by its number: this study has #1"),
        (None, {"sd1": 3}, "Give a result's number"),
        ("A", {"study": "C"}, "use `rename`"),
        ("A", {"rename": "b"}, "belongs to another study"),
        ("A", {"date": "May"}, "`date`"),
    ],
)
def test_a_bad_amendment_is_refused(two, what, fields, message):
    with pytest.raises(InputError, match=message):
        two.amend(what, **{"reason": "r", **fields})
    assert len(two.history().entries) == 2


@pytest.mark.parametrize("what", [3, "3", "#3", "C", 2**35, "9" * 30])
def test_what_is_not_there_is_not_found(two, what):
    with pytest.raises(NotFoundError):
        two.retract(what, reason="r")


def test_a_study_named_like_a_result_is_never_taken_for_it(two):
    two.log("e", study="1", lr=2)
    with pytest.raises(InputError, match="both a study named 1 and a result 1"):
        two.retract("1", reason="r")
    assert changes(two.retract("#1", reason="r").entry)[0][:2] == ("result", "retracted")
    assert changes(two.retract("study:1", reason="r").entry)[0][:2] == ("study", "retracted")


def test_fields_and_moderators_can_be_set_and_cleared(two, run):
    run("amend 1 --notes n --role original --moderator Dose=2 --moderator site=x --reason r")
    run("amend 1 --notes '' --lab '' --moderator dose=3 --moderator site= --reason r")
    result = two.show(1)
    assert (result.notes, result.lab, result.role, result.date) == (None, None, "original", "2020")
    assert result.moderators == {"Dose": 3}


def test_a_whole_new_form_replaces_the_numbers(two):
    two.amend(1, **t_test(3), reason="r")
    assert two.show(1).input == t_test(3)
    assert two.show(1).log_lr.aicc == pytest.approx(aicc_log_lr(3))
    assert sql("evidence.db", "SELECT mean1 FROM current_results WHERE id = 1") == [(None,)]
    two.amend(1, **MEANS, reason="r")
    assert two.show(1).input == MEANS


def test_a_new_form_does_not_guess_whether_it_is_reversed(two):
    two.amend(1, reverse=True, reason="r")
    with pytest.raises(InputError, match="say again whether to `reverse`"):
        two.amend(1, **t_test(3), reason="r")
    two.amend(1, **t_test(3), reverse=True, reason="r")
    assert two.show(1).t == -3


def test_a_change_to_a_field_that_an_imported_row_had_to_spare_is_never_idle(ledger, tmp_path):
    rows = tmp_path / "both.csv"
    rows.write_text("effect,study,n1,mean1,sd1,n2,mean2,sd2,stat\ne,s,20,5,2,20,4,2,t(38) = 1.58\n")
    ledger.import_(rows)
    ledger.amend(1, mean1=6, reason="r")
    assert ledger.show(1).d == 1
    ledger.amend(1, **t_test(3), reason="r")
    assert ledger.show(1).t == 3


def test_a_table_stays_with_its_result_until_the_numbers_change(ledger):
    ledger.log("e", study="s", **TABLE)
    first = ledger.show(1)
    ledger.amend(1, notes="n", reason="r")
    ledger.retract(1, reason="r")
    ledger.restore(1, reason="r")
    ledger.amend(1, reverse=True, reason="r")
    now = ledger.show(1)
    assert (now.conditions, now.details, now.t) == (first.conditions, first.details, -first.t)
    ledger.amend(1, **TABLE | {"means": "1, 2, 5", "model1": "null"}, reason="r")
    assert [condition.mean for condition in ledger.show(1).conditions] == [1, 2, 5]
    ledger.amend(1, **t_test(1), reason="r")
    assert (ledger.show(1).conditions, ledger.show(1).details) == ((), {})
    assert ledger.check().problems == ()


def test_renaming_a_study_renames_its_own_sample(two):
    two.log("e", study="C", sample="A", **t_test(1))
    two.amend("A", rename="Exp 1", reason="r")
    assert [two.show(n).sample for n in (1, 3)] == ["Exp 1", "Exp 1"]
    assert not two.log("e", study="Exp 1", **MEANS).added
    # The old name is free again, and means other people.
    two.log("e", study="A", **t_test(0.5))
    assert two.report("e").samples == 3
    assert two.show(1, as_of=3).study == "A"


def test_a_rename_cannot_make_two_samples_one(two):
    two.log("e", study="C", sample="panel", **t_test(1))
    with pytest.raises(InputError, match='sample named "panel"'):
        two.amend("A", rename="panel", reason="r")
    two.amend(3, sample="", reason="r")
    two.amend("A", rename="panel", reason="r")
    assert two.report("e").samples == 3
    assert two.check().problems == ()


def test_a_moved_result_takes_its_new_studys_sample(two):
    two.log("e", study="A", outcome="second", **t_test(1))
    assert two.report("e").samples == 2
    assert "new study" in two.amend(3, study="C", date="2022", reason="r").remarks[0]
    assert (two.show(3).sample, two.show(3).date, two.show(1).date) == ("C", "2022", "2020")
    assert two.report("e").samples == 3
    two.amend(3, study="B", reason="r")
    assert two.report("e").samples == 2
    with pytest.raises(NotFoundError):
        two.show("C")


def test_a_studys_only_result_takes_the_study_along(two):
    two.amend(1, study="Exp 1", reason="r")
    result = two.show(1)
    assert (result.study, result.sample, result.date, result.lab) == ("Exp 1", "Exp 1", "2020", "X")


def test_a_misspelt_effect_goes_with_its_last_result(two):
    two.log("ee", study="C", **t_test(1))
    two.amend(3, effect="e", reason="typo")
    assert list(figures(two)) == ["e"]
    assert [entry.entry for entry in two.history("ee").entries] == [3, 4]


def test_no_change_leaves_two_primary_results(lab):
    lab.log("e", study="A", outcome="x", primary=True, **t_test(1))
    lab.log("e", study="A", outcome="y", **t_test(2))
    lab.log("e", study="B", primary=True, **t_test(3))
    for fields in ({"what": 2, "primary": True}, {"what": 3, "sample": "A"}):
        with pytest.raises(InputError, match="both primary"):
            lab.amend(**fields, reason="r")
    lab.retract(1, reason="r")
    lab.amend(2, primary=True, reason="r")
    with pytest.raises(InputError, match="Results 1 and 2 are both primary"):
        lab.restore(1, reason="r")
    lab.retract("B", reason="r")
    lab.amend(3, sample="A", reason="r")
    with pytest.raises(InputError, match="Results 2 and 3 are both primary"):
        lab.restore("B", reason="r")
    assert lab.check().ok


def test_no_change_leaves_the_same_result_twice(two):
    two.log("e", study="B", sample="other", **t_test(3))
    with pytest.raises(InputError, match="same result twice"):
        two.amend(3, stat="t(38)=2", reason="r")
    two.retract(2, reason="r")
    two.amend(3, stat="t(38)=2", sample="", reason="r")
    with pytest.raises(InputError, match="same result twice"):
        two.restore(2, reason="r")


def test_retracting_and_restoring(two):
    whole = figures(two)
    two.retract(1, reason="r")
    report = two.report("e")
    assert (report.samples, report.retracted) == (1, 1)
    assert report.log_lr == pytest.approx(aicc_log_lr(2))
    assert "already" in two.retract(1, reason="r").remarks[0]
    two.retract("A", reason="r")
    with pytest.raises(InputError, match="Restore the study first"):
        two.restore(1, reason="r")
    assert "stays so" in two.restore("A", reason="r").remarks[0]
    two.restore(1, reason="r")
    assert figures(two) == whole


def test_the_history_of_an_effect_a_study_and_a_result(two):
    two.log("other", study="A", lr=2)
    two.amend("A", rename="Exp 1", date="2021", reason="r")
    two.amend(2, effect="other", reason="r")
    two.retract(1, reason="r")

    def numbers(*effect, **subject):
        return [entry.entry for entry in two.history(*effect, **subject).entries]

    assert numbers() == [1, 2, 3, 4, 5, 6]
    assert numbers("e") == [1, 2, 4, 5, 6]
    assert numbers(study="Exp 1") == numbers(study="a") == [1, 3, 4, 6]
    assert numbers(result=2) == [2, 5]
    assert numbers("e", as_of=4) == [1, 2, 4]
    assert (numbers(limit=2), two.history("e", limit=2).earlier) == ([5, 6], 3)
    assert changes(two.history(entry=4).entries[0]) == [
        ("study", "amended", "name", "A", "Exp 1"),
        ("study", "amended", "date", "2020", "2021"),
    ]
    frame = two.history(result=2).to_frame()
    assert frame.iloc[-1][["entry", "field", "before", "after"]].tolist() == [
        5,
        "effect",
        "e",
        "other",
    ]


def test_the_commands_say_what_changed(two, run):
    said = run("amend 1 --sd1 2.5 --reason 'from the erratum'")
    assert "Result 1 (e: A): sd1 from 2 to 2.5" in said
    assert "from the erratum" in run("history e")
    assert run.json("retract B --reason r")["entry"]["changes"][0]["event"] == "retracted"
    assert (
        run.json("history --study B")["entries"][0]["changes"][-1]["after"]["stat"] == "t(38) = 2"
    )
    assert "--reason" in run.error("restore B")
    two.import_(csv_of([("big", f"s{n}", n) for n in range(20)]))
    assert "20 results added" in run("history")
    assert "t(38) = 19" in run("history --entry 5")


@pytest.fixture
def dated(ledger, monkeypatch):
    """Three entries around midnight in a zone five hours behind UTC."""
    if not hasattr(time, "tzset"):
        pytest.skip("needs tzset")
    times = iter(
        [
            "2026-03-01T12:00:30.500000Z",
            "2026-03-02T04:59:59.999999Z",
            "2026-03-02T05:00:00.000000Z",
        ]
    )
    with monkeypatch.context() as patch:
        patch.setattr(change, "now", lambda: next(times))
        patch.setenv("TZ", "EST5")
        time.tzset()
        for n in range(3):
            ledger.log("e", study=f"s{n}", lr=n + 2)
        yield ledger
    time.tzset()


def test_as_of_a_day_or_a_moment(dated, run):
    for as_of, entry in {
        "2026-02-28": 0,
        "2026-03-01": 2,
        date(2026, 3, 1): 2,
        "2026-03-02": 3,
        "2026-03-01T06:59": 0,
        "2026-03-01T07:00": 1,
        "2026-03-01 07:00:29": 0,
        "2026-03-01 07:00:30-05:00": 1,
        "2026-03-01T12:00:30.4Z": 0,
        datetime(2026, 3, 2, 4, 59, 59, tzinfo=UTC): 1,
        "2026-03-02T05:00+00:00": 3,
    }.items():
        assert dated.report(as_of=as_of).provenance.entry == entry, as_of
    assert "2026-03-01 07:00:30-05:00" in run("history")


@pytest.mark.parametrize(
    "as_of", ["2026", "2026-03", "03/01/2026", "-1", "yesterday", "9999-12-31", 1.5]
)
def test_an_as_of_that_names_nothing_is_refused(two, as_of):
    with pytest.raises((InputError, NotFoundError), match="2026-12-31"):
        two.report(as_of=as_of)


def test_the_author_is_the_argument_then_the_variable(ledger):
    Ledger(author="first").log("e", study="a", lr=2)
    ledger.log("e", study="b", lr=3)
    assert [entry.author for entry in ledger.history().entries] == ["first", "tester"]


def test_a_result_can_be_named_as_it_was_logged(two, run):
    run("amend e --study A --sd1 3 --reason r")
    run("amend A --sd2 4 --reason r")
    run("amend --study A --lab Y --reason r")
    result = two.show(1)
    assert (result.input["sd1"], result.input["sd2"], result.study, result.lab) == (3, 4, "A", "Y")
    two.log("f", study="A", **t_test(1))
    run("retract f --study A --reason r")
    assert [two.show(number).retracted for number in (1, 2, 3)] == [False, False, True]
    run("restore f --study A --reason r")
    run("retract --study B --reason r")
    assert [two.show(number).retracted for number in (1, 2, 3)] == [False, True, False]
    assert run.json("history A") == run.json("history --study A")


def test_one_of_several_results_is_never_picked(two, run):
    two.log("e", study="A", outcome="speed", **t_test(1))
    for line in ("retract e --study A", "amend e --study A --notes n", "amend A --notes n"):
        assert "#1 and #3" in run.error(f"{line} --reason r")
    assert two.check().entries == 3


def test_what_came_later_is_missing_as_of_then(two, run):
    assert 'no study "B" as of entry 1' in run.error("history --study B --as-of '#1'")
