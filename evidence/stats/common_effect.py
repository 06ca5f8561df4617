"""Bayes factors from several t statistics that share one standardised effect δ.

The likelihood of δ is the product of noncentral t densities. It is log-concave, so a grid that
closes in on its peak cannot lose it.
"""

from dataclasses import dataclass

import numpy as np
from scipy.special import logsumexp

from evidence.stats.arrays import Floats
from evidence.stats.bayes import DEFAULT_SCALE
from evidence.stats.groups import Groups
from evidence.stats.noncentral import log_density_ratio

_NEGLIGIBLE = 25  # how far below its peak, in logs, the likelihood is left out
_SEARCH_NODES = 13
_MOST_SEARCHES = 20


@dataclass(frozen=True, eq=False)
class TTests:
    """Independent t statistics, in one group for each effect."""

    t: Floats
    df: Floats
    n_effective: Floats
    groups: Groups

    def log_likelihood(self, delta: Floats) -> Floats:
        """ln L(δ) - ln L(0), for a row of sizes in each group."""
        ncp = delta[self.groups.index] * np.sqrt(self.n_effective)[:, None]
        return self.groups.sum(log_density_ratio(self.t[:, None], self.df[:, None], ncp))


def common_log_bf(tests: TTests, scale: float = DEFAULT_SCALE, *, positive: bool = False) -> Floats:
    """One δ with a Cauchy prior, or its positive half, against δ = 0 (Rouder & Morey 2011)."""
    # With δ = scale·sinh u the prior is 1/(π cosh u), which is smooth however narrow the scale.
    low, high = np.arcsinh(np.array(_bulk(tests, 0 if positive else -np.inf)) / scale)
    u, weights = _gauss_legendre(low, high, 64)
    weights = weights * (1 + positive) / (np.pi * np.cosh(u))
    return np.asarray(logsumexp(tests.log_likelihood(scale * np.sinh(u)), axis=1, b=weights))


def replication_log_bf(originals: TTests, everything: TTests) -> Floats:
    """The originals' posterior for δ against δ = 0, judged by the replications alone.

    The prior before the originals is flat (Verhagen & Wagenmakers 2014), and `everything` holds
    both kinds of study (Ly et al. 2019).
    """
    return _log_area(everything) - _log_area(originals)


def _log_area(tests: TTests) -> Floats:
    delta, weights = _gauss_legendre(*_bulk(tests, -np.inf), 40)
    return np.asarray(logsumexp(tests.log_likelihood(delta), axis=1, b=weights))


def _bulk(tests: TTests, least: float) -> tuple[Floats, Floats]:
    """The range of δ, from `least` up, outside which each group's likelihood is negligible."""
    d = tests.t / np.sqrt(tests.n_effective)
    reach = 9 * np.sqrt(1 / tests.n_effective + d**2 / (2 * tests.df))
    low = np.maximum(tests.groups.min(d - reach), least)
    high = np.maximum(tests.groups.max(d + reach), least + tests.groups.max(reach))
    each = np.arange(len(low))
    for _ in range(_MOST_SEARCHES):
        delta = np.linspace(low, high, _SEARCH_NODES, axis=1)
        logs = tests.log_likelihood(delta)
        matters = logs > logs.max(axis=1, keepdims=True) - _NEGLIGIBLE
        first = matters.argmax(axis=1)
        last = first + matters.sum(axis=1) - 1
        low = delta[each, np.maximum(first - 1, 0)]
        high = delta[each, np.minimum(last + 1, _SEARCH_NODES - 1)]
        if (last - first >= _SEARCH_NODES // 2 - 1).all():
            break
    return low, high


def _gauss_legendre(low: Floats, high: Floats, count: int) -> tuple[Floats, Floats]:
    nodes, weights = np.polynomial.legendre.leggauss(count)
    half = (high - low)[:, None] / 2
    return low[:, None] + half * (1 + nodes), half * weights
