"""The Hessian H, and its inverse (lesson 04).

Newton's step and the standard errors both need (−H)⁻¹. It is held as its `root`, a kind of square
root: a matrix R with RRᵀ = (−H)⁻¹. That is quicker to find than the inverse itself.

A "gram" is a matrix XᵀWX, where W is diagonal and holds the variances of y.
"""

import numpy as np
from scipy.linalg import lapack

from likelab.models.families import pairs
from likelab.models.guards.inputs import Array
from likelab.models.penalty import Penalty

MOST_INFLATION = 1e8  # inverting H loses about this factor of the 10¹⁶ that a float holds


def minus_hessian(grams: list[Array], penalty: Penalty | None) -> Array:
    """−H = XᵀWX + 2λD, when θ has one row."""
    (gram,) = grams
    if penalty:
        gram += penalty.on_classes * penalty.on_columns()
    return gram


def softmax_minus_hessian(grams: list[Array], K: int, penalty: Penalty | None) -> Array:
    """−H for K classes: a table of grams, with one for every two rows of θ.

    For classes a and b the variance is −hₐh_b, and for a with itself it is hₐ(1 − hₐ). As 1 − hₐ
    is the sum of the other classes' h, both can be made from a gram of hₐh_b for each pair.
    """
    width = len(grams[0])
    table = np.zeros((K - 1, width, K - 1, width))  # class 0 has no row in θ, so a's row is a − 1
    if penalty:
        np.multiply(penalty.on_classes[:, None, :, None], penalty.on_columns()[:, None], out=table)
    for (a, b), gram in zip(pairs(K), grams):
        table[b - 1, :, b - 1] += gram
        if a > 0:
            table[a - 1, :, a - 1] += gram
            table[a - 1, :, b - 1] -= gram
            table[b - 1, :, a - 1] -= gram
    return table.reshape((K - 1) * width, -1)


def inverse_root(C: Array) -> Array | None:
    """R with RRᵀ = C⁻¹, or None if too few of its digits would be right. C is overwritten."""
    diagonal = C.diagonal().copy()
    # These are the routines behind np.linalg, whose checks would take longer than a small C does.
    U, failed = lapack.dpotrf(C.T, overwrite_a=True)  # Cholesky: a triangle with UᵀU = C
    if failed:
        return None
    R = lapack.dtrtri(U, overwrite_c=True)[0]  # U⁻¹
    # Σ Cⱼⱼ (C⁻¹)ⱼⱼ has no units. It is large when some columns are nearly collinear.
    inflation = diagonal.dot(np.vecdot(R, R))
    return R if inflation < MOST_INFLATION else None


def solve(root: Array, gradient: Array) -> Array:
    """Newton's step, `np.linalg.solve(-H, gradient)`. It is shaped like θ, as the gradient is."""
    return root.dot(root.T.dot(gradient.ravel())).reshape(gradient.shape)
