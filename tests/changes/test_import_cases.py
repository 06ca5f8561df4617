"""Small files that are easily misread. The pooled values are from metafor 4.8.

The numbers and names are made up, except the BCG trials of Colditz et al. (1994) in escalc-rr.csv.
"""

import math
from pathlib import Path

import pytest

from evidence.errors import InputError
from evidence.files.sources import Upload
from evidence.records.transfers import ImportRefusedError
from tests.paths import ROOT, real

CASES = ROOT / "tests" / "cases"
FOUR_LABS = (4, "g", 0.2061, 0.1043)
OLD_METALAB = {"study": "unique_ID", "n1": "", "n": "n_1"}


def pooled(ledger, effect="e"):
    pool = ledger.report(effect).pooled
    return pytest.approx((pool.samples, pool.metric, pool.estimate, pool.se), abs=6e-4)


def refusal(ledger, source, **options):
    with pytest.raises(ImportRefusedError) as caught:
        ledger.import_(source, **options)
    assert not Path("evidence.db").exists()
    return caught.value


@pytest.mark.parametrize(
    ("name", "options", "right"),
    [
        ("hazard-ratios.csv", {}, (4, "log-hr", -0.1791, 0.0376)),
        ("hazard-ratios.csv", {"map": {"estimate": "HR"}}, (4, "log-hr", -0.1791, 0.0376)),
        ("escalc-smcc.csv", {}, (4, "dz", 0.470, 0.170)),
        ("escalc-rr.csv", {}, (13, "log-rr", -0.7145, 0.1798)),
        ("paper-title.csv", {}, (5, "g", 0.3732, 0.1652)),
        ("paper-once.csv", {}, (6, "g", 0.3797, 0.1354)),
        ("old-metalab.csv", {}, (3, "dz", 0.5473, 0.1696)),
        ("old-metalab.csv", {"map": OLD_METALAB}, (3, "dz", 0.5473, 0.1696)),
        ("own-design-column.csv", {}, (3, "z", 0.2293, 0.0631)),
        ("same-author.csv", {}, (3, "log-odds", -0.7629, 0.4705)),
        ("d-total-n.csv", {"set": {"design": "between"}}, (3, "g", 0.3789, 0.1303)),
        ("d-total-n.csv", {"answer": {"design": "between"}}, (3, "g", 0.3789, 0.1303)),
        ("proportions.csv", {}, (3, "logit", -0.8766, 0.3250)),
        ("title-block.xlsx", {}, FOUR_LABS),
        ("title-block.xlsx", {"header_row": 4}, FOUR_LABS),
    ],
)
def test_read_without_a_question(ledger, name, options, right):
    ledger.import_(CASES / name, effect="e", **options)
    assert right == pooled(ledger)


@pytest.mark.parametrize(
    ("name", "options", "estimate", "within"),
    [
        ("pre-post-r.csv", {"effect": "e"}, 0, 0.01),
        ("escalc-smcr.csv", {"effect": "e"}, 0.298, 0.001),
        ("merged.ods", {"effect": "e"}, -math.atanh(0.3), 1e-9),
        ("revman-swapped.csv", {}, -1.17, 0.001),
    ],
)
def test_the_pooled_size(ledger, name, options, estimate, within):
    [effect] = ledger.import_(CASES / name, **options).effects
    assert ledger.report(effect).pooled.estimate == pytest.approx(estimate, abs=within)


@pytest.mark.parametrize(
    ("name", "named", "answer", "right"),
    [
        ("reverse-coded.csv", "ReverseCoded (lower", "flip 1", (4, "g", 0.4961, 0.1028)),
        ("excluded.csv", '"Excluded"', "omit", (3, "g", 0.0860, 0.1156)),
        ("meta-metacont.csv", '"exclude"', "omit", (1, "g", 0.98, 0.335)),
        ("two-variances.csv", '"d.var" and "vi"', "vi", (3, "g", 0.5422, 0.2238)),
        ("two-variances.csv", '"d.var" and "vi"', "d.var", (3, "g", 0.6014, 0.1990)),
        ("average-row.xlsx", '"Lab average"', "omit", FOUR_LABS),
        ("no-study-column.csv", '"References"', "References", (3, "g", 0.4945, 0.1401)),
        ("pool-as-sample.xlsx", '"Psych 101 pool"', "per-study", FOUR_LABS),
    ],
)
def test_asked_and_then_right(ledger, name, named, answer, right):
    refused = refusal(ledger, CASES / name, effect="e")
    [question] = refused.report.questions
    assert len(question.choices) > 1
    assert all(part in str(refused) for part in (named, *question.choices))
    ledger.import_(CASES / name, effect="e", answer={question.name: answer})
    assert right == pooled(ledger)


