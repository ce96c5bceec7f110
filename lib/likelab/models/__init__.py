"""Finished versions of the models that the lessons build.

Read them in the lessons' order:

- regression (lessons 01 to 08): families, penalty, objective, hessian, newton; then estimate and
  glm, which put them together, and multiclass;
- EM (lessons 09 to 11): em; then gaussians and mixture, or plsa.

The folders `guards` and `speed` can wait. They deal with awkward data and with large data.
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
