"""`meta`: the parts of a meta-analysis, put together."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from evidence.analysis import arms, deviations
from evidence.analysis.caveats import conversions, scale_remarks
from evidence.analysis.holdings import load
from evidence.analysis.meta import diagnostics, estimates, ratios, selection, sensitivity
from evidence.analysis.meta.inputs import Estimates
from evidence.analysis.meta.model import level_variances
from evidence.analysis.meta.moderators import moderators
from evidence.analysis.meta.options import Options
from evidence.analysis.other_readings import unselected_alone
from evidence.analysis.report import adjusted_records
from evidence.analysis.samples import Samples, count_samples
from evidence.analysis.scales import keep_raw, nothing_raw
from evidence.analysis.sentences import basis_phrase, claim_remark
from evidence.errors import InputError
from evidence.records.filters import Scope
from evidence.records.meta import Asked, Meta, Term
from evidence.records.metrics import METRICS
from evidence.records.notation import counted
from evidence.records.report import LeftOut, PooledEstimate
from evidence.stats.pooled_likelihood import shared_effect, varying_effect
from evidence.stats.pooling import wald_interval
from evidence.stats.robust import FEWEST_DF
from evidence.store.access import Store

_FEW_SAMPLES = 5


def meta(store: Store, effect: str, options: Options, scope: Scope) -> Meta:
    with store.reading(scope.as_of) as snapshot:
        holdings = load(snapshot, str(effect), scope, options.columns)
        # The reading and the Bayes factors keep the scale of `report`, which has the priors.
        reported = count_samples(holdings)
        departed = deviations.remark(deviations.of_one_effect(snapshot, reported))
    samples = count_samples(holdings, keep_raw) if options.raw else reported
    once, robust = Estimates.per_sample(samples), options.robust
    if not len(once):
        raise InputError(_nothing_to_pool(samples, options))
    modelled = Estimates.per_result(samples) if robust else once
    if options.cluster:
        modelled = modelled.clustered(samples, options.cluster)
    fit, mean = estimates.fit_mean(modelled, options)
    pooled = estimates.pooled_mean(samples, modelled, fit, mean, options)
    found_moderators = moderators(samples, modelled, options)

    prediction = estimates.prediction(pooled, mean.df, options.method)
    total = samples.participants[once.sample].sum()
    participants = None if np.isnan(total) else int(total)
    shared, varying = (
        ratios.pooled_ratio(model(once.y, once.v), holdings.correction, participants)
        for model in (shared_effect, varying_effect)
    )
    influence = diagnostics.sample_influence(holdings, once, options.method)
    distances = influence.columns()["cooks_distance"]
    final, _ = reported.evidence()
    variants = sensitivity.variants(
        reported, final, int(once.row[np.argmax(distances)]) if distances else None
    )
    bayes = ratios.bayes_factors(reported, options.prior_scales)
    remarks = [departed] if departed else []
    remarks += [*conversions(samples).get(0, ()), *_remarks(pooled, mean, modelled, options)]
    remarks += arms.remarks(holdings, samples.counting).get(0, ())
    basis = basis_phrase(pooled, len(samples))
    if options.cluster:
        basis += f" in {counted(len(modelled.clusters), 'cluster')} by {options.cluster}"
    sentence = f"The pooled estimate is {basis}."
    reading, adjusted = str(variants[0].reading), adjusted_records(final.factors, reported.unit)[0]
    unselected = unselected_alone(reported).get(0)
    if has_null := METRICS[pooled.metric].has_null:
        verdict = sensitivity.survival(variants, pooled if options.cluster else None)
        sentence = " ".join(
            filter(None, [sentence, verdict, claim_remark(reading, adjusted, unselected)])
        )
    remarks += scale_remarks(reported.scaled.metric[0], holdings.effects["unit"][0], reading)
    return Meta(
        effect=holdings.effects["name"][0],
        reading=reading,
        sentence=sentence,
        remarks=tuple(remarks),
        method=options.method,
        interval=options.interval,
        cluster=options.cluster,
        clusters=len(modelled.clusters) if options.cluster else None,
        rho=options.rho if modelled.needs_rho else None,
        results=len(modelled)
        if robust
        else int(np.isfinite(samples.scaled.y[samples.members]).sum()),
        participants=participants,
        pooled=pooled,
        df=mean.df,
        p=mean.p if has_null else None,
        variances=level_variances(fit, intervals=True),
        other_rhos=estimates.other_rhos(modelled, options) if modelled.needs_rho else (),
        heterogeneity=estimates.heterogeneity(modelled, pooled.q or 0, options.method),
        prediction=prediction,
        back_transformed=estimates.back_transformed(pooled, prediction),
        correction=holdings.correction,
        log_lr=variants[0].log_lr,
        shared_effect=shared if has_null else None,
        varying_effect=varying if has_null and len(once) > 1 else None,
        log_bf=variants[0].log_bf,
        bayes=bayes,
        adjusted=adjusted,
        accounts=selection.account_weights(final.factors),
        unselected=unselected,
        selection=selection.selection_model(once) if has_null else None,
        moderators=found_moderators,
        sensitivity=variants,
        small_studies=diagnostics.small_study_effects(
            once, samples.participants[once.sample], options.method, pooled.estimate
        ),
        weights=estimates.sample_weights(samples, modelled, fit, options),
        influence=influence,
        left_out=_left_out(samples, modelled),
        asked=Asked(options.raw, options.moderators, options.together, options.prior_scales),
        data=estimates.data(samples, modelled),
        sample_data=estimates.data(samples, once),
        narrower_than_wald=_narrower_than_wald(pooled, modelled, options),
        provenance=holdings.provenance,
    )


def _nothing_to_pool(samples: Samples, options: Options) -> str:
    name, provenance = samples.holdings.effects["name"][0], samples.holdings.provenance
    if not len(samples):
        within = f" within {', '.join(provenance.where)}" if provenance.where else ""
        return (
            f'"{name}" has no result that counts{within}, and a meta-analysis needs at least one.'
        )
    if options.raw:
        return nothing_raw(name)
    return (
        f'No result of "{name}" has a signed effect size, which a meta-analysis needs. Without '
        "a direction their ratios can only be multiplied, which the report does."
    )


def _narrower_than_wald(pooled: PooledEstimate, modelled: Estimates, options: Options) -> bool:
    se = np.sum(1 / (modelled.v + (pooled.tau2 or 0))) ** -0.5
    _, high = wald_interval(pooled.estimate, se)
    return options.interval == "knapp-hartung" and bool(pooled.ci[1] < high)


def _remarks(
    pooled: PooledEstimate, mean: Term, modelled: Estimates, options: Options
) -> Iterator[str]:
    if options.raw:
        yield (
            "Raw differences can be pooled only if every study used the same measure. The reading "
            "and the Bayes factors stay on the scale of the report."
        )
    units = len(modelled.clusters)
    if pooled.samples == 1:
        yield "Heterogeneity and influence need at least 2 samples."
    elif units == 1:
        yield "One cluster cannot show how clusters vary, so the interval is for this one alone."
    elif units < _FEW_SAMPLES and options.method != "common":
        remedy = "Robust" if options.cluster else "Knapp-Hartung"
        yield (
            f"{units} {options.top_level}s say little about τ, so the intervals may be too narrow."
            + f" {remedy} intervals allow for that." * (options.interval == "wald")
        )
    if _narrower_than_wald(pooled, modelled, options):
        yield "The estimates scatter so little that this interval is narrower than the Wald one."
    if not modelled.independent:
        every = f"use all {len(modelled):,} results" * (len(modelled) > pooled.samples)
        how = " and ".join(filter(None, [every, options.cluster and "allow for the clusters"]))
        yield (
            f"The pooled estimate, its variances and the moderators {how}. The reading and the "
            "other sections count each sample once, and take the samples to be independent."
        )
    if modelled.has_arms:
        yield "In the robust model each arm is a result, with the covariance of its shared control."
    if options.robust and mean.df and mean.df < FEWEST_DF:
        yield f"With under {FEWEST_DF} degrees of freedom, distrust the robust interval."


def _left_out(samples: Samples, modelled: Estimates) -> tuple[LeftOut, ...]:
    rows = modelled.row[samples.superseded[modelled.row]]
    robust_only = set(samples.holdings["id"][rows])
    return tuple(
        replace(item, reason=f"{item.reason}; it counts only in the robust estimates")
        if item.result in robust_only
        else item
        for item in samples.left_out().get(0, ())
    )
