"""Questions about values that may not be data, and the options that answer them."""

import math
import re
from collections.abc import Iterator, Sequence

import numpy as np
import pandas as pd

from evidence.errors import InputError
from evidence.files.cells import to_text
from evidence.files.slips import MISSING_CODES, is_summary, missing_codes, near_namesakes
from evidence.forms.tables.columns import equals, is_numeric, quoted, require_columns, spelt_as_in
from evidence.forms.tables.model_comparison import Fields, as_text
from evidence.records.filters import Filter, parse_conditions
from evidence.records.notation import counted, some
from evidence.records.transfers import row_numbers
from evidence.records.values import name_key
from evidence.stats.arrays import Bools

# Each is also a name, a sex or a state, so it marks a summary only among numbers or beside one.
_STATISTIC = re.compile(
    r"[mn]|avg|s\.?d|s\.?e\.?m?|st(?:d|andard)?\.? ?(?:dev(?:iation)?|err(?:or)?)|var(?:iance)?"
    r"|min(?:imum)?|max(?:imum)?|count|range",
    re.IGNORECASE,
)
_END_ROWS = 2000  # A summary's label is learnt from this many rows at each end of the data.
_MOST_LEVELS = 10_000
_HIDDEN = "hidden"
_EVERY_COLUMN = "*"
_EXAMPLES = {
    "missing": "score = -99; age = 999",
    "same": "cue = valid, valid.",
    "as_is": "age = 99",
}

# A column, its values that are in doubt, and the question.
Doubt = tuple[str, list[str], str]


def recoded(frame: pd.DataFrame, given: Fields, notes: list[str]) -> pd.DataFrame:
    """The data without its `missing` codes, and with the spellings of `same` made alike."""
    frame = frame.copy(deep=False)
    for name, codes in answers(frame, given, "missing"):
        if (rows := _holding(frame, name, codes)).any():
            frame[name] = frame[name].mask(rows)
            notes.append(f'In "{name}", {some(codes)} stands for a missing value.')
    for name, spellings in answers(frame, given, "same"):
        if is_numeric(frame, name):
            raise InputError(f'`same` joins the spellings of a level, but "{name}" holds numbers.')
        rows = np.any([equals(frame, name, each, "same") for each in spellings], axis=0)
        frame[name] = frame[name].mask(rows, spellings[0])
        notes.append(f'In "{name}", {quoted(spellings)} count as one level.')
    return frame


def query_slips(
    whole: pd.DataFrame,
    chosen: pd.DataFrame,
    given: Fields,
    scores: Sequence[str],
    predictors: Sequence[str],
    subject: str | None,
) -> None:
    """Raise one error with every question that `as_is` has not answered.

    `chosen` has the rows of `whole` that meet `where`.
    """
    conditions = list(parse_conditions(str(given["where"]))) if "where" in given else []
    bounded = [spelt_as_in(whole.columns, each.name) for each in conditions if each.orders]
    used = [name for name in dict.fromkeys([*scores, *predictors, *bounded]) if name in whole]
    real = {
        (name, name_key(value))
        for name, values in answers(whole, given, "as_is")
        for value in values
    }
    doubts = [
        *(list(_summaries(whole, chosen, used, subject)) or _last_row(whole, chosen, scores)),
        *(doubt for name in used for doubt in _codes(chosen, name)),
        *(doubt for name in filter(None, [*used, subject]) for doubt in _strays(chosen, name)),
        *(doubt for each in conditions for doubt in _strays_left_out(whole, each)),
    ]
    questions = [
        f'{question}, add "{_condition(name, "=", values)}" to `as_is`.'
        for name, values, question in doubts
        if not real.issuperset((name, name_key(value)) for value in values)
    ]
    hidden = chosen.index.intersection(
        pd.Index(np.frombuffer(whole.attrs.get("hidden_rows", b""), int))
    )
    if len(hidden) and all(value != _HIDDEN for _, value in real):
        answer = _condition(str(whole.columns[0]), "=", [_HIDDEN])
        questions.append(
            f"The sheet hides {row_numbers(set(hidden), most=8)}. If they are not to count, leave "
            f'them out with `where`, or delete them. If they are data, add "{answer}" to `as_is`.'
        )
    if questions:
        raise InputError("\n".join(dict.fromkeys(questions)))


def answers(frame: pd.DataFrame, given: Fields, option: str) -> Iterator[tuple[str, list[str]]]:
    """Each column of "score = -99, -98; age = 999" with its values. Bare values suit any column."""
    if not (text := as_text(given.get(option, ""))):
        return
    is_bare = not re.search("[=<>]", text) and option != "same"
    try:
        conditions = list(parse_conditions(f"{_EVERY_COLUMN} = {text}" if is_bare else text))
    except InputError:
        conditions = []
    if not conditions or any(each.comparison != "=" or "" in each.values for each in conditions):
        raise InputError(f'`{option}` cannot read "{text}". Write it as "{_EXAMPLES[option]}".')
    for each in conditions:
        names = list(frame.columns) if is_bare else [spelt_as_in(frame.columns, each.name)]
        require_columns(frame, names, option, as_labels=True)
        yield from ((name, list(each.values)) for name in names)


def _holding(frame: pd.DataFrame, name: str, values: list[str]) -> Bools:
    found = pd.to_numeric(values, errors="coerce") if is_numeric(frame, name) else np.array(values)
    return frame[name].isin(found).to_numpy() & frame[name].notna().to_numpy()


