"""Likelihood curves of an effect's size: the likelihoods that `replicate` compares at two sizes."""

import numpy as np

from evidence.analysis import priors
from evidence.analysis.holdings import PRIOR_COLUMNS, load
from evidence.analysis.replication.replicate import against_prior
from evidence.analysis.samples import Samples, count_samples
from evidence.errors import InputError
from evidence.records.filters import Scope
from evidence.records.replication import MOST_CURVES, Curve, Curves
from evidence.stats.arrays import Bools, Floats
from evidence.store import lookup
from evidence.store.access import Store

Size = float | str | None
_POINTS, _REACH, _CELLS = 121, 4.0, 200_000


def curves(
    store: Store, effect: str, prior: Size, prior_d: Size, against: str | None, scope: Scope
) -> Curves:
    with store.reading(scope.as_of) as snapshot:
        holdings = load(snapshot, effect, scope, PRIOR_COLUMNS, filtered=False)
        study = None if against is None else lookup.find(snapshot, "studies", against)
    samples, basis, effects = (
        count_samples(holdings.filtered(scope.filters)),
        None,
        holdings.effects,
    )
    samples.require_comparison("weigh against none")
    tested = ~np.isnan(samples.y)
    asked = (prior, prior_d, study)
    [raw], [standardised] = effects["smallest"], effects["smallest_d"]
    smallest = [(raw, None, None)] * bool(raw) + [(None, standardised, None)] * bool(standardised)
    for choice in (asked, *smallest):
        try:
            samples, tested, basis = against_prior(holdings, *choice, scope)
            break
        except InputError:  # there is no such size on the results' scale
            if asked != (None, None, None):
                raise
    tested &= ~samples.any(samples.holdings["role"] == "original")
    rows = np.flatnonzero(tested) if 1 < tested.sum() <= MOST_CURVES else ()
    at_prior = None
    if basis and tested.any():
        at_prior = float(_log_likelihood(samples, tested, np.array([basis.estimate]))[0])
    each = (_curve(samples, np.arange(len(samples)) == row) for row in rows)
    return Curves(
        effect=effects["name"][0],
        metric=samples.scaled.metric[0],
        prior=basis,
        prior_is_smallest=basis is not None and choice is not asked,
        log_lr_prior_vs_null=at_prior,
        joint=_curve(samples, tested),
        originals=_curve(samples, ~tested & ~np.isnan(samples.y)),
        each=tuple(filter(None, each)),
        provenance=holdings.provenance,
    )


def _curve(samples: Samples, chosen: Bools) -> Curve | None:
    if not chosen.any():
        return None
    precision = 1 / samples.v[chosen]
    best, se = np.average(samples.y[chosen], weights=precision), precision.sum() ** -0.5
    # The exact peak can lie several SEs from the weighted mean, so the window follows it.
    reach = _REACH * se
    for _ in range(40):
        sizes = best + np.linspace(-reach, reach, _POINTS)
        logs = _log_likelihood(samples, chosen, sizes)
        best, drop = sizes[logs.argmax()], logs.max() - max(logs[0], logs[-1])
        if 6 < drop < 24:
            break
        reach *= 1.6 if drop <= 6 else 0.7
    count = int(chosen.sum())
    study = samples.holdings["study"][samples.lead[chosen][0]] if count == 1 else None
    heights = np.exp(logs - logs.max())
    return Curve(
        study, count, float(best), float(se), tuple(sizes.tolist()), tuple(heights.tolist())
    )


def _log_likelihood(samples: Samples, chosen: Bools, sizes: Floats) -> Floats:
    """The log likelihood ratio of each size against zero, averaged over a sample's results."""
    sized = ~np.isnan(samples.scaled.y[samples.members])
    within = samples.groups.index
    rows = sized & chosen[within]
    shares = 1 / samples.groups.sum(sized)[within[rows]]
    pieces = min(len(sizes), 1 + len(sizes) * len(samples.holdings) // _CELLS)
    fits = (priors.fit_prior(samples, piece[:, None]) for piece in np.array_split(sizes, pieces))
    return np.concatenate([f.log_lr_prior_vs_null[:, samples.members[rows]] @ shares for f in fits])
