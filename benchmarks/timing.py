"""Timing whole processes and calls, and the tables that the times go in."""

import statistics
import subprocess
import sys
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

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
PEERS = Path(__file__).parent / "peers"
VERSUS = ("Work", "evidence", "Peer", "Speed")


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


def call(function, *arguments, repeats=5):
    """`arguments` may hold functions too, which are not timed."""

    def measure():
        given = [each() if callable(each) else each for each in arguments]
        start = time.perf_counter()
        function(*given)
        return Cost(time.perf_counter() - start)

    return _median(measure, repeats)


def printed(*command):
    """The numbers that a peer's script prints."""
    output = subprocess.run(command, check=True, stdout=subprocess.PIPE).stdout
    return [float(word) for word in output.split()]


@dataclass(frozen=True)
class Row:
    """A line of a table. Nothing is built or timed until `measure` is asked for its other cells."""

    headers: tuple[str, ...]
    name: str
    measure: Callable[[], list]


def versus(name, ours, peer, theirs):
    """A row from two functions that give a `Cost`. The peer's may give None, if it is absent."""

    def measure():
        own, other = ours(), theirs()
        if other is None:
            return [own, "–", "–"]
        return [own, f"{peer}: {other}", f"{other.seconds / own.seconds:.3g}×"]

    return Row(VERSUS, name, measure)
