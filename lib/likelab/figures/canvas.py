"""The look that all figures share, and still pictures."""

from __future__ import annotations

import base64
import io
from html import escape
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from PIL import Image

# Okabe and Ito's colours, which stay apart under the common kinds of colour blindness.
BLUE, ORANGE, GREEN, PURPLE = "#0072B2", "#D55E00", "#009E73", "#CC79A7"
SKY, AMBER, INK, GREY = "#56B4E9", "#E69F00", "#222222", "#8A8A8A"
PALETTE = (BLUE, ORANGE, GREEN, PURPLE, AMBER, SKY)
MARKERS = ("o", "^", "s", "D", "v", "P")  # so that no class is told by colour alone
DPI = 96


def panels(columns: int = 1, rows: int = 1, height: float = 3.3, **grid: Any) -> tuple[Figure, Any]:
    """A figure that fits a laptop's notebook. It is opaque, so it reads in a dark theme too."""
    width = 6.4 if columns == 1 else 8.2
    figure = Figure((width, height), DPI, facecolor="white", layout="constrained")
    FigureCanvasAgg(figure)
    axes = figure.subplots(rows, columns, **grid)
    for ax in figure.axes:
        ax.set_prop_cycle(color=PALETTE)
        ax.spines[["top", "right"]].set_visible(False)
    return figure, axes


def scatter_classes(ax: Axes, points: np.ndarray, labels: np.ndarray, names: list[str]) -> None:
    """Points of classes 0, 1, ..., each class with its own colour and marker."""
    for k, name in enumerate(names):
        look: dict[str, Any] = {"color": PALETTE[k], "marker": MARKERS[k], "label": name}
        across, up = points[labels == k].T
        ax.scatter(across, up, s=22, alpha=0.8, linewidths=0, zorder=3, **look)


def canvas_of(figure: Figure) -> FigureCanvasAgg:
    assert isinstance(figure.canvas, FigureCanvasAgg)
    return figure.canvas


def to_png(figure: Figure) -> bytes:
    """What is on the canvas now. Light compression: a frame is seen once, and soon."""
    file = io.BytesIO()
    pixels = Image.fromarray(np.asarray(canvas_of(figure).buffer_rgba())).convert("RGB")
    pixels.save(file, "png", compress_level=1)
    return file.getvalue()


def image_forms(png: bytes, alt: str) -> dict[str, str]:
    """A picture with its alternative text, in the forms that Jupyter chooses from."""
    data = base64.b64encode(png).decode()
    tag = f'<img alt="{escape(alt)}" style="max-width:100%" src="data:image/png;base64,{data}">'
    return {"text/html": tag, "image/png": data, "text/plain": alt}


class Picture:
    """A still figure. It shows when it is the last value of a cell."""

    def __init__(self, figure: Figure, alt: str) -> None:
        self.figure, self.alt = figure, alt
        figure.canvas.draw()
        self.png = to_png(figure)

    def _repr_mimebundle_(self, **_: Any) -> dict[str, str]:
        return image_forms(self.png, self.alt)
