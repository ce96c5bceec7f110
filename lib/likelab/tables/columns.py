"""What one column of a table holds: numbers, categories, or nothing that a model can use."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
import pandas as pd

from likelab.models.errors import listing

MISSING = "(missing)"
BLANKS = ["", "?", "-", "--", ".", "na", "n/a", "nan", "null"]
MOST_LEVELS = 50
FEW_LEVELS = 12  # up to here, text such as 1, 2 and 3+ is taken for a set of categories
DATE = r"\d{1,4}[-/.]\d{1,2}[-/.]\d{1,4}\b.*"
DRESSED_NUMBER = r"\W*\d[\d.,\s]*\W*"  # such as 1,200 or 3,5 or $40 or 12%


@dataclass(frozen=True)
class Column:
    """`values` holds floats with NaN for a gap, or text with MISSING; None if it is left out."""

    values: np.ndarray | None
    remark: str


def tidied(raw: pd.Series) -> pd.Series:
    """Floats if every entry is a number, and otherwise text in one case, with NaN for a gap."""
    if not pd.api.types.is_numeric_dtype(raw):
        text = raw.astype("string").str.split().str.join(" ").astype("string").str.casefold()
        text = text.mask(text.isin(BLANKS))
        raw = pd.to_numeric(text, errors="coerce")
        if raw.count() < text.count():
            return text
    return raw.astype(float).replace([np.inf, -np.inf], np.nan)


def as_text(column: pd.Series) -> np.ndarray:
    if pd.api.types.is_numeric_dtype(column):
        column = column.map("{:.15g}".format, na_action="ignore")
    return column.astype("string").fillna(MISSING).to_numpy(dtype=str)


def read_feature(column: pd.Series, as_category: bool) -> Column:
    """How a tidied column will enter the model."""
    present = column.dropna()
    if column.nunique(dropna=False) < 2:
        return Column(None, "it is empty" if present.empty else "it never varies")
    if as_category or present.nunique() <= 2:
        return _categories(column)
    if pd.api.types.is_numeric_dtype(column):
        return _numbers(column)
    numbers = tidied(pd.to_numeric(column, errors="coerce"))
    strays = column[column.notna() & numbers.isna()]
    if len(strays) < len(present) / 2 and not strays.str.contains(r"\d").any():
        return _numbers(numbers, f"; {listing(strays.unique(), 3)} taken as missing")
    if present.str.fullmatch(DATE).mean() > 0.5:
        return Column(None, "it holds dates. Make a column of months or years from it")
    if present.nunique() > FEW_LEVELS and present.str.fullmatch(DRESSED_NUMBER).mean() > 0.5:
        return Column(
            None,
            f"it holds numbers written as text, such as {strays.iloc[0]!r}. Give read_csv "
            'decimal="," or thousands=",", or remove the signs and units',
        )
    return _categories(column)


def _numbers(column: pd.Series, more: str = "") -> Column:
    remark = f"numbers from {column.min():.4g} to {column.max():.4g}{_gaps(column)}{more}"
    if (column - column.mean()).abs().max() > 10 * column.std():
        remark += "; a few lie very far out, so check them, or use a logarithm"
    return Column(column.to_numpy(dtype=float), remark)


def _categories(column: pd.Series) -> Column:
    levels = column.nunique()
    if levels > min(MOST_LEVELS, column.count() / 2):
        return Column(None, f"it has {levels:,} different values, too many for categories")
    named = listing(np.unique(as_text(column.dropna())).tolist(), 5)
    return Column(as_text(column), f"categories {named}{_gaps(column)}")


def _gaps(column: pd.Series) -> str:
    return f"; {column.isna().sum():,} missing" if column.hasnans else ""
