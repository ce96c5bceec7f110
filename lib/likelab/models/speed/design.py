"""The three products with X that a regression needs, for a block of its rows.

A small X is copied and given its column of ones, as in the lessons. Copying a large X would take
as long as fitting it, so there the ones are left implied.
`dot` is `@`, but it is quicker to call, and lets other threads run even if its result is small.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from likelab.models.families import Family
from likelab.models.guards.inputs import Array
from likelab.models.speed.blocks import block_size, blocks

SMALL = 120_000  # entries of an X that is worth copying


@dataclass(frozen=True)
class WithOnes:
    X: Array  # (rows, n+1)

    def scores(self, theta: Array) -> Array:
        return theta.dot(self.X.T)

    def transpose_times(self, weights: Array) -> Array:
        """Xᵀw for each row w of the weights."""
        return weights.dot(self.X)

    def gram(self, w: Array) -> Array:
        """XᵀWX."""
        if self.X.shape[1] <= 12:
            return (self.X.T * w).dot(self.X)
        B = self.X * np.sqrt(w)[:, None]  # in BᵀB, NumPy sees the symmetry and does half the work
        return B.T.dot(B)

    def whole(self) -> Array:
        return self.X


@dataclass(frozen=True)
class ImpliedOnes:
    X: Array  # (rows, n)

    def scores(self, theta: Array) -> Array:
        return theta[:, 1:] @ self.X.T + theta[:, :1]

    def transpose_times(self, weights: Array) -> Array:
        return np.concatenate([weights.sum(axis=1, keepdims=True), weights.dot(self.X)], axis=1)

    def gram(self, w: Array) -> Array:
        if self.X.shape[1] > 200:  # a second array as large as the gram would cost more than a copy
            B = self.whole()
            B *= np.sqrt(w)[:, None]
            return B.T.dot(B)
        gram = np.empty((self.X.shape[1] + 1,) * 2)
        gram[0] = gram[:, 0] = self.transpose_times(w[None])[0]
        gram[1:, 1:] = WithOnes(self.X).gram(w)
        return gram

    def whole(self) -> Array:
        return with_ones(self.X)


class Block(NamedTuple):
    """Some of the examples."""

    stored: WithOnes | Array
    family: Family

    def design(self) -> WithOnes | ImpliedOnes:
        if isinstance(self.stored, WithOnes):
            return self.stored
        return ImpliedOnes(np.asarray(self.stored, dtype=float))


def split(X: Array, family: Family) -> list[Block]:
    return [
        Block(WithOnes(with_ones(X[rows])) if X.size < SMALL else X[rows], family.take(rows))
        for rows in row_blocks(X, family)
    ]


def row_blocks(X: Array, family: Family) -> list[slice]:
    m, n = X.shape
    return blocks(m, max(block_size(X.size, n + 4 * family.outcomes), min(2 * n, 1024, -(-m // 2))))


def with_ones(X: Array) -> Array:
    """Stored column by column, which makes weighting the rows quick."""
    padded = np.empty((len(X), X.shape[1] + 1), order="F")
    padded[:, 0], padded[:, 1:] = 1, X
    return padded
