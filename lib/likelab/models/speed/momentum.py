"""Momentum for EM, which often takes hundreds of short steps the same way.

Like a rolling ball, each step is pushed on by a share of two moves that led to it: EM's own, and
the one from EM's earlier result. A push that does not raise L is dropped, so the constants here,
which were found by trial, cannot make L fall.
"""

import math
from collections.abc import Iterator
from itertools import islice

import numpy as np

from likelab.models.em import Iterate, Model, Parameters, iterate_at, iterates
from likelab.models.guards.inputs import Array

LEAST_PUSH, MOST_PUSH = 0.85, 3  # factors by which a push may multiply a probability
RISING = 1.001  # a probability that grew by this factor is lifted,
LIFT = 0.01  # by at most this part of an even share


def with_momentum(model: Model, start: Parameters) -> Iterator[Iterate]:
    """`em.iterates`, with pushes once the model's plain steps are over."""
    for here in islice(iterates(model, start), model.plain_steps + 1):
        yield here

    earlier, streak = here.parameters, 0
    while True:
        streak += 1
        pushed = model.pushed(here, earlier, momentum=streak / (streak + 3))  # from ¼ towards 1
        earlier = here.improved
        there = iterate_at(model, pushed)
        if not here.L < there.L < math.inf:  # it overshot: take the plain step, and build up again
            there = iterate_at(model, here.improved)
            streak //= 4
        here = there
        yield here


def push(now: Array, given: Array, earlier: Array, momentum: float) -> Array:
    """EM turned `given` into `now`, and its result before that was `earlier`."""
    return now + momentum * ((now - given) + (now - earlier))


def push_probabilities(now: Array, given: Array, earlier: Array, momentum: float) -> Array:
    """The same for rows of probabilities, which EM multiplies by factors. They are not rescaled.

    A probability near 0 takes thousands of such steps to come back, while L seems to have stopped
    rising. So none is pushed far down, and one that is rising is lifted clear of 0.
    """
    moved = float(np.abs(now - earlier).sum()) / len(now)
    lift = min(LIFT, moved**2) / now.shape[1]  # it fades as the run settles
    growth = now / earlier
    factor = 1 + momentum * (growth + now / given - 2)
    pushed = now * np.minimum(np.maximum(factor, LEAST_PUSH), MOST_PUSH)
    pushed += lift * (growth > RISING)
    return pushed
