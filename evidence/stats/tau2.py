"""Estimators of τ², the variance of true effects, from a model's sums on a grid of τ².

They are those reviewed by Viechtbauer (2005), J. Educ. Behav. Stat. 30, 261-293, and that of
Paule & Mandel (1982), J. Res. Natl. Bur. Stand. 87, 377-385. Nothing iterates from a starting
value: each estimating equation is tabulated over every τ² that could solve it.

Here τ² is in units of the smallest variance, and the grid is even in ln(1 + τ²). On that scale
every sum of weights is analytic within π of the real axis, whatever the data, which is what makes
interpolation accurate.
"""

from dataclasses import dataclass

import numpy as np

from evidence.errors import InputError, nearest
from evidence.stats.arrays import Floats, Ints
from evidence.stats.tabulated import MARGIN, Points, lowest_points

METHODS = ("reml", "ml", "dl", "pm", "common")
_STEP = 0.2


def check_method(method: str) -> None:
    if method not in METHODS:
        raise InputError(
            f'`method` cannot be "{method}": use one of {", ".join(METHODS)}.'
            + nearest(method, METHODS)
        )


def nodes_to_reach(limit: Floats | float) -> Ints:
    """How many nodes a table needs to cover 1 + τ² up to the limit."""
    cells = np.log(np.maximum(limit, 1)) / _STEP + 1.01
    return np.asarray(cells, dtype=np.int64) + 2 * MARGIN + 1


def tau2_nodes(count: int) -> Floats:
    """The grid. Its first nodes lie between -1 and 0, and serve only to interpolate."""
    return np.expm1(_STEP * (np.arange(count, dtype=np.float64) - MARGIN))


def tau2_at(points: Points) -> Floats:
    return np.expm1(_STEP * points.distance)


def i_squared(method: str, tau2: Floats, df: Floats, q: Floats, trace: Floats) -> Floats:
    """Higgins & Thompson's (2002) I² as a percentage, from Q and the trace at τ² = 0.

    It sets τ² against the typical variance, df/trace. The common model has no τ² and uses Q.
    """
    between = np.maximum(q - df, 0) if method == "common" else tau2 * trace
    return 100 * between / (between + np.maximum(df, 1))


def dersimonian_laird(df: Floats, q: Floats, trace: Floats) -> Floats:
    tau2: Floats = np.divide(np.maximum(q - df, 0), trace, out=np.zeros_like(q), where=df > 0)
    return tau2


@dataclass(frozen=True)
class Tables:
    """Sums over studies, with a line for each model and a column for each node of the grid.

    The weights are w = 1/(v + τ²), the residuals r and the hat values h.
    """

    df: Floats  # one for each line: studies less coefficients
    q: Floats  # Σwr²
    q_fall: Floats  # Σw²r², which is -dQ/dτ²
    weight: Floats  # Σw
    trace: Floats  # Σw(1 - h)
    log_variances: Floats  # Σln(v + τ²)
    log_information: Floats  # ln|X'WX|

    @property
    def deviance(self) -> Floats:
        """-2 ln L, less a constant."""
        return self.log_variances + self.q

    def estimate(self, method: str) -> Points:
        """Where on the grid each model's τ² lies."""
        stretch = 1 + tau2_nodes(self.q.shape[1])
        if method == "reml":
            restricted = self.deviance + self.log_information
            return lowest_points((self.trace - self.q_fall) * stretch, restricted)
        if method == "ml":
            return lowest_points((self.weight - self.q_fall) * stretch, self.deviance)
        if method == "pm":
            return lowest_points(self.df[:, None] - self.q)
        tau2 = dersimonian_laird(self.df, *self.at_zero()) * (method == "dl")
        cell, fraction = np.divmod(np.log1p(tau2) / _STEP, 1)
        return Points(np.arange(len(tau2)), cell.astype(np.int64) + MARGIN, fraction)

    def at_zero(self) -> tuple[Floats, Floats]:
        """Cochran's Q, and the trace that goes with it."""
        return self.q[:, MARGIN], self.trace[:, MARGIN]
