"""Backdrops that several lessons draw on: the flights, the penguins and a classifier's plane."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import LinearSegmentedColormap
from matplotlib.image import AxesImage
from matplotlib.lines import Line2D
from scipy.special import expit

from likelab.figures.canvas import GREY, INK, MARKERS, PALE_BLUE, PALETTE

# From class 0 through undecided to class 1, pale enough for the points to stand out.
TWO_CLASSES = LinearSegmentedColormap.from_list("two classes", [PALE_BLUE, "white", "#F3C3A0"])
SPECIES = ["Adélie", "Chinstrap", "Gentoo"]
DEGREES = np.linspace(28, 85, 120)  # from below the Challenger's morning to past the warmest flight


def species_labels(penguins: Any) -> np.ndarray:
    """Each penguin's place in SPECIES."""
    return np.unique(penguins["species"].to_numpy(str), return_inverse=True)[1]


def scatter_flights(
    ax: Axes,
    temperature: np.ndarray,
    heights: np.ndarray,
    damaged: np.ndarray,
    areas: np.ndarray,
    **look: Any,
) -> None:
    for label, name in (1, "damaged"), (0, "undamaged"):
        chosen = damaged == label
        look |= {"color": PALETTE[label], "marker": MARKERS[label], "label": name}
        ax.scatter(temperature[chosen], heights[chosen], areas[chosen], **look)
    ax.set(xlabel="launch temperature (°F)")


def draw_flights(ax: Axes, temperature: np.ndarray, damaged: np.ndarray, coldest: int = 28) -> None:
    """The flights at their labels, 0 or 1. Those at one temperature are stacked outwards."""
    pairs = list(zip(temperature, damaged))
    stacked = np.array([pairs[:i].count(pair) for i, pair in enumerate(pairs)])
    heights = damaged + 0.04 * stacked * (2 * damaged - 1)
    scatter_flights(ax, temperature, heights, damaged, np.full(len(pairs), 26), zorder=3)
    for label in 0, 1:
        ax.axhline(label, color=GREY, linewidth=0.6)
    ax.set(ylabel="probability of damage", xlim=(coldest, 85), ylim=(-0.15, 1.13))


def class_dots(ax: Axes, names: Sequence[str], size: float) -> list[Line2D]:
    """No points as yet, for classes 0, 1, ..., each with its own colour and marker."""
    return [
        ax.plot([], [], marker, color=colour, markersize=size, markeredgewidth=0, label=name)[0]
        for name, marker, colour in zip(names, MARKERS, PALETTE)
    ]


def place(classes: Sequence[Line2D], points: np.ndarray, labels: np.ndarray) -> None:
    for k, dots in enumerate(classes):
        dots.set_data(*points[labels == k].T)


def boundary(theta: np.ndarray) -> np.ndarray:
    """Two far points, as columns, on the line where the score is 0."""
    w = theta[1:]
    along = np.outer([-w[1], w[0]], [-1000, 1000]) / np.linalg.norm(w)
    return along - (theta[0] * w / (w @ w))[:, None]


class Plane:
    """Two classes of points, shaded by a probability, with the line where it is one half.

    Set the axes' limits first. `place` the `classes`, give `artists` to an Explorer, and `show`.
    """

    def __init__(self, ax: Axes, names: Sequence[str], cells: int = 70) -> None:
        limits = (*ax.get_xlim(), *ax.get_ylim())
        self.grid = np.meshgrid(np.linspace(*limits[:2], cells), np.linspace(*limits[2:], cells))
        self.shade: AxesImage = ax.imshow(
            np.zeros((cells, cells)),
            TWO_CLASSES,
            vmin=0,
            vmax=1,
            extent=limits,
            origin="lower",
            aspect=ax.get_aspect(),
            interpolation="bilinear",
            interpolation_stage="rgba",
        )
        self.line: Line2D = ax.plot([], [], color=INK, linewidth=1.5)[0]
        self.classes = class_dots(ax, names, 4.5)
        self.artists = [self.shade, self.line, *self.classes, *ax.spines.values()]

    def show(self, theta: np.ndarray) -> None:
        scores = theta[0] + theta[1] * self.grid[0] + theta[2] * self.grid[1]
        self.shade.set_data(expit(scores))
        self.line.set_data(*(boundary(theta) if theta[1:].any() else ([], [])))
