"""Arms that share a control. The expected values are those of the arms' scores put together."""

import math

import numpy as np
import pytest
from scipy import stats

CONTROL = {"n2": 40, "mean2": 5, "sd2": 1}
LOW, HIGH = ({"n1": 40, "mean1": mean, "sd1": 1} for mean in (5.4, 5.5))


def scores(n, mean, sd):
    return stats.zscore(np.arange(n), ddof=1) * sd + mean


def together(*means):
    both = np.concatenate([scores(40, mean, 1) for mean in means])
    return {"n1": len(both), "mean1": both.mean(), "sd1": both.std(ddof=1)}


def log_arms(ledger, by="sample", effect="e", **more):
    for name, arm in (("high", HIGH), ("low", LOW)):
        logged = ledger.log(effect, "Trial", **{by: name}, **arm, **CONTROL, **more)
    return logged


@pytest.mark.parametrize("by", ["sample", "outcome"])
def test_the_control_counts_once(ledger, by):
    logged = log_arms(ledger, by)
    report = ledger.report("e")
    assert (report.samples, report.participants, len(report.steps)) == (1, 120, 1)
    assert (report.pooled.estimate, report.pooled.se) == pytest.approx((0.4487, 0.1958), abs=5e-5)
    t = stats.ttest_ind_from_stats(5.45, together(5.4, 5.5)["sd1"], 80, 5, 1, 40).statistic
    aicc = 60 * math.log1p(t**2 / 118) + 2 * 120 / 117 - 3 * 120 / 116
    assert report.log_lr == ledger.combine("e").log_lr == pytest.approx(aicc)
    for remarks in (report.remarks, logged.remarks, ledger.meta("e").remarks):
        assert 'counted once: results 1 and 2 of "Trial"' in " ".join(remarks)


def test_every_command_sees_the_arms_as_one_group(ledger):
    log_arms(ledger, effect="arms", role="replication", reverse=True)
    ledger.log("one", "Trial", **together(5.4, 5.5), **CONTROL, role="replication", reverse=True)
    found = []
    for effect in ("arms", "one"):
        ledger.log(effect, "First", **HIGH, n2=30, mean2=4.6, sd2=1.2, role="original")
        ledger.effect(effect, smallest=0.3)
        priors = ({}, {"prior": 0.9}, {"prior_d": 0.9})
        found.append(
            [
                *(ledger.replicate(effect, **prior).studies[0].log_lr for prior in priors),
                *(ledger.meta(effect, raw=raw).pooled.se for raw in (False, True)),
                ledger.report(effect).smallest.log_lr,
                ledger.report(effect).log_bf,
            ]
        )
    assert found[0] == pytest.approx(found[1])


def test_only_the_arms_that_count_are_merged(ledger):
    log_arms(ledger)
    ledger.log("e", "Trial", sample="top", n1=40, mean1=6, sd1=1, **CONTROL, moderators={"dose": 3})
    assert ledger.report("e").participants == 160
    alone = ledger.report("e", where="dose=3")
    assert (alone.participants, alone.pooled.estimate) == (80, pytest.approx(0.99035, abs=1e-5))
    assert "Arms" not in " ".join(alone.remarks)
    ledger.retract(3, reason="a slip")
    assert ledger.report("e").pooled.estimate == pytest.approx(0.4487, abs=5e-5)
    assert ledger.report("e", as_of=1).participants == 80


def test_a_primary_outcome_leaves_the_other_arm_out(ledger):
    log_arms(ledger, "outcome")
    ledger.amend(1, primary=True, reason="as registered")
    assert ledger.report("e").participants == 80


