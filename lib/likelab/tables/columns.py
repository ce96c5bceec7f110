"""What one column of a table holds: numbers, categories, or nothing that a model can use."""

from __future__ import annotations

import re
from dataclasses import dataclass

import numpy as np
import pandas as pd

from likelab.models.errors import listing

MISSING = "(missing)"
BLANKS = ["", "?", "-", "--", "–", "—", "na", "n/a", "nan", "null"]
MOST_LEVELS = 50
FEW_LEVELS = 12  # up to here, text such as 1, 2 and 3+ is taken for a set of categories
SHEET_ERROR = r"#[a-z/0]+[!?]|#n/a"  # such as #DIV/0!
ANSWERS = {"y": "yes", "yes": "yes", "true": "yes", "n": "no", "no": "no", "false": "no"}
MONTH = "(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*"
DATE = (
    r"\d{1,4}[-/.年]\d{1,2}[-/.月]\d{1,4}.*"
    rf"|(?:\d\d?\W+{MONTH}|{MONTH}\W+\d\d?)\W+\d{{2,4}}\b.*"
)
DRESSED_NUMBER = r"\W*\d[\d.,\s]*\W*([^\W\d]*)"  # such as 1,200 or 3,5 or $40 or 12% or 70 kg


@dataclass(frozen=True)
class Column:
    """`values` holds floats with NaN for a gap, or text with MISSING; None if it is left out."""

    values: np.ndarray | None
    remark: str


def tidied(raw: pd.Series) -> pd.Series:
    """Floats if every entry is a number, and otherwise text in one case, with NaN for a gap."""
    if pd.api.types.is_bool_dtype(raw) or not pd.api.types.is_numeric_dtype(raw):
        text = raw.astype("string").str.normalize("NFKC").str.replace("\N{MINUS SIGN}", "-")
        text = text.str.split().str.join(" ").astype("string").str.casefold().str.rstrip(".")
        text = text.mask(text.isin(BLANKS) | text.str.fullmatch(SHEET_ERROR, na=False))
        if text.nunique() > 2 and text.dropna().isin(ANSWERS).all():
            text = text.map(ANSWERS).astype("string")
        raw = pd.to_numeric(text, errors="coerce")
        if raw.count() < text.count():
            return text
    return raw.astype(float).replace([np.inf, -np.inf], np.nan)


def as_text(column: pd.Series) -> np.ndarray:
    if pd.api.types.is_numeric_dtype(column):
        column = column.map("{:.15g}".format, na_action="ignore")
    return column.astype("string").fillna(MISSING).to_numpy(dtype=str)


def non_numbers(column: pd.Series) -> pd.Series:
    """The entries of a tidied column that are neither numbers nor gaps."""
    return column[column.notna() & pd.to_numeric(column, errors="coerce").isna()]


def cure(entry: str) -> str:
    """How to have an entry such as this read as a number."""
    if re.fullmatch(r"[-+]?[\d.,]+", entry):
        return 'Give read_csv decimal="," or thousands=",", as the comma means'
    if re.fullmatch(r"\(.*\)|.*-", entry):
        return "Write negative numbers with a minus sign in front"
    if not re.search(r"\d", entry):
        return 'If that means "not known", list it in na_values, spelt as in the file'
    return "Mend such entries in the file, or take out each sign, unit or space with .str.replace"


def doubts(numbers: pd.Series) -> str:
    """What looks like a misreading in a column of numbers, as the end of a remark."""
    values = numbers.dropna()
    for end in values.min(), values.max():
        rest = values[values != end]
        apart = (rest - end).abs().min() > rest.max() - rest.min()
        if apart and re.fullmatch(r"-?99+", f"{end:.15g}"):
            return f'; CHECK: if {end:.0f} means "not known", give read_csv na_values=[{end:.0f}]'
    # With a point between thousands, 950 stays as it is, but 1.050 comes out far below it.
    small, large = values[values < 100], values[values >= 100]
    pointed = np.allclose(small, small.round(3), rtol=0) and (small % 1 > 0).mean() > 0.5
    if pointed and small.min() >= 1 and len(large) and (large % 1 == 0).all() and large.max() < 1e3:
        return '; CHECK: if the file has 1.200 for 1200, give read_csv thousands="."'
    if (values - values.mean()).abs().max() > 10 * values.std():
        return "; a few lie very far out, so check them, or use a logarithm"
    return ""


def read_feature(column: pd.Series, as_category: bool) -> Column:
    """How a tidied column will enter the model."""
    column = tidied(column)  # its only text may have been in rows that were set aside
    present = column.dropna()
    if column.nunique(dropna=False) < 2:
        return Column(None, "it is empty" if present.empty else "it never varies")
    if as_category or present.nunique() <= 2:
        return _categories(column)
    if pd.api.types.is_numeric_dtype(column):
        return _numbers(column)
    numbers = tidied(pd.to_numeric(column, errors="coerce"))
    strays = non_numbers(column)
    if len(strays) < len(present) / 2 and not strays.str.contains(r"\d").any():
        return _numbers(numbers, f"; {listing(strays.unique(), 3)} taken as missing")
    if present.str.fullmatch(DATE).mean() > 0.5:
        return Column(None, "it holds dates. Make a column of months or years from it")
    units = present.str.extract(f"^{DRESSED_NUMBER}$")[0]
    if present.nunique() > FEW_LEVELS and units.value_counts().head(1).sum() > len(present) / 2:
        odd = max(strays.unique(), key=lambda entry: bool(re.search(r"\d", entry)))
        return Column(None, f"it holds numbers written as text, such as {odd!r}. {cure(odd)}")
    return _categories(column)


def _numbers(column: pd.Series, more: str = "") -> Column:
    remark = f"numbers from {column.min():g} to {column.max():g}{_gaps(column)}{more}"
    return Column(column.to_numpy(dtype=float), remark + doubts(column))


def _categories(column: pd.Series) -> Column:
    levels = column.nunique()
    if levels > min(MOST_LEVELS, column.count() / 2):
        return Column(None, f"it has {levels:,} different values, too many for categories")
    named = listing(np.unique(as_text(column.dropna())).tolist(), 5)
    return Column(as_text(column), f"categories {named}{_gaps(column)}")


def _gaps(column: pd.Series) -> str:
    return f"; {column.isna().sum():,} missing" if column.hasnans else ""
