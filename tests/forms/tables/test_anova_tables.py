"""ANOVA tables as people type and paste them."""

import pandas as pd
import pytest

from evidence.errors import InputError
from evidence.forms.tables.choice import every_term, summarise
from tests.forms.tables.paper import TABLE_2, TABLE_4, f_of_term, fits
from tests.paths import REFERENCE

FROM_R = REFERENCE / "anova"

MARKDOWN = r"""Table 2
ANOVA Table

| Source | df | Sums of Squares | Mean Square | F | p |
|---|---|--:|---|---|---|
| Trials (T) | 1 | 383.1 | 383.1 | 29.34 | ≤.0001 |
| Concreteness (C) | 1 | 376.9 | 376.9 | 28.86 | ≤.0001 |
| $T \times C$ | 1 | 104.1 | 104.1 | 7.97 | .0077 |
| Error | 36 | 470.1 | 13.1 | | |
| **Total** | 39 | 1,334.2 | | | |
"""
SPSS = """Tests of Between-Subjects Effects
Dependent Variable:   recall
Source\tType III Sum of Squares\tdf\tMean Square\tF\tSig.\tPartial Eta Squared
Corrected Model\t864.100a\t3\t288.033\t22.057\t<.001\t.648
Intercept\t9000.000\t1\t9000.000\t689.215\t<.001\t.950
T\t383.100\t1\t383.100\t29.338\t<.001\t.449
C\t376.900\t1\t376.900\t28.863\t<.001\t.445
T * C\t104.100\t1\t104.100\t7.972\t.008\t.181
Error\t470.100\t36\t13.058\t\t\t
Total\t10334.200\t40\t\t\t\t
Corrected Total\t1334.200\t39\t\t\t\t
a. R Squared = .648 (Adjusted R Squared = .618)
"""
JASP = """ANOVA - recall
Cases \t\tSum of Squares \t\tdf \t\tMean Square \t\tF \t\tp \t
T \t\t383.100 \t\t1 \t\t383.100 \t\t29.338 \t\t< .001 \t
C \t\t376.900 \t\t1 \t\t376.900 \t\t28.863 \t\t< .001 \t
T ✻ C \t\t104.100 \t\t1 \t\t104.100 \t\t7.972 \t\t0.008 \t
Residuals \t\t470.100 \t\t36 \t\t13.058 \t\t\t\t\t
Note.  Type III Sum of Squares
"""
TABLE_2_AS = {
    "csv": TABLE_2,
    "markdown": MARKDOWN,
    "spss": SPSS,
    "spss with decimal commas": SPSS.replace(".", ",").replace("a, R", "a. R"),
    "spss from a pdf": SPSS.replace("\t", " "),
    "jasp": JASP,
    "quoted thousands": TABLE_2.replace("1334.2", '"1,334.2"'),
    "semicolons": TABLE_2.replace(",", ";").replace(".", ",").replace("1334", "1.334"),
    "single spaces": TABLE_2.replace(",", " ").replace("×", "x"),
    "F first": "Effect,F,p,df,SS\nT,29.3,.001,1,383.1\nC,28.9,.001,1,376.9\nT:C,8,.008,1,104.1\n"
    "Error,,,36,470.1\n",
    "columns reversed, with a note": "SS,df,Source,Note\n383.1,1,T,ok\n376.9,1,C,\n104.1,1,T:C,\n"
    "470.1,36,Error,ok\n1 334.2,39,Total,ok\n",
    "numbered rows": ",term,df,sumsq\n1,T,1,383.1\n2,C,1,376.9\n3,T:C,1,104.1\n"
    "4,Residuals,36,470.1\n",
}

