"""Newton's method with step halving (lesson 04): the one loop behind every regression."""

import math
from typing import Literal, NamedTuple

import numpy as np

from likelab.models.guards.inputs import Array
from likelab.models.hessian import solve
from likelab.models.objective import Objective, Point

MOST_BLUR = 1e-3  # an answer that rounding leaves less certain than this is no answer
MOST_HALVINGS = 40


class Climb(NamedTuple):
    point: Point
    status: Literal["converged", "climbing", "stuck"]
    steps: int


def climb(objective: Objective, here: Point, steps: int, tol: float) -> Climb:
    """Take at most so many Newton steps, and stop at one that moves no score by more than `tol`.

    That also proves that there is a maximum: where there is none, every step moves some score by
    1 or more. The last step is taken too, which leaves an error of about tol² in the scores.
    """
    for taken in range(steps):
        if here.root is None:
            return Climb(here, "stuck", taken)
        step = solve(here.root, here.gradient)
        gain = np.vdot(step, here.gradient) / 2  # if L were a parabola

        # The first test is free, and the second cannot pass without it.
        nearly = gain <= gain_of_moving(tol, here.variance)
        limit = max(tol, here.blur)
        if nearly and objective.largest_move(here.theta, step, limit) <= limit:
            top = here._replace(theta=here.theta + step, height=here.height + gain)
            return Climb(top, "converged" if here.blur < MOST_BLUR else "stuck", taken + 1)

        there = halved_step(objective, here, step)
        if there is None:
            return Climb(here, "stuck", taken + 1)
        here = there
    return Climb(here, "climbing", steps)


def gain_of_moving(distance: float, variance: float) -> float:
    """The gain of a Newton step that moves every score by this distance."""
    return variance * distance**2 / 2


def halved_step(
    objective: Objective, here: Point, step: Array, hessian: bool = True
) -> Point | None:
    """Halve the step until it does not lead downhill, and take it. None if that never happens."""
    step = objective.first_try(here.theta, step)
    rounding = 1e-12 * (abs(here.height) + here.variance)
    for halvings in range(MOST_HALVINGS):
        # The whole step nearly always serves, so its Hessian is computed in the same pass.
        there = objective.at(here.theta + step, hessian and halvings == 0)
        # L is concave, so if it is still rising it has risen, even if rounding hides the gain.
        higher = there.height >= here.height - rounding or np.vdot(there.gradient, step) >= 0
        if higher and math.isfinite(there.height):
            return objective.at(there.theta) if hessian and halvings else there
        step = step / 2
    return None
