"""The further measures of `replicate`, and the scoreboard."""

import csv
import math

import numpy as np
import pytest
from scipy import stats

from evidence import InputError
from tests.paths import real


def log_pair(ledger, effect, original, replication):
    for role, (estimate, se) in {"original": original, "replication": replication}.items():
        ledger.log(
            effect, study=f"{effect} {role}", role=role, estimate=estimate, se=se, metric="g"
        )


def test_normal_measures(ledger):
    log_pair(ledger, "e", (0.2, 0.05), (0.15, 0.04))
    found = ledger.replicate("e").measures
    assert math.exp(found.log_bf_replication) == pytest.approx(521.07, abs=0.005)
    assert found.prediction_low == pytest.approx(0.2 - 1.959964 * math.hypot(0.05, 0.04))
    assert found.p_orig == pytest.approx(2 * stats.norm.sf(0.05 / math.hypot(0.05, 0.04)))
    assert found.shrinkage == pytest.approx(0.25)
    assert found.log_bf_replication_from_t is None
    power = stats.norm.sf([1.959964 - way * found.detectable_size / 0.05 for way in (1, -1)])
    assert power.sum() == pytest.approx(1 / 3)


def test_measures_from_t(run):
    run('log e --study A --role original --stat "t(20) = 2.10" --design between')
    run('log e --study B --stat "t(53) = 3.06" --design between --n1 27 --n2 28')
    found = run.json("replicate e")["measures"]
    assert math.exp(found["log_bf_replication_from_t"]) == pytest.approx(40.727, abs=5e-4)
    text = " ".join(run("replicate e").split())
    assert "The effect is replicated" in text
    assert "40.7 : 1 for the original" in text


@pytest.mark.parametrize("sign", [1, -1])
def test_small_telescopes_uses_the_noncentral_t_and_the_originals_sign(ledger, sign):
    ledger.log("e", study="A", role="original", stat=f"t(38) = {sign * 2.3}", design="between")
    ledger.log("e", study="B", stat=f"t(98) = {sign * 0.5}", design="between")
    found = ledger.replicate("e").measures
    assert found.detectable_size == pytest.approx(sign * 0.49589, abs=3e-5)
    assert found.small_telescopes_p == pytest.approx(stats.nct.cdf(0.5, 98, 0.49589 * 5), abs=1e-5)


OUTCOMES = {
    "replicated": ((0.5, 0.15), (0.45, 0.1)),
    "larger": ((0.3, 0.1), (0.9, 0.1)),
    "inconclusive": ((0.5, 0.2), (0.3, 0.4)),
    "not found": ((0.45, 0.22), (0.02, 0.05)),
    "failed": ((-0.8, 0.15), (0.05, 0.1)),
}


def test_the_scoreboard_agrees_with_each_effect_alone(sample, run):
    for outcome, pair in OUTCOMES.items():
        log_pair(sample, outcome, *pair)
    log_pair(sample, "nil", (0, 0.1), (0, 0.1))
    sample.log("lonely", study="L", role="original", r=0.3, n=50)
    board = sample.replicate()
    scored = {each.effect: each for each in board.effects}
    assert {name: scored[name].outcome for name in OUTCOMES} == {name: name for name in OUTCOMES}
    assert scored["nil"].shrinkage is None
    assert board.without_replication == ("lonely",)
    assert "typeface" in board.without_original
    for name, each in scored.items():
        alone = sample.replicate(name)
        assert each.log_lr_both_errors == pytest.approx(alone.overall.log_lr_both_errors)
        assert vars(each) == pytest.approx(
            {key: getattr(alone.measures, key) for key in vars(each)}
        )
        assert max(map(len, run("replicate", name).splitlines())) <= 80
    assert len(run.json("replicate")["effects"]) == len(board.to_frame()) == len(scored)
    assert max(map(len, run("replicate").splitlines())) <= 80


def test_a_sample_is_not_its_own_replication_but_may_serve_two_effects(ledger):
    ledger.log("a", study="First", sample="pool", role="original", r=0.4, n=50)
    ledger.log("a", study="Reanalysis", sample="pool", r=0.38, n=50)
    ledger.log("b", study="Old", role="original", r=0.4, n=60)
    ledger.log("b", study="First", sample="pool", r=0.1, n=50)
    board = ledger.replicate()
    assert [each.effect for each in board.effects] == ["b"]
    assert [item.study for item in board.left_out] == ["Reanalysis"]


def test_filters_choose_the_replications_only(sample):
    [found] = (
        e for e in sample.replicate(where="medium=Online").effects if e.effect == "brain-image"
    )
    assert found.originals == 2
    assert found.replications == len(sample.list("brain-image", where="medium=Online").results) < 10


def test_a_scoreboard_with_nothing_to_score(ledger, run):
    ledger.init()
    assert "No effect has both" in run("replicate")
    with pytest.raises(InputError, match="Name the effect"):
        ledger.replicate(prior_d=0.3)


def test_the_replication_projects(ledger):
    ledger.import_(real("replication-pairs.csv"))
    board = ledger.replicate()
    pairs = list(csv.DictReader(real("replication-pairs.csv").read_text().splitlines()))
    yo, yr, so, sr = (
        np.array([float(pair[name]) for pair in pairs])
        for name in ("fiso", "fisr", "se_fiso", "se_fisr")
    )
    assert len(board.effects) == sum(board.outcomes.values()) == 94
    assert board.median_shrinkage == pytest.approx(np.median(1 - yr / yo), abs=1e-6)
    within = np.abs(yo - yr) < 1.959964 * np.hypot(so, sr)
    assert sum(each.within_prediction for each in board.effects) == within.sum()
