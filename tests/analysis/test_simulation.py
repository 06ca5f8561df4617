"""Why the reading rests on the pooled Bayes factor: what each measure does when the truth is known.

The expected shares come from an independent simulation of 4,000 ledgers for each truth.
"""

import numpy as np
import pandas as pd
import pytest

LEDGERS = 600
TEN = np.log(10)


def simulate(ledger, seed, true_d, people):
    """The steps of many simulated effects, as a table of effects by studies for each measure."""
    rng = np.random.default_rng(seed)
    n, studies = people // 2, len(true_d)
    size = LEDGERS * studies
    columns = {
        "effect": [f"effect {row // studies}" for row in range(size)],
        "study": [f"study {row}" for row in range(size)],
        "preregistered": True,
        "n1": n,
        "n2": n,
        "mean1": rng.normal(np.tile(true_d, LEDGERS), n**-0.5),
        "mean2": rng.normal(0, n**-0.5, size),
        **{sd: np.sqrt(rng.chisquare(n - 1, size) / (n - 1)) for sd in ("sd1", "sd2")},
    }
    ledger.import_(pd.DataFrame(columns))
    steps = [report.steps.columns() for report in ledger.report(steps=True).effects]
    names = ("cumulative_log_lr", "cumulative_log_bf", "reading")
    return [np.array([each[name] for each in steps]) for name in names]


def share(expected):
    """Three standard errors of the difference between the two simulations, plus the rounding."""
    error = np.sqrt(max(expected * (1 - expected), 0.002) * (1 / LEDGERS + 1 / 4000))
    return pytest.approx(expected, abs=3 * error + (0.005 if expected > 0.1 else 0.0005))


def test_thirty_small_studies_of_a_real_effect(ledger):
    product, bayes_factor, reading = simulate(ledger, 1, [0.2] * 30, 40)
    assert (product[:, -1] <= -TEN).mean() == share(0.96)
    assert (bayes_factor[:, -1] <= -TEN).mean() == share(0.016)
    assert (reading[:, -1] == "effect").mean() == share(0.62)


def test_two_studies_of_opposite_effects(ledger):
    product, _, reading = simulate(ledger, 2, [0.8, -0.8], 60)
    assert (product[:, -1] >= TEN).mean() == share(0.93)
    assert np.isin(reading[:, -1], ["effect", "opposite effect"]).mean() == share(0.02)
    assert (reading[:, -1] == "mixed").mean() == share(0.71)


def test_looking_after_each_of_thirty_null_studies(ledger):
    product, bayes_factor, reading = simulate(ledger, 3, [0.0] * 30, 40)
    assert (product[:, -1] <= -TEN).mean() == share(1.0)
    assert (bayes_factor >= TEN).any(axis=1).mean() == share(0.017)
    assert (reading[:, -1] == "no effect").mean() == share(0.95)
