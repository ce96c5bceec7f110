"""What every fitted model with scores Xθ has in common."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from likelab.models.estimate import Estimate
from likelab.models.guards.inputs import Array, Table, read_like
from likelab.models.summary import Summary


@dataclass(frozen=True, eq=False)
class LinearFit:
    """With K classes, `intercept`, `coef` and `std_err` each gain a first axis of length K."""

    intercept: Any
    coef: Array
    std_err: Array  # laid out like theta: the intercept's comes first
    log_likelihood: float  # L, without the penalty
    deviance: float
    null_deviance: float  # of the model with only an intercept
    columns: tuple[str, ...]
    m: int
    l2: float
    iterations: int

    @property
    def theta(self) -> Array:
        """The weights as the lessons hold them, intercept first."""
        return np.concatenate([np.asarray(self.intercept)[..., None], self.coef], axis=-1)

    @property
    def aic(self) -> float:
        """Akaike's criterion: lower is better. It counts every weight in full, penalty or not."""
        return 2 * self._free_weights() - 2 * self.log_likelihood

    def scores(self, X: Any) -> Array:
        """θᵀx for each row of X."""
        return read_like(X, self.columns) @ self.coef.T + self.intercept

    def summary(self) -> Summary:
        """The weights and their uncertainty, as a table."""
        notes = [
            f"{self.m:,} examples; log-likelihood {self.log_likelihood:,.3f}; deviance "
            f"{self.deviance:,.3f}, against {self.null_deviance:,.3f} with no features."
        ]
        notes += self._remarks()
        if self.l2:
            notes.append(
                f"Penalty l2 = {self.l2:g}: std_err is the spread of the posterior, and the usual "
                "tests do not apply."
            )
        theta, std_err = self.theta.ravel(), self.std_err.ravel()
        return Summary(self._title(), self._terms(), theta, std_err, tuple(notes), self.l2 > 0)

    def _repr_html_(self) -> str:
        return self.summary()._repr_html_()

    def _free_weights(self) -> int:
        return self.theta.size

    def _terms(self) -> tuple[str, ...]:
        return ("intercept", *self.columns)

    def _title(self) -> str:
        return "Linear model"

    def _remarks(self) -> list[str]:
        return []


def shared_fields(best: Estimate, table: Table, l2: float) -> dict[str, Any]:
    single = len(best.theta) == 1
    return {
        "intercept": float(best.theta[0, 0]) if single else best.theta[:, 0],
        "coef": best.theta[0, 1:] if single else best.theta[:, 1:],
        "std_err": best.std_err[0] if single else best.std_err,
        "columns": table.columns,
        "m": len(table.values),
        "l2": l2,
        "iterations": best.iterations,
    }
