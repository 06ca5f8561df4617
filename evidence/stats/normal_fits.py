"""The likelihood of y ~ N(μ, v + τ²) as a function of μ, at chosen steps and values of τ.

A *cell* is one step of one effect (the samples up to a row) at one τ. The cells of an effect that
share a τ make a *line*, and share one pass over its samples.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from evidence.stats.arrays import Bools, Floats, Ints
from evidence.stats.groups import Groups


@dataclass(frozen=True, eq=False)
class Samples:
    """Estimates and variances on the scale of d, grouped by effect."""

    y: Floats
    v: Floats
    exposed: Bools
    groups: Groups

    def up_to(self, rows: Ints) -> tuple[Ints, Groups]:
        """For each row in turn, its effect's rows from the first to that one; and their runs."""
        runs = Groups(self.groups.position[rows] + 1)
        return np.arange(runs.sizes.sum()) + np.repeat(rows - runs.last, runs.sizes), runs

    @cached_property
    def exposed_so_far(self) -> Ints:
        return self.groups.running_sum(self.exposed)

    @cached_property
    def least_v(self) -> Floats:
        """The smallest variance so far."""
        return self.groups.running(np.minimum, self.v)


def runs_of(*keys: Floats | Ints) -> Groups:
    """The runs of places in which none of the keys changes."""
    changes = np.any([key[1:] != key[:-1] for key in keys], axis=0)
    return Groups(np.diff(np.flatnonzero(changes) + 1, prepend=0, append=len(keys[0])))


class NormalFits:
    """At each cell, ln L(μ) = `height` - `weight`·(μ - `mean`)²/2, without the factors of 2π.

    The cells come in order of effect, τ and row.
    """

    def __init__(self, samples: Samples, row: Ints, tau: Floats) -> None:
        self.samples, self.row, self.tau = samples, row, tau
        self.lines = runs_of(samples.groups.index[row], tau)
        # A term is one sample in one line.
        self.term_row, self._terms = samples.up_to(row[self.lines.last])
        tau2 = self._for_terms(tau[self.lines.last] ** 2)
        self.w = 1 / (samples.v[self.term_row] + tau2)
        self.weight = self.total(self.w)
        y = samples.y[self.term_row]
        self.mean = self.total(self.w * y) / self.weight
        # Squares are taken about the line's last mean, so that large z do not cancel.
        residual = y - self._for_terms(self.mean[self.lines.last])
        offset = self.mean - self.mean[self.lines.last][self.lines.index]
        self.q = self.total(self.w * residual**2) - self.weight * offset**2
        self.height = (self.total(np.log(self.w)) - self.q) / 2

    def total(self, terms: Floats) -> Floats:
        """Each cell's sum over its samples."""
        if len(self.lines) == len(self.row):
            return self._terms.sum(terms)
        return self._terms.running_sum(terms)[self._last_term]

    def tau_information(self) -> Floats:
        """The Fisher information about ln τ, 2Σ(τ²w)²."""
        return 2 * self.tau**4 * self.total(self.w**2)

    @cached_property
    def _last_term(self) -> Ints:
        return self._terms.first[self.lines.index] + self.samples.groups.position[self.row]

    def _for_terms(self, of_line: Floats) -> Floats:
        return np.repeat(of_line, self._terms.sizes)
