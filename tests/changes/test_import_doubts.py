"""Files that would give a wrong number, sign or count of samples if read as they stand."""

import math

import pytest

from evidence.errors import InputError
from evidence.files.sources import Upload
from evidence.records.transfers import ImportRefusedError

MEANS = "study,n1,mean1,sd1,n2,mean2,sd2"
ROW = "A,20,5,2,20,4,2"  # d = 0.5


def load(ledger, text, name="file.csv", **options):
    return ledger.import_(Upload(name, text.encode()), effect="e", **options)


def estimates(report):
    return [row.estimate for row in report.results if row.status != "refused"]


@pytest.mark.parametrize(
    ("text", "message", "remedy", "d"),
    [
        (f"{MEANS},d,se\n{ROW},-0.5,0.3", "opposite sign", {"prefer": "estimate"}, -0.5),
        (f"{MEANS},d\n{ROW},-0.5", "opposite sign", {"prefer": "numbers"}, 0.5),
        # Standard errors typed as SDs
        (f"{MEANS},d\nA,20,5,.2,20,4,.2,0.5", "5.00 from the means", {"prefer": "estimate"}, 0.5),
        (f"{MEANS},t,df\nA,20,5,.2,20,4,.2,1.58,38", "0.50 from t", {"prefer": "numbers"}, 5),
        ("study,t,df,design,d,se\nA,15.8,38,between,.5,.3", "5.13", {"prefer": "estimate"}, 0.5),
        (f"{MEANS},design,r,t\n{ROW},within,.5,22", "4.92 from t", {"prefer": "numbers"}, 0.5),
        # The participants' age
        ("study,n,M,SD,d,se\nA,50,21,2,.3,.1", "10.50", {"map": {"mean": ""}}, 0.3),
        (f"{MEANS},t,df\n{ROW},2,19", "paired test", {"set": {"design": "between"}}, 0.5),
        (f"{MEANS},paired,r\n{ROW},yes,.875", "paired scores", {"set": {"design": "within"}}, 1),
        (f"{MEANS},Reversed\n{ROW},yes", "which way", {"map": {"reverse": "Reversed"}}, -0.5),
        (
            f"{MEANS},design,r\n{ROW},withn,.875\nB,9,1,1,9,0,1,between,",
            "whether the scores are paired",
            {"answer": {"paired-design": "within"}},
            1,
        ),
        (
            f"{MEANS},direction\n{ROW},-1\nB,9,1,1,9,0,1,1",
            "which way",
            {"answer": {"sign-direction": "flip -1"}},
            -0.5,
        ),
        ("study,ES,SE,type\nA,.3,.1,d", "scale", {"map": {"metric": "type"}}, 0.3),
        ("study,d,se,measure\nA,.3,.1,r", "name says d", {"map": {"metric": ""}}, 0.3),
        (
            "study,n,mean,sd,control_n,control_mean,control_sd\n" + ROW,
            "group 1",
            {"map": {"n1": "n", "mean1": "mean", "sd1": "sd"}},
            0.5,
        ),
        (
            "study,group,n,mean,sd\nA,treated,20,5,2\nA,control,20,4,2",
            "one of two conditions",
            {"set": {"design": "one-sample"}},
            2.5,
        ),
    ],
)
def test_a_doubt_is_put_to_the_user(ledger, text, message, remedy, d):
    with pytest.raises(ImportRefusedError, match=message):
        load(ledger, text)
    load(ledger, text, **remedy)
    assert ledger.show(1).d == pytest.approx(d)


@pytest.mark.parametrize(
    ("text", "options", "message"),
    [
        ("study,t,df,design,r\nA,2,38,between,-.31", {}, "opposite sign"),
        ("study,r,n\nA,.3,50\nibid.,.2,50", {}, "ditto"),
        (f"{MEANS}\n{ROW}\nB,20,-99,2,20,4,2", {}, "missing value"),
        (f"{MEANS}\n{ROW}", {"map": {"mean1": "mean2", "mean2": "mean1"}}, "not for n1"),
        ("study,r,n\nAlpha (2010),.3,50\nAlpha 2010.,.2,50", {}, "is nearly"),
        ("study,|r|,n\nA,.3,50", {}, "No columns"),
        ("study,d',se\nA,1.3,.1", {}, "Which columns hold"),
        ("study,sample,r,n\nA,students,.3,50\nB,students,.2,70", {}, "very same participants"),
        ("study,r,n\nA,,50", {}, "no numbers of a result"),
        ("study,r,n\nA,.3,", {}, '"correlation" also needs `n`'),
    ],
)
def test_refusals(ledger, text, options, message):
    with pytest.raises(ImportRefusedError, match=message):
        load(ledger, text, **options)


