"""Lesson 12 against outside oracles, the numbers in its prose, and runs on other tables."""

import re
import warnings
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from scipy import special, stats
from sklearn import calibration, impute, metrics, preprocessing

from course_tools import lesson, solved
from likelab import data
from likelab.authoring.rehearsal import rehearse


def run_on(file, reading="", **settings):
    """The solved notebook, with its editable cells changed as a learner would change them."""
    chosen = ", ".join(f"{name}={value!r}" for name, value in settings.items())

    def edited(cell):
        text = cell.source.replace('data.path("penguins")', repr(str(file)))
        text = text.replace('encoding="utf-8"', f'encoding="utf-8"{reading}')
        text = text.replace('table.equals(data.load("penguins"))', "True")
        if "survey(" in text:
            text = f"{text.partition('survey(')[0]}survey(table, {chosen})\nprint(study)"
        return replace(cell, source=text) if cell.kind == "editable" else cell

    with warnings.catch_warnings(action="error"):
        run = rehearse(replace(lesson("12"), cells=tuple(map(edited, lesson("12").cells))))
        (look,) = (shown for shown in run.shown if hasattr(shown, "controls"))
        for name in look.controls["name"].options[-3:]:
            look.controls["name"].value = name
    assert not re.search(r"\b(nan|inf)\b", run.printed)
    return run


def saved(table, folder, **options):
    table.to_csv(folder / "我的 table.csv", index=False, encoding="utf-8-sig", **options)
    return folder / "我的 table.csv"


def clinic(m=400):
    """Patients whose log-odds rise by 1.5 for each standard deviation of dose."""
    rng = np.random.default_rng(0)
    dose, ward = rng.normal(size=m), rng.choice(["east", "west", "北区"], m, p=[0.5, 0.3, 0.2])
    cured = rng.random(m) < special.expit(1.5 * dose - (ward == "west"))
    columns = {"dose": dose, "age": rng.normal(50, 9, m).round(), "ward": ward}
    return pd.DataFrame({**columns, "cured": np.where(cured, "yes", "no")})


def test_answers_agree_with_scipy_and_scikit_learn():
    right, rng = lesson("12").right, np.random.default_rng(0)
    values, reference = rng.normal(size=9), rng.exponential(size=20)
    scaler = preprocessing.StandardScaler().fit(reference[:, None])
    assert right["rescale"](values, reference) == pytest.approx(
        scaler.transform(values[:, None])[:, 0]
    )
    values[2] = reference[5] = np.nan
    imputer = impute.SimpleImputer(strategy="median").fit(reference[:, None])
    assert right["fill_missing"](values, reference) == pytest.approx(
        imputer.transform(values[:, None])[:, 0]
    )
    text = np.array(list("bbbbbaaacddd"))
    encoder = preprocessing.OneHotEncoder(drop=["b"], min_frequency=3).fit(text[:, None])
    assert [f"x0_{level}" for level in right["levels_to_code"](text, 3)] == list(
        encoder.get_feature_names_out()[:-1]
    )
    h, y = rng.dirichlet([1, 1, 1], 30), rng.integers(3, size=30)
    losses = right["label_losses"](h, y)
    assert losses.mean() == pytest.approx(metrics.log_loss(y, h))
    gain, error = right["mean_gain"](losses, h[:, 0])
    assert gain / error == pytest.approx(stats.ttest_rel(h[:, 0], losses).statistic)
    happened, forecast = calibration.calibration_curve(
        y == 0, h[:, 0], n_bins=5, strategy="quantile"
    )
    assert np.array(right["binned_means"](h[:, 0], y == 0, 5)) == pytest.approx(
        np.array([forecast, happened])
    )


def test_numbers_in_the_prose_and_the_model_report():
    run = solved("12")
    for text in (
        "female (165 rows)\n  class 1: male (168 rows)",
        "with no target: 11 rows",
        "266 rows to work with, and 67 sealed",
        "[25. 35. 90.]",
        "best λ = 0.1:",
        "loss on 67 rows: 0.317, against 0.693",
        "gain: 0.376, with a 95% interval of ±0.228",
        "accuracy: 91.0%",
    ):
        assert text in run.printed
    assert "missing" not in run.printed and "LEFT OUT" not in run.printed
    worst, ratios = run.shown[-2], run.shown[-1].astype(float)
    assert worst["residual"].abs().max() < 2
    assert ratios.loc["body_mass_g"].tolist() == pytest.approx([40, 10, 190], rel=0.1)
    assert ratios.loc["bill_depth_mm", "ratio"] == pytest.approx(60, rel=0.1)
    assert ratios.loc["species = chinstrap", "high"] < 0.25
    study, known = run.names["study"], run.names["known"]
    spreads = [study.numbers[name][known].std() for name in ("body_mass_g", "bill_depth_mm")]
    assert spreads == pytest.approx([800, 2], rel=0.05)
    males = pd.Series(study.y[known]).groupby(study.categories["species"][known]).mean()
    assert males.tolist() == pytest.approx([0.5] * 3, abs=0.05)


