"""The sample ledger against metafor 4.8 and against slow numerical integration."""

import csv
import json

import pytest

from tests.paths import REFERENCE

METAFOR = json.loads((REFERENCE / "metafor.json").read_text())
with (REFERENCE / "studies.csv").open(encoding="utf-8") as file:
    STUDIES = list(csv.DictReader(file))
OF_MEANS = sorted({row["effect"] for row in STUDIES})


def column(effect, name, tolerance):
    values = [float(row[name]) for row in STUDIES if row["effect"] == effect]
    return pytest.approx(values, abs=tolerance)


@pytest.mark.parametrize("effect", OF_MEANS)
def test_each_result(sample, effect):
    results = [sample.show(listed.id) for listed in sample.list(effect).results]
    for name in ("none", "aic", "aicc", "bic"):
        assert [getattr(r.log_lr, name) for r in results] == column(effect, f"log_lr_{name}", 1e-6)
    for ours, theirs in (("d", "d"), ("g", "g"), ("variance", "var_g"), ("log_bf", "log_bf")):
        assert [getattr(result, ours) for result in results] == column(effect, theirs, 1e-6)


@pytest.mark.parametrize("effect", OF_MEANS)
def test_each_step(sample, effect):
    steps = sample.report(effect).steps
    expected = [(row["study"], row["reading"]) for row in STUDIES if row["effect"] == effect]
    assert [(step.study, step.reading) for step in steps] == expected
    assert [s.cumulative_log_lr for s in steps] == column(effect, "cumulative_log_lr", 1e-6)
    assert [s.cumulative_log_bf for s in steps] == column(effect, "cumulative_log_bf", 1e-3)
    adjusted = [step.cumulative_log_bf_adjusted for step in steps]
    assert adjusted == column(effect, "cumulative_log_bf_adjusted", 0.02)


@pytest.mark.parametrize("effect", OF_MEANS)
def test_failure_to_replicate_half_an_sd(sample, effect):
    studies = sample.replicate(effect, prior_d=0.5).studies
    assert [s.log_lr for s in studies] == column(effect, "log_lr_failure_at_d_half", 1e-6)


@pytest.mark.parametrize("effect", [name for name in METAFOR if name != "metafor"])
def test_pooling(sample, effect):
    expected = METAFOR[effect]
    [brief] = [report for report in sample.report().effects if report.effect == effect]
    full = sample.report(effect)
    for pooled in (brief.pooled, full.pooled):
        found = vars(pooled) | {"ci_low": pooled.ci[0], "ci_high": pooled.ci[1]}
        assert {name: found[name] for name in expected["REML"]} == pytest.approx(
            expected["REML"], abs=1e-5
        )
    assert (brief.reading, brief.sentence, brief.steps) == (full.reading, full.sentence, None)
    for name, values in expected["cumulative"].items():
        found = [getattr(step, f"cumulative_{name}") for step in full.steps]
        assert found == pytest.approx(values, abs=1e-5)
