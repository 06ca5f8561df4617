import csv
import math

import mpmath as mp
import numpy as np
import pytest
from scipy import integrate, stats
from scipy.special import voigt_profile

from evidence.errors import InputError
from evidence.stats.bayes import correlation_log_bf, jzs_log_bf
from evidence.stats.noncentral import log_density_ratio
from tests.paths import real


@pytest.mark.parametrize(
    ("t", "n1", "n2", "expected", "tolerance"),
    [
        (6.738, 100, 100, 17.693309, 1e-6),
        (1.722, 10, 10, 0.077825, 1e-6),
        (1.997, 100_000, 100_000, -3.29531, 1e-5),
        (1000, 100, 100, 836.0536, 1e-4),
        (3, 60_000, 42_159, -0.43869, 1e-5),
    ],
)
def test_two_groups(t, n1, n2, expected, tolerance):
    assert jzs_log_bf(t, n1 + n2 - 2, n1 * n2 / (n1 + n2)) == pytest.approx(expected, abs=tolerance)


def test_one_sample_beyond_the_largest_float():
    assert jzs_log_bf(45, 3999, 4000) == pytest.approx(814.6890, abs=1e-4)


@pytest.mark.parametrize(
    ("t", "n", "alternative", "expected"),
    [(0.5, 20, "positive", 0.35351), (0.5, 20, "negative", 0.16646), (-6, 30, "positive", 0.03879)],
)
def test_one_sided(t, n, alternative, expected):
    log_bf = jzs_log_bf(t, n - 1, n, alternative=alternative)
    assert math.exp(log_bf) == pytest.approx(expected, abs=6e-6)


def test_published_facial_feedback_bayes_factors():
    labs = list(csv.DictReader(real("facial-feedback.csv").read_text().splitlines()))
    n1, mean1, sd1, n2, mean2, sd2, published = (
        np.array([float(lab[name]) for lab in labs])
        for name in ("n1", "mean1", "sd1", "n2", "mean2", "sd2", "default_BF10_onesided")
    )
    t = stats.ttest_ind_from_stats(mean1, sd1, n1, mean2, sd2, n2).statistic
    log_bf = jzs_log_bf(t, n1 + n2 - 2, n1 * n2 / (n1 + n2), alternative="positive")
    assert np.exp(log_bf) == pytest.approx(published, abs=0.003)


def rouder(t, df, n, scale):
    """Equation 1 of Rouder et al. (2009) by adaptive quadrature over ln g."""

    def integrand(log_g):
        g = math.exp(log_g)
        prior = scale / math.sqrt(2 * math.pi * g) * math.exp(-(scale**2) / (2 * g))
        likelihood = math.exp(-(df + 1) / 2 * math.log1p(t**2 / ((1 + n * g) * df)))
        return prior * likelihood / math.sqrt(1 + n * g)

    area = sum(integrate.quad(integrand, x, x + 5, epsabs=0)[0] for x in range(-35, 60, 5))
    return math.log(area) + (df + 1) / 2 * math.log1p(t**2 / df)


def test_every_size_and_scale_agrees_with_adaptive_quadrature():
    rng = np.random.default_rng(1)
    df, t, scale = (10 ** rng.uniform(*span, 150) for span in [(0, 7), (-2, 4), (-5, 4)])
    n = (df + 1) * rng.uniform(0.05, 1, 150)
    expected = [rouder(*case) for case in zip(t, df, n, scale, strict=True)]
    assert jzs_log_bf(t, df, n, scale) == pytest.approx(expected, abs=3e-7, rel=1e-14)


@pytest.mark.parametrize("t", [-0.01, -3, -9.9, -10.5, -60, -1e4])
@pytest.mark.parametrize(("df", "n", "scale"), [(1, 2, 1), (30.5, 8, 0.01), (1e7, 1e7, 0.7)])
def test_the_wrong_side_agrees_with_integration_over_delta(t, df, n, scale):
    log_delta = np.arange(-45, 6, 0.1)
    delta = np.exp(log_delta)
    ratio = np.exp(log_density_ratio(t, df, delta * math.sqrt(n)))
    expected = math.log(0.1 * np.sum(ratio * stats.halfcauchy.pdf(delta, scale=scale) * delta))
    assert jzs_log_bf(t, df, n, scale, "positive") == pytest.approx(expected, abs=3e-7)
    assert jzs_log_bf(-t, df, n, scale, "negative") == pytest.approx(expected, abs=3e-7)


