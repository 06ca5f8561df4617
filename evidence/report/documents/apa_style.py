"""Sentences and numbers in APA style."""

import re

from evidence.records.metrics import FISHER, METRICS
from evidence.records.notation import SUPERSCRIPTS, magnitude, p_phrase
from evidence.report.blocks import Italic, Subscript

Spans = list[str]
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
    return f"*p*{p_phrase(p).removeprefix('p')}"


def ends(metric: str, estimate: float, low: float, high: float) -> list[str]:
    """A pooled estimate and the ends of an interval, as people read them."""
    parts = map(_signed, METRICS[metric].written(estimate, low, high))
    # A correlation cannot exceed 1, so it has no leading zero.
    return [
        part.replace("0.", ".", 1) if METRICS[metric].link is FISHER else part for part in parts
    ]


def estimate(metric: str, value: float, low: float, high: float) -> str:
    symbol = METRICS[metric].apa_symbol
    middle, left, right = ends(metric, value, low, high)
    return f"{symbol}{' = ' * bool(symbol)}{middle}, 95% CI [{left}, {right}]"


def plain(value: float) -> str:
    return _signed(f"{value:.2f}" if value == 0 or 0.1 <= value < 1e6 else f"{value:#.2g}")


def _signed(written: str) -> str:
    return _scientific(written).replace("-", "−")


def _scientific(written: str) -> str:
    mantissa, _, exponent = written.partition("e")
    return f"{mantissa} × 10{str(int(exponent)).translate(_RAISED)}" if exponent else written
