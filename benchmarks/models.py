"""likelab.models beside scikit-learn and statsmodels: python benchmarks/models.py [SECTION...]

Regressions: each solver of each peer gets the loosest tolerance at which its objective comes within
one part in 10⁸ of the best, and the fastest is shown. likelab runs on its defaults, and its time
includes checking the input and computing standard errors. Mixtures: equal iterations from equal
starts. pLSA: an equal objective from equal starts (`topics`), and equal iterations (`topic_steps`).
"""

import argparse
import time
import tracemalloc
import warnings
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import numpy as np
import scipy.sparse
import statsmodels.api as sm
from scipy.special import logsumexp
from sklearn.decomposition import NMF
from sklearn.linear_model import LogisticRegression, PoissonRegressor
from sklearn.mixture import GaussianMixture
from sklearn.multiclass import OneVsRestClassifier
from threadpoolctl import threadpool_limits

from likelab import data, models

Array = np.ndarray
Solver = Callable[[float], Array]  # from a tolerance to θ
MIXTURE_STEPS, TOPIC_STEPS, TOPIC_STARTS = 20, 60, 5
NMF_NAME = "scikit-learn KL-NMF"


def seconds(work: Callable[[], Any], budget: float = 0.4) -> float:
    """The best of as many runs as fit in the budget, and of at least two if they are short."""
    times: list[float] = []
    while sum(times) < budget or (len(times) < 2 and sum(times) < 1):
        start = time.perf_counter()
        work()
        times.append(time.perf_counter() - start)
    return min(times)


def extra_megabytes(work: Callable[[], Any]) -> float:
    tracemalloc.start()
    work()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return peak / 1e6


def row(name: str, ours: Callable[[], Any], peer: str, theirs: float, size: int) -> str:
    mine = seconds(ours)
    return (
        f"| {name} | {mine * 1e3:,.2f} | {peer} | {theirs * 1e3:,.2f} | {theirs / mine:.1f}× "
        f"| {size / 1e6:.2f} | {extra_megabytes(ours):.2f} |"
    )


def regression_data(kind: str, m: int, n: int, columns: str) -> tuple[Array, Array]:
    """Independent standard normal columns are L-BFGS's best case; real ones are seldom so kind."""
    rng = np.random.default_rng([m, n])
    X = rng.normal(size=(m, n))
    scores = X @ rng.normal(size=(n, 5)) / np.sqrt(n)
    if columns != "independent":
        X = X @ np.linalg.cholesky(0.8 ** np.abs(np.subtract.outer(range(n), range(n)))).T
    if columns == "raw units":
        X = (X + rng.uniform(0, 5, n)) * 10 ** rng.uniform(-1, 2, n)
    if kind == "poisson":
        return X, rng.poisson(np.exp(0.5 + scores[:, 0] / 2))
    scores = scores[:, :2] if kind == "logistic" else scores
    return X, (scores + rng.gumbel(size=scores.shape)).argmax(axis=1)


def objective(kind: str, X: Array, y: Array, l2: float, theta: Array) -> float:
    theta = np.atleast_2d(theta)
    z = X @ theta[:, 1:].T + theta[:, 0]
    if kind == "poisson":
        L = (y * (z[:, 0] - np.log(np.maximum(y, 1))) + y - np.exp(z[:, 0])).sum()
    elif kind == "softmax":
        L = (z[np.arange(len(y)), y] - logsumexp(z, axis=1)).sum()
    else:
        positive = y[:, None] == (1 if kind == "logistic" else np.arange(len(theta)))
        L = -np.logaddexp(0, np.where(positive, -z, z)).sum()
    return float(L - l2 * (theta[:, 1:] ** 2).sum())


def solvers(kind: str, X: Array, y: Array, l2: float) -> Iterator[tuple[str, Solver]]:
    def sklearn(solver: str, tol: float) -> Array:
        options = {"solver": solver, "tol": tol, "max_iter": 2000 if X.size < 1e6 else 100}
        if kind == "poisson":
            fit = PoissonRegressor(alpha=2 * l2 / len(y), **options).fit(X, y)
            return np.r_[fit.intercept_, fit.coef_]
        model = LogisticRegression(C=1 / (2 * l2) if l2 else np.inf, **options)
        fits = OneVsRestClassifier(model).fit(X, y).estimators_ if kind == "one_vs_all" else None
        return np.vstack([np.c_[fit.intercept_, fit.coef_] for fit in fits or [model.fit(X, y)]])

    def statsmodels(method: str, tol: float) -> Array:
        A = np.c_[np.ones(len(X)), X]
        if method == "IRLS":
            family = sm.families.Poisson() if kind == "poisson" else sm.families.Binomial()
            return sm.GLM(y, A, family).fit(tol=tol).params
        model = (sm.Poisson if kind == "poisson" else sm.Logit)(y, A)
        options = {"tol": tol} if method == "newton" else {"pgtol": tol, "factr": 10}
        return model.fit(method=method, maxiter=100, disp=0, **options).params

    for solver in ["newton-cholesky", "lbfgs"] + ["newton-cg"] * (kind != "poisson"):
        yield f"scikit-learn {solver}", partial(sklearn, solver)
    if not l2 and kind in ("logistic", "poisson"):
        for method in ["newton", "lbfgs"] + ["IRLS"] * (X.size < 1e6):  # IRLS is far behind there
            yield f"statsmodels {method}", partial(statsmodels, method)


