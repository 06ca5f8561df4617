"""Participant-level data as one row for each participant, with a score for each within cell."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from math import prod

import numpy as np
import pandas as pd

from evidence.errors import InputError
from evidence.files.cells import to_text
from evidence.forms.tables.attrition import Tally, in_words
from evidence.forms.tables.columns import (
    Levels,
    levels_of,
    numbers_of,
    quoted,
    require_columns,
    spelt_as_in,
    with_codes,
)
from evidence.forms.tables.data_slips import query_slips, recoded
from evidence.forms.tables.formula import FACTOR_FUNCTIONS, Formula, Node, parse_formula
from evidence.forms.tables.model_comparison import Fields, as_text
from evidence.forms.tables.participant_ids import independence, refuse_reused_numbers
from evidence.forms.tables.selection import (
    lengthened,
    names_in,
    rows_where,
    wide_columns,
    wide_factors,
)
from evidence.forms.tables.table_files import data_input
from evidence.records.filters import parse_conditions
from evidence.records.notation import counted, listed
from evidence.stats.arrays import Floats, Ints
from evidence.stats.strata import cell_means

MAX_WITHIN_CELLS = 1000


@dataclass(frozen=True)
class Layout:
    """`scores` has a row for each of `people`, and a column for each cell of `within`."""

    formulas: dict[str, Formula]
    people: pd.DataFrame
    scores: Floats
    within: dict[str, Levels]
    details: dict[str, object]
    assumptions: list[str]


def lay_out(given: Fields, options: Sequence[str]) -> Layout:
    """The rows that the formulas in `options` can all use, so that each is fitted to the same."""
    frame, details = data_input(given)
    within = as_text(given.get("within", ""))
    is_wide = "=" in within
    formulas = _formulas(
        given, options, [*frame.columns, *(wide_factors(within) if is_wide else ())]
    )
    assumptions: list[str] = []
    response = formulas[options[0]].response
    score_columns = wide_columns(frame, within) if is_wide else list(response.columns())
    frame = with_codes(frame, [*score_columns, *_used_as_numbers(formulas, given)])
    whole = recoded(frame, given, assumptions)
    subject = spelt_as_in(frame.columns, str(given.get("subject", "")).strip()) or None
    require_columns(frame, [subject] if subject else [], "subject", as_labels=True)
    attrition = Tally(whole, None if is_wide else subject)
    frame = rows_where(whole, str(given["where"]), attrition) if "where" in given else whole
    predictors = [name for each in formulas.values() for name in _columns(each.variables)]
    stated = [] if is_wide else _declared_long(frame, within, subject)
    query_slips(whole, frame, given, score_columns, [*predictors, *stated], subject)
    if is_wide:
        _refuse_repeated_rows(frame, subject)
        frame = lengthened(frame, within, _wide_response(response), predictors)
        declared, subject = wide_factors(within), None
    else:
        declared = stated
    for option, formula in formulas.items():
        require_columns(frame, _columns([formula.response, *formula.variables]), option)
    used = list(dict.fromkeys([*predictors, *declared]))
    if subject in used:
        raise InputError(f'"{subject}" is the `subject`, so leave it out of the models.')
    if not (subject or is_wide):
        assumptions += independence(frame, given)
    elif subject and given.get("design") not in ("within", "between"):
        refuse_reused_numbers(frame, subject, [name for name in used if name not in declared])

    needed = list(dict.fromkeys([*response.columns(), *used, *filter(None, [subject])]))
    frame = _complete_rows(frame[needed], is_wide, attrition)
    y = numbers_of(frame, response)
    if subject or is_wide:
        unit = pd.factorize(frame[subject] if subject else frame.index)[0]
        people, scores, factors, notes = _by_participant(frame, unit, y, used, declared, attrition)
    else:
        people, scores, factors, notes = frame, y[:, None], {}, []
    exclusions = attrition.exclusions
    assumptions += [*map(in_words, exclusions), *notes]
    dropped = sum(each["rows"] for each in exclusions)
    details |= {"rows": len(whole), "rows_used": len(whole) - dropped, "rows_dropped": dropped}
    details |= {"exclusions": exclusions, "participants_had": attrition.participants}
    details |= {"participants": len(people), "within": list(factors)}
    return Layout(formulas, people, scores, factors, details, assumptions)


def cell_name(factors: dict[str, Levels], cell: int) -> str:
    places = np.unravel_index(cell, [len(levels.names) for levels in factors.values()])
    pairs = zip(factors.items(), places, strict=True)
    return ", ".join(f"{name} = {levels.names[at]}" for (name, levels), at in pairs)


def cell_codes(factors: dict[str, Levels], rows: int) -> tuple[Ints, int]:
    """Each row's cell, with the last factor changing fastest, and the number of cells."""
    codes = np.zeros(rows, np.int64)
    for levels in factors.values():
        codes = codes * len(levels.names) + levels.codes
    return codes, prod(len(levels.names) for levels in factors.values())


def refuse_empty_cell(factors: dict[str, Levels], rows: int) -> None:
    codes, cells = cell_codes(factors, rows)
    counts = np.bincount(codes, minlength=cells)
    if not counts.all():
        raise InputError(
            f'The design has an empty cell: no participant has "'
            f'{cell_name(factors, int(counts.argmin()))}". Leave out a level with `where`, or '
            "use a model that does not cross these factors."
        )


