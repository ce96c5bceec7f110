"""Lesson 00: a line through the penguins."""

from __future__ import annotations

import numpy as np
from matplotlib.axes import Axes

from likelab.figures.canvas import BLUE, GREY, INK, ORANGE, panels
from likelab.figures.explorer import Explorer, play, slider

ENDS = np.array([-2.3, 2.3])


def line_by_hand(flipper: np.ndarray, mass: np.ndarray) -> Explorer:
    figure, ax = panels()
    x = _penguins(ax, flipper, mass)
    (strokes,) = ax.plot([], [], color=GREY, linewidth=0.5, alpha=0.6)
    (line,) = ax.plot([], [], color=ORANGE, linewidth=2.5)

    def update(intercept: float, slope: float) -> str:
        h, gaps = intercept + slope * x, np.full_like(x, np.nan)
        strokes.set_data(np.repeat(x, 3), np.column_stack([mass, h, gaps]).ravel())
        line.set_data(ENDS, intercept + slope * ENDS)
        return f"Loss J = {np.mean((mass - h) ** 2) / 2:.3f}"

    controls = {
        "intercept": slider("intercept θ₀", 2, 6, 3, 0.02),
        "slope": slider("slope θ₁", -1, 2, 0, 0.02),
    }
    alt = "Penguin mass against flipper length, with a movable line and each penguin's residual."
    return Explorer(figure, [strokes, line], update, controls, alt)


def descent_player(flipper: np.ndarray, mass: np.ndarray, alpha: float = 0.2) -> Explorer:
    figure, (left, right) = panels(2)
    x = _penguins(left, flipper, mass)
    best = np.polyfit(x, mass, 1)[::-1]
    # With a standardized feature, every step closes the same share of the way that is left.
    path = best * (1 - (1 - alpha) ** np.arange(26)[:, None])

    def loss(intercept: np.ndarray, slope: np.ndarray) -> np.ndarray:
        return np.mean((mass - intercept[..., None] - slope[..., None] * x) ** 2, axis=-1) / 2

    grid = np.meshgrid(np.linspace(-0.4, 6, 50), np.linspace(-2, 3, 40))
    rings = right.contour(*grid, loss(*grid), [0.2, 0.5, 1, 2, 4, 8], colors=GREY, linewidths=0.8)
    right.clabel(rings, fmt="J = %g", fontsize=8, colors=INK)
    right.set(xlabel="intercept θ₀", ylabel="slope θ₁", aspect="equal")
    left.set_ylim(-0.3, 6.6)
    (line,) = left.plot([], [], color=ORANGE, linewidth=2.5)
    (trail,) = right.plot([], [], "o-", color=ORANGE, markersize=4)

    def update(step: int) -> str:
        theta = path[step]
        line.set_data(ENDS, theta[0] + theta[1] * ENDS)
        trail.set_data(*path[: step + 1].T)
        return f"Step {step}: θ = ({theta[0]:.2f}, {theta[1]:.2f}), loss J = {loss(*theta):.3f}"

    steps = slider("step", 0, len(path) - 1, 0, 1)
    alt = "The line rises to meet the penguins as its weights walk down the contours of the loss."
    return Explorer(figure, [line, trail], update, {"step": steps}, alt, [play(steps)])


def _penguins(ax: Axes, flipper: np.ndarray, mass: np.ndarray) -> np.ndarray:
    """Draw the penguins, and return their standardized flipper lengths."""
    x = ((flipper - flipper.mean()) / flipper.std()).ravel()
    ax.scatter(x, mass, s=12, color=BLUE, alpha=0.7, linewidths=0)
    ax.set(xlabel="flipper length (standardized)", ylabel="mass (kg)", xlim=ENDS, ylim=(2, 6.6))
    return x
