"""One run's settings, and the files and ledgers that it times. Each is made when first needed."""

import itertools
import shutil
import zlib
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path

import numpy as np
import workloads
from timing import EVIDENCE, process


@dataclass
class Bench:
    folder: Path
    seed: int
    rscript: str
    earlier: list[str]  # the command of an earlier release, if one is to be timed
    small: bool
    _numbers: itertools.count = field(default_factory=itertools.count)
    _imports: dict = field(default_factory=dict)

    def size(self, count):
        """The count itself or, in a trial run, a hundredth of it."""
        return min(count, max(count // 100, 10)) if self.small else count

    def rng(self, name):
        """A workload's own random numbers, which are the same whichever rows are run."""
        return np.random.default_rng([self.seed, zlib.crc32(name.encode())])

    def fresh(self, suffix):
        """A function that gives a new file's name each time."""
        return lambda: self.folder / f"fresh-{next(self._numbers)}.{suffix}"

    def copies(self, ledger):
        """A function that gives a new copy of a ledger each time, for what would change it."""
        name = self.fresh("db")
        return lambda: shutil.copy(ledger, name())

    def csv(self, name, make):
        if not (path := self.folder / f"{name}.csv").exists():
            make(self.rng(name)).to_csv(path, index=False)
        return path

    def lab(self, effects, studies, *, unselected=False):
        """A lab as CSV; `studies` is a count for every effect, or "uneven"."""

        def make(rng):
            if studies == "uneven":
                counts = workloads.uneven(rng, self.size(effects))
            else:
                counts = workloads.even(self.size(effects), self.size(studies))
            rows = workloads.lab(rng, counts)
            return rows.assign(unselected="yes") if unselected else rows

        return self.csv(f"{effects}x{studies}{'-unselected' * unselected}", make)

    def literature(self, results):
        make = partial(workloads.literature, results=self.size(results))
        return self.csv(f"literature-{results}", make)

    def imported(self, file, *, earlier=False):
        """A ledger of the file, and what it cost to import."""
        if (file, earlier) not in self._imports:
            path, command = self.fresh("db")(), self.earlier if earlier else [EVIDENCE]
            cost = process(*command, "import", file, "--confirm", "--db", path, repeats=1)
            self._imports[file, earlier] = path, cost
        return self._imports[file, earlier]

    def ledger(self, effects, studies, *, unselected=False, earlier=False):
        return self.imported(self.lab(effects, studies, unselected=unselected), earlier=earlier)[0]