# 12 people in two groups, at three times.
SPSS_MIXED = """Tests of Within-Subjects Effects
Measure:   MEASURE_1
Source\t\tType III Sum of Squares\tdf\tMean Square\tF\tSig.
time\tSphericity Assumed\t60.000\t2\t30.000\t6.000\t.009
\tGreenhouse-Geisser\t60.000\t1.500\t40.000\t6.000\t.018
\tHuynh-Feldt\t60.000\t1.875\t32.000\t6.000\t.011
\tLower-bound\t60.000\t1.000\t60.000\t6.000\t.034
time * group\tSphericity Assumed\t20.000\t2\t10.000\t2.000\t.162
\tGreenhouse-Geisser\t20.000\t1.500\t13.333\t2.000\t.176
Error(time)\tSphericity Assumed\t100.000\t20\t5.000
\tGreenhouse-Geisser\t100.000\t15.000\t6.667

Tests of Within-Subjects Contrasts
Source\ttime\tType III Sum of Squares\tdf\tMean Square\tF\tSig.
time\tLinear\t50.000\t1\t50.000\t10.000\t.010
Error(time)\tLinear\t50.000\t10\t5.000

Tests of Between-Subjects Effects
Transformed Variable:   Average
Source\tType III Sum of Squares\tdf\tMean Square\tF\tSig.
Intercept\t900.000\t1\t900.000\t45.000\t.000
group\t80.000\t1\t80.000\t4.000\t.073
Error\t200.000\t10\t20.000
"""
JASP_MIXED = """Within Subjects Effects
Cases\tSphericity Correction\tSum of Squares\tdf\tMean Square\tF\tp
time\tNone\t60.000\tᵃ\t2.000\tᵃ\t30.000\tᵃ\t6.000\tᵃ\t0.009\tᵃ
\tGreenhouse-Geisser\t60.000\t1.500\t40.000\t6.000\t0.018
time ✻ group\tNone\t20.000\t2.000\t10.000\t2.000\t0.162
Residuals\tNone\t100.000\t20.000\t5.000
Note.  Type III Sum of Squares
ᵃ Mauchly's test of sphericity indicates that the assumption of sphericity is violated (p < .05).

Between Subjects Effects
Cases\tSum of Squares\tdf\tMean Square\tF\tp
group\t80.000\t1\t80.000\t4.000\t0.073
Residuals\t200.000\t10\t20.000
"""
TEXTBOOK_MIXED = """Source                    df   SS
Between subjects          11  280
  group                    1   80
  Subjects within groups  10  200
Within subjects           24  180
  time                     2   60
  time × group             2   20
  time × subjects         20  100
Total                     35  460
"""
PLAIN_MIXED = "Source,df,SS\ngroup,1,80\nError,10,200\ntime,2,60\ntime x group,2,20\nError,20,100\n"


def f_values(table, **fields):
    tests, _ = every_term({"anova": table, **fields})
    return {test.term: (*f_of_term(test), test.comparison.n) for test in tests}


@pytest.mark.parametrize("table", TABLE_2_AS.values(), ids=TABLE_2_AS)
def test_every_layout_of_table_2_gives_the_papers_fits(table):
    found = fits(anova=table, model1="T + C", model2="T + C + T:C")
    assert found == pytest.approx((574.2, 470.1, 4, 5, 40))


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_files_in_any_encoding(tmp_path, encoding):
    path = tmp_path / "table.csv"
    path.write_bytes(TABLE_2.replace("\n", "\r\n").encode(encoding))
    assert fits(anova=path, model1="T + C", model2="full") == pytest.approx(
        (574.2, 470.1, 4, 5, 40)
    )


def test_data_frames_and_workbooks(tmp_path):
    frame = pd.DataFrame(
        {"sum_sq": [14.4, 507.9], "df": [1.0, 38.0], "F": [1.08, None]}, ["C(face)", "Residual"]
    )
    frame.to_excel(tmp_path / "table.xlsx")
    for table in (frame, tmp_path / "table.xlsx", frame.reset_index(names="Source")):
        assert fits(anova=table, model2="C(face)") == pytest.approx((522.3, 507.9, 2, 3, 40))


@pytest.mark.parametrize(
    ("model1", "model2"),
    [
        ("Trials + Concreteness", "Trials * Concreteness"),
        ("trials (t), concreteness (c)", "T, C, C x T"),
        ("recall ~ T + C", "recall ~ T*C"),
        ("full - T×C", "T + C + TxC"),
        (["T", "C"], ["T", "C", "T × C"]),
    ],
)
def test_spellings_of_a_model(model1, model2):
    assert fits(anova=TABLE_2, model1=model1, model2=model2) == pytest.approx(
        (574.2, 470.1, 4, 5, 40)
    )


