"""Synthetic labs: two-group studies of effects whose true sizes and spreads differ."""

import numpy as np
import pandas as pd


def even(effects, studies):
    return np.full(effects, studies)


def uneven(rng, effects):
    """Study counts with a mean of about ten and a long tail."""
    return np.ceil(rng.lognormal(1.75, 1.0, effects)).astype(int)


def lab(rng, counts, means=(0, 0, 0.2, 0.5, 0.9)):
    """A row for each study, with `counts[e]` studies of effect e. The first is the original."""
    effect = np.repeat(np.arange(len(counts)), counts)
    place = np.arange(len(effect)) - np.repeat(np.cumsum(counts) - counts, counts)
    mean = rng.choice(means, len(counts))[effect]
    d = rng.normal(mean, rng.choice([0, 0.1, 0.3], len(counts))[effect])
    n1 = rng.lognormal(3.6, 0.7, len(effect)).astype(int) + 6
    n2 = n1 + rng.integers(0, 9, len(effect))
    columns = {
        "effect": [f"effect-{e}" for e in effect],
        "study": [f"study-{e}-{s}" for e, s in zip(effect, place, strict=True)],
        "date": 2000 + place * 25 // counts[effect],
        "role": np.where(place == 0, "original", "replication"),
    }
    for group, n, centre in ((1, n1, 10 + 2 * d), (2, n2, 10)):
        columns[f"n{group}"] = n
        columns[f"mean{group}"] = rng.normal(centre, 2 / np.sqrt(n)).round(3)
        columns[f"sd{group}"] = (2 * np.sqrt(rng.chisquare(n - 1) / (n - 1))).round(3)
    return pd.DataFrame(columns)


def estimates(rng, counts):
    """The standardised differences of such a lab, and their variances."""
    rows = lab(rng, counts)
    y = ((rows.mean1 - rows.mean2) / np.sqrt((rows.sd1**2 + rows.sd2**2) / 2)).to_numpy()
    return y, (1 / rows.n1 + 1 / rows.n2 + y**2 / (2 * (rows.n1 + rows.n2))).to_numpy()


def literature(rng, results):
    """One effect's results, with about three in a sample and three samples in a paper."""
    sample = np.sort(rng.integers(results // 3, size=results))
    paper = np.sort(rng.integers(results // 9, size=results // 3))[sample]
    variance = 4 / rng.lognormal(4.3, 0.7, results)[sample] * rng.uniform(1, 1.3, results)
    sample_error, sample_effect, paper_effect = rng.normal(size=(3, results))
    error = np.sqrt(0.6) * sample_error[sample] + rng.normal(0, np.sqrt(0.4), results)
    true = rng.normal(0.3 + 0.15 * sample_effect[sample] + 0.2 * paper_effect[paper], 0.2)
    columns = {"effect": "e", "study": [f"s{s}" for s in sample], "outcome": np.arange(results)}
    columns |= {"estimate": true + np.sqrt(variance) * error, "variance": variance, "metric": "g"}
    return pd.DataFrame(columns | {"source": paper, "task": rng.choice(list("abc"), results)})


def participants(rng, sites, each):
    """A row for each participant in a study of two conditions that ran at several sites."""
    site = np.repeat(np.arange(sites), each)
    cue = rng.choice(["valid", "invalid"], len(site))
    age = rng.normal(40, 10, len(site))
    score = rng.normal(0.1 * age + rng.normal(0.2, 0.1, sites)[site] * (cue == "valid"))
    return pd.DataFrame(
        {"lab": [f"Lab {at}" for at in site], "cue": cue, "age": age, "score": score}
    )
