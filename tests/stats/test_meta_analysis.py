"""The statistics behind `meta`, against metafor, clubSandwich and direct calculation."""

import json

import numpy as np
import pytest
from scipy.optimize import minimize_scalar
from scipy.stats import chi2, norm

from evidence.stats.groups import Groups
from evidence.stats.heterogeneity import prediction_interval, tau2_interval
from evidence.stats.influence import influence, leave_one_out
from evidence.stats.multilevel import regress
from evidence.stats.pooled_likelihood import shared_effect, varying_effect
from evidence.stats.pooling import pool
from evidence.stats.small_studies import precision_effect, trim_and_fill
from evidence.stats.tau2 import METHODS
from tests.paths import REFERENCE
from tests.stats.sample_effects import EFFECTS, METAFOR, estimates

PINNED = json.loads((REFERENCE / "meta.json").read_text())
MALES = "red-attraction-males"


def close(expected):
    return pytest.approx(expected, rel=1e-6, abs=1e-9)


def design(k, *columns):
    return np.column_stack([np.ones(k), *columns]).astype(float)


def awkward_sets(count, fewest):
    rng = np.random.default_rng(4)
    for _ in range(count):
        k = rng.integers(fewest, 9)
        v = np.exp(rng.normal(-3, rng.choice([0.3, 2, 6]), k))
        yield rng.standard_t(1.5, k) * np.sqrt(v + rng.choice([0, 0.3])), v


def check_filled(filled, expected):
    assert (len(filled.y), filled.side) == (expected["filled"], expected["side"])
    for name in expected.keys() - {"filled", "side"}:
        # metafor refits with its default, loose threshold, whatever the first fit used.
        assert getattr(filled.pooled, name) == pytest.approx(expected[name], abs=1e-5)


def check_fit(fit, coefficients, expected):
    found = [
        coefficients.estimate,
        coefficients.se,
        *coefficients.ci,
        fit.tau2,
        fit.i2,
        fit.model.q,
    ]
    assert np.hstack(found) == close(np.hstack(list(expected.values())))


@pytest.mark.parametrize("effect", EFFECTS)
def test_intervals_match_metafor(effect):
    (y, v), expected = estimates(effect), METAFOR[effect]
    fit = regress(y, v, design(len(y)))
    check_fit(fit, fit.knapp_hartung(), expected["knapp_hartung"])
    assert tau2_interval(y, v) == close(expected["tau2_ci"])
    mean = fit.coefficients
    assert prediction_interval(*mean.estimate, *mean.se, fit.tau2, np.inf) == close(
        expected["prediction"]
    )


@pytest.mark.parametrize("effect", EFFECTS)
def test_date_as_moderator_and_leave_one_out_match_metafor(effect):
    y, v = estimates(effect)
    fit = regress(y, v, design(len(y), EFFECTS[effect].date - 2010))
    check_fit(fit, fit.coefficients, METAFOR[effect]["moderator_date"])
    assert leave_one_out(y, v).estimate == close(METAFOR[effect]["leave_one_out"])


@pytest.mark.parametrize("effect", EFFECTS)
def test_small_study_effects_match_metafor(effect):
    (y, v), expected = estimates(effect), METAFOR[effect]
    pet, peese, filled = precision_effect(y, v, 1), precision_effect(y, v, 2), trim_and_fill(y, v)
    assert {"t": pet.estimate[1] / pet.se[1], "p": pet.p[1]} == close(expected["egger"])
    assert [pet.estimate[0], peese.estimate[0]] == close([expected["pet"], expected["peese"]])
    check_filled(filled, expected["trim_and_fill"])
    mirrored = trim_and_fill(-y, v)
    assert mirrored.side != filled.side
    assert mirrored.y == close(-filled.y)


