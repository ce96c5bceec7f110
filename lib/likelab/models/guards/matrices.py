"""Two pieces of linear algebra, done so that they lose as few digits as they can."""

from collections.abc import Iterable

import numpy as np

from likelab.models.guards.inputs import Array


def triangle(pieces: Iterable[Array]) -> Array:
    """The triangular R with RᵀR = AᵀA, where A is the pieces stacked.

    QR finds it without forming AᵀA, which would lose twice as many digits.
    """
    stack = np.vstack([np.linalg.qr(piece, mode="r") for piece in pieces])
    return np.asarray(np.linalg.qr(stack, mode="r"))


def lengths(A: Array) -> Array:
    """The length of each row, even of entries whose squares would overflow or underflow."""
    size = np.abs(A).max(axis=-1, keepdims=True, initial=1e-300)
    scaled = A / size
    return size[..., 0] * np.sqrt(np.einsum("...j,...j->...", scaled, scaled))
