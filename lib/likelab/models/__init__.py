"""Finished versions of the models that the lessons build.

To read the code, follow one fit from the top down.

Regression (lessons 01 to 08). `glm.fit_logistic` checks its arguments and picks a family
(`families`). `estimate` hands that to `newton`, which climbs the `objective`: L minus the
`penalty`, with its `hessian`. The result is a `linear` fit, with its `deviance` and `summary`.
`multiclass` goes the same way.

EM (lessons 09 to 11). `em` has the loop, and `restarts` runs it from several starts. The steps are
in `plsa`, and for a `mixture` they are in `gaussians`, with its first guesses in `starts`.

The folder `guards` reads the arguments and deals with awkward data, and `speed` deals with large
data. Calls into them mostly have a comment that says what they come to. These are the commonest:

    table.values              X, checked
    basis.Z                   the columns to fit, which are nearly always X's own
    add_up(f, blocks)         f gives several values for a block of rows; this totals each of them
    combine(f, blocks, g)     the results of f, joined two at a time by g
    with all_cores(...):      lets those two share the blocks among the processor's cores

Small data make one block. Two shortcuts are not in the lessons, and can be skipped: `head_start`
brings a large regression near its top before Newton's method, and `momentum` hurries EM along.

A few things differ from the lessons. `l2` is their λ, and in EM `k` is their K. `a.dot(b)` is
`a @ b`, but quicker to call. Examples often lie along the last axis, where NumPy is quickest. A
class is a bundle of named values and of functions that use them, which call it `self`. A function
that says `yield` hands out its results one at a time, as a loop asks for them. Notes such as
`: Array` only say what a name holds.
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
