"""The L2 penalty, which spares the intercept (lesson 05).

Usually it is `l2 * sum(theta[1:] ** 2)`, and its Hessian is the lesson's 2λD. It is held in a more
general form for two cases: softmax, and columns that guards/basis.py has recombined.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from likelab.models.guards.inputs import Array


@dataclass(frozen=True)
class Penalty:
    """½‖Pθ‖², added up over the classes.

    On X as it is, P is diagonal, and is held as a vector: 0 for the intercept and √(2 l2) for the
    rest. On columns that are combinations of X's, the same penalty may need a whole matrix.
    """

    P: Array
    to_all_classes: Array  # see families.py

    @cached_property
    def on_classes(self) -> Array:
        """How it ties the rows of θ together. Except for softmax, this is just 1."""
        return self.to_all_classes.T @ self.to_all_classes

    def on_columns(self) -> Array:
        """PᵀP, the penalty's Hessian for one row of θ."""
        return np.diag(self.P**2) if self.P.ndim == 1 else self.P.T @ self.P

    def at(self, theta: Array) -> tuple[float, Array]:
        """The penalty and its gradient. Usually they are λΣθ² and 2λθ, sparing the intercept."""
        tied = self.on_classes.dot(theta)  # θ itself, except for softmax
        if self.P.ndim == 1:
            pull = self.P**2  # 0, 2λ, 2λ, ...
            gradient = pull * tied
        else:
            gradient = tied @ self.P.T @ self.P
        return float(np.vdot(theta, gradient)) / 2, gradient
