"""Formulas on independent rows, checked against statsmodels and SciPy."""

import json

import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf
from scipy import stats
from statsmodels.stats.anova import anova_lm

from evidence.errors import InputError
from evidence.forms.tables.choice import every_term, summarise
from tests.forms.tables.paper import cohens_d, f_of_term, f_test, fits

PAIRS = [
    ("y ~ x", "y ~ x + cue"),
    ("y ~ cue + site", "y ~ cue * site"),
    ("y ~ site", "y ~ x + z"),
    ("y ~ site + x", "y ~ site * x"),
    ("y ~ cue", "y ~ cue / x"),
    ("y ~ cue + site", "y ~ cue:site"),
    ("y ~ cue + site + x", "y ~ (cue + site + x)**2"),
    ("y ~ cue * site * x - cue:site:x", "y ~ cue * site * x"),
    ("y ~ x", "y ~ x + I(x**2) + I(x * z)"),
    ("y ~ 0 + x", "y ~ x + site - 1"),
    ("y ~ dose", "y ~ C(dose)"),
    ("y ~ x:z", "y ~ x:z + dose:cue"),
    ("I(y - x) ~ 1", "I(y - x) ~ I(cue == 'valid')"),
]


def study(seed=0, n=120):
    rng = np.random.default_rng(seed)
    frame = pd.DataFrame(
        {
            "cue": rng.choice(["valid", "invalid"], n, p=[0.6, 0.4]),
            "site": rng.choice(["Oslo", "Bern", "Lima"], n, p=[0.45, 0.3, 0.25]),
            "dose": rng.choice([0.0, 1, 2, 5], n),
            "x": rng.normal(50, 10, n),
            "z": rng.normal(size=n),
        }
    )
    return frame.assign(y=0.1 * frame.x + (frame.cue == "valid") + rng.normal(size=n))


@pytest.mark.parametrize(("seed", "pair"), list(enumerate(PAIRS * 3)), ids=str)
def test_fits_agree_with_statsmodels(seed, pair):
    frame = study(seed, n=80 + 7 * seed)
    one, two = (smf.ols(formula, frame).fit() for formula in pair)
    expected = (one.ssr, two.ssr, one.model.rank + 1, two.model.rank + 1, len(frame))
    assert fits(data=frame, model1=pair[0], model2=pair[1]) == pytest.approx(expected, rel=1e-9)


def test_many_rows_are_fitted_in_pieces_and_conditions_have_each_models_mean():
    frame = study(n=40_000)
    summary = summarise({"data": frame, "model1": "y ~ x", "model2": "y ~ x + cue + site"})
    fitted = smf.ols("y ~ x + cue + site", frame).fit()
    assert summary.fields["sse2"] == pytest.approx(fitted.ssr, rel=1e-10)
    rows = (frame.cue == "valid") & (frame.site == "Lima")
    (cell,) = (each for each in summary.conditions if each.name == "cue = valid, site = Lima")
    expected = (rows.sum(), frame.y[rows].mean(), frame.y[rows].std())
    assert (cell.n, cell.mean, cell.sd) == pytest.approx(expected)
    assert cell.fit2 == pytest.approx(fitted.fittedvalues[rows].mean())


def test_every_term_is_type_iii():
    frame = study().assign(sex=lambda each: 1 + (each.z > 0.3))
    expected = anova_lm(smf.ols("y ~ C(sex, Sum) * C(site, Sum) + x", frame).fit(), typ=3).F
    tests, _ = every_term({"data": frame, "model": "y ~ sex * site + x"})
    assert [test.term for test in tests] == ["sex", "site", "x", "sex:site"]
    assert [f_of_term(test)[0] for test in tests] == pytest.approx(
        expected.iloc[[1, 2, 4, 3]].tolist()
    )
    dropped = fits(
        data=frame, model1="y ~ C(sex) * site + x - site", model2="y ~ C(sex) * site + x"
    )
    assert f_test(*dropped)[0] == pytest.approx(expected["C(site, Sum)"])


