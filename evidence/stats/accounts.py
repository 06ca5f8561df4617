"""Ten accounts of how the exposed samples came to be reported, and the likelihood under each.

Bias runs toward a side s = ±1. With μ = s·m, m ≥ 0, z = s·y/√v and σ² = v + τ², an exposed
sample's density is:

    nothing selected   N(y; μ, σ²)
    selection (a, b)   N(y; μ, σ²)·ω(z)/A(m), where ω is 1 for z ≥ 1.96, a for 0 ≤ z < 1.96, else b,
                       and A(m) = b + (a - b)·Φ(m/σ) + (1 - a)·Φ((m - 1.96√v)/σ)
    inflation β        N(y; μ + s·β·√v, σ²)

An unselected sample's is N(y; μ, σ²) in all of them. So under any account a cell has

    ln L(s, m) = level(s, account) - weight·(m - s·mean)²/2 - tilt(account, m)

where the tilt is 0, Σ ln A(m) or β·m·Σw√v. Arrays run over side, account and cell, and logs
include the prior probability of the account.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.special import ndtr

from evidence.stats.arrays import Bools, Floats, Ints
from evidence.stats.groups import Groups
from evidence.stats.mean_posterior import (
    REACH,
    Pieces,
    interpolation,
    reach_to_zero,
    rounded,
    rule,
    sd_in_u,
    sharing,
    to_u,
)
from evidence.stats.normal_fits import NormalFits, runs_of
from evidence.stats.tau_integral import NEGLIGIBLE, log_prior


class Account(NamedTuple):
    """One account. `kind` is "none", "selection" or "inflation"."""

    kind: str
    prior: float
    not_significant: float = 1  # a: the relative chance that such a result is reported
    opposite: float = 1  # b: the same for a result on the other side of zero
    inflation: float = 0  # β, in standard errors


_STRENGTHS = (0.5, 0.25), (0.25, 0.06), (0.1, 0.02), (0.04, 0.004), (0.015, 0.001)
ACCOUNTS = (
    Account("none", 0.5),
    *(Account("selection", 0.09, a, b) for a, b in _STRENGTHS),
    *(Account("inflation", 0.0125, inflation=beta) for beta in (0.5, 1, 1.5, 2)),
)
PRIORS = np.array([account.prior for account in ACCOUNTS])
SIGNIFICANT = 1.96 - 1e-12  # 0.196/0.1 must not fall short by a rounding error
STRONGEST = len(_STRENGTHS)  # the place in `ACCOUNTS` of the strongest selection

_SELECTION, _INFLATION = slice(1, 6), slice(6, 10)
_A, _B = np.array(_STRENGTHS).T[:, :, None]
_BETA = np.array([account.inflation for account in ACCOUNTS[_INFLATION]])[:, None]
_SIDES = np.array([1.0, -1.0])[:, None]
_BLOCK = 10_000  # nodes times samples that are worked on together, to stay in the processor's cache


def without_effect(fits: NormalFits) -> Floats:
    """The log likelihood at μ = 0, where each side has probability 1/2."""
    terms: Floats = _level(fits) - fits.weight * fits.mean**2 / 2 - np.log(2)
    root_w = np.sqrt(fits.w)
    log_a = _log_reported(np.zeros(len(root_w)), root_w, np.sqrt(fits.samples.v[fits.term_row]))
    terms[:, _SELECTION] -= fits.total((log_a * fits.samples.exposed[fits.term_row]).T).T
    return terms


def with_effect(fits: NormalFits) -> Floats:
    """The log likelihood integrated over the Cauchy prior of μ, on each side of zero."""
    integrals: Floats = np.full((2, len(ACCOUNTS), len(fits.row)), -np.inf)
    for block in _blocks(fits, _hopeful(fits), fineness=0.85):
        # Sides one at a time, so that the largest array stays in the processor's cache.
        for side, normal in enumerate(block.normal):
            terms = normal - block.tilt
            top = terms.max(axis=1)
            terms -= top[:, None]
            integrals[side][:, block.cells] = top + np.log(_rough_exp(terms).sum(axis=1))
    return np.asarray(integrals + _level(fits))


def posterior_pieces(
    fits: NormalFits, owner: Ints, log_weight: Floats, accounts: slice = slice(None)
) -> Iterator[Pieces]:
    """The integrand of `with_effect` times each cell's weight, summed over these accounts."""
    level = (_level(fits) + log_weight)[:, accounts, None]
    # A distribution function needs over twice the nodes that its total does.
    for block in _blocks(fits, np.full(len(owner), True), fineness=2):
        terms = block.normal[:, None] - block.tilt[accounts] + level[..., block.cells]
        positive, negative = _rough_exp(terms).sum(axis=1, dtype=float)
        of_cells = owner[block.cells], fits.tau[block.cells]
        yield Pieces(*of_cells, block.low, block.high, positive)
        yield Pieces(*of_cells, -block.high, -block.low, negative[::-1])


