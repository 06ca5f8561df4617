"""The rows of an ANOVA table, as typed from a paper or pasted from SPSS, JASP, jamovi or R.

Pasted tables seldom keep their columns in line. A row without a cell for each heading is read as a
label followed by numbers in the headings' order, and its mean square, if any, checks that reading.
"""

import csv
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from evidence.errors import InputError
from evidence.files.cells import Notation, is_number
from evidence.records.values import LARGEST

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
# What may stand around a number: "< .001", or a footnote's mark.
_DECORATED = re.compile(r"[<>≤≥= ]*(.*\d)(?:\s?\^?\(?[a-dᵃᵇᶜᵈ]\)?|\s?\*+)?")
_LABEL_HEADING = re.compile(r"source|cases|term|effect", re.IGNORECASE)
_FILLER = re.compile(r"[-–—.*]+|NaN|NA|n\.?s\.?|[a-dᵃᵇᶜᵈ]|=", re.IGNORECASE)
# Narrow enough to keep terms with names such as "Note" or "response:cue".
_NOTE = re.compile(
    r"(note[.:]|response:|measure:|>) |signif\. codes|table \d|dependent variable"
    r"|# a tibble|\*+ ?p ?<|[a-dᵃᵇᶜᵈ]\.? (r squared|computed|mauchly)|.*observations? deleted",
    re.IGNORECASE,
)
_KNITR_PREFIX = re.compile(r"^(##|#>) ?")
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


def split_text(text: str, delimiter: str | None = None) -> list[list[str]]:
    """Pasted or saved text as rows of cells. The heading line shows what parts the columns."""
    lines = [_KNITR_PREFIX.sub("", line) for line in text.splitlines()]
    _check_size(len(lines), max(map(len, lines), default=0))
    heading = next((line for line in lines if _roles([line])), "")
    delimiter = delimiter or next((mark for mark in "|\t;," if mark in heading), " ")
    if delimiter == "|":
        return [[cell.strip().strip("*$") for cell in line.split("|")] for line in lines]
    if delimiter == " ":
        return [_split_spaces(line, heading) for line in lines]
    return list(csv.reader(lines, delimiter=delimiter, skipinitialspace=True))


def read_anova(grid: Sequence[Sequence[str]], decimal: str | None = None) -> AnovaTable:
    """The sources in rows of cells, which may hold titles, notes and several tables."""
    _check_size(len(grid), max((len("".join(cells)) for cells in grid), default=0))
    lines = list(_lines(grid))
    if not lines:
        raise InputError(
            'No ANOVA table was found in `anova`. It needs a line of headings with "df" and "SS" '
            '(or "Sum of Squares"), and under it a row for each source.'
        )
    notation = Notation.of((line.values.values() for line in lines), None, decimal)
    text = "\n".join(" ".join(cells) for cells in grid)
    rows = tuple(_row(line, notation) for line in lines)
    return AnovaTable(rows, bool(_PARTIAL.search(text)), "Transformed Variable" in text)


def _check_size(lines: int, longest: int) -> None:
    if lines > MAX_LINES or longest > MAX_LINE_LENGTH:
        raise InputError(
            f"`anova` takes a table of at most {MAX_LINES:,} lines of {MAX_LINE_LENGTH:,} "
            "characters. For participants' scores use `data`."
        )


def _words(heading: str) -> str:
    return " ".join(re.findall(r"[^\W_]+", heading.casefold()))


def _roles_in(heading: str) -> list[str]:
    return [str(found.lastgroup) for found in _HEADING.finditer(_words(heading))]


def _roles(cells: Sequence[str]) -> list[str]:
    """What each numeric column holds, if these cells are an ANOVA table's headings."""
    roles = [role for cell in cells for role in _roles_in(cell)]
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
    headings: Sequence[str] = ()
    section, in_contrasts = "", False
    for number, row in enumerate(grid, start=1):
        cells = [" ".join(cell.split()) for cell in row]
        whole = " ".join(filter(None, cells))
        if _NOTE.match(whole):
            continue
        has_numbers = any(is_number(_bare(cell)) for cell in cells)
        if _roles(cells):
            headings = () if in_contrasts else cells
        elif not has_numbers and (other := _OTHER_TABLE.search(whole)):
            headings, in_contrasts = (), bool(other["contrasts"])
        elif not has_numbers and _SECTION.search(whole):
            section, in_contrasts = whole, False
        elif has_numbers and headings and not _CORRECTED_FOR_SPHERICITY.search(whole):
            label, values = _by_column(cells, headings) or _by_order(cells, headings)
            if label and "df" in values and "ss" in values:
                label = _UNCORRECTED.sub("", label).replace("\\times", "×")
                yield _Line(number, section, label, values)
            else:
                raise InputError(
                    f'Line {number} of `anova`, "{whole}", needs a source, its df and its sum of '
                    "squares."
                )