def _condition(name: str, comparison: str, values: Sequence[str]) -> str:
    # The advice stands within double quotes, so a value that needs quoting takes single ones.
    written = [
        "'{}'".format(value.replace("'", "''")) if re.search("[,;]|^['\"`=<>]", value) else value
        for value in values
    ]
    return f"{name} {comparison} {', '.join(written)}".strip()


def _rows(frame: pd.DataFrame, name: str, values: list[str]) -> str:
    numbers = frame.index[_holding(frame, name, values)]
    return f"row {numbers[0]}" + f" and {counted(len(numbers) - 1, 'other')}" * (len(numbers) > 1)


def _summaries(
    whole: pd.DataFrame, chosen: pd.DataFrame, used: list[str], subject: str | None
) -> Iterator[Doubt]:
    """Labels such as "Total", unless they recur as levels do: drug, therapy, combined."""
    ends = whole if len(whole) <= 2 * _END_ROWS else whole.take(np.arange(-_END_ROWS, _END_ROWS))
    for at, name in enumerate(whole.columns):
        if is_numeric(whole, name):
            continue
        times = ends[name].value_counts(sort=False)
        totals = list(filter(is_summary, times.index))
        statistics = [label for label in times.index if _STATISTIC.fullmatch(label.rstrip(".:"))]
        if not (totals or statistics):
            continue
        others = times.drop([*totals, *statistics])
        numbered = 2 * sum(bool(re.search(r"\d", label)) for label in others.index) > len(others)
        names_rows = name == subject or 2 * len(others) > others.sum()
        labels = [
            label
            for label in totals + statistics * bool(totals or numbered)
            if names_rows or (whole[name] == label).sum() == 1
        ]
        leads = ends[ends[name].isin(labels)].iloc[:, :at].isna().all(axis=None)
        labels = [label for label in labels if (chosen[name] == label).any()]
        if labels and (numbered or leads or name in (*used, subject)):
            question = (
                f'The column "{name}" has {quoted(labels)} in {_rows(chosen, name, labels)}, as if '
                f'for a summary. If so, add "{_condition(name, "!=", labels)}" to `where`. If it '
                "is data"
            )
            yield name, labels, question


def _last_row(whole: pd.DataFrame, chosen: pd.DataFrame, scores: Sequence[str]) -> Iterator[Doubt]:
    """A summary with no known label: a last score that is the sum or the mean of those above."""
    if len(whole) < 5 or whole.index[-1] != chosen.index[-1]:
        return
    names = whole.iloc[-_END_ROWS:, 0]
    is_unnamed = not re.search(r"\d", str(names.iloc[-1])) and all(
        re.search(r"\d", str(name)) for name in names.iloc[:-1]
    )
    for name in (name for name in scores if name in whole and is_numeric(whole, name)):
        above, last = whole[name].iloc[:-1], float(whole[name].iloc[-1])
        if abs(last) > 3 * above.abs().max() and math.isclose(last, above.sum(), rel_tol=2e-3):
            what, where = "sum", _condition(name, "!=", [to_text(last)])
        elif is_unnamed and abs(last - above.mean()) <= above.std() / 20:
            label = "" if pd.isna(names.iloc[-1]) else names.iloc[-1]
            what, where = "mean", _condition(str(names.name), "!=", [label])
        else:
            continue
        question = (
            f'The column "{name}" has {to_text(last)} in row {whole.index[-1]}, the {what} of '
            f'those above. If the row is a summary, add "{where}" to `where`. If it is data'
        )
        yield name, [to_text(last)], question
        return


def _codes(frame: pd.DataFrame, name: str) -> Iterator[Doubt]:
    column = frame[name]
    if not is_numeric(frame, name):
        levels = column.dropna().unique().tolist()
        codes = [to_text(code) for code in MISSING_CODES if code < 0 or code % 100 == 99]
        is_words = not any(re.search(r"\d", level) for level in set(levels).difference(codes))
        found = [level for level in levels if is_words and level in codes]
    elif {column.min(), column.max()} & MISSING_CODES:
        found = list(map(to_text, sorted(missing_codes(column.dropna().unique().tolist()))))
    else:
        found = []
    if found:
        question = (
            f'The column "{name}" has {some(found)} in {_rows(frame, name, found)}, as if for a '
            f'missing value. If so, add "{_condition(name, "=", found)}" to `missing`. If it is '
            "a real value"
        )
        yield name, found, question


def _namesakes(frame: pd.DataFrame, name: str) -> dict[str, str]:
    """Each stray spelling of a level, and the commoner one."""
    if is_numeric(frame, name) or len(times := frame[name].value_counts()) > _MOST_LEVELS:
        return {}
    return near_namesakes(sorted(times.index, key=lambda level: (-times[level], len(level))))


def _stray(frame: pd.DataFrame, name: str, stray: str, usual: str) -> Doubt:
    question = (
        f'The column "{name}" has "{stray}" in {_rows(frame, name, [stray])}, and "{usual}" '
        f'elsewhere. If they are one level, add "{_condition(name, "=", [usual, stray])}" to '
        "`same`. If they differ"
    )
    return name, [stray], question


def _strays(frame: pd.DataFrame, name: str) -> Iterator[Doubt]:
    return (_stray(frame, name, *pair) for pair in _namesakes(frame, name).items())


def _strays_left_out(whole: pd.DataFrame, condition: Filter) -> Iterator[Doubt]:
    """A condition that names a level treats its stray spelling as another."""
    name, named = spelt_as_in(whole.columns, condition.name), set(map(name_key, condition.values))
    for stray, usual in _namesakes(whole, name).items():
        if name_key(usual) in named and name_key(stray) not in named:
            yield _stray(whole, name, stray, usual)
