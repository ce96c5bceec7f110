"""EM finds the top of whichever hill it starts on, so try several starts (lessons 09 and 10).

Each start gets a short tryout, and only the one that gets highest is finished.
"""

import math
from collections.abc import Iterable

from likelab.models.em import Model, Parameters, Run, iterates
from likelab.models.errors import FitError
from likelab.models.guards.settings import Settings
from likelab.models.speed.momentum import with_momentum

MOST_STEPS = 50_000
TRYOUT_STEPS, TRYOUT_TOL = 100, 1e-5


def best_run(model: Model, starts: Iterable[Parameters], settings: Settings) -> Run | None:
    """The finished run from the most promising start that does not break. None if they all do."""
    steps = MOST_STEPS if settings.steps is None else settings.steps
    while True:
        leader, others = _tryout(model, starts, settings, steps)
        if leader is None:
            return None
        intact = leader.advance(steps, settings.tol)
        if intact and model.is_sound(leader.parameters, leader.converged):
            break
        starts = others  # it broke on the way, so they get another chance

    if leader.converged or settings.steps is not None:
        return leader
    raise FitError(
        "not_converged",
        f"EM had not converged after {MOST_STEPS:,} iterations, which suggests that k is more than "
        "the data support. Lower k, raise tol, or give steps= to see how far it gets.",
    )


def _tryout(
    model: Model, starts: Iterable[Parameters], settings: Settings, steps: int
) -> tuple[Run | None, list[Parameters]]:
    """The run that gets highest in a short time, and the other starts that did not break."""
    leader, unbroken = None, []
    for start in starts:
        # A caller who counts the steps gets plain ones, as in the lessons.
        run = Run(model, start, with_momentum if settings.steps is None else iterates)
        rival = leader.trace[-1] if leader else -math.inf
        intact = run.advance(min(steps, TRYOUT_STEPS), max(settings.tol, TRYOUT_TOL), rival)
        if intact and model.is_sound(run.parameters, converged=False):
            unbroken.append(start)
            if run.trace[-1] > rival:
                leader = run
    return leader, [start for start in unbroken if leader and start is not leader.start]
