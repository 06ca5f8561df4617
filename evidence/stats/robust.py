"""Cluster-robust inference for a multilevel model, with its top level as the clusters.

The covariance is CR2 (Bell & McCaffrey 2002), with Satterthwaite's degrees of freedom and the
approximate Hotelling test of Tipton & Pustejovsky (2015), J. Educ. Behav. Stat. 40, 604-634.
"""

from dataclasses import dataclass

import numpy as np
from scipy.special import fdtrc

from evidence.records.meta import JointTest
from evidence.stats.arrays import Bools, Floats, Ints
from evidence.stats.coefficients import Coefficients
from evidence.stats.multilevel import MultilevelFit

FEWEST_DF = 4  # below this the approximation fails (Tipton 2015, Psychol. Methods 20, 375-393)
_NOTHING = 1e-9  # a share of a variance that is only rounding
_STEP = 0.5  # the quadrature errs by about exp(-π²/step)


class ClusterRobust:
    """Robust errors for a fit, whose covariance Θ is the working model."""

    def __init__(self, fit: MultilevelFit) -> None:
        model, variances, wald = fit.model, fit.variances, fit.coefficients
        self._theta, self._variances = model.covariance, variances
        self._clusters = model.covariance.grouping(len(variances) - 1)
        # In these coordinates X'Θ⁻¹X = I, and the model gives each coefficient a variance of 1.
        self._estimate, self._root = wald.estimate, np.linalg.cholesky(wald.covariance)
        self._x = model.x @ self._root
        weighted = self._theta.solve(variances, self._x)
        self._batches = [
            _Batch.of(rows, self._x[rows], weighted[rows]) for _, rows in self._clusters.by_size()
        ]
        self._loadings = self._adjusted()
        residuals = model.y - model.x @ wald.estimate
        self._errors = self._clusters.sum(self._loadings * residuals[:, None])

    def rests_on_one_cluster(self, weights: Floats) -> Bools:
        """For each line of weights, whether part of its error is one that no residual can show.

        The robust error leaves that part out, and so is too small.
        """
        lines = self._unit_lines(weights)
        lone = np.vstack([batch.axes.mT[batch.shares == 0] for batch in self._batches])
        return np.asarray(((lines @ lone.T) ** 2).sum(axis=1) > _NOTHING)

    def has_scatter(self, weights: Floats) -> Bools:
        """For each line of weights, whether its robust error is more than rounding."""
        return np.asarray(((self._errors @ self._unit_lines(weights).T) ** 2).sum(axis=0) > 1e-16)

    def combine(self, weights: Floats) -> Coefficients:
        """Weighted sums of the coefficients, with a line of weights for each. All need scatter."""
        lines = weights @ self._root
        errors = self._errors @ lines.T
        df = [self._df(self._loadings @ line[:, None]) for line in lines]
        return Coefficients(weights @ self._estimate, errors.T @ errors, np.array(df))

    def test(self, columns: Ints) -> JointTest | None:
        """That these coefficients are zero, or None when there are too few clusters to test it."""
        axes, triangle = np.linalg.qr(self._root[columns].T)
        errors = self._errors @ axes
        if np.linalg.matrix_rank(errors, tol=1e-8) < (df1 := len(columns)):
            return None
        eta = self._df(self._loadings @ axes)
        if (df2 := eta - df1 + 1) <= 0:
            return None
        estimate = np.linalg.solve(triangle.T, self._estimate[columns])
        f = float(estimate @ np.linalg.solve(errors.T @ errors, estimate)) * df2 / (eta * df1)
        return JointTest(f, df1, df2, float(fdtrc(df1, df2, f)))

    def _unit_lines(self, weights: Floats) -> Floats:
        lines: Floats = weights @ self._root
        return lines / np.linalg.norm(lines, axis=1, keepdims=True)  # type: ignore[no-any-return]

    def _adjusted(self) -> Floats:
        """AΘ⁻¹X, which says how much each residual adds to the error of each coefficient.

        In a cluster, A solves A(Θ - XX')A = Θ, so that the covariance is unbiased under the working
        model. A matrix root would cost the cube of the cluster's size. But A is also the integral
        (2/π)∫(Θ - XX' + t²Θ⁻¹)⁻¹dt over t > 0, and (Θ + t²Θ⁻¹)⁻¹ is the real part R of (Θ + it)⁻¹.
        Its imaginary part is J = -tRΘ⁻¹, and by Woodbury's identity

            AΘ⁻¹X = Θ⁻¹X - (2/π)∫RX(I - X'Θ⁻¹X - tX'Θ⁻¹JX)⁻¹X'JX dt/t.
        """
        theta, variances = self._theta, self._variances
        # The integrand's poles lie on the imaginary axis, between these distances from zero.
        share = min(batch.shares.min(where=batch.shares > 0, initial=1) for batch in self._batches)
        nearest = (theta.v.min() + variances[0]) * np.sqrt(share)
        farthest = theta.v.max() + variances.sum() * self._clusters.sizes.max()
        sums = [batch.weighted.copy() for batch in self._batches]
        # The midpoint rule in u, where t = nearest·sinh u.
        for u in np.arange(_STEP / 2, np.log(farthest / nearest) + 7, _STEP):
            t, dt = nearest * np.sinh(u), nearest * np.cosh(u) * _STEP
            shifted = theta.solve(variances + 1j * t * (np.arange(len(variances)) == 0), self._x)
            for batch, total in zip(self._batches, sums, strict=True):
                solved = shifted[batch.rows] @ batch.axes
                middle = batch.shares[:, :, None] * np.eye(solved.shape[2])
                middle -= t * batch.weighted.mT @ solved.imag
                step = np.linalg.solve(middle, batch.x.mT @ solved.imag)
                total -= solved.real @ step * (2 / np.pi * dt / t)
        adjusted: Floats = np.empty_like(self._x)
        for batch, total in zip(self._batches, sums, strict=True):
            # Where a cluster fits itself exactly there is no residual, and A is a pseudo-inverse.
            exact = (batch.shares == 0)[:, None]
            total -= (batch.weighted * exact) @ (batch.x.mT @ total)
            adjusted[batch.rows] = total @ batch.axes.mT
        return adjusted

    def _df(self, g: Floats) -> float:
        """The Wishart degrees of freedom of the robust covariance that has these loadings."""
        q, total = g.shape[1], self._clusters.sum
        spread = self._theta.times(self._variances, g)
        h = np.stack([total(column[:, None] * self._x) for column in g.T], axis=1)
        values, vectors = np.linalg.eigh(g.T @ spread - np.einsum("isa,ita->st", h, h))
        standardise = vectors / np.sqrt(values)
        g, spread, h = g @ standardise, spread @ standardise, standardise.T @ h
        # Clusters i and j covary by δᵢⱼ·gᵢ'Θgᵢ - hᵢhⱼ'. Sums over i and j factor: linear time.
        own, shared = total((g * spread).sum(axis=1)), (h**2).sum(axis=(1, 2))
        variance = (own * (own - 2 * shared)).sum()
        for s in range(q):
            a, b = total(g[:, [s]] * spread), np.einsum("ia,ita->it", h[:, s], h)
            gram = np.tensordot(h[:, s], h, axes=(0, 0))
            variance += (a * (a - 2 * b)).sum() + (gram * (gram + gram.T)).sum()
        return float(q * (q + 1) / variance)


@dataclass(frozen=True, eq=False)
class _Batch:
    """Clusters of one size, each on the axes of its own information X'Θ⁻¹X."""

    rows: Ints
    axes: Floats  # no more of them than the cluster has rows
    shares: Floats  # of the information on each axis, the part that other clusters give
    x: Floats  # X on the axes
    weighted: Floats  # Θ⁻¹X on the axes

    @classmethod
    def of(cls, rows: Ints, x: Floats, weighted: Floats) -> "_Batch":
        span = np.linalg.qr(x.mT).Q
        leverages, turn = np.linalg.eigh((x @ span).mT @ (weighted @ span))
        axes, shares = span @ turn, 1 - leverages
        return cls(rows, axes, np.where(shares > _NOTHING, shares, 0), x @ axes, weighted @ axes)
