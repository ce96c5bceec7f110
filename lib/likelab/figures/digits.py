"""Lesson 06: handwritten digits, their weights, and the ones that are misread."""

from __future__ import annotations

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import LinearSegmentedColormap

from likelab.figures.canvas import BLUE, GREY, INK, ORANGE, Picture, panels
from likelab.figures.explorer import Explorer, choice, slider
from likelab.models import fit_softmax

SIGNED = LinearSegmentedColormap.from_list("against and for", [BLUE, "white", ORANGE])
CLEARLY_NEGATIVE = -0.25  # of the colour scale's end: such pixels get a dot, besides their colour


def tiled(pictures: np.ndarray) -> np.ndarray:
    """(rows, columns, 64) pictures as one image, with a gap of NaN after each."""
    rows, columns, _ = pictures.shape
    padded = np.full((rows, columns, 9, 9), np.nan)
    padded[:, :, :8, :8] = pictures.reshape(rows, columns, 8, 8)
    return padded.transpose(0, 2, 1, 3).reshape(9 * rows, 9 * columns)[:-1, :-1]


def _bare(ax: Axes, numbered: bool = False) -> None:
    ax.set(xticks=[], yticks=[], facecolor="0.85")
    ax.spines[:].set_visible(False)
    if numbered:
        ax.set_xticks(9 * np.arange(10) + 3.5, list("0123456789"))
        ax.tick_params(length=0)


def gallery(pixels: np.ndarray, digit: np.ndarray) -> Picture:
    figure, ax = panels(height=2.4)
    chosen = np.stack([pixels[digit == k][[0, 60, 120]] for k in range(10)], axis=1)
    ax.imshow(tiled(chosen), "gray_r", interpolation="nearest")
    _bare(ax, numbered=True)
    ax.set(xlabel="label")
    return Picture(figure, "Three handwritten examples of each digit, in coarse grey pixels.")


def weight_pictures(Theta: np.ndarray, pixels: np.ndarray, digit: np.ndarray) -> Picture:
    figure, (top, bottom) = panels(rows=2, height=2.7)
    figure.set_figwidth(8.2)
    averages = np.array([pixels[digit == k].mean(axis=0) for k in range(10)])
    top.imshow(tiled(averages[None]), "gray_r", interpolation="nearest")
    weights = tiled(np.asarray(Theta)[None, :, 1:])
    end = np.nanmax(np.abs(weights))
    image = bottom.imshow(weights, SIGNED, vmin=-end, vmax=end, interpolation="nearest")
    down, across = np.nonzero(weights < CLEARLY_NEGATIVE * end)
    bottom.plot(across, down, ".", color=INK, markersize=2)
    _bare(top)
    _bare(bottom, numbered=True)
    top.set(ylabel="average")
    bottom.set(ylabel="weights")
    figure.colorbar(image, ax=bottom, location="bottom", shrink=0.4, label="weight of a pixel")
    return Picture(figure, "Each digit's average picture, above its 64 weights drawn as a picture.")


def confusion(counts: np.ndarray) -> Picture:
    figure, ax = panels(height=4)
    counts = np.asarray(counts)
    errors = counts * (1 - np.eye(len(counts)))
    ax.imshow(errors, SIGNED, vmin=-1.2 * errors.max(), vmax=1.2 * errors.max())
    for k, predicted in zip(*np.nonzero(counts)):
        colour, weight = ("0.4", "normal") if k == predicted else (INK, "bold")
        text = f"{counts[k, predicted]:.0f}"
        ax.text(predicted, k, text, ha="center", va="center", color=colour, weight=weight)
    ax.set(xlabel="predicted digit", ylabel="true digit", xticks=range(10), yticks=range(10))
    return Picture(figure, "The confusion matrix of the test digits, with the errors shaded.")


def misread(pixels: np.ndarray, digit: np.ndarray, train: int) -> Explorer:
    """The pictures after the first `train` that a softmax model of those first ones gets wrong."""
    fit = fit_softmax(pixels[:train], digit[:train], l2=0.5)
    average, h = pixels[:train].mean(axis=0), fit.predict_proba(pixels)
    read, sureness, tested = h.argmax(axis=1), h.max(axis=1), np.arange(len(digit)) >= train
    wrong = np.flatnonzero(tested & (read != digit))
    usual = np.median(sureness[tested & (read == digit)])
    orders = {
        "surest first": wrong[np.argsort(-sureness[wrong])],
        "by true digit": wrong[np.lexsort([read[wrong], digit[wrong]])],
    }

    figure, (left, middle, right) = panels(3, height=2.8, width_ratios=[1, 1, 1.5])
    blank, end = np.zeros((8, 8)), 1.5
    picture = left.imshow(blank, "gray_r", vmin=0, vmax=1, interpolation="nearest")
    evidence = middle.imshow(blank, SIGNED, vmin=-end, vmax=end, interpolation="nearest")
    (dots,) = middle.plot([], [], ".", color=INK, markersize=4)
    for ax in left, middle:
        _bare(ax)
    left.set(title="the picture")
    middle.set(
        title="each pixel's vote",
        xlabel="orange: for the wrong digit\ndotted blue: for the right one",
    )
    bars = right.bar(range(10), 0, color=GREY)
    (truth,) = right.plot([], [], "v", color=INK, label="true digit")
    right.set(xlabel="digit", ylabel="probability", xticks=range(10), ylim=(0, 1))
    right.legend(loc="lower center", bbox_to_anchor=(0.5, 0.98), frameon=False)

    def update(place: int, order: str) -> str:
        i = orders[order][place - 1]
        votes = ((fit.coef[read[i]] - fit.coef[digit[i]]) * (pixels[i] - average)).reshape(8, 8)
        picture.set_data(pixels[i].reshape(8, 8))
        evidence.set_data(votes)
        dots.set_data(*np.nonzero(votes < CLEARLY_NEGATIVE * end)[::-1])
        for k, bar in enumerate(bars):
            bar.set(height=h[i, k], color={digit[i]: BLUE, read[i]: ORANGE}.get(k, GREY))
        truth.set_data([digit[i]], [h[i, digit[i]] + 0.06])
        return (
            f"This {digit[i]} was read as {read[i]}, with probability {sureness[i]:.2f}; the true "
            f"digit got {h[i, digit[i]]:.2f}. When the model is right, it typically gives "
            f"{usual:.2f}."
        )

    controls = {
        "place": slider("error number", 1, len(wrong), 1, 1),
        "order": choice("order", list(orders)),
    }
    alt = "A misread digit, the pixels that misled the model, and its ten probabilities."
    return Explorer(figure, [picture, evidence, dots, *bars, truth], update, controls, alt)
