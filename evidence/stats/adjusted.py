"""The Bayes factor and estimate that allow for selective reporting.

The hypotheses are averaged over the ten accounts in `accounts.py`, after the idea of Bartoš et al.
(2023), Res. Synth. Methods 14, 99-116, but with a fixed ladder of accounts, so that nothing is
sampled.

    an effect   μ ~ Cauchy(0, 1/√2); τ ~ inverse-gamma(1, 0.15) with probability 1/2, else 0
    none        μ = 0; τ from that prior with probability (k - 1)/(2(k + 3)) for k samples, else 0

Every function takes finite estimates `y`, their positive variances `v`, which samples are
`exposed` to selection, the `groups` of rows that are effects, and each effect's `unit`: the size
of one d on its scale.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

import numpy as np

from evidence.stats import accounts
from evidence.stats.arrays import Bools, Floats, Ints
from evidence.stats.cores import for_each
from evidence.stats.groups import Groups
from evidence.stats.mean_posterior import Pieces, normal_pieces, quantiles
from evidence.stats.mean_priors import Cauchy, Zero
from evidence.stats.normal_fits import NormalFits, Samples
from evidence.stats.pooled_bayes import averaged, model_log_bfs, pooled_log_bf, running_log_bf
from evidence.stats.reading import CLEAR, Factors
from evidence.stats.tau_integral import Nodes, integrate, log_sum

_LEVELS = 0.5, 0.025, 0.975
_LARGEST_Z = 1e6  # beyond it, rounding in z² would reach the second decimal of a log
_LEAST_SHARE = np.log(2e-5)  # of a posterior, for one value of τ to count toward its quantiles


@dataclass(frozen=True, eq=False)
class Adjusted(Factors):
    """Each effect's factors, with the posterior median and central 95% of μ given an effect.

    `weights` has a line for each effect: the posterior probability of each of `ACCOUNTS`, with an
    effect and none equally likely beforehand.
    """

    estimate: Floats
    ci_low: Floats
    ci_high: Floats
    weights: Floats


def adjust(y: Floats, v: Floats, exposed: Bools, groups: Groups, unit: Floats) -> Adjusted:
    """The adjusted model of each effect."""
    samples = in_d(y, v, exposed, groups, unit)
    whole = _whole(samples, unit, _face_value(y, v, samples, unit, running=False))
    _lift_limit(whole, y, v, groups, unit, running=False)
    return whole


def adjust_running(
    y: Floats, v: Floats, exposed: Bools, groups: Groups, unit: Floats
) -> tuple[Adjusted, Factors]:
    """What `adjust` gives; and for each row, the factors of its effect's rows up to that one."""
    samples = in_d(y, v, exposed, groups, unit)
    found = _face_value(y, v, samples, unit, running=True)
    whole = _whole(samples, unit, Factors(*(each[groups.last] for each in vars(found).values())))
    # At face value the median has the sign of the weighted mean, if that is the same at every τ.
    tau2 = np.array([0, 0.03, 0.1, 0.3, 1, 10]) ** 2
    below = groups.running_sum(samples.y[:, None] / (samples.v[:, None] + tau2)) < 0
    found.negative[:] = below[:, 0]
    unsigned = (found.log_bf >= CLEAR) & (below != below[:, :1]).any(axis=1)
    wanted = (found.exposed > 0) | unsigned
    wanted[groups.last] = False

    def weigh_steps(_: Ints, rows: Ints, part: Samples) -> None:
        (steps,) = np.nonzero(wanted[rows])
        _average_accounts(found, rows[steps], part, steps, effect_nodes(part, steps))

    in_batches(weigh_steps, samples, groups.max(wanted))
    for name, column in vars(found).items():
        column[groups.last] = getattr(whole, name)
    _lift_limit(found, y, v, groups, unit, running=True)
    whole.log_bf_pooled[:] = found.log_bf_pooled[groups.last]
    return whole, found


