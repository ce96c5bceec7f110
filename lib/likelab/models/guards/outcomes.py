"""Read what comes one to a row: labels, counts, trials and exposures."""

from typing import Any

import numpy as np

from likelab.models.errors import FitError, listing
from likelab.models.guards.inputs import (
    Array,
    as_array,
    as_floats,
    is_missing,
    require_finite,
    require_rows,
)


def read_amounts(values: Any, what: str, m: int) -> Array:
    """A finite number, 0 or more, for each of m rows. A single number stands for every row."""
    vector = _one_per_row(np.full(m, values) if np.isscalar(values) else values, what, m)
    amounts = as_floats(vector, (), what)
    require_finite(amounts, (), what)
    require_rows(amounts >= 0, "negative_values", f"{what} is negative", "It must be 0 or more.")
    return amounts


def read_counts(values: Any, what: str, m: int, cure: str) -> Array:
    """Whole numbers. One that came from rate × exposure may be off by a rounding error."""
    amounts = read_amounts(values, what, m)
    counts = np.rint(amounts)
    if not np.array_equal(counts, amounts):
        whole = np.abs(amounts - counts) <= 1e-6 * counts
        require_rows(whole, "not_counts", f"{what} is not a whole number", cure)
    return counts


def read_labels(y: Any, m: int) -> tuple[Array, Array]:
    """The classes in sorted order, and each row's place among them."""
    labels = _one_per_row(y, "y", m)
    if labels.dtype.kind == "U" and not isinstance(y, np.ndarray):
        labels = np.array(y, dtype=object).ravel()  # NumPy would turn a NaN among text into "nan"
    try:
        classes, codes = _sort_labels(labels)
    except TypeError:
        kinds = listing(sorted({type(label).__name__ for label in labels}))
        raise FitError(
            "mixed_labels", f"The labels in y ({kinds}) cannot be sorted. Give them one type."
        ) from None
    if len(classes) == 1:
        raise FitError(
            "single_class",
            f"Every label in y is {listing(classes.tolist())}: a single class, so there is nothing "
            "to tell apart. Include examples of another class.",
        )
    return classes, codes


def require_aligned(**arguments: Any) -> None:
    """Rows are paired by position, so refuse pandas objects whose indexes pair them otherwise."""
    indexed = [(what, value.index) for what, value in arguments.items() if hasattr(value, "iloc")]
    for i, (first, a) in enumerate(indexed):
        for second, b in indexed[i + 1 :]:
            if len(a) != len(b) or a.equals(b):
                continue
            # An index that was reset says nothing, unless the other is the same one shuffled.
            was_reset = any(np.array_equal(index, np.arange(len(a))) for index in (a, b))
            if not was_reset or set(a) == set(b):
                raise FitError(
                    "misaligned_rows",
                    f"{first} and {second} have different indexes, so their rows may not belong "
                    f"together. Pair them by label with {second}.loc[{first}.index], or by "
                    f"position with {second}.to_numpy().",
                )


def _sort_labels(labels: Array) -> tuple[Array, Array]:
    """np.unique, without sorting every row in the two commonest cases."""
    if labels.dtype.kind in "biuf":
        ends = np.array([labels.min(), labels.max()])
        high = labels == ends[1]
        if np.isfinite(ends).all() and (high ^ (labels == ends[0])).all():
            return ends, high.view(np.int8)
    if labels.dtype == object:
        distinct = np.fromiter(set(labels), dtype=object)
    else:
        distinct = np.unique(labels)
    if is_missing(distinct).any():
        require_rows(~is_missing(labels), "missing_values", "y is missing", "Drop those rows.")
    if labels.dtype.kind == "f":
        require_finite(labels, (), "y")
    classes = np.sort(distinct)
    if labels.dtype != object:
        return classes, np.searchsorted(classes, labels)
    place = {label: k for k, label in enumerate(classes)}
    return classes, np.fromiter(map(place.get, labels), dtype=np.intp, count=len(labels))


def _one_per_row(values: Any, what: str, m: int) -> Array:
    vector = as_array(values, what)
    if vector.shape not in ((m,), (m, 1)):
        raise FitError(
            "wrong_shape",
            f"X has {m} rows, but {what} has shape {vector.shape}. Give one value for each row.",
        )
    return vector.ravel()
