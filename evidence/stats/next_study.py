"""What one more unselected study would do to the adjusted reading.

Its estimate is N(μ, v + τ²) under every account, so it multiplies the marginal likelihood of each
hypothesis by that hypothesis's predictive density. The estimate itself is drawn from the whole
posterior: over the accounts, with an effect and none equally likely beforehand. Nothing is
simulated, and probabilities are right to 0.01 in an outlook and about 0.03 in a settling study.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from evidence.stats import adjusted
from evidence.stats.accounts import PRIORS
from evidence.stats.arrays import Bools, Floats, Ints
from evidence.stats.groups import Groups
from evidence.stats.mean_posterior import as_normals
from evidence.stats.normal_fits import Samples
from evidence.stats.pooled_bayes import averaged
from evidence.stats.reading import READINGS, RULE, Factors, read, rule_row
from evidence.stats.tau_integral import Nodes, log_sum

# The studies that are tried, as people in two equal groups. Their variance of d is 4/people.
PEOPLE = np.array([20, 80, 300, 1200, 5000, 20_000])
_SETTLES = np.array([reading in READINGS[:3] for reading, _ in RULE])
_BATCH = 400  # rows
_WORTHWHILE = 0.05  # the gain in the chance of settling that justifies a larger study
_PARTS = 6
_LEAST_SHARE = -10  # in logs, of a hypothesis's posterior, for a value of τ to be kept
_UNINFORMATIVE = 1e4  # a variance of d


@dataclass(frozen=True)
class Outlook:
    """The probability of each reading after one more study.

    `for_effect` and `for_no_effect` are those of reading so, in either direction for an effect,
    by a Bayes factor that reaches the given ratio.
    """

    readings: dict[str, float]
    for_effect: float
    for_no_effect: float


@dataclass(frozen=True, eq=False)
class Settling:
    """For each effect, the study that would move its reading to an effect or to no effect.

    Where `possible`, it is the smallest that does so with the wanted probability. Elsewhere no
    study of up to `PEOPLE[-1]` does, and it is the smallest within 0.05 of the best chance.
    None is tried whose variance is above the mean of the effect's samples.
    """

    possible: Bools
    variance: Floats  # of its estimate, on the effect's scale
    chance: Floats  # of reading `effect`, `opposite effect` or `no effect` after it


def outlook(
    y: Floats, v: Floats, exposed: Bools, unit: float, variance: float, log_ratio: float
) -> Outlook:
    """One effect's readings after an unselected study whose estimate has this variance."""
    samples = adjusted.in_d(y, v, exposed, Groups.single(len(y)), np.array([unit]))
    variance /= unit**2
    chance, factors = _Posterior(samples, variance).outcomes(np.array([variance]), points=300)
    reading, _, log_bf = read(factors)
    none, effect = reading == "no effect", np.isin(reading, READINGS[:2])

    def total(marked: Bools) -> float:
        return round(float(chance[marked].sum()), 4)

    return Outlook(
        {name: total(reading == name) for name in READINGS},
        total(effect & (log_bf >= log_ratio)),
        total(none & (log_bf <= -log_ratio)),
    )


def settling_study(
    y: Floats, v: Floats, exposed: Bools, groups: Groups, unit: Floats, probability: float = 0.8
) -> Settling:
    """The unselected study that would settle each effect. The input is as for `adjust`."""
    samples, found = adjusted.in_d(y, v, exposed, groups, unit), np.empty((2, len(groups)))

    def settle(chosen: Ints, _: Ints, part: Samples) -> None:
        # A tiny study can tip a reading that is near a threshold, but nobody would call it settled.
        fewest = np.minimum(4 * part.groups.sizes / part.groups.sum(part.v), PEOPLE[-1])
        found[:, chosen] = _smallest(_Posterior(part, 4 / PEOPLE[-1]), fewest, probability)

    adjusted.in_batches(settle, samples, np.full(len(groups), True), _BATCH)
    log_people, chance = found
    return Settling(chance >= probability, 4 / np.exp(log_people) * unit**2, chance)


def _smallest(posterior: "_Posterior", fewest: Floats, probability: float) -> Floats:
    """ln people and the chance of settling, with a column for each effect."""
    each = np.arange(len(posterior.k))

    def tried(log_people: Floats) -> Floats:
        chance, factors = posterior.outcomes(4 / np.exp(log_people), points=24)
        return np.array([log_people, (chance * _SETTLES[rule_row(factors)]).sum(0)])

    def between(short: Floats, enough: Floats) -> Floats:
        share = (probability - short[1]) / np.maximum(enough[1] - short[1], 1e-12)
        return np.asarray(short + share.clip(0, 1) * (enough - short))

    # The chance need not rise all the way, so every size is tried.
    ladder = np.stack([tried(np.log(np.maximum(n, fewest))) for n in PEOPLE], axis=1)
    reached = ladder[1] >= probability
    near_best = ladder[1] >= ladder[1].max(axis=0) - _WORTHWHILE
    rung = np.where(reached.any(axis=0), reached.argmax(axis=0), near_best.argmax(axis=0))
    best = ladder[:, rung, each]
    crossed = reached.any(axis=0) & (rung > 0)
    if crossed.any():
        short = ladder[:, np.maximum(rung - 1, 0), each]
        guess = tried(between(short, best)[0])
        over = guess[1] >= probability
        closer = between(np.where(over, short, guess), np.where(over, guess, best))
        closer[1] = probability
        best = np.where(crossed, closer, best)
    return best


