"""Summary rows, missing-value codes, stray spellings, and the count of rows left out."""

import re

import numpy as np
import pandas as pd
import pyreadstat
import pytest
from scipy import stats

from evidence import Ledger
from evidence.errors import InputError

X, Y = list(range(1, 9)), [2.2, 1.1, 3.5, 1.9, 2.8, 1.4, 2.1, 2.4]
A, B = [7.2, 6.0, 4.9, 6.1, 6.4], [6.4, 4.2, 5.0, 3.6, 5.1]


def question(data, model2, **options):
    with pytest.raises(InputError) as raised:
        Ledger.calc(data=data, model2=model2, **options)
    return str(raised.value)


def answers(message):
    """The two options that a question offers, as keywords."""
    first, second = re.findall(r'add "(.*?)" to `(\w+)`', message)
    return {first[1]: first[0]}, {second[1]: second[0]}


def f_of(result):
    return (result.sse1 / result.sse2 - 1) * (result.n - result.k2 + 1) / (result.k2 - result.k1)


def slope_f(x, y):
    fit = stats.linregress(x, y)
    return pytest.approx((fit.slope / fit.stderr) ** 2)


def groups(*extra):
    rows = [*(("a", y) for y in A), *(("b", y) for y in B), *extra]
    return pd.DataFrame(rows, columns=["group", "score"])


@pytest.mark.parametrize(
    "below",
    [
        [("Total", 36, 17.4)],
        [("Mean", 4.5, 2.2), ("SD", 2.4, 0.8)],
        [("M", 4.5, 2.2)],
        [("Summe", 36, 17.4)],
        [(None, 36, 17.4)],
        [(None, 4.5, 2.175)],
        [("Mittel, alle", 4.5, 2.18)],
    ],
)
def test_a_summary_row_is_queried_and_either_answer_works(below):
    data = pd.DataFrame([*zip(X, X, Y, strict=True), *below], columns=["id", "x", "y"])
    asked = question(data, "y ~ x")
    assert "row 9" in asked
    without, kept = (Ledger.calc(data=data, model2="y ~ x", **each) for each in answers(asked))
    assert f_of(without) == slope_f(X, Y)
    assert f_of(kept) == slope_f(data["x"], data["y"])


def test_leaving_out_one_summary_row_does_not_hide_the_next():
    rows = [*zip(X, X, Y, strict=True), ("Mean", 4.5, 2.2), ("SD", 2.4, 0.8)]
    data = pd.DataFrame(rows, columns=["id", "x", "y"])
    assert '"SD" in row 10' in question(data, "y ~ x", where="id != Mean")


def test_a_missing_code_is_queried_and_either_answer_works():
    data = groups(("a", -99))
    asked = question(data, "score ~ group")
    assert '"score" has -99 in row 11' in asked
    blank, real = (Ledger.calc(data=data, model2="score ~ group", **x) for x in answers(asked))
    assert f_of(blank) == pytest.approx(stats.f_oneway(A, B).statistic)
    assert blank.details["exclusions"] == [
        {"cause": "missing", "detail": "score", "rows": 1, "participants": 1}
    ]
    assert f_of(real) == pytest.approx(stats.f_oneway([*A, -99], B).statistic)
    assert data["score"].min() == -99


@pytest.mark.parametrize("missing", [-99, "-99, -98", [-99, -98], {"score": -99}, "SCORE=-99.0"])
def test_ways_to_give_a_code(missing):
    assert Ledger.calc(data=groups(("a", -99)), model2="score ~ group", missing=missing).n == 10


def test_codes_in_wide_columns_factors_and_bounds():
    wide = pd.DataFrame({"pre": A, "post": [*B[:4], 999], "age": [20, 31, -9999, 25, 40]})
    asked = question(wide, "y ~ time", within="time = pre, post", where="age < 60")
    assert '"post" has 999' in asked
    assert '"age" has -9999' in asked
    assert '"group" has -99' in question(groups(("-99", 5)), "score ~ group")


def test_a_stray_level_is_queried_and_either_answer_works(run):
    data = groups(("a.", 5.5))
    asked = question(data, "score ~ group")
    assert '"a." in row 11, and "a"' in asked
    joined, apart = (Ledger.calc(data=data, model2="score ~ group", **x) for x in answers(asked))
    assert f_of(joined) == pytest.approx(stats.f_oneway([*A, 5.5], B).statistic)
    assert f_of(apart) == pytest.approx(stats.f_oneway(A, B, [5.5]).statistic)
    data.to_csv("a.csv", index=False)
    shown = run("calc --data a.csv --model2 score~group --as-is a.")
    assert re.search(r"group = a\. +1 +– +– +– +–", shown)


