"""One-vs-all and softmax."""

from dataclasses import dataclass
import numpy as np
from likelab.models.families import sigmoid, softmax, solve
from likelab.models.inputs import *
from likelab.models.linear import LinearFit


@dataclass(frozen=True, eq=False)
class MulticlassFit(LinearFit):
    classes: Array

    def predict(self, X):
        return self.classes[self.scores(X).argmax(axis=1)]

    def _terms(self):
        return tuple(f"{c}: {t}" for c in self.classes for t in ("intercept", *self.columns))


@dataclass(frozen=True, eq=False)
class OneVsAllFit(MulticlassFit):
    def predict_proba(self, X):
        return sigmoid(self.scores(X))


@dataclass(frozen=True, eq=False)
class SoftmaxFit(MulticlassFit):
    def predict_proba(self, X):
        return softmax(self.scores(X))


def fit_one_vs_all(X, y, l2=0):
    table = read_examples(X)
    m = len(table.values)
    classes, y = read_labels(y, m)
    fits = [
        solve(table, (y == k)[:, None] * 1.0, np.ones((m, 1)), "binomial", read_penalty(l2))
        for k in range(len(classes))
    ]
    both = {k: np.array([f[k] for f in fits]) for k in ("intercept", "coef", "std_err")}
    both |= {
        k: sum(f[k] for f in fits)
        for k in ("log_likelihood", "deviance", "null_deviance", "iterations")
    }
    return OneVsAllFit(**(fits[0] | both), classes=classes)


def fit_softmax(X, y, l2=0):
    table = read_examples(X)
    classes, y = read_labels(y, len(table.values))
    return SoftmaxFit(
        **solve(table, np.eye(len(classes))[y], None, "softmax", read_penalty(l2)), classes=classes
    )