class _Normals(NamedTuple):
    """Mixtures for a new study's true size, μ plus its own deviation; a run for each effect."""

    groups: Groups
    log_weight: Floats  # they add up to the hypothesis's Bayes factor against no effect at all
    mean: Floats
    variance: Floats

    def updated(self, y: Floats, v: Floats) -> Floats:
        """Each term times its density at y, over the density of y with no effect at all."""
        spread = self.variance + v[self.groups.index]
        squares = (y.take(self.groups.index, axis=1) - self.mean) ** 2 / (2 * spread)
        null = (y**2 / (2 * v)).take(self.groups.index, axis=1)
        return self.log_weight + np.log(v[self.groups.index] / spread) / 2 - squares + null


class _FaceValue:
    """An effect with nothing selected, where μ integrates exactly before and after the study."""

    def __init__(self, samples: Samples) -> None:
        nodes = adjusted.face_nodes(samples)
        kept, groups = _kept(nodes, nodes.log_terms)
        self.mean, self.weight, self.tau2 = (
            nodes.mean[kept],
            nodes.weight[kept],
            nodes.tau[kept] ** 2,
        )
        self.log_terms = (
            nodes.log_terms[kept] - adjusted.log_nothing(samples)[samples.groups.last][groups.index]
        )
        flat = self.log_terms - adjusted.log_cauchy_integral(self.mean, self.weight)
        self.flat = _Normals(groups, flat, self.mean, 1 / self.weight + self.tau2)

    def updated(self, y: Floats, v: Floats) -> tuple[Floats, Floats]:
        """The terms after the study, and their weighted means."""
        index = self.flat.groups.index
        w = 1 / (v[index] + self.tau2)
        mean = (self.weight * self.mean + w * y.take(index, axis=1)) / (self.weight + w)
        weight = np.broadcast_to(self.weight + w, mean.shape)
        prior = adjusted.log_cauchy_integral(mean, weight) + np.log(1 + w / self.weight) / 2
        return self.flat.updated(y, v) + prior, mean


