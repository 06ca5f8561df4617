"""Test statistics as papers report them, such as `t(38) = 1.04, p = .30`.

A damaged report is refused rather than repaired: a lost minus sign or a stray space changes the
number, and nothing in the text says how. Every pattern is bounded or possessive, so the time taken
is linear in the length of the text.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from decimal import Decimal
from itertools import pairwise
from typing import Literal

from evidence.errors import InputError

Kind = Literal["t", "F", "r", "z", "chi2"]

EXAMPLES: dict[Kind, str] = {
    "t": "t(38) = 1.04",
    "F": "F(1, 36) = 7.97",
    "r": "r(93) = -.46",
    "z": "z = 2.4",
    "chi2": "χ²(1, N = 251) = 3.16",
}


@dataclass(frozen=True)
class ReportedP:
    """A p value as printed. "ns" is read as p > .05."""

    comparison: Literal["<", "=", ">"]
    value: float
    decimals: int


@dataclass(frozen=True)
class Statistic:
    """One reported test.

    `df1` is F's numerator and χ²'s df; `df2` is the df of t and r and F's denominator; `n` is χ²'s
    N. `decimals` is how many places the value was printed with.
    """

    kind: Kind
    value: float
    df1: float | None = None
    df2: float | None = None
    n: int | None = None
    decimals: int = 2
    p: ReportedP | None = None
    one_sided: bool = False

    @property
    def welch(self) -> bool:
        """Whether this is a t test with fractional df, as Welch's correction gives."""
        return self.kind == "t" and self.df2 is not None and self.df2 % 1 != 0

    def __str__(self) -> str:
        inside = [f"{df:.15g}" for df in (self.df1, self.df2) if df is not None]
        inside += [f"N = {self.n}"] if self.n else []
        brackets = f"({', '.join(inside)})" if inside else ""
        symbol = "χ²" if self.kind == "chi2" else self.kind
        value = f"{self.value:.{self.decimals}f}" if 0 <= self.decimals < 12 else repr(self.value)
        return f"{symbol}{brackets} = {value}"


@dataclass(frozen=True)
class Mention:
    """A place in a text that looks like a test: what it says, or why it cannot be read."""

    start: int
    text: str
    statistic: Statistic | None
    problem: str | None = None


# One character for one, so that positions still point into the user's text. Unicode's own
# normalisation would turn a footnote mark (2.1²) into a digit.
_PLAIN = str.maketrans(
    "−–—‐‑‒﹣－＝（），：＜＞𝑡𝐹𝑟𝑧𝑝𝜒Χ≤≥⩽⩾₀₁₂₃₄₅₆₇₈₉", "--------=(),:<>tFrzpχχ<><>0123456789"
)

_DIGITS = r"(?:[0-9]++(?:[.,][0-9]++)*+|\.[0-9]++)(?:[eE][-+]?[0-9]{1,3}+)?+"
_TEST = re.compile(
    r"""(?<![^\W_])(?<![^\W_]_)(?:
        (?P<chi2>Δ?(?:[χxXG]|[Cc]hi)[*_]?\s?\^?[2²]|(?:[Cc]hi|X)[- ]?[Ss]q(?:uared?)?
            # Saving as Windows-1252, or copying from a PDF, replaces the Greek letter.
            |[?�][2²](?=\s*+\()|[Bvw]2(?=\s*+\([0-9]{1,9},\s*+N))
        # Springer's PDFs paste an opening quotation mark as B.
        |(?P<F>[ΔB]?F(?:[12](?![0-9]*+,\s?[0-9]))?|f)|(?P<t>[tT])|(?P<r>r)|(?P<z>[zZ])
    )(?P<plural>s)?[*_]?\s*+
    (?:(?P<open>[(\[])?(?P<df>(?(open)[^()\[\]]{1,60}+
        # Subscripts lose their position when pasted: t28, F2,28. But t1 and t2 are times.
        |(?:(?<=t)(?![0-4]\b)|(?<=F)(?=[0-9]++,))[0-9]{1,6}+(?:[.,]\s?[0-9]{1,6}+){0,2}+))
        (?(open)[)\]]|(?=\s*+[=<>]))|(?=[=<>]))""",
    re.VERBOSE,
)
_VALUE = re.compile(rf"\s*+=\s*+(?P<sign>[-+]?)\s*+(?P<digits>{_DIGITS})")
_BROKEN_OFF = re.compile(
    r"[ \xa0\u2009\u202f]++[.,]?[0-9]|[^\Wp_]|[%/^:'’·?�\x00-\x08\x0e-\x1f]"
    r"|\s*+[-×x*/±]\s*+\.?[0-9]|\.\.++[0-9]|,?\s++(?:and|to|or|&)\s++-?\.?[0-9]"
)
_DECIMAL = r"(-?[0-9]*+\.[0-9]++)"
_TWO_VALUES = re.compile(rf"\s*+=\s*+{_DECIMAL}\s++and\s++{_DECIMAL}(?=[,;)]\s*+[a-z])")
_BROKEN_WHOLE = re.compile(r"[.,]?\s++\.?[0-9]++(?!%)|[.,]\S[0-9]")
_LATE_DF = re.compile(r"\s*+[,;(]\s*+(?:df\s*+=\s*+|(?=[Nn]\s*+=))([Nn]\s*+=\s*+)?" f"({_DIGITS})")
_N = re.compile(r"(?:^|[,;])\s*+[*_]?[Nn][*_]?\s*+=\s*+([0-9]{1,3}(?:,[0-9]{3})++|[0-9]++)\s*+$")
_P = re.compile(
    rf"(?<![^\W_])(?:[pP][*_]?(?:[- ]value)?\s*+(?P<comparison>[<=>])=?\s*+(?P<digits>{_DIGITS})"
    r"|(?:ns|NS|n\.\s?s)(?!\w))"
)
_ONE_SIDED = re.compile(r"\b(?:one|1)[- ]?(?:sided|tailed)", re.IGNORECASE)
_SENTENCE_END = re.compile(r"\.\s++[A-Z]|\n\s*+\n")
_NOT_A_Z_TEST = re.compile(r"(?:\by\s*+=\s*+-?\s?[0-9.]++[,;]?|Fisher\S{0,2}|\bd)\s++$")
_ANNOTATION = re.compile(
    r"[\s,;.()\[\]*]*+(?:$|[^=<>]{1,30}[=<>]|(?i:n\.?\s?s|one|two|[12].?[st]|9\d\s?%))"
)
_REACH = 100  # how far after a test its p value may stand, in characters


