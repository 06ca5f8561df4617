"""Importing, through the API and the command line."""

import math
import shlex
from pathlib import Path

import pandas as pd
import pytest
import xlsxwriter

from evidence import Ledger
from evidence.errors import InputError
from evidence.files.sources import Upload
from evidence.records.transfers import ImportRefusedError

HEADER = "effect,study,n1,mean1,sd1,n2,mean2,sd2\n"
ONE, TWO = "e,One,20,5,2,20,4,2\n", "e,Two,30,4,1,30,4.5,1\n"
GROUPS = {"n1": 20, "mean1": 5, "sd1": 2, "n2": 20, "mean2": 4, "sd2": 2}


def upload(text, name="file.csv"):
    return Upload(name, text.encode())


def results(ledger):
    return [ledger.show(row.id) for row in ledger.list().results]


def refusal(ledger, text, **options):
    with pytest.raises(ImportRefusedError) as caught:
        ledger.import_(upload(text), **options)
    return caught.value.report


def places(remarks):
    return [(remark.row, remark.column) for remark in remarks]


def test_a_result_remembers_its_file_and_row_and_keeps_other_columns(ledger):
    text = "Our studies\n\n Effect ,STUDY,Year,r,N,Country,Code\ne, One ,2013,−.25,80,Peru,007\n"
    report = ledger.import_(upload(text))
    assert (report.added, report.forms) == (1, {"correlation": 1})
    [result] = results(ledger)
    assert (result.study, result.date, result.input) == ("One", "2013", {"n": 80, "r": -0.25})
    assert (result.source, result.source_row) == ("file.csv", 4)
    assert result.moderators == {"Country": "Peru", "Code": "007"}


def test_every_problem_is_listed_and_nothing_is_written(ledger):
    text = HEADER + ONE + "e,A,20.5,x,-2,20,4,2\ne,,20,5,2,20,4,2\ne,B,20,5,2,20,4,2,9\n"
    report = refusal(ledger, text)
    assert set(places(report.problems)) == {
        *((3, "n1"), (3, "mean1"), (3, "sd1"), (4, "study"), (5, None))
    }
    assert not Path("evidence.db").exists()
    skipping = ledger.import_(upload(text), skip_invalid=True)
    assert (skipping.added, skipping.problems) == (1, report.problems)


def test_a_dry_run_shows_the_reading_and_changes_nothing(run):
    Path("a.csv").write_text("slab;m1i;sd1i;n1i;m2i;sd2i;n2i\nOne;5,5;2;20;4;2;20\n")
    shown = run("import a.csv --effect e --dry-run")
    assert all(part in shown for part in ('mean1 from "m1i"', "decimal commas", "g 0.74"))
    assert not Path("evidence.db").exists()


def test_again_adds_nothing_and_a_change_is_a_conflict_until_updated(ledger):
    ledger.import_(upload(HEADER + ONE + TWO))
    again = ledger.import_(upload(HEADER + TWO + ONE))
    assert (again.added, again.unchanged, again.entry) == (0, 2, None)
    changed = HEADER + ONE.replace(",5,", ",6,") + TWO + "e,Three,9,1,1,9,0,1\n"
    [conflict] = refusal(ledger, changed).conflicts
    assert "mean1 is 5.0 in the ledger and 6.0 here" in conflict.message
    updated = ledger.import_(upload(changed), update=True)
    assert updated.entry == 2
    assert (updated.added, updated.amended, updated.unchanged) == (1, 1, 1)
    assert ledger.show(1).d == pytest.approx(1)
    assert ledger.show(1, as_of=1).d == pytest.approx(0.5)


def test_an_update_never_guesses_which_of_several_results_it_corrects(ledger):
    second = ONE.replace(",5,", ",7,")
    ledger.import_(upload(HEADER + ONE + second))
    corrected = ONE.replace(",5,", ",8,")
    assert "result 1 or 2" in refusal(ledger, HEADER + corrected, update=True).problems[0].message
    ledger.import_(upload(HEADER + corrected + ONE), update=True)
    assert [result.input["mean1"] for result in results(ledger)] == [5, 8]


