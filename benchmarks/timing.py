"""Timing whole processes and calls, and the ledgers to time them on."""

import statistics
import subprocess
import sys
import time
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import workloads

EVIDENCE = Path(sys.executable).with_name("evidence")
# A child starts with its parent's peak memory, so a small process of its own starts each command.
_LAUNCHER = """
import os, subprocess, sys, time
start = time.perf_counter()
_, status, usage = os.wait4(subprocess.Popen(sys.argv[1:], stdout=subprocess.DEVNULL).pid, 0)
print(time.perf_counter() - start, usage.ru_maxrss / 1024)
sys.exit(os.waitstatus_to_exitcode(status))
"""
_LONG_SECONDS = 5


@dataclass(frozen=True)
class Cost:
    seconds: float
    megabytes: float = 0

    def __str__(self):
        time = f"{self.seconds:.2f} s" if self.seconds >= 0.1 else f"{self.seconds * 1e3:.1f} ms"
        return f"{time}, {self.megabytes:.0f} MB" if self.megabytes else time


def _median(measure, repeats):
    """A slow run is not repeated."""
    costs = [measure()]
    if costs[0].seconds < _LONG_SECONDS:
        costs += [measure() for _ in range(repeats - 1)]
    return Cost(statistics.median(c.seconds for c in costs), max(c.megabytes for c in costs))


def process(*command, repeats=5):
    """`command` may hold functions, which give a fresh word for each run."""

    def measure():
        words = [str(word() if callable(word) else word) for word in command]
        launched = [sys.executable, "-S", "-c", _LAUNCHER, *words]
        output = subprocess.run(launched, check=True, stdout=subprocess.PIPE).stdout
        return Cost(*map(float, output.split()))

    return _median(measure, repeats)


def call(function, repeats=5):
    def measure():
        start = time.perf_counter()
        function()
        return Cost(time.perf_counter() - start)

    return _median(measure, repeats)


class Bench:
    """One run: its random numbers, its folder of ledgers, and its table of results."""

    def __init__(self, folder, seed, rscript):
        self.folder, self.rscript = Path(folder), rscript
        self.rng = np.random.default_rng(seed)

    def file(self, effects, studies):
        """A lab as CSV; `studies` is a count for every effect, or "uneven"."""
        path = self.folder / f"{effects}x{studies}.csv"
        if not path.exists():
            if studies == "uneven":
                counts = workloads.uneven(self.rng, effects)
            else:
                counts = workloads.even(effects, studies)
            workloads.lab(self.rng, counts).to_csv(path, index=False)
        return path

    def ledger(self, effects, studies):
        file = self.file(effects, studies)
        if not (path := file.with_suffix(".db")).exists():
            process(EVIDENCE, "import", file, "--db", path, repeats=1)
        return path

    @staticmethod
    def table(*headers):
        print(f"\n| {' | '.join(headers)} |\n|{'---|' * len(headers)}")

    @staticmethod
    def row(*cells):
        print(f"| {' | '.join(map(str, cells))} |", flush=True)

    def versus(self, work, ours, peer, theirs):
        self.row(work, ours, f"{peer}: {theirs}", f"{theirs.seconds / ours.seconds:.3g}×")
