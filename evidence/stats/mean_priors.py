"""Priors for the mean effect μ, each as the density that it implies for a normal estimate of μ."""

from dataclasses import dataclass
from typing import ClassVar, Protocol

import numpy as np
from numpy.polynomial.hermite_e import hermegauss
from scipy.special import log_ndtr, logsumexp, voigt_profile

from evidence.stats.arrays import Floats

MEAN_SCALE = 0.5**0.5
# The square of each positive node, and its share of a standard normal.
_HERMITE = [(x**2, w / np.sqrt(2 * np.pi)) for x, w in np.transpose(hermegauss(14)) if x > 0]


class MeanPrior(Protocol):
    def log_density(self, mean: Floats, variance: Floats) -> Floats: ...

    def rough_log_density(self, mean: Floats, variance: Floats) -> tuple[Floats, Floats]:
        """A quick, smooth stand-in that finds where the mass is, and about how far off it is."""


class Zero:
    """μ is exactly zero."""

    def log_density(self, mean: Floats, variance: Floats) -> Floats:
        return -(np.log(2 * np.pi * variance) + mean**2 / variance) / 2

    def rough_log_density(self, mean: Floats, variance: Floats) -> tuple[Floats, Floats]:
        return self.log_density(mean, variance), np.zeros_like(mean)


@dataclass(frozen=True)
class Cauchy:
    sides: ClassVar[str] = "both"
    scale: float = MEAN_SCALE

    def log_density(self, mean: Floats, variance: Floats) -> Floats:
        # The Voigt profile by Gauss-Hermite quadrature is ten times quicker than SciPy's general
        # routine, and right to 1e-5 while the normal is well inside the Cauchy. The nodes at ±x
        # are taken together: 1/(a + b) + 1/(a - b) = 2/(a - b²/a).
        mean2 = mean**2
        centre, cross = self.scale**2 + mean2, 4 * mean2 * variance
        density = np.zeros(centre.shape)
        for x2, weight in _HERMITE:
            a = centre + x2 * variance
            density += weight / (a - x2 * cross / a)
        density *= 2 * self.scale / np.pi
        wide = variance > self.scale**2 / 5
        density[wide] = voigt_profile(mean[wide], np.sqrt(variance[wide]), self.scale)
        return np.log(density)

    def rough_log_density(self, mean: Floats, variance: Floats) -> tuple[Floats, Floats]:
        width2 = variance + self.scale**2
        width = np.sqrt(width2)
        return np.log(width / (np.pi * (width2 + mean**2))), np.log(width / self.scale)


class HalfCauchy(Cauchy):
    """The prior that μ is positive."""

    sides = "positive"

    def log_density(self, mean: Floats, variance: Floats) -> Floats:
        # A Cauchy is a normal whose variance g is inverse-gamma(1/2, scale²/2). Sum over ln g.
        step, scale2 = 0.4, self.scale**2
        g = scale2 * np.exp(np.arange(-4, np.log1p((mean**2 + variance).max() / scale2) + 16, step))
        mean, variance = mean[:, None], variance[:, None]
        mixing = (np.log(scale2 / (2 * np.pi * g)) - scale2 / g) / 2
        normal = -(np.log(2 * np.pi * (variance + g)) + mean**2 / (variance + g)) / 2
        positive = log_ndtr(mean * np.sqrt(g / (variance * (variance + g))))
        return np.asarray(logsumexp(mixing + normal + positive, axis=1) + np.log(2 * step))

    def rough_log_density(self, mean: Floats, variance: Floats) -> tuple[Floats, Floats]:
        both_sides, error = super().rough_log_density(mean, variance)
        wrong_side = np.minimum(mean, 0) ** 2 / (variance + self.scale**2)
        return both_sides + log_ndtr(mean / np.sqrt(variance)), error + 2 * np.log1p(wrong_side) + 1
