"""Fills in the last two columns of studies.csv by brute force, with no code from the package.

Run it from the repository's root: python -m tests.reference.readings
"""

import numpy as np
import pandas as pd

from tests.paths import REFERENCE, SAMPLE
from tests.stats.slow_adjusted import slow_adjusted

THREE = np.log(3)


def pooled_log_bf(y, v):
    """With μ and ln τ on plain grids."""
    mu, log_tau = np.linspace(-4, 4, 1601), np.linspace(-7, 4, 221)
    prior_mu = 0.5**0.5 / np.pi / (0.5 + mu**2) * 0.005
    prior_tau = np.append(1, 0.15 * np.exp(-log_tau - 0.15 * np.exp(-log_tau)) * 0.05) / 2
    total = v + np.append(0, np.exp(2 * log_tau))[:, None, None]
    logs = (np.log(v / total) - (y - mu[:, None]) ** 2 / total + y**2 / v).sum(axis=2) / 2
    return np.log(prior_tau @ np.exp(logs) @ prior_mu)


def reading(pooled, model, y, v):
    """`y` and `v` are of the unselected samples."""
    if pooled < THREE:
        return "no effect" if pooled <= -THREE else "inconclusive"
    if model["log_bf"] >= THREE:
        return "effect" if model["estimate"] > 0 else "opposite effect"
    if model["log_bf"] <= -THREE and len(y) and pooled_log_bf(y, v) <= -THREE:
        return "no effect"
    if max(model["log_bf_face"], model["log_bf_bias"]) >= THREE:
        return "unconfirmed"
    return "mixed" if model["log_bf_varies"] >= THREE else "inconclusive"


if __name__ == "__main__":
    table = pd.read_csv(REFERENCE / "studies.csv", dtype=str)
    studies = pd.read_csv(SAMPLE / "red-attraction.csv")
    preregistered = studies.study[studies.preregistered == "yes"]
    for at, row in table.iterrows():
        so_far = table[(table.effect == row.effect) & (table.index <= at)]
        y, v = (so_far[name].to_numpy(float) for name in ("g", "var_g"))
        kept = so_far.study.isin(preregistered).to_numpy()
        model = slow_adjusted(y, v, ~kept)
        table.loc[at, "reading"] = reading(float(row.cumulative_log_bf), model, y[kept], v[kept])
        table.loc[at, "cumulative_log_bf_adjusted"] = f"{model['log_bf']:.4f}"
    table.to_csv(REFERENCE / "studies.csv", index=False, lineterminator="\n")
