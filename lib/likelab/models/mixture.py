"""Fitting a mixture."""

from dataclasses import dataclass, replace
import numpy as np
from likelab.models.errors import FitError
from likelab.models.gaussians import Mixture
from likelab.models.inputs import *


@dataclass(frozen=True, eq=False)
class MixtureFit(Mixture):
    bic: float
    converged: bool
    iterations: int
    history: tuple
    trace: Array


def fit_gaussian_mixture(X, k, *, start=None, restarts=10, seed=0, steps=None, tol=1e-10):
    table = read_examples(X)
    X = table.values
    m, n = X.shape
    rng = np.random.default_rng(seed)
    cov = np.atleast_2d(np.cov(X.T, bias=True))
    distinct = np.unique(X, axis=0)
    if len(distinct) < k:
        raise FitError("too_few_distinct_points", "Too few distinct points. Lower k.")
    best = None
    for _ in range(restarts if start is None else 1):
        s = rng.choice(distinct, k, replace=False) if start is None else start
        if isinstance(s, Mixture):
            s = s.weights, s.means, s.covariances
        if not (isinstance(s, tuple) and len(s) == 3 and np.ndim(s[2]) == 3):
            s = np.full(k, 1 / k), np.reshape(s, (k, n)), np.array([cov] * k)
        history, done = [], False
        for _ in range(5000 if steps is None else steps + 1):
            if (
                np.linalg.eigvalsh(
                    np.linalg.inv(np.linalg.cholesky(cov))
                    @ s[2]
                    @ np.linalg.inv(np.linalg.cholesky(cov)).T
                ).min()
                < 1e-12
            ):
                history = []
                break
            g = Mixture(*(np.array(a, float) for a in s), 0.0, table.columns)
            history.append(g := replace(g, log_likelihood=float(g.log_density(X).sum())))
            if (
                done := tol > 0
                and len(history) > 1
                and g.log_likelihood - history[-2].log_likelihood < tol * m
            ):
                break
            Q = g.predict_proba(X).T
            N = Q.sum(1)
            mu = Q @ X / N[:, None]
            d = X.T - mu[:, :, None]
            s = N / m, mu, (d * Q[:, None]) @ d.transpose(0, 2, 1) / N[:, None, None]
        if history and (best is None or g.log_likelihood > best.log_likelihood):
            bic = (k * (1 + n + n * (n + 1) / 2) - 1) * np.log(m) - 2 * g.log_likelihood
            best = MixtureFit(
                **vars(g),
                bic=bic,
                converged=done,
                iterations=len(history) - 1,
                history=tuple(history),
                trace=np.array([h.log_likelihood for h in history]),
            )
    if best is None:
        raise FitError("collapsed_component", "A component collapsed. Lower k.")
    return best
