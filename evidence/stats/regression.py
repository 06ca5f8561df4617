"""Meta-regression, y ~ N(Xβ, v + τ²), with Wald or Knapp-Hartung inference.

See Knapp & Hartung (2003), Stat. Med. 22, 2693-2710. X must have full rank, and fewer columns
than rows.
"""

from dataclasses import dataclass, replace

import numpy as np
from scipy.special import chdtrc, fdtrc, stdtr

from evidence.errors import InputError
from evidence.records.meta import JointTest
from evidence.stats.arrays import Floats, Ints
from evidence.stats.linear import is_perfect
from evidence.stats.pooling import wald_interval
from evidence.stats.tau2 import Tables, i_squared, nodes_to_reach, tau2_at, tau2_nodes


@dataclass(frozen=True, eq=False)
class Coefficients:
    """Estimates with their covariance, and the degrees of freedom of each one's t."""

    estimate: Floats
    covariance: Floats
    df: Floats

    @property
    def se(self) -> Floats:
        return np.sqrt(np.diag(self.covariance))

    @property
    def ci(self) -> tuple[Floats, Floats]:
        return wald_interval(self.estimate, self.se, self.df)

    @property
    def p(self) -> Floats:
        return 2 * np.asarray(stdtr(self.df, -np.abs(self.estimate / self.se)), dtype=np.float64)

    def combine(self, weights: Floats) -> "Coefficients":
        """Weighted sums of the coefficients, with a line of weights for each."""
        covariance = weights @ self.covariance @ weights.T
        return Coefficients(weights @ self.estimate, covariance, np.full(len(weights), self.df[0]))

    def wald(self, columns: Ints) -> float:
        estimate = self.estimate[columns]
        return float(
            estimate @ np.linalg.solve(self.covariance[np.ix_(columns, columns)], estimate)
        )

    def test(self, columns: Ints) -> JointTest:
        wald, df1, df2 = self.wald(columns), len(columns), float(self.df[0])
        if np.isinf(df2):
            return JointTest(wald, df1, None, float(chdtrc(df1, wald)))
        return JointTest(wald / df1, df1, df2, float(fdtrc(df1, df2, wald / df1)))


@dataclass(frozen=True, eq=False)
class Regression:
    """A fit. `q` is the residual Cochran's Q, and `log_likelihood` the maximum over β and τ²."""

    coefficients: Coefficients
    tau2: float
    i2: float
    q: float
    log_likelihood: float
    df: int
    dispersion: float  # Σwr²/df, or 0 where the fit is exact

    def knapp_hartung(self) -> Coefficients:
        """The coefficients with their variances scaled by how the residuals really scatter."""
        if not self.dispersion:
            raise InputError(
                "The model fits every estimate exactly, so there is no scatter to base a "
                "Knapp-Hartung interval on. Leave out `knapp_hartung`."
            )
        wald = self.coefficients
        df = np.full(len(wald.estimate), float(self.df))
        return replace(wald, covariance=wald.covariance * self.dispersion, df=df)


def regress(y: Floats, v: Floats, x: Floats, method: str = "reml") -> Regression:
    """Fit the model. With the common method τ² is 0, in the likelihood too."""
    (k, p), unit2 = x.shape, float(v.min())
    scaled_y, scaled_v = y / np.sqrt(unit2), v / unit2
    # Every estimating equation is past its last root when 1 + τ² is the unweighted residual SS.
    limit = 1 if method == "common" else _Weighted(scaled_y, np.ones(k), x).q
    grid = tau2_nodes(int(nodes_to_reach(limit)))
    sums = np.array([_Weighted(scaled_y, scaled_v + tau2, x).sums() for tau2 in grid])
    tables = Tables(np.array([float(k - p)]), *sums.T[:, None])

    tau2, (q, trace) = tau2_at(tables.estimate(method)), tables.at_zero()
    deviance = tables.estimate("common" if method == "common" else "ml").read(tables.deviance)
    variances = v + tau2 * unit2
    fit = _Weighted(y, variances, x)
    inverse = np.linalg.inv(fit.triangle)
    return Regression(
        Coefficients(inverse @ fit.projection, inverse @ inverse.T, np.full(p, np.inf)),
        tau2=tau2.item() * unit2,
        i2=i_squared(method, tau2, tables.df, q, trace).item(),
        q=q.item(),
        log_likelihood=-(deviance.item() + k * float(np.log(2 * np.pi * unit2))) / 2,
        df=k - p,
        dispersion=0 if is_perfect(fit.q, y / np.sqrt(variances)) else fit.q / (k - p),
    )


class _Weighted:
    """Weighted least squares, by the QR decomposition."""

    def __init__(self, y: Floats, variances: Floats, x: Floats) -> None:
        self.w = 1 / variances
        root = np.sqrt(self.w)
        self.basis, self.triangle = np.linalg.qr(x * root[:, None])
        self.projection = (y * root) @ self.basis
        self.squares = (y * root - self.basis @ self.projection) ** 2
        self.q = float(self.squares.sum())

    def sums(self) -> list[float]:
        """The fields of `Tables` after `df`."""
        w, hat = self.w, np.einsum("ij,ij->i", self.basis, self.basis)
        log_information = 2 * np.log(np.abs(np.diag(self.triangle)))
        terms = self.squares, w * self.squares, w, w * (1 - hat), -np.log(w), log_information
        return [term.sum() for term in terms]
