"""The pooled Bayes factor: an even mix of a common and a varying effect, against none at all.

The model and priors are those of Gronau et al. (2017), Compr. Results Soc. Psychol. 2, 123-138:
y ~ N(μ, v + τ²), μ ~ Cauchy(0, 1/√2) and τ ~ inverse-gamma(1, 0.15), on the scale of d. Given τ
the integral over μ is a Voigt profile, which leaves one smooth integral over ln τ.
"""

from collections.abc import Sequence

import numpy as np

from evidence.stats.arrays import Floats, Ints
from evidence.stats.groups import Groups
from evidence.stats.mean_priors import Cauchy, MeanPrior
from evidence.stats.sweep import Block, sweep
from evidence.stats.tabulated import MARGIN, bend, subdivide

TAU_SCALE = 0.15
_NEGLIGIBLE = 11  # how far below its peak, in logs, an integrand is left out


def pooled_log_bf(y: Floats, v: Floats, groups: Groups, unit: Floats) -> Floats:
    """Each group's log Bayes factor. `unit` is the size of one d on each group's scale."""
    return averaged(*model_log_bfs(y, v, groups, unit, [Cauchy()])[0])


def running_log_bf(y: Floats, v: Floats, groups: Groups, unit: Floats) -> Floats:
    """For each row, the log Bayes factor of its group's rows up to and including it."""
    return averaged(*model_log_bfs(y, v, groups, unit, [Cauchy()], running=True)[0])


def averaged(common: Floats, random: Floats) -> Floats:
    """The log marginal likelihood of an even mix of two models."""
    mixed: Floats = np.logaddexp(common, random) - np.log(2)
    return mixed


def model_log_bfs(
    y: Floats,
    v: Floats,
    groups: Groups,
    unit: Floats,
    priors: Sequence[MeanPrior],
    *,
    running: bool = False,
) -> list[tuple[Floats, Floats]]:
    """For each prior, the log Bayes factors of a common and of a varying effect against none."""
    y, v = y / unit[groups.index], v / unit[groups.index] ** 2
    wanted = slice(None) if running else groups.last
    weight, weighted, null = (
        groups.running_sum(terms)[wanted] for terms in (1 / v, y / v, y**2 / v + np.log(v))
    )
    mean = weighted / weight
    flat = (weighted * mean + np.log(2 * np.pi / weight)) / 2
    common = [flat + prior.log_density(mean, 1 / weight) for prior in priors]
    random = _log_marginals(y, v, groups, priors, running)[:, wanted] + null / 2
    return list(zip(common, random, strict=True))


def _log_marginals(
    y: Floats, v: Floats, groups: Groups, priors: Sequence[MeanPrior], running: bool
) -> Floats:
    """Of the varying effect, without the factors of 2π: a line for each prior, a column a row."""
    # No estimate is known better than its own digits; rounding must not pass for heterogeneity.
    v = np.maximum(v, (1e-13 * y) ** 2)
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

    log_sums = np.zeros((len(priors), len(y)))

    def visit(rows: Ints, block: Block) -> None:
        deviance = block.total("deviance", block.precision * block.surprise**2 - np.log(block.w))
        if len(rows):
            mean, variance = block.table(block.mean), block.table(block.variance)
            rate = TAU_SCALE / np.sqrt(block.tau2)
            log_prior = block.table(np.broadcast_to(np.log(rate) - rate, block.w.shape))
            flat = log_prior + (np.log(2 * np.pi * variance) - deviance) / 2
            log_sums[:, rows] = [_log_sum_over_tau(flat, mean, variance, each) for each in priors]

    sweep(y, v, groups, nodes, grid, visit, running=running)
    log_sums += np.log(step)[groups.index]
    return log_sums


def _log_sum_over_tau(flat: Floats, mean: Floats, variance: Floats, prior: MeanPrior) -> Floats:
    """The trapezoid rule in ln τ, in units of the grid's step, as fine as each peak needs.

    `flat` is the log integrand under a flat prior for μ. The Voigt profile is costly, so a
    stand-in first shows which points can matter.
    """
    stand_in, slack = prior.rough_log_density(mean, variance)
    rough = flat + stand_in
    peak = (rough - slack).max(axis=1)
    rough -= peak[:, None]

    bends = bend(rough)
    bends[:, [0, -1]] = 0
    # Between nodes, a function rises above its higher end by about an eighth of its bend at most.
    ceiling = rough + bends / 6
    # The rule errs by 2·exp(-2π²σ²/h²) on a peak of width σ: 1e-7 when the bend h²/σ² is 1.2.
    # A loose stand-in may hide some of the bend.
    sharpness = ((bends + slack / 8) * (ceiling > -3)).max(axis=1)
    halvings = np.ceil(np.log2(np.maximum(sharpness / 1.2, 0.25)) / 2).astype(np.int64)

    log_sums, exact = np.empty(len(rough)), not slack.any()
    for halved in np.unique(halvings).tolist():
        chosen, tables = halvings == halved, [rough] if exact else [rough, mean, variance]
        if halved <= 0:
            line, keep = np.arange(len(rough)), (rough > -_NEGLIGIBLE) & chosen[:, None]
            keep[:, 1::2] &= halved == 0
        else:
            near = (ceiling > -_NEGLIGIBLE) & chosen[:, None]
            line, node = np.nonzero((near[:, :-1] | near[:, 1:])[:, MARGIN:-MARGIN])
            tables = [subdivide(table, line, node + MARGIN, 2**halved) for table in tables]
            cells = Groups.of(line)
            top = cells.max(tables[0].max(axis=1) - slack[line, node + MARGIN])
            keep = tables[0] > top[cells.index, None] - _NEGLIGIBLE
            keep[:, -1] = False  # the next cell starts here
        points = np.flatnonzero(keep)
        terms, *normal = (table.ravel()[points] for table in tables)
        if not exact:
            terms += prior.log_density(*normal) - prior.rough_log_density(*normal)[0]
        each = Groups.of(line[points // keep.shape[1]])
        largest = each.max(terms)
        total = each.sum(np.exp(terms - largest[each.index]))
        log_sums[chosen] = peak[chosen] + largest + np.log(total / 2.0**halved)
    return log_sums
