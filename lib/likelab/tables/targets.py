"""Which of the course's models a target column calls for, and which rows it can use."""

from __future__ import annotations

import pandas as pd

from likelab.errors import LikelabError
from likelab.models.errors import listing
from likelab.tables.columns import as_text, cure, non_numbers

MODELS = {
    "yes/no": "logistic regression",
    "classes": "softmax regression",
    "count": "Poisson regression",
}
MOST_CLASSES = 30
LEAST_IN_CLASS = 5  # one for each fold


def kind_of(target: pd.Series, kind: str | None) -> str:
    """The kind that was asked for, if the values allow it; or else the one that they show."""
    name, values = target.name, target.dropna()
    if kind is not None and kind not in MODELS:
        raise LikelabError(f"kind must be None, or one of {listing(MODELS)}. It is {kind!r}.")
    if values.nunique() < 2:
        raise LikelabError(f"{name!r} has fewer than two different values: nothing to predict.")
    numeric = pd.api.types.is_numeric_dtype(values)
    counts = numeric and bool(((values >= 0) & (values % 1 == 0)).all())
    odd = non_numbers(values)
    labelled = kind == "classes" or (kind != "count" and len(common_classes(values)) == 2)
    if 0 < len(odd) < len(values) / 2 and not labelled:
        raise LikelabError(
            f"{name!r} holds numbers, but also {odd.iloc[0]!r}. {cure(odd.iloc[0])}. If its values "
            'are the names of classes, set kind = "classes".'
        )
    if kind == "count" and not counts:
        numbers = pd.to_numeric(values, errors="coerce").astype(float)
        odd = values[~((numbers >= 0) & (numbers % 1 == 0))]
        raise LikelabError(
            f"A count is a whole number, 0 or more, but {name!r} holds "
            f"{listing(odd.unique().tolist(), 4)}. Mend those values, or choose another kind."
        )
    few = values.nunique() <= MOST_CLASSES
    if kind is None and counts and few and values.nunique() > 2:
        raise LikelabError(
            f"{name!r} holds {values.nunique()} different whole numbers. If they count something, "
            'set kind = "count". If they are codes for classes, set kind = "classes".'
        )
    if kind == "count" or (kind is None and counts and not few):
        return "count"
    if numeric and (not few or (kind is None and values.nunique() > 2)):
        raise LikelabError(
            f"{name!r} holds {values.nunique():,} different numbers, like a measurement. To ask a "
            f'yes/no question of it, add table["high"] = table[{name!r}].dropna() > '
            f'{values.median():.6g}, predict "high", and put {name!r} in leave_out.'
        )
    return _kind_of_labels(values, kind)


def common_classes(target: pd.Series) -> pd.Index:
    sizes = target.value_counts()
    return sizes.index[sizes >= LEAST_IN_CLASS]


def _kind_of_labels(values: pd.Series, kind: str | None) -> str:
    common = common_classes(values)
    named = listing(as_text(values.drop_duplicates()).tolist(), 5)
    if len(common) > MOST_CLASSES or values.isin(common).mean() < 0.5:
        raise LikelabError(
            f"{values.name!r} has {values.nunique():,} different values ({named}), too many for "
            f"classes. Merge them into at most {MOST_CLASSES} common ones, or if they are meant "
            "to be numbers, mend those that are not."
        )
    if len(common) < 2:
        raise LikelabError(
            f"A model needs two classes of {LEAST_IN_CLASS} rows or more, and {values.name!r} "
            f"has {len(common)}. Its values are {named}. Find more rows of the rare ones."
        )
    if kind == "yes/no" and len(common) > 2:
        raise LikelabError(
            f'{values.name!r} has {len(common)} classes ({named}). Set kind = "classes", or '
            "merge them into two."
        )
    return "yes/no" if len(common) == 2 else "classes"
