"""A methods paragraph and a results paragraph that say only what was computed for the effect."""

import math
from collections.abc import Iterator, Sequence

from evidence.forms.catalogue import FORMS, form_named
from evidence.forms.form import Form
from evidence.records.contents import Listed
from evidence.records.fields import CORRECTIONS
from evidence.records.metrics import DZ, METRICS, G, Z
from evidence.records.notation import counted, listed, number, samples_phrase, sides
from evidence.records.replication import Replication
from evidence.records.report import PooledEstimate, Provenance, Report
from evidence.report.blocks import Block
from evidence.report.documents import apa_project, apa_reading, apa_replication
from evidence.report.documents.apa_style import (
    Spans,
    ends,
    estimate,
    favouring,
    manuscript,
    plain,
    probability,
    say,
)
from evidence.report.views.report import file_drawer
from evidence.stats.heterogeneity import prediction_interval, q_p_value

PRIMARY = "Where one of a sample's results was designated primary, only that one was used."
CORRECTION_SOURCES = {
    "aicc": "Hurvich & Tsai, 1989",
    "aic": "Akaike, 1974",
    "bic": "Schwarz, 1978",
}


def paragraphs(
    report: Report, results: Sequence[Listed], replication: Replication | None = None
) -> list[Block]:
    """`results` are the effect's, from `Ledger.list`. The references are those that are cited."""
    if report.log_lr is None and report.pooled is None:
        return []
    if replication and not replication.measures:
        replication = None
    return manuscript(
        [list(_methods(report, results, replication))], [list(_results(report, replication))]
    )


def replication_paragraphs(replication: Replication) -> list[Block]:
    sizes = METRICS[replication.prior.metric].apa_sizes
    method = [
        software(replication.effect, replication.provenance),
        say(f"Effect sizes were expressed as {sizes}."),
        _replication_method(replication),
        *apa_project.deviations(replication.deviations),
    ]
    return manuscript([method], [[apa_replication.result(replication)]])


def software(effect: str, made: Provenance) -> Spans:
    only = ", using only results with {}" * bool(made.where)
    return say(
        f"The evidence for {{}} was assessed with the evidence software (Version {made.version})"
        f"{only}.",
        effect,
        listed(list(made.where)),
    )


def _methods(
    report: Report, results: Sequence[Listed], replication: Replication | None
) -> Iterator[Spans]:
    made, pooled = report.provenance, report.pooled
    yield software(report.effect, made)
    if report.log_lr is not None:
        rated = [result for result in results if result.log_lr is not None]
        yield from _ratio_methods(report, _counting(report, rated, "product"))
    if any(item.code == "not-primary" for item in report.left_out):
        yield say(PRIMARY)
    if report.results > report.samples:
        yield say(
            "Several results from one sample shared the weight of one: their log likelihood "
            "ratios were averaged"
            + ", as were their precisions and their precision-weighted estimates" * bool(pooled)
            + "."
        )
    if pooled:
        yield from _pooling_methods(report, pooled, _counting(report, results, "pool"))
    if report.smallest and report.smallest.log_lr is not None:
        yield say(
            "A further likelihood ratio compared the smallest effect of interest with no effect; "
            "since both sizes are fixed, it needed no correction."
        )
    if replication and replication.overall:
        yield _replication_method(replication)
    yield from map(apa_project.stopping_method, report.stopping or ())
    yield from apa_project.deviations(report.deviations)


def _replication_method(replication: Replication) -> Spans:
    assert replication.overall
    prior = replication.prior
    original = "original estimate" if len(prior.studies) == 1 else "pooled original estimate"
    tested = "replications' pooled" if replication.overall.samples > 1 else "replication's"
    return say(
        f"Failure to replicate was assessed by comparing the {tested} estimate with the "
        f"{original}, using a likelihood ratio for two effect sizes against one that allows "
        "for the error of both estimates, corrected with AIC (Akaike, 1974). Success was "
        "assessed with a normal approximation to the replication Bayes factor (Verhagen & "
        "Wagenmakers, 2014)."
        + " The restriction of the results did not apply to the original."
        * bool(replication.provenance.where)
    )


def _counting(report: Report, results: Sequence[Listed], part: str) -> list[Listed]:
    out = {item.result for item in report.left_out if item.from_ in (part, "both")}
    return [result for result in results if result.id not in out and not result.retracted]


def _forms_of(results: list[Listed]) -> list[Form]:
    names = {result.form for result in results}
    return [form for form in FORMS if form.name in names]


def _ratio_methods(report: Report, results: list[Listed]) -> Iterator[Spans]:
    computed = [result for result in results if not form_named(result.form).already_corrected]
    published, correction = len(results) - len(computed), report.correction
    # Listed results count participants. A form that needs `n` has its observations without them.
    unsized = [r for r in computed if r.n is None and "n" not in form_named(r.form).needs]
    if correction == "aicc" and len(unsized) == len(computed):
        correction = "aic"
    if computed:
        models = "a model with the effect against a model without it"
        if report.rivals == len(computed):
            models = "two rival models, model 2 against model 1"
        elif report.rivals:
            models += f" or, in {counted(report.rivals, 'case')}, model 2 against a rival model 1"
        yield say(
            f"For {'the' if len(results) == 1 else 'each'} result"
            f"{' with enough data' * bool(published)}, a likelihood ratio (λ) compared {models} "
            "(Glover & Dixon, 2004), corrected for the number of parameters with "
            f"{CORRECTIONS[correction]} ({CORRECTION_SOURCES[correction]})."
        )
    yield from (say(form.ratio_method) for form in _forms_of(computed) if form.ratio_method)
    if correction == "aicc" and unsized:
        yield say("Where the number of observations was unknown, AIC (Akaike, 1974) was used.")
    if published > 1:
        yield say(f"The {published:,} published likelihood ratios were used as reported.")
    elif published:
        yield say("One published likelihood ratio was used as reported.")
    if sum(step.log_lr is not None for step in report.steps or ()) > 1:
        yield say("The ratios of independent samples were multiplied.")


