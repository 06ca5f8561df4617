"""`meta`, from the ledger to the screen."""

import json
import math
import re

import numpy as np
import pandas as pd
import pytest

from evidence import InputError
from evidence.report.text import render
from evidence.report.views import view
from tests.paths import REFERENCE, real
from tests.stats.sample_effects import EFFECTS, METAFOR

PINNED = json.loads((REFERENCE / "meta.json").read_text())
MALES = "red-attraction-males"
MEANS = ["n1", "mean1", "sd1", "n2", "mean2", "sd2"]


def close(expected):
    return pytest.approx(expected, rel=1e-6, abs=1e-9)


def summary(pooled):
    return [pooled.estimate, pooled.se, *pooled.ci, pooled.tau2, pooled.i2, pooled.q]


def add(ledger, y, se=0.2, effect="e", metric="g", **columns):
    rows = {"study": [f"S{at}" for at in range(len(y))], "estimate": y, "se": se, **columns}
    ledger.import_(
        pd.DataFrame(rows),
        effect=effect,
        set={"metric": metric},
        confirm=True,
        samples="shared" if "sample" in columns else None,
    )


def add_means(ledger, rows):
    frame = pd.DataFrame(rows.to_numpy(float), columns=MEANS)
    ledger.import_(
        frame.assign(study=[f"Lab {at}" for at in frame.index]), effect="e", confirm=True
    )


@pytest.mark.parametrize("effect", EFFECTS)
def test_the_sample_ledger_matches_metafor(sample, effect):
    expected, meta = METAFOR[effect], sample.meta(effect, moderator="date")
    report = sample.report(effect)
    assert summary(meta.pooled) == close(summary(report.pooled)) == list(expected["REML"].values())
    assert (meta.log_bf, meta.bayes.two_sided.log_bf, meta.log_lr) == pytest.approx(
        (report.log_bf, report.log_bf, report.log_lr)
    )
    assert meta.prediction == close(expected["prediction"])
    assert meta.heterogeneity.tau2_ci == close(expected["tau2_ci"])
    assert sorted(meta.to_frame().estimate_without) == close(sorted(expected["leave_one_out"]))
    small = meta.small_studies
    assert [small.egger.t, small.egger.p] == close(list(expected["egger"].values()))
    assert [small.pet.estimate, small.peese.estimate] == close([expected["pet"], expected["peese"]])
    assert small.trim_and_fill.filled == expected["trim_and_fill"]["filled"]
    intercept, slope = meta.moderators[0].coefficients
    in_2010 = intercept.estimate + 2010 * slope.estimate
    assert [in_2010, slope.estimate] == close(expected["moderator_date"]["estimate"])
    knapp_hartung = sample.meta(effect, knapp_hartung=True).pooled
    assert summary(knapp_hartung) == close(list(expected["knapp_hartung"].values()))


@pytest.mark.parametrize(
    ("method", "name"), [("ML", "ML"), ("dl", "DL"), ("pm", "PM"), ("fixed", "EE")]
)
def test_each_method(sample, method, name):
    meta = sample.meta(MALES, method=method)
    assert summary(meta.pooled) == close(list(METAFOR[MALES][name].values()))
    assert (meta.prediction is None) == (name == "EE")


def test_further_intervals_match_metafor(sample):
    meta = sample.meta(MALES, knapp_hartung=True)
    assert meta.prediction == close(PINNED["knapp_hartung_prediction"])
    assert meta.heterogeneity.i2_ci == close(PINNED["i2_ci"])
    assert meta.heterogeneity.q_p == close(PINNED["q_p"])


@pytest.mark.parametrize("correction", ["aicc", "aic", "bic"])
def test_each_moderator_has_a_corrected_ratio(sample, correction):
    meta = sample.meta(MALES, moderator=["Date", "continent"], correction=correction)
    assert [each.name for each in meta.moderators] == ["date", "continent"]
    for each in meta.moderators:
        expected = PINNED["moderator_log_lr"][each.name]
        assert [each.log_lr, each.log_lr_uncorrected] == close(
            [expected[correction], expected["none"]]
        )


def test_levels_and_a_joint_model_match_metafor(sample):
    (alone,) = sample.meta(MALES, moderator="preregistered").moderators
    assert [(level.name, level.samples) for level in alone.levels] == [("no", 35), ("yes", 2)]
    assert [level.estimate for level in alone.levels] == close(
        PINNED["by_preregistered"]["estimate"]
    )
    assert [level.se for level in alone.levels] == close(PINNED["by_preregistered"]["se"])
    assert alone.r2 == close(PINNED["r2"])
    first, second = sample.meta(
        MALES, moderator=["preregistered", "date"], together=True
    ).moderators
    terms, expected = [*first.coefficients, second.coefficients[1]], PINNED["regression"]["reml"]
    assert [term.estimate for term in terms] == close(expected["estimate"])
    assert [term.p for term in terms] == close(expected["p"])
    assert (second.test.p, second.adjusted_for) == (close(expected["p"][2]), ("preregistered",))


