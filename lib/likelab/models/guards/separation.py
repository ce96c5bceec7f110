"""Recognise data for which the likelihood has no maximum.

That is so exactly when there is an escape: a direction for θ that never lowers the score of an
outcome that was seen against any other, and somewhere raises it. Along it, L rises for ever.
Newton's method runs off in roughly such a direction. Here that is made exact and checked on every
row, so data are refused only with a proof, and large weights alone are never enough.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from likelab.models.errors import FitError, listing
from likelab.models.families import Family, Poisson, with_class_0
from likelab.models.guards.basis import Basis
from likelab.models.guards.columns import Scaling
from likelab.models.guards.inputs import EPS, Array, Table
from likelab.models.hessian import newton_move
from likelab.models.objective import Point
from likelab.models.speed.design import ImpliedOnes, row_blocks

FIRST_LOOK = 12  # steps; most climbs are over by then
SURE = 6  # a lead in score at which the fit has all but ruled an outcome out


class Rows(NamedTuple):
    """A block of examples. `seen` and `doubtful` have a row for each outcome."""

    S: Array  # X, as Scaling.balance makes it
    seen: Array
    doubtful: Array | bool  # whether the fit has yet to rule the outcome out

    def on(self, few: Array | None) -> "Rows":
        """With a few of the columns. The fit used them all, so it is no guide to what is sure."""
        return self if few is None else Rows(self.S[:, few] / self.S[:, :1], self.seen, True)


class Objection(NamedTuple):
    """A row in which some direction lowers an outcome that was seen, against a rival."""

    rank: tuple[bool, float]  # the lowest is met first
    tie: Array  # a direction at right angles to this one leaves the two level


@dataclass
class SeparationWatch:
    """Looks for an escape when a climb gives cause, as a look costs more than a step."""

    table: Table
    family: Family
    basis: Basis
    l2: float  # with any penalty there is a maximum
    separated_what: str
    head_start: int = 0
    next_look: int = FIRST_LOOK

    def begin(self, head_start: int) -> None:
        """A new climb begins, after a head start of so many steps."""
        self.head_start, self.next_look = head_start, FIRST_LOOK

    def on_the_way(self, here: Point, taken: int) -> None:
        if taken >= 2 and (steps := self.head_start + taken) >= self.next_look:
            self.next_look = steps * 3 // 2
            self.when_stuck(here, taken)

    def when_stuck(self, here: Point, taken: int) -> None:
        if not self.l2 and self.head_start + taken:
            _refuse_separation(self.table, self.family, self.basis, here, self.separated_what)


def _refuse_separation(
    table: Table, family: Family, basis: Basis, reached: Point, separated_what: str
) -> None:
    """Raise if there is an escape near the θ that was reached, or near the next step."""
    X, scaling = table.values, Scaling.of(table.values)
    theta = basis.restore(reached.theta)
    guesses = [theta]
    if reached.root is not None:
        guesses.append(basis.restore(newton_move(reached.root, reached.gradient)))
    slices = row_blocks(X, family)
    pieces = [_rows(X[rows], family.take(rows), scaling, theta) for rows in slices]
    rounding = EPS * np.r_[64, 64 + np.abs(scaling.centre) / scaling.spread]
    for guess in guesses:
        scaled = np.c_[guess[:, 0] + guess[:, 1:] @ scaling.centre, guess[:, 1:] * scaling.spread]
        direction, decided = _find_escape(pieces, scaled, rounding)
        if decided:
            involved = _culprits(pieces, direction, decided, rounding)
            raise _error([table.columns[j] for j in involved], family, separated_what)


def _rows(X: Array, family: Family, scaling: Scaling, theta: Array) -> Rows:
    scores = ImpliedOnes(X).scores(theta) + (family.offset if isinstance(family, Poisson) else 0)
    seen = family.seen()
    return Rows(scaling.balance(X), seen, _leads(scores, seen) < SURE)


def _culprits(pieces: list[Rows], direction: Array, decided: int, rounding: Array) -> Array:
    """The columns that an escape uses, or a few of them that decide nearly as many rows."""
    sizes = np.sqrt(sum(np.vecdot(rows.S.T, rows.S.T) for rows in pieces))
    share = (np.abs(direction).max(axis=0) * sizes)[1:]
    involved = np.flatnonzero(share > 1e-7 * share.max())
    if len(involved) == len(share) or decided > sum(len(rows.S) for rows in pieces) / 2:
        for count in range(1, min(len(involved), 4)):
            few = np.r_[0, np.sort(np.argsort(-share)[:count]) + 1]
            _, by_few = _find_escape(pieces, direction[:, few], rounding[few], few)
            if by_few and by_few + count >= 0.9 * decided:
                return few[1:] - 1
    return involved


def _leads(scores: Array, seen: Array) -> Array:
    """By how much, in each row, the lowest-scored outcome that was seen leads each outcome."""
    scores = with_class_0(scores)
    return np.where(seen, scores, np.inf).min(axis=0) - scores


def _find_escape(
    pieces: list[Rows], guess: Array, rounding: Array, few: Array | None = None
) -> tuple[Array, int]:
    """An escape and the number of rows that it decides, which is 0 if none was found.

    While some row objects, turn the direction just enough to make that row a tie.
    """
    direction, ties = guess, np.zeros((guess.size, guess.size))
    for count in range(guess.size):
        direction = _perpendicular(direction.ravel(), ties[:count]).reshape(guess.shape)
        noise = (np.abs(direction) @ rounding).sum()
        if not np.isfinite(noise):
            break
        found = [_objection(rows.on(few), direction, noise) for rows in pieces]
        if not any(found):
            return direction, sum(_decided(rows.on(few), direction, noise) for rows in pieces)
        worst = min(filter(None, found), key=lambda objection: objection.rank)
        ties[count] = _perpendicular(worst.tie, ties[:count])
    return direction, 0


def _objection(rows: Rows, direction: Array, noise: float) -> Objection | None:
    """Rows in doubt go first: they are where the outcomes overlap, so they must be ties."""
    scores = direction @ rows.S.T
    leads = _leads(scores, rows.seen)
    if leads.min() >= -noise:
        return None
    if in_doubt := (leads * rows.doubtful).min() < -noise:
        leads *= rows.doubtful
    rival, row = np.unravel_index(leads.argmin(), leads.shape)
    own = np.where(rows.seen[:, row], np.r_[0, scores[:, row]], np.inf).argmin()
    tie = np.zeros((len(leads), rows.S.shape[1]))
    tie[own], tie[rival] = rows.S[row], -rows.S[row]
    return Objection((not in_doubt, leads[rival, row]), tie[1:].ravel())


def _decided(rows: Rows, direction: Array, noise: float) -> int:
    leads = _leads(direction @ rows.S.T, rows.seen)
    return int(np.count_nonzero(leads.max(axis=0) > max(1e-11, 100 * noise)))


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
