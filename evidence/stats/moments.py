"""One effect's weighted sums at every τ², from which nearby models follow with no new pass."""

import numpy as np

from evidence.stats.arrays import Bools, Floats
from evidence.stats.tau2 import Tables, nodes_to_reach, tau2_nodes

_DOMINANT = 1e-4  # a sum that falls below this share of itself has lost too many digits


class Moments:
    """Sums about the weighted mean, for τ² up to `largest_tau2`.

    They are in units of the smallest SE, `unit`, measured from that study's estimate, `origin`.
    """

    def __init__(self, y: Floats, v: Floats, largest_tau2: float) -> None:
        self.origin, self.unit = float(y[v.argmin()]), float(np.sqrt(v.min()))
        self.y, self.v = (y - self.origin) / self.unit, v / v.min()
        self.tau2 = tau2_nodes(int(nodes_to_reach(1 + largest_tau2 / v.min())))
        sums = np.array([self._sums(tau2) for tau2 in self.tau2]).T
        self.mean, self.w, self.w2, self.w2r, self.w2r2, self.q, self.pairs, self.log_w = sums

    def _sums(self, tau2: float) -> list[float]:
        w = 1 / (self.v + tau2)
        mean = np.average(self.y, weights=w)
        r = self.y - mean
        wr, pairs = w * r, w[1:] * np.cumsum(w)[:-1]
        return [mean, *(x.sum() for x in (w, w * w, w * wr, wr * wr, wr * r, pairs, np.log(w)))]

    def about(self, means: Floats) -> Tables:
        """The models in which μ is fixed at each of these values, given on the data's scale."""
        shift = self.mean - (means[:, None] - self.origin) / self.unit
        weight = np.broadcast_to(self.w, shift.shape)
        return Tables(
            df=np.full(len(means), float(len(self.y))),
            q=self.q + self.w * shift**2,
            q_fall=self.w2r2 + shift * (2 * self.w2r + shift * self.w2),
            weight=weight,
            trace=weight,
            log_variances=-self.log_w[None],
            log_information=np.zeros_like(shift),
        )

    def without(self, rows: slice) -> tuple[Tables, Floats, Bools]:
        """The models that lack each of these studies, their means, and which are not to be trusted.

        Taking a study out of a sum that it dominates leaves only rounding error.
        """
        w, r = 1 / (self.v[rows, None] + self.tau2), self.y[rows, None] - self.mean
        weight = np.maximum(self.w - w, _DOMINANT * self.w)
        shift = w * r / weight
        w2, q, pairs = self.w2 - w**2, self.q - shift * r * self.w, self.pairs - w * weight
        lost = (w2 < _DOMINANT * self.w2) | (q < _DOMINANT * self.q)
        dominant = (lost | (pairs < _DOMINANT * self.pairs)).any(axis=1)
        q[dominant] = 0
        tables = Tables(
            df=np.where(dominant, 0.0, len(self.y) - 2),
            q=q,
            q_fall=self.w2r2 - (w * r) ** 2 + shift * (2 * (self.w2r - w**2 * r) + shift * w2),
            weight=weight,
            trace=2 * pairs / weight,
            log_variances=np.log(w) - self.log_w,
            log_information=np.log(weight),
        )
        return tables, self.mean - shift, dominant
