"""How well a fit explains y: its log-likelihood, and its deviance (lesson 07).

The deviance is twice the gap between L and the L of a "saturated" model, which predicts every y
exactly. For counts it is computed first, and L from it. At y = 10¹¹ the terms of
y log μ − μ − log y! are near 10¹² and their sum is near −14, so adding them would lose its digits.
"""

import math
from collections.abc import Callable
from typing import Any

import numpy as np

from likelab.models.estimate import Estimate
from likelab.models.families import Binomial, Poisson
from likelab.models.guards.inputs import Array
from likelab.models.speed.cores import add_up, all_cores
from likelab.models.speed.design import Block

LARGE = 256  # a count from which Stirling's series for log y! is exact to the last digit
_SATURATED = np.array(
    [y * math.log(max(y, 1)) - y - math.lgamma(y + 1) for y in range(LARGE)] + [0]
)


def label_measures(L: float, totals: Array) -> dict[str, Any]:
    """A saturated model gives every label probability 1, so for labels the deviance is −2L.

    `totals` counts the labels of each class, along its last axis.
    """
    L = min(L, 0.0)
    null_L = (totals * np.log(totals / totals.sum(axis=-1, keepdims=True))).sum()
    return {"log_likelihood": L, "deviance": -2 * L, "null_deviance": -2 * float(null_L)}


def poisson_measures(best: Estimate) -> dict[str, Any]:
    null_score = best.objective.family.null_scores()

    def measure(family: Poisson, z: Array) -> list[float]:
        y, log_mu = family.y, z + family.offset
        mu = np.exp(log_mu)
        residual = y - mu
        gain = y.dot(z - null_score) + residual.sum()  # L minus the null model's L
        pearson = residual.dot(residual / np.maximum(mu, 1e-250))
        return [_saturated(y), _deviance(y, log_mu, mu), gain, pearson]

    saturated, deviance, gain, pearson = _totals(best, measure)
    freedom = len(best.objective.X) - best.theta_in_basis.size
    return {
        "log_likelihood": saturated - deviance / 2,
        "deviance": deviance,
        "null_deviance": deviance + 2 * max(gain, 0),
        "dispersion": pearson / freedom if freedom > 0 else np.nan,
    }


def binomial_measures(best: Estimate) -> dict[str, Any]:
    """A binomial count is two Poisson counts, of successes and of failures, given their sum."""
    null_score = best.objective.family.null_scores()

    def measure(family: Binomial, z: Array) -> list[float]:
        assert family.trials is not None
        trials, successes, failures = family.trials, family.y, family.trials - family.y
        log_n = np.log(trials)

        def deviance(z: Array) -> float:
            log_h, log_rest = -np.logaddexp(0, -z), -np.logaddexp(0, z)  # log h, log(1 − h)
            return _deviance(successes, log_n + log_h) + _deviance(failures, log_n + log_rest)

        saturated = _saturated(successes) + _saturated(failures) - _saturated(trials)
        return [saturated, deviance(z), deviance(null_score)]

    saturated, deviance, null_deviance = _totals(best, measure)
    return {
        "log_likelihood": saturated - deviance / 2,
        "deviance": deviance,
        "null_deviance": null_deviance,
    }


def _totals(best: Estimate, measure: Callable[[Any, Array], list[float]]) -> list[float]:
    """Add up what `measure` makes of each block's family and scores."""

    def in_block(block: Block) -> list[float]:
        return measure(block.family, block.design().scores(best.theta_in_basis)[0])

    with all_cores(best.objective.X.size, best.objective.X.nbytes):
        return list(map(float, add_up(in_block, best.objective.blocks)))


def _saturated(y: Array) -> float:
    """Σ y log y − y − log y!, the log-likelihood of a model that predicts every count exactly."""
    total = _SATURATED.take(np.minimum(y, LARGE).astype(np.intp)).sum()
    if len(large := y[y >= LARGE]):  # Stirling's series
        total -= (np.log(2 * np.pi * large) / 2 + 1 / (12 * large) - large**-3 / 360).sum()
    return float(total)


def _deviance(y: Array, log_mu: Array, mu: Array | None = None) -> float:
    """2 Σ [y log(y/μ) − (y − μ)]. Give μ as well if it is at hand."""
    d = np.log(np.maximum(y, 1)) - log_mu
    terms = y * d - (y - (np.exp(log_mu) if mu is None else mu))
    if y.max() >= LARGE:
        close = (y >= LARGE) & (np.abs(d) < 1)
        terms[close] = y[close] * (d[close] + np.expm1(-d[close]))  # the same, as μ = y exp(−d)
    return max(2 * float(terms.sum()), 0.0)
