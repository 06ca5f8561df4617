"""Consecutive runs of rows, so that one effect and a whole ledger take the same code."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any, TypeVar

import numpy as np
from numpy.typing import ArrayLike, NDArray

from evidence.stats.arrays import Ints

Values = TypeVar("Values", bound=NDArray[Any])


@dataclass(frozen=True, eq=False)
class Groups:
    """Non-empty runs of rows with the given sizes. The methods work along an array's first axis."""

    sizes: Ints

    def __post_init__(self) -> None:
        object.__setattr__(self, "sizes", np.asarray(self.sizes, dtype=np.int64))
        if (self.sizes < 1).any():
            raise ValueError("every group needs at least one row")

    @classmethod
    def of(cls, sorted_labels: ArrayLike) -> "Groups":
        """One group for each run of equal labels."""
        labels = np.asarray(sorted_labels)
        if not len(labels):
            return cls.single(0)
        changes = np.flatnonzero(labels[1:] != labels[:-1]) + 1
        return cls(np.diff(changes, prepend=0, append=len(labels)))

    @classmethod
    def single(cls, n: int) -> "Groups":
        """All `n` rows as one group, or no group when there are no rows."""
        return cls(np.array([n] if n else [], dtype=np.int64))

    def __len__(self) -> int:
        return len(self.sizes)

    @cached_property
    def last(self) -> Ints:
        """The last row of each group."""
        return np.cumsum(self.sizes) - 1

    @cached_property
    def first(self) -> Ints:
        """The first row of each group."""
        return self.last - self.sizes + 1

    @cached_property
    def index(self) -> Ints:
        """The group of each row."""
        return np.repeat(np.arange(len(self)), self.sizes)

    @cached_property
    def position(self) -> Ints:
        """Each row's place in its group, from 0."""
        return np.arange(len(self.index)) - self.first[self.index]

    def sum(self, x: NDArray[Any]) -> NDArray[Any]:
        """Each group's total; booleans are counted."""
        return np.add.reduceat(x, self.first)

    def min(self, x: Values) -> Values:
        return np.minimum.reduceat(x, self.first)  # type: ignore[return-value]

    def max(self, x: Values) -> Values:
        return np.maximum.reduceat(x, self.first)  # type: ignore[return-value]

    def running_sum(self, x: NDArray[Any]) -> NDArray[Any]:
        """The total so far at each row, started afresh in each group; booleans are counted."""
        return self.running(np.add, x.astype(np.int64) if x.dtype == bool else x)

    def running(self, operation: np.ufunc, x: Values) -> Values:
        """`operation.accumulate` within each group, so that no group's rounding reaches another."""
        result: Values = np.empty_like(x)
        for _, rows in self.by_size():
            result[rows] = operation.accumulate(x[rows], axis=1)
        return result

    def by_size(self) -> Iterator[tuple[Ints, Ints]]:
        """For each size, the groups that have it and their rows, one group to a line.

        Among n rows there are at most √(2n) different sizes, however uneven the groups are.
        """
        order = np.argsort(self.sizes, kind="stable")
        alike = Groups.of(self.sizes[order])
        for first, last in zip(alike.first, alike.last, strict=True):
            members = order[first : last + 1]
            yield members, self.first[members, None] + np.arange(self.sizes[members[0]])
