"""Integrals over the inverse-gamma prior of τ, by a trapezoid rule in ln τ that refines itself.

Every integral starts on one coarse lattice, and halves the step only beside the nodes that can
hold mass. So the number of nodes grows with the logarithm of the number of samples, and the steps
of an effect ask for the same values of τ, which lets them share running sums.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from evidence.stats.arrays import Floats, Ints
from evidence.stats.groups import Groups
from evidence.stats.normal_fits import NormalFits, Samples
from evidence.stats.pooled_bayes import TAU_SCALE

NEGLIGIBLE = 8  # how far below its peak, in logs, an integrand is left out
_FIRST_STEP = 0.7
# The rule errs by 2·exp(-2π²/bend) on a normal peak, where bend = step² × curvature.
_GREATEST_BEND = 2.3

Likelihood = Callable[[NormalFits], Floats]


@dataclass(frozen=True, eq=False)
class Nodes:
    """The nodes of some integrals, one run of `groups` to each, starting with τ = 0.

    `log_terms` has a column for each node: the log likelihood plus `log_weight`. That is 0 at
    τ = 0. At the other nodes it is the prior times the step, so that they add up to the integral.
    `mean` and `weight` are those of `NormalFits`.
    """

    groups: Groups
    tau: Floats
    log_terms: Floats
    log_weight: Floats
    mean: Floats
    weight: Floats

    def log_mixed(self, varying: Floats | float) -> Floats:
        """The terms of a prior that gives τ > 0 this probability, and τ = 0 the rest."""
        share = np.broadcast_to(varying, len(self.groups))[self.groups.index]
        with np.errstate(divide="ignore"):
            return self.log_terms + np.log(np.where(self.tau > 0, share, 1 - share))


def log_sum(terms: Floats, groups: Groups | None = None) -> Floats:
    """ln Σ exp: over each group along the last axis, or with no groups over the first axis."""
    lowest = np.finfo(float).min
    if groups is None:
        top = np.maximum(terms.max(axis=0), lowest)
        total = np.exp(terms - top).sum(axis=0)
    else:
        top = np.maximum(np.maximum.reduceat(terms, groups.first, axis=-1), lowest)
        shares = np.exp(terms - np.repeat(top, groups.sizes, axis=-1))
        total = np.add.reduceat(shares, groups.first, axis=-1)
    with np.errstate(divide="ignore"):
        return np.asarray(top + np.log(total))


def log_prior(tau: Floats) -> Floats:
    """The log density of ln τ; and 0 at τ = 0."""
    rate = TAU_SCALE / np.where(tau > 0, tau, 1)
    return np.where(tau > 0, np.log(rate) - rate, 0)


def integrate(
    samples: Samples, rows: Ints, likelihood: Likelihood, watched: Callable[[Floats], Floats]
) -> Nodes:
    """Integrate a log likelihood for the samples up to each of these rows, which must ascend.

    `likelihood` gives an array whose last axis runs over the cells. `watched` reduces that to a
    line for each quantity whose integral must be right in relative terms.
    """
    owner, place = _first_nodes(samples, rows)
    step = np.full(len(rows), _FIRST_STEP)
    found: list[tuple[Ints, Floats, Floats, Floats, Floats]] = []
    # Of the integrals that are not finished, the nodes that may still matter.
    kept: list[Floats] = []
    spacing = 1.0  # in first steps, so that places are exact binary fractions
    while len(owner):
        order = np.lexsort((place, samples.groups.index[rows[owner]]))
        owner, place = owner[order], place[order]
        tau = np.exp(_FIRST_STEP * place)
        fits = NormalFits(samples, rows[owner], tau)
        terms = likelihood(fits) + log_prior(tau)
        found.append((owner, tau, terms, fits.mean, fits.weight))

        (positive,) = np.nonzero(tau)
        curvature = fits.tau_information()[positive] + 2 + TAU_SCALE / tau[positive]
        new = np.vstack([owner[positive], place[positive], curvature, watched(terms)[:, positive]])
        table = np.hstack([*kept, new])
        table = table[:, np.lexsort((table[1], table[0]))]
        each, heights = Groups.of(table[0]), table[3:]
        peaks = np.maximum.reduceat(heights, each.first, axis=1)
        bend = table[2] * (_FIRST_STEP * spacing) ** 2
        # Between nodes, a function rises above its higher end by an eighth of its bend at most.
        ceiling = (heights - peaks[:, each.index]).max(axis=0) + bend / 8
        unfinished = each.max((bend > _GREATEST_BEND) & (ceiling > -2))
        kept = [table[:, unfinished[each.index] & (ceiling > -NEGLIGIBLE)]]

        spacing /= 2
        step[table[0, each.first[unfinished]].astype(np.int64)] = _FIRST_STEP * spacing
        owner = np.repeat(kept[0][0].astype(np.int64), 2)
        place = (kept[0][1, :, None] + [-spacing, spacing]).ravel()
        fresh = (np.diff(owner, prepend=-1) != 0) | (np.diff(place, prepend=0) != 0)
        owner, place = owner[fresh], place[fresh]

    owner, tau, terms, mean, weight = (
        np.concatenate(parts, axis=-1) for parts in zip(*found, strict=True)
    )
    order = np.lexsort((tau, owner))
    owner, tau = owner[order], tau[order]
    log_step = np.log(step)[owner] * (tau > 0)
    terms, log_weight = terms.take(order, axis=-1) + log_step, log_prior(tau) + log_step
    return Nodes(Groups.of(owner), tau, terms, log_weight, mean[order], weight[order])


def _first_nodes(samples: Samples, rows: Ints) -> tuple[Ints, Floats]:
    """For each row, ln τ = -∞ and then the lattice's places between bounds on the mass."""
    groups = samples.groups
    k = groups.position[rows] + 1
    # As τ shrinks, the likelihood rises no faster than a power of 1/τ that counts the samples
    # precise enough to matter, so the prior wins below 0.15 over that power.
    power = 1 + np.minimum(k, np.cbrt(4 * TAU_SCALE**2 * groups.running_sum(1 / samples.v)[rows]))
    lowest = np.log(TAU_SCALE / (power + 4 * np.sqrt(power) + 2))
    # Above the largest estimate and standard error, the integrand falls as 1/τᵏ⁺¹.
    largest = groups.running(np.maximum, np.abs(samples.y) + np.sqrt(samples.v))[rows]
    highest = np.log(np.maximum(largest, 0.5)) + NEGLIGIBLE / (k + 1) + 0.5
    first = np.ceil(lowest / _FIRST_STEP)
    nodes = Groups((np.floor(highest / _FIRST_STEP) - first + 2).astype(np.int64))
    place = first[nodes.index] + nodes.position - 1
    place[nodes.first] = -np.inf
    return nodes.index, place
