"""The shortcuts for large inputs change no answer, and keep work and memory in bounds."""

import tracemalloc

import numpy as np
import pytest
import scipy.sparse
from numpy.testing import assert_allclose
from scipy.special import softmax
from threadpoolctl import threadpool_limits

from likelab import models
from likelab.models import estimate, objective
from model_oracles import KINDS, fit, problem, refusal

pytestmark = pytest.mark.filterwarnings("error")


def many_classes(m, n, K, strength=2):
    rng = np.random.default_rng(K)
    X = rng.normal(size=(m, n))
    scores = strength * X @ rng.normal(size=(n, K)) / np.sqrt(n)
    return X, (scores + rng.gumbel(size=scores.shape)).argmax(axis=1)


def wild_counts():
    rng = np.random.default_rng(0)
    X = rng.standard_t(2, size=(30_000, 8))
    return X, rng.poisson(np.exp((X.sum(axis=1) / 3).clip(-30, 12)))


LARGE = {
    "logistic": lambda: ("logistic", *problem("logistic", m=40_000, n=20)),
    "poisson": lambda: ("poisson", *problem("poisson", m=40_000, n=20)),
    "many columns": lambda: ("logistic", *problem("logistic", m=3000, n=150)),
    "many classes": lambda: ("softmax", *many_classes(3000, 20, 8)),
}
AWKWARD = {
    "classes all but separated": lambda: ("softmax", *many_classes(5000, 8, 6, strength=40)),
    "counts that a sample misjudges": lambda: ("poisson", *wild_counts()),
}


@pytest.mark.parametrize("l2", [0, 1])
@pytest.mark.parametrize("name", LARGE | AWKWARD)
def test_a_head_start_leads_to_plain_newtons_answer(name, l2, monkeypatch):
    kind, X, y = (LARGE | AWKWARD)[name]()
    quick = fit(kind, X, y, l2=l2)
    monkeypatch.setattr(estimate, "head_start", lambda *_: None)
    monkeypatch.setattr(estimate, "is_costly", lambda _: False)
    plain = fit(kind, X, y, l2=l2)
    assert_allclose(quick.theta, plain.theta, rtol=1e-7, atol=1e-8)
    assert_allclose(quick.std_err, plain.std_err, rtol=1e-4)
    assert_allclose(quick.log_likelihood, plain.log_likelihood, rtol=1e-8)


@pytest.mark.parametrize("name", LARGE)
def test_a_large_fit_computes_few_hessians_on_all_its_rows(name, monkeypatch):
    (kind, X, y), at, whole = LARGE[name](), objective.Objective.at, []

    def counted(self, theta, with_hessian=True):
        whole.append(with_hessian and len(self.X) == len(X))
        return at(self, theta, with_hessian)

    monkeypatch.setattr(objective.Objective, "at", counted)
    fit(kind, X, y)
    assert sum(whole) == 1 + (name == "many columns")  # there, a sample would be too small


@pytest.mark.parametrize("offset", [0, 1e6])
@pytest.mark.parametrize("repeated", [False, True])
@pytest.mark.parametrize("kind", KINDS)
def test_a_wide_table_gets_the_weights_and_spreads_of_the_full_model(kind, repeated, offset):
    X, y = problem(kind, m=30, n=210)
    X[:, 0], X[:, 1] = 3, 100 * X[:, 1]
    X[4] = X[5 if repeated else 4]
    X = (X + offset) - offset  # what the offset leaves of each number
    ours, A = fit(kind, X + offset, y, l2=2), np.c_[np.ones(30), X]
    coef = np.atleast_2d(ours.coef)
    theta = np.c_[ours.intercept + offset * coef.sum(axis=1), coef]
    z, ridge = A @ theta.T, np.diag(np.r_[0, np.full(210, 4.0)])
    if kind == "softmax":
        mean, seen = softmax(z, axis=1), np.eye(3)[y]
        W = mean[:, :, None] * (np.eye(3) - mean[:, None])
    else:
        mean, seen = np.exp(z) / (1 + np.exp(z) * (kind == "logistic")), y[:, None]
        W = (mean * (1 - mean * (kind == "logistic")))[:, :, None]
    assert_allclose((seen - mean).T @ A, theta @ ridge, atol=1e-5)

    K = len(theta)
    H = np.einsum("iab,ij,ik->ajbk", W, A, A).reshape(K * 211, -1) + np.kron(np.eye(K), ridge)
    free = np.kron(np.eye(K)[:, 1:] - 1 / K if K > 1 else 1, np.eye(211))  # softmax sums to 0
    spread = np.sqrt(np.diag(free @ np.linalg.solve(free.T @ H @ free, free.T))).reshape(K, -1)
    first = 1 if offset else 0  # an offset moves the intercept
    assert_allclose(np.atleast_2d(ours.std_err)[:, first:], spread[:, first:], rtol=1e-4)


