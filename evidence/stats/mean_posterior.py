"""The posterior of μ under its Cauchy prior, as Gauss-Legendre rules, and its quantiles.

The rules work in u = asinh(μ/scale). There the prior is the smooth 1/(π cosh u), so one rule can
hold both the prior's peak and a likelihood that is thousands of times wider.
"""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cache

import numpy as np
from numpy.polynomial import legendre
from scipy.special import ndtri

from evidence.stats.arrays import Floats, Ints
from evidence.stats.groups import Groups
from evidence.stats.mean_priors import MEAN_SCALE
from evidence.stats.normal_fits import runs_of

REACH = 4  # standard deviations from its peak, beyond which a normal likelihood is left out
_CELLS = 24  # of a piece's table, for each 16 nodes


@dataclass(frozen=True, eq=False)
class Pieces:
    """Parts of some posteriors, each at one τ, with μ on a rule from `low` to `high` in u.

    `mass` has a line for each node and a column for each piece. `owner` is the posterior.
    """

    owner: Ints
    tau: Floats
    low: Floats
    high: Floats
    mass: Floats


def to_u(mean: Floats) -> Floats:
    return np.asarray(np.arcsinh(mean / MEAN_SCALE))


def reach_to_zero(mean: Floats) -> Floats:
    """`REACH` on the side of zero, where the prior is higher than at the likelihood's peak."""
    return np.asarray(np.sqrt(REACH**2 + 2 * np.log1p((mean / MEAN_SCALE) ** 2)))


def sd_in_u(mean: Floats, sd: Floats) -> Floats:
    """The width in u of a normal likelihood, on its outer flank, where it is narrowest."""
    return sd / np.hypot(MEAN_SCALE, np.abs(mean) + 2 * sd)


def rounded(needed: Floats) -> Ints:
    """Numbers of nodes, rounded up to 8, 12, 16, 24, 32..., so that many rules share each."""
    grain = 2 ** np.maximum(np.floor(np.log2(needed)) - 1, 2)
    return np.asarray(np.ceil(needed / grain) * grain, dtype=np.int64)


def sharing(*keys: Ints) -> Iterator[tuple[list[int], Ints]]:
    """Each combination of keys, and the places that have it."""
    order = np.lexsort(keys)
    for places in np.split(order, runs_of(*(key[order] for key in keys)).first[1:]):
        yield [int(key[places[0]]) for key in keys], places


def rule(low: Floats, high: Floats, count: int) -> tuple[Floats, Floats]:
    """μ and the log of its prior mass, with a line for each node and a column for each range."""
    x, weight = (values[:, None] for values in _gauss_legendre(count))
    half = (high - low) / 2
    sinh = np.sinh(low + half * (x + 1))
    return MEAN_SCALE * sinh, np.log((weight * half / np.pi) ** 2 / (1 + sinh**2)) / 2


def normal_pieces(
    owner: Ints, tau: Floats, mean: Floats, weight: Floats, height: Floats
) -> Iterator[Pieces]:
    """The prior times each likelihood exp(height - weight·(μ - mean)²/2)."""
    sd, inward = weight**-0.5, reach_to_zero(mean)
    low = to_u(mean - sd * np.where(mean > 0, inward, REACH))
    high = to_u(mean + sd * np.where(mean < 0, inward, REACH))
    for (count,), at in sharing(rounded(1.2 * (high - low) / sd_in_u(mean, sd) + 4)):
        mu, log_mass = rule(low[at], high[at], count)
        log_mass += height[at] - weight[at] / 2 * (mu - mean[at]) ** 2
        yield Pieces(owner[at], tau[at], low[at], high[at], np.exp(log_mass))


def quantiles(pieces: Sequence[Pieces], count: int, levels: Sequence[float]) -> Floats:
    """μ at each level (a line) of each of `count` posteriors (a column), of mass about 1 each.

    Newton's method on the probit of the distribution function, with bisection as its guard.
    """
    table = _Table(pieces)
    total = np.bincount(table.owner, table.mass, count)
    centre = np.bincount(table.owner, table.mass * table.centre, count) / total
    square = table.variance + (table.centre - centre[table.owner]) ** 2
    spread = np.sqrt(np.bincount(table.owner, table.mass * square, count) / total)
    ends = np.full(count, np.inf), np.full(count, -np.inf)
    np.minimum.at(ends[0], table.owner, table.low)
    np.maximum.at(ends[1], table.owner, table.high)

    found = []
    for z in ndtri(levels):
        (low, high), u = ends, np.clip(centre + z * spread, *ends)
        active, moved = np.ones(count, dtype=bool), ends[1] - ends[0]
        while active.any():
            (at,) = np.nonzero(active[table.owner])
            below, density = (
                np.bincount(table.owner[at], part, count) / total
                for part in table.read(at, u[table.owner[at]])
            )
            probit = ndtri(below.clip(1e-12, 1 - 1e-12))
            low, high = np.where(probit < z, u, low), np.where(probit > z, u, high)
            slope = np.maximum(density, 1e-200) * np.sqrt(2 * np.pi) * np.exp(probit**2 / 2)
            move = (z - probit) / slope
            near = np.abs(z - probit) < 1e-3
            safe = (low <= u + move) & (u + move <= high) & (np.abs(move) <= moved / 2)
            move = np.where(safe, move, np.where(near, 0, (low + high) / 2 - u)) * active
            u, moved = u + move, np.abs(move)
            active &= ~near & (moved > 1e-9 * spread)
        found.append(u)
    return MEAN_SCALE * np.sinh(found)


