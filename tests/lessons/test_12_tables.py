"""What the capstone's survey makes of a table, and what it says when it cannot go on."""

import io

import numpy as np
import pandas as pd
import pytest

from likelab import data
from likelab.errors import LikelabError
from likelab.tables import survey

PENGUINS = data.load("penguins")
PAIR = pd.DataFrame({"x": np.sqrt(np.arange(60)), "y": ["no", "yes"] * 30})


def read(text):
    return pd.read_csv(io.StringIO(text))


@pytest.mark.parametrize(
    ("table", "settings", "message"),
    [
        (PENGUINS, {"target": "speceis"}, "Did you mean 'species'"),
        (PENGUINS, {"target": "sex", "leave_out": ["beak"]}, "leave_out names 'beak'"),
        (PENGUINS, {"target": "sex", "kind": "binary"}, "kind must be None, or one of"),
        (PENGUINS, {"target": "species", "kind": "yes/no"}, "has 3 classes"),
        (PENGUINS, {"target": "species", "kind": "count"}, "A count is a whole number"),
        (PENGUINS, {"target": "bill_depth_mm"}, "like a measurement"),
        (PENGUINS, {"target": "year"}, 'set kind = "count"'),
        (PENGUINS, {"target": "sex", "kind": "yes/no", "exposure": "year"}, "Only counts"),
        (PENGUINS, {"target": "body_mass_g", "exposure": "island"}, "holds text"),
        (PENGUINS, {"target": "sex", "group": "island"}, "under 5 groups"),
        (data.load("doll_hill"), {"target": "deaths", "kind": "count"}, "has 10 rows"),
        (read(PAIR.to_csv(sep=";")), {"target": "y"}, 'sep=";"'),
        (read("Results,,\n" + PAIR.to_csv()), {"target": "y"}, "skiprows=1"),
        (read("Results,\n" + PAIR.to_csv(index=False)), {"target": "y"}, "skiprows=1"),
        (read("x,y\n"), {"target": "y"}, "no rows"),
        (PAIR.assign(y="yes"), {"target": "y"}, "nothing to predict"),
        (PAIR.assign(y=["yes"] * 57 + ["no"] * 3), {"target": "y"}, "two classes of 5 rows"),
        (PAIR.assign(y=[f"p{i}" for i in range(60)]), {"target": "y"}, "too many for classes"),
        (PAIR.assign(y=[0] * 59 + [4]), {"target": "y", "kind": "count"}, "count above 0"),
        (PAIR.assign(y=[-1, 2, 3] * 20), {"target": "y", "kind": "count"}, "holds -1"),
        (PAIR.assign(y=["0", "1", "5", "lost"] * 15), {"target": "y"}, "also 'lost'.*na_values"),
        (PAIR.assign(x="1,5", y=range(60)), {"target": "y", "exposure": "x"}, "'1,5'.*decimal"),
        (read("A,,B,,\n" + PAIR.assign(a=1, b=2).to_csv()), {"target": "y"}, "skiprows=1"),
        (PAIR.assign(x=1), {"target": "y"}, "No column is left"),
        (PAIR.assign(**{"x ": 1}), {"target": "y"}, "Two columns are called 'x'"),
    ],
)
def test_a_table_that_cannot_be_used_is_refused_with_the_cause(table, settings, message):
    with pytest.raises(LikelabError, match=message):
        survey(table, **settings)


