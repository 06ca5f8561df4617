"""Whole literatures, real and simulated, from the file to the reading."""

import numpy as np
import pandas as pd

from tests.paths import real
from tests.stats.literatures import literatures


def test_two_literatures_that_replications_later_tested(ledger):
    ledger.import_(real("two-literatures.csv"))
    readings = {report.effect: report.reading for report in ledger.report().effects}
    assert readings == {"ego-depletion": "unconfirmed", "framing": "effect"}

    original = "Sripada et al. (basis of protocol)"
    labs = pd.read_csv(real("ego-depletion.csv"), encoding="cp1252")
    labs = labs[labs["Study name"] != original].iloc[:, 1:9]
    preregistered = {"preregistered": "yes"}
    ledger.import_(labs, effect="ego-depletion", treatment="Ego Depletion", set=preregistered)
    report = ledger.report("ego-depletion")
    assert (report.reading, report.samples, report.adjusted.exposed) == ("no effect", 221, 198)


def test_variation_alone_is_not_quoted_as_an_effect(ledger):
    schools = pd.read_csv(real("school-calendars.csv"))[["study", "yi", "vi"]]
    ledger.import_(schools, effect="e", set={"metric": "g"})
    report = ledger.report("e")
    assert report.log_bf > 200
    assert report.reading == "mixed"
    assert "for variation" in report.sentence
    assert "not clear evidence for an average effect" in report.remarks[0]


def test_simulated_literatures_with_selective_reporting(ledger):
    table = literatures(repeats=4, seed=11, sizes=(10, 30))
    studies = table[["estimate", "metric", "n1", "n2"]].reset_index(drop=True)
    names = [f"literature {number:04}" for number in table.literature]
    ledger.import_(studies.assign(effect=names, study=[f"s{at}" for at in studies.index]))
    reports, truth = ledger.report().effects, table.groupby("literature").truth.first().to_numpy()
    found = np.array([report.reading == "effect" for report in reports])
    adjusted, face = np.array([(r.adjusted.estimate, r.pooled.estimate) for r in reports]).T
    assert found[truth == 0].mean() <= 0.06
    assert found[truth == 0.5].mean() >= 0.65  # without the literatures of 100, the easiest
    assert np.mean((adjusted - truth) ** 2) < 0.45 * np.mean((face - truth) ** 2)
