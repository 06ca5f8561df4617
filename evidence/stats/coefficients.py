"""Regression coefficients with their intervals and tests."""

from dataclasses import dataclass

import numpy as np
from scipy.special import chdtrc, fdtrc, stdtr

from evidence.records.meta import JointTest
from evidence.stats.arrays import Floats, Ints
from evidence.stats.pooling import wald_interval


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
