"""Effect sizes, Bayes factors, posteriors and working, through `calc`, `log` and `show`."""

import json
import math
import re
from statistics import NormalDist

import pytest

from evidence import InputError, Ledger
from evidence.report.text import render
from evidence.report.views import view
from tests.forms.test_designs import ALONE, CONTROLLED, MEDIANS
from tests.paths import REFERENCE

R = json.loads((REFERENCE / "effect_sizes.json").read_text())
LECTURE = "--n1 100 --mean1 12.89 --sd1 5.63 --n2 100 --mean2 7.89 --sd2 4.83"
PAIRED = {"design": "within", "n": 20, "mean1": 5, "sd1": 2, "mean2": 4.2, "sd2": 1.7}
FITS = {"sse1": 574.2, "sse2": 470.1, "k1": 4, "k2": 5, "n": 40}
SIGNED = [
    {"n1": 12, "mean1": 3, "sd1": 1.5, "n2": 17, "mean2": 4.1, "sd2": 1.1},
    PAIRED | {"r": -0.3},
    PAIRED | {"sd_diff": 1.4},
    {"n": 15, "mean": 0.6, "sd": 0.2, "null": 0.5},
    {"r": -0.46, "n": 95},
    {"stat": "r(93) = .2"},
    {"stat": "t(38) = -1.04", "design": "between"},
    {"stat": "t(19) = 2.5", "design": "within", "r": 0.6},
    {"stat": "t(261.38) = 2.1", "design": "between", "n1": 140, "n2": 150},
    {"stat": "z = -2.4", "design": "between", "n": 80},
    {"events1": 12, "n1": 40, "events2": 5, "n2": 45},
    {"events1": 0, "n1": 10, "events2": 4, "n2": 12},
    {"estimate": 0.4, "metric": "g", "n1": 20, "n2": 25},
    {"estimate": 0.4, "metric": "dz", "n": 25},
    {"estimate": 0.4, "metric": "z", "n": 25},
    {"estimate": 0.4, "metric": "d", "se": 0.2, "n": 100},
    {"estimate": 0.4, "metric": "d", "variance": 0.04},
    {"estimate": 0.3, "metric": "r", "se": 0.1},
    {"estimate": 2, "metric": "odds-ratio", "ci_low": 1, "ci_high": 4},
    {"estimate": -0.2, "metric": "log-ratio", "se": 0.1},
    {"estimate": 12, "se": 5},
    {"estimate": 0.5, "metric": "d", "n": 60, "design": "between"},
    {"estimate": 0.82, "metric": "hazard-ratio", "ci_low": 0.71, "ci_high": 0.95},
    {"estimate": 0.05, "metric": "risk-difference", "se": 0.02},
    {"estimate": 0.3, "metric": "change", "variance": 0.02, "n": 30},
    {"stat": "t(27.4) = 2.1", "design": "between"},
    ALONE,
    ALONE | {"sd_post": 6},
    CONTROLLED | {"sd_post1": 6},
    MEDIANS | {"median2": 13},
    MEDIANS | {"min1": 2, "max1": 33},
    {"coefficient": 24, "se": 9, "sd": 80, "n": 30, "design": "within"},
    {"coefficient": -24, "stat": "t(27.4) = -2.6", "sd": 80, "n": 30, "design": "between"},
    {"coefficient": 24, "stat": "z = 2.6", "n": 30, "design": "between"},
    {"eta_squared": 0.1, "n1": 20, "n2": 30, "design": "between", "direction": "negative"},
    {"exact_p": 0.03, "n": 30, "r": 0.5, "design": "within", "direction": "positive"},
    {"exact_p": 0.03, "n": 30, "design": "correlation", "direction": "negative"},
]
FORMS = [
    *SIGNED,
    *(fields | {"reverse": True} for fields in SIGNED),
    {"stat": "F(1, 36) = 7.97", "design": "between", "n": 40, "direction": "negative"},
    {"stat": "F(1, 36) = 7.97", "design": "between"},
    {"stat": "F(2, 38) = 4", "design": "within"},
    {"stat": "χ²(1, N = 251) = 3.16", "design": "between", "direction": "negative"},
    {"stat": "χ²(3) = 9"},
    {"stat": "t(2339) = -2.6", "design": "multilevel", "n": 40},
    {"stat": "F(2, 31.7) = 4.1", "design": "multilevel", "n": 40},
    {"stat": "t(27.4) = 2.6", "design": "within"},
    {"stat": "F(2, 38) = 4", "design": "within", "n": 40},
    {"partial_eta_squared": 0.2, "n": 40, "effect_df": 2, "error_df": 76, "design": "mixed"},
    FITS | {"complexity": 0.8},
    FITS | {"design": "between", "direction": "negative"},
    {"sse1": 1514.3, "sse2": 1454.7, "k1": 3, "k2": 3, "n": 40},
    {"rsq1": 0.1, "rsq2": 0.3, "k1": 3, "k2": 4, "n": 21, "design": "correlation"}
    | {"direction": "positive"},
    {"means": "1, 2, 4", "sds": "1, 1, 1.2", "ns": 10, "contrast": "-1, 0, 1"},
    {"lr": 14.7},
]
EXTREMES = [
    {"n1": 1, "mean1": 2, "sd1": 0, "n2": 2, "mean2": 1, "sd2": 1},
    {"n1": 3, "mean1": 2, "sd1": 1, "n2": 3, "mean2": 1, "sd2": 0},
    {"n1": 9, "mean1": 1, "sd1": 1, "n2": 9, "mean2": 1, "sd2": 1},
    {"n": 2, "mean": 1e6, "sd": 1},
    {"n": 1e12, "mean": 1, "sd": 1},
    {"r": 0.9999999999, "n": 3},
    {"r": -0.9999999999, "n": 40},
    {"stat": "t(198) = 1000", "design": "between"},
    {"stat": "F(1, 30) = 90000000000", "design": "between"},
    {"stat": "F(3, 30) = 0", "design": "between"},
    {"sse1": 1e50, "sse2": 1e-50, "k1": 2, "k2": 3, "n": 5},
    {"estimate": 5000, "se": 1, "metric": "log-odds"},
    {"estimate": 900, "se": 1, "metric": "z"},
    {"estimate": 0.4, "se": 0.2, "metric": "d", "n": 2},
    {"lr": "1e1100"},
    {"events": 0, "n": 1},
    {"events": 1, "n": 1e12},
    {"estimate": -800, "se": 1, "metric": "logit"},
    {"events1": 5, "n1": 5, "events2": 5, "n2": 5},
    {"eta_squared": 0, "n": 3, "design": "between", "direction": "positive"},
    {"exact_p": 1e-300, "n": 400, "design": "between", "direction": "positive"},
    ALONE | {"n": 3, "r": 0.999999},
    CONTROLLED | {"mean_post1": 10.5},
]