def size_methods(pooled: PooledEstimate, results: list[Listed]) -> Iterator[Spans]:
    metric = METRICS[pooled.metric]
    yield say(f"Effect sizes were expressed as {metric.apa_sizes}.")
    yield from (say(form.size_method) for form in _forms_of(results) if form.size_method)
    if any(r.n is None and r.metric in (G.key, DZ.key) for r in results):
        yield say("Sizes reported without a sample size were used as reported.")
    metrics = {result.metric for result in results} - {pooled.metric}
    if converted := [each.apa_converted for key, each in METRICS.items() if key in metrics]:
        yield say(f"Results given as {listed(converted)} were converted to this scale.")
    if pooled.other_scale:
        yield say(
            "This scale was chosen because it kept the most samples; sizes that could not be "
            "converted to it were left out of the pool."
        )


def _pooling_methods(
    report: Report, pooled: PooledEstimate, results: list[Listed]
) -> Iterator[Spans]:
    yield from size_methods(pooled, results)
    if pooled.samples > 1:
        yield say(
            "Estimates were pooled in a random-effects model fitted by restricted maximum "
            "likelihood (Viechtbauer, 2005), with normal-theory confidence and prediction "
            "intervals, and heterogeneity was described by τ, *Q* and *I*² (Higgins & Thompson, "
            "2002)."
        )
    if report.adjusted:
        yield from map(say, apa_reading.methods(pooled, report.adjusted))
    elif METRICS[pooled.metric].has_null:
        yield say("No Bayes factor was computed, because the scale has no standard unit.")


def _results(report: Report, replication: Replication | None) -> Iterator[Spans]:
    steps, pooled = list(report.steps or ()), report.pooled
    people = f" (*N* = {report.participants:,})" if all(step.n for step in steps) else ""
    independent = "independent sample" if report.samples > 1 else "sample"
    yield say(f"The analysis included {counted(report.samples, independent)}{people}.")
    if report.exclusions:
        yield from apa_project.participants(report.exclusions)
    yield from map(apa_project.stopping_result, report.stopping or ())
    if report.log_bf is not None:
        assert pooled
        yield from map(say, apa_reading.results(report, basis(report, pooled)))
    if pooled:
        yield from _pooled_results(report, pooled)
    if report.log_lr is not None:
        yield from product_results(report, report.log_lr)
    if (smallest := report.smallest) and smallest.log_lr is not None:
        symbol = "*r* = " if pooled and pooled.metric == Z.key else "a raw difference of "
        size = ("*d* = " if smallest.standardised else symbol) + number(smallest.size)
        part = f" in the {counted(smallest.samples, 'sample')} on that scale"
        yield say(
            f"For the smallest effect of interest, {size}, against no effect, the likelihood "
            f"ratio{part * (smallest.samples < report.samples)} was "
            f"{favouring(smallest.log_lr, 'that size', 'no effect')}."
        )
    if replication:
        yield apa_replication.result(replication)
    yield from not_contributing(report)


def not_contributing(report: Report) -> Iterator[Spans]:
    if drawer := file_drawer(report.planned, report.abandoned, report.retracted):
        yield say(f"The following did not contribute: {drawer}.")


def product_results(report: Report, log_lr: float) -> Iterator[Spans]:
    count = sum(step.log_lr is not None for step in report.steps or ())
    name = f"product of the {count:,} likelihood ratios" if count > 1 else "likelihood ratio"
    name += " of the one sample that gave one" * (count == 1 < report.samples)
    yield say(f"The {name} was {favouring(log_lr, *sides(report.rivals))}.")
    if report.log_bf is None and report.reading == "inconclusive":
        yield say("This evidence is inconclusive.")
    if count > 1 and report.rivals:
        yield say(
            "This product includes a comparison of rival models, so it weighs each study's model 2 "
            "against its model 1, and not an effect against none."
        )
    elif count > 1 and (report.log_bf is None or report.log_bf * log_lr < 0):
        yield say(
            "This product allows every sample an effect of its own, of either sign, and pays "
            "for a parameter in each, so it does not test a common effect."
        )


def basis(report: Report, pooled: PooledEstimate) -> str:
    """Which samples the estimate and the Bayes factor rest on, unless it is all of them."""
    samples = samples_phrase(pooled.samples)
    return f" in the {samples} with a comparable effect size" * (pooled.samples < report.samples)


def _pooled_results(report: Report, pooled: PooledEstimate) -> Iterator[Spans]:
    metric, k = METRICS[pooled.metric], pooled.samples
    yield say(
        f"The {'pooled ' * (k > 1)}{metric.apa_noun}{basis(report, pooled)} was "
        f"{estimate(metric.key, pooled.estimate, *pooled.ci)}."
    )
    if k > 1:
        tau2, q = pooled.tau2 or 0.0, pooled.q or 0.0
        predicted = prediction_interval(pooled.estimate, pooled.se, tau2)
        _, low, high = ends(metric.key, pooled.estimate, *predicted)
        p = probability(q_p_value(q, k - 1))
        on = metric.apa_scale and f" on {metric.apa_scale} scale"
        yield say(
            f"Heterogeneity was estimated as τ = {plain(math.sqrt(tau2))}{on}, *I*² = "
            f"{pooled.i2:.0f}%, *Q*({k - 1}) = {plain(q)}, {p}, "
            f"and the 95% prediction interval was [{low}, {high}]."
        )
