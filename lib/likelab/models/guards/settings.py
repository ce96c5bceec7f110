"""The options that every fit by EM takes."""

import numbers
from dataclasses import dataclass
from typing import Any

import numpy as np

from likelab.models.errors import FitError
from likelab.models.guards.inputs import read_whole


@dataclass(frozen=True)
class Settings:
    restarts: int
    seed: Any  # for np.random.default_rng
    steps: int | None
    tol: float


def read_settings(restarts: Any, seed: Any, steps: Any, tol: Any) -> Settings:
    if not (isinstance(tol, numbers.Real) and 0 <= float(tol) < np.inf):
        raise FitError("bad_argument", f"tol must be a finite number, 0 or more, not {tol!r}.")
    if tol == 0 and steps is None:
        raise FitError("bad_argument", "With tol=0 a run never ends. Give steps= as well.")
    steps = None if steps is None else read_whole(steps, "steps", least=0)
    seed = read_whole(seed, "seed", least=0) if isinstance(seed, numbers.Real | str) else seed
    return Settings(read_whole(restarts, "restarts"), seed, steps, float(tol))
