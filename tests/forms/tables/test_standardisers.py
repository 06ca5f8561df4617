"""Which SD a table's effect size is in."""

import numpy as np
import pandas as pd
import pytest

from evidence import InputError, Ledger

calc = Ledger().calc
TWO_BY_TWO = {"means": "7.5,6,5.5,5", "sds": 1, "ns": 30, "contrast": "1,-1,-1,1"}
MODELS = {"model1": "y ~ group + time", "model2": "y ~ group * time"}
PRE_POST = MODELS | {"within": "time = pre, post", "contrast": "treat - ctrl, post - pre"}
MIXED_TABLE = pd.DataFrame(
    {
        "Source": ["group", "Error(between)", "time", "time * group", "Error(time)"],
        "df": [1, 38, 1, 1, 38],
        "SS": [3, 70, 2, 1.5, 6],
    }
)


@pytest.fixture
def trial():
    random = np.random.default_rng(1)
    pre, treated = random.normal(size=70), np.arange(70) < 40
    post = 1.2 * pre + random.normal(0, 0.5, 70) + 0.4 * treated
    group = np.where(treated, "treat", "ctrl")
    return pd.DataFrame({"group": group, "pre": pre, "post": post, "age": random.normal(size=70)})


def changes(trial):
    return (trial.post - trial.pre).groupby(trial.group).mean()


@pytest.mark.parametrize(("order", "sign"), [("post - pre", 1), ("pre - post", -1)])
def test_pre_post_data_are_in_pretest_sds(trial, order, sign):
    found = calc(data=trial, **PRE_POST | {"contrast": f"treat - ctrl, {order}"}, explain=True)
    change, sd = changes(trial), trial.pre.groupby(trial.group).std()
    # Hedges' factors on 39 and 29 df
    g = 0.980624 * change.treat / sd.treat - 0.973875 * change.ctrl / sd.ctrl
    assert found.g == pytest.approx(sign * g, rel=1e-5)
    assert found.difference == pytest.approx(sign * (change.treat - change.ctrl))
    scores = trial.assign(change=trial.post - trial.pre)
    assert found.log_lr.aicc == pytest.approx(
        calc(data=scores, model2="change ~ group").log_lr.aicc
    )


def test_with_a_covariate_the_pretest_sds_are_pooled(trial):
    models = {name: f"{model} + time * age" for name, model in MODELS.items()}
    found = calc(data=trial, **PRE_POST | models)
    x = np.column_stack([np.ones(70), trial.group == "treat", trial.age])
    difference = np.linalg.lstsq(x, trial.post - trial.pre)[0][1]
    sd = np.sqrt(((trial.pre - trial.pre.groupby(trial.group).transform("mean")) ** 2).sum() / 68)
    assert (found.difference, found.d) == pytest.approx((difference, difference / sd))


def test_with_no_pretest_the_sd_is_that_within_cells(trial):
    data = trial.rename(columns={"pre": "easy", "post": "hard"})
    found = calc(data=data, **MODELS, within="time = easy, hard", contrast="treat-ctrl, hard-easy")
    scores = trial[["pre", "post"]]
    squares = ((scores - scores.groupby(trial.group).transform("mean")) ** 2).sum().sum()
    assert found.d == pytest.approx(changes(trial).diff().iloc[1] / np.sqrt(squares / 136))


def test_a_tables_mixed_interaction_has_only_a_ratio(ledger):
    models = {"model1": "group + time", "model2": "full", "direction": "positive"}
    logged = ledger.log("e", "s", anova=MIXED_TABLE, **models)
    reported = calc(stat="F(1, 38) = 9.5", design="mixed", n=40, direction="positive")
    assert logged.log_lr.aicc == pytest.approx(reported.log_lr.aicc)
    assert logged.g is reported.g is logged.after.pooled is None
    assert "pre-post means" in " ".join(logged.assumptions)


@pytest.mark.parametrize("model1", [None, "null", "rest"])
def test_a_contrast_is_in_the_sd_within_cells(model1):
    found = calc(**TWO_BY_TWO, model1=model1, explain=True)
    f = calc(stat="F(1, 116) = 7.5", design="between", n=120, direction="positive")
    assert (found.d, found.difference) == pytest.approx((0.5, 0.5))
    assert (found.g, found.variance, found.log_bf) == pytest.approx((f.g, f.variance, f.log_bf))
    assert np.exp(found.log_lr.aicc) == pytest.approx(14.4 if model1 == "rest" else 2.77, rel=3e-3)


def test_calc_shows_both_comparisons_and_log_asks(run, ledger):
    options = "--means 7.5,6,5.5,5 --sds 1 --ns 30 --contrast 1,-1,-1,1"
    for text in (run(f"calc {options}"), run.error(f"log e --study s {options}")):
        assert all(part in " ".join(text.split()) for part in ("2.77", "14.4", "--model1 rest"))
    run(f"log e --study s {options} --model1 rest")
    with pytest.raises(InputError, match="Say which is meant"):
        ledger.amend(1, **TWO_BY_TWO, reason="again")


def test_a_contrast_that_fits_is_not_queried(ledger):
    logged = ledger.log("e", "s", means="5, 5.6, 6", sds=1, ns=30, contrast="-1, 0, 1")
    assert logged.d == pytest.approx(1)


def test_the_rest_holds_only_the_contrast_at_zero_with_unequal_groups():
    ns, weights = np.array([10, 20, 30, 45]), np.array([1, -1, -1, 1]) / 2
    found = calc(**TWO_BY_TWO | {"ns": ns.tolist()}, model1="rest")
    assert found.t == pytest.approx(0.5 / np.sqrt((weights**2 / ns).sum()))
