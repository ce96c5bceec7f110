"""More than two classes: a logistic model for each, or one softmax model for all."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from likelab.models.deviance import label_measures
from likelab.models.errors import FitError
from likelab.models.estimate import estimate
from likelab.models.families import Binomial, Softmax, sigmoid, softmax
from likelab.models.guards.inputs import Array, Table, read_examples, read_penalty
from likelab.models.guards.outcomes import read_labels, require_aligned
from likelab.models.linear import LinearFit, shared_fields

MOST_CLASSES = 500


@dataclass(frozen=True, eq=False)
class MulticlassFit(LinearFit):
    classes: Array  # sorted; row k of the weights belongs to classes[k]

    def predict(self, X: Any) -> Array:
        """The class with the highest score, for each row."""
        return self.classes[self.scores(X).argmax(axis=1)]

    def _terms(self) -> tuple[str, ...]:
        terms = super()._terms()
        return tuple(f"{label}: {term}" for label in self.classes for term in terms)


@dataclass(frozen=True, eq=False)
class OneVsAllFit(MulticlassFit):
    """K separate logistic models. The log-likelihood and the deviances are their sums."""

    def predict_proba(self, X: Any) -> Array:
        """Each model's own probability, (m, K). Nothing makes a row sum to 1."""
        return sigmoid(self.scores(X))

    def _title(self) -> str:
        return "One-vs-all logistic regression: log-odds of each class against the rest"


@dataclass(frozen=True, eq=False)
class SoftmaxFit(MulticlassFit):
    """P(class k | x) is proportional to exp(θₖᵀx). Each weight sums to 0 over the classes."""

    def predict_proba(self, X: Any) -> Array:
        """The probability of each class, (m, K)."""
        return softmax(self.scores(X).T)[0].T

    def _free_weights(self) -> int:
        return self.theta[1:].size

    def _title(self) -> str:
        return "Softmax regression: each class's score, against the mean of the classes"


def fit_one_vs_all(X: Any, y: Any, l2: float = 0) -> OneVsAllFit:
    """For each class, maximise L − l2 · Σ coef² for that class against all the others."""
    table, classes, codes, l2 = _read(X, y, l2)
    theta, std_err, totals, L, iterations = [], [], [], 0.0, 0
    for k, label in enumerate(classes.tolist()):
        family = Binomial((codes == k).view(np.int8))
        best = estimate(table, family, l2, f"{label!r} from the other classes")
        theta.append(best.theta[0])
        std_err.append(best.std_err[0])
        totals.append(family.totals())
        L, iterations = L + best.L, iterations + best.iterations
    best = replace(best, theta=np.array(theta), std_err=np.array(std_err), iterations=iterations)
    measures = label_measures(L, np.array(totals))
    return OneVsAllFit(**shared_fields(best, table, l2), **measures, classes=classes)


def fit_softmax(X: Any, y: Any, l2: float = 0) -> SoftmaxFit:
    """Maximise L − l2 · Σ coef², where the sum runs over all K classes."""
    table, classes, codes, l2 = _read(X, y, l2)
    family = Softmax(codes, len(classes))
    best = estimate(table, family, l2, "some of the classes apart")
    measures = label_measures(best.L, family.totals())
    return SoftmaxFit(**shared_fields(best, table, l2), **measures, classes=classes)


def _read(X: Any, y: Any, l2: float) -> tuple[Table, Array, Array, float]:
    table = read_examples(X)
    require_aligned(X=X, y=y)
    classes, codes = read_labels(y, len(table.values))
    if len(classes) > MOST_CLASSES:
        raise FitError(
            "too_many_classes",
            f"y has {len(classes):,} different labels, and the limit is {MOST_CLASSES}. If it is a "
            "measurement or an identifier, group it into classes first.",
        )
    return table, classes, codes, read_penalty(l2)
