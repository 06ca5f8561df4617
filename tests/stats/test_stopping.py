"""The stopping rule keeps its stated error rates. benchmarks/stopping_rules.py has a larger run."""

import runpy

import numpy as np
import pytest

from evidence.stats.stopping import OUTCOMES, looks
from tests.paths import ROOT

outcomes = runpy.run_path(str(ROOT / "benchmarks" / "stopping_rules.py"))["outcomes"]


def test_the_statistics_by_hand():
    seen = looks(np.log([4, 12, 1e-3]), np.log([0.5, 0.25, 1]), np.full(3, 50), 20, 8, 150)
    assert np.exp(seen.log_for) == pytest.approx([2.25, 24.0625, 0.0865])
    assert np.exp(seen.log_against) == pytest.approx([1 / 4, 1 / 48, 8])
    assert [OUTCOMES[at] for at in seen.outcome[:2]] == [None, "for"]


@pytest.mark.parametrize("growing", [False, True])
def test_the_error_rates_hold_and_are_not_far_too_cautious(growing):
    rng = np.random.default_rng(5)
    wrongly_for = outcomes(rng, 1500, 0, growing=growing, stop_against=np.inf)[0]
    wrongly_against = outcomes(rng, 1500, -0.3, growing=growing)[1]
    assert 0.01 < wrongly_for <= 1 / 20
    assert 0.01 < wrongly_against <= 1 / 10
