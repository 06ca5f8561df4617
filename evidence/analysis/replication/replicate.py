"""`replicate`: the evidence that studies failed to find a prior effect size."""

from dataclasses import replace

import numpy as np

from evidence.analysis import deviations, priors
from evidence.analysis.holdings import PRIOR_COLUMNS, Holdings, Reason, load, nulled
from evidence.analysis.replication.agreement import measures_of, split_samples
from evidence.analysis.replication.scoreboard import scoreboard
from evidence.analysis.replication.sentence import NOTHING_TO_TEST, sentence
from evidence.analysis.samples import Samples, count_samples
from evidence.errors import InputError
from evidence.records import values
from evidence.records.base import Row, rows_of
from evidence.records.fields import CORRECTIONS, checked
from evidence.records.filters import Scope
from evidence.records.metrics import lacks_null
from evidence.records.replication import (
    Measures,
    Overall,
    Prior,
    Replication,
    Scoreboard,
    StudyAttempt,
)
from evidence.records.report import PooledEstimate
from evidence.stats import failure, likelihood
from evidence.stats.arrays import Bools, Floats
from evidence.stats.replication import judge
from evidence.store import lookup
from evidence.store.access import Store


def replicate(
    store: Store,
    effect: str | None,
    prior: float | str | None,
    prior_d: float | str | None,
    against: str | None,
    scope: Scope,
) -> Replication | Scoreboard:
    if effect is None:
        if (prior, prior_d, against) != (None, None, None):
            raise InputError("Name the effect that `prior`, `prior_d` or `against` is for.")
        return scoreboard(store, scope)
    with store.reading(scope.as_of) as snapshot:
        holdings = load(snapshot, str(effect), scope, PRIOR_COLUMNS, filtered=False)
        study = None if against is None else lookup.find(snapshot, "studies", against)
        samples, tested, basis = against_prior(holdings, prior, prior_d, study, scope)
        departed = deviations.of_one_effect(snapshot, samples)
    return replace(_test(samples, tested, basis), deviations=departed)


def against_prior(
    holdings: Holdings, prior: object, prior_d: object, study: Row | None, scope: Scope
) -> tuple[Samples, Bools, Prior]:
    """The samples on the prior's scale, which of them test it, and the prior.

    The holdings must be unfiltered, as the filters do not apply to the prior's own samples.
    """
    if sum(option is not None for option in (prior, prior_d, study)) > 1:
        raise InputError("Give only one of `prior`, `prior_d` and `against`.")
    if lacks_null(holdings["metric"]).any():
        count_samples(holdings).require_comparison("replicate")
    if prior is None and prior_d is None:
        samples, source = split_samples(holdings, _source_results(holdings, study), scope.filters)
        basis = _estimated_prior(samples, source, "study" if study else "originals")
    else:
        samples, basis = _stated_prior(holdings.filtered(scope.filters), prior, prior_d)
        source = np.zeros(len(samples), bool)
    return samples, ~source & ~np.isnan(samples.y), basis


def _source_results(holdings: Holdings, study: Row | None) -> Bools:
    effect = holdings.effects["name"][0]
    source = holdings["study_id"] == study["id"] if study else holdings["role"] == "original"
    if not (source := source & holdings.included).any():
        raise InputError(
            f'"{study["name"]}" has no result for "{effect}" to test `against`.'
            if study
            else f'"{effect}" has no original study. Give `prior`, `prior_d` or `against`, or '
            "give a result the role of original."
        )
    return source  # type: ignore[no-any-return]


def _estimated_prior(samples: Samples, source: Bools, kind: str) -> Prior:
    usable = source & ~np.isnan(samples.y)
    if not usable.any():
        reason = samples.scaled.unpooled[samples.lead[source][0]]
        raise InputError(f"The prior study {reason.text}.", "Give `prior` or `prior_d` instead.")
    pooled = _pool(samples, usable)
    studies = tuple(samples.holdings["study"][samples.lead[usable]])
    return Prior(kind, pooled.metric, pooled.estimate, pooled.se, None, studies)