def test_each_row_takes_its_most_informative_form(ledger):
    ledger.import_(
        upload(
            "study,design,n1,m1,sd1,n2,m2,sd2,t,F,df1,df2,d,se\n"
            "Means,between,20,5,2,20,4,2,1.58,,,,0.5,bad\n"
            "T,between,20,5,,20,4,,1.58,,,,0.5,0.3\n"
            "F,between,20,4,,20,5,,,2.5,1,38,,\n"
            "D,,20,,,20,,,,,,,0.5,\n"
        ),
        effect="e",
    )
    found = results(ledger)
    assert [r.form for r in found] == ["two groups", "reported test", "reported test", "estimate"]
    assert [r.d for r in found] == pytest.approx([0.5, 0.5, -0.5, 0.5], abs=1e-3)
    assert found[0].input == GROUPS | {"design": "between"}


def test_a_slip_in_the_best_form_is_not_hidden_by_a_lesser_one(ledger):
    text = "effect,study,n1,mean1,sd1,n2,mean2,sd2,d,se\ne,A,20,5,2o,20,4,2,0.5,0.3\n"
    assert places(refusal(ledger, text).problems) == [(2, "sd1")]


@pytest.mark.parametrize(
    ("header", "row", "metric", "estimate"),
    [
        ("studlab,n.e,mean.e,sd.e,n.c,mean.c,sd.c", "20,5,2,20,4,2", "g", 0.49005),
        ("studlab,event.e,n.e,event.c,n.c", "10,30,5,30", "log-odds", math.log(2.5)),
        ("author,ai,bi,ci,di", "10,20,5,25", "log-odds", math.log(2.5)),
        ("slab,ri,ni", "0.3,50", "z", math.atanh(0.3)),
        ("slab,yi,vi,measure", "-0.4,0.1,OR", "log-odds", -0.4),
        ("studlab,TE,seTE,sm", "-0.4,0.1,RR", "log-rr", -0.4),
        ("Lab,Hedges' g,Std Err", "0.3,0.1", "g", 0.3),
    ],
)
def test_the_column_names_of_other_tools(ledger, header, row, metric, estimate):
    [result] = ledger.import_(upload(f"{header}\nOne,{row}\n"), effect="e").results
    assert (result.metric, result.estimate) == (metric, pytest.approx(estimate, abs=1e-5))


def test_what_is_set_fills_gaps_and_never_pools_effects_unasked(ledger):
    text = "effect,study,stat,design\na,One,t(9) = 2,within\nb,Two,t(9) = 2,\n"
    options = {"effect": "e", "set": {"design": "between"}}
    assert "2 effects" in refusal(ledger, text, **options).problems[0].message
    report = ledger.import_(upload(text), map={"effect": ""}, **options)
    assert [(r.effect, r.design) for r in results(ledger)] == [("e", "within"), ("e", "between")]
    assert places(report.notes) == [(2, None)]


def test_a_repeated_header_matters_only_when_it_is_needed(ledger):
    text = "effect,study,yi,SE,SE\ne,One,0.5,0.1,0.2\n"
    assert list(refusal(ledger, text).questions[0].choices) == ["#4", "#5"]
    ledger.import_(upload(text), map={"se": "#5"}, set={"metric": "g"})
    assert ledger.show(1).variance == pytest.approx(0.04)


