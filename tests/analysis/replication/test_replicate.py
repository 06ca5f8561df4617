"""Failure to replicate, against each kind of prior."""

import math

import numpy as np
import pytest
from scipy import optimize, stats

from evidence import EvidenceError
from tests.paths import real

approx = pytest.approx


def g(estimate, se, **fields):
    return {"estimate": estimate, "se": se, "metric": "g", **fields}


@pytest.mark.parametrize("delta", [-2, 0.1, 0.8, 30])
def test_a_standardised_prior_against_direct_maximisation(ledger, delta):
    scores = np.random.default_rng(5).normal(1, 2, 25)
    ledger.log("e", study="s", n=25, mean=scores.mean(), sd=scores.std(ddof=1))

    def best(d):
        def deviance(log_sd):
            return -stats.norm.logpdf(scores, d * math.exp(log_sd), math.exp(log_sd)).sum()

        return -optimize.minimize_scalar(deviance, tol=1e-12).fun

    free = stats.norm.logpdf(scores, scores.mean(), scores.std()).sum()
    [study] = ledger.replicate("e", prior_d=delta, correction="aic").studies
    assert (study.log_lr, study.log_lr_prior_vs_null) == approx(
        (free - best(delta) - 1, best(delta) - best(0))
    )


def test_a_larger_effect_is_never_a_failure(ledger):
    for name, estimate in (("larger", 1.5), ("opposite", -0.5), ("smaller", 0.05)):
        ledger.log(name, study=name, **g(estimate, 0.1))
        found = ledger.replicate(name, prior_d=0.5)
        assert found.overall.log_lr == approx((estimate - 0.5) ** 2 / 0.02 - 1)
        assert found.studies[0].direction == found.overall.direction == name
        assert (found.overall.verdict == "failure") == (name != "larger")


def test_against_the_originals_the_conclusion_allows_for_both_errors(ledger):
    ledger.log("e", study="original 1", role="original", **g(0.5, 0.3))
    ledger.log("e", study="original 2", role="original", **g(0.7, 0.3))
    ledger.log("e", study="reanalysis", sample="original 1", **g(0.6, 0.3))
    ledger.log("e", study="replication 1", **g(0.3, 0.1))
    ledger.log("e", study="replication 2", **g(0.4, 0.1))
    found = ledger.replicate("e")
    assert (found.prior.estimate, found.prior.se**2) == approx((0.6, 0.045))
    assert [study.study for study in found.studies] == ["replication 1", "replication 2"]
    assert [item.study for item in found.left_out] == ["reanalysis"]
    assert found.studies[0].log_lr_both_errors == approx(0.09 / (2 * 0.055) - 1)
    overall = found.overall
    assert overall.log_lr == approx(0.25**2 / 0.01 - 1)
    assert overall.log_lr_both_errors == approx(0.25**2 / 0.1 - 1)
    assert overall.log_lr_prior_vs_null == approx((0.09 - 0.09 + 0.16 - 0.04) / 0.02)
    assert overall.verdict == "no clear difference"

    named = ledger.replicate("e", against="original 2", where="role!=original")
    assert (named.prior.estimate, named.prior.studies) == (approx(0.7), ("original 2",))
    assert named.overall.samples == 3


def test_a_correlation_takes_its_prior_as_r(ledger):
    ledger.log("e", study="s", r=0.1, n=103)
    expected = (math.atanh(0.1) - math.atanh(0.6)) ** 2 * 100 / 2 - 1
    assert ledger.replicate("e", prior=0.6, correction="aic").overall.log_lr == approx(expected)
    assert ledger.replicate("e", prior_d=1.5, correction="aic").overall.log_lr == approx(expected)


def test_a_raw_prior_leaves_out_what_has_no_units(ledger):
    ledger.log("e", study="means", n1=20, mean1=21.2, sd1=3.655925, n2=20, mean2=20, sd2=3.655925)
    ledger.log("e", study="test", stat="t(38) = 1", design="between")
    found = ledger.replicate("e", prior=4)
    assert math.exp(found.overall.log_lr) == approx(5.4727, abs=1e-4)
    assert [(item.study, item.reason) for item in found.left_out] == [
        ("test", "has no difference in raw units")
    ]


@pytest.mark.parametrize(
    ("effect", "options", "message"),
    [
        ("typeface", {}, "no original"),
        ("typeface", {"prior": 4, "prior_d": 1}, "only one"),
        ("typeface", {"prior": 0}, "`prior`"),
        ("typeface", {"prior_d": "nan"}, "`prior_d`"),
        ("typeface", {"against": "Moran et al. 1997"}, "has no result"),
        ("typeface", {"against": "Moran et al 1997"}, "Did you mean"),
        ("conscientiousness-adherence", {"prior": 2}, "between -1 and 1"),
    ],
)
def test_a_prior_that_cannot_be_used(sample, effect, options, message):
    with pytest.raises(EvidenceError, match=message):
        sample.replicate(effect, **options)


def _estimate(ledger, study, d, se, **fields):
    ledger.log("e", study=study, estimate=d, se=se, metric="g", **fields)


@pytest.mark.parametrize(
    ("d", "se", "outcome", "opening"),
    [
        (
            -0.4,
            0.1,
            "failed",
            "This is a failure to replicate the original size: the new effect has the opposite",
        ),
        (1.5, 0.1, "larger", "The effect is larger than the original size"),
        (0.0, 0.05, "not found", "The original effect was not found."),
        (0.45, 0.1, "replicated", "The effect is replicated."),
        (0.2, 0.3, "inconclusive", "Whether the effect replicates is still open."),
    ],
)
def test_the_sentence_leads_with_the_outcome_and_says_whose_each_size_is(
    ledger, d, se, outcome, opening
):
    _estimate(ledger, "first", 0.5, 0.25, role="original")
    _estimate(ledger, "again", d, se)
    found = ledger.replicate("e")
    assert (found.outcome, found.sentence[: len(opening)]) == (outcome, opening)
    assert f"The replication found g = {d:.2f} [" in found.sentence
    assert "where the original found g = 0.50." in found.sentence


def test_facial_feedback_was_not_found_and_no_overall_ratio_says_otherwise(run):
    run("import", real("facial-feedback.csv"))
    run("log facial-feedback --study Strack --role original --design between --stat t(62)=1.85")
    text = run("replicate facial-feedback")
    assert "The original effect was not found. The 17 replications found g = 0.01" in text
    [overall] = [line for line in text.splitlines() if line.startswith("Overall")]
    assert overall.count(":") == 1
    assert "not shown" not in text
