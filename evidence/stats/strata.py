"""Error strata of repeated measures (Maxwell & Delaney 2004, chapters 11 and 12).

Each participant's cell means are rotated into orthonormal scores: their level, and the contrasts
of each within-subject effect. The scores of one effect are its stratum. Regressing them on the
between-subject terms gives the univariate analysis, with participants × contrasts observations.
"""

from collections.abc import Sequence

import numpy as np

from evidence.stats.arrays import Floats, Ints


def cell_means(unit: Ints, cell: Ints, y: Floats, shape: tuple[int, int]) -> Floats:
    """The mean of each unit's trials in each cell, and NaN where it has none."""
    place = unit * shape[1] + cell
    size = shape[0] * shape[1]
    counts = np.bincount(place, minlength=size)
    sums = np.bincount(place, weights=y, minlength=size)
    return (sums / np.where(counts > 0, counts, np.nan)).reshape(shape)


def trend_basis(positions: Floats, degree: int) -> Floats:
    """An orthonormal basis for one factor's levels: the constant, trends to `degree`, the rest.

    Each trend has a positive leading coefficient, so the linear one rises with `positions`.
    """
    centred = (positions - positions.mean()) / np.ptp(positions)
    basis, triangle = np.linalg.qr(np.vander(centred, degree + 1, increasing=True), mode="complete")
    basis[:, : degree + 1] *= np.sign(triangle.diagonal())
    return basis


def crossed_basis(bases: Sequence[Floats]) -> Floats:
    """The basis for crossed factors. In rows and columns alike, the last factor changes fastest."""
    crossed: Floats = np.ones((1, 1))
    for basis in bases:
        crossed = np.asarray(np.kron(crossed, basis), dtype=np.float64)
    return crossed
