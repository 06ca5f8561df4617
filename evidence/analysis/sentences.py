"""The reading of an effect in words."""

from evidence.records.metrics import METRICS
from evidence.records.notation import counted, favouring, magnitude, sides, size
from evidence.records.report import PooledEstimate
from evidence.stats.reading import CLEAR, STRONG

_CLAIMS = {
    "effect": "an effect",
    "opposite effect": "an effect in the opposite direction",
    "mixed": "effects that differ in sign between samples",
}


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
    return f"{estimate_phrase(pooled)} from {part}{counted(samples, 'sample')}"


def pooled_sentence(reading: str, log_bf: float, pooled: PooledEstimate, samples: int) -> str:
    basis = basis_phrase(pooled, samples)
    if reading == "inconclusive":
        return f"The evidence is inconclusive: Bayes factor {favouring(log_bf)}; {basis}."
    number = f"Bayes factor {magnitude(abs(log_bf))} : 1"
    if reading != "no effect":
        return f"There is {strength(log_bf)} evidence for {_CLAIMS[reading]}: {number}; {basis}."
    low, high = map(METRICS[pooled.metric].back, pooled.ci)
    largest = size(low if pooled.estimate < 0 else high, min((high - low) / 4, 1))
    return (
        f"The evidence favours no effect: {number}; {basis}, so the largest size that the "
        f"interval allows is {largest}."
    )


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
    opposed = reading in _CLAIMS if log_lr < 0 else reading == "no effect" and log_lr > 0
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
