"""Lesson 05: boundaries that bend, a prior, and ways to judge a classifier."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from contourpy import contour_generator
from matplotlib.axes import Axes
from scipy.special import bdtr, expit, log_expit, logit

from likelab.figures.canvas import (
    BLUE,
    GREEN,
    GREY,
    INK,
    MARKERS,
    ORANGE,
    PALETTE,
    Picture,
    panels,
    top_legend,
)
from likelab.figures.explorer import Explorer, log_slider, slider
from likelab.figures.hills import terms
from likelab.figures.scenes import Plane, place
from likelab.models import fit_logistic, polynomial_features

Examples = tuple[np.ndarray, np.ndarray]
REACH, MOST_DEGREE = 1.25, 8
TRAINING: dict[str, Any] = {"color": GREY, "linestyle": "--", "linewidth": 2}
HELD_OUT: dict[str, Any] = {"color": GREEN, "linewidth": 2}


def boundaries(
    bases: dict[str, Callable[[np.ndarray], np.ndarray]],
    fits: dict[str, np.ndarray],
    training: Examples,
    validation: Examples,
) -> Picture:
    figure, axes = panels(len(bases), height=3.4, sharey=True)
    for ax, (name, basis) in zip(axes, bases.items()):
        plane, grid = _rings(ax, training, ["outer ring (y = 0)", "inner ring (y = 1)"], cells=120)
        _shade(plane, basis(grid) @ fits[name])
        seen, unseen = (
            _loss(basis(points) @ fits[name], y) for points, y in (training, validation)
        )
        ax.set_title(f"{name}\ntraining J = {seen:.2f}\nvalidation J = {unseen:.2f}", fontsize=10)
        ax.label_outer()
    figure.legend(handles=plane.classes, loc="outside lower center", ncols=2, frameon=False)
    return Picture(
        figure, "Boundaries on two rings: a useless line, two ovals, and a contorted curve."
    )


def bend(training: Examples, validation: Examples) -> Explorer:
    figure, (left, right) = panels(2, width_ratios=[1, 1.25])
    plane, grid = _rings(left, training, ["outer ring", "inner ring"], cells=80)
    strengths = np.logspace(-8, 2, 21)
    # Lower degrees are the first columns of the highest, so one table serves them all.
    seen, unseen, everywhere = (
        polynomial_features(points, MOST_DEGREE) for points in (training[0], validation[0], grid)
    )

    def scores(columns: np.ndarray, thetas: np.ndarray) -> np.ndarray:
        return thetas[..., :1] + thetas[..., 1:] @ columns[:, : thetas.shape[-1] - 1].T

    fits = {}
    for degree in range(1, MOST_DEGREE + 1):
        columns = polynomial_features(training[0], degree)
        fits[degree] = np.array([fit_logistic(columns, training[1], s).theta for s in strengths])
    curves = [right.plot([], [], "o", markersize=7, **look)[0] for look in (TRAINING, HELD_OUT)]
    curves[0].set(label="training loss")
    curves[1].set(label="validation loss", linestyle="-", marker="s")
    right.set(xscale="log", xlim=(5e-9, 2e2), ylim=(0, 1.5), xlabel="strength λ", ylabel="loss J")
    top_legend(figure)

    def update(degree: int, lam: float) -> str:
        at, thetas = int(np.abs(np.log(strengths / lam)).argmin()), fits[degree]
        _shade(plane, scores(everywhere, thetas[at]))
        losses = (
            _loss(scores(seen, thetas), training[1]),
            _loss(scores(unseen, thetas), validation[1]),
        )
        for curve, loss in zip(curves, losses):
            curve.set(data=(strengths, loss), markevery=[at])
        return (
            f"Training loss {losses[0][at]:.2f}, validation loss {losses[1][at]:.2f}. "
            f"The largest of the {thetas.shape[1]} weights is {np.abs(thetas[at]).max():,.2f}."
        )

    controls = {
        "degree": slider("degree", 1, MOST_DEGREE, 8, 1),
        "lam": log_slider("strength λ", -8, 2, 1e-6, 0.5),
    }
    controls["lam"].readout_format = ".0e"  # 0.00000100 overflows its box
    alt = "A boundary around two rings smooths as λ rises, beside training and validation losses."
    return Explorer(figure, [*plane.artists, *curves], update, controls, alt)


def prior_and_posterior() -> Explorer:
    figure, ax = panels(height=3.0)
    theta = np.linspace(-4, 10, 1401)
    once = 2 * log_expit(theta) + 2 * log_expit(2 * theta)
    (prior,) = ax.plot([], [], ":", color=BLUE, linewidth=2, label="prior")
    (likelihood,) = ax.plot([], [], "--", color=ORANGE, linewidth=2, label="likelihood")
    (posterior,) = ax.plot([], [], "o-", color=INK, linewidth=2, label="posterior, and its peak")
    ax.set(xlabel="weight θ", ylabel="height (each scaled to reach 1)")
    ax.set(xlim=(-4, 10), ylim=(0, 1.08))
    top_legend(figure)

    def update(tau: float, copies: int) -> str:
        belief = -0.5 * (theta / tau) ** 2
        both = belief + copies * once
        prior.set_data(theta, np.exp(belief))
        likelihood.set_data(theta, np.exp(copies * once))
        posterior.set(data=(theta, np.exp(both - both.max())), markevery=[int(both.argmax())])
        return f"With {4 * copies} examples, the MAP estimate is θ = {theta[both.argmax()]:.2f}."

    controls = {
        "tau": log_slider("prior's width τ", -0.6, 1.2, 1, 0.1),
        "copies": slider("data copies", 1, 30, 1, 1),
    }
    alt = "A bell-shaped prior, a likelihood that rises for ever, and the peaked posterior."
    return Explorer(figure, [prior, likelihood, posterior], update, controls, alt)


def validation_curve(
    strengths: np.ndarray, training: Sequence[float], held_out: Sequence[float]
) -> Picture:
    figure, ax = panels(height=3.0)
    ax.plot(strengths, training, marker="o", label="training", **TRAINING)
    ax.plot(strengths, held_out, marker="s", label="held out", **HELD_OUT)
    best = strengths[np.argmin(held_out)], min(held_out)
    arrow = {"arrowstyle": "->", "shrinkB": 6}
    ax.annotate("best", best, (0, 35), textcoords="offset points", ha="center", arrowprops=arrow)
    ax.set(xscale="log", xlabel="strength λ", ylabel="loss J", ylim=(0, None))
    ax.legend(loc="upper center", ncols=2, frameon=False)
    return Picture(
        figure, "Training loss rises with λ, while the held-out loss falls and then rises."
    )


def paths(strengths: np.ndarray, ridge: np.ndarray, lasso: np.ndarray) -> Picture:
    figure, axes = panels(2)
    for ax, name, weights in zip(axes, ("L2", "L1"), (ridge, lasso)):
        ax.plot(strengths, weights, linewidth=1)
        ax.set(xscale="log", xlabel="strength λ")
        counts = ax.secondary_xaxis("top")
        in_use = np.count_nonzero(weights[::5], axis=1)
        counts.set_xticks(strengths[::5], [str(count) for count in in_use])
        counts.set_xlabel(f"{name}: how many weights are not 0")
        counts.minorticks_off()
    axes[0].set_ylabel("weight (per standard deviation)")
    return Picture(
        figure, "As λ rises, 30 weights shrink together under L2, and drop out under L1."
    )


def threshold_player(X: np.ndarray, y: np.ndarray, fold: np.ndarray, lam: float) -> Explorer:
    figure, (left, right) = panels(2, width_ratios=[1.5, 1])
    z = np.empty(len(y))
    for k in np.unique(fold):
        z[fold == k] = fit_logistic(X[fold != k, 1:], y[fold != k], lam).scores(X[fold == k, 1:])
    heights = y + np.random.default_rng(0).uniform(-0.35, 0.35, len(y))
    for k in 0, 1:
        look: dict[str, Any] = {"color": PALETTE[k], "markersize": 4, "markeredgewidth": 0}
        left.plot(z[y == k].clip(-15, 15), heights[y == k], MARKERS[k], alpha=0.8, **look)
    left.set(xlabel="held-out score (log-odds, capped at ±15)", ylim=(-0.5, 1.65))
    left.set_yticks([0, 1], ["benign", "malignant"], rotation=90, va="center")
    cut = left.axvline(0, color=INK, linewidth=1.5)
    flag = left.text(0, 1.48, " flagged →", color=INK)
    (errors,) = left.plot([], [], "o", color=INK, fillstyle="none", markersize=8, mew=0.7)

    ranked = y[np.argsort(-z)]
    alarms, caught = (np.append(0, np.cumsum(ranked == k)) for k in (0, 1))
    rates = alarms / alarms[-1], caught / caught[-1]
    right.plot(*rates, color=GREEN, linewidth=2)
    right.plot([0, 1], [0, 1], ":", color=GREY)
    right.text(0.52, 0.44, "guessing", color=INK)
    right.text(0.5, 0.08, f"AUC = {np.trapezoid(rates[1], rates[0]):.3f}", color=INK)
    right.set(xlabel="false positive rate", ylabel="true positive rate", aspect="equal")
    (point,) = right.plot([], [], "o", color=INK, markersize=8)

    def update(threshold: float) -> str:
        edge = logit(threshold)
        flagged = z >= edge
        count, wrong = flagged.sum(), flagged != y
        cut.set_xdata([edge, edge])
        flag.set_x(edge)
        errors.set_data(z[wrong].clip(-15, 15), heights[wrong])
        point.set_data([rates[0][count]], [rates[1][count]])
        return (
            f"Cancers missed: {caught[-1] - caught[count]} of {caught[-1]}. "
            f"False alarms: {alarms[count]} of {alarms[-1]}. Errors are ringed."
        )

    half = np.log10(0.5)  # a stop of the slider, so that its counts match the lesson's table
    controls = {"threshold": log_slider("threshold", half - 2.7, half + 0.25, 0.5)}
    alt = "The lumps' scores, cut by a movable threshold, and the matching point on the ROC curve."
    return Explorer(figure, [cut, flag, errors, point], update, controls, alt)


def calibration(bins: dict[float, list[tuple[float, float, int]]]) -> Picture:
    """`bins` gives, for each λ, each bin's mean forecast, share of positives and size."""
    figure, axes = panels(len(bins), sharey=True)
    for ax, (lam, rows) in zip(axes, bins.items()):
        forecast, happened, sizes = np.transpose(rows)
        low, high = np.transpose([_lucky_shares(int(m), h) for m, h in zip(sizes, forecast)])
        ax.plot([0, 1], [0, 1], ":", color=INK, linewidth=1, label="perfect calibration")
        luck = "95% range, if the forecasts are right"
        ax.vlines(forecast, low, high, color=GREY, alpha=0.4, linewidth=9, label=luck)
        ax.plot(forecast, happened, "o", color=GREEN, label="what happened")
        for across, up, size in zip(forecast, np.maximum(high, happened), sizes):
            ax.text(across, up + 0.04, f"{size:.0f}", ha="center", fontsize=9)
        ax.set(xlabel="mean forecast (numbers count the lumps)", ylim=(-0.05, 1.12))
        ax.set_title(f"λ = {lam:g}", fontsize=11)
    axes[0].set_ylabel("share that were malignant")
    top_legend(figure)
    return Picture(figure, "Outcomes match the forecasts within luck at the chosen λ, not at 100.")