@pytest.mark.parametrize(
    "name", ["anova-lm.txt", "summary-aov.txt", "car-type3.txt", "write-csv.csv"]
)
def test_tooth_growth_as_r_prints_it(name):
    found = f_values(FROM_R / name)
    assert list(found) == ["supp", "factor(dose)", "supp:factor(dose)"]
    assert found["supp"] == pytest.approx((15.572, 1, 54, 60), rel=1e-3)
    assert found["supp:factor(dose)"] == pytest.approx((4.107, 2, 54, 60), rel=1e-3)


@pytest.mark.parametrize("name", ["car-repeated.txt", "aov-strata.txt"])
def test_error_strata_as_r_prints_them(name):
    found = f_values(FROM_R / name)
    expected = pd.read_csv(FROM_R / "mixed-type3.csv", index_col="term")
    assert set(found) == set(expected.index)
    # These terms come last in their strata, where sequential and Type III SS agree.
    for term, n in {"group": 21, "group:cue": 21, "group:dose": 42, "group:cue:dose": 42}.items():
        row = expected.loc[term]
        assert found[term] == pytest.approx((row.f, row.df, row.error_df, n), rel=2e-3)


@pytest.mark.parametrize("table", [SPSS_MIXED, JASP_MIXED, TEXTBOOK_MIXED, PLAIN_MIXED])
def test_mixed_designs_count_observations_within_the_stratum(table):
    assert fits(anova=table, model1="time", model2="time + group") == (280, 200, 2, 3, 12)
    assert fits(anova=table, model1="group + time", model2="full") == (120, 100, 3, 5, 24)
    with pytest.raises(InputError, match="2 error strata"):
        fits(anova=table, model2="full")


@pytest.mark.parametrize(
    ("rows", "fields"),
    [
        ("Subjects,19,500\nA,2,40\nError,38,190\nTotal,59,730", {}),
        ("A,2,40\nSubjects,19,500\nA × Subjects,38,190", {}),
        ("A,2,40\nrat,19,500\nrat:A,38,190", {"subject": "rat"}),
        ("A,2,40\nError(A),38,190", {}),
        ("A,2,40\nError,38,190", {"design": "within"}),
    ],
)
def test_f_of_4_on_2_and_38_df_from_20_people_has_40_observations(rows, fields):
    assert fits(anova="Source,df,SS\n" + rows, model2="A", **fields) == (230, 190, 1, 3, 40)


def test_one_way_table_and_numbered_labels():
    spss = (
        "\tSum of Squares\tdf\nBetween Groups\t14.4\t1\nWithin Groups\t507.9\t38\nTotal\t522.3\t39"
    )
    assert fits(anova=spss, model2="full") == pytest.approx((522.3, 507.9, 2, 3, 40))
    aligned = "Source      df     SS\nFactor 1     1   14.4\nError       38  507.9\n"
    for table in (aligned, "Source df SS\nFactor 1 1 14.4\nError 38 507.9"):
        assert fits(anova=table, model2="Factor 1") == pytest.approx((522.3, 507.9, 2, 3, 40))


@pytest.mark.parametrize("name", ["S", "Subject", "response", "Note", "Model"])
def test_a_factor_may_have_the_name_of_something_else(name):
    table = f"## Df Sum Sq\n## {name} 1 383.1\n## C 1 376.9\n## {name}:C 1 104.1\n## Error 36 470.1"
    found = fits(anova=table, model1=f"{name} + C", model2="full")
    assert found == pytest.approx((574.2, 470.1, 4, 5, 40))


