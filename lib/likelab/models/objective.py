"""The penalised log-likelihood, with its gradient and Hessian.

θ has shape (C, n+1), intercept first. X has no column of ones, so that it need not be copied.
The Hessian is always wanted for its inverse, so it is handed on as a `root`: RRᵀ = (−H)⁻¹.
"""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from likelab.models.blocks import blocks, triangle
from likelab.models.families import Family, pairs, reported
from likelab.models.inputs import Array

EPS = float(np.finfo(float).eps)
MOST_INFLATION = 1e8  # inverting H loses about this factor of the 10¹⁶ that a float holds


@dataclass(frozen=True)
class Point:
    theta: Array
    value: float  # L − penalty, up to the family's constant
    gradient: Array  # flat, like the rows of `root`
    root: Array | None = None  # None unless it was asked for and can be trusted
    variance: float = 0.0  # Σ Var(y), known along with the Hessian
    exact: bool = False  # whether `root` is of the Hessian at this very θ
    blur: float = 0.0  # how far rounding errors in the gradient could move a score


@dataclass(frozen=True)
class Objective:
    X: Array
    family: Family
    prior: Array  # the penalty is ½‖prior θ‖², for each reported row θ
    careful: bool = False  # whether to turn to QR when the Hessian is ill-conditioned

    def sample(self, every: int) -> "Objective":
        """Nearly the same function, divided by `every`, from a fraction of the rows."""
        rows = slice(every // 2, None, every)
        X, prior = np.array(self.X[rows], order="F"), self.prior / np.sqrt(every)
        return replace(self, X=X, family=self.family.take(rows), prior=prior, careful=False)

    def null_theta(self) -> Array:
        theta = np.zeros((self.family.outcomes - 1, self.X.shape[1] + 1))
        theta[:, 0] = self.family.null_scores()
        return theta

    def scores(self, theta: Array, rows: slice) -> Array:
        return theta[:, 1:] @ self.X[rows].T + theta[:, :1]

    def penalty(self, theta: Array) -> tuple[float, Array]:
        """The penalty and its gradient."""
        if not len(self.prior):
            return 0.0, np.zeros_like(theta)
        across_classes, across_columns = self._precisions
        slope = across_classes @ theta @ across_columns
        return float(np.vdot(theta, slope)) / 2, slope

    def at(self, theta: Array, hessian: bool = False) -> Point:
        """Everything that Newton's method needs at θ, from one pass over the rows."""
        penalty, slope = self.penalty(theta)
        value, gradient, width = -penalty, -slope, theta.shape[1]
        grams = np.zeros((len(self._pairs) * hessian, width, width))
        for rows in self._blocks:
            L, residual, variances = self.family.terms(self.scores(theta, rows), rows)
            value += L
            gradient[:, 0] += residual.sum(axis=1)
            gradient[:, 1:] += residual @ self.X[rows]  # Xᵀ(y − h)
            for gram, variance in zip(grams, variances):
                B = self._weighted(rows, variance)
                gram += B.T @ B  # XᵀWX; NumPy sees the symmetry, and does half the work
        if not hessian or not np.isfinite(value):
            return Point(theta, value, gradient.ravel())
        root, blur = _root(self._curvature(grams)), 0.0
        if root is None and self.careful:
            root, blur = self._root_by_qr(theta)
        return Point(theta, value, gradient.ravel(), root, grams[:, 0, 0].sum(), True, blur)

    def largest_move(self, theta: Array, step: Array) -> float:
        """The most that a step changes any score: a measure that has no units."""
        largest = 0.0
        for rows in self._blocks:
            move = np.abs(self.scores(step, rows))
            if move.max() > largest:
                move /= 1 + np.abs(self.scores(theta, rows))  # a huge score has fewer decimals
                largest = max(largest, move.max())
        return largest

    @cached_property
    def _blocks(self) -> list[slice]:
        return blocks(len(self.X))

    @cached_property
    def _pairs(self) -> list[tuple[int, int]]:
        return pairs(self.family)

    @cached_property
    def _precisions(self) -> tuple[Array, Array]:
        rows = reported(self.family)
        return rows.T @ rows, self.prior.T @ self.prior

    def _weighted(self, rows: slice, variance: Array) -> Array:
        """√W X, with the column of ones."""
        X = self.X[rows]
        B = np.empty_like(X, shape=(len(X), X.shape[1] + 1))
        B[:, 0] = scale = np.sqrt(variance)
        np.multiply(X, scale[:, None], out=B[:, 1:])
        return B

    def _curvature(self, grams: Array) -> Array:
        """−H. The XᵀWX of outcomes a and b resists any change in θ_a − θ_b."""
        K, width = self.family.outcomes, grams.shape[1]
        if K == 2:
            H = grams[0][None, :, None, :].copy()
        else:
            H = np.zeros((K - 1, width, K - 1, width))
            for (a, b), gram in zip(self._pairs, grams):
                H[b - 1, :, b - 1] += gram
                if a > 0:  # outcome 0 has no weights of its own
                    H[a - 1, :, a - 1] += gram
                    H[a - 1, :, b - 1] = H[b - 1, :, a - 1] = -gram
        if len(self.prior):
            across_classes, across_columns = self._precisions
            for band, row in zip(H, across_classes):
                band += row[:, None] * across_columns[:, None, :]
        return H.reshape((K - 1) * width, -1)

    def _root_by_qr(self, theta: Array) -> tuple[Array | None, float]:
        """The root without forming H: slower, but good for twice as many digits. Also the blur."""
        pieces: list[list[Array]] = [[] for _ in self._pairs]
        noise = np.zeros_like(theta)
        for rows in self._blocks:
            _, residual, variances = self.family.terms(self.scores(theta, rows), rows)
            noise += residual**2 @ self._weighted(rows, np.ones(residual.shape[1])) ** 2
            for piece, variance in zip(pieces, variances):
                piece.append(triangle([self._weighted(rows, variance)]))
        unit = np.eye(self.family.outcomes)[:, 1:]
        stack = [np.kron(unit[b] - unit[a], triangle(p)) for (a, b), p in zip(self._pairs, pieces)]
        R = triangle([np.vstack([*stack, np.kron(reported(self.family), self.prior)])])
        if not (np.isfinite(R).all() and R.diagonal().all()):
            return None, 0.0
        root = np.linalg.inv(R)
        drift = np.abs(root) @ (np.abs(root).T @ (EPS * np.sqrt(noise).ravel()))
        return root, self.largest_move(theta, drift.reshape(theta.shape))


def _root(H: Array) -> Array | None:
    """R with RRᵀ = H⁻¹, or None if too few of its digits would be right."""
    try:
        root = np.linalg.inv(np.linalg.cholesky(H).T)
    except np.linalg.LinAlgError:
        return None
    # How much the other columns inflate the variance of each weight. Units have no effect on it.
    inflation = (root * root).sum(axis=1) * H.diagonal()
    return root if inflation.max() < MOST_INFLATION else None
