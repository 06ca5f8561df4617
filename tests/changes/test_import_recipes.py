"""One round of questions, and the recipe that answers them now and next month."""

import tomllib
from pathlib import Path

import pytest

from evidence.errors import InputError
from evidence.files.sources import Upload

HEADER = (
    'Paper,Use?,"Flip ""it"" = 1",N (Warm),M (Warm),SD (Warm),'
    "N (Control),M (Control),SD (Control)\n"
)
ROWS = "Alpha,yes,0,20,5,2,20,4,2\nBeta,yes,1,30,4,2,30,5,2\nGamma,no,0,25,9,2,25,4,2\n"
LATER = "Delta,yes,1,40,3,2,40,4,2\n"
UNRELATED = "Eta,yes,1,21,5,3,21,4,3\nTheta,no,0,22,5,3,22,4,3\nIota,yes,0,23,5,3,23,4,3\n"


def upload(text, name="cups.csv"):
    return Upload(name, text.encode())


def sizes(ledger):
    return {row.study: round(ledger.show(row.id).d, 6) for row in ledger.list().results}


@pytest.fixture
def imported(ledger):
    asked = ledger.import_(upload(HEADER + ROWS), effect="e", dry_run=True)
    ledger.import_(upload(HEADER + ROWS), effect="e", **asked.suggestion)
    return ledger


def test_two_commands(run, ledger):
    Path("cups.csv").write_text(HEADER + ROWS)
    assert "Wrote the recipe" in run.error("import cups.csv --effect e --recipe cups.toml")
    assert tomllib.loads(Path("cups.toml").read_text())["answer"] == {
        "treatment": "Warm",
        "exclude-use": "omit",
        "sign-flip-it-1": "flip 1",
    }
    run("import cups.csv --recipe cups.toml")
    assert sizes(ledger) == {"Alpha": 0.5, "Beta": 0.5}


def test_a_mistyped_recipe_never_imports_without_it(ledger):
    with pytest.raises(InputError, match="Wrote the recipe"):
        ledger.import_(upload("study,r,n\nA,.3,50\n"), effect="e", recipe="typo.toml")
    assert not Path("evidence.db").exists()


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("efect = 'e'", 'Did you mean "effect"'),
        ("effect = ", "not valid TOML"),
        ("map = 3", "names with values"),
        ("header_row = 'top'", "`header_row`"),
        ("[answer]\ntreatment = 'Hot'", '"Warm" or "Control", not "Hot"'),
    ],
)
def test_a_faulty_recipe_says_why(ledger, text, message):
    Path("r.toml").write_text(text)
    with pytest.raises(InputError, match=message):
        ledger.import_(upload(HEADER + ROWS), recipe="r.toml")


def test_a_recipe_sets_the_header_row_and_fills_down(ledger):
    Path("r.toml").write_text('effect = "e"\nheader_row = 2\nfill_down = ["author"]\n')
    text = "a,b,c,d,e\nauthor,year,dv,r,n\nAlpha,2011,x,.3,50\n,,y,.2,50\nBeta,2012,x,.1,60\n"
    found = ledger.import_(upload(text), recipe="r.toml").results
    assert [row.study for row in found] == ["Alpha 2011", "Alpha 2011", "Beta 2012"]


@pytest.mark.parametrize("name", ["cups.csv", "cups-february.csv"])
def test_next_months_version_needs_no_options(imported, name):
    report = imported.import_(upload(HEADER + LATER + ROWS, name))
    assert (report.added, report.unchanged, report.recipe_entry) == (1, 2, 1)
    assert sizes(imported) == {"Alpha": 0.5, "Beta": 0.5, "Delta": 0.5}


@pytest.mark.parametrize(("rows", "effect"), [(UNRELATED, None), (UNRELATED, "e"), (ROWS, "other")])
def test_a_recipe_is_not_applied_to_an_unrelated_file(imported, rows, effect):
    report = imported.import_(upload(HEADER + rows), effect=effect, dry_run=True)
    assert report.recipe_entry is None
    assert "treatment" in [question.name for question in report.questions]


def test_an_effect_named_after_its_file_keeps_that_name(ledger):
    ledger.import_(upload("study,r,n\nA,.3,50\n", "january.csv"), answer={"effect": "file"})
    later = ledger.import_(upload("study,r,n\nA,.3,50\nB,.2,60\n", "february.csv"))
    assert (later.effects, later.added) == (("january",), 1)


def test_an_undone_imports_recipe_is_not_used(imported):
    imported.undo(1, reason="wrong signs")
    assert imported.import_(upload(HEADER + ROWS), dry_run=True).recipe_entry is None


def test_rows_left_out_by_number_must_not_have_moved(ledger):
    ledger.import_(
        upload("study,r,n\nA,.3,50\nB,.9,60\nC,.1,70\nD,.2,75\n"), effect="e", skip_row=[3]
    )
    later = upload("study,r,n\nA,.3,50\nNew,.2,80\nB,.9,60\nC,.1,70\nD,.2,75\n")
    with pytest.raises(InputError, match=r"they have moved.*B, 60"):
        ledger.import_(later)
    assert ledger.import_(later, skip_row=[4]).added == 1


def test_an_author_who_comes_again_in_another_year_is_not_doubled(ledger):
    ledger.import_(upload("study,year,r,n\nAlpha,1989,.3,50\n"), effect="e")
    report = ledger.import_(upload("study,year,r,n\nAlpha,1989,.3,50\nAlpha,1991,.2,60\n"))
    assert [(row.study, row.status) for row in report.results] == [
        *(("Alpha", "present"), ("Alpha 1991", "new"))
    ]


@pytest.mark.parametrize(
    ("held", "text"),
    [
        (
            {
                "design": "within",
                "n": 25,
                "mean1": 11,
                "mean2": 10,
                "sd1": 2,
                "sd2": 2,
                "sd_diff": 2,
            },
            "study,design,n,mean1,sd1,mean2,sd2,t,df\nA,within,25,11,2,10,2,2.5,24",
        ),
        ({"estimate": -0.4, "se": 0.1, "metric": "log-ratio"}, "study,TE,seTE,sm\nA,-0.4,0.1,RR"),
        ({"r": 0.3, "n": 50}, "study,r,n,statistic\nA,0.3,50,2.18"),
    ],
)
def test_a_row_as_the_first_release_stored_it_is_unchanged(ledger, held, text):
    ledger.log("e", study="A", **held)
    assert ledger.import_(upload(text), effect="e").unchanged == 1


def test_a_changed_paired_t_is_still_a_conflict(ledger):
    ledger.log("e", study="A", design="within", n=25, mean1=11, mean2=10, sd1=2, sd2=2, sd_diff=2)
    text = "study,design,n,mean1,sd1,mean2,sd2,t,df\nA,within,25,11,2,10,2,3.5,24"
    assert len(ledger.import_(upload(text), effect="e", dry_run=True).conflicts) == 1


def test_a_row_held_by_its_estimate_is_unchanged_when_its_means_are_recognised(ledger):
    means = dict(zip(HEADER.strip().split(",")[3:], (20, 5, 2, 20, 4, 2), strict=True))
    ledger.log("e", study="A", estimate=0.49, variance=0.1, moderators=means)
    text = f"study,yi,vi,{','.join(means)}\nA,0.49,0.1,20,5,2,20,4,2\n"
    assert ledger.import_(upload(text), effect="e").unchanged == 1
    assert ledger.import_(upload(text.replace(",5,", ",5.2,")), effect="e", dry_run=True).conflicts
