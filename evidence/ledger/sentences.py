"""The reading of an effect in words."""

import math
from typing import TYPE_CHECKING

from evidence.records.notation import METRIC_NAMES, counted, favouring, interval, magnitude, size
from evidence.stats.reading import CLEAR, STRONG

if TYPE_CHECKING:
    from evidence.ledger.reporting import PooledEstimate

_CLAIMS = {
    "effect": "an effect",
    "opposite effect": "an effect in the opposite direction",
    "mixed": "effects that differ in sign between samples",
}


def strength(log_ratio: float) -> str:
    """A word that describes a ratio, and decides nothing."""
    return (
        "strong"
        if abs(log_ratio) >= STRONG
        else "clear"
        if abs(log_ratio) >= CLEAR - 1e-12
        else "weak"
    )


def estimate_phrase(pooled: "PooledEstimate") -> str:
    """The estimate and its interval, as a correlation or odds ratio where it is one."""
    name, values = _as_read(pooled)
    return f"{name} = {interval(*values)}"


def _as_read(pooled: "PooledEstimate") -> tuple[str, list[float]]:
    values = [pooled.estimate, *pooled.ci]
    if pooled.metric == "z":
        return "r", [math.tanh(value) for value in values]
    if pooled.metric == "log-odds" and max(map(abs, values)) < 100:
        return "odds ratio", [math.exp(value) for value in values]
    return METRIC_NAMES[pooled.metric], values


def pooled_sentence(reading: str, log_bf: float, pooled: "PooledEstimate") -> str:
    basis = f"{estimate_phrase(pooled)} from {counted(pooled.samples, 'sample')}"
    if reading == "inconclusive":
        return f"The evidence is inconclusive: Bayes factor {favouring(log_bf)}; {basis}."
    number = f"Bayes factor {magnitude(abs(log_bf))} : 1"
    if reading != "no effect":
        return f"There is {strength(log_bf)} evidence for {_CLAIMS[reading]}: {number}; {basis}."
    _, (_, low, high) = _as_read(pooled)
    largest = size(low if pooled.estimate < 0 else high, (high - low) / 4)
    return (
        f"The evidence favours no effect: {number}; {basis}, so the largest size that the "
        f"interval allows is {largest}."
    )


def product_sentence(reading: str, log_lr: float | None, samples: int) -> str:
    if log_lr is None:
        return "There is no evidence yet: no result gives a ratio that counts."
    lead = {
        "effect": f"There is {strength(log_lr)} evidence for some effect, of no stated direction",
        "no effect": "The evidence favours no effect",
        "inconclusive": "The evidence is inconclusive",
    }[reading]
    return (
        f"{lead}: multiplied ratio {favouring(log_lr)} from {counted(samples, 'sample')}. This "
        "rests on the product, as no Bayes factor can be pooled."
    )


def product_remark(reading: str, log_lr: float | None, log_bf: float | None) -> str | None:
    """Why the multiplied ratio points the other way, where it does."""
    if log_lr is None:
        return None
    if log_lr < 0 and (reading in _CLAIMS or (reading == "inconclusive" and log_lr <= -CLEAR)):
        return (
            f"The multiplied ratio is {favouring(log_lr)} because it pays for a new parameter in "
            "every sample, which small samples of a small effect cannot repay."
        )
    if log_bf is None:
        return None
    if log_lr > 0 and (reading == "no effect" or (reading == "inconclusive" and log_lr >= CLEAR)):
        return (
            f"The multiplied ratio is {favouring(log_lr)} because it lets every sample have its "
            "own best-fitting effect, of any size and sign."
        )
    return None
