"""Finished versions of the models that the lessons build.

A good order to read them in: families, objective, newton, estimate, glm; then em, gaussians,
mixture and plsa.
"""

from likelab.models.errors import FitError
from likelab.models.features import polynomial_features
from likelab.models.gaussians import Mixture
from likelab.models.glm import LogisticFit, PoissonFit, fit_logistic, fit_poisson
from likelab.models.mixture import MixtureFit, fit_gaussian_mixture
from likelab.models.multiclass import OneVsAllFit, SoftmaxFit, fit_one_vs_all, fit_softmax
from likelab.models.plsa import PlsaFit, fit_plsa
from likelab.models.summary import Summary

__all__ = [
    "FitError",
    "LogisticFit",
    "Mixture",
    "MixtureFit",
    "OneVsAllFit",
    "PlsaFit",
    "PoissonFit",
    "SoftmaxFit",
    "Summary",
    "fit_gaussian_mixture",
    "fit_logistic",
    "fit_one_vs_all",
    "fit_plsa",
    "fit_poisson",
    "fit_softmax",
    "polynomial_features",
]