class _Posterior:
    """Some effects' posteriors under each hypothesis, for a study of variance `least_v` or more."""

    def __init__(self, samples: Samples, least_v: float) -> None:
        groups, exposed = samples.groups, samples.exposed
        self.k, self._exposed = groups.sizes, groups.sum(exposed)
        nothing = adjusted.log_nothing(samples)[groups.last]
        self._face = _FaceValue(samples)
        # The exposed samples are blanked rather than dropped, as an effect may have no others.
        blanked = np.where(exposed, 0, samples.y), np.where(exposed, _UNINFORMATIVE, samples.v)
        self._alone = _FaceValue(Samples(*blanked, exposed, groups))

        null = adjusted.null_nodes(samples, groups.last)
        by_account = log_sum(null.log_terms) - nothing[null.groups.index]
        self._nulls = []
        for terms in (by_account[0], log_sum(by_account[1:])):
            kept, runs = _kept(null, terms)
            self._nulls.append(
                _Normals(runs, terms[kept], np.zeros(len(kept)), null.tau[kept] ** 2)
            )

        effect, biased = adjusted.effect_nodes(samples, groups.last), slice(1, None)
        total = log_sum(log_sum(log_sum(effect.log_mixed(0.5)[:, biased])), effect.groups) - nothing
        pieces = adjusted.account_pieces(samples, effect, biased)
        owner, share, mean, variance = as_normals(pieces, finest=least_v**0.5)
        self._biased = _Normals(Groups.of(owner), np.log(share) + total[owner], mean, variance)

    def outcomes(self, v: Floats, points: int) -> tuple[Floats, Factors]:
        """The probability of each of many estimates (a line), and the factors after each.

        They are worked out at twice `points` estimates, and interpolated in between.
        """
        y = self._estimates(v, points)
        log_density, negative, *log_bfs = _subdivided(np.array(self._after(y, v)), y)
        chance = np.exp(log_density - log_density.max(axis=0))
        chance *= np.repeat(np.diff(y, axis=0), _PARTS, axis=0)
        log_bf, face, bias, varies, pooled, alone = log_bfs
        factors = Factors(log_bf, face, bias, varies, pooled, alone, negative > 0, self._exposed)
        return chance / chance.sum(axis=0), factors

    def _estimates(self, v: Floats, points: int) -> Floats:
        """Two grids that spread outward: from zero, and from the mean under an effect."""
        biased, face = self._biased, self._face
        groups = biased.groups
        share = np.exp(biased.log_weight - log_sum(biased.log_weight, groups)[groups.index])
        mean = groups.sum(share * biased.mean)
        variance = groups.sum(share * (biased.variance + (biased.mean - mean[groups.index]) ** 2))
        # Halfway to the mean at face value, with room for both.
        lines = face.flat.groups
        share = np.exp(face.log_terms - log_sum(face.log_terms, lines)[lines.index])
        apart = (lines.sum(share * face.mean) - mean) / 2
        centre, width = mean + apart, np.sqrt(v + variance + apart**2)
        reach = np.abs(centre) + 6 * width
        u = np.linspace(-1, 1, points)[:, None]
        about_zero = 2 * np.sqrt(v) * np.sinh(u * np.arcsinh(reach / (2 * np.sqrt(v))))
        return np.sort(np.vstack([about_zero, centre + width * np.sinh(2.5 * u)]), axis=0)

    def _after(self, y: Floats, v: Floats) -> list[Floats]:
        """The log predictive density, P(μ < 0) - 1/2, and the six log Bayes factors."""
        terms, mean = self._face.updated(y, v)
        lines, biased = self._face.flat.groups, self._biased
        common, varying = _by_tau(terms, lines)
        pooled = averaged(common, varying)
        alone = averaged(*_by_tau(self._alone.updated(y, v)[0], self._alone.flat.groups))
        biased_terms = biased.updated(y, v)
        some = np.array([pooled + np.log(PRIORS[0]), log_sum(biased_terms, biased.groups)])
        nulls = np.array([_by_tau(null.updated(y, v), null.groups) for null in self._nulls])
        before, none = (
            adjusted.log_null(nulls[:, 0], nulls[:, 1], k) for k in (self.k, self.k + 1)
        )
        either = np.logaddexp(some, none)

        total = log_sum(some)
        below = sum(
            np.add.reduceat(
                np.exp(part - total.take(runs.index, axis=1)) * sign, runs.first, axis=1
            )
            for part, sign, runs in (
                (terms + np.log(PRIORS[0] / 2), mean < 0, lines),
                (biased_terms, biased.mean < 0, biased.groups),
            )
        )
        only_varying = nulls[0, 1] - np.log(PRIORS[0])
        return [
            np.logaddexp(total, log_sum(before)) - y**2 / (2 * v),
            np.asarray(below) - 0.5,
            total - log_sum(none),
            some[0] - none[0],
            either[1] - either[0],
            adjusted.log_bf_varies(only_varying, common, varying),
            pooled,
            alone,
        ]


def _subdivided(values: Floats, y: Floats) -> Floats:
    """Functions of y at the middles of equal parts of each gap, over function, place and effect.

    Each gap has a parabola with the lesser bend of its two ends, so that a corner causes no swing.
    """
    gaps, rises = np.maximum(np.diff(y, axis=0), 1e-100), np.diff(values, axis=1)
    bends = np.diff(rises / gaps, axis=1) / (gaps[1:] + gaps[:-1])
    left, right = bends[:, :-1], bends[:, 1:]
    bend = np.zeros_like(rises)
    bend[:, 1:-1] = np.clip(0, np.minimum(left, right), np.maximum(left, right))
    x = (np.arange(_PARTS)[:, None] + 0.5) / _PARTS
    start, rise, sag = (part[:, :, None] for part in (values[:, :-1], rises, bend * gaps**2))
    return np.asarray(start + x * rise - x * (1 - x) * sag).reshape(len(values), -1, y.shape[1])


def _kept(nodes: Nodes, log_terms: Floats) -> tuple[Ints, Groups]:
    """τ = 0, and the other nodes that hold any of the mass at τ > 0; with their runs."""
    varying = np.where(nodes.tau > 0, log_terms, -np.inf)
    held = varying - nodes.groups.max(varying)[nodes.groups.index] > _LEAST_SHARE
    (kept,) = np.nonzero(held | (nodes.tau == 0))
    return kept, Groups.of(nodes.groups.index[kept])


def _by_tau(terms: Floats, groups: Groups) -> tuple[Floats, Floats]:
    """Each effect's term at τ = 0, and the log sum of the others."""
    sums = log_sum(terms, Groups(np.column_stack([np.ones(len(groups)), groups.sizes - 1]).ravel()))
    return sums[:, ::2], sums[:, 1::2]
