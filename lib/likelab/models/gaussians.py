"""A mixture of Gaussians: its density, its E-step and its M-step (lesson 10).

X is (n, m) and the responsibilities Q are (k, m): the lesson's, transposed. NumPy is quickest along
the last axis, so the points go there.

A large X is taken a block at a time, so Q is never held whole. Instead the sums in the lesson's
`m_step` are made for each block by `tally`, joined by `merged`, and finished by `m_step`.
"""

import math
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from scipy.linalg import lapack

from likelab.models.em import Parameters
from likelab.models.families import softmax
from likelab.models.guards.inputs import Array, read_like
from likelab.models.speed.points import in_blocks, outer_sums, transposed

SQRT_2_PI = math.sqrt(2 * math.pi)


@dataclass(frozen=True, eq=False)
class Mixture:
    """p(x) = Σ_z π_z N(x; μ_z, Σ_z), with k components z."""

    weights: Array  # π, (k,)
    means: Array  # (k, n)
    covariances: Array  # (k, n, n)
    log_likelihood: float  # of the data that it was fitted to
    columns: tuple[str, ...]

    def predict(self, X: Any) -> Array:
        """The likeliest component of each row, 0 to k − 1."""
        return self._log_joint(X).argmax(axis=0)

    def predict_proba(self, X: Any) -> Array:
        """The responsibilities P(z | x), (m, k)."""
        return softmax(self._log_joint(X))[0].T

    def log_density(self, X: Any) -> Array:
        """log p(x) for each row."""
        return softmax(self._log_joint(X))[1]

    def _log_joint(self, X: Any) -> Array:
        X = transposed(read_like(X, self.columns))
        bells = bells_of(self.weights, self.means, self.covariances)
        return np.hstack([log_joint(x, bells) for x in in_blocks(X, len(self.weights))])


class Bells(NamedTuple):
    """The components, in the form in which their densities are quickest to compute."""

    means: Array  # (k, n, 1)
    whiten: Array  # (k, n, n): turns x − μ into a standard normal
    peak: Array  # (k, 1): log π N(μ; μ, Σ)


def bells_of(weights: Array, means: Array, covariances: Array) -> Bells:
    """A covariance with no width in some direction gets a bell of NaN."""
    whiten = np.empty_like(covariances)
    for z, covariance in enumerate(covariances):
        A, failed = lapack.dpotrf(covariance, lower=True)  # Cholesky: a triangle with AAᵀ = Σ
        whiten[z] = np.nan if failed else lapack.dtrtri(A, lower=True)[0]  # A⁻¹
    # The product of A⁻¹'s diagonal is 1 / √det Σ.
    log_height = np.log(whiten.diagonal(axis1=1, axis2=2) / SQRT_2_PI).sum(axis=1)
    return Bells(means[:, :, None], whiten, (np.log(weights) + log_height)[:, None])


def log_joint(X: Array, bells: Bells) -> Array:
    """log p(x, z), (k, m)."""
    k, (n, m) = len(bells.means), X.shape
    D, Z = np.empty((2, k, n, m))  # making both at once is quicker
    np.subtract(X, bells.means, out=D)  # D = x − μ comes first, or far from 0 digits would cancel
    np.matmul(bells.whiten, D, out=Z)  # Z = A⁻¹D, so that ZᵀZ = (x − μ)ᵀ Σ⁻¹ (x − μ)
    halves = np.full(n, 0.5)
    return bells.peak - halves @ np.square(Z, out=Z)  # (Z**2).sum(axis=1) / 2, but quicker


class Tally(NamedTuple):
    """All that the M-step needs to know about some points."""

    N: Array  # each component's expected number of them
    means: Array
    scatter: Array  # Σ Q (x − μ)(x − μ)ᵀ
    L: float = 0.0


def e_step_and_tally(bells: Bells, X: Array) -> Tally:
    X = X.astype(float, copy=False)
    Q, log_density = softmax(log_joint(X, bells))  # the lesson's `e_step` and `log_sum_exp`
    return tally(X, Q, float(log_density.sum()))


def tally(X: Array, Q: Array, L: float = 0.0) -> Tally:
    N = Q.sum(axis=1, initial=1e-300)  # a component may have no share in these points
    means = np.vecdot(Q[:, None], X) / N[:, None]
    D = X - means[:, :, None]
    D *= np.sqrt(Q)[:, None, :]  # so that D Dᵀ has one whole Q in it
    return Tally(N, means, outer_sums(D), L)


def merged(a: Tally, b: Tally) -> Tally:
    """The tally of two blocks of points: the scatter within them, plus the scatter between them."""
    N = a.N + b.N
    means = (a.N / N)[:, None] * a.means + (b.N / N)[:, None] * b.means
    gap = (a.means - b.means) * np.sqrt(a.N / N * b.N)[:, None]
    return Tally(N, means, a.scatter + b.scatter + gap[:, :, None] * gap[:, None, :], a.L + b.L)


def m_step(points: Tally, m: float) -> Parameters:
    """Weights, means and covariances, from the tally of all m points."""
    return points.N / m, points.means, points.scatter / points.N[:, None, None]
