"""Where the rule's reading alone would mislead, the sentence that people quote says so."""

import numpy as np
import pytest

from evidence.report import figures
from tests.analysis.test_reading import LAB, holding, manuscript

# What journals would hold of a true zero, if they printed nothing but significant results.
JUST_SIGNIFICANT = [(z * 0.25, 0.0625) for z in np.linspace(2, 2.6, 150)]
NULLS = [(y, 0.05) for y in np.linspace(-0.35, 0.35, 20)]


def test_a_literature_with_no_null_results_is_not_said_to_survive_selection(ledger):
    report = holding(ledger, JUST_SIGNIFICANT)
    assert (report.reading, report.adjusted.at_limit) == ("effect", True)
    assert "unless selective reporting is even stronger" in report.sentence
    assert "even allowing" not in report.sentence
    assert "may be stronger than the reading allows" in ledger.meta("e").sentence
    assert "may be overstated" in " ".join(manuscript(ledger))


def test_unselected_samples_that_say_otherwise_come_first(ledger, run):
    report = holding(ledger, JUST_SIGNIFICANT, NULLS)
    assert (report.reading, report.unselected.reading) == ("effect", "no effect")
    lead = "The 20 samples reported whatever the outcome favour no effect"
    assert report.sentence.startswith(lead)
    assert "Only with the 150 that could have been selected" in report.sentence
    assert lead in ledger.meta("e").sentence
    assert "effect †" in run("report")
    assert "Where marked †" in figures.draw(ledger, "overview").caption
    assert "did not support this conclusion" in " ".join(manuscript(ledger))


def test_parts_that_differ_only_in_their_products_dispute_nothing(ledger):
    report = holding(ledger, [(9, 1)] * 3, [(0, 1)], metric="raw", n1=5000, n2=5000)
    assert (report.reading, report.log_bf, report.disputed) == ("effect", None, False)
    assert "whatever the outcome" not in ledger.meta("e").sentence


def test_two_large_effects_of_opposite_sign_claim_no_direction(ledger):
    report = holding(ledger, unselected=[(1.5, 0.01), (-2, 0.01)])
    assert report.reading == "opposite effect"
    assert "its direction on average is uncertain" in report.sentence
    assert "opposite direction" not in report.sentence
    assert "negative direction" not in " ".join(manuscript(ledger))


def test_a_reading_that_clusters_undo_is_disowned_in_the_lead(ledger):
    sizes = [(y + step, 0.01) for y in (0.9, 0.5, -0.1) for step in np.linspace(-0.05, 0.05, 8)]
    holding(ledger, unselected=sizes, lab=np.repeat(list("abc"), 8))
    assert "cluster" not in ledger.meta("e").sentence
    sentence = ledger.meta("e", cluster="lab").sentence
    assert 'The reading, which ignores the clusters, is "effect"' in sentence
    assert "Do not rely on it" in sentence


@pytest.mark.parametrize(
    ("names", "fields", "offered"),
    [
        (["Exp 1", "Exp 2", "Exp 3"], {}, True),
        (["Pilot 2024", "Spring 2025", "Study 2026"], {}, True),
        (["Online 2025-03", "Campus 2025-04", "Mall 2025-06"], {}, True),
        (["a", "b", "c"], {"published": [True, True, False], "lab": "ours"}, True),
        (["a", "b", "c"], {"published": True}, False),
        (["a", "b", "c"], {"citation": "Journal, 3, 1-9"}, False),
        (["a", "b", "c"], {"lab": ["Oslo", "Lima", "Pune"]}, False),
        (["Bem 2011, test 1", "Bem 2011, test 2", "Bem (2011) 3"], {}, False),
        (["O'Mara et al., 2016", "Lin, 2014", "Pérez & Wu 2019"], {"published": False}, False),
    ],
)
def test_marking_is_not_suggested_for_studies_from_the_literature(ledger, names, fields, offered):
    for at, (name, (y, v)) in enumerate(zip(names, [*LAB, LAB[1]], strict=True)):
        own = {key: each[at] if isinstance(each, list) else each for key, each in fields.items()}
        ledger.log("e", name, estimate=y, variance=v, metric="g", **own)
    report = ledger.report("e")
    assert report.reading == "unconfirmed"
    assert report.reading_if_unselected == ("effect" if offered else None)


def test_marking_is_not_suggested_for_results_that_are_plainly_selected(ledger, sample):
    report = holding(ledger, JUST_SIGNIFICANT[::10])
    assert (report.reading, report.reading_if_unselected) == ("unconfirmed", None)
    assert not any(each.reading_if_unselected for each in sample.report().effects)


def test_trials_are_told_what_the_prior_expects_and_not_to_run_a_tiny_study(ledger):
    trials = [(np.log(0.8), 0.007), (np.log(0.85), 0.004), (np.log(0.87), 0.004)]
    report = holding(ledger, trials, metric="log-hr")
    assert report.settling_study.se**2 <= 0.005 + 1e-9
    # Half of a Cauchy prior lies beyond its scale.
    assert f"or {np.exp(np.pi / 6**0.5):.1f}, so they lean" in report.remarks[-1]
    assert np.exp(0.32 / 2**0.5) == pytest.approx(1.25, abs=0.005)
    ledger.effect("e", unit=0.32)
    assert not any("lean" in remark for remark in ledger.report("e").remarks)


def test_a_change_says_that_it_has_no_control(ledger):
    ledger.log("e", "a", n=30, mean_pre=10, sd_pre=5, mean_post=14, r=0.6)
    for found in (ledger.report("e"), ledger.meta("e")):
        assert "no control group" in found.remarks[-1]


def test_a_ratio_nearer_to_one_is_called_weaker(ledger):
    holding(ledger, [(np.log(0.5), 0.04)], metric="log-rr")
    assert "the new effect is weaker" in ledger.replicate("e", prior=np.log(0.25)).sentence


def test_a_moderator_of_few_samples_shows_how_much_of_its_ratio_is_the_correction(ledger):
    holding(ledger, [(y, 0.04) for y in (0.1, 0.5, 0.2, 0.6, 0.3)], dose=[1, 2, 3, 4, 5])
    [found] = ledger.meta("e", moderator="dose").moderators
    [under_aic] = ledger.meta("e", moderator="dose", correction="aic").moderators
    assert f"Under AIC the ratio is {np.exp(-under_aic.log_lr):.2f} : 1" in found.remarks[0]
    assert under_aic.remarks == ()


@pytest.mark.parametrize("metric", ["log-hr", "change", "raw"])
def test_the_manuscript_gives_the_unit_that_was_used(ledger, metric):
    holding(ledger, LAB, metric=metric)
    assert ("π/√3" in manuscript(ledger)[0]) == (metric == "log-hr")
    ledger.effect("e", unit=0.32)
    assert "scales were multiplied by 0.32, the stated size" in manuscript(ledger)[0]


def test_a_product_beside_an_estimate_says_what_it_overlooks(ledger):
    sentence = holding(ledger, [(3, 1), (-3, 1)], metric="raw").sentence
    assert "counts mere variation as an effect, and ignores selective reporting" in sentence
    assert "The pooled estimate is raw difference = 0.00" in sentence


def test_a_proportion_is_not_starred_for_a_ratio_beside_it(ledger, run):
    for study in "ab":
        ledger.log("e", study, events=12, n=40)
    ledger.log("e", "c", lr=20)
    assert "only *" not in run("report")
