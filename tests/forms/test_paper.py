"""The worked examples of Glover & Dixon (2004) and of Field's lecture."""

import math

import pytest

# Example: SSE1, SSE2, k1, k2, n, then λ uncorrected and with AICc and BIC.
COMPARISONS = {
    "figure 1": (34.27, 18, 3, 4, 21, 863.449, 184.347, 188.42),
    "table 2": (574.2, 470.1, 4, 5, 40, 54.6335, 14.7276, 8.63831),
    "table 3": (1514.3, 1454.7, 3, 3, 40, 2.23239, 2.23239, 2.23239),
    "table 4": (522.3, 507.9, 2, 3, 40, 1.74919, 0.542254, 0.276571),
    "null against 4 words": (522.3, 586.3, 2, 2, 40, 0.0990838, 0.0990838, 0.0990838),
    "failure to replicate": (586.3, 507.9, 2, 3, 40, 17.6536, 5.47268, 2.79128),
    "table 5": (1748.3, 1533.5, 2, 5, 40, 13.7608, 0.333415, 0.0543943),
}
TYPEFACE = "--n1 20 --mean1 21.2 --sd1 3.655925 --n2 20 --mean2 20 --sd2 3.655925"


def ratio(log):
    return pytest.approx(math.exp(log), rel=2e-5)


@pytest.mark.parametrize("example", COMPARISONS)
def test_the_seven_comparisons(example, ledger, run):
    sse1, sse2, k1, k2, n, none, aicc, bic = COMPARISONS[example]
    options = f"--sse1 {sse1} --sse2 {sse2} --k1 {k1} --k2 {k2} --n {n}"
    for found in (
        ledger.calc(sse1=sse1, sse2=sse2, k1=k1, k2=k2, n=n).to_dict(),
        run.json(f"calc {options}"),
        run.json(f"log e --study s {options}"),
    ):
        ratios = found["log_lr"]
        assert [ratio(ratios[name]) for name in ("none", "aicc", "bic")] == [none, aicc, bic]
        assert ratio(ratios["aic"]) == none * math.exp(k1 - k2)


def test_figure_1_from_its_f_and_from_its_rounded_r_squared(ledger):
    from_f = ledger.calc(stat="F(1,18) = 16.27", design="correlation", n=21)
    assert (from_f.k1, from_f.k2, ratio(from_f.log_lr.aicc)) == (3, 4, 184.347)
    rounded = ledger.calc(rsq1=0.689, rsq2=0.837, k1=3, k2=4, n=21)
    assert math.exp(rounded.log_lr.none) == pytest.approx(883.1, abs=0.05)


def test_people_see_ratios(run):
    assert "14.7 : 1 for an effect" in run("calc --sse1 574.2 --sse2 470.1 --k1 4 --k2 5 --n 40")
    # The paper prints 3.28 for the second, a slip for 1/0.2766.
    shown = run(f"calc {TYPEFACE}")
    assert "1.84 : 1 for no effect" in shown
    assert "3.62 : 1 for no effect" in shown


def test_ten_times_two(run):
    assert ratio(run.json("combine --lr 10 --lr 2")["log_lr"]) == 20
    run("log e --study first --lr 10")
    run("log e --study second --lr 2")
    combined = run.json("combine e")
    assert (combined["samples"], ratio(combined["log_lr"])) == (2, 20)


def test_failure_to_replicate_four_words(run):
    run(f"log typeface --study s {TYPEFACE}")
    found = run.json("replicate typeface --prior 4")
    for each in (found["studies"][0], found["overall"]):
        assert ratio(each["log_lr"]) == 5.47268
        assert ratio(each["log_lr_prior_vs_null"]) == 0.0990838
        assert each["direction"] == "smaller"
    assert (
        ratio(run.json("replicate typeface --prior 4 --correction bic")["overall"]["log_lr"])
        == 2.79128
    )
    assert ratio(run.json("replicate typeface --prior-d 1.094114")["overall"]["log_lr"]) == 5.2396


def test_the_null_against_a_smallest_size_of_interest(run):
    run(f"log typeface --study s {TYPEFACE}")
    run("effect typeface --smallest 4")
    assert ratio(run.json("report typeface")["smallest"]["log_lr"]) == 0.0990838
    assert "10.1 : 1 for no effect over that size" in run("report typeface")


def test_repeated_measures_count_the_observations_of_the_stratum(ledger):
    for n in (None, 20):
        found = ledger.calc(stat="F(2, 38) = 4", design="within", n=n)
        assert (found.n, found.participants) == (40, 20)
        assert math.exp(found.log_lr.none) == pytest.approx(45.7, abs=0.05)


def test_mdl_is_equation_9(ledger):
    found = ledger.calc(sse1=574.2, sse2=470.1, k1=4, k2=5, n=40, complexity=2)
    assert ratio(found.log_lr.mdl) == 54.6335 * math.exp(-1) ** (math.log(40 / math.tau) / 2) * 2


def test_the_lecture_s_d(ledger):
    found = ledger.calc(n1=100, mean1=12.89, sd1=5.63, n2=100, mean2=7.89, sd2=4.83)
    assert found.d == pytest.approx(0.95324, abs=5e-6)


@pytest.mark.parametrize(
    ("n", "t", "log_bf"),
    [(100, 6.738, 17.693309), (10, 1.722, 0.077825), (100_000, 1.997, -3.29531)],
)
def test_the_lecture_s_bayes_factors(ledger, n, t, log_bf):
    found = ledger.calc(stat=f"t({2 * n - 2}) = {t}", design="between")
    assert found.log_bf == pytest.approx(log_bf, abs=5e-6)
