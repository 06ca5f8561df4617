"""Headers that are read by how they are put together, and not from a list."""

import math

import pytest

from evidence.errors import RefusedError
from evidence.files.sources import Upload

LOG_ODDS = math.log(10 / 30 * 45 / 5)


def pooled(ledger, *lines):
    ledger.import_(Upload("a.csv", "\n".join(lines).encode()), effect="e")
    return ledger.report("e").pooled


@pytest.mark.parametrize(
    ("header", "row"),
    [
        ("Ee,Ne,Ec,Nc", "10,40,5,50"),
        ("nCi,xCi,nTi,xTi", "50,5,40,10"),
        ("x.p,n.p,x.a,n.a", "5,50,10,40"),
        ("control_arm_total,control_arm_event,gum_arm_total,gum_arm_event", "50,5,40,10"),
        ("resp.plac,fail.plac,resp.drug,fail.drug", "5,45,10,30"),
    ],
)
def test_counts_of_a_treatment_and_its_control(ledger, header, row):
    assert pooled(ledger, f"study,{header}", f"A,{row}").estimate == pytest.approx(LOG_ODDS)


@pytest.mark.parametrize("header", ["Nc,Mc,Sc,Ne,Me,Se", "CG_n,CG_M,CG_SD,IG_n,IG_M,IG_SD"])
def test_means_of_a_treatment_and_its_control(ledger, header):
    g = 0.5 * (1 - 3 / (4 * 98 - 1))
    found = pooled(ledger, f"study,{header}", "A,50,3,2,50,4,2")
    assert found.estimate == pytest.approx(g, abs=1e-4)


@pytest.mark.parametrize("header", ["f_cases,f_n,m_cases,m_n", "old.pos,old.neg,new.pos,new.neg"])
def test_groups_with_no_control_are_asked_about(ledger, header):
    with pytest.raises(RefusedError, match="Which is group 1"):
        pooled(ledger, f"study,{header}", "A,10,40,5,50")


@pytest.mark.parametrize(
    ("header", "row", "metric"),
    [
        ("beta,se_beta", "0.3,0.2", "raw"),
        ("b,SE", "0.3,0.2", "raw"),
        ("es.z,vi.z", "0.3,0.04", "z"),
        ("HR,lnHR,selnHR", "1.35,0.3,0.2", "log-hr"),
        ("OR,logOR,varlogOR", "1.35,0.3,0.04", "log-odds"),
    ],
)
def test_an_estimate_whose_error_bears_its_name(ledger, header, row, metric):
    found = pooled(ledger, f"study,{header}", f"A,{row}")
    assert (found.metric, found.estimate, found.se) == (metric, *map(pytest.approx, (0.3, 0.2)))


@pytest.mark.parametrize("header", ["pain,pain_se,mood,mood_se", "age,age_se,weeks,dose"])
def test_several_estimates_or_a_description_are_not_taken_for_the_result(ledger, header):
    with pytest.raises(RefusedError, match="No columns"):
        pooled(ledger, f"study,{header}", "A,1,2,3,4")


def test_cases_of_a_total_are_a_proportion_only_with_nothing_else(ledger):
    found = pooled(ledger, "trial,cases,total", "A,10,40")
    assert (found.metric, found.estimate) == ("logit", pytest.approx(math.log(1 / 3)))
    with pytest.raises(RefusedError, match="No columns"):
        pooled(ledger, "study,cases,controls,total", "B,10,30,40")


def test_a_result_marked_as_missing_is_passed_over_and_named(ledger):
    rows = "study,r,n,other\nA,0.3,50,NA\nB,NA,40,{}\nC,0.3,50,NA"
    with pytest.raises(RefusedError, match="Row 3"):
        pooled(ledger, rows.format(2.4))
    done = ledger.import_(Upload("a.csv", rows.format("NA").encode()), effect="e")
    assert 'marked "NA"' in str(done.to_dict()).replace("\\", "")
    assert ledger.report("e").samples == 2


def test_group_sizes_beside_an_estimate(ledger):
    found = pooled(ledger, "study,g,nT,nC", "A,0.5,20,30")
    assert found.se == pytest.approx(math.sqrt(1 / 20 + 1 / 30 + 0.5**2 / 100))


def test_rows_of_one_name_can_each_be_a_sample(ledger):
    file = Upload("a.csv", b"study,r,n\nA,0.1,20\nA,0.2,20\nA,0.3,90\nB,0.2,40\nB,0.4,40")
    ledger.import_(file, effect="e", answer={"merge-n": "each row"})
    assert ledger.report("e").samples == 5


def test_the_note_names_the_samples_that_have_several_results(ledger):
    file = Upload("a.csv", b"study,r,n\nA,0.1,20\nB,0.2,40\nB,0.4,40")
    assert any('("B")' in note.message for note in ledger.import_(file, effect="e").notes)


def test_an_unread_column_of_samples_is_asked_about(ledger):
    with pytest.raises(RefusedError, match='differ in "studySample"'):
        pooled(ledger, "studyID,studySample,yi,vi", "20,1,0.1,0.04", "20,2,0.3,0.04")
