"""Expectation-maximisation (lesson 09): the one loop behind mixtures and topic models."""

import math
from collections.abc import Iterable, Iterator
from typing import Protocol

from likelab.models.errors import FitError
from likelab.models.guards.inputs import Array
from likelab.models.guards.settings import Settings

Parameters = tuple[Array, ...]

MOST_STEPS = 50_000
HEAT_STEPS, HEAT_TOL = 100, 1e-5  # how far the starts are run before the best is picked
FAIR_TRIAL = 25  # iterations before a start can be given up as too slow
STRIDE = 5  # with momentum, gains are uneven, and are judged over this many iterations


class Model(Protocol):
    """What EM needs from a model and its data."""

    size: float  # the number of points, or of tokens
    plain_steps: int  # iterations before momentum sets in
    frames: int  # iterations to remember, for animation

    def step(self, parameters: Parameters) -> tuple[float, Parameters]:
        """An E-step and an M-step: L at these parameters (NaN if it has none), and the next."""

    def pushed(self, now: Parameters, before: Parameters, momentum: float) -> Parameters:
        """Parameters further along the way from `before` to `now`, by this share of it."""

    def is_sound(self, parameters: Parameters, converged: bool) -> bool:
        """Whether they can be given as an answer."""


def iterates(
    model: Model, parameters: Parameters, plain_steps: float
) -> Iterator[tuple[Parameters, float]]:
    """The start, and the parameters after each iteration, with their L. It ends only if it breaks.

    EM often takes many short steps the same way. So after `plain_steps`, each step is pushed on by
    a growing share of the one before. A push that does not raise L is dropped, so L never falls.
    """
    L, following = model.step(parameters)
    now, streak = parameters, -plain_steps
    while math.isfinite(L):
        yield parameters, L
        before, now, last_L, streak = now, following, L, streak + 1
        if streak > 0:
            parameters = model.pushed(now, before, momentum=streak / (streak + 3))
            L, following = model.step(parameters)
            if last_L < L < math.inf:
                continue
            streak //= 4  # it overshot, so build up again
        parameters = now
        L, following = model.step(parameters)


def gain_left(trace: list[float]) -> float:
    """How much L may yet rise, judging by its last four values.

    A small gain is not enough: EM also gains little on a plateau, far from the top. Near the top
    each gain is a fixed fraction of the one before, so what is left is a geometric series.
    """
    if len(trace) < 4:
        return math.inf
    first, second, third = (after - before for before, after in zip(trace[-4:], trace[-3:]))
    if third <= 0:
        return 0
    if not first > second > third:  # there is no telling
        return math.inf
    return second / (1 - third / second)


class Run:
    """EM from one start. It can be paused, and taken up again."""

    def __init__(self, model: Model, start: Parameters, plain_steps: float) -> None:
        self.model, self.plain_steps = model, plain_steps
        self.iterates = iterates(model, start, plain_steps)
        self.start = self.parameters = start
        self.trace: list[float] = []  # L at the start and after each iteration
        self.history: list[Parameters] = []
        self.converged = False

    def advance(self, steps: int, gain: float, rival: float = -math.inf) -> bool:
        """Iterate until less than `gain` is left to gain, or `steps` in all. False if it broke.

        It also pauses if, at its present pace, it would not reach the L of a `rival` in time.
        """
        while True:
            stride = 1 if len(self.trace) <= self.plain_steps else STRIDE
            self.converged = gain_left(self.trace[-1 - 3 * stride :: stride]) < gain
            if self.converged or len(self.trace) > steps or self._is_behind(rival, steps):
                return self.model.is_sound(self.parameters, self.converged)
            if (iterate := next(self.iterates, None)) is None:
                return False
            self.parameters, L = iterate
            self.trace.append(L)
            if len(self.history) < self.model.frames:
                self.history.append(self.parameters)

    def _is_behind(self, rival: float, steps: int) -> bool:
        if len(self.trace) <= FAIR_TRIAL:
            return False
        pace = (self.trace[-1] - self.trace[-1 - STRIDE]) / STRIDE
        return self.trace[-1] + pace * (steps - len(self.trace)) < rival


def best_run(model: Model, starts: Iterable[Parameters], settings: Settings) -> Run | None:
    """Finish the most promising start that does not break. None if they all do.

    If the caller counts the steps, they are all plain EM steps, as in the lessons.
    """
    counted = settings.steps is not None
    steps = MOST_STEPS if settings.steps is None else settings.steps
    plain_steps, gain = math.inf if counted else model.plain_steps, settings.tol * model.size
    heat = min(steps, HEAT_STEPS), max(gain, HEAT_TOL * model.size)
    for run in _by_promise(model, starts, plain_steps, heat):
        if not run.advance(steps, gain):
            continue
        if run.converged or counted:
            return run
        raise FitError(
            "not_converged",
            f"EM had not converged after {MOST_STEPS:,} iterations, which suggests that k is "
            "more than the data support. Lower k, raise tol, or give steps= to see how far "
            "it gets.",
        )
    return None


def _by_promise(
    model: Model, starts: Iterable[Parameters], plain_steps: float, heat: tuple[int, float]
) -> Iterator[Run]:
    """The run that gets highest in a short heat. Then, if asked, the winner among the others."""
    while True:
        leader, unbroken = None, []
        for start in starts:
            run, rival = Run(model, start, plain_steps), leader.trace[-1] if leader else -math.inf
            if run.advance(*heat, rival):
                unbroken.append(start)
                leader = run if run.trace[-1] > rival else leader
        if leader is None:
            return
        yield leader
        starts = [start for start in unbroken if start is not leader.start]
