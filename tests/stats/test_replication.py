import json
import math

import numpy as np
import pytest
from scipy import stats

from evidence.stats import replication
from evidence.stats.bayes import jzs_log_bf
from evidence.stats.common_effect import TTests, common_log_bf, replication_log_bf
from evidence.stats.effect_sizes import Estimate
from evidence.stats.groups import Groups
from evidence.stats.noncentral import correlation_log_density_ratio, log_density_ratio
from tests.paths import REFERENCE

R = json.loads((REFERENCE / "effect_sizes.json").read_text())


def estimate(value, se):
    return Estimate(np.array(value), np.array(se) ** 2)


def two_groups(t, n1, n2):
    n1, n2 = np.array(n1), np.array(n2)
    return TTests(np.array(t), n1 + n2 - 2.0, n1 * n2 / (n1 + n2), Groups.single(len(t)))


def test_replication_bayes_factor_in_normal_form():
    log_bf = replication.normal_log_bf(estimate(0.2, 0.05), estimate(0.15, 0.04))
    assert math.exp(log_bf) == pytest.approx(521.07, abs=0.005)


def test_replication_bayes_factor_from_t():
    original, both = two_groups([2.1], [11], [11]), two_groups([2.1, 3.06], [11, 27], [11, 28])
    assert np.exp(replication_log_bf(original, both)) == pytest.approx([40.727], abs=5e-4)


def test_common_effect_bayes_factor():
    n = np.array([100.0, 150, 97, 99])
    tests = TTests(np.array([-0.15, 2.39, 2.42, 2.43]), n - 1, n, Groups.single(4))
    assert np.exp(common_log_bf(tests, 1, positive=True)) == pytest.approx([38.682], abs=5e-4)
    tests = two_groups([2.1, -0.4, 3.06], [11, 40, 27], [11, 35, 28])
    assert common_log_bf(tests) == pytest.approx([R["common_log_bf"]], abs=1e-4)


@pytest.mark.parametrize("alternative", ["two-sided", "positive"])
def test_the_common_effect_of_one_study_is_its_jzs_bayes_factor(alternative):
    rng = np.random.default_rng(5)
    t, n = rng.choice([-1, 1], 200) * 10 ** rng.uniform(-1, 2, 200), 10 ** rng.uniform(0.5, 6, 200)
    tests = TTests(t, n - 1, n, Groups(np.ones(200)))
    found = common_log_bf(tests, positive=alternative == "positive")
    assert found == pytest.approx(jzs_log_bf(t, n - 1, n, alternative=alternative), abs=1e-5)


def test_studies_that_flatly_disagree():
    tests = two_groups([30, -12, 0.1], [50, 4000, 5], [50, 4000, 5])
    delta = np.linspace(-1, 1, 4001)
    logs = tests.log_likelihood(delta[None])[0] + stats.cauchy.logpdf(delta, scale=0.5**0.5)
    expected = np.logaddexp.reduce(logs) + math.log(2 / 4000)
    assert common_log_bf(tests) == pytest.approx([expected], abs=1e-6)


def test_small_telescopes():
    sizes = replication.detectable_noncentrality([38, 11]) / np.sqrt([10, 12])
    assert sizes == pytest.approx([0.49589, R["d33_paired_12"]], abs=3e-5)
    for sign in (1, -1):
        p = replication.small_telescopes_p(np.array(sign * 0.4), 198, np.array(sign * 3.5))
        assert p == pytest.approx(stats.nct.cdf(0.4, 198, 3.5))


def test_prediction_interval_and_p_orig():
    original = estimate(0.5, 0.3)
    assert replication.prediction_interval(original, 0.16)[1:] == pytest.approx(
        (-0.479982, 1.479982)
    )
    p = replication.p_orig(original, estimate(-0.2, 0.2), 0.36)
    assert p == pytest.approx(2 * stats.norm.sf(1))


@pytest.mark.parametrize(("golden", "expected"), [(False, 0.057909), (True, 0.022731)])
def test_sceptical_p(golden, expected):
    zo, zr = stats.norm.isf([0.005, 0.01])
    original = estimate(zo * math.sqrt(2), math.sqrt(2))
    found = [replication.sceptical_p(original, estimate(z, 1), golden=golden) for z in (zr, -zr, 0)]
    assert found == pytest.approx([expected, 1 - expected, 0.5], abs=1e-6)
    assert replication.sceptical_p(estimate(0, 1), estimate(0, 1)) == 0.5


def test_e_value():
    log_e = replication.log_e_value(*log_density_ratio(3, 99, [3, -3]))
    assert math.exp(log_e) == pytest.approx(37.9104, abs=5e-5)


@pytest.mark.parametrize("n", [4, 30, 2000])
def test_the_e_value_of_a_correlation_has_mean_one_under_no_effect(n):
    r, weights = np.polynomial.legendre.leggauss(400)
    null = stats.beta.pdf(r, n / 2 - 1, n / 2 - 1, loc=-1, scale=2)
    ratio = np.exp(correlation_log_density_ratio(r, n, 0.2))
    assert np.sum(weights * null * ratio) == pytest.approx(1, abs=1e-8)
