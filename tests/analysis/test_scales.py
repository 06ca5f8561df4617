"""The scale on which an effect is pooled is the one that keeps most of its samples."""

import math
from itertools import permutations

import pytest

METRICS = ("g", "dz", "z", "log-odds", "log-ratio", "raw")
JOIN_AS_G = {"g", "z", "log-odds"}


def add(ledger, metric, count, estimate=0.4, effect="e", **fields):
    for at in range(count):
        study = f"{effect} {metric} {at}"
        ledger.log(effect, study=study, estimate=estimate, se=0.1, metric=metric, **fields)


@pytest.mark.parametrize(("many", "few"), list(permutations(METRICS, 2)))
def test_one_result_never_evicts_three(ledger, many, few):
    add(ledger, few, 1, estimate=-2)
    add(ledger, many, 3)
    report = ledger.report("e")
    if {many, few} <= JOIN_AS_G:
        assert (report.pooled.metric, report.pooled.samples, report.left_out) == ("g", 4, ())
        return
    assert (report.pooled.metric, report.pooled.samples) == (many, 3)
    assert (report.pooled.estimate, report.pooled.se) == pytest.approx((0.4, 0.1 / math.sqrt(3)))
    assert [(each.study, each.from_) for each in report.left_out] == [(f"e {few} 0", "pool")]
    basis = "from 3 of 4 samples, on the scale that keeps the most"
    assert basis in ledger.meta("e").sentence
    assert basis in report.sentence or many in ("raw", "log-ratio")  # These rest on the product.


def test_samples_are_counted_and_not_results(ledger):
    for outcome in "abc":
        ledger.log("e", study="one", outcome=outcome, estimate=0.1, se=0.1, metric="g")
    add(ledger, "dz", 2)
    assert ledger.report("e").pooled.metric == "dz"


def test_metrics_that_convert_count_together(ledger):
    for metric, count in {"z": 2, "log-odds": 2, "dz": 3}.items():
        add(ledger, metric, count)
    pooled = ledger.report("e").pooled
    assert (pooled.metric, pooled.samples) == ("g", 4)


def test_a_tie_goes_to_g(ledger):
    add(ledger, "dz", 2)
    add(ledger, "g", 2)
    assert ledger.report("e").pooled.metric == "g"


def test_each_effect_has_its_own_scale(ledger):
    for effect, counts in {"a": (2, 1), "b": (1, 2), "c": (0, 1)}.items():
        add(ledger, "g", counts[0], effect=effect)
        add(ledger, "raw", counts[1], effect=effect)
    assert [each.pooled.metric for each in ledger.report().effects] == ["g", "raw", "raw"]


def test_only_the_results_in_scope_choose_the_scale(ledger):
    add(ledger, "g", 1, lab="Oslo", date=2001)
    entry = ledger.report("e").provenance.entry
    add(ledger, "dz", 2, estimate=0.9, date=2002)
    assert ledger.report("e", as_of=entry).pooled.metric == "g"
    assert ledger.report("e", where="lab=Oslo").pooled.metric == "g"
    # The steps of one report share its scale.
    steps = ledger.report("e").steps
    assert [step.cumulative_estimate for step in steps] == pytest.approx([None, 0.9, 0.9])


def test_replications_are_tested_on_a_scale_that_their_original_has(ledger):
    ledger.log("e", study="first", estimate=0.8, se=0.1, metric="g", role="original")
    add(ledger, "g", 1)
    add(ledger, "dz", 3)
    found = ledger.replicate("e")
    assert (found.prior.metric, found.overall.samples) == ("g", 1)
