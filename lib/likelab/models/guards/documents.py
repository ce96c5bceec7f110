"""Read the counts of words in documents, dense or sparse."""

from typing import Any

import numpy as np

from likelab.models.errors import FitError
from likelab.models.guards.inputs import (
    Array,
    default_names,
    read_examples,
    require_finite,
    require_rows,
)


def read_documents(counts: Any) -> tuple[Any, tuple[str, ...]]:
    """The counts, as an array or as SciPy's compressed rows, and the names of the words."""
    if len(getattr(counts, "shape", (0, 0))) != 2:
        raise FitError(
            "wrong_shape", "counts needs a row for each document, a column for each word."
        )
    if hasattr(counts, "tocsr"):
        N, words = _compressed(counts), default_names(counts.shape[1])
        values = N.data
        if not (np.isfinite(values).all() and (values >= 0).all()):  # find the rows to name
            require_finite(N.sum(axis=1), (), "counts")
            _require_positive(N.minimum(0).sum(axis=1))
    else:
        table = read_examples(counts, "counts")
        N = values = table.values
        words = table.columns
        _require_positive(N.min(axis=1, initial=0))
    if not float(values.max(initial=0)) > 1e-50:
        raise FitError(
            "no_data", "Every count is 0, or next to it. Check how the words were counted."
        )
    return N, words


def _compressed(counts: Any) -> Any:
    from scipy.sparse import csr_array  # here, as dense counts may never need it

    if getattr(counts, "has_canonical_format", False):
        return csr_array(counts)
    # A cell may be listed more than once, and its total may not fit in the counts' own type.
    cells = counts.tocoo()
    return csr_array((cells.data.astype(float), (cells.row, cells.col)), counts.shape)


def _require_positive(lowest: Array) -> None:
    require_rows(lowest >= 0, "negative_values", "counts has negative values", "Give raw counts.")
