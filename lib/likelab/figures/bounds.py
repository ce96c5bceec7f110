"""Lesson 09: lower bounds, and how EM climbs them."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from scipy.special import entr, expit, xlogy

from likelab.figures.canvas import BLUE, GREY, INK, MARKERS, ORANGE, Picture, panels, top_legend
from likelab.figures.explorer import Explorer, choice, play, slider

TOSSES, FAIR = 10, 0.5
THETAS = np.linspace(0.005, 0.995, 199)


def _log_joint(heads: Any, bias: Any) -> np.ndarray:
    """log P(x, z) for a coin picked half the time. The runs are on the last axis."""
    bias = np.asarray(bias)[..., None]
    return np.log(0.5) + xlogy(heads, bias) + xlogy(TOSSES - heads, 1 - bias)


@dataclass(frozen=True)
class _Problem:
    """A model with one parameter, whose groups of examples each hide one of two kinds."""

    sizes: np.ndarray
    kinds: Callable[[Any], tuple[np.ndarray, np.ndarray]]  # each kind's log P(x, z) at θ
    top: Callable[[np.ndarray], float]  # the M-step, from the first kind's responsibilities
    seen: Callable[[Any], Any] = np.zeros_like  # the part of L in which nothing is hidden

    def likelihood(self, theta: Any) -> Any:
        return np.logaddexp(*self.kinds(theta)) @ self.sizes + self.seen(theta)

    def share(self, theta: float) -> np.ndarray:
        return expit(np.subtract(*self.kinds(theta)))

    def bound(self, q: np.ndarray, theta: Any) -> Any:
        first, second = self.kinds(theta)
        each = q * first + (1 - q) * second + entr(q) + entr(1 - q)
        return each @ self.sizes + self.seen(theta)


def _coin_against_fair(heads: np.ndarray) -> _Problem:
    return _Problem(
        np.ones(len(heads)),
        lambda theta: (_log_joint(heads, theta), _log_joint(heads, FAIR)),
        lambda q: np.average(heads, weights=q) / TOSSES,
    )


def parabolas(places: Sequence[float]) -> Picture:
    figure, ax = panels()
    theta = np.linspace(-2.2, 3.4, 200)
    ax.plot(theta, np.sin(theta), color=INK, linewidth=2, label="f(θ) = sin θ")
    for t, (here, there) in enumerate(zip(places, places[1:])):
        away = np.append(theta, there) - here
        heights = np.sin(here) + np.cos(here) * away - away**2 / 2
        ax.plot(theta, heights[:-1], "--", color=BLUE, label=None if t else "lower bounds")
        ax.plot([there, there], [heights[-1], np.sin(there)], ":", color=ORANGE)
        ax.plot(there, heights[-1], "^", color=ORANGE, label=None if t else "their tops")
    ax.plot(places, np.sin(places), "o", color=INK)
    for name, here in zip("₀₁₂₃₄₅₆₇₈₉", places):
        ax.annotate(f"θ{name}", (here, np.sin(here)), (-14, 7), textcoords="offset points")
    ax.set(xlabel="θ", ylabel="height", ylim=(-1.4, 1.3))
    ax.legend(loc="upper left")
    return Picture(figure, "Three parabolas touch a sine curve from below, each one higher up.")


def jensen() -> Explorer:
    figure, ax = panels(height=3)
    v = np.linspace(0.3, 10.3, 200)
    ax.plot(v, np.log(v), color=INK)
    ax.set(xlabel="value v", ylabel="log v")
    (chord,) = ax.plot([], [], "o--", color=GREY, label="the two values")
    (gap,) = ax.plot([], [], color=ORANGE, linewidth=2)
    (upper,) = ax.plot([], [], "s", color=BLUE, markersize=8, label="log of the average")
    (lower,) = ax.plot([], [], "^", color=ORANGE, markersize=8, label="average of the logs")
    ax.legend(loc="lower right")

    def update(first: float, second: float, q: float) -> str:
        values = np.array([first, second])
        mean, mean_log = np.average([values, np.log(values)], axis=1, weights=[q, 1 - q])
        chord.set_data(values, np.log(values))
        gap.set_data([mean, mean], [mean_log, np.log(mean)])
        upper.set_data([mean], [np.log(mean)])
        lower.set_data([mean], [mean_log])
        sides = f"log E[v] = {np.log(mean):.3f}, and E[log v] = {mean_log:.3f}."
        return f"{sides} The gap is {abs(np.log(mean) - mean_log):.3f}."

    controls = {
        "first": slider("value v₁", 0.5, 10, 1, 0.1),
        "second": slider("value v₂", 0.5, 10, 9, 0.1),
        "q": slider("probability of v₁", 0, 1, 0.5, 0.01),
    }
    alt = "The log curve, with a chord beneath it that joins two movable values."
    return Explorer(figure, [chord, gap, upper, lower], update, controls, alt)


def move_q() -> Explorer:
    figure, (left, right) = panels(2, height=3.2, sharey=True, gridspec_kw={"wspace": 0.08})
    qs, here = np.linspace(0, 1, 101), 0.8
    left.set(xlabel="opinion Q(gold)", ylabel="log-probability of the run", xlim=(0, 1))
    right.set(xlabel="bias of the gold coin", xlim=(0.3, 1), ylim=(-8.7, -5.4))
    left.set_title("θ fixed at (0.8, 0.5)", fontsize=10)
    right.set_title("Q fixed at your choice", fontsize=10)
    right.axvline(here, color=GREY, linestyle=":", linewidth=1)
    both = left, right
    likelihoods = [ax.plot([], [], color=INK, linewidth=2, label="L")[0] for ax in both]
    bounds = [ax.plot([], [], "--", color=BLUE, lw=2, label="the bound B")[0] for ax in both]
    gaps = [ax.plot([], [], "o-", color=ORANGE, markersize=5, label="the gap")[0] for ax in both]
    top_legend(figure)

    def update(q: float, heads: int) -> str:
        run, opinion = _coin_against_fair(np.array([heads])), np.array([q])
        height, bound = run.likelihood(here), run.bound(opinion, here)
        likelihoods[0].set_data([0, 1], [height, height])
        likelihoods[1].set_data(THETAS, run.likelihood(THETAS))
        bounds[0].set_data(qs, run.bound(qs[:, None], here))
        bounds[1].set_data(THETAS, run.bound(opinion, THETAS))
        for gap, place in zip(gaps, (q, here)):
            gap.set_data([place, place], [bound, height])
        a, b = np.exp(run.kinds(here)).ravel() / [q, 1 - q]
        return (
            f"L = {height:.3f} and B = {bound:.3f}, so the gap is {abs(height - bound):.3f}. "
            f"The fractions P(x, z)/Q(z) are {a:.5f} for gold, and {b:.5f} for silver."
        )

    controls = {
        "q": slider("opinion Q(gold)", 0.01, 0.99, 0.1, 0.01),
        "heads": choice("the run", [(f"{heads} heads", heads) for heads in (7, 6, 8)]),
    }
    alt = "The bound against the opinion Q and against the bias, with its gap below the likelihood."
    return Explorer(figure, [*likelihoods, *bounds, *gaps], update, controls, alt)


def _draw_likelihood(ax: Axes, problem: _Problem, name: str, depth: float) -> None:
    heights = problem.likelihood(THETAS)
    ax.plot(THETAS, heights, color=INK, linewidth=2, label="L(θ)")
    ax.set(xlabel=name, ylabel="log-likelihood", xlim=(0, 1))
    ax.set_ylim(heights.max() - depth, heights.max() + 0.07 * depth)


def _climb(problem: _Problem, name: str, depth: float, first: float) -> Explorer:
    figure, ax = panels(height=3.6)
    _draw_likelihood(ax, problem, name, depth)
    (before,) = ax.plot([], [], "--", color=GREY, linewidth=0.8)
    (bound,) = ax.plot([], [], "--", color=BLUE, linewidth=2, label="the bound B(Q, θ)")
    (trail,) = ax.plot([], [], color=ORANGE, linewidth=1.2)
    (dot,) = ax.plot([], [], "o", color=INK, markersize=7, label="where we stand")
    (top,) = ax.plot([], [], "^", color=ORANGE, markersize=8, label="the bound's top")
    top_legend(figure, columnspacing=1)

    def update(start: float, half_steps: int) -> str:
        theta, opinions, corners = start, [], [(start, problem.likelihood(start))]
        text = f"Start: θ = {start:.2f}, and L = {corners[0][1]:.3f}. Next comes an E-step."
        for half in range(half_steps):
            if half % 2 == 0:
                opinions.append(problem.share(theta))
                corners.append((theta, problem.likelihood(theta)))
                text = f"E-step {len(opinions)}: θ stays at {theta:.4f}. The new bound touches: "
                text += f"B = L = {corners[-1][1]:.3f}."
            else:
                theta = problem.top(opinions[-1])
                corners.append((theta, problem.bound(opinions[-1], theta)))
                text = f"M-step {len(opinions)}: θ moves to {theta:.4f}, the top of the bound. "
                text += f"There B = {corners[-1][1]:.3f}, and L = {problem.likelihood(theta):.3f}."
        for line, age in (bound, 1), (before, 2):
            line.set_visible(len(opinions) >= age)
            if len(opinions) >= age:
                line.set_data(THETAS, problem.bound(opinions[-age], THETAS))
        trail.set_data(*np.transpose(corners))
        dot.set_data([theta], [problem.likelihood(theta)])
        top.set_data(*np.transpose(corners[-1:]))
        top.set_visible(half_steps > 0 and half_steps % 2 == 0)
        return text

    controls = {
        "half_steps": slider("step (E or M)", 0, 20, 1, 1),
        "start": slider("start θ₀", 0.05, 0.95, first, 0.01),
    }
    alt = "The log-likelihood, with a bound that touches it after each E-step and is then climbed."
    moving = [before, bound, trail, dot, top]
    return Explorer(figure, moving, update, controls, alt, [play(controls["half_steps"], 900)])


def climb_coins(heads: np.ndarray) -> Explorer:
    problem = _coin_against_fair(heads)
    depth = 1.2 * np.ptp(problem.likelihood(THETAS))
    return _climb(problem, "θ, the bias of the gold coin", depth, first=0.3)


def climb_linkage(counts: np.ndarray) -> Explorer:
    mixed, rare, plain = counts[:1], counts[1:3].sum(), counts[3]
    problem = _Problem(
        mixed,
        lambda theta: (np.log(np.asarray(theta)[..., None] / 4), np.log([0.5])),
        lambda q: 1 - rare / (q @ mixed + plain + rare),
        lambda theta: rare * np.log((1 - theta) / 4) + plain * np.log(theta / 4),
    )
    return _climb(problem, "θ, the linkage", depth=90, first=0.1)


def try_bound(
    curve: Callable[[np.ndarray, np.ndarray], float], heads: np.ndarray, current: float
) -> Picture:
    figure, ax = panels(height=3.1)
    problem = _coin_against_fair(heads)
    _draw_likelihood(ax, problem, "θ, the bias of the gold coin", depth=7)

    def table(theta: float) -> np.ndarray:
        return np.exp(np.column_stack(problem.kinds(theta)))

    heights = np.array([curve(table(theta), table(current)) for theta in THETAS])
    ax.plot(THETAS, heights, "--", color=BLUE, linewidth=2, label="the curve on trial")
    ax.plot(THETAS[heights.argmax()], heights.max(), "^", color=ORANGE, label="its top")
    ax.plot(current, problem.likelihood(current), "o", color=INK, label="where we stand")
    target = problem.top(problem.share(current))
    ax.axvline(target, color=GREY, linestyle=":", label="where the M-step goes")
    ax.set_xlim(0.25, 1)
    top_legend(figure, ncols=3)
    return Picture(figure, "The log-likelihood, and a curve that is meant to touch it from below.")


def landscape(heads: np.ndarray) -> Explorer:
    figure, (ax, trace) = panels(2, height=3.6)
    grid, steps = np.linspace(0.05, 0.97, 90), 30

    def likelihood(a: Any, b: Any) -> np.ndarray:
        return np.logaddexp(_log_joint(heads, a), _log_joint(heads, b)).sum(axis=-1)

    heights = likelihood(*np.meshgrid(grid, grid))
    levels = heights.max() - np.array([20, 12, 7, 4, 2, 1, 0.48, 0.25, 0.08, -0.01])
    colours = [str(shade) for shade in np.linspace(0.62, 1, len(levels))]
    ax.contourf(grid, grid, heights, levels, colors=colours, extend="min")
    ax.contour(grid, grid, heights, levels, colors=GREY, linewidths=0.5, linestyles="solid")
    ax.plot(grid, grid, ":", color=INK, linewidth=0.8)
    ax.set(xlabel="bias of the gold coin", ylabel="bias of the silver coin", aspect="equal")
    ax.set_title("L: paler is higher", fontsize=10)
    trace.axhline(heights.max(), color=GREY, linestyle="--", label="height of the peaks")
    trace.set(xlabel="step", ylabel="log-likelihood L", xlim=(0, steps))
    trace.set_ylim(heights.max() - 1.2, heights.max() + 0.1)
    trace.legend(loc="lower right")
    (path,) = ax.plot([], [], ".-", color=BLUE)
    (end,) = ax.plot([], [], "*", color=ORANGE, markersize=13)
    (curve,) = trace.plot([], [], ".-", color=BLUE)

    def update(a: float, b: float) -> str:
        places = [np.round([a, b], 2)]  # sliders at the same notch must be exactly equal
        for _ in range(steps):
            lead = np.subtract(*_log_joint(heads, places[-1]))
            means = [np.average(heads, weights=expit(side * lead)) for side in (1, -1)]
            places.append(np.array(means) / TOSSES)
        across, up = np.transpose(places)
        values = likelihood(across, up)
        path.set_data(across, up)
        end.set_data(across[-1:], up[-1:])
        curve.set_data(np.arange(steps + 1), values)
        reached = f"θ = ({across[-1]:.3f}, {up[-1]:.3f}), and L = {values[-1]:.3f}"
        return f"After {steps} steps (the star): {reached}."

    controls = {
        "a": slider("start for gold", 0.1, 0.9, 0.3, 0.01),
        "b": slider("start for silver", 0.1, 0.9, 0.15, 0.01),
    }
    alt = "A map of the log-likelihood with two peaks and a saddle, and EM's path from your start."
    return Explorer(figure, [path, end, curve], update, controls, alt)


def traces(curves: dict[str, Sequence[float]]) -> Picture:
    figure, ax = panels(height=3.1)
    for marker, (name, values) in zip(MARKERS, curves.items()):
        ax.plot(values, marker=marker, markersize=4, linewidth=1, label=name)
    ax.set(xlabel="step", ylabel="log-likelihood L")
    top_legend(figure, columnspacing=1, fontsize=9)
    return Picture(figure, "The log-likelihood at each step, for full and for partial M-steps.")
