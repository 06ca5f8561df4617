"""A long column of numbers in a fifth of the memory of a list."""

import math
from collections.abc import Iterator, Sequence
from itertools import chain
from typing import Any

import numpy as np
from numpy.typing import DTypeLike, NDArray

_AT_A_TIME = 2048


class Numbers(Sequence[Any]):
    """Reads like a list of floats or whole numbers, with None wherever the array is not finite."""

    def __init__(self, array: NDArray[np.float64], *, whole: bool) -> None:
        self.array, self.whole = array, whole

    def __len__(self) -> int:
        return len(self.array)

    def __getitem__(self, at: Any) -> Any:
        if not isinstance(at, slice):
            cell = self.array.item(at) + 0.0
            return (int(cell) if self.whole else cell) if math.isfinite(cell) else None
        known = np.isfinite(part := self.array[at])
        cells = np.where(known, part + 0.0, 0).astype(np.int64 if self.whole else np.float64)
        return (cells if known.all() else np.where(known, cells.astype(object), None)).tolist()  # type: ignore[call-overload]

    def __iter__(self) -> Iterator[Any]:
        starts = range(0, len(self), _AT_A_TIME)
        return chain.from_iterable(self[start : start + _AT_A_TIME] for start in starts)

    def __array__(self, dtype: DTypeLike | None = None, copy: bool | None = None) -> NDArray[Any]:
        return np.array(self.array, dtype, copy=copy)

    def count(self, value: object) -> int:
        return int(
            np.count_nonzero(~np.isfinite(self.array) if value is None else self.array == value)
        )