def test_a_result_that_is_not_primary_counts_only_in_robust_estimates(ledger):
    add(ledger, [0.1, 0.9, 0.3, 0.5], sample=list("aabc"), primary=["yes", "no", None, None])
    assert ledger.meta("e").pooled.estimate == close(0.3)
    meta = ledger.meta("e", robust=True)
    assert meta.results == 4
    assert 0.43 < meta.pooled.estimate < 0.45  # between the means of the samples and of the results
    assert "only in the robust estimates" in meta.left_out[0].reason


def test_the_pooled_ratio_is_corrected_once(sample):
    common = METAFOR["brain-image"]["EE"]
    uncorrected = (common["estimate"] / common["se"]) ** 2 / 2
    for correction, term in {"aic": 1, "aicc": 2079 / 2077, "bic": math.log(2079) / 2}.items():
        assert sample.meta("brain-image", correction=correction).shared_effect.log_lr == close(
            uncorrected - term
        )


def test_the_sensitivity_table_says_what_filtered_reports_say(sample):
    meta = sample.meta(MALES)
    _, originals, preregistered, influential = meta.sensitivity
    assert originals.survives is None
    assert (preregistered.survives, influential.survives) == (False, True)
    assert 'It becomes "no effect" with only preregistered studies.' in meta.sentence
    distances = PINNED["influence"]["reml"]["cooks_distance"]
    assert influential.study == EFFECTS[MALES].study.iloc[np.argmax(distances)]
    replications = sample.meta("brain-image").sensitivity[1]
    for effect, variant, where in [
        (MALES, preregistered, "preregistered=yes"),
        (MALES, influential, f"study!={influential.study}"),
        ("brain-image", replications, "role!=original"),
    ]:
        report = sample.report(effect, where=where)
        assert (variant.samples, variant.reading) == (report.samples, report.reading)
        assert variant.log_bf == pytest.approx(report.log_bf)


def test_correlations_and_odds_ratios_are_transformed_back(sample):
    expected = METAFOR["conscientiousness-adherence"]
    back = sample.meta("conscientiousness-adherence").back_transformed
    assert (back.metric, back.estimate) == ("r", close(math.tanh(expected["REML"]["estimate"])))
    assert back.prediction == close(np.tanh(expected["prediction"]))
    add(sample, [math.log(2), math.log(8)], metric="log-odds")
    assert sample.meta("e").back_transformed.estimate == close(4)


def test_the_published_ego_depletion_result(ledger):
    rows = pd.read_csv(real("ego-depletion.csv"), encoding="cp1252")[1:].dropna(subset="Std Err")
    add_means(ledger, rows.iloc[:, [5, 3, 4, 8, 6, 7]])
    meta = ledger.meta("e", method="dl")
    assert meta.participants == 2141
    # The paper pools d. From means the ledger pools g, which is about 1% smaller.
    assert [meta.pooled.estimate, *meta.pooled.ci] == pytest.approx([0.04, -0.07, 0.15], abs=0.007)
    add(ledger, rows["Std diff in means"].to_numpy(), rows["Std Err"].to_numpy(), "d", metric="d")
    pooled = ledger.meta("d", method="dl").pooled
    assert np.round([pooled.estimate, *pooled.ci], 2).tolist() == [0.04, -0.07, 0.15]
    assert round(pooled.i2) == 36


def test_the_published_facial_feedback_result(ledger):
    add_means(ledger, pd.read_csv(real("facial-feedback.csv"))[MEANS])
    meta = ledger.meta("e", raw=True)
    assert np.round([meta.pooled.estimate, *meta.pooled.ci], 2).tolist() == [0.03, -0.11, 0.16]
    assert (meta.pooled.metric, meta.participants) == ("raw", 1894)
    assert meta.log_bf == pytest.approx(ledger.report("e").log_bf)


def test_the_revman_result(ledger):
    rows = pd.read_csv(real("revman-fleiss.csv")).tail(5)
    add_means(ledger, rows[[f"{part} {arm}" for arm in "12" for part in ("Total", "Mean", "SD")]])
    pooled = ledger.meta("e", raw=True, method="common").pooled
    assert [pooled.estimate, *pooled.ci] == pytest.approx([-0.70939, -1.25849, -0.16029], abs=1e-5)


