"""The lowest point of a smooth function of a few non-negative coordinates, and its contours.

A grid finds every basin, and Newton's method the bottom of each. The function must change on a
scale of about 1, and be defined slightly below zero, where its slopes are measured.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from evidence.stats.arrays import Floats

_GRID_STEP = 0.7
_MOST_NODES = 24
_MOST_STARTS = 8
_STENCIL = 5e-4
_MOST_STEPS = 200
_FARTHEST = 40  # how far past the grid a contour is followed


@dataclass(frozen=True, eq=False)
class Point:
    at: Floats
    height: float
    slope: Floats
    curvature: Floats


@dataclass(frozen=True, eq=False)
class Surface:
    """`heights` takes the values of each coordinate, and gives the function at all combinations.

    Every basin starts below `reach`. A coordinate whose reach is 0 stays at 0.
    """

    heights: Callable[[Sequence[Floats]], Floats]
    reach: Floats

    def minima(self, held: int | None = None, value: float = 0) -> list[Point]:
        """The local minima, lowest first, with the coordinate `held` fixed at this value."""
        counts = np.minimum(np.ceil(self.reach / _GRID_STEP).astype(int) + 1, _MOST_NODES)
        axes = [np.linspace(0, end, count) for end, count in zip(self.reach, counts, strict=True)]
        if held is not None:
            axes[held] = np.array([value])
        table = self.heights(axes)
        dips = np.ones(table.shape, dtype=bool)
        for axis in range(table.ndim):
            rises = np.diff(table, axis=axis, prepend=np.inf, append=np.inf)
            dips &= (np.delete(rises, -1, axis) < 0) & (np.delete(rises, 0, axis) >= 0)
        nodes = np.argwhere(dips)[np.argsort(table[dips])[:_MOST_STARTS]]
        starts = [np.array([axis[i] for axis, i in zip(axes, node, strict=True)]) for node in nodes]
        return sorted((self._descend(at, held) for at in starts), key=lambda point: point.height)

    def extent(self, minima: list[Point], axis: int, rise: float) -> tuple[float, float]:
        """The range of a coordinate over the points within `rise` of the lowest of these minima."""
        floor = minima[0].height
        inside = [point for point in minima if point.height < floor + rise]
        inside.sort(key=lambda point: point.at[axis])
        return (
            self._edge(inside[0], axis, -1, floor, rise),
            self._edge(inside[-1], axis, 1, floor, rise),
        )

    def _edge(self, point: Point, axis: int, side: int, floor: float, rise: float) -> float:
        """Follows the valley from a point inside the contour to where it crosses the contour."""
        inside, outside = float(point.at[axis]), side * np.inf
        stride = min(np.sqrt(2 * rise / max(point.curvature[axis, axis], 1e-9)), 1)
        value = inside + side * stride
        for _ in range(_MOST_STEPS):
            value = max(value, 0)
            point = self._descend(np.where(np.arange(len(point.at)) == axis, value, point.at), axis)
            if abs(point.height - floor - rise) < 1e-6 or abs(outside - inside) < 1e-9:
                # Another valley may lie lower here, and so reach farther.
                point = self.minima(axis, value)[0]
                if point.height > floor + rise - 1e-5:
                    break
                outside = side * np.inf
            if point.height > floor + rise:
                outside = value
            elif side < 0 and value == 0:
                break
            elif value > self.reach[axis] + _FARTHEST:
                return np.inf
            else:
                inside = value
            # The root of the height above the floor is nearly straight, which suits Newton.
            root, slope = np.sqrt(max(point.height - floor, 1e-12)), side * point.slope[axis]
            value += side * min(2 * root * (np.sqrt(rise) - root) / max(slope, 1e-12), 2)
            if not min(inside, outside) < value < max(inside, outside):
                value = (inside + outside) / 2
        return value

    def _descend(self, at: Floats, held: int | None) -> Point:
        """Newton's method, with each step cut short at zero and halved until it goes downhill."""
        point, movable = self._measure(at), (self.reach > 0) & (np.arange(len(at)) != held)
        for _ in range(_MOST_STEPS):
            free, step = movable & ((point.at > 0) | (point.slope < 0)), np.zeros(len(at))
            values, axes = np.linalg.eigh(point.curvature[np.ix_(free, free)])
            step[free] = -axes @ (point.slope[free] @ axes / np.maximum(np.abs(values), 1e-9))
            step[(point.at == 0) & (step < 0)] = 0
            if np.abs(step).max() < 1e-7:
                break
            falling = step < 0
            step *= np.min(-point.at[falling] / step[falling], initial=min(1, 2 / abs(step).max()))
            while True:
                trial = self._measure(np.where(point.at + step > 1e-9, point.at + step, 0))
                if trial.height < point.height:
                    break
                if -point.slope @ step < 1e-13 * (1 + abs(point.height)):
                    return point  # what is left to gain is lost in rounding
                step /= 2
            point = trial
        return point

    def _measure(self, at: Floats) -> Point:
        """The height, with its first and second derivatives by central differences."""
        nodes = np.array([-_STENCIL, 0, _STENCIL])
        table = self.heights(
            [x + nodes if end else np.zeros(1) for x, end in zip(at, self.reach, strict=True)]
        )
        table = np.broadcast_to(table, (3,) * len(at))
        height = float(table[(1,) * len(at)])
        # Along each axis in turn, three heights become a value, a slope and a curvature.
        differences = np.array([[0, 1, 0], [-0.5, 0, 0.5], [1, -2, 1]])
        differences /= _STENCIL ** np.arange(3)[:, None]
        table = table - height
        for _ in at:
            table = (differences @ table.reshape(3, -1)).T
        place = 3 ** np.arange(len(at))[::-1]
        return Point(at, height, table.ravel()[place], table.ravel()[place[:, None] + place])
