"""SPSS and Stata files, whose numbers can carry labels."""

from __future__ import annotations

import io
import re
from collections.abc import Collection
from typing import TYPE_CHECKING

from evidence.errors import InputError
from evidence.files.sources import Upload, check_size

if TYPE_CHECKING:
    import pandas as pd

_DEGREE = re.compile(
    r"\b(?:(?:dis)?agree|strongly|very|extremely|completely|totally|definitely|not at all|never"
    r"|always|poor|excellent|(?:un)?likely|(?:dis)?satisfied)\b",
    re.IGNORECASE,
)


def read_labelled(file: Upload) -> pd.DataFrame:
    """The file with its codes replaced by labels where they all have one, except in rating scales.

    `attrs["codes"]` maps each column that was replaced to the number behind each label.
    """
    try:
        import pyreadstat
    except ImportError:
        raise InputError(
            f'Reading "{file.name}" needs an extra: pip install "evidence-ledger[spss]".'
        ) from None
    read = pyreadstat.read_sav if file.kind == "spss" else pyreadstat.read_dta
    try:
        _, about = read(io.BytesIO(file.data), metadataonly=True)
        rows = about.number_rows or 0
        check_size(file.name, rows=rows, cells=rows * len(about.column_names))
        frame: pd.DataFrame
        frame, about = read(io.BytesIO(file.data))
    except (pyreadstat.ReadstatError, pyreadstat.PyreadstatError, UnicodeError) as error:
        raise InputError(f'"{file.name}" cannot be read ({error}). Save it as CSV.') from None
    codes = {}
    for name, labels in about.variable_value_labels.items():
        used = {code: labels.get(code) for code in sorted(frame[name].dropna().unique().tolist())}
        if None in used.values() or _is_scale(labels.values(), about.variable_measure.get(name)):
            continue
        is_numeric = not any(isinstance(code, str) for code in used)
        if is_numeric and len(set(used.values())) == len(used):
            codes[name] = {str(label).strip(): float(code) for code, label in used.items()}
        frame[name] = frame[name].map(labels)
    frame.attrs["codes"] = codes
    return frame


def _is_scale(labels: Collection[str], measure: str | None) -> bool:
    """SPSS records whether a column is a scale. Stata does not, so there the labels must say."""
    if len(labels) <= 3 or measure == "nominal":
        return False
    return measure in ("scale", "ordinal") or sum(map(bool, map(_DEGREE.search, labels))) > 1