@pytest.mark.parametrize("primary", [None, True])
def test_each_outcome_has_its_arms(ledger, primary):
    log_arms(ledger, outcome="mood", primary=primary)
    for sample, mean in (("high", 5.1), ("low", 5.2)):
        sleep = {"n1": 40, "mean1": mean, "sd1": 1, **CONTROL, "mean2": 4.9}
        ledger.log("e", "Trial", sample=sample, outcome="sleep", **sleep)
    sleep = ledger.calc(**together(5.1, 5.2), **CONTROL | {"mean2": 4.9})
    mood = ledger.calc(**together(5.4, 5.5), **CONTROL)
    report = ledger.report("e")
    assert (report.samples, report.participants) == (1, 120)
    ratios = [mood.log_lr.aicc] if primary else [mood.log_lr.aicc, sleep.log_lr.aicc]
    assert report.log_lr == pytest.approx(np.mean(ratios))


@pytest.mark.parametrize("by", ["sample", "outcome"])
def test_counts(ledger, by):
    for events in (20, 16):
        ledger.log("e", "Trial", **{by: f"a{events}"}, events1=events, n1=40, events2=10, n2=40)
    report = ledger.report("e")
    assert report.participants == 120
    assert report.pooled.estimate == pytest.approx(math.log(36 / 44 * 3))
    assert report.pooled.se**2 == pytest.approx(1 / 36 + 1 / 44 + 1 / 10 + 1 / 30)
    ledger.effect("e", counts_as="risk-ratio")
    assert ledger.report("e").pooled.estimate == pytest.approx(math.log(36 / 80 * 4))


def test_small_counts_of_two_outcomes_add_no_participants(ledger):
    for outcome, events in (("stroke", 3), ("death", 1)):
        logged = ledger.log("e", "Trial", outcome=outcome, events1=events, n1=50, events2=0, n2=50)
    assert logged.after.participants == 100
    assert "agree by chance" in " ".join(logged.remarks)
    other = ledger.log("e", "Other", events1=2, n1=50, events2=0, n2=50)
    assert "Different studies" not in " ".join(other.after.remarks)


def test_a_repeated_row_is_no_arm(ledger):
    for sample in "ab":
        logged = ledger.log("e", "Trial", sample=sample, **HIGH, **CONTROL)
    assert (logged.after.samples, logged.after.participants) == (1, 80)
    assert logged.after.pooled.estimate == pytest.approx(logged.g)
    assert "If one is a copy" in " ".join(logged.remarks)


def test_across_studies_it_is_pointed_out(ledger):
    ledger.log("e", "A", **HIGH, **CONTROL)
    assert "identical" not in " ".join(ledger.log("other", "C", **LOW, **CONTROL).remarks)
    logged = ledger.log("e", "B", **LOW, **CONTROL)
    assert logged.after.samples == 2
    for remarks in (logged.remarks, logged.after.remarks):
        assert 'independent: results 1 and 3 of "A" and "B"' in " ".join(remarks)


def test_one_treatment_against_two_controls(ledger):
    for name, mean in (("waiting", 5.5), ("usual", 5.4)):
        ledger.log("e", "Trial", sample=name, n1=40, mean1=5, sd1=1, n2=40, mean2=mean, sd2=1)
    report = ledger.report("e")
    assert (report.participants, report.pooled.estimate) == (120, pytest.approx(-0.4487, abs=5e-5))


def test_arms_predicted_to_move_apart_do_not_cancel(ledger):
    up = ledger.log("e", "Trial", sample="up", **HIGH, **CONTROL)
    ledger.log("e", "Trial", sample="down", **HIGH | {"mean1": 4.5}, **CONTROL, reverse=True)
    report = ledger.report("e")
    assert (report.participants, report.pooled.estimate) == (120, pytest.approx(up.g))


def test_pre_post_arms(ledger):
    rest = {"n2": 28, "mean_pre2": 10.5, "sd_pre2": 4.6, "mean_post2": 11, "r": 0.6}
    for mean in (14, 13):
        ledger.log(
            "e", "T", sample=f"a{mean}", n1=30, mean_pre1=10, sd_pre1=5, mean_post1=mean, **rest
        )
    one = ledger.calc(n1=60, mean_pre1=10, sd_pre1=5 * (58 / 59) ** 0.5, mean_post1=13.5, **rest)
    report = ledger.report("e")
    assert (report.participants, report.pooled.estimate) == (88, pytest.approx(one.g))
