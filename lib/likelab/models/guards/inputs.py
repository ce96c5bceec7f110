"""From arrays, lists and DataFrames to checked arrays of floats.

pandas is never imported here: its objects are known by their attributes.
"""

import math
import numbers
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

import numpy as np

from likelab.models.errors import FitError, listing

Array = np.ndarray
_EPS = {size: float(np.finfo(f"f{size}").eps) for size in (2, 4, 8)}  # by a float's bytes
EPS = _EPS[8]


@dataclass(frozen=True)
class Table:
    """A matrix of finite numbers, perhaps the caller's own array: never write to it.

    Whole numbers and float32 are left as they are. Making them float64 is left until a block of
    them is needed, as a copy of them all would be several times their size.
    """

    values: Array
    columns: tuple[str, ...]
    eps: Array  # each column's relative rounding error, which is larger if it came as float32


@lru_cache(maxsize=8)
def default_names(n: int) -> tuple[str, ...]:
    return tuple(f"x{j}" for j in range(1, n + 1))


def read_table(X: Any, what: str = "X") -> Table:
    """X with one row an example. A vector is one column."""
    if hasattr(X, "to_frame"):
        X = X.to_frame(name="x1" if X.name is None else X.name)
    if hasattr(X, "iloc"):
        columns, dtypes = tuple(map(str, X.columns)), list(X.dtypes)
        values = _frame_values(X, dtypes, what)
    else:
        raw = as_array(X.toarray() if hasattr(X, "toarray") else X, what)
        if raw.ndim not in (1, 2):
            raise FitError(
                "wrong_shape",
                f"{what} has shape {raw.shape}. Give it one row for each example and one column "
                "for each feature.",
            )
        raw = raw[:, None] if raw.ndim == 1 else raw
        columns = tuple(map(str, getattr(X, "columns", default_names(raw.shape[1]))))
        dtypes = [raw.dtype]  # the same for every column
        values = raw if _fits_a_float(raw.dtype) else as_floats(raw, columns, what)
    require_finite(values, columns, what)
    sizes = [getattr(dtype, "itemsize", 8) if dtype.kind == "f" else 8 for dtype in dtypes]
    return Table(values, columns, np.full(len(columns), [_EPS[min(size, 8)] for size in sizes]))


def read_examples(X: Any, what: str = "X") -> Table:
    """A table to fit a model to."""
    table = read_table(X, what)
    if len(table.values) == 0:
        raise FitError(
            "no_data", f"{what} has no rows. Check the filter or the file that it came from."
        )
    return table


def read_like(X: Any, columns: tuple[str, ...]) -> Array:
    """New rows for a model that was fitted to `columns`. A DataFrame's are picked by name."""
    n = len(columns)
    if hasattr(X, "to_frame") and n > 1 and set(columns) <= set(map(str, X.index)):
        X = X.to_frame().T  # one row of a DataFrame
    if hasattr(X, "iloc") and X.ndim == 2 and (given := tuple(map(str, X.columns))) != columns:
        unclear = [name for name in columns if given.count(name) != 1 or columns.count(name) != 1]
        if not unclear:
            X = X.iloc[:, [given.index(name) for name in columns]]
        elif columns != default_names(n):
            raise FitError(
                "wrong_columns",
                f"X needs exactly one column of each name that the model was fitted to. Check "
                f"{listing(unclear)}; X has {listing(given)}.",
                unclear,
            )
    elif not hasattr(X, "toarray") and as_array(X, "X").ndim < 2:
        X = as_array(X, "X").reshape((-1, 1) if n == 1 else (1, -1))
    values = read_table(X).values
    if values.shape[1] != n:
        raise FitError(
            "wrong_columns",
            f"X has {values.shape[1]} columns, but the model was fitted to {n}: "
            f"{listing(columns)}. Give the same columns, without a column of ones.",
        )
    return values.astype(float, copy=False)


def read_penalty(l2: Any) -> float:
    if not (isinstance(l2, numbers.Real) and 0 <= float(l2) <= 1e200):
        raise FitError("bad_argument", f"l2 must be a number from 0 to 1e200, not {l2!r}.")
    return float(l2)


