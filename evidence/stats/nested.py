"""The covariance of results that lie in nested groups, without ever forming its matrix.

Each level, from the results up, adds a random effect that its units share. Sampling errors are
independent, or have been made so by `decorrelate`. A group then acts on the level above as one
result: its precision-weighted mean. So every operation is a few passes over the rows.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from evidence.stats.arrays import Floats, Ints
from evidence.stats.groups import Groups

Correlation = Callable[[Ints], Floats]
"""From the rows of equally large samples, a sample to a line, to their correlation matrices."""

_CELLS = 2**21  # the most numbers in a working array


def sharing_controls(rho: float, control: Ints, arm: Ints, loading: Floats) -> Correlation:
    """Each error is a control's part, of size `loading`, plus an arm's own part.

    Results with the same `control` number share the first part exactly. Otherwise one group's
    errors correlate by `rho`. Where k results of a control have the same `arm` number, it is not
    known which is which in another outcome, and they divide that correlation between them.
    """

    def correlation(rows: Ints) -> Floats:
        same_control, same_arm = (x[rows][:, :, None] == x[rows][:, None] for x in (control, arm))
        shared = loading[rows][:, :, None]
        own = np.sqrt((1 - shared**2) / (same_control & same_arm).sum(axis=2, keepdims=True))
        common = shared * shared.mT
        between = np.where(same_control, common, rho * (common + same_arm * own * own.mT))
        return np.where(np.eye(rows.shape[1], dtype=bool), 1, between)

    return correlation


def decorrelate(
    columns: Floats, v: Floats, samples: Groups, correlation: Correlation
) -> tuple[Floats, Floats]:
    """The columns and sampling variances, each sample rotated so that its errors are independent.

    A rotation leaves independent effects of equal variance as they were, and changes no likelihood.
    """
    columns, v = columns.copy(), v.copy()
    for _, alike in samples.by_size():
        size = alike.shape[1]
        if size == 1:
            continue
        for rows in np.array_split(alike, min(-(-alike.size * size // _CELLS), len(alike))):
            sd = np.sqrt(v[rows])[:, :, None]
            values, axes = np.linalg.eigh(sd * correlation(rows) * sd.mT)
            v[rows] = np.maximum(values, 1e-15 * values[:, -1:])
            columns[rows] = axes.mT @ columns[rows]
    return columns, v


@dataclass(frozen=True, eq=False)
class Nested:
    """Independent sampling variances `v`, and for each level how it groups the level below.

    `loading` is how much of its groups' effects each row takes: 1, unless the rows were rotated.
    Methods take the variance of each level's effects, with that of single results first.
    """

    v: Floats
    loading: Floats
    levels: tuple[Groups, ...]

    def grouping(self, level: int) -> Groups:
        """The rows of each unit of a level, where level 0 is the rows themselves."""
        sizes = np.ones(len(self.v), dtype=np.int64)
        for groups in self.levels[:level]:
            sizes = groups.sum(sizes)
        return Groups(sizes)

    def smallest_variances(self) -> Floats:
        """For each level, the sampling variance of its most precise unit."""
        precisions = [1 / self.v]
        for groups, loading in self._steps():
            precisions.append(groups.sum(precisions[-1] * loading**2))
        return np.array([1 / each.max() for each in precisions])

    def times(self, variances: Floats, columns: Floats) -> Floats:
        """The covariance matrix times these columns."""
        product: Floats = (self.v + variances[0])[:, None] * columns
        loading = self.loading[:, None]
        for level, variance in enumerate(variances[1:], 1):
            units = self.grouping(level)
            product += variance * loading * units.sum(loading * columns)[units.index]
        return product

    def solve(self, variances: NDArray[Any], columns: Floats) -> NDArray[Any]:
        """The inverse of the covariance matrix times these columns. Variances may be complex."""
        w, lower = 1 / (self.v + variances[0]), []
        for (groups, loading), variance in zip(self._steps(), variances[1:], strict=True):
            precision = groups.sum(w * loading**2)
            shares = (w * loading / precision[groups.index])[:, None]
            means = groups.sum(shares * columns)
            within = w[:, None] * (columns - loading[:, None] * means[groups.index])
            lower.append((within, shares, groups))
            w, columns = 1 / (1 / precision + variance), means
        solved: NDArray[Any] = w[:, None] * columns
        for within, shares, groups in reversed(lower):
            solved = within + shares * solved[groups.index]
        return solved

    def tabulate(self, axes: Sequence[Floats], columns: Floats) -> tuple[Floats, Floats]:
        """ln|Σ| and Z'Σ⁻¹Z for the columns Z, at every combination of the levels' variances."""
        lines = np.ascontiguousarray(columns.T)[None]
        log_det, gram = _tabulate(self.v[None], lines, axes, list(self._steps()))
        return log_det[0], gram[0]

    def _steps(self) -> Iterator[tuple[Groups, Floats]]:
        for at, groups in enumerate(self.levels):
            yield groups, np.ones(len(groups.index)) if at else self.loading


def _tabulate(
    v: Floats, lines: Floats, axes: Sequence[Floats], steps: list[tuple[Groups, Floats]]
) -> tuple[Floats, Floats]:
    """One level's part, and by recursion those above it, for several settings of those below.

    `v` has the variances of this level's units for each setting, and `lines` their means.
    """
    shape, width = (len(v), *map(len, axes)), lines.shape[1]
    setting, node = np.divmod(np.arange(shape[0] * shape[1]), shape[1])
    log_det = np.empty((len(node), *shape[2:]))
    gram = np.empty((*log_det.shape, width, width))
    batch = max(_CELLS // 16 // lines[0].size, 1)  # small enough to stay in the cache
    for start in range(0, len(node), batch):
        at = slice(start, start + batch)
        total, z = v[setting[at]] + axes[0][node[at], None], lines[setting[at]]
        w, own = 1 / total[:, None], np.log(total).sum(axis=1)
        if not steps:
            log_det[at], gram[at] = own, (w * z) @ z.mT
            continue
        groups, loading = steps[0]
        precision = np.add.reduceat(w * loading**2, groups.first, axis=2)
        means = np.add.reduceat(w * loading * z, groups.first, axis=2) / precision
        z -= loading * np.repeat(means, groups.sizes, axis=2)
        log_det[at], gram[at] = _tabulate(1 / precision[:, 0], means, axes[1:], steps[1:])
        above = tuple(range(1, len(axes)))
        log_det[at] += np.expand_dims(own + np.log(precision).sum(axis=(1, 2)), above)
        gram[at] += np.expand_dims((w * z) @ z.mT, above)
    return log_det.reshape(shape), gram.reshape(*shape, width, width)
