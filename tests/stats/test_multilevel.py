"""Nested random effects and their robust errors, against R and against dense matrices."""

import itertools
import json
import tracemalloc

import numpy as np
import pandas as pd
import pytest
from scipy.optimize import minimize
from scipy.stats import chi2

from evidence.stats.groups import Groups
from evidence.stats.multilevel import Multilevel, regress
from evidence.stats.pooling import pool
from evidence.stats.robust import ClusterRobust
from tests.paths import REFERENCE, real

CASES = json.loads((REFERENCE / "multilevel.json").read_text())["cases"]
LEVELS = ["result", "sample", "cluster"]


def close(expected, within=1e-4):
    return pytest.approx(expected, rel=within, abs=within / 10)


def design(k, *columns):
    return np.column_stack([np.ones(k), *columns]).astype(float)


def equicorrelated(rho):
    return lambda rows: rho + (1 - rho) * np.eye(rows.shape[1])


def nesting(sample, cluster):
    samples = Groups.of(sample)
    return [samples, Groups.of(np.asarray(cluster)[samples.first])]


@pytest.mark.parametrize("case", CASES, ids=range(len(CASES)))
def test_random_designs_match_metafor_and_club_sandwich(case):
    cluster, sample, y, v, *moderators = map(np.array, case["data"].values())
    levels = nesting(sample, cluster)[: 1 + ("cluster" in case["levels"])]
    x, used = design(len(y), *moderators), [LEVELS.index(name) for name in case["levels"]]
    model = Multilevel(y, v, x, levels, equicorrelated(case["rho"]))
    varying = model.estimable() & np.isin(range(len(levels) + 1), used)
    fit = model.fit(case["method"].lower(), varying)
    wald = fit.coefficients
    assert fit.variances[used] == close(case["variances"])
    assert [*wald.estimate, *wald.se, model.q] == close([*case["estimate"], *case["se"], case["q"]])
    if case["method"] == "ML":
        assert fit.log_likelihood == close(case["log_likelihood"], 1e-6)
    for level, expected in zip(used, case["intervals"], strict=True):
        for side, end in enumerate(expected):
            if end is not None:  # None where metafor did not find it
                assert fit.interval(level)[side] == close(end)
    if "robust" in case:
        robust = ClusterRobust(fit)
        each = robust.combine(np.eye(x.shape[1]))
        assert [*each.se, *each.df, *each.p] == close(np.hstack(list(case["robust"].values())))
    if "joint" in case:
        joint = robust.test(np.arange(1, x.shape[1]))
        if case["joint"][1] > 0:
            assert [joint.statistic, joint.df2, joint.p] == close(case["joint"])
        else:
            assert joint is None


def test_the_pinned_designs_include_zero_variances_and_single_clusters():
    assert sum(min(case["variances"]) < 1e-8 for case in CASES) >= 10
    assert sum(max(case["data"]["cluster"]) == 1 for case in CASES) >= 3


def test_schools_in_districts():
    rows = pd.read_csv(real("school-calendars.csv"))
    model = Multilevel(rows.yi.values, rows.vi.values, design(56), [Groups.of(rows.district)])
    fit = model.fit()
    wald = fit.coefficients
    robust = ClusterRobust(fit).combine(np.eye(1))
    found = [*wald.estimate, *wald.se, *robust.se, *fit.variances]
    assert found == pytest.approx([0.184713, 0.084556, 0.084458, 0.032737, 0.065062], abs=1e-6)
    assert robust.df == pytest.approx(9.863, abs=1e-3)


def test_a_level_found_in_one_cluster_gets_club_sandwichs_error_and_is_flagged():
    rows = pd.read_csv(real("recidivism.csv"))
    x = design(100, rows.deltype == "general", rows.deltype == "overt")
    samples = [Groups.of(rows.study)]
    model = Multilevel(rows.yi.values, rows.vi.values, x, samples, equicorrelated(0.6))
    robust = ClusterRobust(model.fit())
    found = robust.combine(np.eye(3))
    assert found.estimate == pytest.approx([-0.290, 0.706, 0.450], abs=5e-4)
    assert found.se == pytest.approx([0.0823, 0.0418, 0.0665], abs=5e-5)
    means = np.array([[1.0, 0, 0], [1, 1, 0], [1, 0, 1]])  # only one study has covert results
    assert robust.rests_on_one_cluster(means).tolist() == [True, False, False]


class Dense:
    """The same model, written with whole matrices."""

    def __init__(self, rng):
        cluster = np.repeat(np.arange(count := rng.integers(2, 6)), rng.integers(1, 4, count))
        sample = np.repeat(np.arange(len(cluster)), rng.integers(1, 4, len(cluster)))
        k, self.rho, self.cluster = len(sample), rng.choice([0, 0.6, 0.95]), cluster[sample]
        labels = np.arange(k), sample, self.cluster
        self.shared = np.array([label[:, None] == label for label in labels], dtype=float)
        v = np.exp(rng.normal(-3, rng.choice([0.3, 1.5, 3]), k))
        self.y = rng.standard_t(2, k) * np.sqrt(v)
        for label in labels:
            self.y += rng.choice([0, 0.1, 1]) * rng.standard_t(2, k)[label]
        self.x = design(k, *rng.normal(size=(rng.integers(2) * (k > 4), k)))
        correlations = self.rho * self.shared[1] + (1 - self.rho) * self.shared[0]
        self.errors = np.sqrt(np.outer(v, v)) * correlations
        levels = nesting(sample, self.cluster)
        self.model = Multilevel(self.y, v, self.x, levels, equicorrelated(self.rho))

    def covariance(self, variances):
        return self.errors + np.tensordot(variances, self.shared, 1)

    def deviance(self, variances):
        w = np.linalg.inv(self.covariance(variances))
        information = self.x.T @ w @ self.x
        e = self.y - self.x @ np.linalg.solve(information, self.x.T @ w @ self.y)
        return np.linalg.slogdet(information)[1] - np.linalg.slogdet(w)[1] + e @ w @ e

    def least(self, fixed, free):
        """The least deviance that a general optimiser finds from many starts."""

        def loss(roots):
            variances = fixed.copy()
            variances[free] = roots**2
            return self.deviance(variances)

        starts = itertools.product([0.01, 1], repeat=free.sum())
        return min(minimize(loss, start).fun for start in starts) if free.any() else loss(fixed[:0])


