"""Work through the rows a block at a time: what is computed stays in the processor's cache, and
needs no more memory for a million rows than for a thousand."""

from collections.abc import Iterable

import numpy as np

from likelab.models.inputs import Array


def blocks(m: int, size: int = 4096) -> list[slice]:
    return [slice(start, start + size) for start in range(0, m, size)]


def triangle(pieces: Iterable[Array]) -> Array:
    """The triangular R with RᵀR = AᵀA, where A is the pieces stacked.

    QR finds it without forming AᵀA, which would lose twice as many digits.
    """
    stack = np.vstack([np.linalg.qr(piece, mode="r") for piece in pieces])
    return np.asarray(np.linalg.qr(stack, mode="r"))


def lengths(A: Array) -> Array:
    """The length of each row, even of entries whose squares would overflow or underflow."""
    size = np.abs(A).max(axis=-1, keepdims=True, initial=1e-300)
    return size[..., 0] * np.linalg.norm(A / size, axis=-1)