def evaluated(filled):
    for written, python in {"×": "*", "^": "**", "²": "**2", "√": "sqrt", "Γ": "gamma"}.items():
        filled = filled.replace(written, python)
    names = {"ln": math.log, "π": math.pi, "Φ": NormalDist().inv_cdf}
    return eval(filled.replace("Φ⁻¹", "Φ"), vars(math) | names)


@pytest.mark.parametrize("fields", FORMS, ids=str)
def test_each_filled_formula_gives_the_number_beside_it(fields):
    result = Ledger.calc(**fields, explain=True)
    for step in result.working:
        if step.filled:
            assert evaluated(step.filled) == pytest.approx(float(step.result), rel=3e-4), step
    explained = {step.stored for step in result.working}
    stored = "n k1 k2 sse1 sse2 t df d g variance n_effective sd_error difference log_bf"
    stored += " participants difference_variance g_raw_score g_raw_score_variance"
    assert {name for name in stored.split() if getattr(result, name) is not None} <= explained
    assert "log_lr_aicc" in explained


@pytest.mark.parametrize("fields", FORMS + EXTREMES, ids=str)
def test_every_form_reads_cleanly(fields):
    result = Ledger.calc(**fields, explain=True, curve=True, prior_odds="1:4")
    text = render(view(result))
    assert not re.search(r"\b(nan|inf|None)\b", text)
    assert max(map(len, text.splitlines())) <= 80
    assert all(math.isfinite(size.estimate) for size in result.sizes.values())


@pytest.mark.parametrize("fields", SIGNED, ids=str)
def test_reversing_flips_every_size_and_swaps_the_sides(fields):
    plain, flipped = Ledger.calc(**fields), Ledger.calc(**fields, reverse=True)
    for name in plain.sizes.keys() - {"partial_eta_squared"}:
        if name.endswith("ratio") and not name.startswith("log"):
            continue
        low, high = plain.sizes[name].ci
        assert low < plain.sizes[name].estimate < high
        assert flipped.sizes[name].ci == pytest.approx((-high, -low))
    if plain.bayes and plain.t:
        assert flipped.bayes.log_bf_negative == pytest.approx(plain.bayes.log_bf_positive)


def test_the_lectures_effect_sizes(run):
    sizes = run.json(f"calc {LECTURE}")["sizes"]
    assert sizes["d"]["estimate"] == pytest.approx(0.95324, abs=1e-5)
    assert sizes["glass_d"]["estimate"] == pytest.approx(1.03520, abs=1e-5)
    assert sizes["glass_d"]["ci"] == pytest.approx(R["glass"])
    assert sizes["difference"]["ci"] == pytest.approx([3.5372, 6.4628], abs=1e-4)
    assert sizes["log_odds"]["converted_from"] == "d"


