"""`plan`: its sizes, its promises against what the ledger then does, and the e-value."""

import math
import re

import numpy as np
import pytest
from scipy import stats

from evidence import InputError, Ledger
from evidence.forms.batch import prepare

T = {"stat": "t(99) = 3", "design": "one-sample"}


def test_the_planned_n_keeps_its_promise_in_the_ledgers_own_ratio():
    plan = Ledger().plan(d=0.5, ratio=8, probability=0.9)
    assert Ledger().plan(d=0.5, ratio=8, n=plan.n - 1).measures[0].if_effect.strong < 0.9
    scores = np.random.default_rng(8).normal([[[0.5]], [[0]]], size=(2, 4000, plan.n))
    columns = {}
    for group, each in zip("12", scores, strict=True):
        columns[f"n{group}"] = [plan.n] * 4000
        columns |= {f"mean{group}": each.mean(axis=1), f"sd{group}": each.std(axis=1, ddof=1)}
    log_lr = prepare(columns, 4000, spare_fields=False, named=False).stored["log_lr_aicc"]
    assert np.mean(np.array(log_lr) >= math.log(8)) == pytest.approx(0.9, abs=0.015)


def test_a_stated_size_needs_no_ledger(run, tmp_path):
    found = run.json("plan --r 0.3")
    assert (found["design"], found["size"]) == ("correlation", pytest.approx(0.3))
    assert found["measures"][0]["n_if_no_effect"] is None
    assert not list(tmp_path.iterdir())


def test_a_d_becomes_a_dz_only_through_a_stated_correlation(ledger):
    assert ledger.plan(d=0.4, design="within", r=0.875).n == ledger.plan(dz=0.8).n
    assert ledger.plan(d=-0.8, design="one-sample").n == ledger.plan(dz=0.8).n
    with pytest.raises(InputError, match="No correlation is assumed"):
        ledger.plan(d=0.4, design="within")


@pytest.mark.parametrize(
    ("options", "named"),
    [
        ("", "--d"),
        ("--d 0", "--d"),
        ("--d 0.4 --r 0.2", "--r"),
        ("--r 0.3 --design between", "--design"),
        ("--d 0.4 --design mixed", "--design"),
        ("--d 0.4 --ratio 0.5", "--ratio"),
        ("--d 0.4 --probability 80", "--probability"),
        ("--d 0.4 --n 2", "--n"),
        ("--d 0.4 --lab X", "effect"),
    ],
)
def test_bad_options_are_named(run, options, named):
    assert named in run.error(f"plan {options}")


@pytest.mark.parametrize(
    "options",
    ["--d 1e-9", "--d 20", "--r -0.99 --ratio 1e12", "--dz 0.2 --n 5", "--r 0.01 --n 10000000"],
)
def test_extreme_plans_read_cleanly(run, options):
    assert not re.search(r"\b(nan|inf|None)\b", run(f"plan {options}"))


def test_the_size_is_the_stated_then_the_smallest_then_the_pooled(sample):
    sample.effect("typeface", smallest="")
    pooled = sample.plan("typeface")
    assert (pooled.source, pooled.size) == ("pooled", sample.report("typeface").pooled.estimate)
    sample.effect("typeface", smallest=4)
    assert sample.plan("typeface").size == pytest.approx(1.094114)
    assert sample.plan("typeface", d=0.3).size == 0.3


@pytest.mark.parametrize(
    "fields",
    [
        T,
        {"r": 0.3, "n": 60},
        {"events1": 20, "n1": 50, "events2": 10, "n2": 50},
        {"estimate": 5, "se": 2},
        {"lr": 3},
    ],
    ids=str,
)
def test_every_kind_of_effect_can_be_planned(ledger, run, fields):
    ledger.log("e", study="A", role="original", **fields)
    ledger.effect("e", smallest_d=0.4, unit=10)
    plan = ledger.plan("e")
    assert plan.size == pytest.approx(0.4 / math.sqrt(4.16) if "r" in fields else 0.4)
    if "lr" not in fields:
        assert sum(plan.next_study.readings.values()) == pytest.approx(1, abs=1e-3)
        assert plan.failure.against == "originals"
    assert max(map(len, run("plan e").splitlines())) <= 80


def test_an_imprecise_original_cannot_be_refuted(sample, run):
    assert sample.plan("brain-image").failure.n_needed is None
    assert "too imprecise" in " ".join(run("plan brain-image").split())
    assert sample.plan("brain-image", ratio=3).failure.n_needed > 100


def test_the_e_value_of_a_size_set_in_advance(ledger, run):
    ledger.effect("e", new=True, smallest_d=0.3)
    assert ledger.plan("e").e_value.log_e is None
    ledger.log("e", study="A", **T)
    ledger.effect("e", description="Describing it later leaves the size as it was.")
    found = ledger.plan("e").e_value
    assert math.exp(found.log_e) == pytest.approx(37.9104, abs=5e-5)
    assert (found.set_in_advance, found.exact, found.set_in_entry) == (True, True, 1)
    assert "before any of the results" in " ".join(run("plan e").split())


def test_a_size_changed_later_covers_only_later_results(ledger, run):
    ledger.effect("e", new=True, smallest_d=0.5)
    ledger.log("e", study="Logged before", stat="t(49) = 2", design="one-sample")
    ledger.effect("e", smallest_d=0.3)
    ledger.log("e", study="Run before", date=1999, stat="t(49) = 1", design="one-sample")
    ledger.log("e", study="New", **T)
    found = ledger.plan("e").e_value
    assert (found.set_in_advance, found.samples, found.samples_since) == (False, 3, 1)
    assert math.exp(found.log_e_since) == pytest.approx(37.9104, abs=5e-5)
    t, df = np.array([2, 1, 3]), np.array([49, 49, 99])
    each = [stats.nct.pdf(t, df, d * np.sqrt(df + 1)) / stats.t.pdf(t, df) for d in (0.3, -0.3)]
    assert math.exp(found.log_e) == pytest.approx(np.prod(each, axis=1).mean())
    assert "after 2 samples" in " ".join(run("plan e").split())


def test_a_sample_seen_at_an_interim_analysis_is_not_new(ledger):
    ledger.log("e", study="A", outcome="interim", stat="t(49) = 2", design="one-sample")
    ledger.effect("e", smallest_d=0.3)
    ledger.log("e", study="A", outcome="final", primary=True, **T)
    found = ledger.plan("e").e_value
    assert (found.samples, found.samples_since, found.set_in_advance) == (1, 0, False)


def test_the_e_value_of_a_raw_size_has_mean_one_in_tiny_studies(ledger):
    # Scores with this sum of squares about zero lie on a sphere, and sqrt(5) x mean = 4u.
    u, weights = np.polynomial.legendre.leggauss(6)
    values = []
    for at, share in enumerate(u):
        mean, sd = 4 * share / math.sqrt(5), 4 * math.sqrt((1 - share**2) / 4)
        ledger.log(f"e{at}", study=f"S{at}", n=5, mean=mean, sd=sd)
        ledger.effect(f"e{at}", smallest=1)
        values.append(math.exp(ledger.plan(f"e{at}").e_value.log_e))
    assert np.sum(weights * 0.75 * (1 - u**2) * values) == pytest.approx(1, abs=1e-4)