def _lucky_shares(m: int, h: float) -> np.ndarray:
    """The central 95% range of the share of ones among m labels that each have probability h."""
    return np.searchsorted(bdtr(np.arange(m + 1), m, h), [0.025, 0.975]) / m


def _rings(ax: Axes, examples: Examples, names: list[str], cells: int) -> tuple[Plane, np.ndarray]:
    """The points on a plane, and the places at which `_shade` wants scores."""
    ax.set(xlim=(-REACH, REACH), ylim=(-REACH, REACH), xlabel="x₁", ylabel="x₂", aspect="equal")
    ax.set(xticks=[-1, 0, 1], yticks=[-1, 0, 1])
    plane = Plane(ax, names, cells)
    place(plane.classes, *examples)
    return plane, np.reshape(plane.grid, (2, -1)).T


def _shade(plane: Plane, scores: np.ndarray) -> None:
    scores = scores.reshape(plane.grid[0].shape)
    plane.shade.set_data(expit(scores))
    boundary: Any = contour_generator(*plane.grid, scores, line_type="ChunkCombinedNan").lines(0)
    points = boundary[0][0]
    plane.line.set_data(*(np.empty((2, 0)) if points is None else points.T))


def _loss(scores: np.ndarray, y: np.ndarray) -> Any:
    return -terms(scores, y).mean(axis=-1)
