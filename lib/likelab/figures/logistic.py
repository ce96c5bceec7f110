"""Lesson 01: the logistic curve, and the boundary that it draws."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import numpy as np
from scipy.special import expit, ndtr

from likelab.figures.canvas import (
    BLUE,
    GREY,
    INK,
    ORANGE,
    Picture,
    panels,
    shade_impossible,
    top_legend,
)
from likelab.figures.explorer import Explorer, choice, log_slider, slider
from likelab.figures.scenes import DEGREES, Plane, draw_flights, place

Curve = Callable[[np.ndarray], Any]


def line_on_labels(temperature: np.ndarray, damaged: np.ndarray, line: np.ndarray) -> Picture:
    figure, ax = panels()
    draw_flights(ax, temperature, damaged)
    ax.plot(DEGREES, line[0] + line[1] * DEGREES, color=INK, label="least-squares line")
    shade_impossible(ax, 1, 2, at=(29, 1.08))
    shade_impossible(ax, -0.4, 0, at=(29, -0.25))
    ax.set(ylim=(-0.4, 2), ylabel="label, and the line's prediction")
    ax.legend(loc="upper right")
    return Picture(figure, "A line fitted to the flights passes 1 in the cold and 0 in the warm.")


def squashing(sigmoid: Curve) -> Picture:
    figure, ax = panels(height=2.9)
    z = np.linspace(-7, 7, 200)
    ax.plot(z, sigmoid(z), linewidth=2.5, label="your σ(z)")
    ax.plot(z, ndtr(z), "--", label="the probit model's curve")
    ax.set(xlabel="score z", ylabel="probability", yticks=[0, 0.5, 1])
    ax.grid(alpha=0.3)
    ax.legend(loc="upper left")
    return Picture(figure, "Two S-shaped curves rise from 0 to 1, through one half at score 0.")


def curve_by_hand(temperature: np.ndarray, damaged: np.ndarray) -> Explorer:
    figure, ax = panels()
    draw_flights(ax, temperature, damaged)
    ax.axvline(31, color=GREY, linestyle=":", label="31 °F")
    top_legend(figure)
    (curve,) = ax.plot([], [], color=INK, linewidth=2)
    (forecast,) = ax.plot([], [], "*", color=INK, markersize=13)

    def update(intercept: float, slope: float) -> str:
        cold, mild = expit(intercept + slope * (np.array([31, 70]) - 70))
        curve.set_data(DEGREES, expit(intercept + slope * (DEGREES - 70)))
        forecast.set_data([31], [cold])
        return f"Probability of damage: {mild:.3f} at 70 °F, and {cold:.3f} at 31 °F."

    controls = {
        "intercept": slider("intercept θ₀", -4, 4, 0, 0.1),
        "slope": slider("weight θ₁", -0.8, 0.8, 0.1, 0.01),
    }
    alt = "The 23 flights by temperature, with a logistic curve that follows two sliders."
    return Explorer(figure, [curve, forecast], update, controls, alt)


def growth(census: Any, curve: Curve) -> Picture:
    figure, ax = panels()
    years, used = np.arange(1780, 2021), census[census["year"].isin([1790, 1850, 1910])]
    ax.plot(years, curve(years), color=INK, label="logistic curve")
    ax.plot(census["year"], census["population_millions"], "o", color=BLUE, label="census")
    chosen = used["year"], used["population_millions"]
    ax.plot(*chosen, "s", color=ORANGE, markersize=8, label="the three censuses used")
    ax.axhline(curve(np.array(9999)), color=GREY, linestyle="--", label="the curve's ceiling")
    ax.set(xlabel="year", ylabel="US population (millions)")
    ax.legend(loc="center left")
    return Picture(figure, "The US population follows a logistic curve to 1950, then outgrows it.")


def boundary_by_hand(penguins: Any) -> Explorer:
    figure, ax = panels(height=3.2)
    ax.set(xlabel="bill length (mm)", ylabel="bill depth (mm)", xlim=(31, 61), ylim=(12, 23))
    ax.set_aspect("equal")
    plane = Plane(ax, ["Adélie (y = 0)", "the other species (y = 1)"])
    top_legend(figure)
    bills = penguins[["bill_length_mm", "bill_depth_mm"]].to_numpy()
    species, centre = penguins["species"].to_numpy(), np.array([44, 17.5])

    def update(other: str, scale: float, angle: int, shift: float) -> str:
        chosen = (species == "Adelie") | (species == other)
        points, labels = bills[chosen], species[chosen] == other
        across = np.array([np.cos(np.radians(angle)), -np.sin(np.radians(angle))])
        theta = scale * np.append(-across @ centre - shift, across)
        place(plane.classes, points, labels)
        plane.show(theta)
        wrong = np.sum((theta[0] + points @ theta[1:] >= 0) != labels)
        weights = ", ".join(f"{weight + 0:.2f}" for weight in theta)
        return f"θ = ({weights}). On the wrong side: {wrong} of {len(labels)} penguins."

    controls = {
        "other": choice("Adélie against", ["Chinstrap", "Gentoo"]),
        "scale": log_slider("multiply θ by", -1, 1, 1),
        "angle": slider("turn (degrees)", -90, 90, 0, 1),
        "shift": slider("shift (mm)", -6, 6, -4, 0.05),
    }
    alt = "Two penguin species by bill size, split by a movable line and shaded by probability."
    return Explorer(figure, plane.artists, update, controls, alt)