def parse_statistic(text: str) -> Statistic:
    """Read exactly one test, which a p value or an effect size may follow."""
    plain = text.translate(_PLAIN)
    tests = list(_candidates(plain))
    shown = " ".join(text[:200].split())
    if not tests or plain[: tests[0].start()].strip(" \t\r\n\xa0([*_?"):
        raise InputError(
            f'"{shown}" is not a reported test. Write one as in {", ".join(EXAMPLES.values())}.'
        )
    # A bare r after a test is its effect size.
    if any(test["df"] or not test["r"] for test in tests[1:]):
        raise InputError(f'"{shown}" holds more than one test. Give one for each result.')
    try:
        statistic, end = _read(tests[0], len(plain))
        if not _ANNOTATION.match(plain, end):
            raise InputError("only a p value or an effect size may follow the test")
    except InputError as error:
        example = EXAMPLES[_kind(tests[0])]
        raise InputError(f'Cannot read "{shown}": {error}. Write it as in {example}.') from None
    return statistic


def find_statistics(text: str) -> list[Mention]:
    """Every test in running text, with the damaged ones marked so that none is lost unseen."""
    plain = text.translate(_PLAIN)
    tests = [test for test in _candidates(plain) if _stands_alone(test)]
    bounds = pairwise([*(test.start() for test in tests), len(plain)])
    mentions = []
    for test, (start, limit) in zip(tests, bounds, strict=True):
        try:
            if pair := _TWO_VALUES.match(plain, test.end()):
                both = [parse_statistic(f"{test[0]} = {value}") for value in pair.groups()]
                mentions += [Mention(start, str(statistic), statistic) for statistic in both]
                continue
            statistic, end = _read(test, limit)
        except InputError as error:
            shown = text[start : min(limit, test.end() + 20)]
            mentions.append(Mention(start, " ".join(shown.split()), None, str(error)))
        else:
            mentions.append(Mention(start, " ".join(text[start:end].split()), statistic))
    return mentions


def _candidates(text: str) -> Iterator[re.Match[str]]:
    for test in _TEST.finditer(text):
        if test["df"] and not any(map(str.isdigit, test["df"])):
            continue  # f(x), or a word's plural(s)
        if test["z"] and _NOT_A_Z_TEST.search(text, max(test.start() - 20, 0), test.start()):
            continue  # a brain coordinate or an effect size
        if test["df"] or test[0][0] not in "fTB":  # Cohen's f, Wilcoxon's T, a Bayes factor
            yield test


def _stands_alone(test: re.Match[str]) -> bool:
    """False for a bare r with no n after it, which is an effect size and not a test."""
    if test["df"] or not test["r"]:
        return True
    value = _VALUE.match(test.string, test.end())
    return bool(value and _LATE_DF.match(test.string, value.end()))