def _bare(cell: str) -> str:
    return found[1] if (found := _DECORATED.fullmatch(cell)) and is_number(found[1]) else cell


def _by_column(cells: list[str], headings: Sequence[str]) -> tuple[str, dict[str, str]] | None:
    """A row's label and numbers, if it has a cell under each heading."""
    roles = [_roles_in(heading) for heading in headings]
    if len(cells) != len(headings) or max(map(len, roles)) > 1:
        return None
    first = next(at for at, role in enumerate(roles) if role)
    titled = [at for at, title in enumerate(headings) if _LABEL_HEADING.match(title)]
    if titled and cells[titled[0]] and not is_number(cells[titled[0]]):
        label = cells[titled[0]]
    elif not (label := _label_and_rest(cells[:first])[0]):
        return None
    filled = ((role[0], _bare(cell)) for role, cell in zip(roles, cells, strict=True) if role)
    return label, {role: cell for role, cell in filled if cell and not _FILLER.fullmatch(cell)}


def _by_order(cells: list[str], headings: Sequence[str]) -> tuple[str, dict[str, str]]:
    label, rest = _label_and_rest(cells)
    values = [_bare(cell) for cell in rest if not _FILLER.fullmatch(cell)]
    roles = _roles(headings)
    # Where every heading is known, a number too many ends the label, as in "Factor 1".
    unknown = _HEADING.sub("", _words(" ".join(headings))).split()
    has_surplus = len(values) == len(roles) + 1 and all(map(is_number, values))
    if has_surplus and values[0].isdecimal() and all(map(_LABEL_HEADING.match, unknown)):
        label = f"{label} {values.pop(0)}"
    # Error rows have no test, and total rows no mean square either.
    for absent in ("test", "ms"):
        if len(values) < len(roles):
            roles = [role for role in roles if role != absent]
    return label, dict(zip(roles, values, strict=False))


def _label_and_rest(cells: list[str]) -> tuple[str, list[str]]:
    cells = list(filter(None, cells))
    # A number ahead of the label only counts the rows.
    if len(cells) > 1 and cells[0].isdecimal() and not is_number(cells[1]):
        cells = cells[1:]
    end = next((at for at, cell in enumerate(cells) if is_number(_bare(cell))), len(cells))
    return " ".join(cells[:end]), cells[end:]


def _number(line: _Line, role: str, notation: Notation) -> tuple[float, float]:
    """A cell's value, and the most that rounding can have moved it."""
    written = line.values[role]
    where = f'Line {line.number} of `anova`, in the row "{line.label}":'
    try:
        value = notation.number(written)
    except InputError as error:
        raise InputError(f"{where} {error}") from None
    if value is None or not 0 <= value <= LARGEST:
        raise InputError(f'{where} "{written}" must be a finite number of 0 or more.')
    digits, _, power = written.casefold().partition("e")
    decimals = len(digits.partition(notation.mark)[2])
    return value, float(f"0.5e{int(power or 0) - decimals}")


def _row(line: _Line, notation: Notation, prefix: str = "") -> Row:
    where = f'Line {line.number} of `anova`: the row "{line.label}"'
    df, _ = _number(line, prefix + "df", notation)
    ss, rounding = _number(line, prefix + "ss", notation)
    if df < 1 or not df.is_integer():
        raise InputError(
            f"{where} has df {df:g}. Give whole df of 1 or more, not corrected for sphericity."
        )
    if prefix:
        return Row("Error", int(df), ss, rounding)
    if "ms" in line.values:
        ms, ms_rounding = _number(line, "ms", notation)
        if abs(ss / df - ms) > rounding / df + 2 * ms_rounding + 0.005 * ms:
            raise InputError(
                f"{where} has SS {ss:g} on {df:g} df, which is a mean square of {ss / df:g}, "
                f"but the table says {ms:g}. Check the row against its source."
            )
    error = _row(line, notation, "error_") if {"error_ss", "error_df"} <= set(line.values) else None
    return Row(line.label, int(df), ss, rounding, line.section, error)