def as_normals(pieces: Iterable[Pieces], finest: float) -> tuple[Ints, Floats, Floats, Floats]:
    """Normal mixtures for μ plus a N(0, τ²) deviation: owners in order, masses, means, variances.

    A piece is cut into parts of equal mass, and each becomes the normal with its moments. There
    are as many parts as could be told apart through τ and a further error of SD `finest`.
    """
    found = []
    for each in pieces:
        mass = np.maximum(np.diff(each.mass.T @ _maps(len(each.mass))[0]), 0) + 1e-30
        edges = MEAN_SCALE * np.sinh(np.linspace(each.low, each.high, mass.shape[1] + 1, axis=1))
        total, mu = mass.sum(axis=1), (edges[:, 1:] + edges[:, :-1]) / 2
        centre = (mass * mu).sum(axis=1) / total
        mu -= centre[:, None]
        sd = np.sqrt((mass * mu**2).sum(axis=1) / total)
        cuts = np.ceil(np.minimum(6 * np.sqrt(total) * sd / np.hypot(each.tau, finest), 10))
        rank = (np.cumsum(mass, axis=1) - mass / 2) / total[:, None]
        piece = np.repeat(np.arange(len(mass)), mass.shape[1])
        parts = runs_of(piece, np.floor(np.minimum(rank, 0.999) * cuts[:, None]).ravel())
        share, first, second = (
            parts.sum((mass * power).ravel()) for power in (1, mu, mu**2 + np.diff(edges) ** 2 / 12)
        )
        piece, shift = piece[parts.first], first / share
        variance = second / share - shift**2 + each.tau[piece] ** 2
        found.append([each.owner[piece], share, centre[piece] + shift, variance])
    owner, share, mean, variance = (np.concatenate(column) for column in zip(*found, strict=True))
    order = np.argsort(owner, kind="stable")
    order = order[share[order] > 1e-5]
    return owner[order], share[order], mean[order], variance[order]


class _Table:
    """Each piece's mass below evenly spaced values of u, and its slope there, end to end."""

    def __init__(self, pieces: Sequence[Pieces]) -> None:
        self.owner = np.concatenate([each.owner for each in pieces])
        self.low = np.concatenate([each.low for each in pieces])
        self.high = np.concatenate([each.high for each in pieces])
        below, slope, moments, points = [], [], [], []
        for each in pieces:
            mass, (to_below, to_slope, powers) = each.mass.T, _maps(len(each.mass))
            below.append((mass @ to_below).ravel())
            slope.append((mass @ to_slope).ravel())
            moments.append(mass @ powers)
            points.append(np.full(len(mass), to_below.shape[1]))
        self._below, self._slope = np.concatenate(below), np.concatenate(slope)
        runs = Groups(np.concatenate(points))
        self._first, self._cells = runs.first, runs.sizes - 1
        self.mass, first, second = np.concatenate(moments).T
        first, second = (moment / np.maximum(self.mass, 1e-300) for moment in (first, second))
        width = self.high - self.low
        self.centre, self.variance = self.low + width * first, width**2 * np.abs(second - first**2)
        self._cells_in_u = self._cells / width

    def read(self, at: Ints, u: Floats) -> tuple[Floats, Floats]:
        """These pieces' mass below u, and their density at it, by Hermite's cubic."""
        cells, scale = self._cells[at], self._cells_in_u[at]
        free = (u - self.low[at]) * scale
        place = np.minimum(np.maximum(free, 0), cells)
        cell = np.minimum(place.astype(np.int64), cells - 1)
        x, point = place - cell, self._first[at] + cell
        start, left, right = self._below[point], self._slope[point], self._slope[point + 1]
        rise = self._below[point + 1] - start
        cubic = left + right - 2 * rise
        square = rise - left - cubic
        density = (left + x * (2 * square + 3 * x * cubic)) * scale * (free == place)
        return start + x * (left + x * (square + x * cubic)), density


@cache
def _gauss_legendre(count: int) -> tuple[Floats, Floats]:
    return legendre.leggauss(count)


@cache
def interpolation(few: int, count: int) -> Floats:
    """From a function's values at the nodes of a rule of `few` to those at a rule of `count`."""
    if few == count:
        return np.eye(count)
    wanted = legendre.legvander(_gauss_legendre(count)[0], few - 1)
    return np.asarray(wanted @ _series(few) * _gauss_legendre(few)[1])


def _series(count: int) -> Floats:
    """From a rule's masses to the Legendre series of their density."""
    return (legendre.legvander(_gauss_legendre(count)[0], count - 1) * (np.arange(count) + 0.5)).T


@cache
def _maps(count: int) -> tuple[Floats, Floats, Floats]:
    """From a rule's masses to its table, through the polynomial that they fix; and to moments."""
    x, cells = _gauss_legendre(count)[0], count * _CELLS // 16
    series = _series(count)
    even = np.linspace(-1, 1, cells + 1)
    below = legendre.legvander(even, count) @ legendre.legint(series, lbnd=-1)
    slope = legendre.legvander(even, count - 1) @ series * (2 / cells)
    return below.T, slope.T, np.vander((x + 1) / 2, 3, increasing=True)
