"""`meta` with several results in a sample, or several samples in a cluster."""

import json
import re

import numpy as np
import pandas as pd
import pytest

from evidence import InputError
from evidence.report import figures
from tests.analysis.meta.test_meta import add
from tests.paths import REFERENCE, real
from tests.stats.sample_effects import EFFECTS

PINNED = json.loads((REFERENCE / "dependent.json").read_text())


def close(expected):
    return pytest.approx(expected, rel=1e-4, abs=1e-6)


def add_red(ledger, paper_as):
    rows = pd.concat([EFFECTS["red-attraction-males"], EFFECTS["red-attraction-females"]])
    rows = rows.sort_index()
    columns = {paper_as: rows.study.str.split(" - ").str[0], "who": rows.effect}
    columns["age"] = rows.date - 2010
    add(ledger, rows.y.values, rows.v.values**0.5, **{k: c.values for k, c in columns.items()})


def add_recidivism(ledger):
    rows = pd.read_csv(real("recidivism.csv"))
    columns = {"sample": rows.study, "deltype": rows.deltype, "pubstatus": rows.pubstatus}
    add(ledger, rows.yi, rows.vi**0.5, **columns)


def test_samples_in_clusters_match_metafor(ledger):
    add_red(ledger, "source")
    meta, expected = ledger.meta("e", cluster="source"), PINNED["mean"]
    assert [meta.pooled.estimate, meta.pooled.se] == close([expected["estimate"], expected["se"]])
    assert [each.level for each in meta.variances] == ["cluster", "sample"]
    assert [each.variance for each in meta.variances] == close(expected["variances"])
    assert np.array([each.ci for each in meta.variances]) == close(np.array(expected["intervals"]))
    assert [each.i2 for each in meta.variances] == close(expected["i2"])
    assert meta.prediction == close(expected["prediction"])
    assert sorted(each.weight for each in meta.weights) == close(sorted(expected["weights"]))
    assert (meta.rho, meta.other_rhos, meta.reading) == (None, (), ledger.report("e").reading)


def test_an_interaction_matches_metafor(ledger):
    add_red(ledger, "source")
    (found,) = ledger.meta("e", cluster="source", moderator="who * age").moderators
    expected = PINNED["interaction"]
    assert (found.name, found.kind) == ("who × age", "interaction")
    assert [term.estimate for term in found.coefficients] == close(expected["estimate"])
    assert [term.se for term in found.coefficients] == close(expected["se"])
    assert [level.estimate for level in found.levels] == close(expected["cells"])
    assert [level.se for level in found.levels] == close(expected["cells_se"])
    assert [found.test.p, found.log_lr_uncorrected, found.log_lr] == close(
        [expected["p"], expected["log_lr"], expected["aicc"]]
    )
    asked = ["who", "age", "age*who"]
    each = ledger.meta("e", cluster="source", moderator=asked, together=True).moderators
    assert [one.test.p for one in each] == close([*expected["main_p"], expected["p"]])


def test_robust_errors_match_club_sandwich_at_each_rho(ledger):
    add_red(ledger, "sample")
    for rho in (None, 0.3):
        meta = ledger.meta("e", robust=True, rho=rho)
        expected = PINNED["robust"][str(rho or 0.6)]
        found = [meta.pooled.estimate, meta.pooled.se, meta.df, meta.p]
        assert found == close(list(expected.values())[:4])
        assert [each.variance for each in meta.variances] == close(expected["variances"])
        assert meta.pooled.q == close(expected["q"])
    for other, rho in zip(meta.other_rhos, ["0", "0.9"], strict=True):
        assert [other.estimate, other.se] == close(list(PINNED["robust"][rho].values())[:2])
    (found,) = ledger.meta("e", robust=True, moderator="who*age").moderators
    expected = PINNED["robust"]["interaction"]
    for name in ("estimate", "se", "df", "p"):
        assert [getattr(term, name) for term in found.coefficients] == close(expected[name])
    assert (found.test.p, found.log_lr) == (close(expected["joint_p"]), None)


def test_arms_that_share_a_control_have_the_covariance_of_vcalc(ledger):
    for row in pd.DataFrame(PINNED["arms"]["data"]).to_dict("records"):
        trial, arm, outcome = (row.pop(name) for name in ("trial", "arm", "outcome"))
        ledger.log("e", f"T{trial}", sample=f"T{trial} arm {arm}", outcome=f"O{outcome}", **row)
    meta = ledger.meta("e", robust=True)
    variances = [each.variance for each in meta.variances]
    assert [meta.pooled.estimate, meta.pooled.se, meta.df, *variances, meta.pooled.q] == close(
        PINNED["arms"]["fit"]
    )
    assert meta.pooled.samples == 9


@pytest.mark.parametrize("by", ["sample", "outcome"])
def test_two_arms_need_no_rho_and_are_exported_apart(ledger, by):
    control = {"n2": 40, "mean2": 5, "sd2": 1}
    for name, mean in (("high", 5.5), ("low", 5.4)):
        ledger.log("e", "Trial", **{by: name}, n1=40, mean1=mean, sd1=1, **control)
    ledger.log("e", "Other", estimate=0.1, se=0.2, metric="g")
    meta = ledger.meta("e", robust=True, method="common")
    assert meta.rho is None
    trial = meta.weights[0]
    assert (trial.estimate, trial.se) == pytest.approx((0.4451, 0.1961), abs=5e-5)
    rows = ledger.export("e", table="metafor", every_result=True).to_frame()[:2]
    assert (rows.sample_id.nunique(), rows.control_id.nunique(), rows.yi.nunique()) == (1, 1, 2)
    assert (rows.ni.tolist(), rows.control_loading.prod()) == ([80, 80], close(0.5))


