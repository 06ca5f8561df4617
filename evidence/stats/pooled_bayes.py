"""The pooled Bayes factor: an even mix of a common and a varying effect, against none at all.

The model and priors are those of Gronau et al. (2017), Compr. Results Soc. Psychol. 2, 123-138:
y ~ N(μ, v + τ²), μ ~ Cauchy(0, 1/√2) and τ ~ inverse-gamma(1, 0.15), on the scale of d. Given τ
the integral over μ is a Voigt profile, which leaves one smooth integral over ln τ.
"""

from dataclasses import dataclass
from typing import Protocol

import numpy as np
from scipy.special import voigt_profile

from evidence.stats.arrays import Floats, Ints
from evidence.stats.groups import Groups
from evidence.stats.sweep import Block, sweep
from evidence.stats.tabulated import MARGIN, bend, subdivide

MEAN_SCALE = 0.5**0.5
TAU_SCALE = 0.15
_NEGLIGIBLE = 11  # how far below its peak, in logs, an integrand is left out


class MeanPrior(Protocol):
    """A prior for μ, as the density that it implies for a normal estimate of μ."""

    def log_density(self, mean: Floats, variance: Floats) -> Floats: ...

    def rough_log_density(self, mean: Floats, variance: Floats) -> tuple[Floats, Floats]:
        """A quick, smooth stand-in that finds where the mass is, and how far too high it can be."""


@dataclass(frozen=True)
class Cauchy:
    scale: float = MEAN_SCALE

    def log_density(self, mean: Floats, variance: Floats) -> Floats:
        return np.log(voigt_profile(mean, np.sqrt(variance), self.scale), dtype=np.float64)

    def rough_log_density(self, mean: Floats, variance: Floats) -> tuple[Floats, Floats]:
        width2 = variance + self.scale**2
        width = np.sqrt(width2)
        return np.log(width / (np.pi * (width2 + mean**2))), np.log(width / self.scale)


def pooled_log_bf(y: Floats, v: Floats, groups: Groups, unit: Floats) -> Floats:
    """Each group's log Bayes factor. `unit` is the size of one d on each group's scale."""
    return averaged(*model_log_bfs(y, v, groups, unit, Cauchy()))


def running_log_bf(y: Floats, v: Floats, groups: Groups, unit: Floats) -> Floats:
    """For each row, the log Bayes factor of its group's rows up to and including it."""
    return averaged(*model_log_bfs(y, v, groups, unit, Cauchy(), running=True))


def averaged(common: Floats, random: Floats) -> Floats:
    """The log marginal likelihood of an even mix of two models."""
    mixed: Floats = np.logaddexp(common, random) - np.log(2)
    return mixed


def model_log_bfs(
    y: Floats, v: Floats, groups: Groups, unit: Floats, prior: MeanPrior, *, running: bool = False
) -> tuple[Floats, Floats]:
    """The log Bayes factors of a common and of a varying effect, against y ~ N(0, v)."""
    y, v = y / unit[groups.index], v / unit[groups.index] ** 2
    wanted = slice(None) if running else groups.last
    weight, weighted, null = (
        groups.running_sum(terms)[wanted] for terms in (1 / v, y / v, y**2 / v + np.log(v))
    )
    mean = weighted / weight
    common = (weighted * mean + np.log(2 * np.pi / weight)) / 2 + prior.log_density(
        mean, 1 / weight
    )

    # Interpolation errors add up over studies, so a long group gets a finer grid.
    step = np.select([groups.sizes <= 40, groups.sizes <= 20_000], [0.25, 0.125], 0.1)
    # As τ shrinks, the likelihood rises no faster than 1/τᵏ, where k counts the studies precise
    # enough to matter, so the prior wins below τ = 0.15/k. Above the largest estimate, the
    # integrand falls at least as fast as 1/τ².
    k = 1 + np.minimum(groups.sizes, np.cbrt(TAU_SCALE**2 * groups.sum(1 / v)))
    lowest = np.log(TAU_SCALE / (k + 5 * np.sqrt(k) + 8)) - MARGIN * step
    reach = np.log(np.maximum(groups.max(np.abs(y) + np.sqrt(v)), 1)) + _NEGLIGIBLE / 2
    nodes = np.ceil((reach - lowest) / step).astype(np.int64) + 1

    def grid(members: Ints, count: int) -> Floats:
        tau2: Floats = np.exp(2 * (lowest[members, None] + step[members, None] * np.arange(count)))
        return tau2

    random = np.empty(len(y))
    for rows, block in sweep(y, v, groups, nodes, grid, running=running):
        deviance = block.deviance()
        if len(rows):
            random[rows] = _log_sum_over_tau(block, deviance, prior)
    return common, (random + np.log(step)[groups.index])[wanted] + null / 2


def _log_sum_over_tau(block: Block, deviance: Floats, prior: MeanPrior) -> Floats:
    """The trapezoid rule in ln τ, in units of one step, with as many halvings as it needs."""
    mean, variance = block.table(block.mean), block.table(block.variance)
    rate = TAU_SCALE / np.sqrt(block.tau2)
    log_prior = block.table(np.broadcast_to(np.log(rate) - rate, block.w.shape))
    stand_in, excess = prior.rough_log_density(mean, variance)
    rough = log_prior + (np.log(2 * np.pi * variance) - deviance) / 2 + stand_in

    lines, width = rough.shape
    peak = (rough - excess).max(axis=1)
    rough -= peak[:, None]
    bends = bend(rough)
    bends[:, [0, -1]] = 0
    # Between nodes, a function rises above its higher end by an eighth of its bend at most.
    near = rough + bends / 6 > -_NEGLIGIBLE
    # The rule errs by 2·exp(-2π²σ²/h²) on a peak of width σ: 1e-5 when the bend h²/σ² is 1.6.
    sharpness = (bends * (rough + bends / 6 > -4)).max(axis=1)
    halvings = np.ceil(np.log2(np.maximum(sharpness / 1.6, 1)) / 2).astype(np.int64)

    log_sums = np.empty(lines)
    for halved in np.unique(halvings).tolist():
        chosen, parts = halvings == halved, 2**halved
        if parts == 1:
            (points,) = np.nonzero(((rough > -_NEGLIGIBLE) & chosen[:, None]).ravel())
            line = points // width
            terms, means, variances = (x.ravel()[points] for x in (rough, mean, variance))
        else:
            cells = (near[:, :-1] | near[:, 1:])[:, MARGIN:-MARGIN] & chosen[:, None]
            line, node = np.nonzero(cells)
            fine = [subdivide(x, line, node + MARGIN, parts) for x in (rough, mean, variance)]
            top = Groups.of(line)
            floor = top.max(fine[0].max(axis=1) - excess[line, node + MARGIN + 1]) - _NEGLIGIBLE
            keep = fine[0] > floor[top.index, None]
            keep[:, -1] = False
            (points,) = np.nonzero(keep.ravel())
            line = line[points // (parts + 1)]
            terms, means, variances = (x.ravel()[points] for x in fine)
        terms += prior.log_density(means, variances) - prior.rough_log_density(means, variances)[0]
        each = Groups.of(line)
        largest = each.max(terms)
        log_sums[chosen] = largest + np.log(each.sum(np.exp(terms - largest[each.index])) / parts)
    log_sums += peak
    return log_sums
