"""Lesson 11: mixing topics, reading them, and watching EM find them."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from functools import cache
from typing import Any

import numpy as np
from matplotlib.patches import Polygon

from likelab.figures.canvas import (
    BLUE,
    GREY,
    INK,
    MARKERS,
    PALE_BLUE,
    PALETTE,
    Picture,
    mark_height,
    panels,
    top_legend,
)
from likelab.figures.explorer import Explorer, choice, play, slider
from likelab.models import fit_plsa

Start = Callable[[np.ndarray, int, int], tuple[np.ndarray, np.ndarray]]  # counts, K, seed
K = 6
STEPS = [0, 1, 2, 3, 4, 6, 8, 10, 12, 15, 20, 25, 30, 40, 50, 70, 100, 140, 200]


def _split(speeches: Any) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The years, the vocabulary and the counts."""
    words = speeches.columns[2:]
    return speeches["_year"].to_numpy(), words.to_numpy(), speeches[words].to_numpy()


def mix_by_hand(table: Any, topics: np.ndarray, names: Sequence[str]) -> Explorer:
    figure, ax = panels()
    words, hatches = list(table.columns), ["", "//", ".."]
    layers = [
        ax.bar(words, 0, color=PALETTE[k], hatch=hatches[k], ec="white", lw=0, label=name)
        for k, name in enumerate(names)
    ]
    (marks,) = ax.plot([], [], "D", color=INK, mec="white", ms=9, label="the speech itself")
    ax.set(ylim=(-0.02, 0.9), xlabel="word", ylabel="probability, or share of the tokens")
    top_legend(figure)

    def update(year: int, **parts: int) -> str:
        amounts = np.array(list(parts.values())) if any(parts.values()) else np.ones(len(parts))
        weights, counts = amounts / amounts.sum(), table.loc[year].to_numpy()
        pieces = weights[:, None] * topics
        for bars, heights, tops in zip(layers, pieces, pieces.cumsum(axis=0)):
            for bar, height, top in zip(bars, heights, tops):
                bar.set(y=top - height, height=height)
        marks.set_data(range(len(words)), counts / counts.sum())
        listed = ", ".join(f"{weight:.2f}" for weight in weights)
        return f"π = ({listed}). L = {counts @ np.log(pieces.sum(axis=0)):.1f}."

    controls = {"year": choice("speech of", list(table.index))}
    controls |= {name: slider(name, 0, 10, 3, 1) for name in names}
    alt = "Each word's probability as three topics' pieces, beside its share of a speech."
    return Explorer(figure, [*(b for bars in layers for b in bars), marks], update, controls, alt)


def topic_browser(speeches: Any, start: Start) -> Explorer:
    years, words, counts = _split(speeches)
    fit = fit_plsa(counts, K, start=start(counts, K, 0), steps=STEPS[-1], tol=0)
    overall, shown = counts.sum(axis=0) / counts.sum(), 8
    nearby = np.exp(-0.5 * ((years[:, None] - years) / 3) ** 2)
    trends = nearby @ fit.doc_topics / nearby.sum(axis=1, keepdims=True)

    figure, (left, right) = panels(2, width_ratios=[2, 3])
    longest = 100 * fit.topics.max()
    bars = left.barh(range(shown), 0, color=PALE_BLUE)
    labels = [left.text(0.02 * longest, row, "", va="center") for row in range(shown)]
    left.set(xlim=(0, longest), ylim=(shown - 0.5, -0.5), yticks=[])
    left.set(xlabel="probability in the topic (%)")
    (dots,) = right.plot(years, 0 * years, "o", color=GREY, markersize=3, label="one speech")
    (trend,) = right.plot(years, 0 * years, color=BLUE, linewidth=2, label="running average")
    right.set(xlabel="year", ylabel="the topic's weight π", ylim=(-0.02, 1.03))
    right.legend(loc="lower center", bbox_to_anchor=(0.5, 0.98), ncols=2, frameon=False)

    def update(k: int, distinctive: bool) -> str:
        ranked = np.argsort(-fit.topics[k] / (overall if distinctive else 1))
        for bar, label, j in zip(bars, labels, ranked):
            bar.set_width(100 * fit.topics[k, j])
            label.set_text(words[j])
        dots.set_ydata(fit.doc_topics[:, k])
        trend.set_ydata(trends[:, k])
        i = fit.doc_topics[:, k].argmax()
        speaker = speeches["_president"].iloc[i]
        return (
            f"Topic {k} has {fit.weights[k]:.0%} of all the tokens. It makes up "
            f"{fit.doc_topics[i, k]:.0%} of {speaker}'s address of {years[i]}."
        )

    controls = {
        "k": slider("topic", 0, K - 1, 0, 1),
        "distinctive": choice("words", [("most distinctive", True), ("likeliest", False)]),
    }
    alt = "One topic's leading words, and its share of each address from 1790 to 2021."
    return Explorer(figure, [*bars, *labels, dots, trend], update, controls, alt)


