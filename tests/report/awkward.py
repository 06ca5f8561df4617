"""A ledger of effects that are hard to draw and to typeset."""

import numpy as np
import pandas as pd

from evidence import Ledger

LONG = (
    "A preregistered multi-site replication of the effect of incidental exposure to money on "
    "the endorsement of free-market systems, with Labor-Süd-Übersee-A & colleagues, Experiment"
)
NAMES = (
    "$1 vs $20",
    "<script>alert(1)</script> & <b>bold</b>",
    r"\input{x} 100% of a_b #1 ^2 ~ {x} -- ?` ''",
    "[link](http://example.org) *star* `code` a|b ![i](x) www.example.org",
    "[1] 1. - = + > #",
    "王小明 2019 实验一",
    "Иванов и Παπαδόπουλος",
    "W" * 190,
    f"{LONG} 1",
    f"{LONG} 2",
)
HOSTILE = "$1 vs $20 <i>&amp; 50%_off"


def studies(effect, count, *, d=0.3, n=60, seed=1, names=None, **columns):
    """Two groups with a unit SD, of which the first study is the original."""
    rng = np.random.default_rng(seed)
    sizes = rng.integers(n // 3, n * 2, count)
    return pd.DataFrame(
        {
            "effect": effect,
            "study": names or [f"{effect} lab {at + 1}" for at in range(count)],
            "date": [str(1990 + 30 * at // count) for at in range(count)],
            "role": ["original"] + ["replication"] * (count - 1),
            "n1": sizes,
            "n2": sizes,
            "sd1": 1,
            "sd2": 1,
            "mean2": 0,
            "mean1": rng.normal(d, np.sqrt(2 / sizes + 0.01)).round(4),
            **columns,
        }
    )


def build(path, counts=(1, 2, 65)):
    ledger = Ledger(path, author="tester")
    frames = [studies(f"k{count}", count, seed=count) for count in counts]
    frames.append(studies(HOSTILE, len(NAMES), names=list(NAMES)))
    frames.append(studies("huge", 12, d=1.0, n=800))
    frames.append(studies("wide", 5))
    ledger.import_(pd.concat(frames, ignore_index=True), confirm=True)
    ledger.effect("k0", new=True)
    ledger.log("wide", study="Pilot", estimate=40, se=900, metric="g")
    for at, (first, second) in enumerate([(12, 5), (30, 22), (0, 4)]):
        ledger.log("counts", study=f"Trial {at}", events1=first, n1=60, events2=second, n2=60)
    ledger.log("counts", study="Trial, vague", estimate=1, se=600, metric="log-odds")
    for at, ratio in enumerate([10, 2, 0.25]):
        ledger.log("ratios", study=f"Paper {at}", lr=ratio)
    for at, estimate in enumerate([25_000, 31_000, 12_000]):
        ledger.log("raw", study=f"Survey {at}", estimate=estimate, se=4000, metric="raw")
    ledger.log("raw", study="Omnibus", stat="F(3, 76) = 4.1", design="between")
    for at, r in enumerate([0.995, 0.97, 0.9]):
        ledger.log(f"{LONG}s", study=f"Retest {at}", r=r, n=30)
    return ledger
