"""A mixture of Gaussians: its density, and one step of EM.

Points lie along the last axis, so X is (n, m) here and responsibilities Q are (k, m). NumPy is
quickest along the last axis, and that is the long one.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from likelab.models.blocks import blocks
from likelab.models.cores import share_out
from likelab.models.em import Parameters
from likelab.models.families import softmax
from likelab.models.inputs import Array, read_like

SQRT_2_PI = math.sqrt(2 * math.pi)
THINNEST = 3e-7  # of width to length: a covariance holds their squares, to 16 digits at best


@dataclass(frozen=True, eq=False)
class Mixture:
    """p(x) = Σₖ πₖ N(x; μₖ, Σₖ)."""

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
        X = np.ascontiguousarray(read_like(X, self.columns).T)
        shape = whitening(self.weights, np.linalg.cholesky(self.covariances))
        joint = np.empty((len(self.weights), X.shape[1]))
        for points in point_blocks(X, len(joint)):
            joint[:, points] = log_joint(X[:, points], self.means, *shape)
        return joint


def point_blocks(X: Array, k: int) -> list[slice]:
    n, m = X.shape
    return blocks(m, max(min(3000, 2**19 // (k * n)), 2**16 // (k * n), 64))


def whitening(weights: Array, cholesky: Array) -> tuple[Array, Array]:
    """For each component, the matrix that makes it a standard normal, and log π N at its mean."""
    half_log_det = np.log(SQRT_2_PI * cholesky.diagonal(axis1=1, axis2=2)).sum(axis=1)
    return np.linalg.inv(cholesky), np.log(weights) - half_log_det


def log_joint(X: Array, means: Array, whiten: Array, peak: Array) -> Array:
    """log p(x, z), (k, m). Subtracting μ comes first: xᵀAx − 2μᵀAx + μᵀAμ would cancel."""
    z = whiten @ (X - means[:, :, None])
    joint = np.einsum("knm,knm->km", z, z)
    joint *= -0.5
    joint += peak[:, None]
    return joint


def moments(X: Array, Q: Array) -> Parameters:
    """Each component's share of these points, their weighted mean, and their scatter about it."""
    count = Q.sum(axis=1) + 1e-300  # a component may have no share in this block
    means = Q.dot(X.T) / count[:, None]
    away = X - means[:, :, None]
    away *= np.sqrt(Q)[:, None, :]
    return count, means, away @ away.mT


def m_step(parts: list[Parameters]) -> Parameters:
    """Weights, means and covariances from the moments of blocks of points."""
    count, means, scatter = pool(parts)
    return count / count.sum(), means, scatter / count[:, None, None]


def pool(parts: list[Parameters]) -> Parameters:
    """The moments of several blocks together: scatter within blocks, plus scatter between them."""
    if len(parts) == 1:
        return parts[0]
    counts, centres, scatters = (np.stack(column, axis=-1) for column in zip(*parts))
    count = counts.sum(axis=-1)
    means = (centres * counts[:, None]).sum(axis=-1) / count[:, None]
    away = centres - means[:, :, None]
    away *= np.sqrt(counts)[:, None, :]
    return count, means, scatters.sum(axis=-1) + away @ away.mT


def em_step(
    pieces: list[Array], rounding: tuple[Array, Array], parameters: Parameters
) -> tuple[float, Parameters] | None:
    """L at these parameters, and the next ones, from blocks of points. None after a collapse.

    A component has collapsed if in some direction it is no wider than the columns' `rounding`
    errors, absolute and relative. A floor on the variance would hide that, and depend on units.
    """
    weights, means, covariances = parameters
    try:
        cholesky = np.linalg.cholesky(covariances)
    except np.linalg.LinAlgError:
        return None
    width = cholesky.diagonal(axis1=1, axis2=2)  # of each column, given the columns before it
    spread = np.sqrt(covariances.diagonal(axis1=1, axis2=2))
    if not (width > rounding[0] + rounding[1] * np.abs(means) + THINNEST * spread).all():
        return None

    shape = whitening(weights, cholesky)

    def e_step(share: Sequence[Array]) -> tuple[float, Parameters]:
        L, parts = 0.0, []
        for X in share:
            Q, log_density = softmax(log_joint(X, means, *shape))
            L += float(log_density.sum())
            parts.append(moments(X, Q))
            if len(parts) == 32:
                parts = [pool(parts)]
        return L, pool(parts)

    terms, parts = zip(*share_out(e_step, pieces))
    return (sum(terms), m_step(list(parts))) if math.isfinite(sum(terms)) else None
