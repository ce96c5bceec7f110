"""Fit a Gaussian mixture with full covariances (lesson 10)."""

import math
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

from likelab.models.em import Iterate, Parameters, Run
from likelab.models.gaussians import Mixture, bells_of, e_step_and_tally, m_step, merged
from likelab.models.guards.collapse import has_collapsed, has_twins, require_room, why_collapsed
from likelab.models.guards.inputs import Array, Table, read_examples, read_whole
from likelab.models.guards.settings import Settings, read_settings
from likelab.models.restarts import best_run
from likelab.models.speed.cores import all_cores, combine
from likelab.models.speed.momentum import push
from likelab.models.speed.points import in_blocks, transposed
from likelab.models.starts import broad_starts, clustered_starts, given_starts

HISTORY = 200_000  # numbers kept for animation


@dataclass(frozen=True, eq=False, repr=False)
class MixtureFit(Mixture):
    bic: float  # lower is better
    converged: bool  # False only if `steps` cut the run short
    iterations: int
    history: tuple[Mixture, ...]  # the start and each iteration; a long run skips to its last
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

    A `start` is means, or weights, means and covariances, and the components keep its order.
    Otherwise there are `restarts`, and the heaviest component comes first. With `steps` it is
    plain EM, for at most so many. `tol` is the gain in L, for each point, not worth having.
    """
    table, k = read_examples(X), read_whole(k, "k")
    settings = read_settings(restarts, seed, steps, tol)
    model = MixtureModel(table, k)
    with np.errstate(all="ignore"), all_cores(k * table.values.size, table.values.nbytes):
        np.setbufsize(512)  # within this block, NumPy works on short rows without copying them
        for starts in _plans(model, k, start, settings):
            if run := best_run(model, starts, settings):
                break
    if run is None:
        raise why_collapsed(table, k, started=start is not None)
    order = np.argsort(-run.parameters[0], kind="stable") if start is None else np.arange(k)
    return _report(run, table, model.origin, order)


class MixtureModel:
    """An em.Model whose parameters are weights, means and covariances."""

    plain_steps = 20  # the first steps are long ones, and need no help

    def __init__(self, table: Table, k: int) -> None:
        m, n = table.values.shape
        self.X, self.eps = transposed(table.values), table.eps
        low, high = self.X.min(axis=1).astype(float), self.X.max(axis=1).astype(float)
        require_room(table, high - low, k)
        self.origin = np.zeros(n)
        if self.X.dtype == float:  # narrower numbers leave digits to spare
            # Measuring from the point nearest 0 in the box around the data takes off any offset.
            self.origin = np.minimum(np.maximum(low, 0), high)
            self.X -= self.origin[:, None]
        self.blocks = in_blocks(self.X, k)
        self.size: float = m
        self.frames = max(20, HISTORY // (k * (n + 1) ** 2 + 100))

    def step(self, parameters: Parameters) -> tuple[float, Parameters]:
        """The lesson's `m_step(X, e_step(X, weights, means, covs))`, a block at a time."""
        bells = bells_of(*parameters)
        points = combine(lambda X: e_step_and_tally(bells, X), self.blocks, merged)
        return points.L, m_step(points, self.size)

    def pushed(self, here: Iterate, earlier: Parameters, momentum: float) -> Parameters:
        parts = zip(here.improved, here.parameters, earlier)
        weights, means, covariances = (push(*part, momentum) for part in parts)
        return weights / weights.sum(), means, covariances

    def is_sound(self, parameters: Parameters, converged: bool) -> bool:
        bells, (weights, _, covariances) = bells_of(*parameters), parameters
        if has_collapsed(bells, covariances, self.origin, self.eps):
            return False
        if not converged:
            return True
        enough = weights.min() * self.size > len(self.X) + 0.5  # n dimensions take n + 1 points
        return enough and not has_twins(bells, covariances)


def _plans(
    model: MixtureModel, k: int, start: Any, settings: Settings
) -> Iterator[Iterable[Parameters]]:
    """Groups of starts. A group is tried only if every start before it has broken."""
    if start is not None:
        for given in given_starts(start, model.X, k, model.origin):
            yield [given]
    else:
        rng = np.random.default_rng(settings.seed)
        yield clustered_starts(model.X, k, settings.restarts, rng)
        yield broad_starts(model.X, k, settings.restarts, rng)


def _report(run: Run, table: Table, origin: Array, order: Array) -> MixtureFit:
    """Put the components in order and the means back in place, in every frame at once."""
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
