"""Backdrops that several lessons draw on: the shuttle flights, and a classifier's plane."""

from __future__ import annotations

from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import LinearSegmentedColormap
from matplotlib.image import AxesImage
from matplotlib.lines import Line2D

from likelab.figures.canvas import BLUE, GREY, INK, MARKERS, ORANGE, PALETTE

# From class 0 through undecided to class 1, pale enough for the points to stand out.
TWO_CLASSES = LinearSegmentedColormap.from_list("two classes", ["#A9CFE8", "white", "#F3C3A0"])


def draw_flights(ax: Axes, temperature: np.ndarray, damaged: np.ndarray, coldest: int = 28) -> None:
    """The flights at their labels, 0 or 1. Those at one temperature are stacked outwards."""
    pairs = list(zip(temperature, damaged))
    stacked = np.array([pairs[:i].count(pair) for i, pair in enumerate(pairs)])
    heights = damaged + 0.04 * stacked * (2 * damaged - 1)
    for label, colour, name in (1, ORANGE, "damaged"), (0, BLUE, "undamaged"):
        chosen = damaged == label
        look: dict[str, Any] = {"color": colour, "marker": MARKERS[label], "label": name}
        ax.scatter(temperature[chosen], heights[chosen], s=26, zorder=3, **look)
        ax.axhline(label, color=GREY, linewidth=0.6)
    ax.set(xlabel="launch temperature (°F)", ylabel="probability of damage")
    ax.set(xlim=(coldest, 85), ylim=(-0.15, 1.13))


class Plane:
    """Two classes of points, shaded by a probability, with the line where it is one half.

    Set the axes' limits first. Give `artists` to an Explorer, and call `show` and `place`.
    """

    def __init__(self, ax: Axes, cells: int = 70) -> None:
        self.ax = ax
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
        self.classes = [
            ax.plot([], [], MARKERS[k], color=PALETTE[k], markersize=4.5, markeredgewidth=0)[0]
            for k in (0, 1)
        ]
        self.artists = [self.shade, self.line, *self.classes, *ax.spines.values()]

    def place(self, points: np.ndarray, labels: np.ndarray) -> None:
        for k, dots in enumerate(self.classes):
            dots.set_data(*points[labels == k].T)

    def show(self, theta: np.ndarray) -> None:
        scores = theta[0] + theta[1] * self.grid[0] + theta[2] * self.grid[1]
        self.shade.set_data((1 + np.tanh(scores / 2)) / 2)
        w = theta[1:]
        self.line.set_visible(bool(w.any()))
        if w.any():
            along = 1000 * np.array([-w[1], w[0]]) / np.linalg.norm(w)
            nearest = -theta[0] * w / (w @ w)
            self.line.set_data(*np.column_stack([nearest - along, nearest + along]))
