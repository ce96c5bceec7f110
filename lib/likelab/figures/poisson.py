"""Lesson 07: arrivals, the Poisson distribution, and the doctors' death rates."""

from __future__ import annotations

from collections.abc import Callable
from functools import cache
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.lines import Line2D
from scipy.special import gammaln

from likelab.figures.canvas import (
    BLUE,
    GREY,
    INK,
    MARKERS,
    ORANGE,
    SKY,
    Picture,
    fix_layout,
    panels,
    shade_impossible,
)
from likelab.figures.explorer import Explorer, choice, play, slider, tick_box
from likelab.models import fit_poisson

MINUTES, IN_VIEW = 2000, 10
COUNTS = np.arange(26)
CALLERS = {
    "as assumed": "independent",
    "in groups of three (breaks 1)": "groups",
    "keeping their distance (breaks 2)": "spaced",
    "in busy and quiet spells (breaks 3)": "spells",
}
GROUPS = (("non-smokers", BLUE, "--"), ("smokers", ORANGE, "-"))


def poisson_probabilities(counts: np.ndarray, mean: float) -> np.ndarray:
    return np.exp(counts * np.log(mean) - gammaln(counts + 1)) / np.exp(mean)


@cache
def call_times(callers: str, rate: int) -> np.ndarray:
    """Sorted times, in minutes. Every kind of caller has the same average rate."""
    rng = np.random.default_rng(8)
    enough = int(1.2 * MINUTES * rate)
    if callers == "groups":
        parties = np.cumsum(rng.exponential(3 / rate, enough // 3))
        return np.sort(np.add.outer(parties, [0, 0.025, 0.05]), axis=None)
    if callers == "spaced":
        return np.cumsum(rng.gamma(12, 1 / (12 * rate), enough))
    times = np.cumsum(rng.exponential(1 / rate, enough))
    if callers == "spells":
        # Steady calls, read off a clock that runs fast and slow by turns.
        clock = np.arange(0, 1.4 * MINUTES, 0.25)
        return np.interp(times, clock + 0.95 * np.sin(0.7 * clock) / 0.7, clock)
    return times


def arrivals() -> Explorer:
    figure, (line, tally) = panels(rows=2, height=3.9, height_ratios=[1, 3])
    line.set(xlim=(0, IN_VIEW), ylim=(0, 1), yticks=[], xticks=[])
    line.set_xlabel("the latest ten minutes: one stroke for each call, and each minute's count")
    line.vlines(range(IN_VIEW + 1), 0, 1, color=GREY, linewidth=0.8, clip_on=False)
    line.spines["left"].set_visible(False)
    (calls,) = line.plot([], [], "|", color=BLUE, markersize=20, markeredgewidth=1.3)
    labels = [line.text(k + 0.5, 0.72, "", ha="center") for k in range(IN_VIEW)]
    edges = np.append(COUNTS, len(COUNTS)) - 0.5
    bars = tally.stairs(0 * COUNTS, edges, fill=True, color=SKY, label="the minutes so far")
    (dots,) = tally.plot([], [], "o", color=INK, markersize=4, label="Poisson distribution")
    tally.set(xlabel="calls in a minute", ylabel="share of the minutes", xlim=edges[[0, -1]])
    tally.set_ylim(0, 0.2)  # with the widest tick labels that it will need
    tally.locator_params("y", nbins=4, steps=[1, 2, 5, 10])
    tally.legend(loc="upper right", frameon=False)
    # The height axis moves too, so the layout is settled while the axis still has a place in it.
    fix_layout(figure)

    def update(minutes: int, rate: int, callers: str) -> str:
        times = call_times(callers, rate)
        counts = np.diff(np.searchsorted(times, np.arange(minutes + 1)))
        latest = times[(times >= minutes - IN_VIEW) & (times < minutes)] - (minutes - IN_VIEW)
        calls.set_data(latest, np.full(len(latest), 0.3))
        for label, count in zip(labels, counts[-IN_VIEW:]):
            label.set_text(str(count))
        shares = np.bincount(counts, minlength=len(COUNTS))[: len(COUNTS)] / minutes
        expected = poisson_probabilities(COUNTS, rate)
        bars.set_data(shares)
        dots.set_data(COUNTS, expected)
        tally.set_ylim(0, max(1.6 * expected.max(), 1.05 * shares.max()))
        return (
            f"After {minutes:,} minutes, the counts have mean {counts.mean():.2f} "
            f"and variance {counts.var():.2f}."
        )

    controls = {
        "minutes": slider("minutes watched", IN_VIEW, MINUTES, IN_VIEW, 10),
        "rate": slider("calls a minute", 1, 10, 3, 1),
        "callers": choice("calls come", list(CALLERS.items())),
    }
    button = play(controls["minutes"], 150)
    button.step = 10
    alt = "Calls on a time line, and a histogram of calls a minute that nears the Poisson shape."
    moving = [calls, *labels, bars, dots, tally.yaxis]
    return Explorer(figure, moving, update, controls, alt, extras=[button])


def shapes(pmf: Callable[[np.ndarray, float], Any]) -> Picture:
    figure, axes = panels(3, height=2.4, sharey=True)
    for ax, mean in zip(axes, (1.0, 3.0, 10.0)):
        ax.bar(COUNTS[:21], pmf(COUNTS[:21], mean), color=BLUE)
        ax.set(title=f"μ = {mean:.0f}", xlabel="count y")
    axes[0].set_ylabel("probability")
    return Picture(
        figure, "Poisson distributions with means 1, 3 and 10: wider and more symmetric."
    )


def _two_groups(ax: Axes) -> tuple[list[Line2D], list[Line2D]]:
    """Empty points and curves, for the non-smokers and then the smokers."""
    points, curves = [], []
    for marker, (name, colour, dashes) in zip(MARKERS, GROUPS):
        points += ax.plot([], [], marker, color=colour, label=name, zorder=3)
        curves += ax.plot([], [], dashes, color=colour)
    ax.set(xlabel="age (years)", xlim=(36, 84), xticks=range(40, 81, 10))
    return points, curves


def _place(lines: list[Line2D], doctors: Any, heights: Any) -> None:
    for smoker, line in enumerate(lines):
        rows = doctors["smoker"].to_numpy() == smoker
        line.set_data(doctors["age_mid"].to_numpy()[rows], np.asarray(heights)[rows])


def line_on_rates(doctors: Any, fitted: np.ndarray) -> Picture:
    figure, ax = panels()
    points, curves = _two_groups(ax)
    _place(points, doctors, 1000 * doctors["deaths"] / doctors["person_years"])
    _place(curves, doctors, fitted)
    shade_impossible(ax, -5, 0, at=(83, -3), ha="right")
    ax.set(ylabel="deaths per 1,000 person-years", ylim=(-5, 23))
    ax.legend(loc="upper left")
    return Picture(figure, "Death rates curve upwards with age. Straight fits start below zero.")


def doctor_models(doctors: Any) -> Explorer:
    age, smoker, years, deaths = (
        doctors[name].to_numpy() for name in ("age_group", "smoker", "person_years", "deaths")
    )
    features = np.column_stack([smoker, age, age**2, smoker * age])
    middles, smokes = np.unique(doctors["age_mid"]), smoker == 1

    figure, (left, right) = panels(2)
    points, curves = _two_groups(left)
    left.set(yscale="log", ylim=(0.05, 500), ylabel="deaths (log scale)")
    left.set_yticks([0.1, 1, 10, 100], ["0.1", "1", "10", "100"])
    left.legend(loc="lower right")
    unit = left.text(0.03, 1, "", transform=left.transAxes, va="top")
    observed = (deaths / years)[smokes] / (deaths / years)[~smokes]
    right.plot(middles, observed, "s", color=INK, label="observed ratio of rates")
    (claimed,) = right.plot([], [], color=ORANGE, linewidth=2, label="the model's ratio")
    right.axhline(1, color=GREY, linewidth=0.8)
    right.set(xlabel="age (years)", xticks=middles, yscale="log", ylim=(0.6, 40))
    right.set_yticks([1, 2, 5, 10, 20], ["1", "2", "5", "10", "20"])
    right.set_ylabel("smokers ÷ non-smokers (log scale)")
    right.legend(loc="upper right")
    for ax in left, right:
        ax.minorticks_off()

    def update(columns: int, no_exposure: bool) -> str:
        exposure = np.ones(len(years)) if no_exposure else years / 1000
        fit = fit_poisson(features[:, :columns], deaths, exposure=exposure)
        rates = fit.predict(features[:, :columns])
        ratios = rates[smokes] / rates[~smokes]
        _place(points, doctors, deaths / exposure)
        _place(curves, doctors, rates)
        claimed.set_data(middles, ratios)
        unit.set_text("in the whole group" if no_exposure else "per 1,000 person-years")
        return (
            f"Smoking multiplies the deaths by {ratios[0]:.1f} at age 40, and by {ratios[-1]:.1f} "
            f"at 80. Deviance {fit.deviance:.1f} on {len(deaths) - columns - 1} degrees of freedom."
        )

    names = ["smoker", "smoker, age", "smoker, age, age²", "smoker, age, age², smoker × age"]
    controls = {
        "columns": choice("features", list(zip(names, range(1, 5)))),
        "no_exposure": tick_box("leave out the exposure"),
    }
    alt = "The doctors' death rates by age with a model's curves, and the rate ratio it claims."
    return Explorer(figure, [*points, *curves, claimed, unit], update, controls, alt)
