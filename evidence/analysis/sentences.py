"""The reading of an effect in words."""

from typing import NamedTuple

from evidence.records.metrics import METRICS
from evidence.records.notation import counted, favouring, samples_phrase, sides, to_one
from evidence.records.report import AdjustedEvidence, Part, PooledEstimate, SettlingStudy
from evidence.stats.reading import CLEAR, STRONG

_CLAIMS = {"effect": "an effect", "opposite effect": "an effect in the opposite direction"}


class Finding(NamedTuple):
    """A reading that rests on Bayes factors, with the numbers of its `Report`."""

    reading: str
    decided_by: str
    samples: int
    log_bf: float
    pooled: PooledEstimate
    adjusted: AdjustedEvidence
    unselected: Part | None
    common: float  # the mean of the estimates, weighted by their precision alone


def strength(log_ratio: float) -> str:
    """Weak, clear from 3:1, or strong from 10:1. The word has no part in the reading."""
    if abs(log_ratio) >= STRONG:
        return "strong"
    return "clear" if abs(log_ratio) >= CLEAR - 1e-12 else "weak"


def estimate_phrase(pooled: PooledEstimate) -> str:
    """The estimate and its interval, as a correlation or a ratio where it is one."""
    return METRICS[pooled.metric].phrase(pooled.estimate, *pooled.ci)


def basis_phrase(pooled: PooledEstimate, samples: int) -> str:
    """The estimate, and how many of the effect's `samples` are behind it."""
    part = f"{pooled.samples:,} of " * (pooled.samples < samples)
    scale = ", on the scale that keeps the most" * bool(pooled.other_scale)
    return f"{estimate_phrase(pooled)} from {part}{counted(samples, 'sample')}{scale}"


def pooled_sentence(found: Finding, settling: SettlingStudy | None) -> str:
    """The reading, the Bayes factor that decided it, and an estimate that goes with that."""
    basis, adjusted = basis_phrase(found.pooled, found.samples), found.adjusted
    if found.reading in _CLAIMS:
        return _effect(found, basis)
    if found.reading == "no effect":
        return _no_effect(found, basis)
    if found.reading == "unconfirmed":
        assert settling
        return f"{_unconfirmed(found, basis)} {settling_sentence(settling, found.pooled)}"
    if found.reading == "mixed":
        average = "zero" if found.pooled.covers_zero else "small or zero"
        return (
            f"Effects vary between samples, and their average may be {average}: Bayes factor "
            f"{to_one(adjusted.log_bf_varies)} for variation; on average {basis}."
        )
    factor = f"pooled Bayes factor {favouring(found.log_bf)}"
    if found.decided_by != "log_bf":
        factor = f"adjusted Bayes factor {favouring(adjusted.log_bf)}"
        basis = "at face value " * bool(adjusted.exposed) + basis
    return f"The evidence is inconclusive: {factor}; {basis}."


def _effect(found: Finding, basis: str) -> str:
    adjusted, alone = found.adjusted, found.unselected
    claim = f"{strength(adjusted.log_bf)} evidence for {_CLAIMS[found.reading]}"
    factor = f"adjusted Bayes factor {to_one(adjusted.log_bf)}"
    size = METRICS[found.pooled.metric].phrase(adjusted.estimate, *adjusted.ci)
    if alone and alone.disputes(found.reading):
        return (
            f"{_unselected_sentence(alone)} Only with the {adjusted.exposed:,} that could have "
            f"been selected is there {claim} ({factor}; adjusted size {size}), and the adjustment "
            "may not remove all of their bias."
        )
    if lacks_direction(found.pooled, adjusted):
        return (
            f"There is {strength(adjusted.log_bf)} evidence for an effect, but its direction on "
            f"average is uncertain: {factor}; {basis}."
        )
    if not adjusted.exposed:
        return f"There is {claim}: {factor}; {basis}, reported whatever the outcome."
    sizes = f"If it is real, its adjusted size is {size}; at face value, {basis}."
    if may_be_overstated(found.reading, adjusted, alone):
        return (
            f"There is {claim}, unless selective reporting is even stronger than the model allows "
            f"for, as it may be here: {factor}. {sizes}"
        )
    return f"There is {claim}, even allowing for selective reporting: {factor}. {sizes}"


