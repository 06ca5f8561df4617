"""Meta-regression with nested random effects, such as results in samples in papers.

See Konstantopoulos (2011), Res. Synth. Methods 2, 61-76, and for correlated sampling errors
Pustejovsky & Tipton (2022), Prev. Sci. 23, 425-438. X must have full rank and an intercept.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.special import chdtri

from evidence.stats.arrays import Bools, Floats
from evidence.stats.groups import Groups
from evidence.stats.nested import Correlation, Nested, decorrelate
from evidence.stats.regression import Coefficients
from evidence.stats.surface import Point, Surface


class Multilevel:
    """Estimates `y` with sampling variances `v`, and how each level groups the one below.

    `correlation` is that of the sampling errors within the groups of the first level. Variances are
    listed from the single results up, so there is one more of them than of `levels`.
    """

    def __init__(
        self,
        y: Floats,
        v: Floats,
        x: Floats,
        levels: Sequence[Groups],
        correlation: Correlation | None = None,
    ) -> None:
        columns = np.column_stack([x, y, np.ones(len(y))])
        if correlation:
            columns, v = decorrelate(columns, v, levels[0], correlation)
        self.covariance = Nested(v, columns[:, -1].copy(), tuple(levels))
        self.y, self.x, self._design = columns[:, -2], columns[:, :-2], x
        self.df = len(y) - x.shape[1]

        # Cross-products lose no digits once the columns are orthogonal and y is a residual.
        sd = np.sqrt(v)
        basis, self._triangle = np.linalg.qr(self.x / sd[:, None])
        self._projection = (self.y / sd) @ basis
        residuals = self.y / sd - basis @ self._projection
        self._columns = np.column_stack([basis, residuals]) * sd[:, None]
        self._spread = float(np.ptp(y - x @ np.linalg.solve(self._triangle, self._projection)))
        self.q = float(residuals @ residuals)
        """Cochran's Q, of the residuals when every level's variance is zero."""
        self.trace = float(((1 - (basis**2).sum(axis=1)) / v).sum())
        """`df` over this is the typical sampling variance, as in I²."""

    @cached_property
    def spare_units(self) -> list[int]:
        """How many more units each level has than coefficients that only they inform."""
        x = self._design / np.linalg.norm(self._design, axis=0)
        spare = []
        for level in range(len(self.covariance.levels) + 1):
            units = self.covariance.grouping(level)
            within = int(np.linalg.matrix_rank(x - x[units.first][units.index], tol=1e-10))
            spare.append(len(units) - (x.shape[1] - within))
        return spare

    def estimable(self) -> Bools:
        """Which levels have a variance that the data can tell from the others'.

        Of levels that group the rows alike, the one nearest the first grouping stands for them all.
        """
        distinct = [len(groups) < len(groups.index) for groups in self.covariance.levels]
        own = [distinct[0], True, *distinct[1:]] if distinct else [True]
        return np.array([a and spare > 0 for a, spare in zip(own, self.spare_units, strict=True)])

    def fit(self, *, restricted: bool = True, varying: Bools | None = None) -> "MultilevelFit":
        """The global maximum of the likelihood, restricted (REML) or not.

        Only the `varying` levels have a variance: by default, those that are estimable.
        """
        varying = self.estimable() if varying is None else varying
        # On the scale ln(1 + σ²/unit) the likelihood is smooth, whatever the data.
        unit = self.covariance.smallest_variances()
        surface = Surface(
            lambda axes: self.deviance(
                [each * np.expm1(axis) for each, axis in zip(unit, axes, strict=True)], restricted
            ),
            np.where(varying, np.log(3 + self._spread**2 / unit), 0),
        )
        minima = surface.minima()
        return MultilevelFit(unit * np.expm1(minima[0].at), varying, unit, surface, minima)

    def deviance(self, axes: Sequence[Floats], restricted: bool) -> Floats:
        """-2 ln L at every combination of the levels' variances; if restricted, less a constant."""
        log_det, gram = self.covariance.tabulate(axes, self._columns)
        gram[..., -1, -1] += 1  # so that an exact fit has a Cholesky factor too
        pivots = np.diagonal(np.linalg.cholesky(gram), axis1=-2, axis2=-1) ** 2
        deviance: Floats = log_det + pivots[..., -1] - 1
        if restricted:
            return deviance + np.log(pivots[..., :-1]).sum(axis=-1)  # type: ignore[no-any-return]
        return deviance + len(self.y) * float(np.log(2 * np.pi))

    def coefficients(self, variances: Floats) -> Coefficients:
        """Generalised least squares at these variances, with Wald inference."""
        _, table = self.covariance.tabulate(list(variances[:, None]), self._columns)
        gram = table[(0,) * len(variances)]
        back, covariance = np.linalg.inv(self._triangle), np.linalg.inv(gram[:-1, :-1])
        estimate = back @ (self._projection + covariance @ gram[:-1, -1])
        return Coefficients(estimate, back @ covariance @ back.T, np.full(len(estimate), np.inf))


@dataclass(frozen=True, eq=False)
class MultilevelFit:
    """Each level's variance, which is 0 where the level is not `varying`."""

    variances: Floats
    varying: Bools
    _unit: Floats
    _surface: Surface
    _minima: list[Point]

    @property
    def log_likelihood(self) -> float:
        return -self._minima[0].height / 2

    def interval(self, level: int) -> tuple[float, float]:
        """The 95% profile-likelihood interval of a varying level's variance."""
        ends = self._surface.extent(self._minima, level, float(chdtri(1, 0.05)))
        low, high = self._unit[level] * np.expm1(ends)
        return float(low), float(high)
