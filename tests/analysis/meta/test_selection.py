"""`meta` on selective reporting. The selection model's values are from metafor's `selmodel`."""

import math

import pytest


@pytest.mark.parametrize(
    ("effect", "estimate", "se", "weight"),
    [("males", 0.129879, 0.089836, 0.389117), ("females", -0.048179, 0.042493, 0.046791)],
)
def test_the_selection_model(sample, run, effect, estimate, se, weight):
    found = run.json(f"meta red-attraction-{effect}")["selection"]
    assert [found[n] for n in ("estimate", "se", "weight")] == pytest.approx(
        [estimate, se, weight], abs=1e-4
    )
    assert found["log_lr"] == pytest.approx(found["lrt"] / 2 - 1)
    assert found["lrt_p"] == pytest.approx(math.erfc(math.sqrt(found["lrt"] / 2)))


def test_the_accounts_and_the_unselected_samples(sample, run):
    meta = sample.meta("red-attraction-males")
    assert meta.adjusted == sample.report("red-attraction-males").adjusted
    weights = [account.weight for account in meta.accounts]
    assert (len(weights), sum(weights)) == (10, pytest.approx(1))
    assert math.log(sum(weights[1:]) / weights[0]) == pytest.approx(1.101, abs=0.02)
    alone = sample.report("red-attraction-males", where="preregistered=yes")
    assert (meta.unselected.pooled, meta.unselected.log_bf) == (alone.pooled, alone.log_bf)
    assert "Unselected samples alone" in run("meta red-attraction-males")


def test_a_selection_model_that_cannot_be_fitted_says_why(ledger, run):
    for at, estimate in enumerate((0.5, 0.6, 0.7)):
        ledger.log("e", f"s{at}", estimate=estimate, se=0.2, metric="g", preregistered=True)
    found = run.json("meta e")
    assert (found["selection"]["problem"], found["selection"]["estimate"]) == (
        "all-significant",
        None,
    )
    assert found["accounts"] == []
    assert "every sample is significant" in run("meta e")


def test_a_significant_test_is_never_too_few_to_tell(ledger):
    for at, se in enumerate((0.05, 0.1, 0.15, 0.2, 0.3)):
        ledger.log("e", f"s{at}", estimate=2.2 * se + 0.01 * (at % 2), se=se, metric="g")
    small = ledger.meta("e").small_studies
    assert small.egger.p < 0.01
    assert small.conclusion.startswith("Smaller studies report higher estimates")
    assert "only 5 samples" in small.conclusion
