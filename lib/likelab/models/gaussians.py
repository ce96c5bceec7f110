"""A mixture of Gaussians."""

from dataclasses import dataclass
import numpy as np
from likelab.models.families import softmax, logsumexp
from likelab.models.inputs import *


@dataclass(frozen=True, eq=False)
class Mixture:
    weights: Array
    means: Array
    covariances: Array
    log_likelihood: float
    columns: tuple

    def _joint(self, X):
        X = read_like(X, self.columns)
        R = np.linalg.cholesky(self.covariances)
        z = np.linalg.inv(R) @ (X.T - self.means[:, :, None])
        c = (
            np.log(self.weights)
            - np.log(np.diagonal(R, axis1=1, axis2=2)).sum(1)
            - X.shape[1] / 2 * np.log(2 * np.pi)
        )
        return c - (z * z).sum(1).T / 2

    def predict_proba(self, X):
        return softmax(self._joint(X))

    def predict(self, X):
        return self._joint(X).argmax(1)

    def log_density(self, X):
        return logsumexp(self._joint(X), axis=1)
