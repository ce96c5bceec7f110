"""Newton's method with step halving: the one loop behind every regression."""

import math
from dataclasses import dataclass
from typing import Literal

import numpy as np

from likelab.models.inputs import Array
from likelab.models.objective import Objective, Point

COSTLY = 4e6  # multiplications in a Hessian, beyond which it pays to reuse one
MOST_BLUR = 1e-3  # an answer that rounding leaves less certain than this is no answer
STRIDE = 4  # the most that a careful step moves a small score; a large one may double


@dataclass(frozen=True)
class Climb:
    point: Point
    status: Literal["converged", "climbing", "stuck"]
    iterations: int


def climb(objective: Objective, here: Point, hessians: int, tol: float | None = None) -> Climb:
    """Climb from a point that has a root, exact or not, computing at most so many Hessians.

    It has converged when a step with the exact Hessian moves no score by more than `tol`. That
    also proves that there is a maximum: where there is none, every step moves some score by 1.
    The last step is taken too, which leaves an error of about tol² in θ.
    """
    costly = len(objective.X) * here.theta.size**2 > COSTLY
    tol = tol or (1e-4 if costly else 1e-7)
    patience = (
        here.theta.size // 32
    )  # steps to give an old Hessian; a larger one is dearer to renew
    root, variance, age, promised, iterations = here.root, here.variance, 0, 0.0, 0
    while root is not None:
        direction = root.T @ here.gradient
        step = (root @ direction).reshape(here.theta.shape)  # −H⁻¹∇L
        promise = float(direction @ direction)  # twice the gain, if L were a quadratic
        negligible = variance * tol**2  # the promise of a step that moves every score by tol

        if here.exact and promise <= negligible:
            move = objective.largest_move(here.theta, step)
            if move <= max(tol, here.blur):
                top = here._replace(theta=here.theta + step, value=here.value + promise / 2)
                return Climb(top, "converged" if here.blur < MOST_BLUR else "stuck", iterations + 1)
        if hessians == 0:
            return Climb(here, "climbing", iterations)

        shrink = promise / promised if promised else 1.0
        finishing = promise * min(shrink, 1) <= negligible / 20
        stale = age > patience and shrink > 0.1
        refresh = not costly or finishing or stale
        there = _halve_until_better(objective, here, step, refresh)
        if there is None:
            break
        if refresh:
            root, variance, age, hessians = there.root, there.variance, 0, hessians - 1
        else:
            root, age = _bfgs(root, direction, here, there), age + 1
        here, promised, iterations = there, promise, iterations + 1
    return Climb(here, "stuck", iterations)


def _halve_until_better(
    objective: Objective, here: Point, step: Array, hessian: bool
) -> Point | None:
    if objective.careful:
        # A long step can raise L and yet throw a rare category's score so far that no curvature is
        # left to bring it back.
        step = step / max(1, objective.largest_move(here.theta, step, STRIDE) / STRIDE)
    rounding = 1e-12 * (abs(here.value) + here.variance)
    for halvings in range(40):
        there = objective.at(here.theta + step, hessian and not halvings)
        # L is concave, so if it is still rising it has risen, even if rounding hides the gain.
        better = there.value >= here.value - rounding or there.gradient @ step.ravel() >= 0
        if better and math.isfinite(there.value):
            return objective.at(there.theta, hessian) if hessian and halvings else there
        step = step / 2
    return None


def _bfgs(root: Array, direction: Array, here: Point, there: Point) -> Array:
    """Correct an old root so that it explains how the gradient changed over the last step."""
    step, fall = (there.theta - here.theta).ravel(), here.gradient - there.gradient
    curvature = step @ fall
    if not curvature > 0:  # only through rounding
        return root
    change = direction / np.sqrt(curvature * (direction @ direction)) - fall @ root / curvature
    return root + np.outer(step, change)