@pytest.mark.parametrize(
    ("values", "remark"),
    [
        ([f"{i},5" for i in range(60)], "LEFT OUT, as it holds numbers written as text"),
        ([f"{i * 30:,}" for i in range(60)], "numbers written as text, such as '1,020'"),
        ([f"{i % 28 + 1}/3/2021" for i in range(60)], "LEFT OUT, as it holds dates"),
        (range(60), "LEFT OUT, as it only numbers the rows"),
        ([f"{i % 28 + 1} Mar 2021" for i in range(60)], "LEFT OUT, as it holds dates"),
        ([f"March {i % 28 + 1}, 2021" for i in range(60)], "LEFT OUT, as it holds dates"),
        ([f"{i % 20} kg" for i in range(60)], "such as '0 kg'. Mend such entries"),
        ([f"{i % 5}{'abc'[i % 3]}" for i in range(60)], "categories '0a', '0b'"),
        ([f"({i})" for i in range(60)], "with a minus sign in front"),
        (["Zürich", "Zu\u0308rich", "Ｂｅｒｎ", "Bern."] * 15, "categories 'bern' and 'zürich'"),
        (["Y", "yes", "N", "No "] * 15, "categories 'no' and 'yes'"),
        ([True, False] * 30, "categories 'false' and 'true'"),
        (["\u22121.5", "２", "7", "#DIV/0!"] * 15, "numbers from -1.5 to 7; 15 missing"),
        ([20, 35, 61, -999] * 15, "na_values=[-999]"),
        ([950, 1.2, 1.05, 2.3] * 15, 'thousands="."'),
        (["1", "2", "3+"] * 20, "categories '1', '2' and '3+'"),
        ([True, False, None] * 20, "categories 'false' and 'true'; 20 missing"),
        (["x", None, None] * 20, "categories 'x'; 40 missing"),
        ([1.5, 2, 7, np.inf] * 15, "numbers from 1.5 to 7; 15 missing"),
        (["1", "2", "9", "Refused"] * 15, "numbers from 1 to 9; 15 missing; 'refused' taken"),
    ],
)
def test_the_report_says_what_became_of_a_column(values, remark):
    assert remark in survey(PAIR.assign(extra=values), "y").report


def test_a_row_of_totals_is_set_aside():
    table = pd.DataFrame({"id": range(1, 61), "x": PAIR["x"].round(2), "y": [0, 3, 1, 7] * 15})
    totalled = read(table.to_csv(index=False) + f"Total,,{table['y'].sum()}\n")
    clean, study = (survey(each, "y", "count") for each in (table, totalled))
    assert study.y.tolist() == clean.y.tolist() and list(study.numbers) == ["x"]
    assert "totals" in study.report and "totals" not in clean.report


def test_a_class_that_pandas_took_for_a_gap_is_pointed_out():
    text = PAIR.assign(y=["None", "mild", "bad"] * 20).to_csv(index=False)
    assert "keep_default_na=False" in survey(read(text), "y").report
    kept = pd.read_csv(io.StringIO(text), keep_default_na=False)
    assert survey(kept, "y").classes == ("bad", "mild", "none")


@pytest.mark.parametrize(
    ("name", "target"),
    [("penguins", "sex"), ("breast_cancer", "malignant"), ("bikeshare_2011", "bikers")],
)
def test_a_clean_table_raises_no_doubts(name, target):
    report = survey(data.load(name), target).report
    assert "CHECK" not in report and "totals" not in report


def test_folds_share_out_each_class_and_keep_groups_together():
    study = survey(PENGUINS, "species")
    sizes = pd.crosstab(study.fold, study.y)
    assert sizes.shape == (5, 3) and (sizes.max() - sizes.min()).max() <= 1
    bikes = data.load("bikeshare_2011")
    study = survey(bikes, "bikers", group="day_of_year", categories="hour")
    assert pd.Series(study.fold).groupby(bikes["day_of_year"]).nunique().max() == 1
    assert study.kind == "count" and "day_of_year" not in study.numbers
    assert len(set(study.categories["hour"])) == 24


def test_numbered_classes_keep_their_order_and_the_table_is_left_alone():
    table = PAIR.assign(y=[10, 2] * 30)
    before = table.copy()
    study = survey(table, "y")
    assert study.classes == ("2", "10") and study.y[:2].tolist() == [1, 0]
    assert table.equals(before)
