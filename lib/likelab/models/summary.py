"""The table of a fit's weights, as text in a terminal and as HTML in a notebook."""

import html
import math
from dataclasses import dataclass
from typing import Any

import numpy as np

from likelab.models.guards.inputs import Array

Z_95 = 1.959963984540054  # 95% of a standard normal lies within this distance of 0


@dataclass(frozen=True, repr=False, eq=False)
class Summary:
    """One row for each weight: its estimate, standard error, Wald test and 95% interval."""

    title: str
    terms: tuple[str, ...]
    estimate: Array
    std_err: Array
    notes: tuple[str, ...]
    penalized: bool

    def table(self) -> dict[str, Array]:
        """The columns by name. A penalty shrinks the weights, so then the tests are left out."""
        columns = {"estimate": self.estimate, "std_err": self.std_err}
        if self.penalized:
            return columns
        z = self.estimate / self.std_err
        return columns | {
            "z": z,
            "p_value": np.array([math.erfc(abs(value) / math.sqrt(2)) for value in z]),
            "low_95": self.estimate - Z_95 * self.std_err,
            "high_95": self.estimate + Z_95 * self.std_err,
        }

    def to_frame(self) -> Any:
        """The table as a pandas DataFrame."""
        import pandas as pd

        return pd.DataFrame(self.table(), index=list(self.terms))

    def _cells(self) -> list[list[str]]:
        table = self.table()
        rows = zip(self.terms, *table.values())
        return [["", *table]] + [[term, *(f"{x:.5g}" for x in row)] for term, *row in rows]

    def __repr__(self) -> str:
        cells = self._cells()
        first, *widths = (max(map(len, column)) for column in zip(*cells))
        lines = [
            "  ".join([term.ljust(first), *map(str.rjust, row, widths)]) for term, *row in cells
        ]
        return "\n".join([self.title, *lines, *self.notes])

    def _repr_html_(self) -> str:
        head, *body = ([html.escape(cell) for cell in row] for row in self._cells())
        header = "".join(f'<th scope="col">{name}</th>' for name in head)
        rows = "".join(
            f'<tr><th scope="row">{term}</th>{"".join(f"<td>{x}</td>" for x in row)}</tr>'
            for term, *row in body
        )
        # The classes stop MathJax from reading the dollars in column names as mathematics.
        return (
            '<div class="tex2jax_ignore mathjax_ignore">'
            f"<table><caption>{html.escape(self.title)}</caption>"
            f"<thead><tr>{header}</tr></thead><tbody>{rows}</tbody></table>"
            f"<p>{'<br>'.join(map(html.escape, self.notes))}</p></div>"
        )
