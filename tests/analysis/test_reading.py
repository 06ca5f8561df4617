"""Each row of the reading rule through the ledger: its numbers, its sentence and its manuscript.

The expected numbers come from a plain grid, and agree to 0.02 in logs and 0.003 in sizes.
"""

import math

import numpy as np
import pandas as pd
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from evidence import Ledger
from evidence.report.blocks import Prose
from evidence.report.documents import apa

OPPOSED = [(0.9, 0.055), (-0.9, 0.055)]
ONE_OF_THREE = [(1, 0.0225), (0.05, 0.02), (0.075, 0.02)]
LAB = [(0.55, 0.05), (0.4, 0.05)]


def holding(ledger, exposed=(), unselected=(), metric="g", effect="e", **fields):
    rows = [(*row, False) for row in exposed] + [(*row, True) for row in unselected]
    table = pd.DataFrame(rows, columns=["estimate", "variance", "preregistered"])
    studies = [f"{effect} {at}" for at in range(len(rows))]
    ledger.import_(table.assign(effect=effect, study=studies, metric=metric, **fields))
    return ledger.report(effect)


def manuscript(ledger):
    blocks = apa.paragraphs(ledger.report("e"), ledger.list("e").results)
    return ["".join(block.spans) for block in blocks if isinstance(block, Prose)]


def assert_numbers(report, logs, sizes, reading):
    found = report.adjusted
    assert (found.log_bf, found.log_bf_face, found.log_bf_bias) == pytest.approx(logs, abs=0.02)
    assert (found.estimate, *found.ci) == pytest.approx(sizes, abs=0.003)
    assert report.reading == report.steps[-1].reading == reading
    assert report.steps[-1].cumulative_log_bf_adjusted == found.log_bf


@pytest.mark.parametrize(
    ("exposed", "unselected", "logs", "sizes", "reading"),
    [
        ([(0.7, 0.05)], [], (1.546, 2.853, 0.625), (0.538, 0.013, 1.126), "effect"),
        ([(0.6, 0.05)] * 3, [], (1.179, 4.832, 1.807), (0.427, 0.053, 0.781), "effect"),
        ([(0.6, 0.08)], [(0.35, 0.01)], (2.972, 3.139, 1.046), (0.342, 0.084, 0.603), "effect"),
        ([], OPPOSED, (0.879, 0.879, 0), (0, -1.128, 1.128), "mixed"),
        ([], ONE_OF_THREE, (0.698, 0.698, 0), (0.304, -0.352, 0.899), "mixed"),
    ],
)
def test_small_cases(ledger, exposed, unselected, logs, sizes, reading):
    report = holding(ledger, exposed, unselected)
    assert_numbers(report, logs, sizes, reading)
    assert report.adjusted.exposed == len(exposed)


SAMPLE_EFFECTS = {
    "precognition": ((-0.469, 7.927, 2.047), (0.145, 0.018, 0.242), "unconfirmed"),
    "red-attraction-males": ((-0.594, 3.513, 1.101), (0.183, 0.014, 0.334), "unconfirmed"),
    "red-attraction-females": ((-4.165, -0.537, 9.623), (0.012, 0.001, 0.064), "no effect"),
    "conscientiousness-adherence": ((-0.916, 5.495, 2.934), (0.073, 0.004, 0.181), "unconfirmed"),
    "power-pose": ((3.008, 3.008, 0), (0.220, 0.094, 0.345), "effect"),
}


@pytest.mark.parametrize("effect", SAMPLE_EFFECTS)
def test_the_sample_effects(sample, effect):
    assert_numbers(sample.report(effect), *SAMPLE_EFFECTS[effect])


def test_every_scale_with_a_unit_gives_the_same_factors(ledger):
    for metric, unit in {"z": 0.5, "log-odds": math.pi / 3**0.5, "raw": 15}.items():
        report = holding(ledger, [(0.6 * unit, 0.05 * unit**2)] * 3, metric=metric, effect=metric)
        if metric == "raw":
            assert (report.adjusted, report.decided_by) == (None, "log_lr")
            ledger.effect("raw", unit=unit)
        found = ledger.report(metric).adjusted
        assert found.log_bf == pytest.approx(1.179, abs=0.02)
        assert found.estimate / unit == pytest.approx(0.427, abs=0.003)


def test_effects_with_and_without_sizes_keep_their_own_numbers(ledger):
    ledger.log("a", "unsigned", lr=20)
    holding(ledger, [(3.0, 1.0)], metric="raw", effect="b")
    ledger.effect("c", new=True)
    ledger.log("e", "first", lr=2, date=2000)
    holding(ledger, [(0.7, 0.05)], date=2001)
    ledger.log("e", "last", lr=2, date=2002)
    for steps in (False, True):
        *others, last = ledger.report(steps=steps).effects
        assert [report.adjusted for report in others] == [None] * 3
        assert last.adjusted.log_bf == pytest.approx(1.546, abs=0.02)
    running = [step.cumulative_log_bf_adjusted for step in last.steps]
    assert running == [None, last.adjusted.log_bf, last.adjusted.log_bf]


@settings(max_examples=8, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.lists(st.tuples(st.floats(0.01, 1.5), st.floats(0.005, 0.2)), min_size=2, max_size=6))
def test_sign_and_order_change_nothing_else(tmp_path_factory, rows):
    ledger = Ledger(tmp_path_factory.mktemp("ledger") / "e.db")
    first, negated = holding(ledger, rows), [(-y, v) for y, v in reversed(rows)]
    second = holding(ledger, negated, effect="negated")
    assert second.reading == {"effect": "opposite effect"}.get(first.reading, first.reading)
    assert second.adjusted.log_bf == pytest.approx(first.adjusted.log_bf, abs=1e-3)
    assert second.adjusted.estimate == pytest.approx(-first.adjusted.estimate, abs=1e-3)
    unselected = holding(ledger, unselected=rows, effect="unselected").adjusted
    assert unselected.log_bf == unselected.log_bf_face == pytest.approx(first.adjusted.log_bf_face)