def test_features_learn_nothing_from_rows_outside_the_training_set():
    names = solved("12").names
    study, known = names["study"], names["known"]
    mass = np.where(known, study.numbers["body_mass_g"], 1e6)
    island = np.where(known, study.categories["island"], "elsewhere")
    altered = replace(
        study,
        numbers=study.numbers | {"body_mass_g": mass},
        categories=study.categories | {"island": island},
    )
    with pytest.MonkeyPatch.context() as patch:
        patch.setitem(names, "study", altered)
        assert names["prepare"](known)[known].equals(names["final_features"][known])


@pytest.mark.parametrize(
    ("name", "settings", "said"),
    [
        ("penguins", {"target": "island"}, "Kind: classes"),
        ("breast_cancer", {"target": "malignant"}, "Kind: yes/no"),
        ("horse_kicks", {"target": "deaths", "kind": "count"}, "dispersion 1."),
        ("challenger", {"target": "any_distress", "leave_out": ["n_distressed"]}, "NOT clearly"),
    ],
)
def test_the_notebook_runs_on_other_course_tables(name, settings, said):
    assert said in run_on(data.path(name), **settings).printed


def test_ratios_are_named_by_class_even_for_a_column_called_intercept(tmp_path):
    table = data.load("penguins")[["species", "flipper_length_mm"]]
    file = saved(table.rename(columns={"flipper_length_mm": "intercept"}), tmp_path)
    ratios = run_on(file, target="species").shown[-1]["ratio"].astype(float)
    assert ratios["adelie: intercept"] < 1 < ratios["gentoo: intercept"]


def test_an_untidy_file_gives_the_same_model_as_a_clean_one(tmp_path):
    clean = clinic()
    clean.loc[::9, "age"] = np.nan
    expected = run_on(saved(clean, tmp_path), target="cured").names["final"]
    assert expected.coef[0] == pytest.approx(1.5, abs=0.35)

    untidy = clean.astype(object).assign(dose=1e-12 * clean["dose"], blank=np.nan, unit=0.1)
    untidy["age"] = [f"{1e9 + 1e7 * age:.0f}" if age == age else "unknown" for age in clean["age"]]
    untidy.loc[::2, ["ward", "cured"]] = untidy.loc[::2, ["ward", "cured"]].map(
        lambda t: f" {t.upper()}"
    )
    untidy.insert(0, "id", range(1, 401))
    untidy["name"] = [f"Patient {i}" for i in range(400)]
    untidy["seen"] = pd.date_range("2020-01-01", periods=400)
    untidy = pd.concat([untidy, pd.DataFrame([{}, {"cured": "?", "id": 401}])])
    file = saved(untidy.rename(columns={"cured": " Cured "}), tmp_path, sep=";")
    run = run_on(file, ', sep=";"', target="cured")
    assert run.names["final"].columns == expected.columns
    assert run.names["final"].theta == pytest.approx(expected.theta, abs=1e-6)
    assert run.printed.count("LEFT OUT") == 5


def test_a_rate_ratio_is_recovered_from_counts_with_exposures_and_wild_values(tmp_path):
    rng = np.random.default_rng(0)
    years, lit = rng.uniform(0.1, 30, 500), rng.random(500) < 0.4
    table = pd.DataFrame(
        {"years": years * (1 + lit), "lit": lit, "$cost$": rng.lognormal(0, 4, 500)}
    )
    table["crashes"] = rng.poisson(table["years"] * np.where(lit, 0.25, 0.5))
    table.loc[:2, "years"] = [0, np.nan, -1]
    run = run_on(saved(table, tmp_path), target="crashes", exposure="years")
    assert float(run.shown[-1].loc["lit = true", "ratio"]) == pytest.approx(0.5, abs=0.04)
    assert "no exposure above 0: 3 rows" in run.printed and "very far out" in run.printed


def test_pure_noise_is_not_called_better_than_the_baseline(tmp_path):
    rng = np.random.default_rng(0)
    table = pd.DataFrame(rng.normal(size=(60, 80))).assign(grade=rng.choice(list("ABC"), 60))
    table.loc[0, "grade"] = "typo"
    run = run_on(saved(table, tmp_path), target="grade")
    assert run.printed.count("NOT clearly better") == 2 and "('typo'): 1 row." in run.printed