def race(name: str, kind: str, X: Array, y: Array, l2: float = 0) -> str:
    ours = partial(getattr(models, f"fit_{kind}"), X, y, l2=l2)
    best = objective(kind, X, y, l2, ours().theta)
    fastest, peer = np.inf, "none gets there"
    for label, solve in solvers(kind, X, y, l2):
        for tol in 10.0 ** -np.arange(3, 11):
            start = time.perf_counter()
            theta = solve(tol)
            elapsed = time.perf_counter() - start
            gap = (best - objective(kind, X, y, l2, theta)) / abs(best)
            assert not gap < -1e-10, f"{label} found a higher objective on {name}"
            if elapsed > 1.5 * fastest + 0.01:
                break
            if gap < 1e-8:
                fastest, peer = min((fastest, peer), (seconds(partial(solve, tol), 0.2), label))
                break
    return row(name, ours, peer, fastest, X.nbytes + y.nbytes)


def generated(kinds: str, shapes: list[tuple[int, int]], styles: list[str]) -> Iterator[str]:
    for kind in kinds.split():
        for m, n in shapes:
            for columns in styles:
                X, y = regression_data(kind, m, n, columns)
                yield race(f"{kind}, {m:,} × {n}, {columns}", kind, X, y)


def small() -> Iterator[str]:
    shapes = [(100, 3), (500, 5), (2000, 10), (2000, 50)]
    yield from generated("logistic poisson", shapes, ["independent", "raw units"])
    table = data.load("breast_cancer").to_numpy()
    yield race("logistic, breast_cancer, l2 = 1", "logistic", table[:, :-1], table[:, -1], 1)


def large() -> Iterator[str]:
    shapes = [(200_000, 20), (200_000, 50)]
    yield from generated("logistic poisson", shapes, ["independent", "correlated", "raw units"])
    yield from generated("logistic", [(20_000, 20), (10_000, 400)], ["correlated"])


def wide() -> Iterator[str]:
    for m, n in (100, 500), (300, 3000), (1000, 800):
        X, y = regression_data("logistic", m, n, "correlated")
        yield race(f"logistic, {m:,} × {n:,}, correlated, l2 = 1", "logistic", X, y, 1)


def multiclass() -> Iterator[str]:
    shapes = [(500, 4), (2000, 10), (50_000, 20)]
    yield from generated("softmax one_vs_all", shapes, ["correlated"])
    table = data.load("digits").to_numpy()
    for kind in "softmax", "one_vs_all":
        yield race(f"{kind}, digits, l2 = 0.5", kind, table[:, :-1] / 16, table[:, -1], 0.5)


def mixtures() -> Iterator[str]:
    few = [(300, 2, 2), (1000, 10, 3), (1000, 20, 4), (3000, 7, 5), (5000, 4, 3)]
    for m, n, k in *few, (20_000, 2, 5), (200_000, 2, 5), (50_000, 10, 8):
        rng = np.random.default_rng(m)
        means = 2 * rng.normal(size=(k, n))
        X = means[rng.integers(k, size=m)] + rng.normal(size=(m, n))
        weights, means, unit = np.full(k, 1 / k), means + 0.5, np.array([np.eye(n)] * k)
        start = {"weights_init": weights, "means_init": means, "precisions_init": unit}
        options = {"max_iter": MIXTURE_STEPS, "tol": 0, "reg_covar": 0, "init_params": "random"}
        peer = GaussianMixture(k, **start, **options)
        ours = partial(
            models.fit_gaussian_mixture,
            X,
            k,
            start=(weights, means, unit),
            steps=MIXTURE_STEPS,
            tol=0,
        )
        theirs = seconds(partial(peer.fit, X))
        assert np.allclose(ours().means, peer.means_)
        yield row(f"mixture, {m:,} × {n}, k = {k}", ours, "scikit-learn", theirs, X.nbytes)


def corpora() -> Iterator[tuple[str, Any, int]]:
    speeches = data.load("sotu_counts").iloc[:, 2:].to_numpy(dtype=float)
    yield "sotu_counts, dense", np.ascontiguousarray(speeches), 6
    yield "sotu_counts, sparse", scipy.sparse.csr_array(speeches), 6
    for documents, words, length, k in (
        (100, 200, 80, 4),
        (1000, 1000, 400, 10),
        (3000, 6000, 120, 12),
    ):
        rng = np.random.default_rng(words)
        P = rng.dirichlet([0.3] * k, documents) @ rng.dirichlet([0.1] * words, k)
        counts = rng.poisson(length * P).astype(float)
        if words > 1000:
            yield f"{documents:,} × {words:,}, sparse", scipy.sparse.csr_array(counts), k
        else:
            yield f"{documents:,} × {words:,}, dense", counts, k


