"""A million rows from 100 sites, against the same file as one study.

Run: python benchmarks/sites.py
"""

import itertools
import resource
import subprocess
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd
from timing import EVIDENCE

ROWS, SITES, REPEATS = 1_000_000, 100, 3
CONTRAST = ["--model2", "score ~ cue", "--contrast", "valid - invalid"]
DESIGNS = {
    "a row for each participant": (1, ["--where", "check != fail; age >= 18"]),
    "50 trials for each participant": (50, ["--where", "score < 700", "--subject", "id"]),
}


def simulated(rng, trials):
    person = np.arange(ROWS) // trials
    return pd.DataFrame(
        {
            "lab": np.char.add("Lab ", (person % SITES).astype(str)),
            "id": person,
            "cue": rng.choice(["valid", "invalid"], ROWS),
            "age": 17 + person % 37,
            "check": rng.choice(["pass", "fail"], ROWS, p=[0.95, 0.05]),
            "score": rng.normal(500, 80, ROWS).round(1),
        }
    )


def cpu_seconds(*words):
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    subprocess.run([EVIDENCE, *map(str, words)], check=True, stdout=subprocess.DEVNULL)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


def main():
    rng = np.random.default_rng(1)
    print("| Design | One study | By site | Ratio | A file for each site |\n|---|---|---|---|---|")
    for design, (trials, options) in DESIGNS.items():
        with tempfile.TemporaryDirectory() as name:
            folder, data = Path(name), simulated(rng, trials)
            data.to_csv(file := folder / "all.csv", index=False)
            (labs := folder / "labs").mkdir()
            for lab, rows in data.groupby("lab"):
                rows.to_csv(labs / f"{lab}.csv", index=False)
            ledgers = (folder / f"{at}.db" for at in itertools.count())
            command = ["log", "cueing", "--study", "S", *CONTRAST, *options, "--data"]
            one, by, each = (
                min(cpu_seconds(*command, *way, "--db", next(ledgers)) for _ in range(REPEATS))
                for way in ([file], [file, "--by", "lab"], [labs])
            )
        print(
            f"| {design} | {one:.2f} s | {by:.2f} s | {by / one:.2f} | {each:.2f} s |", flush=True
        )


if __name__ == "__main__":
    main()