def _rough_exp(logs: Floats) -> NDArray[np.float32]:
    """Of shares of a total, in single precision, which is ample and twice as quick."""
    shares = np.maximum(logs, -60, out=np.empty(logs.shape, np.float32), casting="same_kind")
    return np.exp(shares, out=shares)


def _level(fits: NormalFits) -> Floats:
    """The part of the log likelihood that does not depend on m."""
    samples, rows = fits.samples, fits.term_row
    level = np.empty((2, len(ACCOUNTS), len(fits.row)))
    level[:] = fits.height + np.log(PRIORS)[:, None]

    z = (samples.y / np.sqrt(samples.v))[:, None] * _SIDES.T
    bands = np.hstack([(z >= 0) & (z < SIGNIFICANT), z < 0]) & samples.exposed[:, None]
    weak, opposite = samples.groups.running_sum(bands)[fits.row].T.reshape(2, 2, 1, -1)
    level[:, _SELECTION] += weak * np.log(_A) + opposite * np.log(_B)

    se = np.sqrt(samples.v[rows]) * samples.exposed[rows]
    pull = _SIDES * fits.total(fits.w * se * samples.y[rows])
    level[:, _INFLATION] += _BETA * pull[:, None] - _BETA**2 / 2 * fits.total(fits.w * se**2)
    return level


def _log_reported(m: Floats, root_w: Floats, se: Floats) -> Floats:
    """ln A, the log of the chance that a sample is reported, for each strength of selection."""
    chances = np.ones((3, *m.shape))
    ndtr(m * root_w, out=chances[1])
    ndtr((m - SIGNIFICANT * se) * root_w, out=chances[2])
    reported: Floats = np.hstack([_B, _A - _B, 1 - _A]) @ chances.reshape(3, -1)
    np.log(reported, out=reported)
    return reported.reshape(len(_A), *m.shape)


def _hopeful(fits: NormalFits) -> Bools:
    """The cells that are not so far below another τ that no account could lift them.

    Without this, precise samples that disagree would need a vast rule at τ = 0. Selection moves
    a sample's log density up by 3.5 at most, and the mildest moves it down by 1.4 at most.
    Inflation shortens the vector of standardised residuals by 2 for each sample at most.
    """
    k, q = fits.samples.exposed_so_far[fits.row], np.maximum(fits.q, 0)
    face = fits.height + log_prior(fits.tau)
    floor = face - np.log1p(fits.weight) / 2 - np.log1p(2 * fits.mean**2 + 2 / fits.weight)
    best = np.full(len(fits.samples.y), -np.inf)
    np.maximum.at(best, fits.row, np.where(fits.tau > 0, floor, -np.inf))
    gain = np.maximum(3.5 * k, (q - np.maximum(np.sqrt(q) - 2 * np.sqrt(k), 0) ** 2) / 2)
    return np.asarray(face + gain > best[fits.row] - 1.4 * k - 2 * NEGLIGIBLE)


class _Block(NamedTuple):
    """Some cells, with a rule for m from `low` to `high` in u."""

    cells: Ints
    low: Floats
    high: Floats
    normal: Floats  # the log of the prior's mass and the quadratic; over side, node and cell
    tilt: Floats  # over account, node and cell