def _formulas(given: Fields, options: Sequence[str], known: list[str]) -> dict[str, Formula]:
    formulas = {}
    for option in options:
        formulas[option] = parse_formula(str(given[option]), option, partial(spelt_as_in, known))
        # The response of wide data is no column, so its first spelling holds.
        known += formulas[option].response.columns()
    first, second = formulas[options[-1]].response, formulas[options[0]].response
    if first != second:
        raise InputError(
            f'`model1` explains "{first.typed}" and `model2` "{second.typed}". '
            "Likelihoods compare only on the same response."
        )
    return formulas


def _columns(nodes: Sequence[Node]) -> list[str]:
    return [name for node in nodes for name in node.columns()]


def _used_as_numbers(formulas: dict[str, Formula], given: Fields) -> Iterator[str]:
    """The columns in arithmetic, or that `where` bounds."""

    def within(node: Node) -> Iterator[str]:
        if node.value not in (*FACTOR_FUNCTIONS, "=="):
            for part in node.parts:
                yield from [part.value] if part.kind == "name" else within(part)

    for formula in formulas.values():
        for node in formula.variables:
            yield from within(node)
    if "where" in given:
        yield from (each.name for each in parse_conditions(str(given["where"])) if each.orders)


def _wide_response(response: Node) -> str:
    names = set(response.columns())
    if len(names) != 1:
        raise InputError('With wide data the response is one name of your choice: "score ~ time".')
    return names.pop()


def _refuse_repeated_rows(frame: pd.DataFrame, subject: str | None) -> None:
    if subject and len(again := (ids := frame[subject].dropna())[ids.duplicated()]):
        raise InputError(
            f'Wide data has one row for each participant, but "{subject}" '
            f"{to_text(again.tolist()[0])} comes again in row {again.index[0]}."
        )


def _declared_long(frame: pd.DataFrame, within: str, subject: str | None) -> list[str]:
    if not within:
        return []
    if not subject:
        raise InputError(
            "`within` needs `subject` for long data. For wide data, name the factor and then its "
            'columns: "time = pre, post".'
        )
    names = [spelt_as_in(frame.columns, name) for name in names_in(within.replace("*", ","))]
    require_columns(frame, names, "within")
    return names


def _complete_rows(frame: pd.DataFrame, is_wide: bool, attrition: Tally) -> pd.DataFrame:
    """A row that lacks several values is counted under the first."""
    missing = frame.isna()
    lacking = [str(name) for name, has_gaps in missing.any().items() if has_gaps]
    for name in lacking:
        blank = frame[name].isna()
        if blank.any():
            lost = frame.index[blank].unique()
            attrition.drop("missing", name, lost)
            frame = frame[~(frame.index.isin(lost) if is_wide else blank)]
    if frame.empty:
        cause = f"every row lacks one of {quoted(lacking)}" if lacking else "the data has no rows"
        raise InputError(f"Too few observations: {cause}.")
    return frame


def _by_participant(
    frame: pd.DataFrame,
    unit: Ints,
    y: Floats,
    used: list[str],
    declared: list[str],
    attrition: Tally,
) -> tuple[pd.DataFrame, Floats, dict[str, Levels], list[str]]:
    """Average the trials in each cell, and say what that assumes."""
    first_row = np.unique(unit, return_index=True)[1]
    within = {}
    for name in used:
        codes = pd.factorize(frame[name])[0]
        if (codes != codes[first_row][unit]).any():
            within[name] = levels_of(frame, name)
        elif name in declared:
            raise InputError(f'`within` names "{name}", but no participant has two levels of it.')
    cell, cells = cell_codes(within, len(frame))
    if cells > MAX_WITHIN_CELLS or cells * len(first_row) > 10 * len(frame):
        raise InputError(
            f"{quoted(within)} vary within participants and make {cells:,} cells, far more than "
            "each participant has. Only factors may vary within `subject`; check that a "
            "covariate has one value for each participant."
        )
    refuse_empty_cell(within, len(frame))
    scores = cell_means(unit, cell, y, (len(first_row), cells))
    gaps = np.isnan(scores)
    complete = gaps.sum(axis=1) == 0
    kept = int(complete[unit].sum())
    if lost := int((~complete).sum()):
        worst = cell_name(within, int(gaps.sum(axis=0).argmax()))
        if 2 * lost > len(complete):
            raise InputError(
                f"{lost:,} of the {len(complete):,} participants have an empty cell, most often "
                f'"{worst}". Each needs every cell of {quoted(within)}. If one of these varies '
                "between participants, check that no two share a value of `subject`."
            )
        whose = f'{counted(lost, "participant")} with an empty cell (such as "{worst}")'
        attrition.drop("empty-cell", whose, frame.index[~complete[unit]].unique())
    assumptions = []
    if within:
        assumptions.append(f"Within participants: {listed(list(within))}.")
    if kept > scores[complete].size:
        assumptions.append(f"Each participant's rows are averaged{' per cell' if within else ''}.")
    return frame.iloc[first_row[complete]], scores[complete], within, assumptions
