"""Columns on awkward scales, and columns that are combinations of others."""

from dataclasses import dataclass

import numpy as np
from scipy.linalg import qr

from likelab.models.errors import FitError, listing
from likelab.models.guards.inputs import Array, Table
from likelab.models.guards.matrices import lengths, triangle
from likelab.models.speed.blocks import blocks
from likelab.models.speed.design import with_ones

ARITHMETIC = 5e-13  # a part of a column this much smaller than the rest is lost in computing


@dataclass(frozen=True)
class Scaling:
    """Medians, so that one wild value does not squash the others together."""

    centre: Array
    spread: Array

    @classmethod
    def of(cls, X: Array) -> "Scaling":
        sample = X[:: 1 + len(X) // 2000].astype(float)
        centre = np.quantile(sample, 0.5, axis=0, method="lower")
        spread = np.quantile(np.abs(sample - centre), 0.5, axis=0, method="lower")
        for j in np.flatnonzero(spread == 0):  # mostly one value, as a dummy is
            column = X[:, j].astype(float)
            others = np.abs(column[column != centre[j]] - centre[j])
            spread[j] = np.sort(others)[(len(others) - 1) // 2] if len(others) else 1
        return cls(centre, spread)

    def standardize(self, X: Array) -> Array:
        """With a first column of ones."""
        S = with_ones(X)
        S[:, 1:] -= self.centre
        S[:, 1:] /= self.spread
        return S

    def balance(self, X: Array) -> Array:
        """The same, with each row's largest entry made 1. Rank and separation are unchanged."""
        S = self.standardize(X)
        S /= np.maximum(S.max(axis=1), -S.min(axis=1))[:, None]
        return S


@dataclass(frozen=True)
class Dependence:
    """Standardised, and up to rounding, X[:, redundant] = [1, X[:, kept]] @ recipe."""

    scaling: Scaling
    R: Array  # the triangle of [1, X[:, kept]], balanced
    kept: Array
    redundant: Array
    recipe: Array


def find_dependence(X: Array, eps: Array | float) -> Dependence:
    """A column is redundant if the others explain all of it but its own rounding error."""
    scaling = Scaling.of(X)
    R = triangle(scaling.balance(X[rows]) for rows in blocks(len(X), max(2048, 4 * X.shape[1])))
    size = lengths(R.T)
    offset = size[0] * np.abs(scaling.centre) / scaling.spread
    rounding = eps * (size[1:] + offset) + ARITHMETIC * size[1:] + 1e-300
    # R[1:, 1:] is what the intercept leaves. Pivoting takes the most informative column first.
    U, order = qr(R[1:, 1:] / rounding, mode="r", pivoting=True, overwrite_a=True)
    rank = np.count_nonzero(np.abs(U.diagonal()) > 2)
    kept, redundant = np.sort(order[:rank]), np.sort(order[rank:])
    Q, R_kept = np.linalg.qr(R[:, np.r_[0, kept + 1]])
    recipe = np.linalg.solve(R_kept, Q.T @ R[:, redundant + 1])
    recipe[1:][np.abs(recipe[1:]) * size[kept + 1, None] < rounding[redundant] / 10] = 0
    recipe[1:, lengths(R[1:, redundant + 1].T) <= 2 * rounding[redundant]] = 0  # constants
    return Dependence(scaling, R_kept, kept, redundant, recipe)


def refuse_collinear(table: Table, found: Dependence, other_cure: str = "") -> None:
    """Raise if any column is redundant, naming it and the columns that it is made of."""
    if not len(found.redundant):
        return
    (m, n), names = table.values.shape, np.array(table.columns, dtype=object)
    if m <= n:
        raise FitError(
            "collinear_columns",
            f"X has no more usable rows ({m}) than columns ({n}), so it is collinear: some "
            f"columns are combinations of others. Use fewer columns or more rows{other_cure}.",
            table.columns,
        )
    parts = np.abs(found.recipe[1:]) * lengths(found.R[1:, 1:].T)[:, None]
    uses = parts > 1e-6 * parts.max(axis=0, initial=0)
    constant = ~uses.any(axis=0)
    groups = [[*found.kept[uses[:, j]], found.redundant[j]] for j in np.flatnonzero(~constant)]
    if len(groups) == 1:  # any one of them could go, and people expect it to be the last
        groups[0].sort()
    facts = [f"{names[j]!r} can be computed from {listing(names[rest])}" for *rest, j in groups[:3]]
    if constant.any():
        verb = "is" if constant.sum() == 1 else "are"
        facts.insert(0, f"{listing(names[found.redundant[constant]])} {verb} constant")
    involved = names[np.union1d(found.redundant, found.kept[uses.any(axis=1)])]
    spare = sorted([*found.redundant[constant], *(group[-1] for group in groups)])
    advice = f"Drop {listing(names[spare])}{other_cure}."
    if constant.any():
        advice += " X needs no column of ones."
    if any(np.isin(table.values[:1000, group], (0, 1)).all() for group in groups[:3]):
        advice += " Of the 0/1 columns for one category, leave one out (drop_first=True)."
    if (table.eps > ARITHMETIC).any() and not constant.all():
        advice += " If they differ by less than their number type can hold, use float64."
    raise FitError(
        "collinear_columns", f"The columns are collinear: {'; '.join(facts)}. {advice}", involved
    )
