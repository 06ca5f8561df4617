"""A simulated replication at several sites, each of which numbers its participants from 1."""

import numpy as np
import pandas as pd

SITES = ["Bergen", "Cork", "Ghent", "Oslo"]
ANALYSIS = {
    "model2": "rating ~ pose",
    "contrast": "smile - pout",
    "where": "check != fail; age >= 18",
}
ORIGINAL = {"n1": 32, "mean1": 5.1, "sd1": 1.6, "n2": 32, "mean2": 4.3, "sd2": 1.6}


def simulated(seed=5):
    """Nobody in Cork fails the check."""
    rng, frames = np.random.default_rng(seed), []
    for site in SITES:
        n = int(rng.integers(50, 70))
        rating = rng.normal(4.5, 1.5, n).round(2)
        rating[rng.choice(n, 4, replace=False)] = np.nan
        failed = (rng.random(n) < 0.15) & (site != "Cork")
        columns = {"lab": site, "id": range(1, n + 1), "pose": rng.choice(["smile", "pout"], n)}
        columns |= {"age": rng.integers(17, 25, n), "check": np.where(failed, "fail", "pass")}
        frames.append(pd.DataFrame(columns | {"rating": rating}))
    return pd.concat(frames, ignore_index=True)


def analysable(rows):
    return rows[(rows["check"] == "pass") & (rows["age"] >= 18)].dropna()
