"""From a DataFrame to a target, features and folds, with a report of all that was decided.

Nothing here is learned from the values for the model's use: the capstone's exercises do that,
from training rows alone.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from difflib import get_close_matches

import numpy as np
import pandas as pd

from likelab.errors import LikelabError
from likelab.models.errors import listing
from likelab.tables.columns import Column, as_text, cure, doubts, non_numbers, read_feature, tidied
from likelab.tables.targets import LEAST_IN_CLASS, MODELS, common_classes, kind_of

FOLDS = 5
LEAST_FOLDS = 3  # what is in three folds is still there when the test fold and one more are out
LEAST_ROWS = 20
MOST_WEIGHTS = 2_000


@dataclass(frozen=True, repr=False, eq=False)
class Survey:
    """Every array has one entry for each row that was kept."""

    kind: str  # a key of MODELS
    y: np.ndarray  # counts, or places in `classes`
    classes: tuple[str, ...]  # none, for counts
    exposure: np.ndarray
    numbers: dict[str, np.ndarray]  # with NaN for a gap
    categories: dict[str, np.ndarray]  # text, in which a gap is a category of its own
    fold: np.ndarray
    report: str

    def __repr__(self) -> str:
        return self.report


def survey(
    table: pd.DataFrame,
    target: str,
    kind: str | None = None,
    *,
    leave_out: Sequence[str] = (),
    categories: Sequence[str] = (),
    exposure: str | None = None,
    group: str | None = None,
) -> Survey:
    """Check a table, and deal its rows into five folds. Raises LikelabError, with the cure."""
    table = table.rename(columns=lambda name: str(name).strip()).dropna(how="all")
    _check_header(table)
    (target,) = _find(table, "target", [target])
    exposures, groups = _find(table, "exposure", exposure), _find(table, "group", group)
    coded = _find(table, "categories", categories)
    unused = {target, *exposures, *groups, *_find(table, "leave_out", leave_out)}
    table = table.reset_index(drop=True).apply(tidied)
    if totalled := _ends_in_totals(table):
        table = table.iloc[:-1].apply(tidied)
    numbering = [name for name in table if _numbers_the_rows(table[name])]

    kind = kind_of(table[target], kind or ("count" if exposures else None))
    table, notes = _usable_rows(table, target, kind, exposures)
    if totalled:
        notes.append("Set aside: the last row, as it holds the totals of the others.")
    y, classes = _outcomes(table[target], kind)
    fold = _deal(y, as_text(table[groups[0]]) if groups else None)
    _check_folds(y, classes, fold, grouped=bool(groups))

    columns = {
        name: Column(None, "it only numbers the rows")
        if name in numbering
        else _feature(table[name], name in coded, fold)
        for name in table
        if name not in unused
    }
    used = {name: column.values for name, column in columns.items() if column.values is not None}
    numbers = {name: values for name, values in used.items() if values.dtype.kind == "f"}
    texts = {name: values for name, values in used.items() if name not in numbers}
    lines = [
        f"  {name}: {'LEFT OUT, as ' if column.values is None else ''}{column.remark}"
        for name, column in columns.items()
    ]
    if not used:
        raise LikelabError("\n".join(["No column is left to predict from.", *lines]))
    _check_size(len(numbers) + sum(len(np.unique(text)) for text in texts.values()), classes)
    report = "\n".join([*_heading(target, kind, y, classes), *notes, "Features:", *lines])
    amounts = table[exposures[0]].to_numpy() if exposures else np.ones(len(y))
    return Survey(kind, y, classes, amounts, numbers, texts, fold, report)


def _check_header(table: pd.DataFrame) -> None:
    names = list(table.columns)
    nameless = np.array([name.startswith("Unnamed:") for name in names], dtype=bool)
    filled = table.notna().any().to_numpy()
    if nameless[1:].all() or nameless[filled].sum() > filled.sum() / 2:
        raise LikelabError(
            f"The table's columns came out as {listing(names, 4) or 'nothing'}. If the file "
            'separates them with ; or tabs, give read_csv sep=";" or sep="\\t". If it has a title '
            "above the names of the columns, give it skiprows=1, or as many lines as that takes."
        )
    if table.empty:
        raise LikelabError("The table has no rows. Check the file, and any filter applied to it.")
    if twice := table.columns[table.columns.duplicated()].tolist():
        raise LikelabError(f"Two columns are called {listing(twice)}. Rename one of them.")


def _find(table: pd.DataFrame, setting: str, wanted: Sequence[str] | None) -> list[str]:
    """The table's own names for those in a setting, whatever their case."""
    known = {name.casefold(): name for name in table}
    found = []
    for name in [wanted] if isinstance(wanted, str) else wanted or []:
        key = str(name).strip().casefold()
        if key not in known:
            near = [f" Did you mean {known[k]!r}?" for k in get_close_matches(key, known, 1)]
            raise LikelabError(
                f"{setting} names {name!r}, but the table has no such column.{''.join(near)} "
                f"Its columns are {listing(table.columns, 30)}."
            )
        found.append(name if name in table else known[key])
    return found


