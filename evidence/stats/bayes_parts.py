"""The pooled Bayes factor taken apart, as Gronau et al. (2017) report it."""

from collections.abc import Sequence

import numpy as np

from evidence.records.meta import BayesParts
from evidence.stats.arrays import Floats
from evidence.stats.groups import Groups
from evidence.stats.mean_priors import MEAN_SCALE, Cauchy, HalfCauchy, Zero
from evidence.stats.pooled_bayes import averaged, model_log_bfs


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
