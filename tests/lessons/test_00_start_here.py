"""Lesson 00 against outside oracles, and the numbers in its prose."""

import numpy as np
import pytest
import statsmodels.api as sm
from scipy import constants, optimize, stats

from course_tools import lesson, solved


def test_answers_agree_with_scipy_and_statsmodels():
    right, rng = lesson("00").right, np.random.default_rng(0)
    features, y, theta = rng.normal(3, 2, (20, 3)), rng.normal(size=20), rng.normal(size=4)
    assert right["celsius"](31) == pytest.approx(constants.convert_temperature(31, "F", "C"))
    assert right["standardize"](features) == pytest.approx(stats.zscore(features))
    X = right["with_ones"](stats.zscore(features))
    assert pytest.approx(sm.add_constant(stats.zscore(features))) == X
    fit = sm.OLS(y, X).fit()
    assert right["predict"](fit.params, X) == pytest.approx(fit.fittedvalues)
    assert right["squared_loss"](fit.params, X, y) == pytest.approx(fit.ssr / 40)
    slopes = optimize.approx_fprime(theta, right["squared_loss"], 1e-7, X, y)
    assert right["loss_gradient"](theta, X, y) == pytest.approx(slopes, abs=1e-5)
    assert right["gradient_descent"](X, y, 0.3, 500) == pytest.approx(fit.params)


def test_numbers_in_the_prose():
    run = solved("00")
    assert run.names["mass"].shape == (342,)
    assert run.names["theta"][0] == pytest.approx(4.2, abs=0.005)
    assert "loss: 0.077" in run.printed and "50 g for each mm" in run.printed
    assert (np.sign(run.names["standardize"](run.names["sizes"])[:3]) == [-1, -1, 1]).all()