def fit_any(kind, X, y):
    """A fit, as the numbers that define it."""
    if kind == "mixture":
        return models.fit_gaussian_mixture(X, 3, restarts=2, steps=3).covariances
    if kind == "plsa":
        return models.fit_plsa(X, 3, steps=3).topics
    return fit(kind, X, y).theta


@pytest.mark.parametrize("m", [80, 25_000])
@pytest.mark.parametrize("dtype", ["?", "u1", "i1", "i8", "f2", "f4", ">f8"])
@pytest.mark.parametrize("kind", [*KINDS, "mixture", "plsa"])
def test_the_number_type_changes_nothing(kind, dtype, m):
    X, y = problem(kind if kind in KINDS else "logistic", m=m, n=5)
    whole = (40 * X + 130).clip(0, 255).round() - 128 * (dtype == "i1")  # each byte's whole range
    X = (X > 0 if dtype == "?" else whole).astype(dtype)
    if (kind, dtype) == ("plsa", "i1"):
        X = X.clip(0)  # counts
    if (kind, dtype) == ("mixture", "?"):
        X = X[:, :1].astype("i1") * 100 - np.arange(m)[:, None] % 7
    assert_allclose(fit_any(kind, X, y), fit_any(kind, X.astype(float), y), rtol=1e-9, atol=1e-12)


@pytest.mark.parametrize("kind", [*KINDS, "mixture", "plsa"])
def test_threads_change_only_the_last_digits(kind):
    X, y = problem(kind if kind in KINDS else "logistic", m=50_000, n=6)
    answers = []
    for threads in 1, 2:
        with threadpool_limits(threads):
            answers.append(fit_any(kind, np.abs(X + 3), y))
    assert_allclose(*answers, rtol=1e-7)


def assert_within_twice(size, work):
    work()  # imports are not part of it
    with threadpool_limits(8):  # as on a machine with many cores
        tracemalloc.start()
        work()
        peak = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
    assert peak < 2 * size


@pytest.mark.parametrize("change", [np.asarray, np.float32, lambda X: X + 1e9])
@pytest.mark.parametrize("kind", KINDS)
def test_a_regression_needs_less_than_twice_its_input(kind, change):
    X, y = problem(kind, m=60_000, n=12)
    X = change(X)
    X.flags.writeable = y.flags.writeable = False
    assert_within_twice(X.nbytes, lambda: fit(kind, X, y))


@pytest.mark.parametrize("m, n", [(300_000, 1), (150_000, 3)])
def test_proving_separation_needs_less_than_twice_the_input(m, n):
    X = np.random.default_rng(0).normal(size=(m, n))
    y = (X[:, -1] > 0).astype(int)

    def work():
        assert refusal("separation", models.fit_logistic, X, y).columns == (f"x{n}",)

    assert_within_twice(X.nbytes + y.nbytes, work)


@pytest.mark.parametrize("kind", KINDS)
def test_a_rare_category_in_the_last_block_is_found_to_separate(kind):
    X, y = problem(kind, m=40_000, n=4)
    X[:, 2], X[-3:, 2], y[-3:] = 0, 1, 0
    assert refusal("separation", fit, kind, X, y).columns == ("x3",)
    y[-3:] = np.arange(3) % (y.max() + 1)  # now those rows have several outcomes
    assert abs(np.atleast_2d(fit(kind, X, y).coef)[:, 2]).max() < 10


def test_a_wide_table_needs_less_than_twice_its_input():
    X, y = problem("logistic", m=200, n=4000)
    assert_within_twice(X.nbytes, lambda: fit("logistic", X, y, l2=1))
    ours = fit("logistic", X, y, l2=1)
    assert_allclose((y - ours.predict_proba(X)) @ X, 2 * ours.coef, atol=1e-6)


@pytest.mark.parametrize(
    "m, n, dtype", [(500_000, 1, "f8"), (40_000, 10, "f8"), (50_000, 20, "f8"), (10**5, 8, "f4")]
)
def test_a_mixture_needs_less_than_twice_its_input(m, n, dtype):
    X = np.random.default_rng(0).normal(size=(m, n)).astype(dtype)
    assert_within_twice(X.nbytes, lambda: fit_any("mixture", X, None))


@pytest.mark.parametrize("form", [np.asarray, np.asfortranarray, scipy.sparse.csr_array])
@pytest.mark.parametrize("rate", [0.4, 3])
def test_plsa_needs_less_than_twice_its_input(rate, form):
    N = form(np.random.default_rng(0).poisson(rate, (900, 1000)).astype(float))
    size = N.nbytes if isinstance(N, np.ndarray) else N.data.nbytes + N.indices.nbytes
    assert_within_twice(size, lambda: models.fit_plsa(N, 5, tol=1e-2))