def _blocks(fits: NormalFits, wanted: Bools, fineness: float) -> Iterator[_Block]:
    """The integrand over m. Steps of like precision share a rule, and so their sums of ln A."""
    samples, (cells,) = fits.samples, np.nonzero(wanted)
    if not len(cells):
        return
    line, weight, k = (
        fits.lines.index[cells],
        fits.weight[cells],
        samples.exposed_so_far[fits.row[cells]],
    )
    runs = runs_of(line, np.floor(np.log(fits.weight[fits.lines.last][line] / weight) / 2.5))
    low, high, needed = _rules(fits.mean[cells], weight, k, runs)
    counts = rounded(fineness * needed)
    sums = _ReportedSums(fits, cells[runs.last], low, high)
    # Σ ln A is as smooth as one sample's density, so with many samples it is worked out at far
    # fewer nodes than the integrand, and interpolated.
    fewer = np.minimum(rounded(sums.nodes_needed()), counts)
    drag = fits.total(fits.w * (np.sqrt(samples.v) * samples.exposed)[fits.term_row])

    for (count, few), alike in sharing(counts, fewer):
        work = np.cumsum(np.maximum(k[runs.last] * few, runs.sizes * count)[alike])
        for batch in np.split(alike, np.flatnonzero(np.diff(work // _BLOCK)) + 1):
            places, run = _spans(runs.first[batch], runs.sizes[batch])
            reported = sums.at(few, batch, run, k[places])
            nodes = rule(low[batch], high[batch], count)
            for part in _slices(len(places), _BLOCK // count):
                at, of_run = cells[places[part]], batch[run[part]]
                m, log_mass = (table.take(run[part], axis=1) for table in nodes)
                tilt = np.zeros((len(ACCOUNTS), *m.shape))
                np.matmul(interpolation(few, count), reported[..., part], out=tilt[_SELECTION])
                np.multiply(_BETA[:, None], drag[at] * m, out=tilt[_INFLATION])
                distance = m - (_SIDES * fits.mean[at])[:, None]
                normal = log_mass - fits.weight[at] / 2 * distance**2
                yield _Block(at, low[of_run], high[of_run], normal, tilt)


def _slices(length: int, about: int) -> list[slice]:
    size = -(-length // max(round(length / max(about, 1)), 1))
    return [slice(start, start + size) for start in range(0, length, size)]


def _rules(mean: Floats, weight: Floats, k: Ints, runs: Groups) -> tuple[Floats, Floats, Floats]:
    """For each run of cells with k exposed samples: its range in u, and the nodes it needs.

    Bias only ever lowers m. Its log likelihood falls by 2√k for each standard deviation at most,
    which bounds how far the peak moves, and how steeply the integrand can fall from m = 0.
    """
    size, sd, steepest = np.abs(mean), weight**-0.5, 2 * np.sqrt(k)
    low = to_u(runs.min(np.maximum(size - sd * (2 * steepest + reach_to_zero(mean)), 0)))
    high = to_u(runs.max(size + sd * REACH))
    span = (high - low) / runs.min(sd_in_u(mean, sd))
    return low, high, np.maximum(span + 2, np.sqrt(2 * span * runs.max(steepest)))


def _spans(first: Ints, sizes: Ints) -> tuple[Ints, Ints]:
    """The `sizes` consecutive places from each `first`, and which span each is in."""
    span = np.repeat(np.arange(len(sizes)), sizes)
    return np.arange(len(span)) + (first + sizes - np.cumsum(sizes))[span], span


class _ReportedSums:
    """Σ ln A over the exposed samples, for runs of cells that end at `last`, on their ranges."""

    def __init__(self, fits: NormalFits, last: Ints, low: Floats, high: Floats) -> None:
        samples, row = fits.samples, fits.row[last]
        self._low, self._high = low, high
        self._v, self._tau2 = samples.v[samples.exposed], fits.tau[last] ** 2
        self._count = samples.exposed_so_far[row]
        self._first = np.cumsum(samples.exposed)[row] - self._count
        self._sd_in_u = sd_in_u(fits.mean[last], np.sqrt(samples.least_v[row] + self._tau2))

    def nodes_needed(self) -> Floats:
        """For a polynomial that is right to 0.001. ln A is analytic within 2σ or so of m ≥ 0."""
        span = (self._high - self._low) / self._sd_in_u
        return np.log(1000 * (self._count + 1)) * (0.5 + span / 6)

    def at(self, nodes: int, runs: Ints, run: Ints, k: Ints) -> Floats:
        """Over strength, node and cell, given each cell's place among these runs, and its k."""
        count = self._count[runs]
        sample, term_run = _spans(self._first[runs], count)
        v, start = self._v[sample], np.cumsum(count) - count
        m = rule(self._low[runs], self._high[runs], nodes)[0].take(term_run, axis=1)
        terms = _log_reported(m, (v + self._tau2[runs][term_run]) ** -0.5, np.sqrt(v))
        if len(run) == len(runs) and count.all():
            return np.add.reduceat(terms, start, axis=2)
        # Each term is between -4 and 0, so one long sum loses nothing that matters.
        sums = np.zeros((*terms.shape[:2], len(v) + 1))
        np.cumsum(terms, axis=2, out=sums[:, :, 1:])
        return sums.take(start[run] + k, axis=2) - sums.take(start, axis=2).take(run, axis=2)
