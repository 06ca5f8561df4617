"""`plan` on stopping or going on, and with unequal groups."""

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from evidence import InputError


def run_sites(ledger, ts, **rule):
    ledger.register("e", study="P", sites=10, smallest_d=0.4, **rule)
    for at, t in enumerate(ts):
        ledger.log("e", study=f"P: s{at}", stat=f"t(98) = {t}", design="between")
    [found] = ledger.plan("e").advice.stopping
    return found


def ratios(ts):
    """For +0.4 and -0.4 against zero, with 50 in each group."""
    return [np.prod(stats.nct.pdf(ts, 98, ncp) / stats.t.pdf(ts, 98)) for ncp in (2, -2)]


def test_a_rule_is_met_at_its_first_crossing_whatever_follows(ledger):
    ledger.log("e", study="Other", stat="t(98) = 5", design="between")
    ts = [1.8, 2.3, -0.5]
    rule = run_sites(ledger, ts, stop_for=20, stop_against=10)
    assert (rule.met, rule.step, rule.at_study, rule.steps, rule.n) == ("for", 2, "P: s1", 3, 300)
    assert np.exp(rule.log_when_met) == pytest.approx(np.mean(ratios(ts[:2])))
    assert np.exp(rule.log_for) == pytest.approx(np.mean(ratios(ts)))
    assert (rule.error_for, rule.error_against, rule.exact, rule.void) == (0.05, 0.1, True, None)
    assert ledger.plan("e", as_of=3).advice.stopping[0].sentence.startswith("Go on")


def test_stopping_against_needs_both_signs_to_lose(ledger):
    ts = [0.6, 0.2]
    rule = run_sites(ledger, ts, stop_against=10)
    assert (rule.met, rule.step) == ("against", 2)
    assert np.exp(rule.log_against) == pytest.approx(1 / max(ratios(ts)))


@pytest.mark.parametrize(("ts", "met"), [([], None), ([1.0], None), ([1.0, 1.1], "max-n")])
def test_the_largest_n(ledger, ts, met):
    assert run_sites(ledger, ts, stop_for=20, max_n=200).met == met


def test_a_rule_changed_after_results_claims_no_error_rate(ledger):
    run_sites(ledger, [2.2], stop_for=20)
    ledger.register("e", study="P", max_n=900, reason="more money")
    assert ledger.plan("e").advice.stopping[0].void is None
    ledger.register("e", study="P", stop_for=3, reason="impatient")
    text = " ".join(str(ledger.plan("e")).split())
    assert "no longer assured, because the rule was changed" in text
    assert "33.3%" not in text


def test_the_settling_study_is_the_reports(sample):
    report = next(r for r in sample.report().effects if r.settling_study and r.pooled.metric == "g")
    advice = sample.plan(report.effect).advice
    assert (advice.evidence, advice.settled) == (report.sentence, False)
    assert advice.settling_study.participants == report.settling_study.participants
    unequal = sample.plan(report.effect, allocation="1:3").advice.settling_study
    n1, n2 = unequal.participants / 4, unequal.participants * 3 / 4
    assert 0.85 < (1 / n1 + 1 / n2) / report.settling_study.se**2 < 1.01


def test_the_study_that_settles_an_inconclusive_reading_does_so_in_the_forecast(ledger):
    ledger.log("e", study="A", stat="t(58) = 1.5", design="between", preregistered=True)
    advice = ledger.plan("e").advice
    assert (advice.reading, advice.settling_study.enough) == ("inconclusive", True)
    readings = ledger.plan("e", n=advice.settling_study.participants // 2).next_study.readings
    settled = sum(readings[name] for name in ("effect", "opposite effect", "no effect"))
    assert settled == pytest.approx(0.8, abs=0.05)


def test_unequal_groups(ledger):
    plan = ledger.plan(d=0.4, allocation="2:1", correction="aic")

    def power(n):  # With AIC, ln LR = N/2 ln(1 + t²/df) - 1.
        df = 3 * n - 2
        critical = np.sqrt(df * np.expm1((np.log(10) + 1) * 2 / (3 * n)))
        return stats.nct.sf(critical, df, 0.4 * np.sqrt(2 * n / 3))

    assert power(plan.n_needed - 1) < 0.8 <= power(plan.n_needed)
    assert f"{plan.n} in one group and {2 * plan.n} in the other" in plan.sentence
    with pytest.raises(InputError, match="`allocation` is for two groups"):
        ledger.plan(dz=0.4, allocation=2)


@pytest.mark.parametrize("order", [1, -1])
def test_sites_that_come_together_are_one_look(ledger, order):
    analysis = {"model2": "y ~ x", "contrast": "1 - 0"}
    ledger.register("e", study="P", sites=10, smallest_d=0.4, stop_for=20, **analysis)
    noise = stats.norm.ppf((np.arange(50) + 0.5) / 50)
    sites = [
        (name, pd.DataFrame({"x": [0] * 50 + [1] * 50, "y": [*noise, *noise + d]}))
        for name, d in {"A": 0.8, "B": -0.3}.items()
    ]
    ts = [stats.ttest_ind(rows.y[50:], rows.y[:50]).statistic for _, rows in sites]
    assert np.mean(ratios(ts[:1])) > 20 > np.mean(ratios(ts))
    ledger.log("e", study="P", data=dict(sites[::order]))
    [rule] = ledger.plan("e").advice.stopping
    assert rule.met is None
    assert np.exp(rule.log_for) == pytest.approx(np.mean(ratios(ts)))


def test_advice_needs_no_size_to_plan_for(ledger):
    ledger.register("e", study="P", sites=10, smallest=15, stop_for=20)
    plan = ledger.plan("e")
    assert (plan.size, plan.n_needed, plan.measures) == (None, None, ())
    assert "Go on with “P”" in str(plan)
    assert "has no effect size yet" in plan.sentence


def test_a_hazard_ratio_is_not_planned_for_as_two_means(ledger):
    ledger.log("e", study="A", estimate=0.8, ci_low=0.6, ci_high=1.07, metric="hazard-ratio")
    plan = ledger.plan("e")
    assert (plan.advice.reading, plan.n_needed) == (ledger.report("e").reading, None)
    assert "hazard ratio" in plan.sentence
    stated = ledger.plan("e", d=0.4)
    assert (stated.n_needed, stated.next_study) == (ledger.plan(d=0.4).n_needed, None)