def test_df_that_show_unequal_groups_allow_only_the_sums_that_hold():
    sequential = "Source,df,SS\nA,1,10\nB,1,20\nA:B,1,30\nError,37,400"
    assert fits(anova=sequential, model1="A", model2="A + B")[:2] == (450, 430)
    with pytest.raises(InputError, match="unequal groups"):
        fits(anova=sequential, model1="B", model2="A + B")
    with pytest.raises(InputError, match="unequal groups"):
        fits(anova=sequential.replace("SS", "Type III SS"), model2="full")


def test_type_iii_sums_need_not_add_up_and_are_never_added():
    table = SPSS.replace("1334.200", "1400.000")
    assert fits(anova=table, model1="full - T", model2="full")[:2] == pytest.approx((853.2, 470.1))
    assert fits(anova=table, model2="full")[:2] == pytest.approx((1400, 470.1))
    with pytest.raises(InputError, match="do not add"):
        fits(anova=table, model1="T", model2="T + C")


def test_the_sign_comes_from_the_user():
    unsigned = summarise({"anova": TABLE_4, "model2": "Typeface"})
    assert "estimate" not in unsigned.fields
    assert "with a direction" in unsigned.details["assumptions"][-1]
    signed = summarise({"anova": TABLE_4, "model2": "Typeface", "direction": "negative"})
    assert (signed.fields["estimate"], signed.fields["n_effective"]) == pytest.approx((-1.2, 10))


def test_a_mixed_table_gives_no_difference_in_raw_units():
    fields = {"anova": SPSS_MIXED, "model2": "group", "direction": "positive", "n1": 4, "n2": 8}
    found = summarise(fields).fields
    assert "estimate" not in found
    assert found["n_effective"] == pytest.approx(32 / 12)


@pytest.mark.parametrize(
    ("table", "message"),
    [
        (TABLE_2.replace("376.9", "367.9"), "add up to 1325.2, but its total is 1334.2"),
        (TABLE_2.replace("Error,36", "Error,35"), "df in `anova` add up to 38"),
        (TABLE_2.replace("Error,36,470.1\n", ""), "no error row"),
        (TABLE_2.replace("376.9", "37x.9"), '"37x.9" is not a number'),
        (TABLE_2.replace("376.9", "-376.9"), "0 or more"),
        (TABLE_2.replace("376.9", ""), "Line 3"),
        (TABLE_2.replace("Error,36", "Error,35.5"), "whole df"),
        (TABLE_2.replace("Concreteness (C)", "Trials (T)"), "twice"),
        (MARKDOWN.replace("| 376.9 | 376.9", "| 367.9 | 376.9"), "mean square of 367.9"),
        ("Source;df;SS\nT;1;383,100\nError;36;470,100\n", "decimals or for thousands"),
        ("Source,df,SS\nT,1,3\nError,36,0\n", "perfect fit"),
        ("Source,df,SS,F,p\nT,1,,7.97,.008\nError,36,470.1,,\n", "Line 2"),
        ("name,score\nAda,3\n", "No ANOVA table"),
        (TABLE_4 + TABLE_2, "cannot be matched|different numbers"),
        ("Source,df,SS\nT,1,3\nError,18,9\nU,1,4\nError,19,7\n", "Error \\(between\\)"),
        ("x\n" * 3000, "at most 2,000 lines"),
    ],
    ids=lambda value: value[:25],
)
def test_faulty_tables_are_queried(table, message):
    with pytest.raises(InputError, match=message):
        fits(anova=table, model2="T")


@pytest.mark.parametrize(
    ("fields", "message"),
    [
        ({"model2": "Trails"}, '"Trails", which is not a term'),
        ({"model1": "T + C", "model2": "C + T"}, "same model"),
        ({"model1": "full", "model2": "T"}, "Swap"),
        ({}, "needs `model2`"),
        ({"anova": SPSS, "model2": "T * C"}, "could mean the interaction alone"),
        ({"model2": "T", "n": 20}, "imply 40 participants"),
        ({"model2": "T", "mean1": 3}, "no use for `mean1`"),
        ({"model2": "T", "fixed_size": 4}, "`fixed_size` needs"),
    ],
)
def test_faulty_models_are_named(fields, message):
    with pytest.raises(InputError, match=message):
        fits(**{"anova": TABLE_2} | fields)
