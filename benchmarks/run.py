"""Times evidence beside its peers, and prints Markdown tables. See docs/performance.md."""

import argparse
import compileall
import platform
import secrets
import shlex
import sys
import tempfile
import time
from pathlib import Path

import growth
import targets
from bench import Bench
from kernels import kernels

import evidence

TARGETS = [targets.labs, targets.long_effect, targets.everyday, targets.bulk]
GROWTH = [growth.commands, growth.python, growth.pages]
SECTIONS = {
    "targets": TARGETS,
    "growth": GROWTH,
    **{each.__name__: [each] for each in (*TARGETS, kernels, *GROWTH, targets.slow_peers)},
}


def options():
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("--only", nargs="+", choices=SECTIONS, default=["targets", "kernels", "growth"])
    add("--rows", nargs="+", metavar="TEXT", default=[""], help="only rows whose names hold one")
    add("--list", action="store_true", help="name the rows, and time nothing")
    add("--small", action="store_true", help="a trial on small inputs; its times mean nothing")
    add("--seed", type=int, default=secrets.randbelow(10**6))
    add("--rscript", default="Rscript", help="an R that has metafor and metadat")
    add("--earlier", type=shlex.split, default=[], help="the command of an earlier release")
    return parser.parse_args()


def show(rows, *, names_only):
    """Print each row as it is measured. One that fails is marked, and makes the result False."""
    headers, sound = None, True
    for row in rows:
        if row.headers != headers:
            headers = row.headers
            print(f"\n| {' | '.join(headers)} |\n|{'---|' * len(headers)}")
        try:
            cells = [] if names_only else row.measure()
        except Exception as error:
            cells, sound = [f"FAILED: {error!r}"], False
        print(f"| {' | '.join(map(str, [row.name, *cells]))} |", flush=True)
    return sound


def main():
    given, start = options(), time.perf_counter()
    # As pip does on installing. Otherwise a checkout's start-up might include compiling.
    compileall.compile_dir(Path(evidence.__file__).parent, quiet=1)
    print(f"Seed {given.seed}; Python {platform.python_version()} on {platform.machine()}")
    with tempfile.TemporaryDirectory() as folder:
        bench = Bench(Path(folder), given.seed, given.rscript, given.earlier, given.small)
        rows = (row for name in given.only for each in SECTIONS[name] for row in each(bench))
        chosen = (row for row in rows if any(text in row.name for text in given.rows))
        sound = show(chosen, names_only=given.list)
    print(f"\n{time.perf_counter() - start:.0f} s in all")
    sys.exit(not sound)


if __name__ == "__main__":
    main()