def _whole(samples: Samples, unit: Floats, found: Factors) -> Adjusted:
    """Each effect's adjusted model, from its factors at face value."""
    sizes = np.empty((len(_LEVELS), len(unit)))
    weights = np.tile(accounts.PRIORS, (len(unit), 1))

    def unselected(chosen: Ints, _: Ints, part: Samples) -> None:
        sizes[:, chosen] = quantiles(list(_face_pieces(part)), len(chosen), _LEVELS)

    def exposed(chosen: Ints, _: Ints, part: Samples) -> None:
        effect = effect_nodes(part, part.groups.last)
        weights[chosen] = _average_accounts(found, chosen, part, part.groups.last, effect).T
        sizes[:, chosen] = quantiles(list(account_pieces(part, effect)), len(chosen), _LEVELS)

    in_batches(unselected, samples, found.exposed == 0, 10_000)
    in_batches(exposed, samples, found.exposed > 0)
    estimate, low, high = sizes * unit
    found.negative[:] = estimate < 0
    return Adjusted(**vars(found), estimate=estimate, ci_low=low, ci_high=high, weights=weights)


def in_d(y: Floats, v: Floats, exposed: Bools, groups: Groups, unit: Floats) -> Samples:
    """The samples on the scale of d."""
    each = unit[groups.index]
    v = np.maximum(v, (y / _LARGEST_Z) ** 2)
    return Samples(y / each, v / each**2, np.asarray(exposed, dtype=bool), groups)


def in_batches(
    work: Callable[[Ints, Ints, Samples], None],
    samples: Samples,
    wanted: Bools,
    rows_each: int = 2500,
) -> None:
    """Give `work` the wanted effects, a few at a time to bound the memory: which they are, their
    rows and their samples.
    """

    def work_on(chosen: Ints) -> None:
        rows, groups = samples.up_to(samples.groups.last[chosen])
        work(chosen, rows, Samples(samples.y[rows], samples.v[rows], samples.exposed[rows], groups))

    (effects,) = np.nonzero(wanted)
    if len(effects):
        batch = (np.cumsum(samples.groups.sizes[effects]) - 1) // rows_each
        for_each(work_on, np.split(effects, np.flatnonzero(np.diff(batch)) + 1))


def varying_without_effect(k: Ints) -> Floats:
    """The prior probability that τ > 0 when there is no effect and there are k samples."""
    return (k - 1) / (2 * (k + 3))


def log_nothing(samples: Samples) -> Floats:
    """The log likelihood up to each row, with no effect in any study and nothing selected."""
    return samples.groups.running_sum((samples.y**2 / samples.v + np.log(samples.v)) / -2)


def log_null(fixed: Floats, varying: Floats, k: Ints) -> Floats:
    """The log marginal likelihood of no effect, from those with τ = 0 and τ > 0."""
    share = varying_without_effect(k)
    with np.errstate(divide="ignore"):
        return np.asarray(np.logaddexp(np.log(1 - share) + fixed, np.log(share) + varying))


def log_bf_varies(only_varying: Floats, common: Floats, varying: Floats) -> Floats:
    """τ > 0 against τ = 0, from the log Bayes factors of τ alone, μ alone and both."""
    return averaged(varying, only_varying) - averaged(common, np.zeros(1))


def effect_nodes(samples: Samples, rows: Ints) -> Nodes:
    """The integral over τ and μ given an effect, by side and account, up to each row."""
    return integrate(samples, rows, accounts.with_effect, _biased_and_all)


def null_nodes(samples: Samples, rows: Ints) -> Nodes:
    """The integral over τ given no effect, by side and account, up to each row."""
    return integrate(samples, rows, accounts.without_effect, _biased_and_all)


def face_nodes(samples: Samples) -> Nodes:
    """The integral over τ and μ given an effect and no selection, for each effect."""

    def likelihood(fits: NormalFits) -> Floats:
        return fits.height + log_cauchy_integral(fits.mean, fits.weight)

    return integrate(samples, samples.groups.last, likelihood, np.atleast_2d)


def log_cauchy_integral(mean: Floats, weight: Floats) -> Floats:
    """ln ∫ exp(-weight·(μ - mean)²/2) over the prior of μ: a Voigt profile."""
    return np.log(2 * np.pi / weight) / 2 + Cauchy().log_density(mean, 1 / weight)


def account_pieces(
    samples: Samples, effect: Nodes, chosen: slice = slice(None)
) -> Iterator[Pieces]:
    """Each whole effect's posterior of μ and τ, given an effect and one of the chosen accounts."""
    log_terms = log_sum(effect.log_terms[:, chosen].reshape(-1, len(effect.tau)))
    owner, kept, log_share = _shares(log_terms, effect.groups)
    fits = NormalFits(samples, samples.groups.last[owner], effect.tau[kept])
    log_weight = effect.log_weight[kept] + log_share - log_terms[kept]
    return accounts.posterior_pieces(fits, owner, log_weight, chosen)


