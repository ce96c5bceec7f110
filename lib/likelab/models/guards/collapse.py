"""Recognise a mixture that is not at a maximum of its likelihood, and say why.

A component that shrinks onto a point, or onto a flat set of points, raises L without limit. A floor
on the variances would hide that, and would make the answer depend on the units.
"""

import numpy as np

from likelab.models.errors import FitError, listing
from likelab.models.gaussians import Bells
from likelab.models.guards.columns import find_dependence, refuse_collinear
from likelab.models.guards.inputs import EPS, Array, Table

ALIKE = 0.01  # standard deviations
THINNEST = 3e-7  # of width to length: a covariance holds their squares, to 16 digits at best


def has_collapsed(bells: Bells, covariances: Array, origin: Array, eps: Array) -> bool:
    """Whether in some direction a component is no wider than the columns' rounding errors."""
    # Each column's standard deviation: first given the columns before it, and then alone.
    width = 1 / bells.whiten.diagonal(axis1=1, axis2=2)
    spread = np.sqrt(covariances.diagonal(axis1=1, axis2=2))
    rounding = eps * np.abs(origin) + np.maximum(eps, 1e-13) * np.abs(bells.means[:, :, 0])
    return not (width > rounding + THINNEST * spread).all()


def has_twins(bells: Bells, covariances: Array) -> bool:
    """Whether two components are alike. EM has no way to part them, so it stalls short of a top."""
    for z, whiten in enumerate(bells.whiten[:-1]):  # compared in this component's own units
        gaps = whiten @ (bells.means[z + 1 :] - bells.means[z])
        for other in covariances[z + 1 :][np.abs(gaps).max(axis=(1, 2)) < ALIKE]:
            if np.abs(whiten @ (other - covariances[z]) @ whiten.T).max() < ALIKE:
                return True
    return False


def require_room(table: Table, extent: Array, k: int) -> None:
    """Refuse what can be seen to have no answer before any run. `extent` is each column's range."""
    m, n = table.values.shape
    if n == 0:
        raise FitError("no_data", "X has no columns. Give at least one.")
    needed, distinct = k * (n + 1), set[tuple[float, ...]]()
    for first in range(0, m, needed + 30):  # nearly always, the first few points settle it
        distinct.update(map(tuple, table.values[first : first + needed + 30].tolist()))
        if len(distinct) >= needed:
            break
    else:
        raise FitError(
            "too_few_distinct_points",
            f"X has too few distinct points: {len(distinct)}. A Gaussian in {n} dimension"
            f"{'s' * (n > 1)} needs {n + 1}, so k = {k} needs {needed}. Lower k, use fewer "
            "columns, or add data.",
        )
    if not extent.all():
        refuse_collinear(table, find_dependence(table.values, table.eps))
    if names := [c for c, size in zip(table.columns, extent) if not 1e-140 < size < 1e140]:
        raise FitError(
            "out_of_range",
            f"The variance of {listing(names)} is beyond the range of floating point. Rescale it.",
            names,
        )


def why_collapsed(table: Table, k: int, started: bool) -> FitError:
    found = find_dependence(table.values, table.eps)
    refuse_collinear(table, found)
    # Of what is collinear to seven digits, a covariance matrix keeps nothing.
    centre, spread = np.abs(found.scaling.centre), found.scaling.spread
    coarse = np.maximum(table.eps, THINNEST * spread / (centre + spread))
    refuse_collinear(table, find_dependence(table.values, coarse))
    few_values = [c for c, x in zip(table.columns, table.values.T) if len(np.unique(x)) <= 2 * k]
    cure = "Try another start, lower k" if started else "Lower k, try more restarts"
    hint = f" Columns with few distinct values invite this: {listing(few_values)}."
    cure += ", or remove outliers." + (hint if few_values else "")
    if narrow := [c for c, eps in zip(table.columns, table.eps) if eps > EPS]:
        cure += (
            f" If a cluster is as tight as the rounding of {listing(narrow)}, which is coarser "
            "than float64's, load the data as float64."
        )
    return FitError(
        "collapsed_component",
        f"From {'this' if started else 'every'} start, a component collapsed: it lost its points, "
        "became a copy of another, or shrank onto an outlier, repeated values or a flat set of "
        f"points, where the likelihood grows without limit. {cure}",
        few_values,
    )
