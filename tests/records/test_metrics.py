import math

import pytest

from evidence.records.metrics import LOG_ODDS, LOG_RATIO, METRICS, Z, written_as


def test_conversions_to_d_match_borenstein_et_al_2009_chapter_7():
    assert LOG_ODDS.to_d(0.9069) == pytest.approx(0.5, abs=1e-4)
    assert LOG_ODDS.d_variance(0.9069, 0.0676) == pytest.approx(0.0205, abs=1e-4)
    z, variance = math.atanh(0.5), 0.0058 / (1 - 0.5**2) ** 2
    assert Z.to_d(z) == pytest.approx(1.1547, abs=1e-4)
    assert Z.d_variance(z, variance) == pytest.approx(0.0550, abs=1e-4)


@pytest.mark.parametrize("metric", METRICS.values(), ids=METRICS)
def test_every_transform_has_its_inverse(metric):
    assert metric.link.forward(metric.back(0.3)) == pytest.approx(0.3)
    if metric.unit:
        assert metric.from_d(metric.to_d(0.3)) == pytest.approx(0.3)


def test_a_log_ratio_is_read_as_a_ratio():
    logs = map(math.log, (0.5, 0.25, 0.998))
    assert LOG_RATIO.phrase(*logs) == "ratio = 0.500 [0.250, 0.998]"


@pytest.mark.parametrize("name", ["odds ratio", "risk ratio", "hazard ratio", "ratio"])
def test_no_ratio_has_an_end_rounded_to_one(name):
    assert float(written_as(name, 0.84, 0.70, 0.998)[2]) < 1
