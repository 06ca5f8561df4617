"""The adjusted model against published check values, brute force, and its own symmetries."""

from dataclasses import fields

import numpy as np
import pandas as pd
import pytest

from evidence.stats.accounts import PRIORS
from evidence.stats.adjusted import Adjusted, Factors, adjust, adjust_running
from evidence.stats.groups import Groups
from evidence.stats.pooled_bayes import pooled_log_bf, running_log_bf
from evidence.stats.reading import read
from tests.paths import real
from tests.stats.literatures import literatures
from tests.stats.sample_effects import EFFECTS
from tests.stats.slow_adjusted import slow_adjusted

pytestmark = pytest.mark.filterwarnings("error")

LOGS = ("log_bf", "log_bf_face", "log_bf_bias", "log_bf_varies")
SIZES = ("estimate", "ci_low", "ci_high")
# Bem (2011), doi 10.1037/a0021524, as listed in the R package RoBMA.
PRECOGNITION = (
    [0.25, 0.2, 0.26, 0.23, 0.22, 0.15, 0.09, 0.19, 0.42],
    np.square([0.102, 0.082, 0.103, 0.102, 0.101, 0.082, 0.071, 0.101, 0.148]),
)


def one(y, v, exposed=True, unit=1.0):
    y = np.array(y, dtype=float)
    v, exposed = np.broadcast_to(v, y.shape), np.broadcast_to(np.array(exposed, bool), y.shape)
    return y, v, exposed, Groups.single(len(y)), np.array([unit])


def sample(effect):
    rows = EFFECTS[effect]
    exposed = rows.preregistered != "yes" if "preregistered" in rows else True
    return one(rows.y, rows.v, exposed, rows.unit.iloc[0])


def lab(seed, sizes=(1, 2, 3, 5, 8, 13, 30), exposed=0.7):
    """Effects of several sizes and units, with variances over three orders of magnitude."""
    rng, groups = np.random.default_rng(seed), Groups(np.array(sizes))
    unit = rng.choice([1, 0.5, 40], len(groups))
    mean, tau = rng.choice([0, 0.3, -0.6], len(groups)), rng.choice([0, 0.3], len(groups))
    v = 10 ** rng.uniform(-3, 0, len(groups.index))
    y = rng.normal(mean[groups.index], np.sqrt(v + tau[groups.index] ** 2))
    each = unit[groups.index]
    return y * each, v * each**2, rng.random(len(y)) < exposed, groups, unit


def steps(*data):
    return adjust_running(*data)[1]


def assert_check_values(data, logs, sizes, reading):
    found = adjust(*data)
    assert [getattr(found, name)[0] for name in LOGS[:3]] == pytest.approx(logs, abs=0.02)
    assert [getattr(found, name)[0] for name in SIZES] == pytest.approx(sizes, abs=0.003)
    assert read(found).reading[0] == reading


@pytest.mark.parametrize(
    ("data", "logs", "sizes", "reading"),
    [
        (one([0.7], 0.05), (1.546, 2.853, 0.625), (0.538, 0.013, 1.126), "effect"),
        (one([0.6] * 3, 0.05), (1.179, 4.832, 1.807), (0.427, 0.053, 0.781), "effect"),
        (
            one([0.6, 0.35], [0.08, 0.01], [1, 0]),
            (2.972, 3.139, 1.046),
            (0.342, 0.084, 0.603),
            "effect",
        ),
        (one([0.9, -0.9], 0.055, False), (0.879, 0.879, 0), (0, -1.128, 1.128), "mixed"),
        (
            one([1, 0.05, 0.075], [0.0225, 0.02, 0.02], False),
            (0.698, 0.698, 0),
            (0.304, -0.352, 0.899),
            "mixed",
        ),
        (one(*PRECOGNITION), (-0.469, 7.927, 2.047), (0.145, 0.018, 0.242), "unconfirmed"),
        (
            sample("red-attraction-males"),
            (-0.594, 3.513, 1.101),
            (0.183, 0.014, 0.334),
            "unconfirmed",
        ),
        (
            sample("red-attraction-females"),
            (-4.165, -0.537, 9.623),
            (0.012, 0.001, 0.064),
            "no effect",
        ),
        (
            sample("conscientiousness-adherence"),
            (-0.916, 5.495, 2.934),
            (0.073, 0.004, 0.181),
            "unconfirmed",
        ),
    ],
)
def test_values_from_a_plain_grid(data, logs, sizes, reading):
    assert_check_values(data, logs, sizes, reading)


def test_power_pose():
    rows = pd.read_csv(real("power-pose.csv"))
    data = one(rows.effectSize, rows.SE**2, False)
    assert_check_values(data, (3.008, 3.008, 0), (0.220, 0.094, 0.345), "effect")