def em_player(speeches: Any, start: Start) -> Explorer:
    years, words, counts = _split(speeches)

    @cache
    def reached(seed: int, frame: int) -> Any:
        """The fit at a frame, carried on from the frame before so that no step is taken twice."""
        if frame == 0:
            return fit_plsa(counts, K, start=start(counts, K, seed), steps=0)
        before, more = reached(seed, frame - 1), STEPS[frame] - STEPS[frame - 1]
        return fit_plsa(counts, K, start=(before.doc_topics, before.topics), steps=more, tol=0)

    # Worked out now, so that choosing another start does not make the player wait.
    seeds = [0, 2, 4]
    heights = {
        seed: np.array([reached(seed, frame).log_likelihood for frame in range(len(STEPS))])
        for seed in seeds
    }

    figure, (left, right) = panels(2, width_ratios=[3, 1.25])
    across = np.repeat(np.append(years, years[-1] + 1), 2)[1:-1]
    bands = [Polygon([[0, 0]], color=colour, linewidth=0) for colour in PALETTE]
    for band in bands:
        left.add_patch(band)
    box = {"facecolor": "white", "edgecolor": "none", "alpha": 0.85, "pad": 1.5}
    tags = [left.text(0, 0, "", ha="center", va="center", size=9, bbox=box) for _ in range(K)]
    left.set(xlim=across[[0, -1]], ylim=(0, 1), xlabel="year", ylabel="the topics' weights π")
    (curve,) = right.plot([], [], color=INK)
    (now,) = right.plot([], [], "o", color=INK)
    right.set_xscale("symlog", linthresh=1, linscale=0.3)
    right.set(xlim=(-0.5, 260), ylim=(-6.31, -6.01), xlabel="step")
    right.set(ylabel="L per token")
    right.set_xticks([0, 1, 10, 100], ["0", "1", "10", "100"])

    def update(frame: int, seed: int) -> str:
        fit = reached(seed, frame)
        # Stacked in the order of their final eras, so that the bands do not jump about in play.
        final = reached(seed, len(STEPS) - 1).doc_topics
        order = np.argsort(years @ final / final.sum(axis=0))
        floor = np.zeros(len(years))
        for k in order:
            ceiling = floor + fit.doc_topics[:, k]
            edges = np.repeat(ceiling, 2), np.repeat(floor, 2)[::-1]
            bands[k].set_xy(
                np.column_stack([np.append(across, across[::-1]), np.concatenate(edges)])
            )
            i = 20 + np.convolve(final[:, k], np.ones(15), "same")[20:-20].argmax()
            middle = np.mean((floor + ceiling)[i - 3 : i + 4]) / 2
            tags[k].set(text=f"{k}: {words[fit.topics[k].argmax()]}", position=(years[i], middle))
            floor = ceiling
        per_token = heights[seed][: frame + 1] / counts.sum()
        curve.set_data(STEPS[: frame + 1], per_token)
        mark_height(now, STEPS[frame], per_token[-1])
        leading = (" ".join(words[np.argsort(-fit.topics[k])[:3]]) for k in range(K))
        listed = "; ".join(f"{k}: {text}" for k, text in enumerate(leading))
        return f"Step {STEPS[frame]}. L = {fit.log_likelihood:,.0f}. {listed}."

    frames = slider("frame", 0, len(STEPS) - 1, 0, 1)
    controls = {"frame": frames, "seed": choice("start", [(f"seed {s}", s) for s in seeds])}
    alt = "Every address divided among six topics, which sort themselves into eras as EM runs."
    return Explorer(figure, [*bands, *tags, curve, now], update, controls, alt, [play(frames, 400)])


def perplexities(sizes: Sequence[int], curves: Mapping[str, Sequence[float]]) -> Picture:
    figure, ax = panels()
    for marker, (name, values) in zip(MARKERS, curves.items()):
        ax.plot(sizes, values, marker=marker, label=name)
    ax.axhline(600, color=GREY, linestyle=":", label="guessing evenly")
    ax.set(xscale="log", xlabel="number of topics K", ylabel="perplexity (lower is better)")
    ax.set_xticks(sizes, list(map(str, sizes)))
    ax.minorticks_off()
    ax.legend(loc="upper left")
    alt = "With more topics, held-out perplexity falls and then soars, unless the fit is smoothed."
    return Picture(figure, alt)
