"""Smooth functions known at evenly spaced nodes: their values in between, and their minima.

A table has a line for each function and a column for each node. Between two nodes, in a cell, a
function is read from the polynomial through the twelve nearest nodes, so a table needs `MARGIN`
spare nodes beyond its first and last cell.
"""

from dataclasses import dataclass
from functools import cache

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.polynomial import polynomial

from evidence.stats.arrays import Floats, Ints

MARGIN = 5
_NODES = np.arange(-MARGIN, MARGIN + 2.0)
_OTHERS = np.array([_NODES[node != _NODES] for node in _NODES])
_SPANS = np.prod(_NODES[:, None] - _OTHERS, axis=1)
# Lagrange's basis polynomials, one to a line, lowest power first.
_BASIS = np.array([polynomial.polyfromroots(roots) for roots in _OTHERS]) / _SPANS[:, None]
_PARTS = 16


@cache
def _weights(parts: int) -> Floats:
    x = np.arange(parts + 1) / parts
    weights: Floats = np.prod(x - _OTHERS[:, :, None], axis=1) / _SPANS[:, None]
    return weights


def _around(table: Floats, line: Ints, node: Ints) -> Floats:
    windows: Floats = sliding_window_view(table, len(_NODES), axis=1)[line, node - MARGIN]
    return windows


def subdivide(table: Floats, line: Ints, node: Ints, parts: int) -> Floats:
    """The values at `parts` + 1 even points, ends included, of the cell that follows each node."""
    return _around(table, line, node) @ _weights(parts)


def bend(table: Floats) -> Floats:
    """The size of the second difference at each node. It means nothing at a line's two ends."""
    flat = table.ravel()
    bends = np.zeros_like(flat)
    np.abs(np.diff(flat, 2), out=bends[1:-1])
    return bends.reshape(table.shape)


@dataclass(frozen=True)
class Points:
    """Places in a table: on `line`, a `fraction` of the way from `node` to the next."""

    line: Ints
    node: Ints
    fraction: Floats

    @property
    def distance(self) -> Floats:
        """How many cells from the start of the first cell."""
        return self.node - MARGIN + self.fraction

    def read(self, table: Floats) -> Floats:
        """The table's values at these places."""
        around = _around(table, self.line, self.node)
        start = around[:, MARGIN]
        rise: Floats = polynomial.polyval(
            self.fraction, _BASIS.T @ (around - start[:, None]).T, tensor=False
        )
        return start + rise


def lowest_points(slope: Floats, height: Floats | None = None) -> Points:
    """The global minimum of each function from the first cell on, one point for each line.

    `slope` is the derivative times any smooth positive factor, and must not be negative at the
    end. `height`, the function itself, decides among local minima; a convex function needs none.
    """
    roots = _upward_roots(slope)
    node, fraction = np.full(len(slope), MARGIN), np.zeros(len(slope))
    best = np.ones(len(roots.line), dtype=bool)
    if height is not None:
        lowest = np.where(slope[:, MARGIN] >= 0, height[:, MARGIN], np.inf)
        rivalled = (np.bincount(roots.line, minlength=len(slope)) > 1) | np.isfinite(lowest)
        (rivals,) = np.nonzero(rivalled[roots.line])
        if len(rivals):
            places = Points(roots.line[rivals], roots.node[rivals], roots.fraction[rivals])
            heights = places.read(height)
            np.minimum.at(lowest, places.line, heights)
            best[rivals] = heights == lowest[places.line]
    node[roots.line[best]] = roots.node[best]
    fraction[roots.line[best]] = roots.fraction[best]
    return Points(np.arange(len(slope)), node, fraction)


def _upward_roots(slope: Floats) -> Points:
    """Every place where a function rises through zero."""
    width = slope.shape[1]
    negative = slope.ravel() < 0
    # A function can cross zero and come back within one cell, but only where it bends enough.
    grazing = (2 * np.abs(slope) < bend(slope)).ravel()
    suspect = (negative[:-1] > negative[1:]) | grazing[:-1] | grazing[1:]
    line, node = np.divmod(np.flatnonzero(suspect), width)
    inside = (node >= MARGIN) & (node < width - MARGIN - 1)
    line, node = line[inside], node[inside]

    around = _around(slope, line, node)
    fine = around @ _weights(_PARTS)
    cell, part = np.divmod(np.flatnonzero((fine[:, :-1] < 0) & (fine[:, 1:] >= 0)), _PARTS)
    below, above = fine[cell, part], fine[cell, part + 1]
    x = (part + below / (below - above)) / _PARTS
    coefficients = _BASIS.T @ around[cell].T
    for _ in range(2):  # Newton's method: the secant is right to 4 digits, so this gives 16
        value, gradient = coefficients[-1], np.zeros_like(x)
        for coefficient in coefficients[-2::-1]:
            gradient = gradient * x + value
            value = value * x + coefficient
        step = np.divide(value, gradient, out=np.zeros_like(x), where=gradient > 0)
        x = np.clip(x - step, part / _PARTS, (part + 1) / _PARTS)
    return Points(line[cell], node[cell], x)
