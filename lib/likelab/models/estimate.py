"""Find the maximum of a penalised likelihood, or the reason why there is none.

Most data need only Newton's method on X as it is. If the Hessian turns out too ill-conditioned to
trust, the columns are checked for collinearity and the climb starts again in a better basis. If a
climb goes on for long, the data are checked for separation.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from likelab.models.basis import Basis, orthogonal_basis, plain_basis
from likelab.models.blocks import lengths
from likelab.models.columns import Scaling, find_dependence, refuse_collinear
from likelab.models.cores import all_cores, share_out
from likelab.models.design import Block
from likelab.models.errors import FitError, listing
from likelab.models.families import Family, reported
from likelab.models.inputs import Array, Table
from likelab.models.newton import Climb, climb
from likelab.models.objective import EPS, Objective, Point
from likelab.models.separation import refuse_separation

MOST_WEIGHTS = 10_000  # their Hessian takes 800 MB
STAGES = (12, 8, 12, 32, 64, 640)  # Hessians between one check for separation and the next
SAMPLE_EVERY = 17  # a prime, so as not to fall in step with hours, weekdays or months


@dataclass(frozen=True)
class Estimate:
    theta: Array  # (1, n+1), or (K, n+1) for softmax
    std_err: Array
    value: float  # L without the penalty, up to the family's constant
    iterations: int
    objective: Objective
    weights: Array  # θ in the objective's basis

    def totals(self, measure: Callable[[slice, Array], Sequence[float]]) -> list[float]:
        """Add up `measure(rows, scores)` over blocks of rows. Xθ's terms could nearly cancel."""

        def add_up(share: Sequence[tuple[slice, Block]]) -> Array:
            return np.sum([measure(rows, X.scores(self.weights)[0]) for rows, X in share], axis=0)

        with all_cores(self.objective.X.size):
            return np.sum(share_out(add_up, self.objective.blocks), axis=0).tolist()


def estimate(table: Table, family: Family, l2: float, subject: str = "") -> Estimate:
    """`subject` says, for a message, what separation would tell apart."""
    iterations = 0
    # A step that overflows is noticed, and halved.
    with np.errstate(all="ignore"), all_cores(table.values.size * (family.outcomes - 1)):
        for basis in _bases(table, family, l2):
            objective = Objective(basis.Z, family, basis.prior, careful=basis.T is not None)
            for stage in _stages(objective):
                iterations += stage.iterations
                if stage.status == "converged":
                    return _report(basis, objective, stage.point, iterations)
                if not l2 and stage.iterations:
                    guesses = [basis.restore(theta) for theta in _headings(stage.point)]
                    refuse_separation(table, family, guesses, subject)
        raise _not_converged(table, basis, stage, l2)


def _headings(point: Point) -> Iterator[Array]:
    """Where the climb has got to, and where it would go next."""
    yield point.theta
    if point.root is not None:
        yield (point.root @ (point.root.T @ point.gradient)).reshape(point.theta.shape)


def _not_converged(table: Table, basis: Basis, stage: Climb, l2: float) -> FitError:
    names = list(table.columns)
    if stage.point.root is not None:  # name the columns whose weights are the least determined
        doubt = _std_err(basis, stage.point, np.eye(len(stage.point.theta)))[:, 1:].max(axis=0)
        doubt *= Scaling.of(table.values).spread
        names = [name for name, size in zip(names, doubt) if not size < doubt.max() / 100]
    return FitError(
        "not_converged",
        f"Newton's method did not converge: in the weights of {listing(names)}, the likelihood is "
        "too flat for floating point to find its top. The outcomes are all but separated, or the "
        f"data span too many orders of magnitude. Use a {'larger ' * (l2 > 0)}penalty l2, merge "
        "rare categories, or check X and y for wild values.",
        names,
    )


def _bases(table: Table, family: Family, l2: float) -> Iterator[Basis]:
    X = table.values
    m, n = X.shape
    weights = (family.outcomes - 1) * min(n + 1, m)
    if weights > MOST_WEIGHTS:
        raise FitError(
            "too_large",
            f"This model has {weights:,} weights to fit, and the limit is {MOST_WEIGHTS:,}. Use "
            "fewer columns or classes.",
        )
    if n < m or (l2 and (family.outcomes - 1) * n < 200):  # otherwise a basis of m is smaller
        yield plain_basis(X, l2)
    # With a penalty there is always an answer, so the numbers are taken exactly as given.
    found = find_dependence(X, EPS if l2 else table.eps)
    if not l2:
        refuse_collinear(table, found, ", or add a penalty (such as l2=1)")
    yield orthogonal_basis(X, found, l2)


def _stages(objective: Objective) -> Iterator[Climb]:
    """One climb, with a pause now and then."""
    theta = objective.null_theta()
    if len(objective.X) > 25 * SAMPLE_EVERY * theta.size and (stage := _shortcut(objective)):
        yield stage
    here = objective.at(theta, hessian=True)
    for hessians in STAGES:
        stage = climb(objective, here, hessians)
        yield stage
        if stage.status == "stuck":
            return
        here = stage.point


def _shortcut(objective: Objective) -> Climb | None:
    """Climb from the answer, and with the Hessian, that a sample of the rows gives cheaply.

    A sample can mislead, say by missing a rare category. That costs time but not accuracy, as
    convergence is judged on all the rows.
    """
    sample = objective.sample(SAMPLE_EVERY)
    rough = climb(sample, sample.at(sample.null_theta(), hessian=True), hessians=4, tol=0.05)
    if rough.status != "converged" or rough.point.root is None:
        return None
    root, variance = rough.point.root / np.sqrt(SAMPLE_EVERY), rough.point.variance * SAMPLE_EVERY
    start = objective.at(rough.point.theta)._replace(root=root, variance=variance)
    return climb(objective, start, hessians=4) if np.isfinite(start.value) else None


def _report(basis: Basis, objective: Objective, top: Point, iterations: int) -> Estimate:
    """Back to the caller's columns."""
    rows = reported(objective.family)
    theta, value = basis.restore(rows @ top.theta), top.value + objective.penalty(top.theta)[0]
    std_err = _std_err(basis, top, rows)
    return Estimate(theta, std_err, float(value), iterations, objective, top.theta)


def _std_err(basis: Basis, top: Point, rows: Array) -> Array:
    """The covariance of θ is (−H)⁻¹ = RRᵀ, so each standard error is the length of a row of R."""
    assert top.root is not None
    C, width = top.theta.shape
    roots = (rows @ top.root.reshape(C, -1)).reshape(len(rows), width, -1)
    if basis.T is None:
        return lengths(roots)
    share = 1 - 1 / len(rows) if len(rows) > 1 else 1  # weights that sum to 0 vary less
    return np.hypot([lengths(basis.T @ root) for root in roots], np.sqrt(share) * basis.unseen)
