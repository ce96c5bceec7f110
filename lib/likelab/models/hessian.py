"""The Hessian H, and its inverse (lesson 04).

Newton's step and the standard errors both need (−H)⁻¹. It is held as a `root`: a matrix R with
RRᵀ = (−H)⁻¹. A root is quicker to find than the inverse, and can be found to more digits.
"""

import numpy as np
from scipy.linalg import lapack

from likelab.models.families import pairs
from likelab.models.guards.inputs import Array
from likelab.models.penalty import Penalty

MOST_INFLATION = 1e8  # inverting H loses about this factor of the 10¹⁶ that a float holds


def curvature(grams: list[Array], outcomes: int, penalty: Penalty | None) -> Array:
    """−H, from the matrix XᵀWX of each pair of outcomes. W holds the pair's variances."""
    if outcomes == 2:
        return grams[0] + penalty.on_classes * penalty.on_columns if penalty else grams[0]

    # For softmax, −H has a block for every two rows of θ.
    rows, width = outcomes - 1, len(grams[0])
    blocks = np.zeros((rows, width, rows, width))
    if penalty:
        np.multiply(penalty.on_classes[:, None, :, None], penalty.on_columns[:, None], out=blocks)
    # The pair of classes a and b resists any change in the difference of their weights.
    for (a, b), gram in zip(pairs(outcomes), grams):
        blocks[b - 1, :, b - 1] += gram
        if a > 0:  # class 0 has no row in θ
            blocks[a - 1, :, a - 1] += gram
            blocks[a - 1, :, b - 1] -= gram
            blocks[b - 1, :, a - 1] -= gram
    return blocks.reshape(rows * width, rows * width)


def inverse_root(C: Array) -> Array | None:
    """R with RRᵀ = C⁻¹, or None if too few of its digits would be right. C is overwritten."""
    diagonal = C.diagonal().copy()
    # LAPACK's own routines: on a small C, NumPy's checks would take five times as long as the work.
    U, failed = lapack.dpotrf(C.T, overwrite_a=True)  # Cholesky's triangle, with UᵀU = C
    if failed:
        return None
    R = lapack.dtrtri(U, overwrite_c=True)[0]  # U⁻¹
    # Σ Cⱼⱼ (C⁻¹)ⱼⱼ has no units. It is large when some columns are nearly collinear.
    inflation = diagonal.dot(np.vecdot(R, R))
    return R if inflation < MOST_INFLATION else None


def solve(root: Array, gradient: Array) -> Array:
    """(−H)⁻¹∇L, which is Newton's step. It is shaped like θ, as the gradient is."""
    return root.dot(gradient.ravel().dot(root)).reshape(gradient.shape)
