"""Condition means, checked against least squares on raw scores that have those means."""

import numpy as np
import pytest
import statsmodels.api as sm

from evidence.errors import InputError
from evidence.forms.tables.choice import summarise
from tests.forms.tables.paper import cohens_d, fits

FOUR = {"means": "20.4, 33.0, 27.1, 31.1", "ns": 10, "mse": 1271.9 / 36}


def test_equation_12():
    sse1, sse2, *counts = fits(**FOUR, contrast="-3, 1, 1, 1")
    assert sse1 - sse2 == pytest.approx(750.0)
    assert counts == [2, 3, 40]


@pytest.mark.parametrize(
    "model",
    [
        "-3 1 1 1",
        "[-3,1,1,1]",
        "−1; 1/3; 1/3; 1/3",
        "-1, .33, .33, .33",
        "a, b, b, b",
        "low high high high",
        "x = y = z",
        "x = y, z = y",
        [-3, 1, 1, 1],
        np.array([[-3, 1, 1, 1]]),
    ],
    ids=str,
)
def test_spellings_of_one_pattern(model):
    summary = summarise(FOUR | {"conditions": "w, x, y, z", "model2": model})
    assert [each.fit2 for each in summary.conditions] == pytest.approx([20.4, 30.4, 30.4, 30.4])
    assert [each.fit1 for each in summary.conditions] == pytest.approx([27.9] * 4)


@pytest.mark.parametrize("seed", range(10))
def test_unequal_groups_agree_with_statsmodels(seed):
    rng = np.random.default_rng(seed)
    ns = rng.integers(2, 15, rng.integers(4, 8))
    group = np.repeat(np.arange(len(ns)), ns)
    y = rng.normal(size=len(ns))[group] + rng.normal(size=len(group))
    weights = rng.normal(size=(2, len(ns)))
    weights -= weights.mean(axis=1, keepdims=True)
    cells = [y[group == at] for at in range(len(ns))]
    given = {"means": [c.mean() for c in cells], "sds": [c.std(ddof=1) for c in cells], "ns": ns}
    found = summarise(given | {"model1": weights[0], "model2": weights}).fields
    one, two = (sm.OLS(y, sm.add_constant(weights[:k].T[group])).fit() for k in (1, 2))
    assert (found["sse1"], found["sse2"], found["n"]) == pytest.approx((one.ssr, two.ssr, len(y)))
    assert found["estimate"] / found["se"] == pytest.approx(two.tvalues[2])


def test_two_means_give_the_lectures_d():
    given = {"means": [12.89, 7.89], "sds": [5.63, 4.83], "ns": 100}
    assert cohens_d(summarise(given | {"contrast": "1, -1"}).fields) == pytest.approx(
        0.95324, abs=1e-5
    )
    assert summarise(given | {"contrast": "-5, 5"}).fields["estimate"] == pytest.approx(-5)


def test_a_pattern_has_no_sign_until_the_user_gives_one():
    pattern = FOUR | {"model1": "a, a, b, c", "model2": "full"}
    assert "estimate" not in summarise(pattern).fields
    assert summarise(pattern | {"direction": "positive"}).fields["estimate"] == pytest.approx(12.6)
    assert summarise(pattern | {"contrast": "1, -1, 0, 0"}).fields["estimate"] == pytest.approx(
        -12.6
    )


def test_repeated_measures_use_their_own_stratum():
    given = {"means": "9, 10, 11", "n": 20, "mse": 5, "design": "within"}
    assert fits(**given, model2="full") == pytest.approx((230, 190, 1, 3, 40))


def test_holding_the_effect_at_a_size_moves_the_fitted_means():
    given = {"means": "21.2, 20", "sds": 3.655925, "ns": 20, "contrast": "1, -1", "fixed_size": 4}
    assert fits(**given) == pytest.approx((522.3, 586.3, 2, 2, 40), rel=1e-6)
    assert [each.fit2 for each in summarise(given).conditions] == pytest.approx([22.6, 18.6])


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"contrast": "1, -1"}, "2 items for 4 means"),
        ({"contrast": "1, 2, 3, 3"}, "must sum to 0"),
        ({"contrast": "0, 0, 0, 0"}, "must sum to 0"),
        ({"contrast": "1, -1, 0, 0; 2, -2, 0, 0"}, '"2, -2, 0, 0" is collinear'),
        ({"contrast": "1, -1, 0, 0", "direction": "positive"}, "`direction` is positive, but"),
        ({"means": "20,4 33,0 27,1 31,1"}, "commas could be inside numbers"),
        ({"means": "1, nan, 3, 4"}, "`means` must be a finite number"),
        ({"means": "1, , 3, 4"}, "`means` must be a number"),
        ({"ns": "10, 10"}, "`ns` has 2 values for 4 means"),
        ({"ns": 1}, "Too few observations"),
        ({"ns": 9.5}, "`ns` must be a whole number"),
        ({"ns": None, "n": 40}, "needs `ns`"),
        ({"mse": None}, "needs `sds`"),
        ({"mse": None, "sds": 0}, "fit perfectly"),
        ({"mse": None, "sds": 2, "design": "within"}, "Give `mse`"),
        ({"model1": "a, b, b, b"}, "same model"),
        ({"model1": "w = q", "conditions": "w x y z"}, '"q", which is not among'),
        ({"contrast": None}, "needs `contrast`"),
    ],
    ids=str,
)
def test_bad_input_is_named(changes, message):
    with pytest.raises(InputError, match=message):
        summarise(FOUR | {"contrast": "-3, 1, 1, 1"} | changes)
