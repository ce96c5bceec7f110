"""Fit a Gaussian mixture with full covariances (lesson 10)."""

import math
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np

from likelab.models.em import Parameters, Run, best_run
from likelab.models.gaussians import Mixture, bells_of, e_step, in_blocks, m_step, merged
from likelab.models.guards.collapse import has_collapsed, require_room, why_collapsed
from likelab.models.guards.inputs import Array, Table, read_examples, read_whole
from likelab.models.guards.settings import read_settings
from likelab.models.speed.cores import all_cores, combine
from likelab.models.starts import broad_starts, clustered_starts, given_start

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
    settings = read_settings(restarts, seed, steps, tol)
    model = MixtureModel(table, k)
    with np.errstate(all="ignore"), all_cores(k * table.values.size):
        if start is not None:
            run = best_run(model, [given_start(start, model.X, k, model.origin)], settings)
        else:
            draws = model.X, k, settings.restarts, np.random.default_rng(settings.seed)
            run = best_run(model, clustered_starts(*draws), settings)
            run = run or best_run(model, broad_starts(*draws), settings)
    if run is None:
        raise why_collapsed(table, k, started=start is not None)
    order = np.argsort(-run.parameters[0], kind="stable") if start is None else np.arange(k)
    return _report(run, table, model.origin, order)


class MixtureModel:
    """An em.Model whose parameters are weights, means and covariances."""

    plain_steps = 20  # the first steps are long ones, and need no help

    def __init__(self, table: Table, k: int) -> None:
        m, n = table.values.shape
        self.X, self.eps = np.array(table.values.T, dtype=float, order="C"), table.eps
        require_room(table, self.X, k)
        # Moving the data towards 0, but never past it, removes an offset and loses no digit.
        self.origin = np.minimum(np.maximum(self.X.min(axis=1), 0), self.X.max(axis=1))
        self.X -= self.origin[:, None]
        self.blocks = in_blocks(self.X, k)
        self.size: float = m
        self.frames = max(20, HISTORY // (k * (n + 1) ** 2 + 100))

    def step(self, parameters: Parameters) -> tuple[float, Parameters]:
        try:
            bells = bells_of(*parameters)
        except np.linalg.LinAlgError:  # a covariance has no width left
            return math.nan, parameters
        points = combine(partial(e_step, bells), self.blocks, merged)
        return points.L, m_step(points, self.size)

    def pushed(self, now: Parameters, before: Parameters, momentum: float) -> Parameters:
        weights, means, covariances = (a + momentum * (a - b) for a, b in zip(now, before))
        return weights / weights.sum(), means, covariances

    def is_sound(self, parameters: Parameters, converged: bool) -> bool:
        weights, means, covariances = parameters
        if converged and weights.min() * self.size < len(self.X) + 0.5:
            return False  # it takes n + 1 points to span n dimensions
        return not has_collapsed(means, covariances, self.origin, self.eps)


def _report(run: Run, table: Table, origin: Array, order: Array) -> MixtureFit:
    shown = [*run.history[: len(run.trace) - 1], run.parameters]
    weights, means, covariances = (np.array(part)[:, order] for part in zip(*shown))
    Ls = [*run.trace[: len(shown) - 1], run.trace[-1]]
    history = [Mixture(*f, table.columns) for f in zip(weights, means + origin, covariances, Ls)]

    (m, n), k = table.values.shape, len(order)
    free = (k - 1) + k * n + k * n * (n + 1) // 2
    return MixtureFit(
        **vars(history[-1]),
        bic=free * math.log(m) - 2 * run.trace[-1],
        converged=run.converged,
        iterations=len(run.trace) - 1,
        history=tuple(history),
        trace=np.array(run.trace),
    )
