"""The pooled Bayes factor taken apart, as Gronau et al. (2017) report it."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from evidence.records.base import Record
from evidence.stats.arrays import Floats
from evidence.stats.groups import Groups
from evidence.stats.mean_priors import MEAN_SCALE, Cauchy, HalfCauchy, Zero
from evidence.stats.pooled_bayes import averaged, model_log_bfs


@dataclass(frozen=True, repr=False)
class BayesParts(Record):
    """Log Bayes factors among four models: μ is zero or not, and τ is zero or not."""

    scale: float
    sides: str
    log_bf: float  # either model with an effect, against no effect in any study
    log_bf_common: float  # μ against none, given τ = 0
    log_bf_random: float  # μ against none, given τ > 0
    log_bf_averaged: float  # μ against none, over both models of τ
    log_bf_heterogeneity: float  # τ > 0 against τ = 0, over both models of μ


def bayes_parts(
    y: Floats, v: Floats, unit: float, scales: Sequence[float] = (MEAN_SCALE,)
) -> list[BayesParts]:
    """One effect's Bayes factors at each prior scale, two-sided and then for a positive effect."""
    priors = [kind(scale) for scale in scales for kind in (Cauchy, HalfCauchy)]
    models = model_log_bfs(y, v, Groups.single(len(y)), np.array([unit]), [Zero(), *priors])
    no_mean, found = models[0][1], []
    for prior, (common, random) in zip(priors, models[1:], strict=True):
        effect, none = averaged(common, random), np.zeros(1)
        heterogeneity = averaged(random, no_mean) - averaged(common, none)
        log_bfs = effect, common, random - no_mean, effect - averaged(none, no_mean), heterogeneity
        found.append(BayesParts(prior.scale, prior.sides, *(x.item() for x in log_bfs)))
    return found
