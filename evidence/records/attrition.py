"""Who was left out of an analysis of raw data, and why."""

from collections.abc import Mapping
from dataclasses import field
from typing import Any, Self

from evidence.records.base import Record

MISSING_VALUES, EMPTY_CELLS = "missing values", "empty cells"


class Attrition(Record):
    """How many participants a study's raw data had, lost to each cause, and left to analyse.

    A participant is counted under the cause that took their last row. `rules` has the
    condition of `where` behind each cause that is one.
    """

    python_only = ("rules",)

    study: str
    participants: int
    lost: Mapping[str, int]
    analysed: int
    rows: int
    rows_used: int
    outcome: str | None
    rules: Mapping[str, str] = field(repr=False)

    @classmethod
    def of(cls, study: str, details: Mapping[str, Any], outcome: str | None = None) -> Self | None:
        """From a result's details, if it has the counts."""
        if "participants_had" not in details:
            return None
        lost: dict[str, int] = {}
        rules = {}
        for each in details["exclusions"]:
            cause = MISSING_VALUES if each["cause"] == "missing" else EMPTY_CELLS
            if each["cause"] == "where":
                cause = f"failing {each['detail']}"
                rules[cause] = each["detail"]
            lost[cause] = lost.get(cause, 0) + each["participants"]
        had, analysed = details["participants_had"], details["participants"]
        return cls(
            study, had, lost, analysed, details["rows"], details["rows_used"], outcome, rules
        )


class Dropped(Record):
    """A site or study that was given up, and why."""

    study: str
    reason: str | None
    notes: str | None


class Exclusions(Record):
    """Who is not in an effect's results from raw data. `sites` counts those logged as sites."""

    rows_field = "studies"

    studies: tuple[Attrition, ...]
    dropped: tuple[Dropped, ...]
    sites: int