def test_an_effect_quotes_the_adjusted_factor_and_both_sizes(ledger):
    sentence = holding(ledger, [(0.7, 0.05)]).sentence
    assert "clear evidence for an effect, even allowing for selective reporting" in sentence
    assert "adjusted Bayes factor 4.69 : 1" in sentence
    assert "If it is real, its adjusted size is g = 0.54 [0.01, 1.13]" in sentence
    assert "at face value, g = 0.70 [0.26, 1.14] from 1 sample" in sentence


def test_unconfirmed_says_what_is_shown_what_could_account_for_it_and_what_to_do(ledger):
    report = holding(ledger, [(0.45, 0.05)] * 4)
    assert (report.reading, report.decided_by) == ("unconfirmed", "adjusted.log_bf_face")
    assert f"show an effect ({math.exp(report.adjusted.log_bf_face):.3g}" in report.sentence
    assert "selective reporting could account for them" in report.sentence
    assert "there are signs of it" in report.sentence
    people = report.settling_study.participants
    assert f"study of about {people:,} participants in two groups" in report.sentence
    forecast = ledger.plan("e", n=people // 2).next_study.readings
    assert forecast["effect"] + forecast["no effect"] == pytest.approx(0.81, abs=0.04)

    method, found, *references = manuscript(ledger)
    assert "the software's own" in method
    assert "RoBMA" not in method
    assert any(reference.startswith("Bartoš") for reference in references)
    assert "neither confirmed nor ruled out" in found
    assert all(f"{name} BF" in found for name in ("face-value", "adjusted", "pooled"))


def test_a_settling_study_of_odds_is_sized_like_the_earlier_ones(ledger):
    for study in "ab":
        ledger.log("e", study, events1=20, n1=200, events2=8, n2=200)
    report = ledger.report("e")
    variance, study = 1 / 20 + 1 / 180 + 1 / 8 + 1 / 192, report.settling_study
    assert study.participants == pytest.approx(400 * variance / study.se**2, rel=0.1)
    unsized = holding(ledger, [(1.0, variance)] * 2, metric="log-odds", effect="unsized")
    assert "with a standard error of about" in unsized.sentence


def test_mixed_claims_variation_and_no_difference_in_sign(ledger):
    report = holding(ledger, [(1, 0.0225), (0.05, 0.02), (-0.01, 0.02)])
    assert report.sentence.startswith("Effects vary between samples, and their average may be zero")
    assert f"{math.exp(report.adjusted.log_bf_varies):,.0f} : 1 for variation" in report.sentence
    assert "sign" not in report.sentence + manuscript(ledger)[1]


def test_no_effect_beside_an_interval_that_excludes_zero_is_explained(ledger):
    small = [(y, 0.1) for y in np.linspace(0.25, 0.45, 10)]
    report = holding(ledger, [(0.005, 0.0008), *small])
    assert (report.reading, report.pooled.ci[0] > 0) == ("no effect", True)
    assert "An effect is not ruled out" in report.sentence
    # (0.005/0.0008 + 10 · 0.35/0.1) / (1/0.0008 + 10/0.1)
    assert "weighted by precision, g = 0.03" in report.remarks[0]
    assert "absence" not in manuscript(ledger)[1]

    tiny = holding(ledger, [(0.06, 0.0009)], effect="tiny")
    assert (tiny.reading, tiny.pooled.ci[0] > 0) == ("no effect", True)
    assert "nearer to none" in tiny.remarks[0]


def test_one_large_unselected_study_outweighs_a_literature(ledger):
    report = holding(ledger, [(0.6, 0.08)] * 8, [(0.01, 0.004)])
    assert (report.reading, report.decided_by) == ("no effect", "adjusted.log_bf")
    assert "g = 0.01 [-0.11, 0.13] from the one sample reported whatever" in report.sentence
    assert report.preregistered.reading == "no effect"
    assert not any("alone" in remark for remark in report.remarks)


def test_preregistered_studies_that_read_differently_are_named(sample):
    report = sample.report("red-attraction-males")
    alone = sample.report("red-attraction-males", where="preregistered=yes")
    assert (report.preregistered.reading, report.preregistered.pooled) == (
        alone.reading,
        alone.pooled,
    )
    assert report.remarks[0].startswith("The preregistered studies alone read “no effect”")


def test_the_printed_command_gives_the_promised_reading(ledger, run):
    before = holding(ledger, LAB, effect="our effect")
    assert (before.reading, before.reading_if_unselected) == ("unconfirmed", "effect")
    [command] = [line for line in run("report 'our effect'").splitlines() if "--unselected" in line]
    assert "--unselected" in run("report")
    run(command.strip().removeprefix("evidence "))
    after = ledger.report("our effect")
    assert (after.reading, after.reading_if_unselected) == ("effect", None)
    assert "--unselected" not in run("report")
    [change] = ledger.since(before.provenance.entry).effects
    assert (change.reading_before, change.reading) == ("unconfirmed", "effect")
    assert change.log_bf_adjusted == pytest.approx(before.adjusted.log_bf_face)


def test_no_command_is_printed_where_marking_would_change_nothing(ledger, run):
    assert holding(ledger, LAB, role="original").reading == "unconfirmed"
    assert "--unselected" not in run("report e")