def test_two_literatures_read_as_their_replications_later_did():
    rows = pd.read_csv(real("two-literatures.csv"))
    data = rows.estimate.to_numpy(), rows.variance.to_numpy(), np.full(len(rows), True)
    found = adjust(*data, Groups.of(rows.effect), np.ones(2))
    assert list(read(found).reading) == ["unconfirmed", "effect"]


def test_preregistered_replications_outweigh_the_literature_on_ego_depletion():
    old = pd.read_csv(real("two-literatures.csv")).query("effect == 'ego-depletion'")
    new = pd.read_csv(real("ego-depletion.csv"), encoding="cp1252").iloc[1:]
    y, v = [*old.estimate, *new["Hedges's g"]], [*old.variance, *new["Std Err.1"] ** 2]
    found = adjust(*one(y, v, np.arange(len(y)) < len(old)))
    assert (read(found).reading[0], read(found).decided_by[0]) == ("no effect", "log_bf")


def selected_literature(k):
    rng = np.random.default_rng(3)
    v = rng.uniform(0.01, 0.2, 5 * k)
    y = rng.normal(0.2, np.sqrt(v + 0.02))
    kept = np.flatnonzero((y > 1.96 * v**0.5) | (rng.random(5 * k) < 0.2))[:k]
    return y[kept], v[kept], np.full(k, True)


HARD = {
    "z in the thousands": ([0.5, 0.5002, 0.4999], [1e-8, 4e-8, 1e-8], [1, 1, 0]),
    "precise samples that disagree": ([0.5, -0.3, 2, 0.1], [1e-8] * 4, [1, 1, 1, 1]),
    "variances over ten orders": ([30, 0.4, 0.01, 0.02, -2], [1e3, 0.04, 1e-7, 1e-3, 5], [1] * 5),
    "a likelihood far wider than the prior": ([9, 14], [16, 25], [1, 1]),
    "bias against the unselected": ([-0.5] * 8 + [0.1], [0.05] * 8 + [1e-4], [1] * 8 + [0]),
    "an outlier": ([0.1, 0.15, 0.05, 12], [0.02, 0.03, 0.02, 1], [1, 0, 1, 1]),
    "nothing exposed": ([0.02, 0.4, 0.5, 0.3], [1e-5, 0.04, 0.05, 0.03], [0] * 4),
    "sixty samples": selected_literature(60),
}


@pytest.mark.parametrize("case", HARD)
def test_against_brute_force(case):
    y, v, exposed = HARD[case]
    expected = slow_adjusted(y, v, exposed, *((60, 24) if len(y) > 20 else (300, 50)))
    found = adjust(*one(y, v, exposed))
    for name in (*LOGS, *SIZES, "weights"):
        tolerance = 0.005 if name in LOGS else 0.003
        assert getattr(found, name)[0] == pytest.approx(expected[name], abs=tolerance), name

    # The same samples as a step on the way to others.
    running = steps(*one([*y, 3, -1], [*v, 1e-6, 0.1], [*exposed, 1, 0]))
    for name in LOGS:
        assert getattr(running, name)[-3] == pytest.approx(expected[name], abs=0.01), name


@pytest.mark.parametrize("exposed", [0, 0.5, 1])
def test_each_step_is_the_whole_of_the_samples_so_far(exposed):
    y, v, exposed, groups, unit = data = lab(1, exposed=exposed)
    rows = np.concatenate(
        [np.arange(groups.first[i], row + 1) for row, i in enumerate(groups.index)]
    )
    expected = adjust(
        y[rows], v[rows], exposed[rows], Groups(groups.position + 1), unit[groups.index]
    )
    found = steps(*data)
    for name in (*LOGS, "log_bf_pooled", "log_bf_unselected", "exposed"):
        assert getattr(found, name) == pytest.approx(getattr(expected, name), abs=0.01, nan_ok=True)
    assert list(read(found).reading) == list(read(expected).reading)
    whole = adjust_running(*data)[0]
    assert_same(whole, adjust(*data), tolerance=1e-9)
    for field in fields(Factors):
        last = getattr(found, field.name)[groups.last]
        np.testing.assert_array_equal(last, getattr(whole, field.name))


def test_a_step_takes_the_sign_of_its_median_not_of_its_most_precise_sample():
    y, v = [-0.02, *[0.5] * 12], [1e-5, *[0.02] * 12]
    assert np.average(y[:-1], weights=1 / np.array(v[:-1])) < 0
    assert read(steps(*one(y, v, False))).reading[-2] == "effect"


