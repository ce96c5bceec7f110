"""Newton's method with step halving (lesson 04): the loop in which every regression ends."""

import math
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from likelab.models.guards.inputs import Array
from likelab.models.hessian import newton_move
from likelab.models.objective import Objective, Point

MOST_STEPS, MOST_HALVINGS = 768, 40
MOST_UNCERTAINTY = 1e-3  # an answer that rounding leaves less certain than this is no answer


class Climb(NamedTuple):
    point: Point
    converged: bool
    steps: int


def climb(
    objective: Objective,
    theta: Array,
    tol: float,
    most_steps: int = MOST_STEPS,
    watch: Callable[[Point, int], None] | None = None,
) -> Climb:
    """Take Newton steps from θ until one is too small to matter. `watch` is shown each point."""
    here = objective.at(theta)
    for taken in range(most_steps):
        if here.root is None:  # the Hessian cannot be inverted
            return Climb(here, False, taken)
        if watch:
            watch(here, taken)
        step = newton_move(here.root, here.gradient)
        if is_last_step(objective, here, step, tol):
            # So short a step hardly changes the Hessian, and that is not computed again.
            height = here.height + expected_gain(here, step)
            top = here._replace(theta=here.theta + step, height=height)
            return Climb(top, here.uncertainty < MOST_UNCERTAINTY, taken + 1)
        there = halved_step(objective, here, step)
        if there is None:
            return Climb(here, False, taken + 1)
        here = there
    return Climb(here, False, most_steps)


def is_last_step(objective: Objective, here: Point, step: Array, tol: float) -> bool:
    """Whether the step's `largest_move` of a score is within `tol`, or within rounding errors.

    A small gain in L would not do: on separated data the gains shrink too, but every step goes on
    moving some score by about 1. Taking the last step leaves an error of about tol² in the scores.
    """
    if not expected_gain(here, step) <= gain_of_moving(tol, here.variance):
        return False  # this spares a look at every score
    limit = max(tol, here.uncertainty)
    return objective.largest_move(here.theta, step, limit) <= limit


def expected_gain(here: Point, step: Array) -> float:
    """What a Newton step would gain if L were a parabola."""
    return float(np.vdot(step, here.gradient)) / 2


def gain_of_moving(distance: float, variance: float) -> float:
    """The gain in L from a Newton step that moves every score by this distance."""
    return variance * distance**2 / 2


def halved_step(
    objective: Objective, here: Point, step: Array, with_hessian: bool = True
) -> Point | None:
    """Halve the step until it does not lead downhill, and take it. None if that never happens."""
    step = objective.first_try(here.theta, step)
    rounding = 1e-12 * (abs(here.height) + here.variance)
    for halvings in range(MOST_HALVINGS):
        whole = halvings == 0  # that nearly always serves, so its Hessian is computed at once
        there = objective.at(here.theta + step, with_hessian and whole)
        # L is concave, so if it is still rising it has risen, even if rounding hides the gain.
        higher = there.height >= here.height - rounding or np.vdot(there.gradient, step) >= 0
        if higher and math.isfinite(there.height):
            if with_hessian and not whole:
                there = objective.at(there.theta)
            return there
        step = step / 2
    return None
