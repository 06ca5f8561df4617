"""Each form of input, against SciPy, metafor or a calculation by hand."""

import json
import math
import sqlite3
from contextlib import closing

import numpy as np
import pytest
from scipy import stats

from evidence import InputError, Ledger
from tests.paths import REFERENCE

calc = Ledger.calc
approx = pytest.approx
ESCALC = json.loads((REFERENCE / "escalc.json").read_text())
FIRST = np.array([5.1, 4.8, 6.3, 5.9, 7.2, 4.4, 6.1, 5.5])
SECOND = np.array([4.2, 4.9, 5.1, 5.0, 6.8, 3.1, 6.3, 4.1])
PAIRED = {"design": "paired", "n": 8, "mean1": FIRST.mean(), "mean2": SECOND.mean()}
PAIRED |= {"sd1": FIRST.std(ddof=1), "sd2": SECOND.std(ddof=1)}
GROUPS = {"n1": 20, "mean1": 1, "sd1": 1, "n2": 20, "mean2": 0, "sd2": 1}


def normal_log_lr(null_residuals, residuals):
    """Straight from the two maximised likelihoods."""
    each = [
        stats.norm.logpdf(e, 0, np.sqrt(np.mean(e**2))).sum() for e in (null_residuals, residuals)
    ]
    return each[1] - each[0]


@pytest.mark.parametrize("case", ESCALC["cases"], ids=lambda case: case["measure"])
def test_effect_sizes_agree_with_metafor(case):
    found = calc(**case["fields"])
    names = {
        "SMCRP": ("g_raw_score", "g_raw_score_variance"),
        "MD": ("difference", "difference_variance"),
    }.get(case["measure"], ("estimate", "variance"))
    assert [getattr(found, name) for name in names] == approx([case["yi"], case["vi"]], abs=1e-9)


def test_paired_means_in_every_form():
    differences = FIRST - SECOND
    expected = normal_log_lr(differences, differences - differences.mean())
    for found in (
        calc(**PAIRED, r=np.corrcoef(FIRST, SECOND)[0, 1]),
        calc(**PAIRED, sd_diff=differences.std(ddof=1)),
        calc(n=8, mean=differences.mean() + 3, sd=differences.std(ddof=1), null=3),
        calc(stat=f"t(7) = {stats.ttest_rel(FIRST, SECOND).statistic:.10f}", design="within"),
        calc(estimate=differences.mean() / differences.std(ddof=1), metric="dz", n=8),
    ):
        assert (found.log_lr.none, found.k1, found.k2, found.metric) == (
            approx(expected),
            1,
            2,
            "dz",
        )
        assert found.d == approx(differences.mean() / differences.std(ddof=1))


def test_a_correlation_in_every_form():
    fit, r = stats.linregress(FIRST, SECOND), np.corrcoef(FIRST, SECOND)[0, 1]
    expected = normal_log_lr(SECOND - SECOND.mean(), SECOND - fit.intercept - fit.slope * FIRST)
    for found in (
        calc(r=r, n=8),
        calc(stat=f"r(6) = {r:.12f}"),
        calc(stat=f"t(6) = {fit.slope / fit.stderr:.10f}", design="correlation"),
        calc(estimate=np.arctanh(r), metric="z", n=8),
    ):
        assert (found.log_lr.none, found.k1, found.k2) == (approx(expected), 2, 3)
        assert (found.estimate, found.variance) == approx((np.arctanh(r), 1 / 5))


def test_counts_use_the_binomial_likelihood():
    fitted = stats.binom.logpmf([12, 0], [30, 25], [12 / 30, 0]).sum()
    shared = stats.binom.logpmf([12, 0], [30, 25], 12 / 55).sum()
    found = calc(events1=12, n1=30, events2=0, n2=25)
    assert found.log_lr.none == approx(fitted - shared)
    assert "0.5 was added" in found.assumptions[0]


def test_an_estimate_in_every_form():
    for found in (
        calc(estimate=0.4, se=0.2, metric="log-odds"),
        calc(estimate=0.4, variance=0.04, metric="logOR"),
        calc(estimate=0.4, ci_low=0.0080072, ci_high=0.7919928, metric="log-odds"),
        calc(estimate=1.4918247, ci_low=1.0080393, ci_high=2.2077917, metric="odds ratio"),
    ):
        assert (found.metric, found.estimate) == ("log-odds", approx(0.4))
        assert (found.log_lr.none, found.log_lr.aicc, found.log_lr.bic) == (
            approx(2),
            approx(1, 1e-5),
            None,
        )
        assert any("AIC stands in" in line for line in found.assumptions)


