"""Planned probabilities against studies simulated score by score."""

import math

import numpy as np
import pytest
from scipy import stats

from evidence.stats import planning
from evidence.stats.planning import Studies

RUNS = 12_000
N = 30
SIZES = {"between": 0.6, "within": 0.45, "correlation": 0.4}


def simulated_t(design, size, n=N):
    x, noise = np.random.default_rng(6).normal(size=(2, RUNS, n))
    if design == "between":
        return stats.ttest_ind(x + size, noise, axis=1).statistic
    if design == "within":
        return stats.ttest_1samp(x + size, 0, axis=1).statistic
    r = stats.pearsonr(x, size * x + math.sqrt(1 - size**2) * noise, axis=1).statistic
    return r * np.sqrt((n - 2) / (1 - r**2))


def assert_agrees(planned, happened):
    error = math.sqrt(max(happened.mean() * (1 - happened.mean()), 1e-3) / len(happened))
    assert planned == pytest.approx(happened.mean(), abs=3.5 * error)


@pytest.mark.parametrize("design", SIZES)
@pytest.mark.parametrize("measure", planning.MEASURES)
def test_chances_of_strong_weak_and_misleading_evidence(design, measure):
    study, size, level = Studies(design, np.array([float(N)])), SIZES[design], math.log(3)
    planned = planning.chances(study, size, level, measure, "bic")
    for truth, chances in zip((size, 0), planned, strict=True):
        t = simulated_t(design, truth)
        people = 2 * N if design == "between" else N
        evidence = {
            "lr": people / 2 * np.log1p(t**2 / study.df) - math.log(people) / 2,
            "bf": study.log_bf(t),
            "fixed": study.misfit(t, 0) - study.misfit(t, size),
        }[measure]
        weak = np.abs(evidence) < level
        strong = (evidence >= level) & (t > 0) if truth else evidence <= -level
        assert_agrees(chances.strong[0], strong)
        assert_agrees(chances.weak[0], weak)
        assert_agrees(chances.misleading[0], ~weak & ~strong)


@pytest.mark.parametrize("design", SIZES)
@pytest.mark.parametrize("variance", [0, 0.02])
def test_chance_of_showing_failure(design, variance):
    study, size = Studies(design, np.array([float(N)])), SIZES[design]
    t = simulated_t(design, 0)
    y, v = study.estimate(t)
    evidence = (size - y) ** 2 / (2 * (v + variance)) - 1
    if not variance:
        evidence = study.misfit(t, size) + study.correction("aicc")
    planned = planning.failure_chance(study, size, variance, math.log(3))
    assert_agrees(planned[0], (evidence >= math.log(3)) & (y < size))


def test_the_smallest_n_is_that_of_a_power_analysis():
    def power(n):
        return 1 - Studies("between", n).cdf(stats.t.isf(0.025, 2 * n - 2), 0.5)

    assert planning.smallest_n(power, 0.8) == 64  # pwr.t.test(d = .5, power = .8): 63.8
    assert planning.smallest_n(power, 0.01) == planning.SMALLEST_N
    assert planning.smallest_n(lambda n: 0.7 * power(n), 0.8) is None
    assert planning.smallest_n(lambda n: np.where(n < 7, 1, power(n)), 0.8) == 64
