"""How many rows and participants each step of an analysis leaves out."""

from typing import Literal, TypedDict

import numpy as np
import pandas as pd

from evidence.records.notation import counted

Cause = Literal["where", "missing", "empty-cell"]


class Exclusion(TypedDict):
    """Rows that were left out. `detail` is the condition, the column, or whose cell was empty.

    `participants` counts those who lost their last row to it.
    """

    cause: Cause
    detail: str
    rows: int
    participants: int


class Tally:
    """A running count. Without a `subject`, each row is a participant."""

    def __init__(self, frame: pd.DataFrame, subject: str | None) -> None:
        self.exclusions: list[Exclusion] = []
        self.participants = len(frame)
        self._rows, self._owner = frame.index, None
        if subject:
            self._owner, names = pd.factorize(frame[subject])
            self._left = np.bincount(self._owner[self._owner >= 0], minlength=len(names))
            self.participants = len(names)

    def drop(self, cause: Cause, detail: str, rows: "pd.Index[int]") -> None:
        lost = len(rows)
        if lost and self._owner is not None:
            owners, before = self._owner[self._rows.get_indexer(rows)], np.count_nonzero(self._left)
            self._left -= np.bincount(owners[owners >= 0], minlength=len(self._left))
            lost = int(before - np.count_nonzero(self._left))
        self.exclusions.append(
            Exclusion(cause=cause, detail=detail, rows=len(rows), participants=lost)
        )


def in_words(exclusion: Exclusion) -> str:
    cause = {
        "where": "for not meeting {}",
        "missing": 'for having no value of "{}"',
        "empty-cell": "because of {}",
    }[exclusion["cause"]]
    return f"{counted(exclusion['rows'], 'row')} left out {cause.format(exclusion['detail'])}."