def test_samples_with_no_value_are_named(ledger):
    add(ledger, [0.1, 0.5, 0.2, 0.7, 0.3], dose=[1, None, 2, 4, 1], arm=["A", "a ", "B", "b", "b"])
    dose, arm = ledger.meta("e", moderator=["dose", "arm"]).moderators
    assert (dose.kind, dose.samples, dose.missing, dose.log_lr) == ("continuous", 4, ("S1",), None)
    assert dose.coefficients[1].estimate == close(
        np.polyfit([1, 2, 4, 1], [0.1, 0.2, 0.7, 0.3], 1)[0]
    )
    assert dose.remarks == ("AICc needs at least 5 samples for this model.",)
    assert [(x.name, x.estimate) for x in arm.levels] == [("A", close(0.3)), ("B", close(0.4))]
    (labels,) = ledger.meta("e", factor="dose").moderators
    assert [level.name for level in labels.levels] == ["1", "2", "4"]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (
            {"moderator": "dose", "where": "dose<3"},
            "needs at least 3 samples with a value, and has 2",
        ),
        ({"moderator": "same"}, 'is "x" in every sample'),
        ({"moderator": "lab"}, 'No sample here has a value for "lab"'),
        ({"moderator": "dos"}, 'Did you mean "dose"'),
        ({"moderator": "mixed"}, 'holds numbers and also "many"'),
        ({"moderator": ["dose", "twice"], "together": True}, '"twice" follows from the others'),
        ({"moderator": "dose", "together": True}, "at least two"),
        ({"moderator": "lone", "robust": True}, "rests on a single sample"),
        ({"knapp_hartung": True, "where": "dose=1"}, "needs at least 2 samples"),
        ({"knapp_hartung": True, "robust": True}, "choose one"),
        ({"method": "bayes"}, "must be reml, ml, dl, pm or common"),
        ({"prior_scale": 0}, "between 0.001 and 1000"),
        ({"raw": True}, "Leave out `raw`"),
        ({"where": "dose>9"}, "no result that counts within dose>9"),
    ],
)
def test_an_analysis_that_the_data_cannot_support_says_what_it_needs(ledger, options, message):
    columns = {"dose": [1, 2, 3, 4], "twice": [2, 4, 6, 8], "same": "x", "lone": list("aaab")}
    add(ledger, [0.1, 0.5, 0.2, 0.7], **columns)
    for at, mixed in enumerate([3, "many"]):
        ledger.log("e", study=f"T{at}", estimate=at, se=1, metric="g", moderators={"mixed": mixed})
    with pytest.raises(InputError, match=re.escape(message)):
        ledger.meta("e", **options)


def test_bare_ratios_cannot_be_pooled(ledger):
    ledger.log("e", study="S", lr=10)
    with pytest.raises(InputError, match="signed effect size"):
        ledger.meta("e")


def test_too_few_samples_to_tell_of_small_study_effects(ledger):
    add(ledger, [0.1, 0.5, 0.2, 0.7], [0.1, 0.2, 0.3, 0.4])
    small = ledger.meta("e").small_studies
    assert not small.enough_samples
    assert "too few to tell" in small.conclusion


@pytest.mark.parametrize("seed", range(12))
def test_awkward_ledgers_print_no_nan(ledger, seed):
    rng = np.random.default_rng(seed)
    k, metric = [1, 2, 3, 7][seed % 4], ["g", "log-odds", "raw"][seed % 3]
    se = np.exp(rng.normal(-1, rng.choice([0, 1, 4]), k)) * (1e7 if metric == "raw" else 1)
    add(ledger, rng.choice([0, 1, 1, 300]) * rng.normal(0, se), se, metric=metric)
    for method in ("reml", "ml", "dl", "pm", "common"):
        meta = ledger.meta("e", method=method)
        assert not re.search(r"\b(nan|inf|None)\b", render(view(meta)))
        assert np.isfinite(meta.to_frame().select_dtypes(float)).all(axis=None)
        assert meta.pooled.ci[0] < meta.pooled.estimate < meta.pooled.ci[1]


def test_the_command(sample, run):
    found = run.json("meta brain-image --role replication --moderator medium --prior-scale 0.3")
    report = run.json("report brain-image --role replication")
    assert found["pooled"].keys() == report["pooled"].keys()
    assert found["pooled"]["estimate"] == close(report["pooled"]["estimate"])
    assert 0.3 in {each["scale"] for each in found["bayes"]["by_scale"]}
    text = run(f"meta {MALES} --moderator date --moderator continent --knapp-hartung")
    assert "g = 0.23 [0.09, 0.36]" in text
    assert "739 : 1 for the moderator" in text
    assert max(map(len, text.splitlines())) <= 80
    assert "--robust" in run.error("meta brain-image --robust --knapp-hartung")


def test_honest_samples_of_one_size_show_no_small_study_effect(ledger):
    d = np.random.default_rng(5).normal(0.25, math.sqrt(2 / 40), 100)
    rows = {"study": [f"Lab {at}" for at in range(100)], "estimate": d, "n1": 40, "n2": 40}
    ledger.import_(pd.DataFrame(rows), effect="e", set={"metric": "d"})
    found = ledger.meta("e").small_studies
    assert (found.egger, found.pet_peese) == (None, None)
    assert "same size" in found.conclusion
