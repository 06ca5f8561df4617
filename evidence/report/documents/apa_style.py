"""Sentences and numbers in APA style."""

import re

from evidence.records.notation import SUPERSCRIPTS, as_written, magnitude, p_phrase
from evidence.report.blocks import Italic, Subscript

Spans = list[str]
SYMBOLS = {"g": "*g*", "dz": "*g*_z_", "z": "*r*", "log-odds": "*OR*"}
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
    return [_signed(part, metric) for part in as_written(metric, estimate, low, high)]


def estimate(metric: str, value: float, low: float, high: float) -> str:
    symbol = f"{SYMBOLS[metric]} = " if metric in SYMBOLS else ""
    middle, left, right = ends(metric, value, low, high)
    return f"{symbol}{middle}, 95% CI [{left}, {right}]"


def plain(value: float) -> str:
    return _signed(f"{value:.2f}" if value == 0 or 0.1 <= value < 1e6 else f"{value:#.2g}", "")


def _signed(written: str, metric: str) -> str:
    """A correlation cannot exceed 1, so it has no leading zero."""
    written = _scientific(written).replace("-", "−")
    return written.replace("0.", ".", 1) if metric == "z" else written


def _scientific(written: str) -> str:
    mantissa, _, exponent = written.partition("e")
    return f"{mantissa} × 10{str(int(exponent)).translate(_RAISED)}" if exponent else written