def _stated_prior(holdings: Holdings, raw: object, d: object) -> tuple[Samples, Prior]:
    name, source = ("prior", "raw") if d is None else ("prior_d", "standardised")
    stated = checked(name, values.nonzero, raw if d is None else d)
    samples, sizes = priors.at_size(count_samples(holdings), [stated], standardised=d is not None)
    size, metric = sizes.item(), samples.scaled.metric[0]
    effect = holdings.effects["name"][0]
    if metric is None:
        lack = "a difference in raw units; try `prior_d`" if d is None else "a signed effect size"
        raise InputError(f'No result of "{effect}" has {lack}.')
    if np.isnan(size):
        raise InputError(
            f'"{effect}" is a correlation, so `prior` must lie between -1 and 1.'
            if d is None
            else f'"{effect}" is in its own units. Give `prior` in those units.'
        )
    return samples, Prior(source, metric, size, None, stated, ())


def _pool(samples: Samples, chosen: Bools) -> PooledEstimate:
    [pooled] = samples.records(samples.pool(chosen))
    assert pooled is not None
    return pooled


def _test(samples: Samples, tested: Bools, prior: Prior) -> Replication:
    holdings = samples.holdings
    fit = priors.fit_prior(samples, np.array([prior.estimate]))
    log_lr, vs_null = samples.mean(fit.log_lr_failure), samples.mean(fit.log_lr_prior_vs_null)
    attempts = _attempts(prior, *(x[tested] for x in (samples.y, samples.v, log_lr, vs_null)))
    original = samples.any(holdings["role"] == "original")
    roles = np.where(original, "original", holdings["role"][samples.lead])[tested]
    names = holdings["study"][samples.lead][tested]
    studies = tuple(
        StudyAttempt(study=name, role=role, **attempt)
        for name, role, attempt in zip(names, roles.tolist(), attempts, strict=True)
    )
    overall = None
    if (counts := tested & ~original).any():
        pooled = _pool(samples, counts)
        y, v = np.array([pooled.estimate]), np.array([pooled.se**2])
        # A lone sample keeps its exact ratio; a pooled estimate is normal, with AIC for its size.
        lone = pooled.samples == 1 and not np.isnan(log_lr[counts][0])
        ratio = log_lr[counts] if lone else likelihood.from_normal(y - prior.estimate, v) - 1
        [attempt] = _attempts(prior, y, v, ratio, vs_null[counts].sum(keepdims=True))
        overall = Overall(samples=pooled.samples, pooled=pooled, **attempt)
    uncorrected = np.isnan(fit.log_lr_failure) & ~np.isnan(samples.scaled.y)
    reason = Reason("no-correction", f"has no {CORRECTIONS[holdings.correction]} for its ratio")
    left_out = tuple(samples.left_out(reason.where(uncorrected))[0])
    effect = holdings.effects["name"][0]
    measures = measures_of(samples, ~tested, counts)
    outcome, said = _conclusion(prior, overall, measures) if overall else (None, NOTHING_TO_TEST)
    return Replication(
        effect, outcome, said, prior, studies, overall, measures, left_out, holdings.provenance
    )


def _attempts(prior: Prior, y: Floats, v: Floats, log_lr: Floats, vs_null: Floats) -> list[Row]:
    size = np.array(prior.estimate)
    both = failure.disagreement(size, np.array(prior.se, dtype=np.float64) ** 2, y, v)
    direction, verdict, _ = judge(size, y, log_lr if prior.se is None else both, vs_null)
    columns = {
        "estimate": y,
        "se": np.sqrt(v),
        "direction": direction,
        "verdict": verdict,
        "log_lr": log_lr,
        "log_lr_both_errors": both,
        "log_lr_prior_vs_null": vs_null,
    }
    return list(rows_of({name: nulled(column) for name, column in columns.items()}))


def _conclusion(prior: Prior, overall: Overall, measures: Measures | None) -> tuple[str, str]:
    """The outcome, and the sentence that gives it."""
    log_lr = (overall.log_lr if prior.se is None else overall.log_lr_both_errors) or 0.0
    log_bf = measures.log_bf_replication if measures else overall.log_lr_prior_vs_null
    outcome = judge(prior.estimate, overall.estimate, log_lr, log_bf).outcome.item()
    return outcome, sentence(outcome, prior, overall, log_lr, log_bf)
