"""The estimates that enter a meta-analysis, and the samples and clusters that they lie in."""

from dataclasses import dataclass, fields, replace
from functools import cached_property
from typing import Self

import numpy as np

from evidence.analysis.arms import error_terms
from evidence.analysis.holdings import Holdings, Objects
from evidence.analysis.samples import Samples
from evidence.errors import InputError
from evidence.records import values
from evidence.records.filters import column_of, column_values
from evidence.records.metrics import METRICS
from evidence.records.notation import counted, yes_or_no
from evidence.stats.arrays import Bools, Floats, Ints
from evidence.stats.groups import Groups


@dataclass(frozen=True)
class Estimates:
    """One for each sample or for each result. Those of a sample adjoin, as do a cluster's."""

    y: Floats
    v: Floats
    row: Ints  # the row of the holdings that names each
    sample: Ints  # its place in the `Samples`
    cluster: Ints  # the same as `sample`, unless `clustered`
    # What `stats.nested.sharing_controls` needs to know of arms that share a control.
    control: Ints
    arm: Ints
    loading: Floats

    @classmethod
    def per_sample(cls, samples: Samples) -> Self:
        at = np.flatnonzero(~np.isnan(samples.y))
        return cls(samples.y[at], samples.v[at], samples.lead[at], at, at, at, at, np.ones(len(at)))

    @classmethod
    def per_result(cls, samples: Samples) -> Self:
        """Every result that can be pooled, primary or not, and each arm apart."""
        holdings, scaled = samples.holdings, samples.unmerged
        rows = np.flatnonzero(holdings.included & ~np.isnan(scaled.y))
        ids = holdings.sample
        by_id = np.argsort(ids[samples.lead])
        place = by_id[np.searchsorted(ids[samples.lead], ids[rows], sorter=by_id)]
        control, arm, loading = error_terms(holdings, None)
        for key in filter(None, set(scaled.metric)):
            own = (scaled.metric == key)[holdings.effect]
            loading[own] = error_terms(holdings, METRICS[key])[2][own]
        arms = control[rows], arm[rows], loading[rows]
        every = cls(scaled.y[rows], scaled.v[rows], rows, place, place, *arms)
        return every.only(np.argsort(place, kind="stable"))

    def __len__(self) -> int:
        return len(self.y)

    def only(self, kept: Bools | Ints) -> Self:
        return type(self)(*(getattr(self, field.name)[kept] for field in fields(self)))

    @cached_property
    def samples(self) -> Groups:
        return Groups.of(self.sample)

    @cached_property
    def clusters(self) -> Groups:
        return Groups.of(self.cluster)

    @property
    def independent(self) -> bool:
        return len(self.clusters) == len(self)

    @property
    def has_arms(self) -> bool:
        return len(np.unique(self.control)) < len(self)

    @property
    def needs_rho(self) -> bool:
        """Whether a sample has results whose correlation does not follow from a shared control."""
        return len(np.unique(self.control)) > len(self.samples)

    def clustered(self, samples: Samples, name: str) -> Self:
        """The same estimates, grouped by their value in a column."""
        holdings = samples.holdings
        every = Estimates.per_result(samples)
        every = every.only(np.isin(every.sample, self.sample))
        cells = cells_in(holdings, name)[every.row]
        if (blank := np.flatnonzero([cell is None for cell in cells])).size:
            raise InputError(
                f'The cluster "{name}" is blank for {counted(len(blank), "result")}, the first in '
                f'"{holdings["study"][every.row[blank[0]]]}". Amend the blanks, or leave them out '
                f'with `where` "{name}!=".'
            )
        keys = alike(cells)
        if (at := first_differing(keys, every.samples)) is not None:
            raise InputError(
                f'The cluster "{name}" is both "{label(cells[at - 1])}" and "{label(cells[at])}" '
                f'in the sample of "{holdings["study"][every.row[at]]}". A cluster must hold '
                "whole samples."
            )
        cluster = keys[np.searchsorted(every.sample, self.sample)]
        return replace(self, cluster=cluster).only(np.argsort(cluster, kind="stable"))


def cells_in(holdings: Holdings, name: str, *, strict: bool = True) -> Objects:
    """Each result's value of a stored column or a moderator, or None."""
    column = column_of(name)
    return np.array(column_values({column: holdings[column].tolist()}, name, strict), dtype=object)


def label(cell: object) -> str:
    return yes_or_no(cell) if isinstance(cell, bool) else values.text(cell)


def alike(cells: Objects) -> Ints:
    """A number for each cell, which those that differ only in case or spacing share."""
    numbers: dict[str | None, int] = {}
    of = {
        cell: numbers.setdefault(
            cell if cell is None else values.name_key(label(cell)), len(numbers)
        )
        for cell in dict.fromkeys(cells)
    }
    return np.array([of[cell] for cell in cells], dtype=np.int64)


def first_differing(keys: Ints, groups: Groups) -> int | None:
    """The first row whose key is not that of the rows before it in its group."""
    differing = np.flatnonzero(keys != keys[groups.first][groups.index])
    return int(differing[0]) if len(differing) else None
