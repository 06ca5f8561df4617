"""The table inputs through the commands, with the numbers of Glover & Dixon (2004)."""

import math
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from tests.forms.tables.paper import TABLE_2, TABLE_3, TABLE_4, TABLE_5
from tests.paths import REFERENCE

MIXED = REFERENCE / "anova" / "mixed.csv"
SAME_NUMBERS = ("n", "k1", "k2", "log_bf", "d", "g", "variance", "difference", "sd_error")


def ratios(result):
    logs = result.log_lr
    return [math.exp(log) for log in (logs.none, logs.aicc, logs.bic)]


def numbers(result):
    return [*ratios(result), *(getattr(result, name) for name in SAME_NUMBERS)]


@pytest.mark.parametrize(
    ("fields", "expected"),
    [
        ({"anova": TABLE_2, "model1": "T + C", "model2": "T * C"}, [54.6335, 14.7276, 8.63831]),
        ({"anova": TABLE_4, "model2": "Typeface"}, [1.74919, 0.542254, 0.276571]),
        (
            {"anova": TABLE_4, "model2": "full", "direction": "positive", "fixed_size": 4},
            [0.0990838] * 3,
        ),
        ({"anova": TABLE_5, "model1": "null", "model2": "full"}, [13.7608, 0.333415, 0.0543943]),
    ],
    ids=["table 2", "table 4", "four words", "table 5"],
)
def test_the_papers_tables(ledger, fields, expected):
    assert ratios(ledger.calc(**fields)) == pytest.approx(expected, rel=1e-5)


def test_table_3_competing_hypotheses(ledger):
    # The printed means are rounded; these have the table's sums of squares, and its 753.9.
    effects = np.sqrt(np.array([58.4, 694.2, 184.0]) / 40)
    means = 27.9 + effects @ [[-1, -1, 1, 1], [-1, 1, -1, 1], [-1, 1, 1, -1]]
    assert means == pytest.approx([20.4, 33.0, 27.1, 31.1], abs=0.05)
    result = ledger.calc(means=means, ns=10, mse=1271.9 / 36, model1="a b a b", model2="-3 1 1 1")
    assert (result.sse1, result.sse2) == pytest.approx((1514.3, 1454.7), abs=0.2)
    assert ratios(result) == pytest.approx([2.23239] * 3, rel=2e-3)
    assert result.estimate is None
    assert ledger.calc(anova=TABLE_3, model1="C", model2="F").sse2 == pytest.approx(1514.3)


def test_figure_1_quadratic_against_a_line(ledger):
    x = np.arange(21.0)
    _, line, curve, error = np.linalg.qr(np.vander(x, 4, increasing=True))[0].T
    frame = pd.DataFrame({"x": x, "y": 9 * line + 16.27**0.5 * curve + 18**0.5 * error})
    result = ledger.calc(data=frame, model1="y ~ x", model2="y ~ poly(x, 2)")
    assert ratios(result) == pytest.approx([863.449, 184.347, 188.42], rel=1e-5)
    assert abs(result.estimate) == pytest.approx(math.atanh((16.27 / 34.27) ** 0.5))


def test_every_input_gives_two_groups_the_same_numbers(ledger):
    rng = np.random.default_rng(1)
    a, b = rng.normal(10, 2, 14), rng.normal(11, 3, 23)
    means, sds = [a.mean(), b.mean()], [a.std(ddof=1), b.std(ddof=1)]
    expected = ledger.calc(n1=14, mean1=means[0], sd1=sds[0], n2=23, mean2=means[1], sd2=sds[1])
    frame = pd.DataFrame({"y": [*a, *b], "group": ["a"] * 14 + ["b"] * 23})
    error = 13 * sds[0] ** 2 + 22 * sds[1] ** 2
    table = f"Source,df,SS\ngroup,1,{frame.y.var() * 36 - error}\nError,35,{error}"
    for fields in (
        {"means": means, "sds": sds, "ns": [14, 23], "contrast": [1, -1]},
        {"means": means, "sds": sds, "ns": [14, 23], "contrast": [-1, 1], "reverse": True},
        {"data": frame, "model2": "y ~ group", "contrast": "a - b"},
        {"anova": table, "model2": "group", "direction": "negative", "n1": 14, "n2": 23},
    ):
        assert numbers(ledger.calc(**fields)) == pytest.approx(numbers(expected))


