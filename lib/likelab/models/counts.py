"""The Poisson log-likelihood in two parts that keep their digits when counts are huge.

At y = 10¹¹ the terms of y log μ − μ − log y! are near 10¹², and their sum is near −14. So it is
split as (its value at μ = y) − (deviance / 2), and each part is computed without cancellation.
"""

import math

import numpy as np

from likelab.models.inputs import Array

LARGE = 256
_SATURATED = np.array(
    [y * math.log(max(y, 1)) - y - math.lgamma(y + 1) for y in range(LARGE)] + [0]
)


def saturated(y: Array) -> float:
    """Σ y log y − y − log y!, the log-likelihood of a model that predicts every count exactly."""
    total = _SATURATED.take(np.minimum(y, LARGE).astype(np.intp)).sum()
    if len(large := y[y >= LARGE]):  # Stirling's series
        total -= (np.log(2 * np.pi * large) / 2 + 1 / (12 * large) - large**-3 / 360).sum()
    return float(total)


def deviance(y: Array, log_mu: Array, mu: Array | None = None) -> float:
    """2 Σ y log(y/μ) − (y − μ). Give μ as well if it is at hand."""
    d = np.log(np.maximum(y, 1)) - log_mu
    terms = y * d - (y - (np.exp(log_mu) if mu is None else mu))
    if y.max() >= LARGE:
        close = (y >= LARGE) & (np.abs(d) < 1)
        terms[close] = y[close] * (d[close] + np.expm1(-d[close]))  # the same, as μ = y exp(−d)
    return max(2 * float(terms.sum()), 0.0)
