"""pLSA."""

from dataclasses import dataclass
import numpy as np
from likelab.models.inputs import *


@dataclass(frozen=True, eq=False)
class PlsaFit:
    doc_topics: Array
    topics: Array
    weights: Array
    log_likelihood: float
    columns: tuple
    converged: bool
    iterations: int
    trace: Array

    def predict(self):
        return self.doc_topics @ self.topics

    def top_words(self, count=10):
        return [[self.columns[j] for j in np.argsort(-t)[:count]] for t in self.topics]


def fit_plsa(counts, k, *, start=None, restarts=1, seed=0, steps=None, tol=1e-6):
    table = read_examples(counts)
    N = table.values
    rng = np.random.default_rng(seed)
    A, B = start or (rng.dirichlet(np.ones(k), len(N)), rng.dirichlet(np.ones(N.shape[1]), k))
    trace = []
    while True:
        P = np.maximum(A @ B, 1e-300)
        trace.append(float((N * np.log(P)).sum()))
        done = tol > 0 and len(trace) > 1 and trace[-1] - trace[-2] < tol * N.sum()
        if done or len(trace) - 1 == steps:
            return PlsaFit(
                A,
                B,
                N.sum(1) @ A / N.sum(),
                trace[-1],
                table.columns,
                done,
                len(trace) - 1,
                np.array(trace),
            )
        R = N / P
        A, B = A * (R @ B.T) + 1e-200, B * (A.T @ R)
        A, B = A / A.sum(1, keepdims=True), B / B.sum(1, keepdims=True)
