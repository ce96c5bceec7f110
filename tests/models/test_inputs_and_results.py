"""What people really pass in, and what they get back."""

import dataclasses
import pickle
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
import scipy.sparse
from numpy.testing import assert_allclose
from sklearn.preprocessing import PolynomialFeatures

from likelab import models
from likelab.errors import LikelabError
from model_oracles import problem, refusal

pytestmark = pytest.mark.filterwarnings("error")
A, codes = problem("logistic", n=2)
X, y = pd.DataFrame(A, columns=["a", "b"]), pd.Series(codes)
FIT = models.fit_logistic(X, y)
gap = np.arange(60) == 7


@pytest.mark.parametrize(
    "table", [A, A.tolist(), A.astype(object), X.convert_dtypes(), scipy.sparse.csr_array(A)]
)
def test_forms_of_x(table):
    assert_allclose(models.fit_logistic(table, y).theta, FIT.theta)


@pytest.mark.parametrize(
    "labels, positive",
    [
        (y > 0, True),
        (2 * codes - 1, 1),
        (y.astype("Int64"), 1),
        (y.to_frame(), 1),
        (y.set_axis(range(100, 160)), 1),
        ([["benign", "malignant"][code] for code in y], "malignant"),
        (pd.Categorical.from_codes(y, ["否", "是", "unused"]), "是"),
    ],
)
def test_forms_of_y(labels, positive):
    fit = models.fit_logistic(X, labels)
    assert fit.positive_class == positive
    assert_allclose(fit.theta, FIT.theta)
    assert ((fit.predict(X) == positive) == (FIT.scores(X) > 0)).all()


def test_a_vector_is_one_column():
    fit = models.fit_logistic(X["b"], y)
    assert fit.columns == ("b",)
    assert_allclose(fit.scores([1, 2]), fit.intercept + fit.coef * [1, 2])


@pytest.mark.parametrize(
    "cause, table, labels, words",
    [
        ("missing_values", X.assign(b=X["b"].mask(gap)), y, "'b', in row 7"),
        ("missing_values", X.assign(b=X["b"].mask(gap)).convert_dtypes(), y, "'b', in row 7"),
        ("missing_values", np.ma.masked_array(A[:, 0], gap), y, "row 7"),
        ("missing_values", X, y.mask(gap), "row 7"),
        ("missing_values", X, y.astype("boolean").mask(gap), "row 7"),
        ("missing_values", X, ["u", "v"] * 29 + ["u", np.nan], "row 59"),
        ("infinite_values", X.assign(a=np.where(gap, -np.inf, 1)), y, "'a', in row 7"),
        ("not_numeric", X.assign(town="Oslo"), y, "'town'"),
        ("not_numeric", X.assign(level=pd.Categorical(y)), y, "'level'"),
        ("not_numeric", X.assign(day=pd.date_range("2020", periods=60)), y, "'day'"),
        ("not_numeric", A + 1j, y, "'x1'"),
        ("wrong_shape", X, y[:50], "60 rows"),
        ("wrong_shape", [[1, 2], [3]], [0, 1], "differ in length"),
        ("misaligned_rows", X, y[::-1], "y.loc[X.index]"),
        ("misaligned_rows", X.drop(3), y.drop(4), "y.loc[X.index]"),
        ("no_data", X[:0], y[:0], "no rows"),
        ("single_class", X, ["no"] * 60, "'no'"),
        ("too_many_classes", X, np.arange(60) % 3, "fit_softmax"),
        ("mixed_labels", X, ["no", 1] * 30, "'int' and 'str'"),
    ],
)
def test_bad_input_is_named(cause, table, labels, words):
    assert words in str(refusal(cause, models.fit_logistic, table, labels))


def test_bad_counts_and_options():
    refusal("negative_values", models.fit_poisson, X, -y)
    refusal("negative_values", models.fit_poisson, X, y, -1)
    refusal("not_counts", models.fit_poisson, X, y / 3)
    refusal("no_events", models.fit_poisson, X, 0 * y, l2=1)
    refusal("impossible_counts", models.fit_poisson, X, y, 1 - y)
    refusal("impossible_counts", models.fit_logistic, X, 3 * y, trials=2)
    refusal("single_class", models.fit_logistic, X, 0 * y, trials=2)
    refusal("bad_argument", models.fit_softmax, X, y, l2=-1)
    refusal("bad_argument", FIT.predict, X, threshold=50)
    refusal("too_many_classes", models.fit_softmax, np.arange(600), np.arange(600))
    refusal("too_large", models.fit_softmax, np.ones((400, 200)), np.arange(400) % 100, l2=1)


def test_predictions_pick_columns_by_name():
    expected = FIT.predict_proba(A)
    assert_allclose(FIT.predict_proba(X.assign(town="Oslo")[["b", "town", "a"]]), expected)
    assert_allclose(FIT.predict_proba(X.iloc[3][::-1]), expected[3])
    assert refusal("wrong_columns", FIT.predict, X.rename(columns={"b": "B"})).columns == ("b",)
    refusal("wrong_columns", FIT.predict, np.ones((2, 3)))


def test_predictions_do_not_overflow():
    far = np.array([[1e6, 0], [-1e6, 0]])
    assert sorted(FIT.predict_proba(far)) == [0, 1]
    assert_allclose(models.fit_softmax(X, y).predict_proba(far)[:, 1], FIT.predict_proba(far))


def test_results_are_frozen_and_travel_between_processes():
    with pytest.raises(dataclasses.FrozenInstanceError):
        FIT.intercept = 0
    assert_allclose(pickle.loads(pickle.dumps(FIT)).theta, FIT.theta)
    error = pickle.loads(pickle.dumps(models.FitError("separation", "Why.", ["a"])))
    assert (error.cause, str(error), error.columns) == ("separation", "Why.", ("a",))
    assert isinstance(error, LikelabError) and isinstance(error, ValueError)


def test_the_summary_keeps_names_as_text():
    fit = models.fit_softmax(X.rename(columns={"a": "<b>a"}), np.where(y, "<i>", "z"), l2=1)
    page = fit._repr_html_()
    assert "&lt;i&gt;: &lt;b&gt;a" in page and "<b>" not in page and "<i>" not in page
    assert list(fit.summary().to_frame()) == ["estimate", "std_err"]
    assert str(FIT.summary()).splitlines()[3].split()[:2] == ["a", f"{FIT.coef[0]:.5g}"]


def test_polynomial_features():
    B = np.random.default_rng(0).integers(-9, 9, (5, 3)) * 10**6  # int64 would overflow
    expected = PolynomialFeatures(4, include_bias=False).fit_transform(B)
    assert_allclose(models.polynomial_features(B, 4), expected)
    named = models.polynomial_features(X[10:], 2)
    assert list(named) == ["a", "b", "a^2", "a*b", "b^2"] and named.index[0] == 10
    refusal("bad_argument", models.polynomial_features, X, 0)
    refusal("too_large", models.polynomial_features, np.ones((5, 64)), 10)


def test_importing_and_an_ordinary_fit_load_nothing_slow():
    code = (
        "import sys, likelab.models as m; m.fit_logistic([1, 2, 3, 4], [0, 1, 0, 1]);"
        "print({'pandas', 'scipy.optimize', 'scipy.stats'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", code], encoding="utf-8") == "set()\n"


def test_a_power_that_overflows_is_named():
    table = pd.DataFrame({"a": [1.0, 2.0], "b": [3.0, 1e200]})
    error = refusal("out_of_range", models.polynomial_features, table, 2)
    assert error.columns == ("b",) and "b^2" in str(error)