def _kind(test: re.Match[str]) -> Kind:
    return next(kind for kind in EXAMPLES if test[kind])


def _read(test: re.Match[str], limit: int) -> tuple[Statistic, int]:
    """The test that starts at a match, and where its value ends."""
    text, kind = test.string, _kind(test)
    if test["plural"]:
        raise InputError("it stands for several tests, or for a rank correlation")
    written = _VALUE.match(text, test.end())
    if not written:
        if text[test.end() : test.end() + 10].lstrip().startswith(("<", ">")):
            raise InputError("it gives a bound and not the value")
        raise InputError("the equals sign or the sign of the value is missing or damaged")
    digits, end = written["digits"], written.end()
    if _BROKEN_OFF.match(text, end) or (digits.isdigit() and _BROKEN_WHOLE.match(text, end)):
        raise InputError("the value is broken, or more than one is given")
    size = _number(digits)
    value = -float(size) if written["sign"] == "-" else float(size)
    inside = test["df"]
    if inside is None and kind != "z" and (late := _LATE_DF.match(text, end)):
        inside = (late[1] or "") + late[2]
    df1, df2, n = _degrees(kind, inside or "", decimal_comma="," in digits and "." not in digits)
    if kind in ("F", "chi2") and value < 0:
        raise InputError("this statistic cannot be negative")
    if kind == "r" and abs(value) > 1:
        raise InputError("a correlation lies between -1 and 1")
    after = _SENTENCE_END.split(text[end : min(limit, end + _REACH)], maxsplit=1)[0]
    one_sided = bool(_ONE_SIDED.search(after))
    return Statistic(kind, value, df1, df2, n, _places(size), _reported_p(after), one_sided), end


def _number(digits: str, decimal_comma: bool = False) -> Decimal:
    if re.fullmatch(r"[1-9][0-9]{0,2},[0-9]{3}", digits) and not decimal_comma:
        raise InputError(f"the comma in {digits} may mark decimals or thousands")
    if re.fullmatch(r"[1-9][0-9]{0,2}(?:,[0-9]{3})++\.[0-9]++", digits):
        digits = digits.replace(",", "")
    digits = digits.replace(",", ".")
    readable = len(digits) < 40 and re.fullmatch(_DIGITS, digits) and digits.count(".") < 2
    if not readable or not (float(digits) == 0 or 1e-300 < float(digits) < 1e15):
        raise InputError(f'"{digits}" is not a number')
    return Decimal(digits)


def _places(number: Decimal) -> int:
    return -int(number.as_tuple().exponent)


def _degrees(
    kind: Kind, inside: str, decimal_comma: bool
) -> tuple[float | None, float | None, int | None]:
    """df1, df2 and N from what stands in the brackets."""
    if kind == "z":
        if inside:
            raise InputError("z has no degrees of freedom")
        return None, None, None
    n = None
    if kind in ("chi2", "r") and (size := _N.search(inside)):
        n, inside = int(size[1].replace(",", "")), inside[: size.start()]
        if n < 3:
            raise InputError("N must be at least 3")
        if kind == "r" and not inside:
            return None, n - 2.0, None
    inside = re.sub(r"^\s*+df\s*+=", "", inside).strip()
    if not inside:
        raise InputError("its degrees of freedom are missing")
    parts = [part.strip() for part in re.split(r";|,\s", inside)]
    wanted = 2 if kind == "F" else 1
    if len(parts) == 1 and (kind == "F" or not decimal_comma):
        parts = [part.strip() for part in inside.split(",")]
    if len(parts) != wanted:
        count = "two degrees" if kind == "F" else "one number for its degrees"
        raise InputError(f"this test has {count} of freedom")
    if not decimal_comma:  # F(1, 1,526)
        parts = [re.sub(r"(?<=[0-9]),(?=[0-9]{3}\b)", "", part) for part in parts]
    dfs = [float(_number(part)) for part in parts]
    if min(dfs) <= 0:
        raise InputError("degrees of freedom must be above zero")
    if kind == "chi2":
        return dfs[0], None, n
    return (dfs[0] if kind == "F" else None), dfs[-1], None


def _reported_p(after: str) -> ReportedP | None:
    found = _P.search(after)
    if not found:
        return None
    if not found["digits"]:
        return ReportedP(">", 0.05, 2)
    try:
        p = _number(found["digits"], decimal_comma=True)
    except InputError:
        return None
    if _BROKEN_OFF.match(after, found.end()):
        return None
    comparison: Literal["<", "=", ">"] = found["comparison"]  # type: ignore[assignment]
    return ReportedP(comparison, float(p), _places(p))