def lacks_direction(pooled: PooledEstimate, adjusted: AdjustedEvidence) -> bool:
    """A few large effects of opposite sign can favour an effect, and leave its sign open."""
    return pooled.covers_zero and adjusted.ci[0] < 0 < adjusted.ci[1]


def may_be_overstated(reading: str, adjusted: AdjustedEvidence, alone: Part | None) -> bool:
    """Whether a claim of an effect rests on a model that is at its strongest selection.

    Even that lets some null results through, so a literature with none looks like an effect.
    """
    return reading in _CLAIMS and adjusted.at_limit and not (alone and alone.reading == reading)


def _unselected_sentence(alone: Part) -> str:
    assert alone.pooled
    assert alone.log_bf is not None
    several = alone.samples > 1
    shown = _CLAIMS.get(alone.reading, alone.reading)
    return (
        f"The {samples_phrase(alone.samples)} reported whatever the outcome "
        f"{'favour' if several else 'favours'} {shown}: pooled Bayes factor "
        f"{to_one(alone.log_bf)}; {estimate_phrase(alone.pooled)}."
    )


def claim_remark(reading: str, adjusted: AdjustedEvidence | None, alone: Part | None) -> str | None:
    """What a report's sentence holds against an effect, for where only the reading is named."""
    if alone and alone.disputes(reading):
        return f"{_unselected_sentence(alone)} The reading rests on those that could be selected."
    if adjusted and may_be_overstated(reading, adjusted, alone):
        return "Selective reporting may be stronger than the reading allows for."
    return None


def _no_effect(found: Finding, basis: str) -> str:
    if found.decided_by == "log_bf":
        factor = f"pooled Bayes factor {to_one(found.log_bf)}"
        return f"The evidence favours no effect: {factor}; {basis}. {_room(found.pooled)}"
    alone = found.unselected and found.unselected.pooled
    assert alone
    return (
        "The evidence favours no effect once selective reporting is allowed for: adjusted Bayes "
        f"factor {to_one(found.adjusted.log_bf)}. At face value {basis}, but "
        f"{estimate_phrase(alone)} from the {samples_phrase(alone.samples)} reported whatever the "
        "outcome."
    )


def _room(pooled: PooledEstimate) -> str:
    """What "no effect" does not rule out."""
    metric = METRICS[pooled.metric]
    _, low, high = metric.written(pooled.estimate, *pooled.ci)
    end = low if pooled.estimate < 0 else high
    zero = metric.null_word
    if pooled.covers_zero:
        return f"The interval still allows an effect as far from {zero} as {end}."
    return f"An effect is not ruled out: the interval excludes {zero}, and reaches {end}."


def _unconfirmed(found: Finding, basis: str) -> str:
    adjusted = found.adjusted
    signs = "though there is no clear sign of it"
    if adjusted.log_bf_bias >= CLEAR:
        signs = f"and there are signs of it ({to_one(adjusted.log_bf_bias)})"
    shown = f"an effect ({to_one(adjusted.log_bf_face)}"
    if found.decided_by != "adjusted.log_bf_face":
        shown = f"effects in some samples (on average, {favouring(adjusted.log_bf_face)}"
    return (
        "These results leave an effect unconfirmed: selective reporting could account for them "
        f"(adjusted Bayes factor {favouring(adjusted.log_bf)}), {signs}. At face value they show "
        f"{shown}; {basis})."
    )


def settling_sentence(study: SettlingStudy, pooled: PooledEstimate) -> str:
    size = f"with a standard error of about {study.se:.2g}"
    if study.participants:
        groups = " in two groups" * (METRICS[pooled.metric].design == "between")
        size = f"of about {study.participants:,} participants{groups}"
    if study.enough:
        return f"A preregistered study {size} would probably settle it."
    chance = f"{min(round(study.chance * 20) * 5, 75)}%"
    if study.chance >= 0.5:
        return f"A preregistered study {size} is {chance} likely to settle it."
    return f"No single study is likely to settle it: the best chance is about {chance}."


