"""Rows of input that have the same fields filled in, as a form's function sees them."""

from collections.abc import Callable
from typing import Any

import numpy as np

from evidence.errors import Fault, Problem
from evidence.records.base import Columns
from evidence.stats.arrays import Bools, Floats

# Stored columns by name: an array, or one value for all the rows.
Derived = dict[str, Any]


class UnusableError(Exception):
    """None of the rows can be used. The arguments are the field and the message."""


class Given:
    """The rows agree in which fields they have and in every field that is a choice."""

    def __init__(self, columns: Columns, rows: list[int], present: frozenset[str]) -> None:
        self.rows = rows
        self.present = present
        self.problems: dict[int, Problem] = {}
        self.assumptions: list[tuple[Bools, str]] = []
        self._columns = columns

    def has(self, *names: str) -> bool:
        return self.present.issuperset(names)

    def __getitem__(self, name: str) -> Floats:
        """A field's numbers, or NaN where the rows do not have it."""
        if name not in self.present:
            return self.filled(np.nan)
        return np.array(self.values(name), dtype=np.float64)

    def values(self, name: str) -> list[Any]:
        column = self._columns[name]
        return [column[row] for row in self.rows]

    def choice(self, name: str) -> Any:
        return self._columns[name][self.rows[0]] if name in self.present else None

    def filled(self, value: float) -> Floats:
        return np.full(len(self.rows), value, dtype=np.float64)

    @property
    def design(self) -> str | None:
        design: str | None = self.choice("design")
        return design

    def refuse(
        self,
        where: Bools,
        field: str,
        message: str | Callable[[int], str],
        code: Fault = Fault.UNUSABLE,
    ) -> None:
        """Refuse some rows, each for its first fault. A callable gets the row's index."""
        for at in np.flatnonzero(where).tolist():
            row = self.rows[at]
            if row not in self.problems:
                text = message if isinstance(message, str) else message(at)
                self.problems[row] = Problem(row, field, text, code)

    def assume(self, text: str, where: Bools | None = None) -> None:
        self.assumptions.append((np.ones(len(self.rows), bool) if where is None else where, text))

    def allow_designs(self, form: str, *designs: str) -> str:
        """The design, which must be one of these. The first is the default."""
        if self.design not in (None, *designs):
            raise UnusableError("design", f'`design` "{self.design}" does not fit {form}.')
        return self.design or designs[0]

    def total_n(self) -> Floats:
        """`n`, or `n1` + `n2`; where all are given they must agree."""
        if self.has("n1") != self.has("n2"):
            absent = "n2" if self.has("n1") else "n1"
            raise UnusableError(absent, f"`{absent}` is missing: give both group sizes, or `n`.")
        if not self.has("n1"):
            return self["n"]
        total = self["n1"] + self["n2"]
        if self.has("n"):
            self.refuse(self["n"] != total, "n", "`n` is not the sum of `n1` and `n2`.")
        return total

    def paired_n(self) -> Floats:
        """The participants in a within design, which `n1` and `n2` may repeat."""
        sizes = [self[name] for name in ("n", "n1", "n2") if self.has(name)] or [self["n"]]
        for other in sizes[1:]:
            self.refuse(
                other != sizes[0],
                "n",
                "In a within design both conditions have the same participants: give only `n`.",
            )
        return sizes[0]

    def participants(self) -> Floats:
        """How many were stated, in whichever way the design counts them."""
        return self.paired_n() if self.design == "within" else self.total_n()

    def sign(self) -> float:
        """1 or -1 from `direction`, for a statistic that has no sign; NaN without it."""
        if not self.has("direction"):
            self.assume("No direction was given, so there is a ratio but no effect size.")
            return np.nan
        return 1.0 if self.choice("direction") == "positive" else -1.0

    def check_direction(self, signed: Floats) -> None:
        if self.has("direction"):
            self.refuse(
                signed * self.sign() < 0,
                "direction",
                "`direction` contradicts the sign of the numbers. Give them their true sign, or "
                "leave `direction` out and use `reverse` to flip it.",
            )
