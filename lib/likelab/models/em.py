"""Expectation-maximisation: the one loop behind mixtures and topic models."""

import numbers
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from functools import partial
from typing import Any

import numpy as np

from likelab.models.errors import FitError
from likelab.models.inputs import Array, read_whole

Parameters = tuple[Array, ...]
# An E-step and an M-step: gives L at the parameters, and the next ones. None if they are singular.
Step = Callable[[Parameters], tuple[float, Parameters] | None]

MOST_STEPS = 50_000
HEAT_STEPS, HEAT_TOL = 100, 1e-5  # how far every start is run before the best is picked


@dataclass(frozen=True)
class Settings:
    restarts: int
    rng: np.random.Generator
    steps: int | None
    tol: float

    @classmethod
    def read(cls, restarts: Any, seed: Any, steps: Any, tol: Any) -> "Settings":
        if not (isinstance(tol, numbers.Real) and 0 <= float(tol) < np.inf):
            raise FitError("bad_argument", f"tol must be a finite number, 0 or more, not {tol!r}.")
        if tol == 0 and steps is None:
            raise FitError("bad_argument", "With tol=0 a run never ends. Give steps= as well.")
        steps = None if steps is None else read_whole(steps, "steps", least=0)
        seed = read_whole(seed, "seed", least=0) if isinstance(seed, numbers.Real | str) else seed
        return cls(read_whole(restarts, "restarts"), np.random.default_rng(seed), steps, float(tol))


@dataclass
class Run:
    """EM from one start. It can be paused, and taken up again."""

    following: Parameters
    keep: int  # how many of the first iterations to remember
    parameters: Parameters = ()
    trace: list[float] = field(default_factory=list)  # L at the start and after each iteration
    history: list[Parameters] = field(default_factory=list)
    converged: bool = False

    def advance(self, step: Step, steps: int, gain: float) -> bool:
        """Iterate until less than `gain` is left to gain, or `steps` in all. False if it broke."""
        self.converged = self._gain_left() < gain
        while len(self.trace) <= steps and not self.converged:
            if (result := step(self.following)) is None:
                return False
            self._record(self.following, *result)
            self.converged = self._gain_left() < gain
        return True

    def hasten(self, step: Step, steps: int, gain: float) -> bool:
        """Like `advance`, for a run that crawls: after every two iterations, try a leap."""
        while len(self.trace) <= steps and not self.converged:
            before = self.trace[-1]
            for _ in range(10):
                if not self.advance(step, len(self.trace), gain=0):
                    return False
                first = self.parameters
                if not self.advance(step, len(self.trace), gain=0):
                    return False
                self._leap(step, first, self.parameters, self.following)
            self.converged = self.trace[-1] - before < gain
        return True

    def _record(self, parameters: Parameters, L: float, following: Parameters) -> None:
        self.parameters, self.following = parameters, following
        self.trace.append(L)
        if len(self.history) < self.keep:
            self.history.append(parameters)

    def _gain_left(self) -> float:
        """A small step is not enough: EM also takes small steps on a plateau, far from the top.

        Near the top each gain is a fixed fraction of the one before, so what is left is the sum of
        a geometric series. While the gains are growing, there is no telling.
        """
        if len(self.trace) < 4:
            return np.inf
        a, b, c, d = self.trace[-4:]
        if d <= c:
            return 0
        if not b - a > c - b > d - c:
            return np.inf
        return (c - b) / (1 - (d - c) / (c - b))

    def _leap(self, step: Step, *path: Parameters) -> None:
        """Go on along the curve through three iterates (SQUAREM, of Varadhan and Roland).

        The leap counts only if one more EM step from there beats the present L.
        """
        curve = [(a, b - a, c - 2 * b + a) for a, b, c in zip(*path)]
        _, speed, bend = curve[0]  # the first parameter holds probabilities, which have no units
        t = np.linalg.norm(speed) / np.linalg.norm(bend)
        while 1.5 < t < np.inf:
            landed = step(tuple(a + 2 * t * speed + t * t * bend for a, speed, bend in curve))
            if landed and (result := step(landed[1])) and result[0] > self.trace[-1]:
                return self._record(landed[1], *result)
            t /= 4


def best_run(
    step: Step,
    starts: Iterable[Parameters],
    settings: Settings,
    size: float,
    keep: int = 0,
    sound: Callable[[Parameters], bool] = lambda parameters: True,
    plain_steps: int = MOST_STEPS,
) -> Run | None:
    """Run every start a short way, then finish the most promising. None if all of them break.

    `size` is the number of points or tokens, and `sound` has the last word on a converged run.
    Unless the caller counts the steps, a run may leap once it has taken `plain_steps`.
    """
    capped, gain = settings.steps is not None, settings.tol * size
    steps = plain_steps if settings.steps is None else settings.steps
    heat = min(steps, HEAT_STEPS), max(gain, HEAT_TOL * size)
    runs = [run for run in map(partial(Run, keep=keep), starts) if run.advance(step, *heat)]
    for run in sorted(runs, key=lambda run: -run.trace[-1]):
        if not (run.advance(step, steps, gain) and (capped or run.hasten(step, MOST_STEPS, gain))):
            continue
        if not (run.converged or capped):
            raise FitError(
                "not_converged",
                f"EM had not converged after {MOST_STEPS:,} iterations, which suggests that k is "
                "more than the data support. Lower k, raise tol, or give steps= to see how far "
                "it gets.",
            )
        if not run.converged or sound(run.parameters):
            return run
    return None