def test_a_direction_column(ledger):
    file = CASES / "effect-direction.csv"
    asked = refusal(ledger, file, effect="e").report
    found = ledger.import_(file, effect="e", **asked.suggestion).results
    assert [math.tanh(row.estimate) for row in found] == pytest.approx([0.3, -0.3])


@pytest.mark.parametrize(("answer", "added"), [("omit", 2), ("count", 3)])
def test_a_hidden_row(ledger, answer, added):
    file = CASES / "hidden-row.xlsx"
    assert "hides row 4" in str(refusal(ledger, file, effect="e"))
    assert ledger.import_(file, effect="e", answer={"hidden": answer}).added == added


def test_formulas_with_no_saved_value(ledger):
    refused = refusal(ledger, CASES / "uncached-formula.xlsx", effect="e")
    assert "E2 and E3" in str(refused)
    assert refused.report.command is None


def test_one_name_for_every_study_is_queried(ledger):
    refused = refusal(ledger, CASES / "no-study-column.csv", effect="e", set={"study": "all"})
    assert [(q.code, q.column) for q in refused.report.questions] == [("merge", "References")]


def test_numbered_studies_of_two_effects_stay_apart(ledger):
    files = {"A": CASES / "numbered-a.csv", "B": CASES / "numbered-b.csv"}
    for effect, file in files.items():
        ledger.import_(file, effect=effect, set={"metric": "g"})
    found = [ledger.show(number) for number in range(1, 5)]
    assert len({result.study for result in found}) == 4
    assert [result.date for result in found] == [None, None, "1976", "1989"]
    for effect, file in files.items():
        assert ledger.import_(file, effect=effect, set={"metric": "g"}).unchanged == 2


def test_numbered_studies_of_one_effect_from_two_files_are_queried(ledger):
    ledger.import_(CASES / "numbered-a.csv", effect="e", set={"metric": "g"})
    options = {"source": CASES / "numbered-b.csv", "effect": "e", "set": {"metric": "g"}}
    asked = ledger.import_(**options, dry_run=True)
    ledger.import_(**options, **asked.suggestion)
    assert ledger.report("e").samples == 4
    assert ledger.import_(**options).unchanged == 2


def test_describing_columns_are_kept(ledger):
    report = ledger.import_(CASES / "own-design-column.csv", effect="e")
    assert '"design" is kept as a moderator' in report.notes[0].message
    assert ledger.show(1).moderators == {"design (column)": "cohort"}
    assert [ledger.show(number).published for number in (1, 2)] == [True, False]
    text = b"study,r,n,year,prereg\nX,.2,50,in press,Pre-Registered\n"
    ledger.import_(Upload("a.csv", text), effect="f")
    assert (ledger.show(4).preregistered, ledger.show(4).moderators) == (True, {"year": "in press"})


def test_cochranes_rows_are_pooled_on_their_own_scale(ledger):
    assert ledger.import_(CASES / "cochrane-rows.csv").effects == ("Death", "Stroke")
    death = ledger.report("Death").pooled
    assert (death.metric, death.estimate) == ("log-rr", pytest.approx(math.log(2 / 3)))


def test_an_effect_that_was_described_first_takes_the_files_measure(ledger):
    ledger.log("e", study="Other", estimate=-0.5, se=0.3, metric="log-rr")
    ledger.import_(CASES / "escalc-rr.csv", effect="e")
    pool = ledger.report("e").pooled
    assert (pool.metric, pool.samples) == ("log-rr", 14)


def test_a_table_from_metagen(ledger):
    ledger.import_(CASES / "meta-metagen.csv", effect="e")
    assert [ledger.show(number).input for number in (1, 2)] == [
        {"estimate": 0.5, "se": 0.2, "ci_low": 0.108, "ci_high": 0.892},
        {"estimate": 0.3, "se": 0.1, "ci_low": 0.104, "ci_high": 0.496},
    ]


def test_pairs_with_only_the_originals_authors(ledger):
    found = ledger.import_(CASES / "pairs.csv", map={"effect": "id"}).results
    assert [(row.effect, row.study) for row in found[:2]] == [
        *(("1", "Alpha"), ("1", "Alpha (replication)"))
    ]
    z = [row.estimate for row in found]
    assert [1 - z[1] / z[0], 1 - z[3] / z[2]] == pytest.approx([0.79, 0.15], abs=0.005)


def test_a_problem_in_a_pair_names_its_side_and_header(ledger):
    text = (CASES / "pairs.csv").read_bytes().replace(b"120", b"many")
    assert 'Row 2, column "N (R)": In the replication:' in str(
        refusal(ledger, Upload("p.csv", text))
    )