def test_condition_names_give_a_command_that_works(run):
    Path("a b.csv").write_text(
        "Site,N (Control),Mean (Control),SD (Control),N (Paid),Mean (Paid),SD (Paid)\n"
        "Overall:,40,4,2,40,5,2\nOverall (2012),20,4,2,20,5,2\nNote. Made up.\n"
    )
    command = run.error("import 'a b.csv'").splitlines()[-1]
    assert "treatment=Paid" in shlex.split(command)
    report = run.json(command.strip().removeprefix("evidence"))
    assert [(row["study"], row["estimate"] > 0) for row in report["results"]] == [
        ("Overall (2012)", True)
    ]
    assert [each["row"] for each in report["skipped"]] == [2, 4]
    other = run.json("import 'a b.csv' --effect other --treatment control")
    assert other["results"][0]["estimate"] < 0


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"treatment": "Paid"}, "No header names"),
        ({"map": {"maen1": "n1"}}, 'Did you mean "mean1"'),
        ({"map": {"mean1": "maen1"}}, 'no column "maen1"'),
        ({"set": {"design": "sideways"}}, "`design` must be"),
        ({"original": "Onee"}, 'Did you mean "One"'),
        ({"skip_row": [9]}, "not a row"),
        ({"sheet": "A"}, "no sheet"),
        ({"dates": "us"}, "day-first"),
    ],
)
def test_an_option_that_does_not_fit_is_refused(ledger, options, message):
    with pytest.raises(InputError, match=message):
        ledger.import_(upload(HEADER + ONE), **options)


def test_a_sheet_for_each_effect(ledger):
    with xlsxwriter.Workbook("a.xlsx") as book:
        book.add_worksheet("Read me").write(0, 0, "Coded in 2020")
        for name in ("Recall", "Speed"):
            sheet = book.add_worksheet(name)
            sheet.write_row(0, 0, ["study", "r", "n"])
            sheet.write_row(1, 0, ["One", 0.3, 50])
    with pytest.raises(InputError, match="2 sheets"):
        ledger.import_("a.xlsx", effect="e")
    report = ledger.import_("a.xlsx", map={"n": "n"}, set={"Speed:reverse": "yes"})
    assert [(r.effect, r.estimate > 0) for r in report.results] == [
        *(("Recall", True), ("Speed", False))
    ]
    assert "Read me" in report.notes[0].message
    assert ledger.show(2).source == "a.xlsx, sheet Speed"


def test_an_original_and_its_replication_on_one_row(ledger):
    ledger.import_(upload("study,r_original,n_original,r_rep,n_rep\nAlpha,.5,20,.1,90\n"))
    assert [(r.effect, r.study, r.role, r.input["r"]) for r in results(ledger)] == [
        ("Alpha", "Alpha", "original", 0.5),
        ("Alpha", "Alpha (replication)", "replication", 0.1),
    ]


@pytest.mark.parametrize(
    ("names", "rule", "samples"),
    [
        (("1", "2", "1"), None, 3),
        (("Sample A", "Sample B", "Sample A"), None, 3),
        (("1", "2", "1"), "shared", 2),
        (("panel", "students", "panel"), None, 2),
        (("panel", "students", "panel"), "per-study", 3),
        (("", "", ""), None, 2),
    ],
)
def test_which_samples_are_the_same_people(ledger, names, rule, samples):
    data = {"study": ["A", "A", "B"], "sample": names, "r": [0.1, 0.2, 0.3], "n": 50}
    ledger.import_(pd.DataFrame(data), effect="e", samples=rule)
    assert ledger.report("e").samples == samples


def test_numbers_that_run_through_the_file_are_queried(ledger):
    data = pd.DataFrame({"study": ["A", "B", "C"], "sample": ["s1", "s1", "s2"], "r": 0.2})
    data["n"] = [30, 31, 32]
    with pytest.raises(InputError, match='same sample \\("s1"\\)'):
        ledger.import_(data, effect="e")
    assert ledger.import_(data, effect="e", samples="shared").entry == 1
    assert ledger.report("e").samples == 2