@pytest.mark.parametrize(
    ("text", "estimate"),
    [
        ("study,n,mean,sd,chance\nA,20,.6,.2,.5", 0.48),
        ("study,OR,95% CI lower,95% CI upper\nA,2,1.1,3.6", math.log(2)),
        ('study,stat,design,direction\nA,"F(1,38)=2.5",between,-\nB,t(9)=2,within,+', -0.49),
        (f"{MEANS},t,df,g,r\n{ROW},1.58,38,0.49,0.25", 0.49),
    ],
)
def test_what_is_clear_is_read(ledger, text, estimate):
    assert estimates(load(ledger, text))[0] == pytest.approx(estimate, abs=0.001)


def test_rows_under_a_second_header_are_not_read_by_the_first(ledger):
    text = (
        f"{MEANS}\n{ROW}\n{MEANS.upper()}\nB,9,1,1,9,0,1\nstudy,n2,m2,sd2,n1,m1,sd1\nC,9,1,1,9,0,1"
    )
    report = load(ledger, text, skip_invalid=True)
    assert (report.added, [problem.row for problem in report.problems]) == (2, [5, 6])


@pytest.mark.parametrize(
    "label",
    ["Overall effect size", "Meta-analysis", "All", "Total (N = 1894)", "Overall  (I² = 0%)"],
)
def test_summary_rows(ledger, label):
    assert load(ledger, f"study,r,n\nOverall (2012),.3,50\n{label},.3,50").added == 1


@pytest.mark.parametrize("header", ["author,study", "paper,experiment", "author,exp"])
def test_numbered_studies_belong_to_their_paper(ledger, header):
    load(ledger, f"{header},r,n\nAlpha,1,.3,50\nAlpha,2,.2,60\nBeta,1,.1,70")
    assert ledger.report("e").samples == 3


def test_a_mapped_study_column_is_not_subdivided(ledger):
    text = "study,author,r,n\n1,Alpha,.3,50\n2,Alpha,.2,50"
    load(ledger, text, map={"study": "author"}, answer={"merge-study": "one"})
    assert ledger.report("e").samples == 1


@pytest.mark.parametrize("sign", [1, -1])
def test_the_suggested_groups_follow_the_files_own_effect_size(ledger, sign):
    counts = "Count (yes - a),Count (yes - b),Count (no - a),Count (no - b)"
    text = f"study,{counts},ES (from counts)\nA,10,20,20,10,{0.76 * sign}"
    asked = load(ledger, text, dry_run=True)
    assert "The effect is positive where" in asked.questions[0].choices["first"]
    assert estimates(load(ledger, text, **asked.suggestion)) == [pytest.approx(sign * math.log(4))]


def test_a_renamed_study_does_not_count_twice(ledger):
    load(ledger, "study,r,n\nAlph,.3,50")
    with pytest.raises(ImportRefusedError, match='result 1, of "Alph"'):
        load(ledger, "study,r,n\nAlpha,.3,50", update=True)
    ledger.amend("Alph", rename="Alpha", reason="typo")
    assert load(ledger, "study,r,n\nAlpha,.3,50").unchanged == 1
    with pytest.raises(ImportRefusedError, match='those of result 1, of "Alpha"'):
        load(ledger, "study,r,n\nBeta,.3,50", "other.csv")
    assert load(ledger, "study,r,n\nBeta,.3,50", "other.csv", answer={"twin": "same"}).added == 0
    assert load(ledger, "study,r,n\nBeta,.3,50", "other.csv", distinct=True).added == 1


def test_naming_outcomes_and_samples_later_amends_the_results(ledger):
    load(ledger, "study,r,n,Country\nA,.3,50,Peru")
    with pytest.raises(ImportRefusedError, match="no sample"):
        load(ledger, "study,sample,r,n\nA,1,.35,50", update=True)
    report = load(ledger, "study,sample,outcome,r,n,country\nA,1,recall,.3,50,Chad", update=True)
    assert (report.added, report.amended) == (0, 1)
    result = ledger.show(1)
    assert (result.sample, result.outcome) == ("A / 1", "recall")
    assert result.moderators == {"Country": "Chad"}


def test_a_deleted_row_is_pointed_out(ledger):
    load(ledger, "study,r,n\nA,.3,50\nB,.2,50")
    assert '2 ("B")' in load(ledger, "study,r,n\nA,.3,50").notes[0].message


def test_a_moderator_may_have_the_name_of_a_table_input(ledger):
    moderators = {"data": "open", "where": "lab"}
    ledger.log("e", study="A", r=0.3, n=50, moderators=moderators)
    load(ledger, "study,r,n,data,where\nB,.2,50,open,lab")
    assert ledger.show(1).moderators == ledger.show(2).moderators == moderators
    assert ledger.report("e", where="where=lab").samples == 2
    with pytest.raises(InputError, match="not a field's"):
        ledger.log("e", study="C", r=0.1, n=50, moderators={"Mean": 1})


def test_no_command_is_offered_that_would_fail(ledger):
    tests = "t(38) = 2.5\nt(20) = 1.1\n"
    assert load(ledger, tests, "a.txt", dry_run=True).command is None
    offered = load(ledger, tests, "a.txt", dry_run=True, set={"design": "between"}).command
    assert offered.endswith("--answer confirm=yes")