def test_z_and_chi_squared():
    assert calc(stat="z = 2.4").log_lr.aic == approx(2.4**2 / 2 - 1)
    assert calc(stat="χ²(3, N = 251) = 9").log_lr.bic == approx(4.5 - 3 * math.log(251) / 2)
    table = [[30, 20], [18, 32]]
    chi2 = stats.chi2_contingency(table, correction=False).statistic
    found = calc(stat=f"χ²(1, N = 100) = {chi2:.10f}", design="between", direction="positive")
    assert math.tanh(found.estimate) == approx(stats.contingency.association(table))


@pytest.mark.parametrize(
    ("stat", "design", "n", "expected"),
    [
        ("F(1, 36) = 7.97", "between", 40, (40, 4, 5)),
        ("F(3, 36) = 1.68", "between", None, (40, 2, 5)),
        ("F(1, 38) = 13", "mixed", 40, (40, 2, 3)),
        ("F(2, 76) = 4", "mixed", 40, (80, 3, 5)),
        ("F(4, 54) = 4", "mixed", 30, (60, 3, 7)),
        ("F(2, 54) = 4", "mixed", 57, (57, 2, 4)),
        ("F(1, 38) = 4", "within", 20, (40, 2, 3)),
    ],
)
def test_observations_and_parameters_of_an_f(stat, design, n, expected):
    found = calc(stat=stat, design=design, n=n)
    assert (found.n, found.k1, found.k2) == expected


def test_an_f_has_an_effect_size_only_with_its_direction():
    unsigned = calc(stat="F(1, 38) = 4", design="between")
    signed = calc(stat="F(1, 38) = 4", design="between", direction="negative")
    assert (unsigned.d, unsigned.metric, unsigned.log_lr) == (None, None, signed.log_lr)
    assert signed.d == approx(-2 / math.sqrt(10))
    assert any("equal size" in line for line in signed.assumptions)


def test_reverse_flips_the_effect_and_keeps_the_means():
    found = calc(**GROUPS, reverse="yes")
    assert (found.d, found.difference, found.conditions[0].mean) == approx((-1, -1, 1))


@pytest.mark.parametrize(
    ("fields", "name", "expected"),
    [
        ({"stat": "t(198) = 1000", "design": "between"}, "log_bf", 836.0536),
        ({"stat": "t(3999) = 45", "design": "one-sample"}, "log_bf", 814.6890),
        (
            {"stat": "t(102157) = 3", "design": "between", "n1": 60000, "n2": 42159},
            "log_bf",
            -0.43869,
        ),
        ({"n1": 3, "mean1": 2, "sd1": 0, "n2": 3, "mean2": 1, "sd2": 1}, "g", 1.12838),
        ({"n1": 3, "mean1": 2, "sd1": 0, "n2": 3, "mean2": 1, "sd2": 1}, "variance", 0.77277),
        ({"n1": 3, "mean1": 2, "sd1": 1, "n2": 3, "mean2": 3, "sd2": 1}, "d", -1),
        ({"stat": "t(19) = 2.5", "design": "paired"}, "d", 0.55902),
        ({"stat": "t(19) = 2.5", "design": "paired"}, "g_raw_score", None),
        ({"stat": "t(553) = − 4.46", "design": "between"}, "t", -4.46),
    ],
)
def test_hard_cases(fields, name, expected):
    assert getattr(calc(**fields), name) == approx(expected, abs=5e-5)


def test_a_welch_test_is_said_to_be_one():
    found = calc(stat="t(261.38) = 2.1", design="between", n1=120, n2=180)
    assert any("Welch" in line for line in found.assumptions)
    assert (found.k1, found.k2, found.d) == (2, 3, approx(2.1 / math.sqrt(72)))


@pytest.mark.parametrize(
    ("written", "log10"), [("10", 1), ("1:100", -2), ("1e1100", 1100), (0.1, -1)]
)
def test_a_published_ratio_is_not_corrected_again(written, log10):
    ratios = calc(lr=written).log_lr
    assert (ratios.aicc, ratios.aic, ratios.bic) == approx((log10 * math.log(10),) * 3)


