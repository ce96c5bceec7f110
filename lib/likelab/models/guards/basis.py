"""Replace the columns of X by combinations of them that floating point finds easy."""

import math
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from scipy.linalg import qr

from likelab.models.families import Family
from likelab.models.guards.columns import Dependence, find_dependence, refuse_collinear
from likelab.models.guards.inputs import EPS, Array, Table
from likelab.models.guards.matrices import lengths, triangle
from likelab.models.hessian import inverse_root
from likelab.models.speed.blocks import block_size, blocks
from likelab.models.speed.cores import add_up, each


@dataclass(frozen=True)
class Basis:
    """Weights t on the columns Z give the same scores as weights θ = T t on X."""

    Z: Array
    P: Array  # as in Penalty
    T: Array | None = None  # None if Z is X
    unseen: Array | float = 0.0  # the spread of θ in the directions that no score depends on
    careful: bool = False  # whether this is the last resort

    def restore(self, t: Array) -> Array:
        return t if self.T is None else t @ self.T.T

    def standard_errors(self, root: Array, rows: Array) -> Array:
        """The covariance of θ is (−H)⁻¹ = RRᵀ, so each standard error is the length of a row of R.

        `rows` turns the fitted rows of θ into those that are wanted, and does the same to R.
        """
        by_class = root.T.reshape(len(root), rows.shape[1], -1)
        roots = ((row @ by_class).T for row in rows)  # one at a time, as they can be large
        if self.T is None:
            return np.array([lengths(R) for R in roots])
        share = 1 - 1 / len(rows) if len(rows) > 1 else 1  # weights that sum to 0 vary less
        parts = [self.T[some] for some in blocks(len(self.T), 256)]

        def seen(R: Array) -> Array:
            return np.concatenate(each(lambda part: lengths(part @ R), parts))

        return np.hypot([seen(R) for R in roots], np.sqrt(share) * self.unseen)


def bases(table: Table, family: Family, l2: float) -> Iterator[Basis]:
    """The columns to try, in turn. X itself nearly always serves."""
    X = table.values
    m, n = X.shape
    if n < m or (l2 and (family.outcomes - 1) * n < 200):
        yield Basis(X, _on_coef(n, l2))
    elif l2 and (smaller := _row_basis(X, l2)):
        yield smaller
    # With a penalty there is always an answer, so the numbers are taken exactly as given.
    found = find_dependence(X, EPS if l2 else table.eps)
    if not l2:
        refuse_collinear(table, found, ", or add a penalty (such as l2=1)")
    yield _orthogonal_basis(X, found, l2)


def _on_coef(n: int, l2: float) -> Array:
    """P for the penalty l2 · Σ coef²."""
    return np.array([0] + [math.sqrt(2 * l2)] * n)


def _row_basis(X: Array, l2: float) -> Basis | None:
    """For more columns than rows. None if the rows are too nearly combinations of each other.

    A part of coef at right angles to every centred row would add to the penalty and change no
    score. So coef = Qt, where the m − 1 columns of Q are at right angles and span those rows.
    """
    m, n = X.shape
    centre, rest, T = X.mean(axis=0, dtype=float), np.empty(n), np.zeros((n + 1, m))
    Q, pieces = T[1:, 1:], blocks(n, block_size(X.size, 2 * m))

    def centre_into_T(columns: slice) -> list[Array]:
        D = np.subtract(X[:, columns].T, centre[columns, None], out=T[1:][columns])
        rest[columns] = D.mean(axis=1)  # what rounding left of a large offset
        D -= rest[columns, None]
        return [D.T @ D]

    (products,) = add_up(centre_into_T, pieces)
    root = inverse_root(products[1:, 1:].copy()) if m > 1 else None  # row 0 is minus their sum
    if root is None:
        return None

    each(lambda columns: np.matmul(Q[columns], root, out=Q[columns]), pieces)
    centre += rest
    T[:, 0] = 0
    T[0, 0], T[0, 1:] = 1, -centre @ Q
    unseen = _unseen(Q, centre, tied=np.arange(n)) / np.sqrt(2 * l2)
    return Basis(products[:, 1:] @ root, _on_coef(m - 1, l2), T, unseen)


def _orthogonal_basis(X: Array, found: Dependence, l2: float) -> Basis:
    """Columns at right angles to each other, none of them redundant.

    The angles are those of the rows as Scaling.balance weights them, with the penalty's beneath.
    """
    T, unseen = _share_out(found, l2)
    P = triangle([np.sqrt(2 * l2) * T[1:]]) if l2 else T[:0]
    W = np.linalg.inv(triangle([np.vstack([found.R, P])]))
    W /= W[0, 0]  # keeps the first column a column of ones
    Z = np.empty((len(X), len(found.kept)), order="F")
    for rows in blocks(len(X), max(block_size(X.size, 4 * X.shape[1] + 4), 256)):
        Z[rows] = found.scaling.standardize(X[rows])[:, np.r_[0, found.kept + 1]] @ W[:, 1:]
    return Basis(Z, P @ W, T @ W, unseen, careful=True)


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
    seen = np.vecdot(Q, Q)  # the diagonal of the projection P = QQᵀ
    free[tied] = np.sqrt(np.abs(1 - seen[tied]))
    for j in tied[seen[tied] > 0.999]:  # 1 − Pⱼⱼ has cancelled; P² = P gives it another way
        free[j] = lengths(np.delete(Q @ Q[j], j)) / np.sqrt(seen[j])
    return np.r_[lengths(shift - Q @ (shift @ Q)), free]