def test_revman(ledger):
    text = (
        "Comparison Number,Outcome Number,Subgroup Number,Name,Data Type,Effect Measure,Events 1,"
        "Mean 1,SD 1,Total 1,Events 2,Mean 2,SD 2,Total 2,Effect Estimate,SE,User defined order\n"
        "1,0,0,Drug,,,,,,,,,,,,,\n"
        "1,1,0,Relapse,DIC,OR,10,,,30,5,,,30,2.5,,\n"
        "1,1,1,Adults,,,10,,,30,5,,,30,2.5,,\n"
        "1,1,1,A,,,10,0,0,30,5,0,0,30,2.5,0.6,0\n"
        "1,2,0,Mood,CON,MD,0,,,20,0,,,20,1,,\n"
        "1,2,0,A,,,0,5,2,20,0,4,2,20,1,0.6,0\n"
        "1,3,0,Survival,IV,Hazard Ratio,0,,,0,0,,,0,0.5,,\n"
        "1,3,0,B,,,0,0,0,0,0,0,0,0,0.5,0.2,0\n"
    )
    found = ledger.import_(upload(text)).results
    assert [(r.effect, r.study, r.form) for r in found] == [
        *(("Relapse", "A", "counts"), ("Mood", "A", "two groups"), ("Survival", "B", "estimate"))
    ]
    assert found[2].estimate == pytest.approx(math.log(0.5))


def test_metalab(ledger):
    text = (
        "study_ID,same_infant,participant_design,n_1,n_2,x_1,x_2,SD_1,SD_2,t,r,d_calc,d_var_calc\n"
        "A,1,within_two,25,NA,11,10,2,2,2.5,0.9,0.5,0.05\n"
        "B,1,within_two,25,NA,11,10,2,2,NA,0.9,0.5,0.05\n"
        "C,1,within_one,16,NA,0.6,0.5,0.2,NA,NA,NA,0.5,0.05\n"
    )
    ledger.import_(upload(text), effect="e")
    found = results(ledger)
    assert [r.form for r in found] == ["paired means", "estimate", "one sample"]
    assert [r.d for r in found] == pytest.approx([0.5] * 3)
    assert not any("r" in r.input for r in found)
    assert ledger.report("e").samples == 3


def test_metapsy(ledger):
    text = (
        "study;condition_arm1;outcome_type;instrument;.g;.g_se;mean_arm1;sd_arm1;n_arm1;mean_arm2;"
        "sd_arm2;n_arm2;event_arm1;event_arm2;totaln_arm1;totaln_arm2;.event_arm1\n"
        "A;cbt;msd;bdi;0,49;0,3;4;2;20;5;2;20;NA;NA;NA;NA;NA\n"
        "A;pst;msd;bdi;0,98;0,3;3;2;20;5;2;20;NA;NA;NA;NA;NA\n"
        "B;cbt;response;bdi;0,5;0,3;NA;NA;NA;NA;NA;NA;10;5;30;30;NA\n"
        "C;cbt;msd;bdi;0,49;0,3;5;2;20;4;2;20;NA;NA;NA;NA;NA\n"
        "D;cbt;msd;bdi;0,49;0,3;4;2;19,5;5;2;20;NA;NA;NA;NA;NA\n"
    )
    found = ledger.import_(upload(text), effect="e").results
    assert [r.form for r in found] == ["two groups", "two groups", "counts", "estimate", "estimate"]
    assert [r.estimate for r in found] == pytest.approx([0.49, 0.98, 0.916, 0.49, 0.49], abs=1e-3)
    assert ledger.report("e").samples == 4


def test_a_list_of_tests_on_standard_input(run):
    tests = "# From two papers\nExp 1: t(38) = 2.50, p = .17\nExp 1: t(38) = 1.1\nz = 2.4\n"
    command = "import - --effect e --set design=between"
    assert "participants of its own" in run.error(command, input=tests)
    shown = run(command, "--confirm", input=tests)
    assert "Row 2: t(38) = 2.50 gives p = 0.0169, but p = 0.17" in shown
    assert Ledger().report("e").samples == 2


def test_a_results_section_waits_for_confirmation(run):
    Path("a.txt").write_text(
        "Recall rose, t(38) = 2.50, p = .017. Age did not matter, F < 1, and the\n"
        "second measure agreed, t(38) = 2.1, r(38) = .3, z = 2, χ²(1, N = 40) = 3.",
        encoding="utf-8",
    )
    command = "import a.txt --effect e --set study=Alpha --set design=between --skip-row 2"
    assert "3. t(38) = 2.1" in run.error(command)
    assert run.json(command, "--confirm")["added"] == 5
    assert Ledger().report("e").samples == 1
