"""Cluster-robust inference for a meta-regression in which a sample gives several results.

The covariance is CR2 (Bell & McCaffrey 2002), with Satterthwaite's degrees of freedom and the
approximate Hotelling test of Tipton & Pustejovsky (2015), J. Educ. Behav. Stat. 40, 604-634.
"""

from dataclasses import replace

import numpy as np
from scipy.special import fdtrc

from evidence.errors import InputError
from evidence.records.meta import JointTest
from evidence.stats.arrays import Floats, Ints
from evidence.stats.groups import Groups
from evidence.stats.linear import is_perfect
from evidence.stats.regression import Coefficients

LARGEST_CLUSTER = 1000
_BATCH_ROWS = 2 * LARGEST_CLUSTER  # each cluster takes a square matrix
FEWEST_DF = 4  # below this the approximation fails (Tipton 2015, Psychol. Methods 20, 375-393)


class ClusterRobust:
    """A fit whose working model has independent results with the given variances, v + τ²."""

    def __init__(self, y: Floats, variances: Floats, x: Floats, clusters: Groups) -> None:
        if clusters.sizes.max() > LARGEST_CLUSTER:
            raise InputError(
                f"One sample has {clusters.sizes.max():,} results, and `robust` takes at most "
                f"{LARGEST_CLUSTER:,} from each. Leave it out to count each sample once."
            )
        self._clusters, sd = clusters, np.sqrt(variances)
        self._basis, triangle = np.linalg.qr(x / sd[:, None])
        inverse, projection = np.linalg.inv(triangle), (y / sd) @ self._basis
        residuals = y / sd - self._basis @ projection
        # How much each standardised residual adds to the error of each coefficient.
        self._loadings = self._adjusted_basis(variances) @ inverse.T
        errors = clusters.sum(self._loadings * residuals[:, None])
        if is_perfect(float(((errors @ triangle.T) ** 2).sum()), y / sd):
            raise InputError(
                "The samples agree exactly, so there is no scatter to base a robust error on. "
                "Leave out `robust`."
            )
        self._fit = Coefficients(inverse @ projection, errors.T @ errors, np.ones(x.shape[1]))

    def combine(self, weights: Floats) -> Coefficients:
        """Weighted sums of the coefficients, with a line of weights for each."""
        df = [self._df(self._loadings @ line[:, None]) for line in weights]
        return replace(self._fit.combine(weights), df=np.array(df))

    def test(self, columns: Ints) -> JointTest | None:
        """That these coefficients are zero, or None when there are too few clusters to test it."""
        df1, eta = len(columns), self._df(self._loadings[:, columns])
        df2 = eta - df1 + 1
        if df2 <= 0:
            return None
        f = self._fit.wald(columns) * df2 / (eta * df1)
        return JointTest(f, df1, df2, float(fdtrc(df1, df2, f)))

    def _adjusted_basis(self, variances: Floats) -> Floats:
        """Θ(Θ(I - H)Θ)^-½ times the basis, in each cluster, where Θ holds its variances.

        This makes the covariance unbiased under the working model.
        """
        adjusted = np.empty_like(self._basis)
        batches = (
            rows
            for _, alike in self._clusters.by_size()
            for rows in np.array_split(alike, -(-alike.size // _BATCH_ROWS))
        )
        for rows in batches:
            basis, theta = self._basis[rows], variances[rows][:, :, None]
            shares, axes = np.linalg.eigh(np.eye(rows.shape[1]) - basis @ basis.mT)
            if shares.min() < 1e-6:
                raise InputError(
                    "A coefficient rests on a single sample, so it has no robust error. Leave out "
                    "`robust`, or any moderator that has a value in only one sample."
                )
            # The SVD of a square root keeps digits that squaring unequal variances would lose.
            vectors, values, _ = np.linalg.svd(theta * axes * np.sqrt(shares)[:, None])
            adjusted[rows] = theta * (vectors / values[:, None] @ (vectors.mT @ basis))
        return adjusted

    def _df(self, g: Floats) -> float:
        """The Wishart degrees of freedom of the robust covariance that has these loadings."""
        q, total = g.shape[1], self._clusters.sum
        h = np.stack([total(column[:, None] * self._basis) for column in g.T], axis=1)
        values, vectors = np.linalg.eigh(g.T @ g - np.einsum("isa,ita->st", h, h))
        standardise = vectors / np.sqrt(values)
        g, h = g @ standardise, standardise.T @ h
        # Clusters i and j covary by δᵢⱼ·gᵢ'gᵢ - hᵢ'hⱼ; sums over i and j factor, so this is linear.
        own, shared = total((g**2).sum(axis=1)), (h**2).sum(axis=(1, 2))
        variance = (own * (own - 2 * shared)).sum()
        for s in range(q):
            a, b = total(g[:, [s]] * g), np.einsum("ia,ita->it", h[:, s], h)
            gram = np.tensordot(h[:, s], h, axes=(0, 0))
            variance += (a * (a - 2 * b)).sum() + (gram * (gram + gram.T)).sum()
        return float(q * (q + 1) / variance)