def interval_remark(found: Finding) -> str | None:
    """Why the pooled interval seems to say something other than the reading, where it does."""
    metric, covers = METRICS[found.pooled.metric], found.pooled.covers_zero
    zero = metric.null_word
    if found.reading == "no effect" and found.decided_by == "log_bf" and not covers:
        why = "the estimate is nearer to none than to those"
        if abs(found.common) < 0.75 * abs(found.pooled.estimate):
            why = (
                f"the most precise samples show little: weighted by precision, {metric.shown} = "
                f"{metric.point(found.common)}. The interval gives the smaller samples more weight"
            )
        return (
            f"The interval excludes {zero}, yet the Bayes factor favours no effect. It compares no "
            f"effect with effects of ordinary size, and {why}."
        )
    if found.reading == "mixed" and not covers:
        return (
            f"The interval excludes {zero}, but that is not clear evidence for an average effect: "
            f"its face-value Bayes factor is {favouring(found.adjusted.log_bf_face)}."
        )
    if found.reading in _CLAIMS and covers and not lacks_direction(found.pooled, found.adjusted):
        return (
            f"The pooled interval includes {zero} because the samples differ in size. It takes "
            "their spread as found, while the Bayes factor also weighs how much effects usually "
            "vary."
        )
    return None


def preregistered_remark(reading: str, alone: Part | None) -> str | None:
    if alone is None or alone.reading == reading:
        return None
    basis = counted(alone.samples, "sample")
    if alone.pooled:
        basis = basis_phrase(alone.pooled, alone.samples)
    return f"The preregistered studies alone read “{alone.reading}”: {basis}."


def estimate_sentence(pooled: PooledEstimate, samples: int) -> str:
    return f"The {'pooled ' * (pooled.samples > 1)}estimate is {basis_phrase(pooled, samples)}."


def product_sentence(reading: str, log_lr: float | None, samples: int, rivals: int) -> str:
    if log_lr is None:
        return "There is no evidence yet: no result gives a ratio that counts."
    weight = f"There is {strength(log_lr)} evidence for"
    leads = {
        "effect": (f"{weight} some effect, of no stated direction", f"{weight} model 2"),
        "no effect": ("The evidence favours no effect", f"{weight} model 1"),
        "inconclusive": ("The evidence is inconclusive", "There is no clear evidence for model 2"),
    }
    return (
        f"{leads[reading][bool(rivals)]}: multiplied ratio {favouring(log_lr, *sides(rivals))} "
        f"from {counted(samples, 'sample')}. This rests on the product, as no Bayes factor can be "
        "pooled."
    )


def unweighed_sentence(reading: str, pooled: PooledEstimate, samples: int) -> str:
    """What follows the product's sentence where there is an estimate but no unit for the priors."""
    caution = "It counts mere variation as an effect, and ignores selective reporting. "
    return caution * (reading == "effect" and samples > 1) + estimate_sentence(pooled, samples)


def rivals_remark(rivals: int) -> str | None:
    if not rivals:
        return None
    return (
        f"The multiplied ratio includes {counted(rivals, 'comparison')} of rival models, where "
        "model 2 is not model 1 with an effect added. So it weighs each study's model 2 against "
        "its model 1, not an effect against none."
    )


def product_remark(
    reading: str, log_lr: float | None, log_bf: float | None, unpooled: int, rivals: int
) -> str | None:
    """Why the multiplied ratio points the other way, where it does.

    `unpooled` counts the samples that are in the product and not in the pool.
    """
    if log_lr is None or (log_bf is None and (log_lr > 0 or rivals)):
        return None
    opposed = (
        reading in (*_CLAIMS, "mixed") if log_lr < 0 else reading == "no effect" and log_lr > 0
    )
    if not (opposed or (reading == "inconclusive" and abs(log_lr) >= CLEAR)):
        return None
    ratio = f"The multiplied ratio is {favouring(log_lr, *sides(rivals))}"
    habit = (
        "it pays for a new parameter in every sample, which small samples of a small effect "
        "cannot repay"
        if log_lr < 0
        else "it lets every sample have its own best-fitting effect, of any size and sign"
    )
    if log_bf is None or not unpooled:
        return f"{ratio} because {habit}."
    return f"{ratio}. It includes {counted(unpooled, 'sample')} left out of the pool, and {habit}."
