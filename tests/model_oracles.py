"""Independent answers for likelab.models: Newton's method at 100 digits, and a linear programme."""

from decimal import Decimal, localcontext

import numpy as np
import pytest
from scipy.optimize import linprog

from likelab import models

KINDS = ["logistic", "poisson", "softmax"]
decimals = np.vectorize(lambda x: Decimal(float(x)), otypes=[object])


def problem(kind, seed=0, m=60, n=3):
    """Ordinary columns, and outcomes that depend on them mildly."""
    rng = np.random.default_rng(seed)
    X = rng.normal(size=(m, n))
    scores = X @ rng.normal(size=(n, 3)) / (2 * np.sqrt(n))
    if kind == "poisson":
        return X, rng.poisson(np.exp(1 + scores[:, 0]))
    scores = scores[:, :2] if kind == "logistic" else scores
    return X, (scores + rng.gumbel(size=scores.shape)).argmax(axis=1)


def fit(kind, X, y, **options):
    return getattr(models, f"fit_{kind}")(X, y, **options)


def refusal(cause, function, *arguments, **options):
    with pytest.raises(models.FitError) as caught:
        function(*arguments, **options)
    assert caught.value.cause == cause, str(caught.value)
    return caught.value


def is_separated(kind, X, y):
    """Whether some direction lowers no row's likelihood and raises one's."""
    Z = np.c_[np.ones(len(X)), X]
    if kind == "poisson":
        A = np.r_[-Z, Z[y > 0]]
    else:
        unit = np.eye(y.max() + 1)[:, 1:]
        A = np.array([np.kron(unit[own] - other, z) for z, own in zip(Z, y) for other in unit])
    total = A.sum(axis=0)
    best = linprog(-total, np.r_[-A, [total]], np.r_[np.zeros(len(A)), 1], bounds=(None, None))
    return -best.fun > 0.5


def inverse(H):
    both = np.hstack([H, decimals(np.eye(len(H)))])
    for j in range(len(H)):
        pivot = both[j] / both[j, j]
        both = both - np.outer(both[:, j], pivot)
        both[j] = pivot
    return both[:, len(H) :]


def exact(kind, X, y, theta, l2=0, exposure=1):
    """θ and its standard errors, polished from `theta` until the gradient is 0 to 25 digits."""
    with localcontext(prec=100, Emax=10**15, Emin=-(10**15)):
        Z, t = decimals(np.c_[np.ones(len(y)), X]), decimals(np.atleast_2d(theta))
        K, width = t.shape
        B = decimals(np.eye(1))
        if kind == "softmax":
            t, B = t[1:] - t[0], decimals(np.eye(K)[:, 1:]) - Decimal(1) / K
        C = len(t)
        penalty = np.kron(B.T @ B, decimals(np.diag([0] + [2 * l2] * (width - 1))))
        for _ in range(30):
            mean = np.exp(Z @ t.T)
            if kind == "poisson":
                mean = mean * decimals(np.broadcast_to(exposure, len(y)))[:, None]
                observed, W = decimals(y)[:, None], mean[:, :, None]
            else:
                mean = mean / (1 + mean.sum(axis=1, keepdims=True))
                observed = np.eye(C + 1, dtype=int)[y, 1:]
                W = mean[:, :, None] * (np.eye(C, dtype=int) - mean[:, None, :])
            gradient = ((observed - mean).T @ Z).ravel() - penalty @ t.ravel()
            H = np.block([[Z.T @ (Z * W[:, a, b, None]) for b in range(C)] for a in range(C)])
            covariance = inverse(H + penalty)
            step = covariance @ gradient
            t = t + step.reshape(t.shape)
            if step @ gradient < 1e-50:
                A = np.kron(B, decimals(np.eye(width)))
                std_err = np.sqrt(((A @ covariance) * A).sum(axis=1))
                return (B @ t).astype(float).ravel(), std_err.astype(float)
    raise AssertionError("the fit is nowhere near a maximum")


def assert_exact(kind, X, y, rtol=1e-6, **options):
    result = fit(kind, X, y, **options)
    theta, std_err = exact(kind, X, y, result.theta, **options)
    allowed = rtol * (np.abs(theta) + 1e-3 * np.minimum(std_err, np.abs(theta).max()))
    assert (np.abs(result.theta.ravel() - theta) <= allowed).all(), (result.theta, theta)
    np.testing.assert_allclose(result.std_err.ravel(), std_err, rtol=rtol)
    return result