def read_whole(value: Any, what: str, least: int = 1) -> int:
    if not (
        isinstance(value, int | float | np.integer | np.floating)
        and least <= value < np.inf
        and value % 1 == 0
    ):
        raise FitError(
            "bad_argument", f"{what} must be a whole number, {least} or more, not {value!r}."
        )
    return int(value)


def require_rows(
    good: Array, cause: str, problem: str, cure: str, columns: Sequence[str] = ()
) -> None:
    """Refuse, naming the rows, unless all are good."""
    if not good.all():
        rows = np.flatnonzero(~good).tolist()
        where = f"row{'s' * (len(rows) > 1)} {listing(rows, most=5)} (counting from 0)"
        raise FitError(cause, f"{problem} in {where}. {cure}", columns)


def as_array(values: Any, what: str) -> Array:
    if isinstance(values, np.ma.MaskedArray):
        return np.where(np.ma.getmaskarray(values), None, values.data)  # type: ignore[call-overload]
    try:
        return np.asarray(values)
    except ValueError:
        raise FitError(
            "wrong_shape", f"The rows of {what} differ in length. Give each the same columns."
        ) from None


def is_missing(values: Array) -> Array:
    """Where there is None, NaN, NaT or pandas' NA, whose comparisons give NA again."""
    if values.dtype != object:
        return values != values
    flags = [
        v is None or (same := v == v) is not True and same is not np.True_ for v in values.flat
    ]
    return np.array(flags, dtype=bool).reshape(values.shape)


def _fits_a_float(dtype: Any) -> bool:
    return isinstance(dtype, np.dtype) and dtype.kind in "biuf" and dtype.itemsize <= 8


def _frame_values(frame: Any, dtypes: list[Any], what: str) -> Array:
    if all(map(_fits_a_float, dtypes)):
        return frame.to_numpy(dtype=np.result_type(bool, *set(dtypes)))
    # Categories are refused even when coded as numbers: 3 need not be three times 1.
    columns = [
        None if dtype.name == "category" else _try_floats(np.asarray(frame.iloc[:, j]))
        for j, dtype in enumerate(dtypes)
    ]
    if bad := [str(name) for name, column in zip(frame.columns, columns) if column is None]:
        raise _not_numeric(bad, what)
    return np.array(columns).T


def _try_floats(raw: Array) -> Array | None:
    if raw.dtype.kind in "cmMV":  # NumPy would convert these, and lose their meaning
        return None
    try:
        if raw.dtype == object:
            raw = np.where(is_missing(raw), np.nan, raw)
        return raw.astype(float, copy=False)
    except (TypeError, ValueError):
        return None


def as_floats(raw: Array, columns: Sequence[str], what: str) -> Array:
    floats = _try_floats(raw)
    if floats is None:
        raise _not_numeric([c for c, x in zip(columns, raw.T) if _try_floats(x) is None], what)
    return floats


def _not_numeric(columns: list[str], what: str) -> FitError:
    if not columns:
        return FitError("not_numeric", f"{what} holds values that are not numbers. Convert them.")
    return FitError(
        "not_numeric",
        f"{what} has values that are not plain numbers in {listing(columns)}. Leave those columns "
        "out, or make numbers of them: pd.get_dummies(..., drop_first=True) turns categories into "
        "0/1 columns.",
        columns,
    )


def require_finite(values: Array, columns: Sequence[str], what: str) -> None:
    if values.dtype.kind != "f" or math.isfinite(np.einsum(values, range(values.ndim), ())):
        return  # a NaN or ∞ would have spread to that total
    for test, cause, problem, cure in (
        (np.isnan, "missing_values", "missing values (NaN)", "Drop those rows or fill them in."),
        (np.isinf, "infinite_values", "infinite values", "Look for log(0) or a division by 0."),
    ):
        bad = test(values).reshape(len(values), -1)
        names = [name for name, hit in zip(columns, bad.any(axis=0)) if hit]
        place = f" in {listing(names)}," if names else ""
        require_rows(~bad.any(axis=1), cause, f"{what} has {problem}{place}", cure, names)
