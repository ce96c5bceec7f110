"""Expectation-maximisation: the one loop behind mixtures and topic models."""

import numbers
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from likelab.models.errors import FitError
from likelab.models.inputs import Array, read_whole

Parameters = tuple[Array, ...]
# An E-step and an M-step: gives L at the parameters, and the next ones. None if they are singular.
Step = Callable[[Parameters], tuple[float, Parameters] | None]

MOST_STEPS = 100_000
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
        return cls(read_whole(restarts, "restarts"), np.random.default_rng(seed), steps, float(tol))


@dataclass
class Run:
    """EM from one start. It can be paused, and taken up again."""

    following: Parameters
    keep: int  # how many of the first iterations to remember
    parameters: Parameters = ()
    trace: list[float] = field(default_factory=list)  # L at the start and after each iteration
    history: list[Parameters] = field(default_factory=list)

    def advance(self, step: Step, steps: int, gain: float) -> bool:
        """Iterate until `gain` is all there is left to gain, or `steps` in all. False if it broke."""
        while len(self.trace) <= steps and not self.has_converged(gain):
            if (result := step(self.following)) is None:
                return False
            self.parameters, (L, self.following) = self.following, result
            self.trace.append(L)
            if len(self.history) < self.keep:
                self.history.append(self.parameters)
        return True

    def has_converged(self, gain: float) -> bool:
        """A small step is not enough: EM also takes small steps on a plateau, far from the top.

        Near the top each gain is a fixed fraction of the one before, so what remains is the sum of
        a geometric series. While the gains are growing, there is no telling.
        """
        if len(self.trace) < 3 or gain == 0:
            return False
        before, last = self.trace[-2] - self.trace[-3], self.trace[-1] - self.trace[-2]
        return last <= 0 or (last < before and last / (1 - last / before) < gain)


def best_run(
    step: Step,
    starts: Iterable[Parameters],
    settings: Settings,
    size: float,
    keep: int = 0,
    sound: Callable[[Parameters], bool] = lambda parameters: True,
) -> Run | None:
    """Run every start a short way, then finish the most promising. None if all of them break.

    `size` is the number of points or tokens, and `sound` has the last word on a finished run.
    """
    steps = MOST_STEPS if settings.steps is None else settings.steps
    heat = min(steps, HEAT_STEPS), max(settings.tol, HEAT_TOL) * size
    runs = [run for start in starts if (run := Run(start, keep)).advance(step, *heat)]
    for run in sorted(runs, key=lambda run: -run.trace[-1]):
        if not run.advance(step, steps, settings.tol * size):
            continue
        if run.has_converged(settings.tol * size):
            if sound(run.parameters):
                return run
        elif settings.steps is not None:
            return run
        else:
            raise FitError(
                "not_converged",
                f"EM had not converged after {steps:,} iterations, which suggests that k is more "
                "than the data support. Lower k, raise tol, or give steps= to see where it gets to.",
            )
    return None
