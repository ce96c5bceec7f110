"""The three products with X that a regression needs, for a block of its rows.

A small X is copied and given its column of ones, as in the lessons. Copying a large X would take
as long as fitting it, so there the ones are left implied.
`dot` is `@`, but it is quicker to call, and lets other threads run even if its result is small.
"""

from dataclasses import dataclass

import numpy as np

from likelab.models.inputs import Array


@dataclass(frozen=True)
class WithOnes:
    X: Array  # (rows, n+1)

    def scores(self, theta: Array) -> Array:
        return theta.dot(self.X.T)

    def pull(self, residual: Array) -> Array:
        """Xᵀ(y − h)."""
        return residual.dot(self.X)

    def gram(self, variance: Array) -> Array:
        """XᵀWX, written as BᵀB: NumPy sees the symmetry and does half the work."""
        B = self.X * np.sqrt(variance)[:, None]
        return B.T.dot(B)


@dataclass(frozen=True)
class ImpliedOnes:
    X: Array  # (rows, n)

    def scores(self, theta: Array) -> Array:
        return theta[:, 1:] @ self.X.T + theta[:, :1]

    def pull(self, residual: Array) -> Array:
        return np.concatenate([residual.sum(axis=1, keepdims=True), residual.dot(self.X)], axis=1)

    def gram(self, variance: Array) -> Array:
        gram = np.empty((self.X.shape[1] + 1,) * 2)
        gram[0] = gram[:, 0] = self.pull(variance[None])[0]
        gram[1:, 1:] = WithOnes(self.X).gram(variance)
        return gram


Block = WithOnes | ImpliedOnes


def with_ones(X: Array) -> Array:
    """Stored column by column, which makes weighting the rows quick."""
    padded = np.empty((len(X), X.shape[1] + 1), order="F")
    padded[:, 0], padded[:, 1:] = 1, X
    return padded


def block_of(X: Array, small: bool) -> Block:
    return WithOnes(with_ones(X)) if small else ImpliedOnes(X)