def test_paired_scores_give_the_numbers_of_their_summary(ledger):
    cues = pd.read_csv(MIXED).pivot_table("rt", "id", "cue")
    one, two = cues.valid, cues.invalid
    summary = {"mean1": one.mean(), "sd1": one.std(), "mean2": two.mean(), "sd2": two.std()}
    expected = ledger.calc(**summary, design="within", n=21, r=one.corr(two))
    result = ledger.calc(data=MIXED, subject="id", model2="rt ~ cue", contrast="valid - invalid")
    assert numbers(result) == pytest.approx(numbers(expected))
    # The same d, but Hedges' correction uses the r that goes with equal SDs.
    assert result.g_raw_score == pytest.approx(expected.g_raw_score, rel=1e-3)


def test_a_within_contrast_on_a_pooled_error_counts_participants(ledger):
    result = ledger.calc(means="9, 10, 11", n=20, mse=5, design="within", contrast="-1, 0, 1")
    assert (result.n, result.participants) == (40, 20)
    assert result.d == pytest.approx(2 / math.sqrt(2 * 5))


def test_mdl(ledger):
    result = ledger.calc(anova=TABLE_4, model2="full", complexity="2")
    assert math.exp(result.log_lr.mdl) == pytest.approx(1.74919 * 2 / (20 / math.pi) ** 0.5, 1e-5)


def test_logged_tables_take_part_in_combine_replicate_and_report(ledger, run):
    Path("t4.csv").write_text(TABLE_4, encoding="utf-8")
    Path("t5.csv").write_text(TABLE_5, encoding="utf-8")
    run("log e --study A --anova t4.csv --model2 Typeface --direction positive")
    run("log e --study B --means 21.2,20 --sds 3.655925 --ns 20 --contrast 1,-1")
    run("log e --study C --anova t5.csv --model2 full")
    assert math.exp(run.json("combine e")["log_lr"]) == pytest.approx(0.542254**2 * 0.333415, 1e-5)
    failures = {
        each["study"]: each["log_lr"] for each in run.json("replicate e --prior 4")["studies"]
    }
    assert [math.exp(failures[name]) for name in "AB"] == pytest.approx([5.47268] * 2, 1e-5)
    report = run.json("report e")
    assert [each["study"] for each in report["left_out"]] == ["C"]
    assert report["pooled"]["estimate"] == pytest.approx(0.980110 * 1.2 / 3.655925, 1e-5)


def test_the_ledger_keeps_conditions_and_no_rows(ledger):
    frame = pd.read_csv(MIXED).assign(id=lambda each: "person-" + each.id.astype(str))
    fields = {"data": frame, "subject": "id", "model2": "rt ~ cue", "contrast": "invalid - valid"}
    logged = ledger.log("cueing", study="A", **fields)
    assert [each.name for each in logged.conditions] == ["cue = invalid", "cue = valid"]
    assert logged.details["entered"]["contrast"] == "invalid - valid"
    assert not ledger.log("cueing", study="A", **fields).added
    assert b"person-" not in Path("evidence.db").read_bytes()


def test_anova_gives_a_ratio_for_each_term(ledger, run):
    terms = ledger.anova(anova=TABLE_2).to_frame().set_index("term")
    assert terms.f.tolist() == pytest.approx([29.34, 28.86, 7.97], abs=0.005)
    assert math.exp(terms.log_lr_aicc["T × C"]) == pytest.approx(14.7276, 1e-5)
    assert "8.64:1" in run("anova --anova - --correction bic", input=TABLE_2)
    found = run.json("anova --subject id --model 'rt ~ group * cue' --data", MIXED)["terms"]
    assert [each["stratum"] for each in found] == ["between", "within cue", "within cue"]
    assert "--model" in run.error("anova --data", MIXED)
    assert not Path("evidence.db").exists()


def test_anova_with_too_few_data_for_aicc(run):
    assert "too few data" in run("anova --anova -", input="Source,df,SS\nA,1,3\nError,2,4\n")
