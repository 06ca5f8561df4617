"""The rows of an ANOVA table, as typed from a paper or pasted from SPSS, JASP, jamovi or R.

Pasted tables seldom keep their columns in line, so a row is read as a label followed by numbers in
the order of the headings. A row's mean square, where it has one, checks that reading.
"""

import csv
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from decimal import Decimal

from evidence.errors import InputError

MAX_LINES = 2000
MAX_LINE_LENGTH = 2000

_HEADINGS = {
    "error_ss": r"error ss|ssd",
    "error_df": r"den df|dfd",
    "ss": r"sums? ?(of )?sq(uares?|s)?|ssn?",
    "df": r"num df|dfn|d f|df|degrees? of freedom",
    "ms": r"mean ?sq(uares?)?|ms",
    "test": r"f( value| ratio)?|p( value)?|sig|pr f|statistic",
}
_HEADING = re.compile("|".join(rf"\b(?P<{role}>{words})\b" for role, words in _HEADINGS.items()))
_NUMBER = re.compile(
    r"(?P<value>[-−]?(?:\d[\d.,]*|[.,]\d+)(?:[eE][-+]?\d+)?)(?:\s?\^?\(?[a-dᵃᵇᶜᵈ]\)?|\s?\*+)?"
)
_FILLER = re.compile(r"[-–—.*]+|NaN|NA|n\.?s\.?|[a-dᵃᵇᶜᵈ]|=", re.IGNORECASE)
_DECIMAL_COMMA = re.compile(r"^0?,|\d{4},|,(?!\d{3}(?![\deE]))|\.\d{3},")
_NOTE = re.compile(
    r"(notes?\b|signif\. codes|table \w+|dependent variable|measure:|response:|transformed var"
    r"|call:|#|>|\*|[a-dᵃᵇᶜᵈ]\.? +(r squared|computed|mauchly|design))|.*observations? deleted",
    re.IGNORECASE,
)
_OTHER_TABLE = re.compile(
    r"mauchly|corrections|descriptive|post hoc|levene|multivariate|pairwise|marginal means"
    r"|parameter estimates|coefficients|assumption checks|(?P<contrasts>subjects contrasts)",
    re.IGNORECASE,
)
_CORRECTED_FOR_SPHERICITY = re.compile(r"greenhouse|huynh|lower.bound", re.IGNORECASE)
_UNCORRECTED = re.compile(r"\s+(sphericity assumed|none)$", re.IGNORECASE)
_SECTION = re.compile(r"(between|within)[- ]?(subject|participant)|error: ", re.IGNORECASE)
_PARTIAL = re.compile(r"type[ _]?(ii|iv|[234])|corrected model|adj ss|partial ss", re.IGNORECASE)


@dataclass(frozen=True)
class Row:
    """One source of variation.

    `rounding` is half of the last printed digit of `ss`. `section` is the heading above the row
    that names its stratum, such as "Error: id:time". `error` is the row's own error term, in the
    layouts that print one on every line.
    """

    source: str
    df: int
    ss: float
    rounding: float
    section: str = ""
    error: "Row | None" = None


@dataclass(frozen=True)
class AnovaTable:
    """`partial` says that the SS are labelled Type II, III or IV, which need not add up.

    `averaged` says that SPSS worked on each participant's average of repeated measures.
    """

    rows: tuple[Row, ...]
    partial: bool
    averaged: bool


@dataclass(frozen=True)
class _Line:
    number: int
    section: str
    label: str
    values: dict[str, str]


def split_text(text: str) -> list[list[str]]:
    """Pasted or saved text as rows of cells. The heading line shows what parts the columns."""
    lines = text.splitlines()
    _check_size(len(lines), max(map(len, lines), default=0))
    heading = next((line for line in lines if _roles([line])), "")
    if "|" in heading:
        return [[cell.strip().strip("*$") for cell in line.split("|")] for line in lines]
    for delimiter in "\t;,":
        if delimiter in heading:
            return list(csv.reader(lines, delimiter=delimiter, skipinitialspace=True))
    return [_split_spaces(line, heading) for line in lines]


def read_anova(grid: Sequence[Sequence[str]]) -> AnovaTable:
    """The sources in rows of cells, which may hold titles, notes and several tables."""
    _check_size(len(grid), max((len("".join(cells)) for cells in grid), default=0))
    lines = list(_lines(grid))
    if not lines:
        raise InputError(
            'No ANOVA table was found in `anova`. It needs a line of headings with "df" and "SS" '
            '(or "Sum of Squares"), and under it a row for each source.'
        )
    comma = _has_decimal_commas([value for line in lines for value in line.values.values()])
    text = "\n".join(" ".join(cells) for cells in grid)
    rows = tuple(_row(line, comma) for line in lines)
    return AnovaTable(rows, bool(_PARTIAL.search(text)), "Transformed Variable" in text)


def _check_size(lines: int, longest: int) -> None:
    if lines > MAX_LINES or longest > MAX_LINE_LENGTH:
        raise InputError(
            f"`anova` takes a table of at most {MAX_LINES:,} lines of {MAX_LINE_LENGTH:,} "
            "characters. For participants' scores use `data`."
        )


