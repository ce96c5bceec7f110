"""Lesson 02: judging curves by the probability that they give to the flights."""

from __future__ import annotations

import numpy as np
from scipy.special import expit

from likelab.figures.canvas import BLUE, GREEN, INK, ORANGE, PURPLE, Picture, panels, top_legend
from likelab.figures.explorer import Explorer, slider
from likelab.figures.hills import design, draw_hill, heights, terms
from likelab.figures.scenes import draw_flights

DEGREES = np.linspace(50, 85, 140)


def three_curves(temperature: np.ndarray, y: np.ndarray, curves: dict[str, np.ndarray]) -> Picture:
    figure, ax = panels()
    draw_flights(ax, temperature, y, coldest=50)
    for (name, theta), style, colour in zip(curves.items(), (":", "-", "--"), (GREEN, INK, PURPLE)):
        h = expit(theta[0] + theta[1] * (DEGREES - 70))
        ax.plot(DEGREES, h, style, color=colour, linewidth=2, label=name)
    figure.legend(loc="outside right center", frameon=False)
    return Picture(figure, "A nearly flat, a moderate and a very steep curve, crossing at 65 °F.")


def move_the_boundary(temperature: np.ndarray, y: np.ndarray) -> Explorer:
    figure, (left, right) = panels(2)
    order = np.lexsort((y, temperature))
    temperature, y = temperature[order], y[order]
    draw_flights(left, temperature, y, coldest=50)
    top_legend(figure)
    (curve,) = left.plot([], [], color=INK, linewidth=2)
    (boundary,) = left.plot([], [], ":", color=INK)
    places = np.arange(len(y))
    bars = right.vlines(places, 0, 0, colors=[(BLUE, ORANGE)[label] for label in y], linewidths=5)
    (tips,) = right.plot([], [], "^", color=ORANGE, markersize=8)
    right.set(xlabel="flights, coldest first (°F)", ylabel="log probability of the outcome")
    right.set(ylim=(-8, 0.3), xticks=places[::2], xticklabels=temperature[::2])

    def update(middle: float, steepness: float) -> str:
        each = terms(steepness * (middle - temperature), y)
        curve.set_data(DEGREES, expit(steepness * (middle - DEGREES)))
        boundary.set_data([middle, middle], [0, 1])
        bars.set_segments([[(place, 0), (place, term)] for place, term in zip(places, each)])
        tips.set_data(places[y == 1], each[y == 1])
        return f"L = {each.sum():.2f}. The costliest flight contributes {each.min():.2f}."

    controls = {
        "middle": slider("boundary (°F)", 55, 80, 68, 0.2),
        "steepness": slider("steepness, −θ₁", 0, 0.8, 0.05, 0.01),
    }
    alt = "A movable logistic curve, beside one bar a flight for its term of the log-likelihood."
    return Explorer(figure, [curve, boundary, bars, tips], update, controls, alt)


def surface(temperature: np.ndarray, y: np.ndarray) -> Explorer:
    figure, (left, right) = panels(2)
    X = design(temperature - 70)
    draw_flights(left, temperature, y, coldest=50)
    draw_hill(right, X, y, (-4, 2), (-0.8, 0.3), [-10.5, -11.5, -13, -16, -22, -30])
    right.set_title("rings of equal L", fontsize=10)
    (curve,) = left.plot([], [], color=INK, linewidth=2)
    (place,) = right.plot([], [], "o", color=INK, markersize=8)

    def update(intercept: float, slope: float) -> str:
        curve.set_data(DEGREES, expit(intercept + slope * (DEGREES - 70)))
        place.set_data([intercept], [slope])
        return f"L = {heights(np.array([intercept, slope]), X, y):.2f}"

    controls = {
        "intercept": slider("intercept θ₀", -4, 2, 1, 0.05),
        "slope": slider("weight θ₁", -0.8, 0.3, 0.1, 0.01),
    }
    alt = "A logistic curve, and its place on a contour map of the log-likelihood with one peak."
    return Explorer(figure, [curve, place], update, controls, alt)


def two_losses() -> Picture:
    figure, ax = panels(height=3)
    z = np.linspace(-6, 6, 200)
    ax.plot(z, np.logaddexp(0, -z), linewidth=2, label="log loss, −log h")
    ax.plot(z, expit(-z) ** 2 / 2, "--", linewidth=2, label="squared error, ½(1 − h)²")
    ax.set(xlabel="score z of an example with y = 1", ylabel="its loss", ylim=(-0.1, 4))
    ax.legend()
    return Picture(
        figure, "For very wrong scores, log loss keeps rising and squared error is flat."
    )
