"""What a regression climbs: the log-likelihood minus the penalty, with its gradient and Hessian.

θ has a row for each score and a column for each weight, intercept first. All three quantities are
sums over the examples, so they are added up a block of examples at a time.
"""

import math
from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np

from likelab.models.families import Family
from likelab.models.guards.inputs import Array
from likelab.models.hessian import inverse_root, minus_hessian, softmax_minus_hessian
from likelab.models.penalty import Penalty
from likelab.models.speed.cores import add_up, combine
from likelab.models.speed.design import Block, split


def derivatives(theta: Array, with_hessian: bool, block: Block) -> Iterator[Any]:
    """Lesson 08's `glm_derivatives`, for a block of examples: L, its gradient, and XᵀWX.

    They are handed out one by one, so that softmax need not hold all of its XᵀWX at once.
    """
    design = block.design()  # their X, with its column of ones
    L, residual, variances = block.family.terms(design.scores(theta))  # X @ theta
    yield L
    yield design.transpose_times(residual)  # X.T @ (y - mu)
    if with_hessian:
        for variance in variances:  # there is only one, except in softmax regression
            yield design.gram(variance)  # X.T @ (variance[:, None] * X)


class Point(NamedTuple):
    """What is known at one θ. The last three come only with the Hessian."""

    theta: Array
    height: float  # L − penalty
    gradient: Array
    root: Array | None = None  # R with RRᵀ = (−H)⁻¹; None if it cannot be trusted
    variance: float = 0.0  # Σ Var(y) over the examples; for softmax, half its sum over the classes
    uncertainty: float = 0.0  # how far rounding errors could move a score; see guards/careful.py


class Objective:
    def __init__(self, X: Array, family: Family, penalty: Penalty | None) -> None:
        self.X, self.family, self.penalty = X, family, penalty
        self.blocks = split(X, family)
        self.shape = family.outcomes - 1, X.shape[1] + 1  # of θ

    def null_theta(self) -> Array:
        """The best θ that uses the intercept alone."""
        theta = np.zeros(self.shape)
        theta[:, 0] = self.family.null_scores()
        return theta

    def at(self, theta: Array, with_hessian: bool = True) -> Point:
        """Everything that Newton's method needs at θ, from one pass over the examples."""
        L, gradient, *grams = add_up(lambda b: derivatives(theta, with_hessian, b), self.blocks)
        height = L
        if self.penalty:
            cost, slope = self.penalty.at(theta)
            height, gradient = L - cost, gradient - slope
        if not (with_hessian and math.isfinite(height)):
            return Point(theta, height, gradient)
        variance = sum(gram[0, 0] for gram in grams)  # the intercept's column is all ones
        if self.family.outcomes > 2:
            minus_H = softmax_minus_hessian(grams, self.family.outcomes, self.penalty)
        else:
            minus_H = minus_hessian(grams, self.penalty)
        return Point(theta, height, gradient, inverse_root(minus_H), variance)

    def largest_move(self, theta: Array, step: Array, within: float = 0, unit: float = 50) -> float:
        """The most that a step changes a score. For scores beyond `unit`, it counts in proportion.

        Unlike the length of the step, this does not depend on the scales of the columns. A move
        that is `within` the caller's limit anyway is not looked at more closely.
        """

        def largest_in(block: Block) -> float:
            design = block.design()
            move = np.abs(design.scores(step))
            if move.max() > within:
                move /= np.maximum(np.abs(design.scores(theta)) / unit, 1)
            return move.max()

        return combine(largest_in, self.blocks, np.maximum)

    def first_try(self, theta: Array, step: Array) -> Array:
        """How much of a step to try first. Here, all of it."""
        return step
