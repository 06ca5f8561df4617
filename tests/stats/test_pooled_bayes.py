import numpy as np
import pandas as pd
import pytest
from scipy.special import logsumexp, voigt_profile

from evidence.stats.bayes_parts import bayes_parts
from evidence.stats.groups import Groups
from evidence.stats.mean_priors import Cauchy, HalfCauchy
from evidence.stats.pooled_bayes import averaged, model_log_bfs, pooled_log_bf, running_log_bf
from tests.paths import REFERENCE, real
from tests.stats.sample_effects import EFFECTS, estimates


def slow_log_bfs(y, v):
    """The common and the varying model, by a dense rule that zooms in on the mass in ln τ."""

    def given(tau):
        w = 1 / (v + tau**2)
        mean = np.average(y, weights=w)
        fit = np.sum(np.log(w * v) + y**2 / v - w * (y - mean) ** 2) + np.log(2 * np.pi / w.sum())
        return fit / 2 + np.log(voigt_profile(mean, w.sum() ** -0.5, 0.5**0.5))

    ends = -16, 25
    for _ in range(2):
        t, step = np.linspace(*ends, 400, retstep=True)
        terms = np.array([given(tau) + np.log(0.15 / tau) - 0.15 / tau for tau in np.exp(t)])
        mass = t[terms > terms.max() - 25]
        ends = mass[0] - step, mass[-1] + step
    return given(0), logsumexp(terms) + np.log(step)


def test_every_step_matches_the_reference():
    reference = pd.read_csv(REFERENCE / "studies.csv")
    rows = pd.concat(EFFECTS[effect] for effect in reference.effect.unique())
    groups = Groups.of(rows.effect)
    args = rows.y.to_numpy(), rows.v.to_numpy(), groups, np.ones(len(groups))
    expected = reference.cumulative_log_bf.to_numpy()
    assert running_log_bf(*args) == pytest.approx(expected, abs=1e-4)
    assert pooled_log_bf(*args) == pytest.approx(expected[groups.last], abs=1e-4)


@pytest.mark.parametrize(
    ("k", "mean", "tau", "variance"),
    [
        (3000, 0.2, 0.3, 0.05),
        (3000, 0, 0, 0.05),
        (500, 0.1, 0, 1e-9),
        (40, 0, 0.5, 0.05),
        (30, 500, 0.1, 0.05),
        (3, 2000, 0, 1),
        (25, 0.3, 2, 1e-8),
        (40, 700, 1000, 0.05),
        (200, 3e3, 1e4, 10),
        (5, 0, 0, 1e6),
    ],
)
def test_hard_ledgers_match_slow_integration(k, mean, tau, variance):
    rng = np.random.default_rng(k)
    v = variance * np.exp(rng.normal(0, 1, k))
    y = rng.normal(mean, np.sqrt(v + tau**2))
    common, random = model_log_bfs(y, v, Groups.single(k), np.ones(1), [Cauchy()], running=True)[0]
    for n in {1, 2, k // 2, k}:
        expected = slow_log_bfs(y[:n], v[:n])
        assert (common[n - 1], random[n - 1]) == pytest.approx(expected, abs=3e-4, rel=1e-14)


def test_the_unit_puts_each_effect_on_the_scale_of_d():
    y, v = estimates("brain-image")
    unit = np.array([1, 1e-6, 1e9])
    groups = Groups(np.full(3, len(y)))
    scale = unit[groups.index]
    log_bf = pooled_log_bf(np.tile(y, 3) * scale, np.tile(v, 3) * scale**2, groups, unit)
    assert log_bf == pytest.approx(np.logaddexp(*slow_log_bfs(y, v)) - np.log(2), abs=1e-4)


def test_no_effects():
    assert len(running_log_bf(np.zeros(0), np.zeros(0), Groups.single(0), np.zeros(0))) == 0


def test_the_published_power_pose_bayes_factors():
    rows = pd.read_csv(real("power-pose.csv"))
    both, positive = bayes_parts(rows.effectSize.to_numpy(), rows.SE.to_numpy() ** 2, 1)
    assert np.exp(both.log_bf) == pytest.approx(27.98, abs=0.005)
    found = np.exp([positive.log_bf_common, positive.log_bf_random, positive.log_bf_averaged])
    assert found == pytest.approx([89.570, 9.374, 33.136], abs=0.001)


def test_the_bayes_factor_for_heterogeneity():
    y, v = estimates("red-attraction-males")
    tau = np.exp(np.arange(-6, 3, 0.02))
    total = v + tau[:, None] ** 2
    fit = (np.log(v / total) + y**2 / v - y**2 / total).sum(axis=1) / 2
    no_mean = logsumexp(fit + np.log(0.02 * 0.15 / tau) - 0.15 / tau)
    common, random = slow_log_bfs(y, v)
    expected = np.logaddexp(random, no_mean) - np.logaddexp(common, 0)
    assert bayes_parts(y, v, 1)[0].log_bf_heterogeneity == pytest.approx(expected, abs=1e-4)


@pytest.mark.parametrize(
    ("k", "mean", "tau"), [(1, 0.4, 0), (12, -0.1, 0.2), (300, 0.02, 0.3), (8, 40, 30)]
)
def test_the_two_sides_average_to_the_two_sided_factor(k, mean, tau):
    rng = np.random.default_rng(k)
    v = np.exp(rng.normal(-3, 1, k))
    y, rest = rng.normal(mean, np.sqrt(v + tau**2)), (v, Groups.single(k), np.ones(1))
    both, positive = np.array(model_log_bfs(y, *rest, [Cauchy(0.5), HalfCauchy(0.5)]))
    (negative,) = np.array(model_log_bfs(-y, *rest, [HalfCauchy(0.5)]))
    assert averaged(positive, negative) == pytest.approx(both, abs=1e-4)


def test_a_clear_effect_on_the_wrong_side():
    rng = np.random.default_rng(0)
    v = np.exp(rng.normal(-4, 1, 30))
    y = rng.normal(-2, np.sqrt(v))
    # Sums over ln μ and ln τ, with nothing integrated in closed form.
    mu, tau = np.exp(np.arange(-22, 4, 0.1))[:, None], np.exp(np.arange(-4, 4, 0.05))
    total = v + tau[:, None] ** 2
    fit = (np.log(v / total) + y**2 / v - (y - mu[:, :, None]) ** 2 / total).sum(axis=2) / 2
    prior = np.log(2 * mu * 0.5**0.5 / (np.pi * (0.5 + mu**2)) * 0.15 / tau) - 0.15 / tau
    ((_, random),) = model_log_bfs(y, v, Groups.single(30), np.ones(1), [HalfCauchy()])
    assert random == pytest.approx(logsumexp(fit + prior) + np.log(0.1 * 0.05), abs=1e-4)


def test_the_quick_voigt_profile_agrees_with_scipy():
    mean, sd = (
        x.ravel() for x in np.meshgrid(np.sinh(np.linspace(-9, 9, 301)), np.geomspace(1e-4, 9, 400))
    )
    expected = np.log(voigt_profile(mean, sd, 0.5**0.5))
    np.testing.assert_allclose(Cauchy().log_density(mean, sd**2), expected, atol=1e-5, rtol=0)


def test_estimates_too_large_for_their_errors_to_show_in_floating_point():
    y, v = np.full(4, 3e40), np.array([0.1, 1e-9, 7, 0.3])
    log_bf = pooled_log_bf(y, v, Groups.single(4), np.ones(1))
    assert log_bf == pytest.approx(np.sum(y**2 / v) / 2)
