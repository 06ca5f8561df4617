import numpy as np
import pandas as pd
import pytest
from scipy.special import logsumexp, voigt_profile

from evidence.stats.groups import Groups
from evidence.stats.pooled_bayes import Cauchy, model_log_bfs, pooled_log_bf, running_log_bf
from tests.paths import REFERENCE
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
    common, random = model_log_bfs(y, v, Groups.single(k), np.ones(1), Cauchy(), running=True)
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