def test_sheets_behind_a_cover(ledger):
    file = CASES / "cover-sheet.xlsx"
    assert [table.sheet for table in refusal(ledger, file).report.tables] == ["Warmth", "Weight"]
    roles = ("n1", "mean1", "sd1", "n2", "mean2", "sd2")
    ledger.import_(file, map={role: f"#{at}" for at, role in enumerate(roles, 2)})
    assert pooled(ledger, "Warmth") == FOUR_LABS


def test_degrees_of_freedom_that_were_subscripts(ledger):
    found = ledger.import_(CASES / "subscript-df.txt", effect="e", set={"study": "A"}, dry_run=True)
    assert [row.stat for row in found.results] == ["t(28) = 2.20", "F(2, 28) = 4.10", "t(30) = 2.1"]


def test_what_cannot_be_read_is_refused_by_name(ledger):
    with pytest.raises(InputError, match="stray cells"):
        ledger.import_(CASES / "stray-cell.xlsx", effect="e")
    review = b'<?xml version="1.0"?>\n<COCHRANE_REVIEW ID="1"><P>t(38) = 2.5</P></COCHRANE_REVIEW>'
    with pytest.raises(InputError, match="RevMan 5 review"):
        ledger.import_(Upload("a.rm5", review), effect="e")


def test_ratios_are_caught_by_their_intervals(ledger):
    file = Upload("a.csv", (CASES / "hazard-ratios.csv").read_bytes().replace(b"HR", b"ES"))
    assert "symmetric on the log scale" in str(refusal(ledger, file, effect="e"))
    ledger.import_(file, effect="e", answer={"ratio-es": "hazard-ratio"})
    assert pooled(ledger) == (4, "log-hr", -0.1791, 0.0376)


def test_an_interval_must_hold_its_estimate(ledger):
    file = Upload("a.csv", b"study,g,se,lower,upper\nA,-0.5,0.1,0.3,0.7\n")
    assert "does not hold -0.5" in str(refusal(ledger, file, effect="e"))


def test_means_beside_r_are_not_passed_over(ledger):
    file = Upload("a.csv", b"study,n,Baseline M,Final M,Baseline SD,r\nA,30,10,10.1,4,0.8\n")
    assert '"Baseline M" and "Final M" look like means' in str(refusal(ledger, file, effect="e"))


def test_revman_webs_inverse_variance_rows(ledger):
    text = (
        "Analysis group,Analysis number,Analysis name,Study,GIV Mean,GIV SE,O-E,Variance,Mean,"
        "CI start,CI end\n1,1,Survival,A,-0.5,0.2,0,0,0.606531,0.41,0.9\n"
        "2,1,Survival,A,0,0,-4,16,0.778801,0.48,1.27\n2,2,Pain,A,1.5,0.4,0,0,1.5,0.7,2.3\n"
    )
    found = ledger.import_(Upload("a.csv", text.encode())).results
    assert [(row.effect, row.metric, row.estimate) for row in found] == [
        ("1.1 Survival", "log-ratio", -0.5),
        ("2.1 Survival", "log-ratio", -0.25),
        ("Pain", "raw", 1.5),
    ]


def test_freds_tests_and_eta_squared(ledger):
    text = (
        "ref_original,ref_replication,n_original,n_replication,es_orig_value,es_orig_estype,"
        "es_rep_value,es_rep_estype,es_original,es_replication\n"
        "Alpha 2001,Beta 2015,40,200,t(38) = 2.5,test statistic,0.1,d,,\n"
        "Gamma 2002,Delta 2016,52,100,0.2,etasq,0.3,Cohen's h,,0.15\n"
    )
    given = {"design": "between", "direction": "positive"}
    ledger.import_(Upload("fred.csv", text.encode()), set=given)
    found = [ledger.show(number) for number in range(1, 5)]
    assert [r.form for r in found] == ["reported test", "estimate", "eta squared", "correlation"]
    assert [r.d for r in found[:2]] == pytest.approx([2.5 / math.sqrt(10), 0.1])
    assert found[2].d == pytest.approx(math.sqrt(0.2 / 0.8 * 50) / math.sqrt(13))


@pytest.mark.parametrize(
    ("name", "samples", "estimate"),
    [("metalab-cross-situational.csv", 41, 0.68), ("metapsy-anxiety.csv", 48, -0.84)],
)
def test_curated_databases(ledger, name, samples, estimate):
    ledger.import_(real(name), effect="e")
    pool = ledger.report("e").pooled
    assert (pool.samples, pool.estimate) == (samples, pytest.approx(estimate, abs=0.005))


def test_revman_web(ledger):
    assert ledger.import_(real("revman-web-fleiss.csv")).forms == {"counts": 7, "two groups": 5}
    pool = ledger.meta("Mental Health Treatment versus Control", raw=True, method="common").pooled
    assert pool.estimate == pytest.approx(-0.70939, abs=1e-5)