def test_where_does_not_lose_a_stray_spelling():
    data = groups(("a.", 5.5))
    assert "`same`" in question(data, "score ~ group", where="group = a, b")
    assert Ledger.calc(data=data, model2="score ~ group", where="group != a.").n == 10


def test_every_question_comes_at_once_and_anova_takes_the_answers():
    data = groups(("a.", 5.5), ("b", -99), ("Total", 60))
    with pytest.raises(InputError) as raised:
        Ledger.anova(data=data, model="score ~ group")
    assert len(str(raised.value).splitlines()) == 3
    settled = {"where": "group != Total", "same": "group = a, a.", "missing": "-99"}
    [term] = Ledger.anova(data=data, model="score ~ group", **settled).terms
    assert term.f == pytest.approx(stats.f_oneway([*A, 5.5], B).statistic)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"missing": "scor = -99"}, 'Did you mean "score"'),
        ({"missing": "score < 0"}, "`missing` cannot read"),
        ({"same": "a, b"}, "`same` cannot read"),
        ({"same": "group = a, c"}, '"c", which is not in the column'),
        ({"same": "score = 5, 6"}, "holds numbers"),
    ],
)
def test_answers_that_cannot_be_used(options, message):
    assert message in question(groups(), "score ~ group", **options)


def test_honest_data_is_not_queried():
    rng = np.random.default_rng(5)
    for n in (12, 30, 90) * 10:
        data = pd.DataFrame(
            {
                "id": [f"P{at}" for at in range(n)],
                "name": ["Max", *(f"p{'o' * at}" for at in range(n - 1))],
                "arm": ["drug", "therapy", "combined"] * (n // 3),
                "cue": ["CS+", "CS-"] * (n // 2),
                "sex": rng.permutation(["M", "F"] * (n // 2)),
                "comment": ["all", *[None] * (n - 1)],
                "percent": rng.integers(40, 100, n),
                "rt": rng.lognormal(6.5, 0.4, n).round(),
                "change": rng.normal(10, 40, n).round(),
            }
        )
        for score in ("percent", "rt", "change"):
            assert Ledger.calc(data=data, model2=f"{score} ~ arm + cue").n == n


def test_rows_left_out_are_counted_cause_by_cause():
    data = pd.DataFrame(
        {
            "task": ["other"] * 2 + ["recall"] * 10,
            "rt": [5, 1, 5, None, *[1] * 8],
            "x": [1, 1, 1, 1, None, None, *X[:6]],
            "y": [1, 1, 1, 1, None, 1, *Y[:6]],
        }
    )
    result = Ledger.calc(data=data, model2="y ~ x", where="task = recall; rt < 2")
    assert [tuple(each.values())[:3] for each in result.details["exclusions"]] == [
        ("where", "task=recall", 2),
        ("where", "rt<2", 1),
        ("missing", "rt", 1),
        ("missing", "y", 1),
        ("missing", "x", 1),
    ]
    assert [result.details[key] for key in ("rows", "rows_used", "rows_dropped")] == [12, 6, 6]
    assert "2 rows left out for not meeting task=recall." in result.assumptions


@pytest.mark.parametrize("kind", ["dta", "sav"])
def test_a_labelled_rating_scale_is_numeric(kind):
    ratings = [1, 2, 2, 4, 3, 5, 4, 5]
    words = {
        "agree": ["Strongly disagree", "Disagree", "Neutral", "Agree", "Strongly agree"],
        "pain": ["keine", "leicht", "mittel", "stark", "extrem"],
    }
    labels = {name: dict(enumerate(each, 1)) for name, each in words.items()}
    data = pd.DataFrame({"y": Y, "agree": ratings, "pain": ratings})
    getattr(pyreadstat, f"write_{kind}")(data, path := f"a.{kind}", variable_value_labels=labels)
    for model in ("agree ~ y", "y ~ agree", "pain ~ y", "y ~ I(pain)"):
        assert f_of(Ledger.calc(data=path, model2=model)) == slope_f(ratings, Y)
    # Labels that do not show themselves to be a scale may be those of conditions.
    as_groups = Ledger.calc(data=path, model2="y ~ pain")
    assert as_groups.k2 == 6
    assert any("I(pain)" in note for note in as_groups.assumptions)
    assert Ledger.calc(data=path, model2="y ~ agree", where="pain >= 2").n == 7
