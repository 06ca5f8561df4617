"""Sentences and numbers in APA style."""

import math
import re

from evidence.records.notation import SUPERSCRIPTS, interval, magnitude, number
from evidence.report.blocks import Italic, Subscript

Spans = list[str]
SYMBOLS = {"g": "*g*", "dz": "*g*_z_", "z": "*r*", "log-odds": "*OR*", "log-ratio": "log ratio"}
_TOKEN = re.compile(r"(\*[^*]+\*|_[^_]+_|\{\})")
_RAISED = str.maketrans("0123456789-", f"{SUPERSCRIPTS}⁻")


def say(template: str, *texts: str) -> Spans:
    """Our own words, with *italics* and _subscripts_. Each {} takes a user's text as it is."""
    remaining = iter(texts)

    def span(token: str) -> str:
        if token == "{}":
            return str(next(remaining))
        if not _TOKEN.fullmatch(token):
            return token
        return (Italic if token[0] == "*" else Subscript)(token[1:-1])

    return [span(token) for token in _TOKEN.split(template) if token]


def ratio(log_ratio: float) -> str:
    """A ratio in the direction that makes it at least 1."""
    return _scientific(magnitude(abs(log_ratio)))


def probability(p: float) -> str:
    return "< .001" if p < 0.001 else "> .999" if p > 0.999 else f"= {p:.3f}".replace("0.", ".")


def ends(metric: str, estimate: float, low: float, high: float) -> list[str]:
    """A pooled estimate and the ends of an interval, as people read them."""
    values = (estimate, low, high)
    if metric == "log-odds":
        return [_scientific(magnitude(value)) for value in values]
    written = interval(*(map(math.tanh, values) if metric == "z" else values))
    return [_signed(part, metric) for part in re.split(r" \[|, ", written.rstrip("]"))]


def estimate(metric: str, value: float, low: float, high: float) -> str:
    name = SYMBOLS.get(metric, "difference")
    middle, left, right = ends(metric, value, low, high)
    return f"{name} = {middle}, 95% CI [{left}, {right}]"


def plain(value: float) -> str:
    return _signed(f"{value:.2f}" if value == 0 or 0.1 <= value < 1e6 else number(value, 2), "")


def _signed(written: str, metric: str) -> str:
    """A correlation cannot exceed 1, so it has no leading zero."""
    written = _scientific(written).replace("-", "−")
    return written.replace("0.", ".", 1) if metric == "z" else written


def _scientific(written: str) -> str:
    mantissa, _, exponent = written.partition("e")
    return f"{mantissa} × 10{str(int(exponent)).translate(_RAISED)}" if exponent else written
