"""The penalised log-likelihood, with its gradient and Hessian.

θ has shape (C, n+1), intercept first, and X has no column of ones. The Hessian is only ever wanted
for its inverse, so it is handed on as a `root`: a matrix R with RRᵀ = (−H)⁻¹.
"""

import math
import operator
from collections.abc import Sequence
from functools import partial, reduce
from typing import Any, NamedTuple

import numpy as np
from scipy.linalg import lapack

from likelab.models.blocks import blocks, triangle
from likelab.models.cores import share_out
from likelab.models.design import Block, block_of, with_ones
from likelab.models.families import Family, pairs, reported
from likelab.models.inputs import Array

EPS = float(np.finfo(float).eps)
MOST_INFLATION = 1e8  # inverting H loses about this factor of the 10¹⁶ that a float holds
SMALL, BLOCK = 100_000, 500_000  # entries of X; numbers in hand for a block of rows


class Point(NamedTuple):
    theta: Array
    value: float  # L − penalty, up to the family's constant
    gradient: Array  # flat, like the rows of `root`
    root: Array | None = None  # None unless it was asked for and can be trusted
    exact: bool = False  # whether `root` is of the Hessian at this very θ
    variance: float = 0.0  # Σ Var(y), known along with the Hessian
    blur: float = 0.0  # how far rounding errors in the gradient could move a score


class Objective:
    """The penalty is ½‖prior θ‖² for each reported row θ. `careful` is slower but safer."""

    def __init__(self, X: Array, family: Family, prior: Array, careful: bool = False) -> None:
        self.X, self.family, self.prior, self.careful = X, family, prior, careful
        self.pairs = pairs(family)
        size = max(BLOCK // (X.shape[1] + 8 * family.outcomes), 1024)
        size = min(size, max(len(X) // 8, 4096))  # and never a large part of X
        self.blocks = [(rows, block_of(X[rows], X.size < SMALL)) for rows in blocks(len(X), size)]
        if len(prior):
            rows = reported(family)
            self.across_classes, self.across_columns = rows.T @ rows, prior.T @ prior

    def sample(self, every: int) -> "Objective":
        """Nearly the same function, divided by `every`, from a fraction of the rows."""
        rows = slice(every // 2, None, every)
        return Objective(self.X[rows].copy(), self.family.take(rows), self.prior / np.sqrt(every))

    def null_theta(self) -> Array:
        theta = np.zeros((self.family.outcomes - 1, self.X.shape[1] + 1))
        theta[:, 0] = self.family.null_scores()
        return theta

    def penalty(self, theta: Array) -> tuple[float, Array]:
        """The penalty and its gradient."""
        if not len(self.prior):
            return 0.0, np.zeros(theta.shape)
        slope = self.across_classes @ theta @ self.across_columns
        return float(np.vdot(theta, slope)) / 2, slope

    def at(self, theta: Array, hessian: bool = False) -> Point:
        """Everything that Newton's method needs at θ, from one pass over the rows."""
        shares = share_out(partial(self._sums, theta, hessian), self.blocks)
        value, gradient, *grams = reduce(_added, shares)
        if len(self.prior):
            penalty, slope = self.penalty(theta)
            value, gradient = value - penalty, gradient - slope
        if not hessian or not math.isfinite(value):
            return Point(theta, value, gradient.ravel())
        root, blur = _root(self._curvature(grams)), 0.0
        if root is None and self.careful:
            root, blur = self._root_by_qr(theta)
        return Point(theta, value, gradient.ravel(), root, True, sum(g[0, 0] for g in grams), blur)

    def largest_move(self, theta: Array, step: Array, unit: float = 50) -> float:
        """The most that a step changes a score. For scores beyond `unit`, it counts in proportion.

        Unlike the length of the step, this does not depend on the scales of the columns.
        """

        def largest_in(share: Sequence[tuple[slice, Block]]) -> float:
            largest = 0.0
            for _, X in share:
                move = np.abs(X.scores(step))
                if not move.max() <= largest:
                    move /= np.maximum(np.abs(X.scores(theta)) / unit, 1)
                    largest = np.maximum(largest, move.max())
            return largest

        return reduce(np.maximum, share_out(largest_in, self.blocks))

    def _sums(self, theta: Array, hessian: bool, share: Sequence[tuple[slice, Block]]) -> list[Any]:
        """Over some blocks of rows: L, Xᵀ(y − h), and for the Hessian each XᵀWX."""
        sums: list[Any] = []
        for rows, X in share:
            L, residual, variances = self.family.terms(X.scores(theta), rows)
            terms = [L, X.pull(residual), *map(X.gram, variances if hessian else ())]
            sums = _added(sums, terms) if sums else terms
        return sums

    def _curvature(self, grams: list[Array]) -> Array:
        """−H. The XᵀWX of outcomes a and b resists any change in θ_a − θ_b."""
        if len(grams) == 1:
            penalized = len(self.prior) > 0
            return grams[0] + self.across_classes * self.across_columns if penalized else grams[0]
        C, width = self.family.outcomes - 1, len(grams[0])
        H = np.zeros((C, width, C, width))
        if len(self.prior):
            np.multiply(self.across_classes[:, None, :, None], self.across_columns[:, None], out=H)
        for (a, b), gram in zip(self.pairs, grams):
            H[b - 1, :, b - 1] += gram
            if a > 0:  # outcome 0 has no weights of its own
                H[a - 1, :, a - 1] += gram
                H[a - 1, :, b - 1] -= gram
                H[b - 1, :, a - 1] -= gram
        return H.reshape(C * width, -1)

    def _root_by_qr(self, theta: Array) -> tuple[Array | None, float]:
        """The root without forming H: slower, but good for twice as many digits. Also the blur."""
        pieces: list[list[Array]] = [[] for _ in self.pairs]
        noise = np.zeros_like(theta)
        for rows, _ in self.blocks:
            X = with_ones(self.X[rows])
            _, residual, variances = self.family.terms(theta @ X.T, rows)
            noise += residual**2 @ X**2
            for piece, variance in zip(pieces, variances):
                piece.append(triangle([X * np.sqrt(variance)[:, None]]))
        unit = np.eye(self.family.outcomes)[:, 1:]
        stack = [np.kron(unit[b] - unit[a], triangle(p)) for (a, b), p in zip(self.pairs, pieces)]
        R = triangle([np.vstack([*stack, np.kron(reported(self.family), self.prior)])])
        if not (np.isfinite(R).all() and R.diagonal().all()):
            return None, 0.0
        root = lapack.dtrtri(R)[0]
        drift = np.abs(root) @ (np.abs(root).T @ (EPS * np.sqrt(noise).ravel()))
        return root, self.largest_move(theta, drift.reshape(theta.shape))


def _added(these: list[Any], those: list[Any]) -> list[Any]:
    return list(map(operator.iadd, these, those))


def _root(H: Array) -> Array | None:
    """R with RRᵀ = H⁻¹, or None if too few of its digits would be right."""
    # LAPACK's own routines: on a small H, NumPy's checks would take five times as long as the work.
    triangular, failed = lapack.dpotrf(H.T)  # Cholesky's U, with UᵀU = H
    if failed:
        return None
    root = lapack.dtrtri(triangular, overwrite_c=True)[0]
    # Σ Hⱼⱼ (H⁻¹)ⱼⱼ: how much the other columns inflate each weight's variance. It has no units.
    return root if H.diagonal().dot(np.vecdot(root, root)) < MOST_INFLATION else None
