"""However columns are renamed, reordered and added, an import is right or it stops."""

import math
import random

import pandas as pd
import pytest

from evidence import Ledger

PAPERS = ["Alpha", "Alpha", "Beta", "Beta", "Gamma", "Delta"]
HARMLESS = {
    "Country": ["Peru", "Chad", "Laos"],
    "design": ["cohort", "RCT"],
    "Published": ["Published", "Not published", "thesis"],
    "Mean age": [21.5, 34.0, 40.2],
    "n_excluded": [0, 1, 2],
    "statistic": [1.2, 2.5, 3.1],
    "HR": [61, 72, 80],
    "Sample size justification": ["power", "none"],
    "p": [0.01, 0.2],
}
FLIPS = ["reverse", "Reversed", "ReverseCoded", "flip sign?", "Lower is better", "needs inverting"]
SIGNS = ["Direction of effect", "sign", "effect_dir", "Polarity"]
DROPS = ["exclude", "Excluded?", "omit from analysis", "Outlier"]
KEEPS = ["include", "Included in MA", "keep", "Use"]


def _form(rng):
    """Each column's possible headers with its cells, and the sizes that they stand for."""
    n, d = rng.sample(range(20, 90), 6), [round(rng.uniform(0.2, 0.9), 2) for _ in PAPERS]
    kind = rng.choice(["means", "r", "g", "ratio"])
    if kind == "means":
        # Hedges' g of two groups of n with an SD of 2, to within 0.001.
        sizes = [x * (1 - 3 / (4 * (2 * m - 2) - 1)) for x, m in zip(d, n, strict=True)]
        return sizes, {
            "n1|n1i|n.e|Experimental N|people A": n,
            "mean1|m1i|mean.e|Experimental mean|Score A": [5 + 2 * x for x in d],
            "sd1|sd1i|sd.e|Experimental SD": [2] * 6,
            "n2|n2i|n.c|Control N": n,
            "mean2|m2i|mean.c|Control mean": [5] * 6,
            "sd2|sd2i|sd.c|Control SD|spread B": [2] * 6,
        }
    if kind == "r":
        return list(map(math.atanh, d)), {"r|ri|Correlation|rho": d, "n|ni|Sample size|people": n}
    if kind == "g":
        return d, {"g|Hedges' g|yi|ES|outcome value": d, "se|sei|Std Err|error": [0.2] * 6}
    return d, {
        "HR|OR|RR|ES|estimate|Hazard ratio": [round(math.exp(x), 4) for x in d],
        "lower|ci.lb|CI start": [round(math.exp(x - 0.15), 4) for x in d],
        "upper|ci.ub|CI end": [round(math.exp(x + 0.15), 4) for x in d],
    }


def _sheet(seed):
    """A table of six independent studies, and the signed size of each one that counts."""
    rng = random.Random(seed)
    sizes, columns = _form(rng)
    columns["Author|Paper|Paper title|References|First author|Article ID"] = PAPERS
    columns["Study|# study|Experiment|Exp. no."] = [1, 2, 1, 2, 1, 1]
    flipped, dropped = (set(rng.sample(range(6), rng.choice([0, 0, 2]))) for _ in range(2))
    for marked, yes, no in ((flipped, FLIPS, SIGNS), (dropped, DROPS, KEEPS)):
        on, off = rng.choice([("yes", "no"), (1, 0), ("TRUE", "FALSE"), ("x", "")])
        if marked and rng.random() < 0.5:
            columns["|".join(yes)] = [on if at in marked else off for at in range(6)]
        elif marked:
            on, off = (
                rng.choice([("+", "-"), (1, -1), ("pos", "neg")]) if no is SIGNS else (on, off)
            )
            columns["|".join(no)] = [off if at in marked else on for at in range(6)]
    for name in rng.sample(sorted(HARMLESS), 3):
        columns[name] = [rng.choice(HARMLESS[name])] * 2 + rng.choices(HARMLESS[name], k=4)
        columns[name][3] = columns[name][2]
    cases = [str, str, str.upper, str.lower]
    named = [(rng.choice(cases)(rng.choice(names.split("|"))), c) for names, c in columns.items()]
    rng.shuffle(named)
    right = [
        size * (-1 if at in flipped else 1) for at, size in enumerate(sizes) if at not in dropped
    ]
    return pd.DataFrame(dict(named)), right


@pytest.mark.parametrize("batch", range(4))
def test_an_import_is_right_or_stops(batch):
    ledger, outcomes = Ledger("never-made.db"), []
    for seed in range(100 * batch, 100 * batch + 100):
        frame, right = _sheet(seed)
        report = ledger.import_(frame, effect="e", dry_run=True)
        outcomes.append("read" if report.ready else "advised" if report.command else "stopped")
        if report.command:  # Our advice must be as right as our silence.
            report = ledger.import_(frame, effect="e", dry_run=True, **report.suggestion)
            assert report.ready, (seed, list(frame))
        if report.ready:
            found = [row.estimate for row in report.results]
            assert found == pytest.approx(right, abs=0.002), (seed, list(frame))
            assert not any("has another" in note.message for note in report.notes), (
                seed,
                list(frame),
            )
    assert min(outcomes.count("read"), outcomes.count("advised")) >= 10