def _ends_in_totals(table: pd.DataFrame) -> bool:
    """Whether the last entry of some column is the sum of the many above it."""
    numbers = table.select_dtypes("number")
    above, last = numbers.iloc[:-1], numbers.tail(1).sum()
    many = last.abs() > 3 * above.abs().max()
    return bool((many & np.isclose(above.sum(), last, rtol=1e-4, atol=0)).any())


def _numbers_the_rows(column: pd.Series) -> bool:
    if not pd.api.types.is_numeric_dtype(column) or column.min() not in (0, 1):
        return False
    return np.array_equal(np.sort(column) - column.min(), np.arange(len(column)))


def _usable_rows(
    table: pd.DataFrame, target: str, kind: str, exposures: list[str]
) -> tuple[pd.DataFrame, list[str]]:
    faults = {"no target": table[target].isna()}
    if kind != "count":
        rare = table[target].notna() & ~table[target].isin(common_classes(table[target]))
        named = listing(np.unique(as_text(table[target][rare])).tolist(), 5)
        faults[f"a class of under {LEAST_IN_CLASS} rows ({named})"] = rare
    for name in exposures:
        if kind != "count":
            raise LikelabError('Only counts have an exposure. Set it to None, or kind = "count".')
        if len(odd := non_numbers(table[name])):
            raise LikelabError(
                f"The exposure {name!r} holds text, such as {odd.iloc[0]!r}. {cure(odd.iloc[0])}."
            )
        faults["no exposure above 0"] = ~(table[name] > 0)
    notes = [
        f"Set aside, with {why}: {_rows(bad.sum())}." for why, bad in faults.items() if bad.any()
    ]
    if faults["no target"].mean() > 0.1 and not pd.api.types.is_numeric_dtype(table[target]):
        notes.append("  CHECK: if None is one of the classes, give read_csv keep_default_na=False.")
    table = table[~np.any(list(faults.values()), axis=0)]
    if len(table) < LEAST_ROWS:
        raise LikelabError(
            f"The table has {_rows(len(table))} to use. Holding some out for testing takes at "
            f"least {LEAST_ROWS}, and a few hundred are better. {' '.join(notes)}".strip()
        )
    return table, notes


def _rows(count: int) -> str:
    return f"{count:,} row{'s' * int(count != 1)}"


def _outcomes(target: pd.Series, kind: str) -> tuple[np.ndarray, tuple[str, ...]]:
    if kind == "count":
        return target.to_numpy(), ()
    y, classes = pd.factorize(target, sort=True)
    return y, tuple(as_text(classes.to_series()).tolist())


def _deal(y: np.ndarray, groups: np.ndarray | None) -> np.ndarray:
    """Like cards: whole groups, or else rows in order of y, so that each fold gets a fair share."""
    rng = np.random.default_rng(0)
    if groups is not None:
        names, member = np.unique(groups, return_inverse=True)
        return rng.permutation(len(names))[member] % FOLDS
    return np.argsort(np.lexsort([rng.random(len(y)), y])) % FOLDS


def _check_folds(y: np.ndarray, classes: tuple[str, ...], fold: np.ndarray, grouped: bool) -> None:
    if len(np.unique(fold)) < FOLDS:
        raise LikelabError(f"There are under {FOLDS} groups. Choose smaller ones, or group = None.")
    needed = {f"of class {name!r}": y == k for k, name in enumerate(classes)}
    for what, rows in (needed or {"with a count above 0": y > 0}).items():
        if len(np.unique(fold[rows])) < LEAST_FOLDS:
            raise LikelabError(
                f"The rows {what} are {'in too few groups' if grouped else 'too few'} to both "
                "learn from and test on. Find more of them, or choose another target."
            )


def _feature(values: pd.Series, as_category: bool, fold: np.ndarray) -> Column:
    column = read_feature(values, as_category)
    numeric = column.values is not None and column.values.dtype.kind == "f"
    if numeric and len(np.unique(fold[~pd.isna(column.values)])) < LEAST_FOLDS:
        return Column(None, "nearly all of it is missing")
    return column


def _check_size(features: int, classes: tuple[str, ...]) -> None:
    weights = (features + 1) * (len(classes) if len(classes) > 2 else 1)
    if weights > MOST_WEIGHTS:
        raise LikelabError(
            f"The model would have about {weights:,} weights, and the limit is {MOST_WEIGHTS:,}. "
            "Put some columns in leave_out."
        )


def _heading(target: str, kind: str, y: np.ndarray, classes: tuple[str, ...]) -> list[str]:
    about = [f"  class {k}: {name} ({_rows(np.sum(y == k))})" for k, name in enumerate(classes)]
    if kind == "count":
        span = f"from {y.min():,.0f} to {y.max():,.0f}, with mean {y.mean():,.2f}"
        about.append(f"  {span}{doubts(pd.Series(y)).removesuffix(', or use a logarithm')}")
        about.append("  Check that these count events: a price or a weight is not a count.")
    return [f"Target: {target}, in {_rows(len(y))}. Kind: {kind}, so {MODELS[kind]}.", *about]
