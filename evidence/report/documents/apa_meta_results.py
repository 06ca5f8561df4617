"""A manuscript's results for a meta-analysis. Where its analyses disagree, that comes first."""

import math
from collections.abc import Iterator

from evidence.records.meta import Interval, JointTest, Meta, Moderator, Term
from evidence.records.metrics import METRICS
from evidence.records.notation import counted, listed
from evidence.records.report import Report
from evidence.report.documents import apa, apa_project, apa_reading
from evidence.report.documents.apa_style import (
    Spans,
    correlation,
    ends,
    estimate,
    favouring,
    plain,
    precise,
    probability,
    say,
)
from evidence.report.views.meta_bias import NO_FIT
from evidence.report.views.meta_models import degrees
from evidence.stats.robust import FEWEST_DF
from evidence.stats.small_studies import ENOUGH_STUDIES

_MOST_LEVELS = 8
_TOO_FEW = f"With fewer than {ENOUGH_STUDIES} samples, these methods are unreliable."
_SIDES = {1: "lay above", 0: "included", -1: "lay below"}
_READING_SIDES = {"effect": 1, "opposite effect": -1}
_DOUBTS = {
    "one-cluster": "A coefficient rested on a single cluster, so robust tests and intervals are "
    "not reported.",
    "few-samples": "With so few samples for the model, AICc leans hard against any moderator.",
    "few-df": f"A coefficient had under {FEWEST_DF} degrees of freedom, so its test is unreliable.",
}


def paragraphs(meta: Meta, report: Report) -> list[list[Spans]]:
    disagreements = list(_disagreements(meta, report))
    return [
        [say("The analyses did not all agree."), *disagreements] if disagreements else [],
        [*_pooled(meta, report), *_heterogeneity(meta)],
        *([*_moderator(meta, each)] for each in meta.moderators),
        [*_small_studies(meta), *_selection(meta)],
        [*_reading(meta, report)],
    ]


def small_studies_tested(meta: Meta) -> bool:
    return meta.has_null and meta.small_studies.egger is not None


def _side(interval: Interval) -> int:
    return (interval[0] > 0) - (interval[1] < 0)


def _disagreements(meta: Meta, report: Report) -> Iterator[Spans]:
    metric, side = METRICS[meta.pooled.metric], _side(meta.pooled.ci)
    if not metric.has_null:
        return
    if changes := [f"“{v.reading}” {v.name}" for v in meta.sensitivity if v.survives is False]:
        yield say(f"The evidence read “{meta.reading}” with all results, but {listed(changes)}.")
    if report.disputed:
        yield say("The samples that were reported whatever the outcome did not support an effect.")
    pooled = f"The pooled estimate's interval {_SIDES[side]} {metric.back(0):g}"
    if side != _READING_SIDES.get(meta.reading, 0):
        basis = "multiplied likelihood ratios" if meta.log_bf is None else "Bayes factors"
        yield say(f"{pooled}, whereas the {basis} read “{meta.reading}”.")
        pooled = f"That interval {_SIDES[side]} {metric.back(0):g}"
    small, selection = meta.small_studies, meta.selection
    others = {
        "the selection model": selection.ci if selection else None,
        "PET-PEESE": small.pet_peese.ci if small.pet_peese else None,
        "trim and fill": small.trim_and_fill.ci if small.trim_and_fill else None,
        **{f"the model with ρ = {correlation(each.rho)}": each.ci for each in meta.other_rhos},
    }
    differing = []
    for other in sorted(_SIDES.keys() - {side}):
        if names := [name for name, ci in others.items() if ci and _side(ci) == other]:
            those = "those" if len(names) > 1 else "that"
            differing.append(f"{those} from {listed(names)} {_SIDES[other]} it")
    if differing:
        yield say(f"{pooled}, but {', and '.join(differing)}.")


def _pooled(meta: Meta, report: Report) -> Iterator[Spans]:
    pooled, metric = meta.pooled, METRICS[meta.pooled.metric]
    counts = f"{meta.results:,} results from " * (meta.results > pooled.samples)
    counts += counted(pooled.samples, "sample")
    counts += f" in {counted(meta.clusters, 'cluster')}" if meta.clusters else ""
    counts += f" (*N* = {meta.participants:,})" if meta.participants else ""
    yield say(f"The analysis included {counts}.")
    if (unpooled := report.samples - pooled.samples) > 0:
        yield say(f"Left out, with no size on this scale: {counted(unpooled, 'sample')}.")
    yield from apa.not_contributing(report)
    yield from apa_project.deviations(report.deviations)
    test = "" if meta.p is None else f", {_test(pooled.estimate / pooled.se, meta.df, meta.p)}"
    yield say(
        f"The {'pooled ' * (len(meta.data) > 1)}{metric.apa_noun} was "
        f"{estimate(metric.key, pooled.estimate, *pooled.ci)}{test}."
    )
    if meta.robust and meta.df and meta.df < FEWEST_DF:
        yield say(f"With under {FEWEST_DF} degrees of freedom, this interval is unreliable.")
    if meta.narrower_than_wald:
        yield say("The estimates scattered so little that this is narrower than a Wald interval.")
    if meta.clusters == 1:
        yield say("With one cluster, this interval does not allow for how clusters vary.")
    if others := [
        f"{estimate(metric.key, each.estimate, *each.ci)} at ρ = {correlation(each.rho)}"
        for each in meta.other_rhos
    ]:
        yield say(f"It was {', and '.join(others)}.")


