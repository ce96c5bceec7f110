"""Logistic and Poisson regression."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from likelab.models.deviance import binomial_measures, label_measures, poisson_measures
from likelab.models.errors import FitError, listing
from likelab.models.estimate import estimate
from likelab.models.families import Binomial, Poisson, sigmoid
from likelab.models.guards.inputs import Array, Table, read_examples, read_penalty, require_rows
from likelab.models.guards.outcomes import read_amounts, read_counts, read_labels, require_aligned
from likelab.models.linear import LinearFit, shared_fields


@dataclass(frozen=True, eq=False)
class LogisticFit(LinearFit):
    """P(y is the positive class | x) = σ(θᵀx)."""

    classes: Array  # negative, then positive; 0 and 1 for successes out of trials

    @property
    def positive_class(self) -> Any:
        return self.classes.tolist()[1]

    def predict_proba(self, X: Any) -> Array:
        """h, the probability of the positive class, for each row."""
        return sigmoid(self.scores(X))

    def predict(self, X: Any, threshold: float = 0.5) -> Array:
        """The positive class where h is at least the threshold, and otherwise the other."""
        if not 0 <= threshold <= 1:
            raise FitError("bad_argument", f"threshold must be from 0 to 1, not {threshold!r}.")
        return self.classes[(self.predict_proba(X) >= threshold).astype(int)]

    def _title(self) -> str:
        return f"Logistic regression: log-odds of {self.positive_class!r}"


@dataclass(frozen=True, eq=False)
class PoissonFit(LinearFit):
    """y is Poisson with mean μ = exposure × exp(θᵀx)."""

    dispersion: float  # Pearson's χ² over its degrees of freedom: near 1 if y is Poisson

    def predict(self, X: Any, exposure: Any = None) -> Array:
        """μ for each row. Without an exposure, that is the rate for one unit of it."""
        scores = self.scores(X)
        if exposure is not None:
            require_aligned(X=X, exposure=exposure)
            with np.errstate(divide="ignore"):
                scores = scores + np.log(read_amounts(exposure, "exposure", len(scores)))
        return np.exp(scores)

    def _title(self) -> str:
        return "Poisson regression: log of the rate"

    def _remarks(self) -> list[str]:
        if not self.dispersion > 1.5:
            return []
        return [
            f"Dispersion {self.dispersion:.3g}: the counts vary more than Poisson counts do, so "
            f"the true standard errors may be {np.sqrt(self.dispersion):.2g} times these."
        ]


def fit_logistic(X: Any, y: Any, l2: float = 0, *, trials: Any = None) -> LogisticFit:
    """Maximise L − l2 · Σ coef². X has no column of ones.

    y holds two labels of any type, and the one that sorts last is the positive class. If `trials`
    is given, y holds the number of successes in that many trials.
    """
    table, l2 = read_examples(X), read_penalty(l2)
    require_aligned(X=X, y=y, trials=trials)
    if trials is not None:
        return _fit_binomial(table, y, trials, l2)
    classes, codes = read_labels(y, len(table.values))
    if len(classes) > 2:
        raise FitError(
            "too_many_classes",
            f"y has {len(classes):,} labels ({listing(classes.tolist(), most=5)}), and logistic "
            "regression tells two apart. For more classes use fit_softmax or fit_one_vs_all; for "
            "numbers of successes, give trials=.",
        )
    family = Binomial(codes)
    best = estimate(table, family, l2, f"{listing(classes.tolist())} apart")
    measures = label_measures(best.L, family.totals())
    return LogisticFit(**shared_fields(best, table, l2), **measures, classes=classes)


def fit_poisson(X: Any, y: Any, exposure: Any = None, l2: float = 0) -> PoissonFit:
    """Maximise L − l2 · Σ coef² for counts y with mean exposure × exp(θᵀx)."""
    table, l2 = read_examples(X), read_penalty(l2)
    require_aligned(X=X, y=y, exposure=exposure)
    y = read_counts(y, "y", len(table.values), "For rates, give the counts and an exposure.")
    if not y.any():
        raise FitError(
            "no_events",
            "Every count in y is 0, so the best rate is 0, which no finite intercept gives. "
            "Include rows with events.",
        )
    family = Poisson(y)
    if exposure is not None:
        exposure = read_amounts(exposure, "exposure", len(y))
        problem, cure = "y is above 0 where exposure is 0,", "Correct or drop those rows."
        require_rows((exposure > 0) | (y == 0), "impossible_counts", problem, cure)
        table, y, exposure = _without_empty_rows(table, y, exposure)
        family = Poisson(y, offset=np.log(exposure))
    best = estimate(table, family, l2)
    return PoissonFit(**shared_fields(best, table, l2), **poisson_measures(best))


def _fit_binomial(table: Table, y: Any, trials: Any, l2: float) -> LogisticFit:
    m, cure = len(table.values), "Give numbers of successes and of trials, not proportions."
    y, trials = read_counts(y, "y", m, cure), read_counts(trials, "trials", m, cure)
    require_rows(y <= trials, "impossible_counts", "y is more than trials", cure)
    if not y.any() or (y == trials).all():
        raise FitError(
            "single_class",
            f"Every trial is a {'success' if y.any() else 'failure'}: a single class, so there is "
            "nothing to tell apart. Include trials with the other outcome.",
        )
    table, y, trials = _without_empty_rows(table, y, trials)
    best = estimate(table, Binomial(y, trials), l2, "successes and failures apart")
    measures = binomial_measures(best)
    return LogisticFit(**shared_fields(best, table, l2), **measures, classes=np.arange(2))


def _without_empty_rows(table: Table, y: Array, size: Array) -> tuple[Table, Array, Array]:
    """A row with no trials, or no exposure, says nothing."""
    if size.all():
        return table, y, size
    used = size > 0
    return replace(table, values=table.values[used]), y[used], size[used]
