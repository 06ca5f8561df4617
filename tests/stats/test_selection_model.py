import json

import numpy as np
import pytest
from scipy import optimize, stats

from evidence.stats.selection_model import fit_selection
from tests.paths import REFERENCE
from tests.stats.sample_effects import estimates

pytestmark = pytest.mark.filterwarnings("error")

METAFOR = json.loads((REFERENCE / "selection.json").read_text())


def assert_as_metafor(fit, expected):
    assert fit.problem is None
    assert {name: getattr(fit, name) for name in expected} == pytest.approx(
        expected, rel=1e-4, abs=1e-6
    )


@pytest.mark.parametrize("effect", METAFOR["sample"])
def test_the_sample_data(effect):
    assert_as_metafor(fit_selection(*estimates(effect)), METAFOR["sample"][effect])


@pytest.mark.parametrize("name", METAFOR["simulated"])
def test_simulated_literatures(name):
    case = METAFOR["simulated"][name]
    assert_as_metafor(fit_selection(np.array(case["y"]), np.array(case["v"])), case["fit"])


@pytest.mark.parametrize("scale", [1e-6, -1, 1e5])
def test_the_scale_and_sign_change_nothing_else(scale):
    y, v = estimates("red-attraction-males")
    fit, scaled = fit_selection(y, v), fit_selection(y * scale, v * scale**2)
    assert scaled.side == np.sign(scale)
    assert (scaled.estimate / scale, scaled.lrt) == pytest.approx((fit.estimate, fit.lrt), rel=1e-4)


@pytest.mark.parametrize("seed", range(6))
def test_a_general_optimiser_finds_no_higher_peak(seed):
    rng = np.random.default_rng(seed)
    v = 10 ** rng.uniform(-3, -0.5, 8)
    y = np.append(rng.normal(0.1, 0.2, 3), (2 + rng.exponential(0.5, 5)) * v[3:] ** 0.5)
    cut = stats.norm.ppf(0.975) * np.sqrt(v)

    def deviance(mean, tau, log_weight):
        sd, weight = np.sqrt(v + tau**2), np.exp(log_weight)
        reported = stats.norm.sf(cut, mean, sd) + weight * stats.norm.cdf(cut, mean, sd)
        return -2 * np.sum(
            stats.norm.logpdf(y, mean, sd) + log_weight * (y < cut) - np.log(reported)
        )

    fit = fit_selection(y, v, side=1)
    rival = min(
        optimize.minimize(lambda x: deviance(*x), (0.2, tau, -1)).fun for tau in (0.01, 0.4)
    )
    assert deviance(fit.estimate, fit.tau2**0.5, np.log(fit.weight)) < rival + 1e-6


@pytest.mark.parametrize(
    ("y", "problem", "significant"),
    [
        ([0.5, 0.6, 0.7], "all-significant", 3),
        ([0.1, 0.2, -0.1], "none-significant", 0),
        ([0.1, 0.6], "too-few", 1),
    ],
)
def test_no_fit_is_made_up_where_the_likelihood_has_no_maximum(y, problem, significant):
    fit = fit_selection(np.array(y), np.full(len(y), 0.04))
    assert (fit.problem, fit.significant) == (problem, significant)
    assert np.isnan([fit.estimate, fit.weight, fit.lrt_p]).all()
