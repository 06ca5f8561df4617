"""Published files, as their authors saved them, against their published values."""

import numpy as np
import pandas as pd
import pytest

from evidence.files.reported_tests import parse_statistic
from tests.paths import real


@pytest.mark.parametrize(
    ("name", "options", "forms", "samples"),
    [
        ("elderly-priming.csv", {}, {"two groups": 7}, 7),
        ("retroactive-recall.csv", {}, {"one sample": 8}, 8),
        ("loneliness-bathing.csv", {}, {"correlation": 17}, 17),
        ("stroop.csv", {}, {"one sample": 21}, 21),
        ("towels.csv", {}, {"estimate": 7}, 7),
        ("power-pose.csv", {"treatment": "high_power"}, {"two groups": 6}, 6),
    ],
)
def test_small_files(ledger, name, options, forms, samples):
    assert ledger.import_(real(name), effect="e", **options).forms == forms
    assert ledger.report("e").pooled.samples == samples


def test_facial_feedback(ledger):
    ledger.import_(real("facial-feedback.csv"))
    pooled = ledger.meta("facial-feedback", raw=True).pooled
    assert (pooled.estimate, *pooled.ci) == pytest.approx((0.03, -0.11, 0.16), abs=0.005)
    assert ledger.report("facial-feedback").participants == 1894


def test_ego_depletion(ledger):
    original = "Sripada et al. (basis of protocol)"
    file = real("ego-depletion.csv")
    ledger.import_(file, effect="e", treatment="Ego Depletion", original=original)
    # The published figures are for d. The ledger pools g, which is about 1% smaller.
    pooled = ledger.meta("e", method="dl", where="role=replication").pooled
    assert (pooled.estimate, *pooled.ci) == pytest.approx((0.04, -0.07, 0.15), abs=0.007)
    assert pooled.i2 == pytest.approx(36, abs=1.5)
    published = pd.read_csv(file, encoding="cp1252")["Std diff in means"][1:]
    assert [ledger.show(n).d for n in range(2, 25)] == pytest.approx(list(published), abs=1e-4)
    assert ledger.report("e", where="role=replication").participants == 2141


def test_power_pose_from_its_effect_sizes(ledger):
    options = {"map": {"estimate": "effectSize"}, "set": {"metric": "d"}}
    ledger.import_(real("power-pose.csv"), effect="e", **options)
    assert np.exp(ledger.report("e").log_bf) == pytest.approx(27.98, abs=0.03)


def test_revman(ledger):
    assert ledger.import_(real("revman-fleiss.csv")).forms == {"counts": 7, "two groups": 5}
    pooled = ledger.meta("Mental Health Treatment versus Control", raw=True, method="common").pooled
    assert (pooled.estimate, *pooled.ci) == pytest.approx((-0.70939, -1.25849, -0.16029), abs=1e-5)


def test_many_labs_with_the_suggested_options(ledger):
    file = real("many-labs-1.xlsx")
    report = ledger.import_(file, **ledger.import_(file, dry_run=True).suggestion)
    assert len(report.effects) == 16
    assert all(
        effect.pooled.estimate > 0
        for effect in ledger.report().effects
        if "Priming" not in effect.effect
    )
    sunk_costs = ledger.report("Sunk Costs")
    assert (sunk_costs.samples, sunk_costs.participants) == (36, 3243 + 3087)
    assert ledger.report("Allowed_forbidden").participants == 2381 + 741 + 229 + 2941


def test_replication_pairs(ledger):
    found = ledger.import_(real("replication-pairs.csv")).to_frame()
    published = pd.read_csv(real("replication-pairs.csv"))
    assert found["effect"].nunique() == 94
    np.testing.assert_allclose(found["estimate"], published[["fiso", "fisr"]].stack(), atol=1e-6)


def test_metalab(ledger):
    found = ledger.import_(real("metalab-infant-speech.csv"), effect="e").to_frame()
    published = pd.read_csv(real("metalab-infant-speech.csv"))
    assert list(np.sign(found["estimate"])) == list(np.sign(published["d_calc"]))
    assert ledger.report("e").samples == published["same_infant_calc"].nunique()


def test_metapsy(ledger):
    file = real("metapsy-depression.csv")
    found = ledger.import_(file, effect="e").to_frame()
    published = pd.read_csv(file, sep=";", decimal=",")
    assert (found["estimate"] * published[".g"] >= 0).all()
    assert found["estimate"][831 - 2] == pytest.approx(0.589, abs=0.001)  # Its means give 3.95.
    assert (len(found), ledger.report("e").samples) == (900, 480)
    assert ledger.import_(file, effect="e").unchanged == 900


def test_wetzels_list(ledger):
    options = {"effect": "e", "set": {"design": "between"}, "confirm": True}
    report = ledger.import_(real("855-t-tests.txt"), **options)
    assert report.added == 855
    assert parse_statistic(report.results[8].stat).value == -8.46
