"""Families."""

import numpy as np
from scipy.special import expit as sigmoid, softmax as _sm, gammaln, xlogy, logsumexp
from likelab.models.errors import FitError


def softmax(s):
    return _sm(s, axis=-1)


def solve(table, Y, N, kind, l2):
    X = table.values
    m, n = X.shape
    c, s = X.mean(0), X.std(0)
    s = np.sqrt(s**2 + l2 / m)
    s[s == 0] = 1
    Z = np.c_[np.ones(m), (X - c) / s]
    if not l2 and np.linalg.matrix_rank(Z) <= n:
        raise FitError("collinear_columns", "The columns are collinear. Drop one, or set l2 > 0.")
    T = np.diag(np.r_[1, 1 / s])
    T[0, 1:] = -c / s
    C = Y.shape[1] - 1 if kind == "softmax" else 1
    B = np.linalg.svd(np.ones((1, C + 1)))[2][1:] if kind == "softmax" else np.eye(1)
    P = np.tile(np.r_[0, 2 * l2 / s**2], C)

    def at(t):
        e = Z @ t.reshape(C, -1).T @ B
        if kind == "softmax":
            h = softmax(e)
            L = (Y * e).sum() - logsumexp(e, axis=1).sum()
            W = B @ (h[:, :, None] * (np.eye(C + 1) - h[:, None, :])) @ B.T
        elif kind == "poisson":
            h = N * np.exp(e)
            L = (xlogy(Y, h) - h - gammaln(Y + 1)).sum()
            W = h[:, :, None]
        else:
            h = N * sigmoid(e)
            W = (h * sigmoid(-e))[:, :, None]
            L = (
                Y * e
                - N * np.logaddexp(0, e)
                + gammaln(N + 1)
                - gammaln(Y + 1)
                - gammaln(N - Y + 1)
            ).sum()
        return L, L - P @ t**2 / 2, (B @ (Y - h).T @ Z).ravel() - P * t, W

    t = np.zeros(C * (n + 1))
    if kind != "softmax":
        r = Y.sum() / N.sum()
        t[0] = np.log(r if kind == "poisson" else r / (1 - r))
    else:
        t[:: n + 1] = B @ np.log(Y.mean(0))
    sat = (
        0
        if kind == "softmax"
        else (xlogy(Y, Y) - Y - gammaln(Y + 1)).sum()
        if kind == "poisson"
        else (
            xlogy(Y, Y / N)
            + xlogy(N - Y, 1 - Y / N)
            + gammaln(N + 1)
            - gammaln(Y + 1)
            - gammaln(N - Y + 1)
        ).sum()
    )
    L0 = at(t)[0]
    for it in range(100):
        L, f, g, W = at(t)
        H = np.block(
            [[Z.T @ (Z * W[:, a, b, None]) for b in range(C)] for a in range(C)]
        ) + np.diag(P)
        if not l2 and np.linalg.cond(H) > 1e12:
            break
        d = np.linalg.solve(H, g)
        if abs(d).max() < 1e-8:
            A = np.kron(B.T, T)
            th = (A @ (t + d)).reshape(-1, n + 1)
            se = np.sqrt(((A @ np.linalg.inv(H)) * A).sum(1)).reshape(-1, n + 1)
            if kind != "softmax":
                th, se = th[0], se[0]
            return dict(
                intercept=th[..., 0][()],
                coef=th[..., 1:],
                std_err=se,
                log_likelihood=float(L),
                deviance=float(2 * (sat - L)),
                null_deviance=float(2 * (sat - L0)),
                columns=table.columns,
                m=m,
                l2=l2,
                iterations=it,
            )
        with np.errstate(all="ignore"):
            while not at(t + d)[1] >= f - 1e-9 * abs(f) and abs(d).max() > 1e-7:
                d /= 2
        t = t + d
    raise FitError("separation", "The outcomes are separated, so no maximum exists. Set l2 > 0.")
