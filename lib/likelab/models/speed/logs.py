"""A logarithm costs ten times as much as a product, and log p + log q = log pq."""

import numpy as np

from likelab.models.guards.inputs import Array

BUNDLE = 1000  # 2¹⁰⁰⁰ still fits in a float


def sum_log1p(u: Array) -> float:
    """Σ log(1 + u), for numbers from 0 to 1."""
    if len(u) >= BUNDLE:
        total = np.log(np.multiply.reduceat(1 + u, np.arange(0, len(u), BUNDLE))).sum()
        if total > 1e-3 * len(u):  # otherwise 1 + u has rounded too much of u away
            return total
    return np.log1p(u).sum()


class WeightedLogs:
    """Σ N log P for fixed counts N, with one logarithm for every eight cells of equal count."""

    def __init__(self, N: Array) -> None:
        # Sorting by count puts equal counts together. Bytes sort in linear time.
        key = np.minimum(np.ceil(N, dtype=float), 255).astype(np.uint8).ravel()
        cells = np.argsort(key, kind="stable")[key.size - np.count_nonzero(key) :]
        if N.size > 2**15:  # shorter places save memory, but are a little slower to use
            cells = cells.astype(np.min_scalar_type(N.size))
        spare = len(cells) % 8
        eights = cells[spare:].reshape(-1, 8).T
        counts = N.take(eights)
        alike = (counts == counts[0]).all(axis=0)
        self.eights = eights.compress(alike, axis=1)
        self.singles = np.concatenate([cells[:spare], eights[:, ~alike].ravel()])
        self.counts = np.concatenate([counts[0, alike], N.take(self.singles)], dtype=float)

    def __call__(self, P: Array) -> float:
        eights = P.take(self.eights)
        products = np.concatenate([eights.prod(axis=0), P.take(self.singles)])
        logs = np.log(products)
        if logs.min(initial=0) < -700:  # a product is too small for a float
            logs[: eights.shape[1]] = np.log(eights).sum(axis=0)
        return self.counts.dot(logs)
