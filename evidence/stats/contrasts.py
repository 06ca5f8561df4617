"""Models of condition means: contrasts and patterns (Glover & Dixon 2004, equation 12).

A model is a matrix with a row for each condition. Its maximum-likelihood fit weights each mean by
its n. For one contrast c and equal n, it explains n(Σ c·mean)² / Σ c², as in the paper.
"""

from dataclasses import dataclass

import numpy as np

from evidence.stats import linear
from evidence.stats.arrays import Floats


@dataclass(frozen=True)
class MeansFit:
    """The means that a model predicts, and the sum of squares between them and the observed."""

    fitted: Floats
    misfit: float


def fit_means(model: Floats, means: Floats, ns: Floats) -> MeansFit:
    """Weighted least squares. The model's SSE is `misfit` plus the SS within conditions."""
    root = np.sqrt(ns)
    best = linear.fit(root[:, None] * model, root * means)
    return MeansFit(model @ best.coefficients, best.sse)


def added_contrast(smaller: Floats, larger: Floats, ns: Floats) -> Floats:
    """The weights on the means of the one contrast that `larger` frees and `smaller` holds at 0.

    The positive weights sum to 1, which makes the contrast a difference between two averages.
    Its sign is arbitrary.
    """
    root = np.sqrt(ns)[:, None]
    added = linear.residualise(root * larger, root * smaller)
    weights: Floats = root[:, 0] * added[:, np.argmax(np.linalg.norm(added, axis=0))]
    weights[np.abs(weights) < linear.COLLINEAR * np.abs(weights).max()] = 0
    return weights / float(weights.clip(min=0).sum())


def sum_coding(levels: int) -> Floats:
    """Each level's row of sum-to-zero codes. With two levels the first is −1 and the second +1."""
    return np.vstack([-np.ones(levels - 1), np.eye(levels - 1)])


def sse_at_size(sse: float, df: float, estimate: float, se: float, size: float) -> float:
    """The SSE when a fitted effect is held at `size`: the paper's SS of overprediction is added.

    For two groups MSE / SE² is n1·n2 / (n1 + n2), the paper's n/4.
    """
    return sse + sse / df * ((size - estimate) / se) ** 2
