"""Results of the wrong shape."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from likelab.checking.diagnosis.results import Results
from likelab.checking.verdict import Finding


def mend(results: Results) -> Iterator[tuple[list[Finding], Results]]:
    """Each way to give the results the right shape, with the slip that it supposes."""
    got, due = results.got, results.due
    misfit = _misfit(results)
    if misfit is None:
        yield [], results
    if _fit([g.T for g in got], due) and any(d.ndim > 1 for d in due):
        text = "Your result is transposed: its rows should be its columns."
        yield [Finding("transposed", text)], replace(results, got=[g.T for g in got])
    if misfit is None:
        return
    if _fit([g.squeeze() for g in got], [d.squeeze() for d in due]):
        reshaped = [g.reshape(d.shape) for g, d in zip(got, due)]
        yield [Finding("wrong_shape", _spare_axis(*misfit))], replace(results, got=reshaped)
        return
    if all(g.ndim == 1 for g in got) and _fit(got, flat := [d.ravel() for d in due]):
        text = f"{_sentence(*misfit)} The rows have been run together into one list."
        yield [Finding("flattened", text)], replace(results, due=flat)
    for axis in None, 0, -1:
        varied = all(g.ndim and g.size for g in got) and any(
            np.ptp(g * 1.0, axis).any() for g in got
        )
        if varied and _fit(sums := [np.asarray(g.sum(axis)) for g in got], due):
            text = f"{_sentence(*misfit)} You have the terms, but have not added them up."
            yield [Finding("not_summed", text)], replace(results, got=sums)
    if all(g.ndim == 2 and len(g) == g.shape[1] for g in got):
        diagonals = [g.diagonal() for g in got]
        if _fit(diagonals, due):
            text = (
                f"{_sentence(*misfit)} The values wanted lie on its diagonal: every entry has met "
                "every other, as when a column is combined with a row."
            )
            yield [Finding("outer_product", text)], replace(results, got=diagonals)
    if all(not g.ndim for g in got):
        text = f"{_sentence(*misfit)} You have added up entries that should stay apart."
        yield [Finding("summed", text)], replace(results, due=[np.asarray(d.sum()) for d in due])
    if all(d.ndim == 1 for d in due) and _fit(got, tails := [d[1:] for d in due]):
        text = f"{_sentence(*misfit)} The first entry, at index 0, is missing."
        yield [Finding("first_entry_missing", text)], replace(results, due=tails)


def describe(results: Results) -> list[Finding]:
    misfit = _misfit(results)
    if misfit is None:
        return []
    got, due = misfit
    if due.ndim and got.shape == (len(due),) + due.shape and due.ndim == 1:
        advice = "A square like this comes from combining a column with a row."
    elif got.ndim > due.ndim:
        advice = "There is an axis too many. An index, a sum or a `@` would remove one."
    elif got.ndim < due.ndim:
        advice = "An axis is missing: either it was never built, or a sum or a `@` removed it."
    else:
        advice = "Work out the shape of each step, and check each `axis` and transpose."
    return [Finding("wrong_shape", f"{_sentence(got, due)} {advice}")]


def _fit(got: list[np.ndarray], due: list[np.ndarray]) -> bool:
    return all(g.shape == d.shape for g, d in zip(got, due))


def _misfit(results: Results) -> tuple[np.ndarray, np.ndarray] | None:
    return next(((g, d) for g, d in zip(results.got, results.due) if g.shape != d.shape), None)


def _sentence(got: np.ndarray, due: np.ndarray) -> str:
    def name(array: np.ndarray) -> str:
        return f"an array of shape {array.shape}" if array.ndim else "a single number"

    return f"You returned {name(got)} where {name(due)} was due."


def _spare_axis(got: np.ndarray, due: np.ndarray) -> str:
    if got.ndim < due.ndim:
        advice = "Keep each axis, even when its length is 1."
    elif due.ndim:
        advice = "Drop the axis of length 1: to NumPy, a column or a row is not a vector."
    else:
        advice = "An array that holds one number is still an array."
    return f"{_sentence(got, due)} {advice}"
