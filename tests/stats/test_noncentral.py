import mpmath as mp
import numpy as np
import pytest
from scipy import stats

from evidence.stats.noncentral import log_density_ratio


def test_where_scipy_gives_nan():
    assert log_density_ratio(-3.1878, 314, 5.146989) == pytest.approx(-29.2013, abs=1e-4)


def test_agrees_with_scipy_where_scipy_works():
    rng = np.random.default_rng(2)
    t, df, ncp = rng.uniform(-3, 3, 900), rng.uniform(1, 80, 900), rng.uniform(-2, 2, 900)
    expected = stats.nct.logpdf(t, df, ncp) - stats.t.logpdf(t, df)
    assert log_density_ratio(t, df, ncp) == pytest.approx(expected, abs=1e-7)


@pytest.mark.parametrize("df", [1, 2.5, 40])
@pytest.mark.parametrize(("t", "ncp"), [(1e4, 4), (1e4, 900), (-50, 300), (5, -40), (0, 3)])
def test_far_tails_agree_with_the_parabolic_cylinder_function(t, df, ncp):
    with mp.workdps(30):
        m, c = mp.mpf(df + 1), ncp * t / mp.sqrt(df + mp.mpf(t) ** 2)
        expected = c**2 / 4 + mp.log(mp.pcfd(-m, -c) / mp.pcfd(-m, 0)) - ncp**2 / 2
    assert log_density_ratio(t, df, ncp) == pytest.approx(float(expected), abs=1e-7)


def test_infinite_df_gives_the_normal_ratio():
    assert log_density_ratio(2.5, np.inf, 2) == pytest.approx(2.5 * 2 - 2**2 / 2, abs=1e-7)


def test_shapes_and_unknown_input():
    assert log_density_ratio([], [], []).shape == (0,)
    ratio = log_density_ratio([[1], [np.nan]], [5, 0, 9], 1)
    assert np.isnan(ratio).tolist() == [[False, True, False], [True, True, True]]
