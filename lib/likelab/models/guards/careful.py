"""The objective again, for a climb that got stuck: slower, but it loses fewer digits."""

import numpy as np
from scipy.linalg import lapack

from likelab.models.errors import FitError, listing
from likelab.models.families import pairs
from likelab.models.guards.basis import Basis
from likelab.models.guards.columns import Scaling
from likelab.models.guards.inputs import EPS, Array, Table
from likelab.models.guards.matrices import triangle
from likelab.models.objective import Objective, Point

STRIDE = 4  # the most that a step moves a small score; a large one may double


class CarefulObjective(Objective):
    def at(self, theta: Array, with_hessian: bool = True) -> Point:
        point = super().at(theta, with_hessian)
        if with_hessian and point.root is None and np.isfinite(point.height):
            return self._with_root_by_qr(point)
        return point

    def first_try(self, theta: Array, step: Array) -> Array:
        """A long step can raise L, and yet throw a rare category's score so far that no curvature
        is left to bring it back."""
        return step / max(1, self.largest_move(theta, step, STRIDE, unit=STRIDE) / STRIDE)

    def _with_root_by_qr(self, point: Point) -> Point:
        """−H is AᵀA for a tall matrix A, and QR finds its root from A without forming it."""
        triangles: dict[tuple[int, int], list[Array]] = {p: [] for p in pairs(self.family.outcomes)}
        noise = np.zeros(self.shape)  # squared, of the gradient
        for block in self.blocks:
            X = block.design().whole()
            _, residual, variances = block.family.terms(point.theta @ X.T)
            noise += residual**2 @ X**2
            for found, w in zip(triangles.values(), variances):
                found.append(triangle([X * np.sqrt(w)[:, None]]))

        row_of = np.eye(self.family.outcomes)[:, 1:]  # picks an outcome's row of θ
        A = [np.kron(row_of[b] - row_of[a], triangle(found)) for (a, b), found in triangles.items()]
        if self.penalty:
            A.append(np.kron(self.penalty.to_all_classes, self.penalty.P))
        U = triangle([np.vstack(A)])
        if not (U.shape[0] == U.shape[1] and np.isfinite(U).all() and U.diagonal().all()):
            return point
        root = lapack.dtrtri(U)[0]

        # The step that the gradient's rounding errors alone could cause.
        drift = np.abs(root) @ (np.abs(root).T @ (EPS * np.sqrt(noise).ravel()))
        uncertainty = self.largest_move(point.theta, drift.reshape(self.shape))
        return point._replace(root=root, uncertainty=uncertainty)


def not_converged(table: Table, basis: Basis, last: Point, l2: float) -> FitError:
    """The error for when even that fails. It names the columns that are the least determined."""
    names = list(table.columns)
    if last.root is not None:
        doubt = basis.standard_errors(last.root, np.eye(len(last.theta)))[:, 1:].max(axis=0)
        doubt *= Scaling.of(table.values).spread
        names = [name for name, size in zip(names, doubt) if not size < doubt.max() / 100]
    return FitError(
        "not_converged",
        f"Newton's method did not converge: in the weights of {listing(names)}, the likelihood is "
        "too flat for floating point to find its top. The outcomes are all but separated, or the "
        f"data span too many orders of magnitude. Use a {'larger ' * (l2 > 0)}penalty l2, merge "
        "rare categories, or check X and y for wild values.",
        names,
    )