def size_of(counts: Any) -> int:
    dense = isinstance(counts, np.ndarray)
    return counts.nbytes if dense else counts.data.nbytes + counts.indices.nbytes


def topic_race(counts: Any, k: int, seed: int) -> list[Callable[[], Any]]:
    """likelab and NMF from one start, each at the loosest tolerance that reaches one objective.

    That is the L at which NMF stops by default, or likelab does if it ends on a lower hill.
    """
    rng, cells = np.random.default_rng(seed), scipy.sparse.coo_array(counts)
    A, B = rng.dirichlet([1] * k, counts.shape[0]), rng.dirichlet([1] * counts.shape[1], k)
    lengths = cells.sum(axis=1)[:, None]

    def ours(**options: float) -> tuple[Array, Array]:
        fit = models.fit_plsa(counts, k, start=(A, B), **options)
        return fit.doc_topics, fit.topics

    def theirs(**options: float) -> tuple[Array, Array]:
        peer = NMF(k, beta_loss=1, solver="mu", init="custom", **options)
        return peer.fit_transform(counts, W=A * lengths, H=B.copy()), peer.components_

    def L(W: Array, H: Array) -> float:
        P = np.vecdot(W[cells.row], H.T[cells.col]) / (W @ H.sum(axis=1))[cells.row]
        return float(cells.data @ np.log(P))

    goal = min(L(*theirs()), L(*ours()))
    tolerances = 10 ** (-np.arange(2, 13) / 2)
    return [
        next(partial(solve, tol=tol) for tol in tolerances if L(*solve(tol=tol)) >= goal)
        for solve in (ours, theirs)
    ]


def topics() -> Iterator[str]:
    """Either method can be held up on a plateau, so the median start is shown, with the range."""
    for name, counts, k in corpora():
        races = []
        for seed in range(TOPIC_STARTS):
            ours, theirs = topic_race(counts, k, seed)
            races.append(((peer := seconds(theirs)) / seconds(ours), peer, ours))
        races.sort(key=lambda race: race[0])
        _, peer, ours = races[len(races) // 2]
        work = f"pLSA, {name}, k = {k} ({races[0][0]:.1f}× to {races[-1][0]:.1f}×)"
        yield row(work, ours, NMF_NAME, peer, size_of(counts))


def topic_steps() -> Iterator[str]:
    for name, counts, k in corpora():
        peer = NMF(k, beta_loss=1, solver="mu", init="random", tol=0, max_iter=TOPIC_STEPS)
        ours = partial(models.fit_plsa, counts, k, steps=TOPIC_STEPS, tol=0)
        work = f"pLSA, {name}, k = {k}, {TOPIC_STEPS} steps"
        yield row(work, ours, NMF_NAME, seconds(partial(peer.fit, counts)), size_of(counts))


def growth() -> Iterator[str]:
    """The peer is likelab, ten times over on a tenth of the rows. Linear time shows as 1×."""

    def work(kind: str, m: int) -> tuple[Callable[[], Any], int]:
        X, y = regression_data("poisson" if kind == "poisson" else "logistic", m, 20, "correlated")
        if kind == "mixture":
            X = X[:, :2].copy()
            return partial(models.fit_gaussian_mixture, X, 3, start=X[:3], steps=5, tol=0), X.nbytes
        if kind == "pLSA":
            X = np.abs(X).round()
            return partial(models.fit_plsa, X, 3, steps=5, tol=0), X.nbytes
        return partial(getattr(models, f"fit_{kind}"), X, y), X.nbytes + y.nbytes

    for kind in "logistic", "poisson", "mixture", "pLSA":
        tenth, (whole, size) = seconds(work(kind, 200_000)[0]), work(kind, 2_000_000)
        yield row(f"{kind}, 2,000,000 rows", whole, "itself on 200,000, × 10", 10 * tenth, size)


def main() -> None:
    every = small, large, wide, multiclass, mixtures, topics, topic_steps, growth
    sections = {section.__name__: section for section in every}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sections", nargs="*", help=f"any of {', '.join(sections)}; all by default")
    parser.add_argument("--threads", type=int, help="for every library; all cores by default")
    arguments = parser.parse_args()
    chosen = arguments.sections or list(sections)
    threadpool_limits(arguments.threads)
    if not set(chosen) <= set(sections):
        parser.error(f"the sections are {', '.join(sections)}")
    warnings.simplefilter("ignore")  # the peers' loose runs do not converge, and say so
    print("| work | likelab, ms | fastest peer | peer, ms | speed-up | input, MB | extra, MB |")
    print("|---|--:|---|--:|--:|--:|--:|")
    for name in chosen:
        for line in sections[name]():
            print(line, flush=True)


if __name__ == "__main__":
    main()
