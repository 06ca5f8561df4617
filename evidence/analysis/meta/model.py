"""The estimates that enter a meta-analysis, and the fit of one design to them."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from evidence.analysis.meta.options import Options
from evidence.analysis.samples import Samples
from evidence.errors import InputError
from evidence.records.meta import Term
from evidence.stats.arrays import Bools, Floats, Ints
from evidence.stats.groups import Groups
from evidence.stats.regression import Coefficients, Regression, regress
from evidence.stats.robust import ClusterRobust


@dataclass(frozen=True)
class Estimates:
    """An estimate per sample or, for robust errors, per result, sorted by sample."""

    y: Floats
    v: Floats
    row: Ints  # the row of the holdings that names each
    sample: Ints

    @classmethod
    def per_sample(cls, samples: Samples) -> Self:
        """Every sample that can be pooled. `sample` is its index in `samples`."""
        at = np.flatnonzero(~np.isnan(samples.y))
        return cls(samples.y[at], samples.v[at], samples.lead[at], at)

    @classmethod
    def per_result(cls, samples: Samples) -> Self:
        """Every result that can be pooled, primary or not. `sample` is the sample's id."""
        holdings, scaled = samples.holdings, samples.scaled
        ids = holdings.numbers("sample_id").astype(np.int64)
        rows = np.flatnonzero(holdings.included & ~np.isnan(scaled.y))
        rows = rows[np.argsort(ids[rows], kind="stable")]
        return cls(scaled.y[rows], scaled.v[rows], rows, ids[rows])

    def __len__(self) -> int:
        return len(self.y)

    def only(self, kept: Bools) -> "Estimates":
        return Estimates(self.y[kept], self.v[kept], self.row[kept], self.sample[kept])

    @property
    def clusters(self) -> Groups:
        return Groups.of(self.sample)


def terms(names: list[str], found: Coefficients) -> tuple[Term, ...]:
    rows = np.column_stack([found.estimate, found.se, *found.ci, found.df, found.p]).tolist()
    return tuple(
        Term(name, estimate, se, (low, high), df if np.isfinite(df) else None, p)
        for name, (estimate, se, low, high, df, p) in zip(names, rows, strict=True)
    )


def fit(
    estimates: Estimates, x: Floats, options: Options
) -> tuple[Regression, Coefficients | ClusterRobust]:
    """The regression on `x`, and its Wald, Knapp-Hartung or cluster-robust inference."""
    if options.interval != "wald" and len(estimates.clusters) < 2:
        option = options.interval.replace("-", "_")
        raise InputError(f"`{option}` needs at least 2 samples, and there is 1. Leave it out.")
    found = regress(estimates.y, estimates.v, x, options.method)
    if options.interval == "robust":
        return found, ClusterRobust(estimates.y, estimates.v + found.tau2, x, estimates.clusters)
    return found, found.coefficients if options.interval == "wald" else found.knapp_hartung()
