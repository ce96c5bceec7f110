"""The distributions of y. They are all that differs between one regression and another.

Scores are θᵀx, with shape (C, rows). C is 1, except for softmax, which scores K − 1 classes
against class 0. With a canonical link, the first derivative of L by a score is the residual,
y − E[y], and the second is minus the variance of y.
"""

from collections.abc import Iterable
from dataclasses import dataclass
from itertools import combinations
from typing import ClassVar

import numpy as np

from likelab.models.inputs import Array

# L up to a constant; the residuals; the variances, one array for each pair of outcomes.
Terms = tuple[float, Array, Iterable[Array]]


def sigmoid(z: Array) -> Array:
    """σ(z), with no overflow."""
    e = np.exp(-np.abs(z))
    return np.where(z >= 0, 1, e) / (1 + e)


def softmax(scores: Array) -> tuple[Array, Array]:
    """exp(scores) scaled to sum to 1 down each column, and the log of what it was divided by."""
    top = scores.max(axis=0)
    h = scores - top
    np.exp(h, out=h)
    total = h.sum(axis=0)
    h /= total
    return h, top + np.log(total)


@dataclass(frozen=True)
class Binomial:
    """y successes out of `trials`, each with probability h = σ(score). Labels are single trials."""

    y: Array
    trials: Array | None = None
    outcomes: ClassVar[int] = 2

    def take(self, rows: slice) -> "Binomial":
        return Binomial(self.y[rows], None if self.trials is None else self.trials[rows])

    def totals(self) -> Array:
        """Failures and successes."""
        trials = len(self.y) if self.trials is None else self.trials.sum()
        return np.array([trials - (successes := self.y.sum()), successes])

    def null_scores(self) -> Array:
        failures, successes = self.totals()
        return np.log([successes / failures])

    def terms(self, scores: Array, rows: slice) -> Terms:
        # Everything comes from the chance of the less likely outcome. Through 1 − h it would
        # round to 0, and a run on separable data would seem to have converged.
        z = scores[0]
        odds = np.exp(-np.abs(z))
        total = 1 + odds
        unlikely, cost, guess = odds / total, np.log(total).sum(), ~np.signbit(z)
        if self.trials is not None:
            trials = self.trials[rows]
            unlikely, cost, guess = trials * unlikely, trials @ np.log1p(odds), trials * guess
        elif cost < 1e-3 * len(z):  # twice as slow, but it keeps the digits of a near-perfect fit
            cost = np.log1p(odds).sum()
        miss = self.y[rows] - guess
        residual = miss + np.copysign(unlikely, z)
        return miss.dot(z) - cost, residual[None], [unlikely / total]

    def seen(self) -> Array:
        return np.array([self.y < (1 if self.trials is None else self.trials), self.y > 0])


@dataclass(frozen=True)
class Poisson:
    """A count y with mean μ = exp(score + offset). The offset is the log of the exposure."""

    y: Array
    offset: Array
    outcomes: ClassVar[int] = 2

    def take(self, rows: slice) -> "Poisson":
        return Poisson(self.y[rows], self.offset[rows])

    def null_scores(self) -> Array:
        top = self.offset.max()
        return np.log([self.y.sum() / np.exp(self.offset - top).sum()]) - top

    def terms(self, scores: Array, rows: slice) -> Terms:
        y, log_mu = self.y[rows], scores[0] + self.offset[rows]
        mu = np.exp(log_mu)
        return y.dot(log_mu) - mu.sum(), (y - mu)[None], [mu]

    def seen(self) -> Array:
        """Like successes in endless trials: every row has failures, and some have successes."""
        return np.array([np.ones(len(self.y), dtype=bool), self.y > 0])


@dataclass(frozen=True)
class Softmax:
    """One of K classes, with probabilities h = softmax(0, scores)."""

    y: Array  # each row's class, 0 to K − 1
    outcomes: int

    def take(self, rows: slice) -> "Softmax":
        return Softmax(self.y[rows], self.outcomes)

    def totals(self) -> Array:
        return np.bincount(self.y, minlength=self.outcomes)

    def null_scores(self) -> Array:
        totals = self.totals()
        return np.log(totals[1:] / totals[0])

    def terms(self, scores: Array, rows: slice) -> Terms:
        scores = np.concatenate([np.zeros_like(scores[:1]), scores])
        h, log_total = softmax(scores)
        own = self.y[rows] == np.arange(self.outcomes)[:, None]
        others = h * ~own
        miss = others.sum(axis=0)  # 1 − h for the row's own class, without the rounding
        if miss.max() < 0.5:  # keeps the digits of a near-perfect fit
            L = np.log1p(-miss).sum()
        else:
            L = ((own * scores).sum(axis=0) - log_total).sum()
        variances = (h[a] * h[b] for a, b in pairs(self))
        return L, own[1:] * miss - others[1:], variances

    def seen(self) -> Array:
        return self.y == np.arange(self.outcomes)[:, None]


# `seen` says, with shape (outcomes, rows), which outcomes happened in each row.
# `null_scores` are the best scores for a model with no features.
Family = Binomial | Poisson | Softmax


def pairs(family: Family) -> list[tuple[int, int]]:
    return list(combinations(range(family.outcomes), 2))


def reported(family: Family) -> Array:
    """The matrix that turns the C rows of θ that are fitted into the rows that are reported.

    Softmax is unchanged by adding one vector to every class's weights. Of all those equal
    answers, the one that sums to 0 over the classes has the smallest penalty.
    """
    K = family.outcomes
    return np.eye(K)[:, 1:] - 1 / K if isinstance(family, Softmax) else np.ones((1, 1))