def test_a_quadratic_keeps_its_coefficient_and_its_digits_far_from_zero():
    frame = study()
    fitted = smf.ols("y ~ z + I(z**2)", frame).fit()
    shifted = frame.assign(z=frame.z + 1e6)
    found = summarise({"data": shifted, "model1": "y ~ z", "model2": "y ~ poly(z, 2)"}).fields
    expected = (fitted.ssr, fitted.params.iloc[2], fitted.bse.iloc[2])
    assert (found["sse2"], found["estimate"], found["se"]) == pytest.approx(expected)
    assert found["design"] == "correlation"


def test_the_user_says_which_level_is_subtracted():
    frame = pd.DataFrame({"group": list("aaabbb"), "y": [1, 2, 3, 2, 3, 4]})
    given = {"data": frame, "model2": "y ~ group"}
    unsigned = summarise(given)
    assert "estimate" not in unsigned.fields
    assert 'the contrast "b - a"' in unsigned.details["assumptions"][-1]
    assert cohens_d(summarise(given | {"contrast": "a - b"}).fields) == pytest.approx(-1)
    assert cohens_d(summarise(given | {"contrast": "group: B minus A"}).fields) == pytest.approx(1)
    assert cohens_d(summarise(given | {"direction": "negative"}).fields) == pytest.approx(-1)
    assert cohens_d(summarise(given | {"model2": "y ~ I(group == 'a')"}).fields) == pytest.approx(
        -1
    )
    coded = given | {"data": frame.assign(group=[1, 1, 1, 5, 5, 5])}
    assert "estimate" not in summarise(coded).fields
    assert summarise(coded | {"contrast": "1 - 5"}).fields["estimate"] == pytest.approx(-1)


def test_an_adjusted_difference_is_standardised_by_the_unadjusted_sd():
    frame = study()
    given = {"model1": "y ~ x", "model2": "y ~ x + cue", "contrast": "valid - invalid"}
    found = summarise({"data": frame} | given).fields
    fitted = smf.ols("y ~ x + cue", frame).fit()
    difference = fitted.params["cue[T.valid]"]
    assert (found["estimate"], found["se"]) == pytest.approx(
        (difference, fitted.bse["cue[T.valid]"])
    )
    assert cohens_d(found) == pytest.approx(
        difference / smf.ols("y ~ cue", frame).fit().scale ** 0.5
    )


def test_an_interaction_is_half_the_difference_of_differences():
    frame = study()
    given = {"model1": "y ~ cue + site", "model2": "y ~ cue * site", "where": "site != Lima"}
    found = summarise(given | {"data": frame, "contrast": "Oslo - Bern, invalid - valid"}).fields
    cells = frame.pivot_table("y", "site", "cue")
    gain = cells.invalid - cells.valid
    assert found["estimate"] == pytest.approx((gain.Oslo - gain.Bern) / 2)


def test_a_slope_has_its_standardised_beta():
    frame = study()
    standardised = smf.ols("y ~ z + x", frame[["x", "y", "z"]].apply(stats.zscore)).fit()
    summary = summarise({"data": frame, "model1": "y ~ z", "model2": "y ~ z + x"})
    assert summary.details["beta"] == pytest.approx(standardised.params.x)


def test_one_sample():
    frame = study()
    found = summarise({"data": frame, "model1": "z ~ 0", "model2": "z ~ 1"}).fields
    assert found["estimate"] / found["se"] == pytest.approx(stats.ttest_1samp(frame.z, 0).statistic)
    assert (found["design"], found["k1"], found["k2"]) == ("one-sample", 1, 2)


def test_both_models_use_the_same_rows_and_the_rest_are_counted(tmp_path):
    frame = study().rename(columns={"x": "age in years"})
    frame.loc[:4, "age in years"] = frame.loc[3:6, "y"] = frame.loc[20:, "z"] = np.nan
    frame.to_csv(tmp_path / "study.csv", index=False)
    summary = summarise({"data": tmp_path / "study.csv", "model2": "y ~ `age in years`"})
    assert summary.fields["sse1"] == pytest.approx(frame.y[7:].var() * 112)
    assert (summary.details["rows_used"], summary.details["rows_dropped"]) == (113, 7)
    assert len(summary.details["sha256"]) == 64


