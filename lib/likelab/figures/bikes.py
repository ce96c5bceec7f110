"""Lesson 07: hourly bike hires as a curve times a factor, and what that model misses."""

from __future__ import annotations

from typing import Any

import numpy as np

from likelab.figures.canvas import BLUE, GREY, INK, ORANGE, Picture, panels, top_legend
from likelab.figures.explorer import Explorer, choice, slider

HOURS = np.arange(24)
CLOCK = {"xlabel": "hour of the day", "xticks": range(0, 24, 4), "xlim": (-1, 24)}


def curve_times_factor(bikes: Any) -> Explorer:
    averages = bikes.groupby(["weather", "hour"])["bikers"].mean()
    means = {weather: averages[weather].to_numpy() for weather in (1, 2, 3)}
    figure, axes = panels(2)
    curves, points = [], []
    for ax, clear in zip(axes, (np.log(means[1]), means[1])):
        ax.plot(HOURS, clear, ":", color=INK, label="average in clear weather")
        curves += ax.plot([], [], color=ORANGE, linewidth=2, label="that curve, with your factor")
        points += ax.plot([], [], "o", color=BLUE, markersize=4, label="average in this weather")
        ax.set(**CLOCK)
    axes[0].set(ylabel="log of the hires in an hour", ylim=(0, 6.6))
    axes[1].set(ylabel="hires in an hour", ylim=(0, 480))
    top_legend(figure)

    def update(weather: int, score: float) -> str:
        factor = np.exp(score)
        for lines, heights in (curves, factor * means[1]), (points, means[weather]):
            lines[0].set_data(HOURS, np.log(heights))
            lines[1].set_data(HOURS, heights)
        early, late = (factor - 1) * means[1][[5, 17]]
        return (
            f"Adding {score + 0:.2f} to the score multiplies every hour by {factor:.2f}. That "
            f"changes the hires by {early:+.0f} at 05:00, and by {late:+.0f} at 17:00."
        )

    controls = {
        "weather": choice("weather", [("wet", 3), ("misty", 2)]),
        "score": slider("its score fₓ", -1.2, 0.2, 0, 0.02),
    }
    alt = "Bike hires through the day. A shift of the curve in logs is a scaling of it in counts."
    return Explorer(figure, [*curves, *points], update, controls, alt)


def residuals_by_hour(bikes: Any, mu: np.ndarray) -> Picture:
    hour, working = bikes["hour"].to_numpy(), bikes["workingday"].to_numpy()
    residuals = (bikes["bikers"].to_numpy() - mu) / np.sqrt(mu)
    across = hour + np.random.default_rng(0).uniform(-0.3, 0.3, len(hour))
    figure, axes = panels(2, sharey=True, height=3.4)
    for ax, kind, name in zip(axes, (1, 0), ("working days", "days off")):
        rows = working == kind
        ax.axhspan(-2, 2, color=GREY, alpha=0.35, linewidth=0, label="from −2 to 2")
        ax.plot(across[rows], residuals[rows], ".", color=BLUE, markersize=2, alpha=0.3)
        averages = [residuals[rows & (hour == t)].mean() for t in HOURS]
        ax.plot(HOURS, averages, "o-", color=ORANGE, markersize=4, label="average residual")
        ax.set(title=name, ylim=(-22, 36), **CLOCK)
    axes[0].set_ylabel("Pearson residual")
    top_legend(figure)
    return Picture(figure, "Pearson residuals by hour, for working days and for days off.")


def variance_against_mean(y: np.ndarray, mu: np.ndarray) -> Picture:
    groups = np.array_split(np.argsort(mu), 30)
    means = [mu[rows].mean() for rows in groups]
    variances = [np.mean((y[rows] - mu[rows]) ** 2) for rows in groups]
    figure, ax = panels(height=3.1)
    ax.loglog(means, variances, "o", color=BLUE, label="hours with similar μ, in 30 groups")
    ax.loglog([2, 600], [2, 600], color=INK, label="Poisson: variance = μ")
    ax.set(xlabel="expected hires μ (log scale)", ylabel="variance about μ (log scale)")
    for axis in ax.xaxis, ax.yaxis:
        axis.set_major_formatter("{x:,.0f}")
    ax.minorticks_off()
    ax.legend(loc="upper left")
    return Picture(figure, "The variance of the bike counts lies far above their mean.")
