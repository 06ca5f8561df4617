"""Sentences and numbers in APA style."""

import re

from evidence.records.metrics import FISHER, METRICS
from evidence.records.notation import SUPERSCRIPTS, magnitude, p_phrase, size
from evidence.report.blocks import Block, Heading, Italic, Link, Prose, Subscript
from evidence.report.documents.references import REFERENCES

Spans = list[str]
_TOKEN = re.compile(r"(\*[^*]+\*|_[^_]+_|\{\})")
_RAISED = str.maketrans("0123456789-", f"{SUPERSCRIPTS}⁻")


class _Given(str):
    """A user's text, which cites nothing whatever it says."""


def manuscript(method: list[list[Spans]], results: list[list[Spans]]) -> list[Block]:
    """From paragraphs of sentences, with the references that the method cites."""
    spans = (span for paragraph in method for sentence in paragraph for span in sentence)
    own_words = "".join(span for span in spans if not isinstance(span, _Given))
    cited = [entry for citation, entry in REFERENCES.items() if citation in own_words]
    return [
        Heading("Method", 3),
        *map(_joined, filter(None, method)),
        Heading("Results", 3),
        *map(_joined, filter(None, results)),
        *([Heading("References", 3)] if cited else []),
        *map(_reference, cited),
    ]


def _reference(entry: str) -> Prose:
    *_, doi = entry.split()
    return Prose([*say(entry.removesuffix(doi)), Link(doi, doi)], hanging=True)


def _joined(sentences: list[Spans]) -> Prose:
    return Prose([span for sentence in sentences for span in (" ", *sentence)][1:])


def say(template: str, *texts: str) -> Spans:
    """Our own words, with *italics* and _subscripts_. Each {} takes a user's text as it is."""
    remaining = iter(texts)

    def span(token: str) -> str:
        if token == "{}":
            return _Given(next(remaining))
        if not _TOKEN.fullmatch(token):
            return token
        return (Italic if token[0] == "*" else Subscript)(token[1:-1])

    return [span(token) for token in _TOKEN.split(template) if token]


def ratio(log_ratio: float) -> str:
    """A ratio in the direction that makes it at least 1."""
    return _scientific(magnitude(abs(log_ratio)))


def favouring(log_ratio: float, pro: str, con: str) -> str:
    return f"λ = {ratio(log_ratio)} in favour of {pro if log_ratio >= 0 else con}"


def correlation(value: float) -> str:
    return f"{value:.2f}".removeprefix("0") if round(value, 2) == value else f"{value:g}"[1:]


def precise(value: float, low: float, high: float) -> list[str]:
    """A slope and its interval, with the decimals that give its width two digits."""
    return [_signed(size(each, (high - low) / 20)) for each in (value, low, high)]


def probability(p: float) -> str:
    return f"*p*{p_phrase(p).removeprefix('p')}"


def ends(metric: str, estimate: float, low: float, high: float) -> list[str]:
    """A pooled estimate and the ends of an interval, as people read them."""
    parts = map(_signed, METRICS[metric].written(estimate, low, high))
    # A correlation cannot exceed 1, so it has no leading zero.
    return [
        part.replace("0.", ".", 1) if METRICS[metric].link is FISHER else part for part in parts
    ]


def estimate(metric: str, value: float, low: float, high: float, kind: str = "CI") -> str:
    symbol = METRICS[metric].apa_symbol
    middle, left, right = ends(metric, value, low, high)
    return f"{symbol}{' = ' * bool(symbol)}{middle}, 95% {kind} [{left}, {right}]"


def plain(value: float) -> str:
    return _signed(f"{value:.2f}" if value == 0 or 0.1 <= value < 1e6 else f"{value:#.2g}")


def _signed(written: str) -> str:
    return _scientific(written).replace("-", "−")


def _scientific(written: str) -> str:
    mantissa, _, exponent = written.partition("e")
    return f"{mantissa} × 10{str(int(exponent)).translate(_RAISED)}" if exponent else written
