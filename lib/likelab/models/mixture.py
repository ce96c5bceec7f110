"""Fit a Gaussian mixture with full covariances."""

from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np

from likelab.models.columns import find_dependence, refuse_collinear
from likelab.models.cores import all_cores
from likelab.models.em import Parameters, Run, Settings, best_run
from likelab.models.errors import FitError, listing
from likelab.models.gaussians import THINNEST, Mixture, em_step, point_blocks
from likelab.models.inputs import Array, Table, read_examples, read_whole
from likelab.models.starts import broad_starts, clustered_starts, given_start

PLAIN_STEPS = 200  # with more components than clusters, plain EM can need tens of thousands
HISTORY = 200_000  # numbers kept for animation


@dataclass(frozen=True, eq=False, repr=False)
class MixtureFit(Mixture):
    bic: float  # lower is better
    converged: bool  # False only if `steps` cut the run short
    iterations: int
    history: tuple[Mixture, ...]  # the start and each iteration; of a long run, the first and last
    trace: Array  # L at the start and after every iteration


def fit_gaussian_mixture(
    X: Any,
    k: int,
    *,
    start: Any = None,
    restarts: int = 10,
    seed: Any = 0,
    steps: int | None = None,
    tol: float = 1e-10,
) -> MixtureFit:
    """The best local maximum that EM finds in which no component has collapsed.

    With `start` (means, or weights, means and covariances) there is one run, and the components
    keep their order. Otherwise there are `restarts`, and the heaviest component comes first.
    `steps` cuts the run short. `tol` is the gain in L, for each point, that is not worth having.
    """
    table, k = read_examples(X), read_whole(k, "k")
    settings = Settings.read(restarts, seed, steps, tol)
    m, n = table.values.shape
    X = np.array(table.values.T, order="C")
    _require_room(table, X, k)
    # Moving the data towards 0, but never past it, removes an offset and loses no digit.
    origin = np.clip(0, X.min(axis=1), X.max(axis=1))
    X -= origin[:, None]
    rounding = table.eps * np.abs(origin), np.maximum(table.eps, 1e-13)
    step = partial(em_step, [X[:, points] for points in point_blocks(X, k)], rounding)

    def enough_points(parameters: Parameters) -> bool:
        return parameters[0].min() * m > n + 0.5  # it takes n + 1 to span n dimensions

    keep = max(20, HISTORY // (k * (n + 1) ** 2 + 100))
    search = partial(
        best_run,
        step,
        settings=settings,
        size=m,
        keep=keep,
        sound=enough_points,
        plain_steps=PLAIN_STEPS,
    )
    with np.errstate(all="ignore"), all_cores(k * X.size):
        if start is not None:
            run = search([given_start(start, X, k, origin)])
        else:
            draws = X, k, settings.restarts, settings.rng
            run = search(clustered_starts(*draws)) or search(broad_starts(*draws))
    if run is None:
        raise _why_collapsed(table, k, started=start is not None)
    order = np.argsort(-run.parameters[0], kind="stable") if start is None else np.arange(k)
    return _report(run, table, origin, order)


def _require_room(table: Table, X: Array, k: int) -> None:
    """Refuse what can be seen to have no answer before any run."""
    n, m = X.shape
    if n == 0:
        raise FitError("no_data", "X has no columns. Give at least one.")
    needed, distinct = k * (n + 1), set[tuple[float, ...]]()
    for first in range(0, m, needed + 100):  # nearly always, the first few points settle it
        distinct.update(map(tuple, X[:, first : first + needed + 100].T.tolist()))
        if len(distinct) >= needed:
            break
    else:
        raise FitError(
            "too_few_distinct_points",
            f"X has too few distinct points: {len(distinct)}. A Gaussian in {n} dimension"
            f"{'s' * (n > 1)} needs {n + 1}, so k = {k} needs {needed}. Lower k, use fewer "
            "columns, or add data.",
        )
    extent = X.max(axis=1) - X.min(axis=1)
    if not extent.all():
        refuse_collinear(table, find_dependence(table.values, table.eps))
    if names := [c for c, size in zip(table.columns, extent) if not 1e-140 < size < 1e140]:
        raise FitError(
            "out_of_range",
            f"The variance of {listing(names)} is beyond the range of floating point. Rescale it.",
            names,
        )


def _why_collapsed(table: Table, k: int, started: bool) -> FitError:
    found = find_dependence(table.values, table.eps)
    refuse_collinear(table, found)
    # Of what is collinear to seven digits, a covariance matrix keeps nothing.
    centre, spread = np.abs(found.scaling.centre), found.scaling.spread
    coarse = np.maximum(table.eps, THINNEST * spread / (centre + spread))
    refuse_collinear(table, find_dependence(table.values, coarse))
    few_values = [c for c, x in zip(table.columns, table.values.T) if len(np.unique(x)) <= 2 * k]
    cure = "Try another start, lower k" if started else "Lower k, try more restarts"
    hint = f" Columns with few distinct values invite this: {listing(few_values)}."
    return FitError(
        "collapsed_component",
        f"From {'this' if started else 'every'} start, a component collapsed: it lost its points, "
        "or shrank onto an outlier, repeated values or a flat set of points, where the likelihood "
        f"grows without limit. {cure}, or remove outliers.{hint * bool(few_values)}",
        few_values,
    )


def _report(run: Run, table: Table, origin: Array, order: Array) -> MixtureFit:
    def frame(parameters: Parameters, L: float) -> Mixture:
        weights, means, covariances = (part.take(order, axis=0) for part in parameters)
        return Mixture(weights, means + origin, covariances, L, table.columns)

    m, n = table.values.shape
    last = frame(run.parameters, run.trace[-1])
    free = len(order) * (1 + n + n * (n + 1) // 2) - 1
    return MixtureFit(
        **vars(last),
        bic=free * float(np.log(m)) - 2 * last.log_likelihood,
        converged=run.converged,
        iterations=len(run.trace) - 1,
        history=(*map(frame, run.history, run.trace[:-1]), last),
        trace=np.array(run.trace),
    )