def _face_pieces(samples: Samples) -> Iterator[Pieces]:
    nodes = face_nodes(samples)
    owner, kept, log_share = _shares(nodes.log_terms, nodes.groups)
    mean, weight = nodes.mean[kept], nodes.weight[kept]
    height = log_share - log_cauchy_integral(mean, weight)
    return normal_pieces(owner, nodes.tau[kept], mean, weight, height)


def _shares(log_terms: Floats, groups: Groups) -> tuple[Ints, Ints, Floats]:
    """Of the nodes that count toward a posterior: whose they are, which, and their log shares."""
    log_share = log_terms - log_sum(log_terms, groups)[groups.index]
    (kept,) = np.nonzero(log_share > _LEAST_SHARE)
    return groups.index[kept], kept, log_share[kept]


def _biased_and_all(terms: Floats) -> Floats:
    """The likeliest biased account and the likeliest of all, which stand in for their sums."""
    either_side = terms.max(axis=0)
    biased = either_side[1:].max(axis=0)
    return np.array([biased, np.maximum(biased, either_side[0])])


def _face_value(y: Floats, v: Floats, samples: Samples, unit: Floats, *, running: bool) -> Factors:
    """The factors as they are when nothing is exposed, in which case μ integrates exactly."""
    groups = samples.groups
    rows = np.arange(len(y)) if running else groups.last
    pooled_of = running_log_bf if running else pooled_log_bf
    (_, only_varying), (common, varying) = model_log_bfs(
        samples.y, samples.v, groups, np.ones(len(groups)), [Zero(), Cauchy()], running=running
    )
    effect = averaged(common, varying)
    face = effect - log_null(np.zeros(1), only_varying, groups.position[rows] + 1)
    varies = log_bf_varies(only_varying, common, varying)

    exposed = samples.exposed_so_far[rows]
    unselected = np.where(exposed, np.nan, effect)
    kept = ~samples.exposed & groups.max(samples.exposed)[groups.index]
    if kept.any():
        alone = Groups.of(groups.index[kept])
        log_bf = pooled_of(y[kept], v[kept], alone, unit[groups.index[kept][alone.first]])
        latest = np.cumsum(kept)[rows] - 1
        both = (exposed > 0) & (exposed <= groups.position[rows])
        unselected[both] = log_bf[latest[both] if running else alone.index[latest[both]]]
    no_bias, negative = np.zeros(len(rows)), np.zeros(len(rows), dtype=bool)
    return Factors(face.copy(), face, no_bias, varies, effect, unselected, negative, exposed)


def _lift_limit(
    found: Factors, y: Floats, v: Floats, groups: Groups, unit: Floats, *, running: bool
) -> None:
    """The pooled Bayes factor is no difference of large logs, so it needs no limit on z."""
    if (v < (y / _LARGEST_Z) ** 2).any():
        found.log_bf_pooled[:] = (running_log_bf if running else pooled_log_bf)(y, v, groups, unit)


def _average_accounts(
    found: Factors, places: Ints, samples: Samples, rows: Ints, effect: Nodes
) -> Floats:
    """Fill in these places of `found` from the steps `rows`; and return the accounts' weights."""
    null, groups = null_nodes(samples, rows), samples.groups
    share = varying_without_effect(groups.position[rows] + 1)
    by_side = log_sum(effect.log_mixed(0.5), effect.groups)
    some, none = log_sum(by_side), log_sum(log_sum(null.log_mixed(share), null.groups))
    # The nodes are not placed for the first account where it is negligible, but it is known.
    some[0] = np.log(accounts.PRIORS[0]) + found.log_bf_pooled[places] + log_nothing(samples)[rows]
    none[0] = some[0] - found.log_bf_face[places]
    either = np.logaddexp(some, none)

    biased = found.exposed[places] > 0
    found.log_bf[places[biased]] = (log_sum(some) - log_sum(none))[biased]
    found.log_bf_bias[places[biased]] = (log_sum(either[1:]) - either[0])[biased]
    found.negative[places] = log_sum(by_side[1]) > log_sum(by_side[0])
    return np.exp(either - log_sum(either))
