"""Sharing batches of work among the processor's cores. NumPy releases Python's lock as it works."""

import os
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

Batch = TypeVar("Batch")
# More would mostly wait for the lock, and each holds a batch in memory.
_THREADS = min(os.cpu_count() or 1, 2)


def for_each(work: Callable[[Batch], object], batches: Iterable[Batch]) -> None:
    """Do the work for every batch, in any order. No two batches may write to the same place."""
    batches = list(batches)
    if min(len(batches), _THREADS) < 2:
        for batch in batches:
            work(batch)
        return
    with ThreadPoolExecutor(_THREADS) as pool:
        list(pool.map(work, batches))
