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
from evidence.stats.coefficients import Coefficients
from evidence.stats.groups import Groups
from evidence.stats.linear import is_perfect
from evidence.stats.nested import Correlation, Nested, decorrelate
from evidence.stats.roots import crossing
from evidence.stats.surface import Point, Surface
from evidence.stats.tau2 import i_squared

_LN_2PI = float(np.log(2 * np.pi))


class Multilevel:
    """Estimates `y` with sampling variances `v`, and how each level groups the one below.

    `correlation` is that of the sampling errors within the groups of the first level. Variances are
    listed from the single results up, so there is one more of them than of `levels`. With all of
    them at zero, `q` is the residual Cochran's Q, and `df`/`trace` the typical sampling variance.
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
        self.trace = float(((1 - (basis**2).sum(axis=1)) / v).sum())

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

    def fit(self, method: str = "reml", varying: Bools | None = None) -> "MultilevelFit":
        """Each level's variance by one of `tau2.METHODS`. "dl" and "pm" need independent rows.

        Only the `varying` levels have a variance: by default, those that are estimable.
        """
        varying = (self.estimable() if varying is None else varying) & (method != "common")
        # On the scale ln(1 + σ²/unit) the likelihood is smooth, whatever the data.
        unit = self.covariance.smallest_variances()
        reach = np.where(varying, np.log(3 + self._spread**2 / unit), 0)
        surface = Surface(
            lambda axes: self._deviance(
                [each * np.expm1(axis) for each, axis in zip(unit, axes, strict=True)],
                restricted=method == "reml",
            ),
            reach,
        )
        minima: list[Point] = []
        if method == "dl":
            variances = varying * max(self.q - self.df, 0) / (self.trace if self.df else 1)
        elif method == "pm":
            limit = reach + varying * np.log(len(self.y))
            best = crossing(
                lambda u: np.array(self.df - self._solve(unit * np.expm1(u))[1]), 0, limit
            )
            variances = unit * np.expm1(best)
        else:
            minima = surface.minima()
            variances = unit * np.expm1(minima[0].at)
        coefficients, residual_q = self._solve(variances)
        return MultilevelFit(
            self, variances, varying, coefficients, residual_q, unit, surface, minima
        )

    def _deviance(self, axes: Sequence[Floats], *, restricted: bool) -> Floats:
        """-2 ln L at every combination of the levels' variances; if restricted, less a constant."""
        log_det, gram = self.covariance.tabulate(axes, self._columns)
        gram[..., -1, -1] += 1  # so that an exact fit has a Cholesky factor too
        pivots = np.diagonal(np.linalg.cholesky(gram), axis1=-2, axis2=-1) ** 2
        rest = np.log(pivots[..., :-1]).sum(axis=-1) if restricted else len(self.y) * _LN_2PI
        deviance: Floats = log_det + pivots[..., -1] - 1 + rest
        return deviance

    def _solve(self, variances: Floats) -> tuple[Coefficients, float]:
        """Generalised least squares at these variances, and its residual sum of squares."""
        _, table = self.covariance.tabulate(list(variances[:, None]), self._columns)
        gram = table[(0,) * len(variances)]
        back, covariance = np.linalg.inv(self._triangle), np.linalg.inv(gram[:-1, :-1])
        shift = covariance @ gram[:-1, -1]
        estimate = back @ (self._projection + shift)
        wald = Coefficients(estimate, back @ covariance @ back.T, np.full(len(estimate), np.inf))
        return wald, float(gram[-1, -1] - shift @ gram[:-1, -1])


@dataclass(frozen=True, eq=False)
class MultilevelFit:
    """Each level's variance, which is 0 where it is not `varying`, and the Wald coefficients."""

    model: Multilevel
    variances: Floats
    varying: Bools
    coefficients: Coefficients
    _residual_q: float
    _unit: Floats
    _surface: Surface
    _minima: list[Point]  # of the likelihood, if the method used it

    @property
    def tau2(self) -> float:
        """The variance of true effects, over all levels."""
        return float(self.variances.sum())

    @property
    def i2(self) -> float:
        """A percentage: τ² against the typical sampling variance, or from Q if there is no τ²."""
        method = "reml" if self.varying.any() else "common"
        sums = np.array([self.tau2, self.model.df, self.model.q, self.model.trace])
        return float(i_squared(method, *sums))

    @property
    def log_likelihood(self) -> float:
        return -self._minima[0].height / 2

    def interval(self, level: int) -> tuple[float, float]:
        """The 95% profile-likelihood interval of a varying level's variance."""
        ends = self._surface.extent(self._minima, level, float(chdtri(1, 0.05)))
        low, high = self._unit[level] * np.expm1(ends)
        return float(low), float(high)

    def knapp_hartung(self) -> Coefficients | None:
        """The coefficients with errors scaled by the residuals' scatter, or None if there is none.

        See Knapp & Hartung (2003), Stat. Med. 22, 2693-2710.
        """
        model, wald = self.model, self.coefficients
        if is_perfect(model.q, model.y / np.sqrt(model.covariance.v)):
            return None
        df = np.full(len(wald.estimate), float(model.df))
        return Coefficients(wald.estimate, wald.covariance * self._residual_q / model.df, df)

    def first_groups(self) -> tuple[Floats, Floats, Floats]:
        """The mean of each group of the first level, its variance, and its share of the weight.

        With no moderators, the shares weigh these means to give the estimate.
        """
        theta = self.model.covariance
        total, loading = theta.levels[0].sum, theta.loading
        w = loading / (theta.v + self.variances[0])
        precision = total(w * loading)
        weights = total(loading * theta.solve(self.variances, loading[:, None])[:, 0])
        return total(w * self.model.y) / precision, 1 / precision, weights / weights.sum()


def regress(y: Floats, v: Floats, x: Floats, method: str = "reml") -> MultilevelFit:
    """The meta-regression of independent estimates, y ~ N(Xβ, v + τ²)."""
    return Multilevel(y, v, x, []).fit(method)
