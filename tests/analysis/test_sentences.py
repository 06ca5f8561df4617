"""Sentences say what the numbers rest on."""

import math

import pandas as pd
import pytest

from evidence import Ledger

SCORES = pd.DataFrame(
    {"y": [1, 3, 2, 5, 4, 7, 6, 9, 8, 12], "a": range(10), "b": [0, 1] * 5, "g": list("xy" * 5)}
)
RIVALS = {
    "equal k": {"sse1": 1514.3, "sse2": 1300, "k1": 3, "k2": 3, "n": 40},
    "the larger model fits worse": {"sse1": 470, "sse2": 574, "k1": 4, "k2": 5, "n": 40},
    "not nested": {"data": SCORES, "model1": "y ~ b", "model2": "y ~ poly(a, 2)"},
}


@pytest.mark.parametrize("fields", RIVALS.values(), ids=RIVALS)
def test_rival_models_are_never_an_effect_and_none(ledger, run, fields):
    logged = ledger.log("e", "s", **fields)
    winner = "model 2" if logged.log_lr.aicc > 0 else "model 1"
    assert (logged.after.rivals, logged.after.log_lr) == (1, logged.log_lr.aicc)
    for line in ("report e", "combine e", "show 1"):
        text = " ".join(run(line).split())
        assert f": 1 for {winner}" in text
        assert "for an effect" not in text
        assert "for no effect" not in text
    assert f"{winner} *" in run("report")


def test_only_rivals_that_are_in_the_product_count(ledger):
    ledger.log("e", "nested", sse1=574.2, sse2=470.1, k1=4, k2=5, n=40)
    ledger.log("e", "published", lr=2)
    ledger.log("e", "rival", lab="B", **RIVALS["equal k"])
    assert ledger.report("e").rivals == 1
    nested = ledger.report("e", where="lab!=B")
    assert nested.rivals == 0
    assert "29.5 : 1 for an effect" in nested.sentence


def test_a_reading_from_some_of_the_samples_says_so(ledger):
    ledger.log("e", "signed", stat="t(398) = 0.1", design="between")
    for study in "ab":
        ledger.log("e", study, stat="F(1, 38) = 12", design="between")
    report = ledger.report("e")
    assert report.reading == "no effect"
    assert "from 1 of 3 samples" in report.sentence
    assert "from 1 of 3 samples" in ledger.meta("e").sentence
    assert "It includes 2 samples left out of the pool" in report.remarks[0]
    assert report.remarks[0] in ledger.combine("e").remark


def test_a_prior_is_named_on_the_scale_of_the_estimate_beside_it(ledger):
    ledger.log("e", "first", estimate=math.log(2), se=0.25, metric="log-odds", role="original")
    ledger.log("e", "again", events1=30, n1=100, events2=28, n2=100)
    assert "original found odds ratio = 2" in ledger.replicate("e").sentence


def test_the_one_sided_bayes_factor_follows_the_original(ledger):
    for effect, sign in (("up", ""), ("down", "-")):
        ledger.log(effect, "o", stat=f"t(28) = {sign}2.6", design="between", role="original")
        ledger.log(effect, "r", stat=f"t(98) = {sign}1.1", design="between")
        # BayesFactor: meta.ttestBF(c(2.6, 1.1), c(15, 50), c(15, 50), nullInterval = c(0, Inf))
        found = ledger.replicate(effect).measures.log_bf_common_one_sided
        assert found == pytest.approx(1.054867, abs=1e-3)


@pytest.mark.parametrize(
    "fields",
    [
        {"means": [20, 24], "sds": [3, 3], "ns": 20, "model2": "a, b"},
        {"data": SCORES, "model2": "y ~ g"},
        {"anova": "source,df,SS\ncue,1,14.4\nerror,38,507.9\n", "model2": "cue"},
    ],
    ids=["means", "data", "anova"],
)
def test_assumptions_are_plain_words(fields):
    assumed = " ".join(Ledger.calc(**fields).assumptions)
    assert "give its sign" in assumed
    assert "`" not in assumed


def test_without_the_originals_leaves_none_of_their_participants(ledger):
    ledger.log("e", "first", r=0.5, n=40, role="original", primary=True)
    ledger.log("e", "first", r=0.4, n=40, outcome="second measure")
    ledger.log("e", "again", r=0.1, n=90)
    variant = ledger.meta("e").sensitivity[1]
    assert (variant.name, variant.samples) == ("without the originals", 1)
    assert variant.pooled.estimate == pytest.approx(math.atanh(0.1))