def test_schools_in_districts(ledger, run):
    ledger.import_(real("school-calendars.csv"), effect="e", set={"metric": "g"})
    meta = run.json("meta e --cluster district")
    assert [meta["pooled"]["estimate"], meta["pooled"]["se"]] == close([0.184713, 0.084556])
    assert [each["variance"] for each in meta["variances"]] == close([0.065062, 0.032737])
    robust = ledger.meta("e", cluster="district", robust=True)
    assert [robust.pooled.se, robust.df, robust.clusters] == close([0.084458, 9.863, 11])


def test_many_results_in_each_sample(ledger, run):
    add_recidivism(ledger)
    meta = ledger.meta("e", robust=True, moderator="deltype")
    assert [meta.pooled.estimate, meta.pooled.se, meta.df] == close([0.367755, 0.096972, 14.533])
    assert [each.variance for each in meta.variances] == close([0.080733, 0.154543])
    (deltype,) = meta.moderators
    found = np.array([(term.estimate, term.se) for term in deltype.coefficients])
    expected = [(-0.290, 0.0823), (0.706, 0.0418), (0.450, 0.0665)]
    assert found == pytest.approx(np.array(expected), abs=2e-4)
    assert 'deltype "covert" rests on a single sample' in deltype.remarks[0]
    text = run("meta e --robust")
    assert "g = 0.37 [0.16, 0.58] from 17 samples" in text
    assert "0.6, assumed" in text


@pytest.fixture
def small(ledger):
    columns = {
        "sample": list("aabbccddef"),
        "site": list("xxxxyyyyzz"),
        "task": list("pqpqpqpqpp"),
        "kind": list("mmmmmmnnno"),
        "gaps": [*"ggggghhhh", None],
        "dose": [1, 1, 2, 1, 3, 1, 4, 1, 5, 6],
        "a*b": [1, 1, 2, 2, 3, 3, 4, 4, 5, 6],
    }
    add(ledger, [0.1, 0.4, 0.9, 0.5, -0.3, 0.1, 0.6, 0.2, 1.4, 0.8], **columns)
    return ledger


def test_the_figures_show_the_model_that_was_fitted(small):
    meta = small.meta("e", robust=True, cluster="site")
    rows = meta.weights.to_frame()
    assert np.average(rows.estimate, weights=rows.weight) == close(meta.pooled.estimate)
    assert rows.results.tolist() == [2, 2, 2, 2, 1, 1]
    drawn = figures.svg(figures.forest(meta))
    assert "{:.2f} [{:.2f}, {:.2f}]".format(meta.pooled.estimate, *meta.pooled.ci) in drawn.replace(
        "−", "-"
    )
    assert "z: S9" in drawn
    centres = [x for line in figures.funnel(meta).axes[-1].lines for x in line.get_xdata()]
    assert meta.pooled.estimate in centres
    with pytest.raises(InputError, match="forest or funnel"):
        figures.trail(meta)


def test_a_column_may_have_a_star_in_its_name(small):
    assert small.meta("e", moderator="a*b").moderators[0].kind == "continuous"


def test_levels_that_cannot_be_told_apart_are_named_as_such(small, run):
    one = small.meta("e", cluster="site", where="site=x")
    assert [each.variance is None for each in one.variances] == [True, False]
    assert one.pooled.se == close(small.meta("e", where="site=x").pooled.se)
    assert "not estimable" in run("meta e --robust --cluster sample")


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"cluster": "gaps"}, '"gaps" is blank for 1 result, the first in "S9"'),
        ({"cluster": "task"}, '"task" is both "p" and "q" in the sample of "S1"'),
        ({"cluster": "sit"}, 'Did you mean "site"'),
        ({"cluster": "site", "method": "dl"}, "Use reml or ml"),
        ({"robust": True, "method": "pm"}, "Use reml or ml"),
        ({"cluster": "site", "knapp_hartung": True}, "use `robust` with `cluster`"),
        ({"cluster": "site", "robust": True, "where": "site=x"}, "at least 2 clusters"),
        ({"cluster": "site", "moderator": "site"}, "every difference between the clusters"),
        ({"rho": 0.5}, "`rho` is for `robust`"),
        ({"robust": True, "rho": 1}, "between 0 and 0.99"),
        ({"moderator": "task"}, 'in "S1" it is "p" and "q". Add `robust`'),
        ({"robust": True, "moderator": "kind"}, 'level kind "o" rests on a single sample'),
        ({"robust": True, "moderator": "site*task"}, 'No result has site "z" with task "q"'),
        (
            {"robust": True, "moderator": "task*dose"},
            '"task: q - p × dose" follows from the others',
        ),
        ({"robust": True, "moderator": "task*Task"}, "names one moderator twice"),
    ],
)
def test_an_error_names_what_is_at_fault(small, options, message):
    with pytest.raises(InputError, match=re.escape(message)):
        small.meta("e", **options)
