"""Recognise data for which the likelihood has no maximum.

That is so exactly when there is an escape: a direction for θ that never lowers the score of an
outcome that was seen against any other, and somewhere raises it. Along it, L rises for ever.
Newton's method runs off in roughly such a direction. Here that is made exact and checked on every
row, so data are refused only with a proof, and large weights alone are never enough.
"""

import numpy as np

from likelab.models.errors import FitError, listing
from likelab.models.families import Family, Poisson, with_class_0
from likelab.models.guards.basis import Basis
from likelab.models.guards.columns import Scaling
from likelab.models.guards.inputs import EPS, Array, Table
from likelab.models.hessian import solve
from likelab.models.objective import Point
from likelab.models.speed.design import ImpliedOnes

SURE = 6  # a lead in score at which the fit has all but ruled an outcome out


def refuse_separation(
    table: Table, family: Family, basis: Basis, reached: Point, separated_what: str
) -> None:
    """Raise if there is an escape near the θ that was reached, or near the next step."""
    X, scaling, seen = table.values, Scaling.of(table.values), family.seen()
    theta = basis.restore(reached.theta)
    guesses = [theta]
    if reached.root is not None:
        guesses.append(basis.restore(solve(reached.root, reached.gradient)))
    scores = ImpliedOnes(X).scores(theta)
    doubtful = _leads(scores + (family.offset if isinstance(family, Poisson) else 0), seen) < SURE
    S = scaling.balance(X)
    rounding = EPS * np.r_[64, 64 + np.abs(scaling.centre) / scaling.spread]
    for guess in guesses:
        scaled = np.c_[guess[:, 0] + guess[:, 1:] @ scaling.centre, guess[:, 1:] * scaling.spread]
        if escape := _find_escape(S, seen, doubtful, scaled, rounding):
            break
    else:
        return

    direction, decided = escape
    share = np.abs(direction[:, 1:]).max(axis=0) * np.sqrt(np.vecdot(S.T, S.T))[1:]
    involved = np.flatnonzero(share > 1e-7 * share.max())
    if len(involved) == X.shape[1] or decided.mean() > 0.5:  # perhaps a few columns do as well
        for count in range(1, min(len(involved), 4)):
            few = np.r_[0, np.sort(np.argsort(-share)[:count]) + 1]
            part, everywhere = S[:, few] / S[:, :1], np.ones_like(seen)
            escape = _find_escape(part, seen, everywhere, direction[:, few], rounding[few])
            if escape is not None and escape[1].sum() + count >= 0.9 * decided.sum():
                involved = few[1:] - 1
                break
    raise _error([table.columns[j] for j in involved], family, separated_what)


def _leads(scores: Array, seen: Array) -> Array:
    """By how much, in each row, the lowest-scored outcome that was seen leads each outcome."""
    scores = with_class_0(scores)
    return np.where(seen, scores, np.inf).min(axis=0) - scores


def _find_escape(
    S: Array, seen: Array, doubtful: Array, guess: Array, rounding: Array
) -> tuple[Array, Array] | None:
    """An escape and the rows that it decides, or None.

    While some row objects, turn the direction just enough to make that row a tie. Rows that the
    fit is in doubt about go first: they are where the outcomes overlap, so they must be ties.
    """
    direction, ties = guess.ravel(), np.zeros((guess.size, guess.size))
    for count in range(guess.size):
        direction = _perpendicular(direction, ties[:count])
        weights = direction.reshape(guess.shape)
        scores = weights @ S.T
        leads, noise = _leads(scores, seen), (np.abs(weights) @ rounding).sum()
        if not np.isfinite(noise):
            return None
        if leads.min() >= -noise:
            decided = leads.max(axis=0) > max(1e-11, 100 * noise)
            return (weights, decided) if decided.any() else None
        first = leads * doubtful
        rival, row = np.unravel_index(
            (first if first.min() < -noise else leads).argmin(), seen.shape
        )
        own = np.where(seen[:, row], np.r_[0, scores[:, row]], np.inf).argmin()
        tie = np.zeros((len(seen), S.shape[1]))
        tie[own], tie[rival] = S[row], -S[row]
        ties[count] = _perpendicular(tie[1:].ravel(), ties[:count])
    return None


def _perpendicular(vector: Array, others: Array) -> Array:
    """The unit vector along the part that is at right angles to some orthonormal others."""
    for _ in range(2):  # the second pass removes the rounding errors of the first
        vector = vector - (others @ vector) @ others
        vector = vector / np.linalg.norm(vector)
    return vector


def _error(names: list[str], family: Family, separated_what: str) -> FitError:
    culprit = listing(names) if len(names) == 1 else f"a combination of {listing(names)}"
    if isinstance(family, Poisson):
        fact = f"{culprit} picks out rows whose counts are all 0"
    else:
        fact = f"{culprit} tells {separated_what} without error, in some rows or in all"
    return FitError(
        "separation",
        f"Separation: {fact}. The likelihood keeps rising as the weights grow, so it has no "
        "maximum. Add a penalty (such as l2=1), merge rare categories, or drop "
        f"{'that column' if len(names) == 1 else 'some of those columns'}.",
        names,
    )
