"""The fits reproduce known values on the course's data."""

import numpy as np
import pandas as pd
from pytest import approx

from likelab import models
from likelab.data import load
from model_oracles import refusal


def test_challenger():
    flights = load("challenger")
    fit = models.fit_logistic(flights[["temp_f"]], flights["any_distress"])
    assert fit.theta == approx([15.0429, -0.2322], abs=5e-5)
    assert fit.std_err == approx([7.3786, 0.1082], abs=5e-5)
    assert fit.deviance == approx(20.315, abs=5e-4)


def test_doll_and_hill():
    doctors = load("doll_hill")
    age, smoker = doctors["age_group"], doctors["smoker"]
    X = np.c_[age, age**2, smoker, smoker * age]
    fit = models.fit_poisson(X, doctors["deaths"], doctors["person_years"])
    assert fit.theta == approx([-10.79176, 2.37648, -0.19768, 1.44097, -0.30755], abs=5e-6)


def test_horse_kicks_with_no_features():
    kicks = load("horse_kicks").query("in_fisher_subset == 1")
    assert np.exp(models.fit_poisson(kicks[[]], kicks["deaths"]).intercept) == approx(0.61)


def test_bikeshare():
    hours = load("bikeshare_2011")
    factors = ["month", "hour", "weather"]
    X = pd.get_dummies(hours[[*factors, "workingday", "temp"]], columns=factors, drop_first=True)
    fit = models.fit_poisson(X, hours["bikers"])
    assert fit.coef[fit.columns.index("temp")] == approx(0.78529, abs=5e-6)
    assert fit.deviance == approx(228_041, abs=0.5)
    assert fit.dispersion == approx(25.6, abs=0.05)
    assert "Dispersion 25.6" in str(fit.summary())
    rush = X.filter(like="hour_").mul(hours["workingday"], axis=0).add_suffix("*workingday")
    assert models.fit_poisson(X.join(rush), hours["bikers"]).deviance == approx(99_375, abs=0.5)


def test_digits():
    digits = load("digits").to_numpy()
    X, y = digits[:, :-1] / 16, digits[:, -1]
    for fitter, accuracy in (models.fit_one_vs_all, 0.9095), (models.fit_softmax, 0.9213):
        fit = fitter(X[:1200], y[:1200], l2=0.5)
        assert (fit.predict(X[1200:]) == y[1200:]).mean() == approx(accuracy, abs=0.002)


def test_gentoo_and_the_tumours_are_separable():
    penguins, tumours = load("penguins").dropna(), load("breast_cancer")
    error = refusal("separation", models.fit_one_vs_all, penguins.iloc[:, 2:6], penguins["species"])
    assert "'Gentoo'" in str(error)
    assert error.columns == ("bill_depth_mm", "flipper_length_mm")
    refusal("separation", models.fit_logistic, tumours.iloc[:, :30], tumours.iloc[:, 30])


def test_old_faithful():
    eruptions = load("old_faithful")
    fits = [models.fit_gaussian_mixture(eruptions, k) for k in (1, 2, 3)]
    assert fits[1].log_likelihood == approx(-1130.264, abs=5e-4)
    assert np.argmin([fit.bic for fit in fits]) == 1


def test_the_speeches_have_a_modern_topic_and_an_early_one():
    speeches = load("sotu_counts")
    fit = models.fit_plsa(speeches.iloc[:, 2:], 6, tol=1e-4)
    words = fit.top_words(15)
    assert "tonight" in words[fit.doc_topics[speeches["_year"] > 1990].mean(axis=0).argmax()]
    assert "treaty" in words[fit.doc_topics[speeches["_year"] < 1850].mean(axis=0).argmax()]
