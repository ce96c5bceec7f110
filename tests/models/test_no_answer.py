"""Separation and collinearity are refused, by name, and nothing else is."""

import numpy as np
import pandas as pd
import pytest

from likelab import models
from model_oracles import KINDS, fit, is_separated, problem, refusal

pytestmark = pytest.mark.filterwarnings("error")
ROW = np.arange(60)


def frame(kind, **more):
    X, y = problem(kind)
    return pd.DataFrame(X, columns=["a", "b", "c"]).assign(**more), y


@pytest.mark.parametrize("kind", KINDS)
def test_refusals_match_a_linear_programme(kind):
    seen = set()
    for seed in range(120):
        rng = np.random.default_rng(seed)
        n = rng.integers(1, 5)
        m = rng.integers(n + 2, 10 * n + 8)
        X = np.where(rng.random(n) < 0.4, rng.random((m, n)) < 0.15, rng.integers(-3, 4, (m, n)))
        scores = X @ rng.normal(size=(n, 2 if kind == "logistic" else 3))
        y = np.unique((scores + rng.gumbel(size=scores.shape)).argmax(1), return_inverse=True)[1]
        y = rng.poisson(np.exp(np.minimum(scores[:, 0] - 1, 6))) if kind == "poisson" else y
        if not y.any():
            continue
        expected = "separation" if is_separated(kind, X, y) else None
        if np.linalg.matrix_rank(np.c_[np.ones(m), X]) <= n:
            expected = "collinear_columns"
        disguised = (X + rng.choice([0, 2000, 1e9], n)) * 2.0 ** rng.integers(-40, 40, n)
        try:
            fit(kind, disguised if seed % 2 else X, y)
            cause = None
        except models.FitError as error:
            cause = error.cause
        assert cause == expected, seed
        seen.add(cause)
    assert seen == {None, "separation", "collinear_columns"}


@pytest.mark.parametrize("baseline", [False, True])
@pytest.mark.parametrize("kind", KINDS)
def test_a_rare_category_with_one_outcome_is_named(kind, baseline):
    X, y = frame(kind, rare=(ROW < 2) ^ baseline)
    y[:2] = 0
    error = refusal("separation", fit, kind, X, y)
    assert error.columns == ("rare",)
    assert "'rare'" in str(error) and "l2" in str(error)


def test_a_column_that_leaks_the_label_is_named():
    X, y = frame("logistic")
    X["leak"] = y + X["a"] / 10
    assert refusal("separation", models.fit_logistic, X, y).columns == ("leak",)


def test_partial_separation_by_a_combination_with_rounded_ties():
    X, y = frame("logistic")
    side = np.where(ROW < 8, 2 * y - 1, 0)
    X["b"] = 0.3 - 0.1 * X["a"] + side
    assert refusal("separation", models.fit_logistic, X, y).columns == ("a", "b")


def test_two_rows_in_thirty_thousand_are_enough():
    X, y = problem("logistic", m=30_000, n=12)
    X[:, 5], y[:2] = np.arange(len(y)) < 2, 1
    assert refusal("separation", models.fit_logistic, X, y).columns == ("x6",)


def test_binomial_counts_can_be_separated():
    refusal("separation", models.fit_logistic, [1, 2, 3], [0, 2, 5], trials=5)
    assert models.fit_logistic([1, 2, 3], [1, 2, 5], trials=5).coef > 0


@pytest.mark.parametrize(
    "column, involved",
    [
        (lambda X: 0.1 * X["a"] - X["c"] / 3 + 5, "acd"),
        (lambda X: X["b"] * 1e-12, "bd"),
        (lambda X: X["b"] + 1e9, "bd"),
        (lambda X: (X["a"] + X["b"]).astype("float32"), "abd"),
        (1, "d"),
        (0, "d"),
        (np.where(ROW % 2, 0.3, 0.1 + 0.2), "d"),
    ],
)
@pytest.mark.parametrize("kind", KINDS)
def test_collinear_columns_are_named(kind, column, involved):
    error = refusal("collinear_columns", fit, kind, *frame(kind, d=column))
    assert error.columns == tuple(involved)
    assert "Drop 'd'" in str(error)


def test_the_dummy_trap():
    X, y = frame("logistic", site=np.array(["n", "s", "w"])[ROW % 3])
    error = refusal("collinear_columns", models.fit_logistic, pd.get_dummies(X), y)
    assert error.columns == ("site_n", "site_s", "site_w")
    assert "drop_first" in str(error)


def test_more_columns_than_rows():
    X, y = problem("logistic", m=10, n=40)
    assert "rows (10)" in str(refusal("collinear_columns", models.fit_logistic, X, y))
