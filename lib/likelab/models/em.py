"""Expectation-maximisation (lesson 09): the one loop behind mixtures and topic models.

`iterates` is the loop, and a `Run` decides when to stop it.
"""

import math
from collections.abc import Callable, Iterator
from typing import NamedTuple, Protocol

from likelab.models.guards.inputs import Array

Parameters = tuple[Array, ...]

NOISE = 1e-5  # a generous bound on the rounding errors in a sound L
STRIDE = 5  # with momentum, gains are uneven, and are judged over this many iterations
FAIR_TRIAL = 25  # iterations before a run can be given up as too slow


class Iterate(NamedTuple):
    parameters: Parameters
    L: float  # at those parameters
    improved: Parameters  # what an E-step and an M-step make of them


class Model(Protocol):
    """What EM needs from a model and its data."""

    size: float  # the number of points, or of tokens
    plain_steps: int  # iterations before momentum sets in, at least 1
    frames: int  # iterations to remember, for animation

    def step(self, parameters: Parameters) -> tuple[float, Parameters]:
        """An E-step and an M-step: L at these parameters (NaN if it has none), and the next."""

    def pushed(self, here: Iterate, earlier: Parameters, momentum: float) -> Parameters:
        """`here.improved`, carried further the same way; see speed/momentum.py."""

    def is_sound(self, parameters: Parameters, converged: bool) -> bool:
        """Whether they can be given as an answer."""


def iterate_at(model: Model, parameters: Parameters) -> Iterate:
    L, improved = model.step(parameters)
    return Iterate(parameters, L, improved)


def iterates(model: Model, parameters: Parameters) -> Iterator[Iterate]:
    """The start, and where each iteration leads."""
    while True:
        here = iterate_at(model, parameters)
        yield here
        parameters = here.improved


def gain_left(trace: list[float]) -> float:
    """How much L may yet rise, judging by its last four values.

    A small gain is not enough: EM also gains little on a plateau, far from the top. Near the top
    each gain is a fixed fraction of the one before, so what is left is a geometric series. To be
    safe, the sum starts two gains back.
    """
    if len(trace) < 4:
        return math.inf
    a, b, c, d = trace
    first, second, third = b - a, c - b, d - c
    if third <= 0:
        return 0
    if not first > second > third:  # there is no telling
        return math.inf
    return second / (1 - third / second)


Loop = Callable[[Model, Parameters], Iterator[Iterate]]


class Run:
    """EM from one start. It can be paused, and taken up again."""

    def __init__(self, model: Model, start: Parameters, loop: Loop) -> None:
        self.model, self.iterates = model, loop(model, start)
        self.plain_steps = math.inf if loop is iterates else model.plain_steps
        self.start = self.parameters = start
        self.trace: list[float] = []  # L at the start and after each iteration
        self.history: list[Parameters] = []
        self.converged = False

    def advance(self, steps: int, tol: float, rival: float = -math.inf) -> bool:
        """Iterate until the gain that is left, for each point, is below `tol`. False if it breaks.

        It also pauses after `steps` in all, or if it is too slow to reach a `rival` L by then.
        """
        while True:
            stride = 1 if len(self.trace) <= self.plain_steps else STRIDE
            last_four = self.trace[-1 - 3 * stride :: stride]
            self.converged = gain_left(last_four) < tol * self.model.size
            if self.converged or len(self.trace) > steps or self._is_behind(rival, steps):
                return True
            self.parameters, L = next(self.iterates)[:2]
            if self._has_broken(L):
                return False
            self.trace.append(L)
            if len(self.history) < self.model.frames:
                self.history.append(self.parameters)

    def _has_broken(self, L: float) -> bool:
        """EM never lowers L. If it falls, or is not a number, rounding errors have taken over."""
        last = self.trace[-1] if self.trace else L
        return not (math.isfinite(L) and last - NOISE * (abs(L) + self.model.size) < L)

    def _is_behind(self, rival: float, steps: int) -> bool:
        if len(self.trace) <= FAIR_TRIAL:
            return False
        pace = (self.trace[-1] - self.trace[-1 - STRIDE]) / STRIDE
        return self.trace[-1] + pace * (steps - len(self.trace)) < rival
