"""The Hessian H, and its inverse (lesson 04).

Newton's step and the standard errors both need (−H)⁻¹. It is held as its `root`, a kind of square
root: a matrix R with RRᵀ = (−H)⁻¹. That is quicker to find than the inverse itself.

A "gram" is a matrix XᵀWX, where W is diagonal. Except for softmax, it holds the variances of y.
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
    """−H for K classes. Lesson 06 climbed without it, so here is where it comes from.

    The gradient for class a is Xᵀ(yₐ − hₐ). The slope of hₐ along class b's score is hₐ(1 − hₐ)
    if a = b, and otherwise −hₐh_b. So −H is a table of grams, with those weights in block (a, b).

    As 1 − hₐ is the sum of the other classes' h, a gram of hₐh_b for each pair of classes makes
    them all. Class 0 has no row in θ, so with three classes and the grams G01, G02 and G12:

        −H = [[G01 + G12,      −G12],
              [     −G12, G02 + G12]]
    """
    width = len(grams[0])
    table = np.zeros((K - 1, width, K - 1, width))  # block (a, b) is table[a - 1, :, b - 1]
    if penalty:  # block (a, b) starts as on_classes[a - 1, b - 1] × 2λD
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


def newton_move(root: Array, gradient: Array) -> Array:
    """(−H)⁻¹ times the gradient, which is the lessons' `np.linalg.solve(-H, gradient)`."""
    return root.dot(root.T.dot(gradient.ravel())).reshape(gradient.shape)