def test_the_pooled_factors_are_those_of_all_samples_and_of_the_unselected():
    y, v, exposed, groups, unit = data = lab(2, sizes=(4, 1, 9, 2, 6))
    found = steps(*data)
    assert found.log_bf_pooled == pytest.approx(running_log_bf(y, v, groups, unit))
    for row, effect in enumerate(groups.index):
        own = (groups.index == effect) & (np.arange(len(y)) <= row) & ~exposed
        alone = (
            pooled_log_bf(y[own], v[own], Groups.single(own.sum()), unit[[effect]])
            if own.any()
            else [np.nan]
        )
        assert found.log_bf_unselected[row] == pytest.approx(alone[0], abs=1e-3, nan_ok=True)


def test_with_nothing_exposed_nothing_is_adjusted():
    data = lab(3, exposed=0)
    for found in adjust(*data), steps(*data):
        assert (found.log_bf == found.log_bf_face).all()
        assert not found.log_bf_bias.any()
    assert (adjust(*data).weights == PRIORS).all()


def assert_same(found, expected, but=(), tolerance=2e-4):
    for name in {field.name for field in fields(Adjusted)} - set(but):
        wanted = pytest.approx(
            getattr(expected, name), abs=tolerance, rel=tolerance / 20, nan_ok=True
        )
        assert getattr(found, name) == wanted, name


@pytest.mark.parametrize("seed", range(3))
def test_negating_every_estimate_changes_only_signs(seed):
    y, *rest = lab(seed)
    found, mirrored = adjust(y, *rest), adjust(-y, *rest)
    assert_same(mirrored, found, but=(*SIZES, "negative"))
    assert (mirrored.negative != found.negative).all()
    sizes = np.array([found.estimate, found.ci_high, found.ci_low])
    assert -np.array([getattr(mirrored, name) for name in SIZES]) == pytest.approx(sizes, rel=1e-4)
    assert steps(-y, *rest).log_bf == pytest.approx(steps(y, *rest).log_bf, abs=1e-5)


@pytest.mark.parametrize("seed", range(3))
def test_the_order_of_entry_changes_nothing(seed):
    y, v, exposed, groups, unit = data = lab(seed)
    order = np.lexsort((np.random.default_rng(seed).random(len(y)), groups.index))
    assert_same(adjust(y[order], v[order], exposed[order], groups, unit), adjust(*data))


def test_other_effects_and_the_unit_change_nothing():
    y, v, exposed, groups, unit = data = lab(4, sizes=(5, 30, 1, 8))
    found = adjust(*data)
    for effect in range(len(groups)):
        own, scale = groups.index == effect, 1e-6 / unit[effect]
        alone = adjust(*one(y[own] * scale, v[own] * scale**2, exposed[own], 1e-6))
        assert alone.log_bf[0] == pytest.approx(found.log_bf[effect], abs=1e-4)
        assert alone.ci_high[0] / scale == pytest.approx(found.ci_high[effect], rel=1e-4)


def test_five_thousand_selected_samples_give_back_the_true_mean():
    rng = np.random.default_rng(5)
    v = rng.uniform(0.01, 0.2, 40_000)
    y = rng.normal(0.2, np.sqrt(v + 0.15**2))
    chance = np.select([y >= 1.96 * v**0.5, y >= 0], [1, 0.25], 0.06)
    kept = np.flatnonzero(rng.random(len(y)) < chance)[:5000]
    found = adjust(*one(y[kept], v[kept]))
    assert y[kept].mean() > 0.4
    assert 0.17 < found.ci_low[0] < 0.2 < found.ci_high[0] < 0.23
    assert found.weights[0, 2] > 0.999


@pytest.mark.parametrize(
    ("y", "v"),
    [([0, 0, 0], 0.1), ([1, 1, 1], 1e-30), ([1e6, -1e6, 3], [1, 1e-6, 1e12]), ([0.3, 0.1], 1e10)],
)
@pytest.mark.parametrize("exposed", [True, False])
def test_absurd_input_still_gives_numbers(y, v, exposed):
    data = one(y, v, exposed)
    found = adjust(*data)
    assert found.ci_low <= found.estimate <= found.ci_high
    assert np.isfinite([getattr(steps(*data), name) for name in LOGS]).all()


def test_no_effects():
    data = np.empty(0), np.empty(0), np.empty(0, bool), Groups.single(0), np.empty(0)
    assert len(adjust(*data).estimate) == len(read(steps(*data)).reading) == 0


def test_simulated_literatures():
    rows = literatures(repeats=4, seed=1, sizes=(10, 30))
    groups = Groups.of(rows.literature)
    data = rows.y.to_numpy(), rows.v.to_numpy(), np.full(len(rows), True)
    found, truth = adjust(*data, groups, np.ones(len(groups))), rows.truth.to_numpy()[groups.first]
    effect = read(found).reading == "effect"
    assert (found.log_bf_face[truth == 0] >= np.log(3)).mean() > 0.5
    assert effect[truth == 0].mean() <= 0.06
    assert effect[truth == 0.5].mean() >= 0.68
    assert np.sqrt(np.mean((found.estimate - truth) ** 2)) < 0.13