@pytest.mark.parametrize("method", METHODS)
def test_meta_regression_by_every_method(method):
    (y, v), rows, both = estimates(MALES), EFFECTS[MALES], np.array([1, 2])
    fit = regress(y, v, design(len(y), rows.preregistered == "yes", rows.date), method)
    wald, knha = fit.coefficients, fit.knapp_hartung()
    found = [wald.estimate, wald.se, wald.p, fit.tau2, fit.i2, fit.model.q]
    found += [wald.test(both).statistic, wald.test(both).p, knha.se, knha.p]
    found += [knha.test(both).statistic, knha.test(both).p]
    assert np.hstack(found) == close(np.hstack(list(PINNED["regression"][method].values())))


@pytest.mark.parametrize("method", METHODS)
def test_influence_and_trim_and_fill_by_every_method(method):
    found = influence(*estimates(MALES), method)
    for name, expected in PINNED["influence"][method].items():
        values = getattr(found if hasattr(found, name) else found.without, name)
        assert values.tolist() == close(expected), name
    check_filled(trim_and_fill(*estimates(MALES), method), PINNED["trim_and_fill"][method])


@pytest.mark.parametrize("method", METHODS)
def test_leave_one_out_equals_refitting_when_one_study_dominates(method):
    for y, v in awkward_sets(60, fewest=2):
        k = len(y)
        others = np.nonzero(~np.eye(k, dtype=bool))[1]
        expected = pool(y[others], v[others], Groups(np.full(k, k - 1)), method)
        found = leave_one_out(y, v, method)
        assert (found.estimate - expected.estimate) / expected.se == pytest.approx(0, abs=1e-6)
        assert found.se == pytest.approx(expected.se, rel=1e-6)
        assert found.i2 == pytest.approx(expected.i2, abs=1e-4)


@pytest.mark.parametrize("method", METHODS)
def test_a_regression_on_nothing_is_the_pooled_estimate(method):
    for y, v in awkward_sets(30, fewest=2):
        expected = pool(y, v, Groups.single(len(y)), method)
        assert regress(y, v, design(len(y)), method).coefficients.se == pytest.approx(
            expected.se, rel=1e-5
        )


def test_the_limits_of_tau2_solve_their_equation():
    for y, v in awkward_sets(100, fewest=2):
        for tau2, quantile in zip(
            tau2_interval(y, v), chi2.ppf([0.975, 0.025], len(y) - 1), strict=True
        ):
            q = np.sum((y - np.average(y, weights=1 / (v + tau2))) ** 2 / (v + tau2))
            assert q == close(quantile) if tau2 else q <= quantile


def test_a_shared_effect_is_an_eighth_as_likely_at_its_limits():
    y, v = estimates("brain-image")
    found = shared_effect(y, v)
    best, *others = (norm.logpdf(y, m, v**0.5).sum() for m in (found.estimate, 0, *found.interval))
    assert best - np.array(others) == close([found.log_lr, np.log(8), np.log(8)])


def test_the_profile_likelihood_matches_direct_maximisation():
    def profile(y, v, mean):
        def loss(t):
            total = v + np.exp(t)[..., None]
            return (np.log(total) + (y - mean) ** 2 / total).sum(-1) / 2

        grid = np.arange(-60, 30, 0.1)
        start = grid[loss(grid).argmin()]
        return -minimize_scalar(loss, bounds=(start - 0.1, start + 0.1)).fun

    for y, v in [estimates(MALES), *awkward_sets(30, fewest=1)]:
        found = varying_effect(y, v)
        best, *others = (profile(y, v, m) for m in (found.estimate, 0, *found.interval))
        assert best - np.array(others) == pytest.approx(
            [found.log_lr, np.log(8), np.log(8)], abs=1e-6
        )


def test_identical_estimates_leave_no_scatter_to_scale_by():
    y, v = np.full(4, 0.3), np.array([0.1, 0.2, 0.3, 0.5])
    assert precision_effect(y, v, 1) is None
    assert regress(y, v, design(4)).knapp_hartung() is None


def test_trim_and_fill_always_ends():
    for y, v in awkward_sets(100, fewest=3):
        filled = trim_and_fill(y, v)
        assert len(filled.y) < len(y)
        assert np.isfinite(filled.pooled.estimate).all()