def _roles(cells: Sequence[str]) -> list[str]:
    """What each numeric column holds, if these cells are an ANOVA table's headings."""
    words = " | ".join(" ".join(re.findall(r"[^\W_]+", cell.casefold())) for cell in cells)
    roles = [str(found.lastgroup) for found in _HEADING.finditer(words)]
    return roles if {"df", "ss"} <= set(roles) else []


def _split_spaces(line: str, heading: str) -> list[str]:
    """Split at spaces, but keep the number in a label such as "Factor 1" where the layout shows it.

    R leaves the labels without a heading, and parts some of its columns by a single space.
    """
    title = re.match(r"\s*\S+( \S+)*\s{2,}(?P<first_column>\S+)", heading)
    label = re.match(r"\s*(\S+( \S+)*)\s{2,}", line)
    if line == heading or _roles([line]):
        return [line]
    if title and label and not heading[0].isspace():
        start, end = title.span("first_column")
        if not start < label.end(1) <= end:
            return [label[1], *line[label.end() :].split()]
    return line.split()


def _lines(grid: Sequence[Sequence[str]]) -> Iterator[_Line]:
    roles: list[str] = []
    section, in_contrasts = "", False
    for number, row in enumerate(grid, start=1):
        cells = [" ".join(cell.split()) for cell in row if cell.strip()]
        whole = " ".join(cells)
        if _NOTE.match(whole):
            continue
        label, values = _label_and_numbers(cells)
        if not values and (other := _OTHER_TABLE.search(whole)) and not _roles(cells):
            roles, in_contrasts = [], bool(other["contrasts"])
        elif headings := _roles(cells):
            roles = [] if in_contrasts else headings
        elif not values and _SECTION.search(whole):
            section, in_contrasts = whole, False
        elif values and roles and not _CORRECTED_FOR_SPHERICITY.search(label):
            label = _UNCORRECTED.sub("", label)
            yield _Line(number, section, label, _by_role(number, label, values, roles))


def _label_and_numbers(cells: list[str]) -> tuple[str, list[str]]:
    numbers = [_NUMBER.fullmatch(cell.lstrip("<>≤≥= ")) for cell in cells]
    # A number ahead of the label only counts the rows.
    start = 1 if len(cells) > 1 and cells[0].isdecimal() and not numbers[1] else 0
    end = next((at for at in range(start, len(cells)) if numbers[at]), len(cells))
    values = [
        found["value"] if found else cell
        for cell, found in zip(cells[end:], numbers[end:], strict=True)
        if found or not _FILLER.fullmatch(cell)
    ]
    return " ".join(cells[start:end]).replace("\\times", "×"), values


def _by_role(number: int, label: str, values: list[str], roles: list[str]) -> dict[str, str]:
    # Error rows have no test, and total rows no mean square either.
    for absent in ("test", "ms"):
        if len(values) < len(roles):
            roles = [role for role in roles if role != absent]
    if len(values) < len(roles) or not label:
        raise InputError(
            f'Line {number} of `anova`, "{" ".join([label, *values])}", needs a source, '
            "its df and its sum of squares."
        )
    return {role: value for role, value in zip(roles, values, strict=False) if role != "test"}


def _has_decimal_commas(values: list[str]) -> bool:
    """The decimal mark is settled for the whole table, and never cell by cell."""
    with_comma = [value for value in values if "," in value]
    if any(_DECIMAL_COMMA.search(value) for value in with_comma):
        return True
    if with_comma and not any("." in value or value.count(",") > 1 for value in values):
        raise InputError(
            f'In `anova`, the comma in "{with_comma[0]}" could mark decimals or thousands. '
            "Write the numbers with a decimal point and no commas."
        )
    return False


def _number(line: _Line, role: str, comma: bool) -> tuple[float, float]:
    """A cell's value, and the most that rounding can have moved it."""
    written = line.values[role]
    plain = written.translate(str.maketrans(",.", ".,")) if comma else written
    if re.fullmatch(r"(\d*|[1-9]\d{0,2}(,\d{3})+)(\.\d*)?([eE][-+]?\d{1,2})?", plain):
        exact = Decimal(plain.replace(",", ""))
        if exact < 1e50:
            return float(exact), 0.5 * 10.0 ** int(exact.as_tuple().exponent)
    mark = ", with a decimal comma like the others" if comma else ""
    raise InputError(
        f'Line {line.number} of `anova`: "{written}" in the row "{line.label}" '
        f"must be a number of 0 or more{mark}."
    )


def _row(line: _Line, comma: bool, prefix: str = "") -> Row:
    where = f'Line {line.number} of `anova`: the row "{line.label}"'
    df, _ = _number(line, prefix + "df", comma)
    ss, rounding = _number(line, prefix + "ss", comma)
    if df < 1 or not df.is_integer():
        raise InputError(
            f"{where} has df {df:g}. Give whole df of 1 or more, not corrected for sphericity."
        )
    if prefix:
        return Row("Error", int(df), ss, rounding)
    if "ms" in line.values:
        ms, ms_rounding = _number(line, "ms", comma)
        if abs(ss / df - ms) > rounding / df + 2 * ms_rounding + 0.005 * ms:
            raise InputError(
                f"{where} has SS {ss:g} on {df:g} df, which is a mean square of {ss / df:g}, "
                f"but the table says {ms:g}. Check the row against its source."
            )
    error = _row(line, comma, "error_") if {"error_ss", "error_df"} <= set(line.values) else None
    return Row(line.label, int(df), ss, rounding, line.section, error)
