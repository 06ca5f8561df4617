import json
import math

import numpy as np
import pytest
from scipy import optimize, stats

from evidence.stats import intervals, support
from evidence.stats.bayes import correlation_log_bf
from tests.paths import REFERENCE

R = json.loads((REFERENCE / "effect_sizes.json").read_text())


def test_d_and_dz_agree_with_r():
    found = intervals.cohens_d([2.1, -2.5], [38, 19], [10, 20])
    assert np.transpose(found[1:]) == pytest.approx(np.array([R["d"], R["dz"]]), abs=1e-8)


def test_glass_d_of_the_lecture():
    found = intervals.glass_d(12.89 - 7.89, 5.63, 100, 4.83, 100)
    assert found == pytest.approx((1.03520, *R["glass"]), abs=1e-5)


def test_correlation_agrees_with_r():
    t = 0.39 * math.sqrt(44 / (1 - 0.39**2))
    assert intervals.correlation(t, 44) == pytest.approx((0.39, *R["r"]), abs=1e-8)
    assert correlation_log_bf(0.39, 46) == pytest.approx(R["correlation_log_bf"], abs=1e-6)


def test_partial_eta_squared():
    ends = [ncp / (ncp + 40) for ncp in R["eta_noncentrality"]]
    assert intervals.partial_eta_squared(6.2, 3, 36) == pytest.approx((18.6 / 54.6, *ends))
    assert intervals.partial_eta_squared(0.9, 2, 30).low == 0
    assert intervals.partial_eta_squared(0, 2, 30) == (0, 0, 0)


@pytest.mark.parametrize("df", [1, 5, 300])
@pytest.mark.parametrize("t", [1e3, 1e5, -1e9])
def test_a_huge_t_is_uncertain_only_through_its_sd(t, df):
    ends = np.sort(t * np.sqrt(stats.chi2.ppf([0.025, 0.975], df) / df))
    assert intervals.noncentrality(t, df)[1:] == pytest.approx(ends, rel=1e-3)


def test_huge_samples_give_the_normal_interval():
    assert intervals.noncentrality(3, 1e9)[1:] == pytest.approx((3 - 1.959964, 3 + 1.959964))
    found = intervals.partial_eta_squared(1e8, 3, 3e8)
    assert 0.4999 < found.low < 0.5 < found.high < 0.5001


def test_intervals_cover_the_truth():
    rng = np.random.default_rng(3)
    treated, control = rng.normal(0.8, 2, (2000, 15)), rng.normal(0, 1, (2000, 25))
    glass = intervals.glass_d(
        treated.mean(1) - control.mean(1), treated.std(1, ddof=1), 15, control.std(1, ddof=1), 25
    )
    t = stats.ttest_ind(rng.normal(0.8, 1, (2000, 25)), control, axis=1).statistic
    rho = 0.8 / math.sqrt(0.8**2 + 4)
    for found, truth in [
        (glass, 0.8),
        (intervals.point_biserial(t, 48), rho),
        (intervals.partial_eta_squared(t**2, 1, 48), rho**2),
    ]:
        assert np.mean((found.low < truth) & (truth < found.high)) == pytest.approx(0.95, abs=0.015)


def test_the_curve_of_d_is_the_profile_likelihood_of_the_scores():
    scores = np.random.default_rng(4).normal(0.6, 1, 14)
    t = stats.ttest_1samp(scores, 0).statistic
    curve = support.standardised_curve(t, 13, 14, 14)

    def log_likelihood(size):
        def deviance(sd):
            return -stats.norm.logpdf(scores, size * sd, sd).sum()

        return -optimize.minimize_scalar(deviance, bounds=(0.1, 9)).fun

    assert curve.best == pytest.approx(scores.mean() / scores.std())
    for ratio in (8, 32):
        drops = [log_likelihood(curve.best) - log_likelihood(end) for end in curve.support(ratio)]
        assert drops == pytest.approx([math.log(ratio)] * 2, abs=1e-6)


def test_the_curve_of_r_is_one_over_lambda_at_zero():
    curve = support.correlation_curve(math.atanh(-0.46), 95)
    assert curve.misfit(np.array(0.0)) == pytest.approx(-95 / 2 * math.log(1 - 0.46**2))


def test_normal_support_interval():
    margin = 0.5 * math.sqrt(2 * math.log(8))
    assert support.normal_curve(1, 0.25).support(8) == pytest.approx((1 - margin, 1 + margin))