def test_no_start_finds_a_better_fit_or_a_wider_interval():
    rng = np.random.default_rng(5)
    for _ in range(10):
        dense = Dense(rng)
        fit = dense.model.fit()
        best = dense.deviance(fit.variances)
        assert best <= dense.least(np.zeros(3), fit.varying) + 1e-6
        level = rng.choice(np.flatnonzero(fit.varying))
        own = np.arange(3) == level
        for end in fit.interval(level):
            rise = dense.least(end * own, fit.varying & ~own) - best
            assert rise == close(chi2.ppf(0.95, 1), 1e-3) if end else rise <= chi2.ppf(0.95, 1)


def test_robust_errors_equal_those_from_a_matrix_root():
    rng = np.random.default_rng(6)
    for _ in range(40):
        dense = Dense(rng)
        fit, x = dense.model.fit(), dense.x
        if dense.cluster[-1] < x.shape[1]:
            continue  # a cluster may fit itself exactly, and then has no Cholesky factor
        theta = dense.covariance(fit.variances)
        w = np.linalg.inv(theta)
        bread, errors = np.linalg.inv(x.T @ w @ x), []
        residuals = dense.y - x @ bread @ x.T @ w @ dense.y
        for own in dense.cluster == np.unique(dense.cluster)[:, None]:
            block = np.ix_(own, own)
            d = np.linalg.cholesky(theta[block])
            u, s, _ = np.linalg.svd(d.T @ np.linalg.cholesky((theta - x @ bread @ x.T)[block]))
            errors.append(bread @ x[own].T @ w[block] @ d @ (u / s) @ u.T @ d.T @ residuals[own])
        found = ClusterRobust(fit).combine(np.eye(x.shape[1]))
        assert found.se == pytest.approx(np.linalg.norm(errors, axis=0), rel=1e-5)


def test_one_level_has_the_same_global_maximum_as_the_pooled_estimate():
    rng = np.random.default_rng(4)
    for _ in range(150):
        k = rng.integers(2, 9)
        v = np.exp(rng.normal(-3, rng.choice([0.3, 2, 4]), k))
        y = rng.standard_t(1.5, k) * np.sqrt(v + rng.choice([0, 0.3]))
        expected = pool(y, v, Groups.single(k), "ml").se
        assert regress(y, v, design(k), "ml").coefficients.se == pytest.approx(expected, rel=1e-5)


@pytest.mark.parametrize(
    ("sample", "cluster", "expected"),
    [
        ([0, 0, 1, 1, 2, 3], [0, 0, 0, 0, 1, 1], [True, True, True]),
        ([0, 1, 2, 3, 4, 5], [0, 0, 0, 1, 1, 1], [False, True, True]),
        ([0, 0, 1, 1, 2, 2], [0, 0, 1, 1, 2, 2], [True, True, False]),
        ([0, 0, 1, 1, 2, 2], [0, 0, 0, 0, 0, 0], [True, True, False]),
        ([0, 0, 0, 0, 0, 0], [0, 0, 0, 0, 0, 0], [True, False, False]),
    ],
)
def test_levels_that_cannot_be_told_apart_get_no_variance(sample, cluster, expected):
    model = Multilevel(np.arange(6.0) ** 2, np.ones(6), design(6), nesting(sample, cluster))
    assert (model.fit().variances > 0).tolist() == expected


def test_a_moderator_with_a_value_for_each_cluster_leaves_them_no_variance():
    cluster = np.array([0, 0, 0, 1, 1, 1])
    model = Multilevel(np.arange(6.0), np.ones(6), design(6, cluster), [Groups.of(cluster)])
    assert model.estimable().tolist() == [True, False]


def test_identical_estimates_have_no_variance_and_no_scatter():
    model = Multilevel(np.full(4, 0.3), np.arange(1.0, 5), design(4), [Groups(np.array([2, 2]))])
    fit = model.fit()
    assert fit.variances.tolist() == [0, 0]
    assert not ClusterRobust(fit).has_scatter(np.eye(1))


def test_huge_clusters_take_no_square_matrix():
    rng, k = np.random.default_rng(7), 30_000
    sample, cluster = np.arange(k) // 3, np.arange(k) // 6000
    y = rng.normal(0, 0.3, k) + rng.normal(0, 0.4, k)[sample] + rng.normal(0, 0.3, k)[cluster]
    tracemalloc.start()
    model = Multilevel(y, np.full(k, 0.05), design(k), nesting(sample, cluster))
    fit = model.fit()
    robust = ClusterRobust(fit).combine(np.eye(1))
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 50e6  # one cluster's matrix would be 288 MB
    # In a balanced design REML is the analysis of variance, and CR2 the t test of cluster means.
    means = y.reshape(5, -1).mean(axis=1)
    assert fit.variances[0] + 0.05 == close(y.reshape(-1, 3).var(axis=1, ddof=1).mean())
    assert [*robust.se, *robust.df] == close([means.std(ddof=1) / np.sqrt(5), 4], 1e-6)