def _heterogeneity(meta: Meta) -> Iterator[Spans]:
    pooled, spread, metric = meta.pooled, meta.heterogeneity, METRICS[meta.pooled.metric]
    if not spread:
        return
    figures = f"*Q*({spread.q_df:,}) = {pooled.q:.2f}, {probability(spread.q_p)}, "
    figures += f"*I*² = {pooled.i2:.0f}%"
    if meta.method != "common":
        figures += f", τ = {_sd(pooled.tau2 or 0, spread.tau2_ci)}{_on_scale(meta)}"
    yield say(f"For heterogeneity, {figures}.")
    levels = [
        f"{_sd(each.variance, each.ci)} between {each.level}s"
        for each in meta.variances
        if each.variance is not None
    ]
    if levels:
        yield say(f"The standard deviation at each level was {'; '.join(levels)}.")
    if meta.prediction:
        _, low, high = ends(metric.key, pooled.estimate, *meta.prediction)
        yield say(f"The 95% prediction interval was [{low}, {high}].")


def _moderator(meta: Meta, found: Moderator) -> Iterator[Spans]:
    noun = "interaction" if found.kind == "interaction" else "moderator"
    lead = f"For the {noun} “{{}}” (*k* = {found.samples:,})"
    lead += ", adjusted for {}" * bool(found.adjusted_for)
    names = found.name, listed(list(found.adjusted_for))
    if found.doubt == "one-cluster" or not found.test:
        yield say(f"{lead}, there were too few clusters for a robust test.", *names)
    else:
        ratio = ""
        if found.log_lr is not None:
            ratio = f", and {favouring(found.log_lr, f'the {noun}', f'no {noun}')}"
        yield say(f"{lead}, the test gave {_joint(found.test)}{ratio}.", *names)
    if found.doubt:
        yield say(_DOUBTS[found.doubt])
    if found.doubt == "one-cluster":
        return
    if found.kind == "continuous":
        per = "year" if found.name == "date" else "unit"
        yield say(f"The slope per {per}{_on_scale(meta)} was {_slope(found.coefficients[-1])}.")
    elif found.levels[0].samples is not None and len(found.levels) <= _MOST_LEVELS:
        means = [
            f"{estimate(meta.pooled.metric, each.estimate, *each.ci)} for “{{}}” "
            f"(*k* = {each.samples:,})"
            for each in found.levels
        ]
        yield say(f"The means were {'; '.join(means)}.", *(each.name for each in found.levels))
    if found.r2 is not None:
        yield say(f"It accounted for {found.r2:.0f}% of τ².")


def _small_studies(meta: Meta) -> Iterator[Spans]:
    found, key = meta.small_studies, meta.pooled.metric
    if not METRICS[key].has_null:
        return
    egger, line, filled = found.egger, found.pet_peese, found.trim_and_fill
    if not (egger and line and filled):
        yield say("Small-study effects could not be tested with these samples.")
        return
    yield say(f"Egger's test gave {_test(egger.t, egger.df, egger.p)}.")
    yield say(found.conclusion if found.enough_samples else _TOO_FEW)
    yield say(f"PET-PEESE chose {line.name}, {estimate(key, line.estimate, *line.ci)}.")
    if filled.filled:
        yield say(
            f"Trim and fill added {counted(filled.filled, 'sample')} on the {filled.side}, giving "
            f"{estimate(key, filled.estimate, *filled.ci)}."
        )
    else:
        yield say("Trim and fill added no samples.")


def _selection(meta: Meta) -> Iterator[Spans]:
    if not (fit := meta.selection):
        return
    if fit.problem or fit.estimate is None or not fit.ci:
        yield say(f"A selection model could not be fitted: {NO_FIT[str(fit.problem)]}.")
        return
    yield say(
        f"The selection model gave {estimate(meta.pooled.metric, fit.estimate, *fit.ci)}, with "
        f"other results {plain(fit.weight or 0)} times as likely to be reported as significantly "
        f"{fit.side} ones, χ²(1) = {fit.lrt:.2f}, {probability(fit.lrt_p or 0)}."
    )
    if fit.caution:
        yield say(fit.caution)


def _reading(meta: Meta, report: Report) -> Iterator[Spans]:
    if not meta.has_null:
        return
    if report.pooled and report.log_bf is not None:
        yield from map(say, apa_reading.results(report, apa.basis(report, report.pooled)))
    elif report.log_lr is not None:
        yield from apa.product_results(report, report.log_lr)
    if holds := [each.name for each in meta.sensitivity if each.survives]:
        yield say(f"The evidence still read “{meta.reading}” {listed(holds)}.")
    for each in meta.sensitivity:
        if each.study:
            yield say("The most influential sample was in {}.", each.study)


def _on_scale(meta: Meta) -> str:
    scale = METRICS[meta.pooled.metric].apa_scale
    return scale and f" on {scale} scale"


def _sd(variance: float, interval: Interval | None) -> str:
    if interval is None:
        return plain(math.sqrt(variance))
    return "{}, 95% CI [{}, {}]".format(*precise(*map(math.sqrt, (variance, *interval))))


def _slope(term: Term) -> str:
    return "*b* = {}, 95% CI [{}, {}]".format(*precise(term.estimate, *term.ci))


def _test(statistic: float, df: float | None, p: float) -> str:
    name = "*z*" if df is None else f"*t*({degrees(df)})"
    return f"{name} = {statistic:.2f}, {probability(p)}".replace("-", "−")


def _joint(test: JointTest) -> str:
    name = f"*Q*_M_({test.df1})" if test.df2 is None else f"*F*({test.df1}, {degrees(test.df2)})"
    return f"{name} = {test.statistic:.2f}, {probability(test.p)}"
