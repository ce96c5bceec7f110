"""Replace the columns of X by combinations of them that floating point finds easy."""

from dataclasses import dataclass

import numpy as np
from scipy.linalg import qr

from likelab.models.blocks import blocks, lengths, triangle
from likelab.models.columns import Dependence
from likelab.models.inputs import Array


@dataclass(frozen=True)
class Basis:
    """Weights t on the columns Z give the same scores as weights θ = T t on X."""

    Z: Array
    prior: Array  # as in Objective
    T: Array | None = None  # None if Z is X
    unseen: Array | float = 0.0  # the spread of θ in the directions that no score depends on

    def restore(self, t: Array) -> Array:
        return t if self.T is None else t @ self.T.T


def plain_basis(X: Array, l2: float) -> Basis:
    """X itself, which nearly always serves: Newton's steps do not depend on the basis."""
    n = X.shape[1]
    return Basis(X, np.sqrt(2 * l2) * np.eye(n if l2 else 0, n + 1, k=1))


def orthogonal_basis(X: Array, found: Dependence, l2: float) -> Basis:
    """Centred columns of equal length at right angles to each other, none of them redundant."""
    T, unseen = _share_out(found, l2)
    prior = triangle([np.sqrt(2 * l2) * T[1:]]) if l2 else T[:0]
    W = np.linalg.inv(triangle([np.vstack([found.R, prior])]))
    W /= W[0, 0]  # keeps the first column a column of ones
    Z = np.empty((len(X), len(found.kept)), order="F")
    for rows in blocks(len(X)):
        Z[rows] = found.scaling.standardize(X[rows])[:, np.r_[0, found.kept + 1]] @ W[:, 1:]
    return Basis(Z, prior @ W, T @ W, unseen)


def _share_out(found: Dependence, l2: float) -> tuple[Array, Array | float]:
    """The matrix from weights on the standardised kept columns to θ, and θ's unseen spread.

    With redundant columns many θ give the same scores. The penalty picks the shortest.
    """
    centre, spread = found.scaling.centre, found.scaling.spread
    n, rank = len(centre), len(found.kept)
    # In its own units, X = [1, standardised kept columns] @ [base, makeup]ᵀ.
    base, makeup = centre.copy(), np.zeros((n, rank))
    base[found.redundant] += found.recipe[0] * spread[found.redundant]
    makeup[found.kept, np.arange(rank)] = spread[found.kept]
    makeup[found.redundant] = found.recipe[1:].T * spread[found.redundant, None]

    T = np.zeros((n + 1, rank + 1))
    unseen: Array | float = 0.0
    if rank == n:
        T[1:, 1:] = np.diag(1 / spread)
    else:
        # With long rows first and pivoting, QR is accurate whatever the units of the columns.
        rows = np.argsort(-lengths(makeup))
        Q, R, order = qr(makeup[rows], mode="economic", pivoting=True, overwrite_a=True)
        Q = Q[np.argsort(rows)]
        T[1:, 1 + order] = Q @ np.linalg.inv(R).T
        unseen = _unseen(Q, base, tied=np.r_[found.redundant, found.kept[found.recipe[1:].any(1)]])
        unseen /= np.sqrt(2 * l2)
    T[0, 0], T[0, 1:] = 1, -base @ T[1:, 1:]
    return T, unseen


def _unseen(Q: Array, base: Array, tied: Array) -> Array:
    """How far each weight changes, at most, in a unit move of coef at right angles to Q."""
    free, shift = np.zeros(len(base)), np.zeros(len(base))
    shift[tied] = base[tied]
    seen = lengths(Q) ** 2  # the diagonal of the projection P = QQᵀ
    free[tied] = np.sqrt(np.abs(1 - seen[tied]))
    for j in tied[seen[tied] > 0.999]:  # 1 − Pⱼⱼ has cancelled; P² = P gives it another way
        free[j] = lengths(np.delete(Q @ Q[j], j)) / np.sqrt(seen[j])
    return np.r_[lengths(shift - Q @ (shift @ Q)), free]
