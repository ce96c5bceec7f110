"""Lesson 03: how gradient ascent succeeds, and three ways in which it fails."""

from __future__ import annotations

import numpy as np
from contourpy import contour_generator
from matplotlib.collections import LineCollection
from scipy.special import expit

from likelab.figures.canvas import GREY, INK, ORANGE, Picture, panels, top_legend
from likelab.figures.explorer import Explorer, log_slider, slider, tick_box
from likelab.figures.hills import ascent_path, design, draw_hill, heights, weight_grid
from likelab.figures.scenes import DEGREES, Plane, draw_flights, place
from likelab.models import fit_logistic

STEPS = 100


def step_size(temperature: np.ndarray, y: np.ndarray) -> Explorer:
    figure, (left, right) = panels(2)
    X = design(temperature - 70)
    top = fit_logistic(X[:, 1:], y)
    draw_hill(left, X, y, (-2.4, 0.4), (-0.85, 0.15), [-10.3, -11, -13, -16])
    left.plot(top.intercept, top.coef[0], "*", color=INK, markersize=11)
    right.axhline(top.log_likelihood, color=GREY, linestyle="--")
    right.text(STEPS * 0.98, top.log_likelihood + 0.2, "the top", ha="right", va="bottom")
    right.set(xlabel="step", ylabel="log-likelihood L", xlim=(0, STEPS), ylim=(-24, -9))
    (trail,) = left.plot([], [], "o-", color=ORANGE, markersize=2, linewidth=0.7)
    (climb,) = right.plot([], [], color=ORANGE)

    def update(alpha: float) -> str:
        path = ascent_path(X, y, alpha, STEPS)
        L = heights(path, X, y)
        trail.set_data(*path.T)
        climb.set_data(np.arange(STEPS + 1), L)
        falls = np.sum(np.diff(L) < -1e-9)
        return f"After {STEPS} steps L = {L[-1]:.3f}. It fell on {falls} of them."

    alt = (
        "The path of gradient ascent over the contours of L, and L at each step, for any step size."
    )
    controls = {"alpha": slider("step size α", 0.01, 1, 0.02, 0.01)}
    return Explorer(figure, [trail, climb], update, controls, alt)


def scaling(temperature: np.ndarray, y: np.ndarray) -> Explorer:
    figure, ax = panels()
    across, up = (-3.5, 4), (-2.9, 0.8)
    ax.set(xlabel="intercept θ₀", ylabel="weight θ₁", xlim=across, ylim=up, aspect="equal")
    raw = fit_logistic(temperature, y)
    # Contours are traced once, where the hill is round. Any other scaling is a shear of them.
    mean, spread = temperature.mean(), temperature.std()
    grid = weight_grid((-7, 4), (-9, 3))
    tracer = contour_generator(
        grid[..., 0], grid[..., 1], heights(grid, design((temperature - mean) / spread), y)
    )
    traced = [
        np.asarray(line) for level in (-10.5, -11.5, -13, -16) for line in tracer.lines(level)
    ]
    rings = ax.add_collection(LineCollection([], colors=GREY, linewidths=0.8))
    (trail,) = ax.plot([], [], "o-", color=ORANGE, markersize=3, linewidth=1, label="the path")
    (top,) = ax.plot([], [], "*", color=INK, markersize=11, label="the top")
    top_legend(figure)

    def update(shift: float, scale: float) -> str:
        X = design((temperature - shift) / scale)
        alpha = 4 * len(y) / np.linalg.norm(X, 2) ** 2  # no step of this size can lower L
        path = ascent_path(X, y, alpha, 30)
        shear = np.array([[1, 0], [(shift - mean) / spread, scale / spread]])
        rings.set_segments([line @ shear for line in traced])
        trail.set_data(*path.T)
        top.set_data([raw.intercept + raw.coef[0] * shift], [raw.coef[0] * scale])
        gap = raw.log_likelihood - heights(path[-1], X, y)
        return f"A safe α is {alpha:.2g}. After 30 such steps, L is {gap:.3f} below the top."

    controls = {
        "shift": slider("subtract (°F)", 50, 75, 52, 0.2),
        "scale": slider("divide by (°F)", 1, 9, 1, 0.1),
    }
    alt = "The contours of L turn from a narrow ridge to a round hill as the feature is rescaled."
    return Explorer(figure, [rings, trail, top], update, controls, alt)


def no_top(measures: np.ndarray, y: np.ndarray) -> Explorer:
    figure, (left, right) = panels(2)
    left.set(xlim=(-2.4, 2.4), ylim=(-2.4, 2.4))
    left.set(xlabel="flipper length (standardized)", ylabel="bill depth (standardized)")
    plane = Plane(left, ["other species", "Gentoo"])
    top_legend(figure)
    X, spoilt = design(measures), y.copy()
    odd_one = np.argmax(measures[:, 0] - measures[:, 1])
    spoilt[odd_one] = 1 - y[odd_one]
    labels = {False: y, True: spoilt}
    paths = {wrong: ascent_path(X, labels[wrong], 4, 10_000) for wrong in labels}
    counts = np.unique(np.geomspace(1, 10_000, 80).astype(int))
    for wrong, style, name in (False, "-", "true labels"), (True, "--", "one wrong label"):
        right.semilogx(
            counts, np.linalg.norm(paths[wrong][counts], axis=1), style, color=INK, label=name
        )
    right.set(xlabel="steps taken", ylabel="length of θ")
    right.legend(loc="upper left")
    (now,) = right.plot([], [], "o", color=ORANGE, markersize=8)
    (ring,) = left.plot(*measures[odd_one], "o", color=INK, markersize=12, fillstyle="none")

    def update(steps: float, wrong: bool) -> str:
        theta = paths[wrong][round(steps)]
        place(plane.classes, measures, labels[wrong])
        plane.show(theta)
        now.set_data([steps], [np.linalg.norm(theta)])
        ring.set_visible(wrong)
        misses = np.sum((X @ theta >= 0) != labels[wrong])
        L = heights(theta, X, labels[wrong])
        return f"Step {round(steps):,}: L = {L:.2f}. Penguins on the wrong side: {misses}."

    controls = {"steps": log_slider("steps", 0, 4, 1), "wrong": tick_box("mislabel one penguin")}
    controls["steps"].readout_format = ",.0f"
    alt = "On separable penguins the weights grow for ever; with one wrong label they settle."
    return Explorer(figure, [*plane.artists, now, ring], update, controls, alt)


def final_fit(temperature: np.ndarray, y: np.ndarray, theta: np.ndarray) -> Picture:
    figure, ax = panels()
    draw_flights(ax, temperature.ravel(), y)
    ax.axvspan(28, temperature.min(), color=GREY, alpha=0.12, linewidth=0)
    ax.plot(DEGREES, expit(theta[0] + theta[1] * DEGREES), color=INK, linewidth=2, label="your fit")
    ax.plot(31, expit(theta[0] + theta[1] * 31), "*", color=INK, markersize=13, label="31 °F")
    ax.legend(loc="lower left", bbox_to_anchor=(0, 0.15))
    return Picture(figure, "The fitted probability of damage falls from nearly 1 at 31 °F to 0.")