@pytest.mark.parametrize(
    ("fields", "named"),
    [
        ({}, "no numbers"),
        ({"r": 1.2, "n": 30}, "`r`"),
        ({"r": 0.2, "n": 2}, "`n`"),
        (GROUPS | {"sd1": -1}, "`sd1`"),
        (GROUPS | {"n1": 20.5}, "`n1`"),
        (GROUPS | {"mean1": math.nan}, "`mean1`"),
        (GROUPS | {"mean2": "inf"}, "`mean2`"),
        (GROUPS | {"mean2": 10**400}, "`mean2`"),
        (GROUPS | {"mean2": True}, "`mean2`"),
        (GROUPS | {"mean1": "1,5"}, "decimal point"),
        (GROUPS | {"sd1": 0, "sd2": 0}, "no variation"),
        (GROUPS | {"sd1": 1e-20, "sd2": 1e-20}, "out of all proportion"),
        (GROUPS | {"sd2": None}, "`sd2`"),
        (GROUPS | {"n": 41}, "sum of"),
        (GROUPS | {"r": 0.5}, "`r`"),
        (GROUPS | {"lr": 3}, "one form only"),
        (GROUPS | {"direction": "negative"}, "contradicts"),
        (GROUPS | {"design": "within"}, "no correlation is assumed"),
        (GROUPS | {"maen1": 3}, 'Did you mean "mean1"'),
        (PAIRED | {"design": None, "r": 0.5}, "`design`"),
        (PAIRED | {"sd_diff": 9}, "`sd_diff`"),
        ({"sse1": 1, "sse2": 0, "k1": 2, "k2": 3, "n": 9}, "`sse2`"),
        ({"stat": "t(38) = 1"}, "`design`"),
        ({"stat": "F(1, 38) = 1"}, "`design`"),
        ({"stat": "t(38) = 1", "design": "between", "n": 20}, "imply 40 participants"),
        ({"stat": "t(38) = 1", "design": "within", "n": 7}, "do not fit"),
        ({"stat": "F(2, 38) = 1", "design": "mixed"}, "`n`"),
        ({"stat": "F(1.5, 28.5) = 4", "design": "within"}, "uncorrected"),
        ({"stat": "t(123) = 1 0.25", "design": "between"}, "`stat`"),
        ({"stat": "F < 1", "design": "between"}, "`stat`"),
        ({"stat": "t(1, 73) = 0.94", "design": "between"}, "`stat`"),
        ({"events1": 31, "n1": 30, "events2": 0, "n2": 25}, "`events1`"),
        ({"estimate": 0.5}, "`se`"),
        ({"estimate": 2, "se": 0.3, "metric": "odds-ratio"}, "either scale"),
        ({"estimate": 2, "ci_low": 0.8, "ci_high": 5}, "middle"),
        ({"lr": 0}, "`lr`"),
        ({"lr": "nan"}, "`lr`"),
    ],
)
def test_bad_input_names_its_cause(fields, named):
    with pytest.raises(InputError, match=named):
        calc(**fields)


@pytest.mark.parametrize(
    ("fields", "log_bf"),
    [
        # BayesFactor's ttest.tstat
        ({"stat": "F(1, 36) = 7.97", "design": "between"}, 1.808454),
        ({"stat": "F(1, 36) = 7.97", "design": "within"}, 1.656448),
        ({"means": [20, 24], "sds": [3, 3], "ns": 20, "model2": "a, b"}, 5.042539),
        ({"stat": "F(2, 36) = 7.97", "design": "between"}, None),
    ],
)
def test_one_df_stores_its_two_sided_bayes_factor_without_a_sign(ledger, fields, log_bf):
    shown = ledger.log("e", "s", **fields)
    with closing(sqlite3.connect("evidence.db")) as connection:
        [(stored,)] = connection.execute("select log_bf from results")
    assert (shown.log_bf, stored) == pytest.approx((log_bf, log_bf), abs=1e-5)
    assert shown.estimate is None


def test_a_paired_t_is_not_taken_for_two_groups_with_many_covariates():
    with pytest.raises(InputError, match="imply 21 participants"):
        Ledger.calc(stat="t(19) = 2", design="between", n1=20, n2=20)


def test_groups_that_a_within_test_implies_are_said():
    implied, plain = (Ledger.calc(stat="t(18) = 2", design="within", n=n) for n in (20, 19))
    assert "several groups" in implied.assumptions[0]
    assert not plain.assumptions


def test_a_welch_tests_r_does_not_come_from_its_df():
    sizes = Ledger.calc(stat="t(25.3) = 2.5", design="between", n1=40, n2=15).sizes
    d = 2.5 * math.sqrt(1 / 40 + 1 / 15)
    assert sizes["r"].estimate == pytest.approx(d / math.sqrt(d**2 + 4))
    assert "partial_eta_squared" not in sizes


@pytest.mark.parametrize("error", [{}, {"se": 0.2}])
def test_a_one_sample_d_pools_with_one_sample_means(ledger, error):
    means = ledger.log("e", "a", n=30, mean=1, sd=2)
    logged = ledger.log("e", "b", estimate=0.5, metric="d", design="one-sample", n=30, **error)
    assert logged.estimate == pytest.approx(means.estimate)
    assert logged.after.pooled.samples == 2


def test_a_dz_with_its_error_and_correlation_joins_the_raw_score_scale():
    found = Ledger.calc(estimate=0.5, se=0.1, metric="dz", n=80, r=0.5)
    # metafor's SMCRP for a difference of 0.5, SDs of 1 and r = .5
    assert found.g_raw_score == pytest.approx(0.4970264, abs=1e-6)
