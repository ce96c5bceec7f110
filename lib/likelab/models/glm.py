"""Logistic and Poisson regression."""

from dataclasses import dataclass
import numpy as np
from likelab.models.errors import FitError
from likelab.models.families import sigmoid, solve
from likelab.models.inputs import *
from likelab.models.linear import LinearFit


@dataclass(frozen=True, eq=False)
class LogisticFit(LinearFit):
    classes: Array

    @property
    def positive_class(self):
        return self.classes.tolist()[1]

    def predict_proba(self, X):
        return sigmoid(self.scores(X))

    def predict(self, X, threshold=0.5):
        return self.classes[(self.predict_proba(X) >= threshold).astype(int)]


@dataclass(frozen=True, eq=False)
class PoissonFit(LinearFit):
    dispersion: float

    def predict(self, X, exposure=None):
        rate = np.exp(self.scores(X))
        return rate if exposure is None else rate * read_amounts(exposure, "exposure", len(rate))


def fit_logistic(X, y, l2=0, *, trials=None):
    table = read_examples(X)
    m = len(table.values)
    classes, y = read_labels(y, m) if trials is None else (np.arange(2), read_amounts(y, "y", m))
    if len(classes) > 2:
        raise FitError("too_many_classes", "y has more than two classes. Use fit_softmax.")
    N = read_amounts(1 if trials is None else trials, "trials", m)
    return LogisticFit(
        **solve(table, y[:, None] * 1.0, N[:, None], "binomial", read_penalty(l2)), classes=classes
    )


def fit_poisson(X, y, exposure=None, l2=0):
    table = read_examples(X)
    m, n = table.values.shape
    y = read_amounts(y, "y", m)
    N = read_amounts(1 if exposure is None else exposure, "exposure", m)
    fit = solve(table, y[:, None], N[:, None], "poisson", read_penalty(l2))
    mu = N * np.exp(table.values @ fit["coef"] + fit["intercept"])
    return PoissonFit(**fit, dispersion=float(((y - mu) ** 2 / mu).sum() / max(m - n - 1, 1)))