def test_intervals_of_reported_tests():
    assert Ledger.calc(stat="t(38) = 2.1", design="between").sizes["d"].ci == pytest.approx(R["d"])
    paired = Ledger.calc(stat="t(19) = -2.5", design="within").sizes
    assert paired["d_z"].ci == pytest.approx(R["dz"])
    assert not paired.keys() & {"d", "r", "log_odds"}
    eta = Ledger.calc(stat="F(3, 36) = 6.2", design="between").sizes["partial_eta_squared"]
    assert eta.ci == pytest.approx([ncp / (ncp + 40) for ncp in R["eta_noncentrality"]])


def test_conversions_of_borenstein_et_al_chapter_7():
    assert Ledger.calc(r=0.5, n=100).sizes["d"].estimate == pytest.approx(1.1547, abs=1e-4)
    sizes = Ledger.calc(estimate=0.9069, variance=0.0676, metric="log-odds").sizes
    assert sizes["d"].estimate == pytest.approx(0.5, abs=1e-4)
    sizes = Ledger.calc(estimate=1.1547, variance=0.055, metric="d").sizes
    assert sizes["r"].estimate == pytest.approx(0.5, abs=1e-4)


def test_one_sided_bayes_factors_and_bf01(run):
    found = run.json('calc --stat "t(19) = 0.5" --design one-sample')["bayes"]
    assert math.exp(found["log_bf_positive"]) == pytest.approx(0.35351, abs=1e-5)
    assert math.exp(found["log_bf_negative"]) == pytest.approx(0.16646, abs=1e-5)
    assert math.exp(found["log_bf01"]) == pytest.approx(2 / (0.35351 + 0.16646), rel=1e-4)


def test_an_unsigned_f_has_only_the_two_sided_bayes_factor():
    found = Ledger.calc(stat=f"F(1, 18) = {1.722**2}", design="between").bayes
    assert (found.log_bf10, found.log_bf_positive) == (pytest.approx(0.077825, abs=1e-6), None)


def test_a_chosen_scale_is_shown_but_not_stored(run):
    result = '--study A --stat "t(79) = 2.03" --design within'
    # Rouder et al. (2009) give BF01 = 1.56 at scale 1.
    logged = run.json(f"log priming {result} --scale 1")
    assert math.exp(logged["bayes"]["log_bf01"]) == pytest.approx(1.56, abs=0.005)
    assert run.json("show 1 --scale 1")["log_bf"] == logged["log_bf"]
    assert run.json("show 1")["bayes"]["scale"] == pytest.approx(0.5**0.5)


@pytest.mark.parametrize("prior", ["--prior-probability 1/2000", "--prior-odds 1:1999"])
def test_the_lectures_posterior(run, prior):
    found = run.json(f"calc --lr 1999:99 {prior}")["posteriors"]["lr"]
    assert (found["prior_probability"], found["probability"]) == pytest.approx((0.0005, 0.01))


@pytest.mark.parametrize(
    "asked",
    [
        {"scale": 0},
        {"scale": "wide"},
        {"prior_probability": 1},
        {"prior_probability": "1/0"},
        {"prior_odds": -2},
        {"prior_odds": 1, "prior_probability": 0.5},
    ],
)
def test_a_bad_question_is_refused_before_anything_is_logged(ledger, tmp_path, asked):
    with pytest.raises(InputError, match=next(iter(asked))):
        ledger.log("e", study="A", r=0.3, n=40, **asked)
    assert not list(tmp_path.iterdir())


def test_the_lead_names_the_correction_that_it_could_use(run):
    assert "(AIC; n is unknown)" in run("calc --estimate 1 --se 0.5")
    assert "(AIC; n is too small for AICc)" in run("calc --r 0.9 --n 4")
    assert "for model 2 (AICc)" in run("calc --sse1 1514.3 --sse2 1454.7 --k1 3 --k2 3 --n 40")
    assert "gives p = 0.0077" in run('calc --stat "F(1, 36) = 7.97, p = .3" --design between')


def test_show_gives_the_input_the_working_and_the_assumptions(run):
    run('log e --study A --stat "t(38) = 1.04" --design between --lab Leiden --moderator age=20')
    text = run("show 1")
    for part in ("t(38) = 1.04", "Leiden", "age", "(1 + 1.04² / 38)^(40 / 2)", "of equal size"):
        assert part in text
    assert text in run("show A")


def test_the_working_of_a_mixed_design_shows_its_t(ledger):
    working = ledger.calc(stat="t(38) = 2", design="mixed", n=40, explain=True).working
    assert next(line.filled for line in working if line.symbol == "λ") == "(1 + 2² / 38)^(40 / 2)"
