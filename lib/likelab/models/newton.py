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
    root, variance = here.root, here.variance
    promises: list[float] = []  # of each step: twice its gain, if L were a quadratic
    age = 0  # steps since the Hessian was computed
    while root is not None:
        direction = here.gradient.dot(root)
        step = root.dot(direction).reshape(here.theta.shape)  # −H⁻¹∇L
        promises.append(float(direction.dot(direction)))
        negligible = variance * tol**2  # the promise of a step that moves every score by tol

        nearly = here.exact and promises[-1] <= negligible
        if nearly and objective.largest_move(here.theta, step) <= max(tol, here.blur):
            top = here._replace(theta=here.theta + step, value=here.value + promises[-1] / 2)
            return Climb(top, "converged" if here.blur < MOST_BLUR else "stuck", len(promises))
        if hessians == 0:
            return Climb(here, "climbing", len(promises) - 1)

        renew = not costly or _worth_a_hessian(promises, negligible, age, step.size)
        there = _halve_until_better(objective, here, step, renew)
        if there is None:
            break
        if renew:
            root, variance, age, hessians = there.root, there.variance, 0, hessians - 1
        else:
            root, age = _bfgs(root, direction, here, there), age + 1
        here = there
    return Climb(here, "stuck", len(promises))


def _worth_a_hessian(promises: list[float], negligible: float, age: int, weights: int) -> bool:
    """Yes if the next step should be the last, or if the old Hessian has stopped paying its way."""
    shrink = min(promises[-1] / promises[-2], 1) if len(promises) > 1 and promises[-2] else 1
    patience = weights // 32  # a larger Hessian is dearer to renew
    return promises[-1] * shrink <= negligible / 20 or (age > patience and shrink > 0.1)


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
