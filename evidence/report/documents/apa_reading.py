"""A manuscript's sentences on the Bayes factors, and on the reading that rests on them."""

from collections.abc import Iterator

from evidence.analysis.sentences import lacks_direction, may_be_overstated, strength
from evidence.records.metrics import METRICS
from evidence.records.notation import samples_phrase
from evidence.records.report import AdjustedEvidence, PooledEstimate, Report
from evidence.report.documents.apa_style import estimate, ratio
from evidence.stats.reading import CLEAR

_CLAIMS = {"effect": "an effect", "opposite effect": "an effect in the negative direction"}


def methods(pooled: PooledEstimate, adjusted: AdjustedEvidence) -> Iterator[str]:
    metric, k = METRICS[pooled.metric], pooled.samples
    scaled = metric.apa_priors
    if adjusted.unit != metric.prior_unit(None):
        scaled = f"multiplied by {adjusted.unit:g}, the stated size of one *d* on this scale"
    yield (
        f"A {_first_name(pooled)} Bayes factor compared no effect in any sample with an equal "
        "mixture of a common-effect and a random-effects model, with a Cauchy(0, 1/√2) prior on "
        "the mean effect and an inverse-gamma(1, 0.15) prior on τ (Gronau et al., 2017)"
        + f"; both priors' scales were {scaled}" * bool(scaled)
        + "."
    )
    if k > 1:
        yield (
            "A face-value Bayes factor compared the same mixture with a mean of zero, about which "
            "effects could vary with prior probability (*k* − 1)/(2*k* + 6) for *k* samples."
        )
    unselected = "to have been reported whatever the outcome"
    if not adjusted.exposed:
        yield (
            f"{'All samples were' if k > 1 else 'The sample was'} taken {unselected}, so the Bayes "
            "factor adjusted for selective reporting equals the face-value one."
        )
        return
    yield (
        "An adjusted Bayes factor averaged both hypotheses over ten accounts of reporting: no "
        "selection (prior probability .50), five strengths of selection for one-sided significance "
        "(.09 each), and inflation of estimates by 0.5 to 2 standard errors (.0125 each). This "
        "model is the software's own; it follows the idea of averaging over models of publication "
        "bias (Bartoš et al., 2023), with fixed accounts and numerical integration."
    )
    if free := k - adjusted.exposed:
        yield (f"No selection was applied to the {samples_phrase(free)} taken {unselected}.")


def results(report: Report, basis: str) -> Iterator[str]:
    """`basis` names the samples that the Bayes factors rest on, unless it is all of them."""
    pooled, adjusted, log_bf = report.pooled, report.adjusted, report.log_bf
    assert pooled
    assert adjusted
    assert log_bf is not None
    factors = {
        "log_bf": f"{_first_name(pooled)} {_factor(log_bf)}",
        "adjusted.log_bf_face": f"face-value {_factor(adjusted.log_bf_face)}",
        "adjusted.log_bf": f"adjusted {_factor(adjusted.log_bf)}",
        "adjusted.log_bf_bias": f"*BF* = {ratio(adjusted.log_bf_bias)} in favour of "
        + ("bias" if adjusted.log_bf_bias >= 0 else "no bias"),
        "adjusted.log_bf_varies": f"*BF* = {ratio(adjusted.log_bf_varies)} for heterogeneity",
    }
    face, allowing = factors["adjusted.log_bf_face"], factors["adjusted.log_bf"]
    if report.reading == "unconfirmed":
        clear = adjusted.log_bf_face >= CLEAR
        yield (
            f"An effect{basis} was neither confirmed nor ruled out. As reported, the results gave "
            f"{strength(adjusted.log_bf_face) if clear else 'no clear'} evidence for a mean "
            f"effect, {face}, {'but' if clear else 'and'} selective reporting could account for "
            f"them, {allowing}."
        )
    else:
        yield _conclusion(report, pooled, adjusted, basis, factors[report.decided_by])
        if report.decided_by == "adjusted.log_bf":
            yield f"Taking the results as reported, {face}."
        elif pooled.samples == 1:
            yield f"Allowing for selective reporting, {allowing}."
        else:
            yield f"For the mean effect, {face} and {allowing}."
    if report.decided_by != "log_bf" and pooled.samples > 1:
        yield f"For an effect in any sample, whatever the mean, {factors['log_bf']}."
    if adjusted.exposed and log_bf >= CLEAR:
        signs = strength(adjusted.log_bf_bias) if adjusted.log_bf_bias >= CLEAR else "no clear"
        yield (
            f"The pattern of results gave {signs} evidence of selection or inflation, "
            f"{factors['adjusted.log_bf_bias']}."
        )
    if adjusted.exposed and report.reading in _CLAIMS:
        size = estimate(pooled.metric, adjusted.estimate, *adjusted.ci, "credible interval")
        yield f"Given that there is an effect, its adjusted size (posterior median) was {size}."
    if may_be_overstated(report.reading, adjusted, report.unselected):
        yield (
            "The account with the strongest selection was the most probable one, so selection may "
            "have been stronger than the model allows for, and the effect may be overstated."
        )
    if (alone := report.unselected) and alone.pooled and alone.log_bf is not None:
        yield (
            f"The {samples_phrase(alone.samples)} reported whatever the outcome gave "
            f"{estimate(pooled.metric, alone.pooled.estimate, *alone.pooled.ci)}, "
            f"{_first_name(alone.pooled)} {_factor(alone.log_bf)}"
            + ", and so did not support this conclusion" * report.disputed
            + "."
        )


def _conclusion(
    report: Report, pooled: PooledEstimate, adjusted: AdjustedEvidence, basis: str, factor: str
) -> str:
    if report.reading == "inconclusive":
        return f"The evidence{basis} was inconclusive, {factor}."
    if report.reading == "mixed":
        return f"Effects{basis} varied between samples, {factor}, and their mean may be zero."
    on_pooled = report.decided_by == "log_bf"
    weight = strength((report.log_bf or 0) if on_pooled else adjusted.log_bf)
    after = "Allowing for selective reporting, there" if adjusted.exposed else "There"
    lead = f"{'There' if on_pooled else after} was {weight} evidence for"
    if report.reading in _CLAIMS and lacks_direction(pooled, adjusted):
        return f"{lead} an effect{basis}, {factor}, but the sign of its mean was uncertain."
    if report.reading in _CLAIMS:
        return f"{lead} {_CLAIMS[report.reading]}{basis}, {factor}."
    tested = pooled if on_pooled else report.unselected and report.unselected.pooled
    if tested and tested.covers_zero:
        return f"{lead} the absence of an effect{basis}, {factor}."
    return (
        f"{lead} no effect over one of the size that the prior expects{basis}, {factor}, although "
        "the confidence interval did not include the value for no effect."
    )


def _first_name(pooled: PooledEstimate) -> str:
    """Of one sample, the pooled Bayes factor is the face-value one, and nothing is pooled."""
    return "pooled" if pooled.samples > 1 else "face-value"


def _factor(log_bf: float) -> str:
    return f"*BF*_{'10' if log_bf >= 0 else '01'}_ = {ratio(log_bf)}"
