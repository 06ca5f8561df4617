"""A manuscript's method for a meta-analysis: the options that were used, and no others."""

from collections.abc import Iterator, Sequence

from evidence.records.contents import Listed
from evidence.records.fields import CORRECTIONS
from evidence.records.meta import Meta
from evidence.records.metrics import METRICS
from evidence.records.notation import listed
from evidence.records.report import Report
from evidence.report.blocks import Block
from evidence.report.documents import apa, apa_meta_results, apa_reading
from evidence.report.documents.apa_style import Spans, correlation, manuscript, say

_ESTIMATORS = {
    "reml": "restricted maximum likelihood (Viechtbauer, 2005)",
    "ml": "maximum likelihood (Viechtbauer, 2005)",
    "dl": "the method of moments (DerSimonian & Laird, 1986)",
    "pm": "the generalised *Q* method (Paule & Mandel, 1982)",
}


def paragraphs(meta: Meta, report: Report, results: Sequence[Listed]) -> list[Block]:
    """`report` and `results` are those of the same effect, filters and entry."""
    method = [
        [apa.software(meta.effect, meta.provenance), *_sizes(meta, results), *_model(meta)],
        [*_moderators(meta)],
        [*_bias(meta), *_reading(meta, report)],
    ]
    return manuscript(method, apa_meta_results.paragraphs(meta, report))


def _sizes(meta: Meta, results: Sequence[Listed]) -> Iterator[Spans]:
    robust = meta.robust
    out = [item for item in meta.left_out if item.from_ != "product"]
    unused = {item.result for item in out if not (robust and item.code == "not-primary")}
    used = [result for result in results if result.id not in unused and not result.retracted]
    yield from apa.size_methods(meta.pooled, [] if meta.asked.raw else used)
    if robust:
        return
    if any(item.code == "not-primary" for item in out):
        yield say(apa.PRIMARY)
    if meta.results > meta.pooled.samples:
        yield say("Several results from one sample were combined, so that it counted once.")


def _model(meta: Meta) -> Iterator[Spans]:
    if len(meta.data) == 1:
        return
    fitted = [each.level for each in meta.variances if each.variance is not None]
    if meta.method == "common":
        yield say("Estimates were pooled in a common-effect model.")
    elif fitted:
        levels = ["clusters (defined by {})" if x == "cluster" else f"{x}s" for x in fitted]
        kind = "multilevel model (Konstantopoulos, 2011)" if len(fitted) > 1 else "model"
        yield say(
            f"Estimates were pooled in a {kind} with random effects for {listed(levels)}, fitted "
            f"by {_ESTIMATORS[meta.method]}. Intervals for the variances were found by profile "
            "likelihood.",
            meta.cluster or "",
        )
    else:
        yield say(
            f"Estimates were pooled in a random-effects model, with τ² estimated by "
            f"{_ESTIMATORS[meta.method]} and its interval by the *Q*-profile method "
            "(Viechtbauer, 2007)."
        )
    if meta.has_arms:
        yield say("Arms that shared a control group were given the covariance that this implies.")
    if meta.rho is not None:
        others = listed([correlation(each.rho) for each in meta.other_rhos])
        yield say(
            "Every result was used, under a working model in which the sampling errors of one "
            f"sample's outcomes correlated at ρ = {correlation(meta.rho)} (Pustejovsky & Tipton, "
            f"2022); the mean was also estimated at ρ = {others}."
        )
    if meta.robust:
        yield say(
            "Standard errors were cluster-robust (CR2), clustered by {}, with Satterthwaite "
            "degrees of freedom (Tipton, 2015).",
            meta.cluster or "sample",
        )
    elif meta.interval == "knapp-hartung":
        yield say("Intervals and tests were adjusted for the scatter (Knapp & Hartung, 2003).")
    else:
        yield say("Intervals and tests of the mean used the normal distribution.")
    yield say("Heterogeneity was described by *Q* and *I*² (Higgins & Thompson, 2002).")


def _moderators(meta: Meta) -> Iterator[Spans]:
    if not (found := meta.moderators):
        return
    how = "together in one meta-regression" if meta.asked.together else "in a meta-regression"
    how += " of its own" * (len(found) > 1 and not meta.asked.together)
    which = "The moderators ({}) were" if meta.asked.together else "Each moderator ({}) was"
    which = which if len(found) > 1 else "One moderator, {}, was"
    yield say(f"{which} tested {how}.", listed([each.name for each in found]))
    if any(each.kind == "interaction" for each in found):
        yield say("A model with an interaction also held every term within it.")
    if any(each.missing for each in found):
        yield say("Results with no value for a moderator were left out of its model.")
    if meta.robust and any(each.test and each.test.df1 > 1 for each in found):
        yield say(
            "Several coefficients were tested jointly with the approximate Hotelling test (Tipton "
            "& Pustejovsky, 2015)."
        )
    if any(each.log_lr is not None for each in found):
        yield say(
            "A likelihood ratio (λ) compared the models with and without a moderator, both fitted "
            f"by maximum likelihood, and was corrected with {CORRECTIONS[meta.correction]} "
            f"({apa.CORRECTION_SOURCES[meta.correction]})."
        )


def _bias(meta: Meta) -> Iterator[Spans]:
    if apa_meta_results.small_studies_tested(meta):
        yield say(
            "Small-study effects were examined with a regression test (Egger et al., 1997), "
            "PET-PEESE (Stanley & Doucouliagos, 2014) and trim and fill with the *L*_0_ estimator "
            "(Duval & Tweedie, 2000)."
        )
    if meta.selection and not meta.selection.problem:
        yield say(
            "A three-parameter selection model (Vevea & Hedges, 1995), fitted by maximum "
            f"likelihood, let results that were not significantly {meta.selection.side} (one-sided "
            "*p* > .025) have a different chance of being reported, in every sample."
        )


def _reading(meta: Meta, report: Report) -> Iterator[Spans]:
    if not meta.has_null:
        return
    if report.pooled and report.adjusted:
        if report.pooled.metric != meta.pooled.metric:
            yield say(f"For Bayes factors, sizes were {METRICS[report.pooled.metric].apa_sizes}.")
        yield from map(say, apa_reading.methods(report.pooled, report.adjusted))
    else:
        yield say(
            "With no Bayes factor on this scale, the conclusion rested on the product of the "
            f"samples' likelihood ratios, corrected with {CORRECTIONS[meta.correction]}."
        )
    if tested := [each for each in meta.sensitivity if each.survives is not None]:
        yield say(f"The conclusion was assessed again {listed([each.name for each in tested])}.")
        if any(each.study for each in tested):
            yield say("Influence was measured by Cook's distance (Viechtbauer & Cheung, 2010).")
    if meta.cluster or meta.per_result:
        yield say(
            "The analyses in this paragraph counted each sample once, and took the samples to be "
            "independent."
        )
