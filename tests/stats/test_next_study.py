"""Forecasts against studies drawn from a brute-force posterior and then analysed in full."""

import numpy as np
import pytest

from evidence.stats.adjusted import adjust
from evidence.stats.groups import Groups
from evidence.stats.next_study import outlook, settling_study
from evidence.stats.reading import READINGS, read
from tests.stats.slow_adjusted import slow_adjusted
from tests.stats.test_adjusted import PRECOGNITION, one

pytestmark = pytest.mark.filterwarnings("error")

CASES = {
    "precognition": one(*PRECOGNITION),
    "one sample": one([0.5], 0.04),
    "negative, one unselected": one([-0.6, -0.5, -0.1], [0.08, 0.05, 0.01], [1, 1, 0]),
    "nothing exposed": one([0.55, -0.1, 0.4, 0.1], [0.05, 0.03, 0.04, 0.02], False),
}
VARYING = one([1.2, -0.5, 0.9, 0.1, 1.5, -0.2, 0.8], 0.02)


def simulated(y, v, exposed, variance, runs=500):
    """The readings after new studies, at even quantiles of many draws to spare runs."""
    rng = np.random.default_rng(1)
    draws = rng.normal(slow_adjusted(y, v, exposed, 60, 30)["draw"](rng, 200_000), variance**0.5)
    new = np.quantile(draws, (np.arange(runs) + 0.5) / runs)
    data = (
        np.column_stack([np.tile(old, (runs, 1)), np.broadcast_to(added, runs)]).ravel()
        for old, added in ((y, new), (v, variance), (exposed, False))
    )
    return read(adjust(*data, Groups(np.full(runs, len(y) + 1)), np.ones(runs)))


@pytest.mark.parametrize("variance", [0.02, 0.0004])
@pytest.mark.parametrize("case", CASES)
def test_the_chance_of_each_reading(case, variance):
    data = CASES[case][:3]
    found, (reading, _, log_bf) = (
        outlook(*data, 1, variance, np.log(10)),
        simulated(*data, variance),
    )
    assert found.readings == pytest.approx(
        {name: np.mean(reading == name) for name in READINGS}, abs=0.01
    )
    effect = (reading == "effect") | (reading == "opposite effect")
    assert found.for_effect == pytest.approx(np.mean(effect & (log_bf >= np.log(10))), abs=0.01)
    assert found.for_no_effect == pytest.approx(
        np.mean((reading == "no effect") & (log_bf <= -np.log(10))), abs=0.01
    )


@pytest.mark.parametrize("case", list(CASES)[:3])
def test_the_settling_study_settles_as_often_as_stated_and_half_of_it_does_not(case):
    found = settling_study(*CASES[case])
    assert (found.possible[0], found.chance[0]) == (True, 0.8)
    reading = simulated(*CASES[case][:3], found.variance[0]).reading
    assert np.isin(reading, READINGS[:3]).mean() == pytest.approx(0.8, abs=0.02)
    reading = simulated(*CASES[case][:3], 2 * found.variance[0]).reading
    assert np.isin(reading, READINGS[:3]).mean() < 0.78


def test_no_one_study_settles_effects_that_vary_widely():
    found = settling_study(*VARYING)
    assert not found.possible[0]
    reading = simulated(*VARYING[:3], found.variance[0]).reading
    assert np.isin(reading, READINGS[:3]).mean() == pytest.approx(found.chance[0], abs=0.02)


def test_many_effects_on_their_own_scales():
    cases, unit = [*CASES.values(), VARYING], np.array([1, 0.5, 20, 1e-3, 2])
    groups = Groups(np.array([len(case[0]) for case in cases]))
    y, v, exposed = (np.concatenate([case[i] for case in cases]) for i in range(3))
    each = unit[groups.index]
    found = settling_study(y * each, v * each**2, exposed, groups, unit)
    alone = [settling_study(*case).variance[0] for case in cases]
    assert found.variance / unit**2 == pytest.approx(alone, rel=1e-3)
