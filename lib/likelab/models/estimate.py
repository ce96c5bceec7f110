"""Find the maximum of a penalised likelihood, or the reason why there is none.

Usually this comes to one line, with Newton's method starting from the intercept alone:

    climb(objective, objective.at(objective.null_theta()), steps, tol)

The rest is for when that is not enough. A climb that goes on for long pauses while the data are
checked for separation. One that gets stuck starts again in the next "basis": the same model on
columns that are easier to compute with, unless they turn out to be collinear.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from likelab.models.errors import FitError
from likelab.models.families import Family, to_all_classes
from likelab.models.guards.basis import Basis, bases
from likelab.models.guards.careful import CarefulObjective, not_converged
from likelab.models.guards.inputs import Array, Table
from likelab.models.guards.separation import refuse_separation
from likelab.models.newton import Climb, climb
from likelab.models.objective import Objective, Point
from likelab.models.penalty import Penalty
from likelab.models.speed.cores import all_cores
from likelab.models.speed.head_start import head_start, is_costly

MOST_WEIGHTS = 10_000  # their Hessian takes 800 MB
STAGES = (12, 8, 12, 32, 64, 640)  # Newton steps between one check for separation and the next


@dataclass(frozen=True)
class Estimate:
    theta: Array  # (1, n+1), or (K, n+1) for softmax
    std_err: Array
    L: float  # without the penalty, and without what the family leaves out
    iterations: int
    objective: Objective  # that was climbed, perhaps on other columns than X's
    theta_in_basis: Array  # θ for those columns


def estimate(table: Table, family: Family, l2: float, separated_what: str = "") -> Estimate:
    """`separated_what` is for the message, should the data be separated."""
    _refuse_too_large(table.values, family)
    iterations = 0
    # NumPy's warnings are off, because a step that overflows is noticed, and halved.
    with np.errstate(all="ignore"), all_cores(table.values.size * (family.outcomes - 1)):
        for basis in bases(table, family, l2):  # the second is reached only if the first fails
            penalty = Penalty(basis.P, to_all_classes(family)) if l2 else None
            objective = (CarefulObjective if basis.careful else Objective)(basis.Z, family, penalty)
            for point, status, steps in _attempts(objective):
                iterations += steps
                if status == "converged":
                    return _report(basis, objective, point, iterations)
                if not l2 and steps:
                    refuse_separation(table, family, basis, point, separated_what)
        raise not_converged(table, basis, point, l2)


def _attempts(objective: Objective) -> Iterator[Climb]:
    """Newton's method, with a pause now and then. A large problem tries a head start first."""
    # The scores end within about tol², and the standard errors within tol.
    tol = 1e-4 if is_costly(objective) else 1e-6
    if start := head_start(objective, tol):
        # It should be all but finished, so the first pause comes soon.
        yield from _climb_in_stages(objective, start.theta, (2, *STAGES), tol, start.steps)
    yield from _climb_in_stages(objective, objective.null_theta(), STAGES, tol)


def _climb_in_stages(
    objective: Objective, theta: Array, stages: Sequence[int], tol: float, earlier: int = 0
) -> Iterator[Climb]:
    here = objective.at(theta)
    for steps in stages:
        here, status, taken = climb(objective, here, steps, tol)
        yield Climb(here, status, earlier + taken)
        if status == "stuck":
            return
        earlier = 0


def _report(basis: Basis, objective: Objective, top: Point, iterations: int) -> Estimate:
    """The answer, as weights on the caller's columns."""
    assert top.root is not None
    rows = to_all_classes(objective.family)
    theta, std_err = basis.restore(rows @ top.theta), basis.standard_errors(top.root, rows)
    L = top.height + (objective.penalty.at(top.theta)[0] if objective.penalty else 0)
    return Estimate(theta, std_err, float(L), iterations, objective, top.theta)


def _refuse_too_large(X: Array, family: Family) -> None:
    m, n = X.shape
    weights = (family.outcomes - 1) * min(n + 1, m)  # more columns than rows are combined into m
    if weights > MOST_WEIGHTS:
        raise FitError(
            "too_large",
            f"This model has {weights:,} weights to fit, and the limit is {MOST_WEIGHTS:,}. Use "
            "fewer columns or classes.",
        )
