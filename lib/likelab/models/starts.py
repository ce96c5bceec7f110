"""Where EM starts for a Gaussian mixture. X is (n, m), as in gaussians.py."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from likelab.models.em import Parameters
from likelab.models.errors import FitError
from likelab.models.gaussians import Mixture, m_step, merged, tally
from likelab.models.guards.inputs import Array
from likelab.models.speed.cores import add_up, combine
from likelab.models.speed.points import in_blocks

K_MEANS_STEPS = 4


def clustered_starts(
    X: Array, k: int, count: int, rng: np.random.Generator
) -> Iterator[Parameters]:
    """Clusters from a few steps of k-means, on columns scaled so that units do not matter."""
    scale, tried = 1 / np.sqrt(_variances(X)), set()
    for _ in range(count):
        means = _spread_out(X, k, scale, rng)
        for _ in range(K_MEANS_STEPS):
            means = _centroids(X, means, scale)
        if (clusters := tuple(sorted(map(tuple, means.tolist())))) not in tried:
            tried.add(clusters)
            yield _clusters(X, means, scale)


def broad_starts(X: Array, k: int, count: int, rng: np.random.Generator) -> Iterator[Parameters]:
    """Means at random points. Unlike k-means, this is not drawn to outliers."""
    variances = _variances(X)
    for _ in range(count):
        means = X[:, rng.choice(X.shape[1], k, replace=False)].T.astype(float)
        if len(np.unique(means, axis=0)) == k:  # identical components would stay identical
            yield _around(means, variances)


def given_starts(start: Any, X: Array, k: int, origin: Array) -> Iterator[Parameters]:
    """The caller's start. Means alone get wide covariances, and as a second try narrow ones.

    Wide components are the safer from collapse, but they merge if their means are close.
    """
    given = _read_start(start, k, len(X))
    if len(given) == 3:
        weights, means, covariances = given
        yield weights / weights.sum(), means - origin, covariances
        return
    variances = _variances(X)
    weights, means, covariances = _around(given[0] - origin, variances)
    yield weights, means, covariances
    _, _, narrow = _clusters(X, means, scale=1 / np.sqrt(variances))
    yield weights, means, narrow


def _read_start(start: Any, k: int, n: int) -> Parameters:
    """Means, or weights, means and covariances, which an earlier fit can give."""
    if isinstance(start, Mixture):
        start = start.weights, start.means, start.covariances
    try:
        whole = isinstance(start, tuple | list) and sum(map(np.size, start)) == k * (1 + n + n * n)
        if not whole:
            return (_shaped(start, (k, n)),)
        weights, means, covariances = map(_shaped, start, [(k,), (k, n), (k, n, n)])
        np.linalg.cholesky(covariances)
        size = np.sqrt(covariances.diagonal(axis1=1, axis2=2))[:, None]
        if (weights > 0).all() and (
            np.abs(covariances - covariances.mT) < 1e-6 * size * size.mT
        ).all():
            return weights, means, covariances
    except (TypeError, ValueError):
        pass
    raise FitError(
        "bad_argument",
        f"start must be means of shape {(k, n)}, or (weights, means, covariances) with {k} "
        f"positive weights and symmetric, positive definite covariances of shape {(k, n, n)}.",
    )


def _shaped(values: Any, shape: tuple[int, ...]) -> Array:
    array = np.array(values, dtype=float)
    if array.squeeze().shape != np.empty(shape).squeeze().shape or not np.isfinite(array).all():
        raise ValueError
    return array.reshape(shape)


def _around(means: Array, variances: Array) -> Parameters:
    """Equal components, each as wide as the data in every column."""
    k = len(means)
    return np.full(k, 1 / k), means, np.array([np.diag(variances)] * k)


def _clusters(X: Array, means: Array, scale: Array) -> Parameters:
    """A component for the points that are nearest to each mean."""
    points = combine(
        lambda x: tally(x, _nearest(x, means, scale)), in_blocks(X, len(means)), merged
    )
    return m_step(points, points.N.sum())


def _centroids(X: Array, means: Array, scale: Array) -> Array:
    """A step of k-means: each mean goes to the middle of the points that are nearest to it."""

    def in_block(x: Array) -> tuple[Array, Array]:
        Q = _nearest(x, means, scale)
        return Q.sum(axis=1), Q @ x.T

    sizes, totals = add_up(in_block, in_blocks(X, len(means)))
    return totals / np.maximum(sizes, 1)[:, None]


def _variances(X: Array) -> Array:
    mean = X.mean(axis=1, dtype=float, keepdims=True)
    return np.sum([np.square(x - mean).sum(axis=1) for x in in_blocks(X, 1)], axis=0) / X.shape[1]


def _squared_distances(x: Array, means: Array, scale: Array) -> Array:
    away = (x - means[:, :, None]) * scale[:, None]
    return np.einsum("knm,knm->km", away, away)


def _nearest(x: Array, means: Array, scale: Array) -> Array:
    """Responsibilities of 1 for each point's nearest mean, and otherwise 0."""
    distances = _squared_distances(x, means, scale)
    return (distances == distances.min(axis=0)).astype(float)


def _spread_out(X: Array, k: int, scale: Array, rng: np.random.Generator) -> Array:
    """k-means++: draw each mean with a chance that grows with its distance from those before."""
    means, pieces = [X[:, rng.integers(X.shape[1])].astype(float)], in_blocks(X, 1)
    distances = [np.full(x.shape[1], np.inf, dtype=np.float32) for x in pieces]
    for _ in range(k - 1):
        for x, near in zip(pieces, distances):
            np.minimum(near, _squared_distances(x, means[-1][None], scale)[0], out=near)
        block = _draw(np.array([near.sum() for near in distances]), rng)
        means.append(pieces[block][:, _draw(distances[block], rng)].astype(float))
    return np.array(means)


def _draw(chances: Array, rng: np.random.Generator) -> int:
    total = chances.cumsum(dtype=float)
    return int(np.searchsorted(total, rng.random() * total[-1])) if len(total) > 1 else 0
