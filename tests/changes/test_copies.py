"""One study under two names, and two studies under one."""

import pandas as pd
import pytest

from evidence import InputError, Ledger, MergeRefusedError
from tests.store.tools import MEANS, csv_of, t_test


@pytest.fixture
def colleague():
    return Ledger(author="colleague")


def test_numbers_from_another_hand_are_queried(ledger, colleague):
    ledger.log("e", study="A", **MEANS)
    ledger.import_(csv_of([("e", "F", 2)]))
    for writer, numbers in ((colleague, MEANS), (ledger, t_test(2))):
        with pytest.raises(InputError, match="would count twice"):
            writer.log("e", study="B", **numbers)
    assert colleague.log("e", study="B", distinct=True, **MEANS).added
    assert colleague.log("other", study="C", **MEANS).added


def test_ones_own_numbers_again_get_a_remark(ledger):
    ledger.log("e", study="A", **MEANS)
    assert 'those of result 1, of "A"' in ledger.log("e", study="B", **MEANS).remarks[0]


@pytest.mark.parametrize("renamer", [0, 1])
@pytest.mark.parametrize("also", [{}, {"sd1": 2.5}])
def test_a_merge_does_not_count_a_renamed_study_twice(ledger, renamer, also):
    sides = ledger, Ledger("theirs.db")
    for side in sides:
        side.log("e", study="Exp 1", **MEANS)
    sides[renamer].amend(1, study="Lin 2014", reason="published", **also)
    with pytest.raises(MergeRefusedError, match="has the numbers of our"):
        ledger.merge("theirs.db", keep="ours")
    sides[1 - renamer].amend(1, study="Lin 2014", reason="to agree", **also)
    ledger.merge("theirs.db")
    assert ledger.report("e").samples == 1


@pytest.mark.parametrize("renamer", [0, 1])
@pytest.mark.parametrize(
    "rename",
    [
        lambda side: side.effect("e", rename="f"),
        lambda side: side.amend(1, sample="UK", reason="r"),
    ],
)
def test_nor_one_whose_effect_or_sample_was_renamed(ledger, renamer, rename):
    sides = ledger, Ledger("theirs.db")
    for side in sides:
        side.log("e", study="Exp 1", sample="First", **MEANS)
    rename(sides[renamer])
    with pytest.raises(MergeRefusedError, match="has the numbers of our"):
        ledger.merge("theirs.db")
    rename(sides[1 - renamer])
    ledger.merge("theirs.db")
    assert len(ledger.list().results) == 1


def test_two_studies_with_the_same_numbers_can_be_merged_and_are_not_queried_again(ledger):
    theirs = Ledger("theirs.db")
    ledger.log("e", study="A", **t_test(2))
    theirs.log("e", study="B", **t_test(2))
    ledger.merge("theirs.db", distinct=True)
    theirs.amend(1, notes="later", reason="r")
    ledger.merge("theirs.db")
    assert ledger.report("e").samples == 2


def test_joining_a_study_is_said_and_someone_elses_is_asked(ledger, colleague):
    ledger.log("e", study="Exp 2", **t_test(1))
    assert 'joins the study "Exp 2"' in ledger.log("f", study="Exp 2", **t_test(2)).remarks[-1]
    with pytest.raises(InputError, match='that tester entered, with results for "e" and "f"'):
        colleague.log("g", study="Exp 2", **t_test(3))
    assert colleague.log("g", study="Exp 2", join=True, **t_test(3)).added
    assert colleague.log("h", study="Exp 2", **t_test(4)).added
    ledger.register("e", study="Planned")
    assert colleague.log("e", study="Planned", **t_test(5)).added


def test_a_retraction_lists_what_it_would_withdraw(ledger, run):
    ledger.log("e", study="A", **t_test(1))
    ledger.log("f", study="A", **t_test(2))
    assert 'result 1 for "e" and result 2 for "f"' in run.error("retract A --reason r")
    assert ledger.provenance().entry == 2
    assert "This withdraws result 1" in run("retract A --reason r --confirm")


def test_a_result_takes_its_date_and_lab_to_a_new_study(ledger):
    ledger.log("e", study="A", date="2020", lab="L", **t_test(1))
    ledger.log("f", study="A", **t_test(2))
    ledger.amend(2, study="B", lab="M", reason="r")
    found = [(each.study, each.date, each.lab) for each in map(ledger.show, (1, 2))]
    assert found == [("A", "2020", "L"), ("B", "2020", "M")]


def test_a_change_of_capitals_is_a_change(ledger):
    ledger.log("iat", study="exp 1", sample="uk", **t_test(1))
    ledger.log("f", study="exp 1", **t_test(2))
    ledger.amend(1, effect="IAT", study="Exp 1", sample="UK", reason="r")
    one, other = map(ledger.show, (1, 2))
    assert (one.effect, one.study, one.sample, other.sample) == ("IAT", "Exp 1", "UK", "Exp 1")


def test_an_import_asks_before_it_joins_another_s_study(ledger, colleague):
    ledger.log("e", study="Lin 2014", **MEANS)
    file = csv_of([("f", "lin 2014", 2), ("f", "Own", 3)])
    with pytest.raises(InputError, match='"Lin 2014" that tester entered, with results for "e"'):
        colleague.import_(file)
    with pytest.raises(InputError, match="a name of its own"):
        colleague.import_(file, answer={"join": "other"})
    assert 'join the study "Lin 2014"' in ledger.import_(file, dry_run=True).notes[0].message
    assert colleague.import_(file, answer={"join": "same"}).added == 2
    assert colleague.import_(file).unchanged == 2


def test_an_import_joins_unasked_a_study_that_is_planned_or_that_it_repeats(ledger, colleague):
    ledger.register("e", study="Planned")
    ledger.import_(csv_of([("e", "Held", 2)]))
    rows = [("e", "Planned", 1), ("e", "Held", 2), ("f", "Held", 3)]
    assert colleague.import_(csv_of(rows)).added == 2


def test_a_registration_asks_before_it_joins_another_s_study(ledger, colleague):
    ledger.log("e", study="Exp 2", **MEANS)
    with pytest.raises(InputError, match='"Exp 2" that tester entered'):
        colleague.register("f", study="exp 2")
    assert colleague.drawer().studies == ()
    assert "It joins the study" in " ".join(
        colleague.register("f", study="Exp 2", join=True).remarks
    )
    assert "It joins the study" in " ".join(ledger.register("g", study="Exp 2").remarks)
    assert "joins" not in " ".join(colleague.register("g", study="Exp 2", planned_n=9).remarks)


def test_two_data_frames_are_not_taken_for_one_file(ledger):
    ledger.import_(pd.DataFrame({"study": ["Lin"], "r": [0.3], "n": [40]}), effect="e")
    with pytest.raises(InputError, match='those of result 1, of "Lin"'):
        ledger.import_(pd.DataFrame({"study": ["Wu"], "r": [0.3], "n": [40]}), effect="e")