def test_infinite_df_is_the_normal_test():
    expected = math.log(voigt_profile(2.4, 1, 0.5 * math.sqrt(40)) / stats.norm.pdf(2.4))
    assert jzs_log_bf(2.4, np.inf, 40, 0.5) == pytest.approx(expected, abs=1e-6)


@pytest.mark.parametrize("alternative", ["two-sided", "positive"])
def test_unknown_and_empty_input(alternative):
    assert jzs_log_bf([], [], [], alternative=alternative).shape == (0,)
    log_bf = jzs_log_bf([np.nan, 2, 2, 2], [9, 0, 9, 9], [10, 10, np.nan, 10], 1, alternative)
    assert np.isnan(log_bf).tolist() == [True, True, True, False]
    log_bf = correlation_log_bf([1, 0.5, np.nan, 0.5], [9, 2, 9, 3], alternative=alternative)
    assert np.isnan(log_bf).tolist() == [True, True, True, False]


def test_bad_priors_are_refused():
    with pytest.raises(InputError, match="`scale`"):
        jzs_log_bf(1, 9, 10, scale=0)
    with pytest.raises(InputError, match="`width`"):
        correlation_log_bf(0.1, 10, width=math.nan)
    with pytest.raises(InputError, match="greater"):
        jzs_log_bf(1, 9, 10, alternative="greater")


def ly(r, n, width):
    """The closed forms of Ly et al. (2016): the two-sided factor, and the one for ρ > 0."""
    r, n, k = mp.mpf(r), mp.mpf(n), mp.mpf(width)
    beta = mp.beta(1 / k, 1 / k)
    c = (2 + n * k) / (2 * k)
    even = 2 ** ((k - 2) / k) * mp.sqrt(mp.pi) / beta * mp.gamma(c - 0.5) / mp.gamma(c)
    even *= mp.hyp2f1((n - 1) / 2, (n - 1) / 2, c, r**2, maxterms=10**6)
    if n > 300 or abs(r) > 0.9:
        return mp.log(even), None
    odd = 2 ** ((3 * k - 2) / k) * r * k / (beta * ((n - 1) * k + 2))
    odd *= (mp.gamma(n / 2) / mp.gamma((n - 1) / 2)) ** 2
    odd *= mp.hyp3f2(1, n / 2, n / 2, 1.5, c + 0.5, r**2)
    return mp.log(even), mp.log(even + odd)


@pytest.mark.parametrize("width", [0.001, 1 / 3, 1, 2, 50])
@pytest.mark.parametrize(
    ("r", "n"),
    [(0, 3), (-0.5, 3), (0.9, 4), (0.39, 46), (-0.8, 200), (0.999999, 12), (0.002, 1e7)],
)
def test_correlations_agree_with_the_closed_form(r, n, width):
    with mp.workdps(80):
        two_sided, positive = ly(r, n, width)
    assert correlation_log_bf(r, n, width) == pytest.approx(float(two_sided), abs=3e-7)
    if positive is not None:
        log_bf = correlation_log_bf(r, n, width, "positive")
        assert log_bf == pytest.approx(float(positive), abs=3e-7)


@pytest.mark.parametrize("r", [0.3, 1 - 1e-12])
def test_huge_correlational_studies_agree_with_eulers_transformation(r):
    # For width 1, 2F1(a, a; c; r²) = (1 - r²)^(c - 2a)·2F1(3/2, 3/2; c; r²), which converges fast.
    with mp.workdps(40):
        c, r2 = mp.mpf(10**7 + 2) / 2, mp.mpf(r) ** 2
        series = sum(mp.rf(1.5, k) ** 2 / mp.rf(c, k) * r2**k / mp.factorial(k) for k in range(6))
        constant = mp.sqrt(mp.pi) / 2 * mp.gamma(c - 0.5) / mp.gamma(c)
        expected = mp.log(constant * series) + (3 - c) * mp.log(1 - r2)
    assert correlation_log_bf(r, 1e7) == pytest.approx(float(expected), abs=3e-7, rel=0)
