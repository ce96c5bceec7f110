"""The distributions of y. Change the family, and the same loop fits another model (lesson 08).

A family turns the scores z = θᵀx into `Terms`: the log-likelihood L, the residuals y − E[y] that
make its gradient, and the variances of y that make its Hessian.

Scores have one column for each example. They have one row, except in softmax regression, which
scores each of the other classes against class 0. So they, and θ, have `outcomes` − 1 rows.
"""

from collections.abc import Iterable
from dataclasses import dataclass
from itertools import combinations
from typing import ClassVar, NamedTuple

import numpy as np

from likelab.models.guards.inputs import Array
from likelab.models.speed.logs import sum_log1p


class Terms(NamedTuple):
    L: float  # leaving out what does not depend on θ, such as log y!
    residual: Array  # shaped like the scores
    variances: Iterable[Array]  # one array, except for softmax: see hessian.softmax_minus_hessian


def sigmoid(z: Array) -> Array:
    """σ(z), with no overflow."""
    e = np.exp(-np.abs(z))
    return np.where(z >= 0, 1, e) / (1 + e)


def softmax(scores: Array) -> tuple[Array, Array]:
    """exp(scores) scaled to sum to 1 down each column, and the log-sum-exp of each column."""
    shift = scores.max(axis=0) + 1  # any shift gives the same h; with the 1, exp is quicker
    h = scores - shift
    np.exp(h, out=h)
    total = h.sum(axis=0)
    h /= total
    return h, shift + np.log(total)


@dataclass(frozen=True)
class Poisson:
    """A count y with mean μ = exp(z + offset). The offset is the log of the exposure."""

    y: Array
    offset: Array | float = 0.0
    outcomes: ClassVar[int] = 2  # one score, for an event against none

    def terms(self, scores: Array) -> Terms:
        """L = Σ y log μ − μ, the residual y − μ, and the variance μ."""
        log_mu = scores[0] + self.offset
        mu = np.exp(log_mu)
        return Terms(self.y.dot(log_mu) - mu.sum(), (self.y - mu)[None], [mu])

    def null_scores(self) -> Array:
        """The best scores for a model with no features."""
        if isinstance(self.offset, float):
            return np.log([self.y.sum() / len(self.y)]) - self.offset
        return np.log([self.y.sum()]) - softmax(self.offset)[1]  # events over total exposure

    def seen(self) -> Array:
        """Whether each outcome (a row here) happened in each example (a column)."""
        return np.array([np.ones(len(self.y), dtype=bool), self.y > 0])

    def take(self, rows: slice) -> "Poisson":
        """The same family, for some of the examples."""
        offset = self.offset if isinstance(self.offset, float) else self.offset[rows]
        return Poisson(self.y[rows], offset)


@dataclass(frozen=True)
class Binomial:
    """y successes out of `trials`, each with probability h = σ(z). Labels are single trials."""

    y: Array
    trials: Array | None = None
    outcomes: ClassVar[int] = 2

    def terms(self, scores: Array) -> Terms:
        """For N trials, which is 1 for a label, the lessons would write:

            h = sigmoid(z)
            L, residual, variance = sum(y * z - N * log(1 + exp(z))), y - N * h, N * h * (1 - h)

        But beyond z = 37, h rounds to 1, and a run on separable data would seem to have converged.
        So h is held in two parts: a `guess` of 0 or 1, and the `doubt` about it, which can be tiny.
        """
        z = scores[0]
        guess = ~np.signbit(z)  # 1 where z ≥ 0
        odds = np.exp(-np.abs(z))  # that the guess is wrong
        sure = 1 / (1 + odds)  # the larger of h and 1 − h
        doubt = odds * sure  # the smaller

        # log(1 + eᶻ) = guess · z + log(1 + odds)
        if self.trials is None:
            N_guess, N_doubt, logs = guess, doubt, sum_log1p(odds)
        else:
            N = self.trials
            N_guess, N_doubt, logs = N * guess, N * doubt, N @ np.log1p(odds)
        y_minus_guess = self.y - N_guess
        L = y_minus_guess.dot(z) - logs
        residual = y_minus_guess + np.copysign(N_doubt, z)  # h is guess − doubt, or guess + doubt
        variance = N_doubt * sure
        return Terms(L, residual[None], [variance])

    def null_scores(self) -> Array:
        failures, successes = self.totals()
        return np.log([successes / failures])

    def totals(self) -> Array:
        """How often each outcome happened."""
        successes = self.y.sum()
        trials = len(self.y) if self.trials is None else self.trials.sum()
        return np.array([trials - successes, successes])

    def seen(self) -> Array:
        return np.array([self.y < (1 if self.trials is None else self.trials), self.y > 0])

    def take(self, rows: slice) -> "Binomial":
        return Binomial(self.y[rows], None if self.trials is None else self.trials[rows])


@dataclass(frozen=True)
class Softmax:
    """One of K classes, with probabilities h = softmax(z). Class 0 always scores 0."""

    y: Array  # each example's class, 0 to K − 1
    outcomes: int  # K

    def terms(self, scores: Array) -> Terms:
        """Lesson 06's L = Σ log h of the true class, and its residual `one_hot - h`."""
        z = with_class_0(scores)
        h, log_sum_exp = softmax(z)
        true = self.y, np.arange(len(self.y))  # the row and column of each example's class
        # The residual is −h, but 1 − h for the true class. That could round to 0, so it is found
        # as the sum of the other classes' h.
        residual = -h
        residual[true] = 0
        doubt = -residual.sum(axis=0)
        residual[true] = doubt
        near_perfect = doubt.max() < 0.5  # then z − log_sum_exp would lose the digits of log h
        log_h = np.log1p(-doubt) if near_perfect else z[true] - log_sum_exp
        variances = (h[a] * h[b] for a, b in pairs(self.outcomes))
        return Terms(log_h.sum(), residual[1:], variances)

    def null_scores(self) -> Array:
        totals = self.totals()
        return np.log(totals[1:] / totals[0])

    def totals(self) -> Array:
        return np.bincount(self.y, minlength=self.outcomes)

    def seen(self) -> Array:
        return self.y == np.arange(self.outcomes)[:, None]

    def take(self, rows: slice) -> "Softmax":
        return Softmax(self.y[rows], self.outcomes)


Family = Binomial | Poisson | Softmax


def with_class_0(scores: Array) -> Array:
    return np.concatenate([np.zeros_like(scores[:1]), scores])


def pairs(outcomes: int) -> Iterable[tuple[int, int]]:
    return combinations(range(outcomes), 2)


def to_all_classes(family: Family) -> Array:
    """For softmax, the matrix that turns the K − 1 rows of θ into K. For the others it is 1.

    Softmax is unchanged by adding one vector to every class's weights. Of all those equal
    answers, the one that sums to 0 over the classes has the smallest penalty. With three
    classes, the rows are 0, θ₁ and θ₂, each less their mean (θ₁ + θ₂) / 3.
    """
    K = family.outcomes
    return np.eye(K)[:, 1:] - 1 / K if isinstance(family, Softmax) else np.ones((1, 1))
