"""How often a stopping rule errs, on simulated scores: python benchmarks/stopping_rules.py [RUNS]

The rule is for d = 0.3, and stops at 20:1 for, 10:1 against, or 30 looks of 25 a group.
"""

import sys

import numpy as np

from evidence.stats.noncentral import log_density_ratio
from evidence.stats.stopping import looks

SIZE, STOP_FOR, STOP_AGAINST, LOOKS, GROUP = 0.3, 20, 10, 30, 25


def outcomes(rng, runs, d, tau=0.0, *, growing=False, raw=False, stop_against=STOP_AGAINST):
    """The shares that stop for, against and at the largest n, and the mean n at stopping."""
    scores = rng.normal(size=(2, runs, LOOKS, GROUP))
    scores[0] += rng.normal(d, tau, (runs, LOOKS, 1))
    n, sums, squares = np.full(LOOKS, float(GROUP)), scores.sum(-1), (scores**2).sum(-1)
    if growing:  # one study, analysed again after each batch
        n, sums, squares = (each.cumsum(-1) for each in (n, sums, squares))
    df = np.broadcast_to(2 * n - 2, (runs, LOOKS))
    sd = np.sqrt((squares - sums**2 / n).sum(0) / df)
    t = (sums[0] - sums[1]) / n / sd * np.sqrt(n / 2)
    size = SIZE / (sd * np.sqrt((df + t**2) / (df + 1))) if raw else np.full(t.shape, SIZE)
    logs = [log_density_ratio(t, df, way * size * np.sqrt(n / 2)) for way in (1, -1)]
    if growing:
        logs = [np.diff(each, prepend=0) for each in logs]
    people = np.full(LOOKS, 2 * GROUP)
    seen = looks(*logs, people, STOP_FOR, stop_against, people.sum()).outcome
    first = (seen > 0).argmax(-1)
    shares = np.bincount(seen[np.arange(runs), first], minlength=4)[1:] / runs
    return np.array([*shares, (first.mean() + 1) * 2 * GROUP])


CASES = {
    "No effect": {"d": 0},
    "No effect, with no limit against": {"d": 0, "stop_against": np.inf},
    "d = 0.3": {"d": 0.3},
    "d = 0.5": {"d": 0.5},
    "d = 0.15": {"d": 0.15},
    "No effect, one growing study": {"d": 0, "growing": True},
    "d = 0.3, one growing study": {"d": 0.3, "growing": True},
    "No effect, size in raw units": {"d": 0, "raw": True},
    "d = 0.3, size in raw units": {"d": 0.3, "raw": True},
    "Sites vary about 0, τ = 0.2": {"d": 0, "tau": 0.2},
    "Sites vary about 0.3, τ = 0.2": {"d": 0.3, "tau": 0.2},
}

if __name__ == "__main__":
    batches, rng = int([*sys.argv, 20_000][1]) // 2000, np.random.default_rng(1)
    for name, case in CASES.items():
        *shares, n = np.mean([outcomes(rng, 2000, **case) for _ in range(batches)], axis=0)
        print(f"| {name} |", *(f"{share:.1%} |" for share in shares), f"{n:.0f} |", flush=True)
