"""How numbers are written for people. Ratios are never shown as logs."""

import math
import re
from collections.abc import Iterable, Sequence

MISSING = "–"
SUPERSCRIPTS = "⁰¹²³⁴⁵⁶⁷⁸⁹"


def magnitude(log_value: float) -> str:
    """A positive number from its natural log: 0.542, 14.7, 1,234 or 3.1e42."""
    exponent = log_value / math.log(10)
    if -3 <= exponent < 5:
        value = math.exp(log_value)
        return f"{value:,.0f}" if value >= 99.95 else f"{value:#.3g}"
    whole = math.floor(exponent)
    mantissa = round(10 ** (exponent - whole), 1)
    return f"1.0e{whole + 1}" if mantissa >= 10 else f"{mantissa:.1f}e{whole}"


def odds(log_ratio: float | None) -> str:
    """The form for tables: "14.7:1" favours model 2, and "1:1.84" model 1."""
    if log_ratio is None:
        return MISSING
    return f"{magnitude(log_ratio)}:1" if log_ratio >= 0 else f"1:{magnitude(-log_ratio)}"


def to_one(log_ratio: float) -> str:
    """Such as "14.7 : 1", for a sentence that names the favoured side itself."""
    return f"{magnitude(abs(log_ratio))} : 1"


def favouring(log_ratio: float | None, pro: str = "an effect", con: str = "no effect") -> str:
    """The form for sentences: "14.7 : 1 for an effect"."""
    if log_ratio is None:
        return "undefined"
    if abs(log_ratio) < 0.005:
        return "1 : 1, even"
    return f"{to_one(log_ratio)} for {pro if log_ratio > 0 else con}"


def sides(rivals: int) -> tuple[str, str]:
    """What a ratio is for and against. Where it holds rival models, neither is "no effect"."""
    return ("model 2", "model 1") if rivals else ("an effect", "no effect")


def reading_name(reading: str, rivals: int) -> str:
    """A reading that rests on the product, in the words of its `sides`."""
    pro, con = sides(rivals)
    return {"effect": pro, "no effect": con}.get(reading, reading) if rivals else reading


def number(value: float | None, digits: int = 4) -> str:
    """Any quantity, to so many significant digits."""
    if value is None:
        return MISSING
    if 10**digits - 0.5 <= abs(value) < 1e12:
        return f"{value:,.0f}"
    return f"{value + 0.0:,.{digits}g}"


def size(value: float | None, precision: float = 1.0) -> str:
    """An effect size, with two decimals or as many more as its `precision` (its SE) needs."""
    return MISSING if value is None else _to_precision([value], precision)[0]


def _to_precision(values: Iterable[float], precision: float) -> list[str]:
    decimals = max(2, math.ceil(-math.log10(2 * precision))) if precision > 0 else 2
    fixed = f"z.{decimals}f"
    return [format(x, ".3g" if decimals > 7 or abs(x) >= 1e7 else fixed) for x in values]


def interval(estimate: float | None, low: float | None, high: float | None) -> str:
    """An estimate with its interval: "0.10 [-0.01, 0.20]"."""
    if estimate is None or low is None or high is None:
        return size(estimate)
    return bracketed(alike(estimate, low, high))


def bracketed(written: Sequence[str]) -> str:
    """An estimate and its interval's ends, each written already."""
    return "{} [{}, {}]".format(*written)


def alike(
    estimate: float, low: float, high: float, *, null: float = 0, bounded: bool = False
) -> list[str]:
    """An estimate and its interval's ends, with enough decimals not to mislead.

    `null` is the size that means no effect. A `bounded` size, a correlation, ends at ±1.
    """
    precision = (high - low) / 4
    # An end that rounded to no effect would hide which side of it it is on.
    if 0 < (nearest := min(abs(low - null), abs(high - null))) < min(0.005, precision / 5):
        precision = max(nearest, precision / 100) / 2
    # Nor is a correlation perfect.
    if bounded and (gap := 1 - max(abs(low), abs(high))) <= 0.005:
        precision = max(min(precision, gap / 2), 1e-7)
    return _to_precision((estimate, low, high), precision)


def most_decimals(rows: Iterable[Sequence[str]]) -> int:
    """The decimals for a column: the most that any of its rows of written numbers needs."""
    return max(map(_decimals, rows), default=0)


def to_decimals(values: Sequence[float], written: Sequence[str], decimals: int) -> list[str]:
    """A row of a column, written again with its decimals. Very large or small ones are left."""
    if not 0 < _decimals(written) < decimals:
        return list(written)
    return [f"{round(value, decimals) + 0.0:.{decimals}f}" for value in values]


def _decimals(written: Sequence[str]) -> int:
    counts = {len(m[1]) if (m := re.fullmatch(r"-?\d+\.(\d+)", each)) else 0 for each in written}
    return counts.pop() if len(counts) == 1 else 0


def intervals(rows: Sequence[tuple[float, float, float]]) -> list[str]:
    """A column of estimates with their intervals, all with the same decimals."""
    written = [alike(*row) for row in rows]
    decimals = most_decimals(written)
    pairs = zip(rows, written, strict=True)
    return [bracketed(to_decimals(*pair, decimals)) for pair in pairs]


def sizes(rows: Sequence[tuple[float | None, float | None]]) -> list[str]:
    """A column of estimates, each given with its SE, all with the same decimals."""
    written = [[size(value, se or 1)] for value, se in rows]
    decimals = most_decimals(written)
    pairs = zip(rows, written, strict=True)
    return [to_decimals([value or 0], text, decimals)[0] for (value, _), text in pairs]


def yes_or_no(flag: bool) -> str:
    return "yes" if flag else "no"


def counted(count: float, noun: str, plural: str = "") -> str:
    return f"{count:,.0f} {noun if count == 1 else plural or noun + 's'}"


def samples_phrase(count: int) -> str:
    return f"{count:,} samples" if count > 1 else "one sample"


def listed(words: list[str], last: str = "and") -> str:
    return f"{', '.join(words[:-1])} {last} {words[-1]}" if len(words) > 1 else "".join(words)


def abridged(words: Sequence[str], most: int = 8) -> str:
    """The words with commas between them, cut short if there are many."""
    return ", ".join(words[:most]) + f" and {len(words) - most:,} more" * (len(words) > most)


def some(words: list[str], most: int = 8) -> str:
    """The same within a sentence, where a whole list ends in "and"."""
    return abridged(words, most) if len(words) > most else listed(words)


def percent(probability: float) -> str:
    """Rounding never makes a chance look impossible or certain."""
    if not 0.001 <= probability <= 0.999:
        return "<0.1%" if probability < 0.5 else ">99.9%"
    return f"{100 * probability:.1f}".removesuffix(".0") + "%"


def people(n: int | None, design: str, allocation: float = 1) -> str:
    """The size of a planned study. None means larger than any that was searched."""
    count = "more than ten million" if n is None else f"{n:,}"
    if n and allocation != 1:
        return f"{count} in one group and {math.ceil(round(n * allocation, 6)):,} in the other"
    return f"{count} {'per group' if design == 'between' else 'participants'}"


def achieved(done: int | None, planned: int | None) -> str | None:
    """Such as "84 of 120"."""
    if not planned:
        return None if done is None else f"{done:,}"
    return f"{done or 0:,} of {planned:,}"


def p_phrase(p: float) -> str:
    if not 0.001 <= p <= 0.999:
        return "p < .001" if p < 0.5 else "p > .999"
    return f"p = {p:.3f}".replace("0.", ".")
