"""Get near the top cheaply, so that on a large problem Newton's method needs only one Hessian.

A Hessian costs many times what a gradient does. So a rough one is used for several steps, and is
corrected after each by what the gradient did (BFGS). A head start can be misled, say by a sample
that misses a rare category. That costs time but not accuracy: Newton's method has the last word.
"""

import math
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from typing import NamedTuple

import numpy as np

from likelab.models.families import softmax, with_class_0
from likelab.models.guards.inputs import Array
from likelab.models.hessian import inverse_root, newton_move
from likelab.models.newton import climb, expected_gain, gain_of_moving, halved_step
from likelab.models.objective import Objective, Point
from likelab.models.speed.cores import add_up
from likelab.models.speed.design import Block

COSTLY = 1e6  # multiplications in a Hessian, beyond which it pays to reuse one
EVERY = 17  # rows for each that is sampled: a prime, out of step with hours, weekdays and months
SAMPLE_TOL = 0.05  # a sample's own top is further than this from the real one
RENEWALS, CHEAP_RENEWALS = 12, 4


class Start(NamedTuple):
    theta: Array
    steps: int


class Rough(NamedTuple):
    """A stand-in for the Hessian."""

    step: Callable[[Array], Array]  # from a gradient to roughly Newton's step
    variance: float  # roughly as in Point


def is_costly(objective: Objective) -> bool:
    return len(objective.X) * math.prod(objective.shape) ** 2 > COSTLY


def head_start(objective: Objective, tol: float) -> Start | None:
    """A θ where Newton's step is probably within `tol`. None for a small problem, or on failure."""
    plenty = len(objective.X) > max(25 * EVERY * math.prod(objective.shape), 12_000)
    if plenty and (found := _from_a_sample(objective)):
        return _approach(objective, *found, tol, cheap_renewals=0)
    if not is_costly(objective):
        return None
    cheap = objective.family.outcomes > 3  # with fewer classes, the real Hessian is as cheap
    null = objective.at(objective.null_theta(), with_hessian=not cheap)
    if rough := _class_by_class(objective, null.theta) if cheap else _exact(null):
        return _approach(objective, null, rough, tol, cheap_renewals=CHEAP_RENEWALS * cheap)
    return None


def _approach(
    objective: Objective, here: Point, rough: Rough, tol: float, cheap_renewals: int
) -> Start | None:
    """Climb with a rough Hessian, and renew it when it stops paying its way."""
    # The dearer a Hessian is, the longer it is kept, and the surer we want to be that one will do.
    weights = math.prod(objective.shape)
    patience = min(1 + objective.shape[1] // 16 + objective.shape[0] // 4, 30)
    margin = max(20, 6 * weights)
    steps, age, renewals, last_gain = 0, 0, 0, 0.0
    while True:
        step = rough.step(here.gradient)
        gain = expected_gain(here, step)
        shrink = gain / last_gain if gain < last_gain else 1
        steps, age, last_gain = steps + 1, age + 1, gain
        if gain * shrink * margin <= gain_of_moving(tol, rough.variance):  # the next step's gain
            return Start(here.theta + step, steps)

        there = halved_step(
            objective, here._replace(variance=rough.variance), step, with_hessian=False
        )
        if there is None:
            return None
        if age <= patience or shrink < 0.3:
            here, rough = there, _corrected(rough, here, there)
            continue
        renewed = None
        if renewals < cheap_renewals:
            renewed = _class_by_class(objective, there.theta)
        elif renewals < RENEWALS:
            renewed = _exact(objective.at(there.theta))
        if renewed is None:
            return Start(there.theta, steps)
        here, rough, age, renewals = there, renewed, 0, renewals + 1


def _corrected(rough: Rough, here: Point, there: Point) -> Rough:
    """The BFGS update: the least change that explains how the gradient fell over the last step."""
    move, fall = there.theta - here.theta, here.gradient - there.gradient
    bend = np.vdot(move, fall)

    def step(gradient: Array) -> Array:
        known = np.vdot(move, gradient) / bend  # a gradient of `fall` calls for a step of `move`
        rest = rough.step(gradient - known * fall)
        return rest + (known - np.vdot(fall, rest) / bend) * move

    return Rough(step, rough.variance) if bend > 0 else rough  # it is, but for rounding


def _from_a_sample(objective: Objective) -> tuple[Point, Rough] | None:
    """The top, and the Hessian there, for a sample of the rows."""
    rows, penalty = slice(EVERY // 2, None, EVERY), objective.penalty
    penalty = penalty and replace(penalty, P=penalty.P / np.sqrt(EVERY))
    sample = Objective(objective.X[rows].astype(float), objective.family.take(rows), penalty)
    theta, _ = head_start(sample, SAMPLE_TOL) or (sample.null_theta(), 0)
    top, converged, _ = climb(sample, theta, SAMPLE_TOL, most_steps=8)
    if not converged or top.root is None:
        return None
    rough = Rough(partial(newton_move, top.root / np.sqrt(EVERY)), top.variance * EVERY)
    here = objective.at(top.theta, with_hessian=False)
    # If the other rows call for a long step, the sample was not like them.
    gain = expected_gain(here, rough.step(here.gradient))
    return (here, rough) if gain < gain_of_moving(0.5, rough.variance) else None


def _exact(point: Point) -> Rough | None:
    """The real Hessian at a point, if it can be trusted."""
    return None if point.root is None else Rough(partial(newton_move, point.root), point.variance)


def _class_by_class(objective: Objective, theta: Array) -> Rough | None:
    """For softmax, a Hessian for each class against the rest, and not one for each pair."""
    K = objective.family.outcomes

    def in_block(block: Block) -> Iterator[Array]:
        X = block.design()
        h, _ = softmax(with_class_0(X.scores(theta)))
        return map(X.gram, h * (1 - h) * (K / (K - 1)))  # exact if all h are equal

    found = add_up(in_block, objective.blocks)
    variance = sum(gram[0, 0] for gram in found) / 2
    stiffness = objective.penalty.on_columns() if objective.penalty else 0
    roots = [root for gram in found if (root := inverse_root(gram + stiffness)) is not None]
    if len(roots) < K:
        return None
    R, against_0 = np.array(roots), np.c_[-np.ones(K - 1), np.eye(K - 1)]

    def step(gradient: Array) -> Array:
        each = (against_0.T @ gradient)[:, :, None]  # the K gradients sum to 0
        return against_0 @ (R @ (R.mT @ each))[:, :, 0]

    return Rough(step, variance)
