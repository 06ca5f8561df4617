"""Least squares by QR decomposition (Golub & Van Loan, Matrix Computations, section 5.3)."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from evidence.stats.arrays import Bools, Floats

# A column with less than this share of its length outside the other columns is made of them.
COLLINEAR = 1e-10
# Residuals shorter than this share of the response's length are rounding error.
ROUNDING = 1e-13


@dataclass(frozen=True)
class Fit:
    """A linear model's best fit. `variances` is the diagonal of (X'X)⁻¹, so SE = √(MSE · v)."""

    sse: float
    coefficients: Floats
    variances: Floats


def compress(blocks: Iterable[Floats]) -> Floats:
    """The triangle R of A = QR, where A is the blocks of rows one under another.

    R'R = A'A, so any regression among the columns of R has the coefficients and the SSE of the
    same regression in A. Every model is thus fitted after one pass over the data.
    """
    rest = iter(blocks)
    triangle = _triangle(next(rest))
    for block in rest:
        triangle = _triangle(np.vstack([triangle, block]))
    return triangle


def _triangle(x: Floats) -> Floats:
    return np.asarray(np.linalg.qr(x, mode="r"))


def fit(x: Floats, y: Floats) -> Fit:
    """Regress y on the columns of x, which must be independent and may be none."""
    q, r = np.linalg.qr(x)
    explained = q.T @ y
    residuals = y - q @ explained
    inverse = np.linalg.inv(r)
    return Fit(float(residuals @ residuals), inverse @ explained, (inverse**2).sum(axis=1))


def first_dependent(x: Floats) -> int | None:
    """The first column that is a combination of the columns before it, if any is."""
    own_length = np.zeros(x.shape[1])
    diagonal = np.abs(_triangle(x).diagonal())
    own_length[: diagonal.size] = diagonal
    dependent = np.flatnonzero(own_length <= COLLINEAR * np.linalg.norm(x, axis=0))
    return int(dependent[0]) if dependent.size else None


def residualise(x: Floats, base: Floats) -> Floats:
    """What is left of each column of x after regressing it on the independent columns `base`."""
    q, _ = np.linalg.qr(base)
    return np.asarray(x - q @ (q.T @ x))


def adds_to(x: Floats, base: Floats) -> Bools:
    """Which columns of x lie outside the span of `base`. If none does, x is nested in `base`."""
    left = np.linalg.norm(residualise(x, base), axis=0)
    # Rounding grows with the multiples of `base` that cancel in making a column, such as x − 1e6.
    q, r = np.linalg.qr(base)
    multiples = np.linalg.norm(base, axis=0) @ np.abs(np.linalg.solve(r, q.T @ x))
    outside: Bools = left > COLLINEAR * (np.linalg.norm(x, axis=0) + multiples)
    return outside


def is_perfect(sse: float, y: Floats) -> bool:
    """Whether a fit leaves nothing of y but rounding error."""
    return bool(np.sqrt(sse) <= ROUNDING * np.linalg.norm(y))