def test_no_participants_score_is_kept():
    frame = study().assign(site=lambda each: ["Rome", *each.site[1:]])
    summary = summarise({"data": frame, "model2": "y ~ site"})
    assert [each.name[7:] for each in summary.conditions] == ["Bern", "Lima", "Oslo"]
    assert len(json.dumps(summary.details)) < 700


FRAME = study().assign(
    twice=lambda each: 2 * each.x + 1,
    same="k",
    typo=lambda each: [*map(str, each.z[:-1]), "1.2x"],
    label=[f"p{number}" for number in range(120)],
    sloppy=lambda each: ["Valid", *each.cue[1:]],
)


@pytest.mark.parametrize(
    ("fields", "message"),
    [
        ({"model2": "y ~ cuee"}, '"cuee", which is not a column.*Did you mean "cue"'),
        ({"model2": "y ~ x + twice"}, '"twice" is collinear with "x"'),
        ({"model2": "y ~ poly(dose, 4)"}, r'"poly\(dose, 4\)" has too few different values'),
        ({"model2": "twice ~ x"}, "perfect fit"),
        ({"model2": "y ~ label"}, "Too few observations"),
        ({"model2": "y ~ label * site * cue"}, "the most is 500"),
        ({"model2": "y ~ same"}, '"same" is "k" in every row'),
        ({"model2": "y ~ typo"}, '"1.2x" is not a number'),
        ({"model2": "y ~ sloppy"}, 'both "Valid" and "valid"'),
        ({"model2": "cue ~ x"}, '"cue" must hold numbers'),
        ({"model2": "log(z) ~ x"}, r'"log\(z\)" is not a finite number in row'),
        ({"model1": "z ~ 1"}, "same response"),
        ({"model1": "y ~ cue + x"}, "Swap"),
        ({"model1": "y ~ I(cue == 'valid')"}, "same model"),
        ({"contrast": "valid - neutral"}, 'as in "invalid - valid"'),
        ({"model2": "y ~ site", "contrast": "Oslo - Bern"}, "pick two levels with `where`"),
        ({"where": "site = Olso"}, 'Did you mean "Oslo"'),
        ({"where": "x > 1000"}, "No row"),
        ({"design": "within"}, "needs `subject`"),
        ({"data": FRAME.assign(id=np.arange(120) // 2)}, 'give `subject` "id"'),
        ({"data": FRAME[:0]}, "no rows"),
        ({"data": FRAME.assign(y=3.3)}, "perfect fit"),
        (
            {"data": FRAME.query("cue == 'valid' or site != 'Lima'"), "model2": "y ~ cue * site"},
            'empty cell: no participant has "cue = invalid, site = Lima"',
        ),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_bad_input_is_named(fields, message):
    with pytest.raises(InputError, match=message):
        summarise({"data": FRAME, "model2": "y ~ cue"} | fields)


@pytest.mark.parametrize(
    "formula",
    [
        "y ~ open('made.txt', 'w')",
        "y ~ I(open('made.txt', 'w'))",
        "y ~ {open('made.txt', 'w')}",
        "y ~ `open('made.txt', 'w')`",
        "y ~ x.to_csv('made.txt')",
        "y ~ I(x.sum)",
        "y ~ I(x[0])",
        "y ~ I(9^9^9^9)",
        "y ~ I('a')",
        "y ~ I(x * 1e-200)",
        "y ~ poly(x, 99999)",
        "y ~ x^2",
        "y ~ cue + (1 | site)",
        "y ~ cue - site",
        "y ~ cue +",
        "y ~ x ~ z",
        "cue",
        "y ~ " + "(" * 2000 + "x" + ")" * 2000,
        "y ~ " + "(" * 240,
        "y ~ " + "*".join("abcdefghijklmnopqrstuvw"),
    ],
    ids=lambda formula: formula[:30],
)
def test_a_formula_can_only_describe_a_model(formula, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with pytest.raises(InputError):
        summarise({"data": FRAME, "model2": formula})
    assert not list(tmp_path.iterdir())
