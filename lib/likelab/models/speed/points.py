"""A mixture's points: how they are laid out, cut into blocks, and multiplied."""

import numpy as np

from likelab.models.guards.inputs import Array
from likelab.models.speed.blocks import FLOOR, MOST, block_size, blocks


def transposed(values: Array) -> Array:
    """A copy with the points along its last axis. Narrow numbers stay narrow, to save memory."""
    return np.array(values.T, dtype=float if values.itemsize == 8 else None, order="C")


def in_blocks(X: Array, k: int) -> list[Array]:
    """Each block costs many calls to NumPy, so a small X has few of them."""
    n, m = X.shape
    per_point, entries = k * (2 * n + 3), X.nbytes // 8
    if m * per_point <= MOST:
        return [X]
    size = max(block_size(entries, per_point), (FLOOR - entries) // 2 // per_point, 64)
    return [X[:, points] for points in blocks(m, size)]


def outer_sums(D: Array) -> Array:
    """`D @ D.mT`. In a few dimensions, a dot product for each entry is quicker."""
    k, n, m = D.shape
    if n >= 8:
        return D @ D.mT
    if n < 5 or m < 2000:
        return np.vecdot(D[:, :, None], D[:, None])
    sums = np.empty((k, n, n))
    for j in range(n):  # they are symmetric, so half of them will do
        sums[:, j, j:] = sums[:, j:, j] = np.vecdot(D[:, j, None], D[:, j:])
    return sums
