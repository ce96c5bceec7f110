"""Find the maximum of a penalised likelihood, or the reason why there is none.

Nearly always, the first `climb` converges, and that is all. If it gets stuck, there are two things
to change: where it starts, and the "basis", which is the same model on columns that are easier to
compute with. Separation and collinear columns are refused along the way.
"""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from likelab.models.errors import FitError
from likelab.models.families import Family, to_all_classes
from likelab.models.guards.basis import Basis, bases
from likelab.models.guards.careful import CarefulObjective, not_converged
from likelab.models.guards.inputs import Array, Table
from likelab.models.guards.separation import SeparationWatch
from likelab.models.newton import Climb, climb
from likelab.models.objective import Objective, Point
from likelab.models.penalty import Penalty
from likelab.models.speed.cores import all_cores
from likelab.models.speed.head_start import Start, head_start, is_costly

MOST_WEIGHTS = 10_000  # their Hessian takes 800 MB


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
    X, iterations = table.values, 0
    _refuse_too_large(X, family)
    # NumPy's warnings are off, because a step that overflows is noticed, and halved.
    with np.errstate(all="ignore"), all_cores(X.size * (family.outcomes - 1), X.nbytes):
        for basis in bases(table, family, l2):  # X as it is, if it has more rows than columns
            objective = _objective_on(basis, family, l2)
            top = _find_top(objective, SeparationWatch(table, family, basis, l2, separated_what))
            iterations += top.steps
            if top.converged:
                return _report(basis, objective, top.point, iterations)
        raise not_converged(table, basis, top.point, l2)


def _find_top(objective: Objective, watch: SeparationWatch) -> Climb:
    """Newton's method. A large problem gets a head start, whose cheaper steps are counted too."""
    # The scores end within about tol², and the standard errors within tol.
    tol = 1e-4 if is_costly(objective) else 1e-6
    steps = 0
    for start in _starts(objective, tol):
        watch.begin(start.steps)
        top = climb(objective, start.theta, tol, watch=watch.on_the_way)
        steps += start.steps + top.steps
        if top.converged:
            break
        watch.when_stuck(top.point, top.steps)
    return Climb(top.point, top.converged, steps)


def _objective_on(basis: Basis, family: Family, l2: float) -> Objective:
    penalty = Penalty(basis.P, to_all_classes(family)) if l2 else None
    if basis.careful:
        return CarefulObjective(basis.Z, family, penalty)
    return Objective(basis.Z, family, penalty)


def _starts(objective: Objective, tol: float) -> Iterator[Start]:
    """The head start, if there is one, and then the best θ that uses the intercept alone."""
    if near_the_top := head_start(objective, tol):
        yield near_the_top
    yield Start(objective.null_theta(), steps=0)


def _report(basis: Basis, objective: Objective, top: Point, iterations: int) -> Estimate:
    """The answer, as weights on the caller's columns."""
    assert top.root is not None
    to_classes = to_all_classes(objective.family)  # just 1, except for softmax
    theta = basis.restore(to_classes @ top.theta)
    std_err = basis.standard_errors(top.root, to_classes)  # lesson 04's sqrt(diag(inv(-H)))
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
