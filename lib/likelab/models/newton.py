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
    """Take Newton steps until one is too small to matter, or there have been so many."""
    for taken in range(steps):
        if here.root is None:
            return Climb(here, "stuck", taken)
        step = solve(here.root, here.gradient)
        if is_last_step(objective, here, step, tol):
            height = here.height + expected_gain(here, step)
            final = here._replace(theta=here.theta + step, height=height)
            return Climb(final, "converged" if here.blur < MOST_BLUR else "stuck", taken + 1)
        there = halved_step(objective, here, step)
        if there is None:
            return Climb(here, "stuck", taken + 1)
        here = there
    return Climb(here, "climbing", steps)


def is_last_step(objective: Objective, here: Point, step: Array, tol: float) -> bool:
    """Whether the step moves no score by more than `tol`, or than rounding errors could.

    A small gain in L would not do: on separated data the gains shrink too, but every step goes on
    moving some score by about 1. Taking the last step leaves an error of about tol² in the scores.
    """
    if not expected_gain(here, step) <= gain_of_moving(tol, here.variance):
        return False  # this spares a look at every score
    limit = max(tol, here.blur)
    return objective.largest_move(here.theta, step, limit) <= limit


def expected_gain(here: Point, step: Array) -> float:
    """What a Newton step would gain if L were a parabola."""
    return float(np.vdot(step, here.gradient)) / 2


def gain_of_moving(distance: float, variance: float) -> float:
    """The gain in L from a Newton step that moves every score by this distance."""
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
